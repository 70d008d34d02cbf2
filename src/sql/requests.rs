//! The table `requests`: the tally's rows as SQLite sees them, with no copy made.
// SQLite asks that a table and a cursor are `repr(C)` and start with its own struct, as these do.
#![allow(unsafe_code)]

use std::borrow::Cow;
use std::ffi::{CStr, CString, c_int};
use std::panic::AssertUnwindSafe;
use std::sync::{Arc, OnceLock};

use rusqlite::vtab::{Context, Filters, IndexInfo, Module, VTab, VTabConnection, VTabCursor};
use rusqlite::{Connection, Error, Result, ffi};

use crate::judge::proof::Scanners;
use crate::lists::crawlers::Crawler;
use crate::model::Time;
use crate::store::tally::{OriginId, PARTITIONS, Row, Subject, Tally, TextId};
use crate::url::normalize::parts::{host_name, path_of, split_absolute};

pub const NAMES: [&str; 16] = [
    "time",
    "day",
    "site",
    "url",
    "path",
    "page",
    "status",
    "bytes",
    "referrer",
    "referrer_host",
    "crawler",
    "who",
    "hits",
    "host",
    "location",
    "is_file",
];

pub struct Requests {
    pub tally: Tally,
    pub scanners: Scanners,
}

impl Requests {
    fn who(&self, row: &Row) -> &'static str {
        match row.crawler {
            _ if self.scanners.has(row) => "scanner",
            Crawler::NONE if self.tally.totals.visits.has(row) => "visitor",
            Crawler::NONE => "other",
            Crawler::ROBOT => "robot",
            _ => "crawler",
        }
    }

    fn text(&self, id: TextId) -> Result<Option<Cow<'_, str>>> {
        (id != TextId::NONE).then(|| self.tally.text(id).map_err(unreadable)).transpose()
    }
}

fn unreadable(error: crate::Error) -> Error {
    Error::ModuleError(error.to_string())
}

/// `requests` may be filled in later, before a query runs.
pub fn register(connection: &Connection, requests: Arc<OnceLock<Requests>>) -> Result<()> {
    const MODULE: Module<RequestTable> = Module::eponymous_only_module();
    connection.create_module("requests", &MODULE, Some(AssertUnwindSafe(requests)))
}

#[repr(C)]
struct RequestTable {
    base: ffi::sqlite3_vtab,
    requests: Arc<OnceLock<Requests>>,
}

unsafe impl Send for RequestTable {}

unsafe impl VTab for RequestTable {
    type Aux = AssertUnwindSafe<Arc<OnceLock<Requests>>>;
    type Cursor<'a> = RequestCursor<'a>;

    fn connect(
        _: &mut VTabConnection,
        requests: Option<&Self::Aux>,
        _: &str,
        _: &str,
        _: &str,
        _: &[&str],
    ) -> Result<(Cow<'static, CStr>, Self)> {
        let kind = |name| match name {
            "status" | "bytes" | "hits" | "is_file" => "INTEGER",
            "crawler" => "TEXT COLLATE NOCASE",
            _ => "TEXT",
        };
        let columns = NAMES.map(|name| format!("{name} {}", kind(name)));
        let schema = CString::new(format!("CREATE TABLE requests({})", columns.join(", ")))?;
        let requests = requests.map(|it| it.0.clone()).unwrap_or_default();
        Ok((schema.into(), RequestTable { base: Default::default(), requests }))
    }

    /// There is no index, and the cost tells SQLite to avoid reading the table again and again.
    fn best_index(&self, info: &mut IndexInfo) -> Result<bool> {
        const MANY: i64 = 10_000_000;
        info.set_estimated_rows(MANY);
        info.set_estimated_cost(MANY as f64);
        Ok(true)
    }

    fn open(&self) -> Result<RequestCursor<'_>> {
        let requests = self.requests.get().ok_or(Error::InvalidQuery)?;
        Ok(RequestCursor { base: Default::default(), requests, place: Place::default() })
    }
}

