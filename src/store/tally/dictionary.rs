//! Remembers the number of each text that a worker has met, by a 96-bit hash of it.
//!
//! A lookup touches one cache line, which can be fetched ahead. The hash is seeded, so strangers
//! cannot choose texts that share one, and it is long enough to make chance negligible.

use std::hash::{BuildHasher, RandomState};

use crate::simd::prefetch;

const FIRST_SLOTS: usize = 1 << 10;
/// With more, lookups miss the cache, and forgetting costs less than that.
const MAX_SLOTS: usize = 1 << 19;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[repr(Rust, packed(4))]
pub struct Key {
    /// Never 0, which is an empty slot.
    hash: u64,
    check: u32,
}

#[derive(Clone, Copy, Default)]
#[repr(align(16))]
struct Slot {
    key: Key,
    value: u32,
}

pub struct Dictionary {
    seeds: [u64; 4],
    slots: Vec<Slot>,
    used: usize,
    max_slots: usize,
}

impl Dictionary {
    pub fn new(memory: usize) -> Dictionary {
        let random = RandomState::new();
        Dictionary {
            seeds: [0, 1, 2, 3].map(|at| random.hash_one(at)),
            slots: vec![Slot::default(); FIRST_SLOTS],
            used: 0,
            max_slots: (memory / size_of::<Slot>()).min(MAX_SLOTS),
        }
    }

    /// `kind` sets equal texts apart.
    #[inline(always)]
    pub fn key(&self, kind: u32, text: &[u8]) -> Key {
        let fold = |a: u64, b: u64| {
            let product = u128::from(a) * u128::from(b);
            (product >> 64) as u64 ^ product as u64
        };
        let [s0, s1, s2, s3] = self.seeds;
        let mix = |[one, other]: [u64; 2], block: u128| {
            let (low, high) = (block as u64, (block >> 64) as u64);
            [fold(low ^ one, high ^ s1), fold(low ^ s3, high ^ other)]
        };
        let start = u64::from(kind) << 32 | text.len() as u64;
        let blocks = text.as_chunks().0.iter().map(|block| u128::from_le_bytes(*block));
        let lanes = blocks.fold([fold(start ^ s0, s1), fold(start ^ s2, s3)], mix);
        let [hash, check] = mix(lanes, last_block(text));
        Key { hash: hash | 1 << 63, check: check as u32 }
    }

    #[inline(always)]
    pub fn approach(&self, key: Key) {
        prefetch(&self.slots[key.hash as usize & (self.slots.len() - 1)]);
    }

    #[inline(always)]
    pub fn get(&self, key: Key) -> Option<u32> {
        let slot = &self.slots[place(&self.slots, key)];
        (slot.key.hash != 0).then_some(slot.value)
    }

    /// Whether it is to be cleared before more is added.
    pub fn is_full(&self) -> bool {
        self.is_crowded() && 2 * self.slots.len() > self.max_slots
    }

    pub fn clear(&mut self) {
        self.slots.fill(Slot::default());
        self.used = 0;
    }

    pub fn insert(&mut self, key: Key, value: u32) {
        if self.is_crowded() && 2 * self.slots.len() <= self.max_slots {
            let larger = vec![Slot::default(); 2 * self.slots.len()];
            let old = std::mem::replace(&mut self.slots, larger);
            old.into_iter().filter(|slot| slot.key.hash != 0).for_each(|slot| self.put(slot));
        }
        self.put(Slot { key, value });
        self.used += 1;
    }

    fn is_crowded(&self) -> bool {
        2 * self.used > self.slots.len()
    }

    fn put(&mut self, slot: Slot) {
        let at = place(&self.slots, slot.key);
        self.slots[at] = slot;
    }
}

/// The slot that has `key`, or the empty one where it belongs.
#[inline(always)]
fn place(slots: &[Slot], key: Key) -> usize {
    let mut at = key.hash as usize & (slots.len() - 1);
    while slots[at].key != key && slots[at].key.hash != 0 {
        at = (at + 1) & (slots.len() - 1);
    }
    at
}

/// The last 16 bytes, or all of a shorter text.
#[inline(always)]
fn last_block(text: &[u8]) -> u128 {
    match (text.last_chunk(), text.first_chunk().zip(text.last_chunk())) {
        (Some(block), _) => u128::from_le_bytes(*block),
        (None, Some((first, last))) => {
            u128::from(u64::from_le_bytes(*first)) << 64 | u128::from(u64::from_le_bytes(*last))
        }
        _ => text.iter().fold(0, |word: u64, &byte| word << 8 | u64::from(byte)).into(),
    }
}

#[test]
fn every_byte_of_a_text_and_its_kind_change_its_key() {
    let (dictionary, mut keys) = (Dictionary::new(0), Vec::new());
    for length in 0..50 {
        for changed in 0..=length {
            let text = Vec::from_iter((0..length).map(|at| u8::from(at == changed)));
            keys.extend([0, 1].map(|kind| dictionary.key(kind, &text).hash));
        }
    }
    assert_eq!(hashbrown::HashSet::<&u64>::from_iter(&keys).len(), keys.len());
}
