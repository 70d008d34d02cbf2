//! Holds a table of old and new URLs against what the logs show since its rules went live,
//! and against the site itself.

mod asked;
mod claims;
mod launch;
mod live;
mod logged;
mod logs;
mod site;
mod story;
mod trace;

use std::cmp::Reverse;
use std::collections::BTreeSet;

use hashbrown::HashSet;
use serde::Serialize;

pub use live::Coverage;
pub use story::Landings;
pub use trace::Outcome;

use crate::check::ask::{Author, LiveSite};
use crate::error::Result;
use crate::judge::proof::history::State;
use crate::judge::proof::{Options, Scope, census};
use crate::judge::symptoms::{Broken, Symptoms};
use crate::lists::Listed;
use crate::model::{Answer, DAY, Seconds, Time};
use crate::redirects::rules::{GONE, Hold, Rule};
use crate::store::tally::Tally;
use crate::url::normalize::parts::path_of;
use crate::url::normalize::{Address, escapes};
use crate::words::count;
use asked::Remark;
use claims::{Claim, MapRules};
use launch::Switch;
use logged::Trial;
use logs::Logs;
use trace::Judgement;

/// A redirect is owed for at least this long.
const YEAR: i64 = 365 * DAY;
/// With no request in this long, little would be lost by retiring it.
const IDLE: i64 = 90 * DAY;
const NO_TARGET: &str = "the row has no new URL, and the old one answers 404";

#[derive(Debug, Clone)]
pub struct Verification {
    pub rows: Vec<Checked>,
    /// Pages that are broken, and that no row covers.
    pub forgotten: Vec<Broken>,
    /// The rows that are still commented out, and whose old URL answers 404.
    pub undecided: Vec<Undecided>,
    /// The same for URLs of the old site's list, which are not found.
    pub unmapped: Vec<String>,
    /// `None` unless there are logs, and the site was asked.
    pub live: Option<Coverage>,
    pub went_live: Option<Time>,
    pub landings: Landings,
    pub last_lost: Option<Time>,
    pub has_logs: bool,
    pub asked: Option<Asked>,
}

#[derive(Debug, Clone)]
pub struct Asked {
    pub time: Time,
    /// The home page is, as on most staging sites.
    pub is_noindex: bool,
}

/// What a row's outcome comes to. Each row has one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Fails,
    NeedsALook,
    Unknown,
    Skipped,
    Works,
}

#[derive(Debug, Clone, Serialize)]
pub struct Checked {
    pub line: u64,
    pub old: String,
    pub new: String,
    pub outcome: Outcome,
    pub failed: bool,
    pub detail: String,
    /// Requests for the old URL.
    pub hits: u64,
    pub last_used: Option<Time>,
    /// It has redirected for over a year, and lately nobody has asked.
    pub idle: bool,
    /// The search crawlers that have seen it redirect.
    pub crawlers: BTreeSet<&'static str>,
    /// Visits from search engines to the old URL.
    pub landings: u64,
    /// When the site itself answered for it.
    pub checked: Option<Time>,
    pub remarks: Vec<Remark>,
}

impl Checked {
    pub fn standing(&self) -> Standing {
        match self.outcome {
            _ if self.failed => Standing::Fails,
            Outcome::Ok if self.remarks.is_empty() => Standing::Works,
            Outcome::NotRequested | Outcome::Unconfirmed => Standing::Unknown,
            Outcome::Skipped => Standing::Skipped,
            _ => Standing::NeedsALook,
        }
    }

    fn stake(&self) -> (u64, u64) {
        (self.landings, self.hits)
    }
}

#[derive(Debug, Clone, Serialize)]
pub struct Undecided {
    pub line: u64,
    pub old: String,
    /// Its 404s.
    pub hits: u64,
}

impl Verification {
    pub fn with(&self, standing: Standing) -> impl Iterator<Item = &Checked> + Clone {
        self.rows.iter().filter(move |row| row.standing() == standing)
    }

    /// Whether a row fails, or an old URL with no rule is not found.
    pub fn fails(&self) -> bool {
        self.rows.iter().any(|row| row.failed) || self.without_rule() > 0
    }

    /// How many URLs are not found, and have no row that is turned on.
    pub fn without_rule(&self) -> usize {
        let lost = self.live.as_ref().map_or(0, |live| live.lost.len());
        self.undecided.len() + self.unlisted().len() + self.unmapped.len() + lost
    }

