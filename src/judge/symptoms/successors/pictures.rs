//! A page that loads the pictures which only a dead page loaded is that page, under any name.

use hashbrown::HashMap;

use super::old::Old;
use crate::error::Result;
use crate::judge::proof::{Scope, pictures};
use crate::store::tally::Subject;

/// What a live page has of an old page's pictures.
#[derive(Debug, Clone, Default)]
pub struct Shared {
    pub pictures: usize,
    /// Those that no other live page loads.
    pub sole: usize,
    /// The first of them by name.
    pub example: String,
}

/// By site and key of a live page: each old page whose pictures it loads.
pub type Pictures = HashMap<(usize, String), Vec<(usize, Shared)>>;

pub fn find(olds: &[Old], scope: &Scope) -> Result<Pictures> {
    let id =
        |site: usize, key| scope.tally.page_id(Subject::Form, &scope.sites.all[site].name, key);
    let pages = olds.iter().enumerate().filter(|(_, old)| old.was_page && !old.is_back);
    let index: HashMap<_, _> = pages.map(|(at, old)| (id(old.site, old.key), at)).collect();
    let mut shared = Pictures::new();
    if index.is_empty() {
        return Ok(shared);
    }
    for picture in &pictures::of(|page| index.contains_key(&page), scope)? {
        let old = |key| {
            index.get(&scope.tally.page_id(Subject::Form, &scope.sites.all[picture.site].name, key))
        };
        let news = Vec::from_iter(picture.pages.iter().filter(|key| old(key).is_none()));
        for new in &news {
            let own = shared.entry((picture.site, (*new).clone())).or_default();
            for &old in picture.pages.iter().filter_map(|key| old(key)) {
                let at = own.binary_search_by_key(&old, |it| it.0).unwrap_or_else(|at| {
                    own.insert(
                        at,
                        (old, Shared { example: picture.path.clone(), ..Shared::default() }),
                    );
                    at
                });
                own[at].1.pictures += 1;
                own[at].1.sole += usize::from(news.len() == 1);
            }
        }
    }
    Ok(shared)
}
