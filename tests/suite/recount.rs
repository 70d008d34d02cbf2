//! Each number and date in a row is true of the raw lines, and a crowd proves nothing for others.

use crate::support::visits::{Scenario, Site};
use crate::support::{DAY, Folder, HOUR, Hit, combined, repo};
use serde_json::{Value, json};

fn text<'a>(value: &'a Value, field: &str) -> &'a str {
    value[field].as_str().unwrap_or_default()
}

/// The requests that a fix is about, for one of its URLs.
fn requests_for<'a>(url: &str, kind: &str, requests: &'a [Value]) -> Vec<&'a Value> {
    let asked = requests.iter().filter(|request| request["target"] == url);
    let counts = |request: &&Value| match request["status"].as_u64().unwrap() {
        200 | 304 => kind == "duplicate",
        status => status >= 400,
    };
    asked.filter(counts).collect()
}

/// Returns how many fixes it has checked.
fn recount(folder: &Folder, logs: &str) -> usize {
    let requests = folder.run(&format!("parse -q {logs}")).expect(0).json_lines();
    let report = folder.findings(logs);
    let fixes = report["fixes"].as_array().unwrap();
    for fix in fixes {
        let urls = fix["urls"].as_array().unwrap().iter().map(|url| url.as_str().unwrap());
        let own =
            Vec::from_iter(urls.flat_map(|url| requests_for(url, text(fix, "kind"), &requests)));
        let times = || own.iter().map(|request| text(request, "time"));
        let is_crawl = |it: &&&Value| text(it, "agent").contains("Googlebot");
        let naive =
            json!([own.len(), own.iter().filter(is_crawl).count(), times().min(), times().max()]);
        assert_eq!(json!([fix["hits"], fix["crawled"], fix["first"], fix["last"]]), naive, "{fix}");
    }
    fixes.len()
}

#[test]
fn the_demos_fixes_agree_with_a_naive_count() {
    assert_eq!(recount(&Folder::new(), &repo("testdata/demo").display().to_string()), 4);
}

#[test]
fn a_simulated_sites_fixes_agree_with_a_naive_count() {
    for (seed, edited, removed, move_day) in [(1, 20, 6, 7), (2, 2, 1, 3), (3, 30, 0, 13)] {
        let scenario = Scenario { seed, edited, removed, move_day, ..Scenario::default() };
        let folder = Folder::new();
        folder.write("log", combined(&Site::new(scenario).all()));
        assert!(recount(&folder, "log") > 0, "{scenario:?}");
    }
}

/// `visitors` come on each of `days`, and load a style sheet. Form spam, which loads nothing, asks
/// for 200 URLs. Returns the URLs of the fixes.
fn on_a_crowded_site(days: i64, visitors: i64) -> Value {
    let hit = |time, client: i64, url: &str, status| Hit {
        client: format!("2001:db8:{:x}:{:x}::1", client >> 16, client & 0xFFFF),
        referrer: "https://example.com/guide".into(),
        ..Hit::new(time, url, status)
    };
    let (crowd, mut log) = (days * visitors, String::new());
    for visitor in 0..crowd {
        let time = visitor * DAY / visitors;
        log += &hit(time, visitor, "/site.css", 200).combined();
        if visitor % 50 == 0 {
            log += &Hit { referrer: "-".into(), ..hit(time, visitor, "/guide", 200) }.combined();
        }
        if visitor >= crowd - 30 {
            log += &hit(time, visitor, "/missed", 404).combined();
        }
    }
    for spam in 0..200 * 30 {
        let url = format!("/offer-{}", spam % 200);
        log += &hit(days * DAY - HOUR + spam / 2, crowd + spam, &url, 404).combined();
    }
    let report = Folder::new().write("log", log).findings("log");
    report["fixes"].as_array().unwrap().iter().map(|fix| fix["urls"].clone()).collect()
}

#[test]
fn half_a_million_visitors_in_a_day_vouch_for_no_form_spam() {
    assert_eq!(on_a_crowded_site(1, 500_000), json!([["/missed"]]));
}

#[test]
#[ignore = "writes two million lines"]
fn nor_do_five_thousand_a_day_for_400_days() {
    assert_eq!(on_a_crowded_site(400, 5_000), json!([["/missed"]]));
}

#[test]
fn a_flood_of_referring_hosts_leaves_the_sites_own_known() {
    let from = |host: &str, hit| Hit { referrer: format!("https://{host}/guide"), ..hit };
    let mut hits = Vec::new();
    for at in 0..30 {
        hits.push(Hit::new(at, "/guide", 200));
        hits.push(from("example.com", Hit::new(at, "/a.css", 200)));
        hits.push(from("example.com", Hit::new(at, "/gone1", 404)));
    }
    hits.extend((0..60_000).map(|at| {
        let hit = from(&format!("spam{at}.example"), Hit::new(HOUR + at, "/guide", 200));
        Hit { agent: "ExampleBot/1.0".into(), ..hit }
    }));
    let report = Folder::new().write("log", combined(&hits)).findings("log");
    assert_eq!(report["fixes"][0]["linked_from"], json!(["/guide"]));
}
