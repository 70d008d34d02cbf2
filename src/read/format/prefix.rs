//! The words before the time in a line of the common or the combined format.

use super::kinds::{is_address, is_host, is_missing, is_upstream};
use super::{split, time};
use crate::url::normalize::parts::split_absolute;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Prefix<'a> {
    pub host: &'a [u8],
    pub https: Option<bool>,
    pub client: &'a [u8],
}

/// Finds the client, and any host, in `[host] client[, proxy…] ident user `.
#[inline(always)]
pub fn prefix(text: &[u8]) -> Prefix<'_> {
    let Some(start) = text.strip_suffix(b" - - ") else { return unusual_prefix(text) };
    // Searched in the whole text, which is long enough to be read in one piece.
    let (first, rest) = start.split_at(split::find(b' ', text).unwrap_or(0).min(start.len()));
    match rest {
        [] if first != b"-" => Prefix { client: first, ..Prefix::default() },
        [b' ', client @ ..]
            if matches!(client, [b'0'..=b'9', ..]) && !client.contains(&b' ') && is_host(first) =>
        {
            Prefix { host: first, https: None, client }
        }
        _ => unusual_prefix(text),
    }
}

fn unusual_prefix(text: &[u8]) -> Prefix<'_> {
    let mut words = text.split(|&byte| byte == b' ').filter(|word| !word.is_empty());
    let mut next = || words.next().unwrap_or_default();
    let mut first = next();
    if time::written(first).is_some() {
        // From `docker logs --timestamps`.
        first = next();
    }
    let [second, third, fourth] = [next(), next(), next()];
    let is_list = first.ends_with(b",") || first.starts_with(b"\"");
    let has_port = first.contains(&b'.') && first.contains(&b':') && !first.starts_with(b"::");
    let (host, client): (&[u8], _) = if is_list {
        (b"", first)
    } else if is_address(first) && !(has_port && is_address(second)) {
        // Shared hosts put the site where the ident would be, or after the user.
        let after_user = third == b"-" && is_host(fourth);
        (
            if is_host(second) {
                second
            } else if after_user {
                fourth
            } else {
                b""
            },
            first,
        )
    } else if is_host(second) && is_address(third) {
        // One of the two names is the machine's.
        (if is_host(first) && !is_upstream(first) { first } else { second }, third)
    } else if is_address(second)
        || !fourth.is_empty() && is_host(first) && (second != b"-" || third == b"-")
    {
        (first, second)
    } else {
        (b"", first)
    };
    let url = split_absolute(host);
    Prefix {
        host: url.map_or_else(|| host_in(host), |url| url.authority),
        https: url.map(|url| url.https),
        client: if is_missing(client) { b"" } else { client },
    }
}

/// The host in the word before the client, where other programs put their own labels too.
fn host_in(word: &[u8]) -> &[u8] {
    if is_host(word) || is_address(word) {
        return word;
    }
    // OpenLiteSpeed's brackets, or the file name that grep puts first.
    let bracketed = word.strip_prefix(b"[\"").and_then(|word| word.strip_suffix(b"\"]"));
    let after_colons = memchr::memchr_iter(b':', word).take(2).map(|at| &word[at + 1..]);
    let is_name = !is_missing(word) && word != b"_" && !word.contains(&b'/');
    let found = bracketed.into_iter().chain(after_colons).find(|rest| is_host(rest));
    found.unwrap_or(if is_name { word } else { b"" })
}

#[test]
fn a_host_is_told_from_a_client_and_a_user() {
    for (text, host, client) in [
        ("crawl.example.net - john doe ", "", "crawl.example.net"),
        ("192.0.2.1 - jo.doe ", "", "192.0.2.1"),
        ("192.0.2.1 192.0.2.2 - - ", "", "192.0.2.1"),
        ("192.0.2.1, 192.0.2.2 - - ", "", "192.0.2.1,"),
        ("example.com:443 fe80::1%eth0 - - ", "example.com:443", "fe80::1%eth0"),
        ("example.com crawl.example.net - - ", "example.com", "crawl.example.net"),
        ("example.com - - - ", "example.com", ""),
        ("intranet 192.0.2.1 - - ", "intranet", "192.0.2.1"),
        ("access.log.1:example.com:443 192.0.2.1 - - ", "example.com:443", "192.0.2.1"),
        ("[pod/web-1/nginx] 192.0.2.1 - - ", "", "192.0.2.1"),
        ("[\"example.com\"] 192.0.2.1 - - ", "example.com", "192.0.2.1"),
        ("web1 example.com 192.0.2.1 - - ", "example.com", "192.0.2.1"),
        ("example.com web1.internal 192.0.2.1 - - ", "example.com", "192.0.2.1"),
        ("192.0.2.1 example.com - ", "example.com", "192.0.2.1"),
    ] {
        assert_eq!(
            prefix(text.as_bytes()),
            Prefix { host: host.as_bytes(), https: None, client: client.as_bytes() }
        );
    }
}
