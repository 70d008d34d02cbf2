//! A spike as a finding, and what counts as one.

use crate::model::{HOUR, Seconds, Time};

/// With fewer logged hours there is no baseline.
pub const MIN_HISTORY: usize = 6;
/// Logged hours that make a baseline: a week, so that it has each weekday.
pub const BASELINE_HOURS: usize = 7 * 24;
/// How unlikely an excess must be, and how many times the baseline.
const CHANCE: f64 = 0.001;
const RATIO: f64 = 3.0;
/// From this count on, that ratio is always that unlikely.
const NEVER_CHANCE: u64 = 20;
/// Where nothing is expected, this much is.
const LEAST_EXPECTED: f64 = 0.1;
/// Fewer 404s are no spike, whatever the baseline.
pub const MIN_HITS: u64 = 20;
/// Bursts this close together are one event.
pub const MAX_PAUSE: Seconds = 3 * HOUR;

#[derive(Debug, Clone)]
pub struct Spike {
    pub id: String,
    pub site: Option<String>,
    pub start: Time,
    pub end: Time,
    pub hits_404: u64,
    pub expected: u64,
    pub cause: SpikeCause,
    pub paths: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum SpikeCause {
    SlugChange,
    Outage,
    MissingFiles,
    Unknown,
    Probes,
}

pub fn is_excess(count: u64, expected: f64) -> bool {
    count as f64 >= RATIO * expected
        && (count >= NEVER_CHANCE || chance_of(count, expected.max(LEAST_EXPECTED)) < CHANCE)
}

/// That a Poisson count with this mean is `count` or more.
fn chance_of(count: u64, mean: f64) -> f64 {
    let chances = (0..count).scan((-mean).exp(), |chance, at| {
        Some(std::mem::replace(chance, *chance * mean / (at + 1) as f64))
    });
    1.0 - chances.sum::<f64>()
}

pub fn quantile(mut values: Vec<f64>, share: f64) -> f64 {
    let Some(last) = values.len().checked_sub(1) else { return 0.0 };
    *values.select_nth_unstable_by((last as f64 * share) as usize, f64::total_cmp).1
}

pub fn median(values: Vec<f64>) -> f64 {
    quantile(values, 0.5)
}

#[test]
fn chances_are_those_of_the_poisson_tables() {
    assert!(
        (chance_of(3, 1.0) - 0.0803).abs() < 1e-4 && (chance_of(10, 3.0) - 0.0011).abs() < 1e-4
    );
    assert!(chance_of(NEVER_CHANCE, NEVER_CHANCE as f64 / RATIO) < CHANCE);
}
