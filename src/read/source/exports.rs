//! A CSV export of a console, read by its header.
//!
//! Each row becomes a line that a log could have: the log line in its message column, or a JSON
//! object whose keys are the columns' names.

use std::io::{self, Cursor, Read};

use csv::{ByteRecord, ReaderBuilder};

use super::dates::DateOrder;
use super::unpack::{Bytes, peek};
use crate::read::roles::{self, Role};

pub const MAX_HEADER: u64 = 16 << 10;
/// So many bytes of rows show whether dates start with the day or the month.
const DATE_SAMPLE: u64 = 32 << 20;
/// A title, or Excel's hint at the delimiter, may stand above the header.
const MAX_TITLE_LINES: usize = 8;
const MAX_ROW: u64 = 2 << 20;

pub struct Export {
    delimiter: u8,
    columns: Columns,
}

#[derive(PartialEq)]
enum Columns {
    /// This one holds a whole log line.
    Line(usize),
    /// The name and the role of each.
    Fields(Vec<(String, Role)>),
}

impl Export {
    /// `None` unless `start` has a header, before any request.
    pub fn of(start: &[u8]) -> Option<Export> {
        let lines =
            start.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii).take(MAX_TITLE_LINES);
        lines
            .take_while(|line| {
                !line.split(|it| !it.is_ascii_alphabetic()).any(|word| word == b"GET")
            })
            .find_map(Export::with_header)
    }

    fn with_header(line: &[u8]) -> Option<Export> {
        line.first().filter(|first| first.is_ascii_alphabetic() || b"\"@_".contains(first))?;
        b",;\t".iter().filter(|it| line.contains(it)).find_map(|&delimiter| {
            let header = reader(delimiter, line).into_byte_records().next()?.ok()?;
            Some(Export { delimiter, columns: Columns::of(&header)? })
        })
    }

    pub fn lines(self, bytes: Bytes) -> Bytes {
        let order_in = |sample: &[u8]| {
            let rows = reader(self.delimiter, sample).into_byte_records().flatten();
            DateOrder::of(rows.filter_map(|row| Some(row.get(self.columns.time()?)?.to_vec())))
        };
        // Most exports have no such dates, and need no large sample.
        let (start, bytes) = peek(bytes, 2 * MAX_HEADER);
        let (order, bytes) = match order_in(&start) {
            None => (None, bytes),
            Some(_) => {
                let (sample, bytes) = peek(bytes, DATE_SAMPLE);
                (order_in(&sample), bytes)
            }
        };
        Box::new(Lines {
            rows: reader(self.delimiter, bytes.take(0)),
            row: ByteRecord::new(),
            columns: self.columns,
            order: order.unwrap_or(DateOrder::Unknown),
            has_header: false,
            ready: Cursor::default(),
        })
    }
}

fn reader<R: Read>(delimiter: u8, bytes: R) -> csv::Reader<R> {
    ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(bytes)
}

/// A column's name without what consoles add: a zone, a type, or Kibana's `.keyword`.
fn bare(name: &str) -> &str {
    let name = name.trim_start_matches('\u{FEFF}').trim().trim_matches('"');
    let name = name.split_once(" [").map_or(name, |(name, _)| name);
    ["_s", "_d", ".keyword"].iter().find_map(|it| name.strip_suffix(it)).unwrap_or(name)
}

impl Columns {
    fn of(header: &ByteRecord) -> Option<Columns> {
        let names = Vec::from_iter(header.iter().map(String::from_utf8_lossy));
        let is_of_cloudfront =
            |name: &str| name.ends_with("result_type") || name.ends_with("host_header");
        let is_cloudfront = names.iter().any(|name| is_of_cloudfront(&name.replace('-', "_")));
        let field = |name: &str| {
            let key = match bare(name).replace(' ', "_") {
                // Athena's table has CloudFront's columns under shorter names.
                key if is_cloudfront && key.ends_with("location") => "x-edge-location".into(),
                key if is_cloudfront && key == "uri" => "cs-uri-stem".into(),
                key => key,
            };
            let role = roles::by_path(key.as_bytes()).0;
            (if name.ends_with("[UTC]") { format!("{key} UTC") } else { key }, role)
        };
        let fields = Vec::from_iter(names.iter().map(|name| field(name)));
        let has = |roles: &[Role]| fields.iter().any(|(_, role)| roles.contains(role));
        if has(&[Role::Time])
            && has(&[Role::Status])
            && has(&[Role::Request, Role::Target, Role::LoosePath])
        {
            return Some(Columns::Fields(fields));
        }
        let mut ranked = roles::LINE_NAMES.split_ascii_whitespace();
        ranked
            .find_map(|it| names.iter().position(|name| bare(name).eq_ignore_ascii_case(it)))
            .map(Columns::Line)
    }

