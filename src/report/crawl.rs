//! What crawlers do, as a document and as CSV.

use std::io::{self, Write};

use super::chart::Chart;
use super::document::{Document, Figure, Part, Table, about, masked};
use super::wording::crawl as wording;
use super::{Format, Rows};
use crate::crawl::{By, Crawl, Habits, Line, Overview, Periods, kind_of};
use crate::judge::proof::series::series;
use crate::lists::crawlers::{Crawler, Purpose};
use crate::model::{DAY, Time, name_of};
use crate::safe::cell;
use crate::url::mask::shortened;
use crate::words::number;

const MAX_KEY: usize = 300;
const BARS: usize = 10;
const ANSWERS: [(&str, &str); 4] =
    [("good", "served"), ("old", "redirected"), ("bad", "not found"), ("warn", "failed")];
const COUNTS: [&str; 6] = ["hits", "URLs", "ok", "moved", "404", "failed"];

/// How many rows of each kind a document has.
#[derive(Clone, Copy)]
struct Limits {
    crawlers: usize,
    sections: usize,
    examples: usize,
    /// Of a table that stands alone.
    lines: usize,
}

const ONE_SCREEN: Limits = Limits { crawlers: 10, sections: 5, examples: 2, lines: 50 };
const A_PAGE: Limits = Limits { crawlers: 50, sections: 50, examples: 50, lines: 1000 };

pub fn document(crawl: &Crawl, rows: Rows, format: Format) -> Document {
    let usual = if format == Format::Html { A_PAGE } else { ONE_SCREEN };
    let [crawlers, sections, examples, lines] =
        [usual.crawlers, usual.sections, usual.examples, usual.lines]
            .map(|it| rows.limit(it, usize::MAX));
    let mut document = Document { about: about(&crawl.input, None), ..Document::default() };
    let periods = crawl.periods.as_ref().filter(|_| crawl.overview.is_none());
    let month = periods.filter(|it| it.are_months);
    let headline =
        month.map_or_else(|| wording::headline(crawl), |it| wording::comparison(crawl, it));
    let headline = Part::Headline(String::new(), headline);
    document
        .add("", [headline].into_iter().chain(periods.map(wording::periods).map(Part::Sentence)));
    match (&crawl.overview, periods) {
        (Some(overview), _) => add_overview(
            crawl,
            overview,
            Limits { crawlers, sections, examples, lines },
            format,
            &mut document,
        ),
        (None, Some(periods)) => add_comparison(
            crawl,
            periods,
            if crawl.tables.len() > 1 { crawlers } else { lines },
            format,
            &mut document,
        ),
        (None, None) => {
            let by = crawl.tables[0].by;
            let most = if by == By::Day { rows.limit(usize::MAX, usize::MAX) } else { lines };
            document.add("", of_counts(by, crawl.table(by), most));
        }
    }
    document.add("", [Part::Footnote(wording::trust(crawl))]);
    document
}

/// The overview, as a part of the report's HTML page.
pub fn for_report(crawl: &Crawl) -> Document {
    let share = wording::percent(crawl.hits(), crawl.input.requests);
    let mut document = Document::default();
    document.add(
        "",
        [Part::Footnote(format!(
            "Crawlers made {share} of all requests. {}",
            wording::trust(crawl)
        ))],
    );
    crawl
        .overview
        .iter()
        .for_each(|it| add_overview(crawl, it, A_PAGE, Format::Html, &mut document));
    document
}

fn amount(value: u64) -> Figure {
    Figure::Text(number(value), value as f64)
}

fn share(part: u64, whole: u64) -> Figure {
    Figure::Text(wording::percent(part, whole), part as f64 / whole.max(1) as f64)
}

fn change(rates: [f64; 2]) -> Figure {
    Figure::Text(wording::change(rates), rates[1] / rates[0].max(f64::EPSILON))
}

fn counts(line: &Line) -> impl Iterator<Item = Figure> {
    [line.counts.hits, line.counts.urls].into_iter().chain(line.counts.answers).map(amount)
}

