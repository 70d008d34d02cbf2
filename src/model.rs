//! The words that all stages share: a request, its answer, and time.

use std::fmt;
use std::net::IpAddr;

/// Seconds since 1970, UTC.
pub type Seconds = i64;

pub const HOUR: Seconds = 3600;
pub const DAY: Seconds = 24 * HOUR;

/// Only the command line reads the clock.
#[cfg(feature = "cli")]
pub fn now() -> Seconds {
    jiff::Timestamp::now().as_second()
}

/// The number of the UTC day, counted from 1970.
pub fn day(time: Seconds) -> i64 {
    time.div_euclid(DAY)
}

/// One HTTP request, with the log's escapes undone. What the log lacks is empty.
#[derive(Debug, Clone, Copy, Default)]
pub struct Request<'a> {
    pub time: Seconds,
    /// The server's own name for the site, such as `W3SVC1`.
    pub site: &'a [u8],
    /// As logged, possibly with a port.
    pub host: &'a [u8],
    pub https: Option<bool>,
    pub client: &'a [u8],
    /// The addresses that a proxy passed on, as in `X-Forwarded-For`.
    pub forwarded: &'a [u8],
    pub method: &'a [u8],
    pub target: &'a [u8],
    pub status: u16,
    pub bytes: Option<u64>,
    pub referrer: &'a [u8],
    /// Still in its `spacing`: naming a crawler does not need the spaces.
    pub agent: &'a [u8],
    pub spacing: Spacing,
    pub location: &'a [u8],
    /// A 404 from a request filter, which says nothing about the page.
    pub filtered: bool,
    /// The server logged the file it chose, so `/dir/index.html` may have been asked as `/dir/`.
    pub resolved: bool,
}

impl<'a> Request<'a> {
    /// Who asked. Anyone can send a forwarded address, so one is believed only from a proxy on a
    /// private network, and only the last that is not such a proxy's own.
    #[inline(always)]
    pub fn address(&self) -> &'a [u8] {
        if self.forwarded.is_empty() || !is_private(self.client) {
            return self.client;
        }
        let mut hops = self.forwarded.rsplit(|&byte| byte == b',').map(without_spaces);
        hops.clone().find(|hop| !is_private(hop)).or(hops.next_back()).unwrap_or(self.client)
    }
}

/// W3C logs write a space as `+`.
fn without_spaces(hop: &[u8]) -> &[u8] {
    hop.strip_prefix(b"+").unwrap_or(hop).trim_ascii()
}

/// The address in `1.2.3.4:80`, `[::1]:80`, `fe80::1%eth0` or the start of a forwarded-for list.
pub fn ip_address(text: &[u8]) -> Option<IpAddr> {
    let text =
        str::from_utf8(text).ok()?.trim_start_matches('"').split([',', '%', '"', ' ']).next()?;
    let with_port = || text.parse::<std::net::SocketAddr>().ok().map(|socket| socket.ip());
    // HAProxy puts no brackets around an IPv6 address.
    let with_bare_port =
        || text.rsplit_once(':').filter(|it| it.1.parse::<u16>().is_ok())?.0.parse().ok();
    text.parse()
        .ok()
        .or_else(with_port)
        .or_else(with_bare_port)
        .map(|address: IpAddr| address.to_canonical())
}

/// Whether an address, as text, is one that cannot be reached from the internet.
pub fn is_private(address: &[u8]) -> bool {
    let address = address.strip_prefix(b"::ffff:").unwrap_or(address);
    match address {
        [b'1', b'7', b'2', b'.', tens, ones, b'.', ..] => {
            (*b"16"..=*b"31").contains(&[*tens, *ones])
        }
        [b'f', b'c' | b'd', _, _, b':', ..] | b"::1" => true,
        _ => {
            [&b"10."[..], b"127.", b"192.168.", b"unix:"].iter().any(|own| address.starts_with(own))
        }
    }
}

/// How a log writes the spaces in a user agent.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Spacing {
    #[default]
    Plain,
    Plus,
    Percent,
}

