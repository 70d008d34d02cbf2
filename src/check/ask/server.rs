//! The one server that may be asked, and the ways in which it may not answer.

use crate::model::Seconds;

pub trait Server: Sync {
    /// One GET, which follows no redirect. `host` replaces the `Host` header, and not the address.
    fn get(&self, target: &str, host: Option<&str>) -> Result<Response, Unreached>;
    /// The same for a sitemap, of which it reads far more.
    fn download(&self, target: &str) -> Result<Response, Unreached>;
    /// How many threads may call `get`.
    fn at_once(&self) -> usize;
    fn now(&self) -> Seconds;
    /// Is told how many more things are planned, and how many more are done.
    fn progress(&self, planned: usize, done: usize);
}

#[derive(Debug, Clone, Default)]
pub struct Response {
    pub status: u16,
    /// The names are in lower case.
    pub headers: Vec<(String, String)>,
    /// Only the start of a long one.
    pub body: Vec<u8>,
}

impl Response {
    /// `None` if it comes from the site, and not from a guard before it.
    pub fn wall(&self) -> Option<Unreached> {
        /// The headers with which Cloudflare, AWS and Vercel mark a challenge.
        const CHALLENGES: [&str; 3] = ["cf-mitigated", "x-amzn-waf-action", "x-vercel-mitigated"];
        let is_challenge = CHALLENGES.iter().any(|name| self.headers(name).next().is_some());
        let login = matches!(self.status, 401 | 407).then_some(Unreached::Login);
        let no_origin =
            matches!(self.status, 520..=526).then_some(Unreached::NoOrigin(self.status));
        is_challenge.then_some(Unreached::Challenge).or(login).or(no_origin)
    }

    pub fn headers<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.headers.iter().filter(move |(own, _)| own == name).map(|(_, value)| &**value)
    }
}

/// Why nothing is known of a URL. None of these says that it is broken.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unreached {
    Timeout,
    Tls(TlsFault, String),
    Connection(String),
    Login,
    Challenge,
    /// Cloudflare's status for a server that gave it no usable answer.
    NoOrigin(u16),
    /// It kept answering with this status.
    Busy(u16),
    /// It wants a pause of so many seconds.
    Pause(u64),
    /// The flag whose limit was reached.
    Limit(&'static str),
    /// It sends the very same URL, or every URL, to this scheme and host.
    OtherOrigin(String),
    /// What the URL looks like.
    LeftOut(&'static str),
    /// It is named as a sitemap, and is missing or is none.
    NoSitemap,
    DryRun,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum TlsFault {
    Protocol,
    Certificate,
    /// The server shows a certificate that is meant for signing others.
    CertificateOfCa,
}

impl Unreached {
    pub fn in_words(&self) -> String {
        match self {
            Unreached::Timeout => "the server did not answer in time".into(),
            Unreached::Tls(_, cause) => format!("TLS failed ({cause})"),
            Unreached::Connection(cause) => format!("the connection failed ({cause})"),
            Unreached::Login => "the server wants a login".into(),
            Unreached::Challenge => "a firewall or a bot challenge is in the way".into(),
            Unreached::NoOrigin(status) => {
                format!("Cloudflare got no answer from the server ({status})")
            }
            Unreached::Busy(status) => format!("the server kept answering {status}"),
            Unreached::Pause(seconds) => {
                format!("the server answered that it needs a pause of {seconds} seconds")
            }
            Unreached::Limit(flag) => format!("the limit of {flag} was reached"),
            Unreached::OtherOrigin(origin) => {
                format!("the server sends its visitors on to {origin}")
            }
            Unreached::LeftOut(kind) => format!("it looks like {kind}"),
            Unreached::NoSitemap => {
                "it is named as a sitemap, and the server has none there".into()
            }
            Unreached::DryRun => "this is a dry run".into(),
        }
    }

    pub fn hint(&self) -> Option<&'static str> {
        Some(match self {
            Unreached::Timeout => "--timeout gives it longer",
            Unreached::Tls(TlsFault::CertificateOfCa, _) => {
                "the server's own certificate is marked as a CA's; make it again with openssl's \
                 -addext basicConstraints=CA:FALSE, and pass it with --ca"
            }
            Unreached::Tls(TlsFault::Protocol, _) => {
                "if the server has no TLS, start the URL with http://"
            }
            Unreached::Tls(TlsFault::Certificate, _) => {
                "check the host name; for a private CA, pass --ca"
            }
            Unreached::Login => "check --user, or send a cookie or a token with --header",
            Unreached::Challenge => {
                "let the agent slugwatch through, or reach the origin with --connect-to"
            }
            Unreached::Busy(_) | Unreached::Pause(_) => "try later, or with a lower --rate",
            Unreached::OtherOrigin(_) => "give that address to --against",
            _ => return None,
        })
    }

    /// The detail of a row.
    pub fn as_detail(&self) -> String {
        let lead = if matches!(self, Unreached::LeftOut(_)) { "not asked" } else { "not reached" };
        format!("{lead}: {}", self.in_words())
    }
}
