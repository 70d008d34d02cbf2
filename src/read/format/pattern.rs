//! A layout as a list of literals and fields. Format strings, presets and learned layouts all
//! compile to it.

use super::escapes::{Escapes, closing_quote};
use super::fields::{Dialect, Fields, fits_status};
use super::kinds::is_token;
use super::plan::{End, Plan, Times};
use super::time::{self, Stamp};
use super::{ncsa, split};
use crate::read::roles::Role;

#[derive(Debug, Clone, Default)]
pub struct Pattern {
    /// What the line starts with.
    pub lead: Vec<u8>,
    pub steps: Vec<Step>,
    /// The `strftime` format of the time. Without one, any known shape is read.
    pub time_format: Option<String>,
    pub escapes: Escapes,
    pub dialect: Dialect,
    /// See `Request::resolved`.
    pub resolved: bool,
    /// If set, the line must end with the last step, and no bare field may hold this separator.
    pub separator: Option<u8>,
}

/// A field, and the literal text that ends it.
#[derive(Debug, Clone)]
pub struct Step {
    pub role: Role,
    /// Empty for the last field of a line, and for one that a path follows directly.
    pub then: Vec<u8>,
}

impl Pattern {
    pub fn push_literal(&mut self, text: &[u8]) {
        self.steps.last_mut().map_or(&mut self.lead, |step| &mut step.then).extend_from_slice(text);
    }

    pub fn push_field(&mut self, role: Role) {
        self.steps.push(Step { role, then: Vec::new() });
    }

