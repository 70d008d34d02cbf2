//! An open input: hands out its chunks in order, each with the layouts in force at its start.

use std::io;

use super::{Outcome, Scan, Task};
use crate::format::{BARE_RETURNS, Context, LineReader, SURVEY_SIZE, Sink, Survey};
use crate::model::{Request, Skip};
use crate::simd;
use crate::source::{Chunker, Cut, Position, Trail};

pub struct Reader {
    /// The index of its task.
    pub task: usize,
    chunker: Chunker,
    /// `None` until the log's start has been surveyed.
    context: Option<Context>,
    /// Lines handed out so far.
    lines: u64,
}

/// `buffer[..length]` is ready to be parsed.
#[derive(Default)]
pub struct Chunk {
    pub length: usize,
    pub context: Context,
    /// The number of its first line in the file.
    pub first_line: u64,
    pub is_last: bool,
}

impl Reader {
    pub fn open(
        index: usize,
        task: &Task,
        scan: &Scan,
        buffer: &mut Vec<u8>,
        outcome: &mut Outcome,
    ) -> io::Result<Reader> {
        let trail = scan.remember.then(Trail::default);
        let mut reader = Reader {
            task: index,
            chunker: Chunker::new(task.input.open()?, trail),
            context: None,
            lines: 0,
        };
        if let Some(position) = task.resume {
            let cut = reader.chunker.fill(buffer, SURVEY_SIZE);
            let mut context = reader.survey(&buffer[..cut.whole], task, scan, outcome).context;
            context.follow_all(&position.directives);
            let mut stream = task.input.open()?;
            let trail = Trail::resume(position, &mut stream)?;
            reader = Reader {
                task: index,
                chunker: Chunker::new(stream, Some(trail)),
                context: Some(context),
                lines: position.lines,
            };
        }
        Ok(reader)
    }

    fn survey(&self, start: &[u8], task: &Task, scan: &Scan, outcome: &mut Outcome) -> Survey {
        let mut survey = Survey::of(start, scan.format);
        // A folder often has logs from before its format was changed.
        let detecting =
            scan.format.detecting().filter(|_| survey.name.is_none() && !task.input.named);
        if let Some(detected) =
            detecting.map(|format| Survey::of(start, &format)).filter(|other| other.name.is_some())
        {
            (survey, outcome.is_misfit) = (detected, true);
        }
        (outcome.format, outcome.local_times) = (survey.name, survey.local_times);
        survey
    }

    pub fn next(
        &mut self,
        task: &Task,
        scan: &Scan,
        buffer: &mut Vec<u8>,
        outcome: &mut Outcome,
    ) -> Chunk {
        let size = if self.context.is_some() { scan.chunk_size } else { SURVEY_SIZE };
        let cut = self.chunker.fill(buffer, size);
        (scan.progress)(self.chunker.stream.progress());
        if cut.overlong {
            self.lines += 1;
            outcome.skip(Skip::TooLong, self.lines, b"");
        }
        let start = &buffer[..cut.whole + cut.tail];
        let found = self.chunker.trail.as_ref().and_then(Trail::first_mark);
        if task.resume.is_none() && found.is_some() && found != task.first {
            // Rotation has put another log under this name, perhaps one that was read before.
            outcome.note = Some("it changed during the run; the next will read it".into());
            return Chunk { is_last: true, ..Chunk::default() };
        } else if self.context.is_none() && !start.is_empty() {
            let survey = self.survey(start, task, scan, outcome);
            if refuse(&survey, task, start, outcome) {
                outcome.error = outcome
                    .error
                    .take()
                    .or(cut.end.and_then(|end| end.err()).map(|e| describe(&e)));
                return Chunk { is_last: true, ..Chunk::default() };
            }
            self.context = Some(survey.context);
        } else if self.context.is_none() && self.chunker.dropped_returns {
            outcome.error = Some(BARE_RETURNS.into());
            return Chunk { is_last: true, ..Chunk::default() };
        }
        let context = self.context.clone().unwrap_or_default();
        let text = &buffer[..cut.whole];
        let mut chunk = Chunk {
            length: cut.whole,
            context,
            first_line: self.lines + 1,
            is_last: cut.end.is_some(),
        };
        let (lines, may_have_directive) = simd::fastest(
            #[inline(always)]
            |_| simd::census(b'\n', b'#', text),
        );
        self.lines += lines as u64;
        if let Some(context) = self.context.as_mut().filter(|_| may_have_directive) {
            context.follow_all(text);
        }
        if chunk.is_last {
            chunk.length += self.close(cut, scan, buffer, outcome);
        }
        chunk
    }

