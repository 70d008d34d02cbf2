//! Finds a few candidates for each dead page without comparing it with every live one.
//!
//! The dead pages are indexed, and the live ones stream past. A key stops picking pages up once it
//! has turned out to be common.

use std::hash::{BuildHasher, Hasher};

use hashbrown::{DefaultHashBuilder, HashMap};
use smallvec::SmallVec;

use super::name::{Name, is_fragile, is_separator, is_stop_word, letters};
use super::old::Old;
use super::pictures::{Pictures, Shared};
use super::timing::is_newborn;
use crate::error::Result;
use crate::judge::proof::history::Span;
use crate::judge::proof::live::{Listing, LivePage, LivePages};
use crate::judge::proof::sites::Site;
use crate::judge::proof::sizes::is_telling;

/// How many pages a dead page's keys may bring in, among all pages and among new ones.
const BUDGET: u32 = 24;
/// Words that start with this many of the same letters are often one word.
const STEM: usize = 4;

/// Whether a candidate was there before the old pages went.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Arrival {
    Old,
    New,
    /// Only a sitemap has it.
    Unasked,
}

pub struct Candidate {
    pub site: usize,
    pub key: String,
    pub url: String,
    pub name: Name,
    pub title: String,
    /// `None` if only a list has it.
    pub live: Option<Span>,
    pub size: Option<u32>,
    pub arrival: Arrival,
    /// The old pages whose pictures it loads.
    pub pictures: Vec<(usize, Shared)>,
}

pub struct Shortlist {
    /// In order of site and first hit.
    pub candidates: Vec<Candidate>,
    /// For each dead page, indexes into `candidates`.
    pub by_name: Vec<Vec<u32>>,
    pub frequencies: Frequencies,
    /// The number of live pages of each site that has an old one.
    pub pages: HashMap<usize, u64>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Tail,
    Skeleton,
    Word,
    Pair,
    Stem,
    Title,
    /// Counted, but too broad to pick candidates by.
    Section,
    /// Only counted, too.
    Size,
}

/// How many live pages have each key of the dead pages.
pub struct Frequencies {
    hasher: DefaultHashBuilder,
    slots: HashMap<u64, u32>,
    /// Among all pages, and among newborn ones.
    counts: Vec<[u32; 2]>,
}

impl Frequencies {
    /// With nothing counted yet. Also returns the slots of each dead page's keys.
    fn of_keys(dead: &[Old], names: &[Name]) -> (Frequencies, Vec<Vec<u32>>) {
        let (hasher, mut slots, mut room) =
            (DefaultHashBuilder::default(), HashMap::new(), Vec::new());
        let mut slot_of = |key| {
            let next = slots.len() as u32;
            *slots.entry(key).or_insert(next)
        };
        let own_slots = Vec::from_iter(dead.iter().zip(names).map(|(dead, name)| {
            let mut own = Vec::new();
            keys(&hasher, dead.site, (name, dead.title), &mut room, |kind, key| {
                own.extend(Some(slot_of(key)).filter(|_| kind != Kind::Section));
            });
            dead.size.inspect(|&size| _ = slot_of(size_key(&hasher, dead.site, size)));
            own
        }));
        (Frequencies { hasher, slots, counts: Vec::new() }, own_slots)
    }

    pub fn of(&self, site: usize, kind: Kind, text: &str) -> u32 {
        self.count(hash(&self.hasher, site, kind, text.as_bytes()))
    }

    fn count(&self, key: u64) -> u32 {
        self.slots.get(&key).map_or(0, |&slot| self.counts[slot as usize][0])
    }
}

fn hash(hasher: &DefaultHashBuilder, site: usize, kind: Kind, text: &[u8]) -> u64 {
    let mut hasher = hasher.build_hasher();
    hasher.write(text);
    hasher.write_usize(site * 16 + kind as usize);
    hasher.finish()
}

/// Sizes a few bytes apart mostly share one.
fn size_key(hasher: &DefaultHashBuilder, site: usize, size: u32) -> u64 {
    hash(hasher, site, Kind::Size, &(size / 16).to_le_bytes())
}

