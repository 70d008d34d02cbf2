//! The table `logs`: how far each log has been read.

use std::collections::BTreeMap;
use std::path::Path;

use hashbrown::HashSet;
use rusqlite::{Connection, params};

use crate::model::{HOUR, Seconds, Time};
use crate::read::source::{Input, Known, Mark, Plan, Position, has_compressed_name, series};
use crate::store::scan::{Digest, MANY_TARGETS, Opening, Outcome};

#[derive(Debug, Clone, Default)]
pub struct Log {
    /// `None` until it is written.
    pub(super) id: Option<i64>,
    pub path: String,
    pub known: Known,
    pub(super) requests: u64,
    pub span: (Seconds, Seconds),
    /// Its requests before this have been deleted.
    pub counted_from: Option<Seconds>,
    pub opening: Opening,
    pub digest: Digest,
    /// How many different targets it has, up to `MANY_TARGETS`.
    pub(super) targets: usize,
}

/// One input of this run, what was planned for it, and what came of it.
pub struct Reading<'a> {
    pub input: &'a Input,
    pub plan: &'a Plan,
    pub outcome: &'a Outcome,
    pub opening: &'a Opening,
}

fn pack(marks: &[Mark]) -> Vec<u8> {
    marks.iter().flat_map(|mark| [mark.offset, mark.hash]).flat_map(u64::to_be_bytes).collect()
}

fn unpack(bytes: Vec<u8>) -> Vec<Mark> {
    let (numbers, _) = bytes.as_chunks::<8>();
    let (pairs, _) = numbers.as_chunks::<2>();
    pairs
        .iter()
        .map(|[offset, hash]| Mark {
            offset: u64::from_be_bytes(*offset),
            hash: u64::from_be_bytes(*hash),
        })
        .collect()
}

pub fn read(db: &Connection) -> rusqlite::Result<Vec<Log>> {
    let mut select = db.prepare("SELECT * FROM logs ORDER BY id")?;
    let logs = select.query_map([], |row| {
        let position = Position {
            head: unpack(row.get("head_marks")?),
            body: unpack(row.get("body_marks")?),
            end: unpack(row.get("end_mark")?).pop().unwrap_or_default(),
            tail: unpack(row.get("tail_mark")?).pop().unwrap_or_default(),
            lines: row.get::<_, i64>("lines")? as u64,
            directives: row.get("directives")?,
            // Older formats lack the columns that are read with a default.
            last_line: row.get("last_line").unwrap_or(0),
        };
        let seal = row.get::<_, Option<i64>>("seal")?.map(|seal| seal as u64);
        Ok(Log {
            id: row.get("id")?,
            path: row.get("path")?,
            known: Known { site: row.get("site")?, position, seal },
            requests: row.get::<_, i64>("requests")? as u64,
            span: (row.get("first")?, row.get("last")?),
            counted_from: row.get("counted_from").unwrap_or(None),
            opening: Opening::from_bytes(&row.get::<_, Vec<u8>>("opening").unwrap_or_default()),
            digest: Digest::from_bytes(&row.get::<_, Vec<u8>>("digest").unwrap_or_default()),
            targets: row.get::<_, u8>("targets").map_or(MANY_TARGETS, usize::from),
        })
    })?;
    logs.collect()
}

/// Returns its id.
pub fn put(db: &Connection, log: &Log) -> rusqlite::Result<i64> {
    let Known { site, position, seal } = &log.known;
    db.prepare_cached(
        "INSERT OR REPLACE INTO logs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
    )?
    .insert(params![
        log.id,
        log.path,
        site,
        log.requests as i64,
        log.span.0,
        log.span.1,
        position.lines as i64,
        pack(&position.head),
        pack(&position.body),
        pack(&[position.end]),
        pack(&[position.tail]),
        position.directives,
        seal.map(|seal| seal as i64),
        log.counted_from,
        log.opening.to_bytes(),
        position.last_line,
        log.targets as u8,
        log.digest.to_bytes(),
    ])
}

/// Whether a log had new lines and none could be read. They stay new, for the right format.
fn is_unread(outcome: &Outcome) -> bool {
    outcome.format.is_none() && outcome.requests == 0 && outcome.lost() > 0
}

pub fn unread(readings: &[Reading]) -> Vec<String> {
    let unread = readings.iter().filter(|it| it.plan.known.is_some() && is_unread(it.outcome));
    let why = "none of its new lines could be read; they are left for the next run";
    unread.map(|reading| format!("{}: {why}", reading.input.name)).collect()
}

