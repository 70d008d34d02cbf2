//! What the targets in `fuzz/` run. None of it may panic, whatever the input.

use std::sync::LazyLock;

use crate::model::{Request, Skip};
use crate::read::format::{self, Format, LineReader, Sink, Survey};
use crate::redirects::rules::{Rule, regex};
use crate::report::json::Parsed;
use crate::url::mask;
use crate::url::normalize::{Address, Masking, Rules};
use crate::{LintOptions, SlugOptions};

struct Count(usize);

impl Sink for Count {
    fn request(&mut self, request: &Request) -> Result<(), Skip> {
        Parsed::of(request);
        self.0 += 1;
        Ok(())
    }

    fn skipped(&mut self, _: Skip, _: u64, line: &[u8]) {
        mask::sample(&String::from_utf8_lossy(line));
        self.0 += 1;
    }
}

/// Every line has to be counted or skipped. With no format string, the layout is detected.
pub fn lines(log: &[u8], format_string: Option<&str>) {
    let Ok(format) = &Format::new(format_string, None) else { return };
    let (mut context, mut count) = (Survey::of(log, format).context, Count(0));
    context.clone().follow_all(log);
    LineReader::new(format).read(log, &mut context, &mut count);
    assert_eq!(count.0, format::lines(log).count());
}

/// The normalizer, and all else that takes a URL from a stranger.
pub fn url(url: &[u8]) {
    static LINT: LazyLock<LintOptions> = LazyLock::new(LintOptions::default);
    static RULES: LazyLock<Rules> = LazyLock::new(Rules::default);
    let once = LINT.normalizer.normalize(url);
    assert_eq!(LINT.normalizer.normalize(once.as_str()).as_str(), once.as_str());
    RULES.mask(url, Masking::SpareContent, &mut Vec::new());
    let target = Address::parse(url).target;
    RULES.compare(&target, once.target());
    Rule::exact(&target, once.target(), &RULES);
    regex::translate(&target, once.target(), &RULES);
    let text = String::from_utf8_lossy(url);
    mask::secrets(&text);
    crate::lint(&text, &LINT);
    let _ = crate::slugify(&text, &SlugOptions::default());
}

#[test]
fn the_targets_take_what_strangers_send() {
    for text in [&b"\xff\0 \"GET /%%?a=%e2 HTTP/1.1\" 200\n"[..], b"//..;/\xc3", b""] {
        url(text);
        lines(text, None);
        lines(text, Some("$remote_addr \"$request\" $status"));
    }
}
