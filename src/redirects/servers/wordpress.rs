//! Rules for the Redirection plugin of WordPress, which imports `source,target,regex,code`.
//!
//! Each row is a regular expression. A plain row would miss a URL with `?utm_source=x`, and would
//! ignore case and the order of parameters.

use super::syntax::{Lines, Statement, Syntax};
use super::tables::line;
use crate::redirects::rules::{GONE, Matching, Rule, Source, regex};
use crate::redirects::table::parse_mapping;
use crate::url::normalize::Rules;
use crate::url::normalize::parts::split_query;

pub const SYNTAX: Syntax = Syntax {
    preamble: "source,target,regex,code\n",
    comment: None,
    print,
    read,
    matching: Matching { decodes: true, ..Syntax::PLAIN.matching },
    ..Syntax::PLAIN
};

/// On a new install the plugin's expressions ignore case, unless they start with this.
const MINDS_CASE: &str = "(?-i)";
const ANY_QUERY: &str = r"(\?.*)?";

fn print(rule: &Rule) -> Lines {
    let (path, query, fragment) = rule.target_parts();
    let literal = |text: &str| text.replace('$', "%24");
    let to =
        |more: &str| [literal(path), literal(query), more.to_owned(), literal(fragment)].concat();
    let rows = match (&rule.source, query.is_empty()) {
        (Source::Host(_), _) => return Err("the plugin does that in its Site settings"),
        (Source::Pattern(pattern), _) => {
            // A decoded path may have spaces.
            let from = pattern.regex(regex::decoded).replace(r"?\x20]", "?]");
            let to = pattern.target(literal, |group| format!("${group}"));
            vec![(from + ANY_QUERY, format!("{to}${}", pattern.names().count() + 1))]
        }
        (Source::Exact(from), is_bare) => {
            // The plugin matches the decoded URL, and then replaces in one whose query is not.
            let (path, query) = split_query(from);
            let query = regex::decoded_or_sent(query.unwrap_or_default());
            let [tagged, plain] = regex::with_tags(&regex::decoded(path), &query);
            vec![(plain, to("")), (tagged, to(if is_bare { "?$1" } else { "&$1" }))]
        }
        (_, true) => vec![(regex::decoded(&rule.from) + ANY_QUERY, to("$1"))],
        (_, false) => {
            let from = regex::decoded(&rule.from);
            vec![(from.clone(), to("")), (from + r"\?(.+)", to("&$1"))]
        }
    };
    let row = |(from, to): (String, String)| {
        let to = if rule.status == GONE { String::new() } else { to };
        line(vec![format!("{MINDS_CASE}^{from}$"), to, "1".to_owned(), rule.status.to_string()])
    };
    Ok(rows.into_iter().map(row).collect())
}

fn read(lines: &[&str], urls: &Rules) -> Option<Statement> {
    if lines[0].starts_with("source,") {
        return Some((1, Vec::new()));
    }
    Some((1, parse_mapping(&format!("{}{}", SYNTAX.preamble, lines[0]), urls).ok()?))
}
