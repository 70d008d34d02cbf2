//! The report, `redirects` and `map` with `--against`: answers are evidence for the gate.

use crate::support::mock::{Mock, Received, page, redirect, reply};
use crate::support::site::{MOVES, history, site};
use crate::support::{DAY, Folder, GOOGLEBOT, Hit, combined};
use serde_json::Value;

/// The made-up site after its move. `own` answers first.
fn serve(own: fn(&Received) -> Option<String>) -> Mock {
    Mock::new(move |it| {
        let is_gone = MOVES.iter().any(|(old, _)| *old == it.path())
            || ["slugwatch", "/old/", "/emma/"].iter().any(|part| it.path().contains(part));
        own(it).unwrap_or(match is_gone {
            true => reply(404, "", ""),
            false => page(&it.path().to_lowercase(), ""),
        })
    })
}

fn asked(folder: &Folder, server: &Mock) -> Value {
    folder.findings(&format!("log --rate 1000 --against {}", server.url()))
}

fn rules(report: &Value) -> &Vec<Value> {
    report["rules"].as_array().unwrap()
}

/// Why it is held back, or `active`.
#[track_caller]
fn state<'a>(report: &'a Value, from: &str) -> &'a str {
    let rule = rules(report).iter().find(|rule| rule["from"] == from).unwrap();
    rule["held_back"]["kind"].as_str().unwrap_or("active")
}

fn is_listed(report: &Value, url: &str) -> bool {
    let mut fixes = report["fixes"].as_array().unwrap().iter();
    fixes.any(|fix| fix["urls"].as_array().unwrap().contains(&url.into()))
}

#[test]
fn no_rule_leads_to_a_script_that_answers_any_path() {
    let folder = Folder::new();
    folder.write("log", combined(&history(1, 14, 400)).replace("/learn/", "/index.php/"));
    let active = |report: &Value| {
        let to_script =
            rules(report).iter().filter(|it| it["to"].to_string().contains("index.php"));
        to_script.filter(|rule| rule["active"] == true).count()
    };
    assert!(active(&folder.findings("log")) >= 3);
    let server = serve(|it| {
        let text = format!("<title>Shop</title><p>You asked for {}", it.target);
        it.path().starts_with("/index.php/").then(|| reply(200, "", &text))
    });
    let report = asked(&folder, &server);
    assert_eq!((active(&report), state(&report, MOVES[2].0)), (0, "target-is-no-page"));
    assert!(!report["fixes"].to_string().contains("to /index.php"));
    let file = folder.run(&format!("redirects --server nginx log --against {}", server.url()));
    assert!(file.out.lines().all(|line| line.starts_with('#') || !line.contains("index.php")));
}

#[test]
fn a_form_is_settled_by_its_canonical_and_a_different_page_gets_no_rule() {
    const FORM: &str = "/Books/Dune";
    let folder = site();
    let plain = asked(&folder, &serve(|_| None));
    assert!(is_listed(&plain, FORM) && state(&plain, FORM) == "active");
    assert!(plain["fixes"].as_array().unwrap().iter().all(|fix| fix["checked"].is_string()));

    const RIGHT: &str = "<link rel=canonical href=https://example.com/books/dune>";
    let report =
        asked(&folder, &serve(|it| (it.path() == FORM).then(|| page("/books/dune", RIGHT))));
    assert!(!is_listed(&report, FORM));
    assert_eq!(report["already_fixed"][0]["detail"], "rel=canonical names /books/dune");

    const OWN: &str = "<link rel=canonical href=/Books/Dune>";
    let report = asked(&folder, &serve(|it| (it.path() == FORM).then(|| page("/books/dune", OWN))));
    assert!(is_listed(&report, FORM));

    let report = asked(&folder, &serve(|it| (it.path() == FORM).then(|| page("A film", ""))));
    assert!(!is_listed(&report, FORM) && !rules(&report).iter().any(|it| it["from"] == FORM));
}

#[test]
fn a_guess_becomes_active_by_its_title_and_not_by_merely_being_there() {
    let (folder, (old, _)) = (site(), MOVES[0]);
    assert_eq!(state(&folder.findings("log"), old), "unsure");
    assert_eq!(state(&asked(&folder, &serve(|_| None)), old), "unsure");
    let server = serve(|it| (it.path() == "/blog/url-design").then(|| page("Tips for a URL", "")));
    assert_eq!(state(&asked(&folder, &server), old), "active");
}

