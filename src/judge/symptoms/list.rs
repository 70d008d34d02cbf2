//! All findings of a run, and narrowing them to some.

use hashbrown::{HashMap, HashSet};

use super::checks::Checks;
use super::dead::{Broken, DeadPage, Missing, Move, moves};
use super::hosts::HostOnly;
use super::notices::Notice;
use super::outages::Outage;
use super::spikes::{Probes, Spike, Traffic};
use super::twins::Twin;
use super::variants::{Cause, Variant, causes};
use crate::judge::proof::sites::{CrawlerHits, Sites, Totals, is_nearly_all};
use crate::model::{Seconds, Time};
use crate::redirects::rules::Rule;

#[derive(Debug, Clone, Default)]
pub struct Symptoms {
    pub input: Totals,
    pub variants: Vec<Variant>,
    pub twins: Vec<Twin>,
    pub broken: Vec<Broken>,
    pub missing: Vec<Missing>,
    pub spikes: Vec<Spike>,
    pub outages: Vec<Outage>,
    pub moves: Vec<Move>,
    /// The rules that could each stand for many.
    pub patterns: Vec<Rule>,
    pub host_only: HostOnly,
    pub causes: Vec<Cause>,
    pub notices: Vec<Notice>,
    pub crawlers: Vec<CrawlerHits>,
    pub probes: Probes,
    /// What could not be judged, and why.
    pub limits: Vec<String>,
    /// The dead pages that there was no memory for.
    pub unjudged_dead: u64,
    pub traffic: Vec<Traffic>,
    /// Each site of the logs.
    pub sites: HashMap<Option<String>, SiteSize>,
    /// `None` unless the site itself was asked.
    pub checks: Option<Checks>,
}

#[derive(Debug, Clone, Default)]
pub struct SiteSize {
    /// Its host, or the one that its referrers name if the logs have none. It may be empty.
    pub name: String,
    pub requests: u64,
    pub search_hits: u64,
    pub visits: u64,
    /// Its visitors can be told from scripts.
    pub has_proof: bool,
    pub gaps: Vec<(Time, Time)>,
    /// The times of its first and its last request.
    pub period: (Seconds, Seconds),
}

impl Symptoms {
    /// With nothing judged.
    pub fn of_totals(sites: &Sites) -> Symptoms {
        Symptoms { input: sites.totals.clone(), crawlers: sites.crawlers(), ..Symptoms::default() }
    }

    pub fn size_of(&self, site: &Option<String>) -> SiteSize {
        self.sites.get(site).cloned().unwrap_or_default()
    }

    /// A site's name, if it needs one. A site that has nearly all requests does not.
    pub fn name_to_show<'s>(&self, site: &'s Option<String>) -> Option<&'s str> {
        let is_one_of_several = self.sites.len() > 1
            && !is_nearly_all(self.size_of(site).requests, self.input.requests);
        site.as_deref().filter(|_| is_one_of_several)
    }

    /// The only site, or the one with nearly all requests, and its name.
    pub fn main_site(&self) -> Option<(&Option<String>, String)> {
        let main = self.sites.iter().max_by_key(|(site, size)| (size.requests, *site));
        main.filter(|(site, _)| self.name_to_show(site).is_none())
            .map(|it| (it.0, it.1.name.clone()))
    }

    /// The broken pages in any state, and then the missing ones.
    pub fn dead_pages(&self) -> impl Iterator<Item = &DeadPage> + Clone {
        let broken = self.broken.iter().map(|broken| &broken.page);
        broken.chain(self.missing.iter().map(|missing| &missing.page))
    }

    /// Keeps the findings with an id that `keeps` accepts.
    pub fn retain(&mut self, keeps: impl Fn(&str) -> bool) {
        self.variants.retain(|variant| keeps(&variant.id));
        self.broken.retain(|broken| keeps(&broken.page.id));
        self.missing.retain(|missing| keeps(&missing.page.id));
        self.twins.retain(|twin| keeps(&twin.id));
        self.spikes.retain(|spike| keeps(&spike.id));
        self.outages.retain(|outage| keeps(&outage.id));
        self.notices.iter_mut().for_each(|notice| notice.retain(&keeps));
        self.notices.retain(|notice| !notice.items.is_empty());
        self.patterns.retain(|rule| rule.findings().iter().all(|id| keeps(id)));
        self.causes = causes(&self.variants);
        self.moves = moves(&self.broken, &self.missing);
    }

    /// Drops the findings with these ids. The id of a move or a notice stands for all its parts.
    pub fn ignore(&mut self, ids: &[String]) {
        let mut ids: HashSet<String> = ids.iter().cloned().collect();
        if ids.is_empty() {
            return;
        }
        let moves = Vec::from_iter(self.moves.iter().filter(|section| ids.contains(&section.id)));
        ids.extend(moves.into_iter().flat_map(|section| section.pages.iter().cloned()));
        let paths: HashSet<_> = (self.dead_pages().filter(|page| ids.contains(&page.id)))
            .flat_map(|page| page.spellings.iter().map(|path| (&page.site, path)))
            .collect();
        // What only echoes an ignored page goes with it.
        let is_echo = |site, path| paths.contains(&(site, path));
        let spikes = self.spikes.iter().filter(|spike| {
            !spike.paths.is_empty() && spike.paths.iter().all(|path| is_echo(&spike.site, path))
        });
        let mut more = Vec::from_iter(spikes.map(|spike| spike.id.clone()));
        for notice in &self.notices {
            let goes = |url| {
                ids.contains(&notice.id) || notice.kind.is_echo() && is_echo(&notice.site, url)
            };
            let items = notice.items.iter().filter(|item| goes(&item.url));
            more.extend(items.map(|item| item.id.clone()));
        }
        drop(paths);
        ids.extend(more);
        self.retain(|id| !ids.contains(id));
    }
}
