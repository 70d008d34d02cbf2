//! How the tally's values stand in the columns of `forms` and `hits`.

use rusqlite::Row;

use super::Fault;
use crate::error::fail;
use crate::lists::crawlers::Crawler;
use crate::store::tally::{Origin, Subject};

pub const SUBJECTS: [(Subject, &str); 3] =
    [(Subject::Form, "form"), (Subject::Post, "post"), (Subject::Other, "other")];
pub const SCHEMES: [(Option<bool>, &str); 3] =
    [(None, ""), (Some(false), "http"), (Some(true), "https")];

pub fn name<T: PartialEq>(names: &[(T, &'static str)], value: T) -> &'static str {
    names.iter().find(|(known, _)| *known == value).map_or("", |(_, name)| name)
}

pub fn value<T: Copy>(names: &[(T, &str)], row: &Row, column: usize) -> rusqlite::Result<T> {
    let text = text(row, column)?;
    let found = names.iter().find(|(_, name)| *name == text).map(|(value, _)| *value);
    found.ok_or_else(|| {
        rusqlite::Error::InvalidColumnType(column, text.into(), rusqlite::types::Type::Text)
    })
}

pub fn text<'r>(row: &'r Row, column: usize) -> rusqlite::Result<&'r str> {
    Ok(row.get_ref(column)?.as_str()?)
}

/// From the label, the host and the scheme, which start at `column`.
pub fn read_origin(row: &Row, column: usize, origin: &mut Origin) -> rusqlite::Result<()> {
    text(row, column)?.clone_into(&mut origin.label);
    text(row, column + 1)?.clone_into(&mut origin.host);
    value(&SCHEMES, row, column + 2).map(|https| origin.https = https)
}

pub fn crawler(name: &str) -> Result<Crawler, Fault> {
    match Crawler::named(name) {
        Crawler::NONE if !name.is_empty() => {
            let why = "which only a newer slugwatch knows";
            Err(fail(format!("the state names the crawler {name:?}, {why}")).into())
        }
        crawler => Ok(crawler),
    }
}
