//! The table `sums`: a cache of the periods that have been summed up.

use rusqlite::Connection;

use super::checksum::SUMS;
use super::{State, VERSION, meta, write};
use crate::error::Result;
use crate::model::{Seconds, Window};
use crate::store::tally::{Filter, Tally};

/// To be raised with any change to what `tally/old_days.rs` makes of the same rows.
const REVISION: u32 = 1;

/// What sums depend on, beside their requests.
fn settings(tally: &Tally, filter: &Filter) -> String {
    let program = (env!("CARGO_PKG_VERSION"), REVISION);
    format!("{:?}", (program, &tally.rules().policy, &filter.sites, filter.assets))
}

/// Deletes the sums that have any time of `window`.
pub fn forget(db: &Connection, window: Window) -> rusqlite::Result<()> {
    let mut delete = db.prepare_cached("DELETE FROM sums WHERE start < ? AND until > ?")?;
    delete.execute([window.until, window.since]).map(drop)
}

impl State {
    /// The periods whose sums can stand for their requests, in order. `tally` gives the policy.
    pub fn summed_periods(&self, tally: &Tally, filter: &Filter) -> Vec<Window> {
        let (db, Window { since, until }) = (&self.db, filter.window);
        let read = || -> rusqlite::Result<Vec<Window>> {
            if self.version < VERSION || meta::get(db, meta::SUMS)? != Some(settings(tally, filter))
            {
                return Ok(Vec::new());
            }
            let mut select = db.prepare(
                "SELECT start, until FROM sums WHERE start >= ? AND until <= ?
                 GROUP BY start, until HAVING count(*) = max(blocks) ORDER BY start",
            )?;
            let periods = select.query_map([since, until], |row| {
                Ok(Window { since: row.get(0)?, until: row.get(1)? })
            })?;
            periods.collect()
        };
        // Damaged sums are simply made again.
        let is_whole = |start: Seconds| SUMS.is_whole(db, &format!("start = {start}")) == Ok(true);
        read().into_iter().flatten().filter(|period| is_whole(period.since)).collect()
    }

    /// Stores the sums that `tally` has of the `new` periods, and deletes those of the `outdated`.
    /// A reader does neither.
    pub fn keep_sums(
        &self,
        tally: &Tally,
        filter: &Filter,
        new: &[Window],
        outdated: &[Window],
    ) -> Result<()> {
        if self.locks.is_empty() || new.is_empty() && outdated.is_empty() {
            return Ok(());
        }
        self.transaction(|db| {
            if meta::change(db, meta::SUMS, &settings(tally, filter))? {
                forget(db, Window::default())?;
            }
            new.iter().chain(outdated).try_for_each(|&period| forget(db, period))?;
            write::sums(db, tally, new)
        })
    }
}
