//! What `--new-only` tells tonight: at once what has just broken, and the rest once a week.

use hashbrown::{HashMap, HashSet};

use super::Advice;
use crate::judge::finding::Finding;
use crate::judge::fix::Wording;
use crate::judge::fix::{Fix, What};
use crate::judge::symptoms::Symptoms;
use crate::model::{DAY, Seconds};

/// "Much worse": this many times as bad as when it was told, and by this much at least.
const WORSE_FACTOR: u64 = 5;
const WORSE_MARGIN: u64 = 100;
/// Housekeeping that was told is told again once it has twice the URLs, or new ones this severe.
const MIN_GROWTH: u64 = 20;
/// What began longer ago has not just broken.
const FRESH: Seconds = 7 * DAY;
/// A little under a week, since a night's last request is not at the same time each night.
const HOUSEKEEPING_PAUSE: Seconds = 7 * DAY - DAY / 4;
/// After the id of a dead page, this marks the row which says that its successor was told.
const SUCCESSOR: &str = "+successor";
/// The row whose severity is the time of the last housekeeping.
const HOUSEKEEPING: &str = "housekeeping";
/// Before the mark of a damaged file.
const FILE: &str = "file ";

/// The severity at which each finding was told.
pub type Told = HashMap<String, u64>;

#[derive(Debug, Default)]
pub struct News {
    /// Each with only what is new in it. What has just broken comes first.
    pub fixes: Vec<Fix>,
    /// How many more there are.
    pub waiting: usize,
    /// What to remember once they have been written out.
    pub marks: Vec<(String, u64)>,
    /// What was told and is over. It will be news again should it return.
    pub mended: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Urgency {
    Tonight,
    Weekly,
}

/// How a finding stands to what was told.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Change {
    None,
    Untold,
    Worse,
    HasSuccessor,
}

fn change(finding: &Finding, told: &Told) -> Change {
    let worse = |old: u64| old.saturating_mul(WORSE_FACTOR).max(old.saturating_add(WORSE_MARGIN));
    match told.get(&finding.id) {
        None => Change::Untold,
        Some(&old) if finding.severity >= worse(old) => Change::Worse,
        _ if finding.has_successor() && !told.contains_key(&[&finding.id, SUCCESSOR].concat()) => {
            Change::HasSuccessor
        }
        _ => Change::None,
    }
}

fn urgency(fix: &Fix, told: &Told, now: Seconds) -> Option<Urgency> {
    let parts = &fix.items;
    let with = |wanted| parts.iter().filter(move |part| change(part, told) == wanted);
    let changed =
        || parts.iter().filter(|part| change(part, told) != Change::None && part.is_current);
    let is_worse = with(Change::Worse).next().is_some();
    let has_doubled = with(Change::Untold).count() * 2 >= parts.len().max(1);
    let has_grown = with(Change::Untold).map(|part| part.severity).sum::<u64>() >= MIN_GROWTH;
    let is_fresh = changed().any(|part| part.began().is_some_and(|began| now - began.0 < FRESH));
    // The rare URLs of one accident keep turning up for weeks.
    let is_one_accident = matches!(
        fix.what,
        What::Relaunch { .. }
            | What::MovedSection { .. }
            | What::DeadSection { .. }
            | What::MissingFiles { .. }
            | What::Worded(Wording { is_one_accident: true, .. }, _)
    );
    match fix.what.is_failure() {
        true if is_worse || is_fresh && (has_doubled || !is_one_accident) => Some(Urgency::Tonight),
        true => changed().next().map(|_| Urgency::Weekly),
        false => (is_worse || has_doubled || has_grown).then_some(Urgency::Weekly),
    }
}

impl News {
    /// Fixes beyond the first `most` stay untold, for the next night.
    pub fn of(advice: &Advice, findings: &Symptoms, told: &Told, most: usize) -> News {
        let now = findings.input.last.map_or(0, |time| time.0);
        // A time ahead of the logs was set by a wrong clock.
        let is_due = told
            .get(HOUSEKEEPING)
            .is_none_or(|&last| (now - last as Seconds).abs() >= HOUSEKEEPING_PAUSE);
        let urgencies = Vec::from_iter(advice.fixes.iter().map(|fix| urgency(fix, told, now)));
        let with =
            |wanted| advice.fixes.iter().zip(&urgencies).filter(move |it| *it.1 == Some(wanted));
        let weekly = Vec::from_iter(with(Urgency::Weekly).filter(|_| is_due));

        let is_new = |finding: &Finding| change(finding, told) != Change::None;
        let mut all = with(Urgency::Tonight).chain(weekly.iter().copied());
        let fixes = Vec::from_iter(all.by_ref().take(most).map(|(fix, _)| fix.narrowed(is_new)));
        let waiting = all.count();
        let tells_housekeeping = !weekly.is_empty() && waiting == 0;
        let mut marks =
            Vec::from_iter(tells_housekeeping.then(|| (HOUSEKEEPING.to_owned(), now as u64)));
        for finding in fixes.iter().flat_map(|fix| &fix.items) {
            marks.push((finding.id.clone(), finding.severity));
            marks.extend(finding.has_successor().then(|| ([&finding.id, SUCCESSOR].concat(), 0)));
        }
        let is_over = |id: &&String| match &***id {
            HOUSEKEEPING => tells_housekeeping,
            id => !id.starts_with(FILE) && !advice.open.contains(id.trim_end_matches(SUCCESSOR)),
        };
        News { fixes, waiting, marks, mended: told.keys().filter(is_over).cloned().collect() }
    }

    /// Takes the marks of tonight's damaged files. Returns those that were told before.
    pub fn add_damaged(&mut self, files: &[u64], told: &Told) -> HashSet<u64> {
        let id = |mark: &u64| format!("{FILE}{mark:016x}");
        let ids: HashSet<String> = files.iter().map(id).collect();
        self.mended
            .extend(told.keys().filter(|it| it.starts_with(FILE) && !ids.contains(*it)).cloned());
        self.marks.extend(ids.into_iter().map(|id| (id, 0)));
        files.iter().filter(|mark| told.contains_key(&id(mark))).copied().collect()
    }
}
