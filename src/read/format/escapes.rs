//! The backslash escapes of nginx, Apache and JSON.

use super::split::find2;

/// What a backslash means in a log.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Escapes {
    /// Only itself.
    #[default]
    None,
    /// nginx's `escape=json`, or perhaps its `escape=none`: `\x` and `\b` stand for themselves.
    Json,
    /// `\xHH`, `\uHHHH` and the letters of C.
    All,
}

/// The quote that closes a field which starts at `text[0]`: the first that `ends` accepts, given
/// what follows. A field can end in `\\"`, so looking back from a quote would not do.
#[inline(always)]
pub fn closing_quote(text: &[u8], ends: impl Fn(&[u8]) -> bool) -> Option<usize> {
    let mut at = 0;
    while let Some(found) = text.get(at..).and_then(|rest| find2(b'"', b'\\', rest)) {
        at += found;
        if text[at] == b'"' && ends(&text[at + 1..]) {
            return Some(at);
        }
        at += if text[at] == b'"' { 1 } else { 2 };
    }
    // With `escape=none`, a backslash before the quote is part of the value.
    memchr::memchr_iter(b'"', text).find(|&at| ends(&text[at + 1..]))
}

fn hex(digits: Option<&[u8]>) -> Option<u32> {
    digits?.iter().try_fold(0, |sum, &digit| Some(sum * 16 + char::from(digit).to_digit(16)?))
}

/// The character of a `\u` escape or pair whose digits start `text`, and the bytes it takes.
fn unicode(text: &[u8]) -> Option<(char, usize)> {
    let first = hex(text.get(..4))? as u16;
    let second = hex(text.get(6..10)).filter(|_| &text[4..6] == b"\\u").map(|unit| unit as u16);
    let decoded = char::decode_utf16([first].into_iter().chain(second)).next()?.ok()?;
    Some((decoded, if decoded.len_utf16() == 2 { 10 } else { 4 }))
}

/// `text` with its escapes undone. `out` holds the result if there were any.
#[inline(always)]
pub fn unescape<'a>(text: &'a [u8], escapes: Escapes, out: &'a mut Vec<u8>) -> &'a [u8] {
    if escapes == Escapes::None || super::split::find(b'\\', text).is_none() {
        return text;
    }
    out.clear();
    undo(text, escapes == Escapes::All, out);
    out
}

fn undo(mut text: &[u8], all: bool, out: &mut Vec<u8>) {
    while let Some(at) = memchr::memchr(b'\\', text) {
        out.extend_from_slice(&text[..at]);
        text = &text[at + 1..];
        let (byte, taken) = match text.first() {
            Some(&byte @ (b'"' | b'\\' | b'/')) => (byte, 1),
            Some(b'n') => (b'\n', 1),
            Some(b'r') => (b'\r', 1),
            Some(b't') => (b'\t', 1),
            Some(b'b') if all => (8, 1),
            Some(b'v') if all => (11, 1),
            Some(b'f') if all => (12, 1),
            Some(b'x') if all => hex(text.get(1..3)).map_or((b'\\', 0), |byte| (byte as u8, 3)),
            Some(b'u') if let Some((c, taken)) = unicode(&text[1..]) => {
                out.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes());
                text = &text[1 + taken..];
                continue;
            }
            _ => (b'\\', 0),
        };
        out.push(byte);
        text = &text[taken..];
    }
    out.extend_from_slice(text);
}

#[test]
fn escapes_are_undone_in_one_pass() {
    for (logged, sent) in [
        (r"\x5Cx22", r"\x22"),
        (r#"\\x22\"\\"#, r#"\x22"\"#),
        (r"caf\xc3\xA9 \u00e9\ud83d\ude00\t", "café é😀\t"),
        (r"\q\xZZ\ud83d\", r"\q\xZZ\ud83d\"),
    ] {
        assert_eq!(unescape(logged.as_bytes(), Escapes::All, &mut Vec::new()), sent.as_bytes());
    }
}
