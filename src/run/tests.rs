//! One answer, whatever the chunks, the threads, the nights and the stored sums.

use crate::memory::Memory;
use crate::report::Story;
use crate::report::json::{self, write_report};
use crate::run::config::Config;
use crate::run::{Need, Session, Settings};
use crate::store::state::{Access, OnDamage, merge};
use crate::store::tally::Summing;
use crate::support::site::{Random, history};
use crate::support::visits::{Scenario, Site};
use crate::support::{DAY, Folder, Hit, IIS_HEADER, START, combined, without_files};
use std::path::PathBuf;

use proptest::prelude::*;
use serde_json::Value;

const DAYS: i64 = 130;
const ALWAYS: Summing = Summing { from: 0, open: 100 };

/// Of the logs with these names, after they have been added to the state if there is one.
fn report(folder: &Folder, logs: &[String], state: Option<&str>, summing: Summing) -> Value {
    let config = Config { state: state.map(|name| folder.path(name)), ..Config::default() };
    let session = open(config, &Vec::from_iter(logs.iter().map(|name| folder.path(name))), |it| {
        it.summing = summing
    });
    without_files(serde_json::from_str(&as_json(&session)).unwrap())
}

/// Of a state that is opened only to be read.
fn read(folder: &Folder, state: &str) -> Value {
    let config = Config { state: Some(folder.path(state)), ..Config::default() };
    let session = open_for(Access::Read, config, &[], |it| it.summing = ALWAYS);
    without_files(serde_json::from_str(&as_json(&session)).unwrap())
}

fn open(config: Config, logs: &[PathBuf], adjust: impl FnOnce(&mut Settings)) -> Session {
    open_for(Access::Create, config, logs, adjust)
}

fn open_for(
    access: Access,
    config: Config,
    logs: &[PathBuf],
    adjust: impl FnOnce(&mut Settings),
) -> Session {
    let mut settings = Settings::new(config, Default::default(), Need::Report).unwrap();
    adjust(&mut settings);
    let inputs = settings.discover(logs);
    Session::open(settings, inputs, access, START + DAYS * DAY, &|_| {}).unwrap().0
}

fn as_json(session: &Session) -> String {
    let mut json = Vec::new();
    write_report(&session.report, &mut json).unwrap();
    String::from_utf8(json).unwrap()
}

/// Two servers' logs for each ten days. Returns their names, in order of time.
fn write_logs(folder: &Folder, seed: u64) -> Vec<String> {
    let scenario = Scenario {
        shop: true,
        pictures: true,
        days: DAYS,
        pages: 30,
        visits_a_day: 25,
        ..Scenario::default()
    };
    let mut site =
        Site::new(Scenario { edited: 5, removed: 2, move_day: 30 + 30 * seed as i64, ..scenario });
    let mut logs = vec![String::new(); DAYS as usize / 10 * 2];
    let other = history(seed, DAYS, 20);
    for day in 0..DAYS {
        let search = Hit::new(day * DAY + 9, &format!("/find?q={day}"), 200);
        logs[day as usize / 10 * 2] += &combined(&site.day(day));
        logs[day as usize / 10 * 2 + 1] +=
            &(search.combined() + &combined(&other[day as usize * 20..][..20]));
    }
    let name = |at: usize| format!("web{}/{}.log", at % 2, at / 2);
    logs.iter().enumerate().for_each(|(at, log)| _ = folder.write(&name(at), log));
    (0..logs.len()).map(name).collect()
}

fn run_sql(folder: &Folder, state: &str, sql: &str) -> usize {
    rusqlite::Connection::open(folder.path(state)).unwrap().execute(sql, []).unwrap()
}

#[test]
fn nights_merges_late_lines_and_one_run_give_one_answer() {
    for seed in 1..4 {
        let (folder, mut random) = (Folder::new(), Random(seed));
        let mut logs = write_logs(&folder, seed);
        let whole = report(&folder, &logs, None, ALWAYS);
        assert!(
            whole["limits"].to_string().contains("summed up") && whole["broken"][0].is_object()
        );

        // One log comes when its days have long been summed up.
        let late = logs.remove(random.below(12) as usize);
        logs.push(late);
        let mut rest = &logs[..];
        while !rest.is_empty() {
            let tonight;
            (tonight, rest) = rest.split_at(rest.len().min(1 + random.below(7) as usize));
            report(&folder, tonight, Some("nights.db"), ALWAYS);
            report(&folder, tonight, Some(&format!("shard{}.db", rest.len() % 2)), ALWAYS);
        }
        let shards = ["shard0.db", "shard1.db"].into_iter().filter(|it| folder.path(it).exists());
        let mut shards = Vec::from_iter(shards);
        shards.rotate_left(seed as usize % 2);
        let shards = Vec::from_iter(shards.into_iter().map(|name| folder.path(name)));
        merge(&folder.path("merged.db"), &shards, Memory::default(), OnDamage::Refuse).unwrap();
        for state in ["nights.db", "merged.db", "merged.db"] {
            assert_eq!(report(&folder, &[], Some(state), ALWAYS), whole, "{state}");
        }
        for harm in ["UPDATE sums SET data = substr(data, 2)", "DELETE FROM sums"] {
            assert!(run_sql(&folder, "nights.db", harm) > 2);
            assert_eq!(report(&folder, &[], Some("nights.db"), ALWAYS), whole, "{harm}");
        }
        // A run reads the sums, and not the requests that they stand for.
        let summed = "UPDATE requests SET data = x'' WHERE EXISTS
            (SELECT 1 FROM sums WHERE requests.start >= start AND requests.start < until)";
        assert!(run_sql(&folder, "nights.db", summed) > 100);
        assert_eq!(read(&folder, "nights.db"), whole);
        // And a reader, which can store none, sums up for itself.
        assert!(run_sql(&folder, "merged.db", "DELETE FROM sums") > 2);
        assert_eq!(read(&folder, "merged.db"), whole);
    }
}

