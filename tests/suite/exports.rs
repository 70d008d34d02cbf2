//! What consoles export, and layouts whose columns have to be guessed.

use serde_json::{Value, json};

use crate::support::site::history;
use crate::support::{Folder, Hit, combined};

/// Each URL has a size of its own, and the last day is after the 12th.
fn hits() -> Vec<Hit> {
    let sized = |hit: Hit| Hit { size: 997 * hit.target.len() as u64, ..hit };
    history(1, 14, 30).into_iter().map(sized).collect()
}

/// What `parse` says of each line, less what only some layouts have.
fn requests(text: &str) -> Vec<Value> {
    let ran = Folder::new().write("export", text).run("parse export").expect(0);
    assert!(!ran.err.contains("malformed"), "{}", ran.err);
    let keys = ["time", "client", "target", "status", "bytes", "referrer", "agent"];
    ran.json_lines().iter().map(|line| json!(keys.map(|key| &line[key]))).collect()
}

#[track_caller]
fn is_read(header: &str, row: impl Fn(&Hit) -> String) {
    let text = header.to_owned() + &String::from_iter(hits().iter().map(|hit| row(hit) + "\n"));
    let expected = requests(&combined(&hits()));
    requests(&text).iter().zip(&expected).for_each(|(read, expected)| assert_eq!(read, expected));
    assert_eq!(requests(&text).len(), expected.len());
}

fn quoted(cells: &[&str], delimiter: &str) -> String {
    Vec::from_iter(cells.iter().map(|cell| format!("\"{}\"", cell.replace('"', "\"\""))))
        .join(delimiter)
}

#[test]
fn a_csv_is_read_by_its_header() {
    for (header, time) in [
        (
            "\u{FEFF}TimeGenerated [UTC],CIp,CsUriStem,ScBytes,ScStatus,Referer,UserAgent,Note",
            "%-m/%-d/%Y, %-I:%M:%S.250 %p",
        ),
        (
            "sep=;\nTimeGenerated;clientIP_s;requestUri_s;sentBytes_d;httpStatus_d;referer_s;userAgent_s;Note",
            "%d.%m.%Y %T",
        ),
        (
            "@timestamp,source.ip,url.original,bytes,response,referer,user_agent.original,message",
            "%b %-d, %Y @ %T.000",
        ),
        (
            "timestamp,httpRequest.remoteIp,httpRequest.requestUrl,httpRequest.responseSize,httpRequest.status,httpRequest.referer,httpRequest.userAgent,logName",
            "%FT%T.5Z",
        ),
        (
            "EdgeStartTimestamp\tClientIP\tClientRequestURI\tEdgeResponseBytes\tEdgeResponseStatus\tClientRequestReferer\tClientRequestUserAgent\tRayID",
            "%s",
        ),
    ] {
        let delimiter = [";", "\t"].into_iter().find(|it| header.contains(it)).unwrap_or(",");
        is_read(&format!("{header}\r\n"), |hit| {
            let size = if hit.size < 1000 {
                hit.size.to_string()
            } else {
                format!("{},{:03}", hit.size / 1000, hit.size % 1000)
            };
            let (time, status) = (hit.stamp(time), hit.status.to_string());
            quoted(
                &[
                    &time,
                    &hit.client,
                    &hit.target,
                    &size,
                    &status,
                    &hit.referrer,
                    &hit.agent,
                    "two\nlines",
                ],
                delimiter,
            )
        });
    }
}

#[test]
fn a_row_that_cannot_be_read_is_counted_and_a_doubtful_date_is_named() {
    let folder = Folder::new();
    let rows = "My export\ntime,url,status\n2026-09-01 08:00:00,/a,200\n2026-09-01,/b\nstatus,time,url\n404,2026-09-01 08:00:01,/c\n";
    let file = &folder.write("a.csv", rows).run("--format json a.csv").json()["files"][0];
    assert_eq!(
        (&file["requests"], &file["skipped"]),
        (&json!(2), &json!({"comment": 2, "malformed": 2}))
    );
    let rows =
        "TIME,URL,STATUS,TARGET\n".to_owned() + &"2026-09-01 08:00:00,/a,200,log\n".repeat(9);
    assert_eq!(requests(&rows).len(), 9);
    let ran =
        folder.write("b.csv", "time,url,status\n06/05/2026 08:00,/a,200\n").run("b.csv").expect(2);
    assert!(ran.err.contains("its day or its month"), "{}", ran.err);
}

#[test]
fn a_column_or_a_key_may_hold_the_whole_line() {
    let line = |hit: &Hit| hit.combined().trim_end().to_owned();
    is_read("@timestamp,@message\n", |hit| quoted(&[&hit.stamp("%F %T"), &line(hit)], ","));
    is_read("", |hit| json!({"PRIORITY": "6", "MESSAGE": line(hit)}).to_string());
    is_read("", |hit| json!({"MESSAGE": line(hit).into_bytes()}).to_string());
    is_read("", |hit| {
        format!("{} web1 nginx[7]: web1 nginx: {}", hit.stamp("%b %d %T"), line(hit))
    });
}

#[test]
fn a_guess_is_checked_against_the_values() {
    let line = |hit: &Hit, middle: String, is_swapped: bool| {
        let Hit { client, target, referrer, agent, .. } = hit;
        let [one, other] = if is_swapped { [agent, referrer] } else { [referrer, agent] };
        let time = hit.stamp("%d/%b/%Y:%T +0000");
        format!("{client} - - [{time}] \"GET {target} HTTP/1.1\" {middle} \"{one}\" \"{other}\"")
    };
    is_read("", |hit| {
        line(hit, format!("{} {} {}", hit.status, 1000 + hit.time % 991, hit.size), false)
    });
    is_read("", |hit| {
        line(hit, format!("{} {} {}", hit.status, hit.size, 1000 + hit.time % 991), false)
    });
    is_read("", |hit| line(hit, format!("{} rt=0.012 {}", hit.status, hit.size), false));
    is_read("", |hit| line(hit, format!("status={} {}", hit.status, hit.size), false));
    is_read("", |hit| line(hit, format!("{} bytes={} 17", hit.status, hit.size), false));
    is_read("", |hit| line(hit, format!("{} {}", hit.status, hit.size), hit.time > 500_000));
    is_read("", |hit| {
        let Hit { client, target, status, size, referrer, agent, .. } = hit;
        let time = hit.stamp("%FT%TZ");
        format!(
            "{time} ip={client} GET {target} {status} rt=3 {size} \"{referrer}\" ua=\"{agent}\""
        )
    });
    is_read("", |hit| {
        let Hit { client, target, status, size, referrer, agent, .. } = hit;
        json!({"time": hit.stamp("%FT%TZ"), "ip": client, "request": "GET", "url": target,
            "status": status, "bytes": size, "referer": referrer, "agent": agent})
        .to_string()
    });
}
