//! Guards a state against a new input that has an old log inside it, as `cat` of several makes.

use std::io::{BufRead, BufReader, Read};

use hashbrown::{HashMap, HashSet};

use super::marks::{REACH, TAIL, last_line, quick_hash};
use super::{Input, MAX_LINE, Mark, Position, stable_hash};

/// The last lines of some known logs, and the mark after them in each.
pub struct Tails {
    ends: HashMap<Mark, Mark>,
    lengths: Vec<usize>,
    last_lines: HashSet<u32>,
}

impl Tails {
    pub fn new<'a>(known: impl Iterator<Item = &'a Position> + Clone) -> Tails {
        // A line or two can be the same by chance, as on two servers with one health check.
        let telling = known.filter(|log| log.lines > 2 && log.tail.offset > 0);
        let ends: HashMap<_, _> = telling.clone().map(|log| (log.tail, log.end)).collect();
        let mut lengths = Vec::from_iter(ends.keys().map(|tail| (tail.offset as usize).min(TAIL)));
        lengths.sort_unstable();
        lengths.dedup();
        Tails { ends, lengths, last_lines: telling.map(|log| log.last_line).collect() }
    }

    /// Whether one of them is in `input` after `start`, and not where its own log has it.
    /// The log that ends at `start` is this one.
    pub fn are_in(&self, input: &Input, start: u64) -> bool {
        let Some(mut stream) = (!self.ends.is_empty()).then(|| input.open().ok()).flatten() else {
            return false;
        };
        let Ok(mut offset) = stream.pass(start) else { return false };
        let is_quick = !self.last_lines.contains(&0);
        let (mut lines, mut recent) = (BufReader::with_capacity(256 << 10, stream), Vec::new());
        while let Ok(length @ 1..) =
            lines.by_ref().take(MAX_LINE as u64).read_until(b'\n', &mut recent)
        {
            offset += length as u64;
            recent.drain(..recent.len().saturating_sub(TAIL + 1));
            if is_quick && !self.last_lines.contains(&quick_hash(last_line(&recent))) {
                continue;
            }
            // A log shorter than a tail starts with a line, which saves hashing every length.
            let starts = self.lengths.iter().filter_map(|length| recent.len().checked_sub(*length));
            let mut tails =
                starts.filter(|&at| at <= 1 || recent[at - 1] == b'\n').map(|at| &recent[at..]);
            let mark = |tail: &[u8]| Mark { offset: tail.len() as u64, hash: stable_hash(&[tail]) };
            // Two servers' logs may end in the same health checks, but hardly in so many.
            let has_same_before = |own: &Mark| {
                own.offset.min(offset) < REACH as u64
                    || Position::after(offset, input).map_or(true, |it| it.end.hash == own.hash)
            };
            let is_repeat =
                |own: &Mark| own.offset != offset && own.offset != start && has_same_before(own);
            if tails.any(|tail| self.ends.get(&mark(tail)).is_some_and(is_repeat)) {
                return true;
            }
        }
        false
    }
}
