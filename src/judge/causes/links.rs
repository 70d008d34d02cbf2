//! Links that never led to a page: a script made them, or browsers take them as relative.

use hashbrown::HashMap;

use super::{Case, Diagnosis};
use crate::judge::finding::Finding;
use crate::judge::fix::What;
use crate::judge::worth::Harm;
use crate::url::normalize::parts::path_of;

/// What tells a host from a file in a path.
const HOST_ENDINGS: [&str; 5] = [".com", ".org", ".net", ".gov", ".edu"];

pub fn find(case: &mut Case) {
    let is_scrap = |it: &Finding| it.loss().filter(|loss| loss.is_scrap).map(drop);
    case.explain(is_scrap, |(), _| Diagnosis::new(What::ScriptLinks, Harm::Lost, ""));
    let is_bad_link = |it: &Finding| it.loss().is_some_and(|loss| !loss.has_worked);
    let lacks_scheme =
        |it: &Finding| (is_bad_link(it) && has_host(&it.url) && it.cost.linked > 0).then_some(());
    case.explain(lacks_scheme, |(), _| Diagnosis::new(What::LinksWithoutScheme, Harm::Lost, ""));
    let relative = relative_paths(case.unexplained.iter().filter(|it| is_bad_link(it)));
    let is_relative = |it: &Finding| (is_bad_link(it) && relative(it)).then_some(());
    case.explain(is_relative, |(), _| Diagnosis::new(What::RelativeLinks, Harm::Lost, ""));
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
