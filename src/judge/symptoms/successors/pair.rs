//! An old page beside one candidate, and how sure that makes one.

use super::guess::{Confidence, Guess};
use super::name::{Name, Relation, is_page_ending, split_ending};
use super::old::Old;
use super::pictures::Shared;
use super::shortlist::{Arrival, Candidate};
use super::timing::EARLY;
use super::weigh::Likeness;
use crate::judge::proof::enough::MIN_ALIKE;
use crate::url::normalize::parts::path_of;
use crate::words::{count, span};

/// The chances from which a successor is named with more confidence.
pub const MEDIUM: f64 = 0.75;
const HIGH: f64 = 0.95;
/// From this ratio on, the new page's traffic is worth a mention.
const TOOK_OVER: f64 = 1.5;
/// Below this, the ratios for timing and traffic together say nothing.
const TIMELY: f64 = 0.01;
/// Names and titles have something in common from this similarity on, and much from this.
pub const ALIKE: f64 = 0.2;
pub const CLOSE: f64 = 0.45;
const SAME_TITLE: f64 = 0.99;

pub struct Pair {
    pub old: usize,
    pub new: usize,
    pub likeness: Likeness,
    pub pictures: Option<Shared>,
    /// The ratios for when it was first seen, and for its traffic. 0 without timing.
    pub timing: f64,
    pub traffic: f64,
    /// It was there long before the old page died.
    pub beside: bool,
    /// Nothing shows that it was there a week before.
    pub may_be_new: bool,
    /// What turns the one path into the other.
    pub pattern: Option<(String, String)>,
    /// The log of the odds against the old page having no successor, by this pair alone.
    pub score: f64,
}

/// A pair with all that is known of it.
pub struct Match<'a> {
    pub pair: &'a Pair,
    pub old: &'a Old<'a>,
    pub name: &'a Name,
    pub new: &'a Candidate,
    pub support: Support,
    pub chance: f64,
}

impl Pair {
    pub fn has_own_pictures(&self) -> bool {
        self.pictures.as_ref().is_some_and(|shared| shared.sole > 0)
    }

    pub fn similarity(&self) -> f64 {
        self.likeness.slugs.max(self.likeness.titles.unwrap_or(0.0))
    }
}

