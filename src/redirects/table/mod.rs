//! Tables of old and new URLs, as rules: CSV as people and tools save it, and `_redirects` files.
//!
//! A row keeps its meaning, or becomes a rule that is skipped, with the reason.

mod columns;
#[cfg(test)]
mod tests;

use std::path::Path;

pub use columns::Columns;

use crate::error::{About, Result, fail};
use crate::lists::records::is_url;
use crate::model::Answer;
use crate::read::source::read_text;
use crate::redirects::rules::{GONE, Hold, Origin, PERMANENT, Pattern, Rule, regex};
use crate::url::normalize::{Address, Rules, escapes};
use columns::{Matching, Subpaths, is_gone, no_rows};

pub fn read_mapping(path: &Path, urls: &Rules) -> Result<Vec<Rule>> {
    parse_mapping(&read_text(path)?, urls).about(path.display())
}

pub fn parse_mapping(text: &str, urls: &Rules) -> Result<Vec<Rule>> {
    let rules = rules_in(&Columns::of(text)?, urls)?;
    if rules.is_empty() { Err(no_rows()) } else { Ok(rules) }
}

pub fn rules_in(columns: &Columns, urls: &Rules) -> Result<Vec<Rule>> {
    let reader = Reader { columns, urls, has_bare_paths: has_bare_paths(columns) };
    let rows = columns.records.iter().map(|(line, cells)| match columns.delimiter {
        b' ' => reader.of_redirects_file(*line, cells),
        _ => reader.of_cells(*line, cells),
    });
    Ok(rows.collect::<Result<Vec<_>>>()?.concat())
}

/// Drupal and Yoast leave the first slash out. In other tables that is a slip.
fn has_bare_paths(columns: &Columns) -> bool {
    let olds = columns.records.iter().filter_map(|(_, cells)| cells.get(columns.old));
    let olds = Vec::from_iter(olds.filter(|old| !old.is_empty() && !old.starts_with('#')));
    let bare = olds.iter().filter(|old| !is_url(old) && !old.contains(' ') && !is_number(old));
    let are_targets_text = || {
        let mut news = columns.records.iter().filter_map(|(_, cells)| cells.get(columns.new));
        news.all(|new| !is_number(new) || is_gone(new))
    };
    !columns.header.is_empty() && 2 * bare.count() >= olds.len() && are_targets_text()
}

fn is_number(cell: &str) -> bool {
    !cell.is_empty() && cell.bytes().all(|byte| byte.is_ascii_digit() || b".,".contains(&byte))
}

fn looks_like_regex(old: &str, new: &str) -> bool {
    old.starts_with(['^', '(']) || old.contains(".*") || old.contains('(') && new.contains("$1")
}

struct Reader<'a> {
    columns: &'a Columns,
    urls: &'a Rules,
    has_bare_paths: bool,
}

