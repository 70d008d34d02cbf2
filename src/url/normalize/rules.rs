//! A compiled policy, and what it says about a path or a parameter.

use globset::{GlobBuilder, GlobSet};

use super::names::{Extensions, Names};
use super::parts::{has_odd_segment, pairs, param_name};
use super::{Case, Difference, Differences, Policy, TrailingSlash, escapes};
use crate::error::{About, Result, fail};
use crate::simd;

#[derive(Debug, Clone)]
pub struct Rules {
    pub policy: Policy,
    pub(super) steps: Differences,
    /// The step that drops each listed parameter. `None` is one to keep.
    params: Names<Option<Difference>>,
    session: Names,
    index_files: Names,
    static_extensions: Extensions,
    pub(super) case_sensitive: GlobSet,
    pub(super) sections: Vec<Section>,
}

#[derive(Debug, Clone)]
pub(super) struct Section {
    glob: GlobSet,
    dropped: Names,
    only: Option<Names>,
}

/// Which values of dropped parameters become `*`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Masking {
    All,
    /// All but those that may select content.
    SpareContent,
}

/// On many sites these name a product or a story, and not a visit.
const MAY_SELECT_CONTENT: [&[u8; 3]; 2] = [b"ref", b"sid"];
/// A session's id is longer.
const MAX_CONTENT_VALUE: usize = 12;

/// Compiles globs over paths. `*` matches across `/`.
pub fn globs(patterns: &[String], ignore_case: bool) -> Result<GlobSet> {
    let mut set = GlobSet::builder();
    for pattern in patterns {
        if !pattern.starts_with(['/', '*', '?', '[', '{']) {
            return Err(fail(format!("{pattern:?} can match no path; start it with / or *")));
        }
        set.add(GlobBuilder::new(pattern).case_insensitive(ignore_case).build().about("bad glob")?);
    }
    set.build().about("bad glob")
}

impl Default for Rules {
    fn default() -> Rules {
        Rules::new(Policy::default()).expect("the default policy has no globs")
    }
}

impl Rules {
    pub fn new(policy: Policy) -> Result<Rules> {
        let mut steps = Differences::ALL;
        steps.set(Difference::Case, policy.case != Some(Case::Keep));
        steps.set(Difference::TrailingSlash, policy.trailing_slash != Some(TrailingSlash::Keep));
        steps.set(Difference::ParamOrder, policy.sort_params);
        steps.set(Difference::DoubleSlash, policy.merge_slashes);
        steps.set(Difference::DotSegment, policy.resolve_dots);
        steps.set(Difference::Encoding, policy.fix_encoding);
        steps.set(Difference::UnicodeForm, policy.compose_unicode);
        let sections = policy.paths.iter().map(|rule| {
            Ok(Section {
                glob: globs(std::slice::from_ref(&rule.glob), true)?,
                dropped: Names::new(&rule.drop_params),
                only: rule.only_params.as_deref().map(Names::new),
            })
        });
        Ok(Rules {
            steps,
            params: Names::with_values([
                (&policy.keep_params[..], None),
                (&policy.tracking_params, Some(Difference::TrackingParam)),
                (&policy.session_params, Some(Difference::SessionId)),
                (&policy.drop_params, Some(Difference::DefaultParam)),
            ]),
            session: Names::new(&policy.session_params),
            index_files: Names::new(&policy.index_files),
            static_extensions: Extensions::new(&policy.static_extensions),
            case_sensitive: globs(&policy.case_sensitive, false)?,
            sections: sections.collect::<Result<_>>()?,
            policy,
        })
    }

    /// Whether this is a path in the commonest shape, which only an added slash could change.
    pub fn is_plain(&self, path: &[u8]) -> bool {
        let plain = |b: u8| b.is_ascii_lowercase() | (b'-'..=b'9').contains(&b) | (b == b'_');
        // A fold, not `all`: without an early exit the loop vectorizes.
        let plain_bytes = path.iter().fold(true, |all, &byte| all & plain(byte));
        plain_bytes
            && !has_odd_segment(path)
            && (path.len() == 1 || !path.ends_with(b"/"))
            && self.directory_of_index(path).is_none()
    }

    #[inline(always)]
    pub fn is_static(&self, path: &[u8]) -> bool {
        self.static_extensions.ends(path)
    }

    /// The same for a whole target.
    pub fn is_static_target(&self, target: &str) -> bool {
        let target = target.as_bytes();
        self.is_static(&target[..simd::find(*b"?;", target).unwrap_or(target.len())])
    }

