//! What is known of each site as a whole: its traffic, its own hosts and its crawlers.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::HashMap;

use super::addresses::Addresses;
use super::enough::MANY;
use super::options::Options;
use super::period::sound_window;
use super::sitemap::Entry;
use crate::lists::crawlers::{Crawler, Purpose};
use crate::model::{Answer, DAY, Seconds, Time, Window, day};
use crate::store::tally::{self, Cell, Client, Tally};
use crate::url::normalize::Address;

/// A log with no host is of the sites that refer at least this share as often as the first.
const ALIAS_SHARE: f64 = 0.25;
const MAX_ALIASES: usize = 8;
/// A way to write an alias is worth a look from one referrer in this many.
const ADDRESS_PARTS: u64 = 100;
/// A log shows who loads files if that is one in this many of the hits by people. With less, a
/// CDN has the files, or the log has no referrers.
const LOAD_PARTS: u64 = 10;
/// "Lately" is the last quarter of the days on which a site served anything, within these bounds.
const LATELY_DAYS: std::ops::RangeInclusive<usize> = 7..=30;
/// So long with no request at all is a gap in its logs.
const MIN_GAP: Seconds = 7 * DAY;

pub fn is_nearly_all(requests: u64, all: u64) -> bool {
    const NEARLY_ALL: f64 = 0.95;
    requests as f64 >= NEARLY_ALL * all as f64
}

/// Every request, of any method.
#[derive(Debug, Clone, Default)]
pub struct Totals {
    pub requests: u64,
    pub statuses: BTreeMap<u16, u64>,
    pub first: Option<Time>,
    pub last: Option<Time>,
    /// The requests that are dated far from the rest, and so are not judged.
    pub misdated: u64,
    /// The host of the site that has nearly all of them, as far as the logs show it.
    pub site: Option<String>,
}

#[derive(Debug, Clone)]
pub struct CrawlerHits {
    pub name: &'static str,
    pub purpose: Purpose,
    /// Requests that claim to be from it.
    pub hits: u64,
    /// Those that came from a published address.
    pub verified: u64,
    pub hits_404: u64,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Hour {
    pub start: Seconds,
    pub first: Seconds,
    pub last: Seconds,
    pub gone: u64,
    /// Requests that were no 404. Scanners do not inflate these.
    pub others: u64,
    /// Those of them that failed with a 5xx.
    pub errors: u64,
    /// `others` of all earlier hours.
    before: u64,
}

#[derive(Debug, Clone, Default)]
pub struct Site {
    pub name: String,
    /// The hours with a request. One without may be a gap in the logs.
    pub hours: Vec<Hour>,
    /// Its name is a host from the log.
    pub has_host: bool,
    /// For a log with no host: the sites that referrers, a sitemap or the user say it is.
    pub aliases: Vec<String>,
    usual_alias: Option<String>,
    /// Of several hosts, the one that answers the most live requests.
    pub main_host: Option<String>,
    /// Referrers write an alias with several schemes or hosts.
    pub has_several_addresses: bool,
    pub addresses: Addresses,
    /// Browsers can be told from scripts, by the files that they load.
    pub shows_browsers: bool,
    /// The days since 1970 on which it served anything, in order.
    pub served_days: Vec<i64>,
    /// A fault is still going on if it has been met since this time.
    pub lately: Seconds,
    /// How many proven visits it has had. Where there is no proof, an estimate.
    pub visits: u64,
    pub search_hits: u64,
    pub ai_hits: u64,
    pub last_success: Option<Seconds>,
}

impl Site {
    /// Time as the site lives it: the requests up to `time`. Nights and gaps count for little.
    pub fn exposure(&self, time: Seconds) -> f64 {
        let Some(hour) = self.hours[..self.hours.partition_point(|hour| hour.first <= time)].last()
        else {
            return 0.0;
        };
        let share = (time - hour.first + 1) as f64 / (hour.last - hour.first + 1) as f64;
        hour.before as f64 + hour.others as f64 * share.min(1.0)
    }

    pub fn total_exposure(&self) -> f64 {
        self.hours.last().map_or(0, |hour| hour.before + hour.others).max(1) as f64
    }

