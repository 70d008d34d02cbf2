//! The ways in which two forms of one page can differ.

use std::fmt;

/// One way in which two forms of a page differ. It displays as its name in reports.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "analyzer", derive(serde::Serialize), serde(rename_all = "kebab-case"))]
#[non_exhaustive]
pub enum Difference {
    /// `/Books` and `/books`.
    Case,
    /// `/books/` and `/books`.
    TrailingSlash,
    /// `/a?utm_source=x` and `/a`.
    TrackingParam,
    /// `/a;jsessionid=9F` and `/a`.
    SessionId,
    /// `/a?b=2&a=1` and `/a?a=1&b=2`.
    ParamOrder,
    /// `/a?page=1`, `/a?` or a parameter that the policy drops, and `/a`.
    DefaultParam,
    /// `/docs/index.html` and `/docs`.
    IndexFile,
    /// `/a//b` and `/a/b`.
    DoubleSlash,
    /// `/a/b/../c` and `/a/c`.
    DotSegment,
    /// `/%61` and `/a`.
    Encoding,
    /// An accent as a combining mark, and composed.
    UnicodeForm,
    /// `www.example.com` and `example.com`.
    Host,
    /// `http` and `https`.
    Scheme,
}

const NAMES: [(Difference, &str); 13] = [
    (Difference::Case, "case"),
    (Difference::TrailingSlash, "trailing-slash"),
    (Difference::TrackingParam, "tracking-param"),
    (Difference::SessionId, "session-id"),
    (Difference::ParamOrder, "param-order"),
    (Difference::DefaultParam, "default-param"),
    (Difference::IndexFile, "index-file"),
    (Difference::DoubleSlash, "double-slash"),
    (Difference::DotSegment, "dot-segment"),
    (Difference::Encoding, "encoding"),
    (Difference::UnicodeForm, "unicode-form"),
    (Difference::Host, "host"),
    (Difference::Scheme, "scheme"),
];

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(NAMES[*self as usize].1)
    }
}

/// A set of differences, or of the normalizer's steps that remove them.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Differences(u16);

impl Differences {
    pub const ALL: Self = Self(u16::MAX);
    /// What labels a visit and leaves the page alone.
    pub const TAGS: Self = Self::of(&[Difference::TrackingParam, Difference::SessionId]);

    pub const fn of(mut list: &[Difference]) -> Self {
        let mut bits = 0;
        while let [first, rest @ ..] = list {
            bits |= 1 << *first as u16;
            list = rest;
        }
        Self(bits)
    }

    pub fn has(self, difference: Difference) -> bool {
        self.0 & 1 << difference as u16 != 0
    }

    pub fn set(&mut self, difference: Difference, present: bool) {
        self.0 = self.0 & !(1 << difference as u16) | u16::from(present) << difference as u16;
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn minus(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn iter(self) -> impl Iterator<Item = Difference> {
        NAMES.into_iter().map(|(difference, _)| difference).filter(move |d| self.has(*d))
    }
}

impl fmt::Display for Differences {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.iter().map(|d| d.to_string()).collect::<Vec<_>>().join(", "))
    }
}

#[cfg(feature = "analyzer")]
impl serde::Serialize for Differences {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}
