use proptest::prelude::*;

use super::*;
use crate::url::normalize::Rules;

fn rule(row: &str) -> Rule {
    let mut cells = row.split(' ');
    let [from, to] = [(); 2].map(|()| cells.next().unwrap());
    let (to, status) = match to {
        "410" => ("", GONE),
        _ => (to, cells.next().map_or(PERMANENT, |status| status.parse().unwrap())),
    };
    match Pattern::is_meant_by(from) {
        true => Rule { status, ..Rule::of_pattern(from, to).unwrap() },
        false => Rule { status, ..Rule::exact(from, to, &Rules::default()) },
    }
}

fn arranged(rows: &[&str], matching: Matching) -> Vec<Rule> {
    let mut rules = Vec::from_iter(rows.iter().map(|row| rule(row)));
    arrange(&mut rules, matching, &Rules::default());
    rules
}

#[test]
fn the_narrowest_rule_answers() {
    let rows = ["/a/* /b/*", "/a/x/* /c/*", "/a/x/y /d?s=1#top", "/a/x/y?p=1 /e", "/%7Eu /~u"];
    let rules = arranged(&rows, Matching::default());
    let set = RuleSet::new(&rules, Matching::default());
    for (method, target, to) in [
        ("GET", "/a/z?q=1", Some("/b/z?q=1")),
        ("GET", "/a/x/z", Some("/c/z")),
        ("POST", "/a/x/z", None),
        ("GET", "//a/z", None),
        ("POST", "/a/x/y", None),
        ("GET", "/a//x/%79?q=1", Some("/d?s=1&q=1#top")),
        ("HEAD", "/a/x/y?gclid=1&p=1&utm_source=x", Some("/e?utm_source=x")),
        ("GET", "/%7eu", Some("/~u")),
        ("GET", "/~u", None),
    ] {
        assert_eq!(set.answer(method, "a.test", target).map(|it| it.to).as_deref(), to, "{target}");
    }
}

#[test]
fn a_chain_is_one_hop_and_no_more_permanent_than_any() {
    for (rows, end) in [
        (&["/a /b", "/b /c"][..], (301, "/c")),
        (&["/a /b", "/b /c 302", "/c /d"], (302, "/d")),
        (&["/a /x/b#top", "/x/* /y/*"], (301, "/y/b#top")),
        (&["/a /b", "/b 410"], (410, "")),
        (&["/a /b 302", "/b 410"], (302, "/b")),
    ] {
        let rules = arranged(rows, Matching::default());
        let first = rules.iter().find(|rule| rule.from == "/a").unwrap();
        assert_eq!((first.status, &*first.to), end, "{rows:?}");
    }
}

#[test]
fn every_kind_of_loop_is_held_back() {
    let plain = Matching::default();
    for (rows, matching, looping) in [
        (&["/in /a", "/a /b", "/b /a"][..], plain, 2),
        (&["/a /a?page=2"], plain, 1),
        (&["/* /blog/*"], plain, 1),
        (&["/* /*/*"], plain, 1),
        (&["/a/* /b/*", "/b/x /a/x"], plain, 2),
        (&["/a/:x/foo /b/:x/foo", "/b/bar/:y /a/bar/:y"], plain, 2),
        (&["/a/* /b/*", "/b/* /c/*", "/c/*.html /a/*.html"], plain, 3),
        (&["/old/* /*", "/*.html /*/"], plain, 0),
        (&["/a/ /a"], plain, 0),
        (&["/a/ /a"], Matching { ignores_slash: true, ..plain }, 1),
        (&["/%7Eu /~u"], Matching { decodes: true, ..plain }, 1),
        (&["/team /team.html"], Matching { drops_html: true, ..plain }, 1),
    ] {
        let held = arranged(rows, matching).iter().filter(|it| it.hold == Some(Hold::Loop)).count();
        assert_eq!(held, looping, "{rows:?}");
    }
}

#[test]
fn a_guess_gives_way_and_so_does_a_new_rule() {
    for other in [Rule { hold: Some(Hold::Unsure), ..rule("/b /a") }, rule("/b /a")] {
        let origin = if other.is_active() { Origin::File } else { Origin::Findings(Vec::new()) };
        let mut rules = vec![other, Rule { origin, ..rule("/a /b") }];
        arrange(&mut rules, Matching::default(), &Rules::default());
        let holds = Vec::from_iter(rules.iter().map(|rule| (&*rule.from, rule.hold)));
        assert_eq!(holds, [("/a", None), ("/b", Some(Hold::Loop))]);
    }
}

proptest! {
    #![proptest_config(crate::seeded::cases(300))]

    #[test]
    fn no_url_loops_once_the_rules_are_arranged(
        rows in prop::collection::vec(("(/[ab]){0,2}", "(/[ab]){0,2}", 0..5usize), 1..6),
    ) {
        let ends = [["/a", "/b"], ["/*", "/*"], ["/:n", "/:n"], ["/:n/b", "/a/:n"], ["/*.html", "/*"]];
        let row = |(from, to, end): &(String, String, usize)| {
            format!("{from}{} {to}{}", ends[*end][0], ends[*end][1])
        };
        let rows = Vec::from_iter(rows.iter().map(row));
        let rules = arranged(&Vec::from_iter(rows.iter().map(|it| &**it)), Matching::default());
        let set = RuleSet::new(&rules, Matching::default());
        let mut urls = vec![String::new()];
        for _ in 0..4 {
            urls = urls.iter().flat_map(|it| ["a", "b", "c", "a.html"].map(|last| format!("{it}/{last}"))).collect();
            for url in &urls {
                prop_assert!(!set.route(url).is_endless, "{url} by {rows:?}");
            }
        }
    }
}
