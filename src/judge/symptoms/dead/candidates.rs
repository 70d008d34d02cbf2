//! The pages that are not live, and that may matter.

use std::borrow::Cow;

use hashbrown::HashSet;

use super::queries::Queries;
use crate::agent::Crawler;
use crate::judge::proof::Scope;
use crate::judge::proof::dead::{Dead, Past};
use crate::judge::proof::demand::loads_nothing;
use crate::judge::proof::enough::MIN_WITNESSES;
use crate::judge::proof::history::History;
use crate::judge::proof::page::{gone, has};
use crate::judge::proof::standing::{Standing, is_uncrawled_record};
use crate::judge::symptoms::gather::{Detail, Gather};
use crate::judge::symptoms::room::Shortened;
use crate::model::Answer;
use crate::normalize::parts::path_of;
use crate::tally::{Cell, Form, Outline, Page};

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
            || outline.summary.has(Answer::Moved) && outline.summary.has(Answer::Live)
    }

    fn add(&mut self, detail: &Detail, scope: &Scope) {
        let Standing::Page(history, broke) = detail.standing else { return };
        let dead = |past| [Dead::new(detail.page, detail.site, &history, past, detail.live, scope)];
        if let Some(broke) = broke {
            self.dead.add(dead(Past::Broke(broke)), scope.options.memory);
        } else if history.span(Answer::Live).is_none() {
            self.add_never_live(detail, scope);
        } else if history.answer() == Answer::Moved {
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
        let is_probe = || {
            page.forms.iter().all(|form| form.links.is_empty()) && !page.cells().any(may_be_wanted)
                || known.is_no_page(page.key)
                || is_uncrawled_record(page, scope)
        };
        if hits == 0 || !is_listed && is_probe() {
            return;
        }
        let page = &*without_redirected_paths(page);
        let history = History::of(page.cells());
        if history.now != Answer::Gone {
            return;
        }
        let dead = Dead::new(page, site, &history, Past::NeverLive, live, scope);
        let is_referred = dead.other_sites.witnesses.count() >= MIN_WITNESSES;
        if dead.demand.is_proven() || is_referred || is_listed {
            self.queries.add(site, page.key);
            self.dead.add([dead], scope.options.memory);
        }
    }
}

/// That `/welcome` redirects does not help those who ask for `/Welcome`.
fn without_redirected_paths<'p, 'a>(page: &'p Page<'a>) -> Cow<'p, Page<'a>> {
    let redirects = |form: &&Form| History::of(form.cells.iter()).now.is_redirect();
    let paths: HashSet<&str> =
        page.forms.iter().filter(redirects).map(|it| path_of(it.url)).collect();
    let rest = page.forms.iter().filter(|form| !paths.contains(path_of(form.url)));
    match !paths.is_empty() && rest.clone().any(|form| has(form, Answer::Gone)) {
        true => Cow::Owned(Page { forms: rest.cloned().collect(), ..*page }),
        false => Cow::Borrowed(page),
    }
}
