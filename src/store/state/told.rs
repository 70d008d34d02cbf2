//! The table `told`: which findings `--new-only` has printed.

use hashbrown::HashMap;
use rusqlite::{Connection, params};

use super::State;
use crate::error::Result;

pub fn read(db: &Connection) -> rusqlite::Result<HashMap<String, u64>> {
    db.prepare("SELECT id, severity FROM told")?
        .query_map([], |row| Ok((row.get(0)?, row.get::<_, i64>(1)? as u64)))?
        .collect()
}

pub fn put(db: &Connection, id: &str, severity: u64) -> rusqlite::Result<()> {
    let sql =
        "INSERT INTO told VALUES (?1, ?2) ON CONFLICT DO UPDATE SET severity = max(severity, ?2)";
    db.prepare_cached(sql)?.execute(params![id, severity as i64]).map(drop)
}

impl State {
    /// The severity at which each id was told.
    pub fn told(&self) -> Result<HashMap<String, u64>> {
        self.checked(read(&self.db))
    }

    pub fn change_told(&self, forgotten: &[String], told: &[(String, u64)]) -> Result<()> {
        self.transaction(|db| {
            for id in forgotten {
                db.prepare_cached("DELETE FROM told WHERE id = ?")?.execute([id])?;
            }
            Ok(told.iter().try_for_each(|(id, severity)| put(db, id, *severity))?)
        })
    }
}
