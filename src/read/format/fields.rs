//! From the fields that a layout found to a `Request`.

use jiff::tz::TimeZone;
use percent_encoding::{AsciiSet, CONTROLS, percent_encode};

use super::escapes::{Escapes, unescape};
use super::kinds::{is_address, is_agent, is_host, is_missing, is_token, is_url};
use super::time::{Stamp, digits};
use super::{prefix::prefix, split};
use crate::model::{Request, Skip, Spacing};
use crate::read::roles::{ROLES, Role};
use crate::url::normalize::escapes::escape_at;
use crate::url::normalize::parts::split_absolute;

/// What cannot have been sent raw, if a path that may be decoded holds it.
const UNSENDABLE: &AsciiSet = &CONTROLS.add(b' ');
/// The same for a path that is known to be decoded.
const DECODED: &AsciiSet = &UNSENDABLE.add(b'%').add(b'?').add(b'#');

/// The habits of a log's writer.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Dialect {
    #[default]
    Plain,
    /// W3C logs write `+` for a space.
    W3c,
    /// Percent-encodes every field once more.
    CloudFront,
    /// Leaves out a path's first slash, and percent-encodes spaces.
    Akamai,
    /// Puts the host, and mostly the scheme, before a target that came without.
    Balancer,
    /// nginx writes `$uri$is_args$args` with a `-` where there is no query.
    Dashed,
}

/// The raw fields of one line.
#[derive(Debug, Clone, Copy, Default)]
pub struct Fields<'a> {
    values: [&'a [u8]; ROLES],
    pub stamp: Stamp,
    pub escapes: Escapes,
    pub dialect: Dialect,
    /// See `Request::resolved`.
    pub resolved: bool,
    /// Fluentd calls the client `host`, after Apache's `%h`.
    pub host_may_be_client: bool,
}

/// Room for the fields that need rewriting, reused from line to line.
#[derive(Debug, Default)]
pub struct Scratch {
    request: Vec<u8>,
    query: Vec<u8>,
    target: Vec<u8>,
    referrer: Vec<u8>,
    agent: Vec<u8>,
    location: Vec<u8>,
}

/// A status has three digits. Front ends write `-`, `0` or `000` when they sent no answer.
#[inline]
pub fn fits_status(text: &[u8]) -> bool {
    matches!(text, [b'0'..=b'9', b'0'..=b'9', b'0'..=b'9'] | b"" | b"-" | b"0" | b"-1")
}

#[inline(always)]
pub fn status(text: &[u8]) -> Option<u16> {
    if let [a @ b'1'..=b'9', b @ b'0'..=b'9', c @ b'0'..=b'9'] = *text {
        return Some([a, b, c].iter().fold(0, |sum, digit| 10 * sum + u16::from(digit - b'0')));
    }
    digits(text).filter(|code| (100..1000).contains(code)).map(|code| code as u16)
}

/// As `digits`, with hardly a branch on how long the number is.
#[inline(always)]
fn size(text: &[u8]) -> Option<u64> {
    const ZEROS: u64 = u64::from_ne_bytes([b'0'; 8]);
    let (Some(first), Some(last), ..=8) = (text.first_chunk(), text.last_chunk(), text.len())
    else {
        return digits(text);
    };
    let unused = 64 - 8 * text.len();
    let ends = u64::from(u32::from_le_bytes(*first)) << unused
        | u64::from(u32::from_le_bytes(*last)) << 32;
    let word = (ends ^ ZEROS) & u64::MAX << unused;
    // Neighbours are joined into pairs, then fours, then all eight.
    let pairs = word.wrapping_mul(1 + (10 << 8)) >> 8 & 0x00FF_00FF_00FF_00FF;
    let fours = pairs.wrapping_mul(1 + (100 << 16)) >> 16 & 0x0000_FFFF_0000_FFFF;
    let is_number = (word | word.wrapping_add(0x0606_0606_0606_0606)) & 0xF0F0_F0F0_F0F0_F0F0 == 0;
    is_number.then_some(fours.wrapping_mul(1 + (10_000 << 32)) >> 32)
}

