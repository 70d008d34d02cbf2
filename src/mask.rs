//! Hides what looks like a secret, and client addresses, in the reports that get mailed around.

use crate::format::address;

const MASK: &str = "***";
/// Parts of the name of a parameter that holds a secret.
const SECRET_PARTS: [&str; 12] = [
    "token",
    "secret",
    "passw",
    "signature",
    "apikey",
    "api_key",
    "api-key",
    "credential",
    "session",
    "nonce",
    "jwt",
    "email",
];
const SECRET_NAMES: &str =
    "key pwd pass auth authorization sig otp hash hmac reset ticket access_key private_key";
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

/// Whether this reads as a random code rather than as words.
fn is_code(text: &str, min_length: usize) -> bool {
    let class =
        |byte: u8| u8::from(byte.is_ascii_digit()) + 2 * u8::from(byte.is_ascii_uppercase());
    let switches = text
        .as_bytes()
        .windows(2)
        .filter(|w| w.iter().all(u8::is_ascii_alphanumeric) && class(w[0]) != class(w[1]))
        .count();
    let is_hex = text.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-') && switches >= 3;
    let has_digit = text.bytes().any(|byte| byte.is_ascii_digit());
    text.len() >= min_length
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_=+.~".contains(&byte))
        && (is_hex || switches * if has_digit { 4 } else { 2 } >= text.len())
}

fn is_secret(text: &str, min_length: usize) -> bool {
    let is_known = ["eyJ", "sk_live_", "sk_test_", "ghp_", "xoxb-", "AKIA", "AIza"]
        .iter()
        .any(|start| text.starts_with(start));
    let is_mail = text.replace("%40", "@").split_once('@').is_some_and(|(name, host)| {
        !name.is_empty()
            && !host.starts_with(|c: char| c.is_ascii_digit())
            && host.rsplit_once('.').is_some_and(|(_, top)| {
                top.len() >= 2 && top.bytes().all(|b| b.is_ascii_alphabetic())
            })
    });
    is_known && text.len() >= 16 || is_mail || is_code(text, min_length)
}

fn is_secret_param(name: &str, value: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let is_named = SECRET_PARTS.iter().any(|part| name.contains(part))
        || SECRET_NAMES.split(' ').any(|known| known == name);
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
            mask_word(bare, &mut out)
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
                    || address(text.as_bytes()).is_some())
        };
        out.extend([
            &rest[..start],
            if run.split(':').any(is_quad) || is_six(run) { "[address]" } else { run },
        ]);
        rest = after;
    }
    secrets(&(out + rest))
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
        sample("192.0.2.1 2001:db8::1 [25/Dec/2026:08:36:12] ip:192.0.2.9:80"),
        "[address] [address] [25/Dec/2026:08:36:12] ip[address]"
    );
}
