//! `slugwatch crawl` in JSON. Fields may be added, but never renamed or removed.

use std::collections::BTreeMap;

use serde::{Serialize, Serializer};

use super::object::{SCHEMA, object};
use super::report::Input;
use crate::crawl::{self, Assistant, By, Listed, Periods, Top, kind_of};
use crate::lists::crawlers::Crawler;
use crate::model::{Seconds, Time};
use crate::report::wording::crawl as wording;

object!(Crawl<'a> of (crawl: &'a crawl::Crawl) {
    schema: u32 = SCHEMA,
    input: Input<'a> = Input::of(&crawl.input),
    hits: u64 = crawl.hits(),
    false_claims: BTreeMap<&'a str, u64> = crawl.false_claims.iter().copied().collect(),
    periods: Option<[Period; 2]> = crawl.periods.map(|it| [0, 1].map(|at| Period::of(&it, at))),
    changes: Vec<String> = crawl.changes.iter().map(wording::large_change).collect(),
    rows: Rows<'a> = Rows(crawl),
    #[serde(flatten)]
    overview: Option<Overview<'a>> = crawl.overview.as_ref().map(Overview::of),
});

#[derive(Serialize)]
struct Period {
    since: Time,
    until: Time,
    days: f64,
}

fn rounded(value: f64) -> f64 {
    (value * 100.0).round() / 100.0
}

impl Period {
    fn of(periods: &Periods, at: usize) -> Period {
        let window = periods.windows[at];
        Period {
            since: Time(window.since),
            until: Time(window.until),
            days: rounded(periods.days[at]),
        }
    }
}

/// The lines of all tables. They are made as they are written, since there may be millions.
struct Rows<'a>(&'a crawl::Crawl);

impl Serialize for Rows<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let rows = self.0.tables.iter().flat_map(|table| {
            table.lines.iter().map(|line| {
                Row::of(table.by, line, self.0.periods.map(|it| it.rates(line.counts.periods)))
            })
        });
        serializer.collect_seq(rows)
    }
}

object!(Row<'a> of (by: By, line: &'a crawl::Line, rates: Option<[f64; 2]>) {
    by: By = by,
    key: &'a str = &line.key,
    kind: Option<&'a str> = (by == By::Crawler).then(|| kind_of(Crawler::named(&line.key))),
    hits: u64 = line.counts.hits,
    urls: u64 = line.counts.urls,
    ok: u64 = line.counts.answers[0],
    redirected: u64 = line.counts.answers[1],
    not_found: u64 = line.counts.answers[2],
    failed: u64 = line.counts.answers[3],
    first: Option<Time> = line.counts.times()[0],
    last: Option<Time> = line.counts.times()[1],
    verified: u64 = line.counts.verified,
    before: Option<f64> = rates.map(|it| rounded(it[0])),
    after: Option<f64> = rates.map(|it| rounded(it[1])),
});

object!(Overview<'a> of (overview: &'a crawl::Overview) {
    remarks: Vec<String> = overview.remarks.iter().map(|it| wording::remark(it).text).collect(),
    crawlers: Vec<Habits<'a>> = overview.habits.iter().map(Habits::of).collect(),
    assistants: &'a [Assistant] = &overview.assistants,
    not_crawled: Option<NotCrawled<'a>> =
        overview.coverage.has_search.then(|| NotCrawled::of(&overview.coverage)),
});

object!(Habits<'a> of (habits: &'a crawl::Habits) {
    name: &'a str = habits.crawler.name(),
    sections: Vec<Section<'a>> = habits.sections.iter().map(Section::of).collect(),
    not_found: &'a Top = &habits.not_found,
    forbidden: Option<&'a Top> = habits.forbidden.as_ref(),
});

object!(Section<'a> of (section: &'a (String, u64)) {
    section: &'a str = &section.0,
    hits: u64 = section.1,
});

object!(NotCrawled<'a> of (coverage: &'a crawl::Coverage) {
    used: &'a Top = &coverage.unreached,
    sitemap: Option<&'a Listed> = coverage.listed.as_ref(),
    new_pages: usize = coverage.waits.len() + coverage.waiting as usize,
    waiting: u64 = coverage.waiting,
    median_wait: Option<Seconds> = coverage.waits.get(coverage.waits.len() / 2).copied(),
});
