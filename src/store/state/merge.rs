//! Combines the states of several servers or shards.

use std::path::{Path, PathBuf};

use hashbrown::HashMap;

use super::rewrite::{Gathered, OnDamage};
use super::{Access, Log, OpenError, State, VERSION, locks, prune};
use crate::error::{Result, fail};
use crate::memory::Memory;
use crate::model::{DAY, Seconds, Time};
use crate::read::source::{Mark, may_be_one_site};
use crate::store::scan::MANY_TARGETS;

/// Replaces `out`, which may be one of `inputs`. What an earlier `out` has told stays told.
/// Returns warnings.
pub fn merge(
    out: &Path,
    inputs: &[PathBuf],
    memory: Memory,
    on_damage: OnDamage,
) -> Result<Vec<String>, OpenError> {
    let (_lock, name) = (locks::for_run(out)?, out.display().to_string());
    let (mut all, mut seen) = (Gathered::new(memory, on_damage)?, Logs::default());
    let mut kept_from = Seconds::MIN;
    for path in inputs {
        let state = State::open(path, Access::Read, memory)?;
        seen.add(path, state.logs()?)?;
        all.add(&state)?;
        let keep_days = state.checked(prune::keep_days(&state.db, None))?;
        let cutoff = prune::cutoff(&state.db, keep_days, Seconds::MAX - DAY);
        kept_from = kept_from.max(state.checked(cutoff)?);
    }
    let mut is_older = false;
    if out.metadata().is_ok_and(|file| file.len() > 0) {
        let old = State::open(out, Access::Read, memory)?;
        all.told.extend(old.told()?);
        is_older = old.version < VERSION;
        // What has merely grown old in the inputs may go, unless the output is meant to keep it.
        if old.checked(prune::keep_days(&old.db, None))? > all.keep_days {
            kept_from = Seconds::MIN;
        }
        let is_lost = |log: &&Log| log.span.1 >= kept_from && !is_among(log, &all.logs, kept_from);
        if let Some(Log { path, span, .. }) = old.logs()?.iter().find(is_lost) {
            Err(fail(format!(
                "{name}: it holds requests that the inputs lack, which would be lost, such as \
                 those of {path} up to {}; list it as an input in place of its parts, or remove it",
                Time(span.1).date()
            )))?;
        }
    }
    all.write(out, &name, is_older)?;
    Ok(all.warnings)
}

/// Whether one of `logs` has all the requests of `old` from the time `kept_from` on.
fn is_among(old: &Log, logs: &[Log], kept_from: Seconds) -> bool {
    let needed_from = kept_from.max(old.span.0).max(old.counted_from.unwrap_or(Seconds::MIN));
    logs.iter().any(|log| {
        let has_as_much = log.requests >= old.requests
            && log.span.1 >= old.span.1
            && log.counted_from.is_none_or(|from| from <= needed_from);
        // The marks change when a log's addresses are anonymised, but its opening does not.
        has_as_much
            && (log.known.position.keys()[0] == old.known.position.keys()[0]
                || old.opening.shared_targets(&log.opening).is_some())
    })
}

#[derive(Default)]
struct Logs<'a> {
    all: Vec<(&'a Path, Log)>,
    by_first_mark: HashMap<Mark, Vec<usize>>,
}

impl<'a> Logs<'a> {
    /// Refuses a log that an earlier state has read too.
    fn add(&mut self, state: &'a Path, logs: Vec<Log>) -> Result<()> {
        let earlier = self.all.len();
        for log in logs {
            let alike = self.by_first_mark.entry(log.known.position.keys()[0]).or_default();
            let is_same = |(other_state, other): &&(&Path, Log)| {
                // Two servers get the same health checks.
                let is_telling = log.targets.min(other.targets) == MANY_TARGETS
                    || other_state.canonicalize().ok() == state.canonicalize().ok();
                is_telling
                    && may_be_one_site(&log.known.site, &other.known.site)
                    && log.known.position.agrees_with(&other.known.position)
            };
            if let Some((other_state, other)) =
                alike.iter().filter(|&&at| at < earlier).map(|&at| &self.all[at]).find(is_same)
            {
                return Err(fail(format!(
                    "{} and {} overlap: both have read the same log ({} and {}), which would \
                     count twice",
                    other_state.display(),
                    state.display(),
                    other.path,
                    log.path
                )));
            }
            alike.push(self.all.len());
            self.all.push((state, log));
        }
        Ok(())
    }
}
