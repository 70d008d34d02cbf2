//! JSON that is safe to print: what could drive a terminal is written as `\u` escapes.

mod crawl;
mod dead;
mod fixes;
mod inspect;
mod object;
mod report;

use std::io::{self, Write};

use serde::Serialize;

use super::Contents;
use crate::check::inspect::Explanation;
use crate::check::verify::Verification;
use crate::judge::symptoms::Symptoms;
use crate::model::{Request, Spacing, Time};
use crate::safe::is_unsafe;
use crate::url::normalize::escapes::to_text;

/// serde_json escapes C0 controls itself, and writes each run of text between them whole.
pub(super) struct Escaping<W>(pub W);

impl<W: Write> Write for Escaping<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let is_plain = bytes.iter().fold(true, |all, &byte| all & (byte < 0x7F));
        let Some(Ok(text)) = (!is_plain).then(|| str::from_utf8(bytes)) else {
            return self.0.write_all(bytes).map(|()| bytes.len());
        };
        let mut done = 0;
        for (at, found) in text.match_indices(|c| c >= '\x7f' && is_unsafe(c)) {
            self.0.write_all(&bytes[done..at])?;
            found.encode_utf16().try_for_each(|unit| write!(self.0, "\\u{unit:04x}"))?;
            done = at + found.len();
        }
        self.0.write_all(&bytes[done..]).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

pub fn write(value: &impl Serialize, mut out: impl Write) -> io::Result<()> {
    // A buffer never splits what it is given, so characters stay whole.
    let mut buffered = io::BufWriter::with_capacity(64 << 10, Escaping(&mut out));
    serde_json::to_writer_pretty(&mut buffered, value)?;
    buffered.into_inner()?;
    writeln!(out)
}

pub fn write_report(report: &Contents, out: impl Write) -> io::Result<()> {
    write(&report::Report::of(report, &report.findings, &dead::moves(&report.findings)), out)
}

pub fn write_crawl(crawl: &crate::crawl::Crawl, out: impl Write) -> io::Result<()> {
    write(&crawl::Crawl::of(crawl), out)
}

pub fn write_explanations(
    pages: &[Explanation],
    findings: &Symptoms,
    out: impl Write,
) -> io::Result<()> {
    write(&inspect::Explanations::of(pages, &dead::moves(findings)), out)
}

pub fn write_verification(
    result: &Verification,
    findings: &Symptoms,
    out: impl Write,
) -> io::Result<()> {
    write(&inspect::Verification::of(result, &dead::moves(findings)), out)
}

pub fn write_line(value: &impl Serialize, mut out: impl Write) -> io::Result<()> {
    serde_json::to_writer(Escaping(&mut out), value)?;
    writeln!(out)
}

/// A request as `slugwatch parse` prints it.
#[derive(Serialize)]
pub struct Parsed {
    time: Time,
    host: Option<String>,
    client: Option<String>,
    method: Option<String>,
    target: String,
    status: u16,
    bytes: Option<u64>,
    referrer: Option<String>,
    agent: Option<String>,
    location: Option<String>,
    scheme: Option<&'static str>,
}

impl Parsed {
    pub fn of(request: &Request) -> Parsed {
        let text = |bytes: &[u8]| (!bytes.is_empty()).then(|| to_text(bytes));
        let decode = |bytes: &[u8]| percent_encoding::percent_decode(bytes).collect::<Vec<u8>>();
        let agent = match request.spacing {
            Spacing::Plain => text(request.agent),
            // The plus before a crawler's URL was sent as one.
            Spacing::Plus => text(request.agent).map(|agent| {
                agent.replace('+', " ").replace("  http", " +http").replace("( http", "(+http")
            }),
            Spacing::Percent => text(&decode(&decode(request.agent))),
        };
        let host = (!request.host.is_empty())
            .then(|| crate::url::normalize::parts::host_name(request.host));
        Parsed {
            time: Time(request.time),
            host,
            client: crate::model::ip_address(request.client)
                .map(|address| address.to_string())
                .or_else(|| text(request.client)),
            method: text(&request.method.to_ascii_uppercase()),
            target: to_text(request.target),
            status: request.status,
            bytes: request.bytes,
            referrer: text(request.referrer),
            agent,
            location: text(request.location),
            scheme: request.https.map(|https| if https { "https" } else { "http" }),
        }
    }
}
