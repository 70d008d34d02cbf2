//! `slugwatch crawl`, and the facts about any page.

use crate::support::site::Random;
use crate::support::{BROWSER, DAY, Folder, GOOGLEBOT, HOUR, Hit, address, combined};
use serde_json::{Value, json};

const GPTBOT: &str = "Mozilla/5.0 (compatible; GPTBot/1.2; +https://openai.com/gptbot)";
const WAYS: [&str; 7] = ["crawler", "section", "url", "parameter", "type", "day", "answer"];

/// One hit at noon on each of these days, each by a client of its own.
fn daily(days: impl IntoIterator<Item = i64>, agent: &str, url: &str, status: u16) -> Vec<Hit> {
    let hit = |day: i64| Hit {
        agent: agent.into(),
        client: address(day as u32),
        ..Hit::new(day * DAY + 12 * HOUR, url, status)
    };
    days.into_iter().map(hit).collect()
}

fn folder(hits: &[Vec<Hit>]) -> Folder {
    let folder = Folder::new();
    folder.write("log", combined(&hits.concat()));
    folder
}

fn crawl(folder: &Folder, args: &str) -> Value {
    folder.run(&format!("crawl --format json {args} log")).expect(0).json()
}

fn row<'a>(crawl: &'a Value, key: &str) -> &'a Value {
    crawl["rows"].as_array().unwrap().iter().find(|row| row["key"] == key).unwrap_or(&Value::Null)
}

fn urls(list: &Value) -> Vec<&str> {
    list["urls"].as_array().unwrap().iter().map(|it| it["url"].as_str().unwrap()).collect()
}

#[test]
fn every_table_adds_up_to_the_lines_from_files_and_from_a_state() {
    let (mut random, folder) = (Random(7), Folder::new());
    let mut pick = |items: &str| {
        let items = Vec::from_iter(items.split(' '));
        items[random.below(items.len() as u64) as usize].to_owned()
    };
    let (mut all, mut of_google, mut missed) = (0, 0, 0);
    for night in 0..3 {
        let line = |at: i64| {
            let url = pick(
                "/ /a /A/ /b/c?x=1 /b/c?y=2&x=1 /b/d?utm_source=z /s.css?v=1 /i/p.png /robots.txt *",
            );
            let status = pick("200 200 304 301 404 410 400 403 503").parse().unwrap();
            let agent = pick("Googlebot/2.1 bingbot/2.0 GPTBot/1.2 AhrefsBot/7 curl/8 Firefox/140");
            all += u64::from(!["curl/8", "Firefox/140"].contains(&&*agent));
            of_google += u64::from(agent.starts_with("Google"));
            missed += u64::from(agent.starts_with("Google") && [404, 410].contains(&status));
            let line = Hit { agent, ..Hit::new(night * DAY + at * 200, &url, status) }.combined();
            let method = pick("GET GET GET HEAD POST OPTIONS");
            format!("{}:443 {}", pick("a.test www.a.test b.test"), line.replace("GET", &method))
        };
        folder.write(&format!("logs/{night}.log"), String::from_iter((0..400).map(line)));
        folder.run("--state state logs").expect(0);
    }
    for by in WAYS {
        let table =
            |args: &str| folder.run(&format!("crawl --by {by} --format csv {args}")).expect(0).out;
        let sum = |table: &str, column: usize| -> u64 {
            table
                .lines()
                .skip(1)
                .map(|it| it.split(',').nth(column).unwrap().parse::<u64>().unwrap())
                .sum()
        };
        let (whole, google) = (table("logs"), table("--crawler GOOGLEBOT logs"));
        assert!(whole.starts_with("key,hits,urls,ok,redirected,not_found,failed,first,last,"));
        assert_eq!((sum(&whole, 1), (3..7).map(|at| sum(&whole, at)).sum()), (all, all), "{by}");
        assert_eq!((sum(&google, 1), sum(&google, 5)), (of_google, missed), "{by}");
        assert_eq!(table("--state state"), whole, "{by}");
        assert_eq!(table("--threads 1 logs"), whole, "{by}");
    }
}

