//! Who asked, as a number that is too short to give an address back.
//!
//! State files hold these numbers, so the hash of the address may never change.

use std::net::IpAddr;

use bytemuck::{Pod, Zeroable};

/// About a thousand IPv4 addresses share each hash.
const ADDRESS_BITS: u32 = 22;
/// States of format 2 have only the first of them, and zeros for the rest.
const OLD_BITS: u32 = 15;
const ADDRESS_SHIFT: u32 = 32 - ADDRESS_BITS;
const OLD_SHIFT: u32 = 32 - OLD_BITS;
const ADDED_BITS: u32 = (1 << OLD_SHIFT) - (1 << ADDRESS_SHIFT);
/// Set for an address that ends in zeros, as those of an anonymised log do.
const NETWORK: u32 = 1 << 9;
/// These depend on the address too, so two clients with one browser and one hash still differ.
const AGENT_BITS: u32 = 0xFF;

/// A hash of its address, and in the low byte one of its address and its user agent together.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Client(pub u32);

impl Client {
    /// The log names none, or a state of format 1 counted it.
    pub const NONE: Client = Client(0);

    /// Of its address. Networks come last, so that most logs use only the first half.
    #[inline(always)]
    pub fn number(self) -> usize {
        (self.0 >> ADDRESS_SHIFT | u32::from(self.is_network()) << ADDRESS_BITS) as usize
    }

    /// By its address as it was logged. One IPv6 network of 64 bits is one client.
    #[inline(always)]
    pub fn of(address: &[u8]) -> Client {
        match address {
            [] => Client::NONE,
            _ if crate::simd::find(*b":,", address).is_some() => Client::of_unusual(address),
            _ => Client::of_bytes(address, address.ends_with(b".0")),
        }
    }

    fn of_unusual(address: &[u8]) -> Client {
        let first = address.split(|&byte| byte == b',').next().unwrap_or(address);
        let first = first.strip_prefix(b"::ffff:").unwrap_or(first);
        let mut parts = first.split(|&byte| byte == b':');
        if let (Some(host), None) = (parts.next(), parts.nth(1)) {
            return Client::of(host);
        }
        match crate::model::ip_address(first) {
            Some(IpAddr::V6(ip)) => Client::of_bytes(&ip.octets()[..8], ip.to_bits() as u64 == 0),
            _ => Client::of_bytes(first, false),
        }
    }

    #[inline(always)]
    fn of_bytes(bytes: &[u8], is_network: bool) -> Client {
        let hash = (fixed_hash(bytes) >> 32) as u32;
        let old = (hash >> OLD_SHIFT).max(1) << OLD_SHIFT;
        let added = (hash & ADDED_BITS).max(1 << ADDRESS_SHIFT);
        Client(old | added | (u32::from(is_network) * NETWORK) | hash & AGENT_BITS)
    }

    /// From the 16 bits that a state of format 2 has.
    pub fn of_old(hash: u16) -> Client {
        Client(u32::from(hash >> 1) << OLD_SHIFT | (u32::from(hash & 1) * NETWORK))
    }

    /// As a state of format 2 would have it.
    pub fn as_old(self) -> Client {
        Client(self.address().0 & !ADDED_BITS)
    }

    #[inline(always)]
    pub fn with_agent(self, agent: u8) -> Client {
        if self == Client::NONE { self } else { Client(self.0 ^ u32::from(agent)) }
    }

    /// Without its agent. Scanners change theirs with every request.
    #[inline(always)]
    pub fn address(self) -> Client {
        Client(self.0 & !AGENT_BITS)
    }

    #[inline(always)]
    pub fn is_network(self) -> bool {
        self.0 & NETWORK != 0
    }
}

#[inline(always)]
pub fn fixed_hash(text: &[u8]) -> u64 {
    let mix = |hash: u64, word: u64| {
        let product = u128::from(hash ^ word) * 0x9E37_79B9_7F4A_7C15;
        (product >> 64) as u64 ^ product as u64
    };
    let fold = || text.iter().fold(0, |word, &byte| word << 8 | u64::from(byte));
    let last = text.last_chunk().map_or_else(fold, |last| u64::from_le_bytes(*last));
    let words = text.as_chunks().0.iter().map(|word| u64::from_le_bytes(*word));
    mix(mix(words.fold(text.len() as u64, mix), last), 0)
}

/// What a state of format 2 has for a referring site.
pub fn old_hash(host: &[u8]) -> u16 {
    ((fixed_hash(host) >> 48) as u16 & !1).max(2)
}

#[test]
fn a_client_has_one_number_however_it_was_logged() {
    let of = |text: &str| Client::of(text.as_bytes());
    for same in ["192.0.2.7:443", "::ffff:192.0.2.7", "192.0.2.7, 10.0.0.1"] {
        assert_eq!(of(same), of("192.0.2.7"), "{same}");
    }
    assert_eq!(of("2001:db8::1"), of("[2001:db8:0:0:5::2]:80"));
    assert_ne!(of("2001:db8::1"), of("2001:db8:1::1"));
    assert!(of("192.0.2.0").is_network() && of("2001:db8::").is_network());
    assert!(!of("192.0.2.10").is_network());
    assert_eq!(of("192.0.2.7").as_old(), Client::of_old(old_hash(b"192.0.2.7")));
}
