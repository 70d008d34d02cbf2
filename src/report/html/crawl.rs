//! What crawlers do on the site, and the live pages that search answers for.

use serde::Serialize;

use super::chart::Chart;
use super::room::Room;
use super::text::{self, Html, prose};
use crate::crawl::{By, Crawl, Line, LivePage, Overview, kind_of};
use crate::judge::proof::series::series;
use crate::lists::crawlers::{Crawler, Purpose};
use crate::model::{DAY, Seconds};
use crate::report::wording::crawl as wording;
use crate::url::mask::secrets;
use crate::words::number;

/// `slugwatch crawl` has the rest.
const MAX_LINES: usize = 50;
const MAX_EXAMPLES: usize = 50;

pub struct Section {
    pub headline: String,
    pub trust: String,
    pub charts: Vec<Chart>,
    pub tables: Vec<Table>,
    pub blocks: Vec<(&'static str, Vec<Note>)>,
}

pub struct Table {
    pub headings: Vec<&'static str>,
    /// Each with its name, and its figures with the values that they are sorted by.
    pub rows: Vec<(Html, Vec<(String, f64)>)>,
    pub omitted: usize,
}

pub struct Note {
    pub text: Html,
    pub examples: Vec<(Html, String)>,
}

/// `None` if no crawler came.
pub fn section(crawl: &Crawl, period: (Seconds, Seconds)) -> Option<Section> {
    let overview = crawl.overview.as_ref().filter(|_| crawl.hits() > 0)?;
    let mut room = Room::megabytes(1);
    let mut note = |note: wording::Note| {
        let examples = note.examples.into_iter().take(MAX_EXAMPLES);
        let examples = examples.map(|(url, facts)| (text::url(&url), facts));
        Note { text: prose(&note.text), examples: room.take(examples, 1, |it| it.0.len()) }
    };
    let blocks = wording::blocks(overview).into_iter();
    Some(Section {
        headline: format!(
            "Crawlers made {} of all requests.",
            wording::percent(crawl.hits(), crawl.input.requests)
        ),
        trust: wording::trust(crawl),
        charts: charts(overview, period),
        tables: [By::Crawler, By::Section].map(|by| table(by, crawl)).into(),
        blocks: blocks
            .map(|it| (it.title, it.notes.into_iter().map(&mut note).collect()))
            .collect(),
    })
}

fn charts(overview: &Overview, period: (Seconds, Seconds)) -> Vec<Chart> {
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
        [("good", "served"), ("old", "redirected"), ("bad", "not found"), ("warn", "failed")];
    let answers =
        (0..).zip(answers).map(|(at, it)| (it.0, it.1, daily(Purpose::Search, at..at + 1)));
    let charts = [("Crawlers' hits", kinds), ("Search crawlers' hits", answers.collect())];
    charts
        .into_iter()
        .filter_map(|(title, layers)| Chart::new(title, layers, DAY, period))
        .collect()
}

fn table(by: By, crawl: &Crawl) -> Table {
    let row = |Line { key, counts }: &Line| {
        let share = |at: usize| {
            let part = counts.answers[at];
            (wording::percent(part, counts.hits), part as f64 / counts.hits as f64)
        };
        let change = crawl.periods.map(|it| it.rates(counts.periods));
        let change = change.map(|it| (wording::change(it), it[1] / it[0].max(f64::EPSILON)));
        let figures = [counts.hits, counts.urls].map(|it| (number(it), it as f64));
        let name = match by {
            By::Crawler => {
                let verified = if counts.verified > 0 { ", verified" } else { "" };
                prose(&format!("{key} ({}{verified})", kind_of(Crawler::named(key))))
            }
            _ => text::url(key),
        };
        (name, figures.into_iter().chain([share(0), share(2)]).chain(change).collect())
    };
    let first = if by == By::Crawler { "Crawler" } else { "Section" };
    let trend = crawl.periods.map(|_| "Last 7 days");
    let lines = crawl.table(by);
    Table {
        headings: [first, "Hits", "URLs", "Served", "404"].into_iter().chain(trend).collect(),
        rows: lines.iter().take(MAX_LINES).map(row).collect(),
        omitted: lines.len().saturating_sub(MAX_LINES),
    }
}

#[derive(Default, Serialize)]
pub struct Live {
    /// Each with its site, its URL, its hits and the date of its last crawl.
    pub pages: Vec<(String, String, u64, String)>,
    omitted: usize,
}

impl Live {
    pub fn of(crawl: &Crawl) -> Live {
        let Some(Overview { coverage, .. }) = &crawl.overview else { return Live::default() };
        let page = |LivePage { site, url, hits, last_crawl }: &LivePage| {
            let date = last_crawl.map(|time| time.date()).unwrap_or_default();
            (site.clone().unwrap_or_default(), secrets(url), *hits, date)
        };
        // In the page's data, a `<` takes six bytes.
        let size =
            |it: &(String, String, _, _)| it.0.len() + it.1.len() + 5 * it.1.matches('<').count();
        let pages = Room::megabytes(1).take_data(coverage.live.iter().map(page), size);
        Live { omitted: coverage.live_pages - pages.len(), pages }
    }
}
