//! Runs the cases in `testdata/cases`. `CASE=NAME cargo test cases` runs one.
//!
//! A line of a case's `log` is `HOURS COUNT STATUS URL [OPTION]...`. `HOURS` is `FROM-TO`, over
//! which the hits are spread evenly. `{}` in a URL is the number of the hit. The options are
//! `size=N`, `size=vary`, `from=REFERRER`, `to=LOCATION`, `method=M`, `by=AGENT` and
//! `ip=A`, without which each hit has a client of its own. `like=N` takes the clients of line N.
//! `expect` is part of the JSON report, in which lists are complete and "null" is null.

use std::collections::BTreeMap;

use crate::support::{BROWSER, Folder, HOUR, Hit, address, repo};
use rayon::prelude::*;
use serde_json::{Value, json};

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
        (Value::Object(_), Value::Object(keys)) => keys
            .iter()
            .map(|(key, part)| {
                (
                    key.clone(),
                    actual.get(key).map_or("(no such field)".into(), |own| trimmed(own, part)),
                )
            })
            .collect(),
        (Value::Array(items), Value::Array(parts)) if items.len() == parts.len() => {
            items.iter().zip(parts).map(|(a, b)| trimmed(a, b)).collect()
        }
        (Value::Null, _) => "null".into(),
        _ => actual.clone(),
    }
}

fn check(case: &Case) -> Result<(), String> {
    let folder = Folder::new();
    folder.write("access.log", (0..).zip(case.log.lines()).flat_map(requests).collect::<String>());
    case.files.iter().for_each(|(name, text)| _ = folder.write(name, text));
    let actual = trimmed(&folder.findings(&format!("{} access.log", case.args)), &case.expect);
    match actual == case.expect {
        true => Ok(()),
        false => Err(format!("expected {}\nfound    {actual}", case.expect)),
    }
}

#[test]
fn every_case_holds() {
    let (mut cases, wanted) = (Vec::new(), std::env::var("CASE").unwrap_or_default());
    for file in repo("testdata/cases").read_dir().unwrap() {
        let text = std::fs::read_to_string(file.unwrap().path()).unwrap();
        cases.extend(toml::from_str::<BTreeMap<String, Case>>(&text).unwrap());
    }
    cases.retain(|(name, _)| name.contains(&wanted));
    assert!(!cases.is_empty());
    let failure = |(name, case): &(String, Case)| Some(format!("{name}\n{}", check(case).err()?));
    let failures: Vec<_> = cases.par_iter().filter_map(failure).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}
