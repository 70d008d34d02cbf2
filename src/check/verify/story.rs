//! What a migration has done to the visits from search engines.

use serde::Serialize;

use super::logs::{Logs, Seen, is_loss};
use crate::judge::proof::sites::Site;
use crate::model::{Answer, DAY, Seconds, day};
use crate::store::tally::Cell;

/// Visits from search engines to the URLs of a map.
#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct Landings {
    /// A day, on the whole days before the first pages moved. `None` if the logs have none.
    pub before: Option<f64>,
    /// The same since the rules went live.
    pub after: Option<f64>,
    /// All that ended in a 404.
    pub lost: u64,
}

/// `olds`, `news` and `others`, which have no rule, have each URL once.
pub fn landings(
    [olds, news, others]: [&[(&Site, &Seen)]; 3],
    went_live: Option<Seconds>,
    logs: &Logs,
) -> Landings {
    let sum = |test: &dyn Fn(&Cell) -> bool| -> u64 {
        let own = |(site, seen): &(&Site, &Seen)| {
            logs.demand(seen.cells.iter().filter(|cell| test(cell)), site).landings
        };
        olds.iter().chain(news).chain(others).map(own).sum()
    };
    // A visit that is redirected keeps its referrer, so it is counted where it arrives.
    let a_day = |days: std::ops::Range<i64>| {
        let is_within = |it: &Cell| it.answer() == Answer::Live && days.contains(&day(it.first));
        (!days.is_empty()).then(|| sum(&is_within) as f64 / (days.end - days.start) as f64)
    };
    let totals = &logs.scope.sites.totals;
    let (first, last) = totals.first.zip(totals.last).map_or((0, 0), |(a, b)| (a.0, b.0));
    // The days at both ends count only if the logs have nearly all of them.
    const SLACK: Seconds = DAY / 24;
    Landings {
        before: moved(olds).and_then(|moved| a_day(day(first - SLACK) + 1..day(moved))),
        after: went_live.and_then(|since| a_day(day(since - SLACK) + 1..day(last + SLACK))),
        lost: sum(&is_loss),
    }
}

/// When a visit from a search engine last ended in a 404, to within an hour.
pub fn last_lost(olds: &[(&Site, &Seen)], logs: &Logs) -> Option<Seconds> {
    let lost = olds.iter().flat_map(|(site, seen)| {
        let gone = seen.cells.iter().filter(|cell| is_loss(cell));
        gone.filter(|cell| logs.demand([*cell].into_iter(), site).landings > 0)
    });
    lost.map(|cell| cell.last).max()
}

/// When the busiest of the old pages were last live.
fn moved(olds: &[(&Site, &Seen)]) -> Option<Seconds> {
    let live = olds.iter().filter_map(|(_, seen)| seen.history(Seconds::MIN)?.span(Answer::Live));
    let mut live = Vec::from_iter(live);
    live.sort_unstable_by_key(|span| span.last);
    let (half, mut hits) = (live.iter().map(|span| span.hits).sum::<u64>() / 2, 0);
    let middle = live.iter().find(|span| {
        hits += span.hits;
        hits > half
    });
    middle.map(|span| span.last)
}
