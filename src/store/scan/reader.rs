//! An open input: hands out its chunks in order, each with the layouts in force at its start.

use std::io;
use std::path::Path;

use super::copies::Copies;
use super::opening::Each;
use super::vercel::RequestIds;
use super::{Outcome, PassedOver, Scan, Task};
use crate::model::{Request, Skip};
use crate::read::format::{BARE_RETURNS, Context, Format, LineReader, SURVEY_SIZE, Survey};
use crate::read::source::{Chunker, Cut, Input, Position, Trail, is_called_access_log};
use crate::simd;

pub struct Reader {
    /// The index of its task.
    pub task: usize,
    chunker: Chunker,
    /// `None` until the log's start has been surveyed.
    context: Option<Context>,
    /// Lines handed out so far.
    lines: u64,
    /// Only for a pipe.
    copies: Option<Copies>,
    request_ids: Option<RequestIds>,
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
            copies: task.input.is_piped().then(Copies::new),
            request_ids: None,
        };
        if let Some(position) = task.resume {
            let cut = reader.chunker.fill(buffer, SURVEY_SIZE);
            let mut context = reader.survey(&buffer[..cut.whole], task, scan, outcome).context;
            context.follow_all(&position.directives);
            let mut stream = task.input.open()?;
            let trail = Trail::resume(position, &mut stream)?;
            if let Some(ids) = &mut reader.request_ids {
                // The last run may have stopped among one request's records.
                crate::read::format::lines(trail.recent())
                    .for_each(|line| _ = ids.is_repeated(line));
            }
            reader.chunker = Chunker::new(stream, Some(trail));
            (reader.context, reader.lines) = (Some(context), position.lines);
        }
        let start = task.resume.map_or(0, |position| position.end.offset);
        outcome.plain_from = reader.chunker.stream.is_plain().then_some(start);
        Ok(reader)
    }

    fn survey(&mut self, start: &[u8], task: &Task, scan: &Scan, outcome: &mut Outcome) -> Survey {
        self.request_ids = RequestIds::for_log(start);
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
        let mut cut = self.chunker.fill(buffer, size);
        (scan.progress)(self.chunker.stream.progress());
        if cut.overlong {
            self.lines += 1;
            outcome.skip(Skip::TooLong, self.lines, b"");
        }
        let start = &buffer[..cut.whole + cut.tail];
        let found = self.chunker.trail.as_ref().and_then(Trail::first_mark);
        if task.resume.is_none() && found.is_some() && found != task.first {
            // Rotation has put another log under this name, perhaps one that was read before.
            outcome.note = Some(PassedOver::Changed);
            return Chunk { is_last: true, ..Chunk::default() };
        } else if self.context.is_none() && !start.is_empty() {
            let survey = self.survey(start, task, scan, outcome);
            if refuse(&survey, task, scan.format, start, outcome) {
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
        let (context, first_line) = (self.context.clone().unwrap_or_default(), self.lines + 1);
        if let Err(error) = self.drop_repeats(&mut cut, (scan.format, &context), buffer, outcome) {
            outcome.error = Some(format!("cannot write a temporary file: {error}"));
            return Chunk { is_last: true, ..Chunk::default() };
        }
        let text = &buffer[..cut.whole];
        let mut chunk =
            Chunk { length: cut.whole, context, first_line, is_last: cut.end.is_some() };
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

    /// Takes the lines that repeat a request out of the buffer, and counts them.
    fn drop_repeats(
        &mut self,
        cut: &mut Cut,
        layouts: (&Format, &Context),
        buffer: &mut [u8],
        outcome: &mut Outcome,
    ) -> io::Result<()> {
        if self.copies.is_none() && self.request_ids.is_none() {
            return Ok(());
        }
        let mut start = 0;
        let line_to = |end: usize| &buffer[std::mem::replace(&mut start, end + 1)..=end];
        let lines = Vec::from_iter(memchr::memchr_iter(b'\n', &buffer[..cut.whole]).map(line_to));
        let mut is_repeated = match &mut self.copies {
            Some(copies) => copies.find(&lines, cut.end.is_some(), layouts)?,
            None => vec![false; lines.len()],
        };
        let (decided, undecided) = lines.split_at(is_repeated.len());
        self.chunker.put_back(&undecided.concat());
        if let Some(ids) = &mut self.request_ids {
            is_repeated.iter_mut().zip(decided).for_each(|(it, line)| *it |= ids.is_repeated(line));
        }
        let lengths = Vec::from_iter(decided.iter().map(|line| line.len()));
        let (mut from, mut to) = (0, 0);
        for (length, is_repeated) in lengths.into_iter().zip(is_repeated) {
            if is_repeated {
                self.lines += 1;
                outcome.skip(Skip::Repeated, self.lines, b"");
            } else if from > to {
                buffer.copy_within(from..from + length, to);
            }
            (from, to) = (from + length, if is_repeated { to } else { to + length });
        }
        buffer.copy_within(cut.whole..cut.whole + cut.tail, to);
        cut.whole = to;
        Ok(())
    }

    /// Deals with the end of the stream. Returns the length of a last line with no newline, if
    /// that is to be read.
    fn close(&mut self, cut: Cut, scan: &Scan, buffer: &[u8], outcome: &mut Outcome) -> usize {
        let tail = &buffer[cut.whole..][..cut.tail];
        let context = self.context.take().unwrap_or_default();
        if let Some(Err(error)) = &cut.end {
            outcome.is_corrupt = is_corruption(error);
            outcome.is_cut_short = error.kind() == io::ErrorKind::UnexpectedEof;
        }
        outcome.error = outcome
            .error
            .take()
            .or(cut.end.and_then(|end| end.err()).map(|error| describe(&error)));
        let is_request = || {
            let mut is_request = false;
            let mut sink = Each(|_: &Request| is_request = true);
            LineReader::new(scan.format).read(tail, &mut context.clone(), &mut sink);
            is_request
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
                trail.end_line();
            }
            Position { directives: context.directives(), ..trail.position() }
        });
        if left.is_none() { cut.tail } else { 0 }
    }
}

