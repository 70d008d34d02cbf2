//! What could not be read of a state.

use std::collections::BTreeSet;

use crate::model::{Seconds, Time};
use crate::words::some_of;

const MAX_NAMED: usize = 10;

#[derive(Debug, Default)]
pub struct Damage {
    /// The starts of the days that have lost requests or their referrers.
    days: BTreeSet<Seconds>,
    is_found: bool,
}

impl Damage {
    /// `None` if not even its day can be read.
    pub fn add(&mut self, day: Option<Seconds>) {
        self.days.extend(day);
        self.is_found = true;
    }

    pub fn merge(&mut self, other: Damage) {
        self.days.extend(other.days);
        self.is_found |= other.is_found;
    }

    /// What is lost, if anything is.
    pub fn in_words(&self) -> Option<String> {
        let days = Vec::from_iter(self.days.iter().map(|&day| Time(day).date()));
        self.is_found.then(|| match days.is_empty() {
            true => "some of its rows".to_owned(),
            false => format!("requests of {}", some_of(&days, MAX_NAMED)),
        })
    }
}
