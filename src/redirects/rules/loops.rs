//! Finds the rules that send a browser round for ever, by following the URLs that could.

use std::collections::BTreeSet;

use super::pattern::Part;
use super::set::RuleSet;
use super::source::Source;

/// The places of the rules that are part of a loop.
pub fn in_loops(set: &RuleSet) -> BTreeSet<usize> {
    let exact = set.rules.iter().filter(|rule| rule.is_exact()).map(|rule| rule.from.clone());
    let mut looping = BTreeSet::new();
    for start in exact.chain(samples(set)) {
        let route = set.route(&start);
        // The first hops may only lead into the loop.
        let late = &route.replies[route.replies.len() / 2..];
        looping.extend(late.iter().filter(|_| route.is_endless).map(|reply| reply.rule));
    }
    looping.extend(hosts_in_loops(set));
    looping
}

fn hosts_in_loops(set: &RuleSet) -> impl Iterator<Item = usize> {
    let rule_for = |host: &str| Some(set.answer("GET", host, "")?.rule);
    let hosts = set.rules.iter().filter_map(move |rule| match &rule.source {
        Source::Host(host) => rule_for(host),
        _ => None,
    });
    let hosts = Vec::from_iter(hosts);
    let next = move |at: &usize| rule_for(&set.rules[*at].to);
    let most = hosts.len();
    hosts.into_iter().filter(move |at| std::iter::successors(next(at), next).nth(most).is_some())
}

/// URLs that one pattern may make and another take. A loop of patterns alone passes through one.
fn samples(set: &RuleSet) -> BTreeSet<String> {
    let pattern = |at: usize| set.rules[at].pattern();
    let patterns = Vec::from_iter(set.patterns().filter_map(pattern));
    let mut endings = BTreeSet::from_iter(patterns.iter().flat_map(|it| it.endings()));
    endings.extend(["", "/"]);
    // A `*` also takes a path too deep for any pattern that counts segments.
    let depth = patterns.iter().map(|it| segments(&it.from).len()).max().unwrap_or(0);
    let deep = format!("/{ANY}").repeat(depth);
    let endings = Vec::from_iter(endings.iter().flat_map(|it| [it.to_string(), deep.clone() + it]));
    let mut samples = BTreeSet::new();
    for maker in &patterns {
        for taker in set.patterns_near(maker.starts()[1]).filter_map(pattern) {
            let url = overlay(&segments(&maker.to), &segments(&taker.from));
            samples.extend(endings.iter().map(|ending| url.clone() + ending));
            samples.insert(overlay(&segments(&taker.from), &[]));
        }
    }
    samples
}

/// What stands for any segment.
const ANY: &str = "x";
/// And for a digit.
const DIGIT: &str = "1";

fn segments(parts: &[Part]) -> Vec<String> {
    let sample = |part: &Part| match part {
        Part::Text(text) => text.clone(),
        Part::Date(name) => DIGIT.repeat(name.len()),
        Part::Segment(_) | Part::Rest => ANY.to_owned(),
    };
    String::from_iter(parts.iter().map(sample)).split('/').map(String::from).collect()
}

/// A path with, for each segment, the one of the two that says more.
fn overlay(one: &[String], other: &[String]) -> String {
    let detail = |segment: &&String| match segment.as_str() {
        "" => 0,
        ANY => 1,
        _ if segment.starts_with(ANY) || segment.trim_start_matches(DIGIT).is_empty() => 2,
        _ => 3,
    };
    let both = |at: usize| one.get(at).into_iter().chain(other.get(at)).max_by_key(detail).cloned();
    Vec::from_iter((0..).map_while(both)).join("/")
}
