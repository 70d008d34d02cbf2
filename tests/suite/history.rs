//! A state over the years: nothing is lost or counted twice in silence, and no result changes.

use std::time::{Duration, Instant};

use crate::support::site::{Random, history};
use crate::support::visits::{Scenario, Site};
use crate::support::{DAY, Folder, Hit, combined, gzip, repo, without_samples};

const NIGHTLY: &str = "--state state.db logs";

fn requests(folder: &Folder, args: &str) -> u64 {
    folder.findings(args)["input"]["requests"].as_u64().unwrap()
}

fn number(folder: &Folder, sql: &str) -> i64 {
    let db = rusqlite::Connection::open(folder.path("state.db")).unwrap();
    db.query_row(sql, [], |row| row.get(0)).unwrap()
}

/// One request on each of these days.
fn days(days: std::ops::Range<i64>) -> String {
    days.map(|day| Hit::new(day * DAY, &format!("/day{day}"), 200).combined()).collect()
}

#[test]
fn many_nights_give_what_one_run_over_all_the_logs_gives() {
    let scenario = Scenario {
        shop: true,
        pictures: true,
        days: 90,
        pages: 40,
        visits_a_day: 60,
        ..Scenario::default()
    };
    let (folder, other) = (Folder::new(), history(3, 90, 40));
    let mut site = Site::new(Scenario { edited: 5, removed: 2, move_day: 80, ..scenario });
    for day in 0..90 {
        // The first days come late.
        let name = format!("{}/{day}", if day < 5 { "late" } else { "logs" });
        folder
            .write(&name, combined(&site.day(day)) + &combined(&other[day as usize * 40..][..40]));
        if day % 11 == 10 {
            folder.run(NIGHTLY).expect(0);
        }
    }
    folder.shell("mv late/* logs");
    for options in
        ["", "--assets --drop-param x", "--threads 3", "--since 2026-09-20 --until 2026-11-01"]
    {
        let [state, logs] =
            [NIGHTLY, "logs"].map(|input| folder.findings(&format!("{options} {input}")));
        assert!(logs["broken"][0].is_object(), "{options}");
        for (key, list) in logs.as_object().unwrap() {
            assert_eq!(&state[key], list, "{key} with {options}");
        }
    }
    let kept = folder.findings("--keep-days 60 --state state.db logs");
    let first = &kept["input"]["first"].as_str().unwrap()[..10];
    assert_eq!(
        kept["fixes"],
        folder.findings(&format!("--since {first} --state state.db"))["fixes"]
    );
}

#[test]
fn the_manuals_query_counts_what_the_logs_hold() {
    let (folder, hits) = (Folder::new(), history(1, 14, 200));
    for (night, hits) in hits.chunks(900).enumerate() {
        folder.write(&format!("logs/{night}"), combined(hits)).run(NIGHTLY).expect(0);
    }
    let manual = std::fs::read_to_string(repo("docs/architecture.md")).unwrap();
    let sql = manual.split("```sql").nth(1).unwrap().split("```").next().unwrap();
    let db = rusqlite::Connection::open(folder.path("state.db")).unwrap();
    let mut query = db.prepare(sql.trim()).unwrap();
    let rows = query.query_map([], |row| Ok((row.get::<_, String>(0)?, row.get::<_, u32>(1)?)));
    let compare = |(url, count): (String, u32)| {
        let lost = hits.iter().filter(|hit| hit.status == 404 && hit.target == url);
        assert_eq!(lost.count(), count as usize, "{url}");
    };
    assert_eq!(rows.unwrap().flatten().map(compare).count(), 10);
    assert_eq!(number(&folder, "SELECT sum(hits) FROM hits"), hits.len() as i64);
}

