//! Reads the pages of the tally as they are judged.

use std::collections::BTreeMap;

use hashbrown::HashSet;

use super::history::History;
use super::scope::Scope;
use super::sizes::is_same_size;
use crate::error::Result;
use crate::model::Answer;
use crate::store::tally::{Answers, each_partition};
use crate::store::tally::{Form, Links, Name, PARTITIONS, Page, PageId, Sizes, Subject};
use crate::url::normalize::Masking;
use crate::url::normalize::parts::{pairs, split_query};

impl Scope<'_> {
    /// Visits the `wanted` pages of a partition.
    pub fn pages(
        &self,
        partition: usize,
        links: Links,
        wanted: &HashSet<PageId>,
        mut visit: impl FnMut(&Page) -> Result<()>,
    ) -> Result<()> {
        self.tally
            .pages(partition, self.ask(links), wanted, |page| as_judged(page, self, &mut visit))
    }

    /// Reads the pages with these sites and keys, of those that were requested.
    pub fn select<T: Send>(
        &self,
        wanted: &HashSet<(&str, &str)>,
        links: Links,
        read: impl Fn(&Page) -> T + Sync,
    ) -> Result<Vec<T>> {
        let mut ids = vec![HashSet::new(); PARTITIONS];
        for (site, key) in wanted {
            // A page that a `ref` selects is in the tally under the key without it.
            let id = self.tally.page_id(Subject::Form, site, &self.options.rules.key(key).0);
            ids[id.partition()].insert(id);
        }
        let shares = each_partition(|found: &mut Vec<T>, partition| {
            self.pages(partition, links, &ids[partition], |page| {
                found.push(read(page));
                Ok(())
            })
        })?;
        Ok(shares.into_iter().flatten().collect())
    }

    /// Visits the pages that have a form with one of these answers and a fitting name. Returns
    /// each thread's result.
    pub fn gather<T: Default + Send>(
        &self,
        (answers, by_name): (Answers, impl Fn(&Name) -> bool + Sync),
        links: Links,
        visit: impl Fn(&mut T, &Page) + Sync,
    ) -> Result<Vec<T>> {
        each_partition(|own: &mut T, partition| {
            let names = self.tally.names_with(partition, answers)?;
            let wanted = names.iter().filter(&by_name).map(|name| name.head.page).collect();
            self.pages(partition, links, &wanted, |page| {
                visit(own, page);
                Ok(())
            })
        })
    }
}

/// Most give one page. One whose `ref` or `sid` selects content gives one for each value.
fn as_judged(
    page: &mut Page,
    scope: &Scope,
    mut visit: impl FnMut(&Page) -> Result<()>,
) -> Result<()> {
    // Most forms have lost nothing to their key.
    let may_select =
        |form: &Form| form.url.len() != page.key.len() && selector(form.url, scope).is_some();
    if !page.forms.iter().any(may_select) {
        join_forms(page);
        return visit(page);
    }
    let mut by_value: BTreeMap<Option<&str>, Vec<Form>> = BTreeMap::new();
    for form in page.forms.drain(..) {
        by_value.entry(selector(form.url, scope)).or_default().push(form);
    }
    if selects_content(&by_value) {
        for (value, forms) in by_value {
            let joint = if page.key.contains('?') { "&" } else { "?" };
            let key = value.map_or(page.key.into(), |value| [page.key, joint, value].concat());
            let mut part = Page { key: &key, forms, ..*page };
            join_forms(&mut part);
            visit(&part)?;
        }
        Ok(())
    } else {
        let forms = Vec::from_iter(by_value.into_values().flatten());
        let urls = Vec::from_iter(forms.iter().map(|form| masked(form.url, scope)));
        let forms = forms.into_iter().zip(&urls).map(|(form, url)| Form { url, ..form });
        let mut page = Page { forms: forms.collect(), ..*page };
        page.forms.sort_by_key(|form| (form.url, form.host, form.https));
        join_forms(&mut page);
        visit(&page)
    }
}

/// The `name=value` that the normalizer dropped, and that may have selected the page.
pub fn selector<'a>(url: &'a str, scope: &Scope) -> Option<&'a str> {
    let mut pairs = pairs(split_query(url).1?.as_bytes());
    str::from_utf8(pairs.find(|pair| scope.options.rules.may_select_content(pair))?).ok()
}

/// A tag leaves the page as it is, and most visitors come without one.
fn selects_content(by_value: &BTreeMap<Option<&str>, Vec<Form>>) -> bool {
    let facts = |forms: &Vec<Form>| {
        let cells = || forms.iter().flat_map(|form| &form.cells);
        (History::of(cells()), Sizes::of(cells()))
    };
    let plain_hits = by_value.get(&None).map_or(0, |forms| facts(forms).0.hits(Answer::Live));
    let values = by_value.iter().filter(|(value, _)| value.is_some());
    let values = Vec::from_iter(values.map(|(_, forms)| facts(forms)));
    let sizes = || values.iter().map(|(_, sizes)| sizes).filter(|sizes| sizes.count > 0);
    let lie_apart = (sizes().map(|sizes| sizes.most).min())
        .zip(sizes().map(|sizes| sizes.least).max())
        .is_some_and(|(low, high)| low < high && !is_same_size(low, high));
    let spans = |answer| values.iter().filter_map(move |(history, _)| history.span(answer));
    let last_live = spans(Answer::Live).map(|span| span.last).max();
    let fails_alone = spans(Answer::Gone).any(|gone| Some(gone.first) < last_live);
    plain_hits < spans(Answer::Live).map(|span| span.hits).sum() && (lie_apart || fails_alone)
}

fn masked(url: &str, scope: &Scope) -> String {
    let mut out = Vec::new();
    scope.options.rules.mask(url.as_bytes(), Masking::All, &mut out);
    String::from_utf8_lossy(&out).into_owned()
}

/// Joins forms that have become one. Where only some logs have the scheme, it tells none apart.
fn join_forms(page: &mut Page) {
    if page.forms.len() < 2 {
        return;
    } else if page.forms.iter().any(|form| form.https.is_none()) {
        page.forms.iter_mut().for_each(|form| form.https = None);
    }
    let mut has_joined = false;
    page.forms.dedup_by(|next, kept| {
        let is_same = (next.url, next.host, next.https) == (kept.url, kept.host, kept.https);
        if is_same {
            kept.cells.append(&mut next.cells);
            kept.links.append(&mut next.links);
        }
        has_joined |= is_same;
        is_same
    });
    if has_joined {
        page.forms.iter_mut().for_each(Form::regroup);
    }
}
