//! What search crawlers do not reach.

use std::cmp::{Ordering, Reverse};
use std::collections::BTreeMap;

use hashbrown::HashMap;

use super::table::{kind, placed, section};
use super::top::Top;
use crate::judge::proof::Scope;
use crate::judge::proof::crawled::{Url, Urls, Visits};
use crate::judge::proof::enough::{MANY, SEVERAL};
use crate::judge::proof::sites::Site;
use crate::lists::crawlers::{Crawler, Purpose};
use crate::model::{Answer, DAY, Seconds, Time};
use crate::store::tally::Row;

/// A listed URL that no search crawler has fetched for this long is being neglected.
const LATELY: Seconds = 30 * DAY;
/// A page that nobody has got for this long may be gone.
const IN_USE: Seconds = 30 * DAY;
/// The HTML page has no room for more live pages than this.
const MAX_LIVE: usize = 20_000;

#[derive(Debug, Clone, Default)]
pub struct Coverage {
    /// False if no search crawler was seen or chosen, when nothing here means anything.
    pub has_search: bool,
    /// Pages that visitors use and no search crawler has fetched, by visitors' hits.
    pub unreached: Top,
    /// The same for each of the busiest search crawlers by itself, in their order.
    pub unreached_by: Vec<(Crawler, Top)>,
    pub listed: Option<Listed>,
    /// For each page that appeared in the logs' time, how long after its first visitor it was first
    /// crawled, in order. Those that still wait are only counted.
    pub waits: Vec<Seconds>,
    pub waiting: u64,
    /// The busiest first.
    pub live: Vec<LivePage>,
    pub live_pages: usize,
}

/// The sitemap, held against the crawls.
#[derive(Debug, Clone, Default, serde::Serialize)]
pub struct Listed {
    /// The section with the most uncrawled URLs first.
    pub sections: Vec<Share>,
    /// By visitors' hits.
    pub never_crawled: Top,
    pub not_crawled_lately: Top,
    /// Live pages, by search crawlers' hits.
    pub not_listed: Top,
}

#[derive(Debug, Clone, serde::Serialize)]
pub struct Share {
    pub section: String,
    pub listed: u64,
    pub crawled: u64,
}

#[derive(Debug, Clone)]
pub struct LivePage {
    pub site: Option<String>,
    pub url: String,
    /// Live answers to visitors and named crawlers.
    pub hits: u64,
    pub last_crawl: Option<Time>,
}

/// One thread's part.
#[derive(Default)]
pub(super) struct Pages {
    coverage: Coverage,
    unreached_by: Vec<Top>,
    not_listed: Top,
    /// By entry of the sitemap: visitors' hits, and the last crawl.
    entries: HashMap<usize, (u64, Option<Seconds>)>,
}

fn searches<'a>(url: Url<'a>) -> impl Iterator<Item = &'a Row> + Clone {
    url.crawls.iter().filter(|row| row.crawler.purpose() == Some(Purpose::Search))
}

fn live_hits(url: Url) -> u64 {
    let served = url.crawls.iter().filter(|row| row.answer() == Answer::Live);
    url.visits.hits + served.map(Row::hits).sum::<u64>()
}

/// Whether it was served after its last 404.
fn is_served(url: Url) -> bool {
    let served = url.crawls.iter().filter(|row| row.answer() == Answer::Live);
    served.map(|row| row.time).fold(url.visits.last, u32::max) > url.last_404
}

impl Pages {
    pub fn add(&mut self, urls: Urls, busiest_crawlers: &[Crawler], scope: &Scope) {
        let first = urls.at(0);
        let (site, key, options) = (&scope.sites.all[first.site], first.key, scope.options);
        let crawls = urls.iter().flat_map(searches);
        let last_crawl = crawls.clone().map(Row::time).max();
        self.coverage.has_search |= last_crawl.is_some();
        let listed = site.listed(key, options);
        for entry in &listed {
            for url in urls.iter().filter(|url| entry.is("", None, url.url)) {
                let own = self.entries.entry(entry.index).or_default();
                *own = (own.0 + url.visits.hits, own.1.max(searches(url).map(Row::time).max()));
            }
        }
        // Of equals, the first.
        let busiest = urls.iter().rev().max_by_key(|url| live_hits(*url)).unwrap_or(first);
        let is_judged =
            || !options.known.is_no_page(key) && !options.ignores_urls(key, [].into_iter());
        if !busiest.is_page || !is_served(busiest) || !is_judged() {
            return;
        }
        let url = crate::judge::proof::page::untagged(busiest.url, scope);
        let name = || placed(busiest.site, &url, &scope.sites).into_owned();
        let visits = urls.iter().fold(Visits::NONE, |all, url| all.merge(url.visits));
        // Searches, carts and accounts are not there to be found.
        let is_to_be_found = !listed.is_empty()
            || !key.contains('?')
                && !options.known.is_login(key)
                && options.robots.is_none_or(|robots| robots.allows(&url));
        let is_used = visits.hits >= SEVERAL
            && visits.has_several_clients()
            && site.time_since(visits.last.into()) < IN_USE;
        if is_used && is_to_be_found {
            let first_crawl = crawls.clone().map(Row::time).min();
            if last_crawl.is_none() {
                self.coverage.unreached.add(name(), visits.hits, None);
            }
            self.unreached_by.resize_with(busiest_crawlers.len(), Top::default);
            for (&crawler, unreached) in busiest_crawlers.iter().zip(&mut self.unreached_by) {
                if crawls.clone().all(|row| row.crawler.claimed() != crawler) {
                    unreached.add(name(), visits.hits, None);
                }
            }
            match first_crawl.map(|time| time - Seconds::from(visits.first)) {
                _ if !is_new(visits, site) => {}
                Some(wait @ 0..) => self.coverage.waits.push(wait),
                Some(_) => {}
                None => self.coverage.waiting += 1,
            }
        }
        let latest = crawls.clone().max_by_key(|row| (row.time, Reverse(row.status)));
        let was_served = latest.is_some_and(|row| row.answer() == Answer::Live);
        if listed.is_empty() && was_served && site.has_sitemap(options) && may_be_listed(&url) {
            self.not_listed.add(name(), crawls.map(Row::hits).sum(), last_crawl.map(Time));
        }
        let (hits, last_crawl) = (urls.iter().map(live_hits).sum(), last_crawl.map(Time));
        self.coverage.live.push(LivePage { site: site.label(), url, hits, last_crawl });
        self.coverage.live_pages += 1;
        if self.coverage.live.len() >= 2 * MAX_LIVE {
            keep_busiest(&mut self.coverage.live);
        }
    }

