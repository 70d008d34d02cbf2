//! Counts over time.

use crate::model::Seconds;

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
