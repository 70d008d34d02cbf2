//! The redirect rules of each site, for review.

use hashbrown::{HashMap, HashSet};

use super::room::Room;
use super::text::{self, Html, prose};
use crate::judge::advice::{Fix, What};
use crate::judge::proof::history::State;
use crate::redirects::rules::{Hold, Rule};
use crate::redirects::servers::{Plan, RulePieces};
use crate::report::Contents;
use crate::url::mask::secrets;
use crate::url::normalize::Rules;

/// What a rule's pieces take: this much, and this many times its URL. One with a query has long
/// expressions for the tags that it allows.
const RULE_BYTES: usize = 1500;
const COPIES: usize = 40;
const QUERY_FACTOR: usize = 4;
/// In the page's data, each of `<`, `>` and `&` takes this many bytes more.
const ESCAPE: usize = 5;
/// However full the page is, each site has this many rules, and they come first for each task.
const MIN_RULES: usize = 20;
const MAX_NOTES: usize = 20;

pub struct Review {
    pub site: Option<String>,
    /// What its choices are kept under, and its downloads named for. Empty if the logs do not say.
    pub name: String,
    pub pieces: RulePieces,
    /// Pages that are known to be dead, and so are no targets.
    pub dead: Vec<String>,
    /// By task, and then those of no task.
    pub groups: Vec<Group>,
    pub notes: Vec<Html>,
    pub more_notes: usize,
    /// Rules that there was no room for, or that would give a secret away.
    pub omitted: usize,
}

pub struct Group {
    /// The task's index.
    pub task: Option<usize>,
    /// The places of its rules in the pieces.
    pub rules: Vec<usize>,
}

/// For the template.
impl Review {
    pub fn rule(&self, at: &usize) -> &Rule {
        &self.pieces.rules[*at]
    }

    /// Whether something speaks against it, beyond being a guess.
    pub fn is_held_back(&self, rule: &Rule) -> bool {
        !matches!(rule.hold, None | Some(Hold::Unsure | Hold::NoTarget))
    }

    pub fn old_url(&self, rule: &Rule) -> Html {
        let is_same = text::shown(&rule.from) == self.new_url(rule);
        if is_same { text::url_as_sent(&rule.from) } else { text::url(&rule.from) }
    }

    pub fn new_url(&self, rule: &Rule) -> String {
        text::shown(&rule.to)
    }
}

/// `fixes` are those on the page.
pub fn reviews(report: &Contents, fixes: &[Fix], rules: &Rules) -> Vec<Review> {
    let tasks = tasks_of_urls(report, fixes);
    // A move of 1,500 pages fits.
    let mut room = Room::megabytes(6);
    let review = |(site, mut plan): (Option<String>, Plan)| {
        // A page's form with or without its slash goes with the other.
        let twin = |url: &str| url.strip_suffix('/').map_or(format!("{url}/"), String::from);
        let task = |url: &String| tasks.get(&(&site, url)).copied();
        let task_of = |url: &String| task(url).or_else(|| task(&twin(url)));
        let loops = plan.rules.extract_if(.., |rule| rule.hold == Some(Hold::Loop));
        plan.notes.extend(loops.map(|rule| Plan::note(&rule)));
        let omitted = fit(&mut plan, &mut room, task_of);
        let pieces = RulePieces::of(&plan, rules);
        let mut rows = Vec::from_iter(pieces.rules.iter().enumerate());
        rows.sort_by_key(|(_, rule)| (task_of(&rule.from).unwrap_or(usize::MAX), rule.is_exact()));
        let groups = rows.chunk_by(|a, b| task_of(&a.1.from) == task_of(&b.1.from)).map(|rows| {
            Group { task: task_of(&rows[0].1.from), rules: rows.iter().map(|it| it.0).collect() }
        });
        Review {
            groups: groups.collect(),
            notes: plan.notes.iter().take(MAX_NOTES).map(|note| prose(note)).collect(),
            more_notes: plan.notes.len().saturating_sub(MAX_NOTES),
            name: report.findings.size_of(&site).name.clone(),
            dead: dead_pages(report, &site),
            site,
            pieces,
            omitted,
        }
    };
    let plans = crate::judge::advice::plans(&report.advice, &report.findings, rules).into_iter();
    plans
        .filter(|(_, plan)| plan.rules.iter().any(|it| it.hold != Some(Hold::Loop)))
        .map(review)
        .collect()
}

/// The task that each old URL or host belongs to, by site.
fn tasks_of_urls<'a>(
    report: &'a Contents,
    fixes: &'a [Fix],
) -> HashMap<(&'a Option<String>, &'a String), usize> {
    let (mut by_url, mut by_finding) = (HashMap::new(), HashMap::new());
    for (at, fix) in fixes.iter().enumerate().rev() {
        let is_host = matches!(fix.what, What::Host { .. });
        if is_host
            || fix.is_about_dead_pages()
            || matches!(fix.what, What::Duplicate(_) | What::Twins(_))
        {
            by_finding.extend(fix.findings().into_iter().map(|id| ((id, is_host), at)));
            by_url.extend(
                fix.items.iter().filter(|_| !is_host).map(|item| ((&fix.site, &item.url), at)),
            );
        }
    }
    for rule in &report.advice.rules {
        if let Some(&at) = by_finding.get(&(rule.finding(), rule.is_host())) {
            by_url.entry((&rule.site, &rule.from)).or_insert(at);
        }
    }
    by_url
}

fn dead_pages(report: &Contents, site: &Option<String>) -> Vec<String> {
    let findings = &report.findings;
    let open = findings.broken.iter().filter(|it| it.state == State::Open).map(|it| &it.page);
    let pages =
        open.chain(findings.missing.iter().map(|it| &it.page)).filter(|it| it.site == *site);
    let paths = pages.map(|page| &page.path).filter(|path| secrets(path) == **path);
    Room::megabytes(1).take(paths.cloned(), 0, |path| size_in_data(path))
}

fn size_in_data(url: &str) -> usize {
    url.len() + ESCAPE * url.matches(['<', '>', '&']).count()
}

/// Keeps what matters most and has room. Returns how much went.
fn fit(plan: &mut Plan, room: &mut Room, task_of: impl Fn(&String) -> Option<usize>) -> usize {
    // A placeholder for a tag is no URL, and a rule for the home page would take the site down.
    plan.rules.retain(|it| !it.to.is_empty() || !it.from.contains("=*") && it.from != "/");
    let all = plan.rules.iter().map(|it| (&it.from, &*it.to, it.is_exact()));
    let wanted = all.clone().count();
    // A masked rule would be wrong, and an exact one would give the secret away.
    let harmless = all.filter(|(from, to, _)| secrets(from) == **from && secrets(to) == *to);
    let mut seen = HashMap::new();
    let ranked = harmless.map(|(from, to, is_exact)| {
        let nth = *seen.entry(task_of(from)).and_modify(|nth| *nth += 1).or_insert(0);
        ((is_exact, nth >= MIN_RULES, to.is_empty(), task_of(from).unwrap_or(usize::MAX)), from)
    });
    let mut ranked = Vec::from_iter(ranked);
    ranked.sort_by_key(|(rank, _)| *rank);
    let size = |from: &&String| {
        (RULE_BYTES + COPIES * size_in_data(from))
            * if from.contains('?') { QUERY_FACTOR } else { 1 }
    };
    let kept = room.take(ranked.into_iter().map(|(_, from)| from), MIN_RULES, size);
    let kept = HashSet::<String>::from_iter(kept.into_iter().cloned());
    plan.rules.retain(|rule| kept.contains(&rule.from));
    wanted - plan.rules.len()
}
