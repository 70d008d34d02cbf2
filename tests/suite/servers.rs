//! Reads the logs of real servers, and installs generated rules on them.

use std::time::Duration;

use crate::support::servers::{APACHE_FORMAT, Kind, NGINX_FORMAT, Server};
use crate::support::{Folder, HOUR, Hit, combined};

fn awkward_requests_are_read_back(kind: Kind, format: &str) {
    let folder = Folder::new();
    folder.write("www/page.html", "page");
    let long = format!("/page.html?{}", "é".repeat(3000));
    let targets = [
        "/page.html",
        "/a\"b",
        "/a\\x22b\\",
        "/café",
        "/caf%c3%a9",
        "//page.html?",
        "/a%0d%0ab",
        "/x;jsessionid=1?a=[1]",
        &long,
    ];
    let (agent, referrer) = ("\"odd\" agent\\", "http://a.test/\" 200 1 \"x");
    let server = Server::start(kind, &folder);
    let statuses = targets.map(|target| {
        // The user is `a [b] "c"`.
        let headers = format!("Host: example.test\r\nUser-Agent: {agent}\r\nReferer: {referrer}\r\nAuthorization: Basic YSBbYl0gImMiOng=");
        server.send(format!("GET {target} HTTP/1.1\r\n{headers}\r\nConnection: close\r\n\r\n").as_bytes()).0
    });
    server.send(b"\x16\x03\x01\x02\x00\x01\r\n\r\n");
    drop(server);

    for args in [&["parse", "access.log"][..], &["parse", "--log-format", format, "custom.log"]] {
        let requests = folder.pipe(args, "").expect(0).json_lines();
        let read: Vec<_> = requests
            .iter()
            .map(|r| (r["target"].as_str().unwrap(), r["status"].as_u64().unwrap() as u16))
            .collect();
        assert_eq!(read, targets.into_iter().zip(statuses).collect::<Vec<_>>(), "{args:?}");
        match args.len() {
            2 => assert!(
                requests
                    .iter()
                    .all(|request| request["agent"] == agent && request["referrer"] == referrer)
            ),
            _ => assert!(requests.iter().all(|request| request["host"] == "example.test")),
        }
    }
    assert_eq!(
        folder.run("--format json access.log").json()["files"][0]["skipped"],
        serde_json::json!({"no-request": 1})
    );
}

#[test]
#[ignore = "needs nginx"]
fn nginx_logs_are_read() {
    awkward_requests_are_read_back(Kind::Nginx, NGINX_FORMAT);
}

#[test]
#[ignore = "needs Apache"]
fn apache_logs_are_read() {
    awkward_requests_are_read_back(Kind::Apache, APACHE_FORMAT);
}

/// The old file and its URL, and the new file and its URL.
const RENAMES: [[&str; 4]; 6] = [
    [
        "old/first-steps/index.html",
        "/old/first-steps/",
        "new/first-steps/index.html",
        "/new/first-steps/",
    ],
    [
        "old/café-menu.html",
        "/old/caf%C3%A9-menu.html",
        "new/café-menu.html",
        "/new/caf%C3%A9-menu.html",
    ],
    [
        "old/price list.html",
        "/old/price%20list.html",
        "new/price list.html",
        "/new/price%20list.html",
    ],
    [
        "old/save-$host-$1.html",
        "/old/save-$host-$1.html",
        "new/save-$host-$1.html",
        "/new/save-$host-$1.html",
    ],
    [
        "old/say-\"hi\";{'x'}.html",
        "/old/say-%22hi%22;%7B'x'%7D.html",
        "new/say-\"hi\";{'x'}.html",
        "/new/say-%22hi%22;%7B'x'%7D.html",
    ],
    [
        "old/two\r\nlines.html",
        "/old/two%0d%0alines.html",
        "new/two-lines.html",
        "/new/two-lines.html",
    ],
];

