//! Groups dead pages by what one would do about them. Each step takes the pages that it groups.

use std::collections::BTreeMap;

use hashbrown::{HashMap, HashSet};

use super::fix::{Fix, Item, What};
use super::relative::{is_linked_from_inside, split_first};
use crate::judge::proof::enough::{MIN_ALIKE, SEVERAL};
use crate::judge::symptoms::{DeadPage, Findings, Reason, Spike, SpikeCause};
use crate::model::{DAY, Time};
use crate::normalize::parts::split_query;

/// A folder whose pages have gone on this many different days loses them as a matter of course.
const MIN_ROUTINE_DAYS: usize = 5;
/// So many pages matter together, if none does alone.
const MIN_QUIET: usize = 10;
/// A path whose queries take one crawler hit in this many has a row of its own.
const LARGE_PARTS: u64 = 100;

#[derive(Clone, Copy)]
struct Page<'a> {
    dead: &'a DeadPage,
    /// `None` if it was never seen live.
    last_ok: Option<Time>,
}

/// The index of each page's move, by the page's id.
type Moves<'a> = HashMap<&'a String, usize>;

pub fn fixes(findings: &Findings) -> Vec<Fix> {
    let open = findings.broken.iter().filter(|it| it.is_not_found());
    let open = open.map(|broken| Page { dead: &broken.page, last_ok: Some(broken.last_ok) });
    let missing = findings.missing.iter().map(|it| Page { dead: &it.page, last_ok: None });
    let move_of: Moves = (findings.moves.iter().enumerate())
        .flat_map(|(at, section)| section.pages.iter().map(move |id| (id, at)))
        .collect();
    let is_listed = |Page { dead, .. }: &Page| {
        !dead.is_meant_to_go() || dead.is_urgent() || move_of.contains_key(&dead.id)
    };
    let mut pages = Vec::from_iter(open.chain(missing).filter(is_listed));
    let routine = routine_folders(&pages);
    let mut fixes = relaunches(findings, &move_of, &mut pages);
    fixes.extend(moved_sections(findings, &move_of, &mut pages));
    fixes.extend(relative_links(&mut pages));
    fixes.extend(lost_documents(&mut pages));
    pages.retain(|page| page.dead.is_urgent());
    fixes.extend(routine_losses(&routine, &mut pages));
    fixes.extend(old_urls(findings, &mut pages));
    fixes.extend(dead_sections(&mut pages));
    fixes.extend(pages.into_iter().map(|page| {
        let fix = fix(What::DeadPage { queries: page.dead.queries }, &page.dead.key, &[page]);
        with_spike(fix, findings)
    }));
    fixes
}

fn fix(what: What, subject: &str, pages: &[Page]) -> Fix {
    let item = |page: &Page| Item::of_page(page.dead);
    let since =
        pages.iter().filter(|page| page.last_ok.is_some()).map(|page| page.dead.first_404).min();
    Fix { since, ..Fix::new(&pages[0].dead.site, what, subject, pages.iter().map(item).collect()) }
}

/// Adds the spikes that its pages made.
fn with_spike(mut fix: Fix, findings: &Findings) -> Fix {
    let is_its = |spike: &&Spike| {
        spike.cause == SpikeCause::SlugChange
            && spike.site == fix.site
            && spike.paths.len() < MIN_ALIKE
            && fix.items.iter().any(|item| spike.paths.contains(&item.url))
    };
    let ids = Vec::from_iter(findings.spikes.iter().filter(is_its).map(|spike| spike.id.clone()));
    fix.findings.extend(ids);
    fix
}

/// Crawlers fetch each page seldom, so it may be only their number that shows a loss.
fn is_worth_a_row(pages: &[Page]) -> bool {
    let is_missed = |it: &&Page| it.dead.is_current && it.dead.audience.crawled > 0;
    let was_real = |it: &Page| it.last_ok.is_some() || it.dead.audience.landings > 0;
    pages.iter().any(|it| it.dead.is_urgent())
        || pages.iter().filter(is_missed).count() >= MIN_QUIET && pages.iter().any(was_real)
}

