//! Cuts a line of unknown layout into fields and the literal text between them.

use super::escapes::closing_quote;
use super::pattern::bare_end;
use super::{split, time};

/// A line with more is not a log line.
const MAX_FIELDS: usize = 128;

#[derive(Debug)]
pub struct Shape<'a> {
    pub separator: u8,
    /// The first field is all that precedes the time, as in the Common Log Format.
    pub has_prefix: bool,
    pub values: Vec<&'a [u8]>,
    /// `literals[n]` comes before `values[n]`, and the last ends the line.
    pub literals: Vec<&'a [u8]>,
    /// The key of each `key=value` field; otherwise empty.
    pub keys: Vec<&'a [u8]>,
}

impl<'a> Shape<'a> {
    pub fn of(line: &'a [u8]) -> Option<Shape<'a>> {
        let separator = separator(line);
        let (values, literals, keys) = Default::default();
        let mut shape = Shape { separator, has_prefix: false, values, literals, keys };
        let (mut at, mut done) = (0, 0);
        if let Some(start) = prefix_end(line).filter(|_| separator == b' ') {
            shape.has_prefix = true;
            shape.push(b"", b"", &line[..start]);
            (at, done) = (start, start);
        }
        while at < line.len() {
            let (key, start, end, next) = field(&line[at..], separator);
            shape.push(&line[done..at + start], key, &line[at + start..at + end]);
            done = at + end;
            at += next + 1;
            at +=
                line.get(at..).unwrap_or_default().iter().take_while(|&&byte| byte == b' ').count();
            if shape.values.len() > MAX_FIELDS {
                return None;
            }
        }
        shape.literals.push(&line[done..]);
        Some(shape)
    }

    fn push(&mut self, literal: &'a [u8], key: &'a [u8], value: &'a [u8]) {
        self.literals.push(literal);
        self.keys.push(key);
        self.values.push(value);
    }

    pub fn is_quoted(&self, column: usize) -> bool {
        self.literals.get(column).is_some_and(|literal| literal.ends_with(b"\""))
    }
}

/// Where `[25/Dec/2026:…` starts, if a client and the like come before it.
fn prefix_end(line: &[u8]) -> Option<usize> {
    let is_time = |&at: &usize| {
        line.get(at + 3) == Some(&b'/')
            && matches!(time::written(&line[at + 1..]), Some((_, [b']', ..])))
    };
    let start = memchr::memchr_iter(b'[', line).find(is_time)?;
    let is_request =
        |word: &[u8]| super::kinds::is_method(word.strip_prefix(b"\"").unwrap_or(word));
    let words = || line[..start].split(|&byte| byte == b' ');
    let has_ident = words().any(|word| word == b"-") || words().count() > 3;
    let is_other_data =
        |word: &[u8]| is_request(word) || super::kinds::is_status(word) || word.contains(&b'=');
    (line[..start].ends_with(b" ") && has_ident && !words().any(is_other_data)).then_some(start)
}

/// A tab, bar, semicolon or comma, if one follows the first field. Otherwise a space.
fn separator(line: &[u8]) -> u8 {
    if memchr::memchr_iter(b'\t', line).nth(1).is_some() {
        return b'\t';
    }
    let follows_first = |&separator: &u8| {
        let (_, start, end, next) = field(line, separator);
        let first = line[start..end].trim_ascii();
        let is_one_field = start > 0 || !first.contains(&b' ') || time::whole(first).is_some();
        // `a, b` is a list of addresses.
        let is_list = separator == b','
            && line.get(next + 1) == Some(&b' ')
            && super::kinds::is_address(first);
        next < line.len()
            && is_one_field
            && !is_list
            && memchr::memchr_iter(separator, line).nth(2).is_some()
    };
    let ends_cleanly = |separator: &u8| {
        let (_, start, end, next) = field(line, *separator);
        start == 0 || line[end..next].trim_ascii().len() <= 1
    };
    [b'|', b';', b','].into_iter().filter(ends_cleanly).find(follows_first).unwrap_or(b' ')
}

/// The key of the field that starts `text`, where its value starts and ends, and where the next
/// separator is.
fn field(text: &[u8], separator: u8) -> (&[u8], usize, usize, usize) {
    let key = text.iter().take_while(|it| it.is_ascii_alphabetic() || b"_-.".contains(it)).count();
    let has_key = text.first().is_some_and(|&first| first.is_ascii_alphabetic() || first == b'_')
        && match text[key..] {
            [b'=', ..] => true,
            // LTSV.
            [b':', ..] => {
                separator == b'\t'
                    && !super::kinds::is_url(text)
                    && !super::kinds::is_address(
                        split::word(text).0.split(|&b| b == b'\t').next().unwrap_or_default(),
                    )
            }
            _ => false,
        };
    let (key, start) = if has_key { (&text[..key], key + 1) } else { (&text[..0], 0) };
    let rest = &text[start..];
    let ends = |after: &[u8]| {
        let after = if separator == b' ' { after } else { after.trim_ascii_start() };
        separator == b'\t' && after.len() < rest.len()
            || after.first().is_none_or(|&byte| byte == separator)
    };
    let enclosed = match rest {
        [b'"', inner @ ..] => closing_quote(inner, ends),
        [b'\'', inner @ ..] => memchr::memchr_iter(b'\'', inner).find(|&at| ends(&inner[at + 1..])),
        [b'[', inner @ ..] => split::find(b']', inner).filter(|&at| ends(&inner[at + 1..])),
        _ => None,
    };
    let (start, end) = match (enclosed, time::written(rest)) {
        (Some(length), _) => (start + 1, start + 1 + length),
        (None, Some((_, after))) if ends(after) => (start, text.len() - after.len()),
        _ => {
            let value = &rest[..bare_end(rest, separator, b"").unwrap_or(rest.len())];
            (start, start + value.trim_ascii_end().len())
        }
    };
    (key, start, end, split::find(separator, &text[end..]).map_or(text.len(), |at| end + at))
}
