//! One thing that a person does.

use std::cmp::Reverse;

use hashbrown::{HashMap, HashSet};

use super::finding::{Cost, Finding, Kind, LANDING};
use super::symptoms::{Move, NoticeKind, Outage, Said, SpikeCause, Symptoms, Topic, TwinKind, id};
use crate::lists::crawlers::Purpose;
use crate::model::{Time, name_of};
use crate::redirects::rules::Rule;
use crate::url::normalize::Difference;

/// A request that fails weighs this many times one that is merely served badly.
const FAILURE: u64 = 20;

#[derive(Debug, Clone)]
pub struct Fix {
    pub id: String,
    pub site: Option<String>,
    pub what: What,
    /// The most important first.
    pub items: Vec<Finding>,
    /// The ids of the spikes that its URLs made.
    pub spikes: Vec<String>,
    pub hits: u64,
    pub cost: Cost,
    /// When it broke, if it was seen to work before.
    pub since: Option<Time>,
    /// In a mail: how many more of its URLs an earlier one has told of.
    pub told: usize,
    /// The pattern or host rule that stands for all of it, active or not.
    pub wide_rule: Option<Rule>,
    /// The site itself was asked about the list, if not about this.
    pub is_asked: bool,
}

#[derive(Debug, Clone)]
pub enum What {
    SiteDown {
        status: u16,
        has_lasted: i64,
    },
    Outages {
        /// The latest first.
        outages: Vec<Outage>,
        is_over: bool,
    },
    Relaunch(Relaunch),
    MovedSection(Move),
    DeadPage {
        queries: u64,
    },
    /// `is_routine` if its pages go one by one, as a matter of course.
    DeadSection {
        folder: String,
        is_routine: bool,
    },
    /// Dead pages that only search crawlers ask for.
    OldUrls,
    /// A cause that words its own fix, and what that is about, such as the code in a hack's URLs.
    Worded(&'static Wording, String),
    /// With no folder, pages in several load them by a relative path.
    MissingFiles {
        folder: Option<String>,
    },
    Host {
        from: Vec<String>,
        to: String,
    },
    Duplicate(Difference),
    Twins(TwinKind),
    Tagged,
    Notice(NoticeKind),
    CrawlWaste {
        kinds: Vec<NoticeKind>,
        crawlers: Purpose,
        share: f64,
        disallow: Vec<String>,
    },
}

/// All that reports need to know of a cause, so that it can be one file.
#[derive(Debug)]
pub struct Wording {
    /// As in the JSON report.
    pub kind: &'static str,
    /// Visitors do not get what they ask for. The rest is housekeeping.
    pub is_failure: bool,
    /// More of its URLs keep turning up for weeks, and are no news.
    pub is_one_accident: bool,
    /// What is wrong, and what to do. Each is given the fix and what it is about.
    pub summary: fn(&Fix, &str) -> String,
    pub advice: fn(&Fix, &str) -> String,
}

/// Pages that broke at once.
#[derive(Debug, Clone)]
pub struct Relaunch {
    /// The id of their spike.
    pub spike: String,
    /// The patterns that some of them moved by.
    pub patterns: Vec<Move>,
    /// How many more broke with them and need nothing now.
    pub mended: usize,
    /// The 404s of them all, while the spike lasted.
    pub spike_hits: u64,
    /// The gap in the logs in which they broke, at once or not.
    pub gap: Option<(Time, Time)>,
}

impl What {
    /// As in the JSON report.
    pub fn kind(&self) -> String {
        let name = match self {
            What::SiteDown { .. } => "site-down",
            What::Outages { .. } => "outage",
            What::Relaunch { .. } => "relaunch",
            What::MovedSection { .. } => "moved-section",
            What::DeadPage { .. } => "dead-page",
            What::DeadSection { .. } => "dead-section",
            What::OldUrls => "old-urls",
            What::Worded(wording, _) => wording.kind,
            What::MissingFiles { .. } => "missing-files",
            What::Host { .. } => "host",
            What::Duplicate(_) => "duplicate",
            What::Twins(_) => "twins",
            What::Tagged => "tagged",
            What::Notice(kind) => return name_of(kind),
            What::CrawlWaste { .. } => "crawl-waste",
        };
        name.to_owned()
    }

    /// Whether visitors do not get what they ask for. The rest is housekeeping.
    pub fn is_failure(&self) -> bool {
        use NoticeKind::*;
        match self {
            What::Notice(kind) => {
                matches!(
                    kind,
                    RedirectLoop
                        | RedirectTo404
                        | Forbidden
                        | ServerError
                        | CrawlerRefused
                        | SecretServed
                )
            }
            What::DeadSection { is_routine, .. } => !is_routine,
            What::Worded(wording, _) => wording.is_failure,
            What::OldUrls
            | What::Host { .. }
            | What::Duplicate(_)
            | What::Twins(_)
            | What::Tagged
            | What::CrawlWaste { .. } => false,
            _ => true,
        }
    }

    /// There is nothing left to fix, only something to know.
    pub fn is_over(&self) -> bool {
        matches!(self, What::Outages { is_over: true, .. })
    }

