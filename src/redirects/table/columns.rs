//! Which column of a table of redirects says what, in the exports of the usual tools.

use crate::error::{Error, Result, fail};
use crate::lists::records::{self, Record, is_url, records};
use crate::redirects::rules::{GONE, PERMANENT};

/// Far more than any server should be given.
const MAX_ROWS: usize = 1_000_000;
const OLD: [&str; 8] = ["old", "from", "source", "src", "origin", "original", "legacy", "before"];
const NEW: [&str; 7] = ["new", "to", "target", "destination", "dest", "final", "after"];
/// What a heading for old or new URLs may say beside that.
const FILLER: [&str; 7] = ["", "url", "urls", "path", "uri", "address", "redirect"];
const REASON: [&str; 4] = ["reason", "note", "notes", "comment"];
const STATUS: [&str; 6] = ["status", "code", "statuscode", "type", "http", "response"];
const COUNTS: [&str; 5] = ["hits", "count", "id", "landings", "sites"];
const MATCHING: [&str; 5] = ["regex", "regexp", "format", "match", "matching"];
const YES: [&str; 4] = ["1", "true", "yes", "y"];
const NO: [&str; 4] = ["0", "false", "no", "n"];
const OFF: [&str; 6] = ["disabled", "inactive", "off", "paused", "draft", "trashed"];
const TEMPORARY: u16 = 302;

#[derive(Debug, Clone)]
pub struct Columns {
    pub delimiter: u8,
    pub old: usize,
    pub new: usize,
    pub reason: Option<usize>,
    pub status: Option<usize>,
    /// It says whether the old URL is a regular expression.
    pub matching: Option<usize>,
    /// Empty if it has none.
    pub header: Vec<String>,
    /// Those after the header.
    pub records: Vec<Record>,
}

/// How a row's old URL is meant.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Matching {
    Unsaid,
    Plain,
    Regex,
    /// By its start, its end or some part.
    InPart,
}

/// Where a row sends the paths below its old URL.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Subpaths {
    Unmatched,
    ToOnePage,
    /// To the same place below the new URL.
    Kept,
}

pub fn is_gone(cell: &str) -> bool {
    is_any(cell, &["410", "gone", "410 gone"])
}

fn is_any(cell: &str, words: &[&str]) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(cell))
}

fn words(cell: &str) -> Vec<String> {
    cell.to_lowercase().split(|c: char| !c.is_alphabetic()).map(String::from).collect()
}

fn says(cell: &str, names: &[&str]) -> bool {
    words(cell).iter().any(|word| names.contains(&&**word))
}

/// A row that is commented out shows the columns as well as any.
fn is_old(cell: &str) -> bool {
    is_url(cell.trim_start_matches(['#', ' ']).trim_start_matches("(?-i)").trim_start_matches('^'))
}

fn is_pair(cells: &[String]) -> bool {
    let urls = cells.iter().filter(|cell| is_old(cell)).count();
    urls >= 2 || urls == 1 && cells.iter().any(|cell| is_gone(cell))
}

/// `302`, `302 Found` or `Temporary`, and `302.0` as a data frame with an empty cell saves it.
fn status_in(cell: &str) -> Option<u16> {
    let plain = cell.parse::<f64>().map(|number| number.to_string());
    let cell = plain.as_deref().unwrap_or(cell);
    let numbers =
        Vec::from_iter(cell.split(|c: char| !c.is_ascii_digit()).filter(|it| !it.is_empty()));
    match numbers[..] {
        _ if is_old(cell) => None,
        [number] => number.parse().ok().filter(|status| (200..500).contains(status)),
        [] if says(cell, &["temporary", "temporarily", "temp"]) => Some(TEMPORARY),
        [] if says(cell, &["permanent", "permanently"]) => Some(PERMANENT),
        [] if is_any(cell, &["found"]) => Some(TEMPORARY),
        _ => is_gone(cell).then_some(GONE),
    }
}

