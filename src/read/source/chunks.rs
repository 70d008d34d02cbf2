//! Cuts a stream into chunks of whole lines, in a buffer that the caller reuses.

use std::io::{self, Read};

use super::{Stream, Trail};

/// The longest line that is read. nginx can write 28 KB for a request that it accepts.
pub const MAX_LINE: usize = 1 << 20;

pub struct Chunker {
    pub stream: Stream,
    /// Sees every byte read, when the position is to be remembered.
    pub trail: Option<Trail>,
    /// An overlong line held carriage returns, which may be the file's line ends.
    pub dropped_returns: bool,
    /// Read, but not yet handed out.
    carry: Vec<u8>,
    /// How the stream ended, once it has.
    end: Option<io::Result<()>>,
}

/// What one `fill` put in the buffer.
#[derive(Debug, Default)]
pub struct Cut {
    /// `buffer[..whole]` is whole lines, each with its newline.
    pub whole: usize,
    /// `buffer[whole..][..tail]` is a last line with no newline. Only at the end.
    pub tail: usize,
    /// A line over the limit came before these, and was dropped.
    pub overlong: bool,
    /// Set on the last chunk.
    pub end: Option<io::Result<()>>,
}

impl Chunker {
    pub fn new(stream: Stream, trail: Option<Trail>) -> Chunker {
        Chunker { stream, trail, dropped_returns: false, carry: Vec::new(), end: None }
    }

    /// Reads about `size` bytes, or more to finish one line.
    pub fn fill(&mut self, buffer: &mut Vec<u8>, size: usize) -> Cut {
        let mut length = self.carry.len();
        grow(buffer, length);
        buffer[..length].copy_from_slice(&self.carry);
        self.carry.clear();
        let (mut overlong, mut dropping) = (false, false);
        // What was put back has newlines too.
        let mut searched = 0;
        loop {
            length = self.read(buffer, length, length + size);
            let mut newline =
                memchr::memrchr(b'\n', &buffer[searched..length]).map(|n| searched + n);
            if dropping {
                let next = memchr::memchr(b'\n', &buffer[..length]).map(|at| at + 1);
                let start = next.unwrap_or(length);
                buffer.copy_within(start..length, 0);
                (length, dropping) = (length - start, next.is_none());
                newline = newline.and_then(|at| at.checked_sub(start));
            }
            let whole = newline.map_or(0, |at| at + 1);
            if let Some(end) = self.end.take() {
                return Cut { whole, tail: length - whole, overlong, end: Some(end) };
            }
            if whole > 0 || overlong && !dropping {
                self.carry.extend_from_slice(&buffer[whole..length]);
                return Cut { whole, tail: 0, overlong, end: None };
            }
            // A hole left by copytruncate is not part of the line that follows it.
            let padding = buffer[..length].iter().take_while(|&&byte| byte == 0).count();
            buffer.copy_within(padding..length, 0);
            length -= padding;
            if length > MAX_LINE + "\r".len() {
                self.dropped_returns |= memchr::memchr_iter(b'\r', &buffer[..length]).count() > 100;
                (length, overlong, dropping) = (0, true, true);
            }
            searched = length;
        }
    }

    /// The next `fill` starts with these lines, which were the last of the one before.
    pub fn put_back(&mut self, lines: &[u8]) {
        self.carry.splice(..0, lines.iter().copied());
    }

    /// Fills `buffer[from..to]` unless the stream ends, and returns where the data stops.
    fn read(&mut self, buffer: &mut Vec<u8>, from: usize, to: usize) -> usize {
        grow(buffer, to);
        let mut at = from;
        while at < to && self.end.is_none() {
            match self.stream.read(&mut buffer[at..to]) {
                Ok(0) => self.end = Some(Ok(())),
                Ok(count) => at += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => self.end = Some(Err(error)),
            }
        }
        if let Some(trail) = &mut self.trail {
            trail.feed(&buffer[from..at]);
        }
        at
    }
}

/// The buffer never shrinks, so that it is zeroed only once.
fn grow(buffer: &mut Vec<u8>, length: usize) {
    if buffer.len() < length {
        buffer.resize(length, 0);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// The text handed out, the lines dropped, and the buffer's size.
    fn drain(bytes: impl Read + Send + 'static, size: usize) -> (Vec<u8>, usize, usize) {
        let mut chunker = Chunker::new(Stream::of_pipe(Box::new(bytes)).unwrap(), None);
        let (mut buffer, mut text, mut dropped) = (Vec::new(), Vec::new(), 0);
        loop {
            let cut = chunker.fill(&mut buffer, size);
            assert!(cut.whole == 0 || buffer[cut.whole - 1] == b'\n');
            text.extend_from_slice(&buffer[..cut.whole + cut.tail]);
            dropped += usize::from(cut.overlong);
            if cut.end.is_some() {
                return (text, dropped, buffer.len());
            }
        }
    }

    #[test]
    fn an_overlong_line_is_dropped_without_being_held() {
        let long = || io::repeat(b'x').take(8 << 20);
        let bytes = b"a\n".chain(long()).chain(&b"\n"[..]).chain(long()).chain(&b"\nb\nc"[..]);
        let (text, dropped, held) = drain(bytes, 4096);
        assert_eq!((&text[..], dropped), (&b"a\nb\nc"[..], 2));
        assert!(held < MAX_LINE + 3 * 4096);
    }

    #[test]
    fn a_hole_does_not_make_a_line_overlong() {
        let (text, dropped, _) = drain(io::repeat(0).take(3 << 20).chain(&b"a\n"[..]), 4096);
        assert_eq!((&text[..], dropped), (&b"a\n"[..], 0));
    }

    proptest! {
        #![proptest_config(crate::seeded::cases(300))]

        #[test]
        fn chunks_add_up_to_the_input(text in "[ab\n]{0,200}", size in 1..50usize) {
            prop_assert_eq!(drain(io::Cursor::new(text.clone()), size).0, text.into_bytes());
        }
    }
}
