//! Rules for nginx. Each is an `if` at server level.
//!
//! A location would take a request from the site's own locations even where it does not redirect
//! it, as with a POST. A `map` ignores case, and needs tuning past a few keys.

use super::file::append;
use super::syntax::{Lines, Statement, Syntax, without, without_ending, words};
use crate::redirects::rules::regex::{self, Against};
use crate::redirects::rules::{GONE, Hold, PERMANENT, Rule, Source};
use crate::url::normalize::{Rules, escapes};

pub const SYNTAX: Syntax = Syntax {
    header: "\
Permanent redirects, made by slugwatch.
Save this as /etc/nginx/redirects.conf, and put this inside the site's server { } block, before
its other locations:
    include /etc/nginx/redirects.conf;
Test it with `nginx -t`, reload, and check an old URL with `curl -I`.
Behind a proxy, set `absolute_redirect off;` too.",
    preamble: PREAMBLE,
    print,
    read,
    keywords: &["return 30", "rewrite "],
    runs_last: |line| line.starts_with("location"),
    ..Syntax::PLAIN
};

/// Only a GET or a HEAD has a path that a rule can match, so that no form's POST is lost.
const PREAMBLE: &str = "\
set $slugwatch_path \"\"; if ($request ~ \"^(GET|HEAD) \") { set $slugwatch_path $uri; }
";
/// nginx refuses a longer token.
const MAX_TOKEN: usize = 4000;
/// An `if` can test one variable, and cannot hold another `if`. This carries the second test.
const CLEAR: &str = "set $slugwatch \"\";";

fn print(rule: &Rule) -> Lines {
    // In a target `$` starts a variable, and has no escape.
    let (path, query, fragment) = rule.target_parts();
    let [path, query, fragment] = [path, query, fragment].map(|part| part.replace('$', "%24"));
    let answer_with = |to: String| match rule.status {
        GONE => format!("return {GONE};"),
        status => format!("return {status} \"{to}\";"),
    };
    let answer = |args: &str| answer_with(format!("{path}{query}{args}{fragment}"));
    let on_request = |pattern: String, args| {
        format!("if ($request ~ \"^(GET|HEAD) {pattern}\") {{ {} }}", answer(args))
    };
    let quoted = |path: &str| format!("\"{}\"", path.replace('\\', "\\\\").replace('"', "\\\""));
    let lines = match (&rule.source, query.is_empty()) {
        (Source::Path(from), is_bare) => {
            let test = match from.contains('$') {
                true => {
                    format!("if ($slugwatch_path ~ \"^{}\\z\")", regex::literal(from.as_bytes()))
                }
                false => format!("if ($slugwatch_path = {})", quoted(from)),
            };
            let joint = format!("{CLEAR} if ($args) {{ set $slugwatch \"&\"; }}");
            vec![match is_bare {
                true => format!("{test} {{ {} }}", answer("$is_args$args")),
                false => format!("{joint} {test} {{ {} }}", answer("$slugwatch$args")),
            }]
        }
        (Source::Raw(from), true) => {
            vec![on_request(regex::as_sent(from) + "[? ]", "$is_args$args")]
        }
        (Source::Raw(from), false) => vec![
            on_request(regex::as_sent(from) + " ", ""),
            on_request(regex::as_sent(from) + "[?]", "&$args"),
        ],
        (Source::Exact(from), is_bare) => {
            let [tagged, plain] = regex::with_query(from);
            vec![
                on_request(plain + " ", ""),
                on_request(tagged + " ", if is_bare { "?$2" } else { "&$2" }),
            ]
        }
        (Source::Pattern(pattern), _) => {
            // From the request as it was sent: a decoded path could put a line break in a header.
            let to = pattern.target(|text| text.replace('$', "%24"), |group| format!("${group}"));
            let (regex, answer) =
                (pattern.regex(regex::as_sent), answer_with(to + "$is_args$args"));
            vec![format!("if ($request ~ \"^(?:GET|HEAD) {regex}[? ]\") {{ {answer} }}")]
        }
        // On its way to an error page, any request has the `$request_method` GET.
        (Source::Host(host), _) => vec![format!(
            "{CLEAR} if ($host = \"{}\") {{ set $slugwatch $request; }} \
             if ($slugwatch ~ \"^(GET|HEAD) \") {{ {} }}",
            escapes::encode(host),
            answer_with(format!("$scheme://{path}$request_uri"))
        )],
    };
    if lines.iter().any(|line| line.len() > MAX_TOKEN) {
        Err("it is too long for nginx")
    } else {
        Ok(lines)
    }
}

