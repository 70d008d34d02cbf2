//! Adds a tally to the state.

use std::collections::BTreeSet;

use hashbrown::HashMap;
use rusqlite::{Connection, Params, Statement};

use super::checksum::checksum;
use super::columns::{SCHEMES, SUBJECTS, name};
use super::{Fault, block};
use crate::error::fail;
use crate::lists::crawlers::Crawler;
use crate::model::{DAY, Seconds, Window, day};
use crate::store::tally::{
    FormId, Lists, Marks, Origin, PARTITIONS, Piece, Row, Stream, Tally, TextId,
};

/// The ids of this many links are remembered at a time.
const MAX_REMEMBERED: usize = 1 << 19;
/// For a form or a link that is already there.
const OR_RENEW: &str = "ON CONFLICT DO UPDATE SET last = max(last, excluded.last),
    checksum = checksum + max(0, excluded.last - last) RETURNING id, last, checksum";

/// Adds all rows of `tally` to the table `requests`.
pub fn requests(db: &Connection, tally: &Tally) -> Result<(), Fault> {
    // A client's requests come together, and so take little room.
    let order = |row: &Row| (row.time, row.client, row.line);
    each_block(db, tally, Row::day, order, |block| {
        let Block { start, rows, crawlers, data, .. } = block;
        let id = next_id(db, "requests")?;
        let requests: i64 = rows.iter().map(|row| row.hits_with(Marks::TOTAL) as i64).sum();
        let values = (id, start, requests, crawlers, block.checksum(id), data);
        db.prepare_cached("INSERT INTO requests VALUES (?, ?, ?, ?, ?, ?)")?.execute(values)?;
        db.prepare_cached("DELETE FROM sums WHERE start <= ?1 AND until > ?1")?.execute([start])?;
        add_hits(db, *start, rows)
    })
}

/// Adds them to the table `sums`.
pub fn sums(db: &Connection, tally: &Tally, period: Window) -> Result<(), Fault> {
    // A night then reads their forms in the order of the table.
    let order = |row: &Row| (row.form.0, row.time);
    let first_day = |_: &Row| day(period.since);
    each_block(db, tally, first_day, order, |block| {
        let Block { start, of_how_many, crawlers, data, .. } = block;
        let id = next_id(db, "sums")?;
        let values = (id, start, period.until, of_how_many, crawlers, block.checksum(id), data);
        db.prepare_cached("INSERT INTO sums VALUES (?, ?, ?, ?, ?, ?, ?)")?
            .execute(values)
            .map(drop)
    })
}

/// Some rows, with the state's numbers for their forms, links and crawlers.
struct Block {
    start: Seconds,
    /// How many blocks have this start.
    of_how_many: u32,
    rows: Vec<Row>,
    crawlers: String,
    data: Vec<u8>,
}

impl Block {
    fn checksum(&self, id: i64) -> i64 {
        checksum(id, self.start, [self.crawlers.as_bytes(), &self.data])
    }
}

/// Adds the forms and links, and visits the blocks of each day that `day_of` files rows under.
fn each_block<K: Ord>(
    db: &Connection,
    tally: &Tally,
    day_of: impl Fn(&Row) -> i64,
    order: impl Fn(&Row) -> K,
    store: impl Fn(&Block) -> rusqlite::Result<()>,
) -> Result<(), Fault> {
    let mut links = HashMap::new();
    // The latest first, so that a link's first day is also its `last`.
    for (day, pieces) in by_day(db, tally, day_of)?.into_iter().enumerate().rev() {
        let mut rows = 0;
        let blocks = Vec::from_iter(pieces.chunk_by(|before, next| {
            rows += before.length();
            let fits = rows + next.length() <= block::MAX_ROWS;
            rows *= usize::from(fits);
            fits
        }));
        for pieces in &blocks {
            let mut rows = Vec::new();
            for piece in *pieces {
                rows.extend_from_slice(&tally.spill.read(piece)?);
            }
            let (start, of_how_many) = (day as Seconds * DAY, blocks.len() as u32);
            let crawlers = renumber(db, start, &mut rows, &mut links, tally)?;
            rows.sort_unstable_by_key(&order);
            let data = block::pack(&rows).map_err(|it| fail(format!("cannot pack rows: {it}")))?;
            store(&Block { start, of_how_many, rows, crawlers, data })?;
        }
    }
    Ok(())
}

