//! Numbers the hosts that were asked for, and those that referred. Strangers can make up any number
//! of both, so there is a limit to each.

use crate::url::normalize::Rules;
use std::hash::{BuildHasher, Hash};

use hashbrown::HashMap;

/// A site's own name is among the first referring hosts.
const MAX_REFERRING: usize = 50_000;
/// When the room is used up, a host has to be met this often to get a number. Made-up ones are not.
const MIN_MEETINGS: u32 = 20;
const WAITING_PLACES: u64 = 1 << 14;

pub type OriginId = u32;
/// The scheme and the host of a referrer, as they were spelled.
pub type HostId = u32;

#[derive(Default)]
pub struct Hosts {
    origins: Numbering<Origin>,
    referring: Numbering<Vec<u8>>,
    /// In each place, the hash of the origin that is met most often there, and its lead.
    waiting: HashMap<u64, (u64, u32)>,
}

#[derive(Default)]
struct Numbering<T> {
    all: Vec<T>,
    ids: HashMap<T, u32>,
}

impl<T: Clone + Eq + Hash> Numbering<T> {
    fn id(&mut self, item: &T) -> u32 {
        self.ids.get(item).copied().unwrap_or_else(|| {
            self.ids.insert(item.clone(), self.all.len() as u32);
            self.all.push(item.clone());
            self.all.len() as u32 - 1
        })
    }
}

impl Hosts {
    pub fn origins(&self) -> &[Origin] {
        &self.origins.all
    }

    pub fn origin_id(&mut self, origin: &Origin) -> OriginId {
        self.origins.id(origin)
    }

    /// Half of the `room` is for the first origins, and half for later ones that turn out to be busy.
    pub fn admit(&mut self, origin: &Origin, room: usize) -> Option<OriginId> {
        let used = self.origins.all.len();
        let is_admitted = used < room / 2
            || self.origins.ids.contains_key(origin)
            || used < room && self.meet(origin) >= MIN_MEETINGS;
        is_admitted.then(|| self.origins.id(origin))
    }

    /// Returns how often it has been met, at least.
    fn meet(&mut self, origin: &Origin) -> u32 {
        let hash = self.waiting.hasher().hash_one(origin);
        let (leader, lead) = self.waiting.entry(hash % WAITING_PLACES).or_default();
        if *lead == 0 {
            *leader = hash;
        }
        *lead = if *leader == hash { *lead + 1 } else { *lead - 1 };
        if *leader == hash { *lead } else { 0 }
    }

    /// Past the limit, that of the empty host.
    pub fn referring_id(&mut self, host: &[u8]) -> HostId {
        let hosts = &mut self.referring;
        hosts.ids.get(host).copied().unwrap_or_else(|| {
            hosts.id(&if hosts.all.len() < MAX_REFERRING { host.to_vec() } else { Vec::new() })
        })
    }

    pub fn referring(&self, id: HostId) -> &[u8] {
        &self.referring.all[id as usize]
    }
}

/// Who served a request.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Origin {
    pub host: String,
    pub https: Option<bool>,
    /// The site's name where there is no host. Both may be empty.
    pub label: String,
}

impl Origin {
    /// The site of the requests whose host or form there was no room for.
    pub const OTHERS: &str = "(others)";

    pub fn others() -> Origin {
        Origin { label: Origin::OTHERS.into(), ..Origin::default() }
    }

    /// A copy whose texts are allocated even if they are empty. On some CPUs, `memcmp` takes a
    /// hundred times as long for the dangling pointer of an empty `String`.
    pub fn allocated(&self) -> Origin {
        let copy = |text: &str| String::with_capacity(text.len().max(1)) + text;
        Origin { host: copy(&self.host), https: self.https, label: copy(&self.label) }
    }

    pub fn site(&self, rules: &Rules) -> &str {
        if self.host.is_empty() { &self.label } else { rules.site(&self.host) }
    }
}
