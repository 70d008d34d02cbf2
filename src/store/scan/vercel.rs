//! Vercel sends a record for each line that a function prints, and each describes the whole request.

use hashbrown::HashSet;
use memchr::memmem::find;

use crate::read::source::stable_hash;

/// A request's records lie within so many requests of each other.
const REMEMBERED: usize = 1 << 16;

/// The ids of the latest requests, and of those before them.
#[derive(Default)]
pub struct RequestIds([HashSet<u64>; 2]);

impl RequestIds {
    /// `None` unless a log that starts so is Vercel's.
    pub fn for_log(start: &[u8]) -> Option<RequestIds> {
        let mut records = crate::read::format::lines(start).filter(|line| line.starts_with(b"{"));
        records.any(|line| id_in(line).is_some()).then(RequestIds::default)
    }

    /// Whether an earlier record was about the same request.
    pub fn is_repeated(&mut self, line: &[u8]) -> bool {
        let Some(id) = id_in(line).map(|id| stable_hash(&[id])) else { return false };
        let [latest, earlier] = &mut self.0;
        if latest.len() == REMEMBERED {
            *earlier = std::mem::take(latest);
        }
        !latest.insert(id) || earlier.contains(&id)
    }
}

/// Only a record that says what the visitor got stands for its request.
fn id_in(line: &[u8]) -> Option<&[u8]> {
    let status = after_key(after_key(line, br#""proxy""#)?, br#""statusCode""#)?;
    let id = after_key(line, br#""requestId""#)?.strip_prefix(b"\"")?;
    let id = &id[..memchr::memchr(b'"', id)?];
    (matches!(status, [b'1'..=b'5', ..]) && !id.is_empty()).then_some(id)
}

fn after_key<'a>(text: &'a [u8], key: &[u8]) -> Option<&'a [u8]> {
    let rest = text[find(text, key)? + key.len()..].trim_ascii_start();
    Some(rest.strip_prefix(b":")?.trim_ascii_start())
}
