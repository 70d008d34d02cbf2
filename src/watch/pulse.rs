//! How steadily each site's log is written, and so how long a silence has to be to mean something.

use std::collections::BTreeMap;

use crate::model::{DAY, HOUR, Seconds};
use crate::store::tally::{Hour, Tally};

/// Two weeks show the quietest night of a week.
const SPAN: Seconds = 14 * DAY;
const MIN_HISTORY: Seconds = 2 * DAY;
const MIN_REQUESTS_A_DAY: u64 = 100;
/// A silence is this many times the longest pause, and at least this long.
const SILENCE_FACTOR: Seconds = 3;
const MIN_SILENCE: Seconds = 10 * 60;
/// The longest pause within an hour is about this many of its average ones.
const UNEVENNESS: Seconds = 8;

#[derive(Default)]
pub struct Pulse(BTreeMap<String, BTreeMap<u32, Hour>>);

impl Pulse {
    pub fn add(&mut self, tally: &Tally, until: Seconds) {
        for (&(origin, number), hour) in tally.totals.hours.iter().filter(|it| it.1.last <= until) {
            let hours = self.0.entry(tally.site(origin).to_owned()).or_default();
            hours.entry(number).and_modify(|own| own.merge(hour)).or_insert(*hour);
        }
    }

    pub fn prune(&mut self, now: Seconds) {
        self.0.retain(|_, hours| {
            // Scanners make up hosts without end.
            let has_served = hours.values().any(|hour| hour.last_success.is_some());
            hours.retain(|_, hour| now - hour.last < if has_served { SPAN } else { HOUR });
            !hours.is_empty()
        });
    }

    pub fn first(&self, site: &str) -> Option<Seconds> {
        Some(self.0.get(site)?.values().next()?.first)
    }

    pub fn last(&self, site: &str) -> Option<Seconds> {
        Some(self.0.get(site)?.values().next_back()?.last)
    }

    /// Each site that has been silent for too long, and the time of its last request.
    pub fn silent(&self, now: Seconds) -> impl Iterator<Item = (&str, Seconds)> {
        self.0.iter().filter_map(move |(site, hours)| {
            let (first, last) = (self.first(site)?, self.last(site)?);
            if now - last < MIN_SILENCE || last - first < MIN_HISTORY {
                return None;
            }
            let served: u64 = hours.values().map(|it| it.hits.saturating_sub(it.gone)).sum();
            let is_busy = served >= MIN_REQUESTS_A_DAY * ((last - first) / DAY) as u64;
            (is_busy && now - last > SILENCE_FACTOR * longest_pause(hours))
                .then_some((&**site, last))
        })
    }
}

fn longest_pause(hours: &BTreeMap<u32, Hour>) -> Seconds {
    let between = hours.values().zip(hours.values().skip(1)).map(|(a, b)| b.first - a.last);
    let within = hours.values().map(|hour| {
        let span = hour.last - hour.first;
        span.min(span * UNEVENNESS / hour.hits.max(1) as Seconds)
    });
    let mut pauses = Vec::from_iter(between.chain(within));
    pauses.sort_unstable();
    match pauses[..] {
        // That one was an outage itself, and must not hide the next.
        [.., usual, longest] if longest > MIN_SILENCE.max(SILENCE_FACTOR * usual) => usual,
        _ => pauses.last().copied().unwrap_or(0),
    }
}
