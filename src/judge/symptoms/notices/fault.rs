//! What can be wrong with one URL.

use serde::Serialize;

use crate::judge::proof::Scope;
use crate::judge::proof::demand::Demand;
use crate::judge::proof::links::Referrers;
use crate::judge::symptoms::room::Ranked;
use crate::memory::Use;
use crate::model::Time;
use crate::store::tally::Cell;
use std::cmp::Reverse;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Topic {
    Redirects,
    Pages,
    Sitemap,
    Links,
    Waste,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum NoticeKind {
    RedirectLoop,
    #[serde(rename = "redirect-to-404")]
    RedirectTo404,
    RedirectToHome,
    RedirectChain,
    TemporaryRedirect,
    OtherAddress,
    Draft,
    Forbidden,
    ServerError,
    CrawlerRefused,
    SecretServed,
    SitemapDead,
    SitemapRedirects,
    SitemapNotPreferred,
    SitemapBlocked,
    SitemapLeftOut,
    SitemapNeverCrawled,
    #[serde(rename = "link-to-404")]
    LinkTo404,
    LinkToRedirect,
    LinkTagged,
    MissingFile,
    FilterCombinations,
    SortParameters,
    SessionParameters,
    InternalSearch,
    Calendar,
    RepeatedSegments,
    FrameworkFetches,
    EndlessParameters,
}

impl NoticeKind {
    /// A dead page's own finding says the same.
    pub fn is_echo(self) -> bool {
        self == NoticeKind::LinkTo404
    }

    pub fn topic(self) -> Topic {
        use NoticeKind::*;
        match self {
            RedirectLoop | RedirectTo404 | RedirectToHome | RedirectChain | TemporaryRedirect => {
                Topic::Redirects
            }
            OtherAddress | Draft | Forbidden | ServerError | CrawlerRefused | SecretServed => {
                Topic::Pages
            }
            SitemapDead | SitemapRedirects | SitemapNotPreferred | SitemapBlocked
            | SitemapLeftOut | SitemapNeverCrawled => Topic::Sitemap,
            LinkTo404 | LinkToRedirect | LinkTagged | MissingFile => Topic::Links,
            FilterCombinations | SortParameters | SessionParameters | InternalSearch | Calendar
            | RepeatedSegments | FrameworkFetches | EndlessParameters => Topic::Waste,
        }
    }

    /// Worth a look, but as often as not there is nothing to mend.
    pub fn is_informational(self) -> bool {
        matches!(self, NoticeKind::SitemapLeftOut | NoticeKind::SitemapNeverCrawled)
    }
}

#[derive(Debug, Clone)]
pub struct Fault {
    pub site: usize,
    pub kind: NoticeKind,
    pub url: String,
    pub hits: u64,
    pub detail: Option<String>,
    /// If there are any, it counts only if one of them is a live page.
    pub referrers: Referrers,
    pub demand: Demand,
    /// When it began, if the URL was seen to work before.
    pub since: Option<Time>,
}

impl Fault {
    /// The one that these cells show.
    pub fn of<'a>(
        kind: NoticeKind,
        url: &str,
        cells: impl Iterator<Item = &'a Cell> + Clone,
        site: usize,
        scope: &Scope,
    ) -> Fault {
        let demand = Demand::of(cells.clone(), &scope.sites.all[site], scope);
        Fault { demand, ..Fault::new(site, kind, url, cells.map(|cell| cell.hits).sum()) }
    }

    pub fn new(site: usize, kind: NoticeKind, url: &str, hits: u64) -> Fault {
        let (url, referrers, demand) = (url.to_owned(), Referrers::default(), Demand::default());
        Fault { site, kind, url, hits, detail: None, referrers, demand, since: None }
    }
}

impl Ranked for Fault {
    const USE: Use = Use::Notices;

    fn rank(&self) -> impl Ord {
        (self.kind.is_informational(), Reverse(self.hits), self.site, self.kind, &self.url)
    }
}
