//! Lists of findings as text, with their figures in two columns on the right.

use unicode_width::UnicodeWidthStr;

use crate::judge::proof::series::bin;
use crate::model::{DAY, Seconds};
use crate::report::document::{Entry, FindingList, FindingRow};
use crate::report::terminal::{Ink, Terminal};
use crate::words::{number, some_of};

const HITS_WIDTH: usize = 9;
/// Fits `12 Sep 2026 14:05`.
const EXTRA_WIDTH: usize = 17;
const MAX_SPARK: i64 = 14;

/// The columns on the right of a row.
fn figures(hits: &str, extra: &str) -> String {
    format!("{hits:>HITS_WIDTH$}  {extra}").trim_end().to_owned()
}

pub fn write(
    section: &FindingList,
    period: (Seconds, Seconds),
    terminal: Terminal,
    out: &mut String,
) {
    let left = terminal.width.saturating_sub(HITS_WIDTH + 2 + EXTRA_WIDTH);
    let headings = if section.entries.is_empty() {
        String::new()
    } else {
        figures(section.columns[0], section.columns[1])
    };
    let title = section.title.to_uppercase().replace("URLS", "URLs");
    let gap = " ".repeat(if headings.is_empty() { 0 } else { left.saturating_sub(title.len()) });
    *out += &format!(
        "{}{gap}{}\n",
        terminal.paint(Ink::Bold, &title),
        terminal.paint(Ink::Dim, &headings)
    );
    for (at, entry) in section.entries.iter().enumerate() {
        let is_group =
            entry.rows.len() > 1 && !entry.rows[0].action.is_empty() || section.key == "fixes";
        out.extend((at > 0 && is_group).then_some('\n'));
        for row in &entry.rows {
            write_row(row, entry, period, left, terminal, out);
        }
        out.extend(
            entry
                .robots
                .iter()
                .map(|line| terminal.hang("      ", Ink::Plain, &terminal.clean(line), Ink::Plain)),
        );
        let more = (entry.more_members > 0)
            .then(|| format!("and {} more", number(entry.more_members as u64)));
        let members: Vec<String> = (!entry.members.is_empty())
            .then(|| some_of(&entry.members, usize::MAX))
            .into_iter()
            .chain(more)
            .collect();
        if !members.is_empty() {
            *out +=
                &terminal.hang("      ", Ink::Plain, &terminal.show(&members.join(" ")), Ink::Dim);
        }
    }
    if section.omitted > 0 {
        *out += &terminal.paint(
            Ink::Dim,
            &format!("  and {} more (--top N, --all)", number(section.omitted as u64)),
        );
        out.push('\n');
    }
}

fn write_row(
    row: &FindingRow,
    entry: &Entry,
    period: (Seconds, Seconds),
    left: usize,
    terminal: Terminal,
    out: &mut String,
) {
    let (lead, ink) = match row.action {
        _ if let Some((Some(place), _)) = row.task => (format!("{place:>4}. "), Ink::Bold),
        _ if row.task.is_some() => ("Over: ".to_owned(), Ink::Green),
        "" => ("  ".to_owned(), Ink::Plain),
        "-" => ("      - ".to_owned(), Ink::Dim),
        "keep" | "fine" => (format!("  {:<9}", row.action), Ink::Green),
        "redirect" => (format!("  {:<9}", row.action), Ink::Red),
        action => (format!("  {action:<9}"), Ink::Yellow),
    };
    let subject = if entry.is_about_bytes {
        terminal.clean(&row.subject)
    } else {
        terminal.show(&row.subject)
    };
    let arrow = row.target.as_ref().map(|target| format!("-> {}", terminal.show(target)));
    let tag = (!row.tag.is_empty()).then(|| format!("({})", row.tag));
    let rest = arrow.into_iter().chain(tag).collect::<Vec<_>>().join(" ");
    let indent = lead.len().max(6);

    let whole = format!("{subject} {rest}").trim_end().to_owned();
    let mut lines: Vec<(usize, String)> = if lead.len() + whole.width() <= left {
        vec![(lead.len(), whole)]
    } else {
        let narrow =
            Terminal { width: if row.is_prose { left } else { terminal.width }, ..terminal };
        let first = narrow.wrap(&subject, lead.len()).into_iter().map(|line| (lead.len(), line));
        first
            .chain(
                terminal
                    .wrap(&rest, indent)
                    .into_iter()
                    .filter(|line| !line.is_empty())
                    .map(|line| (indent, line)),
            )
            .collect()
    };
    let figures_at = lines
        .iter()
        .position(|(indent, line)| indent + line.width() <= left)
        .unwrap_or_else(|| {
            lines.push((0, String::new()));
            lines.len() - 1
        });
    for (at, (indent, line)) in lines.iter().enumerate() {
        *out += &if at == 0 { terminal.paint(ink, &lead) } else { " ".repeat(*indent) };
        *out += line;
        if at == figures_at {
            *out += &" ".repeat(left.saturating_sub(indent + line.width()));
            *out += &figures(&number(row.hits), &row.extra);
        }
        out.push('\n');
    }

    let days = period.1.div_euclid(DAY) - period.0.div_euclid(DAY) + 1;
    let start = period.0 - period.0.rem_euclid(DAY);
    // Whole days to a bar, or some bars would be taller only for holding one more.
    let per_bar = (days + MAX_SPARK - 1) / MAX_SPARK;
    let bars = (days + per_bar - 1) / per_bar;
    let spark = entry.daily_404.as_ref().filter(|_| days > 2).map(|gone| {
        terminal.sparkline(&bin(gone, (start, start + bars * per_bar * DAY - 1), bars as usize))
            + "  "
    });
    if !row.detail.is_empty() {
        let text = spark.unwrap_or_default() + &terminal.show(&row.detail);
        *out += &terminal.hang(&" ".repeat(indent), Ink::Plain, &text, Ink::Dim);
    }
    if let Some((_, advice)) = &row.task {
        *out += &terminal.hang(&" ".repeat(indent), Ink::Plain, &terminal.show(advice), Ink::Plain);
    }
}