/// Returns the ids of the logs that this run saw.
pub fn write(
    db: &Connection,
    known: &[Log],
    readings: &[Reading],
) -> rusqlite::Result<HashSet<i64>> {
    let mut logs: Vec<Log> = known.to_vec();
    let mut seen = BTreeMap::new();
    for Reading { input, plan, outcome, opening } in readings {
        let at = match (plan.known, outcome.span) {
            (Some(at), _) => at,
            (None, Some(span)) => {
                let known = Known { site: input.site.clone(), ..Known::default() };
                logs.push(Log { known, span, ..Log::default() });
                logs.len() - 1
            }
            // Not remembered, so that it can be read again with the right --log-format.
            (None, None) => continue,
        };
        let (log, changed) = (&mut logs[at], seen.entry(at).or_insert(false));
        if is_unread(outcome) {
            continue;
        }
        if let Some(position) =
            outcome.position.as_ref().filter(|position| **position != log.known.position)
        {
            let span = outcome.span.unwrap_or(log.span);
            log.span = (log.span.0.min(span.0), log.span.1.max(span.1));
            if log.requests == 0 || !log.digest.is_empty() {
                log.digest.merge(&outcome.digest);
            }
            log.requests += outcome.requests;
            log.targets = log.targets.max(outcome.targets.len());
            log.opening.clone_from(opening);
            (log.path, log.known.position, *changed) = (input.name.clone(), position.clone(), true);
        }
        let seal = plan.seal.filter(|_| outcome.error.is_none()).or(log.known.seal);
        *changed |= std::mem::replace(&mut log.known.seal, seal) != seal;
    }
    let ids = seen.into_iter().map(|(at, changed)| {
        logs[at].id.filter(|_| !changed).map_or_else(|| put(db, &logs[at]), Ok)
    });
    ids.collect()
}

/// Forgets the logs whose requests have all been pruned, unless they are still about.
pub fn prune(db: &Connection, cutoff: Seconds, seen: &HashSet<i64>) -> rusqlite::Result<()> {
    db.execute(
        "UPDATE logs SET counted_from = max(coalesce(counted_from, ?1), ?1) WHERE first < ?1",
        [cutoff],
    )?;
    let mut select = db.prepare("SELECT id FROM logs WHERE last < ?")?;
    let old: Vec<i64> =
        select.query_map([cutoff], |row| row.get(0))?.collect::<rusqlite::Result<_>>()?;
    old.iter()
        .filter(|id| !seen.contains(*id))
        .try_for_each(|id| db.execute("DELETE FROM logs WHERE id = ?", [id]).map(drop))
}

/// A stretch of one series of rotated logs.
struct Stretch<'a> {
    path: &'a str,
    span: (Seconds, Seconds),
    requests: u64,
    is_new: bool,
    is_found: bool,
}

/// Warns of requests that were probably rotated away unread.
pub fn gaps(known: &[Log], readings: &[Reading]) -> Vec<String> {
    let mut stretches: Vec<Stretch> = (known.iter())
        .map(|log| Stretch {
            path: &log.path,
            span: log.span,
            requests: log.requests,
            is_new: false,
            is_found: false,
        })
        .collect();
    for Reading { input, plan, outcome, .. } in readings {
        match (plan.known, outcome.span) {
            (Some(at), span) => {
                stretches[at].is_found = true;
                stretches[at].span.1 =
                    stretches[at].span.1.max(span.map_or(Seconds::MIN, |span| span.1));
            }
            (None, Some(span)) => stretches.push(Stretch {
                path: &input.name,
                span,
                requests: outcome.requests,
                is_new: true,
                is_found: true,
            }),
            (None, None) => {}
        }
    }
    let paths: HashSet<&str> = readings.iter().map(|reading| &*reading.input.name).collect();
    let series = |stretch: &Stretch| series(Path::new(stretch.path));
    stretches.sort_by_cached_key(|stretch| (series(stretch), stretch.span));
    let gaps = stretches.windows(2).filter_map(|pair| {
        let [before, after] = pair else { return None };
        let pause = after.span.0 - before.span.1;
        let spacing = (before.span.1 - before.span.0) / before.requests.max(1) as Seconds;
        // Only the live file has no counter or date, and only it can have grown after it was read.
        let was_live = before.path != "-"
            && !before.path.ends_with(|c: char| c.is_ascii_digit())
            && !has_compressed_name(Path::new(before.path));
        let is_lost = !before.is_found
            && (was_live && paths.contains(before.path) || pause > HOUR.max(50 * spacing));
        let is_long = pause > (20 * HOUR).max(200 * spacing) && before.requests >= 200;
        let is_gap = after.is_new
            && !known.is_empty()
            && pause > 0
            && (is_lost || is_long)
            && series(before) == series(after);
        is_gap.then(|| {
            let why = if before.is_found {
                "no log covers it"
            } else {
                "the rest of the log last read there was not found"
            };
            format!(
                "{}: a gap from {} to {}: {why}",
                before.path,
                Time(before.span.1),
                Time(after.span.0)
            )
        })
    });
    gaps.collect()
}
