//! Gives each text its number. The work on a text is done only when a worker first meets it.

use super::Tally;
use super::dictionary::{Dictionary, Key};
use super::forms::{Subject, spelling};
use super::hosts::{HostId, OriginId};
use super::referrers;
use super::row::{Answers, FormId, Marks, Row};
use super::texts::{TextId, link_text};
use super::writer::Writer;
use crate::error::Result;
use crate::lists::crawlers::Crawler;
use crate::memory::Use;
use crate::simd;
use crate::url::normalize::Rules;

/// The kinds of text in the dictionary are the subjects, and this.
const LINK: u32 = 3;

/// A row that still lacks the numbers of its texts.
pub struct Pending {
    pub row: Row,
    pub origin: OriginId,
    pub subject: Subject,
    /// Of its target and its referrer.
    pub keys: [Key; 2],
    /// Those two, and its location.
    pub texts: [Place; 3],
}

/// Where a text lies: in its chunk, or past the end of that in the copies.
#[derive(Clone, Copy)]
pub struct Place {
    start: u32,
    length: u32,
}

/// The few texts of a batch that had to be rewritten, and so are not in their chunk.
#[derive(Default)]
pub struct Copies(Vec<u8>);

impl Copies {
    #[inline(always)]
    pub fn place(&mut self, text: &[u8], chunk: &[u8]) -> Place {
        let mut start = text.as_ptr().addr().wrapping_sub(chunk.as_ptr().addr());
        if (start >= chunk.len()) & !text.is_empty() {
            start = chunk.len() + self.0.len();
            self.0.extend_from_slice(text);
        }
        Place { start: start as u32, length: text.len() as u32 }
    }

    pub fn text<'t>(&'t self, Place { start, length }: Place, chunk: &'t [u8]) -> &'t [u8] {
        match (start as usize).checked_sub(chunk.len()) {
            _ if length == 0 => b"",
            None => &chunk[start as usize..][..length as usize],
            Some(start) => &self.0[start..][..length as usize],
        }
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }
}

/// All that is known of a referrer or a location.
#[derive(Clone, Copy, Default)]
struct KnownLink {
    text: TextId,
    host: HostId,
    /// For a page, and for a static file.
    marks: [Marks; 2],
}

pub struct Lookup<'a> {
    pub writer: Writer<'a>,
    pub rules: &'a Rules,
    assets: bool,
    /// A form's id, or a link's place in `links`.
    dictionary: Dictionary,
    links: Vec<KnownLink>,
    room: Vec<u8>,
}

impl<'a> Lookup<'a> {
    pub fn new(tally: &'a Tally, assets: bool) -> Lookup<'a> {
        let dictionary = Dictionary::new(tally.worker_memory.room(Use::DictionaryBytes));
        let (writer, rules) = (Writer::new(tally), &tally.rules);
        Lookup { writer, rules, assets, dictionary, links: Vec::new(), room: Vec::new() }
    }

    /// The keys of a target and a referrer. It starts to bring their slots into the cache.
    #[inline(always)]
    pub fn approach(&self, origin: OriginId, subject: Subject, texts: [&[u8]; 2]) -> [Key; 2] {
        let keys = [
            self.dictionary.key(kind(origin, subject as u32), texts[0]),
            self.dictionary.key(kind(origin, LINK), texts[1]),
        ];
        keys.into_iter().for_each(|key| self.dictionary.approach(key));
        keys
    }

    /// To be called after each batch. A text that is forgotten merely gets a second number.
    pub fn make_room(&mut self) {
        if self.dictionary.is_full() {
            self.dictionary.clear();
            self.links.clear();
        }
    }

    #[inline(always)]
    pub fn push<'t>(&mut self, pending: &Pending, text: impl Fn(Place) -> &'t [u8]) -> Result<()> {
        let Pending { mut row, origin, keys, texts: [target, referrer, location], .. } = *pending;
        row.form = match self.dictionary.get(keys[0]) {
            Some(id) => FormId(id),
            None if let Some(form) = self.new_form(pending, text(target))? => form,
            None => return self.writer.push_other(row),
        };
        let from = self.link(keys[1], origin, || text(referrer))?;
        let marks = from.marks[usize::from(row.form.is_file())];
        // Crawlers load files too, and show nothing by that.
        let unproven = Marks::LOADED.when(row.crawler != Crawler::NONE);
        (row.referrer, row.marks) = (from.text, row.marks | marks.without(unproven));
        if location.length > 0 {
            let key = self.dictionary.key(kind(origin, LINK), text(location));
            row.reply = self.link(key, origin, || text(location))?.text.0;
        }
        self.writer.push(origin, row, from.host)
    }

    #[inline(never)]
    fn new_form(&mut self, pending: &Pending, sent: &[u8]) -> Result<Option<FormId>> {
        let Pending { row, origin, subject, keys: [key, _], .. } = *pending;
        let is_down = Answers::of(row.status) == Answers::DOWN;
        let url = &*spelling(sent, self.assets, self.rules, &mut self.room);
        if simd::equal(url, sent) {
            let id = self.writer.admit_form(origin, subject, url, is_down)?;
            return Ok(id.inspect(|id| self.dictionary.insert(key, id.0)));
        }
        let masked = self.dictionary.key(kind(origin, subject as u32), url);
        let known = self.dictionary.get(masked).map(FormId);
        let new = || self.writer.admit_form(origin, subject, url, is_down);
        let Some(id) = known.map_or_else(new, |id| Ok(Some(id)))? else { return Ok(None) };
        // A session's id never comes again, but the version of a file does.
        known.is_none().then(|| self.dictionary.insert(masked, id.0));
        id.is_file().then(|| self.dictionary.insert(key, id.0));
        Ok(Some(id))
    }

    #[inline(always)]
    fn link<'t>(
        &mut self,
        key: Key,
        origin: OriginId,
        url: impl Fn() -> &'t [u8],
    ) -> Result<KnownLink> {
        match self.dictionary.get(key) {
            Some(at) => Ok(self.links[at as usize]),
            None => self.new_link(key, origin, url()),
        }
    }

    #[inline(never)]
    fn new_link(&mut self, key: Key, origin: OriginId, sent: &[u8]) -> Result<KnownLink> {
        let text = link_text(sent, self.rules, &mut self.room);
        let masked = self.dictionary.key(kind(origin, LINK), text.as_bytes());
        let mut at = self.links.len() as u32;
        if let Some(known) = self.dictionary.get(masked) {
            at = known;
        } else {
            let url = text.as_bytes();
            let id = self.writer.text(&text)?;
            let mut marks = referrers::marks(url, &self.writer.origin(origin).host, self.rules);
            if id == TextId::NONE {
                marks = marks.map(|it| it.without(Marks::NAMES_HOST | Marks::LOADED));
            }
            let host = if marks[1].has(Marks::NAMES_HOST) { self.writer.host(url) } else { 0 };
            self.links.push(KnownLink { text: id, host, marks });
            self.dictionary.insert(masked, at);
        }
        (masked != key).then(|| self.dictionary.insert(key, at));
        Ok(self.links[at as usize])
    }
}

#[inline(always)]
fn kind(origin: OriginId, kind: u32) -> u32 {
    origin << 2 | kind
}
