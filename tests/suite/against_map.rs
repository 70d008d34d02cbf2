//! `verify --against`: each outcome, staging's walls, and servers that misbehave.

use std::io::Write;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use crate::program::Ran;
use crate::support::mock::{Mock, Received, page, redirect, reply};
use crate::support::servers::{Kind, Server};
use crate::support::{Folder, gzip};
use serde_json::Value;

const ONE_ROW: &str = "/old,/new\n";

fn verify(map: &str, url: &str, more: &str) -> Ran {
    let folder = Folder::new();
    folder.write("map.csv", map);
    folder.run(&format!("verify map.csv --format json --rate 1000 --against {url} {more}"))
}

#[track_caller]
fn row(result: &Value, old: &str) -> Value {
    result["rows"].as_array().unwrap().iter().find(|row| row["old"] == old).unwrap().clone()
}

/// `/old…` goes to `/new…`, as it should.
fn migrated(request: &Received) -> String {
    match (request.target.strip_prefix("/old"), request.path()) {
        (Some(rest), _) => redirect(301, &format!("/new{rest}")),
        (_, path) if path == "/" || path.starts_with("/new") && !path.contains("slugwatch") => {
            page(path, "")
        }
        _ => reply(404, "", ""),
    }
}

/// An old URL, its row's target, nginx's answer, and the outcome with any remark.
const ROWS: [(&str, &str, &str, &str); 18] = [
    ("/ok", "/new", "301 /new$is_args$args", "ok"),
    ("/by-name", "/new", "301 https://www.example.test/new$is_args$args", "ok"),
    ("/retired", "410", "410", "ok"),
    ("/no-query", "/new", "301 /new", "ok loses-query"),
    ("/hidden", "/noindex", "301 /noindex$is_args$args", "ok noindex"),
    ("/copied", "/copy", "301 /copy$is_args$args", "ok other-canonical"),
    ("/not-retired", "410", "404", "unconfirmed"),
    ("/undecided", "", "404", "not-found"),
    ("/home", "/", "301 /", "to-home"),
    ("/dropped", "/new", "404", "not-found"),
    ("/still-there", "/new", "200 old", "not-redirected"),
    ("/for-now", "/new", "302 /new", "temporary"),
    ("/astray", "/new", "301 /copy", "wrong-target"),
    ("/away", "/new", "301 OTHER/new", "wrong-target"),
    ("/typo", "/nwe", "301 /nwe", "target-dead"),
    ("/soft", "/any/page", "301 /any/page", "target-dead"),
    ("/twice", "/ok", "301 /ok", "chained"),
    ("/round", "/new", "301 /round", "loop"),
];

fn each_outcome_from_nginx(own: &str, folder: &Folder, flags: impl Fn(u16) -> String) {
    let other = Mock::new(|_| page("another server", ""));
    let rule = |(old, _, answer, _): &(&str, &str, &str, &str)| {
        format!("location = {old} {{ return {}; }}\n", answer.replace("OTHER", &other.url()))
    };
    let rules = String::from_iter(ROWS.iter().map(rule))
        + "default_type text/html; location /any/ { return 200 '<p>Nothing at $uri, sorry'; }";
    // The map would be a chain if it had /ok's own row.
    let map = ROWS.iter().map(|(old, new, ..)| format!("{old},{}\n", new.replace("/ok", "/new")));
    folder
        .write("map.csv", format!("old,new\n{}/unknown/*,/new/*\n", String::from_iter(map)))
        .write("rules.conf", rules)
        .write("www/index.html", "<title>Home</title>")
        .write("www/new", "<title>New</title>")
        .write("www/noindex", "<meta name=robots content=noindex>")
        .write("www/copy", "<link rel=canonical href=/new>");
    let server = Server::start_with(Kind::Nginx, folder, own);
    let command = format!("verify map.csv --format json --rate 100 {}", flags(server.port));
    let result = folder.run(&command).expect(1).json();
    for (old, _, _, expected) in ROWS {
        let row = row(&result, old);
        let words = [&row["outcome"]].into_iter().chain(row["remarks"].as_array().unwrap());
        assert_eq!(Vec::from_iter(words.filter_map(Value::as_str)).join(" "), expected, "{row}");
        assert_eq!(row["checked"].is_string(), expected != "skipped", "{row}");
    }
    assert_eq!(row(&result, "/unknown/*")["outcome"], "not-requested");
    assert_eq!(other.targets(), [""; 0]);
}

