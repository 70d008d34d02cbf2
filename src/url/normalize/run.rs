//! The normalizer's steps, on a path and on a query.

use std::borrow::Cow;

use smallvec::SmallVec;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

use super::names::bytes_equal;
use super::parts::{self, is_document, split_query};
use super::{Difference, Differences, Rules, TrailingSlash, escapes};
use crate::simd;

/// One step can uncover work for an earlier one: the Kelvin sign lowercases to `k`, and a Greek
/// question mark composes to `;`. No input is known to need more than three rounds.
const MAX_ROUNDS: usize = 8;
/// A query with no more parameters than this is sorted without an allocation.
const USUAL_PARAMS: usize = 24;

pub struct Run<'a> {
    rules: &'a Rules,
    steps: Differences,
    taken: Differences,
}

impl<'a> Run<'a> {
    pub fn new(rules: &'a Rules, steps: Differences) -> Run<'a> {
        Run { rules, steps, taken: Differences::default() }
    }

    /// Puts the result in `out`, and returns the steps that changed something.
    pub fn target(mut self, target: &str, out: &mut String) -> Differences {
        let (path, query) = split_query(target);
        let mut may_need_more = self.path(path, out);
        for _ in 1..MAX_ROUNDS {
            if !may_need_more {
                break;
            }
            let before = std::mem::take(out);
            self.path(&before, out);
            may_need_more = *out != before;
        }
        if let Some(query) = query {
            self.query(query, out);
        }
        self.taken
    }

    /// Whether `step` is both on and needed. If so, it counts as taken.
    fn takes(&mut self, step: Difference, needed: impl FnOnce() -> bool) -> bool {
        let takes = self.steps.has(step) && needed();
        if takes {
            self.taken.set(step, true);
        }
        takes
    }

    fn apply(&mut self, step: Difference, path: &mut String, rewrite: impl Fn(&str) -> String) {
        self.takes(step, || {
            let new = rewrite(path);
            std::mem::replace(path, new) != *path
        });
    }

    /// Returns whether another round could find more to do.
    fn path(&mut self, sent: &str, path: &mut String) -> bool {
        let rules = self.rules;
        let is_escaped = escapes::has_escapable(sent);
        let recodes = is_escaped && self.steps.has(Difference::Encoding);
        self.takes(Difference::Encoding, || recodes && escapes::has_fault(sent));
        path.clear();
        path.push_str(&if recodes { Cow::Owned(escapes::readable(sent)) } else { sent.into() });
        let has_params = simd::find([b';'], path.as_bytes()).is_some();
        if has_params {
            self.apply(Difference::SessionId, path, |path| without_sessions(path, rules));
        }
        if parts::has_odd_segment(path.as_bytes()) {
            self.apply(Difference::DoubleSlash, path, merge_slashes);
            if path.contains("/.") {
                self.apply(Difference::DotSegment, path, resolve_dots);
            }
        }
        self.ending(path);
        let is_ascii = path.is_ascii();
        if !is_ascii && is_nfc_quick(path.chars()) != IsNormalized::Yes {
            self.apply(Difference::UnicodeForm, path, |path| {
                escapes::map_between(path, |text, out| out.extend(text.nfc()))
            });
        }
        let has_capital = path.bytes().fold(false, |any, byte| any | byte.is_ascii_uppercase());
        if (has_capital || !is_ascii)
            && !rules.is_static(path.as_bytes())
            && !rules.case_sensitive.is_match(&*path)
        {
            self.lower(path, is_escaped);
        }
        if recodes {
            *path = escapes::encode(path);
        }
        is_escaped && (has_params || !is_ascii)
    }

    fn lower(&mut self, path: &mut String, is_escaped: bool) {
        if is_escaped {
            // By character: `str::to_lowercase` gives a sigma a form that depends on its place.
            self.apply(Difference::Case, path, |path| {
                escapes::map_between(path, |text, out| {
                    out.extend(text.chars().flat_map(char::to_lowercase));
                })
            });
        } else if self.takes(Difference::Case, || true) {
            path.make_ascii_lowercase();
        }
    }

    /// Folds index files and adds or drops the final slash.
    fn ending(&mut self, path: &mut String) {
        let rules = self.rules;
        let had_slash = path.ends_with('/');
        let sets_slash = self.steps.has(Difference::TrailingSlash);
        let mut folded = false;
        loop {
            if sets_slash && path.len() > 1 && path.ends_with('/') && !path.ends_with("//") {
                path.pop();
            }
            match rules.directory_of_index(path.as_bytes()).map(<[u8]>::len) {
                Some(length) if self.takes(Difference::IndexFile, || true) => path.truncate(length),
                _ => break,
            }
            folded = true;
        }
        if sets_slash
            && rules.policy.trailing_slash == Some(TrailingSlash::Add)
            && !(path.ends_with('/') || is_document(path) || rules.is_static(path.as_bytes()))
        {
            path.push('/');
        }
        self.takes(Difference::TrailingSlash, || !folded && had_slash != path.ends_with('/'));
    }

    /// Appends the query to its canonical path.
    pub fn query(&mut self, query: &str, path: &mut String) {
        let rules = self.rules;
        let query = match self.takes(Difference::Encoding, || escapes::has_fault(query)) {
            true => Cow::Owned(escapes::encode(&escapes::readable(query))),
            false => Cow::Borrowed(query),
        };
        let section = rules.section(|| path.clone());
        let (mut kept, mut start) = (SmallVec::<[Pair; USUAL_PARAMS]>::new(), 0);
        let mut is_whole = true;
        for length in parts::pairs(query.as_bytes()).map(<[u8]>::len) {
            let text = &query[start..start + length];
            start += length + 1;
            match rules.step_for_pair(text, section).is_some_and(|step| self.takes(step, || true)) {
                true => is_whole = false,
                false => kept.push(Pair::new(text)),
            }
        }
        if self.takes(Difference::ParamOrder, || !kept.is_sorted_by(|a, b| a.order(b).is_le())) {
            kept.sort_by(Pair::order);
        } else if is_whole {
            return path.extend(["?", &query]);
        }
        for (index, pair) in kept.iter().enumerate() {
            path.push(if index == 0 { '?' } else { '&' });
            path.push_str(pair.text);
        }
    }
}

/// One `name=value` of a query.
struct Pair<'a> {
    text: &'a str,
    /// The start of its name, which nearly always decides the order.
    start: u64,
}

