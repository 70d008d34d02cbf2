//! `watch`: what is worth an alert, and that none is lost or repeated.

#![cfg(unix)]

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, SystemTime};

use crate::program::running::Running;
use crate::support::mock::{Mock, reply};
use crate::support::servers::{Kind, Server};
use crate::support::site::Random;
use crate::support::{BROWSER, DAY, Folder, GOOGLEBOT, HOUR, Hit, START, address, combined, gzip};
use serde_json::Value;

/// The end of the quiet history.
const NOW: i64 = 3 * DAY;

fn url(page: u32) -> String {
    format!(
        "/guides/topic-{}{}",
        char::from(b'a' + page as u8 / 26),
        char::from(b'a' + page as u8 % 26)
    )
}

/// A request every two minutes, to 80 pages in turn.
fn quiet(times: Range<i64>, pages: Range<u32>) -> Vec<Hit> {
    let hit = |time: i64| {
        let page = pages.start + (time / 120) as u32 % pages.len() as u32;
        Hit { client: address(1000 + (time / 120) as u32), ..Hit::new(time, &url(page), 200) }
    };
    times.step_by(120).map(hit).collect()
}

/// Each of `visitors` asks for each of `pages`, `seconds` after the history.
fn visits(seconds: i64, visitors: Range<u32>, pages: Range<u32>, status: u16) -> Vec<Hit> {
    let hit = |visitor, page| Hit {
        client: address(visitor),
        ..Hit::new(NOW + seconds, &url(page), status)
    };
    visitors.flat_map(|visitor| pages.clone().map(move |page| hit(visitor, page))).collect()
}

fn history() -> String {
    combined(&quiet(0..NOW, 0..80))
}

fn gist(alert: &Value) -> String {
    format!("{} {} {}", alert["event"], alert["kind"], alert["pages"]).replace('"', "")
}

fn replay(hits: &[Vec<Hit>]) -> Vec<Value> {
    let log = history() + &combined(&hits.concat());
    Folder::new().pipe(&["watch", "--format", "json", "-"], log).expect(0).json_lines()
}

fn gists(hits: &[Vec<Hit>]) -> Vec<String> {
    replay(hits).iter().map(gist).collect()
}

#[test]
fn one_cause_is_one_alert_and_one_when_it_is_over() {
    let alerts = replay(&[
        visits(10, 1..3, 0..30, 404),
        visits(600, 3..9, 0..30, 404),
        visits(700, 9..11, 30..60, 500),
        visits(900, 11..12, 0..30, 301),
        visits(1000, 12..13, 30..60, 200),
        visits(1200, 13..15, 30..60, 500),
    ]);
    let expected = [
        "began not-found 30",
        "began server-error 30",
        "over not-found 30",
        "over server-error 30",
    ];
    assert_eq!(Vec::from_iter(alerts.iter().map(gist)), [&expected[..], &expected[1..2]].concat());
    assert_eq!(
        (&alerts[0]["since"], &alerts[0]["visitors"]),
        (&"2026-09-04T00:00:10Z".into(), &2.into())
    );
    assert!(alerts[0]["id"] == alerts[2]["id"] && alerts[1]["id"] != alerts[4]["id"]);
}

#[test]
fn an_alert_names_the_successors_and_the_next_command() {
    let moved = |hit: Hit| Hit { target: hit.target.replace("guides", "learn"), ..hit };
    let new = visits(5, 5..8, 0..5, 200).into_iter().map(moved).collect();
    let alert = &replay(&[new, visits(10, 1..3, 0..5, 404)])[0];
    assert_eq!(alert["urls"][0]["successor"], "/learn/topic-aa");
    assert_eq!(alert["next"], "slugwatch redirects --server nginx LOGS");
}

