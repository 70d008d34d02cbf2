//! What the names of two pages say about their being one.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;

use crate::judge::proof::known::is_page_id;
use crate::url::normalize::parts::{is_document, split_query};
use crate::url::slug::{hyphenate, is_year};

/// A cut slug keeps at least this much, or it could be the start of anything.
const MIN_TRUNCATED: usize = 12;
/// Shorter slugs are a letter apart by chance: `cart`, `chart`.
const MIN_RESPELLED: usize = 6;
const MIN_TYPO: usize = 12;
/// Bounds the work on one absurd path. No real name is longer.
const MAX_NAME: usize = 300;
/// Each word of one name is held against each of the other.
const MAX_WORDS: usize = 40;

pub fn is_stop_word(word: &str) -> bool {
    matches!(
        word,
        "a" | "an"
            | "and"
            | "are"
            | "at"
            | "by"
            | "for"
            | "from"
            | "how"
            | "in"
            | "is"
            | "of"
            | "on"
            | "or"
            | "the"
            | "to"
            | "with"
            | "your"
    )
}

/// A path in the slugifier's spelling: `blog/caf-menu`.
#[derive(Debug, Clone, Default)]
pub struct Name {
    pub text: String,
    slug_at: usize,
}

/// Ways in which one name plainly comes from another, the plainest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Relation {
    /// But for separators and an extension.
    SamePath,
    SameSlug,
    SameId,
    DateOrStopWords,
    Respelled,
    Truncated,
    Typo,
}

impl Relation {
    pub fn describe(self) -> &'static str {
        match self {
            Relation::SamePath => "same words, with other separators or another ending",
            Relation::SameSlug => "same slug",
            Relation::SameId => "same id",
            Relation::DateOrStopWords => "same slug but for a date or small words",
            Relation::Respelled => "same slug but for the spelling of some letters",
            Relation::Truncated => "one slug is the start of the other",
            Relation::Typo => "same slug but for a letter or two",
        }
    }
}

/// A path without its final slash or the extension of a document, and what was taken off.
pub fn split_ending(path: &str) -> (&str, &str) {
    let stem = path.trim_end_matches('/');
    path.split_at(if is_document(stem) {
        stem.rfind('.').unwrap_or(stem.len())
    } else {
        stem.len()
    })
}

/// Whether an ending is that of a web page, and not of a feed or a download.
pub fn is_page_ending(ending: &str) -> bool {
    const ENDINGS: &str = ".html .htm .shtml .xhtml .php .aspx .asp .jsp .cfm .cgi .pl .do .md";
    let ending = ending.trim_end_matches('/');
    ending.is_empty() || ENDINGS.split(' ').any(|known| known == ending)
}

impl Name {
    pub fn of(key: &str) -> Name {
        let mut name = Name::default();
        name.set(key);
        name
    }

    pub fn set(&mut self, key: &str) {
        let (path, query) = split_query(key);
        let mut stem = Cow::from(split_ending(path).0.trim_start_matches('/'));
        // A query's values are names too, and the longest is most likely the slug.
        let pairs = query.into_iter().flat_map(|query| query.split('&'));
        let mut values = Vec::from_iter(pairs.filter_map(|pair| pair.rsplit('=').next()));
        values.sort_by_key(|value| value.len());
        for value in values {
            let joint = if stem.is_empty() { "" } else { "/" };
            stem.to_mut().extend([joint, split_ending(value).0]);
        }
        let stem = &stem[stem.ceil_char_boundary(stem.len().saturating_sub(MAX_NAME))..];
        self.text.clear();
        if stem.bytes().fold(true, |all, b| {
            all & (b.is_ascii_lowercase() | b.is_ascii_digit() | (b == b'-') | (b == b'/'))
        }) {
            self.text.push_str(stem);
        } else {
            let segments = stem
                .split('/')
                .map(|segment| hyphenate(&percent_decode_str(segment).decode_utf8_lossy(), None));
            self.text = segments.collect::<Vec<_>>().join("/");
        }
        if self.text.len() > 2 * MAX_WORDS {
            let cut = memchr::memrchr2_iter(b'-', b'/', self.text.as_bytes()).nth(MAX_WORDS - 1);
            self.text.drain(..cut.map_or(0, |at| at + 1));
        }
        let start = |text: &str| memchr::memrchr(b'/', text.as_bytes()).map_or(0, |at| at + 1);
        self.slug_at = start(&self.text);
        // In `/t/tomato-blight/4106` the words name the page, and the id may change.
        if self.slug_at > 0 && is_page_id(self.slug()) {
            let (slash, before) = (self.slug_at - 1, start(&self.text[..self.slug_at - 1]));
            if before > 0 && self.text[before..slash].contains('-') {
                self.text.replace_range(slash..=slash, "-");
                self.slug_at = before;
            }
        }
    }

