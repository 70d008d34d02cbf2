//! How a map stands, in the same words for a terminal and for the HTML page.

use std::collections::BTreeSet;

use crate::check::verify::{Checked, Coverage, Landings, Outcome, Standing, Verification};
use crate::words::{count, number};

pub const STANDINGS: [Standing; 5] =
    [Standing::Works, Standing::Fails, Standing::NeedsALook, Standing::Unknown, Standing::Skipped];

pub fn label(standing: Standing) -> &'static str {
    match standing {
        Standing::Fails => "failed",
        Standing::NeedsALook => "to look at",
        Standing::Unknown => "not confirmed",
        Standing::Skipped => "skipped",
        Standing::Works => "fixed",
    }
}

/// It accounts for every row once.
pub fn sum(verification: &Verification) -> String {
    let parts = STANDINGS.iter().filter_map(|&standing| {
        let rows = verification.with(standing).count() as u64;
        (rows > 0).then(|| format!("{} {}", number(rows), label(standing)))
    });
    let parts = Vec::from_iter(parts).join(", ");
    let beside = match verification.without_rule() {
        0 => String::new(),
        urls => format!(" Beside them, {} with no rule cannot be found.", count(urls, "URL")),
    };
    format!("The map has {}: {parts}.{beside}", count(verification.rows.len(), "row"))
}

/// What else a client wants to know.
pub fn sentences(verification: &Verification) -> Vec<String> {
    let Verification { rows, went_live, asked, has_logs, landings, .. } = verification;
    let of = |test: &dyn Fn(&Checked) -> bool| rows.iter().filter(|row| test(row)).count() as u64;
    let checked = asked.as_ref().map(|asked| {
        let rows = count(of(&|row| row.checked.is_some()), "row");
        let hidden = " Its home page is noindex, so that is not held against any row.";
        let hidden = if asked.is_noindex { hidden } else { "" };
        format!("The site answered for {rows}, on {} UTC.{hidden}", asked.time.short())
    });
    let start = match went_live {
        Some(time) => format!("The rules went live by {} UTC.", time.short()),
        None => "The logs do not show when the rules went live.".to_owned(),
    };
    let names = BTreeSet::from_iter(rows.iter().flat_map(|row| &row.crawlers));
    let by_name = names
        .into_iter()
        .map(|name| format!("{name} {}", number(of(&|row| row.crawlers.contains(name)))));
    let crawled = match of(&|row| !row.crawlers.is_empty()) {
        0 => "No search crawler has seen a redirect yet.".to_owned(),
        seen => format!(
            "Search crawlers have seen {} redirect ({}).",
            count(seen, "row"),
            Vec::from_iter(by_name).join(", ")
        ),
    };
    let of_logs = [Some(start), Some(crawled), visits(*landings)].into_iter().flatten();
    let of_logs = of_logs.filter(|_| *has_logs);
    let covered = verification.live.as_ref().map(coverage);
    [loss(verification)].into_iter().chain(covered).chain(checked).chain(of_logs).collect()
}

fn coverage(Coverage { pages, unknown, landings, covered, .. }: &Coverage) -> String {
    let asked =
        format!("The site was asked for the {} that the logs show live", count(*pages, "page"));
    let unknown = match *unknown as u64 {
        0 => String::new(),
        pages => format!(", and gave no clear answer for {}", number(pages)),
    };
    let share = (100 * covered).checked_div(*landings).map(|share| {
        format!(
            " It serves or redirects {share}% of their {} from search engines.",
            count(*landings, "visit")
        )
    });
    format!("{asked}{unknown}.{}", share.unwrap_or_default())
}

pub fn lost_page(status: u16, landings: u64, hits: u64) -> String {
    let what = match status {
        200..300 => "it answers with an error page, or ignores its query".to_owned(),
        300..400 => "it redirects to an error, or to the home page".to_owned(),
        _ => format!("it answers {status}"),
    };
    format!("{what}; {} from search engines, {}", count(landings, "visit"), count(hits, "hit"))
}

fn loss(verification: &Verification) -> String {
    let loses = verification.rows.iter().filter(|row| row.outcome.loses_visits()).count();
    let is_open = |row: &Checked| {
        matches!(row.standing(), Standing::Fails | Standing::Unknown)
            || row.outcome == Outcome::ToHome
    };
    let is_known = !verification.rows.iter().any(is_open)
        && verification.live.as_ref().is_none_or(|live| live.unknown == 0);
    let last = verification.last_lost.map(|time| {
        format!(" The last visit from a search engine ended in a 404 on {} UTC.", time.short())
    });
    let verdict = match loses + verification.without_rule() {
        0 if is_known => "The loss is over: no old URL is known to lead to an error.".to_owned(),
        0 => "No old URL is known to lead to an error, but not every one is known to work."
            .to_owned(),
        urls => {
            format!("The loss is not over: visitors get an error at {}.", count(urls, "old URL"))
        }
    };
    verdict + &last.unwrap_or_default()
}

fn visits(landings: Landings) -> Option<String> {
    let rates =
        [(landings.before, "before the move"), (landings.after, "since the rules went live")];
    let rates =
        rates.into_iter().filter_map(|(rate, when)| Some(format!("{:.1} a day {when}", rate?)));
    let lost = (landings.lost > 0).then(|| format!("{} ended in a 404", number(landings.lost)));
    let visits = Vec::from_iter(rates.chain(lost));
    (!visits.is_empty()).then(|| format!("Visits from search engines: {}.", visits.join("; ")))
}