/// What a status says about a URL.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Answer {
    Live,
    Gone,
    Temporary,
    Moved,
    Forbidden,
    Other,
}

impl Answer {
    #[inline(always)]
    pub fn of(status: u16) -> Answer {
        // It is asked several times of each request, and no CPU could predict the branches.
        const TABLE: [Answer; 512] = {
            let (mut table, mut status) = ([Answer::Other; 512], 0);
            while status < table.len() {
                table[status] = Answer::by_rule(status as u16);
                status += 1;
            }
            table
        };
        TABLE[usize::from(status).min(TABLE.len() - 1)]
    }

    const fn by_rule(status: u16) -> Answer {
        match status {
            200 | 206 | 304 => Answer::Live,
            // Apache says 300 when it has no such file, but knows of similar names.
            300 | 404 | 410 => Answer::Gone,
            301 | 308 => Answer::Moved,
            302 | 303 | 307 => Answer::Temporary,
            403 => Answer::Forbidden,
            _ => Answer::Other,
        }
    }

    pub fn is_redirect(self) -> bool {
        matches!(self, Answer::Moved | Answer::Temporary)
    }
}

/// The times from `since` up to, but not including, `until`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Window {
    pub since: Seconds,
    pub until: Seconds,
}

impl Default for Window {
    fn default() -> Self {
        Window { since: Seconds::MIN, until: Seconds::MAX }
    }
}

impl Window {
    pub fn in_whole_days(self) -> Window {
        let since = self.since.saturating_sub(self.since.rem_euclid(DAY));
        Window { since, until: self.until.saturating_add((DAY - self.until.rem_euclid(DAY)) % DAY) }
    }

    #[inline]
    pub fn overlaps(self, first: Seconds, last: Seconds) -> bool {
        last >= self.since && first < self.until
    }

    pub fn contains(self, other: Window) -> bool {
        self.since <= other.since && other.until <= self.until
    }
}

/// A time in a report. It displays as RFC 3339.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time(pub Seconds);

impl Time {
    pub fn format(self, pattern: &str) -> String {
        jiff::Timestamp::from_second(self.0).unwrap_or_default().strftime(pattern).to_string()
    }

    /// As people read it: `12 Sep 2026 14:05`.
    pub fn short(self) -> String {
        self.format("%-d %b %Y %H:%M")
    }

    pub fn date(self) -> String {
        self.format("%-d %b %Y")
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.format("%Y-%m-%dT%H:%M:%SZ"))
    }
}

impl serde::Serialize for Time {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// Why a line was not counted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Skip {
    Ambiguous,
    Binary,
    Blank,
    Comment,
    CutShort,
    ErrorLog,
    Malformed,
    NoRequest,
    NoStatus,
    OtherHost,
    OutsideWindow,
    Repeated,
    Subrequest,
    TooLong,
    Unfinished,
}

impl Skip {
    /// Whether the line may have held a request that is now missing from the counts.
    pub fn is_loss(self) -> bool {
        matches!(
            self,
            Skip::Ambiguous | Skip::Binary | Skip::CutShort | Skip::Malformed | Skip::TooLong
        )
    }
}

/// The name under which a plain enum appears in JSON.
pub fn name_of(value: impl serde::Serialize) -> String {
    match serde_json::to_value(value) {
        Ok(serde_json::Value::String(name)) => name,
        _ => String::new(),
    }
}

#[test]
fn a_forwarded_address_is_believed_only_from_a_private_proxy() {
    for (client, forwarded, address) in [
        ("10.0.0.2", "192.0.2.1", "192.0.2.1"),
        ("172.17.0.1", "203.0.113.9, 192.0.2.1, 10.0.0.3", "192.0.2.1"),
        ("172.32.0.1", "192.0.2.1", "172.32.0.1"),
        ("::1", "10.1.1.1", "10.1.1.1"),
    ] {
        let (client, forwarded) = (client.as_bytes(), forwarded.as_bytes());
        assert_eq!(
            Request { client, forwarded, ..Request::default() }.address(),
            address.as_bytes()
        );
    }
}
