//! What strangers write in a log is no evidence, and a move needs proof.

use std::collections::BTreeMap;

use crate::support::site::Random;
use crate::support::{BROWSER, DAY, Folder, GOOGLEBOT, HOUR, Hit, address, combined};
use serde_json::{Value, json};

const SITE: &str = "https://example.com";
const SEARCH: &str = "https://www.google.com/";
const DAYS: i64 = 14;
const SLUGS: [&str; 4] =
    ["wool-care-tips", "darning-old-socks", "linen-in-summer", "sewing-on-buttons"];

/// A site whose visitors load its style sheet.
#[derive(Clone, Default)]
struct Log(Vec<Hit>);

impl Log {
    fn healthy() -> Log {
        let mut log = Log::default();
        for page in ["/", "/pricing", "/guides/", "/guides/knots"] {
            log.visits(0..DAYS, page, 200, SEARCH);
        }
        log
    }

    /// Three a day, each by a client of its own. Each page has a size of its own.
    fn hits(&mut self, days: std::ops::Range<i64>, url: &str, status: u16, from: &str) -> Vec<Hit> {
        let size = 5_000 + 700 * url.bytes().map(u64::from).sum::<u64>();
        let first = self.0.len();
        for time in (days.start * DAY..days.end * DAY).step_by(8 * HOUR as usize) {
            let (client, referrer) = (address(self.0.len() as u32), from.to_owned());
            let hit = Hit::new(time + self.0.len() as i64 % HOUR, url, status);
            self.0.push(Hit { client, referrer, size: size as _, ..hit });
        }
        self.0[first..].to_vec()
    }

    fn visits(&mut self, days: std::ops::Range<i64>, url: &str, status: u16, from: &str) {
        for visit in self.hits(days, url, status, from) {
            self.0.push(loading(&visit, "/site.css", 200));
        }
    }

    fn crawls(&mut self, url: &str, status: u16) -> &mut [Hit] {
        let first = self.0.len();
        self.hits(0..DAYS, url, status, "-");
        self.0[first..].iter_mut().for_each(|hit| hit.agent = GOOGLEBOT.into());
        &mut self.0[first..]
    }

    fn report(&self) -> Value {
        let (folder, mut hits) = (Folder::new(), self.0.clone());
        hits.sort_by_key(|hit| hit.time);
        folder.write("log", combined(&hits)).findings("log")
    }
}

fn loading(visit: &Hit, file: &str, status: u16) -> Hit {
    let referrer = format!("{SITE}{}", visit.target);
    Hit { target: file.into(), status, referrer, ..visit.clone() }
}

fn list<'a>(report: &'a Value, name: &str) -> impl Iterator<Item = &'a Value> {
    report[name].as_array().unwrap().iter()
}

fn kinds(report: &Value) -> Vec<&str> {
    list(report, "fixes").map(|fix| fix["kind"].as_str().unwrap()).collect()
}

fn active(report: &Value) -> BTreeMap<String, String> {
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let rules = list(report, "rules").filter(|rule| rule["active"] == true);
    rules.map(|rule| (text(&rule["from"]), text(&rule["to"]))).collect()
}

fn successor<'a>(report: &'a Value, path: &str) -> &'a Value {
    let mut dead = list(report, "broken").chain(list(report, "missing"));
    dead.find(|page| page["path"] == path).map_or(&Value::Null, |page| &page["successor"])
}

#[test]
fn a_link_counts_only_if_its_clients_load_files() {
    let (mut spam, mut real) = (Log::healthy(), Log::healthy());
    spam.hits(0..DAYS, "/member/x", 404, &format!("{SITE}/pricing"));
    real.visits(0..DAYS, "/member/x", 404, &format!("{SITE}/pricing"));
    assert_eq!(spam.report()["fixes"], json!([]));
    assert_eq!(kinds(&real.report()), ["dead-page"]);
}

