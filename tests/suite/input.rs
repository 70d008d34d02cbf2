//! Logs as they really arrive, and as they go wrong.

use crate::support::site::{Random, history};
use crate::support::{Folder, Hit, IIS_HEADER, combined, gzip, without_files};
use serde_json::json;

const JSON: [&str; 2] = ["--format", "json"];

fn week() -> String {
    combined(&history(1, 7, 300))
}

#[test]
fn a_directory_a_pipe_and_any_threads_give_the_same_bytes() {
    let (folder, hits) = (Folder::new(), history(2, 8, 900));
    let iis = |hits: &[Hit]| IIS_HEADER.to_owned() + &hits.iter().map(Hit::iis).collect::<String>();
    let mut days: Vec<String> = hits
        .chunks(900)
        .enumerate()
        .map(|(day, hits)| if day % 3 == 1 { iis(hits) } else { combined(hits) })
        .collect();
    days.iter().enumerate().for_each(|(day, text)| {
        _ = folder.write(&format!("logs/deep/access.log.{day}"), gzip(text))
    });
    let after_files = |text: String| text[text.find("\"input\"").unwrap()..].to_owned();
    let expected = after_files(folder.run("--format json logs").expect(0).out);
    assert!(expected.contains("slug-change") && expected.contains("\"requests\": 7200"));
    let mut random = Random(3);
    for threads in ["1", "2", "7"] {
        days.sort_by_cached_key(|_| random.below(100));
        let members: Vec<u8> = days.iter().flat_map(gzip).collect();
        for input in [days.concat().into_bytes(), members] {
            assert_eq!(
                after_files(folder.pipe(&["--format", "json", "--threads", threads], input).out),
                expected
            );
        }
    }
    assert_eq!(after_files(folder.run("--format json --max-memory 1MB logs").out), expected);
}

