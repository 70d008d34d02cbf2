//! How far a site's log tells its clients apart.

use hashbrown::HashMap;

use crate::store::tally::{Client, Hour};

/// No more addresses than this, in all of a log, are those of its proxies.
const MAX_PROXIES: usize = 3;
/// So is one that is alone in the hours which have this share of the visits.
const PROXY_SHARE: f64 = 0.8;
/// From this share on, the log is taken to be so throughout.
const MOST: f64 = 0.9;

#[derive(Debug, Clone, Default)]
pub struct Addresses {
    /// Those that stand for everybody.
    proxies: Vec<Client>,
    pub sight: Sight,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sight {
    #[default]
    Clients,
    /// The last part of each address is zero.
    Networks,
    Proxies,
    /// Some requests have no client, as those from a state of format 1.
    Partial,
    Nothing,
}

impl Addresses {
    /// `clients` are all of the site's, or else more than `MAX_PROXIES` of them.
    pub fn of(hours: &[Hour], clients: &[Client]) -> Addresses {
        let sum = |of: fn(&Hour) -> u64| hours.iter().map(of).sum::<u64>();
        let share = |part: u64, whole: u64| part as f64 / whole.max(1) as f64;
        let mut alone: HashMap<Client, u64> = HashMap::new();
        for hour in hours {
            hour.sole_visitor().inspect(|it| *alone.entry(it.as_old()).or_default() += hour.visits);
        }
        let (all, visits) = (sum(|hour| hour.hits), sum(|hour| hour.visits));
        alone.retain(|_, own| share(*own, visits) >= PROXY_SHARE);
        let proxies = match clients.len() {
            ..=MAX_PROXIES => clients.iter().map(|client| client.as_old()).collect(),
            _ => Vec::from_iter(alone.into_keys()),
        };
        let sight = match share(sum(|hour| hour.unnamed), all) {
            MOST.. => Sight::Nothing,
            _ if !proxies.is_empty() => Sight::Proxies,
            unnamed if unnamed > 1.0 - MOST => Sight::Partial,
            _ if share(sum(|hour| hour.networks), all) >= MOST => Sight::Networks,
            _ => Sight::Clients,
        };
        Addresses { proxies, sight }
    }

    #[inline]
    pub fn is_proxy(&self, client: Client) -> bool {
        self.proxies.contains(&client.as_old())
    }
}