#[test]
fn no_advice_leads_to_a_garbled_form() {
    let mut log = Log::healthy();
    log.visits(0..7, "/old/wool-care-tips", 200, SEARCH);
    log.visits(7..DAYS, "/old/wool-care-tips", 404, SEARCH);
    log.visits(7..DAYS, "//wool-care-tips", 200, SEARCH);
    assert_eq!(successor(&log.report(), "/old/wool-care-tips"), &Value::Null);
    log.visits(12..DAYS, "/wool-care-tips", 200, SEARCH);
    let report = log.report();
    assert_eq!(successor(&report, "/old/wool-care-tips")["path"], "/wool-care-tips");
}

#[test]
fn an_outage_that_is_over_is_no_numbered_thing_to_fix() {
    let (folder, mut log) = (Folder::new(), Log::healthy());
    let failed = |at: i64| Hit::new(12 * DAY + 2 * HOUR + at * 120, "/pricing", 502);
    log.0.extend((0..40).map(failed));
    let out = folder.write("log", combined(&log.0)).run("log").expect(0).out;
    assert!(
        out.contains("Nothing to fix.") && out.contains("Over: The site answered 502"),
        "{out}"
    );
}

#[test]
fn a_word_list_is_no_chain_of_redirects() {
    let mut log = Log::healthy();
    for first in log.hits(0..DAYS, "/media/", 301, "-") {
        for (pause, word) in (1..).zip(["/pictures/", "/documents/", "/archive/"]) {
            log.0.push(Hit { time: first.time + pause, target: word.into(), ..first.clone() });
        }
    }
    assert_eq!(log.report()["notices"], json!([]));
}

#[test]
fn a_url_that_grows_at_each_hop_is_a_loop() {
    let mut log = Log::healthy();
    for first in log.hits(0..DAYS, "/orders/", 302, SEARCH) {
        log.0.push(loading(&Hit { time: first.time - 60, ..first.clone() }, "/site.css", 200));
        for hop in 1..20 {
            let target = format!("/enter?next={}", "x".repeat(hop));
            log.0.push(Hit { target, ..first.clone() });
        }
    }
    assert_eq!(kinds(&log.report())[0], "redirect-loop");
}

#[test]
fn the_home_page_under_any_path_is_no_successor() {
    let mut log = Log::healthy();
    let home = log.0[0].size;
    for slug in SLUGS {
        log.crawls(&format!("/{slug}"), 404);
        log.crawls(&format!("/index.php/{slug}"), 200).iter_mut().for_each(|hit| hit.size = home);
    }
    let report = log.report();
    assert_eq!((kinds(&report), &report["rules"]), (vec!["old-urls"], &json!([])));
}

#[test]
fn pages_that_were_there_all_along_took_no_pages_place() {
    let languages = SLUGS.map(|slug| [format!("/en/{slug}"), format!("/de/{slug}")]);
    let numbers =
        [4, 8, 12, 16].map(|id| [format!("/reports/{id}/show"), format!("/events/{id}/show")]);
    for pairs in [languages, numbers] {
        let mut log = Log::healthy();
        for [old, other] in &pairs {
            log.visits(0..9, old, 200, SEARCH);
            log.visits(9..DAYS, old, 404, SEARCH);
            log.visits(0..DAYS, other, 200, SEARCH);
        }
        let report = log.report();
        assert_eq!((active(&report), &report["moves"]), (BTreeMap::new(), &json!([])));
        assert_eq!(list(&report, "broken").count(), pairs.len());
    }
}

#[test]
fn wrong_links_are_no_move_but_search_visits_to_a_former_section_are() {
    let report = |from: &str| {
        let mut log = Log::healthy();
        for name in ["hours", "prices", "directions"] {
            log.visits(0..DAYS, &format!("/info/{name}"), 404, from);
            log.visits(0..DAYS, &format!("/about/{name}"), 200, SEARCH);
        }
        log.report()
    };
    let linked = report(&format!("{SITE}/pricing"));
    assert_eq!((kinds(&linked), active(&linked).len()), (vec!["dead-section"], 0));
    assert_eq!(successor(&linked, "/info/hours")["confidence"], "medium");
    assert_eq!(kinds(&report(SEARCH)), ["moved-section"]);
}

