//! The reports' formats, and the other commands.

use crate::support::site::site;
use crate::support::{Folder, Hit, combined};
use serde_json::json;

#[test]
fn the_text_report_leads_with_the_conclusion_and_fits_a_mail() {
    let text = site().run("log").expect(0).out;
    assert!(
        text.starts_with("14 days, 5,600 requests. 4 things to fix: 7 pages are not"),
        "{text}"
    );
    for part in [
        "/tutorials/* -> /learn/* (3 pages)",
        "/Books/Dune -> /books/dune",
        "case on 1 page, trailing-slash on 1 page",
        "utm_* on 1 page",
        "6 pages broke at once, and 404s spiked",
    ] {
        assert!(text.contains(part), "{part} is not in {text}");
    }
    assert!(text.is_ascii() && !text.contains('\x1b') && text.lines().all(|line| line.len() <= 80));
}

#[test]
fn a_site_with_nothing_wrong_gets_one_line() {
    let log: String = (0..48).map(|hour| Hit::new(hour * 3600, "/", 200).combined()).collect();
    assert_eq!(
        Folder::new().pipe(&["--fail-on", "any"], log).expect(0).out,
        "47 hours, 48 requests. Nothing to fix.\n"
    );
}

#[test]
fn one_scan_writes_several_formats() {
    let folder = site();
    assert_eq!(
        folder
            .run("log -o r.json -o r.csv -o r.md -o r.prom -o r.txt --fail-on spikes")
            .expect(1)
            .out,
        ""
    );
    assert_eq!(folder.read("r.txt"), folder.run("log").out);
    assert!(folder.read("r.md").contains("- `/Books/Dune` to `/books/dune`"));
    assert!(folder.read("r.prom").contains("\nslugwatch_findings{site=\"r\",kind=\"broken\"} 6\n"));
    let rows: Vec<_> = csv::Reader::from_path(folder.path("r.csv"))
        .unwrap()
        .records()
        .map(Result::unwrap)
        .collect();
    assert_eq!(rows.iter().filter(|row| &row[0] == "broken").count(), 6);
    assert!(folder.run("log --format json -o ./log").expect(2).err.contains("overwritten"));
    assert!(folder.run("log -o r.pdf").expect(2).err.contains("extension"));
}

#[test]
fn a_strangers_text_stays_text_and_secrets_stay_out_of_mail() {
    let folder = Folder::new();
    let paths = [
        "/a\\x1b[2J\\xc2\\x9b\\xe2\\x80\\xae",
        "/<script>`|[x](javascript:1)",
        "/reset?token=hunter2hunter2",
    ];
    let lines = paths
        .iter()
        .flat_map(|path| [Hit::new(0, path, 200), Hit::new(9, path, 404)])
        .map(|hit| hit.combined());
    folder.write("log", lines.collect::<String>());
    for args in [
        "--all",
        "--all --format markdown",
        "--format csv",
        "--format json",
        "--all --format html",
        "parse",
        "explain /reset?token=hunter2hunter2",
    ] {
        let out = folder.run(&format!("{args} log")).expect(0).out;
        assert!(!out.contains(['\x1b', '\u{9b}', '\u{202e}']), "{args}");
        assert_eq!(out.contains("hunter2"), args == "parse", "{args}");
    }
    assert!(
        folder
            .run("--all --format markdown log")
            .out
            .contains("`/%3Cscript%3E%60%7C[x](javascript:1)`")
    );
    let hosts = folder.read("log").replace("198.18.", "=cmd() 198.18.");
    assert!(
        folder
            .pipe(&["--format", "csv", "--log-format", "vhost_combined"], hosts)
            .out
            .contains(",'=cmd(),")
    );
    assert_eq!(folder.findings("log")["broken"][1]["path"], "/a\x1b[2J\u{9b}\u{202e}");
}

#[test]
fn a_closed_pipe_is_no_error() {
    let folder = site();
    for args in
        [&["parse", "log"][..], &["--format", "csv", "log"], &["--format", "json", "log"], &["man"]]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = folder.command(args).stdout(writer).output().unwrap();
        assert_eq!((output.status.code(), &*output.stderr), (Some(0), &[][..]), "{args:?}");
    }
}

#[test]
fn the_config_sets_the_policy_and_ignores_findings() {
    let folder = site();
    let report = folder.findings("log");
    let ids = [&report["moves"][0]["id"], &report["variants"][0]["id"]];
    folder.write(
        "etc/c.toml",
        format!(
            "\u{feff}ignore-findings = [{}, {}]\r\n[normalize]\r\ntrailing-slash = 'add'\r\n",
            ids[0], ids[1]
        ),
    );
    let narrowed = folder.findings("--config etc/c.toml log");
    assert_eq!((narrowed["broken"].as_array().unwrap().len(), &narrowed["moves"]), (3, &json!([])));
    assert_eq!(
        folder.pipe(&["canon", "--config", "etc/c.toml"], "/A?ref=x\r\n\n/b.pdf").out,
        "/a/\n\n/b.pdf\n"
    );
    assert!(
        folder
            .write("bad.toml", "ignored = []")
            .run("--config bad.toml log")
            .expect(2)
            .err
            .contains("unknown field `ignored`")
    );
}