    /// The time of its last request.
    pub fn now(&self) -> Seconds {
        self.hours.last().map_or(0, |hour| hour.last)
    }

    pub fn requests(&self) -> u64 {
        self.hours.iter().map(|hour| hour.gone + hour.others).sum()
    }

    /// On how many days it served anything.
    pub fn days(&self) -> u64 {
        self.served_days.len() as u64
    }

    /// How long ago `time` is. Days that the log lacks, or on which nothing worked, do not count.
    pub fn time_since(&self, time: Seconds) -> Seconds {
        let later = self.served_days.len() - self.served_days.partition_point(|&it| it < day(time));
        (self.now() - time).min((later as Seconds + 1) * DAY)
    }

    /// The last request before each gap in its logs, and the first after it.
    pub fn gaps(&self) -> Vec<(Time, Time)> {
        let pauses = self.hours.windows(2).map(|pair| (pair[0].last, pair[1].first));
        // A site that is hardly used is silent for weeks.
        let is_in_use = self.requests() >= MANY * self.days().max(1);
        let gaps = pauses.filter(|(from, to)| is_in_use && to - from >= MIN_GAP);
        gaps.map(|(from, to)| (Time(from), Time(to))).collect()
    }

    /// Its name, if the log gives it one.
    pub fn label(&self) -> Option<String> {
        (!self.name.is_empty()).then(|| self.name.clone())
    }

    /// Whether this may be the site that a sitemap names.
    pub fn may_be(&self, name: &str) -> bool {
        let may_be_any = !self.has_host && self.aliases.is_empty();
        name.is_empty() || may_be_any || self.is_named(name)
    }

    pub fn is_named(&self, name: &str) -> bool {
        name == self.name || self.aliases.iter().any(|own| own == name)
    }

    /// The sitemap's entries for one of its pages.
    pub fn listed<'a>(&self, key: &str, options: &Options<'a>) -> Vec<Entry<'a>> {
        options.sitemap.entries(key).filter(|entry| self.may_be(entry.site)).collect()
    }

    pub fn has_sitemap(&self, options: &Options) -> bool {
        options.sitemap.sites().iter().any(|name| self.may_be(name))
    }

    /// The target of `url`, if that is on this site.
    pub fn own_target(&self, url: &str, options: &Options) -> Option<String> {
        let address = Address::parse(url.as_bytes());
        let site = options.rules.site(&address.host);
        let is_own = match address.https {
            None => url.starts_with('/') && !url.starts_with("//"),
            Some(_) => self.is_named(site),
        };
        is_own.then_some(address.target)
    }
}

#[derive(Debug, Default)]
pub struct Sites {
    /// In order of name.
    pub all: Vec<Site>,
    by_name: HashMap<String, usize>,
    pub totals: Totals,
    /// The site that has nearly all requests, and so needs no name in a report.
    pub main: Option<usize>,
    /// What lies outside has a wrong clock.
    pub window: Window,
    crawlers: BTreeMap<Crawler, CrawlerHits>,
}

