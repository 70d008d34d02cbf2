//! Searches of short texts, sixteen bytes at a time.
//!
//! memchr picks its instructions at run time, which costs a call; for a field of forty bytes that
//! is more than the search. These inline, and use what every CPU of an architecture has.

mod cpu;

use wide::u8x16;

pub use cpu::{Cpu, fastest, prefetch};

const LANES: usize = 16;

/// A bit for each byte of `block` that is one of `needles`.
#[inline(always)]
fn matches<const N: usize>(needles: [u8; N], block: &[u8; LANES]) -> u32 {
    let block = u8x16::from_array(*block);
    let any = needles
        .iter()
        .fold(u8x16::splat(0), |any, &needle| any | block.simd_eq(u8x16::splat(needle)));
    any.to_bitmask()
}

/// The first of `needles` in `text`.
#[inline(always)]
pub fn find<const N: usize>(needles: [u8; N], text: &[u8]) -> Option<usize> {
    let Some(last) = text.last_chunk() else { return find_short(needles, text) };
    for (index, block) in text.as_chunks().0.iter().enumerate() {
        let found = matches(needles, block);
        if found != 0 {
            return Some(index * LANES + found.trailing_zeros() as usize);
        }
    }
    let found = matches(needles, last);
    (found != 0).then(|| text.len() - LANES + found.trailing_zeros() as usize)
}

/// For less than sixteen bytes.
#[inline(always)]
fn find_short<const N: usize>(needles: [u8; N], text: &[u8]) -> Option<usize> {
    let Some((first, last)) = text.first_chunk::<8>().zip(text.last_chunk::<8>()) else {
        return text.iter().position(|byte| needles.contains(byte));
    };
    let both = u128::from(u64::from_le_bytes(*first)) | u128::from(u64::from_le_bytes(*last)) << 64;
    let found = matches(needles, &both.to_le_bytes());
    let found = found & 0xFF | (found >> 8) << (text.len() - 8);
    (found != 0).then(|| found.trailing_zeros() as usize)
}

/// The parts of `text` between each `needle`.
#[inline(always)]
pub fn split(needle: u8, text: &[u8]) -> impl Iterator<Item = &[u8]> {
    Split { needle, text, start: 0, at: 0, found: needles_from(0, needle, text) }
}

/// Not a closure, which the compiler does not inline.
struct Split<'a> {
    needle: u8,
    text: &'a [u8],
    /// Of the next part.
    start: usize,
    /// `found` has a bit for each needle that is left among the 64 bytes from `at` on.
    at: usize,
    found: u64,
}

impl<'a> Iterator for Split<'a> {
    type Item = &'a [u8];

    #[inline(always)]
    fn next(&mut self) -> Option<&'a [u8]> {
        let Split { needle, text, start, at, found } = self;
        while *found == 0 && *at + 64 < text.len() {
            *at += 64;
            *found = needles_from(*at, *needle, text);
        }
        let end = if *found == 0 { text.len() } else { *at + found.trailing_zeros() as usize };
        *found &= found.wrapping_sub(1);
        text.get(std::mem::replace(start, end + 1)..end)
    }
}

/// A bit for each needle among the 64 bytes from `at` on.
#[inline(always)]
fn needles_from(at: usize, needle: u8, text: &[u8]) -> u64 {
    let Some(last) = text.len().checked_sub(LANES) else {
        return text.iter().rfold(0, |found, &byte| found << 1 | u64::from(byte == needle));
    };
    // A block past the end is read as the last one and shifted out, which needs no branch.
    (0..4).fold(0, |found, nth| {
        let wanted = at + nth * LANES;
        let start = wanted.min(last);
        let block = text[start..].first_chunk().map_or(0, |block| matches([needle], block));
        found | u64::from(block.unbounded_shr((wanted - start) as u32)) << (nth * LANES)
    })
}

/// Whether `text` has one of `needles`, or a byte outside `low..=high`.
#[inline(always)]
pub fn strays<const N: usize>(low: u8, high: u8, needles: [u8; N], text: &[u8]) -> bool {
    let Some(last) = text.last_chunk() else {
        return text.iter().any(|byte| !(low..=high).contains(byte) || needles.contains(byte));
    };
    let strays = |block: &[u8; LANES]| {
        let bytes = u8x16::from_array(*block);
        let inside = bytes.max(u8x16::splat(low)).min(u8x16::splat(high)).simd_eq(bytes);
        (inside.to_bitmask() ^ 0xFFFF) | matches(needles, block)
    };
    text.as_chunks().0.iter().fold(strays(last), |any, block| any | strays(block)) != 0
}

/// Whether each byte of `text` lies between its `least` and that plus its `range`.
#[inline(always)]
pub fn within<const N: usize>(text: &[u8; N], least: &[u8; N], range: &[u8; N]) -> bool {
    let block = |bytes: &[u8; N], at: usize| u8x16::from_array(bytes.as_chunks().0[at]);
    let excess = (0..N / LANES).fold(u8x16::splat(0), |any, at| {
        any | (block(text, at) - block(least, at)).saturating_sub(block(range, at))
    });
    excess.simd_eq(u8x16::splat(0)).to_bitmask() == 0xFFFF
}

