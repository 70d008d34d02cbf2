//! Finds and weighs the pairs of each old page.

use hashbrown::HashMap;

use super::grams::{self, Grams};
use super::name::{Name, Relation, section_pattern};
use super::old::Old;
use super::pair::{ALIKE, Pair};
use super::shortlist::{Arrival, Candidate, Kind, Shortlist};
use super::timing::{self, Death};
use super::weigh;
use crate::judge::proof::history::Span;
use crate::judge::proof::sites::Site;
use crate::url::normalize::parts::path_of;
use crate::url::slug::hyphenate;

/// The odds that a page which went was renamed rather than removed.
const RENAMED: f64 = 3.0;
/// The share of successors that were there long before, and of those that are new but came at
/// another time than the logs would have it.
const OLD_SHARE: f64 = 0.05;
const UNTIMELY_SHARE: f64 = 0.15;
/// Among more new pages than this, being new or timely singles out nothing.
const MAX_CROWD: usize = 300;
/// Pairs kept for each old page. The rest have no chance worth computing.
const MAX_PAIRS: usize = 12;
/// The log of the odds for a picture that no other live page loads, and for one that a few do.
pub const OWN_PICTURE: f64 = 9.0;
const SHARED_PICTURE: f64 = 4.0;

pub struct Search<'a> {
    pub olds: &'a [Old<'a>],
    pub old_names: &'a [Name],
    pub shortlist: Shortlist,
    sites: &'a [Site],
    arrivals: HashMap<usize, Arrivals>,
    crowding: Vec<f64>,
    /// Of the old pages, and then of the candidates.
    slugs: Vec<Grams>,
    titles: Vec<Grams>,
}

/// The candidates of one site that may be new.
#[derive(Default)]
struct Arrivals {
    new: Vec<u32>,
    unasked: usize,
    /// Those of `new` that the logs have, and the exposure at their first hit.
    born: Vec<u32>,
    births: Vec<f64>,
}

