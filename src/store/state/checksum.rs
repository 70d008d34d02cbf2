//! Finds damage in the tables that hold the requests, which SQLite by itself would not notice.

use rusqlite::{Connection, Row};

/// The first format whose rows have checksums.
const SINCE_VERSION: i32 = 4;

/// A table, with the columns that its checksum covers.
#[derive(Clone, Copy)]
pub struct Checked {
    table: &'static str,
    day: &'static str,
    texts: &'static str,
}

pub const FORMS: Checked =
    Checked { table: "forms", day: "last", texts: "subject, url, label, host, scheme" };
pub const LINKS: Checked = Checked { table: "links", day: "last", texts: "url" };
pub const BLOCKS: Checked = Checked { table: "requests", day: "start", texts: "crawlers, data" };
pub const SUMS: Checked = Checked { table: "sums", ..BLOCKS };

/// Where `select` puts the id, the day and the first of the texts.
const ID: usize = 1;
const DAY: usize = 2;
pub const TEXTS: usize = 3;

/// A CRC-32 of the id and the texts, plus the day. So SQL can move a row's day and its checksum alike.
pub fn checksum<'a>(id: i64, day: i64, texts: impl IntoIterator<Item = &'a [u8]>) -> i64 {
    let mut crc = flate2::Crc::new();
    crc.update(&id.to_be_bytes());
    for text in texts {
        crc.update(text);
        crc.update(b"\n");
    }
    i64::from(crc.sum()).wrapping_add(day)
}

impl Checked {
    pub fn select(self, version: i32) -> String {
        let Checked { table, day, texts } = self;
        let checksum = if version >= SINCE_VERSION { "checksum" } else { "NULL" };
        format!("SELECT {checksum}, id, {day}, {texts} FROM {table}")
    }

    /// Of the rows that meet a condition.
    pub fn is_whole(self, db: &Connection, condition: &str) -> rusqlite::Result<bool> {
        let mut select =
            db.prepare(&format!("{} WHERE {condition}", self.select(SINCE_VERSION)))?;
        let mut rows = select.query_map([], |row| Ok(is_sound(row)))?;
        rows.try_fold(true, |all, is_sound| Ok(all && is_sound?))
    }
}

/// For a row of `Checked::select`.
pub fn is_sound(row: &Row) -> bool {
    let (Ok(stored), Ok(id), Ok(day)) = (row.get::<_, Option<i64>>(0), row.get(ID), row.get(DAY))
    else {
        return false;
    };
    let texts = (TEXTS..row.as_ref().column_count())
        .map(|at| row.get_ref_unwrap(at).as_bytes().unwrap_or_default());
    stored.is_none_or(|stored| stored == checksum(id, day, texts))
}

/// Much quicker than loading the requests, but it cannot say what is lost. A state that is large
/// enough to have sums is looked at in parts, one each day.
pub fn all_are_sound(db: &Connection) -> bool {
    const PARTS: i64 = 32;
    let is_sound = |table: Checked| {
        let sql = format!(
            "SELECT EXISTS (SELECT 1 FROM sums), (SELECT coalesce(max(start), 0) / 86400 FROM hits),
             (SELECT coalesce(max(id), 0) FROM {})", table.table);
        let (is_large, today, last): (bool, i64, i64) =
            db.query_row(&sql, [], |row| row.try_into())?;
        let (size, nth) = (last / PARTS + 1, today % PARTS);
        let part = format!("id BETWEEN {} AND {}", size * nth, size.saturating_mul(nth + 1));
        table.is_whole(db, if is_large { &part } else { "1" })
    };
    [FORMS, LINKS, BLOCKS].into_iter().all(|table| is_sound(table) == Ok(true))
}
