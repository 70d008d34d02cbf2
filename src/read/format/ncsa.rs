//! The common and combined formats, which most logs are in.

use super::escapes::{Escapes, closing_quote};
use super::fields::{Fields, fits_status};
use super::kinds::is_missing;
use super::plan::Plan;
use super::{split, time};
use crate::read::roles::Role;

/// Whether more fields may follow the user agent.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tail {
    Refused,
    Ignored,
}

#[inline(always)]
pub fn read<'a>(line: &'a [u8], tail: Tail, fields: &mut Fields<'a>) -> Option<()> {
    let ends = |rest: &[u8]| matches!(rest, [] | [b' ', ..]);
    let (start, rest) = line.split_at(split::find(b'"', line)?);
    let (prefix, [b'[', stamp @ .., b']', b' ']) =
        start.split_last_chunk::<{ time::TIME_LENGTH }>()?
    else {
        return None;
    };
    let (stamp, []) = time::written(stamp)? else { return None };
    fields.stamp = stamp;
    fields.set(Role::Prefix, prefix);
    if split::find(b'\\', rest).is_some() {
        fields.escapes = escapes_after(prefix);
    }
    let (request, rest) = rest[1..].split_at(closing_quote(&rest[1..], ends)?);
    fields.set(Role::Request, request);
    let (status, rest) = split::word(rest.get(2..)?);
    let (bytes, rest) = split::word(rest);
    if status.is_empty()
        || !fits_status(status)
        || !(is_missing(bytes) || bytes.iter().all(u8::is_ascii_digit))
    {
        return None;
    }
    fields.set(Role::Status, status);
    fields.set(Role::Bytes, bytes);
    if rest.is_empty() {
        return Some(());
    }
    // A line that was cut short inside its last field still holds a whole request.
    let rest = rest.strip_prefix(b"\"")?;
    let (referrer, rest) = rest.split_at(closing_quote(rest, ends)?);
    fields.set(Role::Referrer, referrer);
    let rest = rest.strip_prefix(b"\" \"")?;
    let (agent, rest) = rest.split_at(closing_quote(rest, ends).unwrap_or(rest.len()));
    fields.set(Role::Agent, agent);
    (rest.len() <= 1 || tail == Tail::Ignored).then_some(())
}

/// The plan for lines like `sample`, which is in the common format or the combined one.
pub fn plan(tail: Tail, sample: &[u8]) -> Plan {
    let is_combined = memchr::memchr_iter(b'"', sample).count() != 2;
    let mut plan = Plan::ncsa(is_combined);
    plan.is_open = is_combined && tail == Tail::Ignored;
    plan
}

/// nginx leaves a missing user empty only with `escape=json` or `escape=none`.
pub fn escapes_after(prefix: &[u8]) -> Escapes {
    if prefix.ends_with(b"-  ") { Escapes::Json } else { Escapes::All }
}