    fn time(&self) -> Option<usize> {
        let Columns::Fields(fields) = self else { return None };
        fields.iter().position(|(_, role)| *role == Role::Time)
    }
}

struct Lines {
    /// Its limit is renewed for each row.
    rows: csv::Reader<io::Take<Bytes>>,
    row: ByteRecord,
    columns: Columns,
    order: DateOrder,
    has_header: bool,
    ready: Cursor<Vec<u8>>,
}

impl Lines {
    /// Puts the next row's lines in `out`, unless there is none.
    fn next(&mut self, out: &mut Vec<u8>) -> io::Result<()> {
        self.rows.get_mut().set_limit(MAX_ROW);
        let has_row =
            self.rows.read_byte_record(&mut self.row).map_err(|error| match error.into_kind() {
                csv::ErrorKind::Io(error) => error,
                _ => io::ErrorKind::InvalidData.into(),
            })?;
        if self.rows.get_ref().limit() == 0 {
            let line = self.row.position().map_or(0, |it| it.line());
            return Err(io::Error::other(format!(
                "line {line} is over 2 MiB long, or lacks a closing quote"
            )));
        } else if !has_row {
            return Ok(());
        }
        // Exports may have been joined. Every request has a slash.
        let may_be_header = !self.has_header || !self.row.as_slice().contains(&b'/');
        let header = may_be_header.then(|| Columns::of(&self.row)).flatten();
        // A row of data may well have a cell that says `log`.
        let is_new =
            |columns: &Columns| matches!(columns, Columns::Fields(_)) || *columns == self.columns;
        let header = header.filter(is_new);
        match &self.columns {
            _ if header.is_some() || self.row.as_slice().starts_with(b"sep=") => out.push(b'#'),
            Columns::Line(at) if let Some(line) = self.row.get(*at) => {
                out.extend(line.trim_ascii())
            }
            Columns::Fields(fields) if fields.len() == self.row.len() => {
                self.object(fields, out)?
            }
            // Each of its lines is then counted as malformed.
            _ => out.extend(Vec::from_iter(&self.row).join(&b'\x1F')),
        }
        if let Some(columns) = header {
            (self.columns, self.has_header) = (columns, true);
        }
        out.push(b'\n');
        Ok(())
    }

    fn object(&self, fields: &[(String, Role)], out: &mut Vec<u8>) -> io::Result<()> {
        out.push(b'{');
        let is_wanted =
            |(key, role): &&(String, Role)| *role != Role::Unused || key == "x-edge-location";
        for ((key, role), value) in fields.iter().zip(&self.row).filter(|(it, _)| is_wanted(it)) {
            let (key, zone) = key.split_at(key.find(' ').unwrap_or(key.len()));
            // Athena's table of S3's logs keeps the quotes, and a whole request line as the URI.
            let value =
                value.strip_prefix(b"\"").and_then(|it| it.strip_suffix(b"\"")).unwrap_or(value);
            let is_line = *role == Role::Target && memchr::memmem::find(value, b" HTTP/").is_some();
            let key = if is_line { "request" } else { key };
            out.extend(b"\"".iter().chain(key.as_bytes()).chain(b"\":\""));
            match (role, value.trim_ascii()) {
                (Role::Time, value) => {
                    let time = self.order.in_iso_form(value)?;
                    let time = time.as_ref().map_or(value, String::as_bytes);
                    escape(time, out);
                    out.extend(if time.ends_with(b"Z") { "" } else { zone }.as_bytes());
                }
                (Role::Bytes, value) if is_grouped(value) => {
                    out.extend(value.iter().filter(|it| it.is_ascii_digit()))
                }
                // A table that has empty cells writes its numbers as decimals.
                (Role::Bytes | Role::Status | Role::Port, [number @ .., b'.', b'0']) => {
                    escape(number, out)
                }
                (_, value) => escape(value, out),
            }
            out.extend(b"\",");
        }
        out.pop();
        out.push(b'}');
        Ok(())
    }
}

/// Whether it is a number such as `12,345` or `1.234.567`.
fn is_grouped(value: &[u8]) -> bool {
    let mut groups = value
        .split(|byte| b",. '".contains(byte) || !byte.is_ascii())
        .filter(|it| !it.is_empty())
        .enumerate();
    groups.all(|(at, it)| (at == 0 || it.len() == 3) && it.iter().all(u8::is_ascii_digit))
}

fn escape(value: &[u8], out: &mut Vec<u8>) {
    for &byte in value {
        match byte {
            b'"' | b'\\' | ..b' ' => out.extend(format!("\\x{byte:02X}").bytes()),
            _ => out.push(byte),
        }
    }
}

impl Read for Lines {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.ready.position() == self.ready.get_ref().len() as u64 {
            let mut line = std::mem::take(&mut self.ready).into_inner();
            line.clear();
            self.next(&mut line)?;
            self.ready = Cursor::new(line);
        }
        self.ready.read(buffer)
    }
}
