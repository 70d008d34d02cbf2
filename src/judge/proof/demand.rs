//! Who asked for something. Anyone can make a hit, so what counts is clients who have proved something.

use smallvec::SmallVec;

use super::enough::SEVERAL;
use super::scope::Scope;
use super::sites::Site;
use crate::lists::crawlers::{Crawler, Purpose};
use crate::model::{Answer, Seconds, Time};
use crate::store::tally::{Cell, Client, Marks, Row, TextId};

/// Where clients cannot be told apart, this many hits count as one, as does each day.
const HITS_A_CLIENT: u64 = 2;

/// Some distinct clients.
#[derive(Debug, Clone, Default)]
pub struct Witnesses {
    /// Sorted, once they are all there.
    clients: SmallVec<[Client; 4]>,
    /// Of requests whose client is not known.
    unknown_hits: u64,
    unknown_days: u64,
}

impl Witnesses {
    pub fn count(&self) -> u64 {
        self.known() + self.unknown_days.max(self.unknown_hits.div_ceil(HITS_A_CLIENT))
    }

    /// Those that an address vouches for.
    pub fn known(&self) -> u64 {
        self.clients.len() as u64
    }

    /// Those who made these requests.
    pub fn of<'a>(rows: impl Iterator<Item = &'a Row>, site: &Site, scope: &Scope) -> Witnesses {
        let mut own = Witnesses::default();
        for row in rows {
            witness(row, || is_script(row, site, scope), site, scope)
                .inspect(|&client| own.add(client, row.hits()));
        }
        own.sorted()
    }

    pub fn of_all<'a>(parts: impl IntoIterator<Item = &'a Witnesses>) -> Witnesses {
        let mut all = Witnesses::default();
        parts.into_iter().for_each(|part| all.append(part));
        all.sorted()
    }

    #[inline]
    fn add(&mut self, client: Client, hits: u64) {
        if client == Client::NONE {
            self.unknown_hits += hits;
        } else if self.clients.last() != Some(&client) {
            self.make_room(1);
            self.clients.push(client);
        }
    }

    fn append(&mut self, other: &Witnesses) {
        self.make_room(other.clients.len());
        self.clients.extend_from_slice(&other.clients);
        self.unknown_hits += other.unknown_hits;
        self.unknown_days = self.unknown_days.max(other.unknown_days);
    }

    /// So that memory follows clients, and not requests.
    #[inline]
    fn make_room(&mut self, more: usize) {
        const MANY: usize = 1 << 16;
        if self.clients.len() >= MANY && self.clients.len() + more > self.clients.capacity() {
            self.sort();
            self.clients.reserve(self.clients.len());
        }
    }

    fn sort(&mut self) {
        self.clients.sort_unstable();
        // A client that an older state also knew is one client.
        self.clients.dedup_by(|next, kept| {
            (next == kept || next.as_old() == *kept).then(|| *kept = *next).is_some()
        });
    }

    fn sorted(mut self) -> Witnesses {
        self.sort();
        self.clients.shrink_to_fit();
        self
    }
}

/// Who vouches for a request: `Client::NONE` if that is not known, and nobody for a scanner's or a
/// script's.
#[inline(always)]
fn witness(
    row: &Row,
    is_script: impl FnOnce() -> bool,
    site: &Site,
    scope: &Scope,
) -> Option<Client> {
    // In a log with no host, a link that seems to be the site's own may be another site's.
    let may_be_outside = row.answer() != Answer::Live && !site.has_host;
    match row.client.address() {
        _ if is_false_crawler(row) => None,
        client if client == Client::NONE || site.addresses.is_proxy(client) => Some(Client::NONE),
        _ if !may_be_outside && is_script() => None,
        client => (!scope.scanners.has(row)).then_some(client),
    }
}

/// Scanners borrow a search crawler's name. A true one gives no referrer when it asks for a page.
#[inline(always)]
fn is_false_crawler(row: &Row) -> bool {
    row.crawler != Crawler::NONE
        && row.referrer != TextId::NONE
        && row.answer() == Answer::Gone
        && !row.form.is_file()
        && !row.crawler.is_verified()
        && row.crawler.purpose() == Some(Purpose::Search)
}