fn read(lines: &[&str], _: &Rules) -> Option<Statement> {
    ["location", "if", "set $slugwatch", "rewrite"].iter().find(|it| lines[0].starts_with(**it))?;
    let (mut all, mut length) = (Vec::new(), 0);
    let depth = |all: &[String]| {
        let ending_in =
            |brace: char| all.iter().filter(|it| it.ends_with(brace) && it.len() < 3).count();
        ending_in('{') > ending_in('}')
    };
    while length == 0 || depth(&all) {
        all.extend(words(lines.get(length)?));
        length += 1;
    }
    let all = Vec::from_iter(all.iter().map(|word| word.trim_end_matches(';')));
    Some((length, Vec::from_iter(rule_of(&all))))
}

fn rule_of(words: &[&str]) -> Option<Rule> {
    /// What the decoded path is tested by, in our lines and in the owner's.
    const PATHS: [&str; 3] = ["($slugwatch_path", "($uri", "location"];
    let after = |start: &[&str]| {
        let at = words.windows(start.len()).rposition(|it| it == start)?;
        Some(&words[at + start.len()..])
    };
    let group = |number: usize| format!("${number}");
    if let ["rewrite", regex, to, flag @ ("permanent" | "redirect"), ..] = words {
        let reading = regex::read(regex.strip_prefix('^')?.strip_suffix('$')?, Against::Decoded)?;
        let status = if *flag == "permanent" { PERMANENT } else { 302 };
        return Some(Rule { status, ..reading.rule(to.trim_end_matches('?'), group)? });
    }
    let answer = after(&["return"]).unwrap_or_default();
    let status = answer.first().and_then(|status| status.parse().ok());
    let to = answer.get(1).filter(|_| status != Some(GONE)).copied().unwrap_or_default();
    let to = without(to, &["$is_args$args", "$slugwatch$args", "&$args", "?$2", "&$2"]);
    let rule = if let Some([host, ..]) = after(&["($host", "="]) {
        let to = to.split_once("://")?.1.trim_end_matches("$request_uri");
        let host = host.trim_end_matches(')');
        Rule::new(host, to, Source::Host(host.to_owned()))
    } else if let Some([path, ..]) = PATHS.iter().find_map(|it| after(&[it, "="])) {
        let from = regex::read(&regex::literal(path.as_bytes()), Against::Decoded)?.from;
        let mut rule = Rule::new(&from, &to, Source::Path((*path).to_owned()));
        // The owner serves it in some way of their own.
        if to.contains('$') || !matches!(status, Some(301..=308 | GONE)) {
            rule.hold_back(Hold::Unchanged, None);
            return Some(rule);
        }
        rule
    } else if let Some([regex, ..]) = after(&["($request", "~"]) {
        let path = without_ending(regex.split_once("HEAD) ")?.1, &["[? ]", "[?]", " "])?;
        regex::read(path, Against::Sent)?.rule(&to, group)?
    } else {
        let regex = PATHS.iter().find_map(|it| after(&[it, "~"]))?.first()?;
        let path = without_ending(regex.strip_prefix('^')?, &[r"\z", "$"])?;
        regex::read(path, Against::Decoded)?.rule(&to, group)?
    };
    Some(Rule { status: status?, ..rule })
}

/// The file with the line that its rules depend on, after the comment at its top.
pub fn with_preamble(file: &str) -> String {
    if file.lines().any(|line| line.trim() == PREAMBLE.trim()) {
        return file.to_owned();
    }
    let comment = file.split_inclusive('\n').take_while(|line| line.starts_with('#'));
    let (head, rest) = file.split_at(comment.map(str::len).sum());
    append(head, PREAMBLE) + rest
}
