//! Several sites in one config, and where the nightly news goes.

#![cfg(unix)]

use crate::support::mock::{Mock, reply};
use crate::support::site::{history, site};
use crate::support::{Folder, Hit, combined, gzip};
use serde_json::Value;

fn agency(hook: &Mock) -> Folder {
    let (folder, calm) =
        (Folder::new(), Vec::from_iter((0..200).map(|at| Hit::new(at * 600, "/", 200))));
    let config = format!(
        "exec = 'cat >> told'\n\
         [[site]]\nname = 'calm'\nlogs = 'calm'\n\
         [[site]]\nname = 'cut'\nlogs = ['cut']\n\
         [[site]]\nname = 'lost'\nlogs = ['nowhere']\n\
         [[site]]\nname = 'shop'\nlogs = ['shop/*.log']\nignore = ['/shop/*']\nwebhook = '{}'\n",
        hook.url()
    );
    let packed = gzip(combined(&calm));
    folder
        .write("etc/sites.toml", config)
        .write("etc/calm/a.log", combined(&calm))
        .write("etc/cut/a.log.gz", &packed[..packed.len() / 2])
        .write("etc/shop/a.log", combined(&history(1, 14, 400)));
    folder
}

#[test]
fn each_site_gets_its_report_whatever_happens_to_another_and_the_worst_comes_first() {
    let hook = Mock::new(|_| reply(200, "", ""));
    let folder = agency(&hook);
    let ran = folder.run("each-site --config etc/sites.toml -o out --format json").expect(3);
    let sites = ran.json()["sites"].as_array().unwrap().clone();
    let order = Vec::from_iter(
        sites.iter().map(|it| format!("{} {}", it["name"], it["health"]).replace('"', "")),
    );
    assert_eq!(order, ["lost failed", "shop broken", "cut damaged", "calm fine"]);
    assert!(ran.err.contains("error: cut: ") && ran.err.contains("error: lost: "), "{}", ran.err);
    assert!(folder.read("out/index.html").contains("<a href=\"shop.html\"><bdi>shop</bdi></a>"));
    assert!(folder.read("out/index.html").contains("nowhere"));
    assert!(folder.read("out/calm.html").contains("Nothing to fix"));
    assert!(!folder.read("out/shop.html").contains("gift-cards"));
    assert_eq!(hook.targets(), [""; 0]);

    let nightly = "each-site --config etc/sites.toml -o out --new-only";
    let news = folder.run(nightly).out;
    let told = folder.read("told");
    assert!(news.starts_with("Broken on shop") && told.ends_with(&news), "{news}");
    assert!(told.starts_with("Error on cut: ") && told.contains("Error on lost: "), "{told}");
    assert_eq!((&*folder.run(nightly).out, hook.received().len()), ("", 1));
    folder.run("explain /books/dune --config etc/sites.toml --site shop").expect(0);
}

#[test]
fn a_config_whose_sites_would_share_a_file_is_refused() {
    let table = |name: &str| format!("[[site]]\nname = '{name}'\nlogs = 'log'\n");
    for (config, cause) in [
        (table("a") + &table("A"), "site 2: it needs a name of its own"),
        (table("../a"), "site 1: it needs a name"),
        ("state = 'all.db'\n".to_owned() + &table("a"), "a state of its own"),
        (table("a").replace("[[site]]", "[site]"), "write [[site]]"),
        ("top = 3".to_owned(), "it has no [[site]]"),
    ] {
        let ran = site().write("c.toml", config).run("each-site --config c.toml -o out").expect(2);
        assert!(ran.err.contains(cause), "{}", ran.err);
    }
}

#[test]
fn news_that_was_not_delivered_does_not_count_as_told() {
    let (folder, hook) =
        (site(), Mock::new(|it| reply(if it.path() == "/s3cret" { 500 } else { 204 }, "", "")));
    let night = |path: &str| {
        folder.run(&format!("--state s.db --new-only log --webhook {}{path}", hook.url()))
    };
    let failed = night("/s3cret").expect(2);
    assert!(failed.err.contains("it answered 500") && !failed.err.contains("s3cret"));
    assert_eq!(night("/api/webhooks/123456789012345678/token").expect(0).out, failed.out);
    assert_eq!(night("/s3cret").expect(0).out, "");
    let last = hook.received().pop().unwrap();
    let body: Value = serde_json::from_str(&last.body).unwrap();
    assert_eq!((hook.received().len(), last.query()), (4, "?wait=true"));
    assert!(body["content"].as_str().unwrap().contains("6 pages broke at once"));
}

#[test]
fn stale_logs_are_told_where_the_news_goes() {
    let (folder, hook) = (site(), Mock::new(|_| reply(200, "", "")));
    folder.run("--state s.db --new-only log").expect(0);
    folder
        .run(&format!("--state s.db --new-only log --stale-after 1h --webhook {}", hook.url()))
        .expect(3);
    let body: Value = serde_json::from_str(&hook.received()[0].body).unwrap();
    assert!(body["event"] == "error" && body["text"].as_str().unwrap().contains("are stale"));
}

#[test]
fn init_prints_a_unit_that_runs_watch() {
    let folder = Folder::new();
    let printed = folder.run("init 100%.toml").expect(0).out;
    assert!(printed.lines().rev().skip(1).all(|line| line.starts_with('#')));
    let unit = folder.run("init --systemd 100%.toml").expect(0).out;
    assert!(unit.starts_with("[Unit]") && unit.lines().all(|line| printed.contains(line)));
    assert!(unit.contains("\" watch --config \"") && unit.contains("100%%.db\""));

    folder.write("sites.toml", "[[site]]\nname = 'a'\nlogs = 'log'\n");
    assert!(folder.run("init --systemd sites.toml").out.contains("sites.toml\" --site %i\n"));
    assert!(folder.run("watch --config sites.toml").expect(2).err.contains("pass --site"));
}
