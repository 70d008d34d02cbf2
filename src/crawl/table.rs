//! Crawlers' requests, summed up in one way. Each request is in exactly one line.

use std::borrow::Cow;
use std::cmp::Reverse;

use hashbrown::{HashMap, HashSet};
use rayon::prelude::*;

use super::periods::Periods;
use crate::error::{Result, fail};
use crate::judge::proof::Options;
use crate::judge::proof::crawled::{Url, Urls};
use crate::judge::proof::sites::Sites;
use crate::lists::crawlers::Crawler;
use crate::memory::Use;
use crate::model::{Answer, DAY, Time};
use crate::store::tally::Row;
use crate::url::normalize::param_name;
use crate::url::normalize::parts::{extension, path_of, split_query};

/// The key of the requests whose URL is not kept: other methods, and malformed requests.
const NO_URL: &str = "(other requests)";
const NO_QUERY: &str = "(none)";
/// What a line takes beside its key, in bytes, as tables grow and are joined.
const LINE_BYTES: usize = 300;

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum By {
    Crawler,
    Section,
    Url,
    Parameter,
    Type,
    Day,
    Answer,
}

#[derive(Debug, Clone)]
pub struct Breakdown {
    pub by: By,
    /// The busiest first, or the earliest day. With two periods, the largest change first.
    pub lines: Vec<Line>,
}

#[derive(Debug, Clone)]
pub struct Line {
    pub key: String,
    pub counts: Counts,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Counts {
    pub hits: u64,
    pub urls: u64,
    /// The hits that were ok, redirected, not found, and answered in any other way.
    pub answers: [u64; 4],
    pub verified: u64,
    /// The hits of each period.
    pub periods: [u64; 2],
    times: Option<[u32; 2]>,
}

pub(super) fn outcome(row: &Row) -> usize {
    match row.answer() {
        _ if row.is_success() => 0,
        Answer::Moved | Answer::Temporary => 1,
        Answer::Gone => 2,
        _ => 3,
    }
}

impl Counts {
    /// Of requests for one URL.
    fn of<'a>(url: &Url, rows: impl Iterator<Item = &'a Row>, frame: &Frame) -> Counts {
        let mut own = Counts { urls: u64::from(!url.url.is_empty()), ..Counts::default() };
        for row in rows {
            own.hits += row.hits();
            own.answers[outcome(row)] += row.hits();
            own.verified += if row.crawler.is_verified() { row.hits() } else { 0 };
            own.add_times([row.time; 2]);
            for (at, window) in frame.periods.iter().flat_map(|it| it.windows).enumerate() {
                own.periods[at] +=
                    if window.overlaps(row.time(), row.time()) { row.hits() } else { 0 };
            }
        }
        own
    }

    fn add_times(&mut self, [first, last]: [u32; 2]) {
        let own = self.times.unwrap_or([first, last]);
        self.times = Some([own[0].min(first), own[1].max(last)]);
    }

    fn merge(&mut self, other: &Counts) {
        self.hits += other.hits;
        self.urls += other.urls;
        self.verified += other.verified;
        self.answers = [0, 1, 2, 3].map(|at| self.answers[at] + other.answers[at]);
        self.periods = [0, 1].map(|at| self.periods[at] + other.periods[at]);
        other.times.inspect(|&times| self.add_times(times));
    }

    /// Of its first and its last request.
    pub fn times(&self) -> [Option<Time>; 2] {
        [0, 1].map(|at| self.times.map(|times| Time(times[at].into())))
    }
}

/// What is summed up, and how.
pub(super) struct Frame<'a> {
    pub ways: &'a [By],
    pub periods: Option<Periods>,
    pub sites: &'a Sites,
    pub options: &'a Options<'a>,
}

/// With its site, unless that is the main one.
pub(super) fn placed<'u>(site: usize, text: &'u str, sites: &Sites) -> Cow<'u, str> {
    match text {
        "" => NO_URL.into(),
        _ if sites.main == Some(site) => text.into(),
        _ => format!("{}{text}", sites.all[site].name).into(),
    }
}

/// Its first folder.
pub(super) fn section(url: &str) -> &str {
    let path = path_of(url);
    &path[..path.match_indices('/').take(2).last().map_or(0, |(at, _)| at + 1)]
}

/// The names of all its parameters, so that it is in one line.
fn parameters(url: &str) -> String {
    let pairs = split_query(url).1.into_iter().flat_map(|query| query.split('&'));
    let mut names = Vec::from_iter(pairs.map(param_name).filter(|name| !name.is_empty()));
    names.sort_unstable();
    names.dedup();
    if names.is_empty() { NO_QUERY.into() } else { names.join("&") }
}

pub(super) fn kind(url: &str) -> &'static str {
    const TYPES: [(&str, &str); 7] = [
        ("image", "jpg jpeg png gif webp avif svg ico bmp tif tiff"),
        ("style", "css"),
        ("script", "js mjs map wasm"),
        ("font", "woff woff2 ttf otf eot"),
        ("media", "mp3 mp4 m4a ogg wav webm mov avi"),
        ("document", "pdf doc docx xls xlsx ppt pptx odt epub zip gz"),
        ("data", "json xml rss atom txt csv"),
    ];
    let path = path_of(url);
    let ending = extension(path.as_bytes()).unwrap_or_default();
    let has =
        |endings: &str| endings.split(' ').any(|it| it.as_bytes().eq_ignore_ascii_case(ending));
    match TYPES.iter().find(|(_, endings)| has(endings)) {
        _ if path == "/robots.txt" => "robots.txt",
        Some(_) if path.contains("sitemap") && has("xml gz txt") => "sitemap",
        Some((name, _)) => name,
        None => "page",
    }
}

