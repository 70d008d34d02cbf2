//! The normalizer, and all else that takes a URL from a stranger.
#![no_main]

use std::sync::LazyLock;

use slugwatch::internals::rules::{Rule, regex};
use slugwatch::internals::{mask, normalize};
use slugwatch::{LintOptions, SlugOptions};

static LINT: LazyLock<LintOptions> = LazyLock::new(LintOptions::default);
static RULES: LazyLock<normalize::Rules> = LazyLock::new(Default::default);

libfuzzer_sys::fuzz_target!(|url: &[u8]| {
    let once = LINT.normalizer.normalize(url);
    assert_eq!(LINT.normalizer.normalize(once.as_str()).as_str(), once.as_str());
    RULES.mask(url, slugwatch::internals::normalize::Masking::SpareContent, &mut Vec::new());
    let target = normalize::Address::parse(url).target;
    RULES.compare(&target, once.target());
    Rule::exact(&target, once.target(), &RULES);
    regex::translate(&target, once.target(), &RULES);
    let text = String::from_utf8_lossy(url);
    mask::secrets(&text);
    slugwatch::lint(&text, &LINT);
    let _ = slugwatch::slugify(&text, &SlugOptions::default());
});
