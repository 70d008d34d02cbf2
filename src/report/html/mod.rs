//! One self-contained page: the to-do list, to work in.

pub mod document;
mod index;
mod links;
mod live;
mod room;
mod rules;
mod story;
mod tasks;
pub(super) mod text;

use std::io::{self, Write};

use askama::Template;
use serde::Serialize;

use super::digest::Digest;
use super::document::{Entry, FindingList, FindingRow, about};
use super::{Contents, Style};
use crate::redirects::servers::{RulePieces, SERVERS};
use crate::words;
use document::Parts;
use index::Index;
use links::Editable;
use room::Room;
use rules::Review;
use story::Standing;
use tasks::Task;
use text::Html;

/// Entries in a section: by default, and whatever is asked for. The page must open at once.
const TOP: usize = 300;
const MOST: usize = 1000;
const MAX_WARNINGS: usize = 20;

#[derive(Template)]
#[template(path = "page.html", whitespace = "minimize")]
struct ReportPage<'a> {
    digest: &'a Digest,
    /// The site and the dates.
    about: String,
    has_overview: bool,
    warnings: Vec<String>,
    advisories: &'a [String],
    standing: Option<Standing>,
    tasks: Vec<Task>,
    more_tasks: usize,
    editables: Vec<Editable>,
    more_editables: usize,
    reviews: &'a [Review],
    glance: Vec<Parts<'a>>,
    crawl: Vec<Parts<'a>>,
    has_logs: bool,
    has_findings: bool,
    can_search: bool,
    /// For the scripts, as JSON.
    data: String,
}

#[derive(Serialize)]
struct Data<'a> {
    index: Index,
    live: live::Live,
    rule_pieces: Vec<(&'a RulePieces, &'a [String])>,
}

/// For the template.
impl ReportPage<'_> {
    fn headline(&self) -> &str {
        self.standing.as_ref().and_then(|it| it.lead.as_ref()).unwrap_or(&self.digest.conclusion)
    }

    fn has_appendix(&self) -> bool {
        self.has_logs && !(self.digest.summaries.is_empty() && self.advisories.is_empty())
    }

    /// The id and the name of each section.
    fn menu(&self) -> Vec<(String, &str)> {
        let entry = |has: bool, id: &str, name| has.then(|| (id.to_owned(), name));
        let first_task = self.tasks.first().map(|task| match self.tasks.len() {
            1 => (format!("f-{}", task.id), "What to do"),
            _ => ("todo".to_owned(), "What to do"),
        });
        let story = self.standing.as_ref().map(|it| ("story".to_owned(), it.title));
        let glance = (1..).zip(&self.glance).map(|(at, it)| (format!("glance-{at}"), it.title));
        let work = [
            entry(!self.reviews.is_empty(), "rules-1", "Redirect rules"),
            entry(!self.editables.is_empty(), "own-links", "Your own links"),
        ];
        let lists = self.digest.sections.iter().map(|it| (it.key.to_owned(), &*it.title));
        let last = [
            entry(!self.crawl.is_empty(), "crawl", "Crawlers"),
            entry(self.has_appendix(), "rest", "Appendix"),
        ];
        let top = story.into_iter().chain(first_task).chain(glance);
        top.chain(work.into_iter().flatten())
            .chain(lists)
            .chain(last.into_iter().flatten())
            .collect()
    }

    fn prose(&self, text: &str) -> Html {
        text::prose(text)
    }

    fn url(&self, url: &str) -> Html {
        text::url(url)
    }

    fn subject(&self, entry: &Entry, row: &FindingRow) -> Html {
        match (row.is_prose, entry.is_about_bytes) {
            (true, _) => text::prose(&row.subject),
            (_, true) => text::url_as_sent(&row.subject),
            _ => text::url(&row.subject),
        }
    }

    fn number(&self, value: &u64) -> String {
        words::number(*value)
    }

    fn count(&self, value: &usize, noun: &str) -> String {
        words::count(*value, noun)
    }

    fn servers(&self) -> impl Iterator<Item = &'static str> {
        SERVERS.iter().map(|(_, name, _)| *name)
    }
}

pub fn write(report: &Contents, style: &Style, mut out: impl Write) -> io::Result<()> {
    let mut digest = Digest::new(report, style, TOP, MOST);
    digest.sections.iter_mut().for_each(fit);
    let (findings, all) = (&report.findings, &report.advice.fixes);
    let fixes = &all[..style.rows.limit(TOP, MOST).min(all.len())];
    let reviews = rules::reviews(report, fixes, style.rules);
    let mut tasks = tasks::tasks(fixes, findings);
    for group in reviews.iter().flat_map(|review| &review.groups) {
        group.task.into_iter().for_each(|at| tasks[at].rules = group.rules.len());
    }
    let (editables, more_editables) = links::by_page(fixes, findings);
    let data = Data {
        index: Index::of(report),
        live: report.crawl.as_ref().map(live::Live::of).unwrap_or_default(),
        rule_pieces: reviews.iter().map(|it| (&it.pieces, &it.dead[..])).collect(),
    };
    let crawl = report
        .crawl
        .as_ref()
        .filter(|it| it.hits() > 0)
        .map(super::crawl::for_report)
        .unwrap_or_default();
    let glance = super::glance::document(findings, digest.period);
    let page = ReportPage {
        digest: &digest,
        about: about(&findings.input, style.site),
        has_overview: style.has_overview,
        warnings: report.errors().chain(report.warnings.iter().cloned()).collect(),
        advisories: &report.advisories,
        standing: report.story.as_ref().and_then(|story| story::standing(story, &report.advice)),
        more_tasks: all.len() - tasks.len(),
        tasks,
        editables,
        more_editables,
        reviews: &reviews,
        glance: glance.sections.iter().map(|it| Parts::of(it, &glance)).collect(),
        crawl: crawl.sections.iter().map(|it| Parts::of(it, &crawl)).collect(),
        has_logs: findings.input.requests > 0,
        has_findings: !data.index.is_empty(),
        can_search: !data.index.is_empty() || !data.live.pages.is_empty(),
        // With no `<`, nothing in it can end its element.
        data: serde_json::to_string(&data)?.replace('<', "\\u003c"),
    };
    out.write_all(page.render().map_err(io::Error::other)?.as_bytes())
}

/// Leaves out the entries that there is no room for.
fn fit(section: &mut FindingList) {
    let size = |entry: &Entry| {
        let texts = entry
            .rows
            .iter()
            .flat_map(|row| [&row.subject, &row.detail].into_iter().chain(&row.target));
        texts.chain(&entry.members).map(|it| 80 + text::prose(it).len()).sum()
    };
    let all = std::mem::take(&mut section.entries);
    section.omitted += all.len();
    section.entries = Room::megabytes(1).take(all.into_iter(), 0, size);
    section.omitted -= section.entries.len();
}
