//! With default settings, nothing is lost, leaked or falsely called fine.

use std::io::Write;
use std::os::unix::fs::PermissionsExt;

use crate::program::running::Running;
use crate::support::mock::{Mock, page, redirect, reply};
use crate::support::site::{Random, history};
use crate::support::{DAY, Folder, Hit, combined, gzip, repo};
use rusqlite::Connection;
use serde_json::{Value, json};

const SEARCH: &str = "https://www.google.com/";

fn log(seed: u64) -> String {
    combined(&history(seed, 3, 100))
}

fn requests(folder: &Folder, args: &str) -> Value {
    folder.findings(args)["input"]["requests"].take()
}

/// Six visitors a day come from a search engine.
fn visits(days: std::ops::Range<i64>, url: &str, status: u16) -> String {
    let visit = |nth: i64| Hit::new(nth * DAY / 6 + url.len() as i64, url, status);
    let visits = (6 * days.start..6 * days.end).map(visit);
    visits.map(|hit| Hit { referrer: SEARCH.into(), ..hit }.combined()).collect()
}

#[test]
fn no_first_line_loses_a_log() {
    let line = |path: &str| {
        format!(
            "192.0.2.1 [01/Sep/2026:08:00:00 +0000] \"GET {path} HTTP/1.0\" 200 5 \"-\" \"a/1\"\n"
        )
    };
    for (text, expected) in [
        (line("/img/2026/08/a.jpg") + &line("/a").repeat(9), 10),
        ("[{\"a\":1}]\n".to_owned() + &log(1), 300),
        ("no request here\n".repeat(14_000) + &log(1), 300),
    ] {
        let folder = Folder::new();
        folder.write("logs/site.1", text).write("logs/site", log(2));
        assert_eq!(requests(&folder, "logs"), expected + 300);
    }
}

#[test]
fn a_neighbour_with_no_request_is_damage() {
    let folder = Folder::new();
    folder.write("logs/site", log(1)).write("logs/site.1", "junk\n").write("logs/notes", "text\n");
    let ran = folder.run("--state state.db --new-only -o site.prom logs").expect(3);
    assert!(ran.err.contains("logs/site.1") && !ran.err.contains("notes"), "{ran:?}");
    assert!(folder.read("site.prom").contains("slugwatch_failed_files{site=\"site\"} 1\n"));
}

fn compressed(ending: &str, text: &str) -> Vec<u8> {
    let (mut out, bytes) = (Vec::new(), text.as_bytes());
    match ending {
        "gz" => return gzip(text),
        "bz2" => bzip2::write::BzEncoder::new(&mut out, Default::default()).write_all(bytes),
        "xz" => liblzma::copy_encode(bytes, &mut out, 1),
        _ => {
            let mut encoder = zstd::Encoder::new(&mut out, 3).unwrap();
            encoder.include_checksum(true).unwrap();
            encoder.write_all(bytes).and_then(|()| encoder.finish().map(drop))
        }
    }
    .unwrap();
    out
}

#[test]
fn a_flipped_bit_in_a_compressed_log_leaves_no_trace_in_the_state() {
    let (mut random, text) = (Random(28), combined(&history(1, 3, 600)));
    for ending in ["gz", "zst", "bz2", "xz"] {
        let (name, good) = (format!("logs/site.1.{ending}"), compressed(ending, &text));
        let start = |bytes: &[u8]| {
            let folder = Folder::new();
            folder.write("logs/site", visits(4..5, "/", 200)).write(&name, bytes);
            folder
        };
        let expected = start(&good).findings("--state state.db logs");
        // The first few hit the header.
        for trial in 0..64 {
            let (mut bad, bits) = (good.clone(), if trial < 4 { 32 } else { 8 * good.len() });
            let bit = random.below(bits as u64) as usize;
            bad[bit / 8] ^= 1 << (bit % 8);
            let folder = start(&bad);
            let first = folder.run("--state state.db --format json logs");
            let is_whole = first.json()["input"] == expected["input"];
            assert!(first.status == 3 || is_whole, "{name}, bit {bit}");
            let found = folder.write(&name, &good).findings("--state state.db logs");
            assert!(found == expected, "{name}, bit {bit}");
        }
    }
}

