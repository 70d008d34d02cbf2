//! What a hack leaves behind: many URLs that never were pages, which only search crawlers know.
//!
//! Such URLs have a code in common, by which the hack knew its own.

use hashbrown::{HashMap, HashSet};

use super::{Case, Diagnosis};
use crate::judge::finding::Finding;
use crate::judge::fix::Wording;
use crate::judge::worth::Harm;
use crate::url::normalize::parts::path_of;
use crate::words::count;

/// Fewer URLs may share a model number.
const MIN_URLS: usize = 50;
const MIN_CODE: usize = 5;

const SPAM: Wording = Wording {
    kind: "spam",
    is_failure: false,
    is_one_accident: false,
    summary: |fix, code| {
        let urls = count(fix.items.len(), "URL");
        format!("Search crawlers ask for {urls} with \"{code}\" in them, as after a hack")
    },
    advice: |_, code| {
        format!(
            "If no page of yours has \"{code}\" in its URL, answer 410 for all that do, with one \
             rule. Check that the site is clean. Do not redirect them."
        )
    },
};

pub fn find(case: &mut Case) {
    let mut counts: HashMap<String, usize> = HashMap::new();
    for code in case.unexplained.iter().flat_map(codes) {
        *counts.entry_ref(code).or_default() += 1;
    }
    counts.retain(|_, urls| *urls >= MIN_URLS);
    let commonest = |finding: &Finding| {
        let shared = codes(finding).into_iter().filter_map(|code| Some((counts.get(code)?, code)));
        shared.max().map(|(_, code)| code.to_owned())
    };
    case.explain(commonest, |code, family| {
        Diagnosis::worded(&SPAM, Harm::Lost, code).filter(|_| family.len() >= MIN_URLS)
    });
}

/// The words of letters and digits in the last segment of a URL that may be spam.
fn codes(finding: &Finding) -> HashSet<&str> {
    let may_be_spam = finding.loss().is_some_and(|loss| !loss.has_worked)
        && finding.target.is_none()
        && finding.cost.linked == 0;
    let slug = may_be_spam
        .then(|| path_of(&finding.url).trim_end_matches('/').rsplit('/').next())
        .flatten();
    let words = slug.into_iter().flat_map(|slug| slug.split(['-', '_', '.']));
    let is_code = |word: &&str| {
        word.len() >= MIN_CODE
            && word.bytes().all(|byte| byte.is_ascii_alphanumeric())
            && word.bytes().any(|byte| byte.is_ascii_digit())
            && word.bytes().any(|byte| byte.is_ascii_alphabetic())
    };
    words.filter(is_code).collect()
}