    pub fn slug(&self) -> &str {
        &self.text[self.slug_at..]
    }

    /// With its final slash, if it is not the root.
    pub fn folder(&self) -> &str {
        &self.text[..self.slug_at]
    }

    /// The first folder, with all years alike.
    pub fn section(&self) -> &str {
        let first = self.folder().split('/').next().unwrap_or_default();
        if is_year(first) { "0" } else { first }
    }

    pub fn words(&self) -> impl Iterator<Item = &str> + Clone {
        words(self.slug())
    }

    /// The numbers in it that are no dates, and are long enough to name one page.
    pub fn ids(&self) -> impl Iterator<Item = &str> + Clone {
        words(&self.text).filter(|word| is_page_id(word))
    }

    /// Whether a number names it, with at most one word after that, as in `/reports/20/show`.
    pub fn is_only_a_number(&self) -> bool {
        let last_folder = words(self.folder()).last().filter(|_| self.words().count() == 1);
        let is_dated = words(self.folder()).any(is_year);
        is_number(self.slug()) || last_folder.is_some_and(is_number) && !is_dated
    }

    /// Whether the two are one folder and one id, with any words after that.
    fn has_same_id(&self, other: &Name) -> bool {
        let through_id = |name: &Name| {
            let id = name.ids().next()?;
            Some(name.text.find(id)? + id.len())
        };
        through_id(self)
            .zip(through_id(other))
            .is_some_and(|(a, b)| self.text[..a] == other.text[..b])
            && self.folder().matches('/').count() == other.folder().matches('/').count()
    }

    /// The slug's words without stop words and dates.
    pub fn core(&self) -> impl Iterator<Item = &str> + Clone {
        let mut date_parts = 0;
        self.words().filter(move |word| {
            let is_month_or_day =
                date_parts > 0 && date_parts < 3 && word.len() <= 2 && is_number(word);
            date_parts = if is_year(word) {
                1
            } else if is_month_or_day {
                date_parts + 1
            } else {
                0
            };
            date_parts == 0 && !is_stop_word(word)
        })
    }

    /// Whether the folders differ as those of two languages, versions or users do:
    /// `/de/contact` and `/fr/contact`, `/users/al/settings` and `/users/bo/settings`.
    pub fn is_sibling_of(&self, other: &Name) -> bool {
        let (own, theirs): (Vec<_>, Vec<_>) =
            (self.folder().split('/').collect(), other.folder().split('/').collect());
        let differing: Vec<usize> =
            (0..own.len()).filter(|&at| own.get(at) != theirs.get(at)).collect();
        let is_language =
            |name: &str| name.split('-').all(|part| part.len() == 2 && !is_number(part));
        own.len() == theirs.len()
            && matches!(differing[..], [at] if is_language(own[at]) && is_language(theirs[at]) || at > 0 && self.words().count() == 1)
    }

