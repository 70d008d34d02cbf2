//! One thing that a person does.

use std::cmp::Reverse;

use hashbrown::{HashMap, HashSet};

use crate::agent::Purpose;
use crate::judge::proof::audience::Audience;
use crate::judge::proof::links::{OtherSites, OwnLinks};
use crate::judge::proof::names::Names;
use crate::judge::symptoms::{
    Check, Confidence, DeadPage, Move, NoticeKind, Outage, Said, Topic, TwinKind, id,
};
use crate::model::{Time, name_of};
use crate::normalize::Difference;
use crate::rules::{Hold, Rule};

/// A visit from a search engine or another site is won or lost for good; an own link can be
/// followed again. Each counts as this many hits.
const LANDING: u64 = 10;
const OWN_LINK: u64 = 2;
/// A request that fails weighs this many times one that is merely served badly.
const FAILURE: u64 = 20;

#[derive(Debug, Clone)]
pub struct Fix {
    pub id: String,
    pub site: Option<String>,
    pub what: What,
    /// The most important first.
    pub items: Vec<Item>,
    pub findings: Vec<String>,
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
    /// The latest first.
    Outages(Vec<Outage>),
    /// Pages that broke at once, with the patterns that some of them moved by.
    Relaunch {
        patterns: Vec<Move>,
    },
    MovedSection {
        from: String,
        to: String,
    },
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
    /// URLs that never were pages, and that a relative link makes under several folders.
    RelativeLinks,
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

/// One URL that is wrong.
#[derive(Debug, Clone, Default)]
pub struct Item {
    pub finding: String,
    pub url: String,
    pub hits: u64,
    pub target: Option<String>,
    pub confidence: Option<Confidence>,
    pub detail: Option<String>,
    /// For crawl waste: it is a pattern for robots.txt, and why it gets no `Disallow` line.
    pub is_line: bool,
    pub hold: Option<Hold>,
    /// Why a redirect for it is held back, beyond any doubt about its target.
    pub rule_hold: Option<Hold>,
    pub cost: Cost,
    pub check: Option<Check>,
}

impl Item {
    pub fn of_page(dead: &DeadPage) -> Item {
        let new = dead.likely_successor();
        Item {
            finding: dead.id.clone(),
            url: dead.path.clone(),
            hits: dead.hits_404,
            target: new.map(|new| new.path.clone()),
            confidence: new.map(|new| new.confidence),
            detail: new.map(|new| new.evidence.join("; ")),
            is_line: false,
            hold: None,
            rule_hold: dead.hold_on_path(),
            cost: Cost::of(&dead.audience, &dead.own_links, &dead.other_sites),
            check: None,
        }
    }
}

#[derive(Debug, Clone, Default)]
pub struct Cost {
    pub audience: Audience,
    /// Hits by the site's own links, and the pages that have them.
    pub linked: u64,
    pub linked_from: Names,
    /// The same for other sites.
    pub referred: u64,
    pub other_sites: Names,
}

impl Cost {
    pub fn of(audience: &Audience, own: &OwnLinks, others: &OtherSites) -> Cost {
        Cost {
            audience: audience.clone(),
            linked: own.hits,
            linked_from: own.pages.clone(),
            referred: others.hits,
            other_sites: others.hosts.clone(),
        }
    }

    fn sum<'a>(parts: impl Iterator<Item = &'a Cost> + Clone) -> Cost {
        let audience = Audience::of_all(parts.clone().map(|part| &part.audience));
        Cost {
            audience,
            linked: parts.clone().map(|part| part.linked).sum(),
            linked_from: Names::of_all(parts.clone().map(|part| &part.linked_from)),
            referred: parts.clone().map(|part| part.referred).sum(),
            other_sites: Names::of_all(parts.map(|part| &part.other_sites)),
        }
    }

    /// In hits. Those of one busy client, such as a monitor, count for little.
    pub fn weight(&self) -> u64 {
        let Audience { witnesses, hits, landings, crawled, days, .. } = &self.audience;
        let plain = *hits.min(&(witnesses.count() * days));
        plain + crawled + LANDING * (landings + self.referred) + OWN_LINK * self.linked
    }
}

