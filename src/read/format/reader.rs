//! Reads the lines of a chunk: each by the plan of its layout if it is plain, or else the general way.

use std::ops::Range;

use jiff::tz::TimeZone;

use super::fields::{Fields, Scratch};
use super::layout::{Context, Layout};
use super::plan::{Line, Plan};
use super::{Format, json, lines, survey, time, w3c, wrappers};
use crate::model::{Request, Skip};
use crate::read::roles::Role;
use crate::read::source::{MAX_LINE, is_binary};
use crate::simd::{self, Cpu};

/// How many other lines of the chunk help to detect a layout in the middle of a log.
const LOOK_AHEAD: usize = 48;
/// How many lines are tried as the sample for a plan.
const SAMPLES: usize = 4;
/// A plan is given up for the rest of a chunk once it has declined this many more lines than it read.
const PATIENCE: i32 = 64;
/// With more delimiters than this in a line, their offsets are written in longer strides.
const FEW_DELIMITERS: usize = 8;

/// Takes each line of a chunk, one way or the other.
pub trait Sink {
    fn request(&mut self, request: &Request) -> Result<(), Skip>;

    /// `index` counts the lines of the chunk from 0.
    fn skipped(&mut self, why: Skip, index: u64, line: &[u8]);

    /// The line before did not fit its `#Fields`, and was read by another layout.
    fn refitted(&mut self) {}
}

/// Reads chunks. It holds only buffers and caches, so any reader gives the same result.
#[derive(Debug, Default)]
pub struct LineReader {
    unwrapped: Vec<u8>,
    marks: Vec<u32>,
    minute: time::Minute,
    parser: Parser,
}

#[derive(Debug, Default)]
struct Parser {
    zone: Option<TimeZone>,
    scratch: Scratch,
    keys: json::Keys,
}

impl LineReader {
    pub fn new(format: &Format) -> LineReader {
        LineReader {
            parser: Parser { zone: format.zone.clone(), ..Parser::default() },
            ..LineReader::default()
        }
    }

    /// Hands every line of `chunk` to `sink`, and returns how many there were.
    pub fn read(&mut self, chunk: &[u8], context: &mut Context, sink: &mut impl Sink) -> u64 {
        simd::fastest(
            #[inline(always)]
            |cpu| self.read_with(cpu, chunk, context, sink),
        )
    }

    #[inline(always)]
    fn read_with(
        &mut self,
        cpu: Cpu,
        chunk: &[u8],
        context: &mut Context,
        sink: &mut impl Sink,
    ) -> u64 {
        let (mut start, mut index) = (0, 0);
        // A header comes first, since it decides which bytes to look for.
        for line in lines(chunk).take_while(|line| line.starts_with(b"#")) {
            self.read_slowly(chunk, start..start + line.len(), index, context, sink);
            (start, index) = (chunk.len().min(start + line.len() + 1), index + 1);
        }
        let (chunk, mut start) = (&chunk[start..], 0);
        let mut plan = self.plan(chunk, context);
        let needles_of = |plan: &Plan| [b'\n', plan.delimiter, plan.unusual];
        let needles = plan.as_ref().map_or([b'\n'; 3], needles_of);
        let mut room = std::mem::take(&mut self.marks);
        let mut marks = match plan.as_ref().map_or(0, Plan::delimiters) {
            ..=FEW_DELIMITERS => simd::positions::<3, 4>(cpu, needles, chunk, &mut room),
            _ => simd::positions::<3, 8>(cpu, needles, chunk, &mut room),
        };
        let habits_of = |plan: &Option<Plan>| plan.as_ref().map(|p| p.habits).unwrap_or_default();
        let (mut fields, mut credit) = (habits_of(&plan), PATIENCE);
        let delimiter = plan.as_ref().map_or(0, |plan| plan.delimiter);
        while start < chunk.len() {
            let plain = marks.iter().take_while(|&&at| chunk[at as usize] == delimiter).count();
            let count = plain
                + marks[plain..].iter().take_while(|&&at| chunk[at as usize] != b'\n').count();
            let newline = marks.get(count).map_or(chunk.len(), |&at| at as usize);
            let planned = plan.as_ref().filter(|_| plain == count && credit > 0);
            let line = if planned.is_some() {
                unwrapped(chunk, start..newline, &marks[..count])
            } else {
                None
            };
            // Each arm has its own copy of the sink's code, less what its layout cannot have.
            let result = match (planned, line) {
                (Some(plan), Some(line)) if plan.is_combined() => {
                    match plan.read_combined(line, &mut self.minute) {
                        Some(fields) => self.parser.deliver(&fields, sink),
                        None => None,
                    }
                }
                (Some(plan), Some(line))
                    if plan.read(line, &mut self.minute, &mut fields).is_some() =>
                {
                    self.parser.deliver(&fields, sink)
                }
                _ => None,
            };
            if let Some(result) = result {
                credit += 1;
                if let Err(why) = result {
                    sink.skipped(why, index, &chunk[start..newline]);
                }
            } else if self.read_slowly(chunk, start..newline, index, context, sink) {
                let rest = chunk.get(newline + 1..).unwrap_or_default();
                plan = self.plan(rest, context).filter(|plan| needles_of(plan) == needles);
                fields = habits_of(&plan);
            } else {
                credit -= 1;
            }
            (start, index, marks) =
                (newline + 1, index + 1, marks.get(count + 1..).unwrap_or_default());
        }
        self.marks = room;
        index
    }

