//! The HTML report. `tests/node/browser.js` works in it, in real browsers.

use crate::support::servers::{Kind, Server};
use crate::support::site::history;
use crate::support::{DAY, Folder, GOOGLEBOT, HOUR, Hit, combined, repo};

const SEARCH: &str = "https://www.google.com/";

/// Three visits to each URL on that day.
fn visits(day: i64, urls: &[String], status: u16, referrer: &str) -> Vec<Hit> {
    let hits = (0..).zip(urls).flat_map(|(at, url)| {
        (1..4).map(move |round| Hit::new(day * DAY + round * HOUR + at % HOUR, url, status))
    });
    hits.map(|hit| Hit { referrer: referrer.into(), ..hit }).collect()
}

fn urls(amount: usize, url: impl Fn(usize) -> String) -> Vec<String> {
    (0..amount).map(url).collect()
}

/// The old URLs break on the second day, when the new ones go live.
fn rename(old: &[String], new: &[String]) -> Vec<Hit> {
    let home = (0..3).flat_map(|day| visits(day, &["/".into()], 200, "-"));
    let rounds = [(0, old, 200), (1, old, 404), (1, new, 200), (2, old, 404), (2, new, 200)];
    rounds
        .iter()
        .flat_map(|&(day, urls, status)| visits(day, urls, status, SEARCH))
        .chain(home)
        .collect()
}

fn small() -> String {
    let nasty =
        ["/x</script></pre><script>hacked=1</script><img/src=//a.test/onerror=alert()>".to_owned()];
    let (page, mended) = (["/javascript:<b>'".to_owned()], ["/mended".to_owned()]);
    let extra = [
        visits(0, &page, 200, "-"),
        visits(0, &nasty, 200, "-"),
        visits(13, &nasty, 404, &format!("https://example.com{}", page[0])),
        visits(0, &mended, 200, SEARCH),
        visits(2, &mended, 404, SEARCH),
        visits(3, &mended, 301, SEARCH),
    ];
    combined(&history(1, 14, 400)) + &combined(&extra.concat())
}

/// The small site, a night later.
fn next() -> String {
    let lost = ["/new-tonight", "/new-tonight/", "/mislaid"].map(String::from);
    small() + &combined(&[visits(0, &lost, 200, SEARCH), visits(14, &lost, 404, SEARCH)].concat())
}

fn large() -> String {
    let [old, new] =
        ["docs", "manual"].map(|folder| urls(500, |at| format!("/{folder}/page-{at}")));
    let gone = urls(2500, |at| format!("/{at}{}", "-x".repeat(350)));
    let lists = urls(9, |at| format!("/list-{}", char::from(b'a' + at as u8)));
    let filters = urls(9 * 400, |at| {
        format!("{}?brand={}&color={}&size={}", lists[at % 9], at % 4, at / 4 % 10, at / 40)
    });
    let once = visits(2, &filters, 200, "-").into_iter().skip(2).step_by(3);
    let crawled = once.map(|hit| Hit { agent: GOOGLEBOT.into(), ..hit });
    let rest =
        [visits(0, &gone, 200, "-"), visits(2, &gone, 404, SEARCH), visits(0, &lists, 200, SEARCH)];
    combined(&[rename(&old, &new), rest.concat(), crawled.collect()].concat())
}

fn five_sites() -> String {
    let site = |name: &'static str| {
        let old =
            [urls(20, |at| format!("/gone-{at}")), vec![format!("/{name}/old_post")]].concat();
        let hits = rename(&old, &[format!("/{name}/old-post")]);
        hits.into_iter().map(move |hit| format!("{name}.test:443 {}", hit.combined()))
    };
    ["one", "two", "three", "four", "five"].into_iter().flat_map(site).collect()
}

fn persian() -> String {
    let encoded =
        |url| [percent_encoding::utf8_percent_encode(url, percent_encoding::CONTROLS).to_string()];
    let (old, list) = (encoded("/محصول/کتاب\u{200c}ها/12"), encoded("/فهرست/تازه"));
    let linked = visits(2, &old, 404, &format!("https://example.com{}", list[0]));
    let own = visits(2, &list, 200, "https://example.com/");
    combined(&[rename(&old, &encoded("/کالا/کتاب\u{200c}ها/12")), own, linked].concat())
}

/// 200 days of crawls, a page that only visitors use, and two queries of one path.
fn crawled() -> String {
    let (pages, items) =
        (urls(3, |at| format!("/guides/part-{at}")), urls(2, |at| format!("/item?id=1{at}")));
    let day = |day| {
        let crawls = visits(day, &pages[..1 + usize::from(day == 100)], 200, "-").into_iter();
        let status = if day < 190 { 200 } else { 404 };
        let visited = [visits(day, &pages, 200, SEARCH), visits(day, &items, status, SEARCH)];
        crawls.map(|hit| Hit { agent: GOOGLEBOT.into(), ..hit }).chain(visited.concat())
    };
    combined(&Vec::from_iter((0..200).flat_map(day)))
}

/// A page in Hebrew and Arabic that six sites link to, and two crawlers that each fetch a part.
fn linked() -> String {
    let url =
        percent_encoding::utf8_percent_encode("/שלום־עולם/هل،نعم؟", percent_encoding::CONTROLS);
    let (lost, docs, home) =
        ([url.to_string()], urls(60, |at| format!("/docs/a-{at}")), ["/".to_owned()]);
    let by = |agent: &str, hits: Vec<Hit>| {
        Vec::from_iter(hits.into_iter().map(|it| Hit { agent: agent.into(), ..it }))
    };
    let links = (0..6).flat_map(|at| visits(2, &lost, 404, &format!("https://site-{at}.test/")));
    let hits = [
        visits(0, &[&lost[..], &docs, &home].concat(), 200, SEARCH),
        by("Mozilla/5.0 (compatible; bingbot/2.0)", visits(0, &home, 200, "-")),
        by(GOOGLEBOT, visits(1, &docs, 200, "-")),
        visits(2, &home, 200, SEARCH),
        links.collect(),
    ];
    combined(&hits.concat())
}

