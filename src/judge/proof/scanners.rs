//! Which clients were scanning on which days.

use hashbrown::{HashMap, HashSet};

use super::options::Options;
use super::sites::Sites;
use crate::lists::crawlers::Purpose;
use crate::model::{Answer, DAY};
use crate::store::tally::{Client, Form, Marks, Page, Row};
use crate::url::normalize::Address;
use crate::url::normalize::parts::path_of;

/// A client that finds this many URLs missing in a day, with no link to any, is guessing.
const MIN_GUESSES: u32 = 20;
/// A path that scanners are known to guess counts as this many.
const KNOWN_GUESS: u32 = 7;
/// The hints tell 16,384 kinds of client apart on each of this many days.
const HINT_DAYS: usize = 512;
const HINT_WORDS: usize = 256;

/// A day since 1970, and a client.
type Visit = (u32, Client);

#[inline]
fn visit(row: &Row) -> Visit {
    (row.time / DAY as u32, row.client.address())
}

/// Whether scanners are known to ask for a path.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Guess {
    Unknown,
    Known,
    /// Nobody else does.
    Probe,
}

impl Guess {
    pub fn of(key: &str, options: &Options) -> Guess {
        match options.known.is_guess(key) {
            true if options.known.is_probe(key) => Guess::Probe,
            true => Guess::Known,
            false => Guess::Unknown,
        }
    }
}

/// What is seen of the clients while the failures go by.
#[derive(Debug, Default)]
pub struct Conduct {
    guesses: HashMap<Visit, u32>,
    room: Vec<Visit>,
}

impl Conduct {
    pub fn add_failures(&mut self, page: &Page, guess: Guess, sites: &Sites, options: &Options) {
        let (is_known, is_probe) = (guess != Guess::Unknown, guess == Guess::Probe);
        // Browsers ask for these by themselves, several at a time.
        if options.known.is_conventional(page.key) {
            return;
        }
        for form in &page.forms {
            let is_unlinked = is_known && !is_linked_from_a_page(form, page, sites, options);
            let (weight, excuses) = match (is_unlinked, is_probe) {
                (true, true) => (MIN_GUESSES, Marks::NONE),
                (true, false) => (KNOWN_GUESS, Marks::SEARCHED),
                (false, _) => (1, Marks::SEARCHED | Marks::LINKED),
            };
            for cell in form.cells.iter().filter(|cell| !cell.crawler.is_verified()) {
                // After a relaunch, a search crawler finds all that it knows missing.
                let is_guess = cell.answer() == Answer::Gone
                    && cell.crawler.purpose() != Some(Purpose::Search);
                if is_guess || is_probe && is_unlinked {
                    self.add(cell.requests.iter().filter(|row| !row.marks.has(excuses)), weight);
                }
            }
        }
    }

    /// Each client of `rows` counts once.
    fn add<'a>(&mut self, rows: impl Iterator<Item = &'a Row>, weight: u32) {
        self.room.extend(rows.filter(|row| row.client != Client::NONE).map(visit));
        self.room.sort_unstable();
        self.room.dedup();
        self.room.drain(..).for_each(|visit| *self.guesses.entry(visit).or_default() += weight);
    }

    pub fn merge(&mut self, other: Conduct) {
        other
            .guesses
            .into_iter()
            .for_each(|(visit, n)| *self.guesses.entry(visit).or_default() += n);
    }

    pub fn scanners(self) -> Scanners {
        let guessing = self.guesses.into_iter().filter(|(_, guesses)| *guesses >= MIN_GUESSES);
        Scanners::new(guessing.map(|(visit, _)| visit).collect())
    }
}

/// Scanners give the home page as their referrer, or the URL that they ask for.
fn is_linked_from_a_page(form: &Form, page: &Page, sites: &Sites, options: &Options) -> bool {
    let Some(site) = sites.index(page.site).map(|at| &sites.all[at]) else { return false };
    form.links.iter().filter(|link| site.own_target(&link.url, options).is_some()).any(|link| {
        let from = Address::parse(link.url.as_bytes()).target;
        path_of(&from) != "/" && !options.known.is_probe(&from)
    })
}

#[derive(Debug)]
pub struct Scanners {
    visits: HashSet<Visit>,
    /// For each day, a bit for some clients, which is set if one of them scanned. Rows come day by
    /// day, so these are in the cache when a year of `visits` is not.
    hints: Vec<[u64; HINT_WORDS]>,
}

impl Scanners {
    fn new(visits: HashSet<Visit>) -> Scanners {
        let days = visits.len().next_power_of_two().min(HINT_DAYS);
        let mut scanners = Scanners { visits, hints: vec![[0; HINT_WORDS]; days] };
        for &visit in &scanners.visits {
            let (day, word, bit) = hint(visit, days);
            scanners.hints[day][word] |= bit;
        }
        scanners
    }

    /// Whether its client was scanning on its day.
    #[inline(always)]
    pub fn has(&self, row: &Row) -> bool {
        let (day, word, bit) = hint(visit(row), self.hints.len());
        self.hints[day][word] & bit != 0 && self.visits.contains(&visit(row))
    }
}

/// `days` is a power of two.
#[inline(always)]
fn hint((day, client): Visit, days: usize) -> (usize, usize, u64) {
    let number = client.number();
    (day as usize & (days - 1), number / 64 % HINT_WORDS, 1 << (number % 64))
}
