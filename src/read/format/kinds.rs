//! What a value looks like.

use crate::model::ip_address;
use crate::url::normalize::parts::{host_of, split_absolute};

pub fn is_address(text: &[u8]) -> bool {
    let may_be =
        text.first().is_some_and(|byte| byte.is_ascii_hexdigit() || b":[\"".contains(byte));
    may_be && ip_address(text).is_some() || text == b"unix:"
}

/// Whether this is a DNS name with a dot, or `localhost`, with any port.
pub fn is_host(text: &[u8]) -> bool {
    let host = host_of(text);
    let top = host.rsplit(|&byte| byte == b'.').next().unwrap_or_default();
    let has_top =
        top.len() >= 2 && (top.iter().all(u8::is_ascii_alphabetic) || top.starts_with(b"xn--"));
    let is_name = |byte: &u8| byte.is_ascii_alphanumeric() || b".-_".contains(byte);
    let is_port = |byte: &u8| byte.is_ascii_digit() || b".:".contains(byte);
    (host == b"localhost" || has_top && top.len() + 1 < host.len())
        && text.starts_with(host)
        && host.iter().all(is_name)
        && text[host.len()..].iter().all(is_port)
}

/// Whether this looks like the name of a server behind a proxy, and not of the site.
pub fn is_upstream(name: &[u8]) -> bool {
    let host = host_of(name);
    let is_private = [".internal", ".local", ".lan", ".svc", ".localdomain"]
        .iter()
        .any(|top| host.ends_with(top.as_bytes()));
    is_private || !matches!(&name[host.len()..], b"" | b"." | b":80" | b":443")
}

pub fn is_url(text: &[u8]) -> bool {
    split_absolute(text).is_some()
}

pub fn is_agent(text: &[u8]) -> bool {
    let versioned = text.windows(2).any(|pair| pair[0] == b'/' && pair[1].is_ascii_digit());
    versioned && text[0].is_ascii_alphabetic() && !is_url(text) && !text.starts_with(b"HTTP/")
}

/// Whether a client could have sent this as a method. Servers log odd ones too.
#[inline]
pub fn is_token(method: &[u8]) -> bool {
    method.first().is_some_and(u8::is_ascii_alphabetic)
        && method.len() <= 32
        && method.iter().all(|&byte| byte.is_ascii_alphabetic() || byte == b'-' || byte == b'_')
}

/// Whether this is a method that everyday clients send, which marks its column.
pub fn is_method(text: &[u8]) -> bool {
    const METHODS: &str = "GET HEAD POST PUT DELETE PATCH OPTIONS CONNECT TRACE PROPFIND PROPPATCH \
        MKCOL COPY MOVE LOCK UNLOCK REPORT SEARCH PURGE PRI DEBUG";
    text.first().is_some_and(u8::is_ascii_uppercase)
        && METHODS.split_ascii_whitespace().any(|method| method.as_bytes() == text)
}

/// Whether servers answer with this code, which a duration or a size only sometimes is.
pub fn is_status(text: &[u8]) -> bool {
    let code = super::time::digits(text).filter(|_| text.len() == 3);
    matches!(
        code,
        Some(100..=103 | 200..=208 | 226 | 300..=308 | 400..=418 | 421..=426 | 428 | 429 | 431 | 444 | 451)
            | Some(494..=499 | 500..=511 | 520..=526)
    )
}

#[inline(always)]
pub fn is_missing(text: &[u8]) -> bool {
    matches!(text, b"" | b"-")
}

/// Whether the line is from the error log of nginx or Apache, which quote requests too.
pub fn is_error_line(line: &[u8]) -> bool {
    let nginx = line.get(4) == Some(&b'/')
        && super::time::written(line).is_some_and(|(_, rest)| {
            let level = super::split::word(rest.trim_ascii_start()).0;
            level.starts_with(b"[") && level.ends_with(b"]") && is_token(&level[1..level.len() - 1])
        });
    let apache = line.starts_with(b"[")
        && line.get(1..5).is_some_and(|day| is_token(&day[..3]) && day[3] == b' ')
        && memchr::memchr(b']', line).is_some_and(|at| line[at..].starts_with(b"] ["));
    nginx || apache
}