/// Calls `found` with each key of a name, the most telling first. `room` is only a buffer.
fn keys(
    hasher: &DefaultHashBuilder,
    site: usize,
    (name, title): (&Name, &str),
    room: &mut Vec<u8>,
    mut found: impl FnMut(Kind, u64),
) {
    let mut key = |kind, text: &[u8]| found(kind, hash(hasher, site, kind, text));
    key(Kind::Section, name.section().as_bytes());
    if !title.is_empty() {
        key(Kind::Title, title.as_bytes());
    }
    room.clear();
    room.extend_from_slice(name.text.as_bytes());
    squeeze(room, |byte| !is_separator(byte));
    let (mut length, mut slug_length) = (0, 0);
    for (depth, segment) in name.text.rsplit('/').enumerate() {
        length += letters(segment).count();
        slug_length = if depth == 0 { length } else { slug_length };
        if depth < 3 || length == room.len() {
            key(Kind::Tail, &room[room.len() - length..]);
        }
    }
    room.drain(..room.len() - slug_length);
    squeeze(room, |letter| !is_fragile(letter));
    key(Kind::Skeleton, room);
    room.clear();
    let mut previous = None;
    for word in name.core() {
        let start = room.len();
        room.extend_from_slice(word.as_bytes());
        previous.replace(start).inspect(|&from| key(Kind::Pair, &room[from..]));
    }
    for word in name.words().filter(|word| !is_stop_word(word)) {
        key(Kind::Word, word.as_bytes());
        word.as_bytes().get(..STEM).inspect(|stem| key(Kind::Stem, stem));
    }
    // An id may be a folder of its own.
    let in_folder = name.ids().filter(|id| name.words().all(|word| word != *id));
    in_folder.for_each(|id| key(Kind::Word, id.as_bytes()));
}

fn arrival(page: &LivePage, pages: u64, site: &Site) -> Arrival {
    match (page.listing, page.live.hits) {
        (Listing::New, _) => Arrival::New,
        (Listing::Kept, _) => Arrival::Old,
        (Listing::Unknown, 0) => Arrival::Unasked,
        _ if is_newborn(page.live, pages, site) => Arrival::New,
        _ => Arrival::Old,
    }
}

/// `Vec::retain`, without a branch for each byte.
fn squeeze(text: &mut Vec<u8>, keeps: impl Fn(u8) -> bool) {
    let mut length = 0;
    for at in 0..text.len() {
        text[length] = text[at];
        length += usize::from(keeps(text[at]));
    }
    text.truncate(length);
}

impl Shortlist {
    /// Its size, unless many pages share that, as they do the shell of an app.
    pub fn telling_size(&self, old: &Old) -> Option<u32> {
        let Frequencies { hasher, .. } = &self.frequencies;
        old.size.filter(|&size| {
            let pages_with = self.frequencies.count(size_key(hasher, old.site, size));
            is_telling(pages_with.into(), self.pages[&old.site])
        })
    }

    /// With `is_roomy`, there is memory for every page that may turn out to be wanted.
    pub fn build(
        dead: &[Old],
        names: &[Name],
        live: &LivePages,
        pages: HashMap<usize, u64>,
        (pictures, sites): (Pictures, &[Site]),
        is_roomy: bool,
    ) -> Result<Shortlist> {
        let (mut frequencies, own_slots) = Frequencies::of_keys(dead, names);
        let stream =
            Stream { frequencies: &frequencies, live, pages: &pages, pictures: &pictures, sites };
        let (counts, picked) =
            stream.pick(|is_new, slots| is_roomy && (is_new || !slots.is_empty()))?;
        let wanted = wanted(dead, own_slots, &counts);
        let claimants = |is_new: bool, slots: &[u32]| {
            let lists =
                slots.iter().flat_map(|&slot| &wanted[slot as usize][..=usize::from(is_new)]);
            Vec::from_iter(lists.flatten().copied())
        };
        let picked = match is_roomy {
            true => picked,
            false => stream.pick(|is_new, slots| !claimants(is_new, slots).is_empty())?.1,
        };
        let with_claimants = |(page, slots): (Candidate, Vec<u32>)| {
            let is_new = page.arrival == Arrival::New;
            let mut claimants = claimants(is_new, &slots);
            claimants.extend(page.pictures.iter().map(|(old, _)| *old as u32));
            (is_new || !claimants.is_empty()).then_some((page, claimants))
        };
        let mut picked = Vec::from_iter(picked.into_iter().filter_map(with_claimants));
        picked.sort_unstable_by(|(a, _), (b, _)| {
            let place = |it: &Candidate| (it.site, it.live.map(|live| live.first));
            (place(a), &a.key).cmp(&(place(b), &b.key))
        });
        let mut by_name = vec![Vec::new(); dead.len()];
        for (at, (_, claimants)) in picked.iter().enumerate() {
            claimants.iter().for_each(|&claimant| by_name[claimant as usize].push(at as u32));
        }
        let candidates = picked.into_iter().map(|(candidate, _)| candidate).collect();
        frequencies.counts = counts;
        Ok(Shortlist { candidates, by_name, frequencies, pages })
    }
}

