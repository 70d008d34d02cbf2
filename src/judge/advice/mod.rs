//! From findings to what should be done. The sentences about it are in `report::wording`.

pub mod map;
mod news;
mod plans;
mod rules;

use std::cmp::Reverse;

use hashbrown::HashSet;

pub use super::causes::is_large_waste;
pub use super::finding::{Cost, Finding, Kind, Trouble};
pub use super::fix::{Fix, Relaunch, What};
pub use super::gate::disallow;
pub use news::News;

use super::causes;
use crate::judge::symptoms::Symptoms;
use crate::redirects::rules::Rule;
use crate::url::normalize::Rules;
pub use plans::plans;

#[derive(Debug, Clone, Default)]
pub struct Advice {
    /// The best first.
    pub fixes: Vec<Fix>,
    /// Those that are active come first.
    pub rules: Vec<Rule>,
    /// The ids of all findings that have not been mended, however small.
    pub open: HashSet<String>,
}

impl Advice {
    /// The ids of the findings that some fix takes up.
    pub fn taken_up(&self) -> HashSet<&str> {
        self.fixes.iter().flat_map(Fix::findings).collect()
    }

    /// How many findings of this kind the fixes have.
    pub fn count(&self, kind: Kind) -> usize {
        HashSet::<&str>::from_iter(self.fixes.iter().flat_map(|fix| fix.findings_of(kind))).len()
    }

    /// `ignored` are the ids of fixes that the user has decided to live with.
    pub fn of(findings: &Symptoms, ignored: &[String], urls: &Rules) -> Advice {
        let open = findings.open();
        let ids = open.iter().map(|finding| finding.id.clone()).collect();
        let mut fixes = causes::explain(findings, open);
        fixes.retain(|fix| !ignored.contains(&fix.id));
        fixes.sort_by_cached_key(|fix| (fix.what.is_over(), Reverse(fix.stake()), fix.id.clone()));
        let rules = rules::of(findings, &fixes, urls);
        rules::tell_fixes(&rules, &mut fixes);
        for fix in fixes.iter_mut().filter(|_| findings.checks.is_some()) {
            fix.is_asked = true;
            for item in &mut fix.items {
                item.check = findings.check(&item.id, &item.url).cloned();
            }
        }
        Advice { rules, fixes, open: ids }
    }
}
