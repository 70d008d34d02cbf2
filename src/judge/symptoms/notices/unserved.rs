//! Pages that exist for all we know, and are not served: they fail, or they are refused.

use super::fault::{Fault, NoticeKind};
use crate::judge::proof::Scope;
use crate::judge::proof::history::History;
use crate::judge::proof::links::Referrers;
use crate::judge::proof::live::LivePages;
use crate::judge::proof::page::{busiest, untagged};
use crate::judge::proof::standing::is_of_an_api;
use crate::model::{Answer, Seconds, Time};
use crate::store::tally::{Cell, Page};

/// Owners turn other crawlers away on purpose.
const WANTED_CRAWLERS: [&str; 2] = ["Googlebot", "bingbot"];
const TOO_MANY_REQUESTS: u16 = 429;

pub fn faults(page: &Page, site: usize, live: &LivePages, scope: &Scope) -> Vec<Fault> {
    if !page.cells().any(|cell| is_refusal(cell) || cell.status >= 500) {
        return Vec::new();
    }
    let (history, known) = (History::of(page.cells()), scope.options.known);
    let was_live = history.span(Answer::Live).is_some();
    if is_of_an_api(page, scope) || known.is_no_page(page.key) || known.is_probe(page.key) {
        return Vec::new();
    }
    let fault = |kind, answer, is_of: &dyn Fn(&Cell) -> bool, since: Seconds| {
        let cells = page.cells().filter(|cell| is_of(cell) && cell.first > since);
        let first = cells.clone().map(|cell| cell.first).min()?;
        let url = busiest(page, if was_live { Answer::Live } else { answer }).url;
        let own = &scope.sites.all[site];
        let links = Referrers::of(&page.forms, (answer, first), own, live, scope);
        let fault = Fault {
            since: was_live.then_some(Time(first)),
            referrers: if links.live.hits > 0 { links } else { Referrers::default() },
            ..Fault::of(kind, &untagged(url, scope), cells, site, scope)
        };
        let is_page = match was_live {
            true => fault.demand.hits > 0,
            false if known.is_guess(page.key) => fault.demand.crawled > 0,
            false => fault.demand.is_proven(),
        };
        is_page.then_some(fault)
    };
    // A redirect from http comes before every answer, so it does not show that an error is over.
    let last_where = |test: &dyn Fn(&Cell) -> bool| {
        page.cells().filter(|cell| test(cell)).map(|cell| cell.last).max().unwrap_or(0)
    };
    let last_served = last_where(&|cell| cell.answer() == Answer::Live || cell.status < 300);
    let last_answered = last_where(&|cell| cell.status < 500 && cell.answer() != Answer::Other);
    let is_error = |cell: &Cell| cell.status >= 500;
    let has_moved_on = last_answered > last_where(&is_error);
    let error = (!has_moved_on)
        .then(|| fault(NoticeKind::ServerError, Answer::Other, &is_error, last_served));
    let is_forbidden = history.now == Answer::Forbidden && !known.is_login(page.key);
    let forbidden = is_forbidden.then(|| {
        fault(NoticeKind::Forbidden, Answer::Forbidden, &|cell| cell.status == 403, last_served)
    });
    let refused = WANTED_CRAWLERS.iter().filter(|_| history.is_live()).filter_map(|&name| {
        let is_its = |cell: &Cell| cell.crawler.name() == name;
        let since = last_where(&|cell| is_its(cell) && cell.answer() == Answer::Live);
        let is_refused = |cell: &Cell| is_its(cell) && is_refusal(cell);
        let fault = fault(NoticeKind::CrawlerRefused, Answer::Forbidden, &is_refused, since)?;
        Some(Fault {
            detail: Some(name.to_owned()),
            referrers: Referrers::default(),
            since: None,
            ..fault
        })
    });
    [error, forbidden].into_iter().flatten().flatten().chain(refused.take(1)).collect()
}

fn is_refusal(cell: &Cell) -> bool {
    cell.answer() == Answer::Forbidden || cell.status == TOO_MANY_REQUESTS
}