impl<'a> Fields<'a> {
    #[inline]
    pub fn set(&mut self, role: Role, value: &'a [u8]) {
        self.values[role as usize] = value;
    }

    /// Whether the line has this field, if only as `-`.
    pub fn has(&self, role: Role) -> bool {
        !self.values[role as usize].is_empty()
    }

    /// Empty if the log has `-` or nothing.
    #[inline(always)]
    pub fn get(&self, role: Role) -> &'a [u8] {
        let value = self.values[role as usize];
        if is_missing(value) { b"" } else { value }
    }

    #[inline(always)]
    pub fn finish<'r>(
        &self,
        zone: Option<&TimeZone>,
        scratch: &'r mut Scratch,
    ) -> Result<Request<'r>, Skip>
    where
        'a: 'r,
    {
        let Scratch { request, query, target, referrer, agent, location } = scratch;
        let (mut host, mut client) = (self.get(Role::Host), self.get(Role::Client));
        let mut https = None;
        if self.host_may_be_client && !self.has(Role::Client) && is_address(host) {
            (host, client) = (b"", host);
        }
        if let prefix @ [_, ..] = self.get(Role::Prefix) {
            let found = self::prefix(prefix);
            https = found.https;
            host = if host.is_empty() { found.host } else { host };
            client = if found.client.is_empty() { client } else { found.client };
        }
        if let source @ [_, ..] = self.get(Role::Source) {
            check_source(source)?;
        }
        let (role, text) = self.target().ok_or(Skip::NoRequest)?;
        let text = unescape(text, self.escapes, request);
        let (method, mut target) = match role {
            Role::Request if !text.starts_with(b"/") => {
                request_line(text).ok_or(Skip::NoRequest)?
            }
            _ => {
                let query = unescape(self.get(Role::Query), self.escapes, query);
                (self.method()?, self.join(role, text, query, target))
            }
        };
        let status = status(self.get(Role::Status)).ok_or(Skip::NoStatus)?;
        // In most request lines a host is the client's doing: it is looking for a proxy.
        if !target.starts_with(b"/") && (role != Role::Request || self.dialect == Dialect::Balancer)
        {
            if let Some(url) = split_absolute(target) {
                (host, https) = (url.authority, Some(url.https));
                target = if url.target.is_empty() { b"/" } else { url.target };
            } else if let Some(parts) = split_host(target) {
                (host, target) = parts;
            }
        }
        if self.dialect == Dialect::Dashed {
            target = without_dash(target).unwrap_or(target);
        }
        let (mut from, mut by) = (self.get(Role::Referrer), self.get(Role::Agent));
        if !matches!(from, [] | [b'h', ..]) && are_swapped(from, by) {
            (from, by) = (by, from);
        }
        Ok(Request {
            time: self.stamp.resolve(zone),
            site: self.get(Role::Site),
            host,
            https: https.or(self.https(host)),
            client: if client.is_empty() { self.get(Role::Forwarded) } else { client },
            forwarded: self.get(Role::Forwarded),
            method,
            target,
            status,
            bytes: size(self.get(Role::Bytes)),
            referrer: self.referrer(from, referrer),
            agent: unescape(by, self.escapes, agent),
            spacing: match self.dialect {
                Dialect::W3c => Spacing::Plus,
                Dialect::CloudFront | Dialect::Akamai => Spacing::Percent,
                Dialect::Plain | Dialect::Balancer | Dialect::Dashed => Spacing::Plain,
            },
            location: unescape(self.get(Role::Location), self.escapes, location),
            filtered: status == 404
                && digits(self.get(Role::Substatus)).is_some_and(|code| code != 0),
            resolved: self.resolved && !matches!(role, Role::Request | Role::Target),
        })
    }

    /// The field that says most about what was asked for.
    #[inline(always)]
    fn target(&self) -> Option<(Role, &'a [u8])> {
        if let request @ [_, ..] = self.get(Role::Request) {
            return Some((Role::Request, request));
        }
        let roles = [Role::Target, Role::PathAndQuery, Role::Path, Role::LoosePath];
        let found =
            roles.into_iter().map(|role| (role, self.get(role))).find(|(_, text)| !text.is_empty());
        found.or((self.dialect == Dialect::Akamai).then_some((Role::LoosePath, b"/")))
    }

    #[inline(always)]
    fn referrer<'r>(&self, logged: &'r [u8], room: &'r mut Vec<u8>) -> &'r [u8] {
        if self.dialect != Dialect::CloudFront || split::find(b'%', logged).is_none() {
            return unescape(logged, self.escapes, room);
        }
        room.clear();
        room.extend_from_slice(unescape(logged, self.escapes, &mut Vec::new()));
        undo_cloudfront(room);
        room
    }

    /// Empty if the log has no column for it.
    fn method(&self) -> Result<&'a [u8], Skip> {
        let method = self.values[Role::Method as usize];
        if matches!(method, b"GET" | b"") || is_token(method) {
            Ok(method)
        } else {
            Err(Skip::NoRequest)
        }
    }

    #[inline(always)]
    fn https(&self, host: &[u8]) -> Option<bool> {
        match self.get(Role::Scheme) {
            b"https" | b"HTTPS" | b"h2" => Some(true),
            b"http" | b"HTTP" => Some(false),
            _ => scheme_of_port(host, self.get(Role::Port)),
        }
    }

    /// The target as it was most likely sent, from a path and a query.
    #[inline(always)]
    fn join<'r>(
        &self,
        role: Role,
        path: &'r [u8],
        query: &'r [u8],
        out: &'r mut Vec<u8>,
    ) -> &'r [u8] {
        if role == Role::Target && query.is_empty() && self.dialect == Dialect::Plain {
            return path;
        }
        let (path, query) = match split::find(b'?', path).filter(|_| role != Role::Path) {
            Some(at) => path.split_at(at),
            None => (path, query),
        };
        let lacks_slash = self.dialect == Dialect::Akamai && !path.starts_with(b"/");
        if query.is_empty() && !lacks_slash && !crate::simd::strays(b'&', b'~', [b'?'], path) {
            return path;
        }
        out.clear();
        out.extend(lacks_slash.then_some(b'/'));
        match role {
            Role::Path | Role::PathAndQuery => {
                percent_encode(path, DECODED).for_each(|p| out.extend(p.bytes()))
            }
            Role::LoosePath => percent_encode(path, UNSENDABLE).for_each(|p| out.extend(p.bytes())),
            _ => out.extend_from_slice(path),
        }
        let query = if self.dialect == Dialect::W3c { without_azure_id(query) } else { query };
        if !query.is_empty() && !query.starts_with(b"?") {
            out.push(b'?');
        }
        out.extend_from_slice(query);
        if self.dialect == Dialect::CloudFront {
            undo_cloudfront(out);
        }
        out
    }
}

