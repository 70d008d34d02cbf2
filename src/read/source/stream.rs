//! A file's bytes as text, whatever it was compressed with.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::exports::{self, Export};
use super::naming::has_compressed_name;
use super::records::Records;
use super::unpack::{Archive, Bytes, MAGIC_LENGTH, compression, peek, unpack};
use crate::error::{About, Result, fail};

/// Decompressed UTF-8, or whatever bytes the server wrote.
pub struct Stream {
    inner: Inner,
    pub compressed: bool,
    /// Bytes taken from the disk or the pipe, for the progress bar.
    taken: Arc<AtomicU64>,
}

enum Inner {
    /// Needs no decoding, so that it can seek.
    Plain(File),
    Decoded(Bytes),
}

impl Stream {
    pub fn of_file(mut file: File) -> io::Result<Stream> {
        if !file.metadata()?.is_file() {
            return Stream::of_pipe(Box::new(file));
        }
        let magic = read_start(&mut file, MAGIC_LENGTH)?;
        let has_bom =
            matches!(magic[..], [0xEF, 0xBB, 0xBF, ..] | [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]);
        if has_bom || compression(&magic).is_some() || Archive::of(&magic).is_some() {
            return Stream::of_pipe(Box::new(file));
        }
        Ok(Stream { inner: Inner::Plain(file), compressed: false, taken: Arc::default() })
    }

    /// Fails if the name promises compression, and the file is neither that nor text.
    pub fn of_path(path: &Path) -> io::Result<Stream> {
        let mut stream = Stream::of_file(File::open(path)?)?;
        if let Inner::Plain(file) = &mut stream.inner
            && has_compressed_name(path)
            && is_binary(&read_start(file, MAGIC_LENGTH)?)
        {
            return Err(io::Error::new(io::ErrorKind::InvalidData, "it has no valid header"));
        }
        Ok(stream)
    }

    pub fn of_pipe(pipe: Bytes) -> io::Result<Stream> {
        let taken = Arc::<AtomicU64>::default();
        let unpacked = unpack(Box::new(Metered(pipe, taken.clone())))?;
        if let Some(archive) = unpacked.archive {
            return Err(io::Error::new(io::ErrorKind::Unsupported, refusal(archive)));
        }
        let (bytes, compressed) = (unpacked.bytes, unpacked.was_compressed);
        let text = encoding_rs_io::DecodeReaderBytesBuilder::new()
            .utf8_passthru(true)
            .strip_bom(true)
            .build(bytes);
        Ok(Stream { inner: Inner::Decoded(Box::new(text)), compressed, taken })
    }

    /// The same, with the records of a JSON document or a CSV export each on a line of its own.
    pub fn in_lines(self) -> io::Result<Stream> {
        let needs_lines =
            |start: &[u8]| Records::depth_in(start).is_some() || Export::of(start).is_some();
        let bytes: Bytes = match self.inner {
            Inner::Plain(mut file) => match read_start(&mut file, exports::MAX_HEADER)? {
                start if needs_lines(&start) => Box::new(Metered(file, self.taken.clone())),
                _ => return Ok(Stream { inner: Inner::Plain(file), ..self }),
            },
            Inner::Decoded(bytes) => bytes,
        };
        let (start, bytes) = peek(bytes, exports::MAX_HEADER);
        let lines: Bytes = match (Records::depth_in(&start), Export::of(&start)) {
            (Some(depth), _) => Box::new(Records::new(bytes, depth)),
            (None, Some(export)) => export.lines(bytes),
            (None, None) => bytes,
        };
        Ok(Stream { inner: Inner::Decoded(lines), ..self })
    }

    /// A file in an archive. It fails once it has given `limit` bytes.
    pub fn of_member(bytes: Bytes, limit: u64) -> io::Result<Stream> {
        let stream = Stream::of_pipe(bytes)?;
        let taken = stream.taken.clone();
        Ok(Stream {
            inner: Inner::Decoded(Box::new(Limited(stream.take(limit)))),
            compressed: true,
            taken,
        })
    }

