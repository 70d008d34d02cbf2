//! What `--new-only` tells, and when.

use crate::support::site::history;
use crate::support::visits::{Scenario, Site};
use crate::support::{DAY, Folder, HOUR, Hit, combined, gzip};

const NIGHTLY: &str = "--new-only --state state.db logs";

#[test]
fn each_finding_is_told_once_and_again_if_it_returns_or_gets_worse() {
    let folder = Folder::new();
    folder.write("logs/access.log", "");
    let night = |day: i64, status: u16, hits: i64| {
        folder.append(
            "logs/access.log",
            (0..hits)
                .map(|at| Hit::new(day * DAY + at, "/page", status).combined())
                .collect::<String>(),
        );
        let ran = folder.run("--new-only --fail-on broken --state state.db logs");
        assert_eq!((ran.status, &*ran.err), (i32::from(ran.out.contains("/page")), ""));
        assert_eq!(ran.out.is_empty(), ran.status == 0);
        ran.status == 1
    };
    let nights =
        [(200, 9000), (404, 5), (404, 0), (404, 9), (404, 200), (404, 200), (200, 50), (404, 50)];
    let told: Vec<bool> =
        (0..).zip(nights).map(|(day, (status, hits))| night(day, status, hits)).collect();
    assert_eq!(told, [false, true, false, false, true, false, false, true]);
}

