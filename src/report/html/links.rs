//! The site's own wrong links, by the page that has to be edited.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::room::Room;
use super::tasks::{items, row_id};
use super::text::{Html, prose, url};
use crate::judge::advice::{Finding, Fix, What};
use crate::judge::symptoms::{Confidence, Symptoms};

/// A page with links to mend.
pub struct Editable {
    pub page: Html,
    pub links: Vec<Link>,
}

pub struct Link {
    /// The row that tells of it, and the place of that row's task.
    pub row: String,
    pub place: usize,
    pub url: Html,
    /// Where it should lead, as far as that is known.
    pub remedy: Html,
}

/// Those with the most links first, and how many there was no room for.
pub fn by_page(fixes: &[Fix], findings: &Symptoms) -> (Vec<Editable>, usize) {
    let mut pages: BTreeMap<_, Vec<(usize, &Fix, &Finding)>> = BTreeMap::new();
    // A rule for the whole site mends these, and no edit of a page does.
    let is_edit = |fix: &Fix| !matches!(fix.what, What::Host { .. } | What::CrawlWaste { .. });
    for (place, fix) in (1..).zip(fixes).filter(|(_, fix)| is_edit(fix)) {
        let site = findings.name_to_show(&fix.site);
        for item in items(fix) {
            for page in item.cost.linked_from.named() {
                pages.entry((site.unwrap_or_default(), page)).or_default().push((place, fix, item));
            }
        }
    }
    let mut pages = Vec::from_iter(pages);
    pages.sort_by_key(|(_, links)| Reverse(links.len()));
    let link = |&(place, fix, item): &(usize, &Fix, &Finding)| Link {
        row: row_id(fix, item),
        place,
        url: url(&item.url),
        remedy: prose(&match (&item.target, item.confidence) {
            (Some(target), None | Some(Confidence::High)) => format!("-> {target}"),
            (Some(target), _) => format!("-> perhaps {target}"),
            (None, _) => item.detail.clone().unwrap_or_default(),
        }),
    };
    let all = pages.iter().map(|((site, page), links)| Editable {
        page: url(&format!("{site}{page}")),
        links: links.iter().map(link).collect(),
    });
    let size = |it: &Editable| {
        it.page.len() + it.links.iter().map(|it| it.url.len() + it.remedy.len() + 80).sum::<usize>()
    };
    let shown = Room::megabytes(1).take(all, 0, size);
    let omitted = pages.len() - shown.len();
    (shown, omitted)
}