#[repr(C)]
struct RequestCursor<'a> {
    base: ffi::sqlite3_vtab_cursor,
    requests: &'a Requests,
    place: Place,
}

#[derive(Default)]
struct Place {
    partition: usize,
    /// The partition's forms, by their ordinals.
    forms: Vec<Form>,
    pieces_read: usize,
    /// What is left of a piece. The last is the current one.
    rows: Vec<Row>,
    rows_read: i64,
}

#[derive(Clone, Default)]
struct Form {
    origin: OriginId,
    /// Its URL and its page. `None` for requests that are only counted.
    texts: Option<(String, String)>,
}

impl RequestCursor<'_> {
    /// Reads on until there is a current row, or the table ends.
    fn fill(&mut self) -> crate::error::Result<()> {
        let (tally, place) = (&self.requests.tally, &mut self.place);
        while place.rows.is_empty() && place.partition < PARTITIONS {
            if place.pieces_read == 0 {
                place.forms = vec![Form::default(); tally.form_count(place.partition)];
                for name in tally.names(place.partition, |_| true)?.iter() {
                    let has_url = name.head.subject() != Subject::Other;
                    let texts = has_url.then(|| (name.url().to_owned(), name.key().to_owned()));
                    place.forms[name.head.id.ordinal()] = Form { origin: name.head.origin, texts };
                }
            }
            match tally.piece(place.partition, place.pieces_read, &mut place.rows)? {
                true => place.pieces_read += 1,
                false => (place.partition, place.pieces_read) = (place.partition + 1, 0),
            }
            place.rows.retain(Row::is_request);
        }
        Ok(())
    }
}

unsafe impl VTabCursor for RequestCursor<'_> {
    fn filter(&mut self, _: c_int, _: Option<&CStr>, _: &Filters<'_>) -> Result<()> {
        self.place = Place::default();
        self.fill().map_err(unreadable)
    }

    fn next(&mut self) -> Result<()> {
        self.place.rows.pop();
        self.place.rows_read += 1;
        self.fill().map_err(unreadable)
    }

    fn eof(&self) -> bool {
        self.place.rows.is_empty()
    }

    fn column(&self, out: &mut Context, column: c_int) -> Result<()> {
        let (requests, row) = (self.requests, self.place.rows.last().ok_or(Error::InvalidQuery)?);
        let Form { origin, texts } = &self.place.forms[row.form.ordinal()];
        let (url, page) = texts.as_ref().map(|(url, page)| (&**url, &**page)).unzip();
        let if_any = |text| Some(text).filter(|text: &&str| !text.is_empty());
        match NAMES[column as usize] {
            "time" => out.set_result(Time(row.time()).format("%Y-%m-%d %H:%M:%S")),
            "day" => out.set_result(Time(row.time()).format("%Y-%m-%d")),
            "site" => out.set_result(if_any(requests.tally.site(*origin))),
            "host" => out.set_result(if_any(&requests.tally.origin(*origin).host)),
            "url" => out.set_result(url),
            "path" => out.set_result(url.map(path_of)),
            "page" => out.set_result(page),
            "status" => out.set_result(row.status),
            "bytes" => out.set_result(Some(row.size()).filter(|&size| size > 0)),
            "referrer" => out.set_result(requests.text(row.referrer)?.as_deref()),
            "referrer_host" => {
                let host =
                    |url: Cow<str>| Some(host_name(split_absolute(url.as_bytes())?.authority));
                out.set_result(requests.text(row.referrer)?.and_then(host))
            }
            "location" => out.set_result(requests.text(row.location())?.as_deref()),
            "crawler" if row.crawler == Crawler::ROBOT => out.set_result(None::<&str>),
            "crawler" => out.set_result(if_any(row.crawler.claimed().name())),
            "who" => out.set_result(requests.who(row)),
            "is_file" => out.set_result(row.form.is_file()),
            _ => out.set_result(row.weight),
        }
    }

    fn rowid(&self) -> Result<i64> {
        Ok(self.place.rows_read)
    }
}