    /// The broken pages that the table does not even have commented out.
    pub fn unlisted(&self) -> Vec<&Broken> {
        let listed: HashSet<_> =
            self.undecided.iter().map(|it| Address::parse(it.old.as_bytes()).target).collect();
        self.forgotten.iter().filter(|it| !listed.contains(&it.page.path)).collect()
    }
}

/// `old` are the old site's URLs, if the user has a list. The tally may be empty.
pub fn verify(
    (rows, old): (&[Rule], &[Listed]),
    tally: &Tally,
    findings: &Symptoms,
    options: &Options,
    site: Option<&LiveSite>,
) -> Result<Verification> {
    let (mut scope, table) = (Scope::read(tally, options)?, MapRules::new(rows));
    let host = rows
        .first()
        .map(|row| Address::parse(row.row().1.as_bytes()).host)
        .filter(|it| !it.is_empty());
    let host = host.as_deref().or(site.and_then(|site| site.origin.url.host_str()));
    let old_site = scope.sites.likeliest(options.rules.site(host.unwrap_or_default()));
    let scope = &scope;
    let listed = old.iter().map(|it| escapes::encode(&Address::parse(it.url.as_bytes()).target));
    let listed = BTreeSet::from_iter(listed);
    let (off, claims): (Vec<_>, Vec<_>) = table
        .claims(scope, &listed)?
        .into_iter()
        .partition(|it| it.row.hold == Some(Hold::TurnedOff));
    let moves = claims.iter().filter(|claim| !claim.row.to.is_empty() || claim.row.status == GONE);
    let pairs = moves.flat_map(|claim| &claim.pairs);
    let all = claims.iter().chain(&off).flat_map(|claim| &claim.pairs);
    let ends = claims.iter().flat_map(|claim| &claim.end).map(|(_, end)| end);
    let all = all.flat_map(|(old, new)| [old, new]).chain(ends);
    let forgotten = forgotten(&table, findings, options);
    let unmapped = unmapped(&table, &listed, &forgotten);
    let uncovered = forgotten.iter().map(|it| &it.page.path).chain(unmapped.iter().copied());
    let uncovered = Vec::from_iter(uncovered.map(|url| Address::parse(url.as_bytes())));
    let logs = &Logs::load(all.chain(&uncovered).cloned().collect(), scope)?;

    let mut distinct = HashSet::new();
    let mut seen = |address: &Address| {
        logs.find(address).filter(|(_, seen)| distinct.insert(std::ptr::from_ref(*seen)))
    };
    let olds = Vec::from_iter(pairs.clone().filter_map(|(old, _)| seen(old)));
    // The home page has visits of its own, whatever is sent there.
    let news = pairs.filter(|(_, new)| path_of(&new.target) != "/");
    let news = Vec::from_iter(news.filter_map(|(_, new)| seen(new)));
    let in_table = claims.iter().chain(&off).flat_map(|claim| &claim.pairs).map(|(old, _)| old);
    let others = Vec::from_iter(in_table.chain(&uncovered).filter_map(seen));
    let is_lost = |url: &&&String| {
        logs.find(&Address::parse(url.as_bytes())).is_some_and(|(_, seen)| seen.is_lost())
    };
    let switches = Vec::from_iter(olds.iter().filter_map(|(_, seen)| Switch::of(seen)));
    let went_live = launch::went_live(&switches, olds.len());

    let check = Check { logs, since: went_live.unwrap_or(Seconds::MIN) };
    let mut checked = Vec::from_iter(claims.iter().map(|claim| check.row(claim)));
    check.mark_live_pages(&claims, &mut checked, switches.len());
    let undecided = Vec::from_iter(off.iter().map(|claim| check.undecided(claim)));
    let mut result = Verification {
        rows: checked,
        forgotten,
        undecided: undecided.iter().flatten().cloned().collect(),
        unmapped: unmapped.iter().filter(is_lost).map(|url| (*url).clone()).collect(),
        went_live: went_live.map(Time),
        landings: story::landings([&olds, &news, &others], went_live, logs),
        last_lost: story::last_lost(&[&olds[..], &others].concat(), logs).map(Time),
        has_logs: findings.input.requests > 0,
        asked: None,
        live: None,
    };
    if let Some(site) = site {
        let time = site.time();
        let source = |claim: &Claim, old: &Address| check.source(claim, old, &listed);
        site::ask_rows(&claims, &mut result.rows, source, site);
        site::ask_open_rows(&claims, &mut result.rows, site);
        result.undecided = site::ask_undecided(&off, &undecided, site);
        site::ask_uncovered(&mut result, &unmapped, site);
        if result.has_logs {
            let asked = claims
                .iter()
                .filter(|it| of_table(it).is_none() || it.row.hold == Some(Hold::NoTarget));
            let in_rows = asked.flat_map(|claim| &claim.pairs).map(|(old, _)| old.target.clone());
            let undecided =
                result.undecided.iter().map(|it| Address::parse(it.old.as_bytes()).target);
            let told = HashSet::<String>::from_iter(
                in_rows.chain(undecided).chain(result.unmapped.clone()),
            );
            result.live =
                Some(live::ask(census::live(old_site, scope)?, |url| told.contains(url), site));
        }
        result.asked = Some(Asked { time, is_noindex: site.hides_home() });
    }
    result.rows.sort_by_key(|row| (row.outcome, row.remarks.is_empty(), Reverse(row.stake())));
    Ok(result)
}

