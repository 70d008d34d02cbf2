//! `slugwatch sql`. The manual's own queries are run by `docs.rs`.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::program::Ran;
use crate::support::site::site;
use crate::support::{Folder, Hit, combined};

fn sql(folder: &Folder, query: &str, args: &str) -> Ran {
    folder.pipe(
        &Vec::from_iter(["sql", query].into_iter().chain(args.split(' '))),
        folder.read("log"),
    )
}

#[test]
fn it_counts_as_parse_does_on_logs_a_pipe_and_a_state() {
    let (folder, mut counts) = (site(), BTreeMap::<_, u64>::new());
    for request in folder.run("parse log").json_lines() {
        let day = request["time"].as_str().unwrap()[..10].to_owned();
        let is_google = request["agent"].as_str().unwrap_or_default().contains("Googlebot");
        *counts.entry((day, request["status"].as_u64(), u8::from(is_google))).or_default() += 1;
    }
    let row = |((day, status, google), hits)| json!({"day": day, "status": status, "google": google, "n": hits});
    let expected = Value::from_iter(counts.into_iter().map(row));
    let query = "SELECT day, status, crawler IS 'googlebot' AS google, sum(hits) AS n FROM requests GROUP BY 1, 2, 3";
    for input in ["log", "-", "--state s.db log", "--state s.db", "--max-memory 64MiB log"] {
        assert_eq!(
            sql(&folder, query, &format!("--format json {input}")).expect(0).json(),
            expected,
            "{input}"
        );
    }
    let all = "SELECT * FROM requests ORDER BY time, url, status, referrer, who, bytes, crawler";
    assert_eq!(sql(&folder, all, "log").expect(0).out, sql(&folder, all, "--state s.db").out);
}

#[test]
fn a_request_has_its_page_and_who_made_it() {
    let hit = |client: &str, target, referrer: &str| Hit {
        client: client.into(),
        referrer: referrer.into(),
        ..Hit::new(0, target, 200)
    };
    let hits = [
        hit("192.0.2.1", "/Books/Dune?utm_source=x", "https://www.bing.com/"),
        hit("192.0.2.1", "/site.css", "https://example.com/Books/Dune"),
        hit("192.0.2.2", "/books/dune/", "-"),
    ];
    let query = "SELECT path, page, referrer_host, who FROM requests WHERE NOT is_file ORDER BY 1";
    assert_eq!(
        sql(Folder::new().write("log", combined(&hits)), query, "--format csv log").out,
        "path,page,referrer_host,who\n/Books/Dune,/books/dune,www.bing.com,visitor\n/books/dune/,/books/dune,,other\n"
    );
}

#[test]
fn it_only_reads_keeps_to_its_memory_and_writes_text_as_text() {
    let folder = site();
    for query in [
        "ATTACH 'x.db' AS x",
        "VACUUM INTO 'x.db'",
        "CREATE TABLE t(a)",
        "DELETE FROM requests",
        "SELECT 1; SELECT 2",
        "SELECT load_extension('x.db')",
        "",
    ] {
        assert!(
            sql(&folder, query, "log").expect(2).out.is_empty() && !folder.path("x.db").exists(),
            "{query}"
        );
    }
    let typo = sql(&folder, "SELECT 1 FROM requests WHERE \"uri\" = 1", "log").expect(2).err;
    assert!(typo.contains("no such column") && typo.contains("referrer_host"), "{typo}");
    let large = sql(&folder, "SELECT length(randomblob(200000000))", "--max-memory 64MiB log");
    assert!(large.expect(2).err.contains("--max-memory"));
    let odd = "SELECT '=1+1' AS a, char(27) || '[2J' AS b, -1 AS c";
    assert_eq!(sql(&folder, odd, "--format csv log").out, "a,b,c\n'=1+1,%1B[2J,-1\n");
    assert!(!sql(&folder, odd, "log").expect(0).out.contains('\x1B'));
    assert_eq!(sql(&folder, "SELECT 1 WHERE 0", "--format json log").json(), json!([]));
}
