//! Takes the secrets out of a URL before it is stored.
//!
//! URLs that differ only in a masked value become one, so this masks only what selects no page.

use std::sync::LazyLock;

use aho_corasick::packed::Searcher;
use memchr::memchr;
use percent_encoding::percent_decode_str;

use super::codes::{KEY_STARTS, is_known_key, is_secret, may_name_a_secret, names_a_secret};
use crate::url::normalize::escapes::to_text;
use crate::url::normalize::parts::split_absolute;

/// What stands for a parameter's value, as for that of a dropped one, and for a path's segment.
const VALUE: &str = "*";
const SEGMENT: &str = "***";
/// A code is a secret in the folders whose name has one of these words.
const SECRET_FOLDERS: &str = "reset token verify verification confirm confirmation activate \
    activation invite invitation unsubscribe password recover webhook webhooks";
/// A shorter code may be a product's.
const MIN_CODE: usize = 16;
/// URLs inside URLs are searched to this depth.
const MAX_DEPTH: usize = 4;

/// Every URL with a secret has an `@` or one of these, in some letter case.
const HINTS: &str = "token secret pass sig= sig%3 signa key= key%3 key%2 credential jwt pw= pw%3 \
    pw%2 pwd otp auth session nonce email hash hmac reset ticket code= verif confirm activat invit \
    unsubscr recover webhook %40";

/// It spares nearly all URLs a closer look. `None` on a CPU without vector instructions.
static FINDER: LazyLock<Option<Searcher>> = LazyLock::new(|| {
    Searcher::new(
        HINTS.split(' ').chain(KEY_STARTS).map(|hint| Vec::from_iter(hint.bytes().map(fold))),
    )
});

/// Whether a value of this URL was masked, so that it is no longer one that anybody asked for.
pub fn is_masked(url: &str) -> bool {
    url.contains("=*") || url.contains("/***")
}

#[inline]
fn has_hint(text: &[u8]) -> bool {
    /// The finder is slow on less, and the compiler folds the case of a whole block at once.
    const BLOCK: usize = 64;
    const USUAL: usize = 256;
    let (mut usual, mut long) = ([0; USUAL], Vec::new());
    let length = (text.len() + 1).next_multiple_of(BLOCK);
    let folded = usual.get_mut(..length).unwrap_or_else(|| {
        long.resize(length, 0);
        &mut long
    });
    folded[..text.len()].copy_from_slice(text);
    folded.as_chunks_mut::<BLOCK>().0.iter_mut().for_each(|block| *block = block.map(fold));
    memchr(b'@', text).is_some() || FINDER.as_ref().is_none_or(|it| it.find(folded).is_some())
}

/// A letter in lower case. That it changes some other bytes too only makes more hints.
#[inline(always)]
fn fold(byte: u8) -> u8 {
    byte | 0x20
}

/// `None` if it has no secret.
#[inline]
pub fn without_secrets(url: &[u8]) -> Option<Vec<u8>> {
    if !has_hint(url) {
        return None;
    }
    let text = str::from_utf8(url).map_or_else(|_| to_text(url), String::from);
    Some(masked(&text, MAX_DEPTH)).filter(|masked| *masked != text).map(String::into_bytes)
}

fn masked(url: &str, depth: usize) -> String {
    let (mut out, mut rest) = (String::with_capacity(url.len()), url);
    if let Some(parts) = split_absolute(url.as_bytes()) {
        let (origin, target) = url.split_at(url.len() - parts.target.len());
        let (scheme, authority) = origin.split_at(origin.len() - parts.authority.len());
        out.extend([scheme, authority.rsplit('@').next().unwrap_or(authority)]);
        rest = target;
    }
    let (path, parameters) = rest.split_at(rest.find(['?', ';']).unwrap_or(rest.len()));
    let mut is_in_secret_folder = false;
    for piece in path.split_inclusive('/') {
        let segment = piece.trim_end_matches('/');
        let is_code = is_in_secret_folder && !segment.contains('.') && is_secret(segment, MIN_CODE);
        let is_hidden = is_code || is_known_key(segment);
        out.extend([if is_hidden { SEGMENT } else { segment }, &piece[segment.len()..]]);
        is_in_secret_folder |= has_hint(segment.as_bytes()) && is_secret_folder(segment);
    }
    for piece in parameters.split_inclusive(['?', '&', ';']) {
        let pair = piece.trim_end_matches(['?', '&', ';']);
        let suspect = pair.split_once('=').filter(|_| has_hint(pair.as_bytes()));
        match suspect.filter(|(name, value)| is_secret_pair(name, value, depth)) {
            Some((name, _)) => out.extend([name, "=", VALUE, &piece[pair.len()..]]),
            None => out.push_str(piece),
        }
    }
    out
}

fn is_secret_folder(segment: &str) -> bool {
    let mut words = segment.split(['-', '_']);
    words.any(|word| SECRET_FOLDERS.split(' ').any(|known| known.eq_ignore_ascii_case(word)))
}

fn is_secret_pair(name: &str, value: &str, depth: usize) -> bool {
    if value.trim_matches('*').is_empty() {
        return false;
    }
    let is_doubtful = may_name_a_secret(name) || name.eq_ignore_ascii_case("code");
    let value = percent_decode_str(value).decode_utf8_lossy();
    let has_secret_inside = || {
        let is_encoded_again = value.contains('%') && is_secret_pair("", &value, depth - 1);
        is_encoded_again || masked(&value, depth - 1) != value
    };
    names_a_secret(name)
        || is_known_key(&value)
        || is_doubtful && is_secret(&value, MIN_CODE)
        || depth > 0 && has_secret_inside()
}

#[test]
fn a_secret_goes_and_what_selects_a_page_stays() {
    let stored = |url: &str| without_secrets(url.as_bytes()).map(String::from_utf8);
    for (url, expected) in [
        ("/a?user[Password]=x&b=1&pw=y", "/a?user[Password]=*&b=1&pw=*"),
        ("/a?pAsSwOrD=x", "/a?pAsSwOrD=*"),
        ("/a?x=1;accessToken=abc", "/a?x=1;accessToken=*"),
        ("https://bob:hunter2@example.com/a", "https://example.com/a"),
        ("/in?next=%2Fr%3Ftoken%3Dabc&b=1", "/in?next=*&b=1"),
        ("/in?next=%252Fr%253Fpw%253Dabc", "/in?next=*"),
        ("/in?next=https%3A%2F%2Fbob%3Ax%40example.com", "/in?next=*"),
        ("/password-reset/9f8a7b6c5d4e3f2a1b/", "/password-reset/***/"),
        ("/wp-login.php?key=Zx81kQp0aB7mN3vL9cR2", "/wp-login.php?key=*"),
    ] {
        assert_eq!(stored(url), Some(Ok(expected.to_owned())));
        assert_eq!(stored(expected), None);
    }
    for url in [
        "/index.php?key=about&code=AB1234XY",
        "/keyboards/461b75a09fd150ffde9c73b474a6b41d",
        "/blog/reset-your-password/in-five-easy-steps",
        "/in?next=%2Faccount%3Ftab%3Dorders",
    ] {
        assert_eq!(stored(url), None, "{url}");
    }
}
