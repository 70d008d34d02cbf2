//! Live pages with related names and one steady size, which few other pages have.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashMap, HashSet};

use super::TwinKind;
use crate::error::Result;
use crate::judge::proof::Scope;
use crate::judge::proof::known::is_page_id;
use crate::judge::proof::live::{LivePage, LivePages};
use crate::judge::proof::page::is_garbled;
use crate::judge::proof::sizes::is_telling;
use crate::judge::symptoms::successors::{is_number, is_page_ending, split_ending};
use crate::model::Seconds;

/// A page that has its own URL in it is this many bytes longer or shorter under another.
const SLACK: u32 = 32;
/// A slug that more pages have is a word such as `edit`.
const MAX_NAMESAKES: usize = 8;

pub struct Pair {
    pub site: usize,
    pub kind: TwinKind,
    /// What the two differ by, for counting the pages that differ alike.
    pub way: String,
    /// Each with its key and its URL: the longer first, or the older of two slugs.
    pub sides: [(String, String); 2],
}

struct Candidate {
    site: usize,
    key: String,
    url: String,
    size: u32,
    first: Seconds,
}

/// The path through an id that has only a slug after it, or else the slug.
fn mark(key: &str) -> &str {
    let stem = split_ending(key).0;
    let (folder, slug) = stem.rsplit_once('/').unwrap_or_default();
    match slug.split_once('-') {
        Some((id, _)) if is_page_id(id) => &stem[..=folder.len() + id.len()],
        _ if folder.rsplit('/').next().is_some_and(is_page_id) => folder,
        _ => slug,
    }
}

pub fn pairs(live: &LivePages, scope: &Scope) -> Result<Vec<Pair>> {
    let hasher = DefaultHashBuilder::default();
    let place = |page: &LivePage| {
        let size = page.size.filter(|_| !page.key.contains('?'))?;
        Some((hasher.hash_one((page.site, mark(page.key))), size))
    };
    let all = live.fold(Vec::new, |all, page| all.extend(place(page).map(|it| (it, page.site))))?;
    let mut all = all.concat();
    all.sort_unstable();
    let namesakes = all.chunk_by(|a, b| a.0.0 == b.0.0).filter(|it| it.len() <= MAX_NAMESAKES);
    let close = namesakes.flat_map(|it| it.windows(2)).filter(|it| it[1].0.1 - it[0].0.1 <= SLACK);
    let wanted: HashSet<(u64, u32)> = close.flatten().map(|it| it.0).collect();
    if wanted.is_empty() {
        return Ok(Vec::new());
    }
    let mut sizes = Vec::from_iter(all.iter().map(|&((_, size), site)| (site, size)));
    sizes.sort_unstable();
    let pages_within = |site, least, most| {
        sizes.partition_point(|&it| it <= (site, most))
            - sizes.partition_point(|&it| it < (site, least))
    };
    let found = live.fold(Vec::new, |found, page| {
        let Some((mark, size)) = place(page).filter(|place| wanted.contains(place)) else { return };
        let alike = pages_within(page.site, size.saturating_sub(SLACK), size.saturating_add(SLACK));
        let is_rare = is_telling(alike as u64, pages_within(page.site, 0, u32::MAX) as u64);
        if is_rare && !scope.options.known.is_no_page(page.key) && !is_garbled(page.url) {
            let (key, url) = (page.key.to_owned(), page.url.to_owned());
            found.push((
                mark,
                Candidate { site: page.site, key, url, size, first: page.live.first },
            ));
        }
    })?;
    let mut groups: HashMap<u64, Vec<Candidate>> = HashMap::new();
    found.into_iter().flatten().for_each(|(mark, page)| groups.entry(mark).or_default().push(page));
    let mut pairs = Vec::new();
    for pages in groups.values_mut() {
        pages.sort_unstable_by(|a, b| (b.key.len(), &b.key).cmp(&(a.key.len(), &a.key)));
        for (at, long) in pages.iter().enumerate() {
            pairs.extend(pages[at + 1..].iter().rev().find_map(|short| relate(long, short)));
        }
    }
    pairs.sort_unstable_by(|a, b| a.sides.cmp(&b.sides));
    Ok(pairs)
}

fn relate(long: &Candidate, short: &Candidate) -> Option<Pair> {
    let ((one, ending), (other, other_ending)) =
        (split_ending(&long.key), split_ending(&short.key));
    let [folder, other_folder] =
        [one, other].map(|stem| stem.rsplit_once('/').unwrap_or_default().0);
    let slug = &one[folder.len()..];
    // Versions and languages of a page are often of one size.
    let is_edition = |folder: &str| {
        folder
            .split('/')
            .any(|it| it.len() == 2 || it.contains(|c: char| c.is_ascii_digit()) || it == "latest")
    };
    let (kind, way) = match one.strip_suffix(other) {
        _ if long.size.abs_diff(short.size) > SLACK
            || !is_page_ending(ending)
            || !is_page_ending(other_ending) =>
        {
            return None;
        }
        Some("") => (TwinKind::Ending, format!("{ending} {other_ending}")),
        Some(prefix) if !prefix.contains(|c: char| c.is_ascii_digit()) => {
            (TwinKind::Prefix, prefix.to_owned())
        }
        // `/t/lamps/1393/6` is a post or a page of that topic.
        _ if [one, other].iter().any(|stem| stem.rsplit('/').next().is_some_and(is_number)) => {
            return None;
        }
        _ if mark(&long.key).starts_with('/') => (TwinKind::Slug, String::new()),
        _ if slug.contains('-') && !is_edition(folder) && !is_edition(other_folder) => {
            (TwinKind::Folder, format!("{folder} {other_folder}"))
        }
        _ => return None,
    };
    let sides = if kind == TwinKind::Slug && short.first < long.first {
        [short, long]
    } else {
        [long, short]
    };
    Some(Pair {
        site: long.site,
        kind,
        way,
        sides: sides.map(|page| (page.key.clone(), page.url.clone())),
    })
}
