//! The live pages that were asked for in several forms, and how a site writes the others.

use hashbrown::HashMap;

use super::preferred::Convention;
use crate::error::Result;
use crate::judge::proof::Scope;
use crate::judge::proof::catch_all::CatchAll;
use crate::judge::proof::form::Facts;
use crate::judge::proof::history::State;
use crate::judge::proof::live::LivePages;
use crate::judge::proof::page::gone;
use crate::judge::proof::series::series;
use crate::judge::proof::standing::Standing;
use crate::judge::symptoms::gather::{Detail, Gather};
use crate::judge::symptoms::room::Ranked;
use crate::judge::symptoms::room::Shortened;
use crate::judge::symptoms::spikes::BrokenUrl;
use crate::memory::Use;
use crate::model::{Answer, HOUR};
use crate::store::tally::Outline;
use crate::url::normalize::Differences;
use std::cmp::Reverse;

#[derive(Debug)]
pub struct Group {
    pub site: usize,
    pub key: String,
    pub forms: Vec<Facts>,
}

#[derive(Default)]
pub struct Groups {
    pub groups: Shortened<Group>,
    /// Forms that broke while their page lived on under another.
    pub broken_forms: Shortened<BrokenUrl>,
    /// The forms beyond those that a page is judged by.
    pub forms_cut: u64,
    pub catch_all: CatchAll,
}

impl Gather for Groups {
    fn wants(outline: &Outline, _: &Scope) -> bool {
        outline.summary.has(Answer::Live)
            && (outline.forms.len() > 1 || CatchAll::asks(outline.key))
    }

    fn add(&mut self, &Detail { page, site, standing, live }: &Detail, scope: &Scope) {
        self.forms_cut += page.forms_cut;
        let Standing::Page(history, page_broke) = standing else { return };
        if history.span(Answer::Live).is_some() {
            self.catch_all.add(page, site);
        }
        // A site that answers 200 to everything has no duplicate of `/.env`.
        if !history.is_live() || page.forms.len() == 1 || page.key.starts_with("/.") {
            return;
        }
        let facts = |form| Facts::of(form, &scope.sites.all[site], live, scope);
        let forms = Vec::from_iter(page.forms.iter().map(facts));
        for (form, facts) in page.forms.iter().zip(&forms) {
            let broke = facts.history.last_break(form.cells.iter());
            let broke = broke.filter(|broke| broke.state != State::Recovered);
            if let Some(broke) = broke.filter(|_| page_broke.is_none() && !facts.is_tagged()) {
                let since = form.cells.iter().filter(|cell| cell.last >= broke.first_404);
                let hours = series(gone(since), HOUR);
                let (path, witnesses) = (form.url.to_owned(), facts.demand.witnesses.clone());
                self.broken_forms
                    .add([BrokenUrl { site, path, broke, hours, witnesses }], scope.options.memory);
            }
        }
        self.groups.add([Group { site, key: page.key.to_owned(), forms }], scope.options.memory);
    }

    fn merge(&mut self, other: Groups, scope: &Scope) {
        self.groups.merge(other.groups, scope.options.memory);
        self.broken_forms.merge(other.broken_forms, scope.options.memory);
        self.forms_cut += other.forms_cut;
        self.catch_all.merge(other.catch_all);
    }
}

/// By site.
pub fn conventions(live: &LivePages, scope: &Scope) -> Result<HashMap<usize, Convention>> {
    let shares = live.fold(HashMap::<usize, Convention>::new, |own, page| {
        if page.has_one_path && !page.key.contains('?') {
            let faults = match page.url == page.key {
                true => Differences::default(),
                false => scope.options.rules.key(page.url).1,
            };
            own.entry(page.site).or_default().add(page.url, faults);
        }
    })?;
    let mut all: HashMap<usize, Convention> = HashMap::new();
    shares.iter().flatten().for_each(|(site, own)| all.entry(*site).or_default().merge(own));
    Ok(all)
}

impl Ranked for Group {
    const USE: Use = Use::PagesWithForms;

    fn rank(&self) -> impl Ord {
        let hits: u64 = self.forms.iter().map(|form| form.demand.hits).sum();
        (Reverse(hits), self.site, &self.key)
    }
}