#[test]
fn a_damaged_state_is_not_written_to_and_its_other_days_can_be_kept() {
    for damage in [
        "UPDATE requests SET data = x'00' || substr(data, 2) WHERE id = 2",
        "UPDATE forms SET url = '/cay-1' WHERE url = '/day-1'",
    ] {
        let folder = Folder::new();
        let days = (0..3).map(|day| visits(day..day + 1, &format!("/day-{day}"), 200));
        folder.write("logs/a", String::from_iter(days)).run("--state s.db logs").expect(0);
        Connection::open(folder.path("s.db")).unwrap().execute(damage, []).unwrap();
        let before = std::fs::read(folder.path("s.db")).unwrap();
        folder.write("logs/b", visits(3..4, "/", 200));
        for command in ["--state s.db logs", "--state s.db", "merge -o all.db s.db"] {
            let error = folder.run(command).expect(2).err;
            assert!(error.contains("requests of 2 Sep 2026 cannot"), "{error}");
        }
        assert!(std::fs::read(folder.path("s.db")).unwrap() == before);
        assert!(folder.run("merge --drop-damaged -o s.db s.db").expect(0).err.contains("2 Sep"));
        assert_eq!(requests(&folder, "--state s.db logs"), 18);
    }
}

#[test]
fn no_output_replaces_an_input_or_a_fuller_state() {
    let folder = Folder::new();
    folder.write("logs/site.txt", log(1)).write("robots.txt", "User-agent: *\n").write("b", log(2));
    folder.run("-o logs/site.txt logs").expect(2);
    folder.run("-o robots.txt --robots robots.txt logs").expect(2);
    assert_eq!(
        folder.read("logs/site.txt") + &folder.read("robots.txt"),
        log(1) + "User-agent: *\n"
    );
    for _ in 0..2 {
        folder.run("-o logs/report.html logs").expect(0);
    }
    for command in ["--state a.db logs", "--state b.db b", "merge -o all.db a.db b.db"] {
        folder.run(command).expect(0);
    }
    folder.run("merge -o all.db a.db").expect(2);
    assert_eq!(requests(&folder, "--state all.db"), 600);
}

#[test]
fn watch_stores_what_it_has_read_of_a_log_that_leaves() {
    for rotate in ["mv logs/site old", "cp logs/site old; : > logs/site"] {
        let folder = Folder::new();
        // Longer than the part that a mirror always has.
        folder.write("logs/site", combined(&history(1, 3, 4000)));
        let watch = Running::start(&folder, "--state s.db logs");
        // While somebody reads the state, nothing is stored, and alerts go on.
        let reader = Connection::open(folder.path("s.db")).unwrap();
        reader.execute_batch("BEGIN; SELECT * FROM logs").unwrap();
        folder.append("logs/site", visits(3..4, "/", 200) + &"junk\n".repeat(9));
        watch.complains("skipped 9");
        folder.shell(rotate);
        folder.append("logs/site", visits(4..5, "/", 200));
        folder.write("logs/other", visits(5..6, "/", 200) + &"junk\n".repeat(8));
        watch.complains("skipped 8");
        drop(reader);
        watch.stop();
        assert_eq!(requests(&folder, "--state s.db"), 12_018, "{rotate}");
    }
}

#[test]
fn watch_finds_copies_with_a_stamp_before_the_ending() {
    let folder = Folder::new();
    folder.write("a.log", log(1)).write("a.1.log", log(2)).write("a-2.log", log(3));
    folder.write("a-2026-09-01T10-00-00.000.log.gz", gzip(log(4)));
    Running::start(&folder, "--state s.db a.log").stop();
    assert_eq!(requests(&folder, "--state s.db"), 900);
}

#[test]
fn a_live_log_named_txt_gets_a_warning_of_a_gap() {
    let (folder, hits) = (Folder::new(), history(1, 1, 900));
    folder.write("logs/site.txt", combined(&hits[..400])).run("--state s.db logs").expect(0);
    folder.write("logs/site.txt", combined(&hits[410..]));
    assert!(folder.run("--state s.db --format json logs").err.contains("a gap from"));
}

#[test]
fn news_beyond_the_top_is_told_the_next_night() {
    let folder = Folder::new();
    folder.shell(&format!("cp -r '{}' logs", repo("testdata/demo").display()));
    let all = folder.findings("logs")["fixes"].as_array().unwrap().len();
    let night = || folder.run("--state s.db --new-only --top 1 logs").expect(0).out;
    let mails = Vec::from_iter(std::iter::repeat_with(night).take(all + 1));
    assert!(all > 1 && mails[..all].iter().all(|mail| !mail.is_empty()), "{mails:#?}");
    assert_eq!(mails[all], "");
}

