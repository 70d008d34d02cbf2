//! One JSON object a line, read by the names of its keys.
//!
//! Not a strict parser: nginx writes `\x22` and invalid UTF-8 into what it calls JSON.

use hashbrown::HashMap;

use super::escapes::{Escapes, closing_quote};
use super::fields::{Dialect, Fields, fits_status};
use super::kinds::is_method;
use super::plan::{End, Plan};
use super::time;
use crate::model::Seconds;
use crate::read::roles::{self, ROLES, Role};

/// Caddy needs four levels.
pub const MAX_DEPTH: usize = 32;
/// Keys can be header names, which strangers choose.
const MAX_REMEMBERED: usize = 4096;
/// No key that has a role is nearly as long.
const MAX_NAME: usize = 64;

/// Remembers what keys mean, since line after line has the same ones in the same order.
#[derive(Debug, Default)]
pub struct Keys {
    by_name: HashMap<Vec<u8>, (Role, u8)>,
    by_place: Vec<Key>,
    /// The keys of the enclosing objects, each followed by a dot.
    path: Vec<u8>,
}

#[derive(Debug)]
struct Key {
    path: Vec<u8>,
    /// From its opening quote to the start of its value.
    text: Vec<u8>,
    name_length: usize,
    role: Role,
    rank: u8,
    /// Set if only one vendor has this key.
    dialect: Option<Dialect>,
}

struct Walk<'a, 'w> {
    keys: &'w mut Keys,
    fields: &'w mut Fields<'a>,
    ranks: [u8; ROLES],
    place: usize,
    /// Where the date and the time of day have a key each.
    day: Option<Seconds>,
    clock: Option<Seconds>,
    /// Caddy has no sign of the scheme but an object about TLS.
    has_tls: bool,
    /// Every value, if a plan is being made.
    values: Option<Vec<Value<'a>>>,
}

struct Value<'a> {
    /// The line from the value's first byte on.
    onward: &'a [u8],
    length: usize,
    is_quoted: bool,
    meaning: (Role, u8),
}

pub fn read<'a>(line: &'a [u8], keys: &mut Keys, fields: &mut Fields<'a>) -> Option<()> {
    let mut walk = Walk::new(keys, fields);
    walk.line(line)?;
    let has = |role: Role| walk.ranks[role as usize] != u8::MAX;
    let joined = walk.day.zip(walk.clock).filter(|_| !has(Role::Time));
    let is_request = (has(Role::Time) || joined.is_some()) && has(Role::Status);
    let (path, has_tls) = ((Role::LoosePath, walk.ranks[Role::LoosePath as usize]), walk.has_tls);
    note_habits(fields, path == roles_uri(), has_tls);
    let local = fields.dialect != Dialect::CloudFront;
    joined.inspect(|(day, clock)| fields.stamp = time::Stamp { seconds: day + clock, local });
    if memchr::memchr(b'\\', line).is_some() {
        fields.escapes = Escapes::All;
    }
    is_request.then_some(())
}

/// The log line that an object holds under one key, if the object is no request itself.
pub fn line_inside(line: &[u8], keys: &mut Keys) -> Option<Vec<u8>> {
    use serde_json::Value as Json;
    if !line.starts_with(b"{") || read(line, keys, &mut Fields::default()).is_some() {
        return None;
    }
    let object: serde_json::Map<String, Json> =
        serde_json::from_slice(line.strip_suffix(b",").unwrap_or(line)).ok()?;
    let named = |name| object.iter().find(|(key, _)| key.eq_ignore_ascii_case(name));
    let inner = match roles::LINE_NAMES.split_ascii_whitespace().find_map(named)?.1 {
        Json::String(text) => text.clone().into_bytes(),
        // The journal's way with what is not UTF-8.
        bytes => serde_json::from_value(bytes.clone()).ok()?,
    };
    Some(super::wrappers::unwrap(&inner, &mut Vec::new()).to_vec())
}

