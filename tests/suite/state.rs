//! Nightly runs: every line exactly once, every finding once, and a state that stays whole.

use std::time::Duration;

use crate::support::site::{Random, history};
use crate::support::{DAY, Folder, Hit, IIS_HEADER, combined, gzip, repo, without_files};
use serde_json::json;

const NIGHTLY: &str = "--state state.db logs";

/// Writes four weeks of logs through `write`, with runs at awkward moments, and compares the
/// state with one run over everything. `write` gets the day and a piece of its text.
fn four_weeks(
    seed: u64,
    text_of: fn(&[Hit]) -> String,
    write: impl Fn(&Folder, usize, &str),
    rotate: impl Fn(&Folder, usize),
) {
    let (folder, mut random, hits) = (Folder::new(), Random(seed), history(seed, 28, 120));
    std::fs::create_dir(folder.path("logs")).unwrap();
    let mut skipped = 0;
    for (day, hits) in hits.chunks(120).enumerate() {
        let text = text_of(hits);
        let (morning, evening) = text.split_at(random.below(text.len() as u64) as usize);
        write(&folder, day, morning);
        skipped = if day > 0 && skipped < 3 && random.one_in(4) { skipped + 1 } else { 0 };
        if random.one_in(3) {
            let mut doomed = folder.command(&["--state", "state.db", "logs"]).spawn().unwrap();
            std::thread::sleep(Duration::from_micros(random.below(120_000)));
            doomed.kill().and_then(|()| doomed.wait()).unwrap();
        }
        if skipped == 0 && day > 0 {
            let ran = folder.run(NIGHTLY).expect(0);
            assert!(!ran.out.contains("warning"), "day {day}: {}", ran.out);
        }
        write(&folder, day, evening);
        rotate(&folder, day);
    }
    let expected =
        folder.write("all", hits.chunks(120).map(text_of).collect::<String>()).findings("all");
    assert_eq!(expected["spikes"][0]["cause"], "slug-change");
    assert_eq!(folder.findings(NIGHTLY), expected);
}

#[test]
#[ignore = "needs logrotate"]
fn logrotate_loses_and_repeats_nothing() {
    let modes = [
        "create",
        "copytruncate",
        "create\ncompress",
        "create\ncompress\ndelaycompress",
        "copytruncate\ncompress",
        "create\ncompress\ndateext",
    ];
    for (seed, mode) in (1..).zip(modes) {
        let rotate = |folder: &Folder, day: usize| {
            // logrotate refuses a date that it has used, and the test cannot wait for the next.
            let config = format!(
                "{} {{\nrotate 7\n{mode}\ndateformat -{day:02}%Y%m%d\n}}\n",
                folder.path("logs/access.log").display()
            );
            folder.write("rotate.conf", config).shell("chmod 644 rotate.conf && /usr/sbin/logrotate --force --state rotate.state rotate.conf");
        };
        four_weeks(
            seed,
            combined,
            |folder, _, text| folder.append("logs/access.log", text),
            rotate,
        );
    }
}

#[test]
fn iis_daily_files_lose_and_repeat_nothing() {
    let text_of = |hits: &[Hit]| {
        hits.chunks(50)
            .map(|hits| IIS_HEADER.to_owned() + &hits.iter().map(Hit::iis).collect::<String>())
            .collect()
    };
    let name = |day: usize| format!("logs/u_ex2609{:02}.log", day + 1);
    let delete_old = |folder: &Folder, day: usize| {
        _ = day.checked_sub(7).map(|old| std::fs::remove_file(folder.path(&name(old))).unwrap())
    };
    four_weeks(7, text_of, |folder, day, text| folder.append(&name(day), text), delete_old);
}