impl<'a> Pair<'a> {
    #[inline]
    fn new(text: &'a str) -> Pair<'a> {
        let short = || text.bytes().rfold(0, |word, byte| word << 8 | u64::from(byte));
        let word = text.as_bytes().first_chunk().map_or_else(short, |it| u64::from_le_bytes(*it));
        let name_bits = bytes_equal(word, b'=').trailing_zeros() & !7;
        let start = (word & !u64::MAX.unbounded_shl(name_bits)).swap_bytes();
        Pair { text, start }
    }

    #[inline]
    fn order(&self, other: &Pair) -> std::cmp::Ordering {
        self.start.cmp(&other.start).then_with(|| param_name(self.text).cmp(param_name(other.text)))
    }
}

pub fn param_name(pair: &str) -> &str {
    &pair[..parts::param_name(pair.as_bytes()).len()]
}

fn without_sessions(path: &str, rules: &Rules) -> String {
    let is_session =
        |part: &str| part.contains('=') && rules.is_session(param_name(part).as_bytes());
    let segments = path.split('/').map(|segment| {
        let parts = segment.split(';').enumerate();
        let kept = parts.filter(|&(index, part)| index == 0 || !is_session(part));
        kept.map(|(_, part)| part).collect::<Vec<_>>().join(";")
    });
    segments.collect::<Vec<_>>().join("/")
}

pub fn merge_slashes(path: &str) -> String {
    let mut previous = ' ';
    path.chars().filter(|&c| std::mem::replace(&mut previous, c) != '/' || c != '/').collect()
}

/// RFC 3986, section 5.2.4.
pub fn resolve_dots(path: &str) -> String {
    let mut segments = Vec::new();
    for segment in path.split('/').skip(1) {
        match segment {
            "." => {}
            ".." => drop(segments.pop()),
            _ => segments.push(segment),
        }
    }
    if path.ends_with("/.") || path.ends_with("/..") {
        segments.push("");
    }
    format!("/{}", segments.join("/"))
}
