//! A plan as one server's file, alone or added to what that file has.

use hashbrown::HashSet;

use super::file::{Block, File, MARK, append, for_another_server};
use super::syntax::Syntax;
use super::tables::{self, RuleTable};
use super::{Plan, SERVERS, Server, nginx};
use crate::error::{Result, fail};
use crate::redirects::rules::{Hold, Rule, RuleSet, arrange, in_loops};
use crate::url::normalize::Rules;
use crate::words::{count, some_of};

/// A file of rules, and what its user should be told about it.
#[derive(Debug, Default)]
pub struct Output {
    pub text: String,
    pub warnings: Vec<String>,
}

/// `old` is what the file has now, all of which stays.
pub fn write(plan: &Plan, server: Server, old: Option<&str>, urls: &Rules) -> Result<Output> {
    if server == Server::Csv {
        return write_table(plan, old, urls);
    }
    let syntax = server.syntax();
    let start = match old {
        Some(old) if server == Server::Nginx => nginx::with_preamble(old),
        Some(old) => old.to_owned(),
        None => syntax.header.lines().map(|line| syntax.note(line)).collect(),
    };
    let read = |text: &str| File::read(text, syntax, urls).ok_or_else(for_another_server);
    let file =
        old.map(|_| check_owner(&start, server, urls).and_then(|()| read(&start))).transpose()?;
    let kept = file.as_ref().map(File::rules).unwrap_or_default();
    let (rules, mut warnings) = fitted(plan, syntax, kept, &start, urls);

    let known: HashSet<&str> = start.lines().map(str::trim).collect();
    let notes = notes(plan, &rules);
    let lines = notes.iter().map(|note| syntax.note(note));
    let lines = String::from_iter(lines.filter(|line| !known.contains(line.trim())));
    let start = append(&start, &lines) + if old.is_none() { syntax.preamble } else { "" };
    let mut file = read(&read(&start)?.with(&blocks(&rules, syntax)))?;
    let mut shadowed = file.take_shadowed();
    shadowed.sort_by_key(|block| block.rule.source.rank());
    let text = file.with(&shadowed);

    let active = rules.iter().filter(|rule| rule.is_active() && rule.covered_by.is_none()).count();
    warnings.extend(syntax.limit().filter(|(most, _)| active > *most).map(|it| it.1));
    warnings.extend((syntax.warnings)(&rules, &text));
    warnings.extend(about_file(shadowed.len(), file.unread_redirects()));
    if syntax.comment.is_none() {
        let guesses = rules.iter().filter(|it| !it.is_active() && it.is_offered()).count();
        let advice = "left out as not sure; review them with --server csv";
        warnings
            .extend(notes_but_open(plan, &rules).into_iter().chain(of(guesses, "rule", advice)));
    }
    Ok(Output { text, warnings })
}

/// The rules that a server's file has, in the order in which they are tried.
pub fn rules_of(file: &str, server: Server, urls: &Rules) -> Vec<Rule> {
    File::read(file, server.syntax(), urls).map(|file| file.rules()).unwrap_or_default()
}

fn write_table(plan: &Plan, old: Option<&str>, urls: &Rules) -> Result<Output> {
    let columns = old.map(tables::columns_of).transpose()?;
    let kept = columns.as_ref().map(|it| tables::kept_in(it, urls)).transpose()?;
    let (rules, warnings) = fitted(plan, &tables::SYNTAX, kept.unwrap_or_default(), "", urls);
    let new = || rules.iter().filter(|rule| !rule.is_kept());
    let open = new().filter(|rule| rule.hold == Some(Hold::NoTarget));
    let table = RuleTable::of(new().filter(|rule| rule.is_offered()).chain(open));
    let warnings = [notes_but_open(plan, &rules), warnings].concat();
    Ok(Output { text: table.write(old.zip(columns.as_ref())), warnings })
}

/// The plan's rules as this server can take them beside those that are kept, and warnings.
fn fitted(
    plan: &Plan,
    syntax: &Syntax,
    kept: Vec<Rule>,
    file: &str,
    urls: &Rules,
) -> (Vec<Rule>, Vec<String>) {
    let refuse = |rules: &mut [Rule]| {
        for rule in rules.iter_mut().filter(|rule| rule.is_offered() && !rule.is_kept()) {
            (syntax.print)(rule).err().into_iter().for_each(|why| rule.skip(why));
        }
    };
    let mut rules = plan.rules.clone();
    refuse(&mut rules);
    for mut repeat in arrange(&mut rules, syntax.matching, urls) {
        repeat.skip("this server takes its URL for that of another rule");
        rules.push(repeat);
    }
    let (mut rules, mut warnings) = beside(kept, rules, syntax, urls);
    // A shortened chain has another target, and a pattern over a limit leaves its pages uncovered.
    for _ in 0..2 {
        refuse(&mut rules);
        arrange(&mut rules, syntax.matching, urls);
        (syntax.fit)(&mut rules, file);
    }
    // A pattern that is left out does no harm where its pages have their own rules.
    let patterns: HashSet<_> = plan.rules.iter().filter_map(|it| it.covered_by.as_ref()).collect();
    let wanted =
        plan.rules.iter().filter(|rule| rule.is_active() && !patterns.contains(&rule.from));
    let wanted: HashSet<_> = wanted.map(|rule| &rule.from).collect();
    let lost = |holds: &[Hold]| {
        let is_lost = |it: &&Rule| !it.is_kept() && it.hold.is_some_and(|it| holds.contains(&it));
        Vec::from_iter(rules.iter().filter(is_lost).filter(|it| wanted.contains(&it.from)))
    };
    let refused = lost(&[Hold::Skipped]);
    warnings.extend(refused.first().map(|Rule { from, reason, .. }| {
        let all = count(refused.len(), "rule");
        format!("this server cannot express {all}, such as that for {from}: {reason}")
    }));
    let looping = Vec::from_iter(lost(&[Hold::Loop]).into_iter().map(|rule| &rule.from));
    warnings.extend((!looping.is_empty()).then(|| {
        format!(
            "no rule for {}, which would loop on this server or with this file's rules",
            some_of(&looping, 3)
        )
    }));
    let sparing = lost(&[Hold::MatchesLivePage]);
    warnings.extend(
        sparing
            .iter()
            .map(|it| format!("{} is held back: {}", it.from, it.objection().unwrap_or_default())),
    );
    (rules, warnings)
}

