//! Commits a run: its tally, how far it has read, and the deletion of old days.

use rusqlite::Connection;

use super::logs::{self, Log, Reading};
use super::{State, VERSION, meta, prune, write};
use crate::error::{About, Result};
use crate::model::Seconds;
use crate::read::source::SplitBy;
use crate::store::tally::Tally;
use crate::url::normalize::Policy;

/// What the stored rows depend on.
pub struct Recording<'a> {
    pub policy: &'a Policy,
    pub split_by: Option<SplitBy>,
    pub timezone: Option<&'a str>,
    pub keep_days: Option<u32>,
    pub now: Seconds,
}

#[derive(Debug, Default)]
pub struct Notes {
    /// Worth a mail even on a quiet night.
    pub warnings: Vec<String>,
    pub advisories: Vec<String>,
}

impl State {
    /// The first day to keep. Logs that lie wholly in deleted days which are now to be kept are
    /// forgotten, so that they are read again.
    pub fn begin_run(&self, recording: &Recording) -> Result<Seconds> {
        self.transaction(|db| {
            let cutoff =
                prune::cutoff(db, prune::keep_days(db, recording.keep_days)?, recording.now)?;
            db.execute("DELETE FROM logs WHERE last < counted_from AND last >= ?", [cutoff])?;
            Ok(cutoff)
        })
    }

    /// Adds what `log` has from `cutoff` up to where it was counted from.
    pub fn restore(&self, tally: &Tally, log: &Log, cutoff: Seconds) -> Result<()> {
        self.transaction(|db| {
            db.execute("UPDATE logs SET counted_from = ? WHERE id = ?", (cutoff, log.id))?;
            write::requests(db, tally)
        })
    }

    /// One that has only how far these logs have been read, and is never written to a file.
    pub fn in_memory(known: &[Log]) -> Result<State> {
        let name = "the read positions".to_owned();
        let db = Connection::open_in_memory().about(&name)?;
        let state =
            State { db, path: Default::default(), name, version: VERSION, locks: Vec::new() };
        state.transaction(|db| {
            db.execute_batch(include_str!("schema.sql"))?;
            Ok(known.iter().try_for_each(|log| logs::put(db, log).map(drop))?)
        })?;
        Ok(state)
    }

    pub fn record_positions(&self, known: &[Log], readings: &[Reading]) -> Result<()> {
        self.transaction(|db| Ok(logs::write(db, known, readings).map(drop)?))
    }

    /// The start of its latest day, whatever a few wrong clocks say.
    pub fn last_day(&self) -> Result<Option<Seconds>> {
        self.checked(prune::present(&self.db, Seconds::MAX))
    }

    pub fn record(
        &self,
        tally: &Tally,
        known: &[Log],
        readings: &[Reading],
        recording: &Recording,
    ) -> Result<Notes> {
        self.transaction(|db| {
            let warnings =
                [logs::gaps(known, readings), logs::unread(readings), changes(db, recording)?];
            let mut notes = Notes { warnings: warnings.concat(), ..Notes::default() };
            let keep_days = prune::keep_days(db, recording.keep_days)?;
            write::requests(db, tally)?;
            let seen = logs::write(db, known, readings)?;
            let read_from = readings.iter().filter_map(|it| Some(it.outcome.span?.0)).min();
            if let Some(deletion) = prune::prune(db, keep_days, &seen, read_from, recording.now)? {
                let list =
                    if deletion.is_routine { &mut notes.advisories } else { &mut notes.warnings };
                list.push(deletion.message);
            }
            Ok(notes)
        })
    }
}

/// Stores the recording, and warns of those that cannot apply to the past.
fn changes(db: &Connection, recording: &Recording) -> rusqlite::Result<Vec<String>> {
    let reading = serde_json::json!([recording.split_by, recording.timezone]).to_string();
    let changes = [
        meta::change(db, meta::MASKING, &meta::masking(recording.policy))?.then_some(
            "the dropped parameters have changed; values that the state holds as * stay so",
        ),
        meta::change(db, meta::READING, &reading)?.then_some(
            "--split-by or --timezone has changed, which applies only to new lines; to read the \
             old ones again, start a new state",
        ),
    ];
    Ok(changes.into_iter().flatten().map(String::from).collect())
}