/// `one == other`, without the call.
#[inline(always)]
pub fn equal(one: &[u8], other: &[u8]) -> bool {
    let (Some(last), Some(other_last), true) =
        (one.last_chunk(), other.last_chunk(), one.len() == other.len())
    else {
        return one.len() == other.len() && equal_short(one, other);
    };
    let same =
        |a: &[u8; LANES], b: &[u8; LANES]| u8x16::from_array(*a).simd_eq(u8x16::from_array(*b));
    let blocks = one.as_chunks().0.iter().zip(other.as_chunks().0);
    blocks.fold(same(last, other_last), |all, (a, b)| all & same(a, b)).to_bitmask() == 0xFFFF
}

/// For texts of one length, which is less than sixteen bytes.
#[inline(always)]
fn equal_short(one: &[u8], other: &[u8]) -> bool {
    let ends = |text: &[u8]| text.first_chunk::<8>().copied().zip(text.last_chunk::<8>().copied());
    match ends(one) {
        None => one.iter().zip(other).all(|(a, b)| a == b),
        own => own == ends(other),
    }
}

/// The offsets of all `needles` in `text`, which must be shorter than 4 GiB. `room` only grows.
/// `STRIDE` is about as many as 64 bytes hold.
#[inline(always)]
pub fn positions<'a, const N: usize, const STRIDE: usize>(
    cpu: Cpu,
    needles: [u8; N],
    text: &[u8],
    room: &'a mut Vec<u32>,
) -> &'a [u32] {
    let (blocks, rest) = text.as_chunks::<64>();
    let mut count = 0;
    for (index, block) in blocks.iter().enumerate() {
        let mut found = cpu.matches(needles, block);
        if room.len() < count + 64 + STRIDE {
            room.resize(2 * room.len() + 256, 0);
        }
        let (start, end) = ((index * 64) as u32, count + found.count_ones() as usize);
        // Writing a fixed number, used or not, avoids a branch that no CPU could predict.
        loop {
            for slot in &mut room[count..count + STRIDE] {
                *slot = start + found.trailing_zeros();
                found &= found.wrapping_sub(1);
            }
            count += STRIDE;
            if found == 0 {
                break;
            }
        }
        count = end;
    }
    room.resize(room.len().max(count + 64), 0);
    for (at, _) in rest.iter().enumerate().filter(|(_, byte)| needles.contains(byte)) {
        room[count] = (text.len() - rest.len() + at) as u32;
        count += 1;
    }
    &room[..count]
}

/// How many times `text` has `counted`, and whether it has `sought`.
#[inline(always)]
pub fn census(counted: u8, sought: u8, text: &[u8]) -> (usize, bool) {
    // Counts that fit in a byte let the compiler handle a whole register of them at once.
    const WIDTH: usize = 64;
    let (blocks, rest) = text.as_chunks::<WIDTH>();
    let mut count = rest.iter().filter(|&&byte| byte == counted).count();
    let mut found = [0u8; WIDTH];
    for blocks in blocks.chunks(u8::MAX.into()) {
        let mut counts = [0u8; WIDTH];
        for block in blocks {
            for at in 0..WIDTH {
                counts[at] += u8::from(block[at] == counted);
                found[at] |= u8::from(block[at] == sought).wrapping_neg();
            }
        }
        count += counts.into_iter().map(usize::from).sum::<usize>();
    }
    (count, found != [0; WIDTH] || rest.contains(&sought))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded::cases(1000))]

        #[test]
        fn each_agrees_with_a_plain_loop(text in "([a-z]{0,40}[\"\n é]?){0,8}|[\"\n]{0,200}", flip in 0..300usize) {
            let (text, needles) = (text.as_bytes(), [b'"', b'\n']);
            let all: Vec<u32> = (0..text.len() as u32).filter(|&at| needles.contains(&text[at as usize])).collect();
            for cpu in [Cpu::PORTABLE, fastest(|cpu| cpu)] {
                prop_assert_eq!(positions::<2, 4>(cpu, needles, text, &mut Vec::new()).to_vec(), all.clone());
            }
            let newlines = text.iter().filter(|&&byte| byte == b'\n').count();
            prop_assert_eq!(census(b'\n', b' ', text), (newlines, text.contains(&b' ')));
            prop_assert!(split(b'"', text).eq(text.split(|&byte| byte == b'"')));
            prop_assert_eq!(find(needles, text), all.first().map(|&at| at as usize));
            prop_assert_eq!(strays(b'a', b'z', [b'q'], text), text.iter().any(|&b| !b.is_ascii_lowercase() || b == b'q'));
            let mut other = text.to_vec();
            other.iter_mut().skip(flip).take(1).for_each(|byte| *byte ^= 1);
            prop_assert_eq!(equal(text, &other), text == other);
        }
    }
}
