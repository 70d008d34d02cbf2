//! Combines the states of several servers or shards.

use std::path::{Path, PathBuf};

use hashbrown::HashMap;

use super::{Access, Log, OpenError, State, logs, meta, prune, told, write};
use crate::error::{About, Result, fail};
use crate::normalize::Rules;
use crate::replace::Replacement;
use crate::scan::MANY_TARGETS;
use crate::source::{Mark, may_be_one_site};
use crate::tally::Tally;

/// The settings that all inputs have to share, and what it means if they do not.
const SHARED: [(&str, &str); 2] = [
    (meta::MASKING, "they drop different parameters"),
    (meta::READING, "they were read with a different --split-by or --timezone"),
];

/// Replaces `out`, which may be one of `inputs`. What an earlier `out` has told stays told.
pub fn merge(out: &Path, inputs: &[PathBuf], memory: usize) -> Result<(), OpenError> {
    let _lock = super::locks::for_run(out)?;
    let name = out.display().to_string();
    let (mut told, mut old_logs) = (Vec::new(), Vec::new());
    if out.metadata().is_ok_and(|file| file.len() > 0) {
        let old = State::connect(out, name.clone(), Access::Read)?;
        told.extend(old.checked(told::read(&old.db))?);
        old_logs = old.logs()?;
    }

    let mut tally = Tally::new(&Rules::default(), memory, 1);
    let pool =
        rayon::ThreadPoolBuilder::new().num_threads(1).build().about("cannot start a thread")?;
    let (mut all_logs, mut settings, mut keep_days) = (Logs::default(), HashMap::new(), 0);
    for path in inputs {
        let state = State::open(path, Access::Read)?;
        for (setting, cause) in SHARED {
            let Some(own) = state.checked(meta::get(&state.db, setting))? else { continue };
            let (first, other) = settings.entry(setting).or_insert((own.clone(), path));
            if *first != own {
                let (other, path) = (other.display(), path.display());
                return Err(fail(format!("{other} and {path} are incompatible: {cause}")).into());
            }
        }
        keep_days = keep_days.max(state.checked(prune::keep_days(&state.db, None))?);
        all_logs.add(path, state.logs()?)?;
        told.extend(state.checked(told::read(&state.db))?);
        state.load(&mut tally, None, &pool)?;
    }

    if !old_logs.is_empty()
        && !old_logs
            .iter()
            .any(|log| all_logs.by_first_mark.contains_key(&log.known.position.keys()[0]))
    {
        return Err(fail(format!(
            "{name}: it holds other logs than the inputs, which would be lost; list it as an \
             input too, or remove it"
        ))
        .into());
    }

    let replacement = Replacement::begin(out).about(&name)?;
    State::connect(replacement.path(), name.clone(), Access::Create)?.transaction(|db| {
        settings.iter().try_for_each(|(setting, (value, _))| meta::set(db, setting, value))?;
        meta::set(db, meta::KEEP_DAYS, &keep_days.to_string())?;
        all_logs
            .all
            .iter()
            .try_for_each(|(_, log)| logs::put(db, &Log { id: None, ..log.clone() }).map(drop))?;
        told.iter().try_for_each(|(id, severity)| told::put(db, id, *severity))?;
        write::write(db, &tally)
    })?;
    Ok(replacement.commit().about(&name)?)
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
