//! What could not be judged, or only with less to go by.

use std::collections::BTreeMap;

use super::notices::sitemap;
use super::spikes::MIN_HISTORY;
use crate::judge::proof::Scope;
use crate::judge::proof::addresses::Sight;
use crate::judge::proof::sites::Site;
use crate::model::Time;
use crate::store::tally::{MAX_FORMS, Origin};
use crate::words::{count, number, some_of};

/// A site with fewer requests may really have had so few clients.
const MIN_REQUESTS: u64 = 100;

/// How many of each were counted, and not judged.
pub struct Cut {
    pub dead: u64,
    pub groups: u64,
    pub faults: u64,
    pub forms: u64,
}

impl Cut {
    fn for_memory(&self) -> Option<String> {
        let parts = [
            (self.dead, "dead pages"),
            (self.groups, "pages with several forms"),
            (self.faults, "notices"),
        ];
        let parts = parts
            .iter()
            .filter(|it| it.0 > 0)
            .map(|(cut, what)| format!("{} {what}", number(*cut)));
        let parts = Vec::from_iter(parts).join(" and ");
        (!parts.is_empty())
            .then(|| format!("the quietest {parts}, for which --max-memory has no room"))
    }
}

/// `catch_all` has the sites that answer 200 to anything.
pub fn find(cut: &Cut, catch_all: &BTreeMap<usize, u32>, scope: &Scope) -> Vec<String> {
    let hours = scope.sites.all.iter().map(|site| site.hours.len()).max().unwrap_or(0);
    let sites = &scope.sites.all;
    let lacks_proof = |&at: &usize| {
        let site = &sites[at];
        !site.shows_browsers && site.visits >= MIN_REQUESTS && site.name != Origin::OTHERS
    };
    let without_proof = (0..sites.len()).filter(lacks_proof);
    let gaps = sites.iter().max_by_key(|site| site.requests()).map(Site::gaps).unwrap_or_default();
    let gaps = gaps.iter().map(|(from, to)| format!("from {} to {}", from.date(), to.date()));
    let gaps = Vec::from_iter(gaps);
    let limits = [
        (hours < MIN_HISTORY).then(|| {
            format!(
                "too little history to tell 404 spikes: {} with requests, and it takes {MIN_HISTORY}",
                count(hours, "hour"),
            )
        }),
        cut.for_memory(),
scope.tally.has_thinned().then(|| "the busiest pages have only samples of their clients and links, for want of --max-memory".into()),
        sites.iter().find(|site| site.name == Origin::OTHERS).map(|others| {
            let requests = count(others.requests(), "request");
            format!("{requests} for more hosts, or forms of one page, than --max-memory has room for")
        }),
        (cut.forms > 0).then(|| {
            format!("{} beyond the {} shortest of a page", count(cut.forms, "form"), number(MAX_FORMS as u64))
        }),
        place(catch_all.keys().copied(), scope).map(|place| {
            format!("paths that do not exist answer 200{place}, which hides broken pages")
        }),
        place(without_proof, scope).map(|place| {
            format!(
                "the log has few requests for files{place}, or no referrers, so visitors cannot be \
                 proven and it takes more of them"
            )
        }),
        (!gaps.is_empty()).then(|| format!("the logs have a gap {}", some_of(&gaps, 3))),
        sitemap::mismatch(scope),
    ];
    let summed = scope.tally.totals.summed_until.map(|time| {
        format!(
            "the days up to {} are summed up, and have only samples of their clients and links",
            Time(time).date()
        )
    });
    limits.into_iter().flatten().chain(of_addresses(scope)).chain(summed).collect()
}

pub fn of_waste(cut: u64) -> Option<String> {
    let urls = (cut > 0).then(|| count(cut, "URL"))?;
    Some(format!("crawl waste among the quietest {urls}, for which --max-memory has no room"))
}

/// ` on example.com`, or nothing for the one site of the logs. `None` for no site.
fn place(sites: impl Iterator<Item = usize>, scope: &Scope) -> Option<String> {
    let names = Vec::from_iter(sites.map(|site| &*scope.sites.all[site].name));
    match names[..] {
        [] => None,
        [""] => Some(String::new()),
        _ => Some(format!(" on {}", some_of(&names, 2))),
    }
}

fn of_addresses(scope: &Scope) -> impl Iterator<Item = String> {
    const BY_HITS: &str =
        "so hits and days stand in for clients, and scanners cannot be told apart";
    let sights = [
        (Sight::Networks, "the log has only each client's network", "so neighbours count as one"),
        (
            Sight::Proxies,
            "nearly all requests have the same few addresses, as behind a proxy",
            BY_HITS,
        ),
        (Sight::Partial, "some requests have no client in the log or in an older state", BY_HITS),
        (Sight::Nothing, "the requests have no client in the log or in an older state", BY_HITS),
    ];
    sights.into_iter().filter_map(|(sight, fact, effect)| {
        let is_so = |site: &Site| site.addresses.sight == sight && site.requests() >= MIN_REQUESTS;
        let sites = (0..scope.sites.all.len()).filter(|&at| is_so(&scope.sites.all[at]));
        Some(format!("{fact}{}, {effect}", place(sites, scope)?))
    })
}