impl Sites {
    pub fn read(tally: &Tally, options: &Options) -> Sites {
        let starts = BTreeSet::from_iter(tally.totals.hours.values().map(tally::Hour::start));
        let mut sites = Sites { window: sound_window(&Vec::from_iter(starts)), ..Sites::default() };
        let mut all: BTreeMap<&str, Traffic> = BTreeMap::new();
        for (&(origin, number), hour) in &tally.totals.hours {
            if sites.window.overlaps(hour.first, hour.last) {
                let hours = &mut all.entry(tally.site(origin)).or_default().hours;
                hours.entry(number).and_modify(|own| own.merge(hour)).or_insert(*hour);
            } else {
                sites.totals.misdated += hour.hits;
            }
        }
        for (&(origin, status, crawler), &hits) in &tally.totals.answers {
            sites.count(status, crawler, hits);
            let own = all.entry(tally.site(origin)).or_default();
            let live = own.live.entry(&tally.origin(origin).host).or_default();
            *live += if Answer::of(status) == Answer::Live { hits } else { 0 };
            own.crawlers.push((crawler, hits));
            own.clients.extend(tally.totals.clients.get(origin as usize).into_iter().flatten());
        }
        let hours = || all.values().flat_map(|own| own.hours.values());
        sites.totals.first = hours().map(|hour| Time(hour.first)).min();
        sites.totals.last = hours().map(|hour| Time(hour.last)).max();
        let open = hours().filter(|hour| tally.totals.visits.has_day(hour.first));
        let loads: u64 = open.map(|hour| hour.loads).sum();
        let visits_a_load = tally.totals.visits.count() as f64 / loads.max(1) as f64;
        sites.all =
            all.iter().map(|(name, own)| own.describe(name, &sites, visits_a_load)).collect();
        // By site and by the site that refers: the hits of each scheme and host.
        let mut referring: BTreeMap<&str, BTreeMap<String, BTreeMap<_, u64>>> = BTreeMap::new();
        for (&(origin, host), hits) in &tally.totals.hosts {
            let Address { host, https, .. } = Address::parse(&tally.host(host));
            // The hosts that there was no room for.
            if host.is_empty() {
                continue;
            }
            let own = referring.entry(tally.site(origin)).or_default();
            *own.entry(options.rules.site(&host).into())
                .or_default()
                .entry((https, host))
                .or_default() += hits;
        }
        sites.by_name =
            sites.all.iter().enumerate().map(|(at, site)| (site.name.clone(), at)).collect();
        let is_main = |site: &Site| is_nearly_all(site.requests(), sites.totals.requests);
        sites.main = sites.all.iter().position(|site| sites.all.len() == 1 || is_main(site));
        let is_alone = sites.all.iter().filter(|site| !site.has_host).count() == 1;
        for site in sites.all.iter_mut().filter(|site| !site.has_host) {
            let mut hosts = referring.remove(&*site.name).unwrap_or_default();
            let hits = |ways: &BTreeMap<_, u64>| ways.values().sum::<u64>();
            let busiest = hosts.values().map(hits).max().unwrap_or(0);
            // A wrong guess does little harm: a link counts only if its page is live here too.
            hosts.retain(|_, ways| hits(ways) as f64 >= ALIAS_SHARE * busiest as f64);
            site.has_several_addresses = hosts.values().any(|ways| {
                ways.values().filter(|&&own| own * ADDRESS_PARTS >= busiest).count() > 1
            });
            let most_named = hosts.iter().max_by_key(|(_, ways)| ways.values().sum::<u64>());
            site.usual_alias = most_named.map(|(host, _)| host.clone());
            site.aliases = hosts.into_keys().take(MAX_ALIASES).collect();
            if is_alone {
                site.aliases.extend(options.hosts.iter().chain(options.sitemap.sites()).cloned());
            }
        }
        let main = sites.main.map(|at| &sites.all[at]);
        sites.totals.site = main
            .and_then(|it| it.label().or(it.usual_alias.clone()).or(it.aliases.first().cloned()));
        sites
    }

    fn count(&mut self, status: u16, crawler: Crawler, hits: u64) {
        self.totals.requests += hits;
        *self.totals.statuses.entry(status).or_default() += hits;
        if let Some(purpose) = crawler.purpose() {
            let name = crawler.name();
            let empty = CrawlerHits { name, purpose, hits: 0, verified: 0, hits_404: 0 };
            let own = self.crawlers.entry(crawler.claimed()).or_insert(empty);
            own.hits += hits;
            own.verified += if crawler.is_verified() { hits } else { 0 };
            own.hits_404 += if Answer::of(status) == Answer::Gone { hits } else { 0 };
        }
    }

    pub fn index(&self, name: &str) -> Option<usize> {
        if self.all.len() == 1 { Some(0) } else { self.by_name.get(name).copied() }
    }

    /// The site of this name, or else the busiest. With no logs it is one that has had no request.
    pub fn likeliest(&mut self, name: &str) -> usize {
        if self.all.is_empty() {
            self.all.push(Site::default());
        }
        let rank =
            |&at: &usize| (!name.is_empty() && self.all[at].name == name, self.all[at].requests());
        (0..self.all.len()).max_by_key(rank).unwrap_or_default()
    }

