//! The redirects that findings call for, each with the gate's verdict.

use std::collections::BTreeMap;

use hashbrown::{HashMap, HashSet};

use crate::judge::fix::{Fix, What};
use crate::judge::proof::demand::{Demand, Witnesses};
use crate::judge::proof::history::State;
use crate::judge::symptoms::{Check, DeadPage, Form, Said, Symptoms, Twin, Variant, Verdict};
use crate::model::name_of;
use crate::redirects::rules::{Hold, Matching, Rule, Source, arrange};
use crate::url::mask::is_masked;
use crate::url::normalize::parts::path_of;
use crate::url::normalize::{Difference, Differences, Rules};

/// Those that are active come first.
pub fn of(findings: &Symptoms, fixes: &[Fix], urls: &Rules) -> Vec<Rule> {
    let open = findings.broken.iter().filter(|broken| broken.state == State::Open);
    let told: HashSet<&str> = fixes.iter().flat_map(Fix::findings).collect();
    let missing = findings.missing.iter().filter(|it| it.is_noted(&told));
    let pages = open.map(|broken| &broken.page).chain(missing.map(|it| &it.page));
    let in_sections = clients_of_sections(findings);
    let of_pages = pages.flat_map(|page| {
        let clients = in_sections.get(&page.id).copied();
        of_page(page, clients.unwrap_or(clients_of(&[page])), findings, urls)
    });
    let of_forms = findings.variants.iter().flat_map(|variant| of_variant(variant, findings, urls));
    let twins = findings.twins.iter().filter(|it| !is_masked(&it.url) && !is_masked(&it.keep));
    let of_twins = twins.map(|twin| of_twin(twin, findings, urls));
    let exact = Vec::from_iter(of_pages.chain(of_forms).chain(of_twins));
    let patterns = of_patterns(findings, &exact);
    let hosts = fixes.iter().filter(|fix| matches!(fix.what, What::Host { .. }));
    let mut sites: BTreeMap<_, Vec<Rule>> = BTreeMap::new();
    for rule in hosts.filter_map(|fix| of_host(fix, findings)).chain(exact).chain(patterns) {
        sites.entry(rule.site.clone()).or_default().push(rule);
    }
    for (site, rules) in &mut sites {
        arrange(rules, Matching::default(), urls);
        if findings.outages.iter().any(|outage| outage.is_ongoing && outage.site == *site) {
            let offered = rules.iter_mut().filter(|rule| rule.is_offered());
            offered.for_each(|rule| (rule.hold, rule.obstacle) = (Some(Hold::SiteDown), None));
        }
    }
    let mut rules = Vec::from_iter(sites.into_values().flatten());
    rules.sort_by_key(|rule| !rule.is_active());
    rules
}

/// Lets each fix know what the gate holds back, so that no sentence advises it.
pub fn tell_fixes(rules: &[Rule], fixes: &mut [Fix]) {
    let held = rules.iter().filter(|rule| rule.is_exact() && rule.hold != Some(Hold::Unsure));
    let held: HashMap<_, _> =
        held.filter_map(|it| Some(((&it.site, &*it.from), it.hold?))).collect();
    let wide = Vec::from_iter(rules.iter().filter(|rule| !rule.is_exact()));
    for fix in fixes {
        let stands_for = |rule: &&&Rule| match &fix.what {
            What::MovedSection(it) => (&it.from, &it.to) == (&rule.from, &rule.to),
            what => matches!(what, What::Host { .. }) && rule.is_host(),
        };
        fix.wide_rule =
            wide.iter().filter(|it| it.site == fix.site).find(stands_for).map(|it| (*it).clone());
        if fix.is_about_dead_pages() || matches!(fix.what, What::Duplicate(_) | What::Twins(_)) {
            for item in &mut fix.items {
                let hold = [&item.url, path_of(&item.url)]
                    .into_iter()
                    .find_map(|url| held.get(&(&fix.site, url)));
                item.rule_hold = item.rule_hold.or(hold.copied());
            }
        }
    }
}

fn of_patterns(findings: &Symptoms, exact: &[Rule]) -> Vec<Rule> {
    let active: HashSet<_> = exact.iter().filter(|it| it.is_active()).map(Rule::finding).collect();
    let refuted = exact.iter().filter(|it| it.hold == Some(Hold::TargetIsNoPage));
    let refuted: HashSet<_> = refuted.map(Rule::finding).collect();
    let mut sources = HashSet::new();
    // Where one folder's pages went two ways, the one with more pages comes first.
    let patterns = findings.patterns.iter().filter(|rule| sources.insert((&rule.site, &rule.from)));
    let gate = |rule: &Rule| {
        let sure = rule.findings().iter().filter(|id| active.contains(&***id)).count();
        // Where the site answers any URL, the pages that were not asked about prove nothing.
        let is_refuted = rule.findings().iter().any(|id| refuted.contains(&**id));
        let hold = is_refuted.then_some(Hold::TargetIsNoPage).or(rule.hold);
        Rule { hold: hold.or(Hold::of_pattern(sure)), ..rule.clone() }
    };
    patterns.map(gate).collect()
}

