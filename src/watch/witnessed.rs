//! Holds failing pages against the findings, which know scanners, flaky pages and successors.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use hashbrown::HashMap;

use super::incident::Alert;
use super::page::{Trouble, WatchedPage};
use crate::judge::advice::{self, Finding, Kind};
use crate::judge::proof::Options;
use crate::judge::proof::demand::Witnesses;
use crate::judge::proof::enough::{HANDFUL, MIN_ALIKE, MIN_WITNESSES};
use crate::judge::symptoms::{NoticeKind, Symptoms};
use crate::model::Seconds;
use crate::url::normalize::Address;

const MAX_URLS: usize = 20;

/// Whether so many visitors, who have met so many pages, are worth waking somebody for.
pub fn is_enough(trouble: Trouble, pages: usize, visitors: u64) -> bool {
    // One page that goes may be meant to. No loop is.
    let is_accident = pages >= MIN_ALIKE || trouble == Trouble::RedirectLoop;
    pages > 0 && visitors >= if is_accident { MIN_WITNESSES } else { HANDFUL }
}

fn is_about(trouble: Trouble, finding: &Finding) -> bool {
    let kind = match trouble {
        Trouble::ServerError => NoticeKind::ServerError,
        Trouble::RedirectLoop => NoticeKind::RedirectLoop,
        Trouble::MissingFiles => NoticeKind::MissingFile,
        _ => return finding.is(Kind::Broken),
    };
    finding.trouble == advice::Trouble::Notice(kind)
}

/// Anyone can ask for a file, but only a visitor's page loads it.
fn visitors(trouble: Trouble, finding: &Finding) -> &Witnesses {
    match trouble {
        Trouble::MissingFiles => &finding.cost.led,
        _ => &finding.cost.demand.browsers,
    }
}

/// The alert for those of `pages` that the findings bear out, and their keys.
pub fn alert(
    trouble: Trouble,
    pages: &[&WatchedPage],
    findings: &Symptoms,
    now: Seconds,
    options: &Options,
) -> Option<(Alert, Vec<String>)> {
    let mut by_key = HashMap::<&str, _>::from_iter(pages.iter().map(|page| (&*page.key, *page)));
    let found =
        findings.open().into_iter().filter(|it| is_about(trouble, it)).filter_map(|found| {
            let target = Address::parse(found.url.as_bytes()).target;
            let page = by_key.remove(&*options.rules.key(&target).0)?;
            Some((Finding { url: page.failed_url()?.to_owned(), ..found }, page, page.failure?))
        });
    let mut found = Vec::from_iter(found);
    found.sort_by_cached_key(|(it, ..)| (Reverse(visitors(trouble, it).count()), it.url.clone()));
    // A crawler meets pages that went long ago, and a file that never worked may be a stranger's.
    let met =
        found.iter().filter(|(it, page, _)| page.has_worked && visitors(trouble, it).count() > 0);
    let met = met.count().max(found.len().min(1));
    let visitors = Witnesses::of_all(found.iter().map(|(it, ..)| visitors(trouble, it))).count();
    if !is_enough(trouble, met, visitors) {
        return None;
    }
    let mut statuses = BTreeMap::<u16, usize>::new();
    found.iter().for_each(|(.., failure)| *statuses.entry(failure.status).or_default() += 1);
    let (site, since) = (&found[0].1.site, found.iter().map(|(.., it)| it.first).min()?);
    let url = |(it, ..): &(Finding, _, _)| (it.url.clone(), it.target.clone());
    let alert = Alert {
        status: statuses.into_iter().max_by_key(|&(_, pages)| pages).map(|(status, _)| status),
        pages: found.len(),
        visitors,
        urls: found.iter().take(MAX_URLS).map(url).collect(),
        ..Alert::new(trouble, site, since, now)
    };
    Some((alert, found.iter().map(|(_, page, _)| page.key.to_string()).collect()))
}
