//! Which names and values stand for a secret.

/// Parts of a name whose value is always a secret.
const SECRET_PARTS: &str =
    "token secret passw passphrase passcode signature apikey api_key api-key credential jwt";
const SECRET_NAMES: &str = "pw pwd pass otp authorization access_key private_key";
/// Names whose value is a secret on some sites, and selects the page on others.
const DOUBTFUL_PARTS: &str = "session nonce email";
const DOUBTFUL_NAMES: &str = "key auth sig hash hmac reset ticket";
/// How the keys of some well-known services start.
pub const KEY_STARTS: [&str; 7] = ["eyJ", "sk_live_", "sk_test_", "ghp_", "xoxb-", "AKIA", "AIza"];

fn is_listed(name: &str, parts: &str, names: &str) -> bool {
    let name = name.to_ascii_lowercase();
    parts.split(' ').any(|part| name.contains(part)) || names.split(' ').any(|known| known == name)
}

pub fn names_a_secret(name: &str) -> bool {
    is_listed(name, SECRET_PARTS, SECRET_NAMES)
}

pub fn may_name_a_secret(name: &str) -> bool {
    is_listed(name, DOUBTFUL_PARTS, DOUBTFUL_NAMES)
}

pub fn is_known_key(text: &str) -> bool {
    const MIN_LENGTH: usize = 16;
    text.len() >= MIN_LENGTH && KEY_STARTS.iter().any(|start| text.starts_with(start))
}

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

pub fn is_secret(text: &str, min_length: usize) -> bool {
    let is_mail = text.replace("%40", "@").split_once('@').is_some_and(|(name, host)| {
        !name.is_empty()
            && !host.starts_with(|c: char| c.is_ascii_digit())
            && host.rsplit_once('.').is_some_and(|(_, top)| {
                top.len() >= 2 && top.bytes().all(|b| b.is_ascii_alphabetic())
            })
    });
    is_known_key(text) || is_mail || is_code(text, min_length)
}
