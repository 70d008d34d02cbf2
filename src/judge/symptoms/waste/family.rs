//! What makes a family of URLs waste: it keeps growing, takes a real share of crawlers' hits, is
//! fetched about once each, and no visitor lands on it.

use std::cmp::Reverse;

use crate::judge::proof::Scope;
use crate::judge::proof::crawled::{Url, Visits};
use crate::judge::proof::sites::Site;
use crate::judge::symptoms::notices::NoticeKind;
use crate::judge::symptoms::room::Ranked;
use crate::lists::crawlers::Purpose;
use crate::memory::Use;
use crate::model::Time;
use crate::store::tally::Row;
use crate::url::slug::is_year;

/// Fewer URLs are just pages.
const MIN_URLS: u64 = 10;
/// As a percentage of the hits of search crawlers, or of AI crawlers.
const MIN_SHARE: f64 = 1.0;
/// A crawler comes back more often than this to what it keeps.
const MAX_FETCHES: u64 = 3;
/// It still grows if one of this many of its URLs was first fetched in the last third of the log.
const NEW_PARTS: u64 = 10;
const LAST_THIRD: f64 = 2.0 / 3.0;
/// One landing for this many crawler hits is a stray. It still holds a `Disallow` line back.
const CRAWLS_A_LANDING: u64 = 50;
/// Visitors use a family that has one in this many of their page views.
const VIEW_PARTS: u64 = 20;
/// That nobody lands says something only if ordinary pages, crawled as much, get this many landings.
const MIN_MISSED_LANDINGS: f64 = 10.0;
/// URLs are combinations if there are this many for each of the parts that they are made of.
pub const URLS_A_PART: usize = 2;
/// Each pattern is held against every live URL, so a site has no more than this many.
const MAX_FAMILIES: usize = 100;

/// One live URL.
#[derive(Debug)]
pub struct Member {
    pub site: usize,
    pub url: Box<str>,
    /// By search crawlers, and by AI crawlers.
    hits: [u64; 2],
    /// How many different crawlers made them.
    crawlers: u64,
    is_new: bool,
    views: u64,
    landings: u64,
}

/// 0 for a search crawler's request, and 1 for an AI crawler's.
pub fn side(row: &Row) -> usize {
    usize::from(row.crawler.purpose() == Some(Purpose::Ai))
}

impl Member {
    pub fn of(url: &Url, scope: &Scope) -> Member {
        let (site, mut hits, mut crawlers) = (&scope.sites.all[url.site], [0; 2], 0u128);
        for row in url.crawls {
            hits[side(row)] += row.hits();
            crawlers |= 1 << row.crawler.claimed().0;
        }
        let first = url.crawls.iter().map(Row::time).min();
        Member {
            site: url.site,
            url: url.url.into(),
            hits,
            crawlers: crawlers.count_ones().into(),
            is_new: first.is_some_and(|it| site.exposure(it) >= LAST_THIRD * site.total_exposure()),
            views: url.visits.hits,
            landings: url.visits.landings,
        }
    }

    pub fn hits(&self) -> u64 {
        self.hits[0] + self.hits[1]
    }
}

impl Ranked for Member {
    const USE: Use = Use::CrawledUrls;

    fn rank(&self) -> impl Ord {
        (Reverse(self.landings + self.hits()), self.site, &self.url)
    }
}

/// What visitors do on all pages of a site.
#[derive(Debug, Clone, Copy, Default)]
pub struct SiteVisits {
    views: u64,
    landings: u64,
}

impl SiteVisits {
    pub fn add(&mut self, visits: Visits) {
        self.merge(SiteVisits { views: visits.hits, landings: visits.landings });
    }

    pub fn merge(&mut self, other: SiteVisits) {
        self.views += other.views;
        self.landings += other.landings;
    }
}

/// The crawlers of which these hits are the larger part, and that as a percentage.
pub fn share(hits: [u64; 2], site: &Site) -> (Purpose, f64) {
    let [search, ai] = [(hits[0], site.search_hits), (hits[1], site.ai_hits)]
        .map(|(own, all)| 100.0 * own as f64 / all.max(1) as f64);
    // Search matters more, so AI crawlers have to lose more hits too.
    if ai > search && hits[1] > hits[0] { (Purpose::Ai, ai) } else { (Purpose::Search, search) }
}

