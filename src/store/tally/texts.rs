//! The texts of referrers and `Location`s, by number.

use std::borrow::Cow;
use std::sync::atomic::{AtomicU32, Ordering};

use bytemuck::{Pod, Zeroable};

use super::spill::{Piece, Spill, as_text};
use crate::error::{Result, fail};
use crate::simd;
use crate::url::mask::without_secrets;
use crate::url::normalize::{Masking, Rules, escapes};

/// Longer referrers are junk.
const MAX_LENGTH: usize = 2048;
/// A text starts at a multiple of this in its block, after its length.
const STEP: usize = 8;
const STEPS_A_BLOCK: usize = 1 << 13;
const LENGTH_BYTES: usize = 2;

/// Where a text lies: its block, and its place in that. One text may have several.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct TextId(pub u32);

impl TextId {
    pub const NONE: TextId = TextId(0);
}

pub struct Texts {
    spill: Spill,
    blocks: Vec<Option<Piece<u8>>>,
    /// Block 0 is that of `TextId::NONE`.
    next_block: AtomicU32,
}

impl Texts {
    pub fn new(memory: usize) -> Texts {
        Texts { spill: Spill::new(memory), blocks: Vec::new(), next_block: 1.into() }
    }

    pub fn add(&mut self, blocks: Vec<(usize, Piece<u8>)>) {
        self.blocks.resize_with(*self.next_block.get_mut() as usize, || None);
        blocks.into_iter().for_each(|(number, block)| self.blocks[number] = Some(block));
    }

    pub fn get(&self, id: TextId) -> Result<Cow<'_, str>> {
        let (block, start) = (id.0 as usize / STEPS_A_BLOCK, id.0 as usize % STEPS_A_BLOCK * STEP);
        let text = |bytes: &[u8]| {
            LENGTH_BYTES..LENGTH_BYTES + usize::from(u16::from_le_bytes([bytes[0], bytes[1]]))
        };
        Ok(as_text(match self.blocks.get(block).and_then(Option::as_ref) {
            None => Cow::Borrowed(b""),
            Some(Piece::Held(bytes)) => bytes[start..][text(&bytes[start..])].into(),
            Some(piece) => {
                let (end, mut room) = (start + LENGTH_BYTES + MAX_LENGTH, Vec::new());
                let bytes =
                    self.spill.read_part(piece, start..end.min(piece.length()), &mut room)?;
                bytes[text(bytes)].to_vec().into()
            }
        }))
    }
}

#[derive(Default)]
pub struct TextsWriter {
    number: usize,
    block: Vec<u8>,
    done: Vec<(usize, Piece<u8>)>,
}

impl TextsWriter {
    pub fn add(&mut self, text: &str, texts: &Texts) -> Result<TextId> {
        if !(1..=MAX_LENGTH).contains(&text.len()) {
            return Ok(TextId::NONE);
        } else if self.block.len() + LENGTH_BYTES + text.len() > STEPS_A_BLOCK * STEP {
            self.flush(texts)?;
        }
        if self.block.is_empty() {
            self.number = texts.next_block.fetch_add(1, Ordering::Relaxed) as usize;
        }
        let id =
            u32::try_from(self.number * STEPS_A_BLOCK + self.block.len() / STEP).map_err(|_| {
                fail("the logs have over 32 GiB of distinct referrers; read fewer days")
            })?;
        self.block.extend((text.len() as u16).to_le_bytes());
        self.block.extend_from_slice(text.as_bytes());
        self.block.resize(self.block.len().next_multiple_of(STEP), 0);
        Ok(TextId(id))
    }

    pub fn finish(mut self, texts: &Texts) -> Result<Vec<(usize, Piece<u8>)>> {
        if !self.block.is_empty() {
            self.flush(texts)?;
        }
        Ok(self.done)
    }

    fn flush(&mut self, texts: &Texts) -> Result<()> {
        self.done.push((self.number, texts.spill.put(&self.block)?));
        self.block.clear();
        Ok(())
    }
}

/// A referrer or a location as the tally keeps it: with no fragment, and `*` for dropped values
/// and secrets.
pub fn link_text<'a>(url: &'a [u8], rules: &Rules, room: &'a mut Vec<u8>) -> Cow<'a, str> {
    let mut url = url;
    if simd::find(*b"?;#", url).is_some() {
        rules.mask(&url[..simd::find([b'#'], url).unwrap_or(url.len())], Masking::All, room);
        url = room;
    }
    match without_secrets(url) {
        Some(url) => escapes::to_text(&url).into(),
        None => str::from_utf8(url).map_or_else(|_| escapes::to_text(url).into(), Cow::from),
    }
}
