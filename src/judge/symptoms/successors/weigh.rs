//! Weighs the evidence that one live page is where one dead page went.
//!
//! Each piece is a likelihood ratio: how much likelier it is for a successor than for an
//! unrelated page.

use super::name::{Name, Relation, is_number, is_opposite, is_stop_word, letters, words};
use super::old::Old;
use super::shortlist::{Candidate, Kind, Shortlist};
use crate::judge::proof::sizes::is_same_size;

/// The chance that a rename keeps a given word, and that it stays in its section.
const WORD_KEPT: f64 = 0.5;
const SECTION_KEPT: f64 = 0.6;
/// Words of one title are related, so each after the rarest counts for less.
const FURTHER_WORDS: f64 = 0.5;
/// Nearly the same word, or the same letters inside another word.
const NEAR_WORD: f64 = 0.7;
/// A small site makes every word look common, though the language has many more.
const MIN_PAGES: f64 = 200.0;
/// Losing more words than this costs no more: a name is either edited or replaced.
const MAX_CHANGED: usize = 3;
/// The similarity of unrelated names, and what each unit beyond it adds to the log of the odds.
const CHANCE_SIMILARITY: f64 = 0.1;
const PER_SLUG: f64 = 4.0;
const PER_TITLE: f64 = 9.0;
/// No section is taken to be smaller than this share of the site.
const MIN_SECTION: f64 = 0.02;
/// An id that few pages have, one that differs, and a name that is the other's initials.
const RARE_ID: f64 = 4.0;
const MAX_PAGES_WITH_ID: u32 = 2;
const OTHER_ID: f64 = -3.0;
const INITIALS: f64 = 3.0;
/// Pages of one template are often within a percent, but seldom within one part in this many.
const EXACT_PARTS: u32 = 500;
const EXACT_SIZE: f64 = 4.5;
const NEAR_SIZE: f64 = 3.0;
const OTHER_SIZE: f64 = -0.7;

#[derive(Debug, Clone, Default)]
pub struct Likeness {
    /// The natural log of the ratio.
    pub score: f64,
    pub relation: Option<Relation>,
    /// How many of the old slug's words are kept, and how many it has.
    pub kept: (usize, usize),
    /// Each name has a word that the other lacks, or a number differs, as in siblings.
    pub conflicts: bool,
    /// A word is the opposite of one in the other name.
    pub has_opposite: bool,
    pub has_initials: bool,
    pub same_size: bool,
    /// From 0 to 1.
    pub slugs: f64,
    pub titles: Option<f64>,
    /// The old name with more words, on a page of quite another size: `lamp` and `lamp-shade`.
    pub is_companion: bool,
}

fn is_near(one: &str, other: &str) -> bool {
    let (short, long) = if one.len() <= other.len() { (one, other) } else { (other, one) };
    let shared = short.bytes().zip(long.bytes()).take_while(|(a, b)| a == b).count();
    !is_number(long)
        && !is_opposite(short, long)
        && (shared >= 5
            || shared >= 3 && shared + 1 >= short.len() && long.len() >= 4
            || short.len() >= 3 && long.ends_with(short)
            || short.len() >= 4 && long.contains(short))
}

/// Whether a word of `short` is the initials of neighbouring words of `long`.
fn abbreviates(short: &Name, long: &Name) -> bool {
    let initials = |words: &mut dyn Iterator<Item = &str>| {
        words.filter_map(|word| word.chars().next()).collect::<String>()
    };
    let mut acronyms = short
        .words()
        .filter(|word| (3..=6).contains(&word.len()) && !is_stop_word(word) && !is_number(word))
        .peekable();
    let is_whole = short.slug().len() == 2 && short.slug() == initials(&mut long.words());
    is_whole
        || acronyms.peek().is_some() && long.words().nth(2).is_some() && {
            let (all, core) = (initials(&mut long.words()), initials(&mut long.core()));
            acronyms.any(|word| all.contains(word) || core.contains(word))
        }
}

fn of_relation(relation: Relation) -> f64 {
    match relation {
        Relation::SamePath => 10.0,
        Relation::SameSlug | Relation::SameId => 4.0,
        _ => 3.0,
    }
}

