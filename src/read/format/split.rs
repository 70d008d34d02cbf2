//! Finds delimiters in a line.

#[inline]
pub fn find(byte: u8, text: &[u8]) -> Option<usize> {
    crate::simd::find([byte], text)
}

#[inline]
pub fn find2(one: u8, other: u8, text: &[u8]) -> Option<usize> {
    crate::simd::find([one, other], text)
}

/// The text before the first space, and the text after it.
#[inline]
pub fn word(text: &[u8]) -> (&[u8], &[u8]) {
    find(b' ', text).map_or((text, &text[text.len()..]), |at| (&text[..at], &text[at + 1..]))
}

/// The lines of a chunk, without their newlines.
pub fn lines(mut text: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    std::iter::from_fn(move || {
        let (line, rest) = text.split_at(memchr::memchr(b'\n', text).unwrap_or(text.len()));
        (!text.is_empty()).then(|| text = rest.get(1..).unwrap_or_default())?;
        Some(line)
    })
}
