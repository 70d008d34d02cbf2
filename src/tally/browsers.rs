//! The addresses that have ever loaded a page's files, as browsers do and scripts do not.

use super::client::Client;
use super::row::{Marks, Row};

/// A bit for each address.
#[derive(Debug, Default)]
pub struct Browsers(Vec<u64>);

impl Browsers {
    pub fn add<'a>(&mut self, rows: impl Iterator<Item = &'a Row>) {
        self.0.resize(Client::ADDRESSES / 64, 0);
        // With no branch, many cache misses are under way at once.
        for row in rows {
            let has_loaded = row.marks.has(Marks::LOADED);
            let number = std::hint::select_unpredictable(has_loaded, row.client.number(), 0);
            self.0[number / 64] |= u64::from(has_loaded) << (number % 64);
        }
    }

    #[inline(always)]
    pub fn has(&self, client: Client) -> bool {
        self.0.get(client.number() / 64).is_some_and(|word| word >> (client.number() % 64) & 1 != 0)
    }

    pub fn merge(&mut self, other: Browsers) {
        self.0.resize(self.0.len().max(other.0.len()), 0);
        self.0.iter_mut().zip(other.0).for_each(|(own, more)| *own |= more);
    }
}
