//! Sites that answer 200 to any path, as single-page apps do. Scanners' guesses give them away.

use std::collections::BTreeMap;

use crate::store::tally::{Page, Sizes};

/// One `/.env` may be a real leak, but not with the size of the home page or of another such file.
const MIN_PATHS: u64 = 2;

/// By site and size: how many of the home page and the hidden files were served with it.
#[derive(Debug, Default)]
pub struct CatchAll(BTreeMap<(usize, u32), u64>);

impl CatchAll {
    /// Whether the page with this key can show it.
    pub fn asks(key: &str) -> bool {
        // Not those in folders: the references of a leaked `.git` do all have one size.
        key == "/" || key.strip_prefix("/.").is_some_and(|name| !name.contains(['/', '?']))
    }

    pub fn add(&mut self, page: &Page, site: usize) {
        if CatchAll::asks(page.key) {
            let sizes = Sizes::of(page.cells());
            *self.0.entry((site, sizes.most)).or_default() += u64::from(sizes.count > 0);
        }
    }

    pub fn merge(&mut self, other: CatchAll) {
        other.0.into_iter().for_each(|(place, paths)| *self.0.entry(place).or_default() += paths);
    }

    /// For each site that gives one page for anything, the size of that page.
    pub fn sizes(self) -> BTreeMap<usize, u32> {
        let mut shared =
            Vec::from_iter(self.0.into_iter().filter(|&(_, paths)| paths >= MIN_PATHS));
        // Of a site's sizes, the last one stays.
        shared.sort_by_key(|&(_, paths)| paths);
        shared.into_iter().fold(BTreeMap::new(), |mut sizes, ((site, size), _)| {
            sizes.insert(site, size);
            sizes
        })
    }
}
