//! The table `sums`: a cache of the periods that have been summed up.

use super::checksum::SUMS;
use super::{State, VERSION, meta, write};
use crate::error::Result;
use crate::model::{Window, day};
use crate::store::tally::{Filter, RequestsByDay, Tally};
use crate::url::normalize::Policy;

/// To be raised with any change to what `tally/old_days.rs` makes of the same rows.
const REVISION: u32 = 2;

/// What sums depend on, beside their requests.
fn settings(policy: &Policy, filter: &Filter) -> String {
    let program = (env!("CARGO_PKG_VERSION"), REVISION);
    format!("{:?}", (program, policy, filter.assets))
}

impl State {
    /// Of all sites. It has no day if that cannot be read, which loading the requests will report.
    pub fn requests_by_day(&self, Window { since, until }: Window) -> RequestsByDay {
        let read = || -> rusqlite::Result<RequestsByDay> {
            let mut select = self.db.prepare(
                "SELECT start, sum(requests) FROM requests WHERE start >= ? AND start < ?
                 GROUP BY start HAVING sum(requests) > 0",
            )?;
            let days = select.query_map([since, until], |row| {
                Ok((day(row.get(0)?), row.get::<_, i64>(1)? as u64))
            })?;
            days.collect()
        };
        read().unwrap_or_default()
    }

    /// The periods whose sums can stand for their requests, of those that are `due` or a part of one.
    pub fn summed_periods(&self, policy: &Policy, filter: &Filter, due: &[Window]) -> Vec<Window> {
        let db = &self.db;
        let read = || -> rusqlite::Result<Vec<Window>> {
            if self.version < VERSION
                || meta::get(db, meta::SUMS)? != Some(settings(policy, filter))
            {
                return Ok(Vec::new());
            }
            let mut select = db.prepare(
                "SELECT start, until FROM sums GROUP BY start, until HAVING count(*) = max(blocks)",
            )?;
            select
                .query_map([], |row| Ok(Window { since: row.get(0)?, until: row.get(1)? }))?
                .collect()
        };
        let is_wanted = |period: &Window| due.iter().any(|it| it.contains(*period));
        // Damaged sums are simply made again.
        let is_whole =
            |it: &Window| SUMS.is_whole(db, &format!("start = {}", it.since)) == Ok(true);
        read().into_iter().flatten().filter(is_wanted).filter(is_whole).collect()
    }

    /// Whether it was opened to be changed.
    pub fn is_writable(&self) -> bool {
        !self.locks.is_empty()
    }

    /// Stores `tally`, which has all sites and is summed up, as the sums of the filter's window.
    pub fn keep_sums(&self, tally: &Tally, filter: &Filter) -> Result<()> {
        self.transaction(|db| {
            let has_changed =
                meta::change(db, meta::SUMS, &settings(&tally.rules().policy, filter))?;
            let outdated = if has_changed { Window::default() } else { filter.window };
            let delete = "DELETE FROM sums WHERE start < ? AND until > ?";
            db.execute(delete, [outdated.until, outdated.since])?;
            write::sums(db, tally, filter.window)
        })
    }
}
