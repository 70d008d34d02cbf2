//! Keeps findings within `--max-memory`: of too many, the most important stay, and the rest are
//! counted.

use crate::memory::{Memory, Use};
use std::cmp::{Ordering, Reverse};

/// However little memory there is.
const MIN_KEPT: usize = 5_000;

pub trait Ranked {
    const USE: Use;

    /// The more important come first. Which of two comes first must not depend on the threads.
    fn rank(&self) -> impl Ord;
}

#[derive(Debug)]
pub struct Shortened<T> {
    items: Vec<T>,
    pub dropped: u64,
}

impl<T> Default for Shortened<T> {
    fn default() -> Self {
        Shortened { items: Vec::new(), dropped: 0 }
    }
}

impl<T: Ranked> Shortened<T> {
    pub fn add(&mut self, items: impl IntoIterator<Item = T>, memory: Memory) {
        for item in items {
            self.items.push(item);
            if self.items.len() >= most::<T>(memory) * 3 / 2 {
                self.shorten(memory);
            }
        }
    }

    pub fn merge(&mut self, mut other: Shortened<T>, memory: Memory) {
        self.dropped += other.dropped;
        self.items.append(&mut other.items);
        self.shorten(memory);
    }

    /// The items, and how many were dropped.
    pub fn finish(mut self, memory: Memory) -> (Vec<T>, u64) {
        self.shorten(memory);
        (self.items, self.dropped)
    }

    fn shorten(&mut self, memory: Memory) {
        let most = most::<T>(memory);
        if self.items.len() > most {
            self.items.select_nth_unstable_by(most, compare);
            self.dropped += self.items.drain(most..).count() as u64;
        }
    }
}

fn most<T: Ranked>(memory: Memory) -> usize {
    memory.room(T::USE).max(MIN_KEPT)
}

fn compare<T: Ranked>(one: &T, other: &T) -> Ordering {
    one.rank().cmp(&other.rank())
}

impl Ranked for crate::judge::proof::dead::Dead {
    const USE: Use = Use::DeadPages;

    fn rank(&self) -> impl Ord {
        let had = self.live.map_or(0, |live| live.hits);
        (Reverse(self.demand.hits + had), self.site, &self.key)
    }
}