/// Whether its client passes for a browser, and has loaded no page's files that day.
#[inline(always)]
pub fn loads_nothing(row: &Row, site: &Site, scope: &Scope) -> bool {
    site.shows_browsers
        && (row.crawler == Crawler::NONE)
            & !row.marks.has(Marks::SEARCHED)
            & (row.client != Client::NONE)
        && !scope.tally.totals.visits.has(row)
}

/// Whether it had files to load: it got a page, or says that it came from one.
#[inline(always)]
fn had_a_page(row: &Row) -> bool {
    (row.answer() == Answer::Live) | row.marks.has(Marks::LINKED)
}

#[inline(always)]
fn is_script(row: &Row, site: &Site, scope: &Scope) -> bool {
    had_a_page(row) && loads_nothing(row, site, scope)
}

/// For a request that gives no robot's name.
#[inline(always)]
pub fn is_visitor(row: &Row, site: &Site, scope: &Scope) -> bool {
    !is_script(row, site, scope) && !scope.scanners.has(row)
}

/// The same, and it has shown that it is a browser.
#[inline(always)]
pub fn is_proven_visitor(row: &Row, site: &Site, scope: &Scope) -> bool {
    !loads_nothing(row, site, scope) && witness(row, || false, site, scope).is_some()
}

/// The hits that somebody vouches for.
pub fn honest_hits<'a>(rows: impl IntoIterator<Item = &'a Row>, site: &Site, scope: &Scope) -> u64 {
    let is_honest =
        |row: &&Row| witness(row, || is_script(row, site, scope), site, scope).is_some();
    rows.into_iter().filter(is_honest).map(Row::hits).sum()
}

/// The requests that somebody vouches for.
#[derive(Debug, Clone, Default)]
pub struct Demand {
    pub witnesses: Witnesses,
    pub hits: u64,
    pub days: u64,
    pub first: Seconds,
    pub last: Seconds,
    /// Those that are neither robots nor scripts, and their hits.
    pub browsers: Witnesses,
    pub browser_hits: u64,
    /// The browsers that are proven: by a page's files, or by coming from a search engine.
    pub visitors: Witnesses,
    /// Visits from a search engine.
    pub landings: u64,
    pub landers: Witnesses,
    /// Hits by search crawlers.
    pub crawled: u64,
    pub crawl_days: u64,
}

impl Demand {
    pub fn of<'a>(cells: impl Iterator<Item = &'a Cell>, site: &Site, scope: &Scope) -> Demand {
        let mut own = Arrivals::default();
        cells.for_each(|cell| cell.requests.iter().for_each(|row| own.add(row, site, scope)));
        own.finish()
    }

    pub fn of_all<'a>(parts: impl IntoIterator<Item = &'a Demand>) -> Demand {
        let mut all = Arrivals::default();
        parts.into_iter().for_each(|part| all.add_demand(part));
        all.finish()
    }

    /// Whether a search engine has crawled it, or has sent a visitor.
    pub fn is_known_to_search(&self) -> bool {
        self.crawled + self.landings > 0
    }

    /// Whether search crawlers want it. They try any link once, and come back to what they keep.
    pub fn is_recrawled(&self) -> bool {
        self.crawl_days >= SEVERAL
    }

    /// Whether a visitor or a search crawler has asked at all.
    pub fn is_proven(&self) -> bool {
        self.visitors.count() + self.crawled > 0
    }

    /// Of its first and its last hit, if it has any.
    pub fn times(&self) -> Option<[Time; 2]> {
        (self.hits > 0).then_some([self.first, self.last].map(Time))
    }

    /// Whether anybody has asked lately.
    pub fn is_current(&self, site: &Site) -> bool {
        self.hits > 0 && self.last >= site.lately
    }
}

