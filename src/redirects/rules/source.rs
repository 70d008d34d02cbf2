//! How a server matches a request against a rule.

use std::cmp::Reverse;

use percent_encoding::percent_decode_str;

use super::pattern::{Part, Pattern};
use crate::safe::is_unsafe;
use crate::url::normalize::parts::split_query;
use crate::url::normalize::{Rules, escapes, merge_slashes, resolve_dots};

const SCRIPT_ENDINGS: [&str; 6] = ["php", "cgi", "fcgi", "pl", "py", "jsp"];

/// What a rule is matched against. Each takes only GET and HEAD, where the server can tell.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Source {
    /// Every path of this host. The target is another host.
    Host(String),
    /// The path and the query as they were sent, with or without tags. The target replaces both.
    Exact(String),
    /// The path as it was sent, because once decoded or looked up it is another URL too, and a
    /// rule on that would loop. Any query is kept.
    Raw(String),
    /// The decoded path, as servers match by default. Any query is kept.
    Path(String),
    /// Paths as they were sent. Any query is kept.
    Pattern(Pattern),
}

/// The order in which servers have to try rules: the narrower of two that overlap comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Rank {
    Host,
    Exact,
    Raw,
    Path,
    Pattern { fixed_characters: Reverse<usize>, has_star: bool },
}

/// The path that a server matches its rules against.
pub fn server_view(path: &str) -> Vec<u8> {
    let spelled = escapes::readable(path).replace("%2F", "/");
    percent_decode_str(&resolve_dots(&merge_slashes(&spelled))).collect()
}

/// Whether a server may send other requests there itself, as to `/app.php` or `/404.html`.
pub fn is_handler(path: &str) -> bool {
    let Some((name, ending)) = path.strip_prefix('/').and_then(|file| file.split_once('.')) else {
        return false;
    };
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    let is_status = name.len() == 3 && name.starts_with(['2', '4', '5']) && ending == "html";
    is_plain && (SCRIPT_ENDINGS.contains(&ending) || is_status)
}

impl Source {
    pub fn of(from: &str, to: &str, rules: &Rules) -> Source {
        let (path, query) = split_query(from);
        if query.is_some() {
            return Source::Exact(from.to_owned());
        }
        let view = server_view(path);
        let is_ambiguous = percent_decode_str(path).ne(view.iter().copied())
            || path.contains("%2F")
            || view == server_view(to.split(['?', '#']).next().unwrap_or(to))
            // A server that finds `/x.html` for `/x` may ask itself for it.
            || path.strip_prefix(to).is_some_and(|ending| ending.starts_with('.'))
            || path.starts_with("/index.php/")
            || is_handler(path)
            || rules.directory_of_index(&view).is_some();
        match String::from_utf8(view) {
            Ok(view) if !is_ambiguous && !view.contains(is_unsafe) && !view.contains('?') => {
                Source::Path(view)
            }
            _ => Source::Raw(path.to_owned()),
        }
    }

    pub fn rank(&self) -> Rank {
        let fixed = |part: &Part| match part {
            Part::Text(text) | Part::Date(text) => text.len(),
            _ => 0,
        };
        match self {
            Source::Host(_) => Rank::Host,
            Source::Exact(_) => Rank::Exact,
            Source::Raw(_) => Rank::Raw,
            Source::Path(_) => Rank::Path,
            Source::Pattern(pattern) => Rank::Pattern {
                fixed_characters: Reverse(pattern.from.iter().map(fixed).sum()),
                has_star: pattern.from.contains(&Part::Rest),
            },
        }
    }
}

/// Browsers read `//host` and `/\host` as another site.
pub fn leaves_site(target: &str) -> bool {
    !target.starts_with('/') || target[1..].starts_with(['/', '\\'])
}
