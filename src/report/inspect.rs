//! `explain` and `verify` for a terminal.

use std::collections::BTreeMap;

use super::terminal::{Ink, Terminal};
use super::verification::{sentences, sum};
use crate::check::inspect::Explanation;
use crate::check::verify::{Checked, Outcome, Verification};
use crate::model::name_of;
use crate::url::mask::secrets;
use crate::words::{count, number, some_of};

struct Page {
    terminal: Terminal,
    text: String,
}

impl Page {
    fn line(&mut self, lead: &str, lead_ink: Ink, text: &str, ink: Ink) {
        self.text += &self.terminal.hang(lead, lead_ink, &self.terminal.clean(&secrets(text)), ink);
    }

    fn detail(&mut self, indent: usize, text: &str) {
        self.line(&" ".repeat(indent), Ink::Plain, text, Ink::Dim);
    }

    /// A heading and up to `top` items. Nothing if there are none.
    fn list<T>(&mut self, title: &str, items: &[T], top: usize, write: impl Fn(&mut Page, &T)) {
        if !items.is_empty() {
            self.text += &format!("\n{}\n", self.terminal.paint(Ink::Bold, title));
            items.iter().take(top).for_each(|item| write(self, item));
        }
        if items.len() > top {
            self.detail(
                2,
                &format!("and {} more (--top N, --all)", number((items.len() - top) as u64)),
            );
        }
    }
}

fn statuses(statuses: &BTreeMap<u16, u64>) -> String {
    statuses
        .iter()
        .map(|(status, hits)| format!("{} x {status}", number(*hits)))
        .collect::<Vec<_>>()
        .join(", ")
}

pub fn explanation(explanation: &Explanation, terminal: Terminal, top: usize) -> String {
    let Explanation {
        site, canonical, summary, forms, days, broken, missing, predecessors, ..
    } = explanation;
    let mut page = Page { terminal, text: String::new() };
    page.line(
        "",
        Ink::Plain,
        &format!("{}{canonical}", site.as_deref().unwrap_or_default()),
        Ink::Bold,
    );
    page.line("", Ink::Plain, summary, Ink::Plain);
    match broken
        .as_ref()
        .map(|broken| &broken.page)
        .or(missing.as_ref().map(|missing| &missing.page))
        .map(|dead| &dead.successor)
    {
        Some(Some(new)) => {
            let text = format!(
                "Its successor is {} ({} confidence): {}.",
                new.path,
                name_of(new.confidence),
                new.evidence.join("; ")
            );
            page.line("", Ink::Plain, &text, Ink::Plain);
        }
        Some(None) => {
            page.line("", Ink::Plain, "No live page looks like its successor.", Ink::Plain)
        }
        None if predecessors.is_empty() => {}
        None => page.line(
            "",
            Ink::Plain,
            &format!("It is the successor of {}.", some_of(predecessors, 3)),
            Ink::Plain,
        ),
    }
    page.list("FORMS", forms, top, |page, form| {
        let origin = form
            .scheme
            .map(|scheme| format!("{scheme}://"))
            .filter(|_| form.host.is_some())
            .unwrap_or_default();
        let differs =
            if form.differs.is_empty() { String::new() } else { format!(" ({})", form.differs) };
        let lead =
            form.verdict.map_or("  ".to_owned(), |verdict| format!("  {:<11}", name_of(verdict)));
        page.line(
            &lead,
            Ink::Yellow,
            &format!("{origin}{}{}{differs}", form.host.as_deref().unwrap_or_default(), form.url),
            Ink::Plain,
        );
        page.detail(
            lead.len().max(4),
            &format!(
                "{}; {} to {}",
                statuses(&form.statuses),
                form.first.short(),
                form.last.short()
            ),
        );
        page.detail(lead.len().max(4), &form.why);
    });
    let most = days.iter().map(|day| day.statuses.values().sum::<u64>()).max().unwrap_or(1);
    page.list("DAY BY DAY", days, usize::MAX, |page, day| {
        let bar = if terminal.unicode { "█" } else { "#" }
            .repeat((day.statuses.values().sum::<u64>() * 16).div_ceil(most) as usize);
        page.line(
            &format!("  {}  {bar:<16}  ", day.date),
            Ink::Plain,
            &statuses(&day.statuses),
            Ink::Plain,
        );
    });
    let lists = [("REFERRERS", &explanation.referrers), ("REDIRECTS TO", &explanation.locations)];
    for (title, counts) in lists {
        page.list(title, counts, top, |page, item| {
            let name = item.name.clone() + if item.inferred { " (inferred)" } else { "" };
            page.line(&format!("{:>9}  ", number(item.hits)), Ink::Plain, &name, Ink::Plain)
        });
    }
    page.list("CRAWLERS", &explanation.crawlers, top, |page, item| {
        let (last, status) = (item.last.format("%-d %b %Y %H:%M"), item.last_status);
        let text = format!("{}: last on {last}, answered {status}", item.count.name);
        page.line(&format!("{:>9}  ", number(item.count.hits)), Ink::Plain, &text, Ink::Plain)
    });
    let requests = Vec::from_iter(explanation.requests.iter().flatten().rev());
    page.list("REQUESTS, THE LATEST FIRST (UTC)", &requests, top, |page, it| {
        let parts = [
            Some(format!("{}{}", it.host.as_deref().unwrap_or_default(), it.url)),
            it.location.as_ref().map(|to| format!("-> {to}")),
            Some(format!("by {}{}", if it.verified { "verified " } else { "" }, it.who)),
            it.client.map(|number| format!("#{number}")),
            it.referrer.as_ref().map(|from| format!("from {from}")),
            (it.hits != 1).then(|| format!("({})", count(it.hits, "time"))),
        ];
        let lead = format!("  {}  {}  ", it.time.format("%F %T"), it.status);
        page.line(
            &lead,
            Ink::Dim,
            &Vec::from_iter(parts.into_iter().flatten()).join(" "),
            Ink::Plain,
        )
    });
    page.text
}

