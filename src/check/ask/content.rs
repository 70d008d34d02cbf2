//! What is kept of a page's body: enough to compare it, and what it tells search engines.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};

use super::server::Response;
use crate::url::normalize::escapes::readable;

/// A page is compared by the words with the smallest hashes, which are a fair sample of all.
const SAMPLE: usize = 512;
/// Two requests for one page differ in a date or a teaser, and share this much of their words.
const MIN_SHARED: f64 = 0.9;
/// With scripts and fewer words than this, a page is drawn in the browser.
const MAX_SHELL_WORDS: usize = 100;
const MAX_TITLE: usize = 300;
/// Any other element ends the head.
const IN_HEAD: &str = "html head title meta link script style base noscript template";
const SEARCH_ENGINES: [&str; 3] = ["robots", "googlebot", "bingbot"];
const NOT_FOUND: [&str; 5] = ["404", "error 404", "not found", "page not found", "file not found"];

#[derive(Debug, Clone, Default)]
pub struct Content {
    pub title: String,
    canonicals: BTreeSet<String>,
    /// What its relative URLs start from, if that is not its own.
    pub base: String,
    pub is_noindex: bool,
    pub has_password_field: bool,
    has_scripts: bool,
    /// Sorted.
    sample: Vec<u32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Likeness {
    Same,
    Near,
    Different,
}

fn hash(value: impl Hash) -> u32 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish() as u32
}

pub fn words(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|c: char| !c.is_alphanumeric());
    words.filter(|word| !word.is_empty()).map(str::to_lowercase)
}

/// In `otherbot: nofollow, noindex`, the name holds for all the rules after it.
fn forbids_indexing(rules: &str) -> bool {
    const WITH_A_VALUE: [&str; 4] =
        ["max-snippet", "max-image-preview", "max-video-preview", "unavailable_after"];
    let mut is_meant = true;
    rules.to_ascii_lowercase().split(',').any(|mut rule| {
        if let Some((name, rest)) = rule.split_once(':').map(|(name, rest)| (name.trim(), rest))
            && !WITH_A_VALUE.contains(&name)
            && !name.contains(' ')
        {
            (is_meant, rule) = (SEARCH_ENGINES.contains(&name), rest);
        }
        is_meant && matches!(rule.trim(), "noindex" | "none")
    })
}

/// The encoding in a `Content-Type`, or in the first `<meta>` that names one.
fn charset_in(text: &str) -> Option<&'static Encoding> {
    text.to_ascii_lowercase().split("charset").skip(1).find_map(|rest| {
        let name = rest.trim_start().strip_prefix('=')?.trim_start_matches([' ', '"', '\'']);
        Encoding::for_label(name.split([' ', '"', '\'', ';', '>', '/']).next()?.as_bytes())
    })
}

fn text_of<'a>(body: &'a [u8], content_type: &str) -> Cow<'a, str> {
    /// Browsers look this far for a `<meta>`.
    const HEAD: usize = 4096;
    let in_head = || charset_in(&String::from_utf8_lossy(&body[..body.len().min(HEAD)]));
    // Windows-1252 has a character for every byte, so different pages stay different.
    let unnamed = if str::from_utf8(body).is_ok() { UTF_8 } else { WINDOWS_1252 };
    charset_in(content_type).or_else(in_head).unwrap_or(unnamed).decode(body).0
}

/// In a header such as `<https://example.com/a>; rel="canonical", </b.css>; rel=preload`.
fn linked_canonicals(header: &str) -> impl Iterator<Item = String> {
    let links = header.split('<').filter_map(|link| link.split_once('>'));
    links.filter(|(_, rest)| words(rest).any(|it| it == "canonical")).map(|(url, _)| url.into())
}

impl Content {
    pub fn of(response: &Response) -> Content {
        let mut content = Content {
            canonicals: response.headers("link").flat_map(linked_canonicals).collect(),
            is_noindex: response.headers("x-robots-tag").any(forbids_indexing),
            ..Content::default()
        };
        let kind = response.headers("content-type").next().unwrap_or("html").to_ascii_lowercase();
        content.sample = match kind.contains("html") || kind.starts_with("text/plain") {
            true => content
                .read(text_of(&response.body, &kind).as_bytes())
                .into_iter()
                .take(SAMPLE)
                .collect(),
            false => vec![hash(&response.body)],
        };
        content
    }

    /// Returns the hashes of the words that a reader sees.
    fn read(&mut self, html: &[u8]) -> BTreeSet<u32> {
        let mut emitter = DefaultEmitter::default();
        emitter.naively_switch_states(true);
        let (mut is_in_head, mut open, mut seen) = (true, String::new(), BTreeSet::new());
        for token in Tokenizer::new_with_emitter(html, emitter).flatten() {
            match token {
                Token::StartTag(tag) => {
                    open = String::from_utf8_lossy(&tag.name).into_owned();
                    is_in_head &= IN_HEAD.split(' ').any(|name| name == open);
                    self.note(&open, &tag, is_in_head);
                }
                Token::EndTag(_) => open.clear(),
                Token::String(text) => {
                    let text = String::from_utf8_lossy(&text);
                    match &*open {
                        "script" | "style" | "noscript" => {}
                        "title" if is_in_head => {
                            let title = Vec::from_iter(text.split_whitespace()).join(" ");
                            self.title = title.chars().take(MAX_TITLE).collect();
                        }
                        _ => seen.extend(words(&text).map(hash)),
                    }
                }
                _ => {}
            }
        }
        seen
    }