/// For each key, the dead pages that want every page with it, and those that want only new ones.
fn wanted(
    dead: &[Old],
    own_slots: Vec<Vec<u32>>,
    counts: &[[u32; 2]],
) -> Vec<[SmallVec<[u32; 2]>; 2]> {
    let mut wanted = vec![<[SmallVec<_>; 2]>::default(); counts.len()];
    for (index, mut own) in own_slots.into_iter().enumerate() {
        for class in 0..if dead[index].was_page { 2 } else { 1 } {
            own.sort_by_key(|&slot| counts[slot as usize][class]);
            let mut total = 0;
            for &slot in own.iter().filter(|&&slot| counts[slot as usize][class] > 0) {
                total += counts[slot as usize][class];
                if total <= BUDGET {
                    wanted[slot as usize][class].push(index as u32);
                }
            }
        }
    }
    wanted
}

/// The live pages, as they go past the dead pages' keys.
struct Stream<'a> {
    frequencies: &'a Frequencies,
    live: &'a LivePages<'a>,
    pages: &'a HashMap<usize, u64>,
    pictures: &'a Pictures,
    sites: &'a [Site],
}

/// A page, with the slots of its keys that have not turned out to be common.
type Picked = (Candidate, Vec<u32>);

impl Stream<'_> {
    /// Counts the keys. `takes` is told whether a page is new, and its rare keys.
    fn pick(
        &self,
        takes: impl Fn(bool, &[u32]) -> bool + Sync,
    ) -> Result<(Vec<[u32; 2]>, Vec<Picked>)> {
        let Stream { frequencies: Frequencies { hasher, slots, .. }, pictures, .. } = *self;
        let start = || (vec![[0u32; 2]; slots.len()], Vec::new(), Name::default(), Vec::new());
        let shares = self.live.fold(start, |(counts, picked, name, room), page| {
            let is_page = page.listing != Listing::Unknown || !page.key.contains('?');
            let Some(&count) = self.pages.get(&page.site).filter(|_| is_page) else { return };
            let arrival = arrival(page, count, &self.sites[page.site]);
            let (is_new, mut rare) = (arrival == Arrival::New, Vec::new());
            name.set(page.key);
            keys(hasher, page.site, (name, page.title), room, |_, key| {
                let Some(&slot) = slots.get(&key) else { return };
                let count = &mut counts[slot as usize];
                *count = [count[0] + 1, count[1] + u32::from(is_new)];
                rare.extend((count[usize::from(is_new)] <= BUDGET).then_some(slot));
            });
            let size = page.size.and_then(|size| slots.get(&size_key(hasher, page.site, size)));
            size.inspect(|&&slot| counts[slot as usize][0] += 1);
            let shared =
                (!pictures.is_empty()).then(|| pictures.get(&(page.site, page.key.to_owned())));
            let pictures = shared.flatten().cloned().unwrap_or_default();
            if !pictures.is_empty() || takes(is_new, &rare) {
                let LivePage { site, live, size, .. } = *page;
                let [key, url, title] = [page.key, page.url, page.title].map(String::from);
                let (name, live) = (name.clone(), Some(live).filter(|live| live.hits > 0));
                picked.push((
                    Candidate { site, key, url, name, title, live, size, arrival, pictures },
                    rare,
                ));
            }
        })?;
        let sum = |slot: usize, class: usize| shares.iter().map(|share| share.0[slot][class]).sum();
        let counts = (0..slots.len()).map(|slot| [sum(slot, 0), sum(slot, 1)]).collect();
        Ok((counts, shares.into_iter().flat_map(|share| share.1).collect()))
    }
}
