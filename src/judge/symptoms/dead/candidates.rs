//! The pages that are not live, and that may matter.

use hashbrown::HashSet;

use super::queries::Queries;
use crate::judge::proof::Scope;
use crate::judge::proof::dead::{Dead, Past, redirect_of};
use crate::judge::proof::demand::loads_nothing;
use crate::judge::proof::enough::{HANDFUL, MIN_WITNESSES, SEVERAL};
use crate::judge::proof::history::History;
use crate::judge::proof::page::{busiest, gone, has};
use crate::judge::proof::standing::{Standing, is_of_an_api};
use crate::judge::symptoms::gather::{Detail, Gather};
use crate::judge::symptoms::room::Shortened;
use crate::lists::crawlers::Crawler;
use crate::model::Answer;
use crate::store::tally::{Cell, Form, Outline, Page};
use crate::url::normalize::parts::path_of;

#[derive(Default)]
pub struct Candidates {
    pub dead: Shortened<Dead>,
    /// Pages that redirect. Each claims its successor, which then cannot be another page's.
    pub moved: Shortened<Dead>,
    pub queries: Queries,
}

impl Gather for Candidates {
    fn wants(outline: &Outline, _: &Scope) -> bool {
        outline.summary.has(Answer::Gone)
            || outline.key == "/"
            || outline.summary.has(Answer::Moved) && outline.summary.has(Answer::Live)
    }

    fn add(&mut self, detail: &Detail, scope: &Scope) {
        let Standing::Page(history, broke) = detail.standing else { return };
        let dead = |past| [Dead::new(detail.page, detail.site, &history, past, detail.live, scope)];
        if let Some(broke) = broke {
            self.dead.add(dead(Past::Broke(broke)), scope.options.memory);
        } else if history.span(Answer::Live).is_none() {
            self.add_never_live(detail, scope);
        } else if history.answer() == Answer::Moved
            || detail.page.key == "/" && history.now.is_redirect()
        {
            self.moved.add(dead(Past::Moved), scope.options.memory);
        }
    }

    fn merge(&mut self, other: Candidates, scope: &Scope) {
        self.dead.merge(other.dead, scope.options.memory);
        self.moved.merge(other.moved, scope.options.memory);
        self.queries.merge(other.queries);
    }
}

impl Candidates {
    fn add_never_live(&mut self, &Detail { page, site, live, .. }: &Detail, scope: &Scope) {
        let (hits, known) = (gone(page.cells()).map(|it| it.1).sum::<u64>(), scope.options.known);
        let is_listed = !scope.sites.all[site].listed(page.key, scope.options).is_empty();
        // A quick look, which spares most probes the work below.
        let may_be_wanted = |cell: &Cell| {
            let own = &scope.sites.all[site];
            let is_visit = |row| cell.crawler == Crawler::NONE && !loads_nothing(row, own, scope);
            scope.sites.is_search(cell.crawler) || cell.requests.iter().any(is_visit)
        };
        // Nothing can bear out a guess that has so few hits, unless its path has many such queries.
        let is_rare_guess = || {
            page.cells().map(|cell| cell.hits).sum::<u64>() < SEVERAL
                && !page.key.contains('?')
                && known.is_guess(page.key)
        };
        let is_probe = || {
            page.forms.iter().all(|form| form.links.is_empty() && !has(form, Answer::Moved))
                && !page.cells().any(may_be_wanted)
                || is_rare_guess()
                || known.is_no_page(page.key)
                || is_of_an_api(page, scope)
        };
        if hits == 0 || !is_listed && is_probe() {
            return;
        }
        let (redirecting, rest) = split_off_redirects(page);
        let page = rest.as_ref().unwrap_or(page);
        let history = History::of(page.cells());
        if history.now != Answer::Gone {
            return;
        }
        let mut dead = Dead::new(page, site, &history, Past::NeverLive, live, scope);
        if rest.is_some() {
            // Its visitors belong where those of its other forms are sent.
            dead.location = redirect_of(&redirecting, Answer::Moved, &scope.sites.all[site], scope);
            // Scanners try both spellings of a folder, and behind a proxy they pass for many.
            dead.has_redirecting_form = dead.demand.browsers.known() >= HANDFUL;
            dead.path = busiest(page, Answer::Gone).url.to_owned();
        }
        let is_referred = dead.other_sites.witnesses.count() >= MIN_WITNESSES;
        let is_misspelt = rest.is_some() && dead.demand.hits > 0;
        if dead.demand.is_proven() || is_misspelt || is_referred || is_listed {
            self.queries.add(site, page.key);
            self.dead.add([dead], scope.options.memory);
        }
    }
}

/// That `/welcome` redirects does not help those who ask for `/Welcome`, or come with tags. Returns
/// the forms that redirect, and the rest of the page if that is not found all the same.
fn split_off_redirects<'p, 'a>(page: &'p Page<'a>) -> (Vec<&'p Form<'a>>, Option<Page<'a>>) {
    let redirects = |form: &&Form| History::of(form.cells.iter()).now.is_redirect();
    let (redirecting, others): (Vec<_>, Vec<_>) = page.forms.iter().partition(redirects);
    let cells = redirecting.iter().flat_map(|form| &form.cells);
    let since = cells.filter(|cell| cell.answer().is_redirect()).map(|cell| cell.first).min();
    let paths: HashSet<&str> = redirecting.iter().map(|form| path_of(form.url)).collect();
    let is_left_out = |form: &&Form| {
        let last_404 = gone(form.cells.iter()).map(|(time, _)| time).max();
        let is_on_same_origin =
            redirecting.iter().any(|it| (it.host, it.https) == (form.host, form.https));
        last_404.is_some()
            && (!paths.contains(path_of(form.url)) || is_on_same_origin && last_404 > since)
    };
    let forms = Vec::from_iter(others.into_iter().filter(is_left_out).cloned());
    let rest = (since.is_some() && !forms.is_empty()).then_some(Page { forms, ..*page });
    (redirecting, rest)
}
