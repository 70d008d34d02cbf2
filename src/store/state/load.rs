//! Reads a state into a tally.

use std::borrow::Cow;
use std::sync::atomic::{AtomicUsize, Ordering};

use hashbrown::HashMap;
use rayon::prelude::*;
use rusqlite::{Connection, ErrorCode};

use super::block::Unpacker;
use super::checksum::{BLOCKS, Checked, FORMS, LINKS, SUMS, TEXTS, is_sound};
use super::columns::{SUBJECTS, crawler, read_origin, text, value};
use super::damage::Damage;
use super::{Fault, VERSION};
use crate::error::Result;
use crate::lists::crawlers::Crawler;
use crate::memory::Use;
use crate::model::{Seconds, Window};
use crate::store::tally::{
    Filter, FormId, HostId, Origin, OriginId, Row, Share, Subject, Tally, TextId,
};
use crate::store::tally::{Marks, Writer, link_text, spelling};
use crate::url::mask::without_secrets;
use crate::url::normalize::escapes::to_text;

/// Formats 1 and 2 cannot tell scripts from browsers, so all their clients are believed.
pub const SUMMED: Marks = Marks(Marks::SUM.0 | Marks::CLOSED.0 | Marks::PROVEN.0);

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
        // A state that is written anew keeps every host and form.
        if self.filter.is_none() {
            let origin = self.writer.origin_id(origin);
            return Ok(Some(Place::Own(origin, self.writer.form(origin, subject, &url)?)));
        }
        let Some(origin) = self.writer.admit(origin) else { return Ok(Some(Place::Others)) };
        let form = self.writer.admit_form(origin, subject, &url, false)?;
        Ok(Some(form.map_or(Place::Others, |form| Place::Own(origin, form))))
    }

    #[inline(always)]
    pub fn push(&mut self, place: Place, row: Row, host: HostId) -> Result<()> {
        match place {
            Place::Own(origin, form) => self.writer.push(origin, Row { form, ..row }, host),
            Place::Others => self.writer.push_other(row),
        }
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
pub enum Place {
    Own(OriginId, FormId),
    /// There was no room for its host, or for another form of its page.
    Others,
}

#[derive(Clone, Copy)]
enum Stored {
    Damaged,
    Unwanted,
    At(Place),
}

#[derive(Clone, Copy)]
struct Block {
    table: Checked,
    id: i64,
    day: Seconds,
}

/// One thread's part of the work. It reads a form or a link when a row first names it, so that a
/// night does not read those of all the days that are summed up.
struct Thread<'a> {
    db: Connection,
    version: i32,
    loader: Loader<'a>,
    /// By id. What is forgotten to make room merely gets a second number.
    forms: HashMap<u32, Stored>,
    links: HashMap<u32, Option<(TextId, HostId)>>,
    /// How many of each it may remember.
    room: usize,
    /// The queries for one form, and for one link.
    selects: [String; 2],
    /// Of the last form.
    origin: Origin,
    damage: Damage,
}

/// Loads all that is sound. Each of `connections`, which must not be empty, reads on its own thread.
pub fn load(
    connections: Vec<Connection>,
    version: i32,
    tally: &Tally,
    filter: Option<&Filter>,
    summed: &[Window],
) -> Result<(Vec<Share>, Damage), Fault> {
    let room = tally.memory().room(Use::StoredUrls) / connections.len();
    let thread = |db| Thread {
        db,
        version,
        loader: Loader::new(tally, filter),
        forms: HashMap::new(),
        links: HashMap::new(),
        room,
        selects: [FORMS, LINKS].map(|table| table.select(version) + " WHERE id = ?"),
        origin: Origin::default().allocated(),
        damage: Damage::default(),
    };
    let mut threads = Vec::from_iter(connections.into_iter().map(thread));
    let (blocks, next) = (threads[0].blocks(summed)?, AtomicUsize::new(0));
    threads.par_iter_mut().with_max_len(1).try_for_each(|thread| {
        let mut unpacker = Unpacker::default();
        while let Some(&block) = blocks.get(next.fetch_add(1, Ordering::Relaxed)) {
            thread.block(block, &mut unpacker)?;
        }
        Ok::<_, Fault>(())
    })?;
    let (mut shares, mut damage) = (Vec::new(), Damage::default());
    for thread in threads {
        shares.push(thread.loader.writer.finish()?);
        damage.merge(thread.damage);
    }
    Ok((shares, damage))
}

/// What `read` makes of the row with this id. `None` if that is missing or damaged.
fn one_row<T>(
    db: &Connection,
    select: &str,
    id: i64,
    read: impl FnOnce(&rusqlite::Row) -> Result<T, Fault>,
) -> Result<Option<T>, Fault> {
    let mut select = db.prepare_cached(select)?;
    match select.query([id])?.next() {
        Ok(row) => row.filter(|row| is_sound(row)).map(read).transpose(),
        Err(error) if error.sqlite_error_code() == Some(ErrorCode::DatabaseCorrupt) => Ok(None),
        Err(error) => Err(error.into()),
    }
}