/// `None` if only the scheme differs. Behind a proxy a server cannot tell that, and would loop.
fn of_host(fix: &Fix, findings: &Symptoms) -> Option<Rule> {
    let ids: HashSet<&String> = fix.items.iter().map(|item| &item.id).collect();
    let variants = findings.variants.iter().filter(|variant| variant.site == fix.site);
    let What::Host { to: origin, .. } = &fix.what else { return None };
    let to = origin.rsplit("://").next()?.to_owned();
    let is_kept_there =
        |it: &&Variant| ids.contains(&it.id) && it.forms[0].host.as_ref() == Some(&to);
    let first = variants.clone().find(is_kept_there)?;
    let forms = variants.flat_map(|variant| &variant.forms);
    let from = forms.clone().filter_map(|form| form.host.clone()).find(|host| *host != to)?;
    let on = |host: &String| {
        Vec::from_iter(forms.clone().filter(|form| form.host.as_ref() == Some(host)))
    };
    let served = |host| {
        let live = on(host).into_iter().filter(|form| form.verdict <= Verdict::Duplicate);
        Witnesses::of_all(live.map(|form| &form.demand.witnesses)).count()
    };
    let goes_back =
        |form: &&Form| form.verdict == Verdict::Redirected && form.differs.has(Difference::Host);
    let is_name = to.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-".contains(&byte));
    let hold = Hold::of_host([served(&from), served(&to)], on(&to).iter().any(goes_back));
    let rule = Rule { hold, ..Rule::new(&from, &to, Source::Host(from.clone())) };
    let mut rule = rule.for_finding(&fix.site, &first.id, "both hosts serve the same pages".into());
    if let Some(url) = findings.host_only.get(&from) {
        rule.hold_back(Hold::OnlyOnThisHost, Some(url));
    }
    (is_name && served(&from) > 0).then_some(rule)
}

/// How many vouch for these pages. A botnet can ask for one that never worked, so that takes proof.
fn clients_of(pages: &[&DeadPage]) -> u64 {
    let demand = Demand::of_all(pages.iter().map(|page| &page.demand));
    let proven = demand.visitors.count() + demand.crawled;
    let has_worked = pages.iter().any(|page| page.has_worked);
    demand.witnesses.count().min(if has_worked { u64::MAX } else { proven })
}

/// For each page that moved with its section, the clients that miss any page of that.
fn clients_of_sections(findings: &Symptoms) -> HashMap<&String, u64> {
    let pages: HashMap<_, _> = findings.dead_pages().map(|page| (&page.id, page)).collect();
    let sections = findings.moves.iter().flat_map(|section| {
        let own = section.pages.iter().filter_map(|id| pages.get(id));
        let clients = clients_of(&Vec::from_iter(own.copied()));
        section.pages.iter().map(move |id| (id, clients))
    });
    sections.collect()
}

fn of_page(page: &DeadPage, clients: u64, findings: &Symptoms, urls: &Rules) -> Vec<Rule> {
    let new =
        page.successor.as_ref().filter(|new| new.is_live && !new.is_hunch && !is_masked(&new.path));
    let Some(new) = new else { return Vec::new() };
    // A query that the page ignores needs no rule of its own.
    let spellings =
        page.spellings.iter().map(|url| if page.key.contains('?') { url } else { path_of(url) });
    let reason =
        format!("moved ({} confidence): {}", name_of(new.confidence), new.evidence.join("; "));
    let check = findings.check(&page.id, &page.path);
    let rule = |from: &str| {
        let rule =
            Rule::exact(from, &new.path, urls).for_finding(&page.site, &page.id, reason.clone());
        gated(rule, check, |said| Hold::of_page(page, new, clients, said))
    };
    spellings.filter(|from| *from != "/" && !is_masked(from)).map(rule).collect()
}

fn gated(rule: Rule, check: Option<&Check>, gate: impl FnOnce(Said) -> Option<Hold>) -> Rule {
    let hold = gate(check.map_or(Said::Nothing, |check| check.said));
    match check.filter(|check| check.said != Said::Nothing) {
        Some(Check { time, .. }) => {
            let reason = format!("{}; checked on the site on {}", rule.reason, time.date());
            Rule { hold, reason, checked: Some(*time), ..rule }
        }
        None => Rule { hold, ..rule },
    }
}

fn of_twin(twin: &Twin, findings: &Symptoms, urls: &Rules) -> Rule {
    let reason = format!("a twin of the page ({})", name_of(twin.kind));
    let rule = Rule::exact(&twin.url, &twin.keep, urls).for_finding(&twin.site, &twin.id, reason);
    gated(rule, findings.check(&twin.id, &twin.url), |said| Hold::of_twin(twin, said))
}

fn of_variant<'a>(
    variant: &'a Variant,
    findings: &'a Symptoms,
    urls: &'a Rules,
) -> impl Iterator<Item = Rule> {
    let wrong =
        variant.forms.iter().filter(|form| form.verdict.gets_rule() && form.demand.hits > 0);
    wrong.filter(|_| variant.decided).filter_map(|form| {
        let (from, to) = (urls.run(form.url.as_str(), Differences::TAGS).0, &variant.preferred);
        let is_expressible =
            !is_masked(&from) && !is_masked(to) && (form.urgent || !from.contains('?'));
        let is_served_there =
            variant.forms.iter().any(|it| it.url == from && it.verdict == Verdict::Lookalike);
        (is_expressible && from != *to && !is_served_there).then(|| {
            let fate = if form.verdict == Verdict::Dead { "is not found" } else { "is served too" };
            let differs = form.differs.minus(Differences::TAGS);
            let reason = format!("another spelling of the page ({differs}), which {fate}");
            let rule = Rule::exact(&from, to, urls).for_finding(&variant.site, &variant.id, reason);
            let check = findings.check(&variant.id, &form.url);
            gated(rule, check, |said| Hold::of_form(variant, form, said))
        })
    })
}
