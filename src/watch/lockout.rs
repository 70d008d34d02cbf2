//! A whole site that turns its visitors or search crawlers away, or sends all of them home.
//!
//! Each such answer alone is ordinary: a page may be private, and a firewall refuses bots all day.
//! So it takes a run of them, during which next to nobody is served.

use std::collections::{BTreeMap, BTreeSet};

use super::arrivals::Arrival;
use super::browsers::Browsers;
use super::incident::{Alert, FRESH};
use super::page::Trouble;
use crate::judge::proof::enough::{HANDFUL, MIN_ALIKE, SEVERAL};
use crate::lists::crawlers::{Crawler, Purpose};
use crate::model::{Answer, Seconds};
use crate::store::tally::Marks;
use crate::url::normalize::Address;
use crate::url::normalize::parts::path_of;

/// A shorter run may be a reload of the server's config.
const MIN_LENGTH: Seconds = 30;
/// A run ends with a longer pause. Crawlers come more slowly than visitors, and slow down when refused.
const MAX_PAUSE: Seconds = 2 * 60;
const MAX_CRAWLER_PAUSE: Seconds = 15 * 60;
/// A crawler that was first refused hours ago, and more often than this since, is no news.
const MAX_OLD_FAULTS: u64 = 2 * HANDFUL;
/// No more of a run's pages, or of its clients, are remembered.
const MAX_KEPT: usize = 1000;
const MAX_URLS: usize = 20;

pub const TROUBLES: [Trouble; 3] = [Trouble::LockedOut, Trouble::SentHome, Trouble::CrawlerRefused];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Met {
    Fault,
    Page,
}

/// What a request shows about one of `TROUBLES`, if anything. `has_worked` says whether its page
/// was served before.
pub fn met(
    trouble: Trouble,
    Arrival { name, request, .. }: &Arrival,
    has_worked: bool,
) -> Option<Met> {
    let row = &request.row;
    let is_concerned = match trouble {
        Trouble::CrawlerRefused => row.crawler.purpose() == Some(Purpose::Search),
        Trouble::SentHome => row.crawler == Crawler::NONE && name.key() != "/",
        _ => row.crawler == Crawler::NONE,
    };
    let is_next = row.marks.has(Marks::NEXT);
    let is_fault = || match trouble {
        // Firewalls rightly answer 403 to those who only claim to be a crawler.
        Trouble::CrawlerRefused => {
            row.status == 429 || row.status == 403 && row.crawler.is_verified()
        }
        Trouble::SentHome => {
            let to = if is_next { &request.referrer } else { &request.location };
            to.as_ref().is_some_and(|url| path_of(&Address::parse(url.as_bytes()).target) == "/")
        }
        _ => matches!(row.status, 401 | 403 | 429),
    };
    match row.answer() {
        _ if !is_concerned || row.form.is_file() => None,
        Answer::Live => Some(Met::Page),
        _ => (has_worked && is_fault()).then_some(Met::Fault),
    }
}

/// The faults since the site last served several visitors, or several requests of one crawler.
#[derive(Default)]
pub struct Run {
    /// The first, even if pauses have ended runs since.
    began: Option<Seconds>,
    /// How many there have been since then.
    faults: u64,
    first: Seconds,
    last: Seconds,
    statuses: BTreeMap<u16, u64>,
    /// The hits of each URL.
    pages: BTreeMap<String, u64>,
    refused: BTreeSet<u64>,
    served: BTreeSet<u64>,
    refused_browsers: Browsers,
}

pub enum Turn {
    Begins(Alert),
    Ends,
}

impl Run {
    /// `is_proxied` if all who got its page had one address, and `is_told` if its alert is open.
    pub fn add(
        &mut self,
        trouble: Trouble,
        met: Met,
        arrival: &Arrival,
        is_proxied: bool,
        is_told: bool,
    ) -> Option<Turn> {
        let (row, is_of_crawler) = (&arrival.request.row, trouble == Trouble::CrawlerRefused);
        // A crawler, or a proxy, counts with each request.
        let client = row.client.address();
        let who = if is_of_crawler || is_proxied {
            u64::from(row.time) << 32 | u64::from(row.form.0)
        } else {
            client.number() as u64
        };
        let pause = if is_of_crawler { MAX_CRAWLER_PAUSE } else { MAX_PAUSE };
        if met == Met::Page {
            self.served.insert(who);
            // A rate limit lets some of a crawler's requests through.
            let enough = if is_of_crawler && !is_told { self.refused.len() } else { 0 };
            let has_ended = self.served.len() >= enough.max(SEVERAL as usize);
            if has_ended {
                *self = Run::default();
            }
            return (has_ended && is_told).then_some(Turn::Ends);
        } else if is_told || self.pages.is_empty() || row.time() - self.last > pause {
            *self = Run {
                began: self.began.or(Some(row.time())),
                faults: self.faults,
                first: row.time(),
                ..Run::default()
            };
        }
        (self.last, self.faults) = (row.time(), self.faults + 1);
        *self.statuses.entry(row.status).or_default() += 1;
        self.refused.extend((self.refused.len() < MAX_KEPT).then_some(who));
        self.refused_browsers = self.refused_browsers.and(Browsers::of(row.client));
        if self.pages.len() < MAX_KEPT {
            *self.pages.entry(arrival.name.url().to_owned()).or_default() += 1;
        }
        // A crawler that has long been refused may be unwanted, and the report tells of it.
        let is_old = self.began.is_some_and(|began| self.last - began > FRESH);
        let is_news = !(is_of_crawler && is_old && self.faults > MAX_OLD_FAULTS);
        let is_enough = is_news
            && (is_of_crawler || self.refused_browsers.are_of_several_people())
            && self.last - self.first >= MIN_LENGTH
            && self.pages.len() >= MIN_ALIKE
            && self.refused.len() as u64 >= HANDFUL;
        is_enough.then(|| Turn::Begins(std::mem::take(self).alert(trouble, arrival)))
    }

    fn alert(self, trouble: Trouble, arrival: &Arrival) -> Alert {
        let mut pages = Vec::from_iter(self.pages);
        pages.sort_by_key(|(_, hits)| std::cmp::Reverse(*hits));
        Alert {
            status: self
                .statuses
                .into_iter()
                .max_by_key(|(_, hits)| *hits)
                .map(|(status, _)| status),
            pages: pages.len(),
            visitors: if trouble == Trouble::CrawlerRefused {
                0
            } else {
                self.refused.len() as u64
            },
            urls: pages.into_iter().take(MAX_URLS).map(|(url, _)| (url, None)).collect(),
            crawler: arrival.request.row.crawler.claimed().name().to_owned(),
            ..Alert::new(trouble, arrival.site, self.first, self.last)
        }
    }
}
