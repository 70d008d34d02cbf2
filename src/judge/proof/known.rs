//! What is known about paths on any site: `known.toml`, as a config has changed it.

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use hashbrown::HashMap;
use serde::Deserialize;

use crate::error::{About, Result, fail};
use crate::url::normalize::parts::{is_id, path_of, split_query};

/// The table `[known-paths]` of a config. Its lists add to the built-in ones.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct KnownPaths {
    probes: Vec<String>,
    guesses: Vec<String>,
    conventional: Vec<String>,
    scraps: Vec<String>,
    logins: Vec<String>,
    back_end: Vec<String>,
    /// Ordinary pages of this site, whatever the other lists say.
    pages: Vec<String>,
}

#[derive(Debug)]
pub struct Known {
    probes: List,
    guesses: List,
    conventional: List,
    scraps: List,
    logins: List,
    back_end: List,
    pages: List,
}

impl Known {
    pub fn new(own: &KnownPaths) -> Result<Known> {
        let base: KnownPaths = toml::from_str(include_str!("known.toml")).expect("a test reads it");
        let list = |of: fn(&KnownPaths) -> &Vec<String>| List::new(of(&base).iter().chain(of(own)));
        Ok(Known {
            probes: list(|table| &table.probes)?,
            guesses: list(|table| &table.guesses)?,
            conventional: list(|table| &table.conventional)?,
            scraps: list(|table| &table.scraps)?,
            logins: list(|table| &table.logins)?,
            back_end: list(|table| &table.back_end)?,
            pages: list(|table| &table.pages)?,
        })
    }

    fn has(&self, list: &List, url: &str) -> bool {
        list.matches(path_of(url)) && !self.pages.matches(path_of(url))
    }

    pub fn is_probe(&self, url: &str) -> bool {
        self.has(&self.probes, url)
    }

    /// Scanners also look for web shells under plain names, such as `/about.php`.
    pub fn is_guess(&self, url: &str) -> bool {
        let is_plain_script = url.ends_with(".php") && !url.contains(['-', '_', '?']);
        let is_hidden = url.contains("/.");
        (is_plain_script || is_hidden) && !self.pages.matches(path_of(url))
            || [&self.guesses, &self.probes, &self.logins].iter().any(|list| self.has(list, url))
    }

    pub fn is_conventional(&self, url: &str) -> bool {
        self.has(&self.conventional, url)
    }

    pub fn is_login(&self, url: &str) -> bool {
        self.has(&self.logins, url)
    }

    pub fn is_back_end(&self, url: &str) -> bool {
        // A wiki answers 404 when it offers to create a page.
        let is_for_editors =
            |query: &str| query.split('&').any(|pair| matches!(pair, "preview=true" | "redlink=1"));
        self.has(&self.back_end, url) || split_query(url).1.is_some_and(is_for_editors)
    }

    pub fn is_scrap(&self, url: &str) -> bool {
        self.has(&self.scraps, url)
    }

    /// Whether its 404s say nothing, even with a link: browsers give a referrer for these too.
    pub fn is_no_page(&self, url: &str) -> bool {
        self.is_conventional(url) || self.is_scrap(url) || self.is_back_end(url)
    }
}

/// Whether a word of a URL is a number that names one page. A shorter one may be a chapter, or a
/// page of a list.
pub fn is_page_id(word: &str) -> bool {
    const MIN_ID: usize = 3;
    word.len() >= MIN_ID && is_id(word.as_bytes()) && !crate::url::slug::is_year(word)
}

#[derive(Debug, Default)]
struct List {
    /// Finds the longest text of any entry. Most paths have none.
    marks: Option<AhoCorasick>,
    /// By the length of their first segment, or under `None` if that has a `*`.
    entries: HashMap<Option<usize>, Vec<Entry>>,
}

#[derive(Debug)]
struct Entry {
    is_anchored: bool,
    is_final: bool,
    segments: Vec<String>,
}

impl List {
    fn new<'a>(entries: impl Iterator<Item = &'a String>) -> Result<List> {
        let (mut list, mut marks) = (List::default(), Vec::new());
        for text in entries {
            let segments = Vec::from_iter(
                text.trim_end_matches('$').trim_matches('/').split('/').map(String::from),
            );
            let is_bad = |part: &str| part.is_empty() || part.contains('*');
            if segments.iter().any(|segment| is_bad(segment.trim_matches('*'))) {
                return Err(fail(format!(
                    "known-paths: {text:?} has an empty segment, or a * that is not at a segment's end"
                )));
            }
            let longest = segments.iter().map(|it| it.trim_matches('*')).max_by_key(|it| it.len());
            marks.extend(longest.map(String::from));
            let length = Some(segments[0].len()).filter(|_| !segments[0].contains('*'));
            let entry = Entry {
                is_anchored: text.starts_with('/'),
                is_final: text.ends_with('$'),
                segments,
            };
            list.entries.entry(length).or_default().push(entry);
        }
        let mut builder = AhoCorasick::builder();
        let marks =
            builder.ascii_case_insensitive(true).kind(Some(AhoCorasickKind::DFA)).build(marks);
        Ok(List { marks: Some(marks.about("known-paths")?), ..list })
    }

    fn matches(&self, path: &str) -> bool {
        if self.entries.is_empty() || self.marks.as_ref().is_some_and(|it| !it.is_match(path)) {
            return false;
        }
        let mut rest = path.split('/').filter(|segment| !segment.is_empty());
        let mut is_start = true;
        while let Some(first) = rest.clone().next() {
            let fits = |entry: &Entry| {
                let mut rest = rest.clone();
                (is_start || !entry.is_anchored)
                    && entry
                        .segments
                        .iter()
                        .all(|own| rest.next().is_some_and(|it| is_like(own, it)))
                    && (!entry.is_final || rest.next().is_none())
            };
            let entries =
                [Some(first.len()), None].into_iter().filter_map(|at| self.entries.get(&at));
            if entries.flatten().any(fits) {
                return true;
            }
            rest.next();
            is_start = false;
        }
        false
    }
}

fn is_like(pattern: &str, segment: &str) -> bool {
    let (text, segment) = (pattern.trim_matches('*').as_bytes(), segment.as_bytes());
    let mut places = segment.windows(text.len());
    let is_it = |place: &[u8]| place.eq_ignore_ascii_case(text);
    match (pattern.starts_with('*'), pattern.ends_with('*')) {
        (true, true) => places.any(is_it),
        (true, false) => places.next_back().is_some_and(is_it),
        (false, true) => places.next().is_some_and(is_it),
        (false, false) => is_it(segment),
    }
}

#[test]
fn lists_match_whole_segments_and_can_be_changed() {
    let known = Known::new(&KnownPaths::default()).unwrap();
    for probe in ["/app/.env.local", "/vendor/phpunit/x.php", "/Administrator/", "/a/site.sql"] {
        assert!(known.is_probe(probe), "{probe}");
    }
    for page in ["/blog/testing-with-phpunit", "/docs/administrator", "/vendor/acme", "/cartoons"] {
        assert!(!known.is_probe(page) && !known.is_login(page), "{page}");
    }
    assert!(known.is_guess("/blog/") && !known.is_guess("/blog/login-tips"));
    let own = toml::from_str("probes = ['/x*']\npages = ['/solr']").unwrap();
    let known = Known::new(&own).unwrap();
    assert!(known.is_probe("/xyz") && !known.is_probe("/solr/guide"));
    assert!(Known::new(&toml::from_str("pages = ['a*b']").unwrap()).is_err());
}