    /// The directory, with its slash, if the path ends in an index file.
    pub fn directory_of_index<'a>(&self, path: &'a [u8]) -> Option<&'a [u8]> {
        let (directory, file) = path.split_at(memchr::memrchr(b'/', path)? + 1);
        self.index_files.contains(file).then_some(directory)
    }

    /// False if `mask` would surely leave this target as it is. `path` is where its path ends.
    #[inline]
    pub fn may_mask(&self, target: &[u8], path: usize) -> bool {
        let is_dropped =
            |pair| self.may_drop(pair) && self.step_that_drops(param_name(pair), None).is_some();
        match &target[path..] {
            [] => false,
            [b'?', query @ ..] => !self.sections.is_empty() || pairs(query).any(is_dropped),
            _ => true,
        }
    }

    /// Writes `target` to `out` with `*` for the value of each dropped parameter. Returns whether
    /// there was one.
    pub fn mask(&self, target: &[u8], masking: Masking, out: &mut Vec<u8>) -> bool {
        let (path, query) = target.split_at(memchr::memchr(b'?', target).unwrap_or(target.len()));
        let (mut masked, mut spared) = (false, false);
        let mut copy = |pair: &[u8], drops: &dyn Fn(&[u8]) -> bool, out: &mut Vec<u8>| match pair
            .iter()
            .position(|&byte| byte == b'=')
        {
            Some(at) if drops(&pair[..at]) => {
                out.extend_from_slice(&pair[..at]);
                out.extend_from_slice(b"=*");
                masked = true;
            }
            _ => out.extend_from_slice(pair),
        };
        out.clear();
        let mut done = 0;
        for at in memchr::memchr_iter(b';', path) {
            let end =
                memchr::memchr2(b';', b'/', &path[at + 1..]).map_or(path.len(), |n| at + 1 + n);
            out.extend_from_slice(&path[done..=at]);
            copy(&path[at + 1..end], &|name| self.is_session(name), out);
            done = end;
        }
        out.extend_from_slice(&path[done..]);
        if let [_, query @ ..] = query {
            let section = self.section(|| self.key(&escapes::spell(path)).0.into_owned());
            for (index, pair) in pairs(query).enumerate() {
                out.push(if index == 0 { b'?' } else { b'&' });
                let is_spared = masking == Masking::SpareContent && self.may_select_content(pair);
                spared |= is_spared;
                copy(
                    pair,
                    &|name| !is_spared && self.step_that_drops(name, section).is_some(),
                    out,
                );
            }
        }
        masked || spared
    }

    /// Whether this `name=value` is dropped as a tag, though it may be what selects the page.
    pub fn may_select_content(&self, pair: &[u8]) -> bool {
        let Some((name, [b'=', value @ ..])) = pair.split_first_chunk::<3>() else {
            return false;
        };
        let is_own_choice = |own: &String| own.as_bytes().eq_ignore_ascii_case(name);
        MAY_SELECT_CONTENT.iter().any(|known| known.eq_ignore_ascii_case(name))
            && (1..=MAX_CONTENT_VALUE).contains(&value.len())
            && value != b"*"
            && self.step_that_drops(name, None).is_some()
            && !self.policy.drop_params.iter().any(is_own_choice)
    }

    pub(super) fn is_session(&self, name: &[u8]) -> bool {
        self.session.contains(name) && self.params.get(name) != Some(None)
    }

    pub(super) fn section(&self, canonical_path: impl FnOnce() -> String) -> Option<&Section> {
        if self.sections.is_empty() {
            return None;
        }
        let path = escapes::readable(&canonical_path());
        // `/shop/*` should cover `/shop/` too, whose slash the canonical path has lost.
        let directory = format!("{path}/");
        self.sections.iter().find(|s| s.glob.is_match(&path) || s.glob.is_match(&directory))
    }

    /// The step that drops a parameter of this name, whatever its value.
    #[inline]
    pub fn step_for_name(&self, name: &str) -> Option<Difference> {
        self.step_that_drops(name.as_bytes(), None)
    }

    #[inline]
    fn step_that_drops(&self, name: &[u8], section: Option<&Section>) -> Option<Difference> {
        // Links copied out of HTML source have `&amp;` for `&`.
        let name = name.strip_prefix(b"amp;").unwrap_or(name);
        let listed = self.params.get(name);
        let Some(section) = section else { return listed.flatten() };
        if section.only.as_ref().is_some_and(|only| only.contains(name)) {
            return None;
        }
        let is_dropped = section.only.is_some() || section.dropped.contains(name);
        listed.unwrap_or(is_dropped.then_some(Difference::DefaultParam))
    }

    /// The step that drops this `name=value`.
    #[inline(always)]
    pub(super) fn step_for_pair(
        &self,
        pair: &str,
        section: Option<&Section>,
    ) -> Option<Difference> {
        let is_default = || {
            self.policy.default_params.iter().any(|default| default == pair)
                && self.params.get(param_name(pair.as_bytes())) != Some(None)
        };
        let by_name = match section {
            None if !self.may_drop(pair.as_bytes()) => None,
            _ => self.step_that_drops(param_name(pair.as_bytes()), section),
        };
        if by_name.is_none() && (pair.is_empty() || is_default()) {
            return Some(Difference::DefaultParam);
        }
        by_name
    }

    /// False if no list has the name that starts `pair`.
    #[inline(always)]
    fn may_drop(&self, pair: &[u8]) -> bool {
        self.params.may_start(pair) || pair.starts_with(b"amp;")
    }
}