#[test]
fn init_prints_a_crontab_line_that_works() {
    let folder = site();
    let printed = folder.run("init 100%.toml").expect(0).out;
    let (command, _) =
        printed.lines().last().unwrap().splitn(6, ' ').last().unwrap().rsplit_once(' ').unwrap();
    assert!(
        folder
            .shell(&format!("{} log", command.replace("\\%", "%").replace("36h", "9000w")))
            .contains("6 pages broke at once")
    );
    assert!(folder.path("100%.html").exists());
    folder.run("init 100%.toml").expect(2);
}

#[test]
fn explain_takes_any_form() {
    let folder = site();
    let text = folder.run("explain https://example.com/BOOKS/dune/ log").expect(0).out;
    for part in [
        "Keep /books/dune",
        "duplicate  /Books/Dune (case)",
        "2026-09-14",
        "Googlebot (search, claimed)",
    ] {
        assert!(text.contains(part), "{part} is not in {text}");
    }
    assert_eq!(
        folder.run("explain --format json /blog/url-design log").json()["pages"][0]["predecessors"],
        json!(["/blog/url-tips"])
    );
    folder.run("explain /never log").expect(2);
}

#[test]
#[cfg(unix)]
fn a_suggested_command_can_be_pasted_and_keeps_the_options() {
    let folder = site();
    let format =
        r#"'$remote_addr - $remote_user [$time_local] "$request" $status $body_bytes_sent'"#;
    let program = env!("CARGO_BIN_EXE_slugwatch");
    let report =
        folder.shell(&format!("{program} --log-format {format} --ignore '/tutorials/*' log"));
    let rules =
        folder.shell(&format!("{program} {}", &report[report.find("redirects --").unwrap()..]));
    assert!(rules.contains("/Books/Dune") && !rules.contains("/tutorials"), "{rules}");
}

#[test]
fn a_setting_that_can_never_match_is_refused() {
    let folder = site();
    assert!(folder.run("--ignore blog/* log").expect(2).err.contains("start it with /"));
    folder.write("config.toml", "ignore-findings = ['/blog']");
    assert!(folder.run("--config config.toml log").expect(2).err.contains("paths go in ignore"));
}

#[test]
fn slugify_and_lint() {
    let folder = site();
    folder.write("taken", "/books/dune/\r\n");
    assert_eq!(
        folder.pipe(&["slugify", "--taken", "taken", "--lang", "de"], "Dune\nÖl\n").expect(0).out,
        "dune-2\noel\n"
    );
    folder.run("slugify !!!").expect(2);
    assert!(
        folder
            .pipe(&["lint"], "/good-url\n/Bad_Url\n")
            .expect(1)
            .out
            .contains("corrected  /bad-url")
    );
    folder.run("lint https://example.com/good-url").expect(0);
    folder.append("log", Hit::new(0, "/My_Page", 200).combined());
    let audit = folder.run("lint --format json --logs log").expect(1).json();
    assert_eq!(
        audit["urls"].as_array().unwrap().iter().find(|url| url["url"] == "/My_Page").unwrap()["action"],
        "leave"
    );
}

#[test]
fn random_histories_never_crash_any_report() {
    let folder = Folder::new();
    let paths = [
        "/",
        "/a",
        "/A/",
        "/a?ref=1",
        "/a?x=1",
        "/old/long-slug",
        "/new/long-slug",
        "/%C3%A9/",
        "/.env",
        "//",
        "/a.css;v=1",
    ];
    for seed in 0..60 {
        let mut random = crate::support::site::Random(seed);
        let span = [600, 86_400, 40 * 86_400, 36_500 * 86_400][seed as usize % 4];
        let hit = |_| {
            let (time, path) = (random.below(span) as i64, paths[random.below(11) as usize]);
            let late = [404, 404, 301, 302, 503, 403, 200][(seed as usize + path.len()) % 7];
            let status =
                if time as u64 * (1 + seed % 50) < span || random.one_in(60) { 200 } else { late };
            Hit {
                referrer: format!("http://a.test{}", paths[random.below(11) as usize]),
                ..Hit::new(time, path, status)
            }
        };
        folder.write("log", combined(&(0..20 + 9 * seed).map(hit).collect::<Vec<_>>()));
        folder.run("--all log -o r.html -o r.txt -o r.md -o r.csv -o r.prom").expect(0);
    }
}

#[test]
fn a_pattern_that_no_shell_has_expanded_names_its_files() {
    let (folder, line) = (Folder::new(), |url| crate::support::Hit::new(0, url, 200).combined());
    folder.write("u_ex1.log", line("/a")).write("u_ex2.log", line("/b")).write("other", line("/c"));
    assert_eq!(folder.findings("u_ex*.log")["input"]["requests"], 2);
    assert!(folder.run("u_ey*.log").expect(2).err.contains("u_ey*.log"));
    assert!(
        folder.run("u_ex?.log --format json -o u_ex2.log").expect(2).err.contains("is an input")
    );
}
