//! Takes off what syslog, Docker and Kubernetes put around a log line.

use super::escapes::{Escapes, closing_quote, unescape};
use super::split::word;
use super::time;

/// The line inside any wrappers, trimmed. `room` holds it if it had to be unescaped.
#[inline]
pub fn unwrap<'a>(line: &'a [u8], room: &'a mut Vec<u8>) -> &'a [u8] {
    if is_bare(line) {
        return line;
    }
    let line = trim(line);
    match docker(line) {
        Some(escaped) => after_prefixes(trim(unescape(escaped, Escapes::All, room))),
        None if let Some(doubled) = quoted(line).filter(|text| has_doubled_quotes(text)) => {
            let mut was_quote = false;
            room.clear();
            room.extend(doubled.iter().filter(|&&byte| {
                was_quote = byte == b'"' && !was_quote;
                was_quote || byte != b'"'
            }));
            room
        }
        None => after_prefixes(line),
    }
}

/// The same, unless the line would have to be unescaped.
pub fn inside(line: &[u8]) -> Option<&[u8]> {
    let line = trim(line);
    let is_escaped = docker(line).is_some() || quoted(line).is_some_and(has_doubled_quotes);
    (!is_escaped).then(|| after_prefixes(line))
}

/// Nearly every line starts with an IPv4 address or a W3C date, and no wrapper does.
#[inline(always)]
pub fn is_bare(line: &[u8]) -> bool {
    let [b'0'..=b'9', a, b, c, _, _, _, _, _, _, after_date, .., last] = *line else {
        return false;
    };
    ([a, b, c].contains(&b'.') || matches!(after_date, b' ' | b'\t')) && last > b' '
}

/// The text in Docker's `{"log":"…"}`, or in a line that is one JSON string.
fn docker(line: &[u8]) -> Option<&[u8]> {
    let Some(inner) = line.strip_prefix(b"{\"log\":\"") else {
        return quoted(line).filter(|text| memchr::memmem::find(text, b"] \\\"").is_some());
    };
    Some(&inner[..closing_quote(inner, |_| true)?])
}

/// A line of the Common Log Format without the quotes that an export put around all of it.
#[inline]
fn quoted(line: &[u8]) -> Option<&[u8]> {
    let inner = line.strip_prefix(b"\"")?.strip_suffix(b"\"")?;
    let start = &inner[..memchr::memchr2(b'"', b'\\', inner)?];
    start.ends_with(b"] ").then_some(inner)
}

/// As a spreadsheet saves them.
fn has_doubled_quotes(text: &[u8]) -> bool {
    memchr::memchr(b'"', text).is_some_and(|at| text.get(at + 1) == Some(&b'"'))
}

fn after_prefixes(line: &[u8]) -> &[u8] {
    if line.starts_with(b"{") {
        return line;
    }
    let line = match quoted(line).or_else(|| container(line)).or_else(|| syslog(line)) {
        // Heroku's router gives no time of its own.
        Some(message) if message.starts_with(b"at=") => from_time(line),
        message => message.unwrap_or(line),
    };
    trim(without_colours(compose(line).unwrap_or(line)))
}

/// A syslog line without its priority and version.
fn from_time(line: &[u8]) -> &[u8] {
    if line.starts_with(b"<") { word(line).1 } else { line }
}

/// Takes off white space, NUL padding, and the BOM of a file that was appended to another.
pub fn trim(mut line: &[u8]) -> &[u8] {
    while let [0 | b' ' | b'\t' | b'\r', rest @ ..] | [0xEF, 0xBB, 0xBF, rest @ ..] = line {
        line = rest;
    }
    // 0x1A ends a file that `copy` has joined on Windows.
    while let [rest @ .., 0 | b' ' | b'\t' | b'\r' | b'\n' | 0x1A] = line {
        line = rest;
    }
    line
}

/// `2026-06-01T12:00:01.4Z stdout F line`, as the container runtime interface writes.
fn container(line: &[u8]) -> Option<&[u8]> {
    let rest = after_time(line)?.strip_prefix(b" ")?;
    match word(rest) {
        (b"stdout" | b"stderr", rest) => Some(word(rest).1),
        _ => rest.starts_with(b"{").then_some(rest),
    }
}

/// What follows a leading time, unless that is plainly a field with a separator of its own.
fn after_time(line: &[u8]) -> Option<&[u8]> {
    let end = crate::simd::find(*b" |;\t", line)?;
    (line[end] == b' ').then(|| time::written(line)).flatten().map(|(_, rest)| rest)
}

/// RFC 3164, its variant with an ISO time, and RFC 5424.
fn syslog(line: &[u8]) -> Option<&[u8]> {
    let after_priority = line.strip_prefix(b"<").and_then(|rest| {
        let end = rest.iter().take(4).position(|&byte| byte == b'>')?;
        Some(&rest[end + 1..])
    });
    let line = after_priority.unwrap_or(line);
    if let Some(rest) = line.strip_prefix(b"1 ").filter(|rest| time::written(rest).is_some()) {
        let data = (0..5).fold(rest, |rest, _| word(rest).1);
        return (data.strip_prefix(b"- ").or(data.starts_with(b"at=").then_some(data)))
            .or_else(|| Some(&data[memchr::memmem::find(data, b"] ")? + 2..]));
    }
    let old_style = match line {
        [b'A'..=b'Z', b'a'..=b'z', b'a'..=b'z', b' ', _, b'0'..=b'9', b' ', rest @ ..] => {
            time::clock(rest)
        }
        _ => None,
    };
    let rest = old_style.map(|(_, rest)| rest).or_else(|| after_time(line))?;
    let rest = rest.strip_prefix(b" ")?;
    let message = after_tag(rest).or(old_style.map(|_| word(rest).1))?;
    // The journal keeps the host and the tag that nginx has sent, after its own.
    Some(after_tag(message).unwrap_or(message))
}

/// What follows `host tag: `, or `tag: ` alone.
fn after_tag(text: &[u8]) -> Option<&[u8]> {
    let is_tag = |word: &[u8]| word.ends_with(b":") && word != b"unix:" && !word.ends_with(b"::");
    let (first, rest) = word(text);
    let (second, message) = word(rest);
    if is_tag(first) { Some(rest) } else { is_tag(second).then_some(message) }
}

/// `web-1  | line`, as Docker Compose writes, perhaps in colour.
fn compose(line: &[u8]) -> Option<&[u8]> {
    let rest = word(without_colours(line)).1.trim_ascii_start().strip_prefix(b"|")?;
    let rest = without_colours(rest).strip_prefix(b" ")?;
    // More bars would make it a layout whose separator is a bar.
    memchr::memmem::find(rest, b" | ").is_none().then_some(rest)
}

fn without_colours(mut line: &[u8]) -> &[u8] {
    while let Some(rest) = line.strip_prefix(b"\x1b[")
        && let Some(end) = rest.iter().take(24).position(|&byte| byte == b'm')
    {
        line = &rest[end + 1..];
    }
    line
}