/// The plan for lines that have the keys of `sample`, in its order.
pub fn plan(sample: &[u8], keys: &mut Keys) -> Option<Plan> {
    let mut fields = Fields::default();
    let mut walk = Walk { values: Some(Vec::new()), ..Walk::new(keys, &mut fields) };
    walk.line(sample).filter(|()| !sample.contains(&b'\\'))?;
    let values = walk.values?;
    let meanings = Vec::from_iter(values.iter().map(|value| value.meaning));
    let roles = roles::best(&meanings);
    if !roles.contains(&Role::Time) || walk.has_tls && roles.contains(&Role::Scheme) {
        return None;
    }
    let mut plan = Plan::new(b'"', &sample[..sample.len() - values[0].onward.len()]);
    let is_uri =
        |(meaning, role): (&(Role, u8), &Role)| *meaning == roles_uri() && *role == meaning.0;
    note_habits(&mut plan.habits, meanings.iter().zip(&roles).any(is_uri), walk.has_tls);
    plan.habits.dialect = walk.fields.dialect;
    for (at, (value, &role)) in values.iter().zip(&roles).enumerate() {
        let next = values.get(at + 1).map_or(0, |next| next.onward.len());
        let then = &value.onward[value.length..value.onward.len() - next];
        plan.push(role, if value.is_quoted { End::DELIMITER } else { End::Bare }, then);
        // Another key would stand in for an empty value.
        if role != Role::Unused && meanings.iter().filter(|other| other.0 == role).count() > 1 {
            plan.need_last();
        }
    }
    Some(plan)
}

/// A bare `uri` may be nginx's `$uri`, which is the file that it chose.
fn note_habits(fields: &mut Fields, path_is_uri: bool, has_tls: bool) {
    (fields.resolved, fields.host_may_be_client) = (path_is_uri, true);
    if has_tls {
        fields.set(Role::Scheme, b"https");
    }
}

fn roles_uri() -> (Role, u8) {
    static URI: std::sync::LazyLock<(Role, u8)> =
        std::sync::LazyLock::new(|| roles::by_name(b"uri"));
    *URI
}

impl<'a, 'w> Walk<'a, 'w> {
    fn new(keys: &'w mut Keys, fields: &'w mut Fields<'a>) -> Walk<'a, 'w> {
        keys.path.clear();
        let ranks = [u8::MAX; ROLES];
        Walk { keys, fields, ranks, place: 0, day: None, clock: None, has_tls: false, values: None }
    }

    fn line(&mut self, line: &'a [u8]) -> Option<()> {
        let rest = self.object(line.strip_prefix(b"{")?, 1)?;
        matches!(rest.trim_ascii(), b"" | b",").then_some(())
    }

    /// Reads from after `{`, and returns what follows `}`.
    fn object(&mut self, mut text: &'a [u8], depth: usize) -> Option<&'a [u8]> {
        loop {
            text = text.trim_ascii_start();
            if let [b'}', rest @ ..] = text {
                return Some(rest);
            }
            let key = self.keys.at(&mut self.place, text)?;
            let (name, role, rank) = (&text[1..][..key.name_length], key.role, key.rank);
            text = &text[key.text.len()..];
            self.fields.dialect = key.dialect.unwrap_or(self.fields.dialect);
            text = self.value(text, name, (role, rank), depth)?.trim_ascii_start();
            text = text.strip_prefix(b",").or(text.starts_with(b"}").then_some(text))?;
        }
    }

    #[inline(always)]
    fn value(
        &mut self,
        text: &'a [u8],
        name: &[u8],
        meaning: (Role, u8),
        depth: usize,
    ) -> Option<&'a [u8]> {
        let (onward, value, rest) = match text.trim_ascii_start() {
            [b'"', text @ ..] => {
                let end = closing_quote(text, |_| true)?;
                (text, &text[..end], &text[end + 1..])
            }
            text @ [b'{' | b'[', ..] => return self.nested(text, name, meaning, depth + 1),
            text => match text
                .split_at(text.iter().position(|byte| matches!(byte, b',' | b'}' | b']'))?)
            {
                (b"null", rest) => return Some(rest),
                (value, rest) => (text, value.trim_ascii_end(), rest),
            },
        };
        // Some logs have only the method under `request`.
        let meaning = if meaning.0 == Role::Request && is_method(value) {
            (Role::Method, u8::MAX - 1)
        } else {
            meaning
        };
        if let Some(values) = &mut self.values {
            let is_quoted = onward.get(value.len()) == Some(&b'"');
            values.push(Value { onward, length: value.len(), is_quoted, meaning });
        }
        let (role, rank) = meaning;
        if role != Role::Unused && rank < self.ranks[role as usize] && self.accept(role, value) {
            self.ranks[role as usize] = rank;
            self.fields.set(role, value);
        }
        Some(rest)
    }

