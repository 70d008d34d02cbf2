//! One page in detail, as findings see it. Each count comes with the requests that it is made of.

use std::borrow::Cow;
use std::ops::{Deref, Range};
use std::sync::Arc;

use super::forms::PageId;
use super::row::{Marks, Row};
use crate::lists::crawlers::Crawler;
use crate::model::{Answer, DAY, HOUR, Seconds};

/// All forms with one canonical key on one site.
#[derive(Debug, Clone, Default)]
pub struct Page<'a> {
    pub id: PageId,
    /// Empty where the log names no site.
    pub site: &'a str,
    pub key: &'a str,
    /// By URL, host and scheme.
    pub forms: Vec<Form<'a>>,
    /// How many more it has, beyond `MAX_FORMS`.
    pub forms_cut: u64,
}

impl Page<'_> {
    pub fn cells(&self) -> impl Iterator<Item = &Cell> + Clone {
        self.forms.iter().flat_map(|form| &form.cells)
    }
}

/// One spelling of a page's URL.
#[derive(Debug, Clone, Default)]
pub struct Form<'a> {
    pub host: &'a str,
    pub https: Option<bool>,
    /// As requested, with `*` for the values of dropped parameters.
    pub url: &'a str,
    /// By status, crawler and time.
    pub cells: Vec<Cell>,
    /// By kind, status and URL.
    pub links: Vec<Link<'a>>,
}

impl Form<'_> {
    /// Puts it in order again, after it has taken the cells and links of others.
    pub fn regroup(&mut self) {
        let rows = self
            .cells
            .iter()
            .flat_map(|cell| cell.requests.iter().map(|row| Row { status: cell.status, ..*row }));
        self.cells = cells(rows.collect());
        join_links(&mut self.links);
    }
}

/// Some rows of one form.
#[derive(Debug, Clone)]
pub struct Requests {
    all: Arc<Vec<Row>>,
    part: Range<u32>,
}

impl Requests {
    /// Each run of `rows` whose neighbours are alike.
    pub(super) fn runs(
        rows: Vec<Row>,
        are_alike: impl Fn(&Row, &Row) -> bool,
    ) -> impl Iterator<Item = Requests> {
        let (all, mut start) = (Arc::new(rows), 0);
        std::iter::from_fn(move || {
            let length = all[start..].chunk_by(&are_alike).next()?.len();
            start += length;
            Some(Requests { all: all.clone(), part: (start - length) as u32..start as u32 })
        })
    }
}

impl Deref for Requests {
    type Target = [Row];

    fn deref(&self) -> &[Row] {
        &self.all[self.part.start as usize..self.part.end as usize]
    }
}

/// The requests for one form with one status, from one crawler or none, on one day. Those that were
/// not found go by the hour, and sums may have many days.
#[derive(Debug, Clone)]
pub struct Cell {
    pub status: u16,
    pub crawler: Crawler,
    pub first: Seconds,
    pub last: Seconds,
    pub hits: u64,
    /// Hits whose referrer may be a page of the site itself.
    pub linked: u64,
    pub sizes: Sizes,
    pub requests: Requests,
}

impl Cell {
    pub fn answer(&self) -> Answer {
        Answer::of(self.status)
    }
}

/// `rows` all count as hits.
pub(super) fn cells(mut rows: Vec<Row>) -> Vec<Cell> {
    let class = |row: &Row| u32::from(row.status) << 8 | u32::from(row.crawler.0);
    let period = |row: &Row| match row.status {
        404 | 410 => row.time / HOUR as u32,
        _ if row.marks.has(Marks::SUM) => (row.time / DAY as u32).saturating_sub(row.line.into()),
        _ => row.time / DAY as u32,
    };
    // Rows come in long runs of time and in few classes, which a stable sort makes use of.
    rows.sort_by_key(|row| row.time);
    if rows.iter().any(|row| row.marks.has(Marks::SUM)) {
        rows.sort_by_key(period);
    }
    rows.sort_by_key(class);
    let runs = Requests::runs(rows, |a, b| class(a) == class(b) && period(a) == period(b));
    let cell = |requests: Requests| {
        let (first, last) = (requests[0], requests[requests.len() - 1]);
        let (mut hits, mut linked, mut sizes) = (0, 0, Sizes::default());
        for row in requests.iter() {
            hits += row.hits();
            linked += row.hits_with(Marks::LINKED);
            sizes = sizes.merge(Sizes::of_row(row));
        }
        let Row { status, crawler, .. } = first;
        let (first, last) = (first.time(), last.time());
        Cell { status, crawler, first, last, hits, linked, sizes, requests }
    };
    runs.map(cell).collect()
}

/// The sizes of full responses.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Sizes {
    pub count: u64,
    /// Both are 0 while `count` is.
    pub least: u32,
    pub most: u32,
}

impl Sizes {
    pub fn of<'a>(cells: impl Iterator<Item = &'a Cell>) -> Sizes {
        cells.fold(Sizes::default(), |sizes, cell| sizes.merge(cell.sizes))
    }

    #[inline(always)]
    pub(super) fn of_row(row: &Row) -> Sizes {
        let size = row.size();
        Sizes { count: if size > 0 { row.hits() } else { 0 }, least: size, most: size }
    }

    #[inline(always)]
    pub fn merge(self, other: Sizes) -> Sizes {
        // 0 means none, and wraps round to lose every comparison.
        let least = self.least.wrapping_sub(1).min(other.least.wrapping_sub(1)).wrapping_add(1);
        Sizes { count: self.count + other.count, least, most: self.most.max(other.most) }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum LinkKind {
    /// The page that the visitor came from.
    Referrer,
    /// Where a redirect pointed.
    Location,
    /// What a browser asked for right after a redirect.
    Next,
}

/// The requests for one form that had one status, and one other URL to do with them.
#[derive(Debug, Clone)]
pub struct Link<'a> {
    pub kind: LinkKind,
    pub status: u16,
    pub url: Cow<'a, str>,
    pub hits: u64,
    pub last: Seconds,
    pub requests: Requests,
}

impl<'a> Link<'a> {
    pub(super) fn new(kind: LinkKind, url: Cow<'a, str>, requests: Requests) -> Link<'a> {
        let hits = requests.iter().map(Row::hits).sum();
        let last = requests.iter().map(Row::time).max().unwrap_or_default();
        Link { kind, status: requests[0].status, url, hits, last, requests }
    }

    pub fn into_owned(self) -> Link<'static> {
        Link { url: self.url.into_owned().into(), ..self }
    }
}

/// Sorts the links, and makes one of those that are equal.
pub(super) fn join_links(links: &mut Vec<Link>) {
    links.sort_unstable_by(|a, b| (a.kind, a.status, &a.url).cmp(&(b.kind, b.status, &b.url)));
    let is_same = |a: &Link, b: &Link| (a.kind, a.status, &a.url) == (b.kind, b.status, &b.url);
    for same in links.chunk_by_mut(is_same).filter(|same| same.len() > 1) {
        let rows = Vec::from_iter(same.iter().flat_map(|link| link.requests.iter().copied()));
        same[0].hits = same.iter().map(|link| link.hits).sum();
        same[0].last = same.iter().map(|link| link.last).max().unwrap_or_default();
        same[0].requests = Requests { part: 0..rows.len() as u32, all: Arc::new(rows) };
    }
    links.dedup_by(|a, b| is_same(a, b));
}
