//! Where finished pieces are put: in memory up to a limit, and then in temporary files.

use std::borrow::Cow;
use std::fs::File;
use std::io;
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use bytemuck::{Pod, Zeroable};
use positioned_io::{RandomAccessFile, ReadAt, WriteAt};

use crate::error::{About, Result};
use crate::simd::prefetch;

/// Only one thread at a time can write to a file.
const FILES: usize = 8;

#[derive(Debug)]
pub enum Piece<T> {
    Held(Box<[T]>),
    Spilled { file: u8, offset: u64, length: usize },
}

impl<T> Piece<T> {
    pub fn length(&self) -> usize {
        match self {
            Piece::Held(items) => items.len(),
            Piece::Spilled { length, .. } => *length,
        }
    }
}

/// Takes pieces from any thread.
pub struct Spill {
    limit: usize,
    /// The bytes that it has been given.
    size: AtomicUsize,
    files: [Temporary; FILES],
}

/// It has no name, so it goes when the process does, however that ends.
#[derive(Default)]
struct Temporary {
    file: OnceLock<RandomAccessFile>,
    size: AtomicU64,
}

impl Spill {
    pub fn new(limit: usize) -> Spill {
        Spill { limit, size: 0.into(), files: Default::default() }
    }

    pub fn put<T: Pod>(&self, items: &[T]) -> Result<Piece<T>> {
        let bytes: &[u8] = bytemuck::cast_slice(items);
        if self.size.fetch_add(bytes.len(), Relaxed) + bytes.len() <= self.limit {
            return Ok(Piece::Held(items.into()));
        }
        let file = rayon::current_thread_index().unwrap_or(0) % FILES;
        let own = &self.files[file];
        let offset = own.size.fetch_add(bytes.len() as u64, Relaxed);
        about_file(own.open().and_then(|mut file| file.write_all_at(offset, bytes)))?;
        Ok(Piece::Spilled { file: file as u8, offset, length: items.len() })
    }

    pub fn read<'p, T: Pod>(&self, piece: &'p Piece<T>) -> Result<Cow<'p, [T]>> {
        let mut room = Vec::new();
        Ok(match piece {
            Piece::Held(items) => Cow::Borrowed(items),
            _ => {
                self.read_part(piece, 0..piece.length(), &mut room).map(drop).map(|()| room)?.into()
            }
        })
    }

    /// `room` is used only for a piece that is not in memory.
    pub fn read_part<'a, T: Pod>(
        &self,
        piece: &'a Piece<T>,
        part: Range<usize>,
        room: &'a mut Vec<T>,
    ) -> Result<&'a [T]> {
        match piece {
            Piece::Held(items) => Ok(&items[part]),
            Piece::Spilled { file, offset, .. } => {
                room.resize(part.len(), T::zeroed());
                let offset = offset + (part.start * size_of::<T>()) as u64;
                let bytes = bytemuck::cast_slice_mut(room);
                let file = self.files[usize::from(*file)].open();
                about_file(file.and_then(|file| file.read_exact_at(offset, bytes)))?;
                Ok(room)
            }
        }
    }
}

impl Temporary {
    fn open(&self) -> io::Result<&RandomAccessFile> {
        if let Some(file) = self.file.get() {
            return Ok(file);
        }
        let new: File = tempfile::tempfile()?;
        let new = RandomAccessFile::try_new(new)?;
        Ok(self.file.get_or_init(|| new))
    }
}

fn about_file(result: io::Result<()>) -> Result<()> {
    let Err(error) = result else { return Ok(()) };
    let folder = std::env::temp_dir();
    Err(error).about(format!(
        "cannot use a temporary file in {} (make room there, or set TMPDIR)",
        folder.display()
    ))
}

/// Where a record has one of its texts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Span {
    start: u32,
    end: u32,
}

impl Span {
    pub fn of_added(text: &mut String, added: &str) -> Span {
        text.push_str(added);
        Span { start: (text.len() - added.len()) as u32, end: text.len() as u32 }
    }

    #[inline(always)]
    pub fn of(self, text: &str) -> &str {
        &text[self.start as usize..self.end as usize]
    }
}

