//! Rules as the table that `--from` reads back.

use super::file::{MARK, append, for_another_server};
use super::syntax::Syntax;
use crate::error::{Result, fail};
use crate::redirects::rules::{GONE, Origin, PERMANENT, Rule};
use crate::redirects::table::{Columns, rules_in};
use crate::safe::cell;
use crate::url::normalize::Rules;

/// For one row at a time, as a page writes it.
pub const SYNTAX: Syntax = Syntax {
    preamble: "old,new,reason\n",
    comment: None,
    print: |rule| match rule.is_host() {
        true => Err("a table has no row for a whole host"),
        false => Ok(vec![line(cells(&Rule { hold: None, ..rule.clone() }))]),
    },
    ..Syntax::PLAIN
};

pub const COLUMNS: [&str; 3] = ["old", "new", "reason"];
const STATUS: &str = "status";

/// A table that starts with `COLUMNS`.
pub struct RuleTable {
    pub header: Vec<&'static str>,
    pub rows: Vec<Vec<String>>,
}

/// A row that is not sure has `# ` before its old URL.
pub fn cells(rule: &Rule) -> Vec<String> {
    let old = format!("{}{}", if rule.is_active() { "" } else { "# " }, rule.from);
    let new = if rule.status == GONE { GONE.to_string() } else { rule.to.clone() };
    vec![old, new, rule.explained()]
}

fn lines(rows: impl IntoIterator<Item = Vec<String>>, delimiter: u8) -> String {
    let mut writer =
        csv::WriterBuilder::new().delimiter(delimiter).flexible(true).from_writer(Vec::new());
    for row in rows {
        writer
            .write_record(row.iter().map(|text| cell(text)))
            .expect("writing to memory cannot fail");
    }
    String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned()
}

pub fn line(cells: Vec<String>) -> String {
    lines([cells], b',').trim_end().to_owned()
}

/// The columns of a file that is written over, if it is a table.
pub fn columns_of(file: &str) -> Result<Columns> {
    let first = file.lines().next().unwrap_or_default();
    let columns = (!first.contains(MARK) && !first.starts_with('<')).then(|| Columns::of(file));
    columns.transpose()?.filter(|it| it.delimiter != b' ').ok_or_else(for_another_server)
}

/// The rules of a table that is written over.
pub fn kept_in(columns: &Columns, urls: &Rules) -> Result<Vec<Rule>> {
    if columns.matching.is_some() {
        return Err(for_another_server());
    }
    let rules =
        rules_in(columns, urls).map_err(|error| fail(format!("{error}; it was left as it is")))?;
    Ok(rules.into_iter().map(|rule| Rule { origin: Origin::File, ..rule }).collect())
}

impl RuleTable {
    pub fn of<'a>(rules: impl Iterator<Item = &'a Rule> + Clone) -> RuleTable {
        let is_usual = |rule: &Rule| [PERMANENT, GONE].contains(&rule.status);
        let has_status = !rules.clone().all(is_usual);
        let row = |rule: &Rule| {
            let status = if rule.to.is_empty() { String::new() } else { rule.status.to_string() };
            [cells(rule), Vec::from_iter(has_status.then_some(status))].concat()
        };
        let header = COLUMNS.into_iter().chain(has_status.then_some(STATUS)).collect();
        RuleTable { header, rows: rules.map(row).collect() }
    }

    /// The rows of `old` stay as they are, and new ones take its columns.
    pub fn write(self, old: Option<(&str, &Columns)>) -> String {
        let Some((old, columns)) = old else {
            let header = self.header.iter().map(|name| name.to_string()).collect();
            return lines([header].into_iter().chain(self.rows), b',');
        };
        let beyond =
            columns.header.len().max(columns.reason.unwrap_or(columns.new).max(columns.old) + 1);
        let place = |at: usize| match self.header[at] {
            "old" => Some(columns.old),
            "new" => Some(columns.new),
            "reason" => columns.reason,
            // Without it, a 302 would be read back as a 301.
            STATUS => columns.status.or(Some(beyond)),
            name => columns.header.iter().position(|own| own == name),
        };
        let width = (0..self.header.len()).filter_map(place).max().unwrap_or(0) + 1;
        let arrange = |row: &Vec<String>| {
            let mut cells = vec![String::new(); width.max(columns.header.len())];
            for (at, text) in row.iter().enumerate() {
                place(at).into_iter().for_each(|at| cells[at].clone_from(text));
            }
            cells
        };
        append(old, &lines(self.rows.iter().map(arrange), columns.delimiter))
    }
}
