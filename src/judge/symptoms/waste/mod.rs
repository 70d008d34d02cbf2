//! Where crawlers spend their visits on URLs that are not worth a place in an index.
//!
//! One pass collects the URLs that could belong to a family. If any family is waste, a second pass
//! holds its robots.txt patterns against every live URL.

mod family;
mod paths;
mod queries;

use std::borrow::Cow;
use std::collections::BTreeMap;

use hashbrown::HashMap;

use super::notices::{Extent, Item, Notice, NoticeKind, Trap};
use super::room::Shortened;
use crate::error::Result;
use crate::judge::proof::Scope;
use crate::judge::proof::crawled::{Reading, Url, Urls, each_page};
use crate::judge::proof::demand::Arrivals;
use crate::lists::crawlers::{Crawler, Purpose};
use crate::lists::rule_matches;
use crate::store::tally::{Answers, Head, Row, Stream};
use crate::url::normalize::escapes;
use crate::url::normalize::parts::path_of;
use crate::words::count;
use family::{Family, Member, Pool, SiteVisits};

/// The live answers to search and AI crawlers, and to visitors.
struct Served<'a> {
    scope: &'a Scope<'a>,
    with_files: bool,
}

impl Reading for Served<'_> {
    const STREAMS: &'static [Stream] = &[Stream::Pages];

    fn wants_form(&self, head: &Head) -> bool {
        (self.with_files || !head.id.is_file())
            && self.scope.tally.answers(head.id).has(Answers::LIVE)
    }

    fn wants_crawler(&self, crawler: Crawler) -> bool {
        matches!(crawler.purpose(), Some(Purpose::Search | Purpose::Ai))
            && self.scope.sites.is_true(crawler)
    }

    fn is_visit(&self, _: &Row, _: usize) -> bool {
        true
    }
}

/// The notices, and how many URLs there was no memory for.
pub fn find(scope: &Scope) -> Result<(Vec<Notice>, u64)> {
    if scope.sites.all.iter().all(|site| site.search_hits + site.ai_hits == 0) {
        return Ok((Vec::new(), 0));
    }
    let (mut members, site_visits, cut) = collect(scope)?;
    members.sort_unstable_by_key(|member| member.site);
    let mut families = Vec::new();
    for own in members.chunk_by(|a, b| a.site == b.site) {
        let mut pool = Pool::new(own, site_visits[&own[0].site], scope);
        paths::take(&mut pool);
        queries::take(&mut pool);
        families.extend(pool.families);
    }
    drop(members);
    let reaches = reaches(&families, scope)?;
    Ok((notices(families, reaches, scope), cut))
}

fn collect(scope: &Scope) -> Result<(Vec<Member>, HashMap<usize, SiteVisits>, u64)> {
    type Share = (Shortened<Member>, HashMap<usize, SiteVisits>);
    let (memory, reading) = (scope.options.memory, Served { scope, with_files: false });
    let shares = each_page((scope.tally, &scope.sites), &reading, |own: &mut Share, urls| {
        for url in urls.iter().filter(|url| url.is_page) {
            own.1.entry(url.site).or_default().add(url.visits);
            let may_belong = queries::may_belong(url.url) || paths::may_belong(url.url);
            if may_belong && !scope.options.ignores_urls(url.key, [url.url].into_iter()) {
                own.0.add([Member::of(&url, scope)], memory);
            }
        }
        Ok(())
    })?;
    let mut all = Share::default();
    for (members, site_visits) in shares {
        all.0.merge(members, memory);
        site_visits.into_iter().for_each(|(site, own)| all.1.entry(site).or_default().merge(own));
    }
    let (members, cut) = all.0.finish(memory);
    Ok((members, all.1, cut))
}

/// What a pattern was found to cover.
#[derive(Default)]
struct Reach {
    trap: Trap,
    arrivals: Arrivals,
    /// By search crawlers, and by AI crawlers.
    hits: [u64; 2],
    /// Its path is a live page without any query.
    has_plain_page: bool,
}

impl Reach {
    fn add_crawls(&mut self, url: &Url, kind: NoticeKind, scope: &Scope) {
        let before = self.arrivals.hits();
        for row in url.crawls {
            self.arrivals.add(row, &scope.sites.all[url.site], scope);
        }
        if self.arrivals.hits() > before {
            url.crawls.iter().for_each(|row| self.hits[family::side(row)] += row.hits());
            // Each hit of a session's URL had a value of its own.
            let is_session = kind == NoticeKind::SessionParameters;
            self.add_urls(if is_session { self.arrivals.hits() - before } else { 1 }, url.url);
        }
    }

