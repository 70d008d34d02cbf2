//! Pages or hosts that link to something: how many there are, and the busiest by name.

use std::cmp::Reverse;
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::words::first_of;

/// What more pages link to is in a template.
const MAX_NAMED: usize = 50;

#[derive(Debug, Clone, Default)]
pub struct Names {
    /// The busiest first.
    named: Vec<String>,
    hits: Vec<u64>,
    /// A hash of each of all, sorted.
    all: Vec<u64>,
}

impl Names {
    /// A name may come more than once.
    pub fn of(mut hits: Vec<(String, u64)>) -> Names {
        let all = hits.iter().map(|(name, _)| hash(name)).collect();
        hits.sort_unstable();
        hits.dedup_by(|next, kept| (next.0 == kept.0).then(|| kept.1 += next.1).is_some());
        hits.sort_by_key(|&(_, hits)| Reverse(hits));
        let (named, hits) = hits.into_iter().take(MAX_NAMED).unzip();
        Names { named, hits, all: distinct(all) }
    }

    pub fn of_all<'a>(parts: impl Iterator<Item = &'a Names> + Clone) -> Names {
        let named =
            parts.clone().flat_map(|it| it.named.iter().cloned().zip(it.hits.iter().copied()));
        let all = parts.flat_map(|part| &part.all).copied().collect();
        Names { all: distinct(all), ..Names::of(named.collect()) }
    }

    pub fn named(&self) -> &[String] {
        &self.named
    }

    pub fn count(&self) -> usize {
        self.all.len()
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// The first `most`, and how many more there are.
    pub fn some(&self, most: usize) -> String {
        first_of(&self.named, most, self.count())
    }
}

pub(super) fn hash(name: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    name.hash(&mut hasher);
    hasher.finish()
}

pub(super) fn distinct(mut hashes: Vec<u64>) -> Vec<u64> {
    hashes.sort_unstable();
    hashes.dedup();
    hashes
}