#[test]
#[ignore = "needs nginx"]
fn nginx_gives_each_outcome_over_http() {
    let flags = |port| format!("--against http://127.0.0.1:{port} --host example.test");
    each_outcome_from_nginx("", &Folder::new(), flags);
}

#[test]
#[ignore = "needs nginx and openssl"]
fn nginx_gives_each_outcome_over_tls_with_a_password() {
    let folder = Folder::new();
    folder.write("users", "anna:{PLAIN}s3cret\n").shell(
        "new='openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2'
         $new -subj /CN=CA -keyout ca.key -out ca.pem
         $new -subj /CN=site -keyout site.key -out site.pem -CA ca.pem -CAkey ca.key \
           -addext basicConstraints=CA:FALSE -addext subjectAltName=DNS:example.test",
    );
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let own = format!(
        "listen 127.0.0.1:{port} ssl; ssl_certificate site.pem; ssl_certificate_key site.key;
         auth_basic staging; auth_basic_user_file users;"
    );
    let flags = format!("--against https://example.test --connect-to 127.0.0.1:{port}");
    each_outcome_from_nginx(&own, &folder, |_| format!("{flags} --ca ca.pem --user anna:s3cret"));

    let _server = Server::start_with(Kind::Nginx, &folder, &own);
    folder.write("map.csv", "/ok,/new\n/hidden,/noindex\n");
    for (more, cause) in [("", "TLS failed"), ("--ca ca.pem --user anna:wrong", "wants a login")] {
        let ran = folder.run(&format!("verify map.csv {flags} {more}")).expect(3);
        assert_eq!(ran.err.matches(cause).count(), 1, "{ran:?}");
        assert!(ran.out.starts_with("2 rows, 0 failed: 2 unconfirmed"), "{ran:?}");
    }
}

#[test]
fn patterns_are_tried_on_the_old_sites_list_and_what_no_row_covers_is_named() {
    let site =
        Mock::new(|it| if it.path() == "/old/b" { reply(404, "", "") } else { migrated(it) });
    let folder = Folder::new();
    folder.write("map.csv", "/old/*,/new/*\n").write("old.txt", "/\n/old/a\n/old/b\n/tea-room\n");
    let command = format!("verify map.csv --old old.txt --rate 1000 --against {}", site.url());
    let result = folder.run(&format!("{command} --format json")).expect(1).json();
    let detail = "1 of its 2 URLs, such as /old/b: the old URL answers 404";
    assert_eq!(result["rows"][0]["detail"], detail);
    assert_eq!(result["unmapped"], serde_json::json!(["/tea-room"]));
    let page = folder.run(&format!("{command} --format html")).expect(1).out;
    let headline =
        "<h1>The map has 1 row: 1 failed. Beside them, 1 URL with no rule cannot be found.";
    assert!(page.contains(headline) && page.contains("The loss is not over"));
    assert!(!page.contains("Nothing to fix") && !page.contains("1970"));
}

#[test]
fn a_soft_404_is_known_by_its_title_and_a_page_is_never_failed_for_its_template() {
    let count = AtomicUsize::new(0);
    let teasers = Mock::new(move |it| match it.path() {
        "/" | "/old" => migrated(it),
        _ => page("Nicht gefunden", &format!("<p>teaser{}", count.fetch_add(1, Ordering::Relaxed))),
    });
    let one_title = Mock::new(|it| {
        let menu = String::from_iter((0..300).map(|at| format!("word{at} ")));
        let text = if it.path() == "/new" { "Opening hours" } else { "Sorry" };
        if it.path() == "/old" { migrated(it) } else { page("Shop", &format!("<p>{menu}{text}")) }
    });
    let with_query = Mock::new(migrated);
    for (site, map, outcome) in [
        (teasers, ONE_ROW, "target-dead"),
        (one_title, ONE_ROW, "unconfirmed"),
        (with_query, "/old?b=1&a=2,/new?a=2&b=1\n", "ok"),
    ] {
        assert_eq!(verify(map, &site.url(), "").json()["rows"][0]["outcome"], outcome);
    }
}

