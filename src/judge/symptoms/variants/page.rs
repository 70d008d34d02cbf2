//! A page with several forms, as a finding.

use std::collections::BTreeMap;

use hashbrown::HashMap;

use crate::judge::proof::demand::Demand;
use crate::judge::proof::links::OwnLinks;
use crate::judge::proof::series::Series;
use crate::url::normalize::{Difference, Differences};

#[derive(Debug, Clone)]
pub struct Variant {
    pub id: String,
    pub site: Option<String>,
    pub key: String,
    pub preferred: String,
    pub reason: String,
    /// False if the choice was close.
    pub decided: bool,
    /// The preferred one first.
    pub forms: Vec<Form>,
}

#[derive(Debug, Clone)]
pub struct Form {
    pub host: Option<String>,
    pub scheme: Option<&'static str>,
    pub url: String,
    pub differs: Differences,
    pub verdict: Verdict,
    /// Whether it is worth acting on.
    pub urgent: bool,
    /// A search engine knows it, or people really use it.
    pub is_noticed: bool,
    pub hits: u64,
    pub statuses: BTreeMap<u16, u64>,
    /// Hits by search crawlers.
    pub crawled: u64,
    pub crawlers: Vec<&'static str>,
    /// Who got the answer that it gives now.
    pub demand: Demand,
    /// Somebody has asked for it lately.
    pub is_current: bool,
    pub own_links: OwnLinks,
    /// It differs in case, and a page that links to it also links to the preferred form.
    pub is_listed_apart: bool,
    pub takes_posts: bool,
    /// Its sizes suggest another page than the preferred form's, but do not prove it.
    pub has_other_size: bool,
    /// Hits by day that were not redirected for good.
    pub daily: Series,
}

impl Form {
    pub fn differs_only_in_query(&self) -> bool {
        is_only_in_query(self.differs, &self.url)
    }
}

/// Scripts and forms write queries in any order, and no index ever sees them.
pub(super) fn is_only_in_query(differs: Differences, url: &str) -> bool {
    let rest = differs.minus(Differences::of(&[Difference::ParamOrder, Difference::DefaultParam]));
    rest.is_empty() || url.contains('?') && rest == Differences::of(&[Difference::Encoding])
}

/// In order of rank.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Preferred,
    Duplicate,
    Dead,
    Temporary,
    Tagged,
    Lookalike,
    Redirected,
    Other,
}

impl Verdict {
    pub fn gets_rule(self) -> bool {
        matches!(self, Verdict::Duplicate | Verdict::Dead)
    }
}

impl Variant {
    pub fn is_urgent(&self) -> bool {
        self.forms.iter().any(|form| form.urgent)
    }
}

/// The form to keep of each page that has several, by site and key.
pub type Preferred<'a> = HashMap<(&'a str, &'a str), &'a str>;

pub fn preferred_forms(variants: &[Variant]) -> Preferred<'_> {
    let pages = variants.iter();
    pages
        .map(|page| ((page.site.as_deref().unwrap_or_default(), &*page.key), &*page.preferred))
        .collect()
}
