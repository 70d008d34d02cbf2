//! The visits in which a client loaded a page's files, as browsers do and scripts do not.
//!
//! A visit is one client on one day, so a long or a busy log proves nobody by chance.

use hashbrown::{HashMap, HashSet};

use super::client::Client;
use super::hosts::{HostId, OriginId};
use super::row::{Marks, Row};
use crate::model::{Seconds, day};

/// The clients of each day.
#[derive(Debug, Clone, Default)]
pub struct Visits(HashMap<i64, HashSet<Client>>);

impl Visits {
    pub fn add(&mut self, rows: &[Staged]) {
        for same_day in rows.chunk_by(|a, b| a.row.day() == b.row.day()) {
            let loads = same_day.iter().map(|it| &it.row);
            let mut loads = loads
                .filter(|row| row.marks.only(Marks::LOADED | Marks::CLOSED) == Marks::LOADED)
                .peekable();
            let Some(day) = loads.peek().map(|row| row.day()) else { continue };
            let (clients, mut last) = (self.0.entry(day).or_default(), None);
            for row in loads {
                // A page's files come one after the other.
                if last.replace(row.client) != Some(row.client) {
                    clients.insert(row.client);
                }
            }
        }
    }

    /// Whether this request is part of one.
    #[inline(always)]
    pub fn has(&self, row: &Row) -> bool {
        row.marks.has(Marks::PROVEN)
            || !row.marks.has(Marks::CLOSED)
                && self.0.get(&row.day()).is_some_and(|clients| clients.contains(&row.client))
    }

    /// Whether those of the day of `time` are counted. A closed day's are not.
    pub fn has_day(&self, time: Seconds) -> bool {
        self.0.contains_key(&day(time))
    }

    pub fn count(&self) -> u64 {
        self.0.values().map(|clients| clients.len() as u64).sum()
    }

    pub fn merge(&mut self, other: Visits) {
        for (day, mut more) in other.0 {
            let clients = self.0.entry(day).or_default();
            if more.len() > clients.len() {
                std::mem::swap(clients, &mut more);
            }
            clients.extend(more);
        }
    }

    /// Forgets the days before that of `time`.
    pub fn keep_from(&mut self, time: Seconds) {
        self.0.retain(|&own, _| own >= day(time));
    }
}

/// A row on its way into the tally, with what the totals need to know of it.
#[derive(Clone, Copy)]
pub struct Staged {
    pub row: Row,
    pub origin: OriginId,
    pub host: HostId,
}
