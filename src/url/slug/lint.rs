//! Audits the style of a URL.

use percent_encoding::percent_decode_str;

use super::hyphenate;
use crate::url::normalize::parts::{is_document, split_absolute, split_query};
use crate::url::normalize::{Difference, Differences, Normalizer, Rules, escapes, resolve_dots};

const STOP_WORDS: [&str; 12] =
    ["a", "an", "and", "at", "for", "in", "is", "of", "on", "or", "the", "to"];
const MAX_DEPTH: usize = 3;
const MAX_WORDS: usize = 5;

/// The settings of [`lint`].
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct LintOptions {
    /// Says which parameters track visitors, and which paths are static or case-sensitive.
    pub normalizer: Normalizer,
    /// Add advice on which authorities differ: depth, dates, length and stop words.
    pub advice: bool,
}

/// The audit of one URL.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "analyzer", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Lint {
    /// The share of checks passed, out of 100.
    pub score: u8,
    /// All checks, passed or not.
    pub checks: Vec<Check>,
    /// The URL with every fault mended that can be. An opaque id needs words from a person.
    pub corrected: String,
    /// The `<link rel="canonical">` element for the corrected URL.
    pub canonical_tag: String,
    /// Matters of taste, if asked for. They do not count towards the score.
    pub advice: Vec<String>,
}

/// The result of one check.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "analyzer", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Check {
    /// `hyphens`, `lowercase`, `no-hash-routing`, `standard-query`, `no-session-params`,
    /// `encoded`, `no-dot-segments` or `words`.
    pub name: &'static str,
    /// Whether the URL keeps the rule.
    pub passed: bool,
    /// The rule, in words.
    pub rule: &'static str,
}

/// Checks a URL, or a path, against eight rules of equal weight.
///
/// ```
/// let audit = slugwatch::lint("https://example.com/My_Books?sid=1", &Default::default());
/// assert_eq!(audit.score, 63);
/// assert_eq!(audit.corrected, "https://example.com/my-books");
/// ```
pub fn lint(url: &str, options: &LintOptions) -> Lint {
    let rules = &options.normalizer.rules;
    let target_at =
        split_absolute(url.as_bytes()).map_or(0, |parts| url.len() - parts.target.len());
    let (origin, rest) = url.split_at(target_at);
    let (target, fragment) = rest.split_once('#').unwrap_or((rest, ""));
    let route = fragment.strip_prefix('!').or(fragment.starts_with('/').then_some(fragment));
    let target = rooted(target, route);
    let (path, query) = split_query(&target);
    let taken = |step| {
        let steps = Differences::of(&[Difference::Encoding, step]);
        rules.run(&target, steps).1.has(step)
    };
    // A session in the path is its own fault, not one of case or hyphens too.
    let bare_path = rules.run(path, Differences::TAGS).0;
    let lower = Differences::of(&[Difference::Encoding, Difference::Case]);
    let checks = [
        ("hyphens", !bare_path.contains('_'), "separate words with hyphens, not underscores"),
        (
            "lowercase",
            !rules.run(&bare_path, lower).1.has(Difference::Case),
            "write the path in lower case",
        ),
        ("no-hash-routing", route.is_none(), "select content by path: crawlers ignore all after #"),
        (
            "standard-query",
            query.is_none_or(|query| standard_query(query) == query),
            "write the query as name=value, joined by &, with commas between values",
        ),
        (
            "no-session-params",
            !taken(Difference::SessionId) && !taken(Difference::TrackingParam),
            "leave out session and referral parameters",
        ),
        (
            "encoded",
            rest.bytes().all(|byte| byte.is_ascii_graphic()) && !path.contains("%20"),
            "use no spaces, and percent-encode what is not ASCII",
        ),
        ("no-dot-segments", !taken(Difference::DotSegment), "resolve ../ and ./"),
        ("words", !is_opaque(&bare_path, query), "name the page in words, not by an opaque id"),
    ]
    .map(|(name, passed, rule)| Check { name, passed, rule });
    let passed = checks.iter().filter(|check| check.passed).count();
    let corrected = origin.to_lowercase() + &correct(&target, rules);
    let href = corrected.replace('&', "&amp;").replace('"', "&quot;").replace('<', "&lt;");
    Lint {
        score: ((passed * 100 + checks.len() / 2) / checks.len()) as u8,
        checks: checks.into(),
        canonical_tag: format!("<link rel=\"canonical\" href=\"{href}\">"),
        corrected,
        advice: if options.advice { advice(&bare_path) } else { Vec::new() },
    }
}

/// The target from its first slash, with a route in the fragment moved into the path.
fn rooted(target: &str, route: Option<&str>) -> String {
    let mut rooted = escapes::spell(target.as_bytes());
    if let Some(route) = route {
        let ((path, query), (route, route_query)) = (split_query(&rooted), split_query(route));
        let path = format!("{}/{}", path.trim_end_matches('/'), route.trim_start_matches('/'));
        let queries: Vec<&str> = query.into_iter().chain(route_query).collect();
        rooted = if queries.is_empty() { path } else { format!("{path}?{}", queries.join("&")) };
    }
    if rooted.starts_with('/') { rooted } else { format!("/{rooted}") }
}

/// Rewrites `[a:1][b:2]`, `a=1;b=2` and `a,1,,b,2` as `a=1&b=2`.
fn standard_query(query: &str) -> String {
    let query = match query.strip_prefix('[').and_then(|query| query.strip_suffix(']')) {
        Some(inner) if !inner.contains('=') => inner.replace("][", "&"),
        _ if !query.contains('=') => query.replace(",,", "&"),
        _ => query.to_owned(),
    };
    let pairs = query.split('&').flat_map(|pair| {
        let joined = |part: &str| part.contains('=');
        let is_list = pair.split([';', '|', '?']).all(joined);
        pair.split(move |c| is_list && matches!(c, ';' | '|' | '?'))
    });
    let pairs = pairs.map(|pair| match pair.split_once([':', ',']) {
        Some((name, value)) if !pair.contains('=') => format!("{name}={value}"),
        _ => pair.to_owned(),
    });
    pairs.collect::<Vec<_>>().join("&")
}

