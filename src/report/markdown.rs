//! A document for mail and chat. Findings are lists, because chat programs do not draw tables.

use super::document::{Document, Figure, FindingList, FindingRow, Part, Table};
use super::terminal::Terminal;
use crate::safe::{markdown_code as code, markdown_text as text};
use crate::words::number;

pub fn render(document: &Document) -> String {
    let mut out = "# slugwatch\n".to_owned();
    for section in &document.sections {
        out.extend((!section.title.is_empty()).then(|| format!("\n## {}\n", text(&section.title))));
        let mut is_in_list = false;
        for part in &section.parts {
            let lines = of_part(part);
            let was_in_list = std::mem::replace(&mut is_in_list, lines.starts_with("- "));
            let is_same_list = was_in_list && is_in_list;
            out.extend((!lines.is_empty() && !is_same_list).then_some('\n'));
            out += &lines;
        }
    }
    out
}

fn more(indent: &str, amount: usize) -> String {
    if amount == 0 {
        String::new()
    } else {
        format!("{indent}- and {} more\n", number(amount as u64))
    }
}

fn of_part(part: &Part) -> String {
    match part {
        Part::Headline(scope, rest) => {
            format!("{scope} **{}**\n", text(rest)).trim_start().to_owned()
        }
        Part::Sentence(words) | Part::Footnote(words) => text(words) + "\n",
        Part::Warning(words) => format!(
            "> **Warning:** {}\n",
            Vec::from_iter(words.split("\n  ").map(text)).join("\\\n> ")
        ),
        Part::Item(item) => {
            let details =
                String::from_iter(item.details.iter().map(|it| format!("  - {}\n", text(it))));
            format!(
                "- {}\n{details}",
                text(format!("{} {}", item.lead.trim(), item.text).trim_start())
            )
        }
        Part::Examples(words, examples, omitted) => {
            let line = |(url, facts): &(String, String)| {
                format!("  - {} {}", code(url), text(facts)).trim_end().to_owned() + "\n"
            };
            format!(
                "- {}\n{}{}",
                text(words),
                String::from_iter(examples.iter().map(line)),
                more("  ", *omitted)
            )
        }
        Part::Table(table) => of_table(table),
        Part::Chart(_) => String::new(),
        Part::Findings(list, _) => of_findings(list),
        Part::Labelled(label, words) => format!("- **{label}:** {}\n", text(words)),
        Part::Command(command) => format!("- {}\n", code(command)),
        Part::More(amount) => more("", *amount),
    }
}

fn of_table(table: &Table) -> String {
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let figure = |figure: &Figure| match figure {
        Figure::Text(words, _) => text(words),
        Figure::Bars(values) => Terminal { unicode: true, ..Terminal::default() }.sparkline(values),
    };
    let rule = (0..table.headings.len()).map(|at| if at == 0 { "---" } else { "--:" }.to_owned());
    let mut out = line(table.headings.iter().map(|it| text(it)).collect()) + &line(rule.collect());
    for (name, figures) in &table.rows {
        // A bar ends a cell even inside code.
        out += &line(
            [code(&name.replace('|', "%7C"))]
                .into_iter()
                .chain(figures.iter().map(figure))
                .collect(),
        );
    }
    out + if table.omitted > 0 { "\n" } else { "" } + &more("", table.omitted)
}

fn of_findings(list: &FindingList) -> String {
    let mut out = String::new();
    for entry in &list.entries {
        for (at, row) in entry.rows.iter().enumerate() {
            out += &format!("{}- {}\n", if at == 0 { "" } else { "  " }, item(row, list));
        }
        out.extend(
            entry.robots.iter().chain(&entry.members).map(|it| format!("  - {}\n", code(it))),
        );
        out += &more("  ", entry.more_members);
    }
    out + &more("", list.omitted)
}

fn item(row: &FindingRow, section: &FindingList) -> String {
    let parts = [
        (row.action.len() > 1).then(|| format!("**{}** ", row.action)),
        Some(if row.is_prose { text(&row.subject) } else { code(&row.subject) }),
        row.target.as_ref().map(|target| format!(" to {}", code(target))),
        (!row.tag.is_empty()).then(|| format!(" ({})", row.tag)),
        Some(format!(", {}: {}", section.columns[0], number(row.hits))),
        (!row.extra.is_empty()).then(|| format!(", {} {}", section.columns[1], row.extra)),
        (!row.detail.is_empty()).then(|| format!("; {}", text(&row.detail))),
        row.task.as_ref().map(|(_, advice)| format!(". **{}**", text(advice))),
    ];
    parts.into_iter().flatten().collect()
}
