//! What has become of the pages that broke, and of their visits from search engines.

use std::ops::Range;

use hashbrown::{HashMap, HashSet};

use crate::check::verify::Landings;
use crate::error::Result;
use crate::judge::proof::Scope;
use crate::judge::proof::demand::Demand;
use crate::judge::proof::history::State;
use crate::judge::symptoms::{Broken, Checks, Symptoms};
use crate::model::{Answer, DAY, day};
use crate::redirects::rules::GONE;
use crate::store::tally::{Cell, Links};

/// The whole days that are compared: those before a page broke, and the latest.
const DAYS_BEFORE: i64 = 28;
const DAYS_AFTER: i64 = 7;

#[derive(Debug, Clone, Default)]
pub struct Progress {
    pub redirected: usize,
    pub recovered: usize,
    pub retired: usize,
    /// By the site's own answers, since the logs end.
    pub fixed_since: usize,
    /// The ids of the pages that are still not found.
    pub open: Vec<String>,
    /// To the old and the new URLs together.
    pub landings: Landings,
}

impl Progress {
    pub fn amend(&mut self, checks: &Checks) {
        let fixed = HashSet::<_>::from_iter(checks.fixed().map(|(_, finding, _)| finding));
        self.fixed_since = self.open.extract_if(.., |id| fixed.contains(&**id)).count();
    }
}

pub fn progress(findings: &Symptoms, scope: &Scope) -> Result<Progress> {
    let with = |state| findings.broken.iter().filter(move |broken| broken.state == state);
    let open = with(State::Open).filter(|broken| !broken.page.is_retired);
    Ok(Progress {
        redirected: with(State::Redirected).count(),
        recovered: with(State::Recovered).count(),
        retired: with(State::Open).filter(|broken| broken.page.is_retired).count(),
        fixed_since: 0,
        open: open.map(|broken| broken.page.id.clone()).collect(),
        landings: landings(findings, scope)?,
    })
}

/// The day on which each page broke, by site and key, and the same for its successor.
fn pages_to_compare(findings: &Symptoms) -> HashMap<(&str, &str), i64> {
    let mut days = HashMap::new();
    for Broken { state, page, .. } in &findings.broken {
        let new = page.likely_successor().map(|new| &*new.key).filter(|key| *key != "/");
        // Visits that go nobody knows where would look lost.
        if !page.is_retired && (new.is_some() || *state != State::Redirected) {
            for key in new.into_iter().chain([&*page.key]) {
                let place = (page.site.as_deref().unwrap_or_default(), key);
                days.entry(place).or_insert(day(page.first_404.0));
            }
        }
    }
    days
}

fn landings(findings: &Symptoms, scope: &Scope) -> Result<Landings> {
    let broke_on = pages_to_compare(findings);
    let [first, last] =
        [findings.input.first, findings.input.last].map(|it| it.map_or(0, |it| it.0));
    let whole_days = day(first - 1) + 1..day(last + DAY / 24);
    let pages =
        scope.select(&HashSet::from_iter(broke_on.keys().copied()), Links::None, |page| {
            let broke = *broke_on.get(&(page.site, page.key))?;
            let site = &scope.sites.all[scope.sites.index(page.site)?];
            let landed = |cell: &Cell| Demand::of([cell].into_iter(), site, scope).landings;
            let with = |answer| page.cells().filter(move |cell| cell.answer() == answer);
            let a_day = |days: Range<i64>| {
                let within = |cell| landed(cell) as f64 * share_within(cell, &days);
                let length = (days.end - days.start) as f64;
                (!days.is_empty()).then(|| with(Answer::Live).map(within).sum::<f64>() / length)
            };
            let before = a_day(whole_days.start.max(broke - DAYS_BEFORE)..broke);
            let after = a_day((broke + 1).max(whole_days.end - DAYS_AFTER)..whole_days.end);
            Some((
                before.zip(after),
                with(Answer::Gone).filter(|cell| cell.status != GONE).map(landed).sum::<u64>(),
            ))
        })?;
    let pages = Vec::from_iter(pages.into_iter().flatten());
    let rates = || pages.iter().filter_map(|page| page.0);
    Ok(Landings {
        before: rates().map(|it| it.0).reduce(|a, b| a + b),
        after: rates().map(|it| it.1).reduce(|a, b| a + b),
        lost: pages.iter().map(|page| page.1).sum(),
    })
}

/// A cell has one day, unless it is a sum. That is taken as evenly spread.
fn share_within(cell: &Cell, days: &Range<i64>) -> f64 {
    let own = day(cell.first)..day(cell.last) + 1;
    let shared = own.end.min(days.end) - own.start.max(days.start);
    shared.max(0) as f64 / (own.end - own.start) as f64
}