    fn add_urls(&mut self, urls: u64, example: &str) {
        if urls > 0 && (self.trap.urls == 0 || *example < *self.trap.example) {
            example.clone_into(&mut self.trap.example);
        }
        self.trap.urls += urls;
    }

    fn add_other(&mut self, url: Option<String>) {
        self.trap.other = self.trap.other.take().into_iter().chain(url).min();
    }

    fn merge(&mut self, other: Reach) {
        self.add_urls(other.trap.urls, &other.trap.example);
        self.add_other(other.trap.other);
        self.trap.landings += other.trap.landings;
        self.arrivals.merge(&other.arrivals);
        self.hits = [0, 1].map(|at| self.hits[at] + other.hits[at]);
        self.has_plain_page |= other.has_plain_page;
    }
}

/// One for each family. A crawl counts for the first that covers it.
fn reaches(families: &[Family], scope: &Scope) -> Result<Vec<Reach>> {
    let mut all = Vec::from_iter(families.iter().map(|_| Reach::default()));
    if families.is_empty() {
        return Ok(all);
    }
    let reading = Served { scope, with_files: true };
    let visit = |found: &mut HashMap<usize, Reach>, urls: Urls| {
        for url in urls.iter() {
            let (sent, mut is_counted) = (sent(url.url), false);
            for (at, family) in families.iter().enumerate().filter(|it| it.1.site == url.site) {
                if sent == path_of(&family.pattern) {
                    found.entry(at).or_default().has_plain_page = true;
                }
                if rule_matches(&family.pattern, &sent) {
                    let reach = found.entry(at).or_default();
                    reach.trap.landings += url.visits.landings;
                    if !url.is_page {
                        reach.add_other(Some(url.url.to_owned()));
                    } else if !std::mem::replace(&mut is_counted, true) {
                        reach.add_crawls(&url, family.kind, scope);
                    }
                }
            }
        }
        Ok(())
    };
    let shares = each_page((scope.tally, &scope.sites), &reading, visit)?;
    shares.into_iter().flatten().for_each(|(at, reach)| all[at].merge(reach));
    Ok(all)
}

/// As a crawler sends it.
fn sent(url: &str) -> Cow<'_, str> {
    if url.is_ascii() { url.into() } else { escapes::encode(url).into() }
}

fn notices(families: Vec<Family>, reaches: Vec<Reach>, scope: &Scope) -> Vec<Notice> {
    let mut kinds: BTreeMap<_, Vec<(Family, Reach)>> = BTreeMap::new();
    for (family, reach) in families.into_iter().zip(reaches).filter(|it| it.1.trap.urls > 0) {
        kinds.entry((family.site, family.kind)).or_default().push((family, reach));
    }
    let describe = |((site, kind), own): ((usize, NoticeKind), Vec<(Family, Reach)>)| {
        let site = &scope.sites.all[site];
        let hits = [0, 1].map(|at| own.iter().map(|(_, reach)| reach.hits[at]).sum());
        let (crawlers, share) = family::share(hits, site);
        let urls = own.iter().map(|(_, reach)| reach.trap.urls).sum();
        let waste = Some(Extent { urls, crawlers, share: (share * 10.0).round() / 10.0 });
        let items = own.into_iter().map(|(family, reach)| item(family, reach, scope));
        Notice { waste, ..Notice::new(site, kind, items.collect()) }
    };
    kinds.into_iter().map(describe).collect()
}

fn item(family: Family, mut reach: Reach, scope: &Scope) -> Item {
    reach.add_other(family.other);
    let Reach { trap, arrivals, hits, has_plain_page } = reach;
    let Family { pattern, kind, may_be_content, .. } = family;
    // Filters narrow a list. Where there is none, the parameters may name a page.
    let has_no_list =
        kind == NoticeKind::FilterCombinations && pattern.contains('?') && !has_plain_page;
    let trap = Trap {
        is_disallowed: scope.options.robots.is_some_and(|robots| !robots.allows(&trap.example)),
        listed: scope.options.sitemap.first_match(&pattern).map(String::from),
        may_be_content: may_be_content || has_no_list,
        ..trap
    };
    Item {
        url: pattern,
        hits: hits.iter().sum(),
        detail: Some(format!("{}, such as {}", count(trap.urls, "URL"), trap.example)),
        demand: arrivals.finish(),
        is_current: true,
        trap: Some(trap),
        ..Item::default()
    }
}