#[test]
fn a_copy_in_a_pipe_counts_once_and_a_flood_counts_whole() {
    let (folder, big) = (Folder::new(), combined(&history(3, 3, 7000)));
    let flood = combined(&["/a", "/b", "/c", "/d", "/e"].map(|url| Hit::new(0, url, 200)));
    let text = [big.clone(), log(1), log(2), log(1), flood.repeat(40), big].concat();
    for args in [&["--format", "json"][..], &["--format", "json", "--state", "s.db", "-"]] {
        let report = folder.pipe(args, &text).expect(0).json();
        assert_eq!(report["input"]["requests"], 21_800);
        assert_eq!(report["files"][0]["skipped"], json!({"repeated": 21_300}));
    }
}

#[test]
fn vercels_records_of_one_request_are_one_request() {
    let record = |id: &str| {
        let proxy = json!({"timestamp": 1_788_249_600_100u64, "path": "/a", "statusCode": 200});
        format!("{}\n", json!({"requestId": id, "proxy": proxy}))
    };
    let folder = Folder::new();
    folder.write("log", ["a", "b", "a", "a"].map(record).concat());
    assert_eq!(requests(&folder, "--state s.db log"), 2);
    folder.append("log", ["b", "c"].map(record).concat());
    assert_eq!(requests(&folder, "--state s.db log"), 3);
}

#[test]
fn bulk_redirects_keep_their_subpaths_and_a_sitemap_on_localhost_its_paths() {
    let folder = Folder::new();
    folder.write("bulk.csv", "a.test/tips/,https://a.test/help/,301,TRUE,FALSE,TRUE,TRUE\n");
    let rules = folder.run("redirects --server csv --from bulk.csv").expect(0).out;
    assert!(rules.contains("\n/tips/*,/help/*,"), "{rules}");

    let crawl = Hit { agent: crate::support::GOOGLEBOT.into(), ..Hit::new(0, "/a", 200) };
    folder.write("log", format!("a.test:443 {}", crawl.combined()));
    folder.write("local.txt", "http://localhost:4000/a\nhttp://localhost:4000/never\n");
    assert!(folder.run("crawl --sitemap local.txt log").expect(0).out.contains("/never"));
    folder.write("other.txt", "https://b.test/a\n");
    assert!(folder.run("crawl --sitemap other.txt log").err.contains("another host, b.test"));
}

#[test]
fn a_state_and_its_side_files_are_private() {
    let folder = Folder::new();
    let mode = |name: &str| folder.path(name).metadata().unwrap().permissions().mode() & 0o777;
    folder
        .write("log", log(1))
        .write("old.db", std::fs::read(repo("testdata/state/v3.db")).unwrap());
    folder.shell("touch old.db.lock; chmod 644 old.db*");
    for command in ["--state a.db log", "merge -o b.db a.db", "--state old.db log"] {
        folder.run(command).expect(0);
    }
    folder.pipe(&["watch", "--state", "c.db", "-"], log(2)).expect(0);
    for name in ["a.db", "a.db.lock", "b.db", "old.db", "old.db.lock", "c.db", "c.db.watch"] {
        assert_eq!(mode(name), 0o600, "{name}");
    }
}

#[test]
fn no_output_has_a_secret() {
    let urls = ["password=", "token=", "pw=", "passphrase=", "next=%2Fr%3Ftoken%3D"];
    let urls = urls.map(|start| format!("/gone?{start}hunter"));
    let mut text = visits(0..9, "/", 200) + &"Authorization: Bearer hunter\n".repeat(20);
    for url in &urls {
        text += &(visits(0..3, url, 200) + &visits(3..9, url, 404));
        text +=
            &visits(3..9, "/lost", 404).replace(SEARCH, &format!("https://bob:hunter@a.test{url}"));
    }
    let folder = Folder::new();
    let ran =
        folder.write("log", text).run("--state s.db --all -o - -o r.json -o r.csv -o r.html log");
    let files =
        ["s.db", "r.json", "r.csv", "r.html"].map(|it| std::fs::read(folder.path(it)).unwrap());
    let all = String::from_utf8_lossy(&files.concat()).into_owned() + &ran.out + &ran.err;
    assert!(
        all.contains("/gone?pw=*") && ran.out.contains("Bearer ***") && !all.contains("hunter")
    );
}

