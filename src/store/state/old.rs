//! Reads a state of format 1 or 2, which has counts by day or hour, and samples of clients and links.
//!
//! Each count becomes a few rows with weights, which give the same count again.

use hashbrown::HashMap;
use rusqlite::Connection;

use super::Fault;
use super::columns::{crawler, read_origin, text, value};
use super::load::{Loader, Place, SUMMED};
use crate::model::{DAY, Seconds};
use crate::store::tally::{
    Client, HostId, Marks, Origin, Row, Subject, TextId, old_hash, without_www,
};
use crate::url::normalize::parts::host_of;

/// What is counted, with the marks of its rows. The last is the page for which files were loaded.
const SUBJECTS: [((Subject, Marks), &str); 5] = [
    ((Subject::Form, Marks::HIT), "form"),
    ((Subject::Post, Marks(Marks::HIT.0 | Marks::POST.0)), "post"),
    ((Subject::Other, Marks::TOTAL), "totals"),
    ((Subject::Other, Marks::NAMES_HOST), "referring-host"),
    ((Subject::Other, Marks::LOADED), "shown"),
];
/// Far beyond any real count, and small enough to take apart quickly.
const MAX_HITS: i64 = 1 << 32;
/// A host that refers a quarter as often as the busiest may be the site's own.
const OWN_HOST_PARTS: u64 = 4;

struct Form {
    place: Place,
    marks: Marks,
    /// The referring host, or the page that was shown.
    link: (TextId, HostId),
    host_hash: u16,
    /// Of a page that was shown.
    origin: Option<Box<Origin>>,
}

struct Reader<'r, 'a> {
    db: &'r Connection,
    loader: &'r mut Loader<'a>,
    is_v1: bool,
}

pub fn load(db: &Connection, is_v1: bool, loader: &mut Loader) -> Result<(), Fault> {
    let mut reader = Reader { db, loader, is_v1 };
    let forms = reader.forms()?;
    reader.hits(&forms)?;
    reader.links(&forms)
}

/// The hashes in a sample.
fn sample(row: &rusqlite::Row, column: usize) -> rusqlite::Result<Vec<u16>> {
    let bits = row.get::<_, i64>(column)? as u64;
    Ok((0..4).map(|at| (bits >> (16 * at)) as u16).take_while(|&hash| hash != 0).collect())
}

fn count(row: &rusqlite::Row, column: usize) -> Result<u64, Fault> {
    let count = Some(row.get(column)?).filter(|count| (0..MAX_HITS).contains(count));
    Ok(count.ok_or(Fault::Contradiction)? as u64)
}

impl Reader<'_, '_> {
    fn forms(&mut self) -> Result<HashMap<i64, Form>, Fault> {
        let mut select =
            self.db.prepare("SELECT id, subject, url, label, host, scheme FROM forms")?;
        let (mut rows, mut forms) = (select.query([])?, HashMap::new());
        while let Some(row) = rows.next()? {
            let ((subject, marks), url) = (value(&SUBJECTS, row, 1)?, text(row, 2)?);
            let mut origin = Origin::default();
            read_origin(row, 3, &mut origin)?;
            let asked = if subject == Subject::Other { "" } else { url };
            let Some(place) = self.loader.form(&origin, subject, asked)? else { continue };
            let link = match marks {
                Marks::NAMES_HOST => self.loader.link(&format!("http://{url}/"))?,
                Marks::LOADED => self.loader.link(url)?,
                _ => Default::default(),
            };
            let host_hash = old_hash(without_www(host_of(url.as_bytes())));
            let origin = (marks == Marks::LOADED).then(|| origin.into());
            forms.insert(row.get(0)?, Form { place, marks, link, host_hash, origin });
        }
        Ok(forms)
    }

