//! The answer to a query, written as its rows come.

use std::io::{self, Write};

use rusqlite::types::ValueRef;
use serde_json::Value;
use unicode_width::UnicodeWidthStr;

use super::Format;
use super::csv::io_error;
use super::json::Escaping;
use crate::safe;

/// Text waits for so many rows, which set the widths of its columns.
const MEASURED_ROWS: usize = 1000;
/// A longer value pushes the rest of its own row aside, and widens no column.
const MAX_WIDTH: usize = 80;

pub struct Answer<'a> {
    out: &'a mut dyn Write,
    format: Format,
    names: Vec<String>,
    /// The rows that have not been written yet.
    rows: Vec<Vec<Value>>,
    /// Empty until the first rows have been written.
    widths: Vec<usize>,
}

fn text(value: &Value, guard: fn(&str) -> String) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => guard(text),
        number => number.to_string(),
    }
}

impl<'a> Answer<'a> {
    pub fn new(names: Vec<String>, format: Format, out: &'a mut dyn Write) -> Answer<'a> {
        Answer { out, format, names, rows: Vec::new(), widths: Vec::new() }
    }

    pub fn add(&mut self, row: &[ValueRef]) -> io::Result<()> {
        let value = |value: &ValueRef| match *value {
            ValueRef::Null => Value::Null,
            ValueRef::Integer(number) => number.into(),
            ValueRef::Real(number) => number.into(),
            ValueRef::Text(bytes) | ValueRef::Blob(bytes) => String::from_utf8_lossy(bytes).into(),
        };
        if self.rows.len() == MEASURED_ROWS {
            self.flush()?;
        }
        self.rows.push(row.iter().map(value).collect());
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.flush()?;
        if self.format == Format::Json { writeln!(self.out, "\n]") } else { Ok(()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        let (mut rows, is_first) = (std::mem::take(&mut self.rows), self.widths.is_empty());
        if is_first {
            rows.insert(0, self.names.iter().map(|name| name.as_str().into()).collect());
            let width =
                |at: usize| rows.iter().map(move |row| text(&row[at], safe::printable).width());
            let widest = |at| width(at).filter(|&it| it <= MAX_WIDTH).max().unwrap_or(0);
            self.widths = (0..self.names.len()).map(widest).collect();
        }
        match self.format {
            Format::Json => self.json(&rows[usize::from(is_first)..], is_first),
            Format::Csv => {
                let mut out = csv::Writer::from_writer(&mut *self.out);
                for row in rows {
                    out.write_record(row.iter().map(|it| text(it, safe::cell)))
                        .map_err(io_error)?;
                }
                out.flush()
            }
            _ => rows.iter().try_for_each(|row| self.line(row)),
        }
    }

    fn line(&mut self, row: &[Value]) -> io::Result<()> {
        let cell = |(value, width): (&Value, &usize)| {
            let text = text(value, safe::printable);
            let gap = " ".repeat(width.saturating_sub(text.width()));
            if value.is_number() { gap + &text } else { text + &gap }
        };
        let cells = Vec::from_iter(row.iter().zip(&self.widths).map(cell));
        writeln!(self.out, "{}", cells.join("  ").trim_end())
    }

    fn json(&mut self, rows: &[Vec<Value>], is_first: bool) -> io::Result<()> {
        self.out.write_all(if is_first { b"[" } else { b"" })?;
        for (at, row) in rows.iter().enumerate() {
            let pairs = self
                .names
                .iter()
                .zip(row)
                .map(|(name, it)| format!("{}:{it}", Value::from(&**name)));
            let comma = if is_first && at == 0 { "" } else { "," };
            write!(Escaping(&mut *self.out), "{comma}\n{{{}}}", Vec::from_iter(pairs).join(","))?;
        }
        Ok(())
    }
}