#[test]
fn what_the_site_has_mended_leaves_the_list_and_a_dead_target_is_held_back() {
    let server = serve(|it| match it.path() {
        "/blog/url-tips" => Some(redirect(301, "/blog/url-design")),
        "/shop/gift-cards" => Some(redirect(301, "/")),
        "/learn/first-steps" => Some(reply(404, "", "")),
        _ => None,
    });
    let folder = site();
    let report = asked(&folder, &server);
    assert!(!is_listed(&report, "/blog/url-tips") && is_listed(&report, "/shop/gift-cards"));
    assert_eq!(state(&report, "/tutorials/first-steps"), "target-dead");
    let text = folder.run(&format!("log --rate 1000 --against {}", server.url())).expect(0).out;
    assert!(text.contains("the site showed 1 URL to be fine"), "{text}");
    assert!(!server.targets().iter().any(|it| it.contains(".env") || it.contains("wp-login")));
}

#[test]
fn a_redirect_that_may_lead_nowhere_is_not_a_fix() {
    let server = serve(|it| match it.path() {
        "/blog/url-tips" => Some(redirect(301, "http://localhost:3000/blog/url-design")),
        "/shop/gift-cards" => Some(redirect(301, "/index.php")),
        "/tutorials/first-steps" => Some(redirect(302, "/contact")),
        "/tutorials/log-rotation" => Some(reply(403, "", "")),
        "/books/emma/" => Some(redirect(301, "/books/dune")),
        _ => None,
    });
    let report = asked(&site(), &server);
    assert_eq!(report["already_fixed"], serde_json::json!([]));
    assert_eq!(state(&report, "/tutorials/log-rotation"), "matches-working-url");
}

#[test]
fn a_file_of_rules_keeps_those_that_are_at_work() {
    let server = serve(|it| Some(redirect(301, MOVES.iter().find(|row| row.0 == it.path())?.1?)));
    let command =
        format!("redirects --server nginx --exact log --rate 1000 --against {}", server.url());
    let file = site().run(&command).expect(0).out;
    for (old, _) in &MOVES[..5] {
        assert!(file.contains(&format!("\nif ($slugwatch_path = \"{old}\"")), "{old}: {file}");
    }
}

#[test]
fn a_site_that_is_not_reached_changes_nothing() {
    let (folder, server) = (site(), Mock::new(|_| reply(401, "", "")));
    let (before, after) = (folder.findings("log"), asked(&folder, &server));
    assert_eq!(before["rules"], after["rules"]);
    assert_eq!(after["fixes"][0]["checked"], Value::Null);
    assert_eq!(before["fixes"][0]["urls"], after["fixes"][0]["urls"]);
}

#[test]
fn a_second_host_is_settled_by_a_canonical_that_names_the_first() {
    let line = |at: i64| {
        let mut hit = Hit::new(at * DAY / 300, &format!("/books/title-{}", at % 31), 200);
        hit.agent = if at % 4 == 0 { GOOGLEBOT.into() } else { hit.agent };
        let host = if at % 3 == 0 { "example.com" } else { "www.example.com" };
        format!("{host}:443 {}", Hit { size: 5000, ..hit }.combined())
    };
    let folder = Folder::new();
    folder.write("log", String::from_iter((0..3000).map(line)));
    let kinds = |report: Value| report["fixes"][0]["kind"].clone();
    assert_eq!(kinds(folder.findings("log")), "host");
    fn naming(host: &str, it: &Received) -> Option<String> {
        Some(page("A book", &format!("<link rel=canonical href=https://{host}{}>", it.target)))
            .filter(|_| !it.target.contains("slugwatch"))
    }
    assert_eq!(kinds(asked(&folder, &serve(|it| naming(it.header("host")?, it)))), "host");
    assert_eq!(kinds(asked(&folder, &serve(|it| naming("www.example.com", it)))), Value::Null);
}

#[test]
fn map_takes_the_titles_from_the_site_and_a_table_is_checked() {
    let server = serve(|it| match it.path() {
        "/p/17" => Some(page("Winter pruning of apple trees", "")),
        "/plans" => Some(redirect(301, "/pricing")),
        "/p/18" => Some(page("Opening hours and parking", "")),
        _ => None,
    });
    let (folder, against) = (Folder::new(), format!("--rate 1000 --against {}", server.url()));
    folder
        .write(
            "old.csv",
            "url,title\n/a/1,Winter pruning of apple trees\n/a/2,Opening hours and parking",
        )
        .write("new.txt", "/p/17\n/p/18\n")
        .write("map.csv", "/a,/p/17\n/b,/old/gone\n/pricing,/plans\n/w/*,/old/none\n");
    let map = |more: &str| folder.run(&format!("map --old old.csv --new new.txt {more}")).out;
    assert!(!map("").contains("/a/1,/p/17") && map(&against).contains("/a/1,/p/17"));
    let rules = folder.run(&format!("redirects --server nginx --from map.csv {against}")).out;
    let active =
        Vec::from_iter(rules.lines().filter(|line| line.contains("301") && !line.starts_with('#')));
    assert!(matches!(active[..], [only] if only.contains("/p/17")), "{rules}");
}
