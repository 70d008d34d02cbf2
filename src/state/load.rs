//! Reads a state into a tally.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use hashbrown::HashMap;
use rayon::prelude::*;
use rusqlite::Connection;

use super::Fault;
use super::block::Unpacker;
use super::columns::{SUBJECTS, crawler, read_origin, text, value};
use crate::agent::Crawler;
use crate::error::{Result, fail};
use crate::model::Window;
use crate::simd::prefetch;
use crate::tally::{Filter, FormId, HostId, Origin, OriginId, Row, Share, Subject, Tally, TextId};
use crate::tally::{Writer, link_text, spelling};

/// The requests are read once for each batch of forms. A form takes a tenth of this.
const MEMORY_A_FORM: usize = 128;
/// A link takes a quarter of this.
const MEMORY_A_LINK: usize = 96;
/// A thread takes this many at a time, so that all threads end together.
const FORMS_A_TURN: usize = 1 << 14;
const BLOCKS_A_TURN: usize = 4;

/// Names what a state holds, for one thread's part of a tally.
pub struct Loader<'a> {
    pub writer: Writer<'a>,
    tally: &'a Tally,
    /// Without one, all is taken as it is. With one, today's policy applies too.
    filter: Option<&'a Filter>,
    room: Vec<u8>,
}

impl<'a> Loader<'a> {
    pub fn new(tally: &'a Tally, filter: Option<&'a Filter>) -> Loader<'a> {
        Loader { writer: Writer::new(tally), tally, filter, room: Vec::new() }
    }

    pub fn window(&self) -> Window {
        self.filter.map(|filter| filter.window).unwrap_or_default()
    }

    /// `None` if it is of a site that is not wanted.
    pub fn form(&mut self, origin: &Origin, subject: Subject, url: &str) -> Result<Option<Place>> {
        let (rules, url) = (self.tally.rules(), url.as_bytes());
        let url = match self.filter {
            Some(filter) if !filter.admits(origin, rules) => return Ok(None),
            Some(filter) => spelling(url, filter.assets, rules, &mut self.room),
            None => url,
        };
        let origin = self.writer.origin_id(origin);
        Ok(Some(Place { origin, form: self.writer.form(origin, subject, url, false)? }))
    }

    pub fn link(&mut self, url: &str) -> Result<(TextId, HostId)> {
        let text = match self.filter {
            Some(_) => link_text(url.as_bytes(), self.tally.rules(), &mut self.room),
            None => url.into(),
        };
        Ok((self.writer.text(&text)?, self.writer.host(url.as_bytes())))
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Place {
    pub origin: OriginId,
    pub form: FormId,
}

#[derive(Clone, Copy)]
enum Stored {
    Missing,
    Unwanted,
    At(Place),
}

/// The forms with some ids, and all links.
struct Batch<'a> {
    ids: Range<i64>,
    forms: &'a [Stored],
    links: &'a HashMap<u32, (TextId, HostId)>,
}

/// Each of `connections`, which must not be empty, reads on its own thread.
pub fn load(
    connections: Vec<Connection>,
    tally: &Tally,
    filter: Option<&Filter>,
) -> Result<Vec<Share>, Fault> {
    let mut threads =
        Vec::from_iter(connections.into_iter().map(|db| (db, Loader::new(tally, filter))));
    let (db, loader) = &mut threads[0];
    let (links, window) = (links(db, loader)?, loader.window());
    let mut select = db.prepare("SELECT id FROM requests WHERE start >= ? AND start < ?")?;
    let blocks = select.query_map([window.since, window.until], |row| row.get(0))?;
    let blocks: Vec<i64> = blocks.collect::<Result<_, _>>()?;
    drop(select);
    let mut start = 0;
    while start <= u32::MAX.into() {
        let limit = start + (tally.memory() / MEMORY_A_FORM) as i64;
        let sql = "SELECT (SELECT max(id) FROM forms WHERE id < ?1), (SELECT min(id) FROM forms WHERE id >= ?1)";
        let (last, next): (Option<i64>, Option<i64>) =
            threads[0].0.query_row(sql, [limit], |row| Ok((row.get(0)?, row.get(1)?)))?;
        let mut forms = vec![Stored::Missing; (last.unwrap_or(0) + 1 - start).max(1) as usize];
        let parts = forms.chunks_mut(FORMS_A_TURN).zip((start..).step_by(FORMS_A_TURN));
        in_parallel(&mut threads, parts, |db, loader, (part, first)| {
            read_forms(db, loader, first, part)
        })?;
        let batch = Batch { ids: start..next.unwrap_or(i64::MAX), forms: &forms, links: &links };
        in_parallel(&mut threads, blocks.chunks(BLOCKS_A_TURN), |db, loader, ids| {
            let mut unpacker = Unpacker::default();
            ids.iter().try_for_each(|&id| batch.read(db, id, &mut unpacker, &mut loader.writer))
        })?;
        start = batch.ids.end;
    }
    threads.into_iter().map(|(_, loader)| Ok(loader.writer.finish()?)).collect()
}

