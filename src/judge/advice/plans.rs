//! The rules and notes that each site's file of redirects gets.

use hashbrown::{HashMap, HashSet};

use super::{Advice, Fix, What};
use crate::judge::symptoms::{DeadPage, Symptoms};
use crate::redirects::rules::{Hold, Matching, Origin, Rule, Source, arrange};
use crate::redirects::servers::Plan;
use crate::url::normalize::Rules;
use crate::words::{count, some_of};

/// One plan for each site that needs a rule, the largest first.
pub fn plans(advice: &Advice, findings: &Symptoms, urls: &Rules) -> Vec<(Option<String>, Plan)> {
    let mut plans: HashMap<&Option<String>, Plan> = HashMap::new();
    for rule in &advice.rules {
        plans.entry(&rule.site).or_default().rules.push(rule.clone());
    }
    for variant in findings.variants.iter().filter(|page| !page.decided && page.is_urgent()) {
        let note = format!("no rule for {}: {}", variant.preferred, variant.reason);
        plans.entry(&variant.site).or_default().notes.push(note);
    }
    let exact = advice.rules.iter().filter(|rule| rule.is_exact());
    let with_rule: HashSet<&str> = exact.map(Rule::finding).collect();
    let pages = findings.dead_pages().filter(|page| !with_rule.contains(&*page.id));
    let pages: HashMap<_, _> = pages.map(|page| (&page.id, page)).collect();
    for fix in &advice.fixes {
        if let What::Host { from, to } = &fix.what {
            let note = format!("{} serves the same pages as {to}", some_of(from, 3));
            plans.entry(&fix.site).or_default().notes.push(note);
        } else if fix.is_about_dead_pages() {
            plans.entry(&fix.site).or_default().rules.extend(open_pages(fix, &pages, urls));
        }
    }
    let mut plans = Vec::from_iter(plans.into_iter().map(|(site, plan)| (site.clone(), plan)));
    for (_, plan) in &mut plans {
        plan.notes.sort_unstable();
        arrange(&mut plan.rules, Matching::default(), urls);
    }
    plans.sort_by_cached_key(|(site, plan)| (std::cmp::Reverse(plan.rules.len()), site.clone()));
    plans
}

/// A rule with no target for each page of a fix that has none, with and without its slash.
fn open_pages(fix: &Fix, pages: &HashMap<&String, &DeadPage>, urls: &Rules) -> Vec<Rule> {
    let mut rules = Vec::new();
    for (item, page) in fix.items.iter().filter_map(|it| Some((it, pages.get(&it.id)?))) {
        let objection = item.rule_hold.map(|hold| format!("; {}", hold.in_words()));
        let reason = format!(
            "not found {}, and no page looks like its successor{}",
            count(item.hits, "time"),
            objection.unwrap_or_default()
        );
        let is_twin = |url: &&String| url.trim_end_matches('/') == item.url.trim_end_matches('/');
        let twin = page.spellings.iter().filter(is_twin).filter(|url| **url != item.url);
        rules.extend([&item.url].into_iter().chain(twin).map(|url| Rule {
            origin: Origin::Findings(vec![page.id.clone()]),
            reason: reason.clone(),
            hold: Some(Hold::NoTarget),
            ..Rule::new(url, "", Source::of(url, "/-", urls))
        }));
    }
    rules
}
