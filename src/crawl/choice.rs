//! Which crawlers are asked about.

use crate::error::{Result, fail};
use crate::judge::proof::sites::Sites;
use crate::lists::crawlers::{Crawler, Errand, Purpose, Ranges};

const KINDS: &str = "search, ai, ai-training, ai-search, ai-user or other";

/// What `--crawler` calls its kind.
pub fn kind_of(crawler: Crawler) -> &'static str {
    match (crawler.purpose(), crawler.errand()) {
        (Some(Purpose::Search), _) => "search",
        (_, Some(Errand::Training)) => "ai-training",
        (_, Some(Errand::Search)) => "ai-search",
        (_, Some(Errand::User)) => "ai-user",
        _ => "other",
    }
}

#[derive(Debug, Clone, Default)]
pub struct Choice {
    /// If there are none, all that have a name.
    chosen: Vec<Crawler>,
    /// Those whose every hit was held against a list of addresses.
    checked: Vec<Crawler>,
}

impl Choice {
    /// Each name is a crawler's or a kind's, in any letter case.
    pub fn of(names: &[String]) -> Result<Choice> {
        let mut choice = Choice::default();
        for name in names {
            let wanted = name.trim().to_ascii_lowercase();
            let fits = |crawler: &Crawler| {
                crawler.name().eq_ignore_ascii_case(&wanted)
                    || kind_of(*crawler) == wanted
                    || wanted == "ai" && crawler.errand().is_some()
            };
            let found = Vec::from_iter(Crawler::all().filter(fits));
            if found.is_empty() {
                return Err(fail(unknown(name, &wanted)));
            }
            choice.chosen.extend(found);
        }
        Ok(choice)
    }

    pub fn checked_by(self, ranges: &Ranges) -> Choice {
        Choice { checked: Crawler::all().filter(|it| ranges.is_for(*it)).collect(), ..self }
    }

    pub(super) fn has(&self, crawler: Crawler) -> bool {
        crawler.purpose().is_some()
            && (self.chosen.is_empty() || self.chosen.contains(&crawler.claimed()))
    }

    pub(super) fn is_false(&self, crawler: Crawler, sites: &Sites) -> bool {
        !sites.is_true(crawler) || self.checked.contains(&crawler)
    }

    pub(super) fn false_claims(&self, sites: &Sites) -> Vec<(&'static str, u64)> {
        let is_shown_false = |name| {
            let crawler = Crawler::named(name);
            self.has(crawler) && self.is_false(crawler, sites)
        };
        let claims = sites.crawlers().into_iter().map(|it| (it.name, it.hits - it.verified));
        claims.filter(|&(name, hits)| hits > 0 && is_shown_false(name)).collect()
    }
}

fn unknown(name: &str, wanted: &str) -> String {
    let likeness = |known: &&str| strsim::jaro_winkler(&known.to_ascii_lowercase(), wanted);
    let nearest =
        Crawler::all().map(Crawler::name).max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    format!(
        "--crawler: no crawler is called {name:?}\n  hint: give a name such as {}, or a kind: {KINDS}",
        nearest.unwrap_or_default()
    )
}
