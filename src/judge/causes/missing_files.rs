//! Styles, scripts and pictures that the site's own pages load, and that are not found.

use super::dead_pages::shared_folder;
use super::links::relative_paths;
use super::{Case, Diagnosis};
use crate::judge::finding::{Finding, Trouble};
use crate::judge::fix::What;
use crate::judge::proof::builds::{code_stem, is_of_a_build};
use crate::judge::symptoms::NoticeKind;
use crate::judge::worth::Harm;

/// Tabs that were left open are closed within so many days.
const MIN_BUILD_DAYS: u64 = 5;

/// What is mended in one place.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Mending {
    RelativePaths,
    Code,
    Pictures,
}

pub fn find(case: &mut Case) {
    let is_missing = |finding: &Finding| {
        finding.trouble == Trouble::Notice(NoticeKind::MissingFile)
            && finding.cost.linked > 0
            && (!is_of_a_build(&finding.url) || finding.cost.demand.days >= MIN_BUILD_DAYS)
    };
    let is_relative = relative_paths(case.unexplained.iter().filter(|it| is_missing(it)));
    let mending = |finding: &Finding| match code_stem(&finding.url) {
        _ if !is_missing(finding) => None,
        _ if is_relative(finding) => Some(Mending::RelativePaths),
        Some(_) => Some(Mending::Code),
        None => Some(Mending::Pictures),
    };
    case.explain(mending, |mending, family| {
        let (folder, subject) = match mending {
            Mending::RelativePaths => (None, ""),
            Mending::Code => (Some(shared_folder(family)), "code"),
            Mending::Pictures => (Some(shared_folder(family)), "pictures"),
        };
        Diagnosis::new(What::MissingFiles { folder }, Harm::Flawed, subject)
    });
}
