//! Ways of looking at a page's forms.

use hashbrown::HashSet;
use smallvec::SmallVec;

use super::demand::Demand;
use super::enough::MIN_WITNESSES;
use super::history::History;
use super::scope::Scope;
use super::sites::Site;
use crate::model::Answer;
use crate::store::tally::{Cell, Form, Page};
use crate::url::normalize::Differences;
use crate::url::normalize::parts::{split_absolute, split_query};

pub fn has(form: &Form, answer: Answer) -> bool {
    form.cells.iter().any(|cell| cell.answer() == answer)
}

pub fn gone<'a>(
    cells: impl Iterator<Item = &'a Cell> + Clone,
) -> impl Iterator<Item = (i64, u64)> + Clone {
    cells.filter(|cell| cell.answer() == Answer::Gone).map(|cell| (cell.first, cell.hits))
}

/// Whether a page of the site may have asked for this static file in vain.
pub fn is_wanted_file(page: &Page, scope: &Scope) -> bool {
    page.cells().any(|cell| cell.answer() == Answer::Gone && cell.linked > 0)
        && !scope.options.known.is_no_page(page.key)
}

/// Whether its path has a doubled slash or a dot segment. No advice leads to such a form.
pub fn is_garbled(url: &str) -> bool {
    ["//", "/./", "/../"].iter().any(|slip| split_query(url).0.contains(slip))
}

/// The form that got this answer most often, and is not garbled. Of equals, the first.
pub fn busiest<'p, 'a>(page: &'p Page<'a>, answer: Answer) -> &'p Form<'a> {
    let score = |form: &&Form| {
        let hits: u64 =
            form.cells.iter().filter(|cell| cell.answer() == answer).map(|cell| cell.hits).sum();
        (
            hits > 0 && History::of(form.cells.iter()).now == answer,
            hits > 0 && !is_garbled(form.url),
            hits,
        )
    };
    match &page.forms[..] {
        [only] => only,
        forms => forms.iter().rev().max_by_key(score).unwrap_or(&forms[0]),
    }
}

/// For a target or a full URL.
pub fn untagged_url(url: &str, scope: &Scope) -> String {
    let target = split_absolute(url.as_bytes()).map_or(url.len(), |it| it.target.len());
    let (origin, target) = url.split_at(url.len() - target);
    origin.to_owned() + &untagged(target, scope)
}

pub fn untagged(url: &str, scope: &Scope) -> String {
    let (rules, (path, query)) = (scope.options.rules, split_query(url));
    let pairs = query.into_iter().flat_map(|query| query.split('&'));
    // A `ref` that still has its value has been found to select the page.
    if pairs.clone().any(|pair| rules.may_select_content(pair.as_bytes())) {
        return format!(
            "{path}?{}",
            Vec::from_iter(pairs.filter(|it| !it.ends_with("=*"))).join("&")
        );
    }
    rules.run(url, Differences::TAGS).0
}

/// The cells that speak for the page. A misspelling's 404s say nothing of it, and nor do those
/// that one client gets by adding parameters.
pub fn served_cells<'p>(page: &'p Page, site: &Site, scope: &Scope) -> SmallVec<[&'p [Cell]; 2]> {
    let all = page.forms.iter().map(|form| &form.cells[..]);
    if page.forms.len() == 1 || !page.forms.iter().any(|form| has(form, Answer::Live)) {
        return all.collect();
    }
    let place = |form: &'p Form| (form.host, form.https, form.url.split([';', '?']).next());
    let served: HashSet<_> =
        page.forms.iter().filter(|form| has(form, Answer::Live)).map(place).collect();
    let forms = page.forms.iter().filter(|form| served.contains(&place(form)));
    let gone = forms.clone().flat_map(|form| &form.cells).filter(|it| it.answer() == Answer::Gone);
    let is_lone = Demand::of(gone, site, scope).witnesses.count() < MIN_WITNESSES;
    let forms =
        forms.filter(|form| !is_lone || has(form, Answer::Live) || !has(form, Answer::Gone));
    forms.map(|form| &form.cells[..]).collect()
}