#[test]
fn sums_keep_the_totals_the_dead_pages_and_their_successors() {
    for seed in 1..4 {
        let folder = Folder::new();
        let logs = write_logs(&folder, seed);
        let [summed, exact] = [ALWAYS, Summing::NEVER].map(|it| report(&folder, &logs, None, it));
        for key in ["input", "crawlers", "broken", "missing", "probes", "rules"] {
            assert!(!exact[key].is_null(), "{key}");
            assert_eq!(summed[key], exact[key], "{key}");
        }
    }
}

#[test]
fn sums_keep_the_rate_of_search_visits_before_a_break() {
    for seed in 1..4 {
        let folder = Folder::new();
        let logs = Vec::from_iter(write_logs(&folder, seed).iter().map(|name| folder.path(name)));
        let [summed, exact] = [ALWAYS, Summing::NEVER].map(|summing| {
            let adjust = |it: &mut Settings| (it.summing, it.need) = (summing, Need::Page);
            match open(Config::default(), &logs, adjust).report.story {
                Some(Story::OfLogs(progress)) => progress.landings.before.unwrap(),
                _ => panic!("pages have broken"),
            }
        });
        assert!((summed / exact - 1.0).abs() < 0.2, "{summed} a day, and not {exact}");
    }
}

#[test]
fn inferred_targets_are_right_whatever_the_threads_and_the_chunk_size() {
    let (mut site, folder) = (
        Site::new(Scenario { reworded: 20, move_day: 2, redirect_day: 4, ..Scenario::default() }),
        Folder::new(),
    );
    folder.write("log", combined(&site.all()));
    let report = |threads, chunk_size| {
        let config = Config { threads: Some(threads), ..Config::default() };
        let session = open(config, &[folder.path("log")], |it| it.chunk_size = chunk_size);
        let (settings, contents) = (&session.settings, &session.report);
        let olds = site.pages.iter().filter(|page| page.goes());
        let pages = olds.flat_map(|page| {
            let explain = |options: &crate::judge::proof::Options| {
                crate::check::inspect::explain(
                    &page.path,
                    false,
                    &session.tally,
                    &contents.findings,
                    options,
                )
            };
            settings.judge(explain).unwrap()
        });
        let mut out = Vec::new();
        json::write_explanations(&Vec::from_iter(pages), &contents.findings, &mut out).unwrap();
        without_files(serde_json::from_slice::<Value>(&out).unwrap())
    };
    let whole = report(1, 64 << 20);
    assert!([(3, 700), (2, 5000)].iter().all(|&(threads, size)| report(threads, size) == whole));
    for (page, found) in site.pages.iter().zip(whole["pages"].as_array().unwrap()) {
        let to = &found["locations"][0];
        assert_eq!(
            (to["name"].as_str(), &to["inferred"]),
            (page.new_path.as_deref(), &Value::Bool(true))
        );
    }
}

proptest! {
    #![proptest_config(crate::seeded::cases(12))]

    #[test]
    fn any_chunk_size_gives_the_same_report(chunk_size in 1..3000usize, threads in 1..5usize) {
        let (folder, hits) = (Folder::new(), history(4, 7, 250));
        let iis: String = hits[1500..].iter().map(Hit::iis).collect();
        folder.write("log", format!("{}torn line\n\n{IIS_HEADER}{iis}", combined(&hits[..1500])));
        let report = |chunk_size, threads| {
            let config = Config { threads: Some(threads), max_memory: Some(Memory(1 << 20)), ..Config::default() };
            let session = open(config, &[folder.path("log")], |it| it.chunk_size = chunk_size);
            (as_json(&session), session.report.files[0].samples[0].line)
        };
        let (json, torn_line) = report(chunk_size, threads);
        prop_assert_eq!((json, torn_line), (report(1 << 20, 1).0, 1501));
    }
}