#[test]
fn what_is_not_worth_waking_for_causes_no_alert() {
    let with =
        |hits: Vec<Hit>, change: fn(Hit) -> Hit| Vec::from_iter(hits.into_iter().map(change));
    let probes = with(visits(9, 1..9, 0..1, 404), |it| Hit { target: "/.env".into(), ..it });
    for (name, hits) in [
        ("one client", vec![visits(10, 1..2, 0..60, 404), visits(90, 1..2, 0..60, 404)]),
        ("scanners", vec![probes, visits(10, 1..9, 0..30, 404)]),
        (
            "crawlers",
            vec![with(visits(10, 1..9, 0..30, 404), |it| Hit { agent: GOOGLEBOT.into(), ..it })],
        ),
        ("never live", vec![visits(10, 1..9, 100..110, 404)]),
        ("only ever 304", vec![visits(5, 1..9, 100..110, 304), visits(99, 1..9, 100..110, 404)]),
        ("retired", vec![visits(10, 1..9, 0..30, 410)]),
        ("one page, few visitors", vec![visits(10, 1..4, 0..1, 404)]),
        ("a restart", vec![visits(10, 1..5, 0..30, 502), visits(14, 5..9, 0..30, 502)]),
        (
            "two restarts",
            vec![
                visits(10, 1..5, 0..9, 502),
                visits(20, 1..2, 70..71, 200),
                visits(600, 5..9, 9..18, 502),
            ],
        ),
        ("a deploy", vec![visits(10, 1..9, 0..30, 404), visits(14, 9..10, 3..4, 200)]),
    ] {
        assert_eq!(gists(&hits), [""; 0], "{name}");
    }
    assert_eq!(
        gists(&[visits(10, 1..3, 0..5, 502), visits(50, 3..5, 5..9, 502)]),
        ["began server-error 9"]
    );
    assert_eq!(gists(&[visits(10, 1..6, 0..1, 404)]), ["began not-found 1"]);
}

#[test]
fn a_loop_and_lost_files_are_told() {
    let rounds = |visitor: u32| {
        (0..20).flat_map(move |_| visits(visitor.into(), visitor..visitor + 1, 0..1, 301))
    };
    assert_eq!(gists(&[rounds(10).chain(rounds(30)).collect()]), ["began redirect-loop 1"]);
    let one_way = (0..5).flat_map(|at| visits(600 + i64::from(at), 50 + at..51 + at, 0..1, 301));
    assert_eq!(
        gists(&[rounds(10).chain(rounds(30)).chain(one_way).collect()]),
        ["began redirect-loop 1", "over redirect-loop 1"]
    );
    assert_eq!(gists(&[visits(10, 1..30, 0..9, 301)]), [""; 0]);

    let files = |seconds, visitors, status| {
        let file = |hit: Hit| Hit {
            referrer: format!("https://example.com{}", hit.target),
            target: hit.target.replace("guides", "img") + ".png",
            ..hit
        };
        Vec::from_iter(visits(seconds, visitors, 0..4, status).into_iter().map(file))
    };
    let alerts = gists(&[files(10, 1..9, 200), files(600, 9..12, 404), files(900, 12..13, 200)]);
    assert_eq!(alerts, ["began missing-files 4", "over missing-files 4"]);
}

/// A request every `step` seconds, to each of `pages` in turn, and each by a visitor of its own.
fn busy(times: Range<i64>, step: usize, pages: Range<u32>, status: u16) -> Vec<Hit> {
    let hit = |(at, time): (u32, i64)| {
        let (visitor, page) =
            (time as u32 + 7 * pages.start, pages.start + at % pages.len() as u32);
        visits(time, visitor..visitor + 1, page..page + 1, status)
    };
    (0..).zip(times.step_by(step)).flat_map(hit).collect()
}

#[test]
fn on_busy_pages_each_break_and_each_end_is_told_until_they_are_a_habit() {
    for (step, status, kind, told) in
        [(1, 404, "not-found", 3), (3, 404, "not-found", 3), (1, 502, "server-error", 5)]
    {
        let round = |at: i64| {
            let time = at * 900;
            [
                busy(time..time + 120, step, 0..6, status),
                busy(time + 120..time + 900, step, 0..6, 200),
            ]
        };
        let alerts = replay(&Vec::from_iter((0..5).flat_map(round)));
        let expected = ["began", "over"].map(|event| format!("{event} {kind} 6"));
        let expected = Vec::from_iter(expected.iter().cycle().take(2 * told).cloned());
        assert_eq!(Vec::from_iter(alerts.iter().map(gist)), expected);
        assert_eq!(alerts[1]["time"], "2026-09-04T00:02:00Z");
    }
}

#[test]
fn it_is_not_over_while_a_page_fails_and_no_page_counts_in_two_alerts() {
    let mut hits = [
        busy(0..120, 1, 0..6, 404),
        busy(120..900, 2, 1..6, 200),
        busy(150..900, 22, 0..1, 404),
        busy(200..300, 5, 10..14, 200),
        busy(300..1000, 5, 10..14, 404),
        busy(900..1100, 2, 0..6, 200),
        busy(1000..1100, 5, 10..14, 200),
    ]
    .concat();
    hits.sort_by_key(|hit| hit.time);
    let alerts = replay(&[hits]);
    assert_eq!(
        Vec::from_iter(alerts.iter().map(gist)),
        ["began not-found 6", "began not-found 4", "over not-found 6", "over not-found 4"]
    );
    assert_eq!(alerts[2]["mended"], 6);
}