impl What {
    /// As in the JSON report.
    pub fn kind(&self) -> String {
        let name = match self {
            What::SiteDown { .. } => "site-down",
            What::Outages(_) => "outage",
            What::Relaunch { .. } => "relaunch",
            What::MovedSection { .. } => "moved-section",
            What::DeadPage { .. } => "dead-page",
            What::DeadSection { .. } => "dead-section",
            What::OldUrls => "old-urls",
            What::RelativeLinks => "relative-links",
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
        use NoticeKind::{Forbidden, RedirectLoop, RedirectTo404, ServerError};
        match self {
            What::Notice(kind) => {
                matches!(kind, RedirectLoop | RedirectTo404 | Forbidden | ServerError)
            }
            What::DeadSection { is_routine, .. } => !is_routine,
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
        matches!(self, What::Outages(_))
    }

    /// Its URLs would look the same if they were decoded.
    pub fn is_about_bytes(&self) -> bool {
        matches!(self, What::Duplicate(Difference::Encoding | Difference::UnicodeForm))
    }

    pub fn is_about_dead_pages(&self) -> bool {
        use What::{DeadPage, DeadSection, MovedSection, OldUrls, RelativeLinks, Relaunch};
        matches!(
            self,
            Relaunch { .. }
                | MovedSection { .. }
                | DeadPage { .. }
                | DeadSection { .. }
                | OldUrls
                | RelativeLinks
        )
    }
}

impl Fix {
    /// `subject` sets it apart from the site's other fixes of its kind, on any night.
    pub fn new(site: &Option<String>, what: What, subject: &str, items: Vec<Item>) -> Fix {
        let mut seen = HashSet::new();
        let findings = items.iter().map(|item| &item.finding).filter(move |id| seen.insert(*id));
        let findings = Vec::from_iter(findings.cloned());
        let mut items = one_for_each_url(items);
        items.sort_by_cached_key(|item| Reverse((item.cost.weight(), item.hits)));
        Fix {
            id: id(&format!("fix {}", what.kind()), site.as_deref().unwrap_or_default(), subject),
            site: site.clone(),
            what,
            findings,
            hits: items.iter().map(|item| item.hits).sum(),
            cost: Cost::sum(items.iter().map(|item| &item.cost)),
            items,
            since: None,
            told: 0,
            wide_rule: None,
            is_asked: false,
        }
    }

    /// With only the findings that `keeps` accepts.
    pub fn narrowed(&self, keeps: impl Fn(&str) -> bool) -> Fix {
        let mut fix = self.clone();
        fix.findings.retain(|id| keeps(id));
        if let What::Outages(outages) = &mut fix.what {
            outages.retain(|outage| keeps(&outage.id));
            fix.hits = outages.iter().map(|outage| outage.hits).sum();
        } else if fix.items.iter().any(|item| keeps(&item.finding)) {
            fix.items.retain(|item| keeps(&item.finding));
            fix.hits = fix.items.iter().map(|item| item.hits).sum();
            fix.cost = Cost::sum(fix.items.iter().map(|item| &item.cost));
        }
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
            What::SiteDown { .. } => u64::MAX,
            // The visitor still gets the page.
            What::MissingFiles { .. } => weight,
            // A sitemap tells every search engine, whether or not they have come yet.
            What::Notice(kind) if kind.topic() == Topic::Sitemap => {
                self.hits + LANDING * self.items.len() as u64
            }
            What::Notice(kind) if kind.topic() == Topic::Links => weight / FAILURE,
            _ if self.what.is_failure() => FAILURE * weight,
            // Only a search engine minds.
            _ => self.cost.audience.crawled + weight / FAILURE,
        }
    }
}

/// The same URL can be wrong on several hosts.
fn one_for_each_url(items: Vec<Item>) -> Vec<Item> {
    let (mut joined, mut places) = (Vec::<Item>::new(), HashMap::new());
    for item in items {
        match *places.entry(item.url.clone()).or_insert(joined.len()) {
            at if at == joined.len() => joined.push(item),
            at => {
                joined[at].hits += item.hits;
                joined[at].cost = Cost::sum([&joined[at].cost, &item.cost].into_iter());
            }
        }
    }
    joined
}
