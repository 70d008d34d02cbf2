//! The signs of a relative path in a template, which leads elsewhere from each folder.

use crate::judge::proof::links::OwnLinks;

/// The first folder of a URL, and the rest of it.
pub fn split_first(url: &str) -> (&str, &str) {
    url.split_at(url[1..].find('/').map_or(1, |at| at + 2))
}

/// Whether it has links, and only from pages of its own first folder.
pub fn is_linked_from_inside(url: &str, links: &OwnLinks) -> bool {
    let (folder, pages) = (split_first(url).0, links.pages.named());
    folder != "/" && !pages.is_empty() && pages.iter().all(|page| page.starts_with(folder))
}
