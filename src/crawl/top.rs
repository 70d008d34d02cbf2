//! The busiest of many URLs, and how many there are.

use std::cmp::Reverse;

use crate::model::Time;

/// `--by url` has them all.
const MOST: usize = 1000;

#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
pub struct Named {
    pub url: String,
    pub hits: u64,
    pub last: Option<Time>,
}

#[derive(Debug, Clone, Default, serde::Serialize)]
pub struct Top {
    pub count: u64,
    pub hits: u64,
    /// The busiest first, once it is finished.
    pub urls: Vec<Named>,
}

impl Top {
    /// Each URL comes once, with all its hits.
    pub(super) fn add(&mut self, url: String, hits: u64, last: Option<Time>) {
        self.merge(Top { count: 1, hits, urls: vec![Named { url, hits, last }] });
    }

    pub(super) fn merge(&mut self, mut other: Top) {
        self.count += other.count;
        self.hits += other.hits;
        self.urls.append(&mut other.urls);
        if self.urls.len() >= 2 * MOST {
            self.finish();
        }
    }

    pub(super) fn finish(&mut self) {
        self.urls
            .sort_unstable_by(|a, b| (Reverse(a.hits), &a.url).cmp(&(Reverse(b.hits), &b.url)));
        self.urls.truncate(MOST);
    }
}
