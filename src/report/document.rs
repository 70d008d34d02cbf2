//! What a command says to people, apart from how it is laid out.

use super::chart::Chart;
use super::terminal::Ink;
use crate::judge::proof::series::Series;
use crate::judge::proof::sites::Totals;
use crate::model::{Seconds, Time};
use crate::url::mask::shortened;

/// A longer text is cut; JSON and CSV have all of it.
const MAX_TEXT: usize = 2500;

#[derive(Default)]
pub struct Document {
    /// For a mail: the most important news in one line, in place of the headline.
    pub subject: Option<String>,
    /// What it is about, for the top of an HTML page: the site and the dates.
    pub about: String,
    pub sections: Vec<Section>,
    /// Its URLs may differ only in their encoding, and so are not decoded.
    pub is_about_bytes: bool,
}

pub struct Section {
    /// It may be empty.
    pub title: String,
    pub parts: Vec<Part>,
}

pub enum Part {
    /// What was read, and the conclusion. The first may be empty.
    Headline(String, String),
    Sentence(String),
    Footnote(String),
    Warning(String),
    Item(Item),
    /// A sentence, with the first of the things that it is about, and how many more there are.
    Examples(String, Vec<(String, String)>, usize),
    Table(Table),
    /// Only HTML shows it.
    Chart(Chart),
    /// With the times of the first and the last request.
    Findings(FindingList, (Seconds, Seconds)),
    Labelled(&'static str, String),
    Command(String),
    /// How many items there was no room for.
    More(usize),
}

/// One line of a list.
pub struct Item {
    /// What stands before it, such as a date. Text keeps its spaces, so that the lines are in columns.
    pub lead: String,
    pub ink: Ink,
    pub text: String,
    pub details: Vec<String>,
}

/// Each row has a name, and then figures.
pub struct Table {
    pub headings: Vec<String>,
    pub rows: Vec<(String, Vec<Figure>)>,
    pub omitted: usize,
}

pub enum Figure {
    /// With the value that it is sorted by.
    Text(String, f64),
    /// A trend, as a few bars.
    Bars(Vec<u64>),
}

/// One kind of finding, as the report lists it.
#[derive(Debug, Default)]
pub struct FindingList {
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
    pub rows: Vec<FindingRow>,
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
pub struct FindingRow {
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

/// Every text that may quote a log goes through this.
pub fn masked(text: &str) -> String {
    shortened(text, MAX_TEXT)
}

impl Item {
    pub fn new(lead: impl Into<String>, text: &str) -> Item {
        Item { lead: lead.into(), ink: Ink::Plain, text: masked(text), details: Vec::new() }
    }

    pub fn with_detail(mut self, detail: &str) -> Item {
        self.details.push(masked(detail));
        self
    }
}

impl Document {
    /// A section with no parts is left out.
    pub fn add(&mut self, title: &str, parts: impl IntoIterator<Item = Part>) {
        let parts = Vec::from_iter(parts);
        self.sections
            .extend((!parts.is_empty()).then(|| Section { title: title.to_owned(), parts }));
    }

    /// A section with the first `most` of `all`.
    pub fn add_list<T>(&mut self, title: &str, all: &[T], most: usize, item: impl Fn(&T) -> Item) {
        let more = (all.len() > most).then(|| Part::More(all.len() - most));
        self.add(title, all.iter().take(most).map(item).map(Part::Item).chain(more));
    }
}

/// The site and the dates. `name` is what the user calls the site.
pub fn about(input: &Totals, name: Option<&str>) -> String {
    let dates = input.first.zip(input.last).map(dates);
    let site = name.or(input.site.as_deref()).map(masked);
    Vec::from_iter(site.into_iter().chain(dates)).join(" · ")
}

pub fn dates((first, last): (Time, Time)) -> String {
    format!("{} to {}, UTC", first.date(), last.date())
}
