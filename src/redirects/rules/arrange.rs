//! Decides the order of a site's rules, and which are repeats, loops, chains and exceptions.

use hashbrown::{HashMap, HashSet};

use super::hold::Hold;
use super::loops::in_loops;
use super::pattern::Pattern;
use super::rule::{GONE, Rule};
use super::set::{Matching, Reply, RuleSet};
use super::source::{Rank, Source, leaves_site};
use crate::url::normalize::Rules;

/// Fewer exact rules stay beside the pattern that covers them, to show what it is for.
const MIN_COVERED: usize = 10;

/// Returns the rules that were dropped for one with the same source and another answer.
///
/// Rules that a file already has are never changed, so the others give way to them.
pub fn arrange(rules: &mut Vec<Rule>, matching: Matching, urls: &Rules) -> Vec<Rule> {
    let repeats = drop_repeats(rules, matching);
    sort(rules);
    spare_unchanged_urls(rules, matching);
    hold_loops(rules, matching, Rule::is_active);
    hold_loops(rules, matching, Rule::is_offered);
    shorten_chains(rules, matching, urls);
    sort(rules);
    drop_needless_queries(rules, matching);
    mark_exceptions(rules, matching);
    mark_covered(rules, matching);
    let set = RuleSet::new(rules, matching);
    repeats.into_iter().filter(|repeat| repeat.is_active() && !is_met(repeat, &set)).collect()
}

/// Whether the set does what this rule would have done.
fn is_met(rule: &Rule, set: &RuleSet) -> bool {
    let Some(pattern) = rule.pattern() else {
        let reply = set.answer("GET", &rule.from, if rule.is_host() { "" } else { &rule.from });
        return reply.is_some_and(|it| set.end_of(&set.rules[it.rule]) == set.end_of(rule));
    };
    let target = |pattern: &Pattern| pattern.target(str::to_owned, |group| group.to_string());
    set.patterns_near(pattern.starts()[0]).map(|at| &set.rules[at]).any(|other| {
        let is_same = |it: &Pattern| it.shape() == pattern.shape() && target(it) == target(pattern);
        other.status == rule.status && other.pattern().is_some_and(is_same)
    })
}

/// Of the rules for one source, a file's own stays, or else an active one.
fn drop_repeats(rules: &mut Vec<Rule>, matching: Matching) -> Vec<Rule> {
    let mut order = Vec::from_iter(0..rules.len());
    order
        .sort_by_key(|&at| (!rules[at].is_kept(), !rules[at].is_active(), !rules[at].is_offered()));
    let (mut sources, mut urls) = (HashSet::new(), HashSet::new());
    let mut is_repeat = vec![false; rules.len()];
    for at in order {
        let rule = &rules[at];
        // A row that is skipped has to keep its note, unless the file has dealt with its URL.
        let is_note = !rule.is_kept() && !rule.is_offered();
        let key = matching.key(&rule.source);
        is_repeat[at] = sources.contains(&key) || urls.contains(&rule.from);
        is_repeat[at] &= !(is_note && rule.hold != Some(Hold::NoTarget));
        if !is_note {
            sources.insert(key);
            urls.insert(rule.from.clone());
        }
    }
    let mut is_repeat = is_repeat.into_iter();
    rules.extract_if(.., |_| is_repeat.next() == Some(true)).filter(|it| !it.is_kept()).collect()
}

fn sort(rules: &mut [Rule]) {
    // The patterns of a file are tried in the order that they have there.
    let mut widest = Rank::Path;
    let place = |rule: &Rule| match (rule.is_kept(), rule.source.rank()) {
        (true, rank @ Rank::Pattern { .. }) => {
            widest = widest.max(rank);
            (widest, 0)
        }
        (true, rank) => (rank, 0),
        (false, rank) => (rank, if rule.is_active() { 1 } else { 2 }),
    };
    rules.sort_by_cached_key(place);
}

/// A row with the same old and new URL, or a location of the file's owner, is a page that stays.
fn spare_unchanged_urls(rules: &mut [Rule], matching: Matching) {
    let set = RuleSet::new(rules, matching);
    let staying = rules.iter().filter(|rule| rule.hold == Some(Hold::Unchanged));
    let taken = staying.flat_map(|rule| {
        set.replies(&rule.from).into_iter().map(|reply| (reply.rule, rule.from.clone()))
    });
    for (at, url) in Vec::from_iter(taken) {
        if !rules[at].is_kept() && !rules[at].is_exact() {
            rules[at].hold_back(Hold::MatchesLivePage, Some(&url));
        }
    }
}

