//! The fixes for outages, notices and crawl waste.

use std::collections::BTreeMap;

use hashbrown::HashMap;

use super::fix::{Cost, Fix, Item, What};
use super::relative::{is_linked_from_inside, split_first};
use crate::agent::Purpose;
use crate::judge::proof::audience::Witnesses;
use crate::judge::proof::enough::{HANDFUL, MIN_WITNESSES, SEVERAL};
use crate::judge::proof::links::{OtherSites, OwnLinks};
use crate::judge::symptoms::{
    self, DeadPage, Findings, Notice, NoticeKind, Outage, SpikeCause, Topic,
};
use crate::model::{HOUR, Seconds};
use crate::normalize::parts::path_of;
use crate::rules::Hold;

/// A shorter one is a restart, or a flood of requests being turned away.
const MIN_OUTAGE: Seconds = HOUR / 2;
/// Every large site has some missing pictures. A folder of them takes one hit for this many of
/// the site's requests, unless its files were seen to work.
const REQUESTS_A_MISSING_FILE: u64 = 1000;
/// Bundlers put a hash of at least this many characters in a file's name.
const MIN_BUILD_HASH: usize = 8;
/// What only slows a visit takes a handful of clients, and this many hits.
const MIN_SLOWED_HITS: u64 = 20;
/// Crawl waste is worth a row from this percentage of crawlers' hits, and this many.
const MIN_WASTE_SHARE: f64 = 5.0;
const MIN_WASTE_HITS: u64 = 20;

pub fn of_outages(findings: &Findings) -> Vec<Fix> {
    let has_lasted = |outage: &&Outage| outage.end.0 - outage.start.0 >= MIN_OUTAGE;
    let mut groups: BTreeMap<_, Vec<Outage>> = BTreeMap::new();
    for outage in findings.outages.iter().filter(|it| it.is_recent).filter(has_lasted) {
        groups.entry((&outage.site, outage.is_ongoing)).or_default().push(outage.clone());
    }
    let item = |outage: &Outage| Item {
        finding: outage.id.clone(),
        url: "/".into(),
        hits: outage.hits,
        cost: Cost::of(&outage.audience, &OwnLinks::default(), &OtherSites::default()),
        ..Item::default()
    };
    let describe = |((site, is_ongoing), outages): (_, Vec<Outage>)| {
        let (Outage { status, start, end, .. }, items) =
            (outages[0].clone(), outages.iter().map(item).collect());
        let what = match is_ongoing {
            true => What::SiteDown { status, has_lasted: end.0 - start.0 },
            false => What::Outages(outages),
        };
        Fix { since: Some(start), ..Fix::new(site, what, "", items) }
    };
    groups.into_iter().map(describe).collect()
}

pub fn fixes(findings: &Findings) -> Vec<Fix> {
    let mut fixes = crawl_waste(findings);
    for notice in findings.notices.iter().filter(|notice| notice.waste.is_none()) {
        let items = Vec::from_iter(notice.items.iter().filter(|item| matters(notice.kind, item)));
        if notice.kind == NoticeKind::MissingFile {
            fixes.extend(missing_files(notice, items, findings));
        } else if is_worth_a_row(notice.kind, &items) {
            let mut fix = fix(notice, What::Notice(notice.kind), "", &items);
            let pages =
                findings.broken.iter().filter(|it| it.leads_nowhere && fix.what.is_failure());
            let is_its = |page: &&DeadPage| {
                page.site == fix.site && items.iter().any(|it| it.url == page.path)
            };
            let ids =
                Vec::from_iter(pages.map(|it| &it.page).filter(is_its).map(|it| it.id.clone()));
            fix.findings.extend(ids);
            fixes.push(fix);
        }
    }
    fixes
}

fn matters(kind: NoticeKind, item: &symptoms::Item) -> bool {
    let (clients, by_links) = (item.audience.witnesses.count(), item.own_links.witnesses.count());
    let is_wanted = item.audience.is_known_to_search();
    match kind {
        _ if kind.is_echo() || kind == NoticeKind::OtherAddress => false,
        _ if kind.topic() == Topic::Sitemap => !kind.is_informational(),
        _ if !item.is_current => false,
        NoticeKind::MissingFile => by_links > 0,
        NoticeKind::LinkToRedirect | NoticeKind::LinkTagged => by_links >= MIN_WITNESSES,
        NoticeKind::TemporaryRedirect | NoticeKind::Forbidden => clients >= SEVERAL && is_wanted,
        // A browser goes round a loop twenty times, which no one line can fake.
        NoticeKind::RedirectLoop => clients > 0,
        _ => clients >= MIN_WITNESSES,
    }
}

fn is_worth_a_row(kind: NoticeKind, items: &[&symptoms::Item]) -> bool {
    let by_links = items.iter().map(|item| &item.own_links.witnesses);
    let clients = items.iter().map(|item| &item.audience.witnesses);
    match kind {
        NoticeKind::LinkToRedirect | NoticeKind::LinkTagged => {
            Witnesses::of_all(by_links).count() >= HANDFUL
                && items.iter().map(|item| item.own_links.hits).sum::<u64>() >= MIN_SLOWED_HITS
        }
        NoticeKind::RedirectChain | NoticeKind::TemporaryRedirect => {
            Witnesses::of_all(clients).count() >= HANDFUL
                && items.iter().map(|item| item.hits).sum::<u64>() >= MIN_SLOWED_HITS
        }
        // A few pages may well have gone home on purpose.
        NoticeKind::RedirectToHome => items.len() as u64 >= HANDFUL,
        _ => !items.is_empty(),
    }
}

