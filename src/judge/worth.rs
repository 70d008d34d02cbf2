//! The one test of whether a cause is worth its owner's time.
//!
//! It weighs who has met any of the cause's URLs that are still asked for, against the site's size.

use std::ops::RangeInclusive;

use super::finding::{Cost, Finding};
use super::proof::enough::{MIN_WITNESSES, SEVERAL};
use super::symptoms::SiteSize;
use crate::model::{DAY, Seconds};

/// A big site has a long tail of small faults, so it takes one visitor for so many of its visits...
const VISITS_A_VISITOR: u64 = 300;
/// ...but fewer than the least may be the owner, and the most matter on any site.
const VISITORS: RangeInclusive<u64> = SEVERAL..=20;
/// So many visitors whom nothing led there count as one: where they are proven, and where not.
const UNLED: [u64; 2] = [3, 10];
/// Crawlers retry any URL for a while, so it takes this many of their hits, over this long.
const MIN_CRAWLS: u64 = 15;
const MIN_CRAWL_SPAN: Seconds = 4 * DAY;
/// It also takes one in this many of all their hits on the site.
const CRAWL_PARTS: u64 = 100;
/// What merely slows a visit, or wastes a crawl, has to be this many times as common.
const NUISANCE: u64 = 5;

/// What a cause does to those who meet it. The less it does, the more of them it takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Harm {
    /// It matters whoever has met it.
    Certain,
    /// A page is not served that worked, or whose new place is known.
    Broken,
    /// A page is not served, and may never have been one.
    Lost,
    /// A page is served with something missing.
    Flawed,
    /// Search engines may split a page's standing between its URLs.
    Copied,
    Slowed,
    Wasted,
}

pub fn is_worth(harm: Harm, family: &[&Finding], site: &SiteSize) -> bool {
    let current = family.iter().filter(|finding| finding.is_current);
    if current.clone().next().is_none() {
        return false;
    }
    let Cost { demand, led, .. } = Cost::sum(current.map(|finding| &finding.cost));
    let (led, crawls) = (led.count(), demand.crawled);
    let unled = demand.visitors.count().saturating_sub(led);
    let visitors = led + unled / UNLED[usize::from(!site.has_proof)];
    let enough = (site.visits / VISITS_A_VISITOR).clamp(*VISITORS.start(), *VISITORS.end());
    let enough_crawls = MIN_CRAWLS.max(site.search_hits / CRAWL_PARTS);
    let span = MIN_CRAWL_SPAN.min((site.period.1 - site.period.0) / 2);
    let is_kept_by_crawlers = crawls >= enough_crawls && demand.last - demand.first >= span;
    // A page that is not found may have no files to prove a visitor by.
    let is_missed = demand.witnesses.count() >= MIN_WITNESSES
        && (demand.browsers.count() + led >= enough || NUISANCE * crawls >= enough_crawls);
    match harm {
        Harm::Certain => true,
        Harm::Broken => is_missed,
        Harm::Lost => visitors >= enough || is_kept_by_crawlers,
        Harm::Flawed => led >= enough,
        Harm::Copied => {
            demand.witnesses.count() >= SEVERAL && demand.browsers.count() + crawls >= 2 * SEVERAL
        }
        Harm::Slowed => visitors >= NUISANCE * enough || crawls >= NUISANCE * enough_crawls,
        Harm::Wasted => crawls >= MIN_CRAWLS.max(NUISANCE * site.search_hits / CRAWL_PARTS),
    }
}
