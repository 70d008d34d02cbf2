//! Numbers and spans of time in English.

use crate::model::{DAY, HOUR, Seconds};

/// `4120` as `4,120`.
pub fn number(value: u64) -> String {
    let digits = value.to_string();
    let mut text = String::new();
    for (at, digit) in digits.char_indices() {
        if at > 0 && (digits.len() - at).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// `1 page`, `2 pages`.
pub fn count(value: impl TryInto<u64>, noun: &str) -> String {
    let value = value.try_into().unwrap_or(u64::MAX);
    format!("{} {noun}{}", number(value), if value == 1 { "" } else { "s" })
}

/// A span in its largest fitting unit.
pub fn span(seconds: Seconds) -> String {
    let units = [(2 * DAY, DAY, "day"), (2 * HOUR, HOUR, "hour"), (120, 60, "minute")];
    let (_, unit, noun) = units.into_iter().find(|u| seconds >= u.0).unwrap_or((0, 1, "second"));
    count((seconds.max(0) + unit / 2) / unit, noun)
}

/// The first `most` items, and how many more there are.
pub fn some_of(items: &[impl AsRef<str>], most: usize) -> String {
    first_of(items, most, items.len())
}

/// The same where `items` are only the first of `all`.
pub fn first_of(items: &[impl AsRef<str>], most: usize, all: usize) -> String {
    let shown: Vec<&str> = items.iter().take(most).map(AsRef::as_ref).collect();
    match all - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {} more", shown.join(", "), number(more as u64)),
    }
}

/// `one` or `many`, as fits a count.
pub(super) fn verb(amount: usize, one: &'static str, many: &'static str) -> &'static str {
    if amount == 1 { one } else { many }
}
