//! Percent-escapes: which are needless, which are missing, and the text between them.

use std::borrow::Cow;

use percent_encoding::percent_encode_byte;

use crate::simd;

const fn is_unreserved(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'.' | b'_' | b'~')
}

/// Whether RFC 3986 forbids this byte raw in a path or query.
#[inline(always)]
pub const fn must_escape(byte: u8) -> bool {
    // With no branch, so that a loop over it vectorizes.
    (byte.wrapping_sub(b'!') > b'~' - b'!')
        | (byte == b'"')
        | (byte | 2 == b'>')
        | (byte | 2 == b'^')
        | (byte == b'`')
        | (byte.wrapping_sub(b'{') < 3)
}

/// Whether `text` has an escape, or a byte that needs one.
#[inline]
pub fn has_escapable(text: &str) -> bool {
    let text = text.as_bytes();
    // A tilde is all that the quick test mistakes.
    simd::strays(b'!', b'z', *b"\"<>\\^`%", text)
        && text.iter().any(|&byte| must_escape(byte) || byte == b'%')
}

/// Whether `faults` would find any.
pub fn has_fault(text: &str) -> bool {
    let is_needless = |at: usize| escape_at(&text.as_bytes()[at..]).is_none_or(is_unreserved);
    has_escapable(text)
        && (text.bytes().fold(false, |any, byte| any | must_escape(byte))
            || memchr::memchr_iter(b'%', text.as_bytes()).any(is_needless))
}

/// The byte that an escape at the start of `bytes` stands for.
#[inline]
pub fn escape_at(bytes: &[u8]) -> Option<u8> {
    let [b'%', high, low, ..] = *bytes else { return None };
    Some((char::from(high).to_digit(16)? * 16 + char::from(low).to_digit(16)?) as u8)
}

/// Each byte that `text` stands for, and whether it was escaped.
fn units(mut text: &[u8]) -> impl Iterator<Item = (u8, bool)> {
    std::iter::from_fn(move || {
        let escaped = escape_at(text);
        let byte = escaped.or(text.first().copied())?;
        text = &text[if escaped.is_some() { 3 } else { 1 }..];
        Some((byte, escaped.is_some()))
    })
}

/// Bytes as text, with those that are not UTF-8 percent-encoded.
pub fn to_text(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|&byte| percent_encode_byte(byte)));
    }
    text
}

/// A target as text with upper-case hex, since hex case never makes a different URL.
pub fn spell(target: &[u8]) -> String {
    spelled(target).into_owned()
}

/// The same, borrowed if it is already spelled so.
pub fn spelled(target: &[u8]) -> Cow<'_, str> {
    let mut text = str::from_utf8(target).map_or_else(|_| to_text(target).into(), Cow::from);
    let mut from = 0;
    while let Some(at) = simd::find([b'%'], &text.as_bytes()[from..]).map(|at| from + at) {
        let escape = &text.as_bytes()[at..];
        if escape_at(escape).is_some() && escape[1..3].iter().any(u8::is_ascii_lowercase) {
            text.to_mut()[at..at + 3].make_ascii_uppercase();
        }
        from = at + 1;
    }
    text
}

/// Letters of every script raw, so that they can be lowercased and composed; all else as in
/// the canonical form.
pub fn readable(text: &str) -> String {
    let mut bytes = Vec::with_capacity(text.len());
    for (byte, escaped) in units(text.as_bytes()) {
        let raw = is_unreserved(byte) || !(escaped || must_escape(byte) || byte == b'%');
        match raw || !byte.is_ascii() {
            true => bytes.push(byte),
            false => bytes.extend(percent_encode_byte(byte).bytes()),
        }
    }
    String::from_utf8(bytes).unwrap_or_else(|error| to_text(error.as_bytes()))
}

/// Encodes what a URL may not hold raw, and leaves existing escapes alone.
pub fn encode(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for (byte, escaped) in units(text.as_bytes()) {
        match escaped || must_escape(byte) || byte == b'%' {
            true => out.push_str(percent_encode_byte(byte)),
            false => out.push(char::from(byte)),
        }
    }
    out
}

/// The bytes that are escaped needlessly, or raw where they may not be.
pub fn faults(text: &str) -> impl Iterator<Item = u8> {
    units(text.as_bytes())
        .filter(
            |&(b, escaped)| if escaped { is_unreserved(b) } else { must_escape(b) || b == b'%' },
        )
        .map(|(byte, _)| byte.to_ascii_lowercase())
}

/// Rewrites the text between escapes, so that a hex digit is never taken for a letter.
pub fn map_between(text: &str, rewrite: impl Fn(&str, &mut String)) -> String {
    let mut out = String::with_capacity(text.len());
    let mut start = 0;
    for at in memchr::memchr_iter(b'%', text.as_bytes()) {
        if escape_at(&text.as_bytes()[at..]).is_some() {
            rewrite(&text[start..at], &mut out);
            start = at + 3;
            out.push_str(&text[at..start]);
        }
    }
    rewrite(&text[start..], &mut out);
    out
}

#[test]
fn exactly_what_rfc_3986_forbids_must_be_escaped() {
    for byte in 0..=u8::MAX {
        assert_eq!(must_escape(byte), !byte.is_ascii_graphic() || b"\"<>\\^`{|}".contains(&byte));
    }
}