    pub fn relation(&self, new: &Name) -> Option<Relation> {
        let (one, other) = (self.slug(), new.slug());
        if one.is_empty() || other.is_empty() {
            return None;
        } else if letters(&self.text).eq(letters(&new.text)) {
            return Some(Relation::SamePath);
        } else if letters(one).eq(letters(other)) {
            return Some(Relation::SameSlug);
        } else if self.has_same_id(new) {
            return Some(Relation::SameId);
        }
        let (short, long) = if one.len() <= other.len() { (one, other) } else { (other, one) };
        // Another year is another page, as is another number.
        let has_year = |slug| words(slug).any(is_year);
        let same_numbers =
            || short.bytes().filter(u8::is_ascii_digit).eq(long.bytes().filter(u8::is_ascii_digit));
        let same_count = || words(short).count() == words(long).count();
        let cut = long.strip_prefix(short).filter(|rest| !words(rest).all(is_number));
        if self.core().next().is_some()
            && self.core().eq(new.core())
            && (!(has_year(one) && has_year(other)) || same_numbers())
        {
            Some(Relation::DateOrStopWords)
        } else if cut.is_some()
            && short.len() >= MIN_TRUNCATED
            && short.contains('-')
            && short.len() * 2 >= long.len()
        {
            Some(Relation::Truncated)
        } else if long.len() - short.len() > long.len().div_ceil(4) || !same_numbers() {
            None
        } else if long.len() >= MIN_RESPELLED
            && same_count()
            && lacks_only_accented(short, long)
            && !words(short).zip(words(long)).any(|(a, b)| is_opposite(a, b))
        {
            Some(Relation::Respelled)
        } else {
            let is_near =
                || long.len() - short.len() <= 1 && strsim::osa_distance(short, long) <= 1;
            // In a short word, one letter makes another word: `vitamin-a`, `vitamin-c`.
            let in_long_word =
                || words(short).zip(words(long)).all(|(a, b)| a == b || a.len().max(b.len()) >= 5);
            (long.len() >= MIN_TYPO && same_count() && in_long_word() && is_near())
                .then_some(Relation::Typo)
        }
    }
}

pub fn words(text: &str) -> impl Iterator<Item = &str> + Clone {
    let mut rest = text;
    std::iter::from_fn(move || {
        while !rest.is_empty() {
            let end = crate::simd::find(*b"-/", rest.as_bytes()).unwrap_or(rest.len());
            let word = &rest[..end];
            rest = rest.get(end + 1..).unwrap_or_default();
            if end > 0 {
                return Some(word);
            }
        }
        None
    })
}

pub fn letters(text: &str) -> impl Iterator<Item = u8> + Clone {
    text.bytes().filter(|&byte| !is_separator(byte))
}

pub fn is_separator(byte: u8) -> bool {
    matches!(byte, b'-' | b'/')
}

pub fn is_number(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_digit())
}

/// Letters that come with accents, and that slugifiers therefore drop or double.
pub fn is_fragile(letter: u8) -> bool {
    matches!(
        letter,
        b'a' | b'e' | b'i' | b'o' | b'u' | b'y' | b'c' | b'g' | b's' | b'z' | b'n' | b'l'
    )
}

/// Whether one word is the other behind a prefix that makes it another thing.
pub fn is_opposite(one: &str, other: &str) -> bool {
    const PREFIXES: [&str; 12] =
        ["un", "non", "in", "im", "dis", "de", "anti", "re", "pre", "post", "wo", "fe"];
    let prefix = one.strip_suffix(other).or(other.strip_suffix(one));
    prefix.is_some_and(|prefix| PREFIXES.contains(&prefix))
}

/// Whether `short` is `long` less some such letters, as `gemuse` and `gemse` are `gemuese`.
fn lacks_only_accented(short: &str, long: &str) -> bool {
    let mut wanted = short.bytes().peekable();
    long.bytes().all(|letter| wanted.next_if_eq(&letter).is_some() || is_fragile(letter))
        && wanted.next().is_none()
}

