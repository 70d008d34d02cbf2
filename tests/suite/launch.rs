//! A relaunch with nothing but the old site's logs and a staging server.

use crate::support::mock::{Mock, Received, page, redirect, reply};
use crate::support::servers::{Kind, Server};
use crate::support::{DAY, Folder, Hit, combined, gzip};

const KEPT: [&str; 2] = ["/", "/about.html"];
const MOVED: [&str; 3] = ["brewing-green-tea", "storing-loose-leaves", "choosing-a-kettle"];

/// Each page is live for a week, and the first has the most visits from search engines.
fn old_site(more: &[&str]) -> Folder {
    let moved = MOVED.map(|slug| format!("/blog/{slug}.html"));
    let urls = Vec::from_iter(moved.iter().map(|it| &**it).chain(KEPT).chain(more.iter().copied()));
    let visits = (0..).zip(urls).flat_map(|(at, url)| {
        (0..if at == 0 { 50 } else { 10 })
            .map(move |visit| Hit::new(visit * DAY / 8 + at, url, 200))
    });
    let visits = visits.map(|hit| Hit { referrer: "https://www.google.com/".into(), ..hit });
    let folder = Folder::new();
    folder.write("log", combined(&Vec::from_iter(visits)));
    folder
}

fn sitemap(more: &[&str]) -> String {
    let moved = MOVED.map(|slug| format!("/guides/{slug}.html"));
    let urls = moved.iter().map(|it| &**it).chain(more.iter().copied());
    format!(
        "<urlset>{}</urlset>",
        String::from_iter(
            urls.map(|url| format!("<url><loc>https://shop.example{url}</loc></url>"))
        )
    )
}

#[test]
#[ignore = "needs nginx"]
fn map_redirects_and_verify_gate_a_relaunch_on_nginx() {
    let folder = old_site(&[]);
    let pages = MOVED
        .map(|slug| format!("guides/{slug}"))
        .into_iter()
        .chain(["index".into(), "about".into()]);
    pages.for_each(|name| {
        _ = folder.write(&format!("www/{name}.html"), format!("<title>{name}</title>{name}"))
    });
    folder.write("www/sitemap.xml", sitemap(&["/"]));
    let on_staging = |command: &str| {
        let server = Server::start(Kind::Nginx, &folder);
        folder.run(&format!("{command} log --rate 1000 --against http://127.0.0.1:{}", server.port))
    };
    let note = on_staging("map -o map.csv").expect(0).err;
    assert!(note.contains("3 URLs to move: 3 sure") && note.contains("2 unchanged"), "{note}");
    assert!(
        on_staging("verify map.csv").expect(1).out.contains("redirects 22% of their 90 visits")
    );
    folder.run("redirects --server nginx --from map.csv --replace -o rules.conf").expect(0);
    assert!(
        on_staging("verify map.csv").expect(0).out.contains("redirects 100% of their 90 visits")
    );
    folder.shell("sed -i /kettle/d rules.conf");
    on_staging("verify map.csv").expect(1);
    // It fails for a page that the map has forgotten, too.
    folder.shell("sed -i /kettle/d map.csv");
    assert!(on_staging("verify map.csv").expect(1).out.contains("/blog/choosing-a-kettle.html"));
}

fn staging(request: &Received) -> String {
    match request.path() {
        "/robots.txt" => reply(200, "", "Sitemap: https://shop.example/index.xml\n"),
        "/index.xml" => reply(
            200,
            "",
            "<sitemapindex><sitemap><loc>https://shop.example/a.xml</loc></sitemap></sitemapindex>",
        ),
        // Its last URL is left over from the old site.
        "/a.xml" => reply(200, "", &sitemap(&["/our-story", "/stale"])),
        "/team" => redirect(301, "/about.html"),
        "/our-story" => page("How it all began in 1998", ""),
        path if KEPT.contains(&path)
            || MOVED.iter().any(|it| path == format!("/guides/{it}.html")) =>
        {
            page(path, "")
        }
        _ => reply(404, "", ""),
    }
}

#[test]
fn the_map_has_what_staging_does_not_serve_and_the_old_site_gives_titles() {
    let (folder, new) = (old_site(&["/team", "/stale", "/node/7", "/logout"]), Mock::new(staging));
    let old = Mock::new(|it| {
        page(if it.path() == "/node/7" { "How it all began in 1998" } else { it.path() }, "")
    });
    let command =
        format!("map log --rate 1000 --user a:b --against {} --old-site {}", new.url(), old.url());
    let ran = folder.run(&command).expect(0);
    for row in [
        "/blog/brewing-green-tea.html,/guides/brewing-green-tea.html",
        "/node/7,/our-story",
        "# /stale,,",
    ] {
        assert!(ran.out.contains(row), "{row}: {ran:?}");
    }
    assert!(
        ran.err.contains("6 URLs to move") && ran.err.contains("redirects or retires 1"),
        "{ran:?}"
    );
    assert!(old.received().iter().all(|it| it.header("authorization").is_none()));
    assert!(!new.targets().iter().any(|it| it.contains("logout")));
}

#[test]
fn a_sitemap_may_be_gzipped_and_without_one_a_list_is_asked_for() {
    let (folder, bare) = (old_site(&[]), Mock::new(|_| page("Any", "")));
    let ran = folder.run(&format!("map log --against {}", bare.url())).expect(2);
    assert!(ran.err.contains("no sitemap") && ran.err.contains("--new"), "{ran:?}");
    let packed = Mock::raw(|request, stream| {
        let body = gzip(sitemap(&[]));
        let head = format!(
            "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: {}\r\n\r\n",
            body.len()
        );
        std::io::Write::write_all(
            stream,
            &match request.path() {
                "/robots.txt" => reply(404, "", "").into_bytes(),
                "/sitemap.xml" => [head.into_bytes(), body].concat(),
                _ => staging(request).into_bytes(),
            },
        )
    });
    assert!(
        folder
            .run(&format!("map log --rate 1000 --against {}", packed.url()))
            .expect(0)
            .err
            .contains("3 sure")
    );
}

#[test]
fn verify_fails_for_each_live_page_that_is_lost_and_the_report_says_what_it_asked() {
    let (folder, site) = (old_site(&["/team", "/?p=12"]), Mock::new(staging));
    folder.write("map.csv", "/team,/about.html\n");
    let against = format!("log --rate 1000 --against {}", site.url());
    let live =
        &folder.run(&format!("verify map.csv --format json {against}")).expect(1).json()["live"];
    assert_eq!([&live["pages"], &live["landings"], &live["covered"]], [7, 110, 30]);
    assert_eq!(
        (live["lost"].as_array().unwrap().len(), &live["lost"][0]["landings"]),
        (4, &50.into())
    );
    assert!(folder.run(&format!("verify map.csv {against}")).out.contains("The loss is not over"));
    let report = folder.run(&against).expect(0).out.replace('\n', " ");
    assert!(
        report.contains("answered for 0 URLs") && report.contains("were not asked for"),
        "{report}"
    );
}
