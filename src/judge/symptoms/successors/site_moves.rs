//! How the whole site moved, by the pairs that are likely on their own. That decides the others.

use hashbrown::HashMap;

use super::pair::{Pair, Support};
use super::search::Search;
use crate::judge::proof::enough::MIN_ALIKE;

/// The log of the odds for each doubling of the pages that follow a pattern, and that went from
/// one folder to the other.
const PER_PATTERN: f64 = 1.4;
const PER_FOLDER: f64 = 0.8;
/// A folder's own page goes where the pages in it went.
const PER_CHILD: f64 = 3.0;
/// Against going elsewhere than all the neighbours did.
const PER_NEIGHBOUR: f64 = 0.5;

/// In pages, each counted by its chance.
#[derive(Default)]
pub struct SiteMoves<'a> {
    /// All pages, and those that show a move.
    patterns: HashMap<(usize, &'a (String, String)), [f64; 2]>,
    /// By site, old folder and new folder.
    folders: HashMap<(usize, &'a str, &'a str), f64>,
    left: HashMap<(usize, &'a str), f64>,
}

/// Wrong links follow patterns too, and so do sections that were always side by side.
fn has_moved(pair: &Pair, search: &Search) -> bool {
    let old = &search.olds[pair.old];
    match old.was_page {
        true => !pair.beside || pair.likeness.same_size,
        // Search engines may know a section that went before the log began.
        false => old.has_landings && search.is_section_gone(pair),
    }
}

impl<'a> SiteMoves<'a> {
    pub fn of(pairs: &'a [Pair], chances: &[f64], search: &'a Search) -> SiteMoves<'a> {
        let mut site_moves = SiteMoves::default();
        for (pair, &chance) in pairs.iter().zip(chances) {
            let (site, from, to) = search.folders(pair);
            // Pages that were only asked for have no rivals to make them unlikely, nor a past.
            let weight = if search.olds[pair.old].was_page { chance } else { 1.0 };
            if let Some(pattern) = &pair.pattern {
                let [all, moved] = site_moves.patterns.entry((site, pattern)).or_default();
                *all += weight;
                *moved += if has_moved(pair, search) { weight } else { 0.0 };
            }
            if search.olds[pair.old].was_page {
                *site_moves.folders.entry((site, from, to)).or_default() += chance;
                *site_moves.left.entry((site, from)).or_default() += chance;
            }
        }
        site_moves
    }

    /// `own` is the pair's chance, and `any` that of its old page having any successor.
    pub fn support(&self, pair: &Pair, [own, any]: [f64; 2], search: &Search) -> Support {
        let (site, from, to) = search.folders(pair);
        let was_page = search.olds[pair.old].was_page;
        let others = |all: Option<&f64>, own: f64| all.map_or(0.0, |all| (all - own).max(0.0));
        let pattern = pair.pattern.as_ref().and_then(|it| self.patterns.get(&(site, it)));
        let [all, moved] = pattern.copied().unwrap_or_default();
        let own_weight = if was_page { own } else { 1.0 };
        let pattern = others(Some(&all), own_weight);
        let doublings = |pages: f64| (1.0 + pages).log2();
        let count = |pages: f64| pages.round() as usize;
        let is_section = count(pattern) + 1 >= MIN_ALIKE;
        let mut support = Support {
            pattern: pair.pattern.as_ref().map_or(0, |_| count(pattern) + 1),
            moved: match has_moved(pair, search) {
                true => count(others(Some(&moved), own_weight)) + 1,
                false => count(moved),
            },
            score: if is_section { PER_PATTERN * doublings(pattern) } else { 0.0 },
            ..Support::default()
        };
        if was_page {
            let neighbours = others(self.folders.get(&(site, from, to)), own);
            let elsewhere = (others(self.left.get(&(site, from)), any) - neighbours).max(0.0);
            let [old, new] = search.names(pair).map(|name| format!("{}/", name.text));
            let children = self.folders.get(&(site, &*old, &*new)).copied().unwrap_or(0.0);
            support.score += PER_FOLDER * doublings(neighbours) + PER_CHILD * doublings(children)
                - PER_NEIGHBOUR * doublings(elsewhere / (1.0 + neighbours));
            (support.children, support.neighbours) = (count(children), count(neighbours));
        }
        support
    }
}