#[test]
fn files_as_people_keep_them_give_the_same_findings() {
    let (folder, log) = (Folder::new(), week());
    let expected = folder.write("clean", &log).findings("clean");
    let (first, rest) = log.split_at(log.len() / 2);
    let twice = |compress: fn(&[u8]) -> Vec<u8>| {
        [compress(first.as_bytes()), compress(rest.as_bytes())].concat()
    };
    let bzip2 = |bytes: &[u8]| {
        std::io::Read::bytes(std::io::BufReader::new(bzip2::read::BzEncoder::new(
            bytes,
            Default::default(),
        )))
        .flatten()
        .collect()
    };
    let crlf = log.replace('\n', "\r\n");
    for (name, bytes) in [
        ("gzip", twice(|bytes| gzip(bytes))),
        ("gzip-twice", gzip(gzip(&log))),
        ("zstd", twice(|bytes| zstd::encode_all(bytes, 1).unwrap())),
        ("xz", twice(|bytes| liblzma::encode_all(bytes, 0).unwrap())),
        ("bzip2", twice(bzip2)),
        ("bom", format!("\u{feff}{crlf}").into_bytes()),
        ("utf16", format!("\u{feff}{crlf}").encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("padded", [vec![0; 2 << 20], log.clone().into_bytes(), vec![0; 999]].concat()),
        ("titled", format!("Access log, September\nSep  1 00:00:00 web newsyslog[9]: logfile turned over\n\n{}", log.replace('\n', "\n\n")).into_bytes()),
        ("unended", log.trim_end().into()),
        ("latin1", log.bytes().map(|byte| if byte == b'X' { 0xE9 } else { byte }).collect()),
    ] {
        assert_eq!(folder.write(&format!("{name}/file"), &bytes).findings(name), expected, "{name}");
        assert_eq!(without_files(folder.pipe(&JSON, bytes).json()), expected, "{name}");
    }
}

#[test]
fn what_cannot_be_read_is_named_with_its_cause() {
    let (folder, log) = (Folder::new(), week());
    for (bytes, cause) in [
        (b"7z\xBC\xAF".to_vec(), "7z archive"),
        (log.replace('\n', "\r").into_bytes(), "carriage return"),
        (log.repeat(9).replace('\n', "\r").into_bytes(), "carriage return"),
        (log.encode_utf16().flat_map(u16::to_le_bytes).collect(), "UTF-16"),
        (b"2026/09/01 08:00:00 [error] 31#31: open() failed\n".to_vec(), "error log"),
        (
            b"2026-09-01T08:00:00Z 200 404 GET /a\n2026-09-01T08:00:01Z 301 200 GET /b\n".to_vec(),
            "--log-format",
        ),
        (Vec::new(), "empty"),
    ] {
        let ran = folder.write("odd.log", bytes).run("odd.log").expect(2);
        assert!(
            ran.out.is_empty() && ran.err.contains("odd.log") && ran.err.contains(cause),
            "{cause}: {}",
            ran.err
        );
    }
    assert!(folder.run("nowhere").expect(2).err.contains("nowhere: No such file"));
}

#[test]
fn a_damaged_file_counts_as_far_as_it_goes() {
    let (folder, packed) = (Folder::new(), gzip(week()));
    folder
        .write("logs/a.gz", &packed[..packed.len() / 2])
        .write("logs/b", combined(&history(9, 1, 10)));
    let ran = folder.run("--format json logs").expect(3);
    let files = &ran.json()["files"];
    assert!(ran.err.contains("a.gz") && files[0]["error"].is_string());
    assert!(
        (900..1200).contains(&files[0]["requests"].as_u64().unwrap()) && files[1]["requests"] == 10
    );
}

#[test]
fn every_line_is_counted_or_skipped_for_a_reason() {
    let line = Hit::new(0, "/", 200).combined();
    let log = format!(
        "{line}\n# note\n192.0.2.77 torn\n{}\n{}{line}",
        "x".repeat((1 << 20) + 1),
        line.replace("GET / HTTP/1.1", "-")
    );
    let folder = Folder::new();
    let file = &folder.write("log", log).run("--format json log").expect(0).json()["files"][0];
    assert_eq!(file["requests"], 2);
    assert_eq!(
        file["skipped"],
        json!({"blank": 1, "comment": 1, "malformed": 1, "no-request": 1, "too-long": 1})
    );
    let text = folder.run("log").out;
    assert!(text.contains("log line 4 (malformed): [address] torn"), "{text}");
}

#[test]
#[cfg(unix)]
fn other_things_in_a_directory_are_listed_and_passed_over() {
    let folder = Folder::new();
    folder
        .write("logs/access.log.1", week())
        .write("logs/access.log.1.gz", gzip(week()))
        .write("logs/notes.txt", "hello\n");
    folder.write(
        "logs/error.log",
        "[Tue Sep 01 08:00:00.1 2026] [core:error] [pid 1] AH00126: GET /a 404\n",
    );
    folder.shell("mkfifo logs/pipe && ln -s .. logs/loop && ln -s gone logs/dangling");
    let _socket = std::os::unix::net::UnixListener::bind(folder.path("logs/socket")).unwrap();
    let report = folder.run("--format json logs/").expect(0).json();
    let note = |name: &str| {
        report["files"]
            .as_array()
            .unwrap()
            .iter()
            .find(|file| file["path"] == format!("logs/{name}"))
            .unwrap()["note"]
            .clone()
    };
    assert_eq!(report["input"]["requests"], 2100);
    assert_eq!(
        ["error.log", "notes.txt", "pipe", "access.log.1.gz"].map(note),
        [
            "an error log",
            "not an access log",
            "not a regular file",
            "the same log as logs/access.log.1"
        ]
    );
}

#[test]
fn sites_are_kept_apart() {
    let folder = Folder::new();
    let [live, gone] = [(0, 200), (99, 404)].map(|(time, status)| Hit::new(time, "/a", status));
    folder
        .write("iis/W3SVC1/u_ex260901.log", IIS_HEADER.to_owned() + &live.iis())
        .write("iis/W3SVC2/u_ex260901.log", IIS_HEADER.to_owned() + &gone.iis());
    folder.write("logs/blog.log", live.combined()).write("logs/shop.log.1", gone.combined());
    folder.write("hosts", format!("a.test {}b.test {}", live.combined(), gone.combined()));
    for args in ["iis", "hosts", "--split-by file logs"] {
        assert_eq!(folder.findings(args)["broken"], json!([]), "{args}");
    }
    assert!(folder.run("logs").out.contains("--split-by"));
    assert_eq!(folder.findings("--host www.B.test hosts")["input"]["statuses"], json!({"404": 1}));
}

#[test]
fn times_can_be_narrowed_and_placed() {
    let folder = Folder::new();
    assert_eq!(
        folder.write("log", week()).findings("--since 2026-09-02 --until 2026-09-04T00:00:00Z log")
            ["input"]["requests"],
        600
    );
    assert!(folder.run("--since 2030-01-01 log").expect(2).err.contains("outside --since"));
    folder.write("local", "192.0.2.1 - - [01/Sep/2026:10:00:00] \"GET / HTTP/1.1\" 200 1\n");
    for zone in ["+02:00", "CET-1CEST,M3.5.0,M10.5.0/3"] {
        assert_eq!(
            folder.run(&format!("parse --timezone {zone} local")).expect(0).json()["time"],
            "2026-09-01T08:00:00Z"
        );
    }
    assert!(folder.run("local").out.contains("--timezone"));
}

#[test]
fn a_decoded_path_shows_no_variant_that_it_cannot() {
    let (folder, line) =
        (Folder::new(), |path| format!("2026-09-01T08:00:00Z GET \"{path}\" 200\n"));
    folder.write("log", ["/docs/index.html", "/docs/", "/a b", "/a%20b"].map(line).concat());
    let ran = folder.pipe(
        &[
            "--format",
            "json",
            "--log-format",
            "$time_iso8601 $request_method \"$uri\" $status",
            "log",
        ],
        "",
    );
    assert_eq!(
        (&ran.json()["variants"], &ran.json()["input"]["requests"]),
        (&json!([]), &json!(4))
    );
}

#[test]
fn padding_after_a_gzip_member_is_no_damage() {
    let (folder, text) = (Folder::new(), week());
    let (first, second) = text.split_at(text.len() / 2);
    folder.write("log.gz", [gzip(first), vec![0; 70_000], gzip(second), vec![0; 512]].concat());
    folder
        .write("log", &text)
        .write("junk.gz", [gzip(&text), b"\0\0junk at the end".into()].concat());
    assert_eq!(folder.findings("log.gz"), folder.findings("log"));
    assert!(folder.run("junk.gz").expect(3).err.contains("junk.gz"));
}

#[test]
fn a_long_zstd_window_is_refused_with_a_hint() {
    let mut encoder = zstd::Encoder::new(Vec::new(), 1).unwrap();
    encoder.window_log(30).unwrap();
    std::io::Write::write_all(&mut encoder, week().as_bytes()).unwrap();
    let ran = Folder::new().write("log.zst", encoder.finish().unwrap()).run("log.zst").expect(2);
    assert!(ran.err.contains("log.zst") && ran.err.contains("--long=31"), "{ran:#?}");
}

#[test]
fn a_json_array_is_read_however_it_is_laid_out() {
    let record = |at| json!({"timestamp": 1_788_249_600 + at, "httpRequest": {"requestUrl": "/a", "status": 200}});
    let (folder, records) = (Folder::new(), json!([record(0), record(1), record(2)]));
    let lines = format!("[\n{},\n{},\n{}\n]\n", record(0), record(1), record(2));
    for text in [format!("{records:#}"), records.to_string(), lines] {
        let file = &folder.write("log.json", text).run("--format json log.json").expect(0).json()["files"]
            [0];
        assert!(file["requests"] == 3 && file["skipped"]["malformed"].is_null(), "{file}");
    }
}

#[test]
fn a_file_that_does_not_fit_the_given_format_is_detected_in_a_folder() {
    let folder = Folder::new();
    folder.write("logs/old.log", week()).write("logs/new.log", "1788249600 200 /a\n");
    let ran = folder
        .pipe(&["--format", "json", "--log-format", "$msec $status $request_uri", "logs"], "");
    assert_eq!(ran.json()["input"]["requests"], week().lines().count() + 1);
    assert!(ran.err.contains("does not fit logs/old.log"), "{ran:#?}");
}

#[test]
fn a_file_of_another_site_is_not_called_empty() {
    let folder = Folder::new();
    folder.write("log", String::from_iter(week().lines().map(|line| format!("a.test {line}\n"))));
    for options in ["", "--state state"] {
        let ran = folder.run(&format!("--host b.test {options} log")).expect(2);
        assert!(ran.err.contains("--host") && !ran.err.contains("empty"), "{ran:#?}");
    }
}

#[test]
fn a_proxys_columns_give_the_site_and_the_client() {
    let line = |target: &str, tail: &str| {
        let hit = Hit {
            client: "10.0.0.2".into(),
            agent: crate::support::GOOGLEBOT.into(),
            ..Hit::new(0, target, 200)
        };
        format!("{} {tail}\n", hit.combined().trim_end())
    };
    let folder = Folder::new();
    let routed =
        |target, router| line(target, &format!("1 \"{router}\" \"http://10.0.0.3:80\" 4ms"));
    folder.write(
        "traefik",
        (routed("/about", "a@docker") + &routed("/about/", "b@docker")).repeat(5),
    );
    assert_eq!(folder.findings("traefik")["variants"], json!([]));
    folder.write("google.json", r#"{"prefixes": [{"ipv4Prefix": "192.0.2.0/27"}]}"#);
    folder
        .write("nginx", line("/", "\"192.0.2.1\"").repeat(5))
        .write("bare", line("/", "").repeat(5));
    assert_eq!(folder.findings("--crawler-ranges google.json nginx")["crawlers"][0]["verified"], 5);
    assert!(folder.run("--crawler-ranges google.json bare").out.contains("no crawler came from"));
}
