//! The map of a migration: for each old URL, its place in the new list and what is at stake.

use std::cmp::Reverse;

use hashbrown::{HashMap, HashSet};

use crate::error::Result;
use crate::judge::proof::Scope;
use crate::judge::proof::census::{self, Known};
use crate::judge::proof::enough::MIN_WITNESSES;
use crate::judge::proof::live::{Listing, LivePage, LivePages, LiveWriter};
use crate::judge::symptoms::{Guess, Old, find_successors};
use crate::lists::Listed;
use crate::model::Seconds;
use crate::redirects::rules::Hold;
use crate::store::tally::Subject;
use crate::url::normalize::{Address, Differences, escapes};

#[derive(Debug, Clone)]
pub struct OldUrl {
    pub old: String,
    pub new: Option<Guess>,
    pub hold: Option<Hold>,
    pub landings: u64,
    /// How many other sites are known to link to it.
    pub other_sites: usize,
    pub hits: u64,
}

#[derive(Debug, Clone, Default)]
pub struct Map {
    /// By what would be lost.
    pub rows: Vec<OldUrl>,
    /// Old URLs that are in the new list as they are.
    pub kept: usize,
    /// Those that the new site already redirects, or answers with 410.
    pub handled: usize,
}

impl OldUrl {
    pub fn is_sure(&self) -> bool {
        self.new.is_some() && self.hold.is_none()
    }
}

/// A page of a list, without its host: the new site is often still on another.
struct ListedPage<'a> {
    key: String,
    path: String,
    title: &'a str,
}

fn pages<'a>(list: &'a [Listed], scope: &Scope) -> Vec<ListedPage<'a>> {
    let (rules, mut seen) = (scope.options.rules, HashSet::new());
    let page = |listed: &'a Listed| {
        let target = escapes::encode(&Address::parse(listed.url.as_bytes()).target);
        let path = rules.run(&target, Differences::TAGS).0;
        ListedPage { key: rules.key(&path).0.into_owned(), path, title: &listed.title }
    };
    let is_judged = |page: &ListedPage| {
        (scope.options.assets || !rules.is_static_target(&page.path))
            && !scope.options.ignore.is_match(&page.path)
    };
    list.iter().map(page).filter(|page| is_judged(page) && seen.insert(page.path.clone())).collect()
}