    /// Deals with the end of the stream. Returns the length of a last line with no newline, if
    /// that is to be read.
    fn close(&mut self, cut: Cut, scan: &Scan, buffer: &[u8], outcome: &mut Outcome) -> usize {
        let tail = &buffer[cut.whole..][..cut.tail];
        let context = self.context.take().unwrap_or_default();
        outcome.is_corrupt = matches!(&cut.end, Some(Err(error)) if is_corruption(error));
        outcome.error = outcome
            .error
            .take()
            .or(cut.end.and_then(|end| end.err()).map(|error| describe(&error)));
        let is_request = || {
            let mut found = Found(false);
            LineReader::new(scan.format).read(tail, &mut context.clone(), &mut found);
            found.0
        };
        // The server may still be writing a plain file, but nobody appends to a compressed line.
        let left = match &outcome.error {
            Some(_) => Some(Skip::CutShort),
            None if scan.remember && !(self.chunker.stream.compressed && is_request()) => {
                Some(Skip::Unfinished)
            }
            None => None,
        };
        if let Some(why) = left.filter(|_| tail.iter().any(|&byte| byte != 0)) {
            outcome.skip(why, self.lines + 1, tail);
        }
        outcome.position = self.chunker.trail.take().map(|mut trail| {
            if left.is_none() {
                trail.settle();
            }
            Position { directives: context.directives(), ..trail.position() }
        });
        if left.is_none() { cut.tail } else { 0 }
    }
}

/// Returns whether a file with this start is not to be read, and says why in `outcome`.
fn refuse(survey: &Survey, task: &Task, start: &[u8], outcome: &mut Outcome) -> bool {
    if let Some(problem) = survey.problem {
        outcome.error = Some(problem.into());
        return true;
    }
    // What the user named is read to its end: access lines may follow any amount of noise.
    let is_noise = |line: &[u8]| !line.trim_ascii().is_empty() && !line.starts_with(b"#");
    let is_other =
        survey.name.is_none() && !task.input.named && crate::format::lines(start).any(is_noise);
    if is_other {
        let line = crate::format::lines(start).enumerate().find(|(_, line)| is_noise(line));
        line.inspect(|&(at, text)| outcome.skip(Skip::Malformed, at as u64 + 1, text));
        outcome.skipped.clear();
        outcome.note =
            Some(if survey.is_error_log { super::ERROR_LOG } else { super::OTHER_FILE }.into());
    }
    is_other
}

fn is_corruption(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::InvalidInput | io::ErrorKind::InvalidData)
}

pub fn describe(error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::UnexpectedEof => {
            "the compressed data ends too soon; the lines before that count".into()
        }
        _ if is_corruption(error) => {
            format!("the compressed data is damaged ({error}); the lines before the damage count")
        }
        io::ErrorKind::PermissionDenied => {
            format!("{error}; logs are often readable by the group adm only")
        }
        _ if error.to_string().contains("requires too much memory") => {
            "its zstd window is over 128 MiB; pipe it in with `zstd -dc --long=31 FILE`".into()
        }
        _ => error.to_string(),
    }
}

struct Found(bool);

impl Sink for Found {
    fn request(&mut self, _: &Request) -> Result<(), Skip> {
        self.0 = true;
        Ok(())
    }

    fn skipped(&mut self, _: Skip, _: u64, _: &[u8]) {}
}