    fn hits(&mut self, forms: &HashMap<i64, Form>) -> Result<(), Fault> {
        let added = if self.is_v1 { "0, 0, 0" } else { "searched, clients, sources" };
        let mut select = self.db.prepare(&format!(
            "SELECT form, status, crawler, verified, first, last, hits, linked, sized, least, most,
             {added} FROM hits"
        ))?;
        let (mut rows, mut hosts, mut sources) =
            (select.query([])?, HashMap::new(), HashMap::new());
        while let Some(row) = rows.next()? {
            let Some(form) = forms.get(&row.get::<_, i64>(0)?) else { continue };
            let (first, last): (Seconds, Seconds) = (row.get(4)?, row.get(5)?);
            let [hits, linked, sized, searched] =
                [count(row, 6)?, count(row, 7)?, count(row, 8)?, count(row, 11)?];
            let (least, most): (u32, u32) = (row.get(9)?, row.get(10)?);
            let is_sound = last.checked_sub(first).is_some_and(|span| (0..DAY).contains(&span));
            if !is_sound || hits == 0 || least > most || sized.max(linked + searched) > hits {
                return Err(Fault::Contradiction);
            }
            let crawler = crawler(text(row, 2)?)?;
            let crawler = if row.get(3)? { crawler.verified() } else { crawler };
            let all = Row { status: row.get(1)?, crawler, referrer: form.link.0, ..Row::default() };
            let ends = [1, linked, linked + searched, sized];
            self.add(form, first, (hits, &sample(row, 12)?), &ends, |nth| Row {
                time: Row::clock(if nth == 0 { first } else { last }),
                reply: [least, most][usize::from(nth > 0)]
                    * u32::from(nth < sized && all.status == 200),
                marks: form.marks
                    | Marks::LINKED.when(nth < linked)
                    | Marks::SEARCHED.when((linked..linked + searched).contains(&nth)),
                ..all
            })?;
            if form.marks == Marks::NAMES_HOST {
                *hosts.entry(form.host_hash).or_default() += hits;
            } else if form.marks == Marks::HIT && all.status == 200 {
                let id = row.get::<_, i64>(0)?;
                sources.extend(sample(row, 13)?.into_iter().map(|host| ((id, host), last)));
            }
        }
        let busiest = hosts.values().copied().max().unwrap_or(0);
        sources.retain(|(_, host), _| {
            hosts.get(host).is_none_or(|n: &u64| n * OWN_HOST_PARTS < busiest)
        });
        sources
            .into_iter()
            .try_for_each(|((id, host), time)| self.add_source(&forms[&id], host, time))
    }

    /// Another site that links to a live page, of which only a hash is known. `map` counts those.
    fn add_source(&mut self, form: &Form, host: u16, time: Seconds) -> Result<(), Fault> {
        let referrer = self.loader.link(&format!("http://site-{host}/"))?.0;
        let marks = Marks::LINK | SUMMED;
        let row = Row { time: Row::clock(time), status: 200, referrer, marks, ..Row::default() };
        if self.loader.window().overlaps(time, time) {
            self.loader.push(form.place, row, 0)?;
        }
        Ok(())
    }

    fn links(&mut self, forms: &HashMap<i64, Form>) -> Result<(), Fault> {
        let clients = if self.is_v1 { "0" } else { "clients" };
        let sql = format!("SELECT form, kind, status, url, hits, last, {clients} FROM links");
        let mut select = self.db.prepare(&sql)?;
        let mut rows = select.query([])?;
        while let Some(row) = rows.next()? {
            let Some(form) = forms.get(&row.get::<_, i64>(0)?) else { continue };
            let (url, last, hits) =
                (text(row, 3)?, row.get(5)?, (count(row, 4)?, &*sample(row, 6)?));
            let all = Row {
                time: Row::clock(last),
                status: row.get(2)?,
                marks: Marks::LINK,
                ..Row::default()
            };
            let link = match (text(row, 1)?, &form.origin) {
                ("referrer", _) => Row { referrer: self.loader.link(url)?.0, ..all },
                ("location", _) if all.answer().is_redirect() => {
                    Row { reply: self.loader.link(url)?.0.0, ..all }
                }
                ("next", _) => {
                    Row { referrer: self.loader.link(url)?.0, marks: Marks::NEXT, ..all }
                }
                ("file", Some(origin)) => {
                    // The request for the picture, with the page as its referrer.
                    let Some(place) = self.loader.form(origin, Subject::Form, url)? else {
                        continue;
                    };
                    let loaded = Row { referrer: form.link.0, marks: Marks::LOADED, ..all };
                    self.add(&Form { place, origin: None, ..*form }, last, hits, &[], |_| loaded)?;
                    continue;
                }
                _ => return Err(Fault::Contradiction),
            };
            self.add(form, last, hits, &[], |_| link)?;
        }
        Ok(())
    }

    /// Adds so many hits of one day, shared evenly among `clients`. `row` describes the nth hit,
    /// which is like the one before unless it is one of `changes`.
    fn add(
        &mut self,
        form: &Form,
        day: Seconds,
        (hits, clients): (u64, &[u16]),
        changes: &[u64],
        row: impl Fn(u64) -> Row,
    ) -> Result<(), Fault> {
        let (parts, mut nth) = (clients.len().max(1) as u64, 0);
        while nth < hits && self.loader.window().overlaps(day, day) {
            let part = nth * parts / hits;
            let ends = [((part + 1) * hits).div_ceil(parts), nth + u64::from(u16::MAX)];
            let end =
                changes.iter().chain(&ends).copied().filter(|&end| end > nth).min().unwrap_or(hits);
            let client =
                clients.get(part as usize).map_or(Client::NONE, |&hash| Client::of_old(hash));
            let (row, weight) = (row(nth), (end - nth) as u16);
            let row = Row { client, weight, marks: row.marks | SUMMED, ..row };
            self.loader.push(form.place, row, form.link.1)?;
            nth = end;
        }
        Ok(())
    }
}
