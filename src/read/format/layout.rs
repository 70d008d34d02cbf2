//! The layouts that lines are tried against, and how the list grows as a log is read.

use std::sync::Arc;

use super::fields::{Dialect, Fields, Scratch};
use super::json::{self, Keys};
use super::learn::{Learned, learn};
use super::ncsa::{self, Tail};
use super::pattern::Pattern;
use super::plan::Plan;
use super::presets::{PRESETS, locales};
use super::w3c::Columns;
use super::{kinds, time};
use crate::model::Seconds;

/// Bounds the work for a line that fits nothing.
const MAX_LAYOUTS: usize = 24;

#[derive(Debug, Clone)]
pub enum Layout {
    Ncsa(Tail),
    Json,
    /// With the `#Fields` line that it came from, if any.
    W3c(Columns, Vec<u8>),
    Pattern(&'static str, Pattern),
    /// Fits, but more than one of its columns could be the status.
    Ambiguous(Pattern),
}

impl Layout {
    /// The layout of `line`, told with the help of the lines that follow it.
    pub fn detect<'a>(line: &'a [u8], sample: &[&'a [u8]], is_first: bool) -> Option<Layout> {
        if line.starts_with(b"{") {
            return Some(Layout::Json);
        }
        let fits = |pattern: &Pattern, line| pattern.read(line, &mut Fields::default()).is_some();
        let presets = PRESETS.iter().filter(|preset| (preset.sign)(line));
        let presets = presets
            .flat_map(|preset| locales(&preset.pattern).map(|pattern| (preset.name, pattern)));
        // Of the orders of day and month, the first that reads the most lines.
        let preset = (presets.filter(|(_, pattern)| fits(pattern, line)))
            .min_by_key(|(_, pattern)| sample.iter().filter(|line| !fits(pattern, line)).count());
        let candidates = [
            preset.map(|(name, pattern)| Layout::Pattern(name, pattern)),
            (Columns::of_cloudfront(line).or_else(|| Columns::guess(line, sample)))
                .map(|columns| Layout::W3c(columns, Vec::new())),
            learn(line, sample.iter().copied(), is_first).map(|learned| match learned {
                Learned::Ncsa(tail) => Layout::Ncsa(tail),
                Learned::Pattern(pattern) => Layout::Pattern("detected", pattern),
                Learned::Ambiguous(pattern) => Layout::Ambiguous(pattern),
            }),
        ];
        let scored = |layout: Layout| (layout.requests_in(sample.iter().chain([&line])), layout);
        let candidates = Vec::from_iter(candidates.into_iter().flatten().map(scored));
        // The earlier candidates know more of their columns, so they need not read quite as much.
        let most = candidates.iter().map(|(requests, _)| *requests).max()?;
        candidates.into_iter().find(|(requests, _)| 2 * requests >= most).map(|(_, layout)| layout)
    }

    /// How many of these lines it reads as requests.
    fn requests_in<'a>(&self, lines: impl Iterator<Item = &'a &'a [u8]>) -> usize {
        let (mut keys, mut scratch) = (Keys::default(), Scratch::default());
        let is_request = |line: &&&[u8]| {
            let mut fields = Fields::default();
            self.read(line, None, &mut keys, &mut fields).is_some()
                && fields.finish(None, &mut scratch).is_ok()
        };
        lines.filter(is_request).count()
    }

    #[inline(always)]
    pub fn read<'a>(
        &self,
        line: &'a [u8],
        day: Option<Seconds>,
        keys: &mut Keys,
        fields: &mut Fields<'a>,
    ) -> Option<()> {
        match self {
            Layout::Ncsa(tail) => ncsa::read(line, *tail, fields),
            Layout::Json => json::read(line, keys, fields),
            Layout::W3c(columns, _) => columns.read(line, day, fields),
            Layout::Pattern(_, pattern) | Layout::Ambiguous(pattern) => pattern.read(line, fields),
        }
    }

    /// The fast way to read lines like `sample`, if there is one.
    pub fn plan(&self, sample: &[u8], keys: &mut Keys) -> Option<Plan> {
        match self {
            Layout::Ncsa(tail) => Some(ncsa::plan(*tail, sample)),
            Layout::Json => json::plan(sample, keys),
            Layout::W3c(columns, _) => columns.plan(sample),
            Layout::Pattern(_, pattern) => pattern.plan(),
            Layout::Ambiguous(_) => None,
        }
    }

    /// What reports call this layout, given one of its lines.
    pub fn name(&self, fields: &Fields) -> &'static str {
        use crate::read::roles::Role;
        match self {
            Layout::Ncsa(_) => {
                let has_host = !super::prefix::prefix(fields.get(Role::Prefix)).host.is_empty();
                match (has_host, fields.has(Role::Agent)) {
                    (false, false) => "common",
                    (false, true) => "combined",
                    (true, false) => "vhost_common",
                    (true, true) => "vhost_combined",
                }
            }
            Layout::Json => "json",
            Layout::W3c(columns, _) if columns.dialect == Dialect::CloudFront => "cloudfront",
            Layout::W3c(..) => "w3c",
            Layout::Pattern(name, _) => name,
            Layout::Ambiguous(_) => "ambiguous",
        }
    }
}

