//! Other addresses that serve a site, where no page's forms show it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use hashbrown::{HashMap, HashSet};

use super::fault::NoticeKind;
use super::notice::{Item, Notice};
use crate::error::Result;
use crate::judge::proof::demand::Demand;
use crate::judge::proof::sites::Site;
use crate::judge::proof::sizes::overlap;
use crate::judge::proof::{Scope, shown};
use crate::model::Answer;
use crate::store::tally::{Answers, Links, Name, Sizes, each_partition};

/// Caches keep a few pages at an address that now redirects. More is one visitor in this many.
const STALE_PARTS: u64 = 10;
/// Pages change, so two names of one site may disagree on one page in this many.
const CHANGED_PARTS: usize = 5;

pub fn find(scope: &Scope) -> Result<Vec<Notice>> {
    let mut items: BTreeMap<usize, Vec<Item>> = BTreeMap::new();
    for (site, item) in by_referrers(scope)?.into_iter().chain(by_sizes(scope)?) {
        items.entry(site).or_default().push(item);
    }
    let notice = |(at, items)| Notice::new(&scope.sites.all[at], NoticeKind::OtherAddress, items);
    Ok(items.into_iter().map(notice).collect())
}

fn item(url: String, keep: &str, demand: Demand, site: &Site) -> Item {
    let (hits, is_current, detail) = (demand.hits, demand.is_current(site), Some(keep.into()));
    Item { url, hits, detail, demand, is_current, ..Item::default() }
}

/// In a log with no host, the referrers of files say under which address a page was shown.
fn by_referrers(scope: &Scope) -> Result<Vec<(usize, Item)>> {
    let mut items = Vec::new();
    for ((at, _), addresses) in shown::addresses(scope)? {
        let visitors = |it: &shown::Shown| it.demand.browsers.count();
        let most = addresses.iter().map(visitors).max().unwrap_or(0);
        let is_used = |it: &shown::Shown| visitors(it) * STALE_PARTS >= most;
        let used = Vec::from_iter(addresses.into_iter().filter(is_used));
        let Some(keep) = used.iter().max_by_key(|it| (it.is_https, visitors(it))) else { continue };
        let keep = keep.address.clone();
        let others = used.into_iter().filter(|it| it.address != keep);
        let site = &scope.sites.all[at];
        items.extend(others.map(|it| (at, item(it.address, &keep, it.demand, site))));
    }
    Ok(items)
}

/// Domains that serve the same pages at the same sizes are one site.
fn by_sizes(scope: &Scope) -> Result<Vec<(usize, Item)>> {
    let sites = &scope.sites.all;
    // One that no search engine knows does no harm.
    let known = sites.iter().filter(|site| site.has_host && site.search_hits > 0);
    let homes = HashSet::from_iter(known.map(|site| (&*site.name, "/")));
    if homes.len() < 2 {
        return Ok(Vec::new());
    }
    let homes = scope.select(&homes, Links::None, |page| {
        let at = scope.sites.index(page.site).filter(|_| page.key == "/")?;
        let live = page.cells().filter(|cell| cell.answer() == Answer::Live);
        Some((at, Sizes::of(live.clone()), Demand::of(live, &sites[at], scope)))
    })?;
    let mut homes = Vec::from_iter(homes.into_iter().flatten());
    homes.sort_by_key(|&(at, ..)| (Reverse(sites[at].requests()), at));
    let is_alike =
        |own: &&(_, Sizes, _)| homes.iter().any(|it| it.0 != own.0 && overlap(it.1, own.1));
    let pages = sizes_of_pages(&homes.iter().filter(is_alike).map(|it| it.0).collect(), scope)?;
    let (mut mains, mut items) = (Vec::<(usize, Sizes)>::new(), Vec::new());
    for (at, home, demand) in homes {
        let is_same = |&&(main, sizes): &&(usize, Sizes)| {
            let both = pages.get(&at).zip(pages.get(&main));
            overlap(home, sizes) && both.is_some_and(|(own, other)| are_same(own, other, home))
        };
        match mains.iter().find(is_same) {
            Some(&(main, _)) => {
                let keep = sites[main].main_host.as_ref().unwrap_or(&sites[main].name);
                items.push((main, item(sites[at].name.clone(), keep, demand, &sites[at])));
            }
            None => mains.push((at, home)),
        }
    }
    Ok(items)
}

/// By key.
type Pages = HashMap<String, Sizes>;

/// Placeholders and app shells have one size throughout, which shows nothing.
fn are_same(own: &Pages, other: &Pages, home: Sizes) -> bool {
    let shared = own.iter().filter_map(|(key, sizes)| Some((*sizes, *other.get(key)?)));
    let (same, changed): (Vec<_>, Vec<_>) = shared.partition(|&(a, b)| overlap(a, b));
    same.iter().any(|it| !overlap(it.0, home))
        && changed.len() * CHANGED_PARTS <= same.len() + changed.len()
}

fn sizes_of_pages(sites: &HashSet<usize>, scope: &Scope) -> Result<HashMap<usize, Pages>> {
    let (tally, mut all) = (scope.tally, HashMap::<usize, Pages>::new());
    if sites.is_empty() {
        return Ok(all);
    }
    let is_wanted = |name: &Name| {
        let site = scope.sites.index(tally.site(name.head.origin));
        !name.head.id.is_file()
            && !name.key().contains('?')
            && site.is_some_and(|it| sites.contains(&it))
    };
    let shares = each_partition(|own: &mut Vec<_>, partition| {
        tally.outlines(partition, scope.ask(Links::None), (Answers::LIVE, is_wanted), |page| {
            let site = scope.sites.index(page.site).filter(|_| page.summary.sizes.count > 0);
            own.extend(site.map(|site| (site, page.key.to_owned(), page.summary.sizes)));
            Ok(())
        })
    })?;
    for (site, key, sizes) in shares.into_iter().flatten() {
        all.entry(site).or_default().insert(key, sizes);
    }
    Ok(all)
}