#[test]
fn a_false_claim_is_left_out_and_said() {
    let folder = folder(&[daily(0..9, GOOGLEBOT, "/", 200), daily(0..4, GPTBOT, "/", 200)]);
    assert!(folder.run("crawl log").expect(0).out.contains("anyone can claim"));
    folder.write("google.txt", "# bare addresses\n198.18.0.1\n198.18.0.2/31\n");
    let checked = crawl(&folder, "--crawler-ranges google.txt");
    assert_eq!(checked["false_claims"], json!({"Googlebot": 6}));
    let counts = |name| [&row(&checked, name)["hits"], &row(&checked, name)["verified"]];
    assert_eq!([counts("Googlebot"), counts("GPTBot")], [[3, 3], [4, 0]]);
    assert!(folder.run("crawl --crawler googelbot log").expect(2).err.contains("Googlebot"));
}

#[test]
fn it_says_what_is_not_crawled() {
    let thrice = |url, from| [(); 3].map(|()| daily(from..60, BROWSER, url, 200)).concat();
    let folder = folder(&[
        daily(0..60, GOOGLEBOT, "/docs/a", 200),
        daily(0..9, GOOGLEBOT, "/docs/stale", 200),
        daily(0..60, GOOGLEBOT, "/orphan", 200),
        thrice("/docs/hidden", 0),
        thrice("/news/fresh", 40),
        thrice("/withdrawn", 0),
        daily(60..61, BROWSER, "/withdrawn", 404),
        daily(43..60, GOOGLEBOT, "/news/fresh", 200),
        daily(0..60, GPTBOT, "/docs/hidden", 200),
    ]);
    let plain = &crawl(&folder, "")["not_crawled"];
    assert_eq!(
        (urls(&plain["used"]), &plain["median_wait"]),
        (vec!["/docs/hidden"], &json!(3 * DAY))
    );
    folder.write("map.txt", "/docs/a\n/docs/stale\n/docs/hidden\n/docs/unasked\n/news/fresh\n");
    let listed = &crawl(&folder, "--sitemap map.txt")["not_crawled"]["sitemap"];
    assert_eq!(listed["sections"][0], json!({"section": "/docs/", "listed": 4, "crawled": 2}));
    assert_eq!(urls(&listed["never_crawled"]), ["/docs/hidden", "/docs/unasked"]);
    assert_eq!(urls(&listed["not_crawled_lately"]), ["/docs/stale"]);
    assert_eq!(urls(&listed["not_listed"]), ["/orphan"]);
    let table = crawl(&folder, "--sitemap map.txt --by url --crawler search");
    assert_eq!(
        ["/docs/hidden", "/docs/unasked", "/docs/a"].map(|it| &row(&table, it)["hits"]),
        [0, 0, 60]
    );
}

#[test]
fn ai_crawlers_are_told_apart_and_assistants_send_visits() {
    let sent = |url, status, referrer: &str| {
        let hits = daily(0..2, BROWSER, url, status).into_iter();
        Vec::from_iter(hits.map(|hit| Hit { referrer: referrer.into(), ..hit }))
    };
    let folder = folder(&[
        daily(0..5, GPTBOT, "/private/a", 200),
        daily(0..4, "OAI-SearchBot/1.0", "/private/a", 200),
        daily(0..3, "ChatGPT-User/1.0", "/made-up", 404),
        sent("/a?utm_source=chatgpt.com", 200, "-"),
        sent("/a", 200, "https://chatgpt.com/"),
        sent("/made-up", 404, "https://www.perplexity.ai/"),
        sent("/a?utm_source=mail", 200, "https://mail.google.com/"),
    ]);
    folder.write("robots.txt", "User-agent: GPTBot\nDisallow: /private\n");
    let found = crawl(&folder, "--robots robots.txt");
    let kinds = ["GPTBot", "OAI-SearchBot", "ChatGPT-User"].map(|it| &row(&found, it)["kind"]);
    assert_eq!(kinds, ["ai-training", "ai-search", "ai-user"]);
    let [training, search, user] = [0, 1, 2].map(|at| &found["crawlers"][at]);
    assert_eq!([&training["forbidden"]["hits"], &search["forbidden"]["hits"]], [5, 0]);
    assert_eq!(urls(&user["not_found"]), ["/made-up"]);
    let visits = |it: &Value| {
        json!([it["name"], it["visits"]["hits"], urls(&it["visits"]), it["not_found"]["hits"]])
    };
    let assistants = Value::from_iter(found["assistants"].as_array().unwrap().iter().map(visits));
    assert_eq!(assistants, json!([["ChatGPT", 4, ["/a"], 0], ["Perplexity", 2, ["/made-up"], 2]]));
    assert_eq!(crawl(&folder, "--crawler ai-user --by url")["hits"], 3);
}