#[test]
fn redirects_end_an_alert_where_their_targets_are_logged() {
    let located = |hits: &[Hit], to| combined(hits).replace('\n', &format!(" \"{to}\"\n"));
    let log = located(&[quiet(0..NOW, 0..80), visits(10, 1..3, 0..5, 404)].concat(), "-")
        + &located(&visits(600, 3..5, 0..5, 301), "/guides/topic-bz");
    let layout = r#"$remote_addr - - [$time_local] "$request" $status $body_bytes_sent "$http_referer" "$http_user_agent" "$sent_http_location""#;
    let args = ["watch", "--format", "json", "--log-format", layout, "-"];
    let alerts = Folder::new().pipe(&args, log).expect(0).json_lines();
    assert_eq!(Vec::from_iter(alerts.iter().map(gist)), ["began not-found 5", "over not-found 5"]);
}

#[test]
fn neither_a_neighbour_nor_a_wrong_date_nor_a_restart_changes_an_alert() {
    const ARGS: &str = "--state state.db shop-1.log";
    let (folder, later) = (Folder::new(), |seconds| combined(&visits(seconds, 1..2, 79..80, 200)));
    folder.write("shop-2.log", history() + &combined(&visits(10, 1..3, 40..50, 500)));
    folder.write("shop-1.log", history() + &combined(&visits(10, 1..2, 0..3, 404)) + &later(600));
    assert_eq!(Running::start(&folder, ARGS).stop(), [""; 0]);
    let watch = Running::start(&folder, ARGS);
    folder.append("shop-1.log", combined(&visits(40_000 * DAY, 1..2, 0..3, 200)));
    watch.complains("dated in the future");
    folder.append("shop-1.log", combined(&visits(700, 2..3, 0..1, 404)) + &later(800));
    assert_eq!(gist(&watch.alert()), "began not-found 3");
    assert_eq!(watch.stop(), [""; 0]);
}

#[test]
fn an_alert_goes_out_when_nothing_can_be_stored() {
    let folder = Folder::new();
    folder.write("log", history()).write("var/other", "");
    let watch = Running::start(&folder, "--state var/state.db log");
    folder.shell("rm -r var; touch var");
    let hits = [visits(10, 1..3, 0..30, 404), visits(99, 1..2, 79..80, 200)];
    folder.append("log", combined(&hits.concat()));
    assert_eq!(gist(&watch.alert()), "began not-found 30");
    watch.complains("alerts go on");
}

#[test]
fn a_silent_log_is_told_once_and_so_is_its_end() {
    let folder = Folder::new();
    // An earlier outage does not make it patient.
    folder.write(
        "log",
        combined(&[quiet(0..DAY, 0..80), quiet(DAY + 8 * 3600..NOW, 0..80)].concat()),
    );
    let file = std::fs::File::options().append(true).open(folder.path("log")).unwrap();
    file.set_modified(SystemTime::now() - Duration::from_secs(4 * 3600)).unwrap();
    let watch = Running::start(&folder, "log");
    assert_eq!(gist(&watch.alert()), "began silence 0");
    folder.append("log", combined(&visits(4 * 3600, 1..2, 0..1, 200)));
    assert_eq!(gist(&watch.alert()), "over silence 0");
    assert_eq!(watch.stop(), [""; 0]);
}

#[test]
fn a_new_start_repeats_nothing_and_loses_nothing_and_a_night_shares_the_state() {
    const ARGS: &str = "--state state.db logs/access.log";
    let (folder, later) = (Folder::new(), |seconds| combined(&visits(seconds, 1..2, 79..80, 200)));
    folder.write("logs/access.log.1.gz", gzip(history())).write("logs/access.log", later(0));
    let watch = Running::start(&folder, ARGS);
    folder.run(&format!("watch {ARGS}")).expect(75);
    // A line that is half written is split by nothing that happens meanwhile.
    let broken = combined(&visits(10, 1..3, 0..30, 404)) + &later(100);
    folder.append("logs/access.log", &broken[..1000]);
    folder.run("--state state.db --new-only logs").expect(0);
    folder.shell("cd logs; mv access.log.1.gz access.log.2.gz; mv access.log access.log.1");
    folder.append("logs/access.log.1", &broken[1000..]);
    assert_eq!(gist(&watch.alert()), "began not-found 30");
    assert_eq!(watch.stop(), [""; 0]);

    let more = [
        visits(200, 3..5, 0..30, 404),
        visits(300, 5..7, 30..40, 500),
        visits(400, 7..8, 0..30, 200),
    ];
    folder.append("logs/access.log", combined(&more.concat()) + &later(500));
    let watch = Running::start(&folder, ARGS);
    assert_eq!(
        [gist(&watch.alert()), gist(&watch.alert())],
        ["began server-error 10", "over not-found 30"]
    );
    assert_eq!(watch.stop(), [""; 0]);
    assert_eq!(Running::start(&folder, ARGS).stop(), [""; 0]);
    assert_eq!(folder.findings("--state state.db"), folder.findings("logs"));
}