/// Rows that are in order are listed only with `all`.
pub fn verification(
    verification: &Verification,
    terminal: Terminal,
    top: usize,
    all: bool,
) -> String {
    let Verification { rows, undecided, .. } = verification;
    let mut page = Page { terminal, text: String::new() };
    let groups = || rows.chunk_by(|a, b| a.outcome == b.outcome);
    let tally: Vec<String> = groups()
        .map(|rows| format!("{} {}", number(rows.len() as u64), name_of(rows[0].outcome)))
        .collect();
    let failed = rows.iter().filter(|row| row.failed).count();
    page.line(
        "",
        Ink::Plain,
        &format!(
            "{}, {} failed: {}.",
            count(rows.len(), "row"),
            number(failed as u64),
            tally.join(", ")
        ),
        Ink::Bold,
    );
    let write = |page: &mut Page, row: &Checked| {
        page.line(
            &format!("  line {:<5} ", row.line),
            if row.failed { Ink::Red } else { Ink::Dim },
            &if row.new.is_empty() {
                row.old.clone()
            } else {
                format!("{} -> {}", row.old, row.new)
            },
            Ink::Plain,
        );
        let used = row
            .last_used
            .map(|time| format!("{}, last on {}", count(row.hits, "hit"), time.date()));
        let crawlers = Vec::from_iter(row.crawlers.iter().copied());
        let crawled = (!crawlers.is_empty()).then(|| format!("seen by {}", crawlers.join(", ")));
        let parts: Vec<String> = [row.detail.clone()]
            .into_iter()
            .chain(used)
            .chain(crawled)
            .filter(|part| !part.is_empty())
            .collect();
        page.detail(13, &parts.join("; "));
    };
    let is_fine = |row: &Checked| (Outcome::NotRequested..=Outcome::Ok).contains(&row.outcome);
    for rows in groups().filter(|rows| all || !is_fine(&rows[0])) {
        page.list(&rows[0].outcome.in_words().to_uppercase(), rows, top, write);
    }
    let remarked =
        Vec::from_iter(rows.iter().filter(|row| !all && !row.remarks.is_empty()).cloned());
    page.list("REDIRECTED, BUT WORTH A LOOK", &remarked, top, write);
    let idle: Vec<_> = rows.iter().filter(|row| row.idle).cloned().collect();
    page.list("OVER A YEAR OLD AND IDLE", &idle, top, write);
    page.list("UNDECIDED, AND NOT FOUND", undecided, top, |page, row| {
        page.line(&format!("  line {:<5} ", row.line), Ink::Dim, &row.old, Ink::Plain);
        let hits = (row.hits > 0).then(|| format!("; {}", count(row.hits, "hit")));
        page.detail(
            13,
            &format!("it is commented out, and answers 404{}", hits.unwrap_or_default()),
        );
    });
    page.list("BROKEN, AND NOT IN THE MAP", &verification.unlisted(), top, |page, broken| {
        let guess = broken
            .page
            .likely_successor()
            .map(|new| format!(" -> {} ({})", new.path, name_of(new.confidence)));
        page.line(
            &format!("{:>9}  ", number(broken.page.hits_404)),
            Ink::Plain,
            &(broken.page.path.clone() + &guess.unwrap_or_default()),
            Ink::Plain,
        );
    });
    page.list("LISTED, NOT FOUND, AND NOT IN THE MAP", &verification.unmapped, top, |page, url| {
        page.line("  ", Ink::Plain, url, Ink::Plain)
    });
    let sentences = [vec![sum(verification)], sentences(verification)].concat();
    page.list("IN ALL", &sentences, usize::MAX, |page, sentence| {
        page.line("  ", Ink::Plain, sentence, Ink::Plain)
    });
    page.text
}
