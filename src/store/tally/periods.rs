//! Which days of a large tally are summed up.

use std::collections::BTreeMap;

use super::totals::Totals;
use crate::model::{DAY, Window, day};

/// The lengths of periods in days. Each starts at a multiple of its length, so that a period's sums
/// stay good from night to night, and a long period is made of short ones.
const LONG: i64 = 64;
pub const SHORT: i64 = 8;
/// The latest days are never summed up, however busy they are.
const MIN_OPEN_DAYS: i64 = 7;

/// How many requests each day since 1970 has.
pub type RequestsByDay = BTreeMap<i64, u64>;

impl Totals {
    pub fn by_day(&self) -> RequestsByDay {
        let mut days = RequestsByDay::new();
        self.hours.values().for_each(|hour| *days.entry(day(hour.first)).or_default() += hour.hits);
        days
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Summing {
    /// Up to this many requests, nothing is summed up.
    pub from: u64,
    /// At least this many of the latest requests stay as they are.
    pub open: u64,
}

impl Summing {
    /// Five million rows are judged in about a second.
    pub const USUAL: Summing = Summing { from: 5_000_000, open: 1_000_000 };
    pub const NEVER: Summing = Summing { from: u64::MAX, open: 0 };

    /// In order.
    pub fn periods(self, days: &RequestsByDay) -> Vec<Window> {
        let Some(((&first, _), (&last, _))) = days.first_key_value().zip(days.last_key_value())
        else {
            return Vec::new();
        };
        if days.values().sum::<u64>() <= self.from {
            return Vec::new();
        }
        let mut later = 0;
        let enough = days.iter().rev().find(|(_, hits)| {
            later += **hits;
            later >= self.open
        });
        let end = enough.map_or(first, |(day, _)| *day).min(last + 1 - MIN_OPEN_DAYS);
        // A period that lacks its first days is left open: the state deletes one of them each night.
        let (mut periods, mut start) = (Vec::new(), first);
        while start < end {
            let length = [LONG, SHORT].into_iter().find(|it| start % it == 0 && start + it <= end);
            if let Some(length) = length.filter(|it| days.range(start..start + it).next().is_some())
            {
                periods.push(Window { since: start * DAY, until: (start + length) * DAY });
            }
            start += length.unwrap_or(1);
        }
        periods
    }
}