/// How two paths with the same tail differ, as in `/tutorials/*` and `/learn/*`.
pub fn section_pattern(old: &str, new: &str) -> Option<(String, String)> {
    let ((old, old_ending), (new, new_ending)) = (split_ending(old), split_ending(new));
    let shared = old.rsplit('/').zip(new.rsplit('/')).take_while(|(a, b)| a == b && !a.is_empty());
    let tail: usize = shared.map(|(segment, _)| segment.len() + 1).sum();
    let [old_start, new_start] = [old, new].map(|path| &path[..path.len().saturating_sub(tail)]);
    let (old_ending, new_ending) =
        if old_ending == new_ending { ("", "") } else { (old_ending, new_ending) };
    // With nothing before it, a date that stays is all that tells the posts from other pages.
    let kept_date = if old_start.is_empty() { date_at_start(old.rsplit_once('/')?.0) } else { "" };
    let old_start = with_date_names(old_start);
    (tail > 0).then(|| {
        (
            format!("{old_start}{kept_date}/*{old_ending}"),
            format!("{new_start}{kept_date}/*{new_ending}"),
        )
    })
}

fn date_at_start(folder: &str) -> &'static str {
    let named = with_date_names(folder);
    ["/YYYY/MM/DD", "/YYYY/MM", "/YYYY"]
        .into_iter()
        .find(|date| named.starts_with(date))
        .unwrap_or("")
}

/// `/blog/2024/05` as `/blog/YYYY/MM`.
fn with_date_names(folder: &str) -> String {
    let mut previous = "";
    let segments = folder.split('/').map(|segment| {
        let is_short_number = segment.len() == 2 && is_number(segment);
        previous = match previous {
            "YYYY" if is_short_number => "MM",
            "MM" if is_short_number => "DD",
            _ if is_year(segment) => "YYYY",
            _ => segment,
        };
        previous
    });
    segments.collect::<Vec<_>>().join("/")
}

#[test]
fn an_absurd_name_keeps_its_last_words() {
    let name = Name::of(&format!("/blog/{}end", "x-".repeat(350)));
    assert_eq!((name.words().count(), name.words().last()), (MAX_WORDS, Some("end")));
}

#[test]
fn all_months_are_one_pattern() {
    for (old, new, from, to) in [
        ("/2023/09/rye/", "/blog/rye/", "/YYYY/MM/*", "/blog/*"),
        ("/2023/09/rye.html", "/blog/2023/09/rye/", "/YYYY/MM/*.html", "/blog/YYYY/MM/*/"),
        ("/docs/a/b", "/a/b", "/docs/*", "/*"),
    ] {
        assert_eq!(section_pattern(old, new), Some((from.into(), to.into())));
    }
}

#[test]
fn similar_names_are_told_from_related_ones() {
    for (old, new, relation) in [
        ("/blog/url_tips.html", "/blog/url-tips/", Some(Relation::SamePath)),
        ("/geekery/lost-session", "/blog/geekery/lost-session", Some(Relation::SameSlug)),
        ("/2026-09-01-the-url-tips", "/url-tips", Some(Relation::DateOrStopWords)),
        ("/gem%C3%BCse", "/gemuese", Some(Relation::Respelled)),
        ("/eker-portakal", "/seker-portakali", Some(Relation::Respelled)),
        ("/go-concurrency-patt", "/go-concurrency-patterns", Some(Relation::Truncated)),
        ("/a-two-day-spring", "/a-two-day-sprint", Some(Relation::Typo)),
        ("/ad/90341/blue-sofa", "/ad/90341/couch", Some(Relation::SameId)),
        ("/read.php?id=7&name=wool-care", "/articles/wool-care", Some(Relation::SameSlug)),
        ("/install-agent", "/uninstall-agent", None),
        ("/dune", "/dune-2", None),
        ("/children-of-dune", "/children-of-dune-2", None),
        ("/report-2025", "/report-2026", None),
        ("/about-vitamin-b", "/about-vitamin-d", None),
        ("/hadoop-hive-roadmap", "/hadoop-mahout-roadmap", None),
    ] {
        assert_eq!(Name::of(old).relation(&Name::of(new)), relation, "{old}");
    }
}
