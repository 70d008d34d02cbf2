//! Knows compressed data and archives by their first bytes, and decompresses.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use flate2::bufread::GzDecoder;

pub type Bytes = Box<dyn Read + Send>;

/// Enough to see the mark of a tar archive, which is at byte 257.
pub const MAGIC_LENGTH: u64 = 265;

/// Covers a log that nginx compressed and logrotate compressed again.
const MAX_LAYERS: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Archive {
    Zip,
    Tar,
    SevenZip,
}

impl Archive {
    pub fn of(magic: &[u8]) -> Option<Archive> {
        match magic {
            [b'P', b'K', 3 | 5, 4 | 6, ..] => Some(Archive::Zip),
            [b'7', b'z', 0xBC, 0xAF, ..] => Some(Archive::SevenZip),
            _ => {
                matches!(magic.get(257..263), Some(b"ustar\0" | b"ustar ")).then_some(Archive::Tar)
            }
        }
    }
}

pub struct Unpacked {
    pub bytes: Bytes,
    pub was_compressed: bool,
    pub archive: Option<Archive>,
}

/// Takes off every layer of compression.
pub fn unpack(mut bytes: Bytes) -> io::Result<Unpacked> {
    let (mut layers, mut magic) = (0, Vec::new());
    while layers <= MAX_LAYERS {
        (magic, bytes) = peek(bytes, MAGIC_LENGTH);
        let Some(decoder) = compression(&magic) else { break };
        bytes = decoder(BufReader::with_capacity(64 << 10, bytes))?;
        layers += 1;
    }
    Ok(Unpacked { bytes, was_compressed: layers > 0, archive: Archive::of(&magic) })
}

/// The first bytes, and all of them again.
pub fn peek(mut bytes: Bytes, length: u64) -> (Vec<u8>, Bytes) {
    let mut magic = Vec::new();
    // A damaged start is an error only after the lines before the damage.
    let rest: Bytes = match bytes.by_ref().take(length).read_to_end(&mut magic) {
        Ok(_) => bytes,
        Err(error) => Box::new(Failing(Some(error))),
    };
    (magic.clone(), Box::new(Cursor::new(magic).chain(rest)))
}

type Decoder = fn(BufReader<Bytes>) -> io::Result<Bytes>;

/// The decoder that these first bytes call for.
pub fn compression(magic: &[u8]) -> Option<Decoder> {
    Some(match magic {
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
        _ => return None,
    })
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

struct Failing(Option<io::Error>);

impl Read for Failing {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        self.0.take().map_or(Ok(0), Err)
    }
}