    /// Its URLs would look the same if they were decoded.
    pub fn is_about_bytes(&self) -> bool {
        matches!(self, What::Duplicate(Difference::Encoding | Difference::UnicodeForm))
    }
}

impl Fix {
    /// `subject` sets it apart from the site's other fixes of its kind, on any night.
    pub fn new(what: What, subject: &str, items: Vec<Finding>, all: &Symptoms) -> Fix {
        let (site, mut items) = (items[0].site.clone(), one_for_each_url(items));
        items.sort_by_cached_key(|item| Reverse((item.is_current, item.cost.weight(), item.hits)));
        Fix {
            id: id(&format!("fix {}", what.kind()), site.as_deref().unwrap_or_default(), subject),
            spikes: spikes_of(&what, &items, all),
            hits: items.iter().map(|item| item.hits).sum(),
            cost: Cost::sum(items.iter().map(|item| &item.cost)),
            since: items.iter().filter_map(|item| item.since).min(),
            site,
            what,
            items,
            told: 0,
            wide_rule: None,
            is_asked: false,
        }
    }

    pub fn is_about_dead_pages(&self) -> bool {
        self.items.iter().all(|item| item.loss().is_some())
    }

    /// The ids of all that it stands for in the report's lists, each once.
    pub fn findings(&self) -> Vec<&str> {
        let moves = match &self.what {
            What::Relaunch(relaunch) => &relaunch.patterns[..],
            What::MovedSection(section) => std::slice::from_ref(section),
            _ => &[],
        };
        let ids = self.items.iter().map(|item| &item.id).chain(moves.iter().map(|it| &it.id));
        let mut seen = HashSet::new();
        ids.chain(&self.spikes).map(|id| &**id).filter(|id| seen.insert(*id)).collect()
    }

    /// The ids of those of them that `--fail-on` knows by this name.
    pub fn findings_of(&self, kind: Kind) -> impl Iterator<Item = &str> {
        let spikes = self.spikes.iter().filter(move |_| kind == Kind::Spikes);
        let items = self.items.iter().filter(move |item| item.is(kind)).map(|item| &item.id);
        items.chain(spikes).map(|id| &**id)
    }

    /// With only the findings that `keeps` accepts.
    pub fn narrowed(&self, keeps: impl Fn(&Finding) -> bool) -> Fix {
        let mut fix = self.clone();
        fix.items.retain(keeps);
        if let What::Outages { outages, .. } = &mut fix.what {
            outages.retain(|outage| fix.items.iter().any(|item| item.id == outage.id));
        }
        fix.hits = fix.items.iter().map(|item| item.hits).sum();
        fix.cost = Cost::sum(fix.items.iter().map(|item| &item.cost));
        Fix { told: self.items.len() - fix.items.len(), ..fix }
    }

    /// When the site answered for each of its URLs that it did answer for.
    pub fn checked(&self) -> impl Iterator<Item = Time> {
        let checks = self.items.iter().filter_map(|item| item.check.as_ref());
        checks.filter(|check| check.said != Said::Nothing).map(|check| check.time)
    }

    pub fn stake(&self) -> u64 {
        let weight = self.items.iter().map(|item| item.cost.weight()).sum::<u64>();
        match self.what {
            What::Notice(NoticeKind::SecretServed) => u64::MAX,
            What::SiteDown { .. } => u64::MAX - 1,
            // The visitor still gets the page.
            What::MissingFiles { .. } => weight,
            // A sitemap tells every search engine, whether or not they have come yet.
            What::Notice(kind) if kind.topic() == Topic::Sitemap => {
                self.hits + LANDING * self.items.len() as u64
            }
            What::Notice(kind) if kind.topic() == Topic::Links => weight / FAILURE,
            _ if self.what.is_failure() || self.items.iter().all(|it| it.is(Kind::Dead)) => {
                FAILURE * weight
            }
            // Only a search engine minds.
            _ => self.cost.demand.crawled + weight / FAILURE,
        }
    }
}

fn spikes_of(what: &What, items: &[Finding], all: &Symptoms) -> Vec<String> {
    let cause = match what {
        What::Relaunch(relaunch) => return vec![relaunch.spike.clone()],
        What::MissingFiles { .. } => SpikeCause::MissingFiles,
        _ if items[0].loss().is_some() => SpikeCause::SlugChange,
        _ => return Vec::new(),
    };
    let urls: HashSet<&String> = items.iter().map(|item| &item.url).collect();
    let spikes = all.spikes.iter().filter(|it| (it.cause, &it.site) == (cause, &items[0].site));
    let spikes = spikes.filter(|spike| spike.paths.iter().any(|path| urls.contains(path)));
    spikes.map(|spike| spike.id.clone()).collect()
}

/// The same form of a page can be wrong on several hosts.
fn one_for_each_url(items: Vec<Finding>) -> Vec<Finding> {
    let (mut joined, mut places) = (Vec::<Finding>::new(), HashMap::new());
    for item in items {
        match *places.entry((item.id.clone(), item.url.clone())).or_insert(joined.len()) {
            at if at == joined.len() => joined.push(item),
            at => {
                joined[at].hits += item.hits;
                joined[at].is_current |= item.is_current;
                joined[at].cost = Cost::sum([&joined[at].cost, &item.cost].into_iter());
            }
        }
    }
    joined
}
