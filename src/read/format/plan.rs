//! The fast way: cuts a plain line into fields at the offsets of its delimiters.
//!
//! Every layout compiles to a plan. A plan declines whatever is unusual, which then goes the
//! general way, and a test holds the two to one result.

use super::fields::Fields;
use super::kinds::is_token;
use super::time::{self, Minute, Stamp};
use crate::read::roles::Role;
use crate::simd;

#[derive(Debug, Clone)]
pub struct Plan {
    /// The byte whose offsets the plan is given.
    pub delimiter: u8,
    /// A line that has this byte goes the general way.
    pub unusual: u8,
    /// What all lines have in common.
    pub habits: Fields<'static>,
    pub times: Times,
    /// More may follow the last field, after a space.
    pub is_open: bool,
    is_combined: bool,
    cuts: Vec<Cut>,
}

/// How the time is written.
#[derive(Debug, Clone, Default)]
pub enum Times {
    #[default]
    Any,
    Strftime(String),
    /// A column for the date and one for the time of day, with no offset.
    Columns {
        local: bool,
    },
}

/// Where a field ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum End {
    /// `back` bytes before the next delimiter, once `pass` of them have been passed.
    Delimiter {
        pass: u8,
        back: u8,
    },
    /// At this byte, or with the line.
    Byte(u8),
    /// Where a bare value does in JSON.
    Bare,
    Status,
    Time,
    /// It has no text: the literal before it goes on.
    Here,
}

impl End {
    pub const DELIMITER: End = End::Delimiter { pass: 0, back: 0 };
}

#[derive(Debug, Clone, Copy)]
struct Cut {
    role: Role,
    end: End,
    /// If it is empty, the general way would read the line differently.
    is_needed: bool,
    then: Literal,
}

/// Text that every line has, as a word to compare.
#[derive(Debug, Clone, Copy)]
struct Literal {
    length: usize,
    delimiters: usize,
    word: u64,
    /// Of the bytes that `word` has.
    mask: u64,
}

/// The combined format. The compiler makes code of its own for this plan, which most logs have.
const COMBINED: [Cut; 7] = {
    const fn cut(role: Role, end: End, then: &[u8]) -> Cut {
        Cut { role, end, is_needed: false, then: Literal::new(then, b'"') }
    }
    [
        cut(Role::Prefix, End::Delimiter { pass: 0, back: time::TIME_LENGTH as u8 }, b"["),
        cut(Role::Time, End::Time, b"] \""),
        cut(Role::Request, End::DELIMITER, b"\" "),
        cut(Role::Status, End::Status, b" "),
        cut(Role::Bytes, End::Delimiter { pass: 0, back: 1 }, b" \""),
        cut(Role::Referrer, End::DELIMITER, b"\" \""),
        cut(Role::Agent, End::DELIMITER, b"\""),
    ]
};

/// One line of a chunk, without its wrapper and its line end.
#[derive(Clone, Copy)]
pub struct Line<'a, 'm> {
    pub chunk: &'a [u8],
    pub start: usize,
    pub end: usize,
    /// The offsets in `chunk` of its delimiters.
    pub marks: &'m [u32],
}

impl Literal {
    const LONGEST: usize = 8;

    const fn new(text: &[u8], delimiter: u8) -> Literal {
        let mut literal = Literal { length: 0, delimiters: 0, word: 0, mask: 0 };
        while literal.length < text.len() {
            let (byte, shift) = (text[literal.length], 8 * literal.length);
            literal.word |= (byte as u64) << shift;
            literal.mask |= 0xFF << shift;
            literal.delimiters += (byte == delimiter) as usize;
            literal.length += 1;
        }
        literal
    }

    #[inline(always)]
    fn is_at(&self, chunk: &[u8], at: usize) -> bool {
        let word = chunk.get(at..).and_then(<[u8]>::first_chunk);
        word.is_some_and(|word| u64::from_le_bytes(*word) & self.mask == self.word)
    }
}

/// How far a line has been read.
struct Cursor<'a, 'm> {
    line: Line<'a, 'm>,
    at: usize,
    /// The next of the line's marks.
    mark: usize,
}

impl Plan {
    pub fn new(delimiter: u8, lead: &[u8]) -> Plan {
        let mut plan = Plan {
            delimiter,
            unusual: b'\\',
            habits: Fields::default(),
            times: Times::Any,
            is_open: false,
            is_combined: false,
            cuts: Vec::new(),
        };
        plan.push_literal(lead);
        plan
    }

    /// The plan for the combined format, or for the common one, which ends with the size.
    pub fn ncsa(is_combined: bool) -> Plan {
        let mut plan = Plan { is_combined, cuts: COMBINED.into(), ..Plan::new(b'"', b"") };
        if !is_combined {
            plan.cuts.retain(|cut| !matches!(cut.role, Role::Bytes | Role::Referrer | Role::Agent));
            plan.push(Role::Bytes, End::DELIMITER, b"");
        }
        plan
    }

    fn push_literal(&mut self, text: &[u8]) {
        self.cuts.extend(text.chunks(Literal::LONGEST).map(|text| {
            let then = Literal::new(text, self.delimiter);
            Cut { role: Role::Unused, end: End::Here, is_needed: false, then }
        }));
    }

    /// Adds a field, and the text that follows it.
    pub fn push(&mut self, role: Role, end: End, then: &[u8]) {
        let end = match role {
            Role::Time => End::Time,
            Role::Status => End::Status,
            _ => end,
        };
        let (then, rest) = then.split_at(then.len().min(Literal::LONGEST));
        let cut = Cut { role, end, is_needed: false, then: Literal::new(then, self.delimiter) };
        // A run of unused columns is passed in one step, where anything may be in them.
        if let Some(last) = self.cuts.last_mut().filter(|_| !b" \"".contains(&self.delimiter))
            && let End::Delimiter { pass: pass @ ..=254, back: 0 } = last.end
            && (last.role, last.then.length) == (Role::Unused, 1)
            && (cut.role, cut.end) == (Role::Unused, End::DELIMITER)
        {
            *last = Cut { end: End::Delimiter { pass: pass + 1, back: 0 }, ..cut };
        } else {
            self.cuts.push(cut);
        }
        self.push_literal(rest);
    }