    pub fn coverage(shares: Vec<Pages>, busiest_crawlers: &[Crawler], scope: &Scope) -> Coverage {
        let mut all = Pages::default();
        all.coverage.unreached_by =
            busiest_crawlers.iter().map(|&it| (it, Top::default())).collect();
        for Pages { coverage: mut own, unreached_by, not_listed, entries } in shares {
            all.coverage
                .unreached_by
                .iter_mut()
                .zip(unreached_by)
                .for_each(|(all, own)| all.1.merge(own));
            all.coverage.has_search |= own.has_search;
            all.coverage.unreached.merge(own.unreached);
            all.coverage.waits.append(&mut own.waits);
            all.coverage.waiting += own.waiting;
            all.coverage.live.append(&mut own.live);
            all.coverage.live_pages += own.live_pages;
            all.not_listed.merge(not_listed);
            for (entry, (hits, last)) in entries {
                let sum = all.entries.entry(entry).or_default();
                *sum = (sum.0 + hits, sum.1.max(last));
            }
        }
        let has_sitemap = scope.sites.all.iter().any(|site| site.has_sitemap(scope.options));
        let listed = has_sitemap.then(|| all.listed(scope));
        let mut coverage = Coverage { listed, ..all.coverage };
        coverage.unreached.finish();
        coverage.unreached_by.iter_mut().for_each(|(_, pages)| pages.finish());
        coverage.waits.sort_unstable();
        keep_busiest(&mut coverage.live);
        coverage.live.sort_unstable_by(busiest_first);
        coverage
    }

    fn listed(&self, scope: &Scope) -> Listed {
        let mut listed = Listed { not_listed: self.not_listed.clone(), ..Listed::default() };
        let mut sections: BTreeMap<String, [u64; 2]> = BTreeMap::new();
        for entry in scope.options.sitemap.all() {
            let Some(site) = scope.sites.of_entry(&entry) else { continue };
            let (hits, last) = self.entries.get(&entry.index).copied().unwrap_or_default();
            let name = |text| placed(site, text, &scope.sites).into_owned();
            let sum = sections.entry(name(section(entry.target))).or_default();
            *sum = [sum[0] + 1, sum[1] + u64::from(last.is_some())];
            match last {
                None => listed.never_crawled.add(name(entry.target), hits, None),
                Some(last) if scope.sites.all[site].time_since(last) > LATELY => {
                    listed.not_crawled_lately.add(name(entry.target), hits, Some(Time(last)))
                }
                Some(_) => {}
            }
        }
        let share =
            |(section, [listed, crawled]): (_, [u64; 2])| Share { section, listed, crawled };
        listed.sections = sections.into_iter().map(share).collect();
        listed.sections.sort_by_key(|it| Reverse(it.listed - it.crawled));
        let Listed { never_crawled, not_crawled_lately, not_listed, .. } = &mut listed;
        [never_crawled, not_crawled_lately, not_listed].into_iter().for_each(Top::finish);
        listed
    }
}

/// Sitemaps and feeds are crawled too, and belong in no sitemap.
fn may_be_listed(url: &str) -> bool {
    matches!(kind(url), "page" | "document")
}

/// Whether it would have had many visits before its first, had it been there.
fn is_new(visits: Visits, site: &Site) -> bool {
    let before = site.exposure(visits.first.into());
    let since = (site.total_exposure() - before).max(site.total_exposure() / MANY as f64);
    (visits.hits - 1) as f64 * before / since >= MANY as f64
}

fn busiest_first(a: &LivePage, b: &LivePage) -> Ordering {
    (b.hits, &a.site, &a.url).cmp(&(a.hits, &b.site, &b.url))
}

fn keep_busiest(pages: &mut Vec<LivePage>) {
    if pages.len() > MAX_LIVE {
        pages.select_nth_unstable_by(MAX_LIVE, busiest_first);
        pages.truncate(MAX_LIVE);
    }
}