#[test]
fn killed_at_random_points_it_counts_every_line_once() {
    let (folder, mut random, log) = (Folder::new(), Random(7), history());
    folder.write("logs/access.log", "");
    for (round, part) in log.as_bytes().chunks(log.len() / 8).enumerate() {
        let watch = Running::spawn(&folder, "--state state.db logs");
        std::thread::sleep(Duration::from_millis(random.below(300)));
        folder.append("logs/access.log", part);
        std::thread::sleep(Duration::from_millis(random.below(if round % 2 == 0 {
            1500
        } else {
            50
        })));
        drop(watch);
    }
    Running::start(&folder, "--state state.db logs").stop();
    assert_eq!(folder.findings("--state state.db"), folder.findings("logs"));
}

#[test]
fn a_failed_delivery_is_kept_and_a_strangers_text_stays_text() {
    let count = AtomicUsize::new(0);
    let hook = Mock::new(move |_| {
        reply(if count.fetch_add(1, Ordering::Relaxed) < 2 { 500 } else { 200 }, "", "")
    });
    let folder = Folder::new();
    let log = history()
        + &combined(&[visits(10, 1..3, 0..30, 404), visits(99, 1..2, 79..80, 200)].concat());
    folder.write("log", log.replace("topic-aa", "@channel/<!here>$(id)`"));
    let args =
        format!("--state state.db log --exec cat>>told --webhook {}/hooks/s3cret", hook.url());
    let watch = Running::start(&folder, &args);
    let (alert, warning) = (watch.alert(), watch.complains("trying again"));
    assert!(warning.contains("it answered 500") && !warning.contains("s3cret"));
    assert_eq!(watch.stop(), [""; 0]);
    let watch = Running::start(&folder, &args);
    while hook.received().len() < 3 {
        std::thread::sleep(Duration::from_millis(50));
    }
    assert_eq!(watch.stop(), [""; 0]);
    let sent: Value = serde_json::from_str(&hook.received()[2].body).unwrap();
    let text = sent["text"].as_str().unwrap();
    assert!(sent["id"] == alert["id"] && text.contains("channel") && !text.contains(['@', '<']));
    assert_eq!(serde_json::from_str::<Value>(&folder.read("told")).unwrap(), alert);
    assert!(!folder.read("state.db.watch").contains("s3cret"));
}

