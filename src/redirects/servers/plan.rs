//! The rules of one site, before any server is chosen.

use crate::redirects::rules::{Hold, Rule};
use crate::url::normalize::Rules;
use crate::url::normalize::parts::path_of;
use crate::words::some_of;

#[derive(Debug, Clone, Default)]
pub struct Plan {
    /// With those that are held back, and the dead pages that matter and have no target.
    pub rules: Vec<Rule>,
    /// What else has no rule, and why.
    pub notes: Vec<String>,
}

impl Plan {
    /// For a rule that is not even written as a comment, which somebody might turn on.
    pub fn note(rule: &Rule) -> String {
        let why = match rule.hold {
            Some(Hold::Skipped | Hold::NoTarget) if !rule.reason.is_empty() => rule.reason.clone(),
            _ => rule.objection().unwrap_or_default(),
        };
        match rule.hold == Some(Hold::NoTarget) || rule.to.is_empty() {
            true => format!("no rule for {}: {why}", rule.from),
            false => format!("no rule for {} -> {}: {why}", rule.from, rule.to),
        }
    }

    /// What a reviewer may have overlooked. `is_live` says whether an old URL still is.
    pub fn slips(&self, is_live: impl Fn(&str) -> bool, urls: &Rules) -> Vec<String> {
        let is_same_page = |rule: &Rule| urls.key(&rule.from).0 == urls.key(&rule.to).0;
        let which = |test: &dyn Fn(&Rule) -> bool, fault: &str| {
            let moves =
                self.rules.iter().filter(|it| it.is_active() && !is_same_page(it) && test(it));
            let urls = Vec::from_iter(moves.map(|rule| &*rule.from));
            (!urls.is_empty()).then(|| format!("{fault}: {}", some_of(&urls, 5)))
        };
        let slips = [
            which(
                &|rule| path_of(&rule.to) == "/" && !rule.to.contains('?'),
                "sent to the home page, which search engines take for a 404",
            ),
            which(
                &|rule| is_live(&rule.from),
                "still live in the logs, and would be redirected away",
            ),
        ];
        let held = self.rules.iter().filter(|it| it.pattern().is_some() && it.is_offered());
        let held =
            held.filter_map(|it| Some(format!("{} is held back: {}", it.from, it.objection()?)));
        slips.into_iter().flatten().chain(held).collect()
    }
}
