//! What all requests to a site come to, whatever they asked for.

use std::hash::Hash;

use hashbrown::HashMap;

use super::client::Client;
use super::hosts::{HostId, OriginId};
use super::row::{Marks, Row};
use super::visits::Staged;
use super::visits::Visits;
use crate::lists::crawlers::Crawler;
use crate::model::{Answer, HOUR, Seconds};

/// More clients than this need not be told apart in the totals.
const FEW_CLIENTS: usize = 4;

/// The requests of one hour.
#[derive(Debug, Clone, Copy)]
pub struct Hour {
    pub first: Seconds,
    pub last: Seconds,
    pub hits: u64,
    pub gone: u64,
    /// Those that failed with a 5xx.
    pub errors: u64,
    pub last_success: Option<Seconds>,
    /// Those with no client, and those with only a network.
    pub unnamed: u64,
    pub networks: u64,
    /// Live hits by clients that give no robot's name, and the least and the greatest of those.
    pub visits: u64,
    /// Those of them that loaded a file for a page.
    pub loads: u64,
    visitors: [Client; 2],
}

impl Hour {
    const EMPTY: Hour = Hour {
        first: Seconds::MAX,
        last: 0,
        hits: 0,
        gone: 0,
        errors: 0,
        last_success: None,
        unnamed: 0,
        networks: 0,
        visits: 0,
        loads: 0,
        visitors: [Client(u32::MAX), Client::NONE],
    };

    #[inline(always)]
    fn add(&mut self, row: &Row) {
        let (hits, client) = (row.hits(), row.client.address());
        (self.first, self.last) = (self.first.min(row.time()), self.last.max(row.time()));
        self.hits += hits;
        if client == Client::NONE {
            self.unnamed += hits;
        } else if client.is_network() {
            self.networks += hits;
        }
        if row.is_success() {
            self.last_success = Some(self.last_success.unwrap_or(0).max(row.time()));
            if row.answer() == Answer::Live
                && row.crawler == Crawler::NONE
                && client != Client::NONE
            {
                self.visits += hits;
                self.loads += row.hits_with(Marks::LOADED);
                self.visitors = [self.visitors[0].min(client), self.visitors[1].max(client)];
            }
        } else if row.answer() == Answer::Gone {
            self.gone += hits;
        } else if row.status >= 500 {
            self.errors += hits;
        }
    }

    #[inline(always)]
    pub fn merge(&mut self, other: &Hour) {
        (self.first, self.last) = (self.first.min(other.first), self.last.max(other.last));
        self.hits += other.hits;
        self.gone += other.gone;
        self.errors += other.errors;
        self.last_success = self.last_success.max(other.last_success);
        self.unnamed += other.unnamed;
        self.networks += other.networks;
        self.visits += other.visits;
        self.loads += other.loads;
        let [least, most] = self.visitors;
        self.visitors = [least.min(other.visitors[0]), most.max(other.visitors[1])];
    }

    pub fn start(&self) -> Seconds {
        self.first - self.first % HOUR
    }

    /// The client that made all of its visits.
    pub fn sole_visitor(&self) -> Option<Client> {
        Some(self.visitors[0]).filter(|&least| least == self.visitors[1])
    }
}

#[derive(Debug, Default)]
pub struct Totals {
    /// By origin and hour since 1970.
    pub hours: HashMap<(OriginId, u32), Hour>,
    pub answers: HashMap<(OriginId, u16, Crawler), u64>,
    /// The requests that suggest each host, where the log has none.
    pub hosts: HashMap<(OriginId, HostId), u64>,
    /// All of an origin's clients if it has few, and otherwise at least `FEW_CLIENTS` of them.
    pub clients: Vec<Vec<Client>>,
    pub visits: Visits,
    /// The time of the last request that is known only as part of a sum.
    pub summed_until: Option<Seconds>,
}

impl Totals {
    pub fn add(&mut self, rows: &[Staged]) {
        self.visits.add(rows);
        let hosts = rows.iter().filter(|it| it.row.marks.has(Marks::NAMES_HOST));
        count(hosts.map(|it| ((it.origin, it.host), it.host, it.row.hits())), &mut self.hosts);
        let counted = rows.iter().filter(|it| it.row.marks.has(Marks::TOTAL));
        let answer = |Staged { row, origin, .. }: &Staged| {
            let hint = u32::from(row.status) + 7 * u32::from(row.crawler.0) + 13 * origin;
            ((*origin, row.status, row.crawler), hint, row.hits())
        };
        count(counted.map(answer), &mut self.answers);
        let place = |it: &Staged| (it.origin, it.row.time / HOUR as u32);
        for same in rows.chunk_by(|a, b| place(a) == place(b)) {
            let own = || same.iter().map(|it| &it.row).filter(|row| row.marks.has(Marks::TOTAL));
            let mut hour = Hour::EMPTY;
            own().for_each(|row| hour.add(row));
            if hour.first > hour.last {
                continue;
            }
            self.add_hour(place(&same[0]), &hour);
            let is_summed = own().next().is_some_and(|row| row.marks.has(Marks::CLOSED));
            self.summed_until = self.summed_until.max(is_summed.then_some(hour.last));
            let origin = same[0].origin as usize;
            let is_full =
                |all: &Totals| all.clients.get(origin).is_some_and(|it| it.len() >= FEW_CLIENTS);
            for row in own() {
                if is_full(self) {
                    break;
                }
                self.add_client(origin, row.client.address());
            }
        }
    }

    #[inline(always)]
    fn add_hour(&mut self, place: (OriginId, u32), hour: &Hour) {
        self.hours.entry(place).and_modify(|own| own.merge(hour)).or_insert(*hour);
    }

    fn add_client(&mut self, origin: usize, client: Client) {
        self.clients.resize(self.clients.len().max(origin + 1), Vec::new());
        if client != Client::NONE && !self.clients[origin].contains(&client) {
            self.clients[origin].push(client);
        }
    }

    pub fn merge(&mut self, other: Totals) {
        other.hours.iter().for_each(|(place, hour)| self.add_hour(*place, hour));
        other.answers.into_iter().for_each(|(at, n)| *self.answers.entry(at).or_default() += n);
        other.hosts.into_iter().for_each(|(at, n)| *self.hosts.entry(at).or_default() += n);
        for (origin, clients) in other.clients.into_iter().enumerate() {
            clients.into_iter().for_each(|client| self.add_client(origin, client));
        }
        self.visits.merge(other.visits);
        self.summed_until = self.summed_until.max(other.summed_until);
    }
}

/// Adds hits to `counts`. Keys are few, so each has a small number that mostly tells it from others.
#[inline(always)]
fn count<K: Copy + Eq + Hash>(
    hits: impl Iterator<Item = (K, u32, u64)>,
    counts: &mut HashMap<K, u64>,
) {
    let mut add =
        |own: Option<(K, u64)>| own.map(|(key, hits)| *counts.entry(key).or_default() += hits);
    let mut recent = [None; 64];
    for (key, hint, hits) in hits {
        match &mut recent[hint as usize % 64] {
            Some((known, sum)) if *known == key => *sum += hits,
            other => _ = add(other.replace((key, hits))),
        }
    }
    recent.into_iter().for_each(|own| _ = add(own));
}
