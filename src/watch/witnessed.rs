//! Holds failing pages against the findings, which know scanners, flaky pages and successors.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use hashbrown::HashMap;

use super::incident::{Alert, Trouble};
use super::page::Page;
use crate::judge::proof::Options;
use crate::judge::proof::demand::Witnesses;
use crate::judge::proof::enough::{HANDFUL, MIN_ALIKE, MIN_WITNESSES};
use crate::judge::symptoms::{Findings, NoticeKind};
use crate::model::Seconds;
use crate::normalize::Address;

const MAX_URLS: usize = 20;

/// A page that a finding says is failing.
struct Failing<'a> {
    url: &'a str,
    successor: Option<&'a str>,
    visitors: &'a Witnesses,
}

/// Whether so many visitors, who have met so many pages, are worth waking somebody for.
pub fn is_enough(trouble: Trouble, pages: usize, visitors: u64) -> bool {
    // One page that goes may be meant to. No loop is.
    let is_accident = pages >= MIN_ALIKE || trouble == Trouble::RedirectLoop;
    pages > 0 && visitors >= if is_accident { MIN_WITNESSES } else { HANDFUL }
}

fn failing(trouble: Trouble, findings: &Findings) -> Vec<Failing<'_>> {
    let kind = match trouble {
        Trouble::ServerError => NoticeKind::ServerError,
        Trouble::RedirectLoop => NoticeKind::RedirectLoop,
        Trouble::MissingFiles => NoticeKind::MissingFile,
        Trouble::NotFound | Trouble::Silence => {
            let pages =
                findings.broken.iter().filter(|it| it.is_not_found() && !it.page.is_retired);
            return Vec::from_iter(pages.map(|broken| Failing {
                url: &broken.page.path,
                successor: broken.page.likely_successor().map(|new| &*new.path),
                visitors: &broken.page.demand.browsers,
            }));
        }
    };
    let items = findings.notices.iter().filter(|it| it.kind == kind).flat_map(|it| &it.items);
    Vec::from_iter(items.map(|item| Failing {
        url: &item.url,
        successor: None,
        visitors: match trouble {
            Trouble::MissingFiles => &item.own_links.witnesses,
            _ => &item.demand.browsers,
        },
    }))
}

/// The alert for those of `pages` that the findings bear out, and their keys.
pub fn alert(
    trouble: Trouble,
    pages: &[&Page],
    findings: &Findings,
    now: Seconds,
    options: &Options,
) -> Option<(Alert, Vec<String>)> {
    let mut by_key = HashMap::<&str, _>::from_iter(pages.iter().map(|page| (&*page.key, *page)));
    let found = failing(trouble, findings).into_iter().filter_map(|found| {
        let target = Address::parse(found.url.as_bytes()).target;
        let page = by_key.remove(&*options.rules.key(&target).0)?;
        Some((Failing { url: page.failed_url()?, ..found }, page, page.failure?))
    });
    let mut found = Vec::from_iter(found);
    found.sort_by_key(|(it, ..)| (Reverse(it.visitors.count()), it.url));
    let visitors = Witnesses::of_all(found.iter().map(|(it, ..)| it.visitors)).count();
    // A crawler meets pages that went long ago, and a file that never worked may be a stranger's.
    let met = found.iter().filter(|(it, page, _)| page.has_worked && it.visitors.count() > 0);
    if !is_enough(trouble, met.count().max(found.len().min(1)), visitors) {
        return None;
    }
    let mut statuses = BTreeMap::<u16, usize>::new();
    found.iter().for_each(|(.., failure)| *statuses.entry(failure.status).or_default() += 1);
    let (site, since) = (&found[0].1.site, found.iter().map(|(.., it)| it.first).min()?);
    let url = |(it, ..): &(Failing, _, _)| (it.url.to_owned(), it.successor.map(String::from));
    let alert = Alert {
        status: statuses.into_iter().max_by_key(|&(_, pages)| pages).map(|(status, _)| status),
        pages: found.len(),
        visitors,
        urls: found.iter().take(MAX_URLS).map(url).collect(),
        ..Alert::new(trouble, site, since, now)
    };
    Some((alert, found.iter().map(|(_, page, _)| page.key.to_string()).collect()))
}