impl Reader<'_> {
    fn of_cells(&self, line: u64, cells: &[String]) -> Result<Vec<Rule>> {
        let columns = self.columns;
        let cell = |at: usize| cells.get(at).map_or("", |cell| cell);
        let (old, new) = (cell(columns.old), cell(columns.new));
        if old.starts_with('#') || cell(0).starts_with('#') {
            return Ok(self.commented(line, old.trim_start_matches(['#', ' ']), new));
        }
        let matching = columns.matching_of(cells);
        let is_regex = matching == Matching::Regex
            || matching == Matching::Unsaid && looks_like_regex(old, new);
        let has_url = is_url(old) || is_url(new) || old.contains('/') || is_regex;
        if !has_url && (!self.has_bare_paths || old.is_empty()) {
            return Ok(self.stray(line, old, new));
        }
        let status = if is_gone(new) { Ok(GONE) } else { columns.status_of(cells) };
        let obstacle = match (status, matching) {
            _ if columns.is_switched_off(cells) => Some("is switched off".to_owned()),
            (Err(cell), _) => Some(format!("has the status {cell:?}, which is not known")),
            (_, Matching::InPart) => Some("matches only a part of the URL".to_owned()),
            _ if new == "*" => Some("has a target that depends on a condition".to_owned()),
            _ => None,
        };
        let status = status.unwrap_or(PERMANENT);
        let new = if status == GONE { String::new() } else { self.url(new) };
        let mut rules = match obstacle {
            Some(why) => vec![self.skipped(line, old, &new, &why)],
            None if is_regex => self.of_regex(line, old, &new, status)?,
            None => {
                let pairs = with_subpaths(self.url(old), new, columns.subpaths_of(cells));
                let rule = |(old, new): &(String, String)| self.of_pair(line, old, new, status);
                pairs.iter().map(rule).collect::<Result<_>>()?
            }
        };
        let reason = columns.reason.map(cell).filter(|it| !is_number(it)).unwrap_or_default();
        rules.iter_mut().filter(|it| it.is_active()).for_each(|it| it.reason = reason.to_owned());
        Ok(rules)
    }

    fn url(&self, cell: &str) -> String {
        let path = cell.trim_start_matches("internal:").trim_start_matches("entity:");
        match path {
            "<front>" => "/".to_owned(),
            _ if self.has_bare_paths && !path.is_empty() && !is_url(path) => format!("/{path}"),
            _ => path.to_owned(),
        }
    }

    fn commented(&self, line: u64, old: &str, new: &str) -> Vec<Rule> {
        let rule = self.of_pair(line, old, if is_url(new) { new } else { "" }, PERMANENT);
        Vec::from_iter(rule.map(|rule| Rule { hold: Some(Hold::TurnedOff), ..rule }))
    }

    /// A row with no URL where one belongs. Titles, headings and totals need no note.
    fn stray(&self, line: u64, old: &str, new: &str) -> Vec<Rule> {
        let is_words = |cell: &str| {
            cell.contains(|c: char| c.is_uppercase() || c == ' ') || cell.contains("url")
        };
        let is_heading = is_words(old) && is_words(new);
        let is_row = !old.is_empty() && !new.is_empty() && !is_number(new) && !is_heading;
        Vec::from_iter(is_row.then(|| self.skipped(line, old, new, "has no / before its URLs")))
    }

    /// Netlify puts conditions on the query between the two URLs, and others after the status.
    fn of_redirects_file(&self, line: u64, cells: &[String]) -> Result<Vec<Rule>> {
        let [old, rest @ ..] = cells else { return Ok(Vec::new()) };
        if !cells.iter().take(2).any(|cell| is_url(cell)) && !old.contains('/') {
            return Ok(self.stray(
                line,
                old,
                rest.first().filter(|_| rest.len() < 3).map_or("", |it| it),
            ));
        }
        let to = rest.iter().position(|cell| is_url(cell) || is_gone(cell)).unwrap_or(0);
        let (query, after) = (&rest[..to], rest.get(to + 1..).unwrap_or_default());
        let status = after.first().and_then(|cell| cell.trim_end_matches('!').parse().ok());
        let of_query = query.iter().filter(|pair| pair.contains("=:"));
        let condition = of_query.chain(&after[usize::from(status.is_some())..]).next();
        let old = old.clone() + if query.is_empty() { "" } else { "?" } + &query.join("&");
        let (new, status) = match rest.get(to).map_or("", |new| new) {
            new if is_gone(new) || status == Some(GONE) => ("", GONE),
            new => (new, status.unwrap_or(PERMANENT)),
        };
        let mut rule = self.of_pair(line, &old, new, status)?;
        if let Some(condition) = condition {
            rule.skip(&format!("has the condition {condition}, which a rule would lose"));
        }
        Ok(vec![rule])
    }

    fn of_regex(&self, line: u64, old: &str, new: &str, status: u16) -> Result<Vec<Rule>> {
        check(line, "/", new)?;
        let Some(rules) = regex::translate(old, &target(new), self.urls) else {
            let why = "is a regular expression that no pattern can stand for";
            return Ok(vec![self.skipped(line, old, new, why)]);
        };
        let row = |rule: Rule| {
            // Only its host is of use to anybody.
            let new = if leaves_path(new) { new.to_owned() } else { rule.to.clone() };
            judged(Rule {
                status,
                origin: Origin::Table { line, old: rule.from.clone(), new },
                ..rule
            })
        };
        Ok(rules.into_iter().map(row).collect())
    }

    fn of_pair(&self, line: u64, old: &str, new: &str, status: u16) -> Result<Rule> {
        check(line, old, new)?;
        let (from, to) = (Address::parse(old.as_bytes()).target, target(new));
        // A person types `/café` for what browsers send as `/caf%C3%A9`.
        let is_spelling_fix = escapes::encode(&from) == to && from != to;
        let from = if is_spelling_fix { from } else { escapes::encode(&from) };
        let mut rule = Rule::exact(&from, &to, self.urls);
        match Pattern::is_meant_by(&from).then(|| Rule::of_pattern(&from, &to)) {
            Some(Ok(pattern)) => rule = pattern,
            Some(Err(why)) => rule.skip(&format!("is no pattern that a rule can have: {why}")),
            None => {}
        }
        let origin = Origin::Table { line, old: old.to_owned(), new: new.to_owned() };
        Ok(judged(Rule { status, origin, ..rule }))
    }

    fn skipped(&self, line: u64, old: &str, new: &str, why: &str) -> Rule {
        let from = escapes::encode(&Address::parse(old.as_bytes()).target);
        let origin = Origin::Table { line, old: old.to_owned(), new: new.to_owned() };
        let mut rule = Rule { origin, ..Rule::exact(&from, "", self.urls) };
        rule.skip(why);
        rule
    }
}

