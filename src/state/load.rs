//! Reads a state into a tally.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;
use rusqlite::{Connection, ErrorCode};

use super::Fault;
use super::block::Unpacker;
use super::checksum::{BLOCKS, DAY, FORMS, ID, LINKS, TEXTS, is_sound};
use super::columns::{SUBJECTS, crawler, read_origin, text, value};
use super::damage::Damage;
use crate::agent::Crawler;
use crate::error::Result;
use crate::mask::without_secrets;
use crate::memory::Use;
use crate::model::{Seconds, Window};
use crate::normalize::escapes::to_text;
use crate::simd::prefetch;
use crate::tally::{Filter, FormId, HostId, Origin, OriginId, Row, Share, Subject, Tally, TextId};
use crate::tally::{Marks, Writer, link_text, spelling};

/// A thread takes this many at a time, so that all threads end together.
const FORMS_A_TURN: usize = 1 << 14;
const BLOCKS_A_TURN: usize = 4;

/// Names what a state holds, for one thread's part of a tally.
pub struct Loader<'a> {
    pub writer: Writer<'a>,
    tally: &'a Tally,
    /// Without one, only secrets are masked. With one, today's policy applies too.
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
            None => without_secrets(url).map_or(url.into(), Cow::from),
        };
        // A state that is written anew keeps every host.
        let own = match self.filter {
            Some(_) => self.writer.admit(origin),
            None => Some(self.writer.origin_id(origin)),
        };
        Ok(Some(match own {
            Some(origin) => Place {
                origin,
                form: self.writer.form(origin, subject, &url, false)?,
                is_judged: true,
            },
            None => {
                let origin = self.writer.origin_id(&Origin::others());
                Place {
                    origin,
                    form: self.writer.form(origin, Subject::Other, b"", false)?,
                    is_judged: false,
                }
            }
        }))
    }

    #[inline(always)]
    pub fn push(&mut self, place: Place, mut row: Row, host: HostId) -> Result<()> {
        if !place.is_judged {
            row.marks = Marks::TOTAL.when(row.marks.has(Marks::TOTAL));
        }
        self.writer.push(place.origin, Row { form: place.form, ..row }, host)
    }

    pub fn link(&mut self, url: &str) -> Result<(TextId, HostId)> {
        let text = match self.filter {
            Some(_) => link_text(url.as_bytes(), self.tally.rules(), &mut self.room),
            None => without_secrets(url.as_bytes()).map_or(url.into(), |it| to_text(&it).into()),
        };
        Ok((self.writer.text(&text)?, self.writer.host(text.as_bytes())))
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Place {
    origin: OriginId,
    form: FormId,
    /// Otherwise there was no room for its host, and it counts only in the totals.
    is_judged: bool,
}

#[derive(Clone, Copy)]
enum Stored {
    Missing,
    Unwanted,
    At(Place),
}

/// The forms with some ids. The requests are read once for each batch.
struct Batch<'a> {
    ids: Range<i64>,
    forms: &'a [Stored],
}

/// One thread's part of the work.
struct Thread<'a> {
    db: Connection,
    version: i32,
    loader: Loader<'a>,
    /// The links that it has met lately, each in the place that the low bits of its id name.
    links: Vec<KnownLink>,
    damage: Damage,
}

#[derive(Clone, Copy)]
struct KnownLink {
    id: u32,
    text: TextId,
    host: HostId,
}

