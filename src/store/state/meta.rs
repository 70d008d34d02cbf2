//! The table `meta`: the settings that the rows depend on.

use rusqlite::{Connection, OptionalExtension};

use crate::url::normalize::Policy;

pub const MASKING: &str = "dropped_parameters";
pub const READING: &str = "split_by_and_timezone";
pub const SUMS: &str = "sums_depend_on";
pub const KEEP_DAYS: &str = "keep_days";

/// The part of a policy that decides which values are lost on the way in.
pub fn masking(policy: &Policy) -> String {
    let sorted = |lists: &[&Vec<String>]| {
        let names = lists.iter().copied().flatten().map(|name| name.to_ascii_lowercase());
        names.collect::<std::collections::BTreeSet<_>>()
    };
    let paths = policy.paths.iter().map(|rule| (&rule.glob, &rule.drop_params, &rule.only_params));
    let dropped = sorted(&[&policy.tracking_params, &policy.session_params, &policy.drop_params]);
    serde_json::json!({"drop": dropped, "keep": sorted(&[&policy.keep_params]), "paths": paths.collect::<Vec<_>>()}).to_string()
}

pub fn get(db: &Connection, name: &str) -> rusqlite::Result<Option<String>> {
    db.query_row("SELECT value FROM meta WHERE name = ?", [name], |row| row.get(0)).optional()
}

pub fn number(db: &Connection, name: &str) -> rusqlite::Result<Option<i64>> {
    Ok(get(db, name)?.and_then(|text| text.parse().ok()))
}

pub fn set(db: &Connection, name: &str, value: &str) -> rusqlite::Result<()> {
    let sql =
        "INSERT INTO meta VALUES (?1, ?2) ON CONFLICT DO UPDATE SET value = ?2 WHERE value != ?2";
    db.execute(sql, [name, value]).map(drop)
}

/// Stores `value`, and returns whether it replaced a different one.
pub fn change(db: &Connection, name: &str, value: &str) -> rusqlite::Result<bool> {
    let has_changed = get(db, name)?.is_some_and(|old| old != value);
    set(db, name, value).map(|()| has_changed)
}
