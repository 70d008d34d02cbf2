//! Titles to slugs.

mod lint;

use std::collections::HashSet;

use unicode_normalization::UnicodeNormalization;

pub use lint::{Check, Lint, LintOptions, is_year, lint};

use crate::error::{ErrorKind, Result, fail};

const MIN_LENGTH: usize = 2;
const MAX_LENGTH: usize = 80;
const RESERVED: &str =
    "new edit delete create admin api auth login logout about contact terms privacy";

/// A language whose letters have a customary spelling in ASCII.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Language {
    /// `ä ö ü` are `ae oe ue`.
    German,
}

/// The settings of [`slugify`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct SlugOptions {
    /// From 2 to 80, the default. A longer slug is cut at a hyphen.
    pub max_length: usize,
    /// Unset, accents are simply dropped.
    pub language: Option<Language>,
    /// Slugs that the application needs for itself, such as `new` and `admin`.
    pub reserved: HashSet<String>,
    /// Slugs that other pages have.
    pub taken: HashSet<String>,
    /// Appended on a clash, as in `dune-1965`. Without one, a counter is: `dune-2`.
    pub qualifier: Option<String>,
}

impl Default for SlugOptions {
    fn default() -> Self {
        SlugOptions {
            max_length: MAX_LENGTH,
            language: None,
            reserved: RESERVED.split(' ').map(String::from).collect(),
            taken: HashSet::new(),
            qualifier: None,
        }
    }
}

/// The slug for a title: 2 to 80 characters of `a-z` and `0-9` with single inner hyphens, neither
/// reserved nor taken. Fails if the title does not hold that much.
///
/// ```
/// use slugwatch::{SlugOptions, slugify};
///
/// let mut options = SlugOptions::default();
/// assert_eq!(slugify("Ørsted, Łódź, Straße", &options)?, "orsted-lodz-strasse");
/// options.taken.insert("dune".into());
/// assert_eq!(slugify("Dune", &options)?, "dune-2");
/// # Ok::<(), slugwatch::Error>(())
/// ```
pub fn slugify(title: &str, options: &SlugOptions) -> Result<String> {
    let limit = options.max_length;
    if !(MIN_LENGTH..=MAX_LENGTH).contains(&limit) {
        let message = format!("a slug's length is {MIN_LENGTH} to {MAX_LENGTH}, not {limit}");
        return Err(fail(message).of_kind(ErrorKind::InvalidOption));
    }
    // An ampersand that was sent as an entity comes from prose, where it is a word.
    let title =
        &*html_escape::decode_html_entities(&title.replace(" &amp; ", " and ")).into_owned();
    let words = hyphenate(title, options.language);
    let mut slug = cut(&words, limit).to_owned();
    if slug.len() < MIN_LENGTH {
        let message =
            format!("{title:?} gives no slug: it takes at least {MIN_LENGTH} letters or digits");
        return Err(fail(message).of_kind(ErrorKind::NoSlug));
    }
    let qualifier = options.qualifier.as_deref().map(|text| hyphenate(text, options.language));
    let qualifier = qualifier.filter(|text| !text.is_empty());
    let mut attempt = 1;
    while options.reserved.contains(&slug) || options.taken.contains(&slug) {
        let suffix = match &qualifier {
            Some(qualifier) if attempt == 1 => format!("-{qualifier}"),
            Some(qualifier) => format!("-{qualifier}-{attempt}"),
            None => format!("-{}", attempt + 1),
        };
        if suffix.len() >= limit {
            let message =
                format!("{slug:?} is in use, and {limit} characters leave no room for {suffix:?}");
            return Err(fail(message).of_kind(ErrorKind::NoSlug));
        }
        slug = format!("{}{suffix}", cut(&words, limit - suffix.len()));
        attempt += 1;
    }
    Ok(slug)
}

/// Cuts at the last hyphen within `limit`, or inside a first word that would leave too little.
fn cut(words: &str, limit: usize) -> &str {
    let Some(head) = words.get(..=limit) else { return words };
    words[..head.rfind('-').filter(|&at| at >= MIN_LENGTH).unwrap_or(limit)].trim_end_matches('-')
}

/// The words of `text` in lower-case ASCII, joined by hyphens.
pub fn hyphenate(text: &str, language: Option<Language>) -> String {
    let transliterated;
    let bytes = if text.is_ascii() {
        text.as_bytes()
    } else {
        transliterated = transliterate(text, language);
        transliterated.as_bytes()
    };
    let mut slug = String::with_capacity(bytes.len());
    for (at, &byte) in bytes.iter().enumerate() {
        let rest = &bytes[at + 1..];
        let word_ends = |rest: &[u8]| !rest.first().is_some_and(u8::is_ascii_alphabetic);
        let word = || slug.rsplit('-').next().unwrap_or_default();
        match byte {
            _ if byte.is_ascii_alphanumeric() => slug.push(char::from(byte.to_ascii_lowercase())),
            b'\'' | b'`' => {}
            b'#' if matches!(word(), "c" | "f") && word_ends(rest) => slug.push_str("sharp"),
            b'+' if word() == "c" && rest.starts_with(b"+") => slug.push_str("pp"),
            // ASP.NET is one word, and example.net is two.
            b'.' if rest.starts_with(b"NET") && word_ends(&rest[3..]) => {}
            b'.' if matches!(word(), "asp" | "ado" | "vb")
                && rest.get(..3).is_some_and(|next| next.eq_ignore_ascii_case(b"net")) => {}
            _ if slug.is_empty() || slug.ends_with('-') => {}
            _ => slug.push('-'),
        }
    }
    slug.truncate(slug.trim_end_matches('-').len());
    slug
}

