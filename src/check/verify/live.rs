//! Asks the site for the pages that are live in the logs. Before a launch, those are what can be lost.

use serde::Serialize;

use crate::check::ask::{Author, Fate, LiveSite};
use crate::judge::proof::census::Known;

#[derive(Debug, Clone, Default, Serialize)]
pub struct Coverage {
    pub pages: usize,
    /// Those that the site did not answer for, or not clearly.
    pub unknown: usize,
    /// The visits from search engines to all of them, and to those that are served or redirected.
    pub landings: u64,
    pub covered: u64,
    /// Those that are neither, and have no row. The most visited come first.
    pub lost: Vec<LostPage>,
}

#[derive(Debug, Clone, Serialize)]
pub struct LostPage {
    pub url: String,
    pub status: u16,
    pub landings: u64,
    pub hits: u64,
}

/// A page that `has_row` is told with its row.
pub fn ask(mut pages: Vec<Known>, has_row: impl Fn(&str) -> bool, site: &LiveSite) -> Coverage {
    pages.retain(|page| site.may_ask(&page.path, Author::Stranger));
    let fates = site.each(&pages, |page| site.fate(&page.path, Author::Stranger));
    let mut coverage = Coverage { pages: pages.len(), ..Coverage::default() };
    for (Known { path, demand, .. }, fate) in pages.into_iter().zip(fates) {
        coverage.landings += demand.landings;
        match fate {
            Some(Fate::Served | Fate::Redirected) => coverage.covered += demand.landings,
            Some(Fate::Lost | Fate::Forbidden) if !has_row(&path) => {
                let status = site.follow(&path).map_or(0, |visit| visit.status());
                coverage.lost.push(LostPage {
                    url: path,
                    status,
                    landings: demand.landings,
                    hits: demand.hits,
                });
            }
            Some(_) => {}
            None => coverage.unknown += 1,
        }
    }
    coverage
}
