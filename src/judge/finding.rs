//! One URL that is not served as it should be, whatever the trouble, and who met that.

use super::proof::demand::{Demand, Witnesses};
use super::proof::links::{OtherSites, OwnLinks};
use super::proof::names::Names;
use super::symptoms::{Check, Confidence, NoticeKind, Topic, TwinKind, Verdict};
use crate::model::Time;
use crate::redirects::rules::Hold;
use crate::url::normalize::Difference;

/// A visit from a search engine or another site is won or lost for good; an own link can be
/// followed again. Each counts as this many hits.
pub const LANDING: u64 = 10;
const OWN_LINK: u64 = 2;

#[derive(Debug, Clone, Default)]
pub struct Finding {
    /// That of its entry in the report's lists. A page's forms share one.
    pub id: String,
    pub site: Option<String>,
    pub trouble: Trouble,
    /// For crawl waste, a pattern for robots.txt.
    pub url: String,
    /// By anybody.
    pub hits: u64,
    pub cost: Cost,
    /// When it broke, if it was seen to work before.
    pub since: Option<Time>,
    /// Somebody has met it lately.
    pub is_current: bool,
    /// Grows when it gets worse, and not merely older: mostly its hits on its worst day.
    pub severity: u64,
    /// Where its visitors should go.
    pub target: Option<String>,
    pub confidence: Option<Confidence>,
    pub detail: Option<String>,
    /// Why it gets no `Disallow` line.
    pub hold: Option<Hold>,
    /// Why a redirect for it is held back, beyond any doubt about its target.
    pub rule_hold: Option<Hold>,
    pub check: Option<Check>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Trouble {
    #[default]
    Outage,
    NotFound(Loss),
    /// A form of a live page is served too, fails, or redirects only for now.
    Form(Difference, Verdict),
    /// A form that only adds tracking or session parameters is crawled, or is not found.
    Tagged(Verdict),
    /// It is served at this scheme and host too, beside its target's.
    OtherOrigin(String),
    Twin(TwinKind),
    Notice(NoticeKind),
}

/// What is known of a page that is not found.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Loss {
    /// Several clients got it before, or it used to redirect.
    pub has_worked: bool,
    /// A script has made its URL by mistake.
    pub is_scrap: bool,
    /// The sitemap has it.
    pub is_listed: bool,
    /// Under how many queries its path was asked for, where those count as one page.
    pub queries: u64,
}

/// What `--fail-on` can name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Deserialize, serde::Serialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Any,
    Variants,
    Duplicate,
    Dead,
    Temporary,
    Tagged,
    Broken,
    Missing,
    Spikes,
    Redirects,
    Pages,
    Sitemap,
    Links,
    Waste,
}

impl Finding {
    pub fn new(id: &str, site: &Option<String>, trouble: Trouble, url: &str) -> Finding {
        let (id, site, url) = (id.to_owned(), site.clone(), url.to_owned());
        Finding { id, site, trouble, url, is_current: true, ..Finding::default() }
    }

    pub fn loss(&self) -> Option<Loss> {
        if let Trouble::NotFound(loss) = self.trouble { Some(loss) } else { None }
    }

    pub fn has_worked(&self) -> bool {
        self.loss().map_or(self.since.is_some(), |loss| loss.has_worked)
    }

    /// Whether more than requests shows that it is a page: it worked, the server has code for it
    /// that fails, or its new place is known.
    pub fn is_real(&self) -> bool {
        self.has_worked()
            || matches!(self.trouble, Trouble::Notice(NoticeKind::ServerError) | Trouble::Tagged(_))
            || self.has_successor()
    }

    pub fn has_successor(&self) -> bool {
        self.loss().is_some() && self.target.is_some()
    }

    /// Whether its URL is a pattern for robots.txt.
    pub fn is_line(&self) -> bool {
        self.is(Kind::Waste)
    }

    /// When it began, if that is known.
    pub fn began(&self) -> Option<Time> {
        self.since.or(self.cost.demand.times().map(|[first, _]| first))
    }

    pub fn is(&self, kind: Kind) -> bool {
        let own = self.kind();
        let is_variant =
            matches!(own, Kind::Duplicate | Kind::Dead | Kind::Temporary | Kind::Tagged);
        kind == Kind::Any || kind == own || kind == Kind::Variants && is_variant
    }

    fn kind(&self) -> Kind {
        match &self.trouble {
            Trouble::Outage => Kind::Pages,
            Trouble::NotFound(_) if self.since.is_some() => Kind::Broken,
            Trouble::NotFound(_) => Kind::Missing,
            Trouble::Form(_, Verdict::Dead) | Trouble::Tagged(Verdict::Dead) => Kind::Dead,
            Trouble::Form(_, Verdict::Temporary) => Kind::Temporary,
            Trouble::Tagged(_) => Kind::Tagged,
            Trouble::Form(..) | Trouble::OtherOrigin(_) | Trouble::Twin(_) => Kind::Duplicate,
            Trouble::Notice(kind) => match kind.topic() {
                Topic::Redirects => Kind::Redirects,
                Topic::Pages => Kind::Pages,
                Topic::Sitemap => Kind::Sitemap,
                Topic::Links => Kind::Links,
                Topic::Waste => Kind::Waste,
            },
        }
    }
}

/// Who met a trouble, and what led them there.
#[derive(Debug, Clone, Default)]
pub struct Cost {
    pub demand: Demand,
    /// The visitors whom a link or a search engine led there.
    pub led: Witnesses,
    /// Hits by the site's own links, and the pages that have them.
    pub linked: u64,
    pub linked_from: Names,
    /// The same for other sites.
    pub referred: u64,
    pub other_sites: Names,
}

impl Cost {
    pub fn of(demand: &Demand, own: &OwnLinks, others: &OtherSites) -> Cost {
        // Scanners claim to come from a search engine that has never heard of the URL, or from a
        // bare host.
        let landers = Some(&demand.landers).filter(|_| demand.crawled > 0);
        let referred = Some(&others.witnesses).filter(|_| others.with_page > 0);
        Cost {
            demand: demand.clone(),
            led: Witnesses::of_all([Some(&own.witnesses), landers, referred].into_iter().flatten()),
            linked: own.hits,
            linked_from: own.pages.clone(),
            referred: others.hits,
            other_sites: others.hosts.clone(),
        }
    }

    pub fn sum<'a>(parts: impl Iterator<Item = &'a Cost> + Clone) -> Cost {
        Cost {
            demand: Demand::of_all(parts.clone().map(|part| &part.demand)),
            led: Witnesses::of_all(parts.clone().map(|part| &part.led)),
            linked: parts.clone().map(|part| part.linked).sum(),
            linked_from: Names::of_all(parts.clone().map(|part| &part.linked_from)),
            referred: parts.clone().map(|part| part.referred).sum(),
            other_sites: Names::of_all(parts.map(|part| &part.other_sites)),
        }
    }

    /// For ranking, in hits. One busy client, such as a monitor, counts for little.
    pub fn weight(&self) -> u64 {
        let Demand { visitors, landings, crawled, .. } = &self.demand;
        visitors.count() + crawled + LANDING * (landings + self.referred) + OWN_LINK * self.linked
    }
}
