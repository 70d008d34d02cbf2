//! A zip or a tar archive as the folder that it is. Nothing is unpacked to disk.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use flate2::CrcReader;
use flate2::read::DeflateDecoder;
use zip::CompressionMethod;

use super::marks::stable_hash;
use super::stream::{SWELLS, Stream};
use super::unpack::{Archive, Bytes, Unpacked, unpack};

/// Logs shrink to a tenth or a thirtieth. What shrinks far more was made to stall a reader...
const MAX_SWELLING: u64 = 200;
/// ...but this much is read in a moment anyway.
const ALWAYS_READ: u64 = 256 << 20;
const MAX_MEMBERS: usize = 100_000;
/// A compressed tar can only be read forward, and a run opens each log up to about this often.
const MAX_READERS: usize = 6;
/// So much of each end of a tar's member tells it from any other.
const SEALED: usize = 4096;

/// A file in an archive.
#[derive(Debug, Clone)]
pub struct Member {
    archive: Arc<Contents>,
    /// Where its bytes lie, once the archive itself is decompressed.
    pub start: u64,
    pub length: u64,
    packing: Packing,
    /// Knows the very same member again without reading it.
    pub seal: u64,
}

#[derive(Debug, Clone, Copy)]
enum Packing {
    /// It has no checksum, or a decoder that is known by its first bytes has one.
    Raw,
    /// With the CRC-32 of what it unpacks to.
    Stored(u32),
    Deflated(u32),
}

/// Each member's path with the member, or why it cannot be read. An empty path is the archive's own.
pub type Listing = Vec<(String, io::Result<Member>)>;

struct Contents {
    path: PathBuf,
    is_compressed: bool,
    /// The most that it, or any of its members, may unpack to.
    limit: u64,
    /// Readers that are not in use, each with how far it has got.
    readers: Mutex<Vec<(u64, Bytes)>>,
}

impl std::fmt::Debug for Contents {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.path.fmt(out)
    }
}

/// `None` if the file is no archive that can be read as a folder.
pub fn list(path: &Path) -> Option<Listing> {
    let file = File::open(path).ok()?;
    let limit = ALWAYS_READ.max(file.metadata().ok()?.len().saturating_mul(MAX_SWELLING));
    let Unpacked { bytes, was_compressed, archive } = unpack(Box::new(file)).ok()?;
    let (path, readers) = (path.to_owned(), Mutex::default());
    let contents = Arc::new(Contents { path, is_compressed: was_compressed, limit, readers });
    let mut listing = Listing::new();
    let listed = match archive? {
        Archive::Zip if !was_compressed => list_zip(&contents, &mut listing),
        Archive::Tar => list_tar(bytes, &contents, &mut listing),
        _ => return None,
    };
    if let Err(error) = listed {
        // Only the end of a tar has a checksum, so other damage may be in any member.
        if error.kind() != io::ErrorKind::UnexpectedEof {
            listing.clear();
        }
        let rest =
            if listing.is_empty() { "nothing of it counts" } else { "its whole files count" };
        listing.push((String::new(), Err(io::Error::other(format!("{error}; {rest}")))));
    }
    // macOS adds such a file beside each.
    listing.retain(|(name, _)| !name.rsplit('/').next().is_some_and(|it| it.starts_with("._")));
    Some(listing)
}

fn check_size(members: usize, bytes: u128, archive: &Contents) -> io::Result<()> {
    match () {
        _ if members > MAX_MEMBERS => {
            Err(io::Error::other(format!("it has over {MAX_MEMBERS} files")))
        }
        _ if bytes > archive.limit.into() => Err(io::Error::other(SWELLS)),
        _ => Ok(()),
    }
}

fn list_zip(archive: &Arc<Contents>, listing: &mut Listing) -> io::Result<()> {
    let mut zip = zip::ZipArchive::new(io::BufReader::new(File::open(&archive.path)?))
        .map_err(|error| io::Error::other(format!("it is cut short or damaged ({error})")))?;
    let mut bytes = 0;
    for at in 0..zip.len() {
        let file = zip.by_index_raw(at)?;
        bytes += u128::from(file.size());
        check_size(at, bytes, archive)?;
        let member = Member {
            archive: archive.clone(),
            start: file.data_start().unwrap_or_default(),
            length: file.compressed_size(),
            packing: Packing::Raw,
            seal: stable_hash(&[&file.size().to_be_bytes(), &file.crc32().to_be_bytes()]),
        };
        let member = match file.compression() {
            _ if file.encrypted() => Err(io::Error::other("it has a password; unpack it")),
            CompressionMethod::DEFLATE => {
                Ok(Member { packing: Packing::Deflated(file.crc32()), ..member })
            }
            CompressionMethod::STORE => {
                Ok(Member { packing: Packing::Stored(file.crc32()), ..member })
            }
            CompressionMethod::BZIP2 | CompressionMethod::ZSTD | CompressionMethod::XZ => {
                Ok(member)
            }
            _ => {
                Err(io::Error::other("it is packed by a rare method, such as Deflate64; unpack it"))
            }
        };
        // Old tools on Windows write backslashes.
        let name = file.name()?.replace('\\', "/");
        listing.extend(file.is_file().then_some((name, member)));
    }
    Ok(())
}

