//! What each crawler does: when it comes, what it takes, what it misses and what it may not have.

use std::cmp::Reverse;

use hashbrown::HashMap;

use super::table::{Line, outcome, placed, section};
use super::top::Top;
use crate::judge::proof::Scope;
use crate::judge::proof::crawled::{Url, Urls};
use crate::lists::crawlers::Crawler;
use crate::model::{Answer, Time, day};
use crate::store::tally::Row;

/// Of the sections that a crawler takes, so many are named.
const MAX_SECTIONS: usize = 10;

#[derive(Debug, Clone, Default)]
pub struct Habits {
    pub crawler: Crawler,
    /// By day since 1970, the hits of each outcome.
    pub days: HashMap<i64, [u64; 4]>,
    /// By the hits that were served, the busiest first.
    pub sections: Vec<(String, u64)>,
    pub not_found: Top,
    /// What robots.txt forbids it. `None` if none was given.
    pub forbidden: Option<Top>,
}

/// One thread's part.
#[derive(Default)]
pub(super) struct AllHabits(HashMap<Crawler, (Habits, HashMap<String, u64>)>);

impl AllHabits {
    pub fn add(&mut self, urls: Urls, scope: &Scope) {
        for url in urls.iter().filter(|url| !url.crawls.is_empty()) {
            let mut rows = url.crawls.to_vec();
            rows.sort_unstable_by_key(|row| row.crawler.claimed());
            for same in rows.chunk_by(|a, b| a.crawler.claimed() == b.crawler.claimed()) {
                self.add_url(&url, same, scope);
            }
        }
    }

    /// `rows` are of one crawler.
    fn add_url(&mut self, url: &Url, rows: &[Row], scope: &Scope) {
        let crawler = rows[0].crawler.claimed();
        let (own, sections) = self.0.entry(crawler).or_default();
        for row in rows {
            own.days.entry(day(row.time())).or_default()[outcome(row)] += row.hits();
        }
        if url.url.is_empty() {
            return;
        }
        let with = |answer| rows.iter().filter(move |row| row.answer() == answer);
        if let served @ 1.. = with(Answer::Live).map(Row::hits).sum::<u64>() {
            let section = placed(url.site, section(url.url), &scope.sites);
            *sections.entry_ref(&*section).or_default() += served;
        }
        let add = |top: &mut Top, rows: &mut dyn Iterator<Item = &Row>| {
            let (hits, last) =
                rows.fold((0, 0), |sum, it| (sum.0 + it.hits(), it.time().max(sum.1)));
            if hits > 0 {
                top.add(placed(url.site, url.url, &scope.sites).into(), hits, Some(Time(last)));
            }
        };
        // A site may do without robots.txt and the like.
        let is_judged = || {
            !scope.options.known.is_conventional(url.key)
                && !scope.options.ignores_urls(url.key, [].into_iter())
        };
        if with(Answer::Gone).next().is_some() && is_judged() {
            add(&mut own.not_found, &mut with(Answer::Gone));
        }
        if let Some(robots) = scope.options.robots {
            let forbidden = own.forbidden.get_or_insert_default();
            if !robots.allows_for(crawler.name(), url.url) {
                add(forbidden, &mut rows.iter());
            }
        }
    }

    /// One for each of `lines`.
    pub fn finish(mut shares: Vec<AllHabits>, lines: &[Line]) -> Vec<Habits> {
        let of = |line: &Line| {
            let crawler = Crawler::named(&line.key);
            let (mut all, mut sections) = (Habits::default(), HashMap::<String, u64>::new());
            for (own, served) in shares.iter_mut().filter_map(|share| share.0.remove(&crawler)) {
                served.into_iter().for_each(|(it, hits)| *sections.entry(it).or_default() += hits);
                for (day, hits) in own.days {
                    let sum = all.days.entry(day).or_default();
                    *sum = [0, 1, 2, 3].map(|at| sum[at] + hits[at]);
                }
                all.not_found.merge(own.not_found);
                own.forbidden
                    .into_iter()
                    .for_each(|it| all.forbidden.get_or_insert_default().merge(it));
            }
            all.forbidden.iter_mut().chain([&mut all.not_found]).for_each(Top::finish);
            let mut sections = Vec::from_iter(sections);
            sections.sort_unstable_by(|a, b| (Reverse(a.1), &a.0).cmp(&(Reverse(b.1), &b.0)));
            sections.truncate(MAX_SECTIONS);
            Habits { crawler, sections, ..all }
        };
        lines.iter().map(of).collect()
    }
}