/// New rules give way to those that a file has.
pub fn beside(
    kept: Vec<Rule>,
    new: Vec<Rule>,
    syntax: &Syntax,
    urls: &Rules,
) -> (Vec<Rule>, Vec<String>) {
    let mut rules = [kept, new].concat();
    let differing = arrange(&mut rules, syntax.matching, urls).len();
    let set = RuleSet::new(&rules, syntax.matching);
    let looping = Vec::from_iter(in_loops(&set).into_iter().map(|at| &rules[at].from));
    let staying = rules.iter().filter(|it| it.is_kept() && it.hold == Some(Hold::Unchanged));
    let overruled = Vec::from_iter(staying.map(|it| &it.from).filter(|url| set.get(url).is_some()));
    let warnings = [
        (differing > 0).then(|| {
            format!(
                "the file already has {} in another form, which it keeps; --replace writes it anew",
                count(differing, "rule")
            )
        }),
        (!looping.is_empty())
            .then(|| format!("the file's rules for {} loop; remove one", some_of(&looping, 3))),
        (!overruled.is_empty()).then(|| {
            format!("a pattern of the file overrules its own line for {}", some_of(&overruled, 3))
        }),
    ];
    let warnings = warnings.into_iter().flatten().collect();
    (rules, warnings)
}

fn blocks(rules: &[Rule], syntax: &Syntax) -> Vec<Block> {
    let is_written = |rule: &&Rule| {
        let can_stand = rule.is_active() || rule.is_offered() && syntax.comment.is_some();
        can_stand && !rule.is_kept() && rule.covered_by.is_none()
    };
    let block = |rule: &Rule| {
        let review = if rule.is_active() { "" } else { "REVIEW, then uncomment: " };
        let lines = (syntax.print)(rule).ok()?;
        Some(Block { rule: rule.clone(), comment: review.to_owned() + &rule.explained(), lines })
    };
    rules.iter().filter(is_written).filter_map(block).collect()
}

fn notes(plan: &Plan, rules: &[Rule]) -> Vec<String> {
    let open = rules.iter().filter(|it| it.hold == Some(Hold::NoTarget) && !it.is_kept());
    [notes_but_open(plan, rules), open.map(Plan::note).collect()].concat()
}

/// What has no rule and why, but for the pages that only lack a target.
fn notes_but_open(plan: &Plan, rules: &[Rule]) -> Vec<String> {
    let has_other_note = |it: &Rule| matches!(it.hold, Some(Hold::NoTarget | Hold::Unchanged));
    let is_noted = |it: &&Rule| !it.is_offered() && !it.is_kept() && !has_other_note(it);
    plan.notes.iter().cloned().chain(rules.iter().filter(is_noted).map(Plan::note)).collect()
}

fn of(amount: usize, noun: &str, text: &str) -> Option<String> {
    (amount > 0).then(|| format!("{} {text}", count(amount, noun)))
}

fn about_file(shadowed: usize, unread: usize) -> impl Iterator<Item = String> {
    let warnings = [
        of(
            shadowed,
            "rule",
            "of the file had to be put before a pattern, which would have overruled it",
        ),
        of(
            unread,
            "redirect",
            "of your own could not be read, so check that no new rule loops with it",
        ),
    ];
    warnings.into_iter().flatten()
}

fn check_owner(file: &str, server: Server, urls: &Rules) -> Result<()> {
    if server == Server::Wordpress {
        let columns = tables::columns_of(file)?;
        let is_ours = (columns.delimiter, columns.old, columns.matching) == (b',', 0, Some(2));
        return if is_ours { Ok(()) } else { Err(for_another_server()) };
    } else if !file.contains(MARK) {
        return Err(fail(
            "slugwatch did not write this file, so it was left as it is; --replace writes over it",
        ));
    }
    let mut lines = file.lines().map(str::trim);
    if let Some(at) =
        lines.position(|it| it.starts_with("location ~ \"^") && it.contains("($request ~"))
    {
        return Err(fail(format!(
            "line {} takes requests from your own locations, so nginx can serve source code; \
             write the file anew with --replace",
            at + 1
        )));
    }
    let is_apache = |server| matches!(server, Server::Apache | Server::Htaccess);
    let others = SERVERS.iter().map(|it| it.0).filter(|&other| {
        other != server && !(is_apache(other) && is_apache(server)) && other != Server::Wordpress
    });
    let is_named =
        |it: Server| it.syntax().header.lines().nth(1).is_some_and(|it| file.contains(it));
    let has_rules = |it: Server| !rules_of(file, it, urls).is_empty();
    let is_others = match others.clone().any(is_named) {
        true => !is_named(server),
        false => !is_named(server) && !has_rules(server) && others.clone().any(has_rules),
    };
    if is_others { Err(for_another_server()) } else { Ok(()) }
}
