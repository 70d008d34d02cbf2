//! `map`, `redirects` and `verify`.

use crate::support::site::site;
use crate::support::{DAY, Folder, GOOGLEBOT, HOUR, Hit, address, combined};
use serde_json::json;

#[test]
fn only_certain_findings_become_rules() {
    let folder = site();
    folder.append("log", combined(&[Hit::new(0, "/TIE", 200), Hit::new(0, "/Tie", 200)]));
    let sized = |target, size| Hit { size, ..Hit::new(0, target, 200) }.combined();
    folder.append("log", sized("/s/aB", 900).repeat(20) + &sized("/s/Ab", 7000));
    let table = folder.run("redirects --server csv log").expect(0).out;
    let mut old: Vec<&str> = table
        .lines()
        .skip(1)
        .filter(|line| !line.starts_with('#'))
        .filter_map(|line| line.split(',').next())
        .collect();
    old.sort_unstable();
    let expected = "/Books/Dune /blog/redirects_explained.html /books/emma/ /tutorials/* /tutorials/first-steps /tutorials/log-rotation /tutorials/rewrite-rules";
    assert_eq!(old.join(" "), expected);
    assert!(table.contains("\n# /blog/url-tips,/blog/url-design,"));
    folder.write("map.csv", table + "/x,/unseen\n");
    let rules = folder.run("redirects --server netlify --from map.csv log").expect(0).out;
    assert!(
        rules.contains("\n/Books/Dune /books/dune 301!\n")
            && rules.contains("\n# /x /unseen 301!\n")
            && !rules.contains("url-tips"),
        "{rules}"
    );
}

#[test]
fn no_rule_catches_a_post_or_what_may_be_another_page() {
    let hits = |count, method: &str, target, status, size| {
        let line =
            |at| Hit { size, ..Hit::new(at, target, status) }.combined().replace("GET", method);
        (0..count).map(line).collect::<String>()
    };
    let log = [
        hits(90, "GET", "/", 200, 500),
        hits(9, "GET", "/index.php", 200, 500),
        hits(1, "POST", "/index.php", 200, 500),
        hits(90, "GET", "/signup/", 200, 900),
        hits(6, "GET", "/signup", 404, 100),
        hits(30, "POST", "/signup?step=2", 303, 100),
        hits(90, "GET", "/sign-the-book/", 200, 700),
        hits(6, "GET", "/sign-the-book.php", 404, 100),
        hits(30, "POST", "/sign-the-book.php", 200, 100),
        hits(40, "GET", "/response", 200, 1800),
        hits(40, "GET", "/response", 200, 5100),
        hits(9, "GET", "/Response", 200, 58_000),
    ];
    let folder = Folder::new();
    let records = hits(1, "POST", "/api/cart/362045", 204, 0);
    folder.write("log", log.concat() + &records).run("--state state.db log").expect(0);
    let state = std::fs::read(folder.path("state.db")).unwrap();
    assert!(memchr::memmem::find(&state, b"362045").is_none());
    for input in ["log", "--state state.db"] {
        let table = folder.run(&format!("redirects --server csv {input}")).expect(0).out;
        let rows = table.lines().skip(1).filter_map(|line| line.split(',').next());
        let mut old: Vec<&str> = rows.collect();
        old.sort_unstable();
        assert_eq!(old, ["# /Response", "# /sign-the-book.php", "# /signup", "/index.php"]);
        assert_eq!(table.matches("takes POST requests").count(), 2);
    }
}

#[test]
fn a_row_with_no_new_url_is_passed_over() {
    let folder = site();
    folder.write("map.csv", "old,new\n/retired,\n/a,/books/dune\n");
    let checked = folder.run("verify map.csv log").out;
    assert!(checked.contains("1 not-requested, 1 skipped"), "{checked}");
    let rules = folder.run("redirects --server netlify --from map.csv").expect(0).out;
    assert!(rules.contains("line 2 has no new URL") && !rules.contains("\n/retired"), "{rules}");
}

