//! `explain` as a document.

use std::collections::BTreeMap;

use super::Rows;
use super::document::{Document, Item, Part, about, masked};
use super::terminal::Ink;
use crate::check::inspect::{Explanation, FormEvidence, Request};
use crate::judge::proof::sites::Totals;
use crate::model::name_of;
use crate::words::{count, number, some_of};

const USUAL_ROWS: usize = 50;
const LONGEST_BAR: u64 = 16;

pub fn document(pages: &[Explanation], input: &Totals, rows: Rows) -> Document {
    let mut document =
        Document { about: about(input, None), is_about_bytes: true, ..Document::default() };
    let most = rows.limit(USUAL_ROWS, usize::MAX);
    pages.iter().take(most).for_each(|page| add_page(page, most, &mut document));
    document
}

fn add_page(page: &Explanation, most: usize, document: &mut Document) {
    let name = format!("{}{}", page.site.as_deref().unwrap_or_default(), page.canonical);
    let sentences = [page.summary.clone()].into_iter().chain(succession(page));
    let sentences = sentences.map(|text| Part::Sentence(masked(&text)));
    document.add("", [Part::Headline(String::new(), masked(&name))].into_iter().chain(sentences));
    document.add_list("Forms", &page.forms, most, of_form);
    let busiest = page.days.iter().map(|day| day.statuses.values().sum::<u64>()).max().unwrap_or(1);
    document.add_list("Day by day", &page.days, usize::MAX, |day| {
        let bar = "#"
            .repeat((day.statuses.values().sum::<u64>() * LONGEST_BAR).div_ceil(busiest) as usize);
        Item::new(format!("  {}  {bar:<16}  ", day.date), &statuses(&day.statuses))
    });
    let with_hits = |hits, text: &str| Item::new(format!("{:>9}  ", number(hits)), text);
    for (title, counts) in [("Referrers", &page.referrers), ("Redirects to", &page.locations)] {
        document.add_list(title, counts, most, |it| {
            with_hits(it.hits, &(it.name.clone() + if it.inferred { " (inferred)" } else { "" }))
        });
    }
    document.add_list("Crawlers", &page.crawlers, most, |it| {
        let (name, last, status) = (&it.count.name, it.last.short(), it.last_status);
        with_hits(it.count.hits, &format!("{name}: last on {last}, answered {status}"))
    });
    let requests = Vec::from_iter(page.requests.iter().flatten().rev());
    document.add_list("Requests, the latest first (UTC)", &requests, most, |it| of_request(it));
}

/// Which page took its place, or whose place it took.
fn succession(page: &Explanation) -> Option<String> {
    let dead = page.broken.as_ref().map(|it| &it.page).or(page.missing.as_ref().map(|it| &it.page));
    Some(match dead.map(|dead| &dead.successor) {
        Some(Some(new)) => {
            let (confidence, evidence) = (name_of(new.confidence), new.evidence.join("; "));
            format!("Its successor is {} ({confidence} confidence): {evidence}.", new.path)
        }
        Some(None) => "No live page looks like its successor.".to_owned(),
        None if page.predecessors.is_empty() => return None,
        None => format!("It is the successor of {}.", some_of(&page.predecessors, 3)),
    })
}

fn statuses(statuses: &BTreeMap<u16, u64>) -> String {
    let counts = statuses.iter().map(|(status, hits)| format!("{} x {status}", number(*hits)));
    Vec::from_iter(counts).join(", ")
}

fn of_form(form: &FormEvidence) -> Item {
    let scheme = form.scheme.filter(|_| form.host.is_some()).map(|scheme| format!("{scheme}://"));
    let differs = (!form.differs.is_empty()).then(|| format!(" ({})", form.differs));
    let url = String::from_iter(
        [scheme, form.host.clone(), Some(form.url.clone()), differs].into_iter().flatten(),
    );
    let lead =
        form.verdict.map_or("  ".to_owned(), |verdict| format!("  {:<11}", name_of(verdict)));
    let answers =
        format!("{}; {} to {}", statuses(&form.statuses), form.first.short(), form.last.short());
    Item { ink: Ink::Yellow, ..Item::new(lead, &url) }.with_detail(&answers).with_detail(&form.why)
}

fn of_request(request: &Request) -> Item {
    let parts = [
        Some(format!("{}{}", request.host.as_deref().unwrap_or_default(), request.url)),
        request.location.as_ref().map(|to| format!("-> {to}")),
        Some(format!("by {}{}", if request.verified { "verified " } else { "" }, request.who)),
        request.client.map(|number| format!("#{number}")),
        request.referrer.as_ref().map(|from| format!("from {from}")),
        (request.hits != 1).then(|| format!("({})", count(request.hits, "time"))),
    ];
    let lead = format!("  {}  {}  ", request.time.format("%F %T"), request.status);
    Item {
        ink: Ink::Dim,
        ..Item::new(lead, &Vec::from_iter(parts.into_iter().flatten()).join(" "))
    }
}
