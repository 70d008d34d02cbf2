//! What the reports for people say, in order and with secrets masked. Text and Markdown only
//! lay it out. The HTML page does too, but has more to say about the fixes.

mod dead;
mod fixes;
mod sections;
mod summary;
mod variants;

pub use summary::is_safe_to_paste;

use super::{Contents, Rows, Style};
use crate::judge::proof::series::Series;
use crate::judge::symptoms::Findings;
use crate::model::Seconds;
use crate::url::mask::shortened;

/// A longer URL is cut; JSON and CSV have all of it.
const MAX_URL: usize = 300;
const MAX_SUBJECT: usize = 120;
const MAX_DETAIL: usize = 700;

#[derive(Debug, Default)]
pub struct Digest {
    /// What was read, and the conclusion.
    pub scope: String,
    pub conclusion: String,
    /// For a mail: the most important news in one line.
    pub subject: Option<String>,
    pub warnings: Vec<String>,
    pub sections: Vec<Section>,
    /// Labelled lines about what needs no rows.
    pub summaries: Vec<(&'static str, String)>,
    /// Commands to run next.
    pub next: Vec<String>,
    /// The times of the first and the last request.
    pub period: (Seconds, Seconds),
}

#[derive(Debug, Default)]
pub struct Section {
    pub key: &'static str,
    pub title: String,
    /// The headings of a row's `hits` and `extra`.
    pub columns: [&'static str; 2],
    pub entries: Vec<Entry>,
    /// Entries that there was no room for.
    pub omitted: usize,
}

/// One finding.
#[derive(Debug, Default)]
pub struct Entry {
    pub id: String,
    pub rows: Vec<Row>,
    /// For a dead page: its 404s by day.
    pub daily_404: Option<Series>,
    /// The paths of the pages that belong to it.
    pub members: Vec<String>,
    pub more_members: usize,
    /// Lines for robots.txt.
    pub robots: Vec<String>,
    /// Its forms differ in their encoding, and would look the same if decoded.
    pub is_about_bytes: bool,
}

#[derive(Debug, Default)]
pub struct Row {
    /// What to do with the URL, in a word.
    pub action: &'static str,
    /// A URL, unless `is_prose`.
    pub subject: String,
    pub is_prose: bool,
    pub target: Option<String>,
    pub tag: String,
    pub hits: u64,
    pub extra: String,
    /// For a fix: its place in the list unless it is over, and what to do.
    pub task: Option<(Option<usize>, String)>,
    pub detail: String,
}

/// What sections are made from.
struct Source<'a> {
    findings: &'a Findings,
    top: usize,
    /// Show what is fine or minor too.
    all: bool,
    /// For the HTML page, whose reader may never have seen the command line.
    is_page: bool,
}

impl Digest {
    /// `top` is the format's usual number of entries in a section, and `most` its limit.
    pub fn new(report: &Contents, style: &Style, top: usize, most: usize) -> Digest {
        let findings = &report.findings;
        let top = style.rows.limit(top, most);
        let source =
            Source { findings, top, all: style.rows == Rows::All, is_page: most < usize::MAX };
        let period = findings
            .input
            .first
            .zip(findings.input.last)
            .map_or((0, 0), |(first, last)| (first.0, last.0));
        let warnings =
            report.errors().chain(report.warnings.iter().chain(&report.advisories).cloned());
        let mut digest = Digest {
            period,
            warnings: warnings.collect(),
            sections: sections::all(&source, &report.advice.fixes),
            ..Digest::default()
        };
        summary::conclude(&mut digest, report, style);
        if !style.is_news {
            digest.summaries = summary::lines(report, &source, style.rules);
        }
        digest.mask();
        digest
    }

    fn mask(&mut self) {
        let mask = |text: &mut String, most: usize| *text = shortened(text, most);
        self.subject.iter_mut().for_each(|text| mask(text, MAX_SUBJECT));
        let lines = self.summaries.iter_mut().map(|(_, text)| text);
        lines.for_each(|text| mask(text, 10 * MAX_DETAIL));
        for section in &mut self.sections {
            for entry in &mut section.entries {
                entry.members.iter_mut().for_each(|path| mask(path, MAX_URL));
                entry.robots.iter_mut().for_each(|line| mask(line, MAX_URL));
                for row in &mut entry.rows {
                    row.target
                        .iter_mut()
                        .chain([&mut row.subject])
                        .for_each(|url| mask(url, MAX_URL));
                    mask(&mut row.detail, MAX_DETAIL);
                    row.task.iter_mut().for_each(|(_, advice)| mask(advice, MAX_DETAIL));
                }
            }
        }
    }
}

/// Sums a series into `bins` equal parts of `period`.
pub fn bin(series: &Series, (first, last): (Seconds, Seconds), bins: usize) -> Vec<u64> {
    let mut sums = vec![0; bins];
    for &(time, hits) in series {
        let at = (time - first).max(0) * bins as Seconds / (last - first + 1);
        sums[(at as usize).min(bins - 1)] += hits;
    }
    sums
}