#[test]
fn a_log_is_known_by_its_content() {
    let (folder, hits) = (Folder::new(), history(1, 4, 200));
    let requests = |args| folder.findings(args)["input"]["requests"].as_u64().unwrap();
    folder.write("logs/a", combined(&hits[..3]));
    assert_eq!(requests(NIGHTLY), 3);
    // Grown, renamed and compressed, beside an older copy.
    folder.write("logs/b.gz", gzip(combined(&hits[..500]))).write("logs/a", combined(&hits[..200]));
    assert_eq!([requests(NIGHTLY), requests(NIGHTLY), requests("logs")], [500; 3]);
    // Another server's log that starts with the same lines.
    folder.write("logs/c", combined(&hits[..20]) + &combined(&hits[600..]));
    assert_eq!([requests(NIGHTLY), requests("logs")], [720; 2]);
    // Two that start with one banner.
    let banner = "/docker-entrypoint.sh: starting\n".repeat(9);
    assert_eq!(
        folder.write("logs/d", banner.clone() + &combined(&hits[500..590])).findings(NIGHTLY)["input"]
            ["requests"],
        810
    );
    assert_eq!(
        folder.write("logs/e", banner + &combined(&hits[590..592])).findings(NIGHTLY)["input"]["requests"],
        812
    );
    // New lines wait while the format is wrong.
    folder.append("logs/c", combined(&history(2, 1, 8)));
    assert!(
        folder
            .run("--log-format json --state state.db logs/c")
            .out
            .contains("none of its new lines")
    );
    assert_eq!(requests(NIGHTLY), 820);
}

#[test]
fn equal_lines_are_real_hits() {
    let (folder, line) = (Folder::new(), Hit::new(0, "/", 200).combined());
    folder.write("logs/a", line.repeat(20)).run(NIGHTLY).expect(0);
    folder.append("logs/a", line.repeat(20));
    folder.write("logs/b", Hit::new(0, "/b", 200).combined() + &line.repeat(30));
    assert_eq!(folder.findings(NIGHTLY)["input"]["requests"], 71);
}

#[test]
fn a_cut_off_file_is_resumed_once_it_is_whole() {
    let (folder, packed) = (Folder::new(), gzip(combined(&history(1, 4, 500))));
    folder.write("logs/a.gz", &packed[..packed.len() / 2]).run(NIGHTLY).expect(3);
    assert_eq!(folder.write("logs/a.gz", packed).findings(NIGHTLY), folder.findings("logs"));
}

#[test]
fn a_pipe_is_known_by_its_start() {
    let (folder, hits) = (Folder::new(), history(1, 4, 100));
    let pipe = |text: String| folder.pipe(&["--state", "state.db", "--format", "json", "-"], text);
    for (end, total) in [(100, 100), (100, 100), (150, 150), (120, 150)] {
        assert_eq!(pipe(combined(&hits[..end])).json()["input"]["requests"], total);
    }
    for overlapping in [combined(&hits[200..]) + &combined(&hits[..150]), combined(&hits[100..300])]
    {
        assert!(pipe(overlapping).expect(3).err.contains("count twice"));
    }
    let alone = folder.pipe(&["--state", "state.db"], combined(&hits)).expect(0).out;
    assert!(alone.contains("150 requests") && alone.contains("no log was read"), "{alone}");
}

#[test]
fn a_gap_is_pointed_out() {
    let (folder, hits) = (Folder::new(), history(1, 3, 200));
    folder.write("logs/access.log", combined(&hits[..100])).run(NIGHTLY).expect(0);
    assert!(
        folder
            .write("logs/access.log", combined(&hits[400..]))
            .run(NIGHTLY)
            .expect(0)
            .out
            .contains("a gap from 2026-09-01T")
    );
}

#[test]
fn a_setting_that_cannot_apply_to_the_past_says_so_once() {
    let folder = Folder::new();
    folder.write("logs/a", combined(&history(1, 1, 50))).run("--state state.db logs").expect(0);
    let warns =
        || folder.run("--split-by file --state state.db logs").out.contains("--split-by or");
    assert_eq!([warns(), warns()], [true, false]);
}

#[test]
#[cfg(unix)]
fn a_full_disk_leaves_the_old_state() {
    let folder = Folder::new();
    let old = folder.write("logs/a", combined(&history(1, 1, 50))).findings(NIGHTLY);
    folder.write(
        "logs/b",
        (0..9000)
            .map(|at| Hit::new(DAY + at, &format!("/page-{at}"), 200).combined())
            .collect::<String>(),
    );
    let limited = format!(
        "trap '' XFSZ; ulimit -f 200; {} {NIGHTLY} || echo status $?",
        env!("CARGO_BIN_EXE_slugwatch")
    );
    assert!(folder.shell(&limited).contains("status 2"));
    assert_eq!(folder.findings("--state state.db"), old);
    assert_eq!(folder.findings(NIGHTLY), folder.findings("logs"));
}

