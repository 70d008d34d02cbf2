//! Finds the lines of a pipe that are a copy of earlier ones, as `zcat -f *` makes of a log that is
//! there both plain and compressed. In a folder, the copy would be known as a whole file.
//!
//! Equal lines alone are real hits. A copy is a run of lines that came before in the same order.

use std::hash::BuildHasher;
use std::io::{self, Read, Seek, SeekFrom, Write};

use hashbrown::{DefaultHashBuilder, HashMap, HashSet};
use tempfile::SpooledTempFile;

use super::opening::Each;
use super::outcome::MANY_TARGETS;
use crate::model::Request;
use crate::read::format::{Context, Format, LineReader};
use crate::read::source::quick_hash;

/// A run is found by so many lines in a row.
const WINDOW: usize = 8;
/// Every window of the first lines is remembered, so that small logs are found too...
const DENSE_LINES: u64 = 1 << 14;
/// ...and after those one in this many.
const STRIDE: usize = 64;
/// So many lines at the end of a chunk may start a copy that only the next chunk shows.
const UNDECIDED: usize = STRIDE + WINDOW;
/// The hashes of the lines go to a temporary file when they take more than this.
const MAX_HELD: usize = 4 << 20;

pub struct Copies {
    hasher: DefaultHashBuilder,
    /// Four bytes for each line that has been passed on.
    hashes: SpooledTempFile,
    lines: u64,
    /// By the hash of a window, the number of its first line.
    windows: HashMap<u64, u64>,
    /// The earlier line that comes next, if the last chunk ended inside a copy.
    expected: Option<u64>,
}

impl Copies {
    pub fn new() -> Copies {
        Copies {
            hasher: DefaultHashBuilder::default(),
            hashes: SpooledTempFile::new(MAX_HELD),
            lines: 0,
            windows: HashMap::new(),
            expected: None,
        }
    }

    /// Says for each of the first `lines` whether it is a copy. Unless they are the last, a few
    /// may get no answer, and have to be given again.
    pub fn find(
        &mut self,
        lines: &[&[u8]],
        are_last: bool,
        (format, context): (&Format, &Context),
    ) -> io::Result<Vec<bool>> {
        let hashes = Vec::from_iter(lines.iter().map(|line| self.hasher.hash_one(line) as u32));
        let first = self.lines;
        self.hashes.seek(SeekFrom::Start(4 * first))?;
        self.hashes.write_all(bytemuck::cast_slice(&hashes))?;

        let mut is_copy = vec![false; lines.len()];
        let mut at = 0;
        if let Some(expected) = self.expected.take() {
            at = self.agreeing(expected, &hashes)?;
            is_copy[..at].fill(true);
            self.expected = (at == lines.len()).then_some(expected + at as u64);
        }
        let mut run_end = at;
        while let Some(window) = hashes.get(at..at + WINDOW) {
            let (key, number) = (self.hasher.hash_one(window), first + at as u64);
            let Some(&earlier) = self.windows.get(&key).filter(|&&earlier| earlier < number) else {
                if number < DENSE_LINES || number.is_multiple_of(STRIDE as u64) {
                    self.windows.insert(key, number);
                }
                at += 1;
                continue;
            };
            let back = self.agreeing_before(earlier, &hashes[run_end..at])?;
            let ahead = self.agreeing(earlier, &hashes[at..])?;
            let run = at - back..at + ahead;
            if is_no_coincidence(&lines[run.clone()], format, context) {
                self.expected = (run.end == lines.len()).then_some(earlier + ahead as u64);
                run_end = run.end;
                is_copy[run].fill(true);
            }
            at += ahead.max(1);
        }
        if !are_last && lines.len() >= 2 * UNDECIDED {
            is_copy.truncate(run_end.max(lines.len() - UNDECIDED));
        }
        self.lines += is_copy.len() as u64;
        Ok(is_copy)
    }

    /// How many of `hashes` are those of the lines from `earlier` on.
    fn agreeing(&mut self, earlier: u64, hashes: &[u32]) -> io::Result<usize> {
        let known = self.read(earlier, hashes.len())?;
        Ok(known.iter().zip(hashes).take_while(|(known, own)| known == own).count())
    }

    /// How many of the last `hashes` are those of the lines before `earlier`.
    fn agreeing_before(&mut self, earlier: u64, hashes: &[u32]) -> io::Result<usize> {
        let count = earlier.min(hashes.len() as u64);
        let known = self.read(earlier - count, count as usize)?;
        let pairs = known.iter().rev().zip(hashes.iter().rev());
        Ok(pairs.take_while(|(known, own)| known == own).count())
    }

    fn read(&mut self, first: u64, count: usize) -> io::Result<Vec<u32>> {
        let mut hashes = vec![0u32; count];
        self.hashes.seek(SeekFrom::Start(4 * first))?;
        self.hashes.read_exact(bytemuck::cast_slice_mut(&mut hashes)).map(|()| hashes)
    }
}

/// Two servers log the same health checks, and a load test asks for the same URLs again and again
/// within a second. A copy has several URLs, and several seconds or clients.
fn is_no_coincidence(run: &[&[u8]], format: &Format, context: &Context) -> bool {
    let (mut targets, mut occasions) = (HashSet::new(), HashSet::new());
    let note = |request: &Request| {
        targets.insert(quick_hash(request.target));
        occasions.insert((request.time, quick_hash(request.address())));
    };
    LineReader::new(format).read(&run.concat(), &mut context.clone(), &mut Each(note));
    targets.len() >= MANY_TARGETS && occasions.len() >= MANY_TARGETS
}
