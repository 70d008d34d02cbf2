//! The parallel loop: source, format, tally.
//!
//! A worker takes an idle reader, fills its own buffer from it, hands it back, and parses. So many
//! files inflate in parallel, and one large file or a pipe is still parsed in parallel.

mod copies;
mod opening;
mod outcome;
mod queue;
mod reader;
mod vercel;

use std::io;
use std::sync::{Mutex, PoisonError};

pub use opening::{Counted, Digest, Opening, counted_part};
pub use outcome::{MANY_TARGETS, Outcome, PassedOver};

use crate::error::Result;
use crate::model::{Request, Seconds, Skip};
use crate::read::format::{Format, LineReader, Sink};
use crate::read::source::{Input, Mark, Position, quick_hash};
use crate::store::tally::Counter;
use queue::{Queue, Turn};
use reader::{Reader, should_be_a_log};

/// With the inflater's window and the hot slots of the dictionary, this fits in the L2 cache.
pub const CHUNK_SIZE: usize = 256 << 10;
const NO_REQUEST: &str = "it is named like an access log, but no line of it is a request";

pub struct Task<'a> {
    pub input: &'a Input,
    /// Where an earlier run stopped.
    pub resume: Option<&'a Position>,
    /// The mark of its first record when the run was planned.
    pub first: Option<Mark>,
}

/// Takes the requests of one worker.
pub trait Consumer<'a> {
    /// The next requests are from `input`.
    fn begin(&mut self, _input: &'a Input) {}

    /// `line` is its number in its input, and `chunk` has that line.
    fn request(&mut self, request: &Request, line: u64, chunk: &[u8]) -> Result<(), Skip>;

    /// Called after each chunk. An error ends the scan.
    fn pause(&mut self, chunk: &[u8]) -> Result<()>;
}

impl<'a> Consumer<'a> for Counter<'a> {
    fn begin(&mut self, input: &'a Input) {
        Counter::begin(self, &input.site);
    }

    #[inline(always)]
    fn request(&mut self, request: &Request, line: u64, chunk: &[u8]) -> Result<(), Skip> {
        self.count(request, line, chunk)
    }

    fn pause(&mut self, chunk: &[u8]) -> Result<()> {
        self.end(chunk)
    }
}

#[derive(Clone, Copy)]
pub struct Scan<'a> {
    pub format: &'a Format,
    pub chunk_size: usize,
    /// Record read positions, and leave a half-written last line for the next run.
    pub remember: bool,
    /// Told of the bytes taken from disk.
    pub progress: &'a (dyn Fn(u64) + Sync),
}

/// A scan under way. With one worker, requests come in the order of the tasks.
pub struct Work<'a> {
    scan: Scan<'a>,
    tasks: &'a [Task<'a>],
    queue: Queue<Reader>,
    outcomes: Vec<Mutex<Outcome>>,
}

