//! What the user has said about the site.

use globset::GlobSet;

use super::known::Known;
use super::sitemap::Sitemap;
use crate::lists::Robots;
use crate::memory::Memory;
use crate::store::tally::Page;
use crate::url::normalize::parts::path_of;
use crate::url::normalize::{Rules, escapes};

#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub rules: &'a Rules,
    /// Paths that are not judged.
    pub ignore: &'a GlobSet,
    pub known: &'a Known,
    /// Judge static files too.
    pub assets: bool,
    /// The sites that the user named.
    pub hosts: &'a [String],
    pub sitemap: &'a Sitemap,
    pub robots: Option<&'a Robots>,
    pub memory: Memory,
}

impl Options<'_> {
    pub fn ignores(&self, page: &Page) -> bool {
        self.ignores_urls(page.key, page.forms.iter().map(|form| form.url))
    }

    pub fn ignores_urls<'u>(&self, key: &str, mut urls: impl Iterator<Item = &'u str>) -> bool {
        let matches = |url: &str| {
            [url, path_of(url)].into_iter().any(|text| {
                self.ignore.is_match(text) || self.ignore.is_match(escapes::readable(text))
            })
        };
        !self.ignore.is_empty() && (matches(key) || urls.any(matches))
    }
}
