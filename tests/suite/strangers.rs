//! Anyone can write a line in a log, so no one client may turn advice against a healthy site.

use crate::support::site::Random;
use crate::support::{BROWSER, DAY, Folder, GOOGLEBOT, Hit, combined};

const PAGES: [&str; 7] = [
    "/",
    "/pricing/",
    "/blog/first-post",
    "/blog/second-post",
    "/docs/Install.html",
    "/shop",
    "/shop?page=2",
];
const SEEDS: u64 = 60;

fn healthy(random: &mut Random) -> Vec<Hit> {
    let visit = |at: i64| {
        let page = random.below(PAGES.len() as u64);
        let mut hit =
            Hit { size: 4000 + 900 * page, ..Hit::new(at * 1200, PAGES[page as usize], 200) };
        match random.below(8) {
            0 => hit.agent = GOOGLEBOT.to_owned(),
            1 => hit.referrer = "https://www.google.com/".to_owned(),
            2 | 3 => hit.referrer = format!("https://example.com{}", pick(random, &PAGES)),
            _ => {}
        }
        hit
    };
    (0..400).map(visit).collect()
}

fn pick<'a>(random: &mut Random, options: &[&'a str]) -> &'a str {
    options[random.below(options.len() as u64) as usize]
}

fn target(random: &mut Random) -> String {
    let page = pick(random, &PAGES);
    match random.below(10) {
        0 => page.to_uppercase(),
        1 => format!("{page}/").replace("//", "/"),
        2 => page.trim_end_matches('/').replace('p', "%70") + "/",
        3 => format!("{page};jsessionid=x"),
        4 => format!("{page}?sort=N&size=N"),
        5 => {
            pick(random, &["/*/*/*", "/blog/blog/blog", "/search?q=N", "/shop?a=N&b=N"]).to_owned()
        }
        6 => format!("/old{page}"),
        7 => format!("{page}-N"),
        _ => page.to_owned(),
    }
}

/// Twenty requests for a few targets, which may get any answer, and at any time.
fn stranger(random: &mut Random) -> Vec<Hit> {
    let plans = Vec::from_iter(
        (0..=random.below(4)).map(|_| (target(random), [200, 404][random.below(2) as usize])),
    );
    let start = [0, 6 * DAY][random.below(2) as usize];
    let request = |at: usize| {
        let (target, status) = &plans[at % plans.len()];
        let time = start + random.below(5 * DAY as u64) as i64;
        Hit {
            size: 4000 + 900 * random.below(2),
            agent: pick(random, &[BROWSER, GOOGLEBOT]).to_owned(),
            referrer: pick(random, &["-", "https://www.google.com/", "https://example.com/shop"])
                .to_owned(),
            client: "203.0.113.9".to_owned(),
            ..Hit::new(time, &target.replace('N', &at.to_string()), *status)
        }
    };
    (0..20).map(request).collect()
}

#[test]
fn one_client_makes_no_active_rule_and_no_disallow_line() {
    let mut held = 0;
    for seed in 0..SEEDS {
        let (mut random, folder) = (Random(seed), Folder::new());
        folder.write("a.log", combined(&[healthy(&mut random), stranger(&mut random)].concat()));
        let report = folder.findings("a.log");
        for rule in report["rules"].as_array().unwrap() {
            assert_eq!(rule["active"], false, "seed {seed}: {rule}");
            held += 1;
        }
        for notice in report["notices"].as_array().unwrap() {
            assert_eq!(notice["disallow"], serde_json::json!([]), "seed {seed}: {notice}");
        }
    }
    assert!(held > SEEDS / 4, "the stranger came near a rule only {held} times");
}