/// Loads all that is sound. Each of `connections`, which must not be empty, reads on its own thread.
pub fn load(
    connections: Vec<Connection>,
    version: i32,
    tally: &Tally,
    filter: Option<&Filter>,
) -> Result<(Vec<Share>, Damage), Fault> {
    let links = (tally.memory().room(Use::StoredLinks) / connections.len()).next_power_of_two();
    let thread = |db| {
        let mut loader = Loader::new(tally, filter);
        let none = KnownLink { id: 0, text: TextId::NONE, host: loader.writer.host(b"") };
        Thread { db, version, loader, links: vec![none; links], damage: Damage::default() }
    };
    let mut threads = Vec::from_iter(connections.into_iter().map(thread));
    let blocks = threads[0].blocks()?;
    let mut start = 0;
    while start <= u32::MAX.into() {
        let limit = start + tally.memory().room(Use::StoredForms) as i64;
        let sql = "SELECT (SELECT max(id) FROM forms WHERE id < ?1), (SELECT min(id) FROM forms WHERE id >= ?1)";
        let (last, next): (Option<i64>, Option<i64>) =
            threads[0].db.query_row(sql, [limit], |row| Ok((row.get(0)?, row.get(1)?)))?;
        let end = last.unwrap_or(0).clamp(start, limit) + 1;
        let mut forms = vec![Stored::Missing; (end - start) as usize];
        let parts = forms.chunks_mut(FORMS_A_TURN).zip((start..).step_by(FORMS_A_TURN));
        in_parallel(&mut threads, parts, |thread, (part, first)| thread.forms(first, part))?;
        let ids = start..next.unwrap_or(i64::MAX).max(limit);
        let batch = Batch { ids, forms: &forms };
        in_parallel(&mut threads, blocks.chunks(BLOCKS_A_TURN), |thread, blocks| {
            let mut unpacker = Unpacker::default();
            blocks.iter().try_for_each(|&block| thread.block(block, &batch, &mut unpacker))
        })?;
        start = batch.ids.end;
    }
    let (mut shares, mut damage) = (Vec::new(), Damage::default());
    for thread in threads {
        shares.push(thread.loader.writer.finish()?);
        damage.merge(thread.damage);
    }
    Ok((shares, damage))
}

fn in_parallel<T: Send>(
    threads: &mut [Thread],
    parts: impl Iterator<Item = T> + Send,
    work: impl Fn(&mut Thread, T) -> Result<(), Fault> + Sync,
) -> Result<(), Fault> {
    let parts = Mutex::new(parts);
    let next = || parts.lock().unwrap_or_else(PoisonError::into_inner).next();
    (threads.par_iter_mut().with_max_len(1))
        .try_for_each(|thread| std::iter::from_fn(next).try_for_each(|part| work(thread, part)))
}

/// Visits the rows that have these ids, in order. Where the file itself is damaged it goes on
/// after the place, and returns that it had to.
fn each_row(
    db: &Connection,
    select: &str,
    mut ids: Range<i64>,
    mut visit: impl FnMut(&rusqlite::Row) -> Result<(), Fault>,
) -> Result<bool, Fault> {
    /// Far more rows than one page of the file has.
    const MAX_TRIES: usize = 100_000;
    let mut select = db.prepare_cached(&format!("{select} WHERE id >= ? AND id < ?"))?;
    for tries in 0..MAX_TRIES {
        let mut rows = select.query([ids.start, ids.end])?;
        let error = loop {
            match rows.next() {
                Ok(Some(row)) => {
                    visit(row)?;
                    ids.start = row.get::<_, i64>(ID)?.saturating_add(1).max(ids.start);
                }
                Ok(None) => return Ok(tries > 0),
                Err(error) => break error,
            }
        };
        if error.sqlite_error_code() != Some(ErrorCode::DatabaseCorrupt) {
            return Err(error.into());
        }
        ids.start = ids.start.saturating_add(1);
    }
    Ok(true)
}

