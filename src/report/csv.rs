//! One row for each form, dead page, spike and item of a notice.

use std::io::{self, Write};

use crate::judge::symptoms::{DeadPage, Said, Symptoms};
use crate::model::{Time, name_of};
use crate::safe::cell;

/// Columns may be added at the end, but never renamed or moved.
const HEADER: [&str; 14] = [
    "kind",
    "id",
    "site",
    "host",
    "url",
    "verdict",
    "differs",
    "hits",
    "statuses",
    "target",
    "confidence",
    "from",
    "to",
    "detail",
];

#[derive(Default)]
struct CsvLine<'a> {
    kind: &'a str,
    id: &'a str,
    site: Option<&'a str>,
    host: Option<&'a str>,
    url: &'a str,
    verdict: String,
    differs: String,
    hits: u64,
    statuses: String,
    target: &'a str,
    confidence: String,
    times: Option<(Time, Time)>,
    detail: String,
}

fn dead<'a>(kind: &'a str, id: &'a str, page: &'a DeadPage, evidence: &[String]) -> CsvLine<'a> {
    let new = page.successor.as_ref();
    CsvLine {
        kind,
        id,
        site: page.site.as_deref(),
        url: &page.path,
        hits: page.hits_404,
        target: new.map_or("", |new| &new.path),
        confidence: new.map(|new| name_of(new.confidence)).unwrap_or_default(),
        detail: [evidence, new.map_or(&[], |new| &new.evidence)].concat().join("; "),
        ..CsvLine::default()
    }
}

/// The library wraps an I/O error, and a closed pipe must still be known for one.
pub fn io_error(error: ::csv::Error) -> io::Error {
    match error.into_kind() {
        ::csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    }
}

pub fn write(findings: &Symptoms, out: impl Write) -> io::Result<()> {
    let forms = findings.variants.iter().flat_map(|variant| {
        variant.forms.iter().map(|form| CsvLine {
            kind: "variant",
            id: &variant.id,
            site: variant.site.as_deref(),
            host: form.host.as_deref(),
            url: &form.url,
            verdict: name_of(form.verdict),
            differs: form.differs.to_string().replace(',', ""),
            hits: form.hits,
            statuses: form
                .statuses
                .iter()
                .map(|(status, hits)| format!("{status}={hits}"))
                .collect::<Vec<_>>()
                .join(" "),
            target: &variant.preferred,
            detail: variant.reason.clone(),
            ..CsvLine::default()
        })
    });
    let broken = findings.broken.iter().map(|broken| CsvLine {
        verdict: name_of(broken.state),
        times: Some((broken.last_ok, broken.page.first_404)),
        ..dead("broken", &broken.page.id, &broken.page, &[])
    });
    let missing = findings.missing.iter().map(|missing| CsvLine {
        times: Some((missing.page.first_404, missing.page.last_404)),
        ..dead("missing", &missing.page.id, &missing.page, &missing.evidence)
    });
    let spikes = findings.spikes.iter().map(|spike| CsvLine {
        kind: "spike",
        id: &spike.id,
        site: spike.site.as_deref(),
        verdict: name_of(spike.cause),
        hits: spike.hits_404,
        times: Some((spike.start, spike.end)),
        detail: spike.paths.join(" "),
        ..CsvLine::default()
    });
    let items = findings.notices.iter().flat_map(|notice| {
        notice.items.iter().map(|item| CsvLine {
            kind: "notice",
            id: &item.id,
            site: notice.site.as_deref(),
            url: &item.url,
            verdict: name_of(notice.kind),
            hits: item.hits,
            detail: item.detail.clone().unwrap_or_else(|| item.own_links.pages.named().join(" ")),
            ..CsvLine::default()
        })
    });
    let mut writer = ::csv::Writer::from_writer(out);
    writer.write_record(HEADER).map_err(io_error)?;
    for row in broken.chain(missing).chain(spikes).chain(forms).chain(items) {
        let [from, to] =
            row.times.map(|(from, to)| [from.to_string(), to.to_string()]).unwrap_or_default();
        let (site, host, hits) =
            (row.site.unwrap_or_default(), row.host.unwrap_or_default(), row.hits.to_string());
        let check = findings.check(row.id, row.url).map(|check| match check.said {
            Said::Nothing => check.detail.clone(),
            _ => format!("checked on the site at {}: {}", check.time, check.detail),
        });
        let details = [row.detail].into_iter().chain(check).filter(|it| !it.is_empty());
        let detail = Vec::from_iter(details).join("; ");
        let cells = [
            row.kind,
            row.id,
            site,
            host,
            row.url,
            &row.verdict,
            &row.differs,
            &hits,
            &row.statuses,
            row.target,
            &row.confidence,
            &from,
            &to,
            &detail,
        ];
        writer.write_record(cells.map(cell)).map_err(io_error)?;
    }
    writer.flush()
}
