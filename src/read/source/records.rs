//! Puts each record of a JSON document on a line of its own, as a log has them.

use std::collections::VecDeque;
use std::io::{self, Read};

/// No more of a line's start is kept while it may still be a document's punctuation.
const MAX_LEAD: usize = 64;
/// So many of its first bytes tell a document from a log.
const LOOK_AHEAD: usize = 265;

pub struct Records<R> {
    inner: R,
    /// How many objects are around a record, and around the next byte.
    record_depth: usize,
    depth: usize,
    in_string: bool,
    is_escaped: bool,
    /// The punctuation that this line has had outside any object.
    lead: Vec<u8>,
    /// This line is no part of the document, and is passed on as it is.
    is_stray: bool,
    ready: VecDeque<u8>,
}

impl Records<()> {
    /// How many objects are around the records of a document that starts so. `None` is no
    /// document, or one whose records have a line each already.
    pub fn depth_in(start: &[u8]) -> Option<usize> {
        let start = &start[..start.len().min(LOOK_AHEAD)];
        let bare = Vec::from_iter(start.iter().copied().filter(|byte| !byte.is_ascii_whitespace()));
        let after_brace = &start[start.iter().position(|&byte| byte == b'{')? + 1..];
        let is_spread = after_brace.starts_with(b"\n") || after_brace.starts_with(b"\r\n");
        let first_line = start.trim_ascii_start().split(|&byte| byte == b'\n').next()?;
        match &bare[..] {
            // Azure's exports, and those of the AWS command line.
            _ if bare.starts_with(b"{\"records\":[") || bare.starts_with(b"{\"events\":[") => {
                Some(1)
            }
            [b'[', b'{', b'"', ..] if is_spread || first_line.contains(&b'{') => Some(0),
            [b'{', b'"', ..] if is_spread => Some(0),
            _ => None,
        }
    }
}

impl<R> Records<R> {
    pub fn new(inner: R, record_depth: usize) -> Records<R> {
        Records {
            inner,
            record_depth,
            depth: 0,
            in_string: false,
            is_escaped: false,
            lead: Vec::new(),
            is_stray: false,
            ready: VecDeque::new(),
        }
    }

    fn take(&mut self, byte: u8) {
        if self.is_stray {
            self.ready.push_back(byte);
            self.is_stray = byte != b'\n';
        } else if self.depth > 0 {
            self.take_of_object(byte);
        } else if byte == b'{' {
            self.lead.clear();
            self.take_of_object(byte);
        } else if byte == b'\n' {
            self.lead.clear();
        } else if b"[], \t\r".contains(&byte) {
            self.lead.extend((self.lead.len() < MAX_LEAD).then_some(byte));
        } else {
            self.ready.extend(self.lead.drain(..).chain([byte]));
            self.is_stray = true;
        }
    }

    fn take_of_object(&mut self, byte: u8) {
        let was_in_record = self.depth > self.record_depth;
        match byte {
            // No string holds one, so a damaged record takes no other string with it.
            b'\n' => (self.in_string, self.is_escaped) = (false, false),
            _ if std::mem::take(&mut self.is_escaped) => {}
            b'\\' => self.is_escaped = self.in_string,
            b'"' => self.in_string = !self.in_string,
            b'{' if !self.in_string => self.depth += 1,
            b'}' if !self.in_string => self.depth -= 1,
            _ => {}
        }
        let is_in_record = self.depth > self.record_depth;
        if (was_in_record || is_in_record) && (self.in_string || !byte.is_ascii_whitespace()) {
            self.ready.push_back(byte);
        }
        if was_in_record && !is_in_record {
            self.ready.push_back(b'\n');
        }
    }
}

impl<R: Read> Read for Records<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.ready.is_empty() {
            match self.inner.read(buffer)? {
                0 => break,
                count => buffer[..count].iter().for_each(|&byte| self.take(byte)),
            }
        }
        self.ready.read(buffer)
    }
}

#[test]
fn a_document_becomes_lines() {
    for (document, lines) in [
        (
            "[\n  {\n \"a\": \"} \\\" {\",\n \"b\": {}\n },\n {\"a\": 2}\n]\n",
            "{\"a\":\"} \\\" {\",\"b\":{}}\n{\"a\":2}\n",
        ),
        ("[{\"a\":1}]\n[1/Sep] \"GET /{\n", "{\"a\":1}\n[1/Sep] \"GET /{\n"),
        (r#"[{"a":1},{"a":2}]"#, "{\"a\":1}\n{\"a\":2}\n"),
        ("{\r\n\"a\": 1\r\n}\r\n{\r\n\"a\": 2\r\n}\r\n", "{\"a\":1}\n{\"a\":2}\n"),
        ("{\"records\": [{\"a\":1}]}\n{\"records\": [{\"a\":2}]}", "{\"a\":1}\n{\"a\":2}\n"),
    ] {
        let depth = Records::depth_in(document.as_bytes()).unwrap();
        assert_eq!(io::read_to_string(Records::new(document.as_bytes(), depth)).unwrap(), lines);
    }
    for log in ["{\"a\":1}\n", "[\n{\"a\":1},\n", "[01/Sep/2026:08:00:00 +0000] {\n"] {
        assert_eq!(Records::depth_in(log.as_bytes()), None, "{log}");
    }
}
