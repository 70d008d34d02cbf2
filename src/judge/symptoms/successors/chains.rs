//! A page that moved to a URL which has since died too goes where that one went.

use std::cmp::Reverse;

use super::guess::{Confidence, Guess};
use super::name::Name;
use super::old::Old;
use super::timing::{LOOSE, OVERLAP};

/// The two URLs are known by their slug, or less surely by their `size` and a word.
pub fn follow(
    dead: &[Old],
    names: &[Name],
    guesses: Vec<Option<Guess>>,
    size: impl Fn(&Old) -> Option<u32>,
) -> Vec<Option<Guess>> {
    let guesses =
        by_mark(dead, names, guesses, |_, name| Some(name.slug()).filter(|slug| !slug.is_empty()));
    by_mark(dead, names, guesses, |dead, _| size(dead))
}

fn by_mark<'a, T: Ord>(
    dead: &[Old],
    names: &'a [Name],
    mut guesses: Vec<Option<Guess>>,
    mark: impl Fn(&Old, &'a Name) -> Option<T>,
) -> Vec<Option<Guess>> {
    let marked = (dead.iter().zip(names).enumerate()).filter_map(|(at, (dead, name))| {
        Some(((dead.site, dead.live.and(mark(dead, name))?), Reverse(dead.died), at))
    });
    let mut order: Vec<_> = marked.collect();
    order.sort_unstable();
    for pair in order.windows(2).filter(|pair| pair[0].0 == pair[1].0) {
        let (later, earlier) = (pair[0].2, pair[1].2);
        let [(between, middle), (old, name)] = [later, earlier].map(|at| (&dead[at], &names[at]));
        let is_handover = between.live.zip(old.live).is_some_and(|(next, own)| {
            (own.last - OVERLAP..old.died + LOOSE).contains(&next.first) && next.last > old.died
        });
        let is_same_slug = name.slug() == middle.slug();
        let is_related =
            is_same_slug || name.core().any(|word| middle.core().any(|other| other == word));
        let is_weak = |own: &Guess| own.confidence == Confidence::Low;
        let is_open = guesses[earlier].as_ref().is_none_or(is_weak) && !old.is_back;
        if let Some(new) = guesses[later].clone().filter(|_| is_related && is_handover && is_open) {
            let evidence = vec![format!("moved first to {}, and then on", between.path)];
            let is_sure = is_same_slug && !name.is_sibling_of(middle);
            let floor = if is_sure { Confidence::High } else { Confidence::Medium };
            let confidence = new.confidence.max(floor);
            guesses[earlier] = Some(Guess { evidence, confidence, is_logged: false, ..new });
        }
    }
    guesses
}