    /// Whether its offsets are those of the file.
    pub fn is_plain(&self) -> bool {
        matches!(self.inner, Inner::Plain(_))
    }

    /// Passes over up to `count` bytes, and returns how many there were.
    pub fn pass(&mut self, count: u64) -> io::Result<u64> {
        match &mut self.inner {
            Inner::Plain(file) => {
                let at = file.stream_position()?;
                let count = count.min(file.metadata()?.len().saturating_sub(at));
                file.seek(io::SeekFrom::Start(at + count))?;
                self.taken.fetch_add(count, Ordering::Relaxed);
                Ok(count)
            }
            Inner::Decoded(bytes) => io::copy(
                &mut BufReader::with_capacity(256 << 10, bytes.take(count)),
                &mut io::sink(),
            ),
        }
    }

    /// The bytes taken from the source since the last call.
    pub fn progress(&self) -> u64 {
        self.taken.swap(0, Ordering::Relaxed)
    }
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match &mut self.inner {
            Inner::Plain(file) => Metered(file, self.taken.clone()).read(buffer),
            Inner::Decoded(bytes) => bytes.read(buffer),
        }
    }
}

pub fn is_binary(bytes: &[u8]) -> bool {
    bytes.iter().any(|&byte| byte < b'\t') && str::from_utf8(bytes).is_err()
}

fn read_start(file: &mut File, length: u64) -> io::Result<Vec<u8>> {
    let mut start = Vec::with_capacity(length as usize);
    file.take(length).read_to_end(&mut start)?;
    file.rewind().map(|()| start)
}

fn refusal(archive: Archive) -> String {
    let kind = match archive {
        Archive::SevenZip => {
            return "this is a 7z archive; unpack it, or make a zip or a tar".into();
        }
        Archive::Zip => "zip",
        Archive::Tar => "tar",
    };
    format!(
        "this is a {kind} archive, and none is read from inside another, from a pipe or by watch; \
         save it as a file of its own, and name that"
    )
}

pub const SWELLS: &str =
    "it unpacks to over 200 times the archive's size, so unpack it if that is meant";

struct Limited(io::Take<Stream>);

impl Read for Limited {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.0.limit() == 0 { Err(io::Error::other(SWELLS)) } else { self.0.read(buffer) }
    }
}

struct Metered<R>(R, Arc<AtomicU64>);

impl<R: Read> Read for Metered<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        self.1.fetch_add(count as u64, Ordering::Relaxed);
        Ok(count)
    }
}

/// The bytes of a file that people write or export, or of standard input for `-`.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    /// Twice what the sitemap protocol allows.
    const LIMIT: u64 = 100 << 20;
    let name = path.display();
    let stream = match path == Path::new("-") {
        true => Stream::of_pipe(Box::new(io::stdin())),
        false => File::open(path).and_then(Stream::of_file),
    };
    let mut bytes = Vec::new();
    stream.and_then(|stream| stream.take(LIMIT + 1).read_to_end(&mut bytes)).about(&name)?;
    if bytes.len() as u64 > LIMIT {
        return Err(fail(format!("{name}: larger than the limit of {} MiB", LIMIT >> 20)));
    }
    Ok(bytes)
}

/// The same as UTF-8 text, with one kind of line end.
pub fn read_text(path: &Path) -> Result<String> {
    let (bytes, name) = (read_bytes(path)?, path.display());
    let valid = str::from_utf8(&bytes).map_or_else(|error| error.valid_up_to(), str::len);
    let valid = memchr::memchr(0, &bytes[..valid]).unwrap_or(valid);
    if valid < bytes.len() {
        let line = memchr::memchr_iter(b'\n', &bytes[..valid]).count() + 1;
        return Err(fail(format!("{name}: line {line} is not UTF-8 text; save the file as UTF-8")));
    }
    let text = String::from_utf8(bytes).about(&name)?;
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text })
}