/// One thread's part of the tables.
#[derive(Default)]
pub(super) struct Sums {
    /// For each way: by text, or by the number of a crawler, a day or a status.
    tables: Vec<(HashMap<String, Counts>, HashMap<u32, Counts>)>,
    /// No URL comes twice, so these need no table.
    urls: Vec<Line>,
    /// The entries of the sitemap that have a line.
    listed: Vec<usize>,
    bytes: usize,
}

impl Sums {
    pub fn add(&mut self, urls: Urls, frame: &Frame) -> Result<()> {
        self.tables.resize_with(frame.ways.len(), Default::default);
        for url in urls.iter().filter(|url| !url.crawls.is_empty()) {
            (0..frame.ways.len()).for_each(|at| self.add_url(at, &url, frame));
        }
        if self.bytes * rayon::current_num_threads() > frame.options.memory.room(Use::TableBytes) {
            return Err(fail(
                "the table has more lines than --max-memory has room for; raise that, or narrow it with --crawler or --since",
            ));
        }
        Ok(())
    }

    fn add_url(&mut self, at: usize, url: &Url, frame: &Frame) {
        let number = |row: &Row| match frame.ways[at] {
            By::Crawler => row.crawler.claimed().0.into(),
            By::Day => row.time / DAY as u32,
            _ => u32::from(row.status),
        };
        let text = match frame.ways[at] {
            By::Crawler | By::Day | By::Answer => {
                let mut rows = url.crawls.to_vec();
                rows.sort_unstable_by_key(number);
                for same in rows.chunk_by(|a, b| number(a) == number(b)) {
                    let sum = self.tables[at].1.entry(number(&same[0])).or_default();
                    sum.merge(&Counts::of(url, same.iter(), frame));
                }
                return;
            }
            _ if url.url.is_empty() => NO_URL.into(),
            By::Url => placed(url.site, url.url, frame.sites),
            By::Section => placed(url.site, section(url.url), frame.sites),
            By::Parameter => parameters(url.url).into(),
            By::Type => kind(url.url).into(),
        };
        let counts = Counts::of(url, url.crawls.iter(), frame);
        if frame.ways[at] == By::Url {
            let listed = frame.sites.all[url.site].listed(url.key, frame.options).into_iter();
            self.listed.extend(listed.filter(|it| it.is("", None, url.url)).map(|it| it.index));
            self.bytes += text.len() + LINE_BYTES;
            return self.urls.push(Line { key: text.into_owned(), counts });
        }
        let sum = self.tables[at].0.entry_ref(&*text).or_default();
        self.bytes += if sum.hits == 0 { text.len() + LINE_BYTES } else { 0 };
        sum.merge(&counts);
    }

    pub fn tables(mut shares: Vec<Sums>, frame: &Frame) -> Vec<Breakdown> {
        let table = |(at, &by): (usize, &By)| {
            let mut lines = if by == By::Url { uncrawled(&shares, frame) } else { Vec::new() };
            for share in shares.iter_mut().filter(|share| !share.tables.is_empty()) {
                let (texts, numbers) = std::mem::take(&mut share.tables[at]);
                let named = numbers.into_iter().map(|(number, counts)| (name(by, number), counts));
                lines.extend(
                    texts.into_iter().chain(named).map(|(key, counts)| Line { key, counts }),
                );
                lines.append(&mut share.urls);
            }
            Breakdown { by, lines: ordered(lines, by) }
        };
        frame.ways.iter().enumerate().map(table).collect()
    }
}

fn name(by: By, number: u32) -> String {
    match by {
        By::Crawler => Crawler(number as u8).name().to_owned(),
        By::Day => Time(i64::from(number) * DAY).format("%F"),
        _ => number.to_string(),
    }
}

/// A line for each URL of the sitemap that has none.
fn uncrawled(shares: &[Sums], frame: &Frame) -> Vec<Line> {
    let crawled = HashSet::<usize>::from_iter(shares.iter().flat_map(|it| &it.listed).copied());
    let entries = frame.options.sitemap.all().filter(|entry| !crawled.contains(&entry.index));
    let lines = entries.filter_map(|entry| {
        let key = placed(frame.sites.of_entry(&entry)?, entry.target, frame.sites).into_owned();
        Some(Line { key, counts: Counts::default() })
    });
    lines.collect()
}

fn ordered(mut lines: Vec<Line>, by: By) -> Vec<Line> {
    lines.par_sort_unstable_by(|a, b| a.key.cmp(&b.key));
    lines.dedup_by(|next, kept| {
        let is_same = next.key == kept.key;
        if is_same {
            kept.counts.merge(&next.counts);
            // A URL that takes both GET and POST is one URL.
            kept.counts.urls =
                if by == By::Url { kept.counts.urls.min(1) } else { kept.counts.urls };
        }
        is_same
    });
    if by != By::Day {
        lines.par_sort_by_key(|line| Reverse(line.counts.hits));
    }
    lines
}

impl Breakdown {
    pub(super) fn order_by_change(&mut self, periods: &Periods) {
        let change = |line: &Line| {
            let [before, after] = periods.rates(line.counts.periods);
            (after - before).abs()
        };
        if self.by != By::Day {
            self.lines.sort_by(|a, b| change(b).total_cmp(&change(a)));
        }
    }
}