#[test]
fn verify_says_what_became_of_each_row() {
    let folder = Folder::new();
    let line = |(day, path, status, to): (i64, &str, u16, &str)| {
        format!(
            "{}\n",
            json!({"time": Hit::new(day * DAY, "", 0).stamp("%FT%TZ"), "request_uri": path, "status": status, "location": to})
        )
    };
    let hits = [
        (400, "/new", 200, ""),
        (400, "/ok?utm_source=x", 301, "/new?utm_source=x"),
        (0, "/idle", 308, ""),
        (400, "/temp", 302, ""),
        (400, "/chain", 301, "/ok"),
        (400, "/ok", 301, "/new"),
        (400, "/l1", 301, "/l2"),
        (400, "/l2", 301, "/l1"),
        (300, "/back", 301, ""),
        (400, "/back", 404, ""),
        (400, "/live", 200, ""),
        (400, "/wrong", 301, "/live"),
        (400, "/dead-end", 301, ""),
        (399, "/forgot", 200, ""),
        (400, "/forgot", 404, ""),
    ];
    let rows = ["/ok", "/idle", "/temp", "/chain", "/l1", "/back", "/live", "/wrong", "/unasked"]
        .map(|old| format!("https://a.test{old};/new\n"));
    folder.write("log", hits.map(line).concat()).write(
        "map.csv",
        format!("\u{feff}Our redirects\nOLD;NEW\n{}/dead-end;/forgot\n", rows.concat()),
    );
    let result = folder.run("verify --format json map.csv log").expect(1).json();
    let outcomes: Vec<String> = result["rows"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| format!("{} {} {}", row["line"], row["outcome"].as_str().unwrap(), row["idle"]))
        .collect();
    let expected = [
        "7 loop false",
        "8 not-found false",
        "12 target-dead false",
        "10 wrong-target false",
        "6 chained false",
        "5 temporary false",
        "9 not-redirected false",
        "11 not-requested true",
        "4 unconfirmed true",
        "3 ok false",
    ];
    assert_eq!(outcomes, expected);
    assert_eq!(result["forgotten"][0]["path"], "/forgot");
    assert!(
        folder
            .write("_redirects", "/ok /new 301\n/news/* /blog/:splat\n")
            .run("verify _redirects log")
            .expect(1)
            .out
            .contains("1 not-requested, 1 ok")
    );
}

/// Ten days in the stock format. The pages move on day 4, and the rules go live on day 7.
fn migration() -> Folder {
    let targets = [
        ("/2024/01/rye", "/blog/rye"),
        ("/2024/02/spelt", "/blog/spelt"),
        ("/2025/03/oats", "/blog/oats"),
        ("/team", "/people"),
        ("/jobs", ""),
        ("/tools", "/people"),
        ("/turf", "/"),
    ];
    let mut hits = Vec::new();
    for (hour, visit) in (0..240).step_by(6).flat_map(|hour| (0..9).map(move |it| (hour, it))) {
        let mut ask = |target: &str, status| {
            hits.push(Hit {
                client: address(hour as u32 * 16 + visit as u32),
                referrer: "https://www.google.com/".into(),
                ..Hit::new(hour * HOUR + visit * 60, target, status)
            })
        };
        match (targets.get(visit as usize), hour / 24) {
            (Some((old, _)), ..4) => ask(old, 200),
            (Some((old, "")), _) | (Some((old, _)), ..7) => ask(old, 404),
            (Some((old, new)), _) => {
                [(old, 301), (new, 200)].into_iter().for_each(|it| ask(it.0, it.1))
            }
            (None, ..7) if visit == 7 => ask("/roofs", 200),
            (None, _) if visit == 7 => {
                [("/roofs", 301), ("/rooms", 200)].into_iter().for_each(|it| ask(it.0, it.1))
            }
            (None, _) => ask("/rooms", 200),
        }
    }
    hits.push(Hit::new(5 * DAY, "/team/", 404));
    hits.push(Hit { agent: GOOGLEBOT.into(), ..Hit::new(9 * DAY + HOUR, "/team", 301) });
    let folder = Folder::new();
    folder.write("log", combined(&hits));
    folder
}