#[test]
fn a_foreign_corrupt_or_newer_state_is_refused_untouched() {
    let folder = Folder::new();
    folder.write("logs/a", combined(&history(1, 6, 200))).run(NIGHTLY).expect(0);
    let good = std::fs::read(folder.path("state.db")).unwrap();
    let changed = |at: std::ops::Range<usize>, byte| {
        let mut bytes = good.clone();
        bytes[at].fill(byte);
        bytes
    };
    folder.write("logs/b", combined(&history(2, 6, 200)));
    for (bytes, cause) in [
        (b"x".to_vec(), "not a slugwatch state"),
        (b"some notes\n".repeat(900), "not a slugwatch state"),
        (changed(68..72, 7), "not a slugwatch state"),
        (changed(63..64, 99), "newer"),
        (changed(8192..good.len(), 0xAB), "corrupt"),
        (good[..good.len() / 2].to_vec(), "corrupt"),
    ] {
        let ran = folder.write("state.db", &bytes).run(NIGHTLY).expect(2);
        assert!(ran.err.contains("state.db") && ran.err.contains(cause), "{}", ran.err);
        assert_eq!(std::fs::read(folder.path("state.db")).unwrap(), bytes);
    }
}

#[test]
fn an_overlapping_run_and_stale_logs_have_their_own_status() {
    let folder = Folder::new();
    folder.write("logs/a", Hit::new(-400 * DAY, "/", 200).combined());
    let lock = std::fs::File::create(folder.path("state.db.lock")).unwrap();
    lock.lock().unwrap();
    assert_eq!(folder.run(NIGHTLY).expect(75).err.lines().count(), 1);
    lock.unlock().unwrap();
    assert!(
        folder
            .run("--new-only --stale-after 36h --state state.db logs")
            .expect(3)
            .err
            .contains("stale")
    );
    folder.run("--stale-after 9000w logs").expect(0);
}

#[test]
fn a_changed_policy_applies_to_the_past_and_no_address_is_kept() {
    let folder = Folder::new();
    let sorted: String =
        (0..9).map(|at| Hit::new(at, &format!("/blog?sort={at}"), 200).combined()).collect();
    folder.write("logs/a", combined(&history(1, 6, 200)) + &sorted).run(NIGHTLY).expect(0);
    let policy = "--drop-param sort --case-sensitive /Books/* --assets";
    assert_eq!(
        folder.findings(&format!("{policy} --state state.db")),
        folder.findings(&format!("{policy} logs"))
    );
    let db = rusqlite::Connection::open(folder.path("state.db")).unwrap();
    let mut blocks = db.prepare("SELECT data FROM requests").unwrap();
    let blocks = blocks.query_map([], |row| row.get::<_, Vec<u8>>(0)).unwrap();
    let blocks = Vec::from_iter(blocks.map(|data| zstd::decode_all(&data.unwrap()[..]).unwrap()));
    let file = std::fs::read(folder.path("state.db")).unwrap();
    assert!(!String::from_utf8_lossy(&[file, blocks.concat()].concat()).contains("198.18."));
    // The third word of a row is its client, as a difference from the row before.
    let mut numbers = std::collections::BTreeSet::new();
    for planes in &blocks {
        let (rows, mut client) = (planes.len() / 28, 0);
        for row in 0..rows {
            client ^= u32::from_le_bytes([8, 9, 10, 11].map(|plane| planes[plane * rows + row]));
            numbers.insert(client);
        }
    }
    // With 22 bits that tell addresses apart, about a thousand share each number.
    let of_agent_and_network = 0x2FF;
    let telling = numbers.iter().fold(0, |all, number| all | number) & !of_agent_and_network;
    assert_eq!(telling.count_ones(), 22);
    assert!(numbers.iter().filter(|number| number.to_be_bytes()[..2] == [198, 18]).count() < 2);
}

/// Six logs, as of three servers on two days.
fn fleet(folder: &Folder) {
    let (mut random, mut logs) = (Random(5), vec![String::new(); 6]);
    for hit in history(5, 8, 400) {
        logs[random.below(3) as usize * 2 + usize::from(hit.time > 3 * DAY + 5000)] +=
            &hit.combined();
    }
    logs.iter()
        .enumerate()
        .for_each(|(at, log)| _ = folder.write(&format!("logs/access.log.{at}.gz"), gzip(log)));
}

