//! What the site itself has said about findings, and what that changes.

use std::collections::BTreeMap;

use super::list::Findings;
use super::successors::Confidence;
use super::variants::Verdict;
use crate::model::Time;
use crate::redirects::rules::Hold;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Said {
    /// It was not reached, or not asked.
    Nothing,
    Fixed,
    /// It is fixed by the very redirect that the logs call for.
    Installed,
    /// The fault is still there, and the site cannot tell whether the rule for it is right.
    StillSo,
    /// The fault is still there, and the rule's target is the page for it.
    Confirms,
    Objects(Hold),
}

/// What the answers are for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    List,
    /// A file of rules has to keep those that are at work.
    Rules,
}

#[derive(Debug, Clone)]
pub struct Check {
    pub time: Time,
    pub said: Said,
    pub detail: String,
}

#[derive(Debug, Clone)]
pub struct Checks {
    /// When the asking began.
    pub time: Time,
    /// By URL, and the id of its finding.
    all: BTreeMap<(String, String), Check>,
    purpose: Purpose,
}

impl Checks {
    pub fn new(time: Time, purpose: Purpose) -> Checks {
        Checks { time, purpose, all: BTreeMap::new() }
    }

    /// One URL can be wrong on several hosts, and is fixed only if it is on all.
    pub fn add(&mut self, finding: &str, url: &str, mut check: Check) {
        if check.said == Said::Installed {
            check.said = if self.purpose == Purpose::Rules { Said::Confirms } else { Said::Fixed };
        }
        let known = self.all.entry((url.to_owned(), finding.to_owned())).or_insert(check.clone());
        if matches!(known.said, Said::Fixed | Said::Nothing) && check.said != Said::Fixed {
            *known = check;
        }
    }

    fn get(&self, finding: &str, url: &str) -> Option<&Check> {
        self.all.get(&(url.to_owned(), finding.to_owned()))
    }

    /// If the first `sample` of these findings and URLs are fixed, the rest are taken to be.
    pub fn generalize<'a>(
        &mut self,
        mut all: impl Iterator<Item = (&'a str, &'a str)>,
        sample: usize,
    ) {
        let said = |(finding, url)| self.get(finding, url).map(|check| check.said);
        if all.by_ref().take(sample).all(|it| said(it) == Some(Said::Fixed)) {
            let detail = format!("not asked, but the {sample} busiest like it are fixed");
            let check = Check { time: self.time, said: Said::Fixed, detail };
            all.for_each(|(finding, url)| self.add(finding, url, check.clone()));
        }
    }

    /// Each URL that needs nothing more, with the id of its finding.
    pub fn fixed(&self) -> impl Iterator<Item = (&str, &str, &Check)> {
        let fixed = self.all.iter().filter(|(_, check)| check.said == Said::Fixed);
        fixed.map(|((url, finding), check)| (&**url, &**finding, check))
    }
}

impl Findings {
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
