//! Remembers which crawler each user agent is, so that none is classified twice.

use std::hash::BuildHasher;

use hashbrown::DefaultHashBuilder;

use super::client::fixed_hash;
use crate::lists::crawlers::Crawler;
use crate::simd::prefetch;

/// Holds the agents of a busy day.
const PAIRS: usize = 1 << 13;

pub struct Agents {
    /// Each slot is an agent's hash with what is known of it in the low 16 bits. The hash is
    /// seeded, so two agents agree in the rest only by a chance too small to matter. There are two
    /// for each hash, so that two busy agents cannot keep pushing each other out.
    slots: Box<[[u64; 2]; PAIRS]>,
    hasher: DefaultHashBuilder,
}

impl Default for Agents {
    fn default() -> Agents {
        Agents { slots: Box::new([[0; 2]; PAIRS]), hasher: DefaultHashBuilder::default() }
    }
}

impl Agents {
    /// Also starts to bring the agent's slots into the cache.
    #[inline(always)]
    pub fn hash(&self, agent: &[u8]) -> u64 {
        let hash = self.hasher.hash_one(agent);
        prefetch(&self.slots[hash as usize % PAIRS]);
        hash
    }

    /// Its crawler, and its part of a `Client`.
    #[inline(always)]
    pub fn get(&mut self, hash: u64, agent: &[u8]) -> (Crawler, u8) {
        let [new, old] = &mut self.slots[hash as usize % PAIRS];
        let mut known = if (*new ^ hash) >> 16 == 0 { *new } else { *old };
        if (known ^ hash) >> 16 != 0 {
            known = hash & !0xFFFF | fixed_hash(agent) & 0xFF00 | u64::from(Crawler::of(agent).0);
            (*new, *old) = (known, *new);
        }
        (Crawler(known as u8), (known >> 8) as u8)
    }
}
