//! Knows a log again after its bytes have changed, by its first requests.
//!
//! That happens when its addresses are anonymised, or when a crash takes its last lines. Another
//! server's log may start with the same requests, so a digest of all of them has the last word.

use std::io::{self, BufRead, BufReader, Read};

use hashbrown::HashSet;

use crate::model::{Request, Seconds, Skip};
use crate::read::format::{Context, Format, LineReader, SURVEY_SIZE, Sink, Survey};
use crate::read::source::{Chunker, Input, MAX_LINE, Position, quick_hash};

const REQUESTS: usize = 64;
/// Two logs that share fewer requests may do so by chance.
const MIN_SHARED: usize = 3;

/// For each first request, a hash of its target, and one of its time, status and size. State
/// files hold them, so they may never change.
#[derive(Debug, Clone, Default)]
pub struct Opening(Vec<[u16; 2]>);

/// For each stretch of a log's lines, a sum of hashes of the requests, without their clients. Each
/// stretch is up to a quarter longer than all before it. State files hold them.
#[derive(Debug, Clone, Default)]
pub struct Digest(Vec<u32>);

impl Digest {
    fn stretch(line: u64) -> usize {
        let shift = (line | 4).ilog2() - 2;
        (4 * u64::from(shift) + (line >> shift)) as usize
    }

    pub fn add(&mut self, request: &Request, line: u64) {
        let rest = (request.time as u32).wrapping_mul(0x9E37_79B9) ^ u32::from(request.status) << 8;
        let hash = quick_hash(request.target).wrapping_mul(rest | 1) ^ rest;
        self.add_at(Digest::stretch(line), hash.wrapping_add(request.bytes.unwrap_or(0) as u32));
    }

    pub fn merge(&mut self, other: &Digest) {
        (0..).zip(&other.0).for_each(|(at, &sum)| self.add_at(at, sum));
    }

    fn add_at(&mut self, at: usize, hash: u32) {
        self.0.resize(self.0.len().max(at + 1), 0);
        self.0[at] = self.0[at].wrapping_add(hash);
    }

    /// Also that of a log which an older state has read.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.iter().flat_map(|sum| sum.to_be_bytes()).collect()
    }

    pub fn from_bytes(bytes: &[u8]) -> Digest {
        Digest(bytes.as_chunks().0.iter().copied().map(u32::from_be_bytes).collect())
    }
}

/// Hands each request to a function.
pub(super) struct Each<F>(pub F);

impl<F: FnMut(&Request)> Sink for Each<F> {
    fn request(&mut self, request: &Request) -> Result<(), Skip> {
        (self.0)(request);
        Ok(())
    }

    fn skipped(&mut self, _: Skip, _: u64, _: &[u8]) {}
}

fn start_of(input: &Input, format: &Format) -> io::Result<(Vec<u8>, Context)> {
    let mut text = Vec::new();
    let whole = Chunker::new(input.open()?, None).fill(&mut text, SURVEY_SIZE).whole;
    text.truncate(whole);
    let context = Survey::of(&text, format).context;
    Ok((text, context))
}

impl Opening {
    /// Empty if it cannot be read, of which the scan names the cause.
    pub fn of(input: &Input, format: &Format) -> Opening {
        let (text, mut context) = start_of(input, format).unwrap_or_default();
        let mut hashes = Vec::new();
        let add = |request: &Request| {
            let rest = [request.time as u64, request.status.into(), request.bytes.unwrap_or(0)];
            let parts = [request.target, &rest.map(u64::to_le_bytes).concat()];
            hashes.push(parts.map(|part| (quick_hash(part) >> 16) as u16));
        };
        LineReader::new(format).read(&text, &mut context, &mut Each(add));
        hashes.truncate(REQUESTS);
        Opening(hashes)
    }

    /// If `other` starts with at least half of this: how many different targets that part has.
    pub fn shared_targets(&self, other: &Opening) -> Option<usize> {
        let shared = self.0.iter().zip(&other.0).take_while(|(own, other)| own == other).count();
        let targets: HashSet<_> = self.0[..shared].iter().map(|[target, _]| target).collect();
        (shared >= MIN_SHARED.max(self.0.len() / 2)).then_some(targets.len())
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.as_flattened().iter().flat_map(|hash| hash.to_be_bytes()).collect()
    }

    pub fn from_bytes(bytes: &[u8]) -> Opening {
        let pair = |&[a, b, c, d]: &[u8; 4]| [[a, b], [c, d]].map(u16::from_be_bytes);
        Opening(bytes.as_chunks().0.iter().map(pair).collect())
    }
}

/// The part of an input that was counted before it changed.
pub struct Counted {
    pub end: Position,
    /// A later request has taken one of its lines.
    pub was_cut: bool,
    /// It has the requests of the known log, as far as it goes.
    pub is_same: bool,
}

/// The known log had so many `lines`, no request after the time `last`, and this digest.
pub fn counted_part(
    input: &Input,
    format: &Format,
    (lines, last, known): (u64, Seconds, &Digest),
) -> io::Result<Counted> {
    let (mut context, mut reader) = (start_of(input, format)?.1, LineReader::new(format));
    let (mut stream, mut line) = (BufReader::new(input.open()?), Vec::new());
    let (mut offset, mut counted, mut was_cut) = (0, 0, false);
    let (mut digest, mut whole) = (Digest::default(), usize::MAX);
    for number in 1..=lines {
        line.clear();
        let length = stream.by_ref().take(2 * MAX_LINE as u64).read_until(b'\n', &mut line)?;
        // A crash leaves zeros, perhaps after half a line, and the next line follows them.
        let start = memchr::memrchr(0, &line).map_or(0, |at| at + 1);
        let mut time = None;
        let see = |request: &Request| {
            time = Some(request.time);
            digest.add(request, number);
        };
        reader.read(&line[start..], &mut context, &mut Each(see));
        was_cut = time > Some(last);
        if length == 0 || was_cut {
            counted = if start > 0 { offset + start as u64 } else { counted };
            whole = Digest::stretch(number);
            break;
        }
        offset += length as u64;
        counted = if time.is_some() { offset } else { counted };
    }
    let end = Position { directives: context.directives(), ..Position::after(counted, input)? };
    let is_same = !was_cut && known.0.iter().zip(&digest.0).take(whole).all(|(a, b)| a == b);
    Ok(Counted { end, was_cut, is_same })
}