/// A demand while it is being counted.
#[derive(Debug, Clone, Default)]
pub struct Arrivals {
    demand: Demand,
    /// For each day with a hit, which kinds of client came. In order of day.
    days: SmallVec<[(u16, u8); 4]>,
}

/// The kinds of client whose days are counted, as bits.
const ANY: u8 = 1;
const SEARCH_CRAWLER: u8 = 4;
const UNKNOWN: u8 = 8;
const UNKNOWN_BROWSER: u8 = 2;

impl Arrivals {
    #[inline]
    pub fn add(&mut self, row: &Row, site: &Site, scope: &Scope) {
        let is_unproven = loads_nothing(row, site, scope);
        let is_script = is_unproven && had_a_page(row);
        let Some(client) = witness(row, || is_script, site, scope) else { return };
        let (is_unknown, hits) = (client == Client::NONE, row.hits());
        let mut kinds = if is_unknown { ANY | UNKNOWN } else { ANY };
        self.count(hits, [row.time(); 2]);
        let own = &mut self.demand;
        own.witnesses.add(client, hits);
        if row.crawler == Crawler::NONE && !is_script {
            kinds |= if is_unknown { UNKNOWN_BROWSER } else { 0 };
            own.browsers.add(client, hits);
            own.browser_hits += hits;
            if !is_unproven {
                own.visitors.add(client, hits);
            }
            if row.marks.has(Marks::SEARCHED) {
                own.landings += hits;
                own.landers.add(client, hits);
            }
        } else if scope.sites.is_search(row.crawler) {
            kinds |= SEARCH_CRAWLER;
            own.crawled += hits;
        }
        self.add_day(row.day() as u16, kinds);
    }

    /// Its days are not known one by one, so the part that has the most speaks for all.
    pub fn add_demand(&mut self, other: &Demand) {
        if other.hits > 0 {
            self.count(other.hits, [other.first, other.last]);
        }
        let own = &mut self.demand;
        own.witnesses.append(&other.witnesses);
        own.browsers.append(&other.browsers);
        own.browser_hits += other.browser_hits;
        own.visitors.append(&other.visitors);
        own.landers.append(&other.landers);
        own.landings += other.landings;
        own.crawled += other.crawled;
        own.days = own.days.max(other.days);
        own.crawl_days = own.crawl_days.max(other.crawl_days);
    }

    pub fn hits(&self) -> u64 {
        self.demand.hits
    }

    pub fn merge(&mut self, other: &Arrivals) {
        self.add_demand(&other.demand);
        other.days.iter().for_each(|&(day, kinds)| self.add_day(day, kinds));
    }

    pub fn finish(self) -> Demand {
        let Arrivals { demand: mut own, days } = self;
        for (kind, count) in [
            (ANY, &mut own.days),
            (SEARCH_CRAWLER, &mut own.crawl_days),
            (UNKNOWN, &mut own.witnesses.unknown_days),
            (UNKNOWN_BROWSER, &mut own.browsers.unknown_days),
        ] {
            *count = (*count).max(days.iter().filter(|day| day.1 & kind != 0).count() as u64);
        }
        let [witnesses, browsers, visitors, landers] =
            [own.witnesses, own.browsers, own.visitors, own.landers].map(Witnesses::sorted);
        Demand { witnesses, browsers, visitors, landers, ..own }
    }

    #[inline]
    fn count(&mut self, hits: u64, [first, last]: [Seconds; 2]) {
        let own = &mut self.demand;
        own.first = if own.hits == 0 { first } else { own.first.min(first) };
        own.last = own.last.max(last);
        own.hits += hits;
    }

    #[inline]
    fn add_day(&mut self, day: u16, kinds: u8) {
        match self.days.last_mut() {
            Some(last) if last.0 == day => last.1 |= kinds,
            _ => match self.days.binary_search_by_key(&day, |known| known.0) {
                Ok(at) => self.days[at].1 |= kinds,
                Err(at) => self.days.insert(at, (day, kinds)),
            },
        }
    }
}
