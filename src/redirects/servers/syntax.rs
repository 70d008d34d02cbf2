//! What there is to know of a server.

use crate::redirects::rules::{Matching, Rule};
use crate::url::normalize::Rules;

/// The lines of one rule, or why the server cannot express it.
pub type Lines = Result<Vec<String>, &'static str>;

/// How many lines make up one statement, and its rules. One that is ours may have none.
pub type Statement = (usize, Vec<Rule>);

pub struct Syntax {
    /// The comment at the top of its file. Its second line tells the server.
    pub header: &'static str,
    /// What comes before any rule.
    pub preamble: &'static str,
    /// What starts a comment and what ends it, if it has any.
    pub comment: Option<[&'static str; 2]>,
    pub print: fn(&Rule) -> Lines,
    /// Reads the statement that these lines start with, if it is about a redirect.
    pub read: fn(&[&str], &Rules) -> Option<Statement>,
    /// What a line with a redirect has, whether or not it can be read.
    pub keywords: &'static [&'static str],
    pub matching: Matching,
    /// Whether the server tries this statement after all others, wherever it stands.
    pub runs_last: fn(&str) -> bool,
    /// Cuts a file into parts, of which `part_of` picks one for a rule's first line.
    pub split: fn(&str) -> Option<Vec<&str>>,
    pub part_of: fn(&Rule, &str) -> usize,
    /// Makes the rules keep to its limits, beside what a file already has.
    pub fit: fn(&mut [Rule], &str),
    /// Above this many rules it needs this warning, which follows "over 500 rules".
    pub many: Option<(usize, &'static str)>,
    /// Any other warnings about a finished file.
    pub warnings: fn(&[Rule], &str) -> Vec<String>,
}

impl Syntax {
    /// A list of lines that are tried in order, with `#` for comments.
    pub const PLAIN: Syntax = Syntax {
        header: "",
        preamble: "",
        comment: Some(["#", ""]),
        print: |_| Ok(Vec::new()),
        read: |_, _| None,
        keywords: &[],
        matching: Matching { ignores_slash: false, decodes: false, drops_html: false },
        runs_last: |_| false,
        split: |file| Some(vec![file]),
        part_of: |_, _| 0,
        fit: |_, _| {},
        many: None,
        warnings: |_, _| Vec::new(),
    };

    /// From this many rules on, the server needs this warning.
    pub fn limit(&self) -> Option<(usize, String)> {
        let (most, advice) = self.many?;
        Some((most, format!("over {} {advice}", crate::words::count(most, "rule"))))
    }
}

/// The words of a statement, up to any comment. Quotes join words, and are left out.
pub fn words(statement: &str) -> Vec<String> {
    let (mut words, mut rest) = (Vec::new(), statement.trim_start());
    while let Some(first) = rest.chars().next().filter(|&first| first != '#') {
        let is_quoted = matches!(first, '"' | '\'' | '`');
        let (mut word, mut characters) = (String::new(), rest[usize::from(is_quoted)..].chars());
        while let Some(c) = characters.next() {
            let is_escape =
                c == '\\' && is_quoted && characters.as_str().starts_with([first, '\\']);
            match c {
                _ if is_escape => word.extend(characters.next()),
                _ if if is_quoted { c == first } else { c.is_whitespace() } => break,
                _ => word.push(c),
            }
        }
        words.push(word);
        rest = characters.as_str().trim_start();
    }
    words
}

/// What stands between the first `start` and the next `end`.
pub fn between<'a>(text: &'a str, start: &str, end: &str) -> Option<&'a str> {
    Some(text.split_once(start)?.1.split_once(end)?.0)
}

/// Without any of these parts, which only pass a query on.
pub fn without(target: &str, parts: &[&str]) -> String {
    parts.iter().fold(target.to_owned(), |target, part| target.replace(part, ""))
}

/// Without the first of these endings that it has.
pub fn without_ending<'a>(regex: &'a str, endings: &[&str]) -> Option<&'a str> {
    endings.iter().find_map(|ending| regex.strip_suffix(ending))
}