/// Returns whether a file with this start is not to be read, and says why in `outcome`.
fn refuse(
    survey: &Survey,
    task: &Task,
    format: &Format,
    start: &[u8],
    outcome: &mut Outcome,
) -> bool {
    if let Some(problem) = survey.problem {
        outcome.error = Some(problem.into());
        return true;
    } else if survey.name.is_some() {
        return false;
    }
    let is_noise = |line: &[u8]| !line.trim_ascii().is_empty() && !line.starts_with(b"#");
    let noise = crate::read::format::lines(start).enumerate().find(|(_, line)| is_noise(line));
    let Some((at, text)) = noise else { return false };
    // What should be a log is read to its end: access lines may follow any amount of noise.
    if task.input.named || !survey.is_error_log && should_be_a_log(task.input, format) {
        return false;
    }
    outcome.skip(Skip::Malformed, at as u64 + 1, text);
    outcome.skipped.clear();
    outcome.note =
        Some(if survey.is_error_log { PassedOver::ErrorLog } else { PassedOver::NoAccessLog });
    true
}

/// Whether its name says that it is an access log, or is that of neighbours which are.
pub fn should_be_a_log(input: &Input, format: &Format) -> bool {
    is_called_access_log(Path::new(&input.name))
        || input.neighbours.iter().any(|other| Survey::of_input(other, format).name.is_some())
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
            format!(
                "the compressed data is damaged ({error}); the lines before the damage count, and some may be garbled"
            )
        }
        io::ErrorKind::PermissionDenied => {
            format!("{error}; logs are often readable by the group adm only")
        }
        _ => error.to_string(),
    }
}
