//! Rules for Caddy. No matcher here reads a placeholder's text again, which a stranger could fill.

use super::syntax::{Lines, Statement, Syntax, between, without, without_ending, words};
use crate::read::source::stable_hash;
use crate::redirects::rules::regex::{self, Against};
use crate::redirects::rules::{GONE, PERMANENT, Rule, Source};
use crate::url::normalize::Rules;

pub const SYNTAX: Syntax = Syntax {
    header: "\
Permanent redirects, made by slugwatch.
Save this as /etc/caddy/redirects.caddy, and put this inside the site's block:
    import /etc/caddy/redirects.caddy
Test it with `caddy validate`, reload, and check an old URL with `curl -I`.",
    // Caddy has no placeholder for a query with its `?`, or with an `&` before it.
    preamble: "\
@slugwatch_query expression `{http.request.uri.query} != \"\"`
vars @slugwatch_query {
    slugwatch_first ?
    slugwatch_more &
}
",
    print,
    read,
    keywords: &["redir "],
    ..Syntax::PLAIN
};

const IS_READ: &str = r#"{http.request.method}.matches("^(GET|HEAD)$")"#;
/// A pattern has the most: its matcher, three for its target, and its answer.
const MAX_LINES: usize = 5;

/// Caddy's expressions are on characters, and not on bytes.
fn literal_regex(text: &str) -> String {
    let piece = |c: char| if c.is_ascii() { regex::literal(&[c as u8]) } else { c.to_string() };
    text.chars().map(piece).collect()
}

fn print(rule: &Rule) -> Lines {
    let literal = |text: &str| text.replace('{', "%7B").replace('}', "%7D").replace('\\', "%5C");
    let (path, query, fragment) = rule.target_parts();
    let joint = if query.is_empty() { "first" } else { "more" };
    let with_query =
        |to: String| format!("{to}{{http.vars.slugwatch_{joint}}}{{query}}{}", literal(fragment));
    let as_sent = |regex: String| {
        format!("expression `{IS_READ} && {{http.request.orig_uri}}.matches(r\"^{regex}\")`")
    };
    let matcher = match &rule.source {
        Source::Path(from) => {
            format!("expression `{IS_READ} && path_regexp(r\"^{}$\")`", literal_regex(from))
        }
        Source::Raw(from) => as_sent(regex::as_sent(from) + "([?]|$)"),
        Source::Exact(from) => as_sent(format!("({})$", regex::with_query(from).join("|"))),
        Source::Pattern(pattern) => as_sent(pattern.regex(regex::as_sent) + "([?]|$)"),
        Source::Host(host) => format!(
            "expression `{IS_READ} && {{http.request.host}}.matches(r\"(?i)^{}$\")`",
            regex::literal(host.as_bytes())
        ),
    };
    let name = format!("sw{:012x}", stable_hash(&[matcher.as_bytes()]) >> 16);
    let answer = |to: String| format!("redir @{name} \"{to}\" {}", rule.status);
    let answer = match &rule.source {
        // `respond` would come after any pattern's `redir`, which takes 410 only from a variable.
        _ if rule.status == GONE => vec![
            format!("vars @{name} slugwatch_gone {GONE}"),
            format!("redir @{name} \"\" {{http.vars.slugwatch_gone}}"),
        ],
        Source::Path(_) | Source::Raw(_) => {
            vec![answer(with_query(literal(path) + &literal(query)))]
        }
        // It cannot take a part of the query, so tags are accepted and not passed on.
        Source::Exact(_) => vec![answer(literal(&rule.to))],
        // Only `map` has groups of the request as it was sent.
        Source::Pattern(pattern) => {
            let text = |text: &str| literal(text).replace('$', "%24");
            let to = pattern.target(text, |group| format!("${{{group}}}"));
            vec![
                format!("map {{http.request.orig_uri}} {{{name}}} {{"),
                format!("    ~^{}([?]|$) \"{to}\"", pattern.regex(regex::as_sent)),
                "}".to_owned(),
                answer(with_query(format!("{{{name}}}"))),
            ]
        }
        Source::Host(_) => vec![answer(format!("{{scheme}}://{}{{uri}}", literal(path)))],
    };
    Ok([vec![format!("@{name} {matcher}")], answer].concat())
}

fn read(lines: &[&str], _: &Rules) -> Option<Statement> {
    if lines[0].starts_with("@slugwatch_query") {
        return Some((lines.iter().position(|line| *line == "}")? + 1, Vec::new()));
    }
    let first = words(lines[0]);
    let name = first.first().filter(|it| it.starts_with('@') || *it == "redir")?;
    let is_answer = |line: &&str| name == "redir" || line.starts_with(&format!("redir {name} "));
    let length = lines.iter().take(MAX_LINES).position(is_answer)? + 1;
    let answer = words(lines[length - 1]);
    let status = match answer.get(3).map(|it| &**it) {
        Some("{http.vars.slugwatch_gone}") => GONE,
        Some("permanent") => PERMANENT,
        Some("temporary") | None => 302,
        Some(status) => status.parse().ok()?,
    };
    let of_map = lines[..length].iter().find(|line| line.starts_with('~')).map(|it| words(it));
    let to = of_map.as_ref().map_or(answer.get(2), |words| words.get(1))?;
    let to = without(to, &["{http.vars.slugwatch_first}", "{http.vars.slugwatch_more}", "{query}"]);
    Some((length, vec![Rule { status, ..rule_of(&first, lines[0], &to)? }]))
}

fn rule_of(words: &[String], line: &str, to: &str) -> Option<Rule> {
    let of_host = |host: &str| {
        Some(Rule::new(host, between(to, "://", "{uri}")?, Source::Host(host.to_owned())))
    };
    match Vec::from_iter(words.iter().map(|it| &**it))[..] {
        ["redir", path, ..] if path.starts_with('/') && !path.contains('*') => {
            regex::read(&literal_regex(path), Against::Decoded)?.rule(to, |_| "\0".into())
        }
        [_, "host", host] => of_host(host),
        [name, "path_regexp", .., regex] => {
            let path = regex.strip_prefix('^')?.strip_suffix('$')?;
            let group = |number| format!("{{re.{}.{number}}}", &name[1..]);
            regex::read(path, Against::Decoded)?.rule(to, group)
        }
        _ if let Some(path) = between(line, "path_regexp(r\"^", "$\")`") => {
            regex::read(path, Against::Decoded)?.rule(to, |_| "\0".into())
        }
        _ if let Some(host) = between(line, "host}.matches(r\"(?i)^", "$\")`") => {
            of_host(&regex::read(host, Against::Sent)?.from)
        }
        _ => {
            let regex = between(line, "orig_uri}.matches(r\"^", "\")`")?;
            // Of the two ways to match a query, the first will do.
            let with_query =
                || Some(regex.strip_prefix('(')?.split_once(")|/")?.0.to_owned() + ")");
            let path = without_ending(regex, &["([?]|$)"]).map(String::from).or_else(with_query)?;
            regex::read(&path, Against::Sent)?.rule(to, |group| format!("${{{group}}}"))
        }
    }
}
