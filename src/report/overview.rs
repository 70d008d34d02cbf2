//! Several sites on one screen, the worst first.

use std::cmp::Reverse;
use std::io::{self, Write};

use askama::Template;
use serde::Serialize;

use super::Contents;
use super::document::{Document, Item, Part, dates};
use super::html::text;
use super::wording::fixes;
use crate::model::Time;
use crate::safe;
use crate::url::mask::shortened;
use crate::words::count;

const MAX_TEXT: usize = 400;

/// The worst first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Health {
    /// There is no report.
    Failed,
    Broken,
    /// A log was damaged, or the logs are stale.
    Damaged,
    Housekeeping,
    Fine,
}

/// Its fields are those of the JSON.
#[derive(Debug, Clone, Serialize)]
pub struct Line {
    pub name: String,
    pub health: Health,
    /// The file's name.
    pub report: Option<String>,
    pub requests: u64,
    /// The times of its first and its last request.
    pub period: Option<(Time, Time)>,
    pub fixes: usize,
    pub summary: String,
    /// What to do first.
    pub first: Option<String>,
    pub errors: Vec<String>,
    #[serde(skip)]
    stake: u64,
}

impl Line {
    pub fn of(report: &Contents, errors: Vec<String>) -> Line {
        let open = Vec::from_iter(report.advice.fixes.iter().filter(|fix| !fix.what.is_over()));
        let health = match open.first() {
            _ if open.iter().any(|fix| fix.what.is_failure()) => Health::Broken,
            _ if !errors.is_empty() => Health::Damaged,
            Some(_) => Health::Housekeeping,
            None => Health::Fine,
        };
        Line {
            name: String::new(),
            health,
            report: None,
            requests: report.findings.input.requests,
            period: report.findings.input.first.zip(report.findings.input.last),
            fixes: open.len(),
            summary: fixes::conclusion(&report.advice.fixes),
            first: open.first().map(|fix| shortened(&fixes::summary(fix), MAX_TEXT)),
            errors,
            stake: open.iter().map(|fix| fix.stake()).fold(0, u64::saturating_add),
        }
    }

    pub fn of_failure(error: String) -> Line {
        let line = Line::of(&Contents::default(), vec![error]);
        Line { health: Health::Failed, summary: "There is no report.".into(), ..line }
    }

    fn label(&self) -> String {
        crate::model::name_of(self.health)
    }

    fn scope(&self) -> Option<String> {
        Some(format!("{}: {}", dates(self.period?), count(self.requests, "request")))
    }

    /// What stands under its summary.
    fn details(&self) -> Vec<String> {
        let errors = self.errors.iter().flat_map(|error| error.lines().map(str::trim).take(2));
        let first = self.first.iter().map(|first| format!("First: {first}"));
        first
            .chain(errors.map(|it| shortened(it, MAX_TEXT)))
            .map(|it| safe::printable(&it))
            .collect()
    }
}

#[derive(Template, Serialize)]
#[template(path = "overview.html")]
pub struct Overview {
    schema: u32,
    sites: Vec<Line>,
}

impl Overview {
    pub fn new(mut sites: Vec<Line>) -> Overview {
        sites.sort_by_cached_key(|it| (it.health, Reverse(it.stake), it.name.clone()));
        Overview { schema: 1, sites }
    }

    fn headline(&self) -> String {
        let groups = self.sites.chunk_by(|a, b| a.health == b.health);
        let groups = Vec::from_iter(groups.map(|own| format!("{} {}", own.len(), own[0].label())));
        format!("{}: {}.", count(self.sites.len(), "site"), groups.join(", "))
    }

    pub fn write_html(&self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(self.render().map_err(io::Error::other)?.as_bytes())
    }

    pub fn document(&self) -> Document {
        let mut document = Document::default();
        document.add("", [Part::Headline(String::new(), self.headline())]);
        for site in &self.sites {
            let item =
                Item::new("", &format!("{} ({}): {}", site.name, site.label(), site.summary));
            document.add("", [Part::Item(Item { details: site.details(), ..item })]);
        }
        document
    }
}