#[test]
fn verify_fails_while_any_old_url_is_lost_and_counts_its_visits() {
    let works = [visits(0..2, "/old", 200), visits(2..6, "/old", 301), visits(2..6, "/new", 200)];
    let lost = visits(3..5, "/lost", 404);
    let retired = visits(0..2, "/lost", 200) + &visits(3..5, "/lost", 410);
    for (row, more, flags, visits_lost) in [
        ("/lost,\n", lost.clone(), "", Some(12)),
        ("# /lost,/new\n", lost.clone(), "", Some(12)),
        ("", lost, "--old old.txt", Some(12)),
        ("", visits(3..5, "/old?utm_source=mail", 404), "", Some(12)),
        ("/lost,410\n", visits(3..5, "/lost", 301), "", Some(0)),
        ("", retired, "", None),
    ] {
        let folder = Folder::new();
        folder.write("map.csv", format!("old,new\n/old,/new\n{row}")).write("old.txt", "/lost\n");
        folder.write("log", works.concat() + &more);
        let ran = folder.run(&format!("verify map.csv --format json {flags} log"));
        let result = ran.expect(visits_lost.is_some().into()).json();
        assert_eq!(result["landings"]["lost"], visits_lost.unwrap_or(0), "{row} {flags}");
    }
}

#[test]
fn verify_asks_the_site_for_open_rows_and_with_tags() {
    let site = Mock::new(|request| match &*request.target {
        "/old" => redirect(301, "/new"),
        "/" | "/new" => page(&request.target.replace('/', "Page "), ""),
        "/behind" => reply(522, "", ""),
        _ => reply(404, "", ""),
    });
    for (row, status) in [("/old,/new", 1), ("/lost,", 1), ("/behind,/new", 3)] {
        let folder = Folder::new();
        folder.write("map.csv", format!("old,new\n{row}\n"));
        folder.run(&format!("verify map.csv --rate 1000 --against {}", site.url())).expect(status);
    }
}

#[test]
fn a_table_is_held_against_the_configs_state() {
    let folder = Folder::new();
    folder
        .write("log", log(1))
        .write("c.toml", "state = 's.db'\n")
        .write("map.csv", "/a,/unseen\n");
    folder.run("--config c.toml log").expect(0);
    let rules = folder.run("redirects --server csv --from map.csv --config c.toml").expect(0).out;
    assert!(rules.contains("# /a,/unseen"), "{rules}");
}

#[test]
fn rules_spare_a_post_and_wordpress_matches_an_encoded_query() {
    let folder = Folder::new();
    folder.write("map.csv", "/contact,/contact-us\n/shop?cat=caf%C3%A9,/coffee\n");
    let rules = |server| folder.run(&format!("redirects --server {server} --from map.csv")).out;
    assert!(rules("nginx").contains("\nif ($slugwatch_path = \"/contact\")"));
    assert!(rules("apache").contains("(GET|HEAD)$\nRewriteRule ^/?contact"));
    assert!(rules("wordpress").contains(r"cat=caf(?:\xc3|\x25[Cc]3)(?:\xa9|\x25[Aa]9)$"));
}

#[test]
fn a_crawler_with_another_list_of_its_operator_is_not_called_false() {
    let by = |agent: &str| Hit { agent: agent.into(), ..Hit::new(0, "/a", 200) };
    let folder = Folder::new();
    folder.write("log", combined(&[by("GPTBot/1.2"), by("ChatGPT-User/1.0")]));
    folder.write("gptbot.json", "[\"192.0.2.0/24\"]");
    let table = folder.run("crawl --by crawler --format csv --crawler-ranges gptbot.json log").out;
    assert!(table.contains("ChatGPT-User") && !table.contains("GPTBot"), "{table}");
}

#[test]
fn the_unit_lets_mail_be_sent_and_waits_for_the_network() {
    let unit = Folder::new().run("init --systemd").expect(0).out;
    assert!(unit.contains("\nWants=network-online.target\n") && !unit.contains("NoNewPrivileges"));
}
