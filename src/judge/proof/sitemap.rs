//! The pages that a sitemap lists, by canonical key.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::PathBuf;

use hashbrown::HashMap;

use crate::error::{Result, fail};
use crate::lists::{read_sitemaps, rule_matches};
use crate::memory::{Memory, Use};
use crate::url::normalize::{Address, Rules, escapes};

/// The sitemap may always take the least of these, and never more than its offsets can count.
const SIZES: Range<usize> = 16 << 20..1 << 31;
/// In bytes, as measured.
const WORK_AN_ENTRY: usize = 80;

#[derive(Debug, Clone, Copy)]
pub struct Entry<'a> {
    pub index: usize,
    pub site: &'a str,
    pub host: &'a str,
    pub https: Option<bool>,
    pub target: &'a str,
    pub key: &'a str,
}

impl Entry<'_> {
    /// Whether this is the very form that is listed, as far as the log can tell.
    pub fn is(&self, host: &str, https: Option<bool>, url: &str) -> bool {
        (self.target == url || escapes::encode(self.target) == url)
            && (host.is_empty() || self.host.is_empty() || host == self.host)
            && https.zip(self.https).is_none_or(|(a, b)| a == b)
    }
}

/// An entry as places in one text, since a sitemap may have millions.
#[derive(Debug)]
struct Packed {
    origin: u32,
    target: Range<u32>,
    encoded: Range<u32>,
    key: Range<u32>,
}

#[derive(Debug, Default)]
pub struct Sitemap {
    text: String,
    /// In order of key.
    entries: Vec<Packed>,
    /// The places in `entries`, in order of encoded target.
    by_target: Vec<u32>,
    /// Each with its site, its host and its scheme.
    origins: Vec<(String, String, Option<bool>)>,
    sites: Vec<String>,
}

fn part<'a>(text: &'a str, range: &Range<u32>) -> &'a str {
    &text[range.start as usize..range.end as usize]
}

fn is_local(host: &str) -> bool {
    matches!(host, "localhost" | "127.0.0.1" | "0.0.0.0" | "[::1]") || host.ends_with(".localhost")
}

impl Sitemap {
    pub fn read(paths: &[PathBuf], rules: &Rules, memory: Memory) -> Result<Sitemap> {
        let limit = memory.room(Use::SitemapBytes).clamp(SIZES.start, SIZES.end);
        let (mut sitemap, mut origins) = (Sitemap::default(), HashMap::new());
        read_sitemaps(paths, |url| {
            if sitemap.size() <= limit {
                let Address { host, https, target } = Address::parse(url.as_bytes());
                // A site that was built on its author's machine has the right paths all the same.
                let origin = if is_local(&host) { Default::default() } else { (host, https) };
                let origin = *origins.entry(origin).or_insert_with_key(|(host, https)| {
                    sitemap.origins.push((rules.site(host).to_owned(), host.clone(), *https));
                    sitemap.origins.len() as u32 - 1
                });
                sitemap.add(origin, &target, rules);
            }
        })?;
        if sitemap.size() > limit {
            let (name, limit) = (paths[0].display(), limit >> 20);
            return Err(fail(format!(
                "{name}: the sitemap takes more than {limit} MiB; raise --max-memory"
            )));
        }
        let Sitemap { text, entries, by_target, origins, sites } = &mut sitemap;
        entries.sort_unstable_by_key(|it| (part(text, &it.key), it.target.start));
        by_target.extend(0..entries.len() as u32);
        by_target.sort_unstable_by_key(|&at| part(text, &entries[at as usize].encoded));
        sites.extend(BTreeSet::from_iter(origins.iter().map(|origin| origin.0.clone())));
        Ok(sitemap)
    }

    fn add(&mut self, origin: u32, url: &str, rules: &Rules) {
        let start = self.text.len() as u32;
        self.text.push_str(url);
        // The other two are mostly the target, or the start of it.
        let mut place = |text: &str| {
            let own = (!url.starts_with(text)).then_some(self.text.len() as u32);
            self.text.push_str(if own.is_some() { text } else { "" });
            own.unwrap_or(start)..own.unwrap_or(start) + text.len() as u32
        };
        let [target, encoded, key] =
            [url, &escapes::encode(url), &rules.key(url).0].map(&mut place);
        self.entries.push(Packed { origin, target, encoded, key });
    }

    /// In bytes.
    fn size(&self) -> usize {
        self.text.len() + self.entries.len() * (size_of::<Packed>() + size_of::<u32>())
    }

    /// The memory that it adds to a run, in which each entry may be a successor.
    pub fn cost(&self) -> usize {
        self.size() + self.entries.len() * WORK_AN_ENTRY
    }

    pub fn sites(&self) -> &[String] {
        &self.sites
    }

    pub fn entry(&self, index: usize) -> Entry<'_> {
        let Packed { origin, target, key, .. } = &self.entries[index];
        let (site, host, https) = &self.origins[*origin as usize];
        let [target, key] = [target, key].map(|range| part(&self.text, range));
        Entry { index, site, host, https: *https, target, key }
    }

    pub fn entries(&self, key: &str) -> impl Iterator<Item = Entry<'_>> {
        let first = self.entries.partition_point(|it| part(&self.text, &it.key) < key);
        let rest = (first..self.entries.len()).map(|index| self.entry(index));
        rest.take_while(move |entry| entry.key == key)
    }

    /// In order of key.
    pub fn all(&self) -> impl Iterator<Item = Entry<'_>> {
        (0..self.entries.len()).map(|index| self.entry(index))
    }

    /// The first page that a robots.txt pattern would block.
    pub fn first_match(&self, pattern: &str) -> Option<&str> {
        let literal = pattern.split('*').next().unwrap_or_default();
        let target = |at: &u32| part(&self.text, &self.entries[*at as usize].encoded);
        let from = &self.by_target[self.by_target.partition_point(|at| target(at) < literal)..];
        let alike = from.iter().map(target).take_while(|target| target.starts_with(literal));
        alike.into_iter().find(|target| rule_matches(pattern, target))
    }
}