/// Adds the forms. Returns the rows of each day since 1970, with the state's ids for their forms.
fn by_day(
    db: &Connection,
    tally: &Tally,
    day_of: impl Fn(&Row) -> i64,
) -> Result<Vec<Vec<Piece<Row>>>, Fault> {
    let mut days = Lists::new(day(u32::MAX.into()) as usize + 1, tally.piece_size());
    let mut add = db
        .prepare_cached(&format!("INSERT INTO forms VALUES (?, ?, ?, ?, ?, ?, ?, ?) {OR_RENEW}"))?;
    let mut next = next_id(db, "forms")?;
    for partition in 0..PARTITIONS {
        let mut lasts = vec![None; tally.form_count(partition)];
        tally.rows(partition, &Stream::ALL, |row| {
            lasts[row.form.ordinal()] = lasts[row.form.ordinal()].max(Some(day_of(row)));
        })?;
        let mut ids = vec![FormId::default(); lasts.len()];
        for form in tally.names(partition, |head| lasts[head.id.ordinal()].is_some())?.iter() {
            let Some(last) = lasts[form.head.id.ordinal()] else { continue };
            let Origin { label, host, https } = tally.origin(form.head.origin);
            let (subject, scheme) = (name(&SUBJECTS, form.head.subject()), name(&SCHEMES, *https));
            let (url, last) = (form.url(), last * DAY);
            let texts = [subject, url, label, host, scheme];
            let sum = checksum(next, last, texts.map(str::as_bytes));
            let values = (next, subject, label, host, scheme, url, last, sum);
            ids[form.head.id.ordinal()] = FormId(add_named(&mut add, values, &texts, &mut next)?);
        }
        tally.try_rows(partition, &Stream::ALL, |row| {
            let row = Row { form: ids[row.form.ordinal()], ..*row };
            days.push(day_of(&row) as usize, &row, &tally.spill)
        })?;
    }
    Ok(days.finish(&tally.spill)?)
}

fn next_id(db: &Connection, table: &str) -> rusqlite::Result<i64> {
    db.query_row(&format!("SELECT coalesce(max(id), 0) + 1 FROM {table}"), [], |row| row.get(0))
}

/// Adds a form or a link with these `texts`, unless it is there, and returns its id.
fn add_named(
    add: &mut Statement,
    values: impl Params,
    texts: &[&str],
    next: &mut i64,
) -> Result<u32, Fault> {
    let (id, last, sum): (i64, _, i64) = add.query_row(values, |row| row.try_into())?;
    // A damaged index would lead to another URL's row.
    if sum != checksum(id, last, texts.iter().map(|text| text.as_bytes())) {
        return Err(Fault::Contradiction);
    }
    *next += i64::from(id == *next);
    let why = "the state has used up its ids; renew it with `slugwatch merge -o NEW OLD`";
    Ok(u32::try_from(id).map_err(|_| fail(why))?)
}

/// Gives rows the state's ids for their links, and numbers their crawlers. Returns the names of those.
fn renumber(
    db: &Connection,
    start: Seconds,
    rows: &mut [Row],
    links: &mut HashMap<TextId, u32>,
    tally: &Tally,
) -> Result<String, Fault> {
    if links.len() > MAX_REMEMBERED {
        links.clear();
    }
    let mut add =
        db.prepare_cached(&format!("INSERT INTO links VALUES (?, ?, ?, ?) {OR_RENEW}"))?;
    let mut next = next_id(db, "links")?;
    let mut link = |text: TextId| match links.get(&text) {
        _ if text == TextId::NONE => Ok::<_, Fault>(0),
        Some(&id) => Ok(id),
        None => {
            let url = tally.text(text)?;
            let values = (next, &url, start, checksum(next, start, [url.as_bytes()]));
            let id = add_named(&mut add, values, &[&url], &mut next)?;
            Ok(*links.entry(text).or_insert(id))
        }
    };
    let crawlers =
        Vec::from_iter(BTreeSet::from_iter(rows.iter().map(|row| row.crawler.claimed())));
    for row in rows {
        row.referrer = TextId(link(row.referrer)?);
        if row.location() != TextId::NONE {
            row.reply = link(row.location())?;
        }
        let place = Crawler(crawlers.partition_point(|it| *it < row.crawler.claimed()) as u8);
        row.crawler = if row.crawler.is_verified() { place.verified() } else { place };
    }
    Ok(Vec::from_iter(crawlers.iter().map(|crawler| crawler.name())).join(" "))
}

fn add_hits(db: &Connection, start: Seconds, rows: &[Row]) -> rusqlite::Result<()> {
    let mut add = db.prepare_cached(
        "INSERT INTO hits VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET hits = hits + excluded.hits",
    )?;
    let counted = rows.iter().filter(|row| row.is_request());
    let mut hits = Vec::from_iter(counted.map(|row| ((row.form.0, row.status), row.weight)));
    hits.sort_unstable();
    for same in hits.chunk_by(|a, b| a.0 == b.0) {
        let ((form, status), hits) =
            (same[0].0, same.iter().map(|it| i64::from(it.1)).sum::<i64>());
        add.execute((start, form, status, hits))?;
    }
    Ok(())
}
