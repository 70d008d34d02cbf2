//! Dead pages in JSON.

use hashbrown::HashMap;

use super::fixes::Cost;
use super::object::object;
use crate::judge::proof::history::State;
use crate::judge::symptoms::{self, Confidence, Symptoms};
use crate::model::Time;

/// The id of each page's move, by the page's.
pub type Moves<'a> = HashMap<&'a str, &'a str>;

pub fn moves(findings: &Symptoms) -> Moves<'_> {
    let moves = findings.moves.iter();
    moves.flat_map(|section| section.pages.iter().map(|page| (&**page, &*section.id))).collect()
}

object!(Broken<'a> of (broken: &'a symptoms::Broken, moves: &Moves<'a>) {
    id: &'a str = &broken.page.id,
    state: State = broken.state,
    last_ok: Time = broken.last_ok,
    #[serde(flatten)]
    page: Page<'a> = Page::of(&broken.page, moves),
});

object!(Missing<'a> of (missing: &'a symptoms::Missing, moves: &Moves<'a>) {
    id: &'a str = &missing.page.id,
    urgent: bool = missing.is_urgent,
    evidence: &'a [String] = &missing.evidence,
    #[serde(flatten)]
    page: Page<'a> = Page::of(&missing.page, moves),
});

object!(Page<'a> of (page: &'a symptoms::DeadPage, moves: &Moves<'a>) {
    site: Option<&'a str> = page.site.as_deref(),
    path: &'a str = &page.path,
    hits_404: u64 = page.hits_404,
    first_404: Time = page.first_404,
    last_404: Time = page.last_404,
    successor: Option<Successor<'a>> = page.successor.as_ref().map(Successor::of),
    crawled: u64 = page.demand.crawled,
    linked_from: &'a [String] = page.own_links.pages.named(),
    #[serde(flatten)]
    cost: Cost<'a> = Cost::of(&page.demand, page.own_links.hits, (page.other_sites.hits, page.other_sites.hosts.named())),
    queries: u64 = page.queries,
    r#move: Option<&'a str> = moves.get(&*page.id).copied(),
});

object!(Successor<'a> of (new: &'a symptoms::Successor) {
    path: &'a str = &new.path,
    confidence: Confidence = new.confidence,
    evidence: &'a [String] = &new.evidence,
});

object!(Move<'a> of (section: &'a symptoms::Move) {
    id: &'a str = &section.id,
    site: Option<&'a str> = section.site.as_deref(),
    from: &'a str = &section.from,
    to: &'a str = &section.to,
    pages: usize = section.pages.len(),
    hits_404: u64 = section.hits_404,
});