pub fn likeness(
    dead: &Old,
    old: &Name,
    new: &Candidate,
    (slugs, titles): (Option<f64>, Option<f64>),
    shortlist: &Shortlist,
) -> Likeness {
    let (frequencies, pages) = (&shortlist.frequencies, shortlist.pages[&dead.site]);
    let is_rare = |id| frequencies.of(dead.site, Kind::Word, id) <= MAX_PAGES_WITH_ID;
    // A number that many pages have is a folder's, or a model's.
    let relation =
        old.relation(&new.name).filter(|it| *it != Relation::SameId || old.ids().any(is_rare));
    let name = &new.name;
    let rarity = |word, least: u32| {
        let pages_with = frequencies.of(dead.site, Kind::Word, word).max(least);
        (WORD_KEPT * (pages as f64).max(MIN_PAGES) / f64::from(pages_with)).ln().max(0.0)
    };
    // An import gives ids anew, so an id that has other words now counts for less than the words.
    let [mut own, others] = [old, name].map(|it| it.core().filter(|word| !is_number(word)));
    let is_reused = relation.is_none()
        && own.clone().next().and(others.clone().next()).is_some()
        && !own.any(|word| others.clone().any(|other| other == word || is_near(word, other)));
    let (mut best, mut sum, mut kept, mut lost) = (0.0f64, 0.0, 0, 0);
    for word in old.words().filter(|word| !is_stop_word(word)) {
        let weight = if name.words().any(|other| other == word) && !is_reused {
            rarity(word, 1)
        } else if name.words().any(|other| !is_stop_word(other) && is_near(word, other)) {
            NEAR_WORD * rarity(word, 2)
        } else if words(name.folder()).any(|other| other == word) {
            FURTHER_WORDS * rarity(word, 4)
        } else {
            lost += 1;
            continue;
        };
        (best, sum, kept) = (best.max(weight), sum + weight, kept + 1);
    }
    let is_fresh = |word: &&str| {
        !is_stop_word(word) && !words(&old.text).any(|other| other == *word || is_near(word, other))
    };
    let gained = name.words().filter(is_fresh).count();
    let mut score = best
        + FURTHER_WORDS * (sum - best)
        + (1.0 - WORD_KEPT).ln() * (lost + gained).min(MAX_CHANGED) as f64 / 2.0;
    let has_initials = relation.is_none() && (abbreviates(old, name) || abbreviates(name, old));
    score += match relation {
        Some(relation) => of_relation(relation),
        None if has_initials => INITIALS,
        None => 0.0,
    };
    score += slugs.map_or(0.0, |slugs| PER_SLUG * (slugs - CHANCE_SIMILARITY));
    score += titles.map_or(0.0, |titles| PER_TITLE * (titles - 2.0 * CHANCE_SIMILARITY));
    score += match old.ids().find(|id| name.ids().any(|other| other == *id)) {
        Some(id) if is_rare(id) => RARE_ID,
        None if old.ids().next().is_some() && name.ids().next().is_some() => OTHER_ID,
        _ => 0.0,
    };
    let in_section =
        f64::from(frequencies.of(dead.site, Kind::Section, old.section())) / pages.max(1) as f64;
    score += match old.section() == name.section() {
        true => (SECTION_KEPT / in_section.clamp(MIN_SECTION, SECTION_KEPT)).ln(),
        false => ((1.0 - SECTION_KEPT) / (1.0 - in_section.min(SECTION_KEPT))).ln(),
    };

    let sizes = shortlist.telling_size(dead).zip(new.size);
    let same_size = sizes.is_some_and(|(a, b)| is_same_size(a, b));
    score += match sizes {
        Some((a, b)) if a.abs_diff(b) <= a / EXACT_PARTS => EXACT_SIZE,
        Some(_) if same_size => NEAR_SIZE,
        Some(_) => OTHER_SIZE,
        None => 0.0,
    };
    let digits = |name: &Name| letters(name.slug()).filter(u8::is_ascii_digit).collect::<Vec<_>>();
    let conflicts =
        relation.is_none() && kept > 0 && (lost > 0 && gained > 0 || digits(old) != digits(name));
    let other_size = sizes.is_some_and(|(a, b)| a.abs_diff(b) > a.max(b) / 4);
    let adds_to_name = lost == 0 && gained > 0;
    let is_companion = other_size && adds_to_name;
    let (kept, slugs) = ((kept, kept + lost), slugs.unwrap_or(0.0));
    let has_opposite = old.words().any(|word| name.words().any(|other| is_opposite(word, other)));
    Likeness {
        score,
        relation,
        kept,
        conflicts,
        has_opposite,
        has_initials,
        same_size,
        slugs,
        titles,
        is_companion,
    }
}