    fn note(&mut self, name: &str, tag: &StartTag<()>, is_in_head: bool) {
        let value = |name: &str| {
            let value = tag.attributes.get(name.as_bytes());
            value.map(|it| String::from_utf8_lossy(it).trim().to_owned()).unwrap_or_default()
        };
        let has = |name, wanted: &str| {
            value(name).split_whitespace().any(|word| word.eq_ignore_ascii_case(wanted))
        };
        match name {
            "link" if is_in_head && has("rel", "canonical") => {
                self.canonicals.insert(value("href"));
            }
            "base" if self.base.is_empty() => self.base = value("href"),
            "meta" if SEARCH_ENGINES.iter().any(|name| has("name", name)) => {
                self.is_noindex |= forbids_indexing(&value("content"))
            }
            "input" => self.has_password_field |= has("type", "password"),
            "script" => self.has_scripts = true,
            _ => {}
        }
    }

    /// Search engines ignore canonicals that contradict each other.
    pub fn canonical(&self) -> Option<&str> {
        self.canonicals.first().filter(|_| self.canonicals.len() == 1).map(|url| &**url)
    }

    pub fn says_not_found(&self) -> bool {
        let title = self.title.replace(" - ", "|");
        title.split(['|', '–', '—', '·']).any(|part| {
            let part = Vec::from_iter(words(part)).join(" ");
            NOT_FOUND.contains(&part.strip_prefix("404 ").unwrap_or(&part))
        })
    }

    pub fn is_shell(&self) -> bool {
        self.has_scripts && self.sample.len() < MAX_SHELL_WORDS
    }

    pub fn is_like(&self, other: &Content, echoed: &[&str]) -> bool {
        self.likeness(other, echoed) != Likeness::Different
    }

    /// The words of `echoed` do not count: an error page may quote the URL that was asked for.
    pub fn likeness(&self, other: &Content, echoed: &[&str]) -> Likeness {
        let echoed = BTreeSet::from_iter(
            echoed.iter().flat_map(|url| Vec::from_iter(words(&readable(url)).map(hash))),
        );
        let title = |page: &Content| {
            Vec::from_iter(words(&page.title).map(hash).filter(|it| !echoed.contains(it)))
        };
        // Both samples are whole up to here.
        let end = [self, other].map(|it| it.sample.get(SAMPLE - 1).copied().unwrap_or(u32::MAX));
        let sample = |page: &Content| {
            let within = page.sample.iter().copied().filter(|&it| it <= end[0].min(end[1]));
            BTreeSet::from_iter(within.filter(|it| !echoed.contains(it)))
        };
        let (own, theirs) = (sample(self), sample(other));
        let (shared, all) = (own.intersection(&theirs).count(), own.union(&theirs).count());
        match title(self) == title(other) {
            true if shared == all => Likeness::Same,
            true if shared as f64 >= MIN_SHARED * all as f64 => Likeness::Near,
            _ => Likeness::Different,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn content(html: &str, headers: &[(&str, &str)]) -> Content {
        let headers = headers.iter().map(|&(name, value)| (name.into(), value.into())).collect();
        Content::of(&Response { status: 200, headers, body: html.into() })
    }

    #[test]
    fn a_canonical_counts_in_the_head_or_a_header_if_it_is_the_only_one() {
        let link = "<LINK REL='Canonical' href=/a?x=1&amp;y=2>";
        let header = [("link", "</s.css>; rel=preload, </b>; rel=\"canonical\"")];
        assert_eq!(
            content(&format!("<title>t</title>{link}"), &[]).canonical(),
            Some("/a?x=1&y=2")
        );
        assert_eq!(content(&format!("<p>{link}"), &header).canonical(), Some("/b"));
        assert_eq!(
            content(&format!("<script>'{link}'</script><!--{link}-->"), &[]).canonical(),
            None
        );
        assert_eq!(content(link, &header).canonical(), None);
    }

    #[test]
    fn pages_in_another_encoding_are_told_apart() {
        let page = |head: &str, text: &str| {
            let body = encoding_rs::WINDOWS_1251
                .encode(&format!("{head}<title>{text}</title>{text}"))
                .0
                .into();
            Content::of(&Response { status: 200, headers: Vec::new(), body })
        };
        let meta = "<meta http-equiv=Content-Type content='text/html; charset=windows-1251'>";
        assert_eq!(page(meta, "Доставка").title, "Доставка");
        for head in [meta, ""] {
            assert!(!page(head, "Доставка").is_like(&page(head, "Контакты"), &[]));
        }
    }

    #[test]
    fn noindex_counts_if_it_is_meant_for_search_engines() {
        assert!(content("<meta name=ROBOTS content='follow, NoIndex'>", &[]).is_noindex);
        assert!(content("", &[("x-robots-tag", "googlebot: noindex")]).is_noindex);
        assert!(!content("", &[("x-robots-tag", "otherbot: nofollow, noindex")]).is_noindex);
        assert!(content("", &[("x-robots-tag", "a: none, googlebot: noindex")]).is_noindex);
        assert!(!content("<meta name=robots content='max-image-preview:none'>", &[]).is_noindex);
    }

    #[test]
    fn an_error_page_is_known_by_its_title_and_an_article_about_one_is_not() {
        let says = |title| content(&format!("<title>{title}</title>"), &[]).says_not_found();
        assert!(["404 Not Found", "Page not found – Shop", "Shop - 404"].into_iter().all(says));
        assert!(!["404 pages that delight", "Error 404: what it means"].into_iter().any(says));
    }
}