/// What is known about a log at one place in it. Each chunk carries a copy.
#[derive(Debug, Clone, Default)]
pub struct Context {
    /// In the order they are tried: the `#Fields` in force, earlier ones, then detected ones.
    pub layouts: Vec<Arc<Layout>>,
    /// The user gave the format, so nothing is detected.
    pub fixed: bool,
    /// The time in the last `#Date` line.
    pub day: Option<Seconds>,
    software: Vec<u8>,
    date: Vec<u8>,
}

impl Context {
    pub fn fixed(layouts: Vec<Layout>) -> Context {
        Context {
            layouts: layouts.into_iter().map(Arc::new).collect(),
            fixed: true,
            ..Context::default()
        }
    }

    /// Whether a `#Fields` line is in force.
    #[inline]
    pub fn header(&self) -> Option<&Columns> {
        match self.layouts.first().map(|layout| &**layout) {
            Some(Layout::W3c(columns, line)) if !line.is_empty() => Some(columns),
            _ => None,
        }
    }

    pub fn add(&mut self, layout: Layout) {
        self.layouts.truncate(MAX_LAYOUTS - 1);
        self.layouts.push(Arc::new(layout));
    }

    /// Follows a line that starts with `#`.
    pub fn follow(&mut self, line: &[u8]) {
        let Some(colon) = line.iter().take(16).position(|&byte| byte == b':') else { return };
        let value = line[colon + 1..].trim_ascii();
        match &line[1..colon].trim_ascii().to_ascii_lowercase()[..] {
            b"software" => self.software = line.to_vec(),
            b"date" | b"start-date" => {
                self.day = time::written(value).map(|(stamp, _)| stamp.seconds);
                self.date = line.to_vec();
            }
            b"fields" if !self.fixed => {
                let names =
                    |name: &str| memchr::memmem::find(&self.software, name.as_bytes()).is_some();
                let by_iis = self.software.is_empty() || names("Microsoft") || names("IIS");
                let columns = Columns::new(&String::from_utf8_lossy(value), by_iis);
                self.layouts
                    .retain(|layout| !matches!(&**layout, Layout::W3c(old, _) if *old == columns));
                self.layouts.truncate(MAX_LAYOUTS - 1);
                self.layouts.insert(0, Arc::new(Layout::W3c(columns, line.to_vec())));
            }
            _ => {}
        }
    }

    /// Follows the directives in a chunk, without reading its other lines.
    pub fn follow_all(&mut self, chunk: &[u8]) {
        let mut from = 0;
        while let Some(at) = memchr::memchr(b'#', &chunk[from..]).map(|at| from + at) {
            let start = memchr::memrchr(b'\n', &chunk[..at]).map_or(0, |newline| newline + 1);
            from = memchr::memchr(b'\n', &chunk[at..]).map_or(chunk.len(), |length| at + length);
            let line = super::wrappers::trim(&chunk[start..from]);
            if line.starts_with(b"#") && line.len() <= crate::read::source::MAX_LINE {
                self.follow(line);
            }
        }
    }

    /// The lines that bring a fresh context to this one's header.
    pub fn directives(&self) -> Vec<u8> {
        let fields = self.layouts.iter().rev().filter_map(|layout| match &**layout {
            Layout::W3c(_, line) => Some(line),
            _ => None,
        });
        let lines =
            [&self.software, &self.date].into_iter().chain(fields).filter(|line| !line.is_empty());
        lines.flat_map(|line| line.iter().chain(b"\n")).copied().collect()
    }

    pub fn is_error_line(&self, line: &[u8]) -> bool {
        kinds::is_error_line(line) || self.header().is_some_and(|columns| columns.is_error_log)
    }
}
