//! The steps from a tally to its findings. Each takes values and returns values.

use hashbrown::HashSet;
use rayon::prelude::*;

use super::dead::{self, Broken, Candidates, Missing};
use super::gather::{Gather, gather, kinds};
use super::hosts::HostOnly;
use super::limits::Cut;
use super::list::{SiteSize, Symptoms};
use super::notices::{
    self, Notice, addresses, forms::Faults, redirects, secrets::Secrets, sitemap,
};
use super::room::Shortened;
use super::spikes::{self, BrokenUrl, Unexplained};
use super::successors::Old;
use super::twins::{self, Stub, Stubs};
use super::variants::{self, Group, Groups, Variant, Verdict};
use super::{limits, outages, patterns, successors, waste};
use crate::error::Result;
use crate::judge::proof::Scope;
use crate::judge::proof::live::LivePages;
use crate::lists::rule_matches;

kinds! {
    struct Kept {
        dead: Candidates,
        forms: Groups,
        stubs: Stubs,
        unexplained: Unexplained,
        faults: Faults,
        secrets: Secrets,
        listed: sitemap::Entries,
    }
}

pub fn find(scope: &Scope) -> Result<Symptoms> {
    let (kept, live): (Kept, _) = gather(scope)?;
    // These need no other finding, and keep the cores busy while the rest is sorted.
    let apart = || Ok((outages::find(scope)?, waste::find(scope)?, addresses::find(scope)?));
    let (findings, apart): (_, Result<_>) = rayon::join(|| of_pages(kept, &live, scope), apart);
    let (mut findings, (outages, (waste, cut), addresses)) = (findings?, apart?);
    excuse_traps(&mut findings.variants, &waste);
    findings.limits.extend(limits::of_waste(cut));
    findings.notices.extend(waste.into_iter().chain(addresses));
    findings.notices.sort_by_key(|notice| notice.kind);
    Ok(Symptoms { outages, ..findings })
}

/// In a crawl trap there is no end to the orders of parameters, and the trap is the finding.
fn excuse_traps(variants: &mut Vec<Variant>, waste: &[Notice]) {
    let mut has_changed = false;
    for Variant { site, forms, .. } in variants.iter_mut() {
        let traps = waste.iter().filter(|notice| notice.site == *site).flat_map(|it| &it.items);
        for form in forms.iter_mut().filter(|form| form.urgent && form.differs_only_in_query()) {
            form.urgent = !traps.clone().any(|trap| rule_matches(&trap.url, &form.url));
            has_changed |= !form.urgent;
        }
    }
    if has_changed {
        *variants = variants::rank(std::mem::take(variants));
    }
}

