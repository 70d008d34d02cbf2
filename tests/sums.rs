//! Summing up old days: a state's nights give what one run gives, with or without stored sums.

mod support;

use serde_json::Value;
use slugwatch::internals::analysis::Analyzer;
use slugwatch::internals::config::Config;
use slugwatch::internals::memory::Memory;
use slugwatch::internals::report::json::write_report;
use slugwatch::internals::state::{Access, State};
use slugwatch::internals::tally::Summing;
use support::site::{Random, history};
use support::visits::{Scenario, Site};
use support::{DAY, Folder, Hit, START, combined, without_files};

const DAYS: i64 = 130;
const ALWAYS: Summing = Summing { from: 0, open: 100 };

/// Of the logs with these names, after they have been added to the state if there is one.
fn report(folder: &Folder, logs: &[String], state: Option<&str>, summing: Summing) -> Value {
    let mut analyzer = Analyzer::new(Config::default(), Default::default()).unwrap();
    analyzer.summing = summing;
    let inputs = analyzer.discover(&Vec::from_iter(logs.iter().map(|name| folder.path(name))));
    let evidence = match state {
        Some(name) => {
            let state = State::open(&folder.path(name), Access::Create, Memory::default()).unwrap();
            analyzer.read_with_state(inputs, &state, START + DAYS * DAY, &|_| {})
        }
        None => analyzer.read(&inputs, &|_| {}),
    };
    let mut json = Vec::new();
    write_report(&analyzer.report(&evidence.unwrap()).unwrap(), &mut json).unwrap();
    without_files(serde_json::from_slice(&json).unwrap())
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
        folder.run(&format!("merge -o merged.db {}", shards.join(" "))).expect(0);
        for state in ["nights.db", "merged.db", "merged.db"] {
            assert_eq!(report(&folder, &[], Some(state), ALWAYS), whole, "{state}");
        }
        for harm in ["UPDATE sums SET data = substr(data, 2)", "DELETE FROM sums"] {
            assert!(run_sql(&folder, "nights.db", harm) > 2);
            assert_eq!(report(&folder, &[], Some("nights.db"), ALWAYS), whole, "{harm}");
        }
        // A night reads the sums, and not the requests that they stand for.
        let summed = "DELETE FROM requests WHERE EXISTS
            (SELECT 1 FROM sums WHERE requests.start >= start AND requests.start < until)";
        assert!(run_sql(&folder, "nights.db", summed) > 100);
        assert_eq!(report(&folder, &[], Some("nights.db"), ALWAYS), whole);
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
