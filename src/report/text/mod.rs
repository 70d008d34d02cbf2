//! A document for a terminal or a plain mail.

mod findings;

use unicode_width::UnicodeWidthStr;

use super::document::{Document, Figure, Part, Table};
use super::terminal::{Ink, Terminal};
use crate::words::number;

pub fn render(document: &Document, terminal: Terminal) -> String {
    let mut out = String::new();
    for section in &document.sections {
        out.extend((!out.is_empty()).then_some('\n'));
        // These parts have headings of their own.
        let is_headed = |part: &Part| {
            matches!(
                part,
                Part::Findings(..) | Part::Labelled(..) | Part::Command(_) | Part::Table(_)
            )
        };
        if !section.title.is_empty() && !section.parts.iter().any(is_headed) {
            out +=
                &(terminal.paint(Ink::Bold, &terminal.clean(&section.title.to_uppercase())) + "\n");
        }
        for (at, part) in section.parts.iter().enumerate() {
            write(part, at == 0, document, terminal, &mut out);
        }
    }
    out
}

fn more(amount: usize) -> String {
    format!("and {} more (--top N, --all)", number(amount as u64))
}

fn write(part: &Part, is_first: bool, document: &Document, terminal: Terminal, out: &mut String) {
    let show = |text: &str| {
        if document.is_about_bytes { terminal.clean(text) } else { terminal.show(text) }
    };
    let line = |lead: &str, text: &str, ink| terminal.hang(lead, Ink::Dim, &show(text), ink);
    match part {
        Part::Headline(..) if let Some(subject) = &document.subject => {
            *out += &(show(subject) + "\n")
        }
        Part::Headline(scope, text) => {
            *out += &line("", format!("{scope} {text}").trim_start(), Ink::Bold)
        }
        Part::Sentence(text) => *out += &line("", text, Ink::Plain),
        Part::Footnote(text) => *out += &line("", text, Ink::Dim),
        Part::Warning(text) => {
            for (at, text) in text.split("\n  ").enumerate() {
                let lead = if at == 0 { "warning: " } else { "  " };
                *out += &terminal.hang(lead, Ink::Yellow, &terminal.clean(text), Ink::Plain);
            }
        }
        Part::Item(item) => {
            *out += &terminal.hang(&item.lead, item.ink, &show(&item.text), Ink::Plain);
            let indent =
                " ".repeat(if item.lead.is_empty() { 2 } else { item.lead.width().max(4) });
            out.extend(item.details.iter().map(|detail| line(&indent, detail, Ink::Dim)));
        }
        Part::Examples(text, examples, _) => {
            *out += &line("  ", text, Ink::Plain);
            for (url, facts) in examples {
                let joint = if facts.is_empty() { "" } else { ": " };
                *out += &line("    - ", &format!("{url}{joint}{facts}"), Ink::Dim);
            }
        }
        Part::Table(table) => *out += &of_table(table, terminal),
        Part::Chart(_) => {}
        Part::Findings(list, period) => findings::write(list, *period, terminal, out),
        Part::Labelled(label, text) => {
            let label = format!("{:<12}", label.to_uppercase());
            *out += &terminal.hang(&label, Ink::Bold, &show(text), Ink::Plain)
        }
        Part::Command(command) => {
            let lead = if is_first { "Next: " } else { "      " };
            *out += &format!("{lead}{}\n", of_command(terminal.clean(command), terminal))
        }
        Part::More(amount) => *out += &line("  ", &more(*amount), Ink::Dim),
    }
}

fn of_command(command: String, terminal: Terminal) -> String {
    let lines = terminal.wrap(&command, 10);
    // A break inside a word or a quoted argument would change what is pasted, and the shells of
    // Windows continue a line in other ways.
    let can_break = !cfg!(windows) && !command.contains('\'') && lines.join(" ") == command;
    if can_break { lines.join(" \\\n        ") } else { command }
}

/// A name that leaves no room for its figures has a line of its own.
fn of_table(table: &Table, terminal: Terminal) -> String {
    let text = |figure: &Figure| match figure {
        Figure::Text(text, _) => terminal.show(text),
        Figure::Bars(values) => terminal.sparkline(values),
    };
    let head = (table.headings[0].to_uppercase(), table.headings[1..].to_vec());
    let rows = table
        .rows
        .iter()
        .map(|(name, figures)| (terminal.show(name), figures.iter().map(text).collect()));
    let rows: Vec<(String, Vec<String>)> = [head].into_iter().chain(rows).collect();
    let width = |at: usize| rows.iter().map(|row| row.1[at].width()).max().unwrap_or(0);
    let widths = Vec::from_iter((0..table.headings.len() - 1).map(|at| width(at) + 2));
    let room = terminal.width.saturating_sub(widths.iter().sum());
    let room = room.min(rows.iter().map(|row| row.0.width()).max().unwrap_or(0));
    let pad = |width: usize, text: &str| " ".repeat(width.saturating_sub(text.width()));
    let mut out = String::new();
    for (at, (name, cells)) in rows.iter().enumerate() {
        let figures = String::from_iter(
            cells.iter().zip(&widths).map(|(cell, &width)| pad(width, cell) + cell),
        );
        let name = match name.width() <= room {
            true => format!("{name}{}", pad(room, name)),
            false => terminal.hang("", Ink::Plain, name, Ink::Plain) + &pad(room, ""),
        };
        let ink = if at == 0 { Ink::Bold } else { Ink::Plain };
        out += &(terminal.paint(ink, &(name + figures.trim_end())) + "\n");
    }
    out.extend((table.omitted > 0).then(|| terminal.paint(Ink::Dim, &more(table.omitted)) + "\n"));
    out
}
