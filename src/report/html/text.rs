//! A stranger's text as HTML: masked, legible, escaped, and in reading order.

use std::fmt;

use html_escape::encode_safe;

use crate::report::terminal::legible;
use crate::safe::printable;
use crate::url::mask::shortened;

/// Longer text is cut. A letter of most scripts takes six bytes of a URL.
const MAX_TEXT: usize = 2000;
/// Persian joins the parts of a word with this.
const HALF_SPACE: (&str, &str) = ("%E2%80%8C", "\u{200c}");

#[derive(Debug, Clone, Default)]
pub struct Html(String);

impl askama::filters::HtmlSafe for Html {}

impl fmt::Display for Html {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Html {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// Plain text, with encoded letters as letters.
pub fn shown(text: &str) -> String {
    let text = printable(&legible(&shortened(text, MAX_TEXT)));
    let is_letter = |c: char| c.is_alphabetic() && !c.is_ascii();
    let mut parts = text.split(HALF_SPACE.0);
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |text, part| {
        // Anywhere else it would hide.
        let is_in_word = text.ends_with(is_letter) && part.starts_with(is_letter);
        text + if is_in_word { HALF_SPACE.1 } else { HALF_SPACE.0 } + part
    })
}

/// Each part of a URL runs in its own direction, and the parts from left to right.
fn code(url: &str) -> String {
    let isolate = |part: &str| match part.trim_end_matches(is_delimiter) {
        name if name.is_ascii() => encode_text(part),
        name => format!("<bdi>{}</bdi>{}", encode_text(name), encode_text(&part[name.len()..])),
    };
    format!("<code>{}</code>", url.split_inclusive(is_delimiter).map(isolate).collect::<String>())
}

fn is_delimiter(c: char) -> bool {
    matches!(c, '/' | '?' | '&' | '=')
}

fn encode_text(text: &str) -> String {
    // A slash needs no escape, and URLs have many.
    encode_safe(text).replace("&#x2F;", "/")
}

pub fn url(url: &str) -> Html {
    Html(code(&shown(url)))
}

/// For URLs that differ only in how they are encoded.
pub fn url_as_sent(url: &str) -> Html {
    Html(code(&printable(&shortened(url, MAX_TEXT))))
}

/// A sentence, with the URLs in it set off.
pub fn prose(text: &str) -> Html {
    with_urls(&shown(text))
}

pub fn prose_as_sent(text: &str) -> Html {
    with_urls(&printable(&shortened(text, MAX_TEXT)))
}

/// `None` if there are none.
pub fn some(amount: usize, noun: &str) -> Option<String> {
    (amount > 0).then(|| crate::words::count(amount, noun))
}

fn with_urls(text: &str) -> Html {
    let word = |word: &str| match word.trim_end_matches(['.', ',', ';', ':', ')']) {
        url if url.contains('/') || !url.is_ascii() => code(url) + &word[url.len()..],
        "->" => "→".to_owned(),
        _ => encode_text(word),
    };
    Html(Vec::from_iter(text.split(' ').map(word)).join(" "))
}

#[test]
fn a_half_space_shows_only_inside_a_word() {
    assert_eq!(
        url("/%D9%85%DB%8C%E2%80%8C%D8%B1%D9%88%D8%AF/a%E2%80%8Cb<").0,
        "<code>/<bdi>می\u{200c}رود</bdi>/a%E2%80%8Cb&lt;</code>"
    );
    assert_eq!(prose("See /a, <b>.").0, "See <code>/a</code>, &lt;b&gt;.");
}