/// A file, its URL, and another form of that.
const VARIANTS: [[&str; 3]; 7] = [
    ["books/dune.html", "/books/dune.html", "/Books/Dune.html"],
    ["books/emma.html", "/books/emma.html", "/books/emma.html/"],
    ["books/solaris.html", "/books/solaris.html", "/books//solaris.html"],
    ["books/ubik.html", "/books/ubik.html", "/books/%75bik.html"],
    ["docs/index.html", "/docs/", "/docs/index.html"],
    ["app/index.php", "/app/", "/app/index.php"],
    ["index.html", "/", "//"],
];

fn install(kind: Kind, folder: &Folder, source: &str) {
    let (server, file) = match kind {
        Kind::Nginx => ("nginx", "rules.conf"),
        Kind::Apache => ("apache", "rules.conf"),
        Kind::Htaccess => ("htaccess", "www/.htaccess"),
        Kind::Caddy => ("caddy", "rules.conf"),
    };
    folder.run(&format!("redirects --server {server} -o {file} {source}")).expect(0);
}

fn rules_close_the_loop(kind: Kind) {
    let folder = Folder::new();
    // Logs have whole seconds, and each step has to come after the last.
    let next_second = || std::thread::sleep(Duration::from_millis(1100));
    let files =
        RENAMES.iter().map(|rename| rename[0]).chain(VARIANTS.iter().map(|variant| variant[0]));
    files.enumerate().for_each(|(at, file)| {
        _ = folder.write(&format!("www/{file}"), "x".repeat(500 + 100 * at))
    });
    let server = Server::start(kind, &folder);
    for _ in 0..12 {
        RENAMES.iter().for_each(|rename| assert_eq!(server.get(rename[1]).0, 200, "{rename:?}"));
        VARIANTS.iter().for_each(|variant| assert_eq!(server.get(variant[1]).0, 200));
    }
    next_second();
    for [old, _, new, _] in RENAMES {
        folder.write(&format!("www/{new}"), folder.read(&format!("www/{old}")));
    }
    folder.shell("rm -r www/old && chmod -R a+rX www");
    let moves: Vec<(&str, &str)> =
        RENAMES.iter().map(|r| (r[1], r[3])).chain(VARIANTS.iter().map(|v| (v[2], v[1]))).collect();
    for _ in 0..3 {
        moves.iter().for_each(|(old, new)| {
            assert!(server.get(old).0 != 301 && server.get(new).0 == 200, "{old}")
        });
    }
    // A real directory, which the server itself redirects.
    assert_eq!(server.get("/docs").0, 301);
    drop(server);

    install(kind, &folder, "access.log");
    next_second();
    let server = Server::start(kind, &folder);
    for (old, new) in &moves {
        for query in ["", "?utm_source=a%20b%0d%0a&utm_term=$x"] {
            let (status, target) = server.get(&format!("{old}{query}"));
            let target = target.unwrap_or_default();
            // nginx has to escape a `$` that is written in a rule.
            assert_eq!((status, target.replace("%24", "$")), (301, format!("{new}{query}")));
            assert_eq!(server.get(&target), (200, None));
        }
        assert_eq!(server.get(new), (200, None));
    }
    assert_eq!(server.get("/docs"), (301, Some("/docs/".into())));
    drop(server);

    let report = folder.findings("access.log");
    let states: Vec<_> =
        report["broken"].as_array().unwrap().iter().map(|page| &page["state"]).collect();
    assert_eq!(states, ["redirected"; RENAMES.len()]);
    let forms: Vec<_> = report["variants"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|page| page["forms"].as_array().unwrap())
        .collect();
    for [_, _, wrong] in VARIANTS {
        assert_eq!(
            forms.iter().find(|form| form["url"] == wrong).unwrap()["verdict"],
            "redirected",
            "{wrong}"
        );
    }
}

fn five_thousand_rules_load(kind: Kind) {
    let folder = Folder::new();
    let old = |number| format!("/Archive/{number}/{}", "a-rather-long-slug-".repeat(5));
    let rows: String = (0..5000).map(|number| format!("{},/new/{number}\n", old(number))).collect();
    folder
        .write("map.csv", rows + "/index.php?p=12,/new/12\n/list,/new?sort=year\n")
        .write("www/index.html", "home");
    install(kind, &folder, "--from map.csv");
    let server = Server::start(kind, &folder);
    for (from, to) in [
        (&*old(4999), "/new/4999"),
        ("/index.php?p=12", "/new/12"),
        ("/list", "/new?sort=year"),
        ("/list?a=1", "/new?sort=year&a=1"),
    ] {
        assert_eq!(server.get(from), (301, Some(to.into())));
    }
    assert_eq!(
        [server.get("/").0, server.get(&old(7).to_lowercase()).0, server.get("/index.php?p=123").0],
        [200, 404, 404]
    );
}