    pub fn read<'a>(&self, line: &'a [u8], fields: &mut Fields<'a>) -> Option<()> {
        let mut rest = line.strip_prefix(&self.lead[..])?;
        for (index, step) in self.steps.iter().enumerate() {
            let length = match step.role {
                Role::Time => {
                    let (stamp, length) = self.time(step, rest)?;
                    fields.stamp = stamp;
                    Some(length)
                }
                _ => self.length(index, rest),
            };
            let after = length.and_then(|length| rest[length..].strip_prefix(&step.then[..]));
            let Some((length, after)) = length.zip(after) else {
                // A line that was cut short counts if what it lost is not needed.
                let is_vital = |step: &Step| (step.role as u8) <= Role::Status as u8;
                if self.separator.is_some() || self.steps[index..].iter().any(is_vital) {
                    return None;
                }
                break;
            };
            let value = &rest[..length];
            let fits = match step.role {
                Role::Status => fits_status(value),
                Role::Method => is_token(value) || value == b"-" || value.is_empty(),
                Role::Bytes => {
                    value == b"-" || value.iter().all(|b| b.is_ascii_digit() || *b == b'+')
                }
                _ => true,
            };
            fits.then(|| fields.set(step.role, value))?;
            rest = after;
        }
        fields.escapes = match ncsa::escapes_after(fields.get(Role::Prefix)) {
            Escapes::Json => Escapes::Json,
            _ => self.escapes,
        };
        (fields.dialect, fields.resolved) = (self.dialect, self.resolved);
        (self.separator.is_none() || rest.trim_ascii().is_empty()).then_some(())
    }

    /// `None` if a field's end takes more than a delimiter to find.
    pub fn plan(&self) -> Option<Plan> {
        let has = |byte: &u8| self.steps.iter().any(|step| step.then.contains(byte));
        let common = || b"\t|;".iter().copied().find(has).unwrap_or(b' ');
        let delimiter = if has(&b'"') { b'"' } else { self.separator.unwrap_or_else(common) };
        let mut plan = Plan::new(delimiter, &self.lead);
        (plan.habits.dialect, plan.habits.resolved) = (self.dialect, self.resolved);
        plan.times = self.time_format.clone().map_or(Times::Any, Times::Strftime);
        let takes_the_rest =
            |step: &Step| step.then.is_empty() && matches!(step.role, Role::Request | Role::Agent);
        plan.is_open = self.separator.is_none() && !self.steps.last().is_some_and(takes_the_rest);
        for (index, step) in self.steps.iter().enumerate() {
            plan.push(step.role, self.end_of(index, delimiter)?, &step.then);
        }
        Some(plan)
    }

    /// What `length` comes to on a plain line.
    fn end_of(&self, index: usize, delimiter: u8) -> Option<End> {
        let (step, next) = (&self.steps[index], self.steps.get(index + 1));
        let Some(&first) = step.then.first() else {
            return Some(End::Byte(next.map_or(self.separator.unwrap_or(b' '), |_| b'/')));
        };
        let may_hold_anything = self.separator.is_none_or(|separator| separator == delimiter)
            || matches!(first, b']' | b'"' | b'\'')
            || next.is_some_and(|next| next.role == Role::Time);
        let back = step.then.iter().take(u8::MAX.into()).position(|&byte| byte == delimiter);
        match back {
            _ if step.role == Role::Request
                && step.then.trim_ascii().is_empty()
                && first == b' ' =>
            {
                None
            }
            Some(back) if may_hold_anything => Some(End::Delimiter { pass: 0, back: back as u8 }),
            _ if may_hold_anything || self.separator == Some(first) => Some(End::Byte(first)),
            _ => None,
        }
    }

    /// The time at the start of `text`, and its length.
    fn time(&self, step: &Step, text: &[u8]) -> Option<(Stamp, usize)> {
        let found = match &self.time_format {
            Some(format) => time::formatted(format, text),
            None => time::written(text).or_else(|| time::epoch(text)).or_else(|| {
                let (field, rest) = text.split_at(split::find(*step.then.first()?, text)?);
                Some((time::whole(field)?, rest))
            }),
        };
        found.map(|(stamp, rest)| (stamp, text.len() - rest.len()))
    }

    /// The length of the field that step `index` finds at the start of `text`.
    fn length(&self, index: usize, text: &[u8]) -> Option<usize> {
        let (step, next) = (&self.steps[index], self.steps.get(index + 1));
        let Some((&first, more)) = step.then.split_first() else {
            return match next {
                Some(_) => split::find(b'/', text),
                None if step.role == Role::Request
                    || step.role == Role::Agent && self.separator.is_none() =>
                {
                    Some(text.len())
                }
                None => {
                    Some(bare_end(text, self.separator.unwrap_or(b' '), b"").unwrap_or(text.len()))
                }
            };
        };
        if first == b'"' && self.escapes != Escapes::None {
            let ends_line =
                |rest: &[u8]| next.is_some() || !more.is_empty() || matches!(rest, [] | [b' ', ..]);
            return closing_quote(text, |rest| rest.starts_with(more) && ends_line(rest));
        }
        if let Some(next) = next.filter(|next| next.role == Role::Time) {
            // A user name can hold brackets, so only the time's full shape marks its start.
            let starts_time = |at: &usize| {
                text[*at..]
                    .strip_prefix(&step.then[..])
                    .is_some_and(|rest| self.time(next, rest).is_some())
            };
            return memchr::memchr_iter(first, text).find(starts_time);
        }
        if step.role == Role::Request && first == b' ' && more.trim_ascii().is_empty() {
            let protocol = memchr::memmem::find(text, b" HTTP/")? + 1;
            return Some(protocol + split::find(b' ', &text[protocol..])?);
        }
        let end = bare_end(text, first, more)?;
        let strays = self.separator.is_some_and(|separator| {
            !matches!(first, b']' | b'"' | b'\'')
                && bare_end(&text[..end], separator, b"").is_some()
        });
        (!strays).then_some(end)
    }
}

/// Where `first` and then `more` follow. The space in a list, as in `a, b`, ends nothing.
pub fn bare_end(text: &[u8], first: u8, more: &[u8]) -> Option<usize> {
    let mut from = 0;
    loop {
        let at = from + split::find(first, &text[from..])?;
        let in_list = first == b' '
            && more.is_empty()
            && text[..at].ends_with(b",")
            && !text.starts_with(b"/");
        if !in_list && text[at + 1..].starts_with(more) {
            return Some(at);
        }
        from = at + 1;
    }
}
