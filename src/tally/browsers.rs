//! The addresses that have ever loaded a page's files, as browsers do and scripts do not.

use super::client::Client;
use super::row::Marks;
use super::writer::Staged;
use crate::simd::prefetch;

/// A bit for each address.
#[derive(Debug, Clone, Default)]
pub struct Browsers(Vec<u64>);

impl Browsers {
    pub fn add(&mut self, rows: &[Staged]) {
        const BATCH: usize = 128;
        self.0.resize(Client::ADDRESSES / 64, 0);
        for batch in rows.chunks(BATCH) {
            // With no branch, many cache misses are under way at once.
            let (mut numbers, mut count) = ([0; BATCH], 0);
            for Staged { row, .. } in batch {
                numbers[count % BATCH] = row.client.number() as u32;
                count += usize::from(row.marks.has(Marks::LOADED));
            }
            numbers[..count].iter().for_each(|it| prefetch(&self.0[*it as usize / 64]));
            numbers[..count].iter().for_each(|it| self.0[*it as usize / 64] |= 1 << (it % 64));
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