/// `None` if there are no lines.
fn table<'a>(
    by: By,
    headings: &[&str],
    lines: impl IntoIterator<Item = &'a Line>,
    most: usize,
    figures: impl Fn(&Line) -> Vec<Figure>,
) -> Option<Part> {
    let lines = Vec::from_iter(lines);
    let row = |line: &&Line| {
        let mark = if by == By::Crawler && line.counts.verified > 0 { " (verified)" } else { "" };
        (shortened(&line.key, MAX_KEY) + mark, figures(line))
    };
    let headings =
        [name_of(by)].into_iter().chain(headings.iter().map(|it| it.to_string())).collect();
    let (rows, omitted) =
        (lines.iter().take(most).map(row).collect(), lines.len().saturating_sub(most));
    (!lines.is_empty()).then_some(Part::Table(Table { headings, rows, omitted }))
}

fn of_counts(by: By, lines: &[Line], most: usize) -> Option<Part> {
    let last = (by != By::Day).then_some("last");
    table(by, &Vec::from_iter(COUNTS.into_iter().chain(last)), lines, most, |line| {
        let time = line.counts.times()[1];
        let time = Figure::Text(
            time.map_or("never".into(), |it| it.format("%F")),
            time.map_or(0.0, |it| it.0 as f64),
        );
        counts(line).chain(last.map(|_| time)).collect()
    })
}

fn add_comparison(
    crawl: &Crawl,
    periods: &Periods,
    most: usize,
    format: Format,
    document: &mut Document,
) {
    let [first, last] = [periods.windows[0].since, periods.windows[1].until - 1];
    let daily = |at: usize| {
        crawl
            .days
            .iter()
            .filter_map(|it| Some((it.counts.times()[0]?.0, it.counts.answers[at])))
            .filter(|it| (first..=last).contains(&it.0))
            .collect::<Vec<_>>()
    };
    let layers =
        (0..).zip(ANSWERS).map(|(at, (class, name))| (class, name, series(daily(at), DAY)));
    let chart = Chart::new("Crawlers' hits", layers.collect(), None, DAY, (first, last));
    document.add("", chart.filter(|_| format == Format::Html).map(Part::Chart));
    let changes = crawl.changes.iter().map(|it| Part::Sentence(masked(&wording::large_change(it))));
    let none = (crawl.changes.is_empty() && crawl.tables.len() > 1)
        .then(|| Part::Sentence("No change is large.".into()));
    document.add("What changed, and where", changes.chain(none));
    let [before, after] = match periods.are_months {
        true => periods.windows.map(|it| Time(it.since).format("%b %Y")),
        false => ["before", "after"].map(String::from),
    };
    for own in &crawl.tables {
        let lines = own.lines.iter().filter(|it| it.counts.periods != [0, 0]);
        document.add(
            &format!("By {}", name_of(own.by)),
            table(own.by, &[&before, &after, "change"], lines, most, |line| {
                let rates = periods.rates(line.counts.periods);
                rates
                    .map(|it| Figure::Text(wording::rate(it), it))
                    .into_iter()
                    .chain([change(rates)])
                    .collect()
            }),
        );
    }
}

fn add_overview(
    crawl: &Crawl,
    overview: &Overview,
    limits: Limits,
    format: Format,
    document: &mut Document,
) {
    // A page has charts in place of the bars.
    let has_charts = format == Format::Html;
    document.add("", charts(crawl, overview).into_iter().filter(|_| has_charts).map(Part::Chart));
    let headings =
        ["kind", "hits", "URLs", "ok", "404"].into_iter().chain((!has_charts).then_some("trend"));
    let headings = Vec::from_iter(headings.chain(crawl.periods.map(|_| "7 days")));
    document.add(
        "",
        table(
            By::Crawler,
            &headings,
            crawl.table(By::Crawler),
            limits.crawlers,
            |Line { key, counts }| {
                let habits = overview.habits.iter().find(|it| it.crawler.name() == key);
                let kind = Figure::Text(kind_of(Crawler::named(key)).to_owned(), 0.0);
                let [ok, not_found] = [0, 2].map(|at| share(counts.answers[at], counts.hits));
                let trend = (!has_charts).then(|| {
                    Figure::Bars(habits.map(|it| bars(it, &overview.days)).unwrap_or_default())
                });
                let figures =
                    [kind, amount(counts.hits), amount(counts.urls), ok, not_found].into_iter();
                figures
                    .chain(trend)
                    .chain(crawl.periods.map(|it| change(it.rates(counts.periods))))
                    .collect()
            },
        ),
    );
    let headings = [&["share"], &COUNTS[..]].concat();
    document.add(
        "",
        table(By::Section, &headings, crawl.table(By::Section), limits.sections, |line| {
            [share(line.counts.hits, crawl.hits())].into_iter().chain(counts(line)).collect()
        }),
    );
    // One screen has no room for these.
    let one_by_one = wording::search_crawlers(overview, crawl.table(By::Crawler));
    let one_by_one = one_by_one.into_iter().filter(|_| limits.examples > ONE_SCREEN.examples);
    for block in one_by_one.chain(wording::blocks(overview)) {
        document.add(
            &block.title,
            block.notes.into_iter().map(|note| {
                let examples = note.examples.into_iter().take(limits.examples);
                let examples =
                    Vec::from_iter(examples.map(|(url, facts)| (shortened(&url, MAX_KEY), facts)));
                let omitted = note.count.saturating_sub(examples.len());
                Part::Examples(masked(&note.text), examples, omitted)
            }),
        );
    }
}