impl<'a> Search<'a> {
    pub fn new(
        olds: &'a [Old],
        old_names: &'a [Name],
        shortlist: Shortlist,
        sites: &'a [Site],
    ) -> Search<'a> {
        let candidates = &shortlist.candidates;
        let mut arrivals: HashMap<usize, Arrivals> =
            olds.iter().map(|old| (old.site, Arrivals::default())).collect();
        for (at, new) in (0..).zip(candidates) {
            let own = arrivals.entry(new.site).or_default();
            own.unasked += usize::from(new.arrival == Arrival::Unasked);
            own.new.extend((new.arrival == Arrival::New).then_some(at));
            if let Some(live) = new.live.filter(|_| new.arrival == Arrival::New) {
                own.born.push(at);
                own.births.push(sites[new.site].exposure(live.first));
            }
        }
        let crowding = |new: &Candidate| {
            let (births, pages) = (&arrivals[&new.site].births, shortlist.pages[&new.site]);
            new.live.map_or(0.0, |live| timing::crowding(live, births, pages, &sites[new.site]))
        };
        let has_pages = olds.iter().any(|old| old.was_page);
        let old_slugs = olds
            .iter()
            .zip(old_names)
            .map(|(old, name)| if old.was_page { name.slug() } else { "" });
        let slugs = old_slugs
            .chain(candidates.iter().map(|new| if has_pages { new.name.slug() } else { "" }));
        let titles =
            olds.iter().map(|old| old.title).chain(candidates.iter().map(|new| &*new.title));
        let titles = Vec::from_iter(titles.map(|title| hyphenate(title, None)));
        Search {
            crowding: candidates.iter().map(crowding).collect(),
            slugs: grams::of_all(&Vec::from_iter(slugs)),
            titles: grams::of_all(&Vec::from_iter(titles.iter().map(|title| &**title))),
            olds,
            old_names,
            shortlist,
            sites,
            arrivals,
        }
    }

    pub fn names(&self, pair: &Pair) -> [&Name; 2] {
        [&self.old_names[pair.old], &self.shortlist.candidates[pair.new].name]
    }

    /// A pair's site, its old folder and its new folder.
    pub fn folders(&self, pair: &Pair) -> (usize, &str, &str) {
        let [old, new] = self.names(pair);
        (self.olds[pair.old].site, old.folder(), new.folder())
    }

    /// Whether no live page is in the first folder of its old page.
    pub fn is_section_gone(&self, pair: &Pair) -> bool {
        let section = self.old_names[pair.old].section();
        self.shortlist.frequencies.of(self.olds[pair.old].site, Kind::Section, section) == 0
    }

    /// The best pairs of one old page.
    pub fn pairs(&self, index: usize) -> Vec<Pair> {
        let old = &self.olds[index];
        if old.is_back {
            return Vec::new();
        }
        let (site, arrivals) = (&self.sites[old.site], &self.arrivals[&old.site]);
        let death = Death::of(old, site);
        let mut options = self.shortlist.by_name[index].clone();
        if old.was_page && arrivals.new.len() <= MAX_CROWD {
            options.extend(&arrivals.new);
        } else if let Some((from, to)) = death.as_ref().map(|death| death.window(site)) {
            let place = |limit: f64| arrivals.births.partition_point(|&time| time < limit);
            let crowd = &arrivals.born[place(from)..place(to.max(from) + 1.0)];
            options.extend(if crowd.len() <= MAX_CROWD { crowd } else { &[] });
        }
        options.sort_unstable();
        options.dedup();
        let mut pairs = Vec::from_iter(
            options.into_iter().filter_map(|at| self.pair(index, at as usize, death.as_ref())),
        );
        pairs.sort_by(|a, b| b.score.total_cmp(&a.score));
        pairs.truncate(MAX_PAIRS);
        pairs.shrink_to_fit();
        pairs
    }

    fn pair(&self, index: usize, at: usize, death: Option<&Death>) -> Option<Pair> {
        let (old, name, new) =
            (&self.olds[index], &self.old_names[index], &self.shortlist.candidates[at]);
        let (site, pages) = (&self.sites[old.site], self.shortlist.pages[&old.site]);
        let lives = old.live.zip(new.live);
        // `/item?id=7` is not the page at `/item`, and a successor outlives the old page.
        if [old.key, path_of(old.key)].contains(&&*new.key)
            || lives.is_some_and(|(old, new)| new.last < old.last)
        {
            return None;
        }
        let beside = new.arrival == Arrival::Old
            && old.was_page
            && lives.is_none_or(|(old, new)| new.first < old.last);
        let may_be_new = new.arrival == Arrival::New
            || lives.is_some_and(|(old, new)| timing::may_be_early(new, old.last, site));
        let timely = death.zip(new.live).filter(|_| !beside || may_be_new);
        let timing =
            timely.map_or(0.0, |(death, live)| death.birth_density(live, site) / self.crowding[at]);
        let traffic = timely.map_or(0.0, |(death, live)| death.traffic_odds(live));
        let pictures =
            new.pictures.iter().find(|(own, _)| *own == index).map(|(_, shared)| shared.clone());
        let similarity = |all: &[Grams]| all[index].similarity(&all[self.olds.len() + at]);
        let (slugs, titles) = (similarity(&self.slugs), similarity(&self.titles));

        // Siblings look alike, so a page that was there anyway needs more than a similar name.
        let is_timely = timing * pages as f64 >= OLD_SHARE;
        let is_open = old.was_page
            && (!beside || may_be_new)
            && (new.arrival != Arrival::Old || slugs >= Some(ALIKE));
        if !is_timely && !is_open && pictures.is_none() && name.relation(&new.name).is_none() {
            return None;
        }
        let likeness = weigh::likeness(old, name, new, (slugs, titles), &self.shortlist);
        let of_pictures = pictures
            .as_ref()
            .map_or(0.0, |it| if it.sole > 0 { OWN_PICTURE } else { SHARED_PICTURE });
        let is_silent = |live: &Span| live.last < old.died;
        let presence =
            lives.map(|it| it.1).filter(is_silent).map_or(1.0, |it| timing::presence(it, site));
        let prior = presence * (timing * traffic + self.untimely_prior(old, new, timely.is_some()));
        let is_same = likeness.relation.is_some_and(|relation| relation <= Relation::SameSlug);
        Some(Pair {
            old: index,
            new: at,
            score: likeness.score + of_pictures + (RENAMED * prior).ln(),
            pattern: is_same.then(|| section_pattern(old.key, &new.key)).flatten(),
            likeness,
            pictures,
            timing,
            traffic,
            beside,
            may_be_new,
        })
    }

    /// The chance that a successor is this very candidate, before its name is looked at.
    fn untimely_prior(&self, old: &Old, new: &Candidate, has_timing: bool) -> f64 {
        let (arrivals, pages) = (&self.arrivals[&old.site], self.shortlist.pages[&old.site] as f64);
        let share = if has_timing { UNTIMELY_SHARE } else { 1.0 - OLD_SHARE };
        match new.arrival {
            _ if !old.was_page => 1.0 / pages,
            Arrival::Old => OLD_SHARE / pages,
            Arrival::New => share / arrivals.new.len() as f64,
            Arrival::Unasked => share / (arrivals.new.len() + arrivals.unasked) as f64,
        }
    }
}
