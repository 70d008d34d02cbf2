//! Tells the never-live pages that may matter from probes.

use super::page::{DeadPage, Missing};
use super::worth::{has_landings, has_regulars, is_linked, is_linked_from_outside};
use crate::judge::proof::Scope;
use crate::judge::proof::dead::Dead;
use crate::model::Time;
use crate::words::count;

/// Whether a never-live page may matter even with no twin.
pub fn may_matter(dead: &Dead, scope: &Scope) -> bool {
    dead.audience.is_recrawled()
        || dead.redirected_until.is_some()
        || dead.referrers.has_deep
        || is_linked_from_outside(dead, false)
        || has_landings(dead, false)
        || has_regulars(dead, &scope.sites.all[dead.site])
}

pub fn judge(dead: &Dead, page: DeadPage, scope: &Scope) -> Option<Missing> {
    let (site, known, audience) =
        (&scope.sites.all[dead.site], scope.options.known, &dead.audience);
    let (is_guess, is_probe) = (known.is_guess(&page.key), known.is_probe(&page.key));
    let has_link =
        is_linked(&page, false, is_guess) || !is_probe && page.own_links.deep.count() > 0;
    let is_listed = !site.listed(&page.key, scope.options).is_empty();
    let is_crawled = audience.is_recrawled() || dead.queries > 0 && audience.crawled > 0;
    let has_twin = page.likely_successor().is_some() && (!is_guess || dead.is_noticed());
    let evidence = [
        has_link.then(|| format!("linked from {}", page.own_links.pages.some(2))),
        (!is_guess && is_linked_from_outside(dead, false))
            .then(|| format!("visitors come from {}", dead.other_sites.hosts.some(2))),
        (!is_guess && has_landings(dead, false))
            .then(|| format!("{} from search engines", count(audience.landings, "visit"))),
        (!is_guess && has_regulars(dead, site))
            .then(|| format!("many clients ask for it, on {}", count(audience.days, "day"))),
        dead.redirected_until.map(|time| format!("it redirected until {}", Time(time).short())),
        is_listed.then(|| "listed in the sitemap".to_owned()),
        (is_crawled && !is_probe)
            .then(|| format!("search crawlers asked on {}", count(audience.crawl_days, "day"))),
        (has_twin && !is_probe).then(|| "it has a live twin".to_owned()),
    ];
    let evidence = Vec::from_iter(evidence.into_iter().flatten());
    (!evidence.is_empty()).then_some(Missing { evidence, page })
}
