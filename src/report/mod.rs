//! Words and layouts. What is for people is worded once, as a `Document`, which `text`, `markdown`
//! and `html` lay out. Reports render; they never decide.

pub mod alert;
mod chart;
mod chat;
pub mod crawl;
mod csv;
mod digest;
mod document;
pub mod explain;
mod glance;
mod html;
pub mod json;
pub mod map;
mod markdown;
pub mod overview;
mod prometheus;
pub mod sql;
mod terminal;
mod text;
pub mod verify;
mod wording;

use std::io::{self, Write};
use std::path::Path;

pub use chat::Chat;
pub use terminal::Terminal;

use crate::check::inspect::Progress;
use crate::check::verify::Verification;
use crate::crawl::Crawl;
use crate::judge::advice::Advice;
use crate::judge::symptoms::Symptoms;
use crate::store::scan::Outcome;
use crate::url::normalize::Rules;
use digest::Digest;
use document::Document;

/// A screen's worth of entries.
const TOP: usize = 10;

/// What [`analyze`](crate::analyze) found.
#[derive(Debug, Clone)]
pub struct Report(pub(crate) Contents);

impl Report {
    /// Writes the JSON report, whose fields are stable from release to release.
    pub fn write_json(&self, out: impl Write) -> io::Result<()> {
        json::write_report(&self.0, out)
    }

    /// How many requests were counted.
    pub fn requests(&self) -> u64 {
        self.0.findings.input.requests
    }

    /// False if an input was damaged or unreadable. What could be read of it is in the report.
    pub fn is_complete(&self) -> bool {
        self.0.errors().next().is_none()
    }
}

#[derive(Debug, Clone, Default)]
pub struct Contents {
    pub files: Vec<Outcome>,
    pub findings: Symptoms,
    pub advice: Advice,
    /// Requests may be missing. Worth a mail even on a quiet night.
    pub warnings: Vec<String>,
    /// How the logs were taken. Worth saying only beside findings.
    pub advisories: Vec<String>,
    pub story: Option<Story>,
    /// Only for the HTML page.
    pub crawl: Option<Crawl>,
}

/// How far the mending has got. Only the HTML page tells it.
#[derive(Debug, Clone)]
pub enum Story {
    OfLogs(Progress),
    OfMap(Verification),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Format {
    Text,
    Json,
    Csv,
    Markdown,
    Html,
    Prometheus,
}

impl Format {
    /// Of its files, the usual one first.
    pub fn endings(self) -> &'static [&'static str] {
        match self {
            Format::Text => &["txt", "text"],
            Format::Json => &["json"],
            Format::Csv => &["csv"],
            Format::Markdown => &["md", "markdown"],
            Format::Html => &["html", "htm"],
            Format::Prometheus => &["prom"],
        }
    }

    pub fn of_file(path: &Path) -> Option<Format> {
        use Format::*;
        let ending = path.extension()?.to_str()?.to_ascii_lowercase();
        [Text, Json, Csv, Markdown, Html, Prometheus]
            .into_iter()
            .find(|it| it.endings().contains(&&*ending))
    }

    /// How many fixes it is sure to show.
    pub fn most_fixes(self, rows: Rows) -> usize {
        if self.is_for_people() { rows.limit(TOP, usize::MAX).max(1) } else { usize::MAX }
    }

    /// Whether it has room for warnings.
    pub fn is_for_people(self) -> bool {
        matches!(self, Format::Text | Format::Markdown | Format::Html)
    }
}

/// How much the reports for people show.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Rows {
    /// As many as suit the format.
    Default,
    Top(usize),
    /// Every row, and what is fine too.
    All,
}

impl Rows {
    /// For a format that shows `usual` entries, and never more than `most`.
    fn limit(self, usual: usize, most: usize) -> usize {
        match self {
            Rows::Default => usual,
            Rows::Top(top) => top.min(most),
            Rows::All => most,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Style<'a> {
    pub rows: Rows,
    /// For a mail: a subject, and nothing but what is to be done.
    pub is_news: bool,
    /// Its name in a config of several, for the subject and for gauges.
    pub site: Option<&'a str>,
    /// Its page lies beside the overview of several sites.
    pub has_overview: bool,
    pub terminal: Terminal,
    /// The inputs as they would be typed again, for the commands that a report suggests.
    pub inputs: &'a str,
    pub rules: &'a Rules,
}

impl<'a> Style<'a> {
    /// For a file, with no commands to suggest.
    pub fn new(rows: Rows, rules: &'a Rules) -> Style<'a> {
        Style {
            rows,
            is_news: false,
            has_overview: false,
            site: None,
            terminal: Terminal::default(),
            inputs: "",
            rules,
        }
    }
}

impl Contents {
    /// Each damaged or unreadable input, with the cause.
    pub fn errors(&self) -> impl Iterator<Item = String> {
        self.files.iter().filter_map(Outcome::problem)
    }

    pub fn write(&self, format: Format, style: &Style, mut out: impl Write) -> io::Result<()> {
        match format {
            Format::Text | Format::Markdown => Digest::new(self, style, TOP, usize::MAX)
                .document()
                .write(format, style.terminal, &mut out),
            Format::Html => html::write(self, style, out),
            Format::Json => json::write_report(self, out),
            Format::Csv => csv::write(&self.findings, out),
            Format::Prometheus => prometheus::write(self, style.site, out),
        }
    }
}

impl Document {
    /// In a format for people.
    pub fn write(&self, format: Format, terminal: Terminal, out: &mut dyn Write) -> io::Result<()> {
        let text = match format {
            Format::Markdown => markdown::render(self),
            Format::Html => html::document::render(self)?,
            _ => text::render(self, terminal),
        };
        out.write_all(text.as_bytes())
    }
}