/// Some records: their numbers in one piece, and their texts in another.
#[derive(Debug)]
pub struct Records<H> {
    pub heads: Piece<H>,
    text: Piece<u8>,
}

impl<H> Records<H> {
    pub fn text(&self, spill: &Spill) -> Result<Cow<'_, str>> {
        Ok(as_text(spill.read(&self.text)?))
    }
}

/// The bytes were text when they were put.
pub fn as_text(bytes: Cow<[u8]>) -> Cow<str> {
    match bytes {
        Cow::Borrowed(bytes) => simdutf8::basic::from_utf8(bytes).unwrap_or_default().into(),
        Cow::Owned(bytes) => String::from_utf8(bytes).unwrap_or_default().into(),
    }
}

#[derive(Debug)]
pub struct RecordsWriter<H> {
    heads: Vec<H>,
    text: String,
    done: Vec<Records<H>>,
}

impl<H> Default for RecordsWriter<H> {
    fn default() -> Self {
        RecordsWriter { heads: Vec::new(), text: String::new(), done: Vec::new() }
    }
}

impl<H: Pod> RecordsWriter<H> {
    /// Adds a text of the next record.
    pub fn text(&mut self, text: &str) -> Span {
        Span::of_added(&mut self.text, text)
    }

    /// The same for one that is often equal to `other`, which is at `span`.
    pub fn text_like(&mut self, text: &str, (other, span): (&str, Span)) -> Span {
        if crate::simd::equal(text.as_bytes(), other.as_bytes()) { span } else { self.text(text) }
    }

    pub fn push(&mut self, head: H, piece_size: usize, spill: &Spill) -> Result<()> {
        self.heads.push(head);
        let is_full = size_of_val(&self.heads[..]) + self.text.len() >= piece_size;
        if is_full { self.flush(spill) } else { Ok(()) }
    }

    pub fn finish(mut self, spill: &Spill) -> Result<Vec<Records<H>>> {
        if !self.heads.is_empty() {
            self.flush(spill)?;
        }
        Ok(self.done)
    }

    fn flush(&mut self, spill: &Spill) -> Result<()> {
        let (heads, text) = (spill.put(&self.heads), spill.put(self.text.as_bytes()));
        self.heads.clear();
        self.text.clear();
        self.done.push(Records { heads: heads?, text: text? });
        Ok(())
    }
}

/// Lists of items, each of which goes to a spill a piece at a time.
pub struct Lists<T> {
    open: Vec<Vec<T>>,
    done: Vec<Vec<Piece<T>>>,
    piece_length: usize,
}

impl<T: Pod> Lists<T> {
    pub fn new(lists: usize, piece_size: usize) -> Lists<T> {
        let (open, done) = (0..lists).map(|_| (Vec::new(), Vec::new())).unzip();
        Lists { open, done, piece_length: piece_size.div_ceil(size_of::<T>()).next_power_of_two() }
    }

    /// Starts to bring the end of a list into the cache.
    #[inline(always)]
    pub fn approach(&mut self, list: usize) {
        self.open[list].spare_capacity_mut().get(1).inspect(|place| prefetch(*place));
    }

    #[inline(always)]
    pub fn push(&mut self, list: usize, item: &T, spill: &Spill) -> Result<()> {
        let open = &mut self.open[list];
        // `push` would take it through the stack, and stall.
        open.extend_from_slice(std::slice::from_ref(item));
        if open.len() < self.piece_length { Ok(()) } else { self.flush(list, spill) }
    }

    pub fn finish(mut self, spill: &Spill) -> Result<Vec<Vec<Piece<T>>>> {
        for (open, done) in self.open.into_iter().zip(&mut self.done) {
            done.extend((!open.is_empty()).then(|| spill.put(&open)).transpose()?);
        }
        Ok(self.done)
    }

    #[inline(never)]
    fn flush(&mut self, list: usize, spill: &Spill) -> Result<()> {
        let piece = spill.put(&self.open[list]);
        self.open[list].clear();
        self.done[list].push(piece?);
        Ok(())
    }
}