#[test]
fn an_id_that_another_slug_has_now_does_not_beat_the_slug() {
    let mut log = Log::healthy();
    let urls = |at: usize| {
        (
            format!("/forum/topic/{}-{}", 4100 + at, SLUGS[at]),
            format!("/t/{}/{}", SLUGS[at], 4100 + (at + 1) % 4),
        )
    };
    for (old, new) in (0..4).map(urls) {
        log.visits(0..7, &old, 200, SEARCH);
        log.visits(7..DAYS, &old, 404, SEARCH);
        log.visits(7..DAYS, &new, 200, SEARCH);
    }
    let report = log.report();
    (0..4).map(urls).for_each(|(old, new)| assert_eq!(successor(&report, &old)["path"], new));
}

#[test]
fn amp_and_garbled_urls_lead_to_their_pages() {
    let mut log = Log::healthy();
    let page = "/%D0%BE%D0%BF%D0%BB%D0%B0%D1%82%D0%B0";
    let pairs = [
        ("/guides/knots/amp/", "/guides/knots"),
        ("/%C3%90%C2%BE%C3%90%C2%BF%C3%90%C2%BB%C3%90%C2%B0%C3%91%E2%80%9A%C3%90%C2%B0", page),
        (&page.replace('%', "%25"), page),
    ];
    log.visits(0..DAYS, page, 200, SEARCH);
    pairs.iter().for_each(|(dead, _)| log.visits(0..DAYS, dead, 404, SEARCH));
    let report = log.report();
    pairs.iter().for_each(|(dead, live)| assert_eq!(successor(&report, dead)["path"], *live));
}

#[test]
fn a_relative_path_is_one_fix_for_all_folders() {
    let mut log = Log::healthy();
    for folder in ["/blog", "/services", "/shop"] {
        let page = format!("{folder}/first");
        log.visits(0..DAYS, &format!("{folder}/about/team"), 404, &format!("{SITE}{page}"));
        for visit in log.hits(0..DAYS, &page, 200, SEARCH) {
            log.0.push(loading(&visit, &format!("{folder}/js/menu.js"), 404));
        }
    }
    assert_eq!(kinds(&log.report()), ["relative-links", "missing-files"]);
}

#[test]
fn quiet_documents_are_a_lost_folder_and_robots_txt_is_no_page() {
    let mut log = Log::healthy();
    for at in 0..12 {
        let url = format!("/sheets/{}.pdf", "abcdefghijkl".split_at(at).1);
        let crawls = log.hits(DAYS - 4..DAYS, &url, 404, "-").len();
        log.0.iter_mut().rev().take(crawls).for_each(|hit| hit.agent = GOOGLEBOT.into());
    }
    log.crawls("/robots.txt", 404)[..9].iter_mut().for_each(|hit| hit.status = 200);
    assert_eq!(log.report()["fixes"], json!([]));
    log.visits(DAYS - 1..DAYS, "/sheets/l.pdf", 404, SEARCH);
    let report = log.report();
    assert_eq!(kinds(&report), ["dead-section"]);
    assert_eq!(report["fixes"][0]["urls"].as_array().unwrap().len(), 12);
}

#[test]
fn the_referrers_of_files_show_a_second_address() {
    let mut log = Log::healthy();
    for visit in log.hits(0..DAYS, "/pricing", 200, "-") {
        let referrer = "http://www.example.com/pricing".into();
        log.0.push(Hit { referrer, ..loading(&visit, "/site.css", 200) });
    }
    let summary = "http://www.example.com serves the same pages as https://example.com";
    assert_eq!(log.report()["fixes"][0]["summary"], summary);
}

#[test]
fn domains_that_serve_one_site_are_one_fix() {
    let (folder, mut log) = (Folder::new(), Log::healthy());
    log.crawls("/pricing", 200);
    let lines = combined(&log.0);
    let on =
        |host: &str| String::from_iter(lines.lines().map(|line| format!("{host}:443 {line}\n")));
    let hosts = ["example.com", "www.example.com", "example.net", "www.example.net", "example.org"];
    let report = folder.write("log", hosts.map(on).concat()).findings("log");
    assert_eq!(kinds(&report), ["host"]);
    let notice = list(&report, "notices").find(|it| it["kind"] == "other-address").unwrap();
    assert_eq!(notice["items"].as_array().unwrap().len(), 2);
}