/// The same where no heading says that it is one.
fn plain_status_in(cell: &str) -> Option<u16> {
    let is_short = cell.len() == 3 || is_any(cell, &["permanent", "temporary"]);
    status_in(cell).filter(|it| is_short && matches!(*it, 301..=303 | 307 | 308 | GONE))
}

/// The columns that a header names as old and new.
fn header(cells: &[String]) -> Option<(usize, usize)> {
    let find = |names: &[&str]| {
        cells.iter().position(|cell| {
            let is_name = |word: &String| {
                names.contains(&word.trim_end_matches("url").trim_end_matches("path"))
            };
            let is_other = says(cell, &["status", "code", "title", "hits"]);
            !is_url(cell) && !is_other && words(cell).iter().any(is_name)
        })
    };
    find(&OLD).zip(find(&NEW)).filter(|(old, new)| old != new)
}

/// `old-faq,new-faq` only looks like a header, and a title may.
fn is_plain_header(cells: &[String]) -> bool {
    let is_plain = |word: &String| [&OLD[..], &NEW, &FILLER].concat().contains(&&**word);
    header(cells).is_some_and(|(old, new)| {
        [old, new].iter().all(|&at| words(&cells[at]).iter().all(is_plain))
    })
}

pub fn no_rows() -> Error {
    fail("no row has an old and a new URL; each must start with / or http")
}

impl Columns {
    pub fn of(text: &str) -> Result<Columns> {
        let split = |delimiter| (delimiter, records(text, delimiter));
        let (mut delimiter, mut records) = split(records::delimiter(text, is_pair));
        if !records.iter().any(|(_, cells)| is_pair(cells)) {
            // Drupal's paths have no first slash, so only their header shows the columns.
            (delimiter, records) = split(records::delimiter(text, is_plain_header));
        }
        if records.len() > MAX_ROWS {
            return Err(fail(format!("more than the limit of {MAX_ROWS} rows")));
        }
        let start = records.iter().position(|(_, cells)| is_pair(cells));
        let lead = &records[..start.unwrap_or(records.len())];
        let heading = lead.iter().position(|it| is_plain_header(&it.1));
        let heading = heading.or(lead.iter().rposition(|it| header(&it.1).is_some()));
        let by_place = start.map(|start| {
            let cells = records[start].1.iter().enumerate();
            let mut places = cells.filter(|(_, cell)| is_old(cell) || is_gone(cell)).map(|it| it.0);
            (places.next().unwrap_or(0), places.next().unwrap_or(1))
        });
        let heading = heading.and_then(|at| records.drain(..=at).next_back());
        let heading = heading.filter(|_| delimiter != b' ').map(|it| it.1).unwrap_or_default();
        let (old, new) = header(&heading).or(by_place).ok_or_else(no_rows)?;
        let mut columns = Columns {
            delimiter,
            old,
            new,
            reason: heading.iter().position(|cell| is_any(cell, &REASON)),
            status: None,
            matching: (heading.iter())
                .position(|cell| says(cell, &MATCHING) && !says(cell, &["subpath"])),
            header: heading,
            records,
        };
        if columns.header.is_empty() {
            let is_flag = columns.values(new + 1).all(|cell| is_any(cell, &["0", "1"]));
            let is_flag = is_flag && columns.values(new + 1).next().is_some();
            (columns.matching, columns.reason) =
                if is_flag { (Some(new + 1), None) } else { (None, Some(new + 1)) };
        }
        Ok(Columns { status: columns.find_status(), ..columns })
    }

    /// The cells of a column that are not empty, in the rows that are redirects.
    fn values(&self, at: usize) -> impl Iterator<Item = &str> {
        let rows = self.records.iter().filter(|it| !self.header.is_empty() || is_pair(&it.1));
        rows.filter_map(move |it| it.1.get(at)).map(|it| &**it).filter(|it| !it.is_empty())
    }

    fn others(&self) -> impl Iterator<Item = (usize, &str)> + Clone {
        let is_other =
            |at: usize| ![Some(self.old), Some(self.new), self.reason].contains(&Some(at));
        self.header.iter().map(|it| &**it).enumerate().filter(move |it| is_other(it.0))
    }