fn forgotten(table: &MapRules, findings: &Symptoms, options: &Options) -> Vec<Broken> {
    let rows = table.rules.iter().filter(|row| row.hold != Some(Hold::TurnedOff));
    let covered: HashSet<_> = rows.map(|row| options.rules.key(&row.from).0).collect();
    let set = table.set();
    let forgotten = findings.broken.iter().filter(|Broken { state, page, .. }| {
        let is_covered = covered.contains(&*page.key)
            || covered.contains(path_of(&page.key))
            || set.get(&page.path).is_some();
        *state == State::Open && !page.is_retired && !is_covered
    });
    forgotten.cloned().collect()
}

/// The listed URLs that neither the table nor `forgotten` has.
fn unmapped<'a>(
    table: &MapRules,
    listed: &'a BTreeSet<String>,
    forgotten: &[Broken],
) -> Vec<&'a String> {
    let rows = table.rules.iter().map(|row| &row.from);
    let known: HashSet<_> = rows.chain(forgotten.iter().map(|it| &it.page.path)).collect();
    let set = table.set();
    listed.iter().filter(|url| !known.contains(url) && set.get(url).is_none()).collect()
}

struct Check<'a> {
    logs: &'a Logs<'a>,
    since: Seconds,
}

impl Check<'_> {
    fn trials<'c>(&'c self, claim: &'c Claim) -> impl Iterator<Item = Trial<'c>> + Clone {
        let (logs, since, status) = (self.logs, self.since, claim.row.status);
        claim.pairs.iter().filter_map(move |(old, new)| {
            let (site, seen) = logs.find(old)?;
            Some(Trial { old, new: new.clone(), status, site, seen, since, logs })
        })
    }

    fn row(&self, claim: &Claim) -> Checked {
        let (row, sites) = (claim.row, &self.logs.scope.sites);
        let trials = Vec::from_iter(self.trials(claim));
        let (outcome, detail) = match of_table(claim) {
            _ if row.hold == Some(Hold::NoTarget) && trials.iter().any(|it| it.seen.is_lost()) => {
                (Outcome::NotFound, NO_TARGET.to_owned())
            }
            Some(verdict) => verdict,
            None if trials.is_empty() => {
                (Outcome::NotRequested, "nobody has asked for the old URL".to_owned())
            }
            None if !row.is_exact() => of_pattern(&trials),
            None => of_chain(&trials[0], claim),
        };
        let cells = trials.iter().flat_map(|trial| &trial.seen.cells);
        let moved = cells.clone().filter(|cell| cell.answer() == Answer::Moved);
        let age =
            |time: Option<Seconds>| sites.totals.last.zip(time).map_or(0, |(now, it)| now.0 - it);
        let last_used = cells.clone().map(|cell| cell.last).max();
        let is_idle = match outcome {
            Outcome::NotRequested => age(last_used.or(sites.totals.first.map(|it| it.0))) > YEAR,
            _ => {
                age(moved.clone().map(|cell| cell.first).min()) > YEAR
                    && age(moved.clone().map(|cell| cell.last).max()) > IDLE
            }
        };
        let crawled = moved.filter(|cell| cell.last >= self.since && sites.is_search(cell.crawler));
        let landings = |it: &Trial| self.logs.demand(it.seen.cells.iter(), it.site).landings;
        let (line, old, new) = row.row();
        Checked {
            line,
            old: old.to_owned(),
            new: new.to_owned(),
            outcome,
            failed: outcome.is_failure(),
            detail,
            hits: cells.map(|cell| cell.hits).sum(),
            last_used: last_used.map(Time),
            idle: is_idle,
            crawlers: crawled.map(|cell| cell.crawler.name()).collect(),
            landings: trials.iter().map(landings).sum(),
            checked: None,
            remarks: Vec::new(),
        }
    }

    fn source(&self, claim: &Claim, old: &Address, listed: &BTreeSet<String>) -> site::Source {
        let is_own = claim.row.is_exact() || listed.contains(&old.target);
        let cells = self.logs.find(old).into_iter().flat_map(|(_, seen)| &seen.cells);
        site::Source {
            author: if is_own { Author::Owner } else { Author::Stranger },
            was_page: is_own || cells.into_iter().any(|cell| cell.answer() == Answer::Live),
        }
    }

    fn undecided(&self, claim: &Claim) -> Option<Undecided> {
        let seen = self.trials(claim).next()?.seen;
        let (line, old, _) = claim.row.row();
        let hits = seen.history(Seconds::MIN)?.hits(Answer::Gone);
        seen.is_lost().then(|| Undecided { line, old: old.to_owned(), hits })
    }

    /// Where most old pages were live beside their targets, the new site was just up early.
    fn mark_live_pages(&self, claims: &[Claim], checked: &mut [Checked], switched: usize) {
        let was_live = |claim: &Claim| {
            claim.row.is_exact() && self.trials(claim).any(|trial| trial.was_live_beside())
        };
        let rows = claims.iter().zip(checked).filter(|(claim, _)| was_live(claim));
        let rows = Vec::from_iter(rows.map(|(_, row)| row));
        let are_few = rows.len() * 2 <= switched;
        for row in rows.into_iter().filter(|row| are_few && row.outcome > Outcome::WasLive) {
            row.outcome = Outcome::WasLive;
            row.detail = "it was live beside the new URL until this rule; was that meant?".into();
        }
    }
}

