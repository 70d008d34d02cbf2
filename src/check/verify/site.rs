//! Lets the site have the last word on each row. Where it is not reached, the logs' word stands.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::asked::{Errand, Found};
use super::claims::Claim;
use super::trace::Outcome;
use super::{Checked, NO_TARGET, Undecided, Verification, of_table};
use crate::check::ask::{Author, Fate, LiveSite, Unreached};
use crate::redirects::rules::Hold;
use crate::url::normalize::Address;
use crate::words::count;

/// What is known of one of a row's old URLs apart from the map.
pub struct Source {
    pub author: Author,
    /// What never was a page has no page to go to.
    pub was_page: bool,
}

/// `rows` are those of `claims`, as the logs have judged them.
pub fn ask_rows(
    claims: &[Claim],
    rows: &mut [Checked],
    source: impl Fn(&Claim, &Address) -> Source,
    site: &LiveSite,
) {
    let mut plans = Vec::new();
    for (at, claim) in claims.iter().enumerate().filter(|(_, it)| of_table(it).is_none()) {
        for (old, new) in &claim.pairs {
            let (status, new) =
                claim.end.as_ref().map_or((claim.row.status, new), |it| (it.0, &it.1));
            let Source { author, was_page } = source(claim, old);
            plans.push((at, was_page, Errand { old, new, status, author }));
        }
    }
    // If a limit is reached, it is the least that goes unasked.
    plans.sort_by_key(|(at, ..)| (!claims[*at].row.is_exact(), Reverse(rows[*at].stake())));
    let results = site.each(&plans, |(_, _, plan)| (plan.try_on(site), site.time()));
    let mut by_row = vec![Vec::new(); rows.len()];
    for ((at, was_page, plan), (result, time)) in plans.iter().zip(results) {
        let is_excused = |it: &Found| matches!(it.outcome, Outcome::TargetDead | Outcome::Chained);
        if result.is_ok() {
            rows[*at].checked = Some(time);
        }
        if *was_page || !result.as_ref().is_ok_and(is_excused) {
            by_row[*at].push((&*plan.old.target, result));
        }
    }
    for ((claim, row), results) in claims.iter().zip(rows).zip(by_row) {
        if of_table(claim).is_none() {
            give_last_word(row, claim, &results);
        }
    }
}

fn give_last_word(row: &mut Checked, claim: &Claim, results: &[(&str, Result<Found, Unreached>)]) {
    let answered = results.iter().filter_map(|(url, result)| Some((url, result.as_ref().ok()?)));
    // A failure, or else what is worth a look, or else the best.
    let rank = |found: &Found| match found.outcome {
        Outcome::Unconfirmed => (Outcome::Skipped, true),
        outcome => (outcome, found.remarks.is_empty()),
    };
    let cause = results.iter().find_map(|(_, result)| result.as_ref().err());
    match (answered.clone().min_by_key(|(_, found)| rank(found)), cause) {
        // Only the logs can know what the old URL was before.
        (Some((_, found)), _)
            if found.outcome == Outcome::Ok && row.outcome == Outcome::WasLive => {}
        (Some((_, found)), Some(cause))
            if found.outcome == Outcome::Ok && !matches!(cause, Unreached::LeftOut(_)) =>
        {
            (row.outcome, row.detail) =
                (Outcome::Unconfirmed, format!("some of its URLs were {}", cause.as_detail()))
        }
        (Some((url, found)), _) => {
            let alike = answered.filter(|(_, own)| rank(own) == rank(found)).count();
            let share = format!("{alike} of its {}", count(results.len(), "URL"));
            row.detail = match &*found.detail {
                detail if claim.row.is_exact() => detail.to_owned(),
                "" => share,
                detail => format!("{share}, such as {url}: {detail}"),
            };
            (row.outcome, row.remarks) = (found.outcome, found.remarks.clone());
        }
        (None, Some(cause)) if row.hits == 0 || row.outcome == Outcome::NotRequested => {
            (row.outcome, row.detail) = (Outcome::Unconfirmed, cause.as_detail())
        }
        (None, Some(cause)) => {
            let logged = if row.detail.is_empty() { "it works" } else { &row.detail };
            row.detail = format!("{}; by the logs, {logged}", cause.as_detail())
        }
        (None, None) if row.hits == 0 => {
            row.detail = "no URL is known to fit it; give the old site's with --old".into()
        }
        (None, None) => {}
    }
    row.failed = row.outcome.is_failure();
}

/// Whether a URL that has no rule leads to no page. `None` if the site does not say.
fn is_lost(target: &str, author: Author, site: &LiveSite) -> Option<bool> {
    site.fate(target, author).map(|fate| fate == Fate::Lost)
}

/// Asks for the broken pages and the listed URLs that no row covers.
pub fn ask_uncovered(result: &mut Verification, listed: &[&String], site: &LiveSite) {
    let lost = site.each(&result.forgotten, |it| is_lost(&it.page.path, Author::Stranger, site));
    let mut lost = lost.into_iter();
    result.forgotten.retain(|_| lost.next().flatten().unwrap_or(true));

    let by_logs = BTreeSet::from_iter(&result.unmapped);
    let lost = site.each(listed, |url| {
        is_lost(url, Author::Owner, site).unwrap_or(by_logs.contains(url)).then(|| (*url).clone())
    });
    result.unmapped = lost.into_iter().flatten().collect();
}

/// Asks for the old URLs of the rows that have no new one.
pub fn ask_open_rows(claims: &[Claim], rows: &mut [Checked], site: &LiveSite) {
    let answers = site.each(claims, |claim| {
        let (old, _) = claim.pairs.first().filter(|_| claim.row.hold == Some(Hold::NoTarget))?;
        Some((is_lost(&old.target, Author::Owner, site)?, site.time()))
    });
    for ((claim, row), answer) in claims.iter().zip(rows).zip(answers) {
        let Some((is_lost, time)) = answer else { continue };
        (row.outcome, row.detail) = match is_lost {
            true => (Outcome::NotFound, NO_TARGET.to_owned()),
            false => (Outcome::Skipped, claim.row.explained()),
        };
        (row.failed, row.checked) = (is_lost, Some(time));
    }
}

/// `logged` has the hits of each row whose old URL answers 404 in the logs.
pub fn ask_undecided(
    off: &[Claim],
    logged: &[Option<Undecided>],
    site: &LiveSite,
) -> Vec<Undecided> {
    let rows = Vec::from_iter(off.iter().zip(logged).filter(|(claim, _)| claim.row.is_exact()));
    let rows = site.each(&rows, |(claim, logged)| {
        let (line, old, _) = claim.row.row();
        let row =
            Undecided { line, old: old.into(), hits: logged.as_ref().map_or(0, |it| it.hits) };
        let is_lost = is_lost(&claim.pairs.first()?.0.target, Author::Owner, site);
        is_lost.unwrap_or(logged.is_some()).then_some(row)
    });
    rows.into_iter().flatten().collect()
}
