//! What the site itself has said about findings.

use std::collections::BTreeMap;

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

    pub fn get(&self, finding: &str, url: &str) -> Option<&Check> {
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

    /// How many URLs the site has answered for.
    pub fn answered(&self) -> usize {
        self.all.values().filter(|check| check.said != Said::Nothing).count()
    }

    /// Each URL that needs nothing more, with the id of its finding.
    pub fn fixed(&self) -> impl Iterator<Item = (&str, &str, &Check)> {
        let fixed = self.all.iter().filter(|(_, check)| check.said == Said::Fixed);
        fixed.map(|((url, finding), check)| (&**url, &**finding, check))
    }
}