fn work_in(browser: &str) {
    let folder = Folder::new();
    for (name, log) in [
        ("small", small()),
        ("next", next()),
        ("large", large()),
        ("sites", five_sites()),
        ("persian", persian()),
        ("crawled", crawled()),
        ("linked", linked()),
        (
            "quiet",
            combined(&Vec::from_iter((0..9).map(|at| Hit::new(at * HOUR, "/site.css", 200)))),
        ),
    ] {
        folder.write(name, log).run(&format!("{name} -o {name}.html -o {name}.json")).expect(0);
    }
    folder.write("all.toml", "[[site]]\nname = 'linked'\nlogs = ['linked']\n");
    folder.run("each-site --config all.toml -o all").expect(0);
    folder.shell(&format!(
        "HOME=$PWD timeout 1200 node '{}' {browser}",
        repo("tests/node/browser.js").display()
    ));

    folder.run("redirects --server nginx --from downloads/table -o downloads/from-table").expect(0);
    let files = [
        (Kind::Nginx, "nginx"),
        (Kind::Nginx, "from-table"),
        (Kind::Apache, "apache"),
        (Kind::Caddy, "caddy"),
    ];
    for (kind, file) in files {
        let server = Server::start(
            kind,
            folder.write("rules.conf", folder.read(&format!("downloads/{file}"))),
        );
        let moved = |to: &str| (301, Some(to.to_owned()));
        for (url, answer) in [
            ("/blog/url-tips", moved("/blog/url-design")),
            ("/shop/gift-cards", moved("/caf%C3%A9%20%22%241%22%3B%7Bx%7D?a=1&b=5%25")),
            ("/books/emma/", (410, None)),
            ("/tutorials/first-steps", (410, None)),
            ("/tutorials/rewrite-rules", moved("/guides/rewrite-rules")),
            ("/tutorials/never/seen?x=1", moved("/guides/never/seen?x=1")),
            ("/blog/redirects_explained.html", (404, None)),
        ] {
            assert_eq!(server.get(url), answer, "{url} by {file}:\n{}", folder.read("rules.conf"));
        }
    }
}

#[test]
#[ignore = "needs Chromium, Node and servers"]
fn the_page_can_be_worked_in_with_chromium() {
    work_in("chromium");
}

#[test]
#[ignore = "needs Firefox, Node and servers"]
fn the_page_can_be_worked_in_with_firefox() {
    work_in("firefox");
}

#[test]
fn a_chart_needs_time_and_has_the_year_where_that_changes() {
    let page = |times: [i64; 2]| {
        let log = combined(&times.map(|time| Hit::new(time, "/a", 404)));
        Folder::new().pipe(&["--format", "html"], log).out
    };
    assert!(!page([0, HOUR]).contains("<figure"));
    assert!(page([0, 9 * HOUR]).contains("title=\"1 Sep 09:00: 1 not found\""));
    assert!(page([0, 200 * DAY]).contains("title=\"3 days from 1 Sep 2026: 1 not found\""));
}

#[test]
fn the_story_is_told_by_the_logs_or_by_a_map() {
    let folder = Folder::new();
    let (old, new) = (["/old_post".to_owned()], ["/old-post".to_owned()]);
    let later =
        (3..12).flat_map(|day| [visits(day, &old, 301, "-"), visits(day, &new, 200, SEARCH)]);
    let mut hits =
        [rename(&old, &new), later.flatten().collect(), vec![Hit::new(0, "/", 200)]].concat();
    hits.push(Hit::new(12 * DAY, "/", 200));
    folder.write("log", combined(&hits)).write("map.csv", "/old_post,/old-post\n/,/home\n");
    let page = folder.run("--format html log").expect(0).out;
    for figure in [
        "1</b> mended",
        "0</b> still not found",
        "3.0</b> search visits a day before",
        "3.0</b> search visits a day now",
        "6</b> search visits ended",
    ] {
        assert!(page.contains(figure), "{figure}");
    }
    let page = folder.run("verify map.csv --format html log").expect(1).out;
    let headline = "<h1>The map has 2 rows: 1 failed, 1 not confirmed.</h1>";
    for part in [
        headline,
        "1</b> failed",
        "sortable fails",
        "not redirected",
        "not every one is known to work",
    ] {
        assert!(page.contains(part), "{part}");
    }
    // The download has the row's visits from search engines.
    folder.write("map.csv", "/old_post,/other\n");
    let result = folder.run("verify map.csv --format json log").json();
    let (row, page) = (&result["rows"][0], folder.run("verify map.csv --format html log").out);
    assert!(row["landings"].as_u64() > Some(0));
    assert!(page.contains(&format!(r#""/other","","{}","{}""#, row["hits"], row["landings"])));
}

#[test]
fn a_huge_report_stays_small_and_says_what_it_left_out() {
    let gone = urls(3000, |at| format!("/{}/{at}", "<&>".repeat(60)));
    let log = combined(
        &[
            visits(0, &gone, 200, "-"),
            visits(1, &gone, 404, SEARCH),
            visits(1, &["/".into()], 200, "-"),
        ]
        .concat(),
    );
    let page = Folder::new().pipe(&["--all", "--format", "html"], log).expect(0).out;
    assert!(page.len() < 20_000_000, "{} bytes", page.len());
    assert!(page.contains("more URLs. The JSON") && page.contains("more findings. The JSON"));
}