    /// Declines the lines in which the last field added is empty.
    pub fn need_last(&mut self) {
        let field = self.cuts.iter_mut().rfind(|cut| cut.end != End::Here);
        field.into_iter().for_each(|cut| cut.is_needed = true);
    }

    /// About how many delimiters a line has.
    pub fn delimiters(&self) -> usize {
        self.cuts.iter().map(|cut| cut.then.delimiters).sum()
    }

    pub fn is_combined(&self) -> bool {
        self.is_combined
    }

    /// `fields` must hold `habits`, or what this plan made of an earlier line.
    #[inline(always)]
    pub fn read<'a>(
        &self,
        line: Line<'a, '_>,
        minute: &mut Minute,
        fields: &mut Fields<'a>,
    ) -> Option<()> {
        let mut cursor = Cursor { line, at: line.start, mark: 0 };
        for cut in &self.cuts {
            cursor.cut(cut, &self.times, minute, fields)?;
        }
        (cursor.is_at_end(self.is_open) && is_plain(fields)).then_some(())
    }

    /// The same for a plan that `is_combined`, with the loop written out.
    #[inline(always)]
    pub fn read_combined<'a>(&self, line: Line<'a, '_>, minute: &mut Minute) -> Option<Fields<'a>> {
        let (mut cursor, mut fields) =
            (Cursor { line, at: line.start, mark: 0 }, Fields::default());
        macro_rules! cut {
            ($($index:literal)*) => { $(cursor.cut(&COMBINED[$index], &Times::Any, minute, &mut fields)?;)* };
        }
        cut!(0 1 2 3 4 5 6);
        cursor.is_at_end(self.is_open).then_some(fields)
    }
}

impl<'a> Cursor<'a, '_> {
    #[inline(always)]
    fn next_delimiter(&self) -> usize {
        self.line.marks.get(self.mark).map_or(self.line.end, |&at| at as usize)
    }

    #[inline(always)]
    fn cut(
        &mut self,
        cut: &Cut,
        times: &Times,
        minute: &mut Minute,
        fields: &mut Fields<'a>,
    ) -> Option<()> {
        let (Line { chunk, end: line_end, .. }, at) = (self.line, self.at);
        let end = match cut.end {
            End::Here => return self.pass(&cut.then, at),
            End::Delimiter { pass, back } => {
                self.mark += usize::from(pass);
                self.next_delimiter().wrapping_sub(back.into())
            }
            End::Status => at + 3,
            End::Byte(byte) => {
                simd::find([byte], chunk.get(at..line_end)?).map_or(line_end, |n| at + n)
            }
            End::Bare => at + bare_length(chunk.get(at..line_end)?, cut.role)?,
            End::Time => at + self.time(times, minute, &mut fields.stamp)?,
        };
        let value = chunk.get(at..end).filter(|_| end <= self.next_delimiter())?;
        // A space after a comma is inside a list of addresses.
        let may_be_list = cut.then.word as u8 == b' ' && chunk[end.saturating_sub(1)] == b',';
        if may_be_list || cut.is_needed && value.is_empty() {
            return None;
        }
        fields.set(cut.role, value);
        self.pass(&cut.then, end)
    }

    #[inline(always)]
    fn pass(&mut self, literal: &Literal, at: usize) -> Option<()> {
        (self.at, self.mark) = (at + literal.length, self.mark + literal.delimiters);
        literal.is_at(self.line.chunk, at).then_some(())
    }

    /// Passes the delimiters inside the time, and returns its length.
    #[inline(always)]
    fn time(&mut self, times: &Times, minute: &mut Minute, stamp: &mut Stamp) -> Option<usize> {
        let (text, first_mark, length);
        (text, first_mark) = (self.line.chunk.get(self.at..)?, self.mark);
        (*stamp, length) = match times {
            Times::Any | Times::Columns { .. } => minute.read(text)?,
            Times::Strftime(format) => time::formatted(format, text)
                .map(|(stamp, rest)| (stamp, text.len() - rest.len()))?,
        };
        while self.mark < self.line.marks.len() && self.next_delimiter() < self.at + length {
            self.mark += 1;
        }
        if let Times::Columns { local } = *times {
            let has_no_offset = std::mem::replace(&mut stamp.local, local);
            return (has_no_offset && self.mark == first_mark + 1).then_some(length);
        }
        Some(length)
    }

    #[inline(always)]
    fn is_at_end(&self, is_open: bool) -> bool {
        let Line { chunk, end, marks, .. } = self.line;
        self.at == end && self.mark == marks.len()
            || is_open && self.at < end && chunk[self.at] == b' '
    }
}

/// The length of the number that starts `text`. If it is of no use, it may be a word too.
#[inline(always)]
fn bare_length(text: &[u8], role: Role) -> Option<usize> {
    let length = simd::find(*b",}] ", text)?;
    let is_bare = text[0].is_ascii_digit() || role == Role::Unused && text[0].is_ascii_lowercase();
    is_bare.then_some(length)
}

/// Whether the values are such that every layout would accept them.
#[inline(always)]
fn is_plain(fields: &Fields) -> bool {
    let method = fields.get(Role::Method);
    matches!(fields.get(Role::Path), [] | [b'/', ..])
        && (matches!(method, b"" | b"GET") || is_token(method))
}