/// `site` is the one of the logs that the lists are about.
pub fn map(old_list: &[Listed], new_list: &[Listed], site: usize, scope: &Scope) -> Result<Map> {
    let (mut olds, news) = (pages(old_list, scope), pages(new_list, scope));
    let known = census::of(site, scope)?;
    let new_by_key: HashMap<&str, &ListedPage> =
        news.iter().rev().map(|page| (&*page.key, page)).collect();
    let listed: HashSet<String> = olds.iter().map(|page| page.key.clone()).collect();
    let has_happened = has_happened(&known, &new_by_key);
    let only_in_logs = known.iter().filter(|(key, page)| {
        !listed.contains(*key)
            && !new_by_key.contains_key(&***key)
            && is_old(key, page, has_happened)
    });
    olds.extend(only_in_logs.map(|(key, page)| ListedPage {
        key: key.clone(),
        path: page.path.clone(),
        title: "",
    }));
    olds.sort_unstable_by(|a, b| a.path.cmp(&b.path));

    let listing = |key: &str| match known.get(key).filter(|page| page.live.is_some()) {
        _ if listed.contains(key) => Listing::Kept,
        Some(_) if listed.is_empty() && has_happened => Listing::Unknown,
        Some(_) if listed.is_empty() => Listing::Kept,
        _ => Listing::New,
    };
    let pool = pool(&news, site, &known, listing, scope)?;
    let (same, gone): (Vec<_>, Vec<_>) =
        olds.iter().partition(|page| new_by_key.contains_key(&*page.key));
    let is_listed = |new: &Guess| new_by_key.contains_key(&*new.key);
    let subjects = gone.iter().map(|ListedPage { key, path, title }| {
        let dead = known.get(key).and_then(|page| page.dead.as_deref());
        let old = dead.map(|dead| Old::of(dead, scope.options.rules)).unwrap_or_default();
        Old {
            site,
            key,
            path,
            title,
            was_page: true,
            is_back: false,
            redirected_to: old.redirected_to.clone().filter(is_listed),
            ..old
        }
    });
    let counts = HashMap::from([(site, news.len() as u64)]);
    let guesses = find_successors(&Vec::from_iter(subjects), &pool, &counts, scope)?;

    let new_paths: HashSet<&str> = news.iter().map(|page| &*page.path).collect();
    let (kept, respelled): (Vec<&ListedPage>, Vec<_>) =
        same.into_iter().partition(|page| new_paths.contains(&*page.path));
    let respelled =
        respelled.into_iter().map(|page| (page, Some(respelling(new_by_key[&*page.key]))));
    let row = |(page, new): (&ListedPage, Option<Guess>)| {
        let facts = known.get(&page.key);
        let hits = facts.map_or(0, |facts| facts.demand.hits);
        let takes_posts =
            scope.posts.is_in_use(&scope.sites.all[site], &page.path, Seconds::MIN, hits.max(1));
        let new = new
            .filter(|new| !new.is_hunch)
            .map(|new| Guess { path: new_by_key[&*new.key].path.clone(), ..new });
        OldUrl {
            old: page.path.clone(),
            hold: new.as_ref().and_then(|new| Hold::of_listed(&page.path, new, takes_posts)),
            new,
            landings: facts.map_or(0, |facts| facts.demand.landings),
            other_sites: facts.map_or(0, |facts| facts.other_sites),
            hits,
        }
    };
    let mut rows = Vec::from_iter(gone.iter().copied().zip(guesses).chain(respelled).map(row));
    rows.sort_by_cached_key(|row| {
        (Reverse((row.landings, row.other_sites, row.hits)), row.old.clone())
    });
    Ok(Map { rows, kept: kept.len(), handled: 0 })
}

/// Whether the logs reach past the move: most pages that the new list lacks are dead in them.
fn has_happened(known: &HashMap<String, Known>, new: &HashMap<&str, &ListedPage>) -> bool {
    let lacking = known.iter().filter(|(key, page)| {
        page.live.is_some() && !new.contains_key(&***key) && !key.contains('?')
    });
    let hits = |is_dead| {
        lacking
            .clone()
            .filter(|it| it.1.dead.is_some() == is_dead)
            .map(|it| it.1.demand.hits)
            .sum::<u64>()
    };
    hits(true) > hits(false)
}

/// Whether a page that only the logs know belongs in the map.
fn is_old(key: &str, page: &Known, has_happened: bool) -> bool {
    let demand = &page.demand;
    let is_page = match page.live {
        Some(_) => page.is_wanted(key),
        None => demand.landers.count() >= MIN_WITNESSES,
    };
    is_page && demand.witnesses.count() >= MIN_WITNESSES && (page.dead.is_some() || !has_happened)
}

/// The new list, with what the logs know of each page.
fn pool<'a>(
    news: &[ListedPage],
    site: usize,
    known: &HashMap<String, Known>,
    listing: impl Fn(&str) -> Listing,
    scope: &Scope<'a>,
) -> Result<LivePages<'a>> {
    let (mut pool, mut seen) = (LiveWriter::default(), HashSet::new());
    for ListedPage { key, path, title } in news.iter().filter(|page| seen.insert(&page.key)) {
        let facts = known.get(key).filter(|page| page.dead.is_none());
        let (live, size) =
            facts.map(|it| (it.live.unwrap_or_default(), it.size)).unwrap_or_default();
        let listing = listing(key);
        let page =
            LivePage { site, key, url: path, live, size, title, listing, has_one_path: false };
        let id = scope.tally.page_id(Subject::Form, &scope.sites.all[site].name, key);
        pool.add(id, &page, scope.tally)?;
    }
    LivePages::new(vec![pool], scope.tally)
}

fn respelling(new: &ListedPage) -> Guess {
    Guess::plain(new.key.clone(), new.path.clone(), "the same page, written another way", true)
}
