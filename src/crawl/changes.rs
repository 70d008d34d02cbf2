//! The large changes between two periods, and where each happened.

use hashbrown::HashMap;

use super::periods::Periods;
use super::table::{By, placed, section};
use crate::judge::proof::crawled::Urls;
use crate::judge::proof::sites::Sites;
use crate::lists::crawlers::Crawler;

/// A large change is this share of its own rate, and of that of all crawlers...
const OF_ITSELF: f64 = 0.25;
const OF_ALL: f64 = 0.03;
/// ...and this many times what chance would give.
const DEVIATIONS: f64 = 4.0;
/// A section or a crawler is named if it has this share of a change.
const MIN_PART: f64 = 0.15;
const MAX_PARTS: usize = 3;
/// Of the changes by crawler, by answer and by section, so many each are told.
const MAX_CHANGES: usize = 4;
/// Strangers choose the sections. The hits of further ones count in the sums, and have no place.
const MAX_SECTIONS: usize = 20_000;

#[derive(Debug, Clone)]
pub struct Change {
    pub by: By,
    pub key: String,
    /// Hits a day, before and after.
    pub rates: [f64; 2],
    /// Those with the largest parts in it, and each one's own change.
    pub sections: Vec<(String, f64)>,
    pub crawlers: Vec<(String, f64)>,
}

/// One thread's part: the hits of each period, by section, crawler and status.
#[derive(Default)]
pub(super) struct Places(HashMap<String, HashMap<(Crawler, u16), [u64; 2]>>);

/// A section, a crawler and a status, with their hits.
type Cell = ([String; 3], [u64; 2]);
const WAYS: [By; 3] = [By::Section, By::Crawler, By::Answer];
/// Their places in a cell, and in `WAYS`.
const SECTION: usize = 0;
const CRAWLER: usize = 1;
const ANSWER: usize = 2;

impl Places {
    pub fn add(&mut self, urls: Urls, periods: &Periods, sites: &Sites) {
        for url in urls.iter().filter(|url| !url.crawls.is_empty()) {
            let name = placed(url.site, section(url.url), sites);
            let has_room = self.0.len() < MAX_SECTIONS || self.0.contains_key(&*name);
            let own = self.0.entry_ref(if has_room { &*name } else { "" }).or_default();
            for row in url.crawls {
                let period =
                    periods.windows.iter().position(|it| it.overlaps(row.time(), row.time()));
                period.inspect(|&at| {
                    own.entry((row.crawler.claimed(), row.status)).or_default()[at] += row.hits()
                });
            }
        }
    }

    pub fn changes(shares: Vec<Places>, periods: &Periods) -> Vec<Change> {
        let cells = shares.into_iter().flat_map(|share| share.0).flat_map(|(section, own)| {
            own.into_iter().map(move |((crawler, status), hits)| {
                ([section.clone(), crawler.name().into(), status.to_string()], hits)
            })
        });
        let cells = Vec::<Cell>::from_iter(cells);
        let all = periods.rates([0, 1].map(|at| cells.iter().map(|cell| cell.1[at]).sum()));
        let is_large = |hits: [u64; 2]| {
            let [before, after] = periods.rates(hits);
            let chance = (before / periods.days[0] + after / periods.days[1]).sqrt();
            let bars =
                [OF_ITSELF * before.max(after), OF_ALL * all[0].max(all[1]), DEVIATIONS * chance];
            bars.into_iter().all(|bar| (after - before).abs() > bar)
        };
        let of_way = |way: usize| {
            // More or fewer pages served is what the other changes already say.
            let large = sums(cells.iter(), way, periods)
                .into_iter()
                .filter(|(key, hits)| is_large(*hits) && *key != "200");
            let describe = |(key, hits)| change(way, key, hits, &cells, periods);
            Vec::from_iter(large.take(MAX_CHANGES).map(describe))
        };
        [CRAWLER, ANSWER, SECTION].into_iter().flat_map(of_way).collect()
    }
}

/// The change of `key`, with the sections and the crawlers that have most of it.
fn change(way: usize, key: &str, hits: [u64; 2], cells: &[Cell], periods: &Periods) -> Change {
    let parts = |other: usize| {
        let own = cells.iter().filter(|cell| other != way && cell.0[way] == key);
        let parts = sums(own, other, periods).into_iter();
        let parts = parts.map(|(name, own)| (name.to_owned(), growth(own, periods)));
        parts.filter(|(_, own)| own / growth(hits, periods) >= MIN_PART).take(MAX_PARTS).collect()
    };
    let (key, rates) = (key.to_owned(), periods.rates(hits));
    Change { by: WAYS[way], key, rates, sections: parts(SECTION), crawlers: parts(CRAWLER) }
}

fn growth(hits: [u64; 2], periods: &Periods) -> f64 {
    let [before, after] = periods.rates(hits);
    after - before
}

/// By one of `WAYS`, the largest change first.
fn sums<'a>(
    cells: impl Iterator<Item = &'a Cell>,
    way: usize,
    periods: &Periods,
) -> Vec<(&'a str, [u64; 2])> {
    let mut sums = HashMap::<&str, [u64; 2]>::new();
    for (keys, hits) in cells.filter(|(keys, _)| !keys[way].is_empty()) {
        let sum = sums.entry(&keys[way]).or_default();
        *sum = [sum[0] + hits[0], sum[1] + hits[1]];
    }
    let mut sums = Vec::from_iter(sums);
    sums.sort_by(|a, b| {
        growth(b.1, periods).abs().total_cmp(&growth(a.1, periods).abs()).then(a.0.cmp(b.0))
    });
    sums
}
