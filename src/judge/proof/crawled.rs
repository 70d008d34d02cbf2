//! Every URL with the requests that crawlers made for it, and a sum of those that visitors made.

use std::ops::Range;

use super::sites::Sites;
use crate::error::Result;
use crate::lists::crawlers::Crawler;
use crate::model::Answer;
use crate::store::tally::{Client, Head, Marks, Name, Row, Stream, Subject, Tally, each_partition};

/// One URL of a site, under any of its hosts and schemes.
#[derive(Clone, Copy)]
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

/// The URLs of one page, of which there is at least one. There may be millions, so each is put
/// together only when it is read.
#[derive(Clone, Copy)]
pub struct Urls<'a> {
    /// Each with its site.
    names: &'a [(usize, Name<'a>)],
    sums: &'a [Sum],
    crawls: &'a [Row],
}

impl<'a> Urls<'a> {
    pub fn iter(self) -> impl DoubleEndedIterator<Item = Url<'a>> + Clone {
        (0..self.names.len()).map(move |at| self.at(at))
    }

    #[inline(always)]
    pub fn at(self, at: usize) -> Url<'a> {
        let ((site, name), Sum { visits, last_404, crawls }) = (self.names[at], &self.sums[at]);
        Url {
            site,
            url: name.url(),
            key: name.key(),
            is_page: name.head.subject() == Subject::Form && !name.head.id.is_file(),
            crawls: &self.crawls[crawls.start as usize..crawls.end as usize],
            visits: *visits,
            last_404: *last_404,
        }
    }
}

/// What the requests for one URL come to.
#[derive(Clone)]
struct Sum {
    visits: Visits,
    last_404: u32,
    /// Its part of the partition's crawls.
    crawls: Range<u32>,
}

impl Sum {
    const NONE: Sum = Sum { visits: Visits::NONE, last_404: 0, crawls: 0..0 };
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
    visit: impl Fn(&mut T, Urls) -> Result<()> + Sync,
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
        // For each ordinal, its place in `sums` and its site.
        let mut places = vec![(UNWANTED, 0); tally.form_count(partition)];
        let is_same_url =
            |a: &(usize, Name), b: &(usize, Name)| is_same_page(a, b) && a.1.url() == b.1.url();
        for (at, same) in (0..).zip(names.chunk_by(is_same_url)) {
            for (site, name) in same {
                places[name.head.id.ordinal()] = (at, *site as u32);
            }
        }
        names.dedup_by(|a, b| is_same_url(a, b));

        let (mut crawls, mut sums) = (Vec::new(), vec![Sum::NONE; names.len()]);
        tally.rows(partition, if names.is_empty() { &[] } else { R::STREAMS }, |row| {
            let (at, site) = places[row.form.ordinal()];
            let Some(sum) = sums.get_mut(at as usize).filter(|_| row.is_request()) else { return };
            if row.answer() == Answer::Gone {
                sum.last_404 = row.time.max(sum.last_404);
            }
            if row.crawler != Crawler::NONE {
                crawls.extend(reading.wants_crawler(row.crawler).then_some(*row));
            } else if row.stream() == Stream::Pages && reading.is_visit(row, site as usize) {
                sum.visits = sum.visits.merge(Visits::of(row));
            }
        })?;
        let place = |row: &Row| places[row.form.ordinal()].0 as usize;
        crawls.sort_unstable_by_key(place);
        let mut start = 0;
        for same in crawls.chunk_by(|a, b| place(a) == place(b)) {
            sums[place(&same[0])].crawls = start..start + same.len() as u32;
            start += same.len() as u32;
        }

        let mut rest = &sums[..];
        for names in names.chunk_by(is_same_page) {
            let sums;
            (sums, rest) = rest.split_at(names.len());
            visit(own, Urls { names, sums, crawls: &crawls })?;
        }
        Ok(())
    })
}