#[test]
fn days_with_no_logs_are_no_drop() {
    let logged = || (0..20).filter(|day| !(12..17).contains(day));
    let folder = folder(&[
        daily(logged(), GOOGLEBOT, "/docs/a", 200),
        daily(0..10, GOOGLEBOT, "/old/a", 200),
        daily(logged().skip(10), GPTBOT, "/old/a", 404),
    ]);
    for cut in ["2026-09-11", "10d"] {
        let found = crawl(&folder, &format!("--compare {cut}"));
        let rates = |key| [&row(&found, key)["before"], &row(&found, key)["after"]];
        assert_eq!(rates("/docs/"), [1.0, 1.0], "{cut}");
        assert_eq!([rates("Googlebot"), rates("404")], [[2.0, 1.0], [0.0, 1.0]], "{cut}");
    }
    assert!(folder.run("crawl --compare 2027-01-01 log").expect(2).err.contains("20 Sep 2026"));
}

#[test]
fn half_a_day_of_logs_is_half_a_day() {
    let hourly = |at| Hit { agent: GOOGLEBOT.into(), ..Hit::new(at * HOUR, "/", 200) };
    let found = crawl(&folder(&[(0..84).map(hourly).collect()]), "--compare 1d");
    assert_eq!([&row(&found, "/")["before"], &row(&found, "/")["after"]], [24.0, 24.0]);
}

#[test]
fn explain_lists_the_requests_without_addresses() {
    let folder = folder(&[
        daily(0..2, GOOGLEBOT, "/a", 200),
        daily(2..3, GOOGLEBOT, "/A", 404),
        daily(1..2, BROWSER, "/a", 200),
    ]);
    let ran = folder.run("explain /a --requests --format json log").expect(0);
    let page = &ran.json()["pages"][0];
    let last = [&page["crawlers"][0]["last"], &page["crawlers"][0]["last_status"]];
    assert_eq!(last, [&json!("2026-09-03T12:00:00Z"), &json!(404)]);
    let requests = page["requests"].as_array().unwrap();
    let clients = Vec::from_iter(requests.iter().map(|it| it["client"].as_u64().unwrap()));
    assert_eq!((clients, &requests[3]["url"]), (vec![1, 2, 2, 3], &json!("/A")));
    let text = folder.run("explain /a --requests log").expect(0).out;
    assert!(text.contains("2026-09-03 12:00:00  404  /A by Googlebot #3"), "{text}");
    assert!(!(text + &ran.out).contains("198.18."));
}

#[test]
fn a_month_is_set_against_the_one_before_and_a_large_change_has_its_place() {
    let day = |day: i64| {
        let steady =
            (0..20).map(|at| (format!("/blog/{at}"), 200)).chain([("/sitemap.xml".into(), 200)]);
        // October is days 30 to 60.
        let lost = (0..10).filter(move |_| day >= 30).map(|at| (format!("/shop/{at}"), 404));
        let hit = move |(at, (url, status)): (i64, (String, u16))| {
            Hit::new(day * DAY + at * 2000, &url, status)
        };
        (0..).zip(steady.chain(lost)).map(hit).map(|it| Hit { agent: GOOGLEBOT.into(), ..it })
    };
    let folder = Folder::new();
    folder.write("log", combined(&Vec::from_iter((-20..70).flat_map(day))));
    let report = folder.run("crawl --compare 2026-10 --format json log").expect(0).json();
    assert_eq!(
        report["changes"],
        serde_json::json!([
            "Googlebot rose from 21.0 to 31.0 a day, mostly in /shop/ (+10.0).",
            "Answers with status 404 rose from 0.0 to 10.0 a day, mostly in /shop/ (+10.0), and by Googlebot (+10.0).",
            "Crawls of /shop/ rose from 0.0 to 10.0 a day, mostly by Googlebot (+10.0).",
        ])
    );
    folder.run("crawl --compare 2026-10 -o october.html log").expect(0);
    assert!(
        folder
            .read("october.html")
            .contains("31.0 hits a day in October 2026, against 21.0 in September 2026")
    );
    assert!(folder.run("crawl --compare 2027-01 log").expect(2).err.contains("lack January 2027"));

    folder.write("sitemap.txt", "/blog/0\n");
    let overview = folder.run("crawl --sitemap sitemap.txt --format json log").expect(0).json();
    assert_eq!(overview["not_crawled"]["sitemap"]["not_listed"]["count"], 19);
}
