//! Links that never led to a page: a script made them, or browsers take them as relative.

use hashbrown::HashMap;

use super::{Case, Diagnosis};
use crate::judge::finding::Finding;
use crate::judge::fix::Wording;
use crate::judge::worth::Harm;
use crate::url::normalize::parts::path_of;
use crate::words::count;

/// What tells a host from a file in a path.
const HOST_ENDINGS: [&str; 5] = [".com", ".org", ".net", ".gov", ".edu"];

const SCRIPT_LINKS: Wording = Wording {
    kind: "script-links",
    is_failure: true,
    is_one_accident: false,
    summary: |fix, _| format!("A script makes URLs such as {}", fix.items[0].url),
    advice: |_, _| {
        "Mend the script that builds the URL from a missing value. Do not redirect it.".into()
    },
};

const WITHOUT_SCHEME: Wording = Wording {
    kind: "links-without-scheme",
    is_failure: true,
    is_one_accident: false,
    summary: |fix, _| {
        format!("Links that lack their https:// lead to {} here", count(fix.items.len(), "URL"))
    },
    advice: |_, _| "Start these links with https:// in the pages that have them.".into(),
};

const RELATIVE_LINKS: Wording = Wording {
    kind: "relative-links",
    is_failure: true,
    is_one_accident: true,
    summary: |fix, _| {
        format!("Relative links lead to {} that were never pages", count(fix.items.len(), "URL"))
    },
    advice: |_, _| "Start these paths with a slash in the template.".into(),
};

pub fn find(case: &mut Case) {
    let is_scrap = |it: &Finding| it.loss().filter(|loss| loss.is_scrap).map(drop);
    case.explain(is_scrap, |(), _| Diagnosis::worded(&SCRIPT_LINKS, Harm::Lost, ""));
    let is_bad_link = |it: &Finding| it.loss().is_some_and(|loss| !loss.has_worked);
    let lacks_scheme =
        |it: &Finding| (is_bad_link(it) && has_host(&it.url) && it.cost.linked > 0).then_some(());
    case.explain(lacks_scheme, |(), _| Diagnosis::worded(&WITHOUT_SCHEME, Harm::Lost, ""));
    let relative = relative_paths(case.unexplained.iter().filter(|it| is_bad_link(it)));
    let is_relative = |it: &Finding| (is_bad_link(it) && relative(it)).then_some(());
    case.explain(is_relative, |(), _| Diagnosis::worded(&RELATIVE_LINKS, Harm::Lost, ""));
}

fn has_host(url: &str) -> bool {
    let is_host = |segment: &str| {
        segment.starts_with("www.") || HOST_ENDINGS.iter().any(|ending| segment.ends_with(ending))
    };
    path_of(url).split('/').any(is_host)
}

/// The first folder of a URL, and the rest of it.
fn split_first(url: &str) -> (&str, &str) {
    url.split_at(url[1..].find('/').map_or(1, |at| at + 2))
}

/// A test for those of `findings` that a relative path makes: the same rest is missed in several
/// folders, and only pages of its own folder lead to each.
pub fn relative_paths<'a>(
    findings: impl Iterator<Item = &'a Finding>,
) -> Box<dyn Fn(&Finding) -> bool> {
    let mut folders: HashMap<String, usize> = HashMap::new();
    findings.for_each(|it| *folders.entry_ref(split_first(&it.url).1).or_default() += 1);
    folders.retain(|_, count| *count > 1);
    Box::new(move |finding| {
        let ((folder, rest), pages) = (split_first(&finding.url), finding.cost.linked_from.named());
        let is_linked_from_inside =
            !pages.is_empty() && pages.iter().all(|page| page.starts_with(folder));
        folder != "/" && folders.contains_key(rest) && is_linked_from_inside
    })
}