#[test]
fn a_successor_that_turns_up_later_is_told_once() {
    let folder = Folder::new();
    let night = |day: i64, hits: &[(&'static str, u16)]| {
        let hour = |hour: i64| {
            hits.iter().map(move |&(url, status)| Hit::new(day * DAY + hour * 3600, url, status))
        };
        folder.write(&format!("logs/{day}"), combined(&Vec::from_iter((0..6).flat_map(hour))));
        folder.run("--new-only --state state.db logs").expect(0).out
    };
    let (old, new) = ("/my_first_post", "/my-first-post");
    assert_eq!(night(0, &[(old, 200)]), "");
    assert!(night(1, &[(old, 404)]).contains("/my_first_post broke"));
    assert!(night(2, &[(new, 200)]).contains(new));
    assert_eq!(night(3, &[(old, 404), (new, 200)]), "");
}

#[test]
#[cfg(target_os = "linux")]
fn a_finding_that_could_not_be_written_is_not_told() {
    let folder = Folder::new();
    folder.write("logs/a", combined(&history(1, 6, 200)));
    let mut command = folder.command(&["--new-only", "--state", "state.db", "logs"]);
    assert_eq!(
        command.stdout(std::fs::File::create("/dev/full").unwrap()).output().unwrap().status.code(),
        Some(2)
    );
    folder.run("--new-only --state state.db -o nowhere/report.html logs").expect(2);
    assert!(folder.run("--new-only --state state.db logs").out.contains("/blog/url-tips"));
    assert_eq!(
        folder.run("--new-only --format json -o report.json --state state.db logs").expect(0).out,
        ""
    );
    assert!(folder.read("report.json").contains("/blog/url-tips"));
}

/// The mail of each of these nights that has one. Only the lines since the last run are on disk.
fn mails(
    nights: impl Iterator<Item = i64>,
    mut hits_of: impl FnMut(i64) -> Vec<Hit>,
) -> Vec<(i64, String)> {
    let (folder, mut next) = (Folder::new(), 0);
    let night = |day| {
        let log: String = (next..=day).map(|day| combined(&hits_of(day))).collect();
        next = day + 1;
        let ran = folder.write(&format!("logs/{day}"), log).run(NIGHTLY).expect(0);
        std::fs::remove_file(folder.path(&format!("logs/{day}"))).unwrap();
        Some((day, ran.out + &ran.err)).filter(|(_, mail)| !mail.is_empty())
    };
    nights.filter_map(night).collect()
}

#[test]
fn a_healthy_shop_gets_one_mail_a_year_for_its_one_rename() {
    let shop = Scenario {
        shop: true,
        pictures: true,
        days: 366,
        pages: 8,
        visits_a_day: 60,
        ..Scenario::default()
    };
    let mut site = Site::new(Scenario { edited: 1, move_day: 200, redirect_day: 206, ..shop });
    let (old, new) = (site.pages[0].path.clone(), site.pages[0].new_path.clone().unwrap());
    // Every night would take an unoptimized build several minutes.
    let nights = (0..366).filter(|day| day % 10 == 5 || (198..210).contains(day));
    let mails = mails(nights, |day| site.day(day));
    assert!(mails.len() == 1 && (200..206).contains(&mails[0].0), "{mails:#?}");
    assert!(mails[0].1.contains(&old) && mails[0].1.contains(&new), "{mails:#?}");
}

#[test]
fn what_broke_is_told_at_once_and_housekeeping_once_a_week() {
    let mails = mails(0..12, |day| {
        let mut hits = Vec::new();
        for time in (0..DAY).step_by(300).map(|time| day * DAY + time) {
            let is_down = (4 * DAY + 12 * HOUR..4 * DAY + 14 * HOUR).contains(&time);
            let urls = [("/books/", 0, 1), ("/Books/", 1, 9), ("/books/index.html", 2, 9)];
            let urls = urls
                .into_iter()
                .filter(|&(_, from, one_in)| day >= from && time / 300 % one_in == 0);
            hits.extend(urls.map(|(url, ..)| Hit {
                referrer: "https://www.google.com/".into(),
                ..Hit::new(time, url, if is_down { 502 } else { 200 })
            }));
            let other = format!("/Page-{}", time / 300 % 3);
            let other = if day >= 3 && time / 300 % 9 == 0 { other + "/" } else { other };
            hits.push(Hit {
                referrer: "https://www.google.com/".into(),
                ..Hit::new(time, &other, if is_down { 502 } else { 200 })
            });
        }
        hits
    });
    let subjects =
        Vec::from_iter(mails.iter().map(|(day, mail)| (*day, mail.lines().next().unwrap())));
    assert_eq!(subjects.iter().map(|it| it.0).collect::<Vec<_>>(), [1, 4, 8], "{subjects:#?}");
    assert_eq!(
        subjects[1].1,
        "Broken: The site answered 502 from 5 Sep 2026 12:00 to 5 Sep 2026 13:55 UTC"
    );
    assert!(subjects[2].1.starts_with("Housekeeping"), "{subjects:#?}");
}

#[test]
fn a_mail_has_a_limit_and_says_what_it_left_out() {
    let page = |at: i64| format!("/s{}/{at}{}", at / 10, "-long".repeat(400));
    let visits = |day: i64| {
        (0..900).map(move |at| Hit {
            referrer: "https://www.google.com/".into(),
            ..Hit::new(day * DAY + at * 90, &page(at / 3), [200, 404][day as usize])
        })
    };
    let mails =
        mails(0..2, |day| visits(day).chain([Hit::new(day * DAY + 86_000, "/", 200)]).collect());
    assert!(mails.len() == 1 && mails[0].1.len() < 30_000, "{}", mails[0].1.len());
    assert!(mails[0].1.contains("20 more things"), "{}", mails[0].1);
}

#[test]
fn a_damaged_file_is_reported_once_whatever_its_name() {
    let folder = Folder::new();
    let packed = gzip(combined(&Vec::from_iter((0..3000).map(|at| Hit::new(at * 60, "/", 200)))));
    let first = folder.write("logs/log.1.gz", &packed[..packed.len() / 2]).run(NIGHTLY).expect(3);
    folder.shell("mv logs/log.1.gz logs/log.2.gz");
    let second = folder.run(NIGHTLY).expect(0);
    assert!(
        first.err.contains("log.1.gz") && second.err.is_empty() && second.out.is_empty(),
        "{second:?}"
    );
    folder.run("--state state.db logs").expect(3);
}
