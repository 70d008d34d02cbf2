//! Which pages load each picture that few pages load.

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::scope::Scope;
use crate::error::Result;
use crate::store::tally::{Marks, Name, PageId, Stream, Subject, TextId, each_partition};
use crate::url::normalize::Address;
use crate::url::normalize::parts::path_of;

/// A picture that more pages load is part of a template. One or two may be lists that show it.
pub const MAX_PAGES: usize = 4;

pub struct Picture {
    pub site: usize,
    pub path: String,
    /// The keys of the pages that load it.
    pub pages: Vec<String>,
}

/// The pages that have loaded a picture so far, each with one of its URLs.
type Loaders = SmallVec<[(PageId, TextId); MAX_PAGES + 1]>;

/// Those that a page loads which `is_wanted` accepts, in order of site and path.
pub fn of(is_wanted: impl Fn(PageId) -> bool + Sync, scope: &Scope) -> Result<Vec<Picture>> {
    let tally = scope.tally;
    let key = |text: TextId| -> Result<String> {
        let target = Address::parse(tally.text(text)?.as_bytes()).target;
        Ok(scope.options.rules.key(&target).0.into_owned())
    };
    let shares = each_partition(|found: &mut Vec<Picture>, partition| {
        let names = tally.names(partition, |head| head.id.is_file())?;
        let (mut places, mut pictures) = (vec![None; tally.form_count(partition)], Vec::new());
        let mut by_path = HashMap::new();
        for name in names.iter().filter(|name| !is_code_or_font(name)) {
            let place = (tally.site(name.head.origin), path_of(name.url()));
            places[name.head.id.ordinal()] = Some(*by_path.entry(place).or_insert_with(|| {
                pictures.push((place, Loaders::new()));
                pictures.len() - 1
            }));
        }
        let mut failure = None;
        tally.rows(partition, if pictures.is_empty() { &[] } else { &[Stream::Files] }, |row| {
            let Some(((site, _), loaders)) = places[row.form.ordinal()].map(|at| &mut pictures[at])
            else {
                return;
            };
            let is_new = loaders.len() <= MAX_PAGES
                && row.marks.has(Marks::LOADED)
                && loaders.iter().all(|(_, text)| *text != row.referrer);
            match is_new.then(|| key(row.referrer)) {
                Some(Ok(key)) => {
                    let page = tally.page_id(Subject::Form, site, &key);
                    let is_known = loaders.iter().any(|(known, _)| *known == page);
                    loaders.extend((!is_known).then_some((page, row.referrer)));
                }
                Some(Err(error)) => failure = Some(error),
                None => {}
            }
        })?;
        for ((site, path), loaders) in pictures {
            let is_telling = loaders.len() <= MAX_PAGES && loaders.iter().any(|it| is_wanted(it.0));
            if let Some(site) = scope.sites.index(site).filter(|_| is_telling) {
                let pages = loaders.iter().map(|(_, text)| key(*text)).collect::<Result<_>>()?;
                found.push(Picture { site, path: path.to_owned(), pages });
            }
        }
        failure.map_or(Ok(()), Err)
    })?;
    let mut pictures = Vec::from_iter(shares.into_iter().flatten());
    pictures.sort_unstable_by(|a, b| (a.site, &a.path).cmp(&(b.site, &b.path)));
    Ok(pictures)
}

/// Every page of a site loads these, so they say nothing of which page it is.
fn is_code_or_font(name: &Name) -> bool {
    ["js", "css", "woff2", "woff", "ttf", "ico"].iter().any(|it| path_of(name.url()).ends_with(it))
}
