//! `verify` as a document.

use super::Rows;
use super::document::{Document, Item, Part};
use super::terminal::Ink;
use super::wording::verify::{lost_page, sentences, sum};
use crate::check::verify::{Checked, Outcome, Verification};
use crate::model::name_of;
use crate::words::{count, number};

const USUAL_ROWS: usize = 50;

/// Rows that are in order are listed only with `Rows::All`.
pub fn document(verification: &Verification, shown: Rows) -> Document {
    let (rows, most, all) =
        (&verification.rows, shown.limit(USUAL_ROWS, usize::MAX), shown == Rows::All);
    let mut document = Document { is_about_bytes: true, ..Document::default() };
    let groups = || rows.chunk_by(|a, b| a.outcome == b.outcome);
    let outcomes =
        groups().map(|rows| format!("{} {}", number(rows.len() as u64), name_of(rows[0].outcome)));
    let failed = number(rows.iter().filter(|row| row.failed).count() as u64);
    let headline = format!(
        "{}, {failed} failed: {}.",
        count(rows.len(), "row"),
        Vec::from_iter(outcomes).join(", ")
    );
    document.add("", [Part::Headline(String::new(), headline)]);
    let is_fine = |row: &Checked| (Outcome::NotRequested..=Outcome::Ok).contains(&row.outcome);
    for rows in groups().filter(|rows| all || !is_fine(&rows[0])) {
        document.add_list(&rows[0].outcome.in_words(), rows, most, of_row);
    }
    let remarked = Vec::from_iter(rows.iter().filter(|row| !all && !row.remarks.is_empty()));
    document.add_list("Redirected, but worth a look", &remarked, most, |row| of_row(row));
    let idle = Vec::from_iter(rows.iter().filter(|row| row.idle));
    document.add_list("Over a year old and idle", &idle, most, |row| of_row(row));
    document.add_list("Undecided, and not found", &verification.undecided, most, |row| {
        let hits = (row.hits > 0).then(|| format!("; {}", count(row.hits, "hit")));
        at_line(row.line, &row.old).with_detail(&format!(
            "it is commented out, and answers 404{}",
            hits.unwrap_or_default()
        ))
    });
    document.add_list("Broken, and not in the map", &verification.unlisted(), most, |broken| {
        let guess = broken
            .page
            .likely_successor()
            .map(|new| format!(" -> {} ({})", new.path, name_of(new.confidence)));
        Item::new(
            format!("{:>9}  ", number(broken.page.hits_404)),
            &(broken.page.path.clone() + &guess.unwrap_or_default()),
        )
    });
    document.add_list(
        "Listed, not found, and not in the map",
        &verification.unmapped,
        most,
        |url| Item::new("  ", url),
    );
    let lost = verification.live.as_ref().map_or(&[][..], |live| &live.lost);
    document.add_list(
        "Live in the logs, lost on the site, and not in the map",
        lost,
        most,
        |page| {
            Item { ink: Ink::Red, ..Item::new("  ", &page.url) }.with_detail(&lost_page(
                page.status,
                page.landings,
                page.hits,
            ))
        },
    );
    let sentences = [vec![sum(verification)], sentences(verification)].concat();
    document.add_list("In all", &sentences, usize::MAX, |sentence| Item::new("  ", sentence));
    document
}

fn at_line(line: u64, text: &str) -> Item {
    Item { ink: Ink::Dim, ..Item::new(format!("  line {line:<5} "), text) }
}

fn of_row(row: &Checked) -> Item {
    let pair =
        if row.new.is_empty() { row.old.clone() } else { format!("{} -> {}", row.old, row.new) };
    let used =
        row.last_used.map(|time| format!("{}, last on {}", count(row.hits, "hit"), time.date()));
    let crawlers = Vec::from_iter(row.crawlers.iter().copied());
    let crawled = (!crawlers.is_empty()).then(|| format!("seen by {}", crawlers.join(", ")));
    let facts =
        [row.detail.clone()].into_iter().chain(used).chain(crawled).filter(|it| !it.is_empty());
    let ink = if row.failed { Ink::Red } else { Ink::Dim };
    Item { ink, ..at_line(row.line, &pair) }.with_detail(&Vec::from_iter(facts).join("; "))
}