/// The pattern is found in a log, and the other rules come from a table.
fn patterns_take_only_what_they_should(kind: Kind) {
    let folder = Folder::new();
    let posts = (0..12).map(|at| {
        (format!("/2024/{:02}/post-{at}-on-rye/", at + 1), format!("/blog/post-{at}-on-rye/"))
    });
    let visits = posts.flat_map(|(old, new)| {
        (0..48).map(move |hour| match hour {
            ..24 => Hit::new(hour * HOUR, &old, 200),
            _ if hour % 2 == 0 => Hit::new(hour * HOUR, &old, 404),
            _ => Hit::new(hour * HOUR, &new, 200),
        })
    });
    install(
        kind,
        folder.write("www/index.html", "home").write("log", combined(&Vec::from_iter(visits))),
        "log",
    );
    let table = "/docs/*.html,/guide/*/\n/old/*,/*\n/old/special,/elsewhere\n/retired,410\n\
                 /item.php?id=7,/items/7\n/café,/coffee\n/Books,/books\n";
    install(kind, folder.write("map.csv", table), "--from map.csv");
    let live = [
        "2024/index.html",
        "2024/05/index.html",
        "blog/2024/05/x/index.html",
        "docs/index.txt",
        "books",
    ];
    live.iter().for_each(|file| _ = folder.write(&format!("www/{file}"), "page"));
    let server = Server::start(kind, &folder);
    for (from, to) in [
        ("/2024/03/post-2-on-rye/", "/blog/post-2-on-rye/"),
        ("/2019/11/never-seen/?utm_source=a", "/blog/never-seen/?utm_source=a"),
        ("/2019/11/never-seen/feed/", "/blog/never-seen/feed/"),
        ("/docs/a/b.html", "/guide/a/b/"),
        ("/old/page", "/page"),
        ("/old/special", "/elsewhere"),
        ("/item.php?utm_source=a&id=7", "/items/7"),
        ("/caf%C3%A9", "/coffee"),
        ("/Books", "/books"),
    ] {
        assert_eq!(server.get(from), (301, Some(to.into())), "{from}");
    }
    for file in live {
        assert_eq!(
            server.get(&format!("/{}", file.trim_end_matches("index.html"))),
            (200, None),
            "{file}"
        );
    }
    assert_eq!([server.get("/retired").0, server.get("/item.php?id=77").0], [410, 404]);
    for attempt in
        ["/old//other.test", "/old/%2Fother.test", "/old/%5Cother.test", "/old/a%0D%0AX:%20y"]
    {
        let target = server.get(attempt).1.unwrap_or_default();
        assert!(
            !target.starts_with("//") && !target.starts_with("/\\") && target != "/a",
            "{attempt}: {target}"
        );
    }
}

#[test]
#[ignore = "needs Caddy"]
fn rules_work_on_caddy() {
    five_thousand_rules_load(Kind::Caddy);
    patterns_take_only_what_they_should(Kind::Caddy);
}

#[test]
#[ignore = "needs nginx"]
fn rules_work_on_nginx() {
    rules_close_the_loop(Kind::Nginx);
    five_thousand_rules_load(Kind::Nginx);
    patterns_take_only_what_they_should(Kind::Nginx);
}

#[test]
#[ignore = "needs Apache"]
fn rules_work_in_a_virtual_host() {
    rules_close_the_loop(Kind::Apache);
    five_thousand_rules_load(Kind::Apache);
    patterns_take_only_what_they_should(Kind::Apache);
}

#[test]
#[ignore = "needs Apache"]
fn rules_work_in_htaccess() {
    rules_close_the_loop(Kind::Htaccess);
    five_thousand_rules_load(Kind::Htaccess);
    patterns_take_only_what_they_should(Kind::Htaccess);
}
