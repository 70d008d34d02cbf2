use proptest::prelude::*;

use super::*;

fn canon(policy: &Policy, url: &str) -> String {
    Normalizer::new(policy.clone()).unwrap().normalize(url).to_string()
}

#[test]
fn each_step_is_taken_and_named() {
    for (url, canonical, differs) in [
        ("/BOOKS/Dune?t=AbC", "/books/dune?t=AbC", "case"),
        ("/%C3%9Cber", "/%C3%BCber", "case"),
        ("/Images/Cover.JPG", "/Images/Cover.JPG", ""),
        ("/API/window.confirm", "/api/window.confirm", "case"),
        ("/books/dune/", "/books/dune", "trailing-slash"),
        ("/", "/", ""),
        ("/a?utm_source=x&id=4", "/a?id=4", "tracking-param"),
        ("/a?id=4&amp;UTM_medium=x", "/a?id=4", "tracking-param"),
        ("/a;jsessionid=9F", "/a", "session-id"),
        ("/a;v=1?PHPSESSID=1", "/a;v=1", "session-id"),
        ("/a?b=2&a=9&a=1", "/a?a=9&a=1&b=2", "param-order"),
        ("/a?page=1", "/a", "default-param"),
        ("/a?page=10", "/a?page=10", ""),
        ("/a?", "/a", "default-param"),
        ("/docs/index.html", "/docs", "index-file"),
        ("/Default.aspx", "/", "index-file"),
        ("/a//b/../c", "/a/c", "double-slash, dot-segment"),
        ("/a/%2e%2E/../c", "/c", "dot-segment, encoding"),
        ("/gemüse", "/gem%C3%BCse", "encoding"),
        ("/gem%c3%bcse", "/gem%C3%BCse", ""),
        ("/a%2fb", "/a%2Fb", ""),
        ("/100%zz", "/100%25zz", "encoding"),
        ("/cafe%CC%81", "/caf%C3%A9", "unicode-form"),
        ("/a#Top?x", "/a", ""),
        ("http://[1:2", "http://[1:2/", ""),
        ("/wiki.pl?SomePage", "/wiki.pl?SomePage", ""),
        ("HTTPS://WWW.Example.com.:443", "https://www.example.com/", ""),
        ("http://bücher.example:8080/A", "http://xn--bcher-kva.example:8080/a", "case"),
    ] {
        let result = Normalizer::default().normalize(url);
        assert_eq!((result.as_str(), &*result.differences.to_string()), (canonical, differs));
    }
}

#[test]
fn a_policy_changes_the_steps() {
    let rule = |glob: &str, drop: &[&str], only: Option<&[&str]>| PathRule {
        glob: glob.into(),
        drop_params: drop.iter().map(|name| name.to_string()).collect(),
        only_params: only.map(|names| names.iter().map(|name| name.to_string()).collect()),
    };
    let policy = Policy {
        trailing_slash: Some(TrailingSlash::Add),
        case_sensitive: vec!["/s/*".into()],
        keep_params: vec!["ref".into()],
        www: Some(Www::Remove),
        https: true,
        paths: vec![rule("/shop/*", &["sort"], None), rule("/list/*", &[], Some(&["id"]))],
        ..Policy::default()
    };
    for (url, canonical) in [
        ("/go1.2", "/go1.2/"),
        ("/a.html/", "/a.html"),
        ("/docs/index.php", "/docs/"),
        ("/s/AbC", "/s/AbC/"),
        ("/tree?ref=main", "/tree/?ref=main"),
        ("/Shop?sort=1&c=2", "/shop/?c=2"),
        ("/other?sort=1", "/other/?sort=1"),
        ("/list/a?x=1&id=2", "/list/a/?id=2"),
        ("http://www.example.com/a", "https://example.com/a/"),
    ] {
        assert_eq!(canon(&policy, url), canonical);
    }
    let bad = Policy { case_sensitive: vec!["/s/[".into()], ..Policy::default() };
    assert!(Normalizer::new(bad).unwrap_err().to_string().contains("/s/["));
}

#[test]
fn two_forms_are_compared_with_each_other_not_with_the_key() {
    for (one, other, differs) in [
        ("/Shop/Home.aspx/", "/Shop/Home.aspx", "trailing-slash"),
        ("/shop/", "/Shop/", "case"),
        ("/docs/index.html", "/docs/", "index-file"),
        ("/docs/index.html", "/docs", "index-file"),
        ("/a//", "/a/", "double-slash"),
        ("/A/?gclid=*", "/A/", "tracking-param"),
        ("/%C3%9C", "/%C3%BC", "case"),
        ("/%61/", "/a/", "encoding"),
    ] {
        assert_eq!(Rules::default().compare(one, other).to_string(), differs, "{one}");
    }
}

#[test]
fn masking_hides_only_the_values_of_dropped_parameters() {
    let mut out = Vec::new();
    assert!(Rules::default().mask(
        b"/a;jsessionid=9F/b;v=1?id=4&gclid=x=y&page=1",
        Masking::All,
        &mut out
    ));
    assert_eq!(out, b"/a;jsessionid=*/b;v=1?id=4&gclid=*&page=1");
    assert!(!Rules::default().mask(b"/a?id=4&", Masking::All, &mut out));
    assert_eq!(out, b"/a?id=4&");
}

fn awkward_url() -> impl Strategy<Value = Vec<u8>> {
    let pieces: Vec<&str> = "/ / / . .. %2e %2F % %25 %4 1 A a e ? & = ; # index.html INDEX.PHP .JPG \
        .html ;jsessionid=1 utm_x=1 page=1 \u{301} %CC%81 \u{212a} \u{37e} İ Σ %C3 %A9 sid= http:// \
        www. : @ ["
        .split(' ')
        .collect();
    let piece = prop_oneof![
        9 => prop::sample::select(pieces).prop_map(|piece| piece.as_bytes().to_vec()),
        1 => any::<u8>().prop_map(|byte| vec![byte]),
    ];
    prop::collection::vec(piece, 0..12).prop_map(|pieces| pieces.concat())
}

fn any_policy() -> impl Strategy<Value = Policy> {
    let slashes = vec![None, Some(TrailingSlash::Add), Some(TrailingSlash::Keep)];
    (prop::sample::select(slashes), any::<[bool; 6]>()).prop_map(|(trailing_slash, on)| Policy {
        trailing_slash,
        case: on[0].then_some(Case::Keep),
        merge_slashes: on[1],
        resolve_dots: on[2],
        fix_encoding: on[3],
        compose_unicode: on[4],
        sort_params: on[5],
        ..Policy::default()
    })
}

proptest! {
    #![proptest_config(crate::seeded::cases(5000))]

    #[test]
    fn normalizing_twice_changes_nothing(url in awkward_url(), policy in any_policy()) {
        for policy in [Policy::default(), policy] {
            let normalizer = Normalizer::new(policy).unwrap();
            let once = normalizer.normalize(&url);
            prop_assert_eq!(normalizer.normalize(once.as_str()).url, once.url);
        }
    }

    #[test]
    fn shortcuts_keep_the_page(url in awkward_url()) {
        let rules = Rules::default();
        let target = Address::parse(&url).target;
        let key = rules.run(&target, rules.steps).0;
        prop_assert_eq!(&rules.key(&target).0, &key);
        let mut masked = Vec::new();
        rules.mask(target.as_bytes(), Masking::SpareContent, &mut masked);
        prop_assert_eq!(&rules.key(str::from_utf8(&masked).unwrap()).0, &key);
    }
}