/// Holding a rule back can uncover a wider one that loops too, so this goes on until none does.
fn hold_loops(rules: &mut [Rule], matching: Matching, is_on: fn(&Rule) -> bool) {
    for rule in rules.iter_mut().filter(|rule| is_on(rule) && !rule.is_kept()) {
        if rule.status != GONE && !rule.is_host() && leaves_site(&rule.to) {
            (rule.hold, rule.obstacle) = (Some(Hold::Loop), None);
        }
    }
    loop {
        let mut looping = in_loops(&RuleSet::of(rules, matching, is_on));
        looping.retain(|&at| !rules[at].is_kept());
        // A guess gives way before a rule that is sure.
        if looping.iter().any(|&at| !rules[at].is_active()) {
            looping.retain(|&at| !rules[at].is_active());
        }
        if looping.is_empty() {
            return;
        }
        for at in looping {
            (rules[at].hold, rules[at].obstacle) = (Some(Hold::Loop), None);
        }
    }
}

fn shorten_chains(rules: &mut [Rule], matching: Matching, urls: &Rules) {
    let set = RuleSet::new(rules, Matching { drops_html: false, ..matching });
    let may_change = |rule: &Rule| rule.is_exact() && rule.is_offered() && !rule.is_kept();
    let ends = rules.iter().map(|rule| may_change(rule).then(|| set.end_of(rule)));
    for (end, rule) in Vec::from_iter(ends).into_iter().zip(rules) {
        if let Some((status, to)) = end.filter(|(_, to)| *to != rule.to) {
            // What was matched as it was sent stays so, lest it take more than it did.
            if let Source::Path(_) = rule.source {
                rule.source = Source::of(&rule.from, &to, urls);
            }
            (rule.status, rule.to) = (status, to);
        }
    }
}

/// A rule for a path passes the query on, so the same change with a query needs none of its own.
fn drop_needless_queries(rules: &mut Vec<Rule>, matching: Matching) {
    let set = RuleSet::new(rules, matching);
    let is_needless = |rule: &Rule| {
        let for_path = || {
            set.replies(&rule.from)
                .into_iter()
                .find(|it| set.rules[it.rule].source.rank() > Rank::Exact)
        };
        let is_same = |it: Reply| {
            set.rules[it.rule].is_exact() && (it.status, &it.to) == (rule.status, &rule.to)
        };
        rule.source.rank() == Rank::Exact
            && !rule.findings().is_empty()
            && for_path().is_some_and(is_same)
    };
    let mut is_needless = Vec::from_iter(rules.iter().map(is_needless)).into_iter();
    rules.retain(|_| is_needless.next() != Some(true));
}

/// The answers that patterns give to the URL of an exact rule.
fn by_patterns(set: &RuleSet, rule: &Rule) -> impl Iterator<Item = Reply> {
    let may_match = rule.is_exact() && set.patterns().next().is_some();
    let replies = if may_match { set.replies(&rule.from) } else { Vec::new() };
    replies.into_iter().filter(|reply| !set.rules[reply.rule].is_exact())
}

/// A pattern that is commented out counts too, since its reader may turn it on.
fn mark_exceptions(rules: &mut [Rule], matching: Matching) {
    let set = RuleSet::of(rules, matching, |it| it.is_offered() || it.is_kept());
    let is_exception = |rule: &Rule| {
        by_patterns(&set, rule).any(|it| (it.status, &it.to) != (rule.status, &rule.to))
    };
    for (is_exception, rule) in
        Vec::from_iter(rules.iter().map(is_exception)).into_iter().zip(rules)
    {
        rule.is_exception = is_exception;
    }
}

fn mark_covered(rules: &mut [Rule], matching: Matching) {
    let set = RuleSet::new(rules, matching);
    let cover = |rule: &Rule| {
        let reply = by_patterns(&set, rule).next().filter(|_| !rule.from.contains('?'))?;
        let is_same = (reply.status, &reply.to) == (rule.status, &rule.to);
        (is_same && rule.is_offered()).then_some(reply.rule)
    };
    let covers = Vec::from_iter(rules.iter().map(cover));
    let mut counts: HashMap<usize, usize> = HashMap::new();
    covers.iter().flatten().for_each(|&pattern| *counts.entry(pattern).or_default() += 1);
    for (at, cover) in covers.into_iter().enumerate() {
        let cover = cover.filter(|it| counts[it] >= MIN_COVERED || !rules[at].is_active());
        rules[at].covered_by = cover.map(|pattern| rules[pattern].from.clone());
    }
}
