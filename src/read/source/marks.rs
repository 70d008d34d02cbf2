//! Knows a log by its decompressed content: hashes of the bytes before a few offsets.
//!
//! Marks are stored in state files, so their places and their hash may never change.

use std::io::{self, Read};

use sha2::{Digest, Sha256};

use super::Stream;

/// How many bytes before its offset a mark covers.
pub const REACH: usize = 8192;
/// How many the tail covers.
pub const TAIL: usize = 512;
/// A time and a status have at least this many.
const RECORD_DIGITS: usize = 9;
/// Each of the first records gets a mark, so that even a tiny log is known again as it grows.
const MARKED_RECORDS: usize = 8;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Mark {
    pub offset: u64,
    pub hash: u64,
}

/// How far a log has been read.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Position {
    /// After each of the first records. Headers and start-up banners are the same in every log,
    /// so a record is a line that does not start with `#` and has `RECORD_DIGITS` digits.
    pub head: Vec<Mark>,
    /// At fixed offsets that grow geometrically, to tell an old copy from another log.
    pub body: Vec<Mark>,
    /// After the last line read.
    pub end: Mark,
    /// The length and the hash of the last few lines, which finds them inside another log.
    pub tail: Mark,
    /// The `quick_hash` of the last line. 0 if a state of format 1 read it.
    pub last_line: u32,
    pub lines: u64,
    /// The `#` lines in force at `end`.
    pub directives: Vec<u8>,
}

/// How a file relates to a position.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Relation {
    Different,
    /// It ends before the position, and agrees with the marks that it reaches.
    Shorter,
    /// It ends at the position.
    Same,
    Extends,
}

impl Position {
    /// Whether one of the two logs may be the start of the other.
    pub fn agrees_with(&self, other: &Position) -> bool {
        let agree = |a: &[Mark], b: &[Mark]| a.iter().zip(b).all(|(a, b)| a == b);
        agree(&self.head, &other.head)
            && agree(&self.body, &other.body)
            && (self.end.offset != other.end.offset || self.end == other.end)
    }

    pub fn probe(&self, mut stream: Stream) -> io::Result<Relation> {
        let mut marks: Vec<&Mark> = self.head.iter().chain(&self.body).chain([&self.end]).collect();
        marks.sort_by_key(|mark| mark.offset);
        let mut recent = Recent::default();
        for mark in marks {
            if !recent.advance(&mut stream, mark.offset)? {
                return Ok(Relation::Shorter);
            } else if recent.mark() != *mark {
                return Ok(Relation::Different);
            }
        }
        // An error here is damage after the position, which reading on will report.
        Ok(if matches!(stream.read(&mut [0]), Ok(0)) { Relation::Same } else { Relation::Extends })
    }
}

/// The last bytes before an offset.
#[derive(Debug, Clone, Default)]
struct Recent {
    offset: u64,
    bytes: Vec<u8>,
}

impl Recent {
    fn feed(&mut self, bytes: &[u8]) {
        self.offset += bytes.len() as u64;
        self.bytes.extend_from_slice(&bytes[bytes.len().saturating_sub(REACH)..]);
        self.bytes.drain(..self.bytes.len().saturating_sub(REACH));
    }

    /// Returns whether the stream reaches `offset`.
    fn advance(&mut self, stream: &mut Stream, offset: u64) -> io::Result<bool> {
        self.offset += stream.pass(offset.saturating_sub(self.offset + REACH as u64))?;
        let mut bytes = Vec::new();
        stream
            .take(offset.saturating_sub(self.offset).min(REACH as u64))
            .read_to_end(&mut bytes)?;
        self.feed(&bytes);
        Ok(self.offset == offset)
    }

    fn mark(&self) -> Mark {
        Mark { offset: self.offset, hash: stable_hash(&[&self.bytes]) }
    }
}

/// The first 64 bits of SHA-256.
pub fn stable_hash(parts: &[&[u8]]) -> u64 {
    let digest = parts.iter().fold(Sha256::new(), Sha256::chain_update).finalize();
    u64::from_be_bytes(std::array::from_fn(|at| digest[at]))
}

