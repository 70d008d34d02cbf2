//! A private copy of what a live log has gained since it was last stored.
//!
//! Rotation may move a log out of sight, or truncate it, before its lines are stored. The copy then
//! stands in for it. It has the log's offsets, with holes for what the state already holds, except
//! for the places by which the state knows the log again.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::PathBuf;

use crate::read::format::SURVEY_SIZE;
use crate::read::source::{Input, MAX_LINE, Position, REACH};
use crate::store::scan::Outcome;
use crate::store::state::Log;
use tempfile::NamedTempFile;

/// The start of a log, which shows its layout.
const HEAD: u64 = (SURVEY_SIZE + MAX_LINE) as u64;

struct Mirror {
    /// It stays open, so it follows the log wherever that is moved. `None` once it was truncated.
    log: Option<File>,
    copy: NamedTempFile,
    /// The log as it was found, with the length that has been copied.
    input: Input,
    /// How far the log has been read, which is how far it has to be stored.
    position: Position,
}

fn bytes_at(mut file: &File, range: Range<u64>) -> io::Result<io::Take<&File>> {
    file.seek(SeekFrom::Start(range.start))?;
    Ok(file.take(range.end - range.start))
}

impl Mirror {
    /// The state has all that the log has before the offset `from`.
    fn new(input: &Input, position: &Position, from: u64) -> io::Result<Mirror> {
        let log = File::open(input.path.as_ref().ok_or(io::ErrorKind::NotFound)?)?;
        let copy = tempfile::Builder::new().prefix("slugwatch-").tempfile()?;
        let input = Input { size: from, ..input.clone() };
        let mut mirror = Mirror { log: Some(log), copy, input, position: position.clone() };
        mirror.copy_known(from)?;
        Ok(mirror)
    }

    fn copy_known(&mut self, end: u64) -> io::Result<()> {
        let marks = self.position.head.iter().chain(&self.position.body).map(|mark| mark.offset);
        let ends = marks.filter(|&offset| offset < end).chain([end]);
        let ranges = ends.map(|end| end.saturating_sub(REACH as u64)..end);
        ranges.chain(std::iter::once(0..HEAD.min(end))).try_for_each(|it| self.copy(it).map(drop))
    }

    fn copy(&self, range: Range<u64>) -> io::Result<u64> {
        let (Some(log), mut copy) = (&self.log, self.copy.as_file()) else { return Ok(0) };
        copy.seek(SeekFrom::Start(range.start))?;
        io::copy(&mut bytes_at(log, range)?, &mut copy)
    }

    /// Copies what the log has gained.
    fn catch_up(&mut self) -> io::Result<()> {
        let (Some(log), size) = (&self.log, self.input.size) else { return Ok(()) };
        let tail_of = |file| {
            let mut tail = Vec::new();
            bytes_at(file, size.saturating_sub(REACH as u64)..size)?.read_to_end(&mut tail)?;
            io::Result::Ok(tail)
        };
        let length = log.metadata()?.len();
        if length < size || length > size && tail_of(log)? != tail_of(self.copy.as_file())? {
            self.log = None;
        } else {
            self.input.size += self.copy(size..length)?;
        }
        Ok(())
    }

    /// Gives up the part that the state now holds.
    fn forget_stored(&mut self) -> io::Result<()> {
        self.catch_up()?;
        if self.log.is_some() {
            self.copy.as_file().set_len(0)?;
            self.input.size = self.position.end.offset;
            self.copy_known(self.input.size)?;
        }
        self.catch_up()
    }

    /// The copy, under the log's name.
    fn input(&self) -> Input {
        Input { path: Some(self.copy.path().to_owned()), ..self.input.clone() }
    }
}

/// The mirrors of all logs that grow, by the mark of each log's first record.
#[derive(Default)]
pub struct Mirrors {
    by_mark: HashMap<u64, Mirror>,
    /// The mark of the log that each path had when it was last read.
    marks: HashMap<PathBuf, u64>,
    /// The logs that have grown since the last store.
    growing: HashSet<u64>,
}

impl Mirrors {
    /// Takes what came of reading `input`.
    pub fn note(&mut self, input: &Input, file: &Outcome) -> io::Result<()> {
        let Some(path) = &input.path else { return Ok(()) };
        self.marks.remove(path);
        let Some(mark) = file.mark.filter(|_| file.error.is_none()) else { return Ok(()) };
        if self.by_mark.get(&mark).is_none_or(|mirror| mirror.copy.path() != path) {
            self.marks.insert(path.clone(), mark);
        }
        let read = file.position.as_ref().zip(file.plain_from);
        let Some((position, from)) = read.filter(|(end, from)| end.end.offset > *from) else {
            return Ok(());
        };
        self.growing.insert(mark);
        let mirror = match self.by_mark.entry(mark) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(Mirror::new(input, position, from)?),
        };
        mirror.position.clone_from(position);
        mirror.catch_up()
    }

    /// The stand-ins for the logs that are no longer among `inputs`.
    pub fn of_departed(&mut self, inputs: &[Input]) -> io::Result<Vec<Input>> {
        let paths: HashSet<_> = inputs.iter().flat_map(|input| &input.path).collect();
        self.marks.retain(|path, _| paths.contains(path));
        let present: HashSet<u64> = self.marks.values().copied().collect();
        let departed = self.by_mark.iter_mut().filter(|(mark, _)| !present.contains(mark));
        departed.map(|(_, mirror)| mirror.catch_up().map(|()| mirror.input())).collect()
    }

    /// Gives up what a state with these logs holds, and the mirrors of logs that have ended.
    pub fn forget_stored(&mut self, logs: &[Log]) -> io::Result<()> {
        let positions = logs.iter().map(|log| &log.known.position);
        let ends: HashMap<_, _> = positions.map(|it| (it.keys()[0].hash, it.end.offset)).collect();
        let is_stored = |mark: &u64, mirror: &Mirror| {
            ends.get(mark).is_some_and(|&end| end >= mirror.position.end.offset)
        };
        let growing = std::mem::take(&mut self.growing);
        self.by_mark.retain(|mark, mirror| growing.contains(mark) || !is_stored(mark, mirror));
        let mut stored = self.by_mark.iter_mut().filter(|(mark, mirror)| is_stored(mark, mirror));
        stored.try_for_each(|(_, mirror)| mirror.forget_stored())
    }
}