/// What the table says of a row, whatever the logs show.
fn of_table(claim: &Claim) -> Option<Judgement> {
    match claim.row.hold {
        _ if claim.loops => Some((Outcome::Loop, "the table leads back to this row".to_owned())),
        Some(Hold::NoTarget) => Some((Outcome::Skipped, claim.row.explained())),
        Some(Hold::Skipped) => Some((Outcome::Skipped, format!("it {}", claim.row.reason))),
        _ => None,
    }
}

/// Where the table sends its target on, `redirects` goes to the end in one hop.
fn of_chain(trial: &Trial, claim: &Claim) -> Judgement {
    let shortened = claim.end.clone().map(|(status, new)| Trial { new, status, ..*trial });
    shortened.as_ref().unwrap_or(trial).verdict()
}

/// The worst failure of its URLs, or else the best that any of them shows.
fn of_pattern(trials: &[Trial]) -> Judgement {
    let was_live = |trial: &Trial| trial.seen.cells.iter().any(|it| it.answer() == Answer::Live);
    // What never was a page has no page to go to, or only by the server's own redirect.
    let verdicts =
        trials.iter().map(|trial| (trial.verdict(), trial)).filter(|(verdict, trial)| {
            !matches!(verdict.0, Outcome::TargetDead | Outcome::Chained) || was_live(trial)
        });
    let verdicts = Vec::from_iter(verdicts);
    let outcomes = verdicts.iter().map(|((outcome, _), _)| *outcome);
    let failure = outcomes.clone().min().filter(|outcome| outcome.is_failure());
    let outcome = failure.or(outcomes.max()).unwrap_or(Outcome::Unconfirmed);
    let alike = Vec::from_iter(verdicts.iter().filter(|((own, _), _)| *own == outcome));
    let example = alike.first().filter(|((_, detail), _)| !detail.is_empty());
    let example =
        example.map(|((_, detail), trial)| format!(", such as {}: {detail}", trial.old.target));
    (
        outcome,
        format!(
            "{} of its {}{}",
            alike.len(),
            count(trials.len(), "URL"),
            example.unwrap_or_default()
        ),
    )
}
