//! From findings to what should be done. The sentences about it are in `report::wording`.

mod addresses;
mod alarm;
mod dead;
mod fix;
mod forms;
mod gate;
pub mod map;
mod news;
mod notices;
mod relative;
mod rules;

use std::cmp::Reverse;

use hashbrown::HashSet;

pub use alarm::{Kind, Weight};
pub use fix::{Cost, Fix, Item, What};
pub use gate::disallow;
pub use news::News;
pub use notices::is_large_waste;

use crate::judge::symptoms::Findings;
use crate::normalize::Rules;
use crate::rules::Rule;

#[derive(Debug, Clone, Default)]
pub struct Advice {
    /// The best first.
    pub fixes: Vec<Fix>,
    /// Those that are active come first.
    pub rules: Vec<Rule>,
}

impl Advice {
    /// The ids of the findings that some fix takes up.
    pub fn taken_up(&self) -> HashSet<&str> {
        self.fixes.iter().flat_map(|fix| &fix.findings).map(|id| &**id).collect()
    }

    /// `ignored` are the ids of fixes that the user has decided to live with.
    pub fn of(findings: &Findings, ignored: &[String], urls: &Rules) -> Advice {
        let mut fixes = notices::of_outages(findings);
        // While nothing works, nothing else can be judged or mended.
        let down = fixes.iter().filter(|fix| matches!(fix.what, What::SiteDown { .. }));
        let down = Vec::from_iter(down.map(|fix| fix.site.clone()));
        let others = [
            dead::fixes(findings),
            forms::fixes(findings),
            forms::of_twins(findings),
            notices::fixes(findings),
        ];
        let mut others = others.concat();
        addresses::join(&mut others, findings);
        fixes.extend(others.into_iter().filter(|fix| !down.contains(&fix.site)));
        fixes.retain(|fix| !ignored.contains(&fix.id));
        fixes.sort_by_cached_key(|fix| (fix.what.is_over(), Reverse(fix.stake()), fix.id.clone()));
        let rules = rules::of(findings, &fixes, urls);
        rules::tell_fixes(&rules, &mut fixes);
        for fix in fixes.iter_mut().filter(|_| findings.checks.is_some()) {
            fix.is_asked = true;
            for item in &mut fix.items {
                item.check = findings.check(&item.finding, &item.url).cloned();
            }
        }
        Advice { rules, fixes }
    }
}
