use proptest::prelude::*;

use super::*;
use crate::model::{Request, Skip};
use crate::report::json::Parsed;

/// Each line as JSON, or as the reason why it was skipped.
#[derive(Default)]
struct Lines(Vec<serde_json::Value>);

impl Sink for Lines {
    fn request(&mut self, request: &Request) -> Result<(), Skip> {
        let mut value = serde_json::to_value(Parsed::of(request)).unwrap();
        value["filtered"] = request.filtered.into();
        self.0.push(value);
        Ok(())
    }

    fn skipped(&mut self, why: Skip, _: u64, _: &[u8]) {
        self.0.push(crate::model::name_of(why).into());
    }
}

fn read(log: &str, format: Option<&str>) -> Vec<serde_json::Value> {
    let (format, mut lines) = (Format::new(format, None).unwrap(), Lines::default());
    LineReader::new(&format).read(
        log.as_bytes(),
        &mut Survey::of(log.as_bytes(), &format).context,
        &mut lines,
    );
    lines.0
}

#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    format: Option<String>,
    log: String,
    /// What the last line has beyond the usual, or why it is skipped.
    #[serde(default)]
    expect: serde_json::Value,
}

#[test]
fn every_layout_is_read() {
    let (cases, mut failures) = (cases(), Vec::new());
    for (name, case) in &cases {
        let last = read(&case.log, case.format.as_deref()).pop().unwrap();
        let mut expected = serde_json::json!({"time": "2026-09-01T08:00:00Z", "method": "GET", "target": "/a?b=1", "status": 404});
        case.expect
            .as_object()
            .into_iter()
            .flatten()
            .for_each(|(key, value)| expected[key] = value.clone());
        let is_same = |(key, value): (&String, &serde_json::Value)| {
            last[key] == *value || value == "null" && last[key].is_null()
        };
        let is_right = if case.expect.is_string() {
            last == case.expect
        } else {
            expected.as_object().unwrap().iter().all(is_same)
        };
        failures.extend((!is_right).then(|| format!("{name}: {last}")));
    }
    assert!(failures.is_empty() && cases.len() > 40, "{}", failures.join("\n"));
}

#[test]
fn a_bad_format_string_is_refused_by_name() {
    for (format, message) in [
        ("$remote_addr \"$request\" $status", "no time"),
        ("%h %t %>s", "no target"),
        ("%t \"%r\"", "no status"),
        (" - [] \"\"", "single quotes"),
        ("$time_local $request_uri $status$body_bytes_sent", "nothing between them"),
        (&"$a ".repeat(6000), "limit"),
    ] {
        let error = Format::new(Some(format), None).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn json_nesting_has_a_limit() {
    let line = |depth| {
        format!(
            r#"{{"time":1788249600,"status":200,"uri":"/","x":{}{}}}"#,
            "[".repeat(depth),
            "]".repeat(depth)
        )
    };
    assert_eq!(read(&line(json::MAX_DEPTH - 1), None)[0]["status"], 200);
    assert_eq!(read(&line(100_000), None), ["malformed"]);
}

/// A plan reads past a line's end, and so declines the last of a chunk.
const PADDING: &str = "\n                                                                \n";

fn cases() -> Vec<(String, Case)> {
    let cases: std::collections::BTreeMap<String, Case> =
        toml::from_str(include_str!("../../../testdata/formats.toml")).unwrap();
    cases.into_iter().collect()
}

/// A case's last line, and what is known of the layout there.
fn last_line(case: &Case) -> (&str, Format, Context) {
    let format = Format::new(case.format.as_deref(), None).unwrap();
    let mut context = Survey::of(case.log.as_bytes(), &format).context;
    context.follow_all(case.log.as_bytes());
    (case.log.lines().last().unwrap(), format, context)
}

#[test]
fn plain_lines_of_every_kind_of_layout_go_the_fast_way() {
    let mut planned = Vec::new();
    for (name, case) in cases() {
        let (line, format, context) = last_line(&case);
        let chunk = format!("{line}{PADDING}");
        let (mut reader, chunk) = (LineReader::new(&format), chunk.as_bytes());
        let Some(plan) = reader.plan(chunk, &context) else { continue };
        let marks = Vec::from_iter(
            (0..line.len() as u32).filter(|&at| chunk[at as usize] == plan.delimiter),
        );
        let line = super::reader::unwrapped(chunk, 0..line.len(), &marks);
        let read =
            line.and_then(|line| plan.read(line, &mut Default::default(), &mut { plan.habits }));
        planned.extend(read.map(|()| name));
    }
    let fast = "common combined vhost host-after-size ingress-nginx tabs bars commas key-value ltsv \
        syslog syslog-5424 cri caddy traefik cloudflare iis iis-no-header iis-native cloudfront \
        alb-with-a-redirect elb s3 haproxy nginx-directive apache-bare preset";
    for name in fast.split_whitespace() {
        assert!(planned.iter().any(|other| other == name), "{name} is not among {planned:?}");
    }
}

proptest! {
    #![proptest_config(crate::seeded::cases(30_000))]

    #[test]
    fn the_fast_way_agrees_with_the_general_one(
        case in 0..1000usize,
        edits in prop::collection::vec((0..400usize, 0..3usize, "[ \"\\\\%?#0-9a:,|/\\[\\]{}\\-\t]{0,2}"), 0..3),
    ) {
        static CASES: std::sync::LazyLock<Vec<(String, Format, Context)>> = std::sync::LazyLock::new(|| {
            let prepare = |(_, case): &(String, Case)| {
                let (line, format, context) = last_line(case);
                (line.to_owned(), format, context)
            };
            cases().iter().map(prepare).collect()
        });
        let (sample, format, context) = &CASES[case % CASES.len()];
        let mut line = sample.clone().into_bytes();
        for (at, length, text) in edits {
            let at = at % (line.len() + 1);
            line.splice(at..(at + length).min(line.len()), text.bytes());
        }
        // The sample comes first, so that the plan and the remembered minute are its own.
        let chunk = [sample.as_bytes(), b"\n", &line, PADDING.as_bytes()].concat();
        let (mut fast, mut general, mut reader) = (Lines::default(), Lines::default(), LineReader::new(format));
        reader.read(&chunk, &mut context.clone(), &mut fast);
        let (mut context, mut start) = (context.clone(), 0);
        for line in lines(&chunk) {
            reader.read_slowly(&chunk, start..start + line.len(), 0, &mut context, &mut general);
            start += line.len() + 1;
        }
        prop_assert_eq!(fast.0, general.0, "{}", String::from_utf8_lossy(&line));
    }
}
