//! The pages that a server's own sitemaps list. A staging site's name the real host, so only
//! their paths count, and nothing but this server is asked.

use std::collections::{BTreeSet, VecDeque};
use std::io::{Cursor, Read};

use super::server::Unreached;
use super::site::{LiveSite, target_of};
use crate::error::{About, Error, Result, fail};
use crate::judge::proof::enough::MAX_HOPS;
use crate::lists::{Listed, MAX_URLS, parse_sitemap, sitemaps_in};
use crate::read::source::Stream;

const USUAL: &str = "/sitemap.xml";
const MAX_SITEMAPS: usize = 1000;
/// Of one that is compressed, once it is unpacked.
const MAX_BYTES: u64 = 50 << 20;

impl LiveSite<'_> {
    pub fn listed_pages(&self) -> Result<Vec<Listed>> {
        let on_site = |url: &str| self.resolve("/", url).map(|url| target_of(&url));
        let robots = self.text_at("/robots.txt")?.unwrap_or_default();
        let mut pending = VecDeque::from_iter(sitemaps_in(&robots).filter_map(on_site));
        let (mut seen, mut pages, mut missing) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
        // Its robots.txt may be a copy of the old site's.
        let mut usual = Some(USUAL.to_owned());
        while let Some(target) =
            pending.pop_front().or_else(|| usual.take().filter(|_| pages.is_empty()))
        {
            if seen.len() == MAX_SITEMAPS || pages.len() > MAX_URLS {
                return Err(fail(format!(
                    "--against: it has over {MAX_SITEMAPS} sitemaps, or {MAX_URLS} URLs"
                )));
            } else if !seen.insert(target.clone()) {
                continue;
            }
            let text = self.text_at(&target)?;
            match text.map(|text| parse_sitemap(&text, &mut |url| pages.extend(on_site(url)))) {
                Some(Ok(more)) => pending.extend(more.iter().filter_map(|url| on_site(url))),
                _ => missing.push(target),
            }
        }
        if pages.is_empty() {
            return Err(fail(format!(
                "--against: the server has no sitemap that lists a page, by its robots.txt or at {USUAL}\n  \
                 hint: pass a list of the new site's URLs with --new"
            )));
        }
        missing.iter().for_each(|target| self.missed(target, &Unreached::NoSitemap));
        Ok(pages.into_iter().map(|url| Listed { url, title: String::new() }).collect())
    }

    /// `None` if the server has no such file.
    fn text_at(&self, first: &str) -> Result<Option<String>> {
        let mut target = first.to_owned();
        for _ in 0..MAX_HOPS {
            let response = match self.server.download(&target) {
                Err(Unreached::LeftOut(_)) => return Ok(None),
                response => response.map_err(|cause| unreached(first, &cause))?,
            };
            if response.status == 200 {
                let mut bytes = Vec::new();
                let stream = Stream::of_pipe(Box::new(Cursor::new(response.body)));
                stream.and_then(|it| it.take(MAX_BYTES).read_to_end(&mut bytes)).about(first)?;
                return Ok(Some(String::from_utf8_lossy(&bytes).into_owned()));
            }
            let next = response.headers("location").find_map(|link| self.resolve(&target, link));
            let Some(next) = next.map(|url| target_of(&url)).filter(|it| *it != target) else {
                break;
            };
            target = next;
        }
        Ok(None)
    }
}

fn unreached(target: &str, cause: &Unreached) -> Error {
    let hint = cause.hint().unwrap_or("pass a list of the new site's URLs with --new");
    fail(format!("--against: {target} was {}\n  hint: {hint}", cause.as_detail()))
}
