//! Rows as the table `requests` has them: one zstd frame with a checksum.
//!
//! A row is seven 32-bit words. The frame has the lowest byte of every row's first word, then their
//! second bytes, and so on. Words that seldom change are XORed with those of the row before.

use std::io;

use crate::lists::crawlers::Crawler;
use crate::store::tally::{Client, FormId, Marks, Row, TextId};

pub const MAX_ROWS: usize = 1 << 18;
const WORDS: usize = 7;
const IS_XORED: [bool; WORDS] = [false, true, true, true, false, false, true];
const LEVEL: i32 = 3;

/// Its form, its links and its crawler are numbered as the state numbers them.
fn words(row: &Row) -> [u32; WORDS] {
    let answer = u32::from(row.status) | u32::from(row.marks.0) << 16;
    let rest = u32::from(row.weight) | u32::from(row.crawler.0) << 16 | u32::from(row.line) << 24;
    [row.form.0, row.time, row.client.0, row.referrer.0, row.reply, answer, rest]
}

#[inline(always)]
fn row([form, time, client, referrer, reply, answer, rest]: [u32; WORDS]) -> Row {
    Row {
        form: FormId(form),
        time,
        client: Client(client),
        referrer: TextId(referrer),
        reply,
        status: answer as u16,
        marks: Marks((answer >> 16) as u16),
        weight: rest as u16,
        crawler: Crawler((rest >> 16) as u8),
        line: (rest >> 24) as u8,
    }
}

pub fn pack(rows: &[Row]) -> io::Result<Vec<u8>> {
    let rows = Vec::from_iter(rows.iter().map(words));
    let mut planes = Vec::with_capacity(size_of_val(&rows[..]));
    for (at, is_xored) in IS_XORED.into_iter().enumerate() {
        let mut before = 0;
        let word = |row: &[u32; WORDS]| {
            row[at] ^ std::mem::replace(&mut before, if is_xored { row[at] } else { 0 })
        };
        let column = Vec::from_iter(rows.iter().map(word));
        (0..4).for_each(|byte| planes.extend(column.iter().map(|word| word.to_le_bytes()[byte])));
    }
    let mut compressor = zstd::bulk::Compressor::new(LEVEL)?;
    compressor.include_checksum(true)?;
    compressor.compress(&planes)
}

/// Keeps its buffers from one block to the next.
#[derive(Default)]
pub struct Unpacker {
    decompressor: zstd::bulk::Decompressor<'static>,
    planes: Vec<u8>,
}

impl Unpacker {
    /// Returns whether the data is sound.
    pub fn unpack(&mut self, data: &[u8]) -> bool {
        self.planes.clear();
        self.planes.reserve(MAX_ROWS * WORDS * 4);
        let size = self.decompressor.decompress_to_buffer(data, &mut self.planes);
        size.is_ok_and(|size| size > 0 && size.is_multiple_of(WORDS * 4))
    }

    /// Visits the rows that it has last unpacked.
    pub fn try_for_each<E>(&self, mut visit: impl FnMut(Row) -> Result<(), E>) -> Result<(), E> {
        /// So many rows' words stay in the cache.
        const STEP: usize = 512;
        let (length, mut before) = (self.planes.len() / (WORDS * 4), [0; WORDS]);
        let mut columns = [[0; STEP]; WORDS];
        for start in (0..length).step_by(STEP) {
            let count = STEP.min(length - start);
            for (at, column) in columns.iter_mut().enumerate() {
                let [a, b, c, d] =
                    [0, 1, 2, 3].map(|it| &self.planes[(4 * at + it) * length + start..][..count]);
                for (word, (((a, b), c), d)) in column.iter_mut().zip(a.iter().zip(b).zip(c).zip(d))
                {
                    *word = u32::from_le_bytes([*a, *b, *c, *d]);
                }
            }
            #[expect(clippy::needless_range_loop, reason = "it reads across the columns")]
            for nth in 0..count {
                before = std::array::from_fn(|at| {
                    columns[at][nth] ^ if IS_XORED[at] { before[at] } else { 0 }
                });
                visit(row(before))?;
            }
        }
        Ok(())
    }
}