#[test]
#[ignore = "needs nginx and logrotate"]
fn nginx_and_logrotate_give_one_alert_for_each_cause_and_one_at_its_end() {
    for mode in ["create\ncompress", "copytruncate"] {
        let (folder, hook) = (Folder::new(), Mock::new(|_| reply(200, "", "")));
        let now = jiff::Timestamp::now().as_second() - START;
        folder.write("access.log", combined(&quiet(now - 3 * DAY..now - 5, 0..80)));
        (0..80).for_each(|page| _ = folder.write(&format!("www{}", url(page)), "A page"));
        let own = "set_real_ip_from 127.0.0.1; real_ip_header X-Client; if (-f $request_filename.fails) { return 500; }";
        let server = Server::start_with(Kind::Nginx, &folder, own);
        let ask = |visitor, pages: Range<u32>, status| {
            for page in pages {
                let headers = format!("X-Client: {}\r\nUser-Agent: {BROWSER}", address(visitor));
                let request = format!("GET {} HTTP/1.0\r\n{headers}\r\n\r\n", url(page));
                assert_eq!(server.send(request.as_bytes()).0, status);
            }
        };
        let each = |pages: Range<u32>, script: &str| {
            folder.shell(&String::from_iter(
                pages.map(|page| script.replace("PAGE", &format!("www{}", url(page)))),
            ));
        };
        let watch = Running::start(
            &folder,
            &format!("--state state.db access.log --webhook {}", hook.url()),
        );
        let reopen = if mode == "copytruncate" { "true" } else { "kill -USR1 $(cat pid); sleep 1" };
        let root = folder.path("").display().to_string();
        folder.write("rotate.conf", format!(
            "{root}access.log {{\nrotate 7\n{mode}\npostrotate\ncd {root}; {reopen}\nendscript\n}}\n"
        ));

        each(0..30, "mv PAGE PAGE.away\n");
        ask(1, 0..15, 404);
        folder.shell(
            "chmod 644 rotate.conf && /usr/sbin/logrotate --force --state rotate.state rotate.conf",
        );
        ask(1, 15..30, 404);
        ask(2, 0..30, 404);
        let mut alerts = vec![watch.alert()];
        each(30..60, "touch PAGE.fails\n");
        (3..5).for_each(|visitor| ask(visitor, 30..60, 500));
        alerts.push(watch.alert());
        each(0..30, "mv PAGE.away PAGE\n");
        each(30..60, "rm PAGE.fails\n");
        ask(5, 0..60, 200);
        alerts.extend([watch.alert(), watch.alert()]);
        assert_eq!(watch.stop(), [""; 0]);

        let expected = [
            "began not-found 30",
            "began server-error 30",
            "over not-found 30",
            "over server-error 30",
        ];
        assert_eq!(Vec::from_iter(alerts.iter().map(gist)), expected);
        let sent =
            hook.received().into_iter().map(|it| gist(&serde_json::from_str(&it.body).unwrap()));
        assert_eq!(Vec::from_iter(sent), expected);
        let logs = folder.shell("zcat -f access.log* | wc -l");
        assert_eq!(
            folder.findings("--state state.db")["input"]["requests"].to_string(),
            logs.trim()
        );
    }
}

#[test]
fn a_site_that_turns_all_away_is_told_and_a_private_page_is_not() {
    let after = || busy(200..260, 2, 0..20, 200);
    let told = |kind, pages| [format!("began {kind} {pages}"), format!("over {kind} 0")];
    assert_eq!(gists(&[busy(10..160, 2, 0..20, 403), after()]), told("locked-out", 16));
    let by_google = |hits: Vec<Hit>| {
        Vec::from_iter(hits.into_iter().map(|it| Hit { agent: GOOGLEBOT.into(), ..it }))
    };
    let crawls = by_google([busy(10..160, 10, 0..20, 429), after()].concat());
    assert_eq!(gists(&[crawls, busy(10..160, 2, 20..40, 200)]), told("crawler-refused", 5));
    // The log has no `Location`, so only each visitor's next request shows it.
    let sent_home = busy(10..160, 2, 0..20, 301).into_iter();
    let sent_home =
        sent_home.flat_map(|it| [it.clone(), Hit { target: "/".into(), status: 200, ..it }]);
    assert_eq!(gists(&[sent_home.collect(), after()]), told("sent-home", 16));

    for (name, hits) in [
        ("one private page", vec![busy(10..900, 2, 0..1, 403)]),
        ("a private section", vec![busy(10..900, 2, 0..9, 403), busy(10..900, 7, 9..40, 200)]),
        ("a reload", vec![busy(10..25, 1, 0..20, 403), after()]),
        (
            "an unwanted crawler",
            vec![
                by_google(busy(0..9000, 1000, 0..20, 429)),
                by_google(busy(9000..9300, 9, 0..20, 429)),
            ],
        ),
        ("false crawlers", vec![by_google(busy(10..160, 2, 0..20, 403))]),
    ] {
        assert_eq!(gists(&hits), [""; 0], "{name}");
    }
}

