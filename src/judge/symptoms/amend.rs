//! What the site's own answers change in the findings of the logs.

use super::checks::{Check, Checks, Said};
use super::list::Symptoms;
use super::successors::Confidence;
use super::variants::Verdict;
use crate::redirects::rules::Hold;

impl Symptoms {
    pub fn check(&self, finding: &str, url: &str) -> Option<&Check> {
        self.checks.as_ref()?.get(finding, url)
    }

    /// Takes out what is fixed, and lets the site confirm or refute each successor.
    pub fn amend(&mut self, checks: Checks) {
        let said = |finding: &str, url: &str| checks.get(finding, url).map(|check| check.said);
        let broken = self.broken.iter_mut().map(|broken| &mut broken.page);
        for page in broken.chain(self.missing.iter_mut().map(|missing| &mut missing.page)) {
            match (said(&page.id, &page.path), &mut page.successor) {
                (Some(Said::Confirms), Some(new)) => {
                    if new.confidence != Confidence::High {
                        new.evidence.push("the site bears it out".into());
                    }
                    (new.confidence, new.is_live) = (Confidence::High, true);
                }
                (Some(Said::Objects(Hold::TargetDead | Hold::TargetIsNoPage)), Some(new)) => {
                    new.confidence = Confidence::Low
                }
                _ => {}
            }
        }
        for variant in &mut self.variants {
            for form in &mut variant.forms[1..] {
                match said(&variant.id, &form.url) {
                    Some(Said::Fixed) => form.urgent = false,
                    Some(Said::Objects(Hold::OtherContent)) => {
                        (form.urgent, form.verdict) = (false, Verdict::Lookalike)
                    }
                    _ => {}
                }
            }
        }
        let is_other = |id, url| said(id, url) == Some(Said::Objects(Hold::OtherContent));
        let twins = std::mem::take(&mut self.twins);
        self.twins = twins.iter().filter(|twin| !is_other(&twin.id, &twin.url)).cloned().collect();
        let variants: hashbrown::HashSet<_> = self.variants.iter().map(|it| &*it.id).collect();
        let fixed = checks.fixed().map(|(_, finding, _)| finding);
        let fixed = Vec::from_iter(fixed.filter(|id| !variants.contains(id)).map(String::from));
        drop(variants);
        self.ignore(&fixed);
        // It works out the moves again.
        self.retain(|_| true);
        self.checks = Some(checks);
    }
}