fn in_parallel<T: Send>(
    threads: &mut [(Connection, Loader)],
    parts: impl Iterator<Item = T> + Send,
    work: impl Fn(&Connection, &mut Loader, T) -> Result<(), Fault> + Sync,
) -> Result<(), Fault> {
    let parts = Mutex::new(parts);
    let next = || parts.lock().unwrap_or_else(PoisonError::into_inner).next();
    threads.par_iter_mut().with_max_len(1).try_for_each(|(db, loader)| {
        std::iter::from_fn(next).try_for_each(|part| work(db, loader, part))
    })
}

fn links(db: &Connection, loader: &mut Loader) -> Result<HashMap<u32, (TextId, HostId)>, Fault> {
    let mut select = db.prepare("SELECT id, url FROM links WHERE last >= ?")?;
    let (mut rows, mut links) = (select.query([loader.window().since])?, HashMap::new());
    links.insert(0, (TextId::NONE, loader.writer.host(b"")));
    while let Some(row) = rows.next()? {
        links.insert(row.get(0)?, loader.link(text(row, 1)?)?);
        if links.len() > loader.tally.memory() / MEMORY_A_LINK {
            let count: u32 = db.query_row("SELECT count(*) FROM links", [], |row| row.get(0))?;
            let needed = (count as usize * MEMORY_A_LINK).div_ceil(1 << 20) + 1;
            return Err(
                fail(format!("the state's referrers need a --max-memory of {needed}MiB")).into()
            );
        }
    }
    Ok(links)
}

/// `forms` has a place for each id from `first` on.
fn read_forms(
    db: &Connection,
    loader: &mut Loader,
    first: i64,
    forms: &mut [Stored],
) -> Result<(), Fault> {
    let mut select = db.prepare(
        "SELECT id, subject, url, label, host, scheme FROM forms WHERE id >= ? AND id < ? AND last >= ?",
    )?;
    let mut rows = select.query([first, first + forms.len() as i64, loader.window().since])?;
    let mut origin = Origin::default();
    while let Some(row) = rows.next()? {
        read_origin(row, 3, &mut origin)?;
        let place = loader.form(&origin, value(&SUBJECTS, row, 1)?, text(row, 2)?)?;
        let stored =
            usize::try_from(row.get::<_, i64>(0)? - first).ok().and_then(|at| forms.get_mut(at));
        *stored.ok_or(Fault::Contradiction)? = place.map_or(Stored::Unwanted, Stored::At);
    }
    Ok(())
}

impl Batch<'_> {
    fn read(
        &self,
        db: &Connection,
        id: i64,
        unpacker: &mut Unpacker,
        writer: &mut Writer,
    ) -> Result<(), Fault> {
        let mut select = db.prepare_cached("SELECT crawlers, data FROM requests WHERE id = ?")?;
        let mut rows = select.query([id])?;
        let stored = rows.next()?.ok_or(Fault::Contradiction)?;
        let crawlers = text(stored, 0)?.split(' ').map(crawler).collect::<Result<Vec<_>, _>>()?;
        let block = stored.get_ref(1)?.as_blob().ok().and_then(|data| unpacker.unpack(data));
        block.ok_or(Fault::Contradiction)?.try_for_each(|rows| {
            rows.iter().filter_map(|row| self.stored(row)).for_each(prefetch);
            rows.iter().try_for_each(|row| self.add(*row, &crawlers, writer))
        })
    }

    #[inline(always)]
    fn stored(&self, row: &Row) -> Option<&Stored> {
        self.forms.get(i64::from(row.form.0).wrapping_sub(self.ids.start) as usize)
    }

    #[inline(always)]
    fn add(&self, mut row: Row, crawlers: &[Crawler], writer: &mut Writer) -> Result<(), Fault> {
        let place = match self.stored(&row) {
            Some(Stored::At(place)) => place,
            Some(Stored::Unwanted) => return Ok(()),
            _ if self.ids.contains(&row.form.0.into()) => return Err(Fault::Contradiction),
            _ => return Ok(()),
        };
        let link = |id: TextId| self.links.get(&id.0).copied();
        let crawler = crawlers.get(usize::from(row.crawler.claimed().0));
        let (Some(crawler), Some((referrer, host))) = (crawler, link(row.referrer)) else {
            return Err(Fault::Contradiction);
        };
        row.crawler = if row.crawler.is_verified() { crawler.verified() } else { *crawler };
        if row.location() != TextId::NONE {
            row.reply = link(row.location()).ok_or(Fault::Contradiction)?.0.0;
        }
        Ok(writer.push(place.origin, Row { form: place.form, referrer, ..row }, host)?)
    }
}