impl Thread<'_> {
    /// `forms` has a place for each id from `first` on.
    fn forms(&mut self, first: i64, forms: &mut [Stored]) -> Result<(), Fault> {
        let Thread { db, version, loader, damage, .. } = self;
        let (ids, mut origin) = (first..first + forms.len() as i64, Origin::default());
        let has_skipped = each_row(db, &FORMS.select(*version), ids, |row| {
            if !is_sound(row) {
                damage.add(None);
            } else if row.get::<_, Seconds>(DAY)? >= loader.window().since {
                read_origin(row, TEXTS + 2, &mut origin)?;
                let subject = value(&SUBJECTS, row, TEXTS)?;
                let place = loader.form(&origin, subject, text(row, TEXTS + 1)?)?;
                let at = usize::try_from(row.get::<_, i64>(ID)? - first).ok();
                let stored = at.and_then(|at| forms.get_mut(at)).ok_or(Fault::Contradiction)?;
                *stored = place.map_or(Stored::Unwanted, Stored::At);
            }
            Ok(())
        })?;
        has_skipped.then(|| damage.add(None));
        Ok(())
    }

    /// `None` if it is missing or damaged.
    #[inline(always)]
    fn link(&mut self, id: TextId) -> Result<Option<KnownLink>, Fault> {
        let at = id.0 as usize & (self.links.len() - 1);
        match self.links[at] {
            known if known.id == id.0 => Ok(Some(known)),
            _ => Ok(self.read_link(id.0)?.inspect(|&link| self.links[at] = link)),
        }
    }

    #[inline(never)]
    fn read_link(&mut self, id: u32) -> Result<Option<KnownLink>, Fault> {
        let mut found = (id == 0).then(|| self.loader.link("")).transpose()?;
        each_row(&self.db, &LINKS.select(self.version), id.into()..i64::from(id) + 1, |row| {
            if is_sound(row) {
                found = Some(self.loader.link(text(row, TEXTS)?)?);
            }
            Ok(())
        })?;
        Ok(found.map(|(text, host)| KnownLink { id, text, host }))
    }

    /// The id and the day of each block that is wanted.
    fn blocks(&mut self) -> Result<Vec<(i64, Seconds)>, Fault> {
        let (mut blocks, window) = (Vec::new(), self.loader.window());
        let select = "SELECT NULL, id, start FROM requests";
        let has_skipped = each_row(&self.db, select, 0..i64::MAX, |row| {
            let day = row.get(DAY).unwrap_or(window.since);
            blocks.extend(window.overlaps(day, day).then_some((row.get(ID)?, day)));
            Ok(())
        })?;
        has_skipped.then(|| self.damage.add(None));
        Ok(blocks)
    }

    fn block(
        &mut self,
        (id, day): (i64, Seconds),
        batch: &Batch,
        unpacker: &mut Unpacker,
    ) -> Result<(), Fault> {
        let mut found = None;
        each_row(&self.db, &BLOCKS.select(self.version), id..id.saturating_add(1), |stored| {
            let data = stored.get_ref(TEXTS + 1)?.as_blob().ok().filter(|_| is_sound(stored));
            if data.is_some_and(|data| unpacker.unpack(data)) {
                let crawlers = text(stored, TEXTS)?.split(' ').map(crawler);
                found = Some(crawlers.collect::<Result<Vec<_>, _>>()?);
            }
            Ok(())
        })?;
        let mut is_whole = found.is_some();
        if let Some(crawlers) = found {
            unpacker.try_for_each(|rows| {
                rows.iter().filter_map(|row| batch.stored(row)).for_each(prefetch);
                for row in rows {
                    is_whole &= self.add(*row, &crawlers, batch)?;
                }
                Ok::<_, Fault>(())
            })?;
        }
        (!is_whole).then(|| self.damage.add(Some(day)));
        Ok(())
    }

    /// Returns whether all that the row refers to is there. It is added unless its form is not.
    #[inline(always)]
    fn add(&mut self, mut row: Row, crawlers: &[Crawler], batch: &Batch) -> Result<bool, Fault> {
        let place = match batch.stored(&row) {
            Some(Stored::At(place)) => *place,
            Some(Stored::Unwanted) => return Ok(true),
            _ => return Ok(!batch.ids.contains(&row.form.0.into())),
        };
        let Some(crawler) = crawlers.get(usize::from(row.crawler.claimed().0)) else {
            return Ok(false);
        };
        row.crawler = if row.crawler.is_verified() { crawler.verified() } else { *crawler };
        let referrer = self.link(row.referrer)?;
        let mut is_whole = referrer.is_some();
        if row.location() != TextId::NONE {
            let location = self.link(row.location())?;
            is_whole &= location.is_some();
            row.reply = location.map_or(0, |link| link.text.0);
        }
        row.referrer = referrer.map_or(TextId::NONE, |link| link.text);
        self.loader.push(place, row, referrer.map_or(0, |link| link.host))?;
        Ok(is_whole)
    }
}

impl Batch<'_> {
    #[inline(always)]
    fn stored(&self, row: &Row) -> Option<&Stored> {
        self.forms.get(i64::from(row.form.0).wrapping_sub(self.ids.start) as usize)
    }
}
