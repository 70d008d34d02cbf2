//! Regular expressions for rules, and the way back from one to its rule.

use percent_encoding::{percent_decode_str, percent_encode_byte};

use super::pattern::{ANY_REST, ANY_SEGMENT, Part, Pattern};
use super::rule::Rule;
use super::source::Source;
use crate::url::normalize::parts::split_query;
use crate::url::normalize::{Rules, escapes};

/// The commonest parameters that a link to an old URL may have gained. A rule lists no more, since
/// servers limit its length.
const TAG: &str = r"(?:utm_[a-z_]+|gad_[a-z]+|[gd]clid|[gw]braid|fbclid|msclkid|ttclid|srsltid|mc_[ce]id|_g[al])=[^&\x20]*";

/// Whether `TAG` matches this `name=value`.
pub fn is_tag(pair: &str) -> bool {
    const NAMES: [&str; 12] = [
        "gclid", "dclid", "gbraid", "wbraid", "fbclid", "msclkid", "ttclid", "srsltid", "mc_cid",
        "mc_eid", "_ga", "_gl",
    ];
    let Some((name, _)) = pair.split_once('=') else { return false };
    let is_family = |start: &str, also: &[u8]| {
        let is_letter = |byte: u8| byte.is_ascii_lowercase() || also.contains(&byte);
        name.strip_prefix(start).is_some_and(|rest| !rest.is_empty() && rest.bytes().all(is_letter))
    };
    is_family("utm_", b"_") || is_family("gad_", b"") || NAMES.contains(&name)
}

/// For exactly these bytes, in characters that no config syntax minds.
pub fn literal(bytes: &[u8]) -> String {
    let piece = |&byte: &u8| match byte {
        b'.' => "\\.".to_owned(),
        _ if byte.is_ascii_alphanumeric() || b"/-_~=,".contains(&byte) => {
            char::from(byte).to_string()
        }
        _ => format!("\\x{byte:02x}"),
    };
    bytes.iter().map(piece).collect()
}

/// For a target once it is decoded.
pub fn decoded(target: &str) -> String {
    literal(&Vec::from_iter(percent_decode_str(target)))
}

/// For a query, whether it is decoded or not.
pub fn decoded_or_sent(query: &str) -> String {
    let either = |byte: u8| match byte.is_ascii_alphanumeric() || b"-_.".contains(&byte) {
        true => literal(&[byte]),
        false => format!("(?:{}|{})", literal(&[byte]), as_sent(percent_encode_byte(byte))),
    };
    let text = |text: &str| String::from_iter(percent_decode_str(text).map(either));
    let pair = |pair: &str| Vec::from_iter(pair.splitn(2, '=').map(text)).join("=");
    Vec::from_iter(query.split('&').map(pair)).join("&")
}

/// For a target as it was sent, whose escapes may have either hex case.
pub fn as_sent(target: &str) -> String {
    let mut hex_left = 0;
    let piece = |byte: u8| {
        let is_hex = hex_left > 0 && byte.is_ascii_hexdigit();
        hex_left = if byte == b'%' {
            2
        } else if is_hex {
            hex_left - 1
        } else {
            0
        };
        match byte {
            b'A'..=b'F' if is_hex => {
                format!("[{}{}]", char::from(byte), char::from(byte.to_ascii_lowercase()))
            }
            _ => literal(&[byte]),
        }
    };
    target.bytes().map(piece).collect()
}

/// For a target with a query: with tags after it, which are in the one group, and without.
pub fn with_query(target: &str) -> [String; 2] {
    let (path, query) = split_query(target);
    with_tags(&as_sent(path), &as_sent(query.unwrap_or_default()))
}

/// The same from the expressions for its path and its query.
pub fn with_tags(path: &str, query: &str) -> [String; 2] {
    let plain = format!(r"{path}\x3f(?:{TAG}&)*{query}");
    [format!("{plain}&({TAG}(?:&{TAG})*)"), plain]
}

/// What the text of an expression is held against.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Against {
    Sent,
    Decoded,
}

