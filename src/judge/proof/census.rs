//! Every page of one site that somebody has really asked for.

use std::cmp::Reverse;

use hashbrown::{HashMap, HashSet};

use super::dead::{Dead, Past};
use super::demand::Demand;
use super::history::{History, Span, State};
use super::links::other_site;
use super::live::LivePages;
use super::page::{busiest, served_cells, untagged};
use super::scope::Scope;
use super::sizes::steady_size;
use crate::error::Result;
use crate::model::Answer;
use crate::store::tally::{Answers, Links, Name};

#[derive(Debug, Clone)]
pub struct Known {
    pub path: String,
    pub demand: Demand,
    /// How many other sites link to it.
    pub other_sites: usize,
    pub live: Option<Span>,
    pub size: Option<u32>,
    /// `None` while it is live.
    pub dead: Option<Box<Dead>>,
}

impl Known {
    /// Whether anybody would miss it. Most URLs with a query are searches and filters.
    pub fn is_wanted(&self, key: &str) -> bool {
        self.demand.landings > 0 || self.other_sites > 0 || !key.contains('?')
    }
}

/// The pages that are live at the end of the logs, the most visited first.
pub fn live(site: usize, scope: &Scope) -> Result<Vec<Known>> {
    let is_live = |(key, page): &(String, Known)| {
        page.live.is_some()
            && page.dead.is_none()
            && page.is_wanted(key)
            && page.demand.witnesses.count() > 0
    };
    let mut pages =
        Vec::from_iter(of(site, scope)?.into_iter().filter(is_live).map(|(_, page)| page));
    pages.sort_by_cached_key(|it| (Reverse((it.demand.landings, it.demand.hits)), it.path.clone()));
    Ok(pages)
}

/// By key.
pub fn of(index: usize, scope: &Scope) -> Result<HashMap<String, Known>> {
    let (site, options) = (&scope.sites.all[index], scope.options);
    // A map has no use for the links to a dead page.
    let no_pages = LivePages::new(Vec::new(), scope.tally)?;
    let is_wanted = |name: &Name| {
        scope.tally.site(name.head.origin) == site.name
            && (options.assets || !name.head.id.is_file())
    };
    let shares = scope.gather(
        (Answers::LIVE.and(Answers::LANDED), is_wanted),
        Links::All,
        |found: &mut Vec<_>, page| {
            let is_judged = !options.ignores(page) && !options.known.is_no_page(page.key);
            let Some(cells) = is_judged.then(|| served_cells(page, site, scope)) else { return };
            let cells = cells.iter().copied().flatten();
            let (history, demand) =
                (History::of(cells.clone()), Demand::of(page.cells(), site, scope));
            let live = history.span(Answer::Live);
            if demand.hits == 0 || live.is_none() && demand.landings == 0 {
                return;
            }
            let past = match history.last_break(cells) {
                Some(broke) if broke.state != State::Recovered => Some(Past::Broke(broke)),
                _ if live.is_none() => Some(Past::NeverLive),
                _ => (history.answer() == Answer::Moved).then_some(Past::Moved),
            };
            let form = busiest(page, if live.is_some() { Answer::Live } else { history.now });
            let links = page.forms.iter().flat_map(|form| &form.links);
            let hosts = links.filter_map(|link| Some(other_site(link, site, scope)?.host));
            let known = Known {
                path: untagged(form.url, scope),
                demand,
                other_sites: HashSet::<String>::from_iter(hosts).len(),
                live,
                size: steady_size(form.cells.iter()),
                dead: past
                    .map(|past| Box::new(Dead::new(page, index, &history, past, &no_pages, scope))),
            };
            found.push((page.key.to_owned(), known));
        },
    )?;
    Ok(shares.into_iter().flatten().collect())
}
