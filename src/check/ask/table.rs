//! Asks about the owner's own lists and tables.

use hashbrown::HashSet;

use super::end::Fate;
use super::manners::Author;
use super::site::{LiveSite, Visit};
use crate::judge::advice::map::Map;
use crate::lists::Listed;
use crate::redirects::rules::{GONE, Hold, Matching, Pattern, Rule, RuleSet};
use crate::url::normalize::Address;

fn target(url: &str) -> String {
    Address::parse(url.as_bytes()).target
}

/// Asks the new site for each old URL. Those that it serves join its list of pages, and those that
/// it lacks leave it, since a sitemap may be a copy of the old one. Returns those that need no rule.
pub fn reconcile(
    olds: &[(String, Author)],
    new: &mut Vec<Listed>,
    site: &LiveSite,
) -> HashSet<String> {
    let fates = site.each(olds, |(url, author)| site.fate(url, *author));
    let with = |wanted: &'static [Fate]| {
        let olds =
            olds.iter().zip(&fates).filter(|(_, fate)| fate.is_some_and(|it| wanted.contains(&it)));
        olds.map(|((url, _), _)| url.clone())
    };
    let lacking = HashSet::<String>::from_iter(with(&[
        Fate::Lost,
        Fate::Forbidden,
        Fate::Retired,
        Fate::Redirected,
    ]));
    new.retain(|page| !lacking.contains(&target(&page.url)));
    new.extend(with(&[Fate::Served]).map(|url| Listed { url, title: String::new() }));
    with(&[Fate::Redirected, Fate::Retired]).collect()
}

/// Gives the title that the site serves to the `pages` that have none, and that `others` lack.
pub fn add_titles(pages: &mut [Listed], others: &[Listed], site: &LiveSite) {
    let kept: HashSet<_> = others.iter().map(|page| target(&page.url)).collect();
    let lacks = |page: &&mut Listed| {
        let target = target(&page.url);
        page.title.is_empty()
            && !kept.contains(&target)
            && !site.options.rules.is_static_target(&target)
    };
    let pages = Vec::from_iter(pages.iter_mut().filter(lacks));
    let titles = site.each(&pages, |page| {
        let visit = site.visit(&target(&page.url), Author::Owner).ok()?;
        let content = &visit.hops[0].reply.content;
        (!content.says_not_found()).then(|| content.title.clone())
    });
    for (page, title) in pages.into_iter().zip(titles) {
        page.title = title.unwrap_or_default();
    }
}

/// What to add to a row's reason, and what the site has against its target, if the site has answered.
/// `has_rule` says whether the new rules would send a URL on.
fn check(
    to: &str,
    has_rule: impl Fn(&str) -> bool,
    site: &LiveSite,
) -> (String, Option<Option<Hold>>) {
    let comes_back = |visit: Visit| visit.hops[1..].iter().any(|hop| has_rule(&hop.target));
    match site.try_target(&target(to), Author::Owner) {
        Ok(tried) => {
            let hold =
                tried.map_or_else(Some, |visit| comes_back(visit).then_some(Hold::TargetRedirects));
            (format!("target checked on {}", site.time().date()), Some(hold))
        }
        Err(cause) => (format!("target {}", cause.as_detail()), None),
    }
}

/// Holds back the rows whose new page does not work.
pub fn check_map(map: &mut Map, site: &LiveSite) {
    let olds: HashSet<&str> = map.rows.iter().map(|row| &*row.old).collect();
    let is_old = |url: &str| olds.contains(url);
    let checks = site.each(&map.rows, |row| Some(check(&row.new.as_ref()?.path, is_old, site)));
    drop(olds);
    for (row, check) in map.rows.iter_mut().zip(checks) {
        if let Some((new, (note, objection))) = row.new.as_mut().zip(check) {
            new.evidence.push(note);
            row.hold = objection.flatten().or(row.hold);
        }
    }
}

/// The same for a table's rules. A target that works need not have been seen in the logs.
pub fn check_rules(rules: &mut [Rule], site: &LiveSite) {
    let is_open = |rule: &Rule| rule.is_active() || rule.hold == Some(Hold::TargetUnseen);
    let set = RuleSet::of(rules, Matching::default(), is_open);
    let end = |rule: &Rule| {
        let has_one_target = rule.is_exact() || !rule.is_host() && !Pattern::is_meant_by(&rule.to);
        let end = (is_open(rule) && has_one_target).then(|| set.end_of(rule));
        end.filter(|(status, _)| *status != GONE).map(|(_, to)| to)
    };
    let ends = Vec::from_iter(rules.iter().map(end));
    let checks =
        site.each(&ends, |to| to.as_ref().map(|to| check(to, |url| set.get(url).is_some(), site)));
    for (rule, check) in rules.iter_mut().zip(checks) {
        let Some((note, objection)) = check else { continue };
        rule.reason =
            if rule.reason.is_empty() { note } else { format!("{}; {note}", rule.reason) };
        rule.hold = objection.unwrap_or(rule.hold);
    }
}
