//! One dead path that is asked for under many queries is one page to decide on.

use hashbrown::{HashMap, HashSet};

use crate::error::Result;
use crate::judge::proof::Scope;
use crate::judge::proof::dead::{Dead, Past};
use crate::judge::proof::history::{History, State};
use crate::judge::proof::live::LivePages;
use crate::model::Answer;
use crate::store::tally::{Answers, Cell, Form, Link, Links, Name, Page};
use crate::url::normalize::parts::{path_of, split_query};

const MIN_QUERIES: u64 = 10;

/// A site and a path.
type Place = (usize, String);

/// For each path, the never-live queries that had a link or a search crawler.
#[derive(Debug, Default)]
pub struct Queries(HashMap<Place, u64>);

impl Queries {
    pub fn add(&mut self, site: usize, key: &str) {
        if let (path, Some(_)) = split_query(key) {
            *self.0.entry((site, path.to_owned())).or_default() += 1;
        }
    }

    pub fn merge(&mut self, other: Queries) {
        other.0.into_iter().for_each(|(place, more)| *self.0.entry(place).or_default() += more);
    }

    /// Replaces the never-live queries of a path by the path, unless it serves anything.
    pub fn fold(self, mut dead: Vec<Dead>, live: &LivePages, scope: &Scope) -> Result<Vec<Dead>> {
        let many = self.0.iter().filter(|&(_, &queries)| queries >= MIN_QUERIES);
        let mut paths: HashSet<Place> = many.map(|(place, _)| place.clone()).collect();
        if !paths.is_empty() {
            let served = live.fold(HashSet::new, |served, page| {
                served.extend(paths.get(&(page.site, path_of(page.key).to_owned())).cloned());
            })?;
            served.iter().flatten().for_each(|place: &Place| _ = paths.remove(place));
        }
        for dead in dead.iter().filter(|dead| dead.live.is_some()) {
            paths.remove(&(dead.site, path_of(&dead.key).to_owned()));
        }
        let broken = dead.iter().filter(|dead| dead.state() == Some(State::Open));
        let broken: HashSet<_> = broken.map(|dead| (dead.site, dead.key.clone())).collect();
        dead.retain(|dead| {
            let (path, query) = split_query(&dead.key);
            let follows_path = query.is_some() && broken.contains(&(dead.site, path.to_owned()));
            !matches!(dead.past, Past::NeverLive)
                || !follows_path && !paths.contains(&(dead.site, path.to_owned()))
        });
        dead.extend(whole_paths(&paths, live, scope)?);
        Ok(dead)
    }
}

/// All that the queries of one path got.
#[derive(Default)]
struct Family {
    pages: u64,
    /// The first of their paths, as it was spelled.
    spelling: Option<String>,
    cells: Vec<Cell>,
    links: Vec<Link<'static>>,
}

fn whole_paths(paths: &HashSet<Place>, live: &LivePages, scope: &Scope) -> Result<Vec<Dead>> {
    if paths.is_empty() {
        return Ok(Vec::new());
    }
    type Families<'a> = HashMap<&'a Place, Family>;
    let place =
        |site: &str, key: &str| paths.get(&(scope.sites.index(site)?, path_of(key).to_owned()));
    let any_site = HashSet::<&str>::from_iter(paths.iter().map(|(_, path)| &**path));
    let is_wanted = |name: &Name| any_site.contains(path_of(name.key()));
    let shares = scope.gather(
        (Answers::GONE, is_wanted),
        Links::Faulty,
        |families: &mut Families, page| {
            let place = place(page.site, page.key).filter(|_| !scope.options.ignores(page));
            let Some(place) = place else { return };
            let links = page.forms.iter().flat_map(|form| &form.links);
            families.entry(place).or_default().merge(Family {
                pages: 1,
                spelling: Some(path_of(page.forms[0].url).to_owned()),
                cells: page.cells().filter(|cell| cell.answer() == Answer::Gone).cloned().collect(),
                links: links.cloned().map(Link::into_owned).collect(),
            });
        },
    )?;
    let mut families = Families::new();
    for (place, part) in shares.into_iter().flatten() {
        families.entry(place).or_default().merge(part);
    }
    let describe = |((site, key), family): (&Place, Family)| {
        let url = family.spelling.as_deref().unwrap_or(key);
        let mut form = Form { url, cells: family.cells, links: family.links, ..Form::default() };
        form.regroup();
        let page = Page { key, forms: vec![form], ..Page::default() };
        let dead =
            Dead::new(&page, *site, &History::of(page.cells()), Past::NeverLive, live, scope);
        Dead { queries: family.pages, ..dead }
    };
    Ok(families.into_iter().map(describe).collect())
}

impl Family {
    fn merge(&mut self, mut other: Family) {
        self.pages += other.pages;
        self.spelling = self.spelling.take().into_iter().chain(other.spelling).min();
        self.cells.append(&mut other.cells);
        self.links.append(&mut other.links);
    }
}
