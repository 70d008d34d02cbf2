//! The live pages that the page's search answers for.

use serde::Serialize;

use super::room::Room;
use crate::crawl::{Crawl, LivePage, Overview};
use crate::url::mask::secrets;

#[derive(Default, Serialize)]
pub struct Live {
    /// Each with its site, its URL, its hits and the date of its last crawl.
    pub pages: Vec<(String, String, u64, String)>,
    omitted: usize,
}

impl Live {
    pub fn of(crawl: &Crawl) -> Live {
        let Some(Overview { coverage, .. }) = &crawl.overview else { return Live::default() };
        let page = |LivePage { site, url, hits, last_crawl }: &LivePage| {
            let date = last_crawl.map(|time| time.date()).unwrap_or_default();
            (site.clone().unwrap_or_default(), secrets(url), *hits, date)
        };
        // In the page's data, a `<` takes six bytes.
        let size =
            |it: &(String, String, _, _)| it.0.len() + it.1.len() + 5 * it.1.matches('<').count();
        let pages = Room::megabytes(1).take_data(coverage.live.iter().map(page), size);
        Live { omitted: coverage.live_pages - pages.len(), pages }
    }
}