pub fn item(item: &symptoms::Item) -> Item {
    Item {
        finding: item.id.clone(),
        url: item.url.clone(),
        hits: item.hits,
        detail: item.detail.clone(),
        cost: Cost::of(&item.audience, &item.own_links, &OtherSites::default()),
        ..Item::default()
    }
}

fn fix(notice: &Notice, what: What, subject: &str, items: &[&symptoms::Item]) -> Fix {
    let since = items.iter().filter_map(|item| item.since).min();
    Fix {
        since,
        ..Fix::new(&notice.site, what, subject, items.iter().copied().map(item).collect())
    }
}

/// One fix for each first folder, named for the folder that all its files share. Files that are
/// missed in the same way under several are loaded by a relative path, and are one fix.
fn missing_files(notice: &Notice, items: Vec<&symptoms::Item>, findings: &Findings) -> Vec<Fix> {
    let mut places: HashMap<&str, usize> = HashMap::new();
    items.iter().for_each(|item| *places.entry(split_first(&item.url).1).or_default() += 1);
    let mut folders: BTreeMap<Option<&str>, Vec<&symptoms::Item>> = BTreeMap::new();
    for item in items {
        let (first, rest) = split_first(&item.url);
        let is_relative = places[rest] > 1 && is_linked_from_inside(&item.url, &item.own_links);
        folders.entry((!is_relative).then_some(first)).or_default().push(item);
    }
    folders.retain(|_, items| {
        let by_links = items.iter().map(|item| &item.own_links.witnesses);
        let hits: u64 = items.iter().map(|item| item.own_links.hits).sum();
        let lost = items.iter().filter(|item| item.since.is_some() && !is_of_a_build(&item.url));
        let was_lost = lost.count() * 2 > items.len();
        Witnesses::of_all(by_links).count() >= SEVERAL
            && (was_lost
                || hits * REQUESTS_A_MISSING_FILE >= findings.size_of(&notice.site).requests)
    });
    let describe = |(first, items): (Option<&str>, Vec<&symptoms::Item>)| {
        let url = &items[0].url;
        let mut folders = url.rmatch_indices('/').map(|(at, _)| &url[..=at]);
        let shared = folders.find(|folder| items.iter().all(|item| item.url.starts_with(folder)));
        let what = What::MissingFiles { folder: first.and(shared).map(String::from) };
        let mut fix = fix(notice, what, first.unwrap_or_default(), &items);
        let spikes = findings.spikes.iter().filter(|spike| {
            (spike.cause, &spike.site) == (SpikeCause::MissingFiles, &notice.site)
                && items.iter().any(|item| spike.paths.contains(&item.url))
        });
        fix.findings.extend(spikes.map(|spike| spike.id.clone()));
        fix
    };
    folders.into_iter().map(describe).collect()
}

/// `main-3fa85f64.js` goes with every release, and then only tabs that were left open ask for it.
fn is_of_a_build(url: &str) -> bool {
    let name = path_of(url).rsplit('/').next().unwrap_or_default();
    let is_hash =
        |word: &str| word.len() >= MIN_BUILD_HASH && word.contains(|it: char| it.is_ascii_digit());
    let stem = name.strip_suffix(".js").or(name.strip_suffix(".css"));
    stem.is_some_and(|stem| stem.split(['-', '.']).any(is_hash))
}

/// What only AI crawlers waste costs no place in search, so it has to be a part of all `requests`.
pub fn is_large_waste(notice: &Notice, requests: u64) -> bool {
    let clients = notice.items.iter().map(|item| &item.audience.witnesses);
    let is_large = notice.waste.is_some_and(|waste| match waste.crawlers {
        Purpose::Search => waste.share >= MIN_WASTE_SHARE,
        _ => 100.0 * notice.hits() as f64 >= MIN_WASTE_SHARE * requests as f64,
    });
    is_large
        && notice.hits() >= MIN_WASTE_HITS
        && Witnesses::of_all(clients).count() >= MIN_WITNESSES
}

/// One fix for each site, since it has one robots.txt.
fn crawl_waste(findings: &Findings) -> Vec<Fix> {
    let mut sites: BTreeMap<_, Vec<&Notice>> = BTreeMap::new();
    for notice in &findings.notices {
        let is_large = is_large_waste(notice, findings.size_of(&notice.site).requests);
        let is_open = |item: &symptoms::Item| {
            Hold::of_trap(notice.kind, item) != Some(Hold::AlreadyDisallowed)
        };
        if is_large && notice.items.iter().any(is_open) {
            sites.entry(&notice.site).or_default().push(notice);
        }
    }
    let describe = |(site, notices): (_, Vec<&Notice>)| {
        let extents = notices.iter().filter_map(|notice| notice.waste);
        let crawlers = extents.clone().map(|it| it.crawlers).min().unwrap_or(Purpose::Search);
        let what = What::CrawlWaste {
            crawlers,
            kinds: notices.iter().map(|notice| notice.kind).collect(),
            share: extents.filter(|it| it.crawlers == crawlers).map(|it| it.share).sum(),
            disallow: notices
                .iter()
                .flat_map(|it| super::gate::disallow(it))
                .map(String::from)
                .collect(),
        };
        let items = notices.iter().flat_map(|notice| {
            notice.items.iter().map(|own| Item {
                finding: notice.id.clone(),
                is_line: true,
                hold: Hold::of_trap(notice.kind, own),
                ..item(own)
            })
        });
        Fix::new(site, what, "", items.collect())
    };
    sites.into_iter().map(describe).collect()
}