fn of_pages(kept: Kept, live: &LivePages, scope: &Scope) -> Result<Symptoms> {
    let memory = scope.options.memory;
    let (mut dead, dead_cut) = kept.dead.dead.finish(memory);
    dead.extend(kept.dead.moved.finish(memory).0);
    let (groups, groups_cut) = kept.forms.groups.finish(memory);
    let (faults, faults_cut) = kept.faults.faults.finish(memory);
    let (redirects, redirects_cut) = kept.faults.redirects.finish(memory);
    let (broken_forms, _) = kept.forms.broken_forms.finish(memory);
    let (stubs, listed) = (kept.stubs.sorted(), kept.listed.sorted());
    let mut dead = kept.dead.queries.fold(dead, live, scope)?;
    dead.sort_unstable_by(|a, b| (a.site, &a.key).cmp(&(b.site, &b.key)));

    let (catch_all, conventions) =
        (kept.forms.catch_all.sizes(), variants::conventions(live, scope)?);
    let judge = |group: Group| {
        let convention = conventions.get(&group.site).copied().unwrap_or_default();
        let catch_all = catch_all.get(&group.site).copied();
        variants::judge(group, &convention, catch_all, scope)
    };
    let variants = variants::rank(groups.into_par_iter().filter_map(judge).collect());
    let preferred = variants::preferred_forms(&variants);

    let live_counts = conventions.iter().map(|(&site, own)| (site, own.pages())).collect();
    let olds = dead.iter().map(|dead| Old::of(dead, scope.options.rules));
    let olds = Vec::from_iter(olds.chain(stubs.iter().map(Stub::as_old)));
    let mut guesses = successors::find(&olds, live, &live_counts, scope)?;
    let twins = twins::find(stubs.iter().zip(guesses.split_off(dead.len())), live, scope)?;
    let (of_redirects, dead_ends) = redirects::follow(&redirects, scope)?;
    let (broken, missing) = dead::judge(&dead, guesses, &preferred, &dead_ends, live, scope)?;

    let broken_urls = broken_forms.into_iter().chain(dead.iter().filter_map(BrokenUrl::of));
    let (probes, unexplained) = kept.unexplained.without(&missing, &scope.sites);
    let spikes = spikes::find(broken_urls.collect(), unexplained, &scope.sites);

    let mut all_faults = Shortened::default();
    let faults = faults.into_iter().chain(sitemap::faults(&listed, &preferred, scope));
    let faults = faults.chain(kept.secrets.served());
    all_faults.add(faults.filter_map(|it| dead_ends.amend(it)).chain(of_redirects), memory);
    let (faults, more_faults_cut) = all_faults.finish(memory);
    let known_dead = known_dead(&broken, &missing, &variants);
    let is_known_dead = |site: usize, url: &str| {
        known_dead.contains(&(&*scope.sites.all[site].name, &*scope.options.rules.key(url).0))
    };
    let notices = notices::gather(faults, is_known_dead, scope);
    drop((preferred, known_dead));

    let moves = dead::moves(&broken, &missing);
    let pages =
        broken.iter().map(|it| (&it.page, true)).chain(missing.iter().map(|it| (&it.page, false)));
    let patterns = patterns::find(&moves, pages, &variants, scope)?;

    let cut = Cut {
        dead: dead_cut,
        groups: groups_cut,
        faults: faults_cut + more_faults_cut + redirects_cut,
        forms: kept.forms.forms_cut,
    };

    Ok(Symptoms {
        input: scope.sites.totals.clone(),
        causes: variants::causes(&variants),
        moves,
        patterns,
        host_only: HostOnly::find(&variants, scope)?,
        variants,
        twins,
        broken,
        missing,
        spikes,
        outages: Vec::new(),
        checks: None,
        notices,
        crawlers: scope.sites.crawlers(),
        probes,
        limits: limits::find(&cut, &catch_all, scope),
        unjudged_dead: cut.dead,
        traffic: spikes::traffic(&scope.sites),
        sites: (scope.sites.all.iter())
            .map(|site| {
                (
                    site.label(),
                    SiteSize {
                        name: site.label().or(site.aliases.first().cloned()).unwrap_or_default(),
                        requests: site.requests(),
                        search_hits: site.search_hits,
                        visits: site.visits,
                        has_proof: site.shows_browsers,
                        gaps: site.gaps(),
                        period: (site.hours.first().map_or(0, |hour| hour.first), site.now()),
                    },
                )
            })
            .collect(),
    })
}

/// The pages whose 404s are a finding, by site and key.
fn known_dead<'a>(
    broken: &'a [Broken],
    missing: &'a [Missing],
    variants: &'a [Variant],
) -> HashSet<(&'a str, &'a str)> {
    let urgent =
        missing.iter().filter(|missing| !missing.evidence.is_empty()).map(|missing| &missing.page);
    let pages = broken.iter().map(|broken| &broken.page).chain(urgent);
    let with_dead_form =
        variants.iter().filter(|page| page.forms.iter().any(|form| form.verdict == Verdict::Dead));
    (pages.map(|page| (&page.site, &page.key)))
        .chain(with_dead_form.map(|variant| (&variant.site, &variant.key)))
        .map(|(site, key)| (site.as_deref().unwrap_or_default(), &**key))
        .collect()
}