/// Takes the groups that are large enough and worth a row. Their quiet pages go with them.
fn take_groups<'a, K: Ord + Clone>(
    pages: &mut Vec<Page<'a>>,
    least: usize,
    group_of: impl Fn(&Page<'a>) -> Option<K>,
) -> BTreeMap<K, Vec<Page<'a>>> {
    let mut groups: BTreeMap<K, Vec<Page>> = BTreeMap::new();
    for page in pages.iter() {
        group_of(page).into_iter().for_each(|key| groups.entry(key).or_default().push(*page));
    }
    groups.retain(|_, own| own.len() >= least && is_worth_a_row(own));
    pages.retain(|page| group_of(page).is_none_or(|key| !groups.contains_key(&key)));
    groups
}

fn relaunches(findings: &Findings, move_of: &Moves, pages: &mut Vec<Page>) -> Vec<Fix> {
    let spikes =
        findings.spikes.iter().enumerate().filter(|(_, it)| it.cause == SpikeCause::SlugChange);
    let spike_of: HashMap<_, _> = spikes
        .flat_map(|(at, spike)| spike.paths.iter().map(move |path| ((&spike.site, path), at)))
        .collect();
    let member_of = |page: &Page| spike_of.get(&(&page.dead.site, &page.dead.path)).copied();
    // A section that moved stays in one row.
    let with_move =
        pages.iter().rev().filter_map(|it| Some((move_of.get(&it.dead.id)?, member_of(it)?)));
    let with_move = HashMap::<_, _>::from_iter(with_move);
    let group_of = |page: &Page| match move_of.get(&page.dead.id) {
        Some(section) => with_move.get(section).copied(),
        None => member_of(page),
    };
    let describe = |(at, pages): (usize, Vec<Page>)| {
        let ids: HashSet<&String> = pages.iter().map(|page| &page.dead.id).collect();
        let moves = findings.moves.iter().filter(|it| it.pages.iter().any(|id| ids.contains(id)));
        let patterns = moves.clone().cloned().collect();
        let spike = &findings.spikes[at];
        let mut fix = fix(What::Relaunch { patterns }, &spike.id, &pages);
        fix.findings.extend(moves.map(|it| &it.id).chain([&spike.id]).cloned());
        fix
    };
    take_groups(pages, MIN_ALIKE, group_of).into_iter().map(describe).collect()
}

fn moved_sections(findings: &Findings, move_of: &Moves, pages: &mut Vec<Page>) -> Vec<Fix> {
    let describe = |(at, pages): (usize, Vec<Page>)| {
        let section = &findings.moves[at];
        let what = What::MovedSection { from: section.from.clone(), to: section.to.clone() };
        let mut fix = fix(what, &section.id, &pages);
        fix.findings.push(section.id.clone());
        with_spike(fix, findings)
    };
    let groups = take_groups(pages, MIN_ALIKE, |page| move_of.get(&page.dead.id).copied());
    groups.into_iter().map(describe).collect()
}

/// A link such as `about/team` leads to another URL from each folder.
fn relative_links(pages: &mut Vec<Page>) -> Vec<Fix> {
    let mut places: HashMap<_, usize> = HashMap::new();
    for Page { dead, .. } in pages.iter().filter(|page| page.last_ok.is_none()) {
        *places.entry((&dead.site, split_first(&dead.key).1)).or_default() += 1;
    }
    let group_of = |&Page { dead, last_ok }: &Page| {
        let is_repeated = places.get(&(&dead.site, split_first(&dead.key).1)) > Some(&1);
        (last_ok.is_none() && is_repeated && is_linked_from_inside(&dead.key, &dead.own_links))
            .then(|| dead.site.clone())
    };
    let groups = take_groups(pages, 2, group_of);
    groups.into_values().map(|pages| fix(What::RelativeLinks, "", &pages)).collect()
}

