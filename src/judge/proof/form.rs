//! What one form's evidence comes to, kept while its page waits to be judged.

use std::collections::BTreeMap;

use super::demand::{Demand, Witnesses};
use super::destination::destination;
use super::history::History;
use super::links::Referrers;
use super::live::LivePages;
use super::scope::Scope;
use super::series::{Series, daily};
use super::sites::Site;
use super::sizes::steady_size;
use crate::lists::crawlers::Purpose;
use crate::model::Answer;
use crate::store::tally::{Cell, Form, Marks, Sizes};
use crate::url::normalize::Differences;

#[derive(Debug, Clone)]
pub struct Facts {
    pub host: String,
    pub https: Option<bool>,
    pub url: String,
    /// What the normalizer changes in it.
    pub faults: Differences,
    pub history: History,
    pub statuses: BTreeMap<u16, u64>,
    /// Live hits that came by a link which may be the site's own.
    pub linked: u64,
    pub crawled: u64,
    pub crawlers: Vec<&'static str>,
    pub size: Option<u32>,
    pub sizes: Sizes,
    /// Who got the answer that it gives now.
    pub demand: Demand,
    /// Those of them that came by a link of the site's own, or crawl for a search engine.
    pub vouchers: u64,
    pub referrers: Referrers,
    pub location: Option<String>,
    pub daily: Series,
}

impl Facts {
    pub fn of(form: &Form, site: &Site, live: &LivePages, scope: &Scope) -> Facts {
        let cells = || form.cells.iter();
        let history = History::of(cells());
        let mut statuses = BTreeMap::new();
        cells().for_each(|cell| *statuses.entry(cell.status).or_default() += cell.hits);
        let is_named = |cell: &&Cell| {
            scope.sites.is_search(cell.crawler) || cell.crawler.purpose() == Some(Purpose::Ai)
        };
        let mut crawlers: Vec<_> =
            cells().filter(is_named).map(|cell| cell.crawler.claimed()).collect();
        crawlers.sort_unstable();
        crawlers.dedup();
        let unmoved = cells().filter(|cell| cell.answer() != Answer::Moved);
        let referrers =
            Referrers::of(std::slice::from_ref(form), (history.now, 0), site, live, scope);
        let live = cells().filter(|cell| cell.answer() == Answer::Live);
        let mut linked = live.map(|cell| cell.linked).sum::<u64>();
        // Where referrers were read, they say whose the links were. Sums have none.
        let has_referrers = !form.links.is_empty() && !site.aliases.is_empty();
        if has_referrers && (referrers.is_empty() || scope.tally.totals.summed_until.is_none()) {
            linked = linked.min(referrers.hits);
        }
        let current = || cells().filter(|cell| cell.answer() == history.answer());
        let vouching = current().flat_map(|cell| cell.requests.iter()).filter(|row| {
            row.marks.has(Marks::LINKED) && linked > 0 || scope.sites.is_search(row.crawler)
        });
        let vouchers = Witnesses::of(vouching, site, scope).count();
        Facts {
            demand: Demand::of(current(), site, scope),
            vouchers,
            host: form.host.to_owned(),
            https: form.https,
            url: form.url.to_owned(),
            faults: scope.options.rules.key(form.url).1,
            statuses,
            linked,
            crawled: scope.sites.search_hits(cells()),
            crawlers: crawlers.into_iter().map(|crawler| crawler.name()).collect(),
            size: steady_size(cells()),
            sizes: Sizes::of(cells()),
            referrers,
            location: destination(&[form], history.now, site, scope).map(|to| to.url),
            daily: daily(unmoved),
            history,
        }
    }

    pub fn is_tagged(&self) -> bool {
        self.faults.overlaps(Differences::TAGS)
    }

    pub fn live_hits(&self) -> u64 {
        self.history.hits(Answer::Live)
    }
}