/// A number for the script of a letter. Chinese and Japanese mix theirs within a word.
fn script_of(c: char) -> Option<u32> {
    c.is_alphabetic().then(|| match u32::from(c) {
        ..0x370 | 0x1E00..0x1F00 => 0,
        0x370..0x400 | 0x1F00..0x2000 => 1,
        0x400..0x530 => 2,
        0x3040..0xA000 | 0x2_0000.. => 3,
        0xAC00..0xD800 => 4,
        other => other >> 8,
    })
}

fn transliterate(text: &str, language: Option<Language>) -> String {
    let mut ascii = String::with_capacity(text.len());
    let mut last_script = None;
    for c in text.nfc() {
        if let Some(script) = script_of(c) {
            ascii.extend(last_script.replace(script).filter(|last| *last != script).map(|_| ' '));
        } else if !unicode_normalization::char::is_combining_mark(c) {
            last_script = None;
        }
        ascii.push_str(match (language, c) {
            (Some(Language::German), 'ä' | 'Ä') => "ae",
            (Some(Language::German), 'ö' | 'Ö') => "oe",
            (Some(Language::German), 'ü' | 'Ü') => "ue",
            (_, '’' | '‘' | 'ʼ' | '´' | '\u{ad}') => "",
            (_, '♯') => "#",
            _ if c.is_ascii()
                || c.is_alphanumeric()
                || unicode_normalization::char::is_combining_mark(c) =>
            {
                deunicode::deunicode_char(c).unwrap_or(" ")
            }
            // The names of symbols and emoji are not words of the title.
            _ => " ",
        });
    }
    ascii
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn titles_become_slugs() {
        for (title, slug) in [
            ("Şeker Portakalı", "seker-portakali"),
            ("LINQ İPUÇLARI", "linq-ipuclari"),
            ("İSTANBUL'da Öğle Arası", "istanbulda-ogle-arasi"),
            (".NET 10'a Geçiş Rehberi", "net-10a-gecis-rehberi"),
            (
                "C#'ta Async/Await: Task, ValueTask ve Deadlock",
                "csharpta-async-await-task-valuetask-ve-deadlock",
            ),
            (
                "ASP.NET Core Web API'de Pagination, Filtering ve Sorting: Büyük Listeleri Güvenle Döndürmek",
                "aspnet-core-web-apide-pagination-filtering-ve-sorting-buyuk-listeleri-guvenle",
            ),
            ("Ørsted, Łódź, Straße", "orsted-lodz-strasse"),
            ("It’s C++ 🎉, issue #5", "its-cpp-issue-5"),
            ("Stra&#223;e &amp; Weg", "strasse-and-weg"),
            ("tea世界", "tea-shi-jie"),
            ("Cafe\u{301} Привет", "cafe-privet"),
        ] {
            assert_eq!(slugify(title, &SlugOptions::default()).unwrap(), slug);
        }
        let german = SlugOptions { language: Some(Language::German), ..SlugOptions::default() };
        assert_eq!(slugify("Äpfel, Öl, Gemu\u{308}se", &german).unwrap(), "aepfel-oel-gemuese");
    }

    #[test]
    fn a_clash_takes_the_qualifier_or_a_counter() {
        let mut options = SlugOptions::default();
        assert_eq!(slugify("Admin", &options).unwrap(), "admin-2");
        options.taken.extend(["dune".into(), "dune-2".into()]);
        assert_eq!(slugify("Dune", &options).unwrap(), "dune-3");
        options.qualifier = Some("1965".into());
        assert_eq!(slugify("Dune", &options).unwrap(), "dune-1965");
        assert_eq!(slugify("Emma", &options).unwrap(), "emma");
        options.max_length = 4;
        assert!(slugify("Dune", &options).is_err());
    }

    #[test]
    fn too_little_text_is_an_error() {
        for title in ["", "!!!", "a", "🎉"] {
            assert!(slugify(title, &SlugOptions::default()).is_err(), "{title}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded::cases(3000))]

        #[test]
        fn a_slug_is_valid_and_stable(title in "(\\PC|[ a-fC#+.'-]|NET|new){0,60}", max_length in 2..=80usize) {
            let options = SlugOptions { max_length, ..SlugOptions::default() };
            if let Ok(slug) = slugify(&title, &options) {
                prop_assert!((2..=max_length).contains(&slug.len()));
                let is_word = |word: &str| {
                    !word.is_empty() && word.bytes().all(|b| b.is_ascii_lowercase() || b.is_ascii_digit())
                };
                prop_assert!(slug.split('-').all(is_word), "{slug}");
                prop_assert_eq!(slugify(&slug, &options).unwrap(), slug);
            }
        }
    }
}
