//! What the gate says of patterns and host rules, and what the report then advises.

use crate::support::{Folder, HOUR, Hit, address};
use serde_json::{Value, json};

/// Thirty visitors, between those hours.
fn visits(hours: std::ops::Range<i64>, request: &str, status: u16, location: &str) -> String {
    let (method, url) = request.split_once(' ').unwrap_or(("GET", request));
    let (host, target) = url.split_at(url.find('/').unwrap());
    let host = if host.is_empty() { "example.com" } else { host };
    let line = |at: i64| {
        let time = hours.start * HOUR + (hours.end - hours.start) * HOUR * at / 30;
        let referrer = ["https://www.google.com/", "https://example.com/"][at as usize % 2];
        let line = json!({
            "time": Hit::new(time, "", 0).stamp("%FT%TZ"), "remote_addr": address(at as u32),
            "method": method, "host": host, "request_uri": target, "status": status, "size": 900,
            "location": location, "referer": referrer, "user_agent": crate::support::BROWSER,
        });
        format!("{line}\n")
    };
    (0..30).map(line).collect()
}

fn always(request: &str, status: u16) -> String {
    visits(0..200, request, status, "")
}

fn renamed(old: &str, new: &str) -> String {
    visits(0..100, old, 200, "") + &visits(100..200, old, 404, "") + &visits(100..200, new, 200, "")
}

/// Three pages have moved from /docs to /guide.
fn moved(more: &str) -> Folder {
    let pages = ["first-steps", "log-rotation", "rewrite-rules"]
        .map(|page| renamed(&format!("/docs/{page}"), &format!("/guide/{page}")));
    let folder = Folder::new();
    folder.write("log", always("/", 200).repeat(9) + &pages.concat() + more);
    folder
}

fn hold_on(kind: &str, folder: &Folder) -> Value {
    let report = folder.findings("log");
    let rule = report["rules"].as_array().unwrap().iter().find(|rule| rule["kind"] == kind);
    rule.unwrap_or_else(|| panic!("{}", report["rules"]))["held_back"]["kind"].clone()
}

#[test]
fn a_pattern_takes_only_what_is_dead() {
    for (other, hold) in [
        (always("/docs/never-was", 404), None),
        (visits(0..200, "/docs/account", 302, "/sign-in"), Some("matches-working-url")),
        (always("/docs/team", 401), Some("matches-working-url")),
        (always("/docs/members", 403), Some("matches-working-url")),
        (always("/docs/live", 101), Some("matches-working-url")),
        (always("/docs/withdrawn", 410), Some("retired")),
        (always("PUT /docs/drafts", 204), Some("takes-posts")),
        (always("/docs/first-steps?id=7", 200), Some("live-with-query")),
    ] {
        let folder = moved(&other);
        assert_eq!(hold_on("pattern", &folder), json!(hold));
        folder.write("map.csv", "/docs/*,/guide/*\n");
        let rules = folder.run("redirects --server csv --from map.csv log").expect(0).out;
        assert_eq!(rules.contains("\n/docs/*,"), hold.is_none(), "{hold:?}: {rules}");
    }
}

#[test]
fn a_host_rule_sends_no_live_page_to_a_404() {
    let few = |url: String| String::from_iter(always(&url, 200).split_inclusive('\n').step_by(3));
    let both = ["/", "/about", "/contact", "/prices"]
        .map(|page| always(page, 200).repeat(9) + &few(format!("www.example.com{page}")));
    let folder = Folder::new();
    assert_eq!(hold_on("host", folder.write("log", both.concat())), Value::Null);
    folder.append("log", few("www.example.com/forum".into()) + &always("/forum", 404));
    assert_eq!(hold_on("host", &folder), "only-on-this-host");
}

#[test]
fn redirects_says_what_a_pattern_sends_to_no_page() {
    let gone = visits(0..100, "/docs/faq", 200, "") + &visits(100..200, "/docs/faq", 404, "");
    let ran = moved(&gone).run("redirects --server nginx log").expect(0);
    assert!((ran.out + &ran.err).contains("/guide/faq"));
}

#[test]
fn the_report_advises_no_redirect_that_is_held_back() {
    let log = always("/", 200).repeat(9) + &renamed("/sign_up_here", "/sign-up-here");
    let folder = Folder::new();
    let advises = |folder: &Folder| folder.run("log").expect(0).out.contains("Redirect it");
    assert!(advises(folder.write("log", log)));
    folder.append("log", always("POST /sign_up_here", 200));
    assert!(!advises(&folder));
}

#[test]
fn a_redirect_that_ends_in_a_404_fixes_nothing() {
    let log = [
        always("/", 200).repeat(9),
        visits(0..50, "/old-post", 200, ""),
        visits(50..100, "/old-post", 404, ""),
        visits(100..200, "/old-post", 301, "/nowhere"),
        visits(100..200, "/nowhere", 404, ""),
    ];
    let folder = Folder::new();
    let report = folder.write("log", log.concat()).findings("log");
    let page = report["broken"].as_array().unwrap().iter().find(|it| it["path"] == "/old-post");
    assert_eq!(page.unwrap()["state"], "open");
    assert!(!report["fixes"].to_string().contains("Link to the final URL"));
}

#[test]
fn verify_accepts_a_shortened_chain_and_lists_undecided_rows() {
    let log = visits(0..9, "/a", 301, "/c") + &visits(0..9, "/b", 301, "/c");
    let folder = Folder::new();
    folder.write("log", log + &always("/c", 200) + &always("/open", 404));
    folder.write("map.csv", "old,new\n/a,/b\n/b,/c\n# /open,/c\n# /unasked,/c\n");
    let result = folder.run("verify --format json map.csv log").expect(1).json();
    assert_eq!([&result["rows"][0]["outcome"], &result["rows"][1]["outcome"]], ["ok"; 2]);
    assert_eq!(result["undecided"], json!([{"line": 4, "old": "/open", "hits": 30}]));
}
