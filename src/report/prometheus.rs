//! Gauges for node_exporter's textfile collector. No label holds text from a log.

use std::io::{self, Write};

use super::Contents;
use crate::judge::advice::Kind;
use crate::judge::proof::history::State;

pub fn write(report: &Contents, site: Option<&str>, mut out: impl Write) -> io::Result<()> {
    let findings = &report.findings;
    let escaped = |name: &str| name.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n");
    let site = site.map(|name| format!("site=\"{}\"", escaped(name))).unwrap_or_default();
    let mut gauge = |name: &str, help: &str, values: Vec<(String, i64)>| {
        writeln!(out, "# HELP slugwatch_{name} {help}\n# TYPE slugwatch_{name} gauge")?;
        values.iter().try_for_each(|(label, value)| match (&*site, &**label) {
            ("", "") => writeln!(out, "slugwatch_{name} {value}"),
            (only, "") | ("", only) => writeln!(out, "slugwatch_{name}{{{only}}} {value}"),
            _ => writeln!(out, "slugwatch_{name}{{{site},{label}}} {value}"),
        })
    };
    let single = |value: u64| vec![(String::new(), value as i64)];
    let statuses = findings
        .input
        .statuses
        .iter()
        .map(|(status, hits)| (format!("status=\"{status}\""), *hits as i64));
    gauge("requests", "Requests that the report covers.", statuses.collect())?;

    let kinds = [
        Kind::Variants,
        Kind::Broken,
        Kind::Missing,
        Kind::Spikes,
        Kind::Redirects,
        Kind::Pages,
        Kind::Sitemap,
        Kind::Links,
        Kind::Waste,
    ];
    let of_kind = |kind| {
        (format!("kind=\"{}\"", crate::model::name_of(kind)), report.advice.count(kind) as i64)
    };
    gauge("findings", "Findings that call for action.", kinds.map(of_kind).into())?;

    let open = findings.broken.iter().filter(|broken| broken.state == State::Open);
    gauge(
        "broken_page_hits",
        "404s of the pages that are still broken.",
        single(open.map(|broken| broken.page.hits_404).sum()),
    )?;
    let last = findings.input.last.map(|time| (String::new(), time.0));
    gauge(
        "last_request_timestamp_seconds",
        "The time of the newest request.",
        last.into_iter().collect(),
    )?;
    gauge(
        "lost_lines",
        "Lines of this run that could not be read.",
        single(report.files.iter().map(|file| file.lost()).sum()),
    )?;
    gauge(
        "failed_files",
        "Inputs of this run that were damaged or unreadable.",
        single(report.errors().count() as u64),
    )
}