/// For a line or a request. Never 0.
pub fn quick_hash(bytes: &[u8]) -> u32 {
    let (words, rest) = bytes.as_chunks::<8>();
    let words =
        words.iter().map(|word| u64::from_le_bytes(*word)).chain(rest.iter().map(|&it| it.into()));
    let mix =
        |hash: u64, word: u64| (hash.rotate_left(29) ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (words.fold(bytes.len() as u64, mix) >> 32) as u32 | 1
}

/// The last line of a text, with its newline, as far as a tail has it.
pub fn last_line(text: &[u8]) -> &[u8] {
    let tail = &text[text.len().saturating_sub(TAIL)..];
    &tail[memchr::memrchr(b'\n', &tail[..tail.len().saturating_sub(1)]).map_or(0, |at| at + 1)..]
}

/// Makes the marks of a log as its bytes go by.
#[derive(Debug, Clone, Default)]
pub struct Trail {
    position: Position,
    recent: Recent,
    /// `recent` as it was at the last newline.
    whole_lines: Recent,
    /// The first visible byte of the line being read, and its digits, while `head` is incomplete.
    line: (Option<u8>, usize),
}

impl Trail {
    /// Moves a fresh `stream` to `position`, and goes on from there.
    pub fn resume(position: &Position, stream: &mut Stream) -> io::Result<Trail> {
        let mut recent = Recent::default();
        if !recent.advance(stream, position.end.offset)? || recent.mark() != position.end {
            return Err(io::Error::other("the file changed during the run; the next will read it"));
        }
        Ok(Trail {
            position: position.clone(),
            whole_lines: recent.clone(),
            recent,
            line: (None, 0),
        })
    }

    pub fn feed(&mut self, mut bytes: &[u8]) {
        while !bytes.is_empty() {
            let step = self.position.body.len().min(100) as u32;
            let next_mark = (2048 * (2 + u64::from(step % 2))) << (step / 2);
            let room = usize::try_from(next_mark.saturating_sub(self.recent.offset));
            let mut piece = &bytes[..bytes.len().min(room.unwrap_or(usize::MAX).max(1))];
            let in_head = self.position.head.len() < MARKED_RECORDS;
            let newline = if in_head { memchr::memchr } else { memchr::memrchr }(b'\n', piece);
            piece = &piece[..newline.map_or(piece.len(), |at| at + 1)];
            self.recent.feed(piece);
            if in_head {
                let visible = || piece.iter().copied().find(u8::is_ascii_graphic);
                let digits = piece.iter().filter(|byte| byte.is_ascii_digit()).count();
                self.line = (self.line.0.or_else(visible), self.line.1 + digits);
                let ended = newline.map(|_| std::mem::take(&mut self.line));
                if ended
                    .is_some_and(|(first, digits)| first != Some(b'#') && digits >= RECORD_DIGITS)
                {
                    self.position.head.push(self.recent.mark());
                }
            }
            if newline.is_some() {
                self.position.lines += memchr::memchr_iter(b'\n', piece).count() as u64;
                self.end_line();
            }
            if self.recent.offset == next_mark {
                self.position.body.push(self.recent.mark());
            }
            bytes = &bytes[piece.len()..];
        }
    }

    /// Counts everything fed so far as read, also a line with no newline.
    pub fn end_line(&mut self) {
        self.whole_lines.clone_from(&self.recent);
    }

    /// The last bytes that it has seen.
    pub fn recent(&self) -> &[u8] {
        &self.recent.bytes
    }

    pub fn first_mark(&self) -> Option<Mark> {
        self.position.head.first().copied()
    }

    pub fn has_whole_head(&self) -> bool {
        self.position.head.len() == MARKED_RECORDS
    }

    pub fn position(self) -> Position {
        let mut position = self.position;
        position.end = self.whole_lines.mark();
        let tail = &self.whole_lines.bytes[self.whole_lines.bytes.len().saturating_sub(TAIL)..];
        // Equal lines are real hits, and more of them may follow anywhere.
        let mut lines = tail.rsplit(|&byte| byte == b'\n').skip(1);
        let tail = if lines.next() == lines.next() { &[] } else { tail };
        position.tail = Mark { offset: tail.len() as u64, hash: stable_hash(&[tail]) };
        position.last_line = quick_hash(last_line(&self.whole_lines.bytes));
        position.body.retain(|mark| mark.offset <= position.end.offset);
        position
    }
}

impl Position {
    /// The marks by which a log is looked up. A lone line with no newline has only its end.
    pub fn keys(&self) -> &[Mark] {
        if self.head.is_empty() { std::slice::from_ref(&self.end) } else { &self.head }
    }
}
