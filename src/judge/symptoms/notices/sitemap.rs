//! Holds the sitemap against the logs.

use hashbrown::HashMap;

use super::fault::{Fault, NoticeKind};
use crate::judge::proof::Scope;
use crate::judge::proof::history::History;
use crate::judge::proof::page::{busiest, untagged};
use crate::judge::proof::sitemap::Entry;
use crate::judge::proof::sites::Site;
use crate::judge::proof::standing::Standing;
use crate::judge::symptoms::gather::{Detail, Gather};
use crate::model::Answer;
use crate::store::tally::{Form, Outline, Page};
use crate::url::normalize::parts::{extension, is_document};

/// What the logs show of one entry.
#[derive(Debug)]
pub struct Listed {
    site: u32,
    entry: u32,
    /// `None` if only other forms were asked for.
    answer: Option<Answer>,
    hits: u64,
    is_crawled: bool,
    /// `None` unless the page is live under another URL than the entry's.
    elsewhere: Option<Box<Elsewhere>>,
}

#[derive(Debug)]
struct Elsewhere {
    url: String,
    /// The host that serves it by https, if the entry has http.
    https_host: Option<String>,
}

#[derive(Default)]
pub struct Entries(Vec<Listed>);

impl Gather for Entries {
    fn wants(outline: &Outline, scope: &Scope) -> bool {
        scope.options.sitemap.entries(outline.key).next().is_some()
    }

    fn add(&mut self, detail: &Detail, scope: &Scope) {
        if let Standing::Page(history, _) = detail.standing {
            self.0.extend(look_up(detail.page, detail.site, history.is_live(), scope));
        }
    }

    fn merge(&mut self, mut other: Entries, _: &Scope) {
        self.0.append(&mut other.0);
    }
}

impl Entries {
    pub fn sorted(mut self) -> Vec<Listed> {
        self.0.sort_unstable_by_key(|it| (it.site, it.entry));
        self.0
    }
}

fn look_up(page: &Page, site: usize, is_live: bool, scope: &Scope) -> Vec<Listed> {
    let entries = scope.sites.all[site].listed(page.key, scope.options);
    let listed = entries.into_iter().map(|entry| {
        let history_of = |is_it: &dyn Fn(&Form) -> bool| {
            let forms = page.forms.iter().filter(|form| is_it(form));
            let history = History::of(forms.flat_map(|form| &form.cells));
            let answer = history.answer();
            Some((answer, history.hits(answer))).filter(|&(_, hits)| hits > 0)
        };
        // A path that is gone under another host or scheme of the site is gone under this one.
        let seen = history_of(&|form| entry.is(form.host, form.https, form.url)).or_else(|| {
            history_of(&|form| entry.is("", None, form.url)).filter(|seen| seen.0 == Answer::Gone)
        });
        let elsewhere = is_live.then(|| busiest(page, Answer::Live)).map(|form| Elsewhere {
            url: untagged(form.url, scope),
            // The reverse says nothing: behind a proxy, https is logged as http.
            https_host: (form.https == Some(true) && entry.https == Some(false))
                .then(|| form.host.to_owned()),
        });
        Listed {
            site: site as u32,
            entry: entry.index as u32,
            answer: seen.map(|seen| seen.0),
            hits: seen.map_or(0, |seen| seen.1),
            is_crawled: scope.sites.search_hits(page.cells()) > 0,
            elsewhere: elsewhere
                .filter(|it| it.https_host.is_some() || it.url != entry.target)
                .map(Box::new),
        }
    });
    listed.collect()
}

/// `listed` is sorted.
fn seen<'a>(listed: &'a [Listed], site: usize, entry: &Entry) -> Option<&'a Listed> {
    let at =
        listed.binary_search_by_key(&(site as u32, entry.index as u32), |it| (it.site, it.entry));
    at.ok().map(|at| &listed[at])
}

/// Whether a live page looks like one that the sitemap should list, and does not.
pub fn is_left_out(page: &Page, site: &Site, scope: &Scope) -> bool {
    let is_data = || {
        let pages: [&[u8]; 6] = [b"html", b"htm", b"php", b"aspx", b"asp", b"jsp"];
        is_document(page.key)
            && extension(page.key.as_bytes()).is_some_and(|ending| !pages.contains(&ending))
    };
    site.has_sitemap(scope.options)
        && !page.key.contains('?')
        && site.listed(page.key, scope.options).is_empty()
        && !(scope.options.known.is_conventional(page.key)
            || is_data()
            || page.key.starts_with("/api/"))
        && scope.options.robots.is_none_or(|robots| robots.allows(busiest(page, Answer::Live).url))
}

/// `preferred` has the form to keep of each page with several, by site and key.
pub fn faults<'a>(
    listed: &'a [Listed],
    preferred: &'a HashMap<(&str, &str), &str>,
    scope: &'a Scope,
) -> impl Iterator<Item = Fault> {
    let of_answers = listed.iter().filter_map(|seen| {
        let (site, entry) = (seen.site as usize, scope.options.sitemap.entry(seen.entry as usize));
        let keep = preferred
            .get(&(&*scope.sites.all[site].name, entry.key))
            .map(|url| untagged(url, scope));
        let keep = keep.or(seen.elsewhere.as_ref().map(|live| live.url.clone()));
        let other = match seen.elsewhere.as_ref().and_then(|live| live.https_host.as_deref()) {
            Some(host) => {
                let host = if host.is_empty() { entry.host } else { host };
                keep.map(|url| format!("https://{host}{url}"))
            }
            None => keep.filter(|url| !entry.is("", None, url)),
        };
        let kind = match seen.answer {
            Some(Answer::Gone) => NoticeKind::SitemapDead,
            Some(answer) if answer.is_redirect() => NoticeKind::SitemapRedirects,
            _ => other.as_ref().map(|_| NoticeKind::SitemapNotPreferred)?,
        };
        let detail = other.map(|url| format!("list {url}"));
        Some(Fault { detail, ..Fault::new(site, kind, entry.target, seen.hits) })
    });
    // Without a host of its own, a sitemap is held against the busiest site only.
    let busiest = scope.sites.all.iter().map(Site::total_exposure).fold(0.0, f64::max);
    let sites =
        scope.sites.all.iter().enumerate().filter(|(_, site)| site.has_sitemap(scope.options));
    of_answers.chain(sites.flat_map(move |(index, site)| {
        let entries = scope.options.sitemap.all().filter(move |entry| {
            site.may_be(entry.site)
                && (!entry.site.is_empty() || site.total_exposure() == busiest)
                && !scope.options.ignore.is_match(entry.target)
        });
        entries.filter_map(move |entry| {
            let is_crawled = || seen(listed, index, &entry).is_some_and(|seen| seen.is_crawled);
            let kind = match scope.options.robots {
                Some(robots) if !robots.allows(entry.target) => NoticeKind::SitemapBlocked,
                _ => (site.search_hits > 0 && !is_crawled())
                    .then_some(NoticeKind::SitemapNeverCrawled)?,
            };
            Some(Fault::new(index, kind, entry.target, 0))
        })
    }))
}

/// Says so if the sitemap describes none of the sites in the logs.
pub fn mismatch(scope: &Scope) -> Option<String> {
    let sitemap = scope.options.sitemap;
    let name = sitemap
        .sites()
        .first()
        .filter(|_| !scope.sites.all.iter().any(|site| site.has_sitemap(scope.options)))?;
    Some(format!("the sitemap is for {name}, and the logs have no request to that site"))
}