/// A row's own old and new URL, and those of the pattern for what lies below them.
fn with_subpaths(old: String, new: String, subpaths: Subpaths) -> Vec<(String, String)> {
    let below = |url: &str| format!("{}/*", url.trim_end_matches('/'));
    let pattern = match subpaths {
        Subpaths::Unmatched => None,
        Subpaths::ToOnePage => Some((below(&old), new.clone())),
        Subpaths::Kept => Some((below(&old), below(&new))),
    };
    [(old, new)].into_iter().chain(pattern).collect()
}

fn leaves_path(url: &str) -> bool {
    !url.is_empty() && !url.starts_with('/')
}

/// Without its host. People leave the new URL of a retired page empty.
fn target(new: &str) -> String {
    let fragment = new.find('#').map_or("", |at| &new[at..]);
    if new.is_empty() { String::new() } else { Address::parse(new.as_bytes()).target + fragment }
}

fn check(line: u64, old: &str, new: &str) -> Result<()> {
    let sides = [("old", old), ("new", if new.is_empty() { "/" } else { new })];
    if let Some((side, url)) = sides.iter().find(|(_, url)| !is_url(url)) {
        Err(fail(format!("line {line}: the {side} URL is {url:?}; it must start with / or http")))
    } else if old.contains('\n') || new.contains('\n') {
        Err(fail(format!("line {line}: a URL has a line break; is a quote left open?")))
    } else {
        Ok(())
    }
}

/// Holds back what is no redirect.
fn judged(mut rule: Rule) -> Rule {
    if rule.status == GONE {
        rule.to.clear();
    } else if !Answer::of(rule.status).is_redirect() {
        rule.skip(&format!("answers {}, which is no redirect", rule.status));
    } else if rule.to.is_empty() {
        rule.hold_back(Hold::NoTarget, None);
    } else if rule.is_exact() && Some(&*rule.from) == rule.to.split('#').next() {
        rule.hold_back(Hold::Unchanged, None);
    }
    rule
}
