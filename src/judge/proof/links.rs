//! The links that visitors followed to a URL.

use super::demand::{Witnesses, honest_hits, is_proven_visitor};
use super::live::LivePages;
use super::names::{Names, distinct, hash};
use super::page::untagged;
use super::scope::Scope;
use super::sites::Site;
use crate::lists::crawlers::Crawler;
use crate::model::{Answer, Seconds};
use crate::read::format::is_host;
use crate::store::tally::{Form, Link, LinkKind, Row, Subject, is_search_engine};
use crate::url::normalize::Address;
use crate::url::normalize::parts::path_of;

/// The site's own pages that visitors have given as their referrer.
#[derive(Debug, Clone, Default)]
pub struct Referrers {
    /// A hash of each, sorted.
    all: Vec<u64>,
    pub hits: u64,
    pub live: OwnLinks,
}

/// The links that were followed lately from live pages, or from the site's style sheets.
#[derive(Debug, Clone, Default)]
pub struct OwnLinks {
    pub pages: Names,
    pub hits: u64,
    pub witnesses: Witnesses,
    /// Those who came from another page than the home page.
    pub deep: Witnesses,
}

impl Referrers {
    /// Of the visitors who got this answer since that time. Scanners give the URL that they ask for as its
    /// referrer, so that one is left out.
    pub fn of<'f>(
        forms: &'f [Form],
        (answer, since): (Answer, Seconds),
        site: &Site,
        live: &LivePages,
        scope: &Scope,
    ) -> Self {
        let (mut own, rules) = (Referrers::default(), scope.options.rules);
        let (mut pages, mut links) = (Vec::new(), Vec::new());
        // Whoever was really on a page of the site has loaded its files.
        let is_visitors = move |row: &&Row| {
            row.time() >= since
                && row.crawler == Crawler::NONE
                && is_proven_visitor(row, site, scope)
        };
        let followed = |link: &'f Link| link.requests.iter().filter(is_visitors);
        for form in forms.iter().filter(|form| !form.links.is_empty()) {
            let own_key = rules.key(form.url).0;
            for link in referrers(form, answer) {
                let Some(url) = site.own_target(&link.url, scope.options) else { continue };
                // With whatever tags it was visited, it is one page to edit.
                let url = if url.contains("=*") { untagged(&url, scope) } else { url };
                let (key, hits) = (rules.key(&url).0, followed(link).map(Row::hits).sum());
                if key == own_key || hits == 0 {
                    continue;
                }
                own.all.push(hash(&url));
                own.hits += hits;
                let is_live = path_of(&url).ends_with(".css")
                    || live.has(scope.tally.page_id(Subject::Form, &site.name, &key));
                if is_live && link.last >= site.lately {
                    links.push((link, path_of(&url) != "/"));
                    pages.push((url, hits));
                }
            }
        }
        let witnesses = |only_deep: bool| {
            let links = links.iter().filter(|(_, is_deep)| *is_deep || !only_deep);
            Witnesses::of(links.flat_map(|(link, _)| followed(link)), site, scope)
        };
        let (witnesses, deep) = (witnesses(false), witnesses(true));
        let hits = pages.iter().map(|(_, hits)| hits).sum();
        let live = OwnLinks { pages: Names::of(pages), hits, witnesses, deep };
        Referrers { all: distinct(own.all), live, ..own }
    }

    pub fn merge(&mut self, other: &Referrers) {
        let parts = [&self.live, &other.live];
        self.live = OwnLinks {
            pages: Names::of_all(parts.iter().map(|it| &it.pages)),
            hits: parts.iter().map(|it| it.hits).sum(),
            witnesses: Witnesses::of_all(parts.map(|it| &it.witnesses)),
            deep: Witnesses::of_all(parts.map(|it| &it.deep)),
        };
        self.all = distinct([&self.all[..], &other.all].concat());
        self.hits += other.hits;
    }

    pub fn count(&self) -> usize {
        self.all.len()
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn shares_a_page(&self, other: &Referrers) -> bool {
        self.all.iter().any(|page| other.all.binary_search(page).is_ok())
    }
}

/// Other sites that link to a URL.
#[derive(Debug, Clone, Default)]
pub struct OtherSites {
    pub hosts: Names,
    pub hits: u64,
    pub witnesses: Witnesses,
    /// How many gave the linking page. Referrer spam gives a bare host.
    pub with_page: usize,
}

impl OtherSites {
    pub fn of(forms: &[Form], answer: Answer, site: &Site, scope: &Scope) -> OtherSites {
        let (mut hosts, mut with_page, mut links) = (Vec::new(), Vec::new(), Vec::new());
        for form in forms {
            for link in referrers(form, answer) {
                let Some(Address { host, target, .. }) = other_site(link, site, scope) else {
                    continue;
                };
                let hits = honest_hits(&*link.requests, site, scope);
                // A scanner that knows the site by another name gives the URL that it asks for.
                if hits > 0 && is_host(host.as_bytes()) && path_of(&target) != path_of(form.url) {
                    with_page.extend((target != "/").then(|| hash(&host)));
                    hosts.push((host, hits));
                    links.push(link);
                }
            }
        }
        OtherSites {
            hits: hosts.iter().map(|(_, hits)| hits).sum(),
            hosts: Names::of(hosts),
            witnesses: Witnesses::of(links.iter().flat_map(|it| it.requests.iter()), site, scope),
            with_page: distinct(with_page).len(),
        }
    }
}

/// A referrer on another site that is no search engine, with no `www.` in its host.
pub fn other_site(link: &Link, site: &Site, scope: &Scope) -> Option<Address> {
    let mut address = Address::parse(link.url.as_bytes());
    let is_own = site.is_named(scope.options.rules.site(&address.host));
    if address.host.starts_with("www.") {
        address.host.drain(.."www.".len());
    }
    let is_other =
        !is_own && !address.host.is_empty() && !is_search_engine(address.host.as_bytes());
    (is_other && link.kind == LinkKind::Referrer).then_some(address)
}

fn referrers<'f, 'a>(form: &'f Form<'a>, answer: Answer) -> impl Iterator<Item = &'f Link<'a>> {
    let links = form.links.iter();
    links.filter(move |link| link.kind == LinkKind::Referrer && Answer::of(link.status) == answer)
}