#[test]
fn merging_any_split_equals_one_run() {
    let (folder, mut random) = (Folder::new(), Random(6));
    fleet(&folder);
    for round in 0..3 {
        let states: std::collections::BTreeSet<String> = (0..6)
            .map(|log| {
                let state = format!("{round}-{}.db", random.below(3));
                folder.run(&format!("--state {state} logs/access.log.{log}.gz")).expect(0);
                state
            })
            .collect();
        folder.run(&format!("merge -o state.db {}", Vec::from_iter(states).join(" "))).expect(0);
        assert_eq!(folder.findings("--state state.db"), folder.findings("logs"));
        assert_eq!(folder.findings(NIGHTLY), folder.findings("logs"));
    }
    folder.run("--state one.db logs/access.log.0.gz").expect(0);
    folder.run("--state other.db --drop-param sort logs/access.log.1.gz").expect(0);
    assert!(folder.run("merge -o out.db state.db one.db").expect(2).err.contains("overlap"));
    assert!(folder.run("merge -o out.db one.db other.db").expect(2).err.contains("incompatible"));
    assert!(!folder.path("out.db").exists());
    assert!(folder.run("merge -o one.db other.db").expect(2).err.contains("would be lost"));
}

#[test]
#[ignore = "needs Spark"]
fn the_spark_job_equals_one_run_even_if_a_task_fails() {
    let folder = Folder::new();
    fleet(&folder);
    // Does its work, and then fails, the first time that it is called.
    let flaky = format!(
        "#!/bin/sh\n{} \"$@\" || exit\n! mkdir {} 2>/dev/null\n",
        env!("CARGO_BIN_EXE_slugwatch"),
        folder.path("failed").display()
    );
    folder.write("flaky", flaky).write("logs/error.log", "2026/09/01 08:00:00 [error] 1#1: no\n").shell(&format!(
        "chmod +x flaky; SPARK_LOCAL_IP=127.0.0.1 spark-submit --master 'local[2,2]' --conf spark.ui.enabled=false \
         --conf spark.driver.host=127.0.0.1 --conf spark.driver.bindAddress=127.0.0.1 {} --binary $PWD/flaky --work work -o state.db logs",
        repo("examples/spark/slugwatch_job.py").display()
    ));
    assert!(folder.path("failed").exists());
    assert_eq!(folder.findings("--state state.db"), folder.findings("logs"));
}

#[test]
fn the_state_of_format_1_opens_whole_and_is_migrated_only_by_a_writer() {
    let (folder, old) = (Folder::new(), std::fs::read(repo("testdata/state/v1.db")).unwrap());
    let log = repo("testdata/state/v1.log.gz").display().to_string();
    // It has no landings, and says that it has no clients.
    let judged = |report: serde_json::Value| {
        let text = json!(
            ["input", "variants", "broken", "missing", "spikes", "moves", "rules"]
                .map(|key| &report[key])
        );
        let text = serde_json::to_string_pretty(&crate::support::without_samples(text)).unwrap();
        Vec::from_iter(
            text.lines()
                .filter(|line| {
                    !line.contains("\"landings\"") && !line.contains("from search engines")
                })
                .map(String::from),
        )
    };
    let expected = judged(folder.findings(&log));
    let read = folder.write("state.db", &old).findings("--state state.db");
    assert_eq!(read["moves"][0]["to"], json!("/learn/*"));
    assert!(read["limits"][0].as_str().unwrap().contains("older state"));
    assert_eq!(judged(read.clone()), expected);
    assert_eq!(std::fs::read(folder.path("state.db")).unwrap(), old);
    // Its marks and its record of what was told still hold, too.
    folder.shell(&format!("gzip -dc '{log}' > plain"));
    assert_eq!(without_files(folder.run("--format json --state state.db plain").json()), read);
    assert_eq!(folder.run("--new-only --state state.db plain").expect(0).out, "");
    let db = rusqlite::Connection::open(folder.path("state.db")).unwrap();
    assert_eq!(db.pragma_query_value(None, "user_version", |row| row.get(0)), Ok(4));
}