fn charts(crawl: &Crawl, overview: &Overview) -> Vec<Chart> {
    let [first, last] = [crawl.input.first, crawl.input.last].map(|it| it.map_or(0, |it| it.0));
    let daily = |purpose, outcomes: std::ops::Range<usize>| {
        let own = overview.habits.iter().filter(|it| it.crawler.purpose() == Some(purpose));
        let days =
            own.flat_map(|it| &it.days).filter(|(day, _)| overview.days.binary_search(day).is_ok());
        series(days.map(|(day, hits)| (day * DAY, hits[outcomes.clone()].iter().sum())), DAY)
    };
    let kinds = vec![
        ("main", "search", daily(Purpose::Search, 0..4)),
        ("warn", "AI", daily(Purpose::Ai, 0..4)),
        ("old", "other", daily(Purpose::Other, 0..4)),
    ];
    let answers =
        (0..).zip(ANSWERS).map(|(at, it)| (it.0, it.1, daily(Purpose::Search, at..at + 1)));
    let charts = [("Crawlers' hits", kinds), ("Search crawlers' hits", answers.collect())];
    charts
        .into_iter()
        .filter_map(|(title, layers)| Chart::new(title, layers, None, DAY, (first, last)))
        .collect()
}

/// Its mean hits over equal runs of the days that the logs have.
fn bars(habits: &Habits, days: &[i64]) -> Vec<u64> {
    let hits = |day| habits.days.get(day).map_or(0, |hits| hits.iter().sum::<u64>());
    let runs = days.rchunks(days.len().div_ceil(BARS).max(1)).rev();
    runs.map(|run| run.iter().map(hits).sum::<u64>() * 100 / run.len() as u64).collect()
}

/// Columns may be added at the end, but never renamed or moved.
const HEADER: [&str; 14] = [
    "key",
    "hits",
    "urls",
    "ok",
    "redirected",
    "not_found",
    "failed",
    "first",
    "last",
    "verified",
    "kind",
    "by",
    "before",
    "after",
];

/// Of the overview, the table by crawler.
pub fn csv(crawl: &Crawl, out: impl Write) -> io::Result<()> {
    let mut writer = ::csv::Writer::from_writer(out);
    writer.write_record(HEADER).map_err(super::csv::io_error)?;
    let periods = crawl.periods.filter(|_| crawl.overview.is_none());
    for table in crawl.tables.iter().take(if periods.is_some() { usize::MAX } else { 1 }) {
        let by = name_of(table.by);
        for Line { key, counts } in &table.lines {
            let times =
                counts.times().map(|time| time.map(|it| it.to_string()).unwrap_or_default());
            let kind = if table.by == By::Crawler { kind_of(Crawler::named(key)) } else { "" };
            let rates = periods.map(|it| it.rates(counts.periods).map(|rate| format!("{rate:.2}")));
            let numbers = [counts.hits, counts.urls].into_iter().chain(counts.answers);
            let cells =
                [cell(key)].into_iter().chain(numbers.map(|it| it.to_string())).chain(times);
            let more = [counts.verified.to_string(), kind.to_owned(), by.clone()];
            let cells = cells.chain(more).chain(rates.unwrap_or_default());
            writer.write_record(cells).map_err(super::csv::io_error)?;
        }
    }
    writer.flush()
}