impl Match<'_> {
    fn is_timely(&self) -> bool {
        self.pair.timing * self.pair.traffic > TIMELY && self.new.arrival == Arrival::New
    }

    fn in_pattern(&self) -> bool {
        self.support.pattern >= MIN_ALIKE
    }

    fn in_move(&self) -> bool {
        let is_most = !self.pair.beside || self.support.moved * 2 > self.support.pattern;
        self.support.moved >= MIN_ALIKE && is_most
    }

    /// What looks like a successor, and is as often another page.
    fn is_lookalike(&self) -> bool {
        let Match { pair, old, name, new, .. } = self;
        let has_own_past = pair.beside || !old.was_page;
        let are_pages = [old.key, &new.key].map(|key| is_page_ending(split_ending(path_of(key)).1));
        // Each section counts from one.
        let shares_a_number =
            name.is_only_a_number() && !self.is_in_folder() && !pair.likeness.same_size;
        let is_much_older = old.live.zip(new.live).is_some_and(|(a, b)| b.first < a.last - EARLY);
        let has_taken_over = self.is_timely() && pair.traffic > TOOK_OVER;
        let is_lookalike = pair.likeness.has_opposite
            || shares_a_number && !has_taken_over
            || (pair.beside || is_much_older) && name.is_sibling_of(&new.name)
            || has_own_past && are_pages[0] != are_pages[1];
        is_lookalike && !pair.has_own_pictures()
    }

    /// Neither its name, its title, its pictures nor its pages speak for it.
    pub fn is_hunch(&self) -> bool {
        let Likeness { relation, kept, has_initials, .. } = self.pair.likeness;
        relation.is_none()
            && !has_initials
            && kept.0 == 0
            && self.pair.similarity() < ALIKE
            && self.pair.pictures.is_none()
            && self.support.children == 0
    }

    /// Any one of these rules makes a likely pair a sure one.
    fn is_plain(&self) -> bool {
        match self.old.was_page && !self.pair.beside {
            true => [
                self.in_move(),
                self.has_taken_pictures(),
                self.support.children >= MIN_ALIKE && self.new.arrival == Arrival::New,
                self.pair.likeness.titles >= Some(SAME_TITLE) && self.new.arrival == Arrival::New,
                self.is_respelling(),
                self.is_edit(),
            ]
            .contains(&true),
            false => self.is_twin(),
        }
    }

    /// The colours of one product share a gallery too, so a sibling's name must also come in time.
    fn has_taken_pictures(&self) -> bool {
        self.pair.has_own_pictures()
            && self.new.arrival == Arrival::New
            && (!self.pair.likeness.conflicts || self.is_timely())
    }

    /// The one name plainly comes from the other.
    fn is_respelling(&self) -> bool {
        let Likeness { relation, kept: (_, words), is_companion, .. } = self.pair.likeness;
        let is_distinct = words > 1 || self.support.neighbours > 0;
        let is_plain = |relation| match relation {
            Relation::SamePath | Relation::SameId => true,
            Relation::SameSlug if self.name.is_sibling_of(&self.new.name) => false,
            Relation::SameSlug | Relation::DateOrStopWords => is_distinct || self.is_timely(),
            _ => self.is_timely(),
        };
        relation.is_some_and(is_plain) && !is_companion
    }

    /// Words were only added or only dropped, and the new page came in time.
    fn is_edit(&self) -> bool {
        let Likeness { relation, kept: (kept, words), conflicts, is_companion, same_size, .. } =
            self.pair.likeness;
        let is_enough = kept * 2 >= words && kept >= 2 || kept > 0 && same_size;
        relation.is_none() && is_enough && !conflicts && !is_companion && self.is_timely()
    }

    /// With no handover to go by, it takes the same name. `/de/setup` is not `/en/setup`, but
    /// `/setup` may well be.
    fn is_twin(&self) -> bool {
        let (likeness, beside) = (&self.pair.likeness, self.pair.beside);
        let (one, other) = (self.name.folder(), self.new.name.folder());
        let is_nested =
            [(one, other), (other, one)].iter().any(|(a, b)| a.ends_with(b) || a.starts_with(b));
        let is_same = match likeness.relation {
            Some(Relation::SamePath) => true,
            Some(Relation::SameSlug) => is_nested && likeness.kept.1 > 2,
            _ => false,
        };
        self.in_move() || is_same && (!beside || likeness.same_size)
    }

    pub fn is_in_folder(&self) -> bool {
        self.name.folder() == self.new.name.folder()
    }

    fn is_distinct(&self) -> bool {
        self.pair.likeness.kept.1 > 1 || self.is_in_folder()
    }

    fn is_fair(&self) -> bool {
        let Likeness { relation, kept: (kept, _), conflicts, .. } = self.pair.likeness;
        let has_words = kept > 0 && (!conflicts || self.pair.traffic > TOOK_OVER);
        match self.old.was_page && !self.pair.beside {
            true => {
                relation.is_some()
                    || has_words
                    || self.pair.similarity() >= CLOSE
                    || self.pair.pictures.is_some()
            }
            false => {
                relation.is_some() && (self.is_distinct() || self.in_pattern() && !self.pair.beside)
                    || self.pair.has_own_pictures()
            }
        }
    }

    fn confidence(&self) -> Confidence {
        // A query that was only asked for may be anybody's search.
        let may_be_sure = self.old.was_page || !self.old.key.contains('?');
        match self.chance {
            _ if self.is_lookalike() => Confidence::Low,
            HIGH.. if self.is_plain() && may_be_sure => Confidence::High,
            MEDIUM.. if self.is_plain() || self.is_fair() => Confidence::Medium,
            _ => Confidence::Low,
        }
    }

    pub fn guess(&self, runner_up: Option<String>) -> Guess {
        let Match { pair, old, new, support, .. } = self;
        let Likeness { relation, kept: (kept, words), same_size, slugs, titles, .. } =
            pair.likeness;
        let names = match relation {
            Some(relation) => relation.describe().to_owned(),
            None if kept > 0 => format!("keeps {kept} of {}", count(words, "word")),
            None if pair.likeness.has_initials => "one name is the other's initials".to_owned(),
            None if slugs >= ALIKE => "the names are alike".to_owned(),
            None => "the names have nothing in common".to_owned(),
        };
        let pattern = pair.pattern.as_ref().filter(|_| self.in_pattern());
        let evidence = [
            pair.pictures
                .as_ref()
                .map(|shared| format!("loads the same picture, {}", shared.example)),
            Some(names).filter(|_| pair.pictures.is_none() || kept > 0),
            titles.filter(|&it| it >= CLOSE).map(|it| {
                if it >= SAME_TITLE { "same title" } else { "a similar title" }.to_owned()
            }),
            pattern.map(|(from, to)| format!("other pages fit {from} -> {to} too")),
            (support.children > 0)
                .then(|| format!("{} under it went there", count(support.children, "page"))),
            old.live.zip(new.live).map(|(_, live)| match live.first - old.died {
                _ if pair.beside => "both were live side by side".to_owned(),
                lag @ ..0 => format!("first seen {} before the first 404", span(-lag)),
                lag => format!("first seen {} after the first 404", span(lag)),
            }),
            (pair.traffic > TOOK_OVER).then(|| "took over its traffic".to_owned()),
            same_size.then(|| "same response size".to_owned()),
        ];
        Guess {
            key: new.key.clone(),
            path: new.url.clone(),
            confidence: self.confidence(),
            evidence: evidence.into_iter().flatten().collect(),
            is_logged: false,
            is_hunch: self.is_hunch(),
            runner_up,
        }
    }
}

/// What the other pages say of a pair.
#[derive(Debug, Clone, Copy, Default)]
pub struct Support {
    /// The pages that follow its pattern, itself too.
    pub pattern: usize,
    /// Those of them that show a move.
    pub moved: usize,
    /// The pages that went from inside its old URL to inside its new one.
    pub children: usize,
    /// Those that went between the same two folders.
    pub neighbours: usize,
    /// The log of the odds.
    pub score: f64,
}
