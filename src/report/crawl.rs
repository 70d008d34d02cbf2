//! `slugwatch crawl` for a terminal, and as CSV.

use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

use super::Rows;
use super::terminal::{Ink, Terminal};
use super::wording::crawl as wording;
use crate::crawl::{By, Crawl, Habits, Line, Overview, Table, kind_of};
use crate::lists::crawlers::Crawler;
use crate::model::name_of;
use crate::safe::cell;
use crate::url::mask::shortened;
use crate::words::number;

/// What fits one screen: lines of the two tables, and examples for a sentence.
const FEW_CRAWLERS: usize = 10;
const FEW_SECTIONS: usize = 5;
const FEW_EXAMPLES: usize = 2;
const TABLE_LINES: usize = 50;
const MAX_KEY: usize = 300;
const BARS: usize = 10;
const COUNTS: [&str; 6] = ["hits", "URLs", "ok", "moved", "404", "failed"];

struct Screen {
    terminal: Terminal,
    rows: Rows,
    text: String,
}

pub fn text(crawl: &Crawl, terminal: Terminal, rows: Rows) -> String {
    let mut screen = Screen { terminal, rows, text: String::new() };
    screen.line("", &wording::headline(crawl), Ink::Bold);
    match (&crawl.overview, &crawl.periods) {
        (Some(overview), _) => screen.overview(crawl, overview),
        (None, Some(periods)) => {
            screen.line("", &wording::periods(periods), Ink::Plain);
            let usual = if crawl.tables.len() > 1 { FEW_CRAWLERS } else { TABLE_LINES };
            for Table { by, lines } in &crawl.tables {
                let lines = Vec::from_iter(lines.iter().filter(|it| it.counts.periods != [0, 0]));
                screen.table(*by, &["before", "after", "change"], &lines, usual, |line| {
                    let rates = periods.rates(line.counts.periods);
                    vec![wording::rate(rates[0]), wording::rate(rates[1]), wording::change(rates)]
                });
            }
        }
        (None, None) => {
            let (Table { by, lines }, last) = (&crawl.tables[0], ["last"]);
            let usual = if *by == By::Day { usize::MAX } else { TABLE_LINES };
            let headings = [&COUNTS[..], &last[..usize::from(*by != By::Day)]].concat();
            screen.table(*by, &headings, &Vec::from_iter(lines), usual, |line| {
                let last = line.counts.times()[1].map_or("never".into(), |it| it.format("%F"));
                counts(line).into_iter().chain([last]).collect()
            });
        }
    }
    screen.text.push('\n');
    screen.line("", &wording::trust(crawl), Ink::Dim);
    screen.text
}

fn counts(line: &Line) -> Vec<String> {
    [line.counts.hits, line.counts.urls]
        .into_iter()
        .chain(line.counts.answers)
        .map(number)
        .collect()
}

impl Screen {
    fn line(&mut self, lead: &str, text: &str, ink: Ink) {
        let text = self.terminal.show(&shortened(text, 3 * MAX_KEY));
        self.text += &self.terminal.hang(lead, Ink::Dim, &text, ink);
    }

    fn overview(&mut self, crawl: &Crawl, overview: &Overview) {
        let terminal = self.terminal;
        let crawlers = Vec::from_iter(crawl.table(By::Crawler));
        let headings = ["kind", "hits", "URLs", "ok", "404", "trend", "7 days"];
        let headings = &headings[..headings.len() - usize::from(crawl.periods.is_none())];
        self.table(By::Crawler, headings, &crawlers, FEW_CRAWLERS, |Line { key, counts }| {
            let habits = overview.habits.iter().find(|it| it.crawler.name() == key);
            let share = |at: usize| wording::percent(counts.answers[at], counts.hits);
            let change = crawl.periods.map(|it| wording::change(it.rates(counts.periods)));
            vec![
                kind_of(Crawler::named(key)).to_owned(),
                number(counts.hits),
                number(counts.urls),
                share(0),
                share(2),
                habits.map(|it| terminal.sparkline(&bars(it, &overview.days))).unwrap_or_default(),
                change.unwrap_or_default(),
            ]
        });
        let (sections, all) = (Vec::from_iter(crawl.table(By::Section)), crawl.hits());
        let headings = [&["share"], &COUNTS[..]].concat();
        self.table(By::Section, &headings, &sections, FEW_SECTIONS, |line| {
            [vec![wording::percent(line.counts.hits, all)], counts(line)].concat()
        });
        for block in wording::blocks(overview) {
            self.text += &format!("\n{}\n", terminal.paint(Ink::Bold, &block.title.to_uppercase()));
            for note in &block.notes {
                self.line("  ", &note.text, Ink::Plain);
                let examples = note.examples.iter().take(self.rows.limit(FEW_EXAMPLES, usize::MAX));
                for (url, facts) in examples {
                    let joint = if facts.is_empty() { "" } else { ": " };
                    self.line("    - ", &format!("{url}{joint}{facts}"), Ink::Dim);
                }
            }
        }
    }

    /// A key that leaves no room for its figures has a line of its own.
    fn table(
        &mut self,
        by: By,
        headings: &[&str],
        lines: &[&Line],
        usual: usize,
        cells: impl Fn(&Line) -> Vec<String>,
    ) {
        if lines.is_empty() {
            return;
        }
        let terminal = self.terminal;
        let shown = lines.iter().take(self.rows.limit(usual, usize::MAX)).map(|line| {
            let is_verified = by == By::Crawler && line.counts.verified > 0;
            let mark = if is_verified { " (verified)" } else { "" };
            (terminal.show(&shortened(&line.key, MAX_KEY)) + mark, cells(line))
        });
        let head = (name_of(by).to_uppercase(), headings.iter().map(|it| it.to_string()).collect());
        let rows: Vec<(String, Vec<String>)> = [head].into_iter().chain(shown).collect();
        let width = |at: usize| rows.iter().map(|row| row.1[at].width()).max().unwrap_or(0);
        let widths = Vec::from_iter((0..headings.len()).map(|at| width(at) + 2));
        let room = terminal.width.saturating_sub(widths.iter().sum());
        let room = room.min(rows.iter().map(|row| row.0.width()).max().unwrap_or(0));
        self.text.push('\n');
        for (at, (key, cells)) in rows.iter().enumerate() {
            let pad = |width: usize, text: &str| " ".repeat(width.saturating_sub(text.width()));
            let figures = cells.iter().zip(&widths).map(|(cell, &width)| pad(width, cell) + cell);
            let figures = String::from_iter(figures);
            let key = match key.width() <= room {
                true => format!("{key}{}", pad(room, key)),
                false => terminal.hang("", Ink::Plain, key, Ink::Plain) + &pad(room, ""),
            };
            let ink = if at == 0 { Ink::Bold } else { Ink::Plain };
            self.text += &(terminal.paint(ink, &(key + figures.trim_end())) + "\n");
        }
        if let more @ 1.. = lines.len() + 1 - rows.len() {
            self.line("", &format!("and {} more (--top N, --all)", number(more as u64)), Ink::Dim);
        }
    }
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