#[test]
fn a_product_of_several_collections_keeps_its_own_url() {
    let mut log = Log::healthy();
    for folder in ["", "/collections/sale", "/collections/gifts"] {
        let first = log.0.len();
        log.visits(0..DAYS, &format!("{folder}/products/salt-cellar"), 200, SEARCH);
        log.0[first..].iter_mut().for_each(|hit| hit.size = 31_000);
    }
    let report = log.report();
    let kept = Vec::from_iter(list(&report, "twins").map(|twin| &twin["keep"]));
    assert_eq!(kept, ["/products/salt-cellar"; 2]);
}

/// A server that ignores case and a final slash, and has renamed one page.
fn answer(target: &str, time: i64) -> u16 {
    match target.to_lowercase().trim_end_matches('/') {
        "" | "/pricing" | "/guides" | "/guides/knots" | "/site.css" => 200,
        "/blog/wool-care-tips" if time < 7 * DAY => 200,
        "/guides/wool-care-tips" if time >= 7 * DAY => 200,
        _ => 404,
    }
}

#[test]
fn five_strangers_make_no_rule_against_a_page_in_use_and_change_no_target() {
    const TARGETS: &str = "/ // /PRICING /Pricing/ /pricing/ /guides /GUIDES/ /guides/Knots /site.css \
        /guides/index.html /info/pricing /info/guides /info/knots /Guides/Wool-Care-Tips/ /wool-care-tips \
        /blog/wool-care-tips /.env";
    let (targets, mut site) = (Vec::from_iter(TARGETS.split(' ')), Log::healthy());
    site.visits(0..7, "/blog/wool-care-tips", 200, SEARCH);
    site.visits(7..DAYS, "/blog/wool-care-tips", 404, SEARCH);
    site.visits(7..DAYS, "/guides/wool-care-tips", 200, SEARCH);
    let before = active(&site.report());
    assert_eq!(before["/blog/wool-care-tips"], "/guides/wool-care-tips");
    for seed in 1..=24 {
        let (mut random, mut log) = (Random(seed), site.clone());
        let mut pick = |count: usize| random.below(count as u64) as usize;
        // Strangers who agree on a few URLs are the most dangerous.
        let own = [0; 4].map(|_| targets[pick(targets.len())]);
        for at in 0..5 * 200 {
            let (target, time) = (own[pick(own.len())], pick((DAYS * DAY) as usize) as i64);
            let from = ["-", SEARCH, "https://example.com/", "https://example.com/pricing"];
            let hit = Hit {
                client: format!("203.0.113.{}", 1 + at % 5),
                agent: [BROWSER, GOOGLEBOT][pick(2)].into(),
                referrer: from[pick(from.len())].into(),
                ..Hit::new(time, target, answer(target, time))
            };
            log.0.extend((pick(9) == 0).then(|| loading(&hit, "/site.css", 200)));
            log.0.push(hit);
        }
        let after = active(&log.report());
        for page in ["/", "/pricing", "/guides/", "/guides/knots", "/guides/wool-care-tips"] {
            assert_eq!(after.get(page), None, "seed {seed}: {own:?}");
        }
        for (from, to) in &before {
            assert!(after.get(from).is_none_or(|now| now == to), "seed {seed}: {after:?}");
        }
    }
}

#[test]
fn entries_that_are_no_requests_of_clients_are_skipped_with_their_reason() {
    let line = |source: &str| {
        format!(r#"{{"ts":1788249600,"method":"GET","request_uri":"/a","status":504,{source}}}"#)
            + "\n"
    };
    let sources = [
        r#""logger":"http.log.access.log0""#,
        r#""logger":"http.log.error.log0""#,
        r#""ClientRequestSource":"eyeball""#,
        r#""ClientRequestSource":"earlyHintsCache""#,
    ];
    let report =
        Folder::new().write("log", sources.map(line).concat()).run("--format json log").json();
    assert_eq!(report["input"]["requests"], 2);
    assert_eq!(report["files"][0]["skipped"], json!({"error-log": 1, "subrequest": 1}));
}
