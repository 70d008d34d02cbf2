//! Where search crawlers spend their visits on URLs that are not worth a place in an index.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeMap;

use hashbrown::HashMap;

use super::fault::NoticeKind;
use super::notice::{Extent, Item, Notice};
use super::traps::{classify, is_trap};
use crate::error::Result;
use crate::evidence::Scope;
use crate::evidence::audience::{Arrivals, Audience};
use crate::evidence::standing::Standing;
use crate::findings::gather::{Detail, Gather};
use crate::model::{Answer, Time};
use crate::normalize::escapes;
use crate::normalize::parts::path_of;
use crate::site::rule_matches;
use crate::slug::is_year;
use crate::tally::{Answers, FormId, Marks, Outline, Page, Stream, each_partition};
use crate::words::count;

/// A trap multiplies. Fewer URLs are just pages.
const MIN_URLS: u64 = 5;
const MIN_COMBINATIONS: u64 = 10;
/// As a percentage of the site's search-crawler hits. Less is not worth anyone's time.
const MIN_SHARE: f64 = 1.0;
/// Each pattern is held against every live URL, so only the busiest of a kind are.
const MAX_CHECKED: usize = 20;

/// The crawled URLs that one robots.txt pattern covers.
#[derive(Debug, Clone, Default)]
pub struct Trap {
    pub urls: u64,
    /// The first of its URLs by name.
    pub example: String,
    pub is_disallowed: bool,
    /// A page of the sitemap that the pattern would block.
    pub listed: Option<String>,
    /// `None` if it was not held against the logs.
    pub reach: Option<Reach>,
    audience: Audience,
    /// For a calendar: whether it was crawled into years that have not come.
    is_endless: bool,
}

/// What else a pattern covers.
#[derive(Debug, Clone, Default)]
pub struct Reach {
    /// The first live URL that is no part of a trap.
    pub other: Option<String>,
    /// Visits from search engines.
    pub landings: u64,
    /// Its path is a live page without any query.
    pub has_plain_page: bool,
}

type Place = (usize, NoticeKind, String);

/// By site, kind and pattern.
#[derive(Debug, Default)]
pub struct Waste(HashMap<Place, (Trap, Arrivals)>);

impl Gather for Waste {
    fn wants(outline: &Outline, scope: &Scope) -> bool {
        outline.forms.iter().any(|form| {
            let is_crawled = form.summary.is_crawled && form.summary.has(Answer::Live);
            is_crawled && classify(form.url, scope).is_some()
        })
    }

    fn add(&mut self, detail: &Detail, scope: &Scope) {
        if matches!(detail.standing, Standing::Page(..)) {
            self.add_page(detail.page, detail.site, scope);
        }
    }

    fn merge(&mut self, other: Waste, _: &Scope) {
        other
            .0
            .into_iter()
            .for_each(|(place, (trap, arrivals))| self.count(place, trap, &arrivals));
    }
}

impl Waste {
    fn add_page(&mut self, page: &Page, index: usize, scope: &Scope) {
        for form in &page.forms {
            let crawled = (form.cells.iter()).filter(|cell| {
                cell.answer() == Answer::Live && scope.sites.is_search(cell.crawler)
            });
            let Some((kind, pattern)) =
                crawled.clone().next().and_then(|_| classify(form.url, scope))
            else {
                continue;
            };
            let site = &scope.sites.all[index];
            let is_endless = kind == NoticeKind::Calendar && {
                let year = Time(site.now()).format("%Y");
                let mut numbers = form.url.split(|c: char| !c.is_ascii_digit());
                numbers.any(|number| is_year(number) && number > &*year)
            };
            let mut arrivals = Arrivals::default();
            crawled
                .flat_map(|it| it.requests.iter())
                .for_each(|row| arrivals.add(row, site, scope));
            // Each hit of a session's URL had a value of its own.
            let urls = if kind == NoticeKind::SessionParameters { arrivals.hits() } else { 1 };
            if arrivals.hits() > 0 {
                let trap =
                    Trap { urls, example: form.url.to_owned(), is_endless, ..Trap::default() };
                self.count((index, kind, pattern), trap, &arrivals);
            }
        }
    }

    fn count(&mut self, place: Place, new: Trap, more: &Arrivals) {
        let (trap, arrivals) = self.0.entry(place).or_default();
        if trap.urls == 0 || new.example < trap.example {
            trap.example = new.example;
        }
        trap.urls += new.urls;
        trap.is_endless |= new.is_endless;
        arrivals.merge(more);
    }

