//! Hides what looks like a secret, and client addresses, in the reports that get mailed around.

use super::codes::{is_secret, may_name_a_secret, names_a_secret};
use super::stored::without_secrets;
use crate::model::ip_address;

const MASK: &str = "***";
/// Parts of a path segment after which a code is a secret.
const SECRET_FOLDERS: [&str; 13] = [
    "reset",
    "token",
    "verif",
    "confirm",
    "activat",
    "invit",
    "unsubscribe",
    "magic",
    "password",
    "recover",
    "secret",
    "hook",
    "key",
];

const FILES: [&str; 9] =
    [".css", ".js", ".png", ".jpg", ".jpeg", ".webp", ".gif", ".svg", ".woff2"];

fn is_secret_param(name: &str, value: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let is_named = names_a_secret(&name) || may_name_a_secret(&name);
    !matches!(value, "" | "*")
        && (is_named
            || is_secret(
                value,
                if name.ends_with("code") || name.ends_with("key") { 8 } else { 20 },
            ))
}

fn mask_word(word: &str, out: &mut String) {
    let mut after_secret_folder = false;
    let (mut rest, mut in_query) = (word, false);
    while !rest.is_empty() {
        let ends =
            if in_query { &['&', ';', '"', '?'][..] } else { &['/', '?', '&', ';', '"', ','] };
        let (piece, after) = rest.split_at(rest.find(ends).unwrap_or(rest.len()));
        let value = piece.trim_end_matches([',', ':', ')', '.']);
        match value.split_once('=').filter(|(_, value)| !value.trim_matches('=').is_empty()) {
            Some((name, value)) if is_secret_param(name, value) => out.extend([name, "=", MASK]),
            Some((name, value))
                if value.contains(['/', '='])
                    && name.len() + 1 < piece.len()
                    && value.starts_with(['/', 'h'])
                    && word.len() < 2000 =>
            {
                // A URL inside a URL, as in `?next=/reset/…`.
                out.extend([name, "="]);
                mask_word(&value.replace('=', "%3D"), out);
            }
            // Builds and uploads name their files by a hash.
            None if FILES.iter().any(|ending| value.ends_with(ending)) => out.push_str(value),
            None if is_secret(value, 28)
                || after_secret_folder
                    && (is_secret(value, 10)
                        || value.len() >= 16 && !value.contains(['-', '%', '_', '.'])) =>
            {
                out.push_str(MASK)
            }
            _ => out.push_str(value),
        }
        out.push_str(&piece[value.len()..]);
        after_secret_folder |=
            SECRET_FOLDERS.iter().any(|part| piece.to_ascii_lowercase().contains(part));
        in_query |= after.starts_with('?');
        out.push_str(after.get(..1).unwrap_or_default());
        rest = after.get(1..).unwrap_or_default();
    }
}

/// Masks the secrets in a URL, or in the URLs of a sentence.
pub fn secrets(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for word in text.split_inclusive(' ') {
        let bare = word.trim_end_matches(' ');
        if bare.contains(['/', '=']) {
            let mut masked = String::new();
            mask_word(bare, &mut masked);
            let safer = without_secrets(masked.as_bytes());
            out.push_str(&safer.as_deref().map_or(masked.as_str().into(), String::from_utf8_lossy));
        } else {
            out.push_str(bare)
        }
        out.push_str(&word[bare.len()..]);
    }
    out
}

/// The same, cut after `most` bytes.
pub fn shortened(text: &str, most: usize) -> String {
    let mut text = secrets(&text[..text.floor_char_boundary(4 * most)]);
    if text.len() > most {
        text.truncate(text.floor_char_boundary(most));
        text.push_str("...");
    }
    text
}

/// A raw log line without its secrets and addresses.
pub fn sample(line: &str) -> String {
    let is_part = |c: char| c.is_ascii_hexdigit() || c == '.' || c == ':';
    let (mut out, mut rest) = (String::new(), line);
    while let Some(start) = rest.find(is_part) {
        let (run, after) = rest[start..]
            .split_at(rest[start..].find(|c| !is_part(c)).unwrap_or(rest.len() - start));
        // Four numbers in a row are hidden wherever they stand, as in `client:192.0.2.1:80`.
        let is_quad = |part: &str| {
            part.matches('.').count() >= 3 && part.bytes().filter(u8::is_ascii_digit).count() >= 4
        };
        let is_six = |text: &str| {
            text.len() > 2
                && (text.contains("::")
                    || text.matches(':').count() >= 7
                    || ip_address(text.as_bytes()).is_some())
        };
        out.extend([
            &rest[..start],
            if run.split(':').any(is_quad) || is_six(run) { "[address]" } else { run },
        ]);
        rest = after;
    }
    without_credentials(&secrets(&(out + rest)))
}

/// Masks what follows words such as `Bearer` or `"password":`, and any long code.
fn without_credentials(line: &str) -> String {
    const MIN_CODE: usize = 20;
    let ends_word = |c: char| " \t\"':,|[]{}\\".contains(c);
    let (mut out, mut is_announced) = (String::new(), false);
    for piece in line.split_inclusive(ends_word) {
        let word = piece.trim_end_matches(ends_word);
        let is_scheme =
            ["bearer", "basic", "cookie"].iter().any(|it| word.to_lowercase().ends_with(it));
        let announces = is_scheme || !word.contains(['/', '=']) && names_a_secret(word);
        let is_hidden = !word.is_empty() && !is_scheme && is_announced || is_secret(word, MIN_CODE);
        out.extend([if is_hidden { MASK } else { word }, &piece[word.len()..]]);
        is_announced = if word.is_empty() { is_announced } else { announces };
    }
    out
}

#[test]
fn secrets_are_hidden_and_slugs_are_not() {
    for (text, masked) in [
        ("/reset?token=abc&lang=de", "/reset?token=***&lang=de"),
        ("linked from /password-reset/9f8a7b6c5d4e, /b", "linked from /password-reset/***, /b"),
        ("/d/1BxiMVs0XRA5nFMdKvBdBZjgmUUqptlbs74OgvE2upms/edit", "/d/***/edit"),
        ("/cb?code=4f9Az81k&to=jo%40example.com", "/cb?code=***&to=***"),
        ("/login?next=/reset/9f8a7b6c5d4e", "/login?next=/reset/***"),
    ] {
        assert_eq!(secrets(text), masked);
    }
    for text in [
        "/2021/02/11/Rust-1.50.0.html?page=2&gclid=*",
        "/blog/how-to-reset/your-windows-11-password-in-5-steps",
        "/api/TransportMasterNodeOperationAction.html",
        "/img/logo@2x.png?code=de",
    ] {
        assert_eq!(secrets(text), text);
    }
    assert_eq!(
        sample(r#"Authorization: Bearer abc {"password": "hunter2", "a": 1}"#),
        r#"Authorization: Bearer *** {"password": "***", "a": 1}"#
    );
    assert_eq!(
        sample("192.0.2.1 2001:db8::1 [25/Dec/2026:08:36:12] ip:192.0.2.9:80"),
        "[address] [address] [25/Dec/2026:08:36:12] ip[address]"
    );
}