#[test]
fn a_move_to_another_domain_is_asked_under_the_old_name() {
    let site = Mock::new(|it| match it.header("host") {
        Some("old.test") => redirect(301, &format!("http://new.test{}", it.target)),
        _ => migrated(it),
    });
    let flags = format!("--connect-to 127.0.0.1:{}", site.port);
    let result =
        verify("http://old.test/new,http://new.test/new\n", "http://new.test", &flags).json();
    assert_eq!(
        (&result["rows"][0]["outcome"], &result["rows"][0]["detail"]),
        (&"ok".into(), &"".into())
    );
}

#[test]
fn credentials_come_from_anywhere_and_are_never_printed() {
    let site = Mock::new(|it| match (it.header("authorization"), it.header("x-key")) {
        (Some("Basic YW5uYTpzM2NyZXQ="), Some("s3cret")) => migrated(it),
        _ => reply(401, "", ""),
    });
    let (folder, url) = (Folder::new(), site.url());
    folder
        .write("map.csv", ONE_ROW)
        .write("good.toml", "[against]\nuser = 'anna:s3cret'\nheader = ['X-Key: s3cret']")
        .write("bad.toml", "[against]\nuser = anna:s3cret");
    let with_user = url.replace("//", "//anna:s3cret@");
    for (status, flags) in [
        (0, format!("{url} --config good.toml")),
        (0, format!("{with_user} --header X-Key:s3cret")),
        (3, format!("{with_user} --format html")),
        (2, format!("{url} --config bad.toml")),
        (2, format!("{url} --header s3cret")),
        (2, format!("{url} --header X-Key: s3cret")),
        (2, format!("{with_user}:x")),
    ] {
        let ran = folder.run(&format!("verify map.csv --against {flags}")).expect(status);
        assert!(!format!("{ran:?}").contains("s3cret"), "{ran:?}");
    }
    let mut command = folder.command(&["verify", "map.csv", "--against", &url]);
    command.env("SLUGWATCH_USER", "anna:s3cret").env("SLUGWATCH_HEADER", "X-Key: s3cret");
    // A proxy would be another server.
    let proxy = Mock::new(|_| reply(502, "", ""));
    assert!(command.env("HTTP_PROXY", proxy.url()).output().unwrap().status.success());
    assert_eq!(proxy.targets(), [""; 0]);
    let is_polite = |it: &Received| {
        it.method == "GET" && it.header("user-agent").unwrap().starts_with("slugwatch/")
    };
    assert!(site.received().iter().all(is_polite));
}

#[test]
fn a_dry_run_asks_nothing_and_actions_are_never_asked() {
    let site = Mock::new(|it| match it.path() {
        "/bye" => redirect(301, "/wp-login.php?action=logout"),
        _ => migrated(it),
    });
    let map = "/old,/new\n/account/logout,/new\n/old?token=abc,/new\n/bye,/new\n";
    let url = site.url();
    assert_eq!(
        verify(map, &url, "--dry-run").expect(0).out,
        format!("{url}/\n{url}/old\n{url}/bye\n")
    );
    assert_eq!(site.targets(), [""; 0]);
    let result = verify(map, &url, "").expect(0).json();
    assert_eq!(row(&result, "/account/logout")["detail"], "not asked: it looks like an action");
    assert!(!site.targets().iter().any(|it| it.contains("logout") || it.contains("token")));
}

/// Nothing may fail, and the cause is told once.
#[track_caller]
fn is_not_reached(site: &Mock, cause: &str) {
    let map = String::from_iter((0..500).map(|at| format!("/old/{at},/new/{at}\n")));
    let ran = verify(&map, &site.url(), "--timeout 1s").expect(3);
    let rows = ran.json()["rows"].as_array().unwrap().clone();
    assert!(rows.iter().all(|row| row["outcome"] == "unconfirmed" && row["checked"].is_null()));
    assert_eq!(ran.err.matches("warning").count(), 1, "{}", ran.err);
    assert!(ran.err.contains(&format!("500 URLs not reached: {cause}")), "{}", ran.err);
}

#[test]
fn a_server_that_hangs_or_drips_is_left_alone() {
    let hangs = Mock::raw(|_, _| Ok(()));
    let drips = Mock::raw(|_, stream| {
        stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
        loop {
            stream.write_all(b"x")?;
            std::thread::sleep(Duration::from_millis(100));
        }
    });
    for site in [hangs, drips] {
        is_not_reached(&site, "the server did not answer in time");
        assert!(site.received().len() < 10);
    }
}

