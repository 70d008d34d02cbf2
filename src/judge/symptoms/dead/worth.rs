//! Whether a dead page is worth its owner's time.

use super::page::DeadPage;
use crate::judge::proof::Scope;
use crate::judge::proof::dead::Dead;
use crate::judge::proof::enough::{MANY, MIN_WITNESSES, SEVERAL};
use crate::judge::proof::sites::Site;

/// With no link to show where they come from, visitors have to come on this many days.
const MIN_VISITOR_DAYS: u64 = 5;
/// Crawlers retry any URL for a while. One that they keep gets asked for on this many days.
const CRAWL_DAYS: std::ops::RangeInclusive<u64> = 7..=30;
/// In a longer log, both take one day in this many.
const ONE_DAY_IN: u64 = 5;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reason {
    Sitemap,
    Successor,
    OwnLinks,
    OtherSites,
    Landings,
    Visitors,
    LostRedirect,
    Crawlers,
}

pub fn reasons(dead: &Dead, page: &DeadPage, scope: &Scope) -> Vec<Reason> {
    let (site, audience) = (&scope.sites.all[dead.site], &dead.audience);
    let is_listed = !site.listed(&page.key, scope.options).is_empty();
    // A site may do without `robots.txt` and the like, but not without its sitemap or its feed.
    let is_optional = scope.options.known.is_conventional(&page.key) && !page.key.ends_with(".xml");
    let is_silent = page.is_meant_to_go()
        || is_optional
        || audience.witnesses.count() < MIN_WITNESSES
        || !page.is_current;
    // A link that one client used once is no page.
    let was_page = dead.had_clients >= MIN_WITNESSES;
    let is_guess = !was_page && scope.options.known.is_guess(&page.key);
    let rules = [
        (
            Reason::Successor,
            if was_page {
                page.likely_successor().is_some()
            } else {
                has_twin(dead, page, is_guess)
            },
        ),
        (Reason::OwnLinks, is_linked(page, was_page, is_guess)),
        (Reason::OtherSites, !is_guess && is_linked_from_outside(dead, was_page)),
        (Reason::Landings, !is_guess && has_landings(dead, was_page)),
        (
            Reason::Visitors,
            if was_page {
                audience.visitors.count() >= SEVERAL
            } else {
                !is_guess && has_regulars(dead, site)
            },
        ),
        (
            Reason::LostRedirect,
            !is_guess && dead.redirected_until.is_some() && audience.witnesses.count() >= SEVERAL,
        ),
        (
            Reason::Crawlers,
            !scope.options.known.is_probe(&page.key) && is_kept_by_crawlers(dead, site),
        ),
    ];
    let found =
        rules.into_iter().filter(|&(_, holds)| holds && !is_silent).map(|(reason, _)| reason);
    is_listed.then_some(Reason::Sitemap).into_iter().chain(found).collect()
}

/// A live page of the same name, and a sign that more than a crawler's parser wants it.
fn has_twin(dead: &Dead, page: &DeadPage, is_guess: bool) -> bool {
    let was_linked = dead.referrers.has_deep;
    let is_wanted = dead.audience.visitors.count() >= SEVERAL || dead.audience.is_recrawled();
    page.likely_successor().is_some() && was_linked
        || page.sure_successor().is_some() && is_wanted && !is_guess
}

pub fn is_linked(page: &DeadPage, was_page: bool, is_guess: bool) -> bool {
    let (deep, all) = (page.own_links.deep.count(), page.own_links.witnesses.count());
    match (was_page, is_guess) {
        (true, _) => all > 0,
        (false, true) => deep >= SEVERAL,
        (false, false) => deep >= MIN_WITNESSES || all >= SEVERAL,
    }
}

pub fn is_linked_from_outside(dead: &Dead, was_page: bool) -> bool {
    let (sites, clients) = (&dead.other_sites, dead.other_sites.witnesses.count());
    clients >= SEVERAL || clients >= MIN_WITNESSES && (was_page || sites.with_page >= 2)
}

pub fn has_landings(dead: &Dead, was_page: bool) -> bool {
    dead.audience.landers.count() >= if was_page { 1 } else { SEVERAL }
}

/// Bookmarks, mail and subscriptions give no referrer. Only addresses tell them from scanners.
pub fn has_regulars(dead: &Dead, site: &Site) -> bool {
    let audience = &dead.audience;
    let is_feed = dead.key.split(['/', '.']).any(|word| ["rss", "feed", "atom"].contains(&word));
    let (clients, days) = match is_feed {
        true => (&audience.witnesses, audience.days),
        false => (&audience.visitors, audience.visitor_days),
    };
    let enough_days = (site.days() / ONE_DAY_IN).clamp(MIN_VISITOR_DAYS, *CRAWL_DAYS.end());
    clients.known() >= MANY && days >= enough_days
}

fn is_kept_by_crawlers(dead: &Dead, site: &Site) -> bool {
    let enough_days = (site.days() / ONE_DAY_IN).clamp(*CRAWL_DAYS.start(), *CRAWL_DAYS.end());
    dead.audience.crawl_days >= enough_days
        || dead.queries > 0 && dead.audience.crawled >= super::queries::MIN_CRAWLED
}
