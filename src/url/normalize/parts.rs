//! Cuts URLs into parts without resolving or re-encoding them, which would erase the evidence.

use crate::simd;

/// The parts of `scheme://authority/target`.
#[derive(Debug, Clone, Copy)]
pub struct Absolute<'a> {
    pub https: bool,
    /// The host with any user and port.
    pub authority: &'a [u8],
    /// Empty, or starts with `/`, `?` or `#`.
    pub target: &'a [u8],
}

/// Splits an `http` or `https` URL.
#[inline]
pub fn split_absolute(url: &[u8]) -> Option<Absolute<'_>> {
    let (scheme, rest) = url.split_first_chunk::<4>()?;
    if u32::from_ne_bytes(*scheme) | 0x2020_2020 != u32::from_ne_bytes(*b"http") {
        return None;
    }
    let (https, rest) = match rest {
        [b's' | b'S', b':', b'/', b'/', rest @ ..] => (true, rest),
        [b':', b'/', b'/', rest @ ..] => (false, rest),
        _ => return None,
    };
    let end = simd::find(*b"/?#", rest).unwrap_or(rest.len());
    Some(Absolute { https, authority: &rest[..end], target: &rest[end..] })
}

/// The host of an authority, without user, port or final dot.
pub fn host_of(authority: &[u8]) -> &[u8] {
    let host = authority.rsplit(|&byte| byte == b'@').next().unwrap_or(authority);
    let end = match host {
        [b'[', ..] => host.iter().position(|&byte| byte == b']').map(|at| at + 1),
        _ => host.iter().position(|&byte| byte == b':'),
    };
    let mut host = &host[..end.unwrap_or(host.len())];
    while let [rest @ .., b'.'] = host {
        host = rest;
    }
    host
}

/// A host in lower case, and in Punycode if it is international.
pub fn host_name(authority: &[u8]) -> String {
    let host = super::escapes::to_text(host_of(authority));
    if host.is_ascii() {
        return host.to_ascii_lowercase();
    }
    url::Host::parse(&host).map_or(host, |parsed| parsed.to_string().trim_end_matches('.').into())
}

/// The path, and the query if there is a `?`.
#[inline]
pub fn split_query(target: &str) -> (&str, Option<&str>) {
    simd::find([b'?'], target.as_bytes())
        .map_or((target, None), |at| (&target[..at], Some(&target[at + 1..])))
}

/// The parts of a query between its `&`s.
#[inline(always)]
pub fn pairs(query: &[u8]) -> impl Iterator<Item = &[u8]> {
    simd::split(b'&', query)
}

#[inline(always)]
pub fn param_name(pair: &[u8]) -> &[u8] {
    &pair[..simd::find([b'='], pair).unwrap_or(pair.len())]
}

/// Whether a segment is empty or starts with a dot.
#[inline]
pub fn has_odd_segment(path: &[u8]) -> bool {
    let mut segments = simd::split(b'/', path.strip_suffix(b"/").unwrap_or(path)).skip(1);
    segments.any(|segment| matches!(segment, [] | [b'.', ..]))
}

/// A target without its query.
pub fn path_of(target: &str) -> &str {
    split_query(target).0
}

/// What follows the last dot of the last segment.
#[inline]
pub fn extension(path: &[u8]) -> Option<&[u8]> {
    const LONGEST: usize = 12;
    let length = path.iter().rev().take(LONGEST).position(|&byte| byte == b'.' || byte == b'/')?;
    let (stem, extension) = path.split_at(path.len() - length);
    stem.ends_with(b".").then_some(extension)
}

/// Whether the path ends in the extension of a document, as `/a.html` does and `/go1.2` does not.
pub fn is_document(path: &str) -> bool {
    const DOCUMENTS: &[&str] = &[
        "html", "htm", "shtml", "xhtml", "php", "asp", "aspx", "jsp", "cfm", "cgi", "pl", "do",
        "md", "txt", "xml", "rss", "atom", "json", "pdf", "doc", "docx", "xls", "xlsx", "ppt",
        "pptx", "csv", "zip", "gz", "tgz",
    ];
    extension(path.as_bytes()).is_some_and(|extension| {
        DOCUMENTS.iter().any(|known| known.as_bytes().eq_ignore_ascii_case(extension))
    })
}

/// Whether a segment is a number or a long hex code, such as a UUID.
pub fn is_id(segment: &[u8]) -> bool {
    const MIN_CODE: usize = 24;
    let is_hex = |&byte: &u8| byte.is_ascii_hexdigit() || byte == b'-';
    !segment.is_empty() && segment.iter().all(u8::is_ascii_digit)
        || segment.len() >= MIN_CODE && segment.iter().all(is_hex)
}

pub fn has_id(path: &[u8]) -> bool {
    path.split(|&byte| byte == b'/').any(is_id)
}

/// Writes `path` to `out` with `*` for each segment that is an id.
pub fn mask_ids(path: &[u8], out: &mut Vec<u8>) {
    out.clear();
    for segment in path.split(|&byte| byte == b'/').skip(1) {
        out.push(b'/');
        out.extend_from_slice(if is_id(segment) { b"*" } else { segment });
    }
}