    pub fn notices(self, scope: &Scope) -> Result<Vec<Notice>> {
        let mut causes: BTreeMap<_, Vec<(String, Trap)>> = BTreeMap::new();
        let finish =
            |(trap, arrivals): (Trap, Arrivals)| Trap { audience: arrivals.finish(), ..trap };
        let traps = self.0.into_iter().map(|(place, trap)| (place, finish(trap)));
        for ((site, kind, pattern), trap) in traps.filter(multiplies) {
            causes.entry((site, kind)).or_default().push((pattern, trap));
        }
        // Repeated segments that answer 200 are a fault however rare: there is no end to them.
        causes.retain(|&(site, kind), traps| {
            let Extent { urls, share } = extent(traps, site, scope);
            kind == NoticeKind::RepeatedSegments || urls >= MIN_URLS && share >= MIN_SHARE
        });
        for traps in causes.values_mut() {
            traps.sort_by_cached_key(|(pattern, trap)| {
                (Reverse(trap.audience.hits), pattern.clone())
            });
        }
        let checked = causes.iter().flat_map(|(&(site, _), traps)| {
            traps.iter().take(MAX_CHECKED).map(move |(pattern, _)| (site, pattern.clone()))
        });
        let reaches = reaches(checked.collect(), scope)?;
        let describe = |((site, kind), traps): ((usize, NoticeKind), Vec<(String, Trap)>)| {
            let waste = Some(extent(&traps, site, scope));
            let items = traps.into_iter().map(|(pattern, trap)| {
                let reach = reaches.get(&(site, pattern.clone())).cloned();
                item(pattern, Trap { reach, ..trap }, scope)
            });
            Notice { waste, ..Notice::new(&scope.sites.all[site], kind, items.collect()) }
        };
        Ok(causes.into_iter().map(describe).collect())
    }
}

fn multiplies(((_, kind, pattern), trap): &(Place, Trap)) -> bool {
    match kind {
        NoticeKind::FilterCombinations => trap.urls >= MIN_COMBINATIONS,
        // An archive of past months has an end.
        NoticeKind::Calendar => {
            trap.is_endless || pattern.contains("calendar") && trap.urls >= MIN_COMBINATIONS
        }
        _ => true,
    }
}

fn extent(traps: &[(String, Trap)], site: usize, scope: &Scope) -> Extent {
    let hits: u64 = traps.iter().map(|(_, trap)| trap.audience.hits).sum();
    let all = scope.sites.all[site].search_hits.max(1);
    let urls = traps.iter().map(|(_, trap)| trap.urls).sum();
    Extent { urls, share: (hits as f64 * 1000.0 / all as f64).round() / 10.0 }
}

fn item(pattern: String, trap: Trap, scope: &Scope) -> Item {
    let is_disallowed = scope.options.robots.is_some_and(|robots| !robots.allows(&trap.example));
    let listed = scope.options.sitemap.first_match(&pattern).map(String::from);
    Item {
        url: pattern,
        hits: trap.audience.hits,
        detail: Some(format!("{}, such as {}", count(trap.urls, "URL"), trap.example)),
        audience: trap.audience.clone(),
        is_current: true,
        trap: Some(Trap { is_disallowed, listed, ..trap }),
        ..Item::default()
    }
}

/// Holds each site's patterns against all of its live URLs, static files too.
fn reaches(
    patterns: Vec<(usize, String)>,
    scope: &Scope,
) -> Result<HashMap<(usize, String), Reach>> {
    if patterns.is_empty() {
        return Ok(HashMap::new());
    }
    let (tally, window) = (scope.tally, scope.sites.window);
    let has_query = Vec::from_iter(patterns.iter().map(|(_, pattern)| pattern.contains('?')));
    let shares = each_partition(|found: &mut HashMap<usize, Reach>, partition| {
        // For each form that visitors have landed on, the patterns that cover it.
        let mut landed: HashMap<FormId, Vec<usize>> = HashMap::new();
        for name in tally.names_with(partition, Answers::LIVE)?.iter() {
            let (url, site) = (sent(name.url()), scope.sites.index(tally.site(name.head.origin)));
            let is_plain = path_of(&url).len() == url.len();
            for (at, (_, pattern)) in patterns.iter().enumerate().filter(|it| Some(it.1.0) == site)
            {
                if is_plain && has_query[at] || !rule_matches(pattern, &url) {
                    if is_plain && pattern.starts_with(&*url) && url == path_of(pattern) {
                        found.entry(at).or_default().has_plain_page = true;
                    }
                    continue;
                }
                let reach = found.entry(at).or_default();
                reach.has_plain_page |= url == path_of(pattern);
                let is_first = reach.other.as_deref().is_none_or(|first| name.url() < first);
                if is_first && (name.head.id.is_file() || !is_trap(name.url(), scope)) {
                    reach.other = Some(name.url().to_owned());
                }
                if tally.answers(name.head.id).has(Answers::LANDED) {
                    landed.entry(name.head.id).or_default().push(at);
                }
            }
        }
        let streams: &[Stream] =
            if landed.is_empty() { &[] } else { &[Stream::Pages, Stream::Files] };
        tally.rows(partition, streams, |row| {
            if row.is_landing() && window.overlaps(row.time(), row.time()) {
                for &at in landed.get(&row.form).into_iter().flatten() {
                    found.entry(at).or_default().landings += row.hits_with(Marks::HIT);
                }
            }
        })
    })?;
    let mut all = vec![Reach::default(); patterns.len()];
    shares.into_iter().flatten().for_each(|(at, reach)| all[at].merge(reach));
    Ok(patterns.into_iter().zip(all).collect())
}

/// As a crawler sends it.
fn sent(url: &str) -> Cow<'_, str> {
    if url.is_ascii() { url.into() } else { escapes::encode(url).into() }
}

impl Reach {
    fn merge(&mut self, other: Reach) {
        self.other = self.other.take().into_iter().chain(other.other).min();
        self.landings += other.landings;
        self.has_plain_page |= other.has_plain_page;
    }
}