#[test]
fn two_servers_whose_logs_start_or_end_alike_are_both_counted() {
    let checks = |day: i64| {
        let check = |at: i64| Hit::new(day * DAY + at, &format!("/health/{}", at % 5), 200);
        combined(&Vec::from_iter((0..40).map(check)))
    };
    let own = |seed: u64, lines: usize| combined(&history(seed, 4, 400)[400..][..lines]);
    let cloned = checks(0) + &own(9, 300);
    for [one, other] in [
        [checks(0) + &own(1, 900), checks(0) + &own(2, 900)],
        [checks(0) + &own(1, 900), checks(0) + &own(2, 200)],
        [own(1, 900) + &checks(5), own(2, 700) + &checks(5)],
        [
            cloned.clone() + &combined(&history(1, 4, 400)[700..]),
            cloned + &combined(&history(2, 4, 400)[700..1300]),
        ],
    ] {
        let folder = Folder::new();
        folder.write("logs/web1/access.log", one).write("logs/web2/access.log", other);
        for input in ["logs/web1", "logs/web2", "logs/web1", "logs"] {
            folder.run(&format!("--state state.db {input}")).expect(0);
        }
        assert_eq!(folder.findings("--state state.db"), folder.findings("logs"));
    }
}

#[test]
fn keep_days_is_remembered_and_a_deletion_is_told() {
    let folder = Folder::new();
    folder.write("logs/a", days(-900..-500)).write("logs/b", days(-500..0));
    assert_eq!(requests(&folder, "--keep-days 1000 --state state.db logs"), 900);
    assert_eq!(requests(&folder, NIGHTLY), 900);
    let ran = folder.run("--keep-days 99 --new-only --state state.db logs").expect(0);
    assert!(
        ran.err.contains("deleted 800 requests from 15 Mar 2024 to 23 May 2026"),
        "{}",
        ran.err
    );
    assert_eq!(number(&folder, "SELECT count(*) FROM forms WHERE subject = 'form'"), 100);
    // What is still on disk comes back, once.
    for (keep, expected) in [(299, 300), (2000, 900), (2000, 900)] {
        assert_eq!(
            requests(&folder, &format!("--keep-days {keep} --state state.db logs")),
            expected
        );
    }
    assert_eq!(folder.findings(NIGHTLY), folder.findings("logs"));
}

#[test]
fn a_log_that_grew_while_its_days_were_deleted_counts_once() {
    let folder = Folder::new();
    let other = |day| Hit::new(day * DAY + 9, "/other", 200);
    folder
        .write("logs/a", days(0..10))
        .write("logs/b", combined(&Vec::from_iter((0..80).map(other))));
    folder.run("--keep-days 10 --state state.db logs").expect(0);
    folder.write("logs/a", days(0..80));
    assert_eq!(requests(&folder, "--keep-days 59 --state state.db logs"), 2 * 60);
}

#[test]
fn a_report_is_not_written_over_the_state_that_a_config_names() {
    let folder = Folder::new();
    folder.write("logs/a", days(0..2)).write("config", "state = 'state.db'").run(NIGHTLY).expect(0);
    folder.run("--config config --format json -o state.db").expect(2);
    assert_eq!(requests(&folder, "--config config"), 2);
}

#[test]
fn a_night_with_a_wrong_clock_deletes_nothing() {
    let folder = Folder::new();
    folder.write("logs/a", days(-2000..-1700)).run(NIGHTLY).expect(0);
    // Years later, and yet not ahead of the clock.
    assert_eq!(requests(folder.write("logs/b", days(-10..-8)), NIGHTLY), 302);
    assert_eq!(requests(folder.write("logs/c", days(36_500..36_520)), NIGHTLY), 322);
}

#[test]
fn a_log_that_a_crash_has_cut_counts_once() {
    let hits = history(1, 4, 200);
    let (before, read) = (combined(&hits[..380]), combined(&hits[..400]));
    let zeros = "\0".repeat(read.len() - before.len() - 30);
    let half_a_line = &read[before.len()..][..30];
    for (left, more) in
        [(before.clone(), 300), (before.clone(), 3), (before + half_a_line + &zeros, 300)]
    {
        let folder = Folder::new();
        folder.write("logs/access.log", &read).run(NIGHTLY).expect(0);
        folder.write("logs/access.log", left + &combined(&hits[400..400 + more]));
        assert_eq!(
            [requests(&folder, NIGHTLY), requests(&folder, NIGHTLY)],
            [400 + more as u64; 2]
        );
        folder.append("logs/access.log", combined(&hits[790..]));
        assert_eq!(requests(&folder, NIGHTLY), 410 + more as u64);
    }
}