fn list_tar(bytes: Bytes, archive: &Arc<Contents>, listing: &mut Listing) -> io::Result<()> {
    let mut tar = tar::Archive::new(io::BufReader::with_capacity(256 << 10, bytes));
    // Archives that were joined have zeros between them.
    tar.set_ignore_zeros(true);
    for entry in tar.entries()? {
        let mut entry = entry?;
        let (start, length) = (entry.raw_file_position(), entry.size());
        check_size(listing.len(), u128::from(start) + u128::from(length), archive)?;
        let name = String::from_utf8_lossy(&entry.path_bytes()).trim_start_matches("./").to_owned();
        let kind = entry.header().entry_type();
        if kind.is_gnu_sparse() {
            listing.push((name, Err(io::Error::other("it is stored as a sparse file; unpack it"))));
        } else if kind.is_file() {
            let seal = seal(&mut entry, length)?;
            listing.push((
                name,
                Ok(Member { archive: archive.clone(), start, length, packing: Packing::Raw, seal }),
            ));
        }
    }
    Ok(())
}

fn seal(member: &mut impl Read, length: u64) -> io::Result<u64> {
    let end = (length / 2).min(SEALED as u64);
    let (mut first, mut last) = (vec![0; end as usize], vec![0; end as usize]);
    member.read_exact(&mut first)?;
    io::copy(&mut member.take(length - 2 * end), &mut io::sink())?;
    member.read_exact(&mut last)?;
    Ok(stable_hash(&[&length.to_be_bytes(), &first, &last]))
}

impl Member {
    /// Whether the members of its archive are best read in their order.
    pub fn is_in_a_stream(&self) -> bool {
        self.archive.is_compressed
    }

    pub fn open(&self) -> io::Result<Stream> {
        let bytes = self.archive.reader_at(self.start)?.take(self.length);
        let bytes = Lent { bytes, end: self.start + self.length, archive: self.archive.clone() };
        let bytes: Bytes = match self.packing {
            Packing::Raw => Box::new(bytes),
            Packing::Stored(sum) => Box::new(Checked(CrcReader::new(bytes), sum)),
            Packing::Deflated(sum) => {
                Box::new(Checked(CrcReader::new(DeflateDecoder::new(bytes)), sum))
            }
        };
        Stream::of_member(bytes, self.archive.limit)
    }
}

impl Contents {
    fn reader_at(&self, offset: u64) -> io::Result<Bytes> {
        let mut file = File::open(&self.path)?;
        if !self.is_compressed {
            return file.seek(io::SeekFrom::Start(offset)).map(|_| Box::new(file) as Bytes);
        }
        let nearest = {
            let mut readers = self.readers.lock().unwrap_or_else(PoisonError::into_inner);
            let before = (0..readers.len()).filter(|&at| readers[at].0 <= offset);
            before.max_by_key(|&at| readers[at].0).map(|at| readers.remove(at))
        };
        let (at, mut bytes) = match nearest {
            Some(reader) => reader,
            None => (0, unpack(Box::new(file))?.bytes),
        };
        let mut skipped = io::BufReader::with_capacity(256 << 10, bytes.by_ref().take(offset - at));
        io::copy(&mut skipped, &mut io::sink())?;
        Ok(bytes)
    }
}

/// Fails at its end unless the bytes have this checksum.
struct Checked<R>(CrcReader<R>, u32);

impl<R: Read> Read for Checked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.0.read(buffer)? {
            0 if !buffer.is_empty() && self.0.crc().sum() != self.1 => {
                Err(io::Error::new(io::ErrorKind::InvalidData, "its checksum is wrong"))
            }
            count => Ok(count),
        }
    }
}

/// A member's bytes. Its reader goes back to the archive afterwards, to go on from there.
struct Lent {
    bytes: io::Take<Bytes>,
    end: u64,
    archive: Arc<Contents>,
}

impl Read for Lent {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.bytes.read(buffer)
    }
}

impl Drop for Lent {
    fn drop(&mut self) {
        if self.archive.is_compressed {
            let reader = std::mem::replace(self.bytes.get_mut(), Box::new(io::empty()));
            let mut readers = self.archive.readers.lock().unwrap_or_else(PoisonError::into_inner);
            readers.insert(0, (self.end - self.bytes.limit(), reader));
            readers.truncate(MAX_READERS);
        }
    }
}