impl Thread<'_> {
    /// The blocks that are wanted.
    fn blocks(&mut self, summed: &[Window]) -> Result<Vec<Block>, Fault> {
        /// Far more rows than one page of the file has.
        const MAX_TRIES: usize = 100_000;
        let (mut blocks, window, mut next) = (Vec::new(), self.loader.window(), 0);
        let mut select = self.db.prepare("SELECT id, start FROM requests WHERE id >= ?")?;
        // Where the file itself is damaged, this goes on after the place.
        for _ in 0..MAX_TRIES {
            let rows = select
                .query_map([next], |row| Ok((row.get(0)?, row.get(1).unwrap_or(window.since))))?;
            let read = rows.into_iter().try_for_each(|row: rusqlite::Result<(i64, Seconds)>| {
                let (id, day) = row?;
                if window.overlaps(day, day) && !summed.iter().any(|it| it.overlaps(day, day)) {
                    blocks.push(Block { table: BLOCKS, id, day });
                }
                next = id.saturating_add(1).max(next);
                Ok::<_, rusqlite::Error>(())
            });
            match read {
                Ok(()) => break,
                Err(error) if error.sqlite_error_code() == Some(ErrorCode::DatabaseCorrupt) => {
                    self.damage.add(None);
                    next = next.saturating_add(1);
                }
                Err(error) => return Err(error.into()),
            }
        }
        for &Window { since: day, until } in summed {
            let mut select =
                self.db.prepare_cached("SELECT id FROM sums WHERE start = ? AND until = ?")?;
            for id in select.query_map([day, until], |row| row.get(0))? {
                blocks.push(Block { table: SUMS, id: id?, day });
            }
        }
        Ok(blocks)
    }

    fn block(
        &mut self,
        Block { table, id, day }: Block,
        unpacker: &mut Unpacker,
    ) -> Result<(), Fault> {
        let crawlers =
            one_row(&self.db, &(table.select(self.version) + " WHERE id = ?"), id, |row| {
                let is_unpacked =
                    row.get_ref(TEXTS + 1)?.as_blob().is_ok_and(|data| unpacker.unpack(data));
                let crawlers = is_unpacked.then(|| text(row, TEXTS)).transpose()?;
                crawlers
                    .map(|names| names.split(' ').map(crawler).collect::<Result<Vec<_>, _>>())
                    .transpose()
            })?;
        let mut is_whole = false;
        if let Some(crawlers) = crawlers.flatten() {
            is_whole = true;
            unpacker.try_for_each(|row| {
                self.add(row, &crawlers).map(|is_sound| is_whole &= is_sound)
            })?;
        }
        (!is_whole).then(|| self.damage.add(Some(day)));
        Ok(())
    }

    /// Returns whether all that the row refers to is there. It is added unless its form is not.
    #[inline(always)]
    fn add(&mut self, mut row: Row, crawlers: &[Crawler]) -> Result<bool, Fault> {
        let place = match self.form(row.form.0)? {
            Stored::At(place) => place,
            Stored::Unwanted => return Ok(true),
            Stored::Damaged => return Ok(false),
        };
        let Some(crawler) = crawlers.get(usize::from(row.crawler.claimed().0)) else {
            return Ok(false);
        };
        row.crawler = if row.crawler.is_verified() { crawler.verified() } else { *crawler };
        // Format 3 has the sums of earlier formats, with no other mark.
        if self.version < VERSION && row.marks.has(Marks::SUM) {
            row.marks = row.marks | SUMMED;
        }
        let (referrer, location) = (self.link(row.referrer)?, self.link(row.location())?);
        if row.answer().is_redirect() {
            row.reply = location.unwrap_or_default().0.0;
        }
        let (text, host) = referrer.unwrap_or_default();
        self.loader.push(place, Row { referrer: text, ..row }, host)?;
        Ok(referrer.is_some() && location.is_some())
    }

    #[inline(always)]
    fn form(&mut self, id: u32) -> Result<Stored, Fault> {
        self.forms.get(&id).copied().map_or_else(|| self.read_form(id), Ok)
    }

    #[inline(never)]
    fn read_form(&mut self, id: u32) -> Result<Stored, Fault> {
        let form = one_row(&self.db, &self.selects[0], id.into(), |row| {
            read_origin(row, TEXTS + 2, &mut self.origin)?;
            let subject = value(&SUBJECTS, row, TEXTS)?;
            let place = self.loader.form(&self.origin, subject, text(row, TEXTS + 1)?)?;
            Ok(place.map_or(Stored::Unwanted, Stored::At))
        })?;
        Ok(match form.unwrap_or(Stored::Damaged) {
            // Its host may yet turn out to be busy, and get a number of its own.
            form @ Stored::At(Place::Others) => form,
            form => remember(&mut self.forms, self.room, id, form),
        })
    }

    /// `None` if it is damaged.
    #[inline(always)]
    fn link(&mut self, id: TextId) -> Result<Option<(TextId, HostId)>, Fault> {
        match id {
            TextId::NONE => Ok(Some(Default::default())),
            _ => self.links.get(&id.0).copied().map_or_else(|| self.read_link(id.0), Ok),
        }
    }

    #[inline(never)]
    fn read_link(&mut self, id: u32) -> Result<Option<(TextId, HostId)>, Fault> {
        let link = one_row(&self.db, &self.selects[1], id.into(), |row| {
            Ok(self.loader.link(text(row, TEXTS)?)?)
        })?;
        Ok(remember(&mut self.links, self.room, id, link))
    }
}

fn remember<T: Copy>(known: &mut HashMap<u32, T>, room: usize, id: u32, value: T) -> T {
    if known.len() >= room {
        known.clear();
    }
    *known.entry(id).or_insert(value)
}