fn lost_documents<'a>(pages: &mut Vec<Page<'a>>) -> Vec<Fix> {
    let folder = |&Page { dead: DeadPage { site, key, .. }, .. }: &Page<'a>| {
        is_download(key).then(|| (site, &key[..=key.rfind('/').unwrap_or(0)]))
    };
    sections(take_groups(pages, MIN_ALIKE, folder), false)
}

fn is_download(key: &str) -> bool {
    let ending = key.rsplit('.').next().unwrap_or_default();
    ["pdf", "doc", "docx", "xls", "xlsx", "ppt", "pptx"].contains(&ending) && !key.contains('?')
}

/// The pages that search crawlers miss, and people do not.
fn old_urls(findings: &Findings, pages: &mut Vec<Page>) -> Vec<Fix> {
    let is_old = |&Page { dead, last_ok }: &Page| {
        let has_people = dead.audience.visitors.count() >= SEVERAL || dead.own_links.hits > 0;
        let is_of_crawlers = |reason: &Reason| match reason {
            Reason::Crawlers => true,
            Reason::LostRedirect => !has_people,
            Reason::Successor => !has_people && last_ok.is_none(),
            _ => false,
        };
        let is_large = dead.queries > 0
            && dead.audience.crawled * LARGE_PARTS >= findings.size_of(&dead.site).search_hits;
        dead.reasons.iter().all(is_of_crawlers) && dead.audience.crawled > 0 && !is_large
    };
    let groups = take_groups(pages, 1, |it| is_old(it).then(|| it.dead.site.clone()));
    groups.into_values().map(|pages| fix(What::OldUrls, "", &pages)).collect()
}

/// A site, and a first folder or a script that takes a query.
type Folder<'a> = (&'a Option<String>, &'a str);

fn folder<'a>(page: &Page<'a>) -> Option<Folder<'a>> {
    let key = &*page.dead.key;
    let folder = match split_query(key) {
        (path, Some(_)) => &key[..=path.len()],
        (path, None) => &path[..path[1..].find('/')? + 2],
    };
    Some((&page.dead.site, folder))
}

/// That of a page with nowhere to go.
fn folder_of_lost<'a>(page: &Page<'a>) -> Option<Folder<'a>> {
    // Wrong links to pages that never were have one cause, wherever each was meant to lead.
    let new = if page.last_ok.is_some() {
        page.dead.likely_successor()
    } else {
        page.dead.sure_successor()
    };
    folder(page).filter(|_| new.is_none())
}

fn routine_folders<'a>(pages: &[Page<'a>]) -> HashSet<Folder<'a>> {
    let mut days: HashMap<_, HashSet<i64>> = HashMap::new();
    for (page, place) in pages.iter().filter_map(|page| Some((page, folder_of_lost(page)?))) {
        let Time(died) = page.dead.first_404;
        days.entry(place).or_default().extend(page.last_ok.map(|_| died.div_euclid(DAY)));
    }
    days.into_iter().filter(|(_, days)| days.len() >= MIN_ROUTINE_DAYS).map(|it| it.0).collect()
}

/// Where pages come and go, one that has just come often looks like one that has just gone.
fn routine_losses<'a>(routine: &HashSet<Folder<'a>>, pages: &mut Vec<Page<'a>>) -> Vec<Fix> {
    let group_of = |page: &Page<'a>| {
        folder(page).filter(|it| routine.contains(it) && page.dead.sure_successor().is_none())
    };
    sections(take_groups(pages, 1, group_of), true)
}

fn dead_sections(pages: &mut Vec<Page>) -> Vec<Fix> {
    sections(take_groups(pages, MIN_ALIKE, folder_of_lost), false)
}

fn sections(groups: BTreeMap<Folder, Vec<Page>>, is_routine: bool) -> Vec<Fix> {
    let describe = |((_, folder), pages): (Folder, Vec<Page>)| {
        fix(What::DeadSection { folder: folder.into(), is_routine }, folder, &pages)
    };
    groups.into_iter().map(describe).collect()
}