    /// The plan for the layout that is tried first, given the lines that are about to be read.
    pub(super) fn plan(&mut self, text: &[u8], context: &Context) -> Option<Plan> {
        let layout = context.layouts.first()?;
        lines(text).take(SAMPLES).find_map(|line| {
            layout.plan(wrappers::unwrap(line, &mut self.unwrapped), &mut self.parser.keys)
        })
    }

    /// Reads one line the general way. Returns whether it was a comment, which may be a header.
    #[inline(never)]
    pub(super) fn read_slowly(
        &mut self,
        chunk: &[u8],
        place: Range<usize>,
        index: u64,
        context: &mut Context,
        sink: &mut impl Sink,
    ) -> bool {
        let after = chunk.get(place.end + 1..).unwrap_or_default();
        let following = lines(after).chain(lines(&chunk[..place.start]));
        let line = chunk[place.clone()].strip_suffix(b"\r").unwrap_or(&chunk[place]);
        let result = self.read_any(line, following, context, sink);
        result.inspect_err(|&why| sink.skipped(why, index, line)) == Err(Skip::Comment)
    }

    fn read_any<'a>(
        &mut self,
        raw: &[u8],
        following: impl Iterator<Item = &'a [u8]>,
        context: &mut Context,
        sink: &mut impl Sink,
    ) -> Result<(), Skip> {
        let line = wrappers::unwrap(raw, &mut self.unwrapped);
        if let Some(result) = self.parser.parse(line, context, sink) {
            return result;
        }
        let inside = json::line_inside(line, &mut self.parser.keys);
        match inside.as_ref().and_then(|line| self.parser.parse(line, context, sink)) {
            Some(result) => result,
            None => self.parser.parse_unknown(
                raw,
                inside.as_deref().unwrap_or(line),
                following,
                context,
                sink,
            ),
        }
    }
}

/// The line inside its wrappers, unless a plan must not read it.
#[inline(always)]
pub(super) fn unwrapped<'a, 'm>(
    chunk: &'a [u8],
    place: Range<usize>,
    marks: &'m [u32],
) -> Option<Line<'a, 'm>> {
    let end = place.end - usize::from(chunk[place.clone()].ends_with(b"\r"));
    let raw = Some(&chunk[place.start..end]).filter(|raw| raw.len() <= MAX_LINE)?;
    if wrappers::is_bare(raw) {
        return Some(Line { chunk, start: place.start, end, marks });
    }
    let text = wrappers::inside(raw).filter(|text| !matches!(text, [] | [b'#', ..]))?;
    let start = text.as_ptr().addr() - chunk.as_ptr().addr();
    let end = start + text.len();
    let before = marks.iter().take_while(|&&at| (at as usize) < start).count();
    let after = marks[before..].iter().rev().take_while(|&&at| at as usize >= end).count();
    Some(Line { chunk, start, end, marks: &marks[before..marks.len() - after] })
}

impl Parser {
    /// Hands on what a plan has read. `None` if the general way must judge it after all.
    #[inline(always)]
    fn deliver(&mut self, fields: &Fields, sink: &mut impl Sink) -> Option<Result<(), Skip>> {
        let request = fields.finish(self.zone.as_ref(), &mut self.scratch).ok()?;
        if request.bytes.is_none() && !fields.get(Role::Bytes).is_empty() {
            return None;
        }
        Some(sink.request(&request))
    }

    /// `None` if the line fits no layout.
    #[inline(always)]
    fn parse(
        &mut self,
        line: &[u8],
        context: &Context,
        sink: &mut impl Sink,
    ) -> Option<Result<(), Skip>> {
        if line.len() > MAX_LINE {
            return Some(Err(Skip::TooLong));
        } else if matches!(line, [] | [b'#', ..]) {
            return None;
        }
        for (place, layout) in context.layouts.iter().enumerate() {
            let mut fields = Fields::default();
            if layout.read(line, context.day, &mut self.keys, &mut fields).is_none() {
                continue;
            }
            match &**layout {
                Layout::Ambiguous(_) => return Some(Err(Skip::Ambiguous)),
                Layout::W3c(columns, _) if columns.is_error_log => {
                    return Some(Err(Skip::ErrorLog));
                }
                Layout::W3c(..) if place > 0 && !w3c::Columns::is_plausible(&fields) => continue,
                Layout::W3c(..) if place > 0 && context.header().is_some() => sink.refitted(),
                _ => {}
            }
            return Some(
                fields.finish(self.zone.as_ref(), &mut self.scratch).and_then(|r| sink.request(&r)),
            );
        }
        None
    }

    #[cold]
    fn parse_unknown<'a>(
        &mut self,
        raw: &[u8],
        line: &[u8],
        following: impl Iterator<Item = &'a [u8]>,
        context: &mut Context,
        sink: &mut impl Sink,
    ) -> Result<(), Skip> {
        // The brackets are those of a JSON array that has a line for each record.
        if matches!(line, b"" | b"[" | b"]") {
            return Err(Skip::Blank);
        } else if line.starts_with(b"#") {
            context.follow(line);
            return Err(Skip::Comment);
        } else if context.is_error_line(line) {
            return Err(Skip::ErrorLog);
        }
        let result = if context.fixed {
            // The user's format may describe the wrapper too.
            self.parse(wrappers::trim(raw), context, sink)
        } else {
            survey::detect(line, following.take(LOOK_AHEAD), context)
                .and_then(|()| self.parse(line, context, sink))
        };
        result.unwrap_or_else(|| Err(if is_binary(line) { Skip::Binary } else { Skip::Malformed }))
    }
}
