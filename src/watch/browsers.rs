//! Whether requests that may all have one address come from more than one person.

use crate::judge::proof::enough::SEVERAL;
use crate::store::tally::Client;

/// A bit for each browser, by the end of its client's number. Few of them share one.
#[derive(Debug, Clone, Copy, Default)]
pub struct Browsers(u64);

impl Browsers {
    /// A request that names no client may be anybody's.
    pub fn of(client: Client) -> Browsers {
        Browsers(if client == Client::NONE { u64::MAX } else { 1 << (client.0 % u64::BITS) })
    }

    pub fn and(self, other: Browsers) -> Browsers {
        Browsers(self.0 | other.0)
    }

    /// Two may be one person's phone and laptop.
    pub fn are_of_several_people(self) -> bool {
        u64::from(self.0.count_ones()) >= SEVERAL
    }
}
