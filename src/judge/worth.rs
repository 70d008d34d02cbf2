//! The one test of whether a cause is worth its owner's time.
//!
//! It weighs who has met any of the cause's URLs that are still asked for, against the site's size.

use std::ops::RangeInclusive;

use super::finding::{Cost, Finding};
use super::proof::enough::{MIN_WITNESSES, SEVERAL};
use super::symptoms::{Confidence, SiteSize};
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
    /// A page is not served.
    Lost,
    /// A page is served with something missing.
    Flawed,
    /// Search engines may split a page's standing between its URLs.
    Copied,
    Slowed,
    Wasted,
}

pub fn is_worth(harm: Harm, family: &[&Finding], site: &SiteSize) -> bool {
    let current = Vec::from_iter(family.iter().copied().filter(|finding| finding.is_current));
    let sum = |test: fn(&Finding) -> bool| {
        Cost::sum(current.iter().filter(|it| test(it)).map(|finding| &finding.cost))
    };
    let (all, bar) = (sum(|_| true), Bar::of(site));
    let (visitors, crawls) = (bar.visitors_in(&all), all.demand.crawled);
    match harm {
        Harm::Certain => !current.is_empty(),
        Harm::Lost => {
            family.iter().any(|it| it.loss().is_some_and(|loss| loss.is_listed))
                || visitors >= bar.visitors
                || crawls >= bar.crawls && all.demand.last - all.demand.first >= bar.crawl_span
                || bar.is_met_by_real_pages(&sum(Finding::is_real))
                || sum(has_surely_moved).demand.witnesses.count() >= MIN_WITNESSES
        }
        Harm::Flawed => all.led.count() >= bar.visitors,
        Harm::Copied => all.demand.witnesses.count() >= SEVERAL && bar.is_met_by_real_pages(&all),
        Harm::Slowed => crawls > 0 && visitors >= NUISANCE * bar.visitors,
        Harm::Wasted => crawls >= MIN_CRAWLS.max(NUISANCE * site.search_hits / CRAWL_PARTS),
    }
}

/// A changed slug is mended in a minute, so it is worth that on a site of any size.
fn has_surely_moved(finding: &Finding) -> bool {
    finding.since.is_some() && finding.confidence == Some(Confidence::High)
}

/// What it takes on one site.
struct Bar {
    visitors: u64,
    crawls: u64,
    crawl_span: Seconds,
    unled: u64,
}

impl Bar {
    fn of(site: &SiteSize) -> Bar {
        Bar {
            visitors: (site.visits / VISITS_A_VISITOR).clamp(*VISITORS.start(), *VISITORS.end()),
            crawls: MIN_CRAWLS.max(site.search_hits / CRAWL_PARTS),
            crawl_span: MIN_CRAWL_SPAN.min((site.period.1 - site.period.0) / 2),
            unled: UNLED[usize::from(!site.has_proof)],
        }
    }

    fn visitors_in(&self, cost: &Cost) -> u64 {
        let led = cost.led.count();
        led + cost.demand.visitors.count().saturating_sub(led) / self.unled
    }

    /// Nobody asks for a real page by guessing, so any browser counts, and fewer crawls do.
    fn is_met_by_real_pages(&self, Cost { demand, .. }: &Cost) -> bool {
        demand.witnesses.count() >= MIN_WITNESSES
            && (demand.browsers.count() >= self.visitors
                || NUISANCE * demand.crawled >= self.crawls)
    }
}