#[test]
fn a_server_that_is_busy_is_left_alone() {
    let busy = Mock::new(|_| reply(429, "Retry-After: 0\r\n", ""));
    is_not_reached(&busy, "the server kept answering 429");
    assert!(busy.received().len() < 30);
    let away = Mock::new(|_| reply(429, "Retry-After: 3600\r\n", ""));
    is_not_reached(&away, "the server answered that it needs a pause of 3600 seconds");
    assert_eq!(away.received().len(), 1);
}

#[test]
fn a_wall_decides_nothing() {
    const FORM: &str = "<title>Sign in</title><input type=password>";
    let (login, firewall) = ("the server wants a login", "a firewall or a bot challenge");
    is_not_reached(&Mock::new(|_| reply(200, "", FORM)), login);
    is_not_reached(&Mock::new(|_| redirect(302, "https://sso.example.test/login?x=1")), login);
    let sends = |it: &Received| match it.path() {
        "/password" => reply(200, "", FORM),
        _ => redirect(302, "/password"),
    };
    is_not_reached(&Mock::new(sends), login);
    is_not_reached(&Mock::new(|_| reply(403, "", "")), firewall);
    is_not_reached(&Mock::new(|_| reply(503, "cf-mitigated: challenge\r\n", "")), firewall);
    let secure = Mock::new(|it| redirect(301, &format!("https://127.0.0.1{}", it.target)));
    is_not_reached(&secure, "the server sends its visitors on to https://127.0.0.1");
    let front = Mock::new(|_| redirect(302, "https://sso.example.test/start"));
    is_not_reached(&front, "the server sends its visitors on to https://sso.example.test");
}

#[test]
fn a_pause_is_kept_and_the_request_is_sent_again() {
    let count = AtomicUsize::new(0);
    let site = Mock::new(move |it| match count.fetch_add(1, Ordering::Relaxed) {
        1 => reply(429, "Retry-After: 2\r\n", ""),
        _ => migrated(it),
    });
    assert_eq!(verify(ONE_ROW, &site.url(), "").expect(0).json()["rows"][0]["outcome"], "ok");
    let received = site.received();
    assert!(received[2].at - received[1].at >= Duration::from_secs(2));
}

#[test]
fn an_endless_or_a_packed_body_is_read_only_in_part() {
    let packed = gzip(vec![b' '; 32 << 20]);
    let site = Mock::raw(move |it, stream| match it.path() {
        "/new/endless" => {
            stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n<link rel=canonical href=/a>")?;
            loop {
                stream.write_all(&[b' '; 1 << 16])?;
            }
        }
        "/new/packed" => {
            stream.write_all(b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\n")?;
            loop {
                stream.write_all(&packed)?;
            }
        }
        path if path.starts_with("/grows") => {
            stream.write_all(redirect(301, &format!("{path}x")).as_bytes())
        }
        _ => stream.write_all(migrated(it).as_bytes()),
    });
    let map = "/old/endless,/new/endless\n/old/packed,/new/packed\n/grows,/new\n";
    let result = verify(map, &site.url(), "").expect(1).json();
    assert_eq!(row(&result, "/old/endless")["remarks"][0], "other-canonical");
    assert_eq!(row(&result, "/old/packed")["outcome"], "ok");
    assert_eq!(row(&result, "/grows")["outcome"], "loop");
}

#[test]
fn the_limit_on_requests_is_kept_and_told() {
    let site = Mock::new(migrated);
    let map = String::from_iter((0..50).map(|at| format!("/old/{at},/new/{at}\n")));
    let ran = verify(&map, &site.url(), "--max-requests 40").expect(3);
    assert_eq!(site.received().len(), 40);
    assert!(ran.err.contains("the limit of --max-requests was reached"));
    // With several at once, the others can use up the limit while the first row's thread waits.
    let ran = verify(&map, &site.url(), "--max-requests 40 --concurrency 1").expect(3);
    assert_eq!(row(&ran.json(), "/old/0")["outcome"], "ok");
}

#[test]
fn a_staging_site_that_is_all_noindex_gets_no_remark_for_it() {
    let site = Mock::new(|it| migrated(it).replacen("\r\n", "\r\nX-Robots-Tag: noindex\r\n", 1));
    let result = verify(ONE_ROW, &site.url(), "").expect(0).json();
    assert_eq!(result["rows"][0]["remarks"], serde_json::json!([]));
}
