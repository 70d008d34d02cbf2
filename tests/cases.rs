//! Runs the cases in `testdata/cases`, each by its name: `cargo test --test cases NAME`.
//!
//! A line of a case's `log` is `HOURS COUNT STATUS URL [OPTION]...`. `HOURS` is `FROM-TO`, over
//! which the hits are spread evenly. `{}` in a URL is the number of the hit. The options are
//! `size=N`, `size=vary`, `from=REFERRER`, `to=LOCATION`, `method=M`, `by=AGENT` and
//! `ip=A`, without which each hit has a client of its own. `like=N` takes the clients of line N.
//! `expect` is part of the JSON report, in which lists are complete and "null" is null.

mod support;

use std::collections::BTreeMap;

use libtest_mimic::{Arguments, Failed, Trial};
use serde_json::{Value, json};
use support::{BROWSER, Folder, HOUR, Hit, address, repo};

#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    #[serde(default)]
    args: String,
    #[serde(default)]
    files: BTreeMap<String, String>,
    log: String,
    expect: Value,
}

fn requests((number, line): (u32, &str)) -> Vec<String> {
    let words: Vec<&str> = line.split_whitespace().collect();
    let [hours, count, status, url, options @ ..] = &words[..] else { panic!("{line}") };
    let (from, to) = hours
        .split_once('-')
        .map(|(a, b)| (a.parse::<f64>().unwrap(), b.parse::<f64>().unwrap()))
        .unwrap();
    let option =
        |name: &str| options.iter().find_map(|option| option.strip_prefix(name)?.strip_prefix('='));
    let count: u32 = count.parse().unwrap();
    let number = option("like").map_or(number, |line| line.parse().unwrap());
    let request = |at: u32| {
        let time = ((from + (to - from) * f64::from(at) / f64::from(count)) * HOUR as f64) as i64;
        let size = option("size").map(|size| size.parse().unwrap_or(9000 + at * 337 % 2000));
        json!({
            "time": Hit::new(time, "", 0).stamp("%FT%TZ"), "status": status, "size": size, "remote_addr": option("ip").map_or(address((number << 12) + at), String::from),
            "method": option("method").unwrap_or("GET"), "request_uri": url.replace("{}", &at.to_string()),
            "referer": option("from").map(|url| url.replace("{}", &at.to_string())), "location": option("to"), "user_agent": option("by").unwrap_or(BROWSER),
        })
    };
    (0..count).map(|at| format!("{}\n", request(at))).collect()
}

/// `actual` with only the keys that `expected` has.
fn trimmed(actual: &Value, expected: &Value) -> Value {
    match (actual, expected) {
        (Value::Object(_), Value::Object(keys)) => {
            keys.iter().map(|(key, part)| (key.clone(), trimmed(&actual[key], part))).collect()
        }
        (Value::Array(items), Value::Array(parts)) if items.len() == parts.len() => {
            items.iter().zip(parts).map(|(a, b)| trimmed(a, b)).collect()
        }
        (Value::Null, _) => "null".into(),
        _ => actual.clone(),
    }
}

fn check(case: &Case) -> Result<(), Failed> {
    let folder = Folder::new();
    folder.write("access.log", (0..).zip(case.log.lines()).flat_map(requests).collect::<String>());
    case.files.iter().for_each(|(name, text)| _ = folder.write(name, text));
    let actual = trimmed(&folder.findings(&format!("{} access.log", case.args)), &case.expect);
    match actual == case.expect {
        true => Ok(()),
        false => Err(format!("expected {}\nfound    {actual}", case.expect).into()),
    }
}

fn main() {
    let mut trials = Vec::new();
    for file in repo("testdata/cases").read_dir().unwrap() {
        let path = file.unwrap().path();
        let (topic, text) = (path.file_stem().unwrap().display(), std::fs::read_to_string(&path));
        for (name, case) in toml::from_str::<BTreeMap<String, Case>>(&text.unwrap()).unwrap() {
            trials.push(Trial::test(format!("{topic}::{name}"), move || check(&case)));
        }
    }
    assert!(!trials.is_empty());
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
