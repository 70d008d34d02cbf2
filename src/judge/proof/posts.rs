//! The paths that forms post to. A redirect would turn such a POST into a GET.

use hashbrown::HashMap;

use super::enough::SEVERAL;
use super::sites::Site;
use crate::model::{DAY, Seconds};
use crate::store::tally::{Cell, Page};
use crate::url::normalize::parts::{mask_ids, path_of};

/// A form that nobody has sent for this long is probably gone.
const RECENT: Seconds = 30 * DAY;

/// The POST, PUT, PATCH and DELETE requests that were accepted, by site and path.
#[derive(Debug, Default)]
pub struct Posts(HashMap<(String, String), Vec<Day>>);

/// Some of one day's posts.
#[derive(Debug)]
struct Day {
    last: Seconds,
    hits: u64,
    linked: u64,
}

impl Posts {
    pub fn add(&mut self, page: &Page) {
        for form in &page.forms {
            let days = form.cells.iter().map(|&Cell { last, hits, linked, .. }| Day {
                last,
                hits,
                linked,
            });
            self.0.entry((page.site.into(), form.url.into())).or_default().extend(days);
        }
    }

    pub fn merge(&mut self, other: Posts) {
        self.0.extend(other.0);
    }

    /// The first path that `matches`, and has taken posts after `since`.
    pub fn first_in_use(
        &self,
        site: &Site,
        since: Seconds,
        matches: impl Fn(&str) -> bool,
    ) -> Option<&str> {
        let is_in_use = |days: &[Day]| {
            let recent = days.iter().filter(|day| day.last >= since.max(site.now() - RECENT));
            // A program sends no referrer, and calls more often than a scanner.
            recent.clone().any(|day| day.linked > 0)
                || recent.map(|day| day.hits).sum::<u64>() >= SEVERAL
        };
        // The tally has `*` for a number, which may be a year or a month.
        let spellings =
            |path: &str| [path.to_owned(), path.replacen('*', "2000", 1).replace('*', "01")];
        let in_use = self.0.iter().filter(|((name, path), days)| {
            *name == site.name && is_in_use(days) && spellings(path).iter().any(|it| matches(it))
        });
        in_use.map(|((_, path), _)| &**path).min()
    }

    /// Whether the path of `url` has taken posts lately, and after `since`. `gets` are its hits.
    pub fn is_in_use(&self, site: &Site, url: &str, since: Seconds, gets: u64) -> bool {
        let place = || {
            let mut path = Vec::new();
            mask_ids(path_of(url).as_bytes(), &mut path);
            (site.name.clone(), String::from_utf8_lossy(&path).into_owned())
        };
        let Some(days) = (!self.0.is_empty()).then(|| self.0.get(&place())).flatten() else {
            return false;
        };
        // Scanners post to `/index.php` too, but seldom, and mostly with no referrer. One that has
        // a referrer costs only a rule to uncomment, while a missed form would be broken.
        let recent = || days.iter().filter(|day| day.last >= since.max(site.now() - RECENT));
        recent().any(|day| day.linked > 0) || recent().map(|day| day.hits).sum::<u64>() >= gets
    }
}