/// The ways in which we, and other tools, write each part of a pattern.
const WILDCARDS: [(&str, &[&str]); 4] = [
    ("*", &[ANY_REST, r"[^/\x5c?#%\x00-\x20][^?#%\x00-\x20]*", r"[^/\x5c?][^?]*", ".*", ".+"]),
    (":", &[ANY_SEGMENT, r"[^/\x5c?#%\x00-\x20]+", r"[^/\x5c?]+", "[^/]+", "[^/]*", r"[^\/]+"]),
    ("YYYY", &["[0-9][0-9][0-9][0-9]", "[0-9]{4}", r"\d{4}"]),
    ("MM", &["[0-9][0-9]", "[0-9]{2}", r"\d{2}"]),
];

/// An expression, as the old URL of a table's row.
#[derive(Debug, Default)]
pub struct Reading {
    pub from: String,
    /// What its groups are called there.
    names: Vec<String>,
    wildcards: usize,
    /// It ends in `/?`.
    pub is_slash_free: bool,
    against_decoded: bool,
}

/// `regex` has no anchors. `None` if no rule matches what it does.
pub fn read(regex: &str, against: Against) -> Option<Reading> {
    let regex = regex.replace(&format!("&({TAG}(?:&{TAG})*)"), "");
    let regex = regex.replace(&format!(r"\x3f(?:{TAG}&)*"), r"\?");
    let without_slash = regex.strip_suffix(r"\/?").or(regex.strip_suffix("/?"));
    let mut reading = Reading {
        is_slash_free: without_slash.is_some(),
        against_decoded: against == Against::Decoded,
        ..Reading::default()
    };
    let (mut rest, mut bytes) = (without_slash.unwrap_or(&regex).as_bytes(), Vec::new());
    while !rest.is_empty() {
        if let Some((kind, is_group, after)) = wildcard(rest) {
            let name = match kind {
                ":" => format!(":part{}", reading.wildcards + 1),
                "MM" if reading.names.iter().any(|name| name == "MM") => "DD".to_owned(),
                _ => kind.to_owned(),
            };
            bytes.extend(name.bytes());
            reading.names.extend(is_group.then_some(name));
            (reading.wildcards, rest) = (reading.wildcards + 1, after);
            continue;
        }
        let (byte, after) = character(rest)?;
        let is_query = rest.starts_with(br"\?");
        match reading.against_decoded && b"%?#".contains(&byte) && !is_query {
            true => bytes.extend(percent_encode_byte(byte).bytes()),
            false => bytes.push(byte),
        }
        rest = after;
    }
    let text = escapes::to_text(&bytes);
    reading.from = if reading.against_decoded { escapes::encode(&text) } else { text };
    Some(reading)
}

/// Its kind, whether it is a group, and what follows it.
fn wildcard(regex: &[u8]) -> Option<(&'static str, bool, &[u8])> {
    let inner = regex.strip_prefix(b"(");
    let spellings = WILDCARDS.iter().flat_map(|(kind, all)| all.iter().map(move |it| (*kind, it)));
    spellings.into_iter().find_map(|(kind, spelling)| {
        let after = inner.unwrap_or(regex).strip_prefix(spelling.as_bytes())?;
        let after = after.strip_prefix(b"?").unwrap_or(after);
        let after = if inner.is_some() { after.strip_prefix(b")")? } else { after };
        Some((kind, inner.is_some(), after))
    })
}

/// The one character that the expression starts with. People mean a dot by a dot.
fn character(regex: &[u8]) -> Option<(u8, &[u8])> {
    match regex {
        // A byte or its escape, as `decoded_or_sent` writes it.
        [b'(', b'?', b':', rest @ ..] => {
            let (byte, rest) = character(rest)?;
            let escape = format!("|{})", as_sent(percent_encode_byte(byte)));
            Some((byte, rest.strip_prefix(escape.as_bytes())?))
        }
        [b'\\', b'x', high, low, rest @ ..] => {
            Some((u8::from_str_radix(str::from_utf8(&[*high, *low]).ok()?, 16).ok()?, rest))
        }
        [b'\\', byte, rest @ ..] if !byte.is_ascii_alphanumeric() => Some((*byte, rest)),
        [b'[', upper @ b'A'..=b'F', b'a'..=b'f', b']', rest @ ..] => Some((*upper, rest)),
        [byte, rest @ ..] if !br"\[](){}*+?|^$".contains(byte) => Some((*byte, rest)),
        _ => None,
    }
}

