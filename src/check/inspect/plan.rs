//! Holds rules against the logs: a table's before they are written, and any pattern's dead pages.

use super::inventory::are_live;
use crate::error::Result;
use crate::judge::proof::enough::DEPLOY;
use crate::judge::proof::fate::{self, Fate};
use crate::judge::proof::history::State;
use crate::judge::proof::{Options, Scope};
use crate::judge::symptoms::{Symptoms, hold_pattern};
use crate::model::Seconds;
use crate::redirects::rules::{GONE, Hold, Matching, Rule, RuleSet};
use crate::store::tally::Tally;
use crate::url::normalize::parts::path_of;

/// Holds back a table's rules whose target was never seen live, and its patterns that would take
/// a URL in use.
pub fn check_table(rules: &mut [Rule], scope: &Scope) -> Result<()> {
    let set = RuleSet::new(rules, Matching::default());
    let ends = Vec::from_iter(rules.iter().map(|it| it.is_exact().then(|| set.end_of(it))));
    let targets = Vec::from_iter(ends.iter().flatten().map(|(_, to)| &**to));
    let live = are_live(&targets, scope)?;
    for (rule, end) in rules.iter_mut().zip(&ends) {
        if end.as_ref().is_some_and(|(status, to)| *status != GONE && !live.contains(&**to)) {
            rule.hold_back(Hold::TargetUnseen, None);
        }
    }
    if rules.iter().all(Rule::is_exact) {
        return Ok(());
    }
    let all = rules.to_vec();
    let set = RuleSet::new(&all, Matching::default());
    let places = Vec::from_iter((0..all.len()).filter(|&at| all[at].pattern().is_some()));
    // An exact row, or a narrower pattern, is the owner's word on a URL.
    let takes = |at: usize, url: &str| set.get(url).is_some_and(|it| it.rule == places[at]);
    let patterns = Vec::from_iter(places.iter().map(|&at| &all[at]));
    for (at, mut fates) in
        fate::under(&patterns, scope, |at, url, _| takes(at, url))?.into_iter().enumerate()
    {
        let since = moved_at(&fates);
        fates.retain(|(fate, _)| matches!(fate, Fate::InUse { last, .. } if *last > since));
        // A page that is also served at its new URL is doubled, which is what the row is for.
        let image = |url: &str| set.get(url).map(|it| it.to).unwrap_or_default();
        let images = Vec::from_iter(fates.iter().map(|(_, url)| image(url)));
        let doubled = are_live(&Vec::from_iter(images.iter().map(|it| &**it)), scope)?;
        fates.retain(|(_, url)| !doubled.contains(&*image(url)));
        hold_pattern(&mut rules[places[at]], fates, since, |path| !takes(at, path), scope);
    }
    Ok(())
}

/// When half of the pages that have left had done so. One that went long before is no move.
fn moved_at(fates: &[(Fate, String)]) -> Seconds {
    let times = fates.iter().filter_map(|(fate, _)| match fate {
        Fate::Left { since } => Some(*since),
        Fate::InUse { .. } => None,
    });
    let times = Vec::from_iter(times);
    times.get(times.len().saturating_sub(1) / 2).map_or(Seconds::MIN, |time| time + DEPLOY)
}

/// The dead pages that a pattern would send to a URL that was never seen live, and that URL.
pub fn sent_to_no_page(
    rules: &[Rule],
    findings: &Symptoms,
    tally: &Tally,
    options: &Options,
) -> Result<Vec<[String; 2]>> {
    let set = RuleSet::new(rules, Matching::default());
    let open = findings.broken.iter().filter(|it| it.state == State::Open).map(|it| &it.page);
    let sent = open.chain(findings.missing.iter().map(|it| &it.page)).filter_map(|page| {
        let reply = set.get(&page.path).filter(|it| it.status != GONE)?;
        let rule = &rules[reply.rule];
        let is_of_site = rule.site.is_none() || rule.site == page.site;
        (!rule.is_exact() && is_of_site).then(|| [page.path.clone(), reply.to])
    });
    let sent = Vec::from_iter(sent);
    if sent.is_empty() {
        return Ok(sent);
    }
    // The server itself adds the slash of a folder.
    let slashed = Vec::from_iter(sent.iter().map(|[_, to]| format!("{}/", path_of(to))));
    let targets = Vec::from_iter(sent.iter().map(|it| &it[1]).chain(&slashed).map(|it| &**it));
    let live = are_live(&targets, &Scope::read(tally, options)?)?;
    let is_lost = |(it, slashed): &(&[String; 2], &String)| {
        !live.contains(&*it[1]) && !live.contains(&***slashed)
    };
    Ok(sent.iter().zip(&slashed).filter(is_lost).map(|it| it.0.clone()).collect())
}
