//! Runs generated rules on Netlify's and Cloudflare's own engines, in process on Node.

use crate::support::{Folder, repo};

const MAP: &str = "/old,/new\n/café,/coffee\n/list,/new?sort=year\n/sale,/offers,302\n/retired,410\n\
                   /docs/special,/elsewhere\n/docs/*,/guide/*\n/news/:year/:slug,/blog/:slug\n\
                   /team,/team.html\n/a,/first\n/a/,/second\n/b/,/b\n";

/// Holds each URL against its answer. Returns the warnings.
fn check(host: &str, answers: &[(&str, &str)]) -> String {
    let folder = Folder::new();
    folder.write("map.csv", MAP).write("www/team.html", "").write("www/docs/index.html", "");
    let ran = folder.run(&format!("redirects --server {host} --from map.csv -o rules")).expect(0);
    let common = [
        ("/old", "301 /new"),
        ("/caf%C3%A9", "301 /coffee"),
        ("/list", "301 /new?sort=year"),
        ("/sale", "302 /offers"),
        ("/docs/special", "301 /elsewhere"),
        ("/docs/a/b/", "301 /guide/a/b/"),
        ("/news/2020/rye", "301 /blog/rye"),
        ("/a", "301 /first"),
        ("/b", "404"),
    ];
    let answers = [&common, answers].concat();
    let urls: String = answers.iter().map(|(url, _)| format!(" '{url}'")).collect();
    let printed = folder
        .shell(&format!("node '{}' {host} rules www{urls}", repo("tests/node/hosts.js").display()));
    let found = Vec::from_iter(answers.iter().map(|it| it.0).zip(printed.lines()));
    assert_eq!(found, answers, "{}", folder.read("rules"));
    ran.err
}

#[test]
#[ignore = "needs Node"]
fn rules_work_on_netlify() {
    let answers = [
        ("/retired", "410 /404.html"),
        ("/team", "301 /team.html"),
        ("/team.html", "200"),
        // Its own rule is left out, since it could never match.
        ("/a/", "301 /first"),
        ("/docs/a", "301 /guide/a/"),
        ("/docs/", "404"),
    ];
    let warnings = check("netlify", &answers);
    assert!(
        warnings.contains("cannot express 1 rule") && warnings.contains("/b/, which would loop")
    );
}

#[test]
#[ignore = "needs Node"]
fn rules_work_on_cloudflare() {
    let answers = [
        ("/old?utm_source=x", "301 /new?utm_source=x"),
        ("/list?page=2", "301 /new?sort=year"),
        // With a rule for `/team`, these two would loop.
        ("/team.html", "308 /team"),
        ("/team", "200"),
        ("/a/", "301 /second"),
        ("/b/", "301 /b"),
        ("/docs/a", "301 /guide/a"),
        ("/docs/", "200"),
    ];
    let warnings = check("cloudflare", &answers);
    assert!(
        ["cannot express 1 rule", "/team, which would loop", "drops a visitor's query"]
            .iter()
            .all(|it| warnings.contains(it))
    );
}