    /// Keys such as `time` and `status` mean other things in other logs.
    #[inline(always)]
    fn accept(&mut self, role: Role, value: &[u8]) -> bool {
        match role {
            Role::Time => {
                let stamp = time::whole(value);
                if stamp.is_none() {
                    let whole =
                        |(seconds, rest): (Seconds, &[u8])| rest.is_empty().then_some(seconds);
                    self.day = self.day.or(time::date(value).and_then(whole));
                    self.clock = self.clock.or(time::clock(value).and_then(whole));
                }
                stamp.map(|stamp| self.fields.stamp = stamp).is_some()
            }
            Role::Status => fits_status(value),
            _ => !value.is_empty(),
        }
    }

    fn nested(
        &mut self,
        text: &'a [u8],
        name: &[u8],
        meaning: (Role, u8),
        depth: usize,
    ) -> Option<&'a [u8]> {
        if depth > MAX_DEPTH {
            return None;
        }
        let mut rest = &text[1..];
        if text[0] == b'{' {
            let outer = self.keys.path.len();
            self.keys.path.extend_from_slice(&name[..name.len().min(MAX_NAME)]);
            self.keys.path.push(b'.');
            self.has_tls |= self.keys.path == b"request.tls.";
            rest = self.object(rest, depth)?;
            self.keys.path.truncate(outer);
            return Some(rest);
        }
        loop {
            rest = rest.trim_ascii_start();
            if let [b']', rest @ ..] = rest {
                return Some(rest);
            }
            rest = self.value(rest, name, meaning, depth)?.trim_ascii_start();
            rest = rest.strip_prefix(b",").or(rest.starts_with(b"]").then_some(rest))?;
        }
    }
}

impl Keys {
    /// The key that starts `text`, which is the line's `count`th.
    #[inline(always)]
    fn at(&mut self, count: &mut usize, text: &[u8]) -> Option<&Key> {
        let place = self.by_place.len().min(*count).min(MAX_REMEMBERED);
        *count += 1;
        let is_same = |key: &Key| {
            text.get(..key.text.len()).is_some_and(|text| crate::simd::equal(text, &key.text))
                && crate::simd::equal(&key.path, &self.path)
        };
        if !self.by_place.get(place).is_some_and(is_same) {
            self.learn(place, text)?;
        }
        self.by_place.get(place)
    }

    #[cold]
    fn learn(&mut self, place: usize, text: &[u8]) -> Option<()> {
        let name = text.strip_prefix(b"\"")?;
        let name = &name[..closing_quote(name, |_| true)?];
        let value = text[name.len() + 2..].trim_ascii_start().strip_prefix(b":")?;
        if self.by_name.len() > MAX_REMEMBERED {
            self.by_name.clear();
        }
        let full_name = [&self.path, &name[..name.len().min(MAX_NAME)]].concat();
        let (role, rank) =
            *self.by_name.entry(full_name).or_insert_with_key(|name| roles::by_path(name));
        let dialect = match name {
            b"x-edge-location" | b"x-edge-request-id" | b"x-host-header" => {
                Some(Dialect::CloudFront)
            }
            b"reqTimeSec" => Some(Dialect::Akamai),
            _ => None,
        };
        let text = text[..text.len() - value.len()].to_vec();
        let key =
            Key { path: self.path.clone(), text, name_length: name.len(), role, rank, dialect };
        match self.by_place.get_mut(place) {
            Some(slot) => *slot = key,
            None => self.by_place.push(key),
        }
        Some(())
    }
}
