//! The library, as a program uses it.

use std::collections::HashSet;

use slugwatch::{AnalyzeOptions, ErrorKind, Normalizer, Policy, SlugOptions, analyze, slugify};

#[test]
fn the_forms_of_a_page_are_one_key() {
    let normalizer = Normalizer::default();
    let pages =
        HashSet::from(["/a", "/A/?utm_source=x", "/b"].map(|url| normalizer.normalize(url)));
    assert_eq!(pages.len(), 2);
}

#[test]
fn errors_have_a_kind() {
    let policy: Policy = toml::from_str("case-sensitive = ['/[']").unwrap();
    assert_eq!(Normalizer::new(policy.clone()).unwrap_err().kind(), ErrorKind::InvalidOption);
    assert_eq!(slugify("?", &SlugOptions::default()).unwrap_err().kind(), ErrorKind::NoSlug);
    let mut options = AnalyzeOptions::default();
    assert_eq!(analyze(["LICENSE-MIT"], &options).unwrap_err().kind(), ErrorKind::NoRequests);
    options.policy = policy;
    assert_eq!(analyze(["testdata/demo"], &options).unwrap_err().kind(), ErrorKind::InvalidOption);
}