    /// Once any hit of a crawler is verified, its addresses are known, and a claim from elsewhere
    /// is false.
    pub fn is_true(&self, crawler: Crawler) -> bool {
        crawler.is_verified() || self.crawlers.get(&crawler).is_none_or(|known| known.verified == 0)
    }

    pub fn is_search(&self, crawler: Crawler) -> bool {
        crawler != Crawler::NONE
            && crawler.purpose() == Some(Purpose::Search)
            && self.is_true(crawler)
    }

    /// The busiest site that a sitemap's entry may be of.
    pub fn of_entry(&self, entry: &Entry) -> Option<usize> {
        let sites = (0..self.all.len()).filter(|&at| self.all[at].may_be(entry.site));
        sites.max_by(|&a, &b| self.all[a].total_exposure().total_cmp(&self.all[b].total_exposure()))
    }

    pub fn search_hits<'a>(&self, cells: impl Iterator<Item = &'a Cell>) -> u64 {
        cells.filter(|cell| self.is_search(cell.crawler)).map(|cell| cell.hits).sum()
    }

    pub fn crawlers(&self) -> Vec<CrawlerHits> {
        let mut crawlers: Vec<_> = self.crawlers.values().cloned().collect();
        crawlers.sort_by_key(|crawler| {
            (crawler.purpose, std::cmp::Reverse(crawler.hits), crawler.name)
        });
        crawlers
    }
}

/// The totals of all the origins of one site.
#[derive(Default)]
struct Traffic<'a> {
    hours: BTreeMap<u32, tally::Hour>,
    /// Live hits by host.
    live: BTreeMap<&'a str, u64>,
    crawlers: Vec<(Crawler, u64)>,
    clients: BTreeSet<Client>,
}

impl Traffic<'_> {
    fn describe(&self, name: &str, sites: &Sites, visits_a_load: f64) -> Site {
        let (hours, live, mut before) =
            (Vec::from_iter(self.hours.values().copied()), &self.live, 0);
        let hour = |hour: &tally::Hour| {
            let tally::Hour { first, last, hits, gone, errors, .. } = *hour;
            let (start, others) = (hour.start(), hits - gone);
            before += others;
            Hour { start, first, last, gone, others, errors, before: before - others }
        };
        let main_host = live.iter().max_by_key(|&(_, hits)| hits).filter(|_| live.len() > 1);
        let crawled = |purpose| {
            let is_it =
                |crawler: Crawler| crawler.purpose() == Some(purpose) && sites.is_true(crawler);
            self.crawlers.iter().filter(|it| is_it(it.0)).map(|(_, hits)| hits).sum()
        };
        let sum = |of: fn(&tally::Hour) -> u64| hours.iter().map(of).sum::<u64>();
        let mut served_days =
            Vec::from_iter(hours.iter().filter_map(|it| it.last_success.map(day)));
        served_days.dedup();
        let recent = (served_days.len() / 4).clamp(*LATELY_DAYS.start(), *LATELY_DAYS.end());
        let (loads, by_people) = (sum(|hour| hour.loads), sum(|hour| hour.visits));
        let shows_browsers = loads * LOAD_PARTS > by_people;
        Site {
            has_several_addresses: false,
            shows_browsers,
            lately: served_days.iter().rev().nth(recent - 1).map_or(0, |day| day * DAY),
            visits: match shows_browsers {
                true => (loads as f64 * visits_a_load) as u64,
                false => by_people / LOAD_PARTS,
            },
            served_days,
            name: name.to_owned(),
            hours: hours.iter().map(hour).collect(),
            has_host: live.keys().any(|host| !host.is_empty()),
            aliases: Vec::new(),
            usual_alias: None,
            main_host: main_host.map(|(host, _)| host.to_string()),
            addresses: Addresses::of(&hours, &Vec::from_iter(self.clients.iter().copied())),
            search_hits: crawled(Purpose::Search),
            ai_hits: crawled(Purpose::Ai),
            last_success: hours.iter().filter_map(|hour| hour.last_success).max(),
        }
    }
}
