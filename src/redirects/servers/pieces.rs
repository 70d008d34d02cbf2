//! A plan in pieces, from which a page puts together any choice of its rules for any server.
//!
//! The page knows no server's syntax. It joins finished lines, and for a target that was typed it
//! fills in lines that were written for a stand-in.

use serde::Serialize;

use super::{Plan, SERVERS, Server, write};
use crate::read::source::stable_hash;
use crate::redirects::rules::{GONE, Hold, Part, Rule, RuleSet, Source, in_loops, regex};
use crate::url::normalize::Rules;

#[derive(Serialize)]
pub struct RulePieces {
    /// What stands for a target's path, and for its query.
    marks: [String; 2],
    frames: Vec<Frame>,
    /// In the order that servers need.
    #[serde(skip)]
    pub rules: Vec<Rule>,
    /// One for each of the rules.
    printed: Vec<Printed>,
}

/// A server's file without rules.
#[derive(Serialize)]
struct Frame {
    file: &'static str,
    /// `redirects --from` will make the rules, so it can take any target.
    is_table: bool,
    /// Rules go between these.
    parts: Vec<String>,
    /// How it writes `%` and `&`, the only characters of a typed target that any server minds.
    escapes: [String; 2],
    /// From this many rules on, the server needs this warning.
    limit: Option<(usize, String)>,
}

/// What the page's script needs of a rule.
#[derive(Serialize)]
struct Printed {
    from: String,
    to: String,
    /// For a pattern: what it matches, and the end of its target, which cannot be changed.
    pattern: Option<(String, String)>,
    /// The place of the pattern that matches it too, and whether that makes it needless.
    under: Option<usize>,
    covered: bool,
    /// For each server: the rule as it is, with a typed path, with a query too, and for 410.
    /// The first is left out where the second gives the same.
    pieces: Vec<[Option<Piece>; 4]>,
}

#[derive(Clone, PartialEq, Serialize)]
#[serde(untagged)]
enum Piece {
    /// What goes after each part of the frame.
    Text(Vec<String>),
    Refusal(String),
}

impl RulePieces {
    /// The plan's open pages are offered too, with no target.
    pub fn of(plan: &Plan, urls: &Rules) -> RulePieces {
        let is_shown = |rule: &&Rule| rule.is_offered() || rule.hold == Some(Hold::NoTarget);
        let rules = Vec::from_iter(plan.rules.iter().filter(is_shown).cloned());
        // No source can hold the hash of all sources.
        let mark = stable_hash(&Vec::from_iter(rules.iter().map(|it| it.from.as_bytes()))) >> 32;
        let marks = [format!("/p{mark:08x}"), format!("q{mark:08x}")];
        let set = RuleSet::of(&rules, Default::default(), |rule| rule.pattern().is_some());
        let under = |rule: &Rule| {
            let replies = if rule.is_exact() { set.replies(&rule.from) } else { Vec::new() };
            let covers =
                |at: &usize| rule.covered_by.as_ref().is_none_or(|it| *it == rules[*at].from);
            replies.into_iter().map(|reply| reply.rule).find(covers)
        };
        let unders = Vec::from_iter(rules.iter().map(under));
        let with_query = marks.join("?");
        let choices = [None, Some(&*marks[0]), Some(&*with_query), Some("")].map(|to| {
            Vec::from_iter(
                rules.iter().zip(&unders).map(|(it, under)| retargeted(it, under.is_some(), to)),
            )
        });
        let mut pieces =
            SERVERS.map(|(server, ..)| choices.each_ref().map(|it| pieces(it, server).into_iter()));
        let printed = |(rule, under): (&Rule, Option<usize>)| Printed {
            from: rule.from.clone(),
            to: rule.to.clone(),
            pattern: rule.pattern().map(|it| (it.regex(regex::as_sent), tail(rule).to_owned())),
            under,
            covered: rule.covered_by.is_some(),
            pieces: (pieces.iter_mut())
                .map(|own| needed(rule, own.each_mut().map(Iterator::next), &marks[0]))
                .collect(),
        };
        let printed = rules.iter().zip(unders).map(printed).collect();
        let frames = SERVERS.iter().map(|&(server, _, file)| frame(server, file, urls)).collect();
        RulePieces { marks, frames, rules, printed }
    }
}

