//! Sections whose pages all moved by one pattern.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::page::{Broken, DeadPage, Missing};
use crate::judge::proof::enough::MIN_ALIKE;
use crate::judge::symptoms::id::id;
use crate::judge::symptoms::successors::section_pattern;
use crate::url::normalize::parts::path_of;

#[derive(Debug, Clone)]
pub struct Move {
    pub id: String,
    pub site: Option<String>,
    pub from: String,
    pub to: String,
    /// The ids of its pages.
    pub pages: Vec<String>,
    pub hits_404: u64,
}

pub fn moves(broken: &[Broken], missing: &[Missing]) -> Vec<Move> {
    let open = broken.iter().filter(|it| it.is_not_found()).map(|broken| &broken.page);
    let mut sections: BTreeMap<_, Vec<&DeadPage>> = BTreeMap::new();
    for page in open.chain(missing.iter().map(|missing| &missing.page)) {
        let new = page.sure_successor();
        if let Some(pattern) = new.and_then(|new| section_pattern(path_of(&page.path), &new.path)) {
            sections.entry((page.site.clone(), pattern)).or_default().push(page);
        }
    }
    let sections = sections.into_iter().filter(|(_, pages)| pages.len() >= MIN_ALIKE);
    let mut moves = Vec::from_iter(sections.map(|((site, (from, to)), pages)| Move {
        id: id("move", site.as_deref().unwrap_or_default(), &format!("{from} {to}")),
        site,
        from,
        to,
        pages: pages.iter().map(|page| page.id.clone()).collect(),
        hits_404: pages.iter().map(|page| page.hits_404).sum(),
    }));
    moves.sort_by_key(|section| Reverse(section.hits_404));
    moves
}
