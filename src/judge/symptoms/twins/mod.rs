//! One content under two keys, which the normalizer cannot know to be one page.

mod alike;
mod folders;
mod stubs;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use hashbrown::HashMap;

pub use stubs::{Stub, Stubs};

use super::id::id;
use super::successors::{Confidence, Guess};
use crate::error::Result;
use crate::judge::proof::Scope;
use crate::judge::proof::demand::Demand;
use crate::judge::proof::live::LivePages;
use crate::model::{Answer, Seconds};
use crate::store::tally::Links;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum TwinKind {
    /// `/x` and `/x.html`.
    Ending,
    /// `/x` and `/index.php/x`, or `/en/x`.
    Prefix,
    /// One id under two slugs.
    Slug,
    /// One page by its id, and by its slug.
    Id,
    /// One slug in two folders.
    Folder,
    /// It has shrunk to a few lines that send its visitors on.
    Stub,
}

#[derive(Debug, Clone)]
pub struct Twin {
    pub id: String,
    pub site: Option<String>,
    pub kind: TwinKind,
    pub url: String,
    /// The URL to keep.
    pub keep: String,
    /// How many pages have a twin in the same way, itself too.
    pub alike: usize,
    pub demand: Demand,
    pub is_current: bool,
    pub takes_posts: bool,
    /// How many clients have got `keep`.
    pub keep_clients: u64,
}

/// Who has got a page, and how strongly the site itself favours it.
#[derive(Default)]
struct Use {
    demand: Demand,
    linked: u64,
}

/// `stubs` come with their successors.
pub fn find<'a>(
    stubs: impl Iterator<Item = (&'a Stub, Option<Guess>)>,
    live: &LivePages,
    scope: &Scope,
) -> Result<Vec<Twin>> {
    let stubs = stubs
        .filter_map(|(stub, new)| Some((stub, new.filter(|it| it.confidence != Confidence::Low)?)));
    let stubs = Vec::from_iter(stubs.map(|(stub, new)| alike::Pair {
        site: stub.site,
        kind: TwinKind::Stub,
        way: String::new(),
        sides: [(stub.key.clone(), stub.path.clone()), (new.key, new.path)],
    }));
    let mut ways: BTreeMap<_, Vec<alike::Pair>> = BTreeMap::new();
    let mut seen = hashbrown::HashSet::new();
    let pairs = folders::pairs(live, scope)?.into_iter().chain(alike::pairs(live, scope)?);
    for pair in pairs.chain(stubs).filter(|pair| seen.insert((pair.site, pair.sides.clone()))) {
        ways.entry((pair.site, pair.kind, pair.way.clone())).or_default().push(pair);
    }
    let name = |site: usize| &*scope.sites.all[site].name;
    let wanted = ways
        .values()
        .flatten()
        .flat_map(|pair| pair.sides.iter().map(|it| (name(pair.site), &*it.0)));
    let uses = scope.select(&wanted.collect(), Links::None, |page| {
        let site = scope.sites.index(page.site).unwrap_or_default();
        let live = page.cells().filter(|cell| cell.answer() == Answer::Live);
        let linked = live.clone().map(|cell| cell.linked).sum();
        (
            (site, page.key.to_owned()),
            Use { demand: Demand::of(live, &scope.sites.all[site], scope), linked },
        )
    })?;
    let (uses, unused): (HashMap<_, _>, _) = (uses.into_iter().collect(), Use::default());
    let of = |pair: &alike::Pair, side: usize| {
        uses.get(&(pair.site, pair.sides[side].0.clone())).unwrap_or(&unused)
    };

    let mut long_sides: HashMap<_, usize> = HashMap::new();
    ways.values()
        .flatten()
        .for_each(|it| *long_sides.entry((it.site, &it.sides[1].0)).or_default() += 1);
    let mut twins = Vec::new();
    for pairs in ways.values() {
        // All pages that are alike go one way, so that advice never points both.
        let favour = |side| {
            let uses = pairs.iter().map(|pair| of(pair, side));
            uses.fold((0, 0), |sum, it| {
                (
                    sum.0 + it.linked.min(it.demand.witnesses.count()),
                    sum.1 + it.demand.witnesses.count(),
                )
            })
        };
        let is_fixed = matches!(pairs[0].kind, TwinKind::Slug | TwinKind::Id | TwinKind::Stub);
        // A product that several collections show belongs to none of them.
        let is_shared = pairs.iter().any(|pair| long_sides[&(pair.site, &pair.sides[1].0)] > 1);
        let keep = usize::from(is_fixed || is_shared || favour(1) >= favour(0));
        twins.extend(pairs.iter().map(|pair| {
            let (site, (key, url)) = (&scope.sites.all[pair.site], &pair.sides[1 - keep]);
            let demand = of(pair, 1 - keep).demand.clone();
            Twin {
                id: id("twin", &site.name, key),
                site: site.label(),
                kind: pair.kind,
                url: url.clone(),
                keep: pair.sides[keep].1.clone(),
                alike: pairs.len(),
                is_current: demand.is_current(site),
                // A login's form posts to its own URL, even if nobody has logged in.
                takes_posts: scope.options.known.is_login(key)
                    || scope.posts.is_in_use(site, url, Seconds::MIN, demand.hits),
                keep_clients: of(pair, keep).demand.witnesses.count(),
                demand,
            }
        }));
    }
    twins.retain(|twin| twin.demand.hits > 0);
    twins.sort_by_cached_key(|twin| {
        (Reverse((twin.demand.crawled, twin.demand.hits)), twin.id.clone())
    });
    let mut seen = hashbrown::HashSet::new();
    twins.retain(|twin| seen.insert(twin.id.clone()));
    Ok(twins)
}
