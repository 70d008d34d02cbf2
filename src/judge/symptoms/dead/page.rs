//! A dead page as a finding.

use hashbrown::HashSet;

use crate::judge::proof::demand::Demand;
use crate::judge::proof::enough::SEVERAL;
use crate::judge::proof::history::State;
use crate::judge::proof::known::is_page_id;
use crate::judge::proof::links::{OtherSites, OwnLinks};
use crate::judge::proof::series::Series;
use crate::judge::symptoms::successors::{Confidence, is_number};
use crate::model::Time;
use crate::redirects::rules::Hold;

#[derive(Debug, Clone)]
pub struct Broken {
    pub state: State,
    /// It is open although it redirects, since that ends at no page.
    pub leads_nowhere: bool,
    pub last_ok: Time,
    pub page: DeadPage,
}

impl Broken {
    /// Whether it still answers 404 itself. A redirect that leads nowhere has a fix of its own.
    pub fn is_not_found(&self) -> bool {
        self.state == State::Open && !self.leads_nowhere
    }
}

#[derive(Debug, Clone)]
pub struct Missing {
    /// Why it is no mere probe. Empty if it matters only together with others.
    pub evidence: Vec<String>,
    pub page: DeadPage,
    /// A fix takes it up.
    pub is_urgent: bool,
}

impl Missing {
    /// Whether the report lists it. `told` has the ids of what its fixes take up.
    pub fn is_noted(&self, told: &HashSet<&str>) -> bool {
        !self.evidence.is_empty() || told.contains(&*self.page.id)
    }
}

#[derive(Debug, Clone)]
pub struct DeadPage {
    pub id: String,
    pub site: Option<String>,
    pub key: String,
    pub path: String,
    /// Every path that it was asked for by.
    pub spellings: Vec<String>,
    pub hits_404: u64,
    pub first_404: Time,
    pub last_404: Time,
    /// Who got its 404s.
    pub demand: Demand,
    /// Somebody has asked for it lately.
    pub is_current: bool,
    pub own_links: OwnLinks,
    pub other_sites: OtherSites,
    /// Under how many queries its path was asked for, where those count as one page.
    pub queries: u64,
    /// It answers 410, which somebody chose.
    pub is_retired: bool,
    /// Several clients got it before it broke, or it used to redirect.
    pub has_worked: bool,
    /// A site may do without it, as without `robots.txt`.
    pub is_optional: bool,
    /// A script has made its URL by mistake, as `/undefined`.
    pub is_scrap: bool,
    /// The sitemap has it.
    pub is_listed: bool,
    pub successor: Option<Successor>,
    pub takes_posts: bool,
    /// Its path still serves pages under some query.
    pub is_live_with_query: bool,
    pub daily_ok: Series,
    pub hourly_404: Series,
}

#[derive(Debug, Clone)]
pub struct Successor {
    pub key: String,
    pub path: String,
    pub confidence: Confidence,
    pub evidence: Vec<String>,
    /// Only a size or the timing speaks for it.
    pub is_hunch: bool,
    /// By the logs or the sitemap. False if only a redirect names it.
    pub is_live: bool,
    /// How many clients have got it.
    pub clients: u64,
    pub daily_ok: Series,
}

impl DeadPage {
    /// Whether its going is no fault of the site.
    pub fn is_meant_to_go(&self) -> bool {
        self.is_retired || self.is_optional || self.is_past_end_of_list()
    }

    /// Lists grow and shrink, so crawlers miss their last pages. A rule would hide one that is back.
    fn is_past_end_of_list(&self) -> bool {
        let mut words = self.key.split(['/', '?', '&', '=']);
        let is_paged = words.any(|word| word == "page" || word == "paged")
            && words.next().is_some_and(|word| is_number(word) && !is_page_id(word));
        let has_people = self.own_links.hits + self.demand.landings > 0
            || self.demand.browsers.count() >= SEVERAL;
        is_paged && !has_people && self.sure_successor().is_none()
    }

    /// Why no rule may take its path, whatever the target.
    pub fn hold_on_path(&self) -> Option<Hold> {
        let is_live = self.is_live_with_query.then_some(Hold::LiveWithQuery);
        self.takes_posts.then_some(Hold::TakesPosts).or(is_live)
    }

    /// Its successor, unless that is a mere guess.
    pub fn likely_successor(&self) -> Option<&Successor> {
        self.successor.as_ref().filter(|new| new.confidence != Confidence::Low)
    }

    pub fn sure_successor(&self) -> Option<&Successor> {
        self.successor.as_ref().filter(|new| new.confidence == Confidence::High)
    }
}
