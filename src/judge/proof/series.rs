//! Counts over time.

use crate::model::{DAY, Seconds, day};
use crate::store::tally::Cell;

/// Counts by the start of an hour or a day, in order. Empty buckets are left out.
pub type Series = Vec<(Seconds, u64)>;

/// Sorts counts by time, and adds up those of one bucket.
pub fn series(counts: impl IntoIterator<Item = (Seconds, u64)>, bucket: Seconds) -> Series {
    let mut series: Series =
        counts.into_iter().map(|(time, hits)| (time - time.rem_euclid(bucket), hits)).collect();
    series.sort_unstable();
    series.dedup_by(|next, kept| (next.0 == kept.0).then(|| kept.1 += next.1).is_some());
    series
}

/// Hits by day. Those of a sum are taken as evenly spread from its first day to its last.
pub fn daily<'a>(cells: impl Iterator<Item = &'a Cell>) -> Series {
    let spread = |cell: &'a Cell| {
        let days = (day(cell.last) - day(cell.first) + 1) as u64;
        let hits_before = move |nth: u64| cell.hits * nth / days;
        (0..days).map(move |nth| {
            (cell.first + nth as Seconds * DAY, hits_before(nth + 1) - hits_before(nth))
        })
    };
    series(cells.flat_map(spread).filter(|(_, hits)| *hits > 0), DAY)
}

/// Sums a series into `bins` equal parts of `period`.
pub fn bin(series: &Series, (first, last): (Seconds, Seconds), bins: usize) -> Vec<u64> {
    let mut sums = vec![0; bins];
    for &(time, hits) in series {
        let at = (time - first).max(0) * bins as Seconds / (last - first + 1);
        sums[(at as usize).min(bins - 1)] += hits;
    }
    sums
}
