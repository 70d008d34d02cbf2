//! Says what shows that a page which was never seen live is wanted.

use super::page::{DeadPage, Missing};
use crate::judge::proof::Scope;
use crate::judge::proof::dead::Dead;
use crate::judge::proof::enough::{MIN_WITNESSES, SEVERAL};
use crate::model::Time;
use crate::words::count;

/// `None` for a path that scanners guess, unless more leads to it than they can fake.
pub fn judge(dead: &Dead, page: DeadPage, scope: &Scope) -> Option<Missing> {
    let (known, demand, links) = (scope.options.known, &dead.demand, &page.own_links);
    let is_recrawled = demand.is_recrawled() || dead.queries > 0 && demand.crawled > 0;
    let is_doubtful = known.is_guess(&page.key) || known.is_conventional(&page.key);
    let others = &dead.other_sites;
    let is_borne_out = links.deep.count() >= SEVERAL
        || others.with_page > 0
            && others.witnesses.count() >= SEVERAL
            && !known.is_probe(&page.key)
        || is_recrawled && !known.is_probe(&page.key) && !known.is_conventional(&page.key);
    if is_doubtful && !is_borne_out && !page.is_listed {
        return None;
    }
    let visitors = demand.visitors.count();
    let evidence = [
        (links.deep.count() > 0 || links.witnesses.count() >= SEVERAL)
            .then(|| format!("linked from {}", links.pages.some(2))),
        (dead.other_sites.witnesses.count() >= MIN_WITNESSES)
            .then(|| format!("visitors come from {}", dead.other_sites.hosts.some(2))),
        (demand.landers.count() >= SEVERAL)
            .then(|| format!("{} from search engines", count(demand.landings, "visit"))),
        (visitors >= SEVERAL && scope.sites.all[dead.site].shows_browsers)
            .then(|| format!("{} asked for it", count(visitors, "visitor"))),
        dead.redirected_until.map(|time| format!("it redirected until {}", Time(time).short())),
        dead.has_redirecting_form.then(|| "another spelling of it redirects".to_owned()),
        page.is_listed.then(|| "listed in the sitemap".to_owned()),
        is_recrawled
            .then(|| format!("search crawlers asked on {}", count(demand.crawl_days, "day"))),
        page.likely_successor().map(|_| "it has a live twin".to_owned()),
    ];
    Some(Missing { evidence: evidence.into_iter().flatten().collect(), page, is_urgent: false })
}
