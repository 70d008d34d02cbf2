//! Every count is exact, and every command gives one answer, however the requests were read.

use std::collections::{BTreeMap, BTreeSet};

use crate::support::site::{Random, history};
use crate::support::{DAY, Folder, GOOGLEBOT, Hit, address, combined};
use serde_json::{Value, json};

const SITE: &str = "https://example.com";
const SEARCH: &str = "https://www.google.com/";
const LINKING_PAGES: u64 = 200;
const DAYS: i64 = 8;

/// Pages that break half-way, spellings, and a redirect. There are no scanners, whose requests
/// would rightly be left out.
fn random_site(random: &mut Random) -> Vec<Hit> {
    let mut hits =
        Vec::from_iter((0..LINKING_PAGES).map(|n| Hit::new(0, &format!("/from/{n}"), 200)));
    for time in (0..DAYS * DAY).step_by(211) {
        let (target, status) = match (random.below(8), random.below(3)) {
            (0..4, n) => (format!("/lost-{n}"), if time < DAYS * DAY / 2 { 200 } else { 404 }),
            (4, n) => (format!("/Page-{n}"), 200),
            (5, n) => (format!("/page-{n}?gclid={}", random.below(999)), 200),
            (6, _) => ("/moved".to_owned(), 301),
            (_, n) => (format!("/page-{n}"), 200),
        };
        let mut hit =
            Hit { client: address(random.below(300) as u32), ..Hit::new(time, &target, status) };
        match random.below(6) {
            0 => hit.agent = GOOGLEBOT.into(),
            1 => hit.referrer = SEARCH.into(),
            2 => hit.referrer = format!("https://blog-{}.example.org/post", random.below(20)),
            _ => hit.referrer = format!("{SITE}/from/{}", random.below(LINKING_PAGES)),
        }
        let next =
            (status == 301).then(|| Hit { target: "/page-0".into(), status: 200, ..hit.clone() });
        hits.extend([hit].into_iter().chain(next));
    }
    hits
}

fn naive(hits: &[&Hit]) -> Value {
    let count = |test: &dyn Fn(&Hit) -> bool| hits.iter().filter(|hit| test(hit)).count();
    json!({
        "hits": hits.len(),
        "hits_404": count(&|hit| hit.status == 404),
        "clients": BTreeSet::from_iter(hits.iter().map(|hit| &hit.client)).len(),
        "crawled": count(&|hit| hit.agent == GOOGLEBOT),
        "landings": count(&|hit| hit.referrer == SEARCH),
        "own_link_hits": count(&|hit| hit.referrer.starts_with(SITE)),
        "other_site_hits": count(&|hit| hit.referrer.ends_with("/post")),
        "linking_pages": BTreeSet::from_iter(
            hits.iter().map(|hit| &hit.referrer).filter(|from| from.starts_with(SITE))
        ).len(),
    })
}

/// Returns how many counts it has compared.
fn compare(shown: &Value, hits: &[&Hit]) -> usize {
    let expected = naive(hits);
    let shared = expected.as_object().unwrap().iter().filter(|(key, _)| !shown[key].is_null());
    shared.map(|(key, count)| assert_eq!(&shown[key], count, "{key} of {shown}")).count()
}

fn check_counts(report: &Value, hits: &[Hit]) {
    let list = |value: &Value| value.as_array().unwrap().clone();
    let got_404 = |urls: &[Value]| {
        Vec::from_iter(
            hits.iter().filter(|it| it.status == 404 && urls.contains(&json!(it.target))),
        )
    };
    let mut compared = 0;
    for page in list(&report["broken"]) {
        compared += compare(&page, &got_404(&[page["path"].clone()]));
    }
    for fix in
        list(&report["fixes"]).iter().filter(|fix| fix["urls"][0].to_string().contains("lost"))
    {
        compared += compare(fix, &got_404(&list(&fix["urls"])));
    }
    for form in list(&report["variants"]).iter().flat_map(|page| list(&page["forms"])) {
        let url = form["url"].as_str().unwrap();
        let is_it = |hit: &&Hit| {
            url.strip_suffix('*').map_or(hit.target == url, |it| hit.target.starts_with(it))
        };
        compared += compare(&form, &Vec::from_iter(hits.iter().filter(is_it)));
    }
    let mut statuses = BTreeMap::<u16, u64>::new();
    hits.iter().for_each(|hit| *statuses.entry(hit.status).or_default() += 1);
    assert_eq!(report["input"]["statuses"], json!(statuses));
    assert!(compared >= 3 * 6 + 7 + 9 * 3, "{compared}");
}

