//! Standard input as a log file that grows, so that it is followed like any other.

use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::{Duration, Instant};

use crate::error::{About, Result};
use crate::read::source::{Input, Stream};
use tempfile::NamedTempFile;

/// A file ends with the first line past this size, so the same bytes always give the same files.
const FILE_SIZE: u64 = 32 << 20;
const PIECE_SIZE: usize = 64 << 10;
const PIECES: usize = 64;

pub struct Pipe {
    pieces: Receiver<io::Result<Vec<u8>>>,
    file: NamedTempFile,
    size: u64,
    /// What has come beyond the end of a full file.
    rest: Option<Vec<u8>>,
    pub has_ended: bool,
}

fn new_file() -> io::Result<NamedTempFile> {
    tempfile::Builder::new().prefix("slugwatch-").tempfile()
}

impl Pipe {
    pub fn open() -> Result<Pipe> {
        let (sender, pieces) = sync_channel(PIECES);
        let read = move || {
            let pass_on = || {
                let (mut stream, mut piece) =
                    (Stream::of_pipe(Box::new(io::stdin()))?, vec![0; PIECE_SIZE]);
                while let length @ 1.. = stream.read(&mut piece)? {
                    sender.send(Ok(piece[..length].to_vec())).map_err(io::Error::other)?;
                }
                Ok(())
            };
            pass_on().or_else(|error| sender.send(Err(error)))
        };
        std::thread::spawn(read);
        let file = new_file().about("-: cannot make a temporary file")?;
        Ok(Pipe { pieces, file, size: 0, rest: None, has_ended: false })
    }

    /// Takes what comes within `time`, or until the file is full.
    pub fn fill(&mut self, time: Duration) -> Result<()> {
        let end = Instant::now() + time;
        while !self.is_full() && !self.has_ended && Instant::now() < end {
            match self.pieces.recv_timeout(end.saturating_duration_since(Instant::now())) {
                Ok(piece) => self.write(&piece.about("-")?)?,
                Err(RecvTimeoutError::Timeout) => break,
                Err(RecvTimeoutError::Disconnected) => self.end()?,
            }
        }
        Ok(())
    }

    fn write(&mut self, piece: &[u8]) -> Result<()> {
        let room = (FILE_SIZE.saturating_sub(self.size) as usize).min(piece.len());
        let end = memchr::memchr(b'\n', &piece[room..]).map(|at| room + at + 1);
        let (own, rest) = piece.split_at(end.unwrap_or(piece.len()));
        (self.size, self.rest) = (self.size + own.len() as u64, end.map(|_| rest.to_vec()));
        self.file.write_all(own).about("-: cannot write to a temporary file")
    }

    /// A last line with no newline is whole after all.
    fn end(&mut self) -> Result<()> {
        self.has_ended = true;
        let text = std::fs::read(self.file.path()).about("-")?;
        if text.last().is_some_and(|&byte| byte != b'\n') { self.write(b"\n") } else { Ok(()) }
    }

    pub fn is_full(&self) -> bool {
        self.rest.is_some()
    }

    /// Starts the next file, with the header that says what the columns are.
    pub fn turn(&mut self) -> Result<()> {
        let text = std::fs::read(self.file.path()).about("-")?;
        let header = memchr::memmem::rfind(&text, b"#Fields:")
            .filter(|&at| at == 0 || text[at - 1] == b'\n');
        let header = header.and_then(|at| text[at..].split_inclusive(|&it| it == b'\n').next());
        (self.file, self.size) = (new_file().about("-: cannot make a temporary file")?, 0);
        let rest = self.rest.take().unwrap_or_default();
        self.write(&[header.unwrap_or_default(), &rest].concat())
    }

    pub fn input(&self) -> Input {
        let (name, path) = ("-".to_owned(), Some(PathBuf::from(self.file.path())));
        Input { name, path, named: true, regular: true, size: self.size, ..Input::default() }
    }
}