fn correct(target: &str, rules: &Rules) -> String {
    let (path, query) = split_query(target);
    let path = resolve_dots(&escapes::readable(&rules.run(path, Differences::TAGS).0));
    let mut target = path.replace("%20", "-").replace('_', "-");
    if let Some(query) = query {
        target = format!("{target}?{}", standard_query(query));
    }
    let steps = Differences::of(&[Difference::Case, Difference::Encoding]).union(Differences::TAGS);
    rules.run(&target, steps).0
}

fn last_words(path: &str) -> String {
    let segment = path.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
    let stem = segment.rsplit_once('.').filter(|_| is_document(segment)).map_or(segment, |s| s.0);
    hyphenate(&percent_decode_str(stem).decode_utf8_lossy(), None)
}

/// Whether the page is named by a number or a code alone.
fn is_opaque(path: &str, query: Option<&str>) -> bool {
    let is_code = |word: &str| {
        let digits = word.bytes().filter(u8::is_ascii_digit).count();
        let switches =
            word.as_bytes().windows(2).filter(|w| w[0].is_ascii_digit() != w[1].is_ascii_digit());
        digits == word.len()
            || digits > 0 && word.len() >= 4 && word.bytes().all(|byte| byte.is_ascii_hexdigit())
            || word.len() >= 8 && switches.count() >= 3
    };
    let name = last_words(path);
    let is_paged = path.trim_end_matches('/').rsplit('/').nth(1) == Some("page");
    // Short numbers are years, versions and months, which do say something.
    let is_short = name.split('-').all(|word| word.len() <= 2) || is_year(&name);
    let by_query = query.into_iter().flat_map(|query| query.split('&')).any(|pair| {
        pair.split_once('=').is_some_and(|(name, value)| {
            let name = name.to_ascii_lowercase();
            (matches!(&*name, "id" | "p" | "pid" | "topic" | "item") || name.ends_with("_id"))
                && !value.is_empty()
                && value.split('-').all(is_code)
        })
    });
    by_query || !is_paged && !is_short && name.split('-').all(is_code)
}

pub fn is_year(word: &str) -> bool {
    word.len() == 4 && word.parse().is_ok_and(|year: u16| (1900..2100).contains(&year))
}

fn advice(path: &str) -> Vec<String> {
    let depth = path.split('/').filter(|segment| !segment.is_empty()).count();
    let name = last_words(path);
    let words = name.split('-').count();
    let stop_words: Vec<&str> = name.split('-').filter(|word| STOP_WORDS.contains(word)).collect();
    [
        (depth > MAX_DEPTH, format!("{depth} levels deep: more than {MAX_DEPTH} are hard to read")),
        (path.split(['/', '-']).any(is_year), "a date makes the page look old later".to_owned()),
        (words > MAX_WORDS, format!("{words} words: {MAX_WORDS} or fewer are easier to share")),
        (!stop_words.is_empty(), format!("stop words add length: {}", stop_words.join(", "))),
    ]
    .into_iter()
    .filter_map(|(applies, text)| applies.then_some(text))
    .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_fault_fails_one_check_and_is_corrected() {
        for (url, failed, corrected) in [
            (
                "https://example.com/books/dune/?a=1,2&b#top",
                "",
                "https://example.com/books/dune/?a=1,2&b",
            ),
            ("/gem%c3%bcse", "", "/gem%C3%BCse"),
            ("/blog/2026/page/12", "", "/blog/2026/page/12"),
            ("/my_books", "hyphens", "/my-books"),
            ("/Books?q=AbC", "lowercase", "/books?q=AbC"),
            ("/app#/books?a=1", "no-hash-routing", "/app/books?a=1"),
            ("/books?[a:1][b:2]", "standard-query", "/books?a=1&b=2"),
            ("/books?a=1;b=2", "standard-query", "/books?a=1&b=2"),
            ("/books?a,1,,b,2", "standard-query", "/books?a=1&b=2"),
            ("/books;jsessionid=A_1?ref=x", "no-session-params", "/books"),
            ("/gemüse und obst", "encoded", "/gem%C3%BCse-und-obst"),
            ("/a/../books", "no-dot-segments", "/books"),
            ("/item/3a5ebc944f41daa6", "words", "/item/3a5ebc944f41daa6"),
            ("/index.php?id=42", "words", "/index.php?id=42"),
        ] {
            let audit = lint(url, &LintOptions::default());
            let names: Vec<_> = audit.checks.iter().filter(|c| !c.passed).map(|c| c.name).collect();
            assert_eq!((&*names.join(" "), &*audit.corrected), (failed, corrected));
            assert_eq!(audit.score, if failed.is_empty() { 100 } else { 88 });
        }
    }

    #[test]
    fn advice_is_opt_in_and_costs_no_points() {
        let url = "/a/2026/09/the-long-way-to-a-small-planet";
        assert!(lint(url, &LintOptions::default()).advice.is_empty());
        let audit = lint(url, &LintOptions { advice: true, ..LintOptions::default() });
        assert_eq!((audit.advice.len(), audit.score), (4, 100));
    }

    #[test]
    fn the_tag_is_valid_html() {
        let tag = lint("/a?b=\"><x&c=1", &LintOptions::default()).canonical_tag;
        assert_eq!(tag, "<link rel=\"canonical\" href=\"/a?b=%22%3E%3Cx&amp;c=1\">");
    }
}
