//! A file's bytes as text, whatever it was compressed with.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use flate2::bufread::GzDecoder;

use super::naming::has_compressed_name;
use super::records::Records;
use crate::error::{About, Result, fail};

type Bytes = Box<dyn Read + Send>;

/// Enough to see the mark of a tar archive, which is at byte 257.
const MAGIC_LENGTH: u64 = 265;
/// Covers a log that nginx compressed and logrotate compressed again.
const MAX_LAYERS: usize = 3;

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
        let magic = read_magic(&mut file)?;
        file.rewind()?;
        let has_bom =
            matches!(magic[..], [0xEF, 0xBB, 0xBF, ..] | [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]);
        if has_bom || compression(&magic)?.is_some() {
            return Stream::of_pipe(Box::new(file));
        }
        Ok(Stream { inner: Inner::Plain(file), compressed: false, taken: Arc::default() })
    }

    /// Fails if the name promises compression, and the file is neither that nor text.
    pub fn of_path(path: &Path) -> io::Result<Stream> {
        let mut stream = Stream::of_file(File::open(path)?)?;
        if let Inner::Plain(file) = &mut stream.inner
            && has_compressed_name(path)
        {
            if is_binary(&read_magic(file)?) {
                return Err(io::Error::new(io::ErrorKind::InvalidData, "it has no valid header"));
            }
            file.rewind()?;
        }
        Ok(stream)
    }

    pub fn of_pipe(pipe: Bytes) -> io::Result<Stream> {
        let taken = Arc::<AtomicU64>::default();
        let mut bytes: Bytes = Box::new(Metered(pipe, taken.clone()));
        let mut compressed = false;
        for _ in 0..MAX_LAYERS {
            let magic;
            (magic, bytes) = peek(bytes);
            let Some(decoder) = compression(&magic)? else { break };
            bytes = decoder(BufReader::with_capacity(64 << 10, bytes))?;
            compressed = true;
        }
        let text = encoding_rs_io::DecodeReaderBytesBuilder::new()
            .utf8_passthru(true)
            .strip_bom(true)
            .build(bytes);
        Ok(Stream { inner: Inner::Decoded(Box::new(text)), compressed, taken })
    }

    /// The same, with a JSON document's records each on a line of its own.
    pub fn in_lines(mut self) -> io::Result<Stream> {
        let (start, depth);
        self.inner = match self.inner {
            Inner::Plain(mut file) => {
                start = read_magic(&mut file)?;
                file.rewind()?;
                depth = Records::depth_in(&start);
                match depth {
                    Some(_) => Inner::Decoded(Box::new(Metered(file, self.taken.clone()))),
                    None => Inner::Plain(file),
                }
            }
            Inner::Decoded(bytes) => {
                let whole;
                (start, whole) = peek(bytes);
                depth = Records::depth_in(&start);
                Inner::Decoded(whole)
            }
        };
        self.inner = match (self.inner, depth) {
            (Inner::Decoded(bytes), Some(depth)) => {
                Inner::Decoded(Box::new(Records::new(bytes, depth)))
            }
            (inner, _) => inner,
        };
        Ok(self)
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

/// The first bytes, and all of them again.
fn peek(mut bytes: Bytes) -> (Vec<u8>, Bytes) {
    let mut magic = Vec::new();
    // A damaged start is an error only after the lines before the damage.
    let rest: Bytes = match bytes.by_ref().take(MAGIC_LENGTH).read_to_end(&mut magic) {
        Ok(_) => bytes,
        Err(error) => Box::new(Failing(Some(error))),
    };
    (magic.clone(), Box::new(Cursor::new(magic).chain(rest)))
}

fn read_magic(file: &mut File) -> io::Result<Vec<u8>> {
    let mut magic = Vec::with_capacity(MAGIC_LENGTH as usize);
    file.take(MAGIC_LENGTH).read_to_end(&mut magic)?;
    Ok(magic)
}

type Decoder = fn(BufReader<Bytes>) -> io::Result<Bytes>;

/// The decoder that these first bytes call for. An archive is `Unsupported`.
fn compression(magic: &[u8]) -> io::Result<Option<Decoder>> {
    let archive = |kind: &str, command: &str| {
        let message =
            format!("this is a {kind} archive; unpack it, or pipe it in with `{command}`");
        Err(io::Error::new(io::ErrorKind::Unsupported, message))
    };
    Ok(Some(match magic {
        [0x1F, 0x8B, ..] => |bytes| Ok(Box::new(Members(Some(GzDecoder::new(bytes))))),
        // The second is a skippable frame, which pzstd writes first.
        [0x28, 0xB5, 0x2F, 0xFD, ..] | [0x50..=0x5F, 0x2A, 0x4D, 0x18, ..] => {
            |bytes| Ok(Box::new(Zstd(zstd::Decoder::with_buffer(bytes)?)))
        }
        [b'B', b'Z', b'h', b'1'..=b'9', ..] => {
            |bytes| Ok(Box::new(bzip2::bufread::MultiBzDecoder::new(bytes)))
        }
        [0xFD, b'7', b'z', b'X', b'Z', 0, ..] => {
            |bytes| Ok(Box::new(liblzma::bufread::XzDecoder::new_multi_decoder(bytes)))
        }
        [b'P', b'K', 3 | 5, 4 | 6, ..] => return archive("zip", "unzip -p FILE"),
        [b'7', b'z', 0xBC, 0xAF, ..] => return archive("7z", "7z x -so FILE"),
        _ if matches!(magic.get(257..263), Some(b"ustar\0" | b"ustar ")) => {
            return archive("tar", "tar -xOf FILE");
        }
        _ => return Ok(None),
    }))
}

/// Every member of a gzip file. NULs after one are padding, as they are for gzip itself.
struct Members(Option<GzDecoder<BufReader<Bytes>>>);

impl Read for Members {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = self.0.as_mut().filter(|_| !buffer.is_empty()) {
            if let count @ 1.. = member.read(buffer)? {
                return Ok(count);
            }
            let rest = member.get_mut();
            while let padding @ 1.. = rest.fill_buf()?.iter().take_while(|&&byte| byte == 0).count()
            {
                rest.consume(padding);
            }
            let has_more = !rest.fill_buf()?.is_empty();
            self.0 =
                self.0.take().filter(|_| has_more).map(|done| GzDecoder::new(done.into_inner()));
        }
        Ok(0)
    }
}

/// Gives zstd's complaints the kind that those of the other decoders have.
struct Zstd(zstd::Decoder<'static, BufReader<Bytes>>);

impl Read for Zstd {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|error| match error.kind() {
            // The library has no other way to tell this error apart.
            io::ErrorKind::Other if error.to_string().contains("too much memory") => {
                io::Error::other(
                    "its zstd window is over 128 MiB; pipe it in with `zstd -dc --long=31 FILE`",
                )
            }
            io::ErrorKind::Other => io::Error::new(io::ErrorKind::InvalidData, error),
            _ => error,
        })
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

struct Failing(Option<io::Error>);

impl Read for Failing {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        self.0.take().map_or(Ok(0), Err)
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