/// A server's format may have been changed in the middle of a log, and both columns are quoted text.
#[cold]
fn are_swapped(referrer: &[u8], agent: &[u8]) -> bool {
    is_agent(referrer)
        && split_host(referrer).is_none()
        && !split::word(referrer).0.contains(&b':')
        && (agent.is_empty() || is_url(agent))
}

/// Caddy logs a failed request once more as an error, and Cloudflare logs its own requests too.
fn check_source(source: &[u8]) -> Result<(), Skip> {
    const OF_CLOUDFLARE: &str = "purge alwaysOnline healthcheck edgeWorkerFetch edgeWorkerCacheAPI \
        edgeWorkerKV imageResizing sslDetector earlyHintsCache";
    match source {
        _ if source.starts_with(b"http.log.error") || source.starts_with(b"http.handlers.") => {
            Err(Skip::ErrorLog)
        }
        _ if OF_CLOUDFLARE.split(' ').any(|own| own.as_bytes() == source) => Err(Skip::Subrequest),
        _ => Ok(()),
    }
}

/// Whether the port, on its own or after the host, is that of https or of http.
#[inline(always)]
pub fn scheme_of_port(host: &[u8], port: &[u8]) -> Option<bool> {
    match (host, port) {
        (_, b"443") | ([.., b':', b'4', b'4', b'3'], _) => Some(true),
        (_, b"80") | ([.., b':', b'8', b'0'], _) => Some(false),
        _ => None,
    }
}

