//! Whole folders that repeat other pages. One pair would be a coincidence, but their number is not.

use hashbrown::HashMap;

use super::TwinKind;
use super::alike::Pair;
use crate::error::Result;
use crate::judge::proof::Scope;
use crate::judge::proof::live::{LivePage, LivePages};
use crate::store::tally::Subject;
use crate::url::normalize::parts::is_id;

const MIN_PAGES: usize = 5;
/// Each link of a copy has its prefix, so it may be larger by one part in this many.
const SIZE_PARTS: u32 = 10;

struct FolderPage {
    site: usize,
    key: String,
    url: String,
    size: Option<u32>,
}

impl FolderPage {
    fn of(page: &LivePage) -> FolderPage {
        FolderPage { site: page.site, key: page.key.into(), url: page.url.into(), size: page.size }
    }

    fn pair(&self, other: &FolderPage, kind: TwinKind, way: &str) -> Pair {
        let sides = [self, other].map(|page| (page.key.clone(), page.url.clone()));
        Pair { site: self.site, kind, way: way.to_owned(), sides }
    }
}

/// The first folder of a key, and the rest of it. Languages and versions are no copies.
fn without_prefix(key: &str) -> Option<(&str, &str)> {
    let (prefix, rest) = key.split_at(key[1..].find('/')? + 1);
    let is_edition = prefix[1..].split('-').all(|part| part.len() <= 2)
        || prefix.contains(|c: char| c.is_ascii_digit());
    (!is_edition && !key.contains('?')).then_some((prefix, rest))
}

/// The folder of a key that ends in an id.
fn folder_of_id(key: &str) -> Option<&str> {
    key.rsplit_once('/').filter(|(_, last)| is_id(last.as_bytes())).map(|(folder, _)| folder)
}

pub fn pairs(live: &LivePages, scope: &Scope) -> Result<Vec<Pair>> {
    let is_live = |site: usize, key: &str| {
        live.has(scope.tally.page_id(Subject::Form, &scope.sites.all[site].name, key))
    };
    let found = live.fold(<[Vec<FolderPage>; 2]>::default, |[prefixed, by_id], page| {
        if without_prefix(page.key).is_some_and(|(_, rest)| is_live(page.site, rest)) {
            prefixed.push(FolderPage::of(page));
        } else if page.size.is_some() && folder_of_id(page.key).is_some() {
            by_id.push(FolderPage::of(page));
        }
    })?;
    let (prefixed, by_id): (Vec<_>, Vec<_>) = found.into_iter().map(|[a, b]| (a, b)).unzip();
    let mut pairs = under_a_prefix(prefixed.into_iter().flatten().collect(), live)?;
    pairs.extend(by_id_and_slug(by_id.into_iter().flatten().collect(), live)?);
    pairs.sort_unstable_by(|a, b| a.sides.cmp(&b.sides));
    Ok(pairs)
}

/// `/index.php/team` beside `/team`, and so on for many pages.
fn under_a_prefix(copies: Vec<FolderPage>, live: &LivePages) -> Result<Vec<Pair>> {
    if copies.len() < MIN_PAGES {
        return Ok(Vec::new());
    }
    let split = |page| without_prefix(page).unwrap_or_default();
    let wanted =
        hashbrown::HashSet::<_>::from_iter(copies.iter().map(|it| (it.site, split(&it.key).1)));
    let originals = live.fold(Vec::new, |found, page| {
        found.extend(wanted.contains(&(page.site, page.key)).then(|| FolderPage::of(page)));
    })?;
    let originals: HashMap<_, _> =
        originals.iter().flatten().map(|it| ((it.site, &*it.key), it)).collect();
    let mut folders: HashMap<_, Vec<(&FolderPage, &FolderPage)>> = HashMap::new();
    for copy in &copies {
        let (prefix, rest) = split(&copy.key);
        let original = originals.get(&(copy.site, rest));
        folders.entry((copy.site, prefix)).or_default().extend(original.map(|it| (copy, *it)));
    }
    let differ = |(copy, original): &(&FolderPage, &FolderPage)| {
        copy.size.zip(original.size).is_some_and(|(a, b)| a.abs_diff(b) > b / SIZE_PARTS)
    };
    let mut pairs = Vec::new();
    for ((_, prefix), pages) in folders {
        let (other, alike): (Vec<_>, Vec<_>) = pages.into_iter().partition(differ);
        if alike.len() >= MIN_PAGES.max(2 * other.len()) {
            pairs.extend(alike.iter().map(|(copy, it)| copy.pair(it, TwinKind::Prefix, prefix)));
        }
    }
    Ok(pairs)
}

/// `/detail/4711` beside `/oak-table`: most pages of the folder have the size of just one other.
fn by_id_and_slug(by_id: Vec<FolderPage>, live: &LivePages) -> Result<Vec<Pair>> {
    let mut folders: HashMap<_, Vec<&FolderPage>> = HashMap::new();
    by_id
        .iter()
        .for_each(|it| folders.entry((it.site, folder_of_id(&it.key))).or_default().push(it));
    folders.retain(|_, pages| pages.len() >= MIN_PAGES);
    if folders.is_empty() {
        return Ok(Vec::new());
    }
    let mut by_size: HashMap<_, Vec<FolderPage>> =
        folders.values().flatten().map(|it| ((it.site, it.size), Vec::new())).collect();
    let alike = live.fold(Vec::new, |found, page| {
        found.extend(by_size.contains_key(&(page.site, page.size)).then(|| FolderPage::of(page)));
    })?;
    alike
        .into_iter()
        .flatten()
        .for_each(|it| by_size.entry((it.site, it.size)).or_default().push(it));
    let mut pairs = Vec::new();
    for ((_, folder), pages) in folders {
        let pair = |page: &&FolderPage| {
            match &by_size[&(page.site, page.size)][..] {
                [one, other] => [one, other]
                    .into_iter()
                    .find(|it| folder_of_id(&it.key).is_none() && !it.key.contains('?')),
                _ => None,
            }
            .map(|named| page.pair(named, TwinKind::Id, folder.unwrap_or_default()))
        };
        let own = Vec::from_iter(pages.iter().filter_map(pair));
        if own.len() >= MIN_PAGES && 2 * own.len() > pages.len() {
            pairs.extend(own);
        }
    }
    Ok(pairs)
}