/// A pattern's target from the slash before its first name on.
fn tail(rule: &Rule) -> &str {
    match rule.pattern().map(|it| &it.to[..]) {
        Some([Part::Text(start), _, ..]) => &rule.to[start.len() - 1..],
        _ => "",
    }
}

/// The rule turned on, and sent `to` there; an empty target is 410.
fn retargeted(rule: &Rule, is_under_pattern: bool, to: Option<&str>) -> Rule {
    // The pattern may get another target than this rule's.
    let rule =
        Rule { hold: None, is_exception: is_under_pattern, reason: String::new(), ..rule.clone() };
    match (to, &rule.source) {
        (None, _) | (_, Source::Host(_)) => rule,
        (Some(to), Source::Pattern(_)) => {
            Rule::of_pattern(&rule.from, &format!("{to}{}", tail(&rule))).unwrap_or(rule)
        }
        (Some(""), _) => Rule { to: String::new(), status: GONE, ..rule },
        (Some(to), _) => Rule { to: to.to_owned(), ..rule },
    }
}

/// Drops what the page cannot use, or can work out.
fn needed(rule: &Rule, all: [Option<Piece>; 4], mark: &str) -> [Option<Piece>; 4] {
    let [own, path, query, gone] = all;
    let filled = match &path {
        Some(Piece::Text(texts)) if rule.is_exact() && !rule.to.contains(['%', '&', '?']) => {
            Some(Piece::Text(texts.iter().map(|text| text.replace(mark, &rule.to)).collect()))
        }
        _ => None,
    };
    let own = own.filter(|own| !rule.to.is_empty() && Some(own) != filled.as_ref());
    match rule.source {
        Source::Host(_) => [own, None, None, None],
        Source::Pattern(_) => [own, path, None, None],
        _ => [own, path, query, gone],
    }
}

/// One for each rule.
fn pieces(rules: &[Rule], server: Server) -> Vec<Piece> {
    let (syntax, mut rules) = (server.syntax(), rules.to_vec());
    let looping = in_loops(&RuleSet::of(&rules, syntax.matching, |it| (syntax.print)(it).is_ok()));
    // A server's limit on their number is for the rules that are chosen.
    rules.iter_mut().for_each(|rule| rule.hold = Some(Hold::Unsure));
    (syntax.fit)(&mut rules, "");
    let piece = |(at, rule): (usize, &Rule)| match (syntax.print)(rule) {
        Err(why) => Piece::Refusal(why.to_owned()),
        Ok(_) if looping.contains(&at) => Piece::Refusal("it would loop there".to_owned()),
        Ok(lines) => {
            let mut texts = vec![String::new(); (syntax.part_of)(rule, &lines[0])];
            texts.push(lines.join("\n") + "\n");
            Piece::Text(texts)
        }
    };
    rules.iter().enumerate().map(piece).collect()
}

fn frame(server: Server, file: &'static str, urls: &Rules) -> Frame {
    let syntax = server.syntax();
    let empty = write(&Plan::default(), server, None, urls).unwrap_or_default().text;
    let parts = (syntax.split)(&empty).unwrap_or_default().into_iter().map(String::from).collect();
    let escapes = ["%", "&"].map(|special| {
        let rule = Rule::exact("/from", &format!("/to?START{special}25END"), urls);
        let text = (syntax.print)(&rule).unwrap_or_default().concat();
        super::syntax::between(&text, "START", "25END").unwrap_or(special).to_owned()
    });
    Frame { file, is_table: server == Server::Csv, parts, escapes, limit: syntax.limit() }
}
