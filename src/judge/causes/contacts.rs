//! Links to a mail address or a phone number that lack their `mailto:` or `tel:`. Browsers take
//! them for paths, so whoever wants to get in touch lands on a 404.

use super::{Case, Diagnosis};
use crate::judge::finding::Finding;
use crate::judge::fix::Wording;
use crate::judge::worth::Harm;
use crate::url::normalize::escapes::readable;
use crate::url::normalize::parts::path_of;
use crate::words::count;

/// With its country's code, a phone number has at least this many digits.
const MIN_DIGITS: usize = 8;

const WORDING: Wording = Wording {
    kind: "contact-links",
    is_failure: true,
    is_one_accident: true,
    summary: |fix, scheme| {
        format!("Links that lack their {scheme} lead to {} here", count(fix.items.len(), "URL"))
    },
    advice: |_, scheme| format!("Start these links with {scheme} in the pages that have them."),
};

pub fn find(case: &mut Case) {
    let lacks = |finding: &Finding| {
        let is_bad_link = finding.cost.linked > 0 && !finding.loss()?.has_worked;
        scheme_for(&readable(path_of(&finding.url).rsplit('/').next()?)).filter(|_| is_bad_link)
    };
    case.explain(lacks, |scheme, _| Diagnosis::worded(&WORDING, Harm::Lost, scheme));
}

fn scheme_for(segment: &str) -> Option<&'static str> {
    let is_host = |host: &str| host.starts_with(char::is_alphabetic) && host.contains('.');
    let is_number = |number: &str| {
        number.chars().all(|c| c.is_ascii_digit() || " -()".contains(c))
            && number.chars().filter(char::is_ascii_digit).count() >= MIN_DIGITS
    };
    match segment.split_once('@') {
        Some((name, host)) => (!name.is_empty() && is_host(host)).then_some("mailto:"),
        None => segment.strip_prefix('+').is_some_and(is_number).then_some("tel:"),
    }
}

#[test]
fn an_address_and_a_number_are_told_from_a_handle_a_picture_and_an_id() {
    assert_eq!(scheme_for("sales@example.com"), Some("mailto:"));
    assert_eq!(scheme_for("+44 20 7946 0000"), Some("tel:"));
    assert_eq!(["@ann.b", "logo@2x.png", "4420794600", "+1"].map(scheme_for), [None; 4]);
}
