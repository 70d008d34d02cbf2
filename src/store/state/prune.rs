//! Which days the state keeps, and the deletion of the others.

use hashbrown::HashSet;
use rusqlite::Connection;

use super::{logs, meta};
use crate::model::{DAY, Seconds, Time};
use crate::words::count;

/// A redirect is owed for a year; this leaves a month to notice.
const DEFAULT_KEEP_DAYS: i64 = 400;
/// A wrong clock may have dated this many days.
const MAX_ODD_DAYS: usize = 6;

/// The days to keep: as `asked`, or else as the state remembers.
pub fn keep_days(db: &Connection, asked: Option<u32>) -> rusqlite::Result<i64> {
    let remembered = meta::number(db, meta::KEEP_DAYS)?;
    Ok(asked.map(i64::from).or(remembered).unwrap_or_else(|| DEFAULT_KEEP_DAYS.max(days_held(db))))
}

/// Format 1 did not remember its setting, which was at least this.
fn days_held(db: &Connection) -> i64 {
    let oldest = oldest(db).ok().flatten();
    let today = present(db, Seconds::MAX).ok().flatten();
    today.zip(oldest).map_or(0, |(today, oldest)| today / DAY - oldest.div_euclid(DAY))
}

/// The start of the latest day before `time`, which a few days far ahead of the rest cannot move.
pub fn present(db: &Connection, mut time: Seconds) -> rusqlite::Result<Option<Seconds>> {
    let (mut select, mut days) =
        (db.prepare("SELECT max(start) FROM hits WHERE start < ?")?, Vec::new());
    while days.len() < 2 * MAX_ODD_DAYS
        && let Some(start) = select.query_row([time], |row| row.get::<_, Option<Seconds>>(0))?
    {
        time = start - start.rem_euclid(DAY);
        days.push(time);
    }
    let back = days.len() / 2;
    Ok(days.get(back).map(|day| day + back as Seconds * DAY))
}

pub fn oldest(db: &Connection) -> rusqlite::Result<Option<Seconds>> {
    db.query_row("SELECT min(start) FROM hits", [], |row| row.get(0))
}

/// The first day to keep. Neither the clock nor one night's logs can move it far.
pub fn cutoff(db: &Connection, keep_days: i64, now: Seconds) -> rusqlite::Result<Seconds> {
    let today = present(db, now + DAY)?;
    Ok(today.map_or(Seconds::MIN, |today| today - keep_days * DAY))
}

pub struct Deletion {
    pub message: String,
    /// Days have merely grown old.
    pub is_routine: bool,
}

/// `seen` are the logs of this run, and `read_from` the time of the oldest request that it read.
pub fn prune(
    db: &Connection,
    keep_days: i64,
    seen: &HashSet<i64>,
    read_from: Option<Seconds>,
    now: Seconds,
) -> rusqlite::Result<Option<Deletion>> {
    let cutoff = cutoff(db, keep_days, now)?;
    let has_changed = meta::change(db, meta::KEEP_DAYS, &keep_days.to_string())?;
    let is_routine = !has_changed && read_from.is_none_or(|time| time >= cutoff);
    let Some(oldest) = oldest(db)?.filter(|&oldest| oldest < cutoff) else { return Ok(None) };
    let sql = "SELECT coalesce(sum(requests), 0) FROM requests WHERE start < ?";
    let requests: i64 = db.query_row(sql, [cutoff], |row| row.get(0))?;
    let by_start = ["requests", "sums", "hits"].map(|table| format!("{table} WHERE start"));
    for rows in
        by_start.into_iter().chain(["forms", "links"].map(|table| format!("{table} WHERE last")))
    {
        db.execute(&format!("DELETE FROM {rows} < ?"), [cutoff])?;
    }
    logs::prune(db, cutoff, seen)?;
    let message = format!(
        "deleted {} from {} to {}, since the state keeps {}; with a larger --keep-days, logs that \
         are still on disk are read again",
        count(requests, "request"),
        Time(oldest).date(),
        Time(cutoff - 1).date(),
        count(keep_days, "day"),
    );
    Ok(Some(Deletion { message, is_routine }))
}
