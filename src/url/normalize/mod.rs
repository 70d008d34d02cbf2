//! The one normalizer: a URL to its canonical form, and what differed.
//!
//! Logs, sitemaps, mapping tables and library users all come through here, so that they agree
//! on what one page is.

mod difference;
pub mod escapes;
mod key;
mod names;
pub mod parts;
mod policy;
mod rules;
mod run;
#[cfg(test)]
mod tests;

use std::fmt;
use std::hash::{Hash, Hasher};

pub use difference::{Difference, Differences};
pub use key::KeyRoom;
pub use policy::{Case, PathRule, Policy, TrailingSlash, Www};
pub use rules::{Masking, Rules, globs};
pub use run::{merge_slashes, param_name, resolve_dots};

use crate::error::{ErrorKind, Result};

/// Maps every form of a page to one canonical form.
///
/// It accepts any bytes, does not depend on the locale, and leaves its own output unchanged.
///
/// ```
/// use slugwatch::{Difference, Normalizer};
///
/// let canonical = Normalizer::default().normalize("/Books/Dune/?utm_source=x&id=4");
/// assert_eq!(canonical.as_str(), "/books/dune?id=4");
/// assert!(canonical.differences().any(|d| d == Difference::TrackingParam));
/// ```
#[derive(Debug, Clone, Default)]
pub struct Normalizer {
    pub(crate) rules: Rules,
}

impl Normalizer {
    /// A normalizer that follows `policy`. Fails if one of its globs is malformed.
    pub fn new(policy: Policy) -> Result<Normalizer> {
        let rules = Rules::new(policy).map_err(|error| error.of_kind(ErrorKind::InvalidOption))?;
        Ok(Normalizer { rules })
    }

    /// The canonical form of a request target (`/a?b`) or of an `http` or `https` URL.
    pub fn normalize(&self, url: impl AsRef<[u8]>) -> Canonical {
        self.rules.normalize(url.as_ref())
    }
}

/// The canonical form of a URL.
///
/// This is a key for grouping. It need not be the form that the site serves. Two are equal if
/// their forms are, whatever had to change.
#[derive(Debug, Clone)]
pub struct Canonical {
    url: String,
    target_at: usize,
    differences: Differences,
}

impl Canonical {
    /// The whole form. It has a scheme and a host if the input had.
    pub fn as_str(&self) -> &str {
        &self.url
    }

    /// The path and the query.
    pub fn target(&self) -> &str {
        &self.url[self.target_at..]
    }

    /// What had to change. A dropped fragment and the case of hex digits do not count.
    pub fn differences(&self) -> impl Iterator<Item = Difference> + use<> {
        self.differences.iter()
    }
}

impl PartialEq for Canonical {
    fn eq(&self, other: &Canonical) -> bool {
        self.url == other.url
    }
}

impl Eq for Canonical {}

impl Hash for Canonical {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.url.hash(state);
    }
}

impl fmt::Display for Canonical {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.url)
    }
}

/// A URL as the tally knows it: who serves it, and the target as it would be requested.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Address {
    /// Empty for a bare target.
    pub host: String,
    pub https: Option<bool>,
    /// Starts with `/`, has upper-case hex and no fragment.
    pub target: String,
}

impl Address {
    pub fn parse(url: &[u8]) -> Address {
        let url = &url[..memchr::memchr(b'#', url).unwrap_or(url.len())];
        let absolute = parts::split_absolute(url);
        let mut target = escapes::spell(absolute.map_or(url, |url| url.target));
        if !target.starts_with('/') {
            target.insert(0, '/');
        }
        Address {
            host: absolute.map(|url| parts::host_name(url.authority)).unwrap_or_default(),
            https: absolute.map(|url| url.https),
            target,
        }
    }
}

impl Rules {
    pub fn normalize(&self, url: &[u8]) -> Canonical {
        let address = Address::parse(url);
        let (target, mut differences) = self.key(&address.target);
        let Some(absolute) = parts::split_absolute(url) else {
            return Canonical { url: target.into_owned(), target_at: 0, differences };
        };
        let site = self.site(&address.host);
        let host = match self.policy.www {
            Some(Www::Remove) => site.to_owned(),
            Some(Www::Add) if site.contains('.') && site.parse::<std::net::IpAddr>().is_err() => {
                format!("www.{site}")
            }
            _ => address.host.clone(),
        };
        let https = absolute.https || self.policy.https;
        differences.set(Difference::Host, host != address.host);
        differences.set(Difference::Scheme, https != absolute.https);
        let default_port = |https| if https { 443 } else { 80 };
        let port = (absolute.authority.iter().rposition(|&byte| byte == b':'))
            .and_then(|at| str::from_utf8(&absolute.authority[at + 1..]).ok()?.parse::<u16>().ok())
            .filter(|_| !host.starts_with('[') || host.ends_with(']'))
            .filter(|&port| port != default_port(absolute.https) && port != default_port(https))
            .map(|port| format!(":{port}"))
            .unwrap_or_default();
        let origin = format!("{}://{host}{port}", if https { "https" } else { "http" });
        Canonical { target_at: origin.len(), url: origin + &target, differences }
    }

    /// The site that a lower-case host belongs to.
    pub fn site<'a>(&self, host: &'a str) -> &'a str {
        let mut site = host;
        while let Some(rest) =
            site.strip_prefix("www.").filter(|_| self.policy.www != Some(Www::Keep))
        {
            site = rest;
        }
        site
    }

    /// How two targets of one page differ: the steps without which they would stay apart.
    pub fn compare(&self, one: &str, other: &str) -> Differences {
        let mut differs = Differences::default();
        if one == other {
            return differs;
        }
        for step in self.key(one).1.union(self.key(other).1).iter() {
            let apart = if step == Difference::Encoding {
                // The other steps cannot see through escapes without this one.
                !escapes::faults(one).eq(escapes::faults(other))
            } else {
                let steps = self.steps.minus(Differences::of(&[step]));
                self.run(one, steps).0 != self.run(other, steps).0
            };
            differs.set(step, apart);
        }
        if differs.has(Difference::IndexFile) {
            // The slash before an index file is part of that difference.
            differs.set(Difference::TrailingSlash, false);
        }
        if differs.is_empty() && one != other {
            // Only the place of a dropped parameter is left.
            differs.set(Difference::ParamOrder, true);
        }
        differs
    }
}
