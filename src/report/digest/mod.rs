//! What the reports for people say, in order and with secrets masked. Text and Markdown only
//! lay it out. The HTML page does too, but has more to say about the fixes.

mod dead;
mod fixes;
mod sections;
mod shared;
mod summary;
mod variants;

pub use summary::is_safe_to_paste;

use super::document::{Document, Entry, FindingList, FindingRow, Part};
use super::{Contents, Rows, Style};
use crate::judge::symptoms::Symptoms;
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
    pub sections: Vec<FindingList>,
    /// Labelled lines about what needs no rows.
    pub summaries: Vec<(&'static str, String)>,
    /// Commands to run next.
    pub next: Vec<String>,
    /// The times of the first and the last request.
    pub period: (Seconds, Seconds),
}

/// What sections are made from.
struct Source<'a> {
    findings: &'a Symptoms,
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

    pub fn document(self) -> Document {
        let mut document = Document { subject: self.subject, ..Document::default() };
        document.add("", [Part::Headline(self.scope, self.conclusion)]);
        self.warnings.into_iter().for_each(|warning| document.add("", [Part::Warning(warning)]));
        for section in self.sections {
            document.add(&section.title.clone(), [Part::Findings(section, self.period)]);
        }
        document.add("Summary", self.summaries.into_iter().map(|it| Part::Labelled(it.0, it.1)));
        document.add("Next", self.next.into_iter().map(Part::Command));
        document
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
