//! When a map's rules went live. What its URLs answered before that says nothing of them.

use super::logs::Seen;
use crate::model::{Answer, Seconds};

/// It takes this many URLs that began to redirect together, or half of all that were asked for.
const MIN_SWITCHED: usize = 3;

/// The time in which a URL began to redirect for good.
#[derive(Debug, Clone, Copy)]
pub struct Switch {
    pub before: Seconds,
    pub after: Seconds,
    /// It had not broken before.
    pub was_live: bool,
}

impl Switch {
    pub fn of(seen: &Seen) -> Option<Switch> {
        let earlier =
            seen.cells.iter().filter(|it| matches!(it.answer(), Answer::Live | Answer::Gone));
        let last = earlier.max_by_key(|cell| cell.last)?;
        let redirects = seen.cells.iter().filter(|cell| cell.answer().is_redirect());
        let times = redirects.flat_map(|cell| [cell.first, cell.last]);
        Some(Switch {
            before: last.last,
            after: times.filter(|&time| time >= last.last).min()?,
            was_live: last.answer() == Answer::Live,
        })
    }
}

/// The first redirect at a time that the most switches have in common.
pub fn went_live(switches: &[Switch], requested: usize) -> Option<Seconds> {
    let sorted = |time: fn(&Switch) -> Seconds| {
        let mut times = Vec::from_iter(switches.iter().map(time));
        times.sort_unstable();
        times
    };
    let (starts, ends) = (sorted(|it| it.before), sorted(|it| it.after));
    let agreeing = |time: Seconds| {
        starts.partition_point(|&start| start <= time) - ends.partition_point(|&end| end < time)
    };
    let best = ends.iter().copied().rev().max_by_key(|&time| agreeing(time))?;
    (agreeing(best) >= MIN_SWITCHED.min(requested.div_ceil(2))).then_some(best)
}