#[test]
fn a_log_that_is_anonymised_at_rotation_counts_once() {
    let (folder, hits) = (Folder::new(), history(1, 4, 200));
    folder.write("logs/access.log", combined(&hits[..300])).run(NIGHTLY).expect(0);
    let hidden = hits[..400].iter().map(|hit| Hit { client: "198.18.0.0".into(), ..hit.clone() });
    folder.write("logs/access.log.1.gz", gzip(combined(&Vec::from_iter(hidden))));
    folder.write("logs/access.log", combined(&hits[400..]));
    assert_eq!([requests(&folder, NIGHTLY), requests(&folder, NIGHTLY)], [800; 2]);
    assert_eq!(requests(folder.write("logs/backup", combined(&hits[..400])), NIGHTLY), 800);
}

#[test]
fn a_file_with_a_flipped_bit_waits_for_its_good_copy() {
    let (mut random, hits) = (Random(4), history(1, 4, 500));
    let packed = gzip(combined(&hits[100..]));
    for _ in 0..6 {
        let (folder, mut bad) = (Folder::new(), packed.clone());
        bad[20 + random.below(packed.len() as u64 - 20) as usize] ^= 4;
        folder.write("logs/a", combined(&hits[..100])).write("logs/b.gz", bad);
        assert!(folder.run(NIGHTLY).expect(3).err.contains("b.gz"));
        assert_eq!(folder.write("logs/b.gz", &packed).findings(NIGHTLY), folder.findings("logs"));
    }
}

#[test]
fn merge_takes_equal_health_checks_and_refuses_other_settings() {
    let folder = Folder::new();
    let checks: String =
        (0..200).map(|at| Hit::new(9 * DAY + at * 5, "/healthz", 200).combined()).collect();
    for seed in [1, 2] {
        folder.write(&format!("{seed}/access.log"), &checks);
        folder.write(&format!("{seed}/access.log.1"), combined(&history(seed, 2, 100)));
        folder.run(&format!("--state {seed}.db {seed}")).expect(0);
    }
    folder.run("merge -o state.db 1.db 2.db").expect(0);
    assert_eq!(requests(&folder, "--state state.db"), 800);
    folder.run("--state berlin.db --timezone Europe/Berlin 2").expect(0);
    assert!(folder.run("merge -o out.db 1.db berlin.db").expect(2).err.contains("--timezone"));
}

#[test]
fn a_reader_takes_no_lock_and_sees_a_whole_night_or_none() {
    let (folder, hits) = (Folder::new(), history(1, 20, 400));
    folder
        .write("logs/a", combined(&hits[..400]))
        .write("map.csv", "/a,/b\n")
        .run(NIGHTLY)
        .expect(0);
    let lock = std::fs::File::open(folder.path("state.db.lock")).unwrap();
    lock.lock().unwrap();
    for command in ["", "explain /", "redirects --server csv", "verify map.csv"] {
        folder.run(&format!("{command} --state state.db")).expect(0);
    }
    lock.unlock().unwrap();
    std::thread::scope(|scope| {
        let writer = scope.spawn(|| {
            for (night, hits) in hits.chunks(400).enumerate().skip(1) {
                folder.write(&format!("logs/{night}"), combined(hits)).run(NIGHTLY).expect(0);
            }
        });
        while !writer.is_finished() {
            assert_eq!(requests(&folder, "--state state.db") % 400, 0);
        }
    });
}