    fn find_status(&self) -> Option<usize> {
        let by_heading = self.others().find(|&(at, heading)| {
            says(heading, &STATUS) && self.values(at).any(|cell| status_in(cell).is_some())
        });
        let by_values = self.others().find(|&(at, heading)| {
            let mut statuses = self.values(at).map(plain_status_in).peekable();
            !says(heading, &COUNTS) && statuses.peek().is_some() && statuses.all(|it| it.is_some())
        });
        by_heading.or(by_values).map(|it| it.0)
    }

    /// Each cell of a row that is no URL or reason, with its heading.
    fn headed<'a>(&'a self, cells: &'a [String]) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.others().filter_map(|(at, heading)| Some((heading, &**cells.get(at)?)))
    }

    /// The error is what stands in the place of one.
    pub fn status_of<'a>(&self, cells: &'a [String]) -> Result<u16, &'a str> {
        if let Some(cell) = self.status.and_then(|at| cells.get(at)).filter(|it| !it.is_empty()) {
            return status_in(cell).ok_or(cell);
        }
        let is_temporary = self.headed(cells).any(|(heading, cell)| {
            says(heading, &["permanent"]) && is_any(cell, &NO)
                || says(heading, &["temporary"]) && is_any(cell, &YES)
        });
        let unheaded = cells.iter().skip(self.header.len().max(self.new.max(self.old) + 1));
        let reason = self.reason.and_then(|at| cells.get(at));
        let as_reason =
            reason.and_then(|cell| cell.parse().ok()).filter(|it| (200..500).contains(it));
        let status = as_reason.or(unheaded.into_iter().find_map(|cell| plain_status_in(cell)));
        Ok(status.unwrap_or(if is_temporary { TEMPORARY } else { PERMANENT }))
    }

    pub fn is_switched_off(&self, cells: &[String]) -> bool {
        let unheaded = cells.iter().skip(self.header.len().max(self.new + 1)).map(|it| ("", &**it));
        self.headed(cells).chain(unheaded).any(|(heading, cell)| {
            is_any(cell, &OFF)
                || says(heading, &["status", "enabled", "active", "published"]) && is_any(cell, &NO)
                || says(heading, &OFF) && is_any(cell, &YES)
        })
    }

    /// What a row of Cloudflare's bulk redirects says of the paths below its old URL.
    pub fn subpaths_of(&self, cells: &[String]) -> Subpaths {
        /// Without a header: after the two URLs, the status, and two flags for queries and hosts.
        const PLACES: [usize; 2] = [5, 6];
        let is_flag = |cell: &String| cell.is_empty() || is_any(cell, &["true", "false"]);
        let is_bulk = self.header.is_empty() && cells.iter().skip(3).all(is_flag);
        let cell = |word: &str, place: usize| {
            let headed = self.header.iter().position(|heading| says(heading, &[word]));
            headed.or(is_bulk.then_some(place)).and_then(|at| cells.get(at))
        };
        match (cell("subpath", PLACES[0]), cell("suffix", PLACES[1])) {
            (matches, _) if !matches.is_some_and(|cell| is_any(cell, &YES)) => Subpaths::Unmatched,
            (_, Some(keeps)) if is_any(keeps, &NO) => Subpaths::ToOnePage,
            _ => Subpaths::Kept,
        }
    }

    pub fn matching_of(&self, cells: &[String]) -> Matching {
        match self.matching.and_then(|at| cells.get(at)) {
            Some(cell) if is_any(cell, &YES) || says(cell, &["regex", "regexp"]) => Matching::Regex,
            Some(cell) if is_any(cell, &NO) || says(cell, &["plain", "exact"]) => Matching::Plain,
            Some(cell) if says(cell, &["contains", "start", "end", "prefix"]) => Matching::InPart,
            _ => Matching::Unsaid,
        }
    }
}