impl Reading {
    pub fn is_pattern(&self) -> bool {
        self.wildcards > 0
    }

    /// The pattern that sends it `to` there. `group` writes how that refers to a group, from 1.
    pub fn pattern(&self, to: &str, group: impl Fn(usize) -> String) -> Option<Rule> {
        let (mut to, mut used) = (to.to_owned(), 0);
        for (at, name) in self.names.iter().enumerate() {
            used += to.matches(&group(at + 1)).count();
            to = to.replace(&group(at + 1), name);
        }
        let rule = Rule::of_pattern(&self.from, &to).ok()?;
        // A name in the middle of a segment would be taken for text.
        let names = |parts: &[Part]| parts.iter().filter(|it| !matches!(it, Part::Text(_))).count();
        let is_whole = |it: &Pattern| [names(&it.from), names(&it.to)] == [self.wildcards, used];
        let has_other_group = (1..10).any(|number| to.contains(&group(number)));
        (rule.pattern().is_some_and(is_whole) && !has_other_group).then_some(rule)
    }

    /// The rule that a server runs. Where the target is beyond us, it leads nowhere that we know.
    pub fn rule(&self, to: &str, group: impl Fn(usize) -> String) -> Option<Rule> {
        let source = match percent_decode_str(&self.from).decode_utf8() {
            _ if self.is_pattern() => {
                let on_site = self.pattern(to, &group).filter(|_| to.starts_with('/'));
                return on_site.or_else(|| self.pattern("", &group));
            }
            _ if self.from.contains('?') => Source::Exact(self.from.clone()),
            Ok(path) if self.against_decoded => Source::Path(path.into_owned()),
            _ => Source::Raw(self.from.clone()),
        };
        Some(Rule::new(&self.from, to, source))
    }
}

/// A table's row that is a regular expression, as rules that take no more than it does.
pub fn translate(regex: &str, to: &str, urls: &Rules) -> Option<Vec<Rule>> {
    let regex = regex.trim_start_matches("(?-i)").trim_start_matches('^');
    let only_with_query = regex.strip_suffix(r"\?(.+)$").filter(|_| to.contains("&$1"));
    let body = regex.strip_suffix(r"(\?.*)?$").or(only_with_query).or(regex.strip_suffix('$'));
    let is_open = [".*)", ".+)", ".*", ".+"].iter().any(|end| regex.ends_with(end));
    let body = body.or(is_open.then_some(regex))?;
    let lead = if body.starts_with('/') || body.starts_with(r"\/") { "" } else { "/" };
    let reading = read(&format!("{lead}{body}"), Against::Sent)?;
    // The query, which a rule passes on anyway.
    let query = format!("${}", reading.names.len() + 1);
    let to =
        ["?", "&", ""].iter().fold(to.to_owned(), |to, it| to.replace(&[it, &*query].concat(), ""));
    let from = escapes::encode(&reading.from);
    if !reading.is_pattern() {
        let with_slash = reading.is_slash_free.then(|| format!("{from}/"));
        return Some(
            [from].iter().chain(&with_slash).map(|it| Rule::exact(it, &to, urls)).collect(),
        );
    }
    let pattern =
        Reading { from: from.clone(), ..reading }.pattern(&to, |group| format!("${group}"))?;
    // `.*` also matches nothing, which a `*` does not.
    let folder =
        from.strip_suffix('*').filter(|it| !Pattern::is_meant_by(it) && !it.contains("/YYYY"));
    let folder = folder.filter(|_| body.trim_end_matches(')').ends_with(".*"));
    let own_page = folder.map(|it| Rule::exact(it, &to.replace("$1", ""), urls));
    Some([pattern].into_iter().chain(own_page.filter(|it| it.from != it.to)).collect())
}