/// The URLs that one robots.txt pattern covers.
#[derive(Debug)]
pub struct Family {
    pub site: usize,
    pub kind: NoticeKind,
    pub pattern: String,
    pub may_be_content: bool,
    /// A URL that the pattern covers, and that is not like the rest.
    pub other: Option<String>,
}

/// A site's URLs. Each family takes its own out.
pub struct Pool<'a> {
    pub members: &'a [Member],
    pub scope: &'a Scope<'a>,
    pub families: Vec<Family>,
    site: &'a Site,
    site_visits: SiteVisits,
    is_taken: Vec<bool>,
    year: String,
}

impl<'a> Pool<'a> {
    /// `members` are of one site, and not empty.
    pub fn new(members: &'a [Member], site_visits: SiteVisits, scope: &'a Scope) -> Pool<'a> {
        let (site, is_taken) = (&scope.sites.all[members[0].site], vec![false; members.len()]);
        let year = Time(site.now()).format("%Y");
        Pool { members, scope, families: Vec::new(), site, site_visits, is_taken, year }
    }

    pub fn urls(&self) -> impl Iterator<Item = (usize, &'a str)> + use<'a> {
        self.members.iter().map(|member| &*member.url).enumerate()
    }

    /// Those of `group` that were crawled, and that no family has yet.
    pub fn crawled(&self, group: &[usize]) -> impl Iterator<Item = &'a Member> + Clone {
        let free = group.iter().filter(|&&at| !self.is_taken[at]);
        free.map(|&at| &self.members[at]).filter(|member| member.hits() > 0)
    }

    fn hits(&self, group: &[usize]) -> [u64; 2] {
        [0, 1].map(|side| self.crawled(group).map(|member| member.hits[side]).sum())
    }

    fn sum(&self, group: &[usize], of: fn(&Member) -> u64) -> u64 {
        group.iter().map(|&at| of(&self.members[at])).sum()
    }

    pub fn has_real_share(&self, group: &[usize]) -> bool {
        let hits = self.hits(group);
        hits[0] + hits[1] >= MIN_URLS && share(hits, self.site).1 >= MIN_SHARE
    }

    pub fn is_waste(&self, group: &[usize]) -> bool {
        let sum = |of: fn(&Member) -> u64| self.crawled(group).map(of).sum::<u64>();
        let (urls, hits) = (sum(|_| 1), sum(Member::hits));
        urls >= MIN_URLS
            && self.has_real_share(group)
            && hits <= MAX_FETCHES * sum(|member| member.crawlers)
            && sum(|member| member.is_new.into()) * NEW_PARTS >= urls
            && self.sum(group, |member| member.landings) * CRAWLS_A_LANDING <= hits
    }

    /// Whether the log shows that visitors have no use for these URLs, as they have for others.
    pub fn is_shunned(&self, group: &[usize]) -> bool {
        let expected =
            self.site_visits.landings as f64 * share(self.hits(group), self.site).1 / 100.0;
        expected >= MIN_MISSED_LANDINGS
            && self.sum(group, |member| member.views) * VIEW_PARTS <= self.site_visits.views
    }

    /// Whether a text has a year that has not come. An archive of past months has an end.
    pub fn is_in_future(&self, text: &str) -> bool {
        text.split(|c: char| !c.is_ascii_digit()).any(|it| is_year(it) && *it > *self.year)
    }

    pub fn family(&self, kind: NoticeKind, pattern: String) -> Family {
        Family { site: self.members[0].site, kind, pattern, may_be_content: false, other: None }
    }

    pub fn take(&mut self, group: &[usize], families: impl IntoIterator<Item = Family>) {
        group.iter().for_each(|&at| self.is_taken[at] = true);
        self.families.extend(families);
        self.families.truncate(MAX_FAMILIES);
    }

    /// Those that have a real share, the busiest first.
    pub fn busiest<K: Ord>(
        &self,
        groups: impl IntoIterator<Item = (K, Vec<usize>)>,
    ) -> Vec<(K, Vec<usize>)> {
        let mut groups = Vec::from_iter(groups.into_iter().filter(|it| self.has_real_share(&it.1)));
        groups.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        groups.sort_by_cached_key(|(_, group)| Reverse(self.sum(group, Member::hits)));
        groups
    }
}

/// Digits, with the signs that dates are written with.
pub fn is_date(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-')
}
