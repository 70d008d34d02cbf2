//! Where each old page went, from everything that the logs and the lists know.
//!
//! Each old page gets a shortlist, each pair a score, and then all pages are paired at once: first
//! by the scores alone, and again with what that showed of how the whole site moved.

mod chains;
mod grams;
mod guess;
mod mended;
mod name;
mod old;
mod pair;
mod pairing;
mod pictures;
mod search;
mod shortlist;
mod site_moves;
mod timing;
mod weigh;

use hashbrown::{HashMap, HashSet};
use rayon::prelude::*;

pub use guess::{Confidence, Guess};
pub use name::{is_number, is_page_ending, is_stop_word, section_pattern, split_ending};
pub use old::Old;

use crate::error::Result;
use crate::judge::proof::Scope;
use crate::judge::proof::live::LivePages;
use crate::memory::Use;
use name::Name;
use pair::Support;
use pair::{ALIKE, CLOSE, MEDIUM, Match, Pair};
use pairing::Edge;
use search::Search;
use shortlist::{Arrival, Shortlist};
use site_moves::SiteMoves;

/// The chance from which a successor is named, whatever its name.
const LOW: f64 = 0.2;
/// A hunch needs a new page that got the visitors, of which the old one had this many.
const LEAST_TRAFFIC: f64 = 0.7;
const MIN_HITS_FOR_TIMING: u64 = 5;
/// Keeps sums of weights exact enough to subtract from.
const MAX_SCORE: f64 = 30.0;

/// The successor of each page that has one. `pages` has the number of live pages of each site.
pub fn find(
    olds: &[Old],
    live: &LivePages,
    pages: &HashMap<usize, u64>,
    scope: &Scope,
) -> Result<Vec<Option<Guess>>> {
    if olds.iter().all(|old| old.is_back || old.redirected_to.is_some()) {
        return Ok(olds.iter().map(|old| old.redirected_to.clone()).collect());
    }
    let names: Vec<Name> = olds.par_iter().map(|old| Name::of(old.key)).collect();
    let is_roomy = pages.values().sum::<u64>() < scope.options.memory.room(Use::Successors) as u64;
    let pages =
        olds.iter().map(|old| (old.site, pages.get(&old.site).map_or(1, |&pages| pages.max(1))));
    let pictures = pictures::find(olds, scope)?;
    let shortlist = Shortlist::build(
        olds,
        &names,
        live,
        pages.collect(),
        (pictures, &scope.sites.all),
        is_roomy,
    )?;
    let search = Search::new(olds, &names, shortlist, &scope.sites.all);
    let pairs: Vec<Pair> =
        (0..olds.len()).into_par_iter().flat_map_iter(|at| search.pairs(at)).collect();

    let supports = supports(&pairs, &chances(&pairs, |_| 0.0, &search), &search);
    let chances = chances(&pairs, |at| supports[at].score, &search);
    let guesses = choose(&pairs, &supports, &chances, &search);
    let homes = olds.iter().filter(|old| old.key == "/");
    let homes: HashMap<usize, &str> =
        homes.filter_map(|old| Some((old.site, &*old.redirected_to.as_ref()?.path))).collect();
    let guesses = olds.iter().zip(guesses).map(|(old, guess)| {
        let mended = || {
            mended::guess(old, homes.get(&old.site).copied(), live, scope).filter(|_| !old.is_back)
        };
        old.redirected_to.clone().or_else(mended).or(guess)
    });
    Ok(chains::follow(olds, &names, guesses.collect(), |old| search.shortlist.telling_size(old)))
}

/// Several old URLs can lead to one page. Those that were pages compete for it, unless it has
/// their pictures, and so has merged them.
fn competes(pair: &Pair, search: &Search) -> bool {
    search.olds[pair.old].was_page && !pair.has_own_pictures()
}

fn chances(pairs: &[Pair], bonus: impl Fn(usize) -> f64, search: &Search) -> Vec<f64> {
    let count = search.shortlist.candidates.len();
    let spoken_for: HashSet<usize> =
        pairs.iter().filter(|it| it.has_own_pictures()).map(|it| it.new).collect();
    let edge = |(at, pair): (usize, &Pair)| {
        let is_rival = competes(pair, search) && spoken_for.contains(&pair.new);
        let score = pair.score + bonus(at) - if is_rival { search::OWN_PICTURE } else { 0.0 };
        let new = if competes(pair, search) { pair.new } else { count + at };
        Edge { old: pair.old, new, weight: score.min(MAX_SCORE).exp() }
    };
    pairing::probabilities(&Vec::from_iter(pairs.iter().enumerate().map(edge)), count + pairs.len())
}

fn supports(pairs: &[Pair], chances: &[f64], search: &Search) -> Vec<Support> {
    let site_moves = SiteMoves::of(pairs, chances, search);
    let mut any = vec![0.0; search.olds.len()];
    pairs.iter().zip(chances).for_each(|(pair, chance)| any[pair.old] += chance);
    pairs
        .par_iter()
        .zip(chances)
        .map(|(pair, &own)| site_moves.support(pair, [own, any[pair.old]], search))
        .collect()
}

/// Gives each old page its likeliest pair that is founded, the surest first.
fn choose(
    pairs: &[Pair],
    supports: &[Support],
    chances: &[f64],
    search: &Search,
) -> Vec<Option<Guess>> {
    let candidates = &search.shortlist.candidates;
    let mut order = Vec::from_iter(0..pairs.len());
    order.sort_by(|&a, &b| chances[b].total_cmp(&chances[a]));
    let (mut chosen, mut taken) = (vec![None; search.olds.len()], HashMap::new());
    let describe = |at: usize| {
        let (pair, support, chance) = (&pairs[at], supports[at], chances[at]);
        let (old, name) = (&search.olds[pair.old], &search.old_names[pair.old]);
        Match { pair, old, name, new: &candidates[pair.new], support, chance }
    };
    for &at in &order {
        let found = describe(at);
        let Match { pair, old, new, chance, .. } = found;
        let is_free = !competes(pair, search) || !taken.contains_key(&pair.new);
        // Two pages with an equal claim may have been merged.
        let is_open = is_free || taken[&pair.new] < MEDIUM;
        let is_founded = !found.is_hunch()
            || pair.traffic >= LEAST_TRAFFIC
                && new.arrival == Arrival::New
                && old.live.is_some_and(|live| live.hits >= MIN_HITS_FOR_TIMING);
        // A long shot is still worth a look if the names are alike, even beside another's claim.
        let is_alike = pair.similarity() >= if is_free { ALIKE } else { CLOSE }
            || is_open && pair.likeness.kept.0 > 0 && found.is_in_folder();
        let is_long_shot = old.was_page && pair.may_be_new && is_alike;
        if chosen[pair.old].is_none() && (is_free && is_founded && chance >= LOW || is_long_shot) {
            chosen[pair.old] = Some(at);
            if old.was_page {
                taken.entry(pair.new).or_insert(chance);
            }
        }
    }
    let mut runners_up = vec![None; search.olds.len()];
    for &at in order
        .iter()
        .rev()
        .filter(|&&at| chosen[pairs[at].old] != Some(at) && !describe(at).is_hunch())
    {
        runners_up[pairs[at].old] = Some(&candidates[pairs[at].new].url);
    }
    chosen
        .into_iter()
        .zip(runners_up)
        .map(|(at, other)| Some(describe(at?).guess(other.cloned())))
        .collect()
}