impl<'a> Work<'a> {
    pub fn new(scan: Scan<'a>, tasks: &'a [Task<'a>]) -> Work<'a> {
        let outcome = |task: &Task| {
            Mutex::new(Outcome { path: task.input.name.clone(), ..Outcome::default() })
        };
        Work {
            scan,
            tasks,
            queue: Queue::new(tasks.len()),
            outcomes: tasks.iter().map(outcome).collect(),
        }
    }

    /// Works until all is read. Any number of threads may call this at once.
    pub fn join(&self, consumer: &mut impl Consumer<'a>) -> Result<()> {
        let (mut buffer, mut lines) = (Vec::new(), LineReader::new(self.scan.format));
        let mut last = None;
        while let Some(turn) = self.queue.take(|reader| Some(reader.task) == last) {
            let mut outcome = Outcome::default();
            let (index, reader) = match turn {
                Turn::Continue(reader) => (reader.task, Some(reader)),
                Turn::Open(index) => (index, self.open(index, &mut buffer, &mut outcome)),
            };
            let task = &self.tasks[index];
            let mut read =
                reader.map(|mut r| (r.next(task, &self.scan, &mut buffer, &mut outcome), r));
            let mut chunk =
                read.as_mut().map(|(chunk, _)| std::mem::take(chunk)).unwrap_or_default();
            self.queue.give_back(read.map(|(_, reader)| reader).filter(|_| !chunk.is_last));

            consumer.begin(task.input);
            let text = &buffer[..chunk.length];
            let mut sink = ChunkSink {
                consumer,
                text,
                outcome,
                first_line: chunk.first_line,
                span: (Seconds::MAX, Seconds::MIN),
                line: chunk.first_line,
                remembers: self.scan.remember,
            };
            lines.read(text, &mut chunk.context, &mut sink);
            let part =
                Outcome { span: (sink.outcome.requests > 0).then_some(sink.span), ..sink.outcome };
            self.outcomes[index].lock().unwrap_or_else(PoisonError::into_inner).absorb(part);
            consumer.pause(text).inspect_err(|_| self.queue.abandon())?;
            last = Some(index);
        }
        Ok(())
    }

    fn open(&self, index: usize, buffer: &mut Vec<u8>, outcome: &mut Outcome) -> Option<Reader> {
        let input = self.tasks[index].input;
        if !input.named && !input.regular && input.error.is_none() {
            // Opening a FIFO would wait for a writer.
            outcome.note = Some(PassedOver::NoRegularFile);
            return None;
        }
        let note = |error: io::Error| match error.kind() {
            io::ErrorKind::Unsupported if !input.named && input.member.is_none() => {
                outcome.note = Some(PassedOver::Because(error.to_string()))
            }
            _ => outcome.error = Some(reader::describe(&error)),
        };
        let mut survey = Outcome::default();
        let reader = Reader::open(index, &self.tasks[index], &self.scan, buffer, &mut survey)
            .map_err(note)
            .ok();
        outcome.absorb(survey);
        reader
    }

    /// What came of each task.
    pub fn finish(self) -> Vec<Outcome> {
        let outcomes = self.outcomes.into_iter().zip(self.tasks).map(|(outcome, task)| {
            let mut outcome = outcome.into_inner().unwrap_or_else(PoisonError::into_inner);
            let errors = outcome.skipped.get(&Skip::ErrorLog).copied().unwrap_or(0);
            let is_unread = outcome.format.is_none() && outcome.error.is_none();
            if outcome.requests > 0 {
                outcome.format.get_or_insert("detected");
            } else if is_unread && errors > outcome.lost() {
                outcome.note = Some(PassedOver::ErrorLog);
            } else if is_unread && outcome.lost() > 0 {
                match task.resume.is_none() && should_be_a_log(task.input, self.scan.format) {
                    true => outcome.error = Some(NO_REQUEST.into()),
                    false => outcome.note = Some(PassedOver::NoAccessLog),
                }
            }
            outcome
        });
        outcomes.collect()
    }
}

struct ChunkSink<'c, C> {
    consumer: &'c mut C,
    text: &'c [u8],
    outcome: Outcome,
    first_line: u64,
    span: (Seconds, Seconds),
    /// The number of the next line.
    line: u64,
    remembers: bool,
}

impl<'a, C: Consumer<'a>> Sink for ChunkSink<'_, C> {
    #[inline(always)]
    fn request(&mut self, request: &Request) -> Result<(), Skip> {
        self.consumer.request(request, self.line, self.text)?;
        if self.remembers {
            self.outcome.digest.add(request, self.line);
        }
        self.line += 1;
        self.outcome.requests += 1;
        if self.outcome.targets.len() < MANY_TARGETS {
            self.outcome.add_target(quick_hash(request.target));
        }
        self.outcome.anonymous |= request.host.is_empty() && request.site.is_empty();
        self.span = (self.span.0.min(request.time), self.span.1.max(request.time));
        Ok(())
    }

    fn skipped(&mut self, why: Skip, index: u64, line: &[u8]) {
        self.line += 1;
        self.outcome.skip(why, self.first_line + index, line);
    }

    fn refitted(&mut self) {
        self.outcome.refitted += 1;
    }
}