/// The two parts of `example.com/a`.
pub fn split_host(target: &[u8]) -> Option<(&[u8], &[u8])> {
    Some(target.split_at(split::find(b'/', target)?)).filter(|(host, _)| is_host(host))
}

/// `/a` for `/a-` and `/a?-`.
pub fn without_dash(target: &[u8]) -> Option<&[u8]> {
    let path = target.strip_suffix(b"?-").or(target.strip_suffix(b"-"))?;
    (!path.contains(&b'?')).then_some(path)
}

/// Takes off CloudFront's own encoding: `%2520` to `%20`, and `%7E` to `~`. What a client cannot
/// have sent raw stays encoded.
fn undo_cloudfront(text: &mut Vec<u8>) {
    let Some(first) = split::find(b'%', text) else { return };
    let (mut read, mut written) = (first, first);
    while read < text.len() {
        let decoded = match escape_at(&text[read..]) {
            Some(b'%') => text
                .get(read + 3..read + 5)
                .filter(|hex| hex.iter().all(u8::is_ascii_hexdigit))
                .map(|_| b'%'),
            byte => byte.filter(|byte| b"~'[]{}|^`".contains(byte)),
        };
        text[written] = decoded.unwrap_or(text[read]);
        (read, written) = (read + if decoded.is_some() { 3 } else { 1 }, written + 1);
    }
    text.truncate(written);
}

/// The method and the target of `GET /a HTTP/1.1`. The target may hold spaces, and the protocol
/// may be missing.
#[inline(always)]
pub fn request_line(text: &[u8]) -> Option<(&[u8], &[u8])> {
    if let Some(rest) = text.strip_prefix(b"GET ")
        && let Some((target, protocol)) = rest.split_last_chunk::<9>()
        && protocol.starts_with(b" HTTP/")
        && protocol[7] == b'.'
        && target.starts_with(b"/")
        && !target.ends_with(b" ")
    {
        return Some((b"GET", target));
    }
    unusual_request_line(text)
}

fn unusual_request_line(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let (method, rest) = split::word(text);
    let protocol = memchr::memrchr(b' ', rest).filter(|&at| rest[at..].starts_with(b" HTTP/"));
    let target = rest[..protocol.unwrap_or(rest.len())].trim_ascii();
    let is_target =
        protocol.is_some() || target.starts_with(b"/") || split_absolute(target).is_some();
    (is_token(method) && is_target && !target.is_empty()).then_some((method, target))
}

/// Azure appends a parameter of its own, which would make every request a new form.
#[inline]
fn without_azure_id(query: &[u8]) -> &[u8] {
    const NAME: &[u8] = b"X-ARR-LOG-ID=";
    if query.len() < NAME.len() {
        return query;
    }
    let start = memchr::memrchr(b'&', query).map_or(0, |at| at + 1);
    if query[start..].starts_with(NAME) { &query[..start.saturating_sub(1)] } else { query }
}

#[test]
fn sizes_of_every_length_are_read() {
    for text in
        ["", "7", "902", "4096", "65535", "1234567", "99999999", "123456789", "12a45", "-1234"]
    {
        assert_eq!(size(text.as_bytes()), text.parse().ok(), "{text}");
    }
}