#[test]
fn counts_agree_with_a_naive_count_however_the_logs_are_split_and_read() {
    for seed in 1..4 {
        let (folder, mut random) = (Folder::new(), Random(seed));
        let hits = random_site(&mut random);
        let whole = folder.write("whole", combined(&hits)).findings("--threads 1 whole");
        check_counts(&whole, &hits);

        // Each line goes to any of three servers, and each server's log is rotated once.
        let (mut logs, rotation) =
            (vec![String::new(); 6], random.below((DAYS * DAY) as u64) as i64);
        for hit in &hits {
            logs[2 * random.below(3) as usize + usize::from(hit.time > rotation)] +=
                &hit.combined();
        }
        let mut names =
            Vec::from_iter((0..6).map(|at| format!("web{}/access.log.{}", at / 2, at % 2)));
        names.iter().zip(&logs).for_each(|(name, log)| _ = folder.write(name, log));
        (1..6).for_each(|at| names.swap(at, random.below(at as u64 + 1) as usize));
        let options = format!("--threads {} --max-memory 32MiB", 1 + random.below(4));
        assert_eq!(folder.findings(&format!("{options} {}", names.join(" "))), whole);
        for (at, name) in names.iter().enumerate() {
            folder.run(&format!("--state nights.db {name}")).expect(0);
            folder.run(&format!("--state shard{}.db {name}", at % 2)).expect(0);
        }
        folder.run("merge -o merged.db shard0.db shard1.db").expect(0);
        for state in ["nights.db", "merged.db"] {
            assert_eq!(folder.findings(&format!("{options} --state {state}")), whole, "{state}");
        }
    }
}

#[test]
fn the_reports_active_rules_are_those_that_redirects_writes() {
    for (seed, days) in [(1, 14), (2, 90), (3, 400)] {
        let folder = Folder::new();
        folder.write("log", combined(&history(seed, days, 8000 / days)));
        for input in ["log", "--state state.db log"] {
            let report = folder.findings(input);
            let active =
                report["rules"].as_array().unwrap().iter().filter(|rule| rule["active"] == true);
            let pair =
                |rule: &Value| ["from", "to"].map(|key| rule[key].as_str().unwrap()).join(",");
            let table = folder.run(&format!("redirects --server csv {input}")).expect(0).out;
            let rows = table.lines().skip(1).filter(|row| !row.starts_with('#'));
            let written = BTreeSet::from_iter(
                rows.map(|row| Vec::from_iter(row.split(',').take(2)).join(",")),
            );
            assert_eq!(BTreeSet::from_iter(active.map(pair)), written, "{days} days");
            assert!(written.len() >= 5, "{written:?}");
        }
    }
}

#[test]
#[cfg(unix)]
fn a_full_temporary_folder_is_an_error_that_loses_nothing() {
    let folder = Folder::new();
    let before =
        folder.write("logs/a", combined(&history(1, 2, 50))).findings("--state state.db logs");
    let long = "x".repeat(1000);
    let hits = (0..6000).map(|at| Hit::new(3 * DAY + at, &format!("/{long}/{at}"), 200).combined());
    folder.write("logs/b", hits.collect::<String>());
    let run =
        format!("{} --max-memory 32MiB --state state.db logs", env!("CARGO_BIN_EXE_slugwatch"));
    let said = folder.shell(&format!("trap '' XFSZ; ulimit -f 400; {run} || echo status $?"));
    assert!(said.contains("status 2") && said.contains("set TMPDIR"), "{said}");
    assert_eq!(folder.findings("--state state.db"), before);
    assert_eq!(
        folder.findings("--max-memory 32MiB --state state.db logs"),
        folder.findings("logs")
    );
}