#[test]
fn a_migration_that_is_killed_or_fails_leaves_the_old_format() {
    let mut random = Random(9);
    for old in ["testdata/state/v1.db", "testdata/state/v2.db", "testdata/state/v3.db"] {
        let start = || {
            let folder = Folder::new();
            folder
                .write("state.db", std::fs::read(repo(old)).unwrap())
                .write("logs/a", days(20..23));
            folder
        };
        let clock = Instant::now();
        let (expected, time) = (start().findings(NIGHTLY), clock.elapsed().as_micros() as u64);
        for _ in 0..12 {
            let folder = start();
            let mut doomed = folder.command(&["--state", "state.db", "logs"]).spawn().unwrap();
            std::thread::sleep(Duration::from_micros(random.below(time)));
            doomed.kill().and_then(|()| doomed.wait()).unwrap();
            assert_eq!(folder.findings(NIGHTLY), expected);
        }
        let folder = start();
        let db = rusqlite::Connection::open(folder.path("state.db")).unwrap();
        db.execute("DROP TABLE links", []).unwrap();
        let before = std::fs::read(folder.path("state.db")).unwrap();
        folder.run(NIGHTLY).expect(2);
        assert!(std::fs::read(folder.path("state.db")).unwrap() == before);
    }
}

#[test]
fn the_states_of_formats_2_to_4_open_whole() {
    let log = repo("testdata/state/v2.log.gz").display().to_string();
    for version in [2, 3, 4] {
        let folder = Folder::new();
        folder.write(
            "state.db",
            std::fs::read(repo(&format!("testdata/state/v{version}.db"))).unwrap(),
        );
        let (read, exact) = (folder.findings("--state state.db"), folder.findings(&log));
        assert_eq!(read["limits"].to_string().contains("summed up"), version == 2);
        match version {
            2 => {
                // Format 2 does not know which crawler gave a referrer, and so two false ones pass.
                let [read, exact] = [read.clone(), exact].map(|report| {
                    crate::support::without(
                        without_samples(report),
                        &["crawled", "other_site_hits", "last"],
                    )
                });
                assert_eq!(read, exact)
            }
            _ => assert_eq!(read, exact),
        }
        assert_eq!(number(&folder, "PRAGMA user_version"), version);
        // Its marks, and its record of what was told, still hold.
        folder.shell(&format!("gzip -dc '{log}' | sed 's/^198.18/198.19/' > changed"));
        assert_eq!(folder.run("--new-only --state state.db changed").expect(0).out, "");
        assert_eq!(folder.findings("--state state.db"), read);
        assert_eq!(number(&folder, "PRAGMA user_version"), 4);
    }
}

#[test]
fn what_there_is_no_memory_for_is_counted_and_named() {
    let folder = Folder::new();
    let round = |(day, status)| {
        (0..10_050).map(move |at| Hit::new(day * DAY + at, &format!("/p{at}"), status))
    };
    let cased =
        |at: i64| (0..14).map(|bit| if at >> bit & 1 == 1 { 'A' } else { 'a' }).collect::<String>();
    let forms = (0..10_007).map(|at| Hit::new(2 * DAY + at, &format!("/{}", cased(at)), 200));
    folder.write(
        "log",
        combined(&Vec::from_iter([(0, 200), (1, 404)].into_iter().flat_map(round).chain(forms))),
    );
    let report = folder.findings("--max-memory 32MiB log");
    let limits = report["limits"].to_string();
    assert!(
        limits.contains("the quietest 5,050 dead pages") && limits.contains("7 forms beyond"),
        "{limits}"
    );
    assert_eq!(report["input"]["requests"], 30_107);
}

#[test]
fn made_up_hosts_are_counted_together_and_a_busy_one_keeps_its_name() {
    let folder = Folder::new();
    let line = |host: &str, at| format!("{host}:443 {}", Hit::new(at, "/", 200).combined());
    let flood = (0..3000).map(|at| line(&format!("h{at}.test"), at));
    let real = (3000..4000).map(|at| line("example.com", at));
    folder.write("log", flood.chain(real).collect::<String>());
    for input in ["log", "--state state.db log"] {
        let report = folder.findings(&format!("--threads 1 --max-memory 32MiB {input}"));
        assert_eq!(report["input"]["requests"], 4000);
        let limits = report["limits"].to_string();
        // All but 512 of the made-up ones, and the first few requests to the real one.
        let rest = limits.split_once("\"2,5").map(|(_, rest)| &rest[2..]).unwrap_or_default();
        assert!(rest.starts_with(" requests for more hosts"), "{limits}");
    }
}
