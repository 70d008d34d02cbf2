//! Every URL with the requests that crawlers made for it, and a sum of those that visitors made.

use super::sites::Sites;
use crate::agent::Crawler;
use crate::error::Result;
use crate::model::Answer;
use crate::tally::{Client, Head, Marks, Name, Row, Stream, Subject, Tally, each_partition};

/// One URL of a site, under any of its hosts and schemes.
pub struct Url<'a> {
    pub site: usize,
    /// Empty for the requests that are for no URL which the tally keeps.
    pub url: &'a str,
    pub key: &'a str,
    /// It was asked for by GET or HEAD, and is no static file.
    pub is_page: bool,
    /// In no fixed order.
    pub crawls: &'a [Row],
    pub visits: Visits,
    /// When anybody last did not find it, or 0.
    pub last_404: u32,
}

#[derive(Debug, Clone, Copy)]
pub struct Visits {
    pub hits: u64,
    pub landings: u64,
    pub first: u32,
    pub last: u32,
    /// The least and the greatest.
    clients: [Client; 2],
}

impl Visits {
    pub const NONE: Visits = Visits {
        hits: 0,
        landings: 0,
        first: u32::MAX,
        last: 0,
        clients: [Client(u32::MAX), Client::NONE],
    };

    #[inline(always)]
    fn of(row: &Row) -> Visits {
        let (hits, landings) = (row.hits(), row.hits_with(Marks::SEARCHED));
        let clients = [row.client.address(); 2];
        Visits { hits, landings, first: row.time, last: row.time, clients }
    }

    #[inline(always)]
    pub fn merge(self, other: Visits) -> Visits {
        Visits {
            hits: self.hits + other.hits,
            landings: self.landings + other.landings,
            first: self.first.min(other.first),
            last: self.last.max(other.last),
            clients: [self.clients[0].min(other.clients[0]), self.clients[1].max(other.clients[1])],
        }
    }

    pub fn has_several_clients(&self) -> bool {
        self.clients[0] < self.clients[1]
    }
}

/// Which requests are read.
pub trait Reading: Sync {
    const STREAMS: &[Stream];

    fn wants_form(&self, head: &Head) -> bool;

    fn wants_crawler(&self, crawler: Crawler) -> bool;

    /// For a live answer to a client that gives no robot's name.
    fn is_visit(&self, row: &Row, site: usize) -> bool;
}

/// Visits the URLs of each page, in order of URL. Returns each thread's result.
pub fn each_page<R: Reading, T: Default + Send>(
    (tally, sites): (&Tally, &Sites),
    reading: &R,
    visit: impl Fn(&mut T, &[Url]) -> Result<()> + Sync,
) -> Result<Vec<T>> {
    const UNWANTED: u32 = u32::MAX;
    each_partition(|own: &mut T, partition| {
        let names = tally.names(partition, |head| reading.wants_form(head))?;
        let site = |name: &Name| sites.index(tally.site(name.head.origin));
        let mut names = Vec::from_iter(names.iter().filter_map(|it| Some((site(&it)?, it))));
        names.sort_unstable_by(|a, b| {
            let by_url = || (a.0, a.1.url()).cmp(&(b.0, b.1.url()));
            a.1.head.page.cmp(&b.1.head.page).then_with(by_url)
        });
        let is_same_page =
            |a: &(usize, Name), b: &(usize, Name)| (a.0, a.1.head.page) == (b.0, b.1.head.page);
        // For each ordinal, its place in `urls` and its site.
        let mut places = vec![(UNWANTED, 0); tally.form_count(partition)];
        let mut urls = Vec::new();
        for same in names.chunk_by(|a, b| is_same_page(a, b) && a.1.url() == b.1.url()) {
            for (site, name) in same {
                places[name.head.id.ordinal()] = (urls.len() as u32, *site as u32);
            }
            urls.push(same[0]);
        }

        let (mut crawls, mut visits) = (Vec::new(), vec![Visits::NONE; urls.len()]);
        let mut last_404s = vec![0; urls.len()];
        let place = |row: &Row| places[row.form.ordinal()].0 as usize;
        tally.rows(partition, if urls.is_empty() { &[] } else { R::STREAMS }, |row| {
            let (at, site) = places[row.form.ordinal()];
            if at == UNWANTED || !is_request(row) {
                return;
            }
            let (at, site) = (at as usize, site as usize);
            if row.answer() == Answer::Gone {
                last_404s[at] = row.time.max(last_404s[at]);
            }
            if row.crawler != Crawler::NONE {
                crawls.extend(reading.wants_crawler(row.crawler).then_some(*row));
            } else if row.stream() == Stream::Pages && reading.is_visit(row, site) {
                visits[at] = visits[at].merge(Visits::of(row));
            }
        })?;
        crawls.sort_unstable_by_key(place);

        let (mut rest, mut visits, mut page) = (&crawls[..], (0..).zip(visits), Vec::new());
        for same in urls.chunk_by(is_same_page) {
            page.clear();
            for (&(site, name), (at, visits)) in same.iter().zip(&mut visits) {
                let crawls;
                (crawls, rest) =
                    rest.split_at(rest.iter().take_while(|it| place(it) == at).count());
                let is_page = name.head.subject() == Subject::Form && !name.head.id.is_file();
                let (url, key, last_404) = (name.url(), name.key(), last_404s[at]);
                page.push(Url { site, url, key, is_page, crawls, visits, last_404 });
            }
            visit(own, &page)?;
        }
        Ok(())
    })
}

/// An older state has each request twice: for its form, and in its site's totals.
#[inline(always)]
pub fn is_request(row: &Row) -> bool {
    row.marks.has(Marks::HIT) || row.marks.has(Marks::TOTAL) && !row.marks.has(Marks::OLD)
}
