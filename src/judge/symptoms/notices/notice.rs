//! All URLs of a site that have one fault.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::fault::{Fault, NoticeKind};
use crate::judge::proof::Scope;
use crate::judge::proof::demand::Demand;
use crate::judge::proof::links::OwnLinks;
use crate::judge::proof::sites::Site;
use crate::judge::symptoms::id::id;
use crate::lists::crawlers::Purpose;
use crate::model::{Time, name_of};

#[derive(Debug, Clone)]
pub struct Notice {
    pub id: String,
    pub site: Option<String>,
    pub kind: NoticeKind,
    pub waste: Option<Extent>,
    pub items: Vec<Item>,
}

#[derive(Debug, Clone, Default)]
pub struct Item {
    pub id: String,
    pub url: String,
    pub hits: u64,
    pub detail: Option<String>,
    pub demand: Demand,
    /// Somebody has met it lately.
    pub is_current: bool,
    /// When it began, if the URL was seen to work before.
    pub since: Option<Time>,
    pub own_links: OwnLinks,
    /// For crawl waste, whose `url` is a pattern for robots.txt.
    pub trap: Option<Trap>,
}

impl Notice {
    pub fn new(site: &Site, kind: NoticeKind, mut items: Vec<Item>) -> Notice {
        let name = name_of(kind);
        items.iter_mut().for_each(|item| item.id = id(&name, &site.name, &item.url));
        items.sort_by(|a, b| (Reverse(a.hits), &a.url).cmp(&(Reverse(b.hits), &b.url)));
        let id = id(&name, &site.name, "");
        Notice { id, site: site.label(), kind, waste: None, items }
    }

    pub fn hits(&self) -> u64 {
        self.items.iter().map(|item| item.hits).sum()
    }

    /// Keeps some of its items. Crawl waste stands or falls as a whole.
    pub fn retain(&mut self, keeps: impl Fn(&str) -> bool) {
        self.items.retain(|item| keeps(if self.waste.is_some() { &self.id } else { &item.id }));
    }
}

/// `is_known_dead` says whether a 404 is that of a finding, and not of a probe with a false referrer.
pub fn gather(
    faults: Vec<Fault>,
    is_known_dead: impl Fn(usize, &str) -> bool,
    scope: &Scope,
) -> Vec<Notice> {
    // The same URL can have a fault once for each host and scheme.
    let mut merged: BTreeMap<(usize, NoticeKind), BTreeMap<String, Fault>> = BTreeMap::new();
    for mut fault in faults {
        let urls = merged.entry((fault.site, fault.kind)).or_default();
        if let Some(other) = urls.remove(&fault.url) {
            fault.hits += other.hits;
            fault.referrers.merge(&other.referrers);
            fault.demand = Demand::of_all([&fault.demand, &other.demand]);
            fault.since = fault.since.max(other.since);
            fault.detail = fault.detail.max(other.detail);
        }
        urls.insert(fault.url.clone(), fault);
    }
    let notices = merged.into_iter().map(|((site, kind), urls)| {
        let items = urls.into_values().filter_map(|fault| {
            let Fault { url, hits, detail, referrers, demand, since, .. } = fault;
            let holds = referrers.is_empty()
                || !referrers.live.pages.is_empty()
                    && (kind != NoticeKind::LinkTo404 || is_known_dead(site, &url));
            let is_current = demand.is_current(&scope.sites.all[site]);
            let item = Item {
                url,
                hits,
                detail,
                demand,
                is_current,
                since,
                own_links: referrers.live,
                ..Item::default()
            };
            holds.then_some(item)
        });
        Notice::new(&scope.sites.all[site], kind, items.collect())
    });
    notices.filter(|notice| !notice.items.is_empty()).collect()
}

/// How much of a site's crawling is wasted.
#[derive(Debug, Clone, Copy)]
pub struct Extent {
    pub urls: u64,
    /// The crawlers that lose the most, and the percentage of their hits.
    pub crawlers: Purpose,
    pub share: f64,
}

/// What one robots.txt pattern covers.
#[derive(Debug, Clone, Default)]
pub struct Trap {
    /// The crawled URLs, and the first of them by name.
    pub urls: u64,
    pub example: String,
    pub is_disallowed: bool,
    /// A page of the sitemap that it would block.
    pub listed: Option<String>,
    /// A live page or file that it would block, and that is no part of the family.
    pub other: Option<String>,
    /// Visits from search engines.
    pub landings: u64,
    /// The logs cannot rule out that its URLs are pages of their own.
    pub may_be_content: bool,
}