#[test]
fn a_release_that_renames_its_files_is_no_alert_unless_the_new_ones_are_missing() {
    let loads = |times: Range<i64>, step, hash: &str, status| {
        let files = |page: Hit| {
            let referrer = format!("https://example.com{}", page.target);
            let file = |name: String| Hit {
                target: name,
                status,
                referrer: referrer.clone(),
                ..page.clone()
            };
            let names = [
                format!("/a/app.{hash}.js"),
                format!("/a/vendor.{hash}.js"),
                format!("/a/site-{hash}.css"),
            ];
            [page.clone()].into_iter().chain(names.map(file)).collect::<Vec<_>>()
        };
        Vec::from_iter(busy(times, step, 0..20, 200).into_iter().flat_map(files))
    };
    for [old, new] in [["3fa85f64", "9c1d7e02"], ["Bx_z-wEr", "DfTyUiOp"]] {
        let (before, stale) = (loads(0..300, 1, old, 200), loads(300..340, 5, old, 404));
        assert_eq!(gists(&[before.clone(), stale, loads(300..900, 1, new, 200)]), [""; 0]);
        assert_eq!(
            gists(&[before.clone(), loads(300..900, 1, new, 404)]),
            ["began missing-files 3"]
        );
        let late = gists(&[before, loads(300..400, 1, old, 404), loads(400..900, 1, new, 200)]);
        let stuck = [
            loads(0..300, 1, old, 200),
            loads(300..900, 1, old, 404),
            loads(300..900, 9, new, 200),
        ];
        assert_eq!(gists(&stuck), ["began missing-files 3"]);
        assert_eq!(late, ["began missing-files 3", "over missing-files 3"]);
    }
}

#[test]
fn behind_a_proxy_one_address_is_many_visitors() {
    for (status, kind) in [(404, "not-found"), (403, "locked-out")] {
        let hits = [busy(0..900, 1, 0..20, 200), busy(900..1100, 2, 0..20, status)].concat();
        let proxied = |hit: Hit| Hit {
            client: "10.0.0.5".into(),
            agent: format!("{BROWSER}.{}", hit.time % 3),
            ..hit
        };
        let log = combined(&Vec::from_iter(hits.into_iter().map(proxied)));
        let alerts = Folder::new().pipe(&["watch", "--format", "json", "-"], log).json_lines();
        assert_eq!(Vec::from_iter(alerts.iter().map(|it| &it["kind"])), [kind]);
    }
}

#[test]
fn at_one_address_a_person_with_two_browsers_is_no_alert() {
    for (status, browsers, expected) in [(500, 2, 0), (500, 3, 1), (403, 2, 0), (403, 3, 1)] {
        let hits = [busy(0..900, 1, 0..20, 200), busy(900..1100, 2, 0..5, status)].concat();
        let proxied = |hit: Hit| Hit {
            client: "10.0.0.5".into(),
            agent: format!(
                "{BROWSER}.{}",
                hit.time % if hit.status == status { browsers } else { 3 }
            ),
            ..hit
        };
        let log = combined(&Vec::from_iter(hits.into_iter().map(proxied)));
        let alerts = Folder::new().pipe(&["watch", "--format", "json", "-"], log).json_lines();
        assert_eq!(alerts.len(), expected, "{status} for {browsers} browsers");
    }
}

#[test]
fn a_stray_success_does_not_make_a_long_dead_page_break_anew() {
    let dead_for_a_day =
        [busy(0..20, 10, 0..1, 200), busy(60..DAY, 6 * HOUR as usize, 0..1, 404)].concat();
    for (pause, expected) in [(5, 0), (HOUR, 1)] {
        let back = DAY + 1;
        let hits = [
            dead_for_a_day.clone(),
            busy(DAY..back, 1, 0..1, 404),
            busy(back..back + pause, 3, 0..1, 200),
            busy(back + pause..back + pause + 900, 1, 0..1, 404),
        ];
        assert_eq!(gists(&hits).len(), expected, "served for {pause} seconds");
    }
}

#[test]
fn a_slow_webhook_gets_an_alert_once() {
    let hook = Mock::new(|_| {
        std::thread::sleep(Duration::from_secs(12));
        reply(200, "", "")
    });
    let log = history() + &combined(&visits(10, 1..3, 0..30, 404));
    Folder::new().pipe(&["watch", "--webhook", &hook.url(), "-"], log).expect(0);
    assert_eq!(hook.received().len(), 1);
}

#[test]
fn what_the_first_version_of_its_file_holds_is_still_told() {
    let folder = Folder::new();
    let alert = r#"{"id":"ab","event":"began","trouble":"not-found","site":"","since":1,"time":2,"status":404,"pages":3,"visitors":2,"mended":0,"urls":[]}"#;
    let incidents = r#"{"open":[],"cleared":[],"judged_until":null}"#;
    folder.write(
        "s.db.watch",
        format!(r#"{{"version":1,"incidents":{incidents},"unprinted":[{alert}],"waiting":[]}}"#),
    );
    let ran =
        folder.pipe(&["watch", "--state", "s.db", "--format", "json", "-"], history()).expect(0);
    assert_eq!(Vec::from_iter(ran.json_lines().iter().map(gist)), ["began not-found 3"]);
}