#[test]
fn verify_judges_from_when_the_rules_went_live() {
    let folder = migration();
    let map = "/YYYY/MM/*,/blog/*\n/team,/people\n/team/,/people\n/jobs,/people\n/tools,/blog/rye\n\
               /turf,/\n/roofs,/rooms\n";
    let result =
        folder.write("map.csv", map).run("verify --format json map.csv log").expect(1).json();
    let rows = result["rows"].as_array().unwrap().iter();
    let rows = rows.map(|row| format!("{} {} {}", row["old"], row["outcome"], row["crawlers"]));
    let expected = [
        "/jobs not-found []",
        "/tools wrong-target []",
        "/turf to-home []",
        "/roofs was-live []",
        "/team/ not-requested []",
        "/YYYY/MM/* ok []",
        "/team ok [Googlebot]",
    ];
    assert_eq!(Vec::from_iter(rows.map(|row| row.replace('"', ""))), expected);
    assert_eq!(result["went_live"], "2026-09-08T00:00:00Z");
    assert_eq!(result["landings"], json!({"before": 36.0, "after": 28.0, "lost": 96}));
}

#[test]
fn writing_over_a_file_keeps_its_rules_and_its_edits() {
    for server in
        ["nginx", "apache", "htaccess", "caddy", "iis", "netlify", "cloudflare", "wordpress", "csv"]
    {
        let folder = site();
        folder.write("map.csv", "/first,/kept\n");
        folder.run(&format!("redirects --server {server} --from map.csv -o rules")).expect(0);
        folder.write("rules", folder.read("rules").replace("/kept", "/edited"));
        let from_logs = format!("redirects --server {server} -o rules log");
        folder.run(&from_logs).expect(0);
        let both = folder.read("rules");
        assert!(both.contains("/edited") && both.contains("/books/dune"), "{both}");
        folder.run(&from_logs).expect(0);
        assert_eq!(folder.read("rules"), both);
        folder.run(&format!("{from_logs} --replace")).expect(0);
        assert!(!folder.read("rules").contains("/edited"));
    }
    let folder = site();
    folder.write("site.conf", "server { listen 80; }\n");
    assert!(
        folder.run("redirects --server nginx -o site.conf log").expect(2).err.contains("site.conf")
    );
    assert_eq!(folder.read("site.conf"), "server { listen 80; }\n");
}

#[test]
fn a_map_is_ranked_by_what_would_be_lost_and_takes_in_new_rows() {
    let folder = migration();
    let new = ["blog/rye", "blog/spelt", "blog/oats", "blog/barley", "people", "rooms"];
    folder.write("new.txt", new.map(|page| format!("https://staging.test/{page}\n")).concat());
    folder.write(
        "old.csv",
        "Address,Title 1\nhttps://a.test/2023/05/barley,Barley\nhttps://a.test/rooms,Rooms\n",
    );
    folder.write("map.csv", "old,new,reason\n/jobs,410,closed\n");
    let ran =
        folder.run("map --old old.csv --new new.txt -o map.csv --until 2026-09-05 log").expect(0);
    let table = folder.read("map.csv");
    assert!(table.starts_with("old,new,reason\n/jobs,410,closed\n"), "{table}");
    assert!(
        table.contains("\n/2024/01/rye,/blog/rye,") && table.contains("\n# /turf,,"),
        "{table}"
    );
    assert!(table.lines().last().unwrap().starts_with("/2023/05/barley,/blog/barley,"), "{table}");
    assert!(ran.err.contains("cover 37% of the 128 visits"), "{}", ran.err);
    assert!(
        folder
            .write("new.txt", "/a\nb c\n")
            .run("map --new new.txt -o map.csv log")
            .expect(2)
            .err
            .contains("new.txt: line 2")
    );
    assert_eq!(folder.read("map.csv"), table);
}

#[test]
fn a_row_keeps_its_meaning_or_is_passed_over() {
    let folder = Folder::new();
    let table = "/app/* /index.html 200\n/shop /closed 404\n/sale /offers 302\n/ /au 302 Country=au\n\
                 /news/:year/:slug /blog/:slug\n/gone /404.html 410\n";
    let ran = folder
        .write("_redirects", table)
        .run("redirects --server apache --from _redirects")
        .expect(0);
    let rules = Vec::from_iter(ran.out.lines().filter(|line| line.starts_with("RewriteRule")));
    assert_eq!(
        rules,
        [
            r"RewriteRule ^/?sale\z /offers [R=302,L,NE]",
            r"RewriteRule ^/?gone\z - [G,L]",
            "RewriteRule ^ /blog/%3 [R=301,L,NE]"
        ]
    );
    assert!(ran.err.contains("3 rows got no rule"), "{}", ran.err);
}
