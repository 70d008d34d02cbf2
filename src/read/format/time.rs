//! Timestamps, in the shapes that servers write.

use std::borrow::Cow;

use jiff::civil::Date;
use jiff::fmt::strtime::BrokenDownTime;
use jiff::tz::{Offset, TimeZone};

use crate::model::{DAY, HOUR, Seconds};

/// A time as written.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Stamp {
    /// If `local`, counted as though the wall clock were UTC.
    pub seconds: Seconds,
    /// The log gave no offset.
    pub local: bool,
}

impl Stamp {
    #[inline]
    pub fn resolve(self, zone: Option<&TimeZone>) -> Seconds {
        let Some(zone) = zone.filter(|_| self.local) else { return self.seconds };
        (jiff::Timestamp::from_second(self.seconds))
            .and_then(|wall| zone.to_timestamp(Offset::UTC.to_datetime(wall)))
            .map_or(self.seconds, |time| time.as_second())
    }
}

#[inline(always)]
pub fn digits(text: &[u8]) -> Option<u64> {
    if text.is_empty() || text.len() > 19 {
        return None;
    }
    text.iter().try_fold(0, |sum, &b| b.is_ascii_digit().then(|| sum * 10 + u64::from(b - b'0')))
}

#[inline]
fn two(tens: u8, ones: u8) -> Option<i64> {
    let (tens, ones) = (tens.wrapping_sub(b'0'), ones.wrapping_sub(b'0'));
    (tens < 10 && ones < 10).then(|| i64::from(tens * 10 + ones))
}

#[inline]
fn midnight(year: i64, month: i64, day: i64) -> Option<Seconds> {
    const EPOCH: Date = Date::constant(1970, 1, 1);
    let year = i16::try_from(year).ok().filter(|year| (1900..9999).contains(year))?;
    Some(Date::new(year, month as i8, day as i8).ok()?.duration_since(EPOCH).as_secs())
}

#[inline]
fn month(name: [u8; 3]) -> Option<i64> {
    Some(match &name.map(|byte| byte | 0x20) {
        b"jan" => 1,
        b"feb" => 2,
        b"mar" => 3,
        b"apr" => 4,
        b"may" => 5,
        b"jun" => 6,
        b"jul" => 7,
        b"aug" => 8,
        b"sep" => 9,
        b"oct" => 10,
        b"nov" => 11,
        b"dec" => 12,
        _ => return None,
    })
}

/// `2026-12-25` or `25/Dec/2026`, and what follows.
#[inline]
pub fn date(text: &[u8]) -> Option<(Seconds, &[u8])> {
    match *text {
        [d, e, b'/' | b'-', m, n, o, b'/' | b'-', w, x, y, z, ref rest @ ..] => {
            Some((midnight(two(w, x)? * 100 + two(y, z)?, month([m, n, o])?, two(d, e)?)?, rest))
        }
        [w, x, y, z, b'-' | b'/', m, n, b'-' | b'/', d, e, ref rest @ ..] => {
            Some((midnight(two(w, x)? * 100 + two(y, z)?, two(m, n)?, two(d, e)?)?, rest))
        }
        _ => None,
    }
}

/// `08:36:12` with any fraction, and what follows.
#[inline]
pub fn clock(text: &[u8]) -> Option<(Seconds, &[u8])> {
    let [h, i, b':', m, n, b':', s, t, ref rest @ ..] = *text else { return None };
    let (hour, minute, second) = (two(h, i)?, two(m, n)?, two(s, t)?);
    let valid = hour < 24 && minute < 60 && second <= 60;
    valid.then(|| (hour * HOUR + minute * 60 + second, after_fraction(rest)))
}

#[inline]
fn after_fraction(text: &[u8]) -> &[u8] {
    let [b'.' | b',', rest @ ..] = text else { return text };
    match rest.split_at(rest.iter().take_while(|byte| byte.is_ascii_digit()).count()) {
        // In comma-separated lines, the next column may be an address.
        ([], _) | (_, [b'.', ..]) => text,
        (_, rest) => rest,
    }
}

#[inline]
fn offset(text: &[u8]) -> Option<(Seconds, &[u8])> {
    let (sign, rest) = match text.strip_prefix(b" ").unwrap_or(text) {
        [b'Z', rest @ ..] | [b'U', b'T', b'C', rest @ ..] | [b'G', b'M', b'T', rest @ ..]
            if !rest.first().is_some_and(u8::is_ascii_alphanumeric) =>
        {
            return Some((0, rest));
        }
        [b'+', rest @ ..] => (1, rest),
        [b'-', rest @ ..] => (-1, rest),
        _ => return None,
    };
    let ([h, i, b':', m, n, ref rest @ ..] | [h, i, m, n, ref rest @ ..]) = *rest else {
        return None;
    };
    let (hours, minutes) = (two(h, i)?, two(m, n)?);
    (hours < 24 && minutes < 60).then_some((sign * (hours * HOUR + minutes * 60), rest))
}

#[inline]
fn with_offset(seconds: Seconds, rest: &[u8]) -> (Stamp, &[u8]) {
    match offset(rest) {
        Some((offset, rest)) => (Stamp { seconds: seconds - offset, local: false }, rest),
        None => (Stamp { seconds, local: true }, rest),
    }
}

/// A date and a time at the start of `text`, as in the Common Log Format or ISO 8601.
#[inline]
pub fn written(text: &[u8]) -> Option<(Stamp, &[u8])> {
    let (day, [b':' | b'T' | b' ' | b'\t', rest @ ..]) = date(text)? else { return None };
    let (time, rest) = clock(rest)?;
    Some(with_offset(day + time, rest))
}

/// Seconds, or milli-, micro- or nanoseconds, since 1970.
pub fn epoch(text: &[u8]) -> Option<(Stamp, &[u8])> {
    let (number, rest) =
        text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count());
    let seconds = digits(number.get(..10).filter(|_| matches!(number.len(), 10 | 13 | 16 | 19))?)?;
    let rest = if rest.starts_with(b".") { after_fraction(rest) } else { rest };
    Some((Stamp { seconds: seconds as Seconds, local: false }, rest))
}

/// A whole field that names its month, with the parts in any order: `Fri Dec 25 08:36:12 2026`.
fn worded(text: &[u8]) -> Option<Stamp> {
    const LONGEST: usize = 48;
    let (mut year, mut named, mut day, mut time, mut zone) = (None, None, None, None, None);
    let mut rest = text.get(..text.len().min(LONGEST)).filter(|cut| cut.len() == text.len())?;
    while let [first, ..] = rest {
        let length = rest.iter().take_while(|b| b.is_ascii_alphanumeric()).count();
        let (word, after) = rest.split_at(length.max(1));
        rest = if let Some((seconds, after)) = clock(rest) {
            time = Some(seconds);
            after
        } else if let Some((seconds, after)) = offset(rest).filter(|_| time.is_some()) {
            zone = Some(seconds);
            after
        } else {
            match (digits(word), word) {
                (Some(number), [_, _, _, _]) => year = Some(number as i64),
                (Some(number), [_] | [_, _]) if day.is_none() => day = Some(number as i64),
                (Some(_), _) | (_, b"AM" | b"PM") => return None,
                (None, [a, b, c, ..]) if first.is_ascii_alphabetic() => {
                    named = named.or(month([*a, *b, *c]))
                }
                _ => {}
            }
            after
        };
    }
    let seconds = midnight(year?, named?, day?)? + time? - zone.unwrap_or(0);
    Some(Stamp { seconds, local: zone.is_none() })
}

/// A field that holds a timestamp of any known shape, and nothing else.
#[inline]
pub fn whole(text: &[u8]) -> Option<Stamp> {
    match written(text).or_else(|| epoch(text)) {
        Some((stamp, [])) => Some(stamp),
        _ => {
            worded(text.strip_prefix(b"[").and_then(|text| text.strip_suffix(b"]")).unwrap_or(text))
        }
    }
}

/// Longer than any time with its fraction and its offset.
const WINDOW: usize = 48;

/// The last minute that was read, since the next line is most likely in it too.
#[derive(Debug)]
pub struct Minute {
    /// Each byte of a time in this minute lies between `least` and `least + range`.
    least: [u8; WINDOW],
    range: [u8; WINDOW],
    seconds_at: usize,
    /// Its start, and the length of its times.
    known: Option<(Stamp, usize)>,
}

impl Default for Minute {
    fn default() -> Minute {
        Minute { least: [0; WINDOW], range: [0; WINDOW], seconds_at: 0, known: None }
    }
}

impl Minute {
    /// As `written`, or else `epoch`, but returns the time's length.
    #[inline(always)]
    pub fn read(&mut self, text: &[u8]) -> Option<(Stamp, usize)> {
        if let (Some(window), Some((start, length))) = (text.first_chunk::<WINDOW>(), self.known)
            && crate::simd::within(window, &self.least, &self.range)
        {
            let second = two(window[self.seconds_at], window[self.seconds_at + 1])?;
            return Some((Stamp { seconds: start.seconds + second, ..start }, length));
        }
        self.learn(text)
    }

    #[inline(never)]
    fn learn(&mut self, text: &[u8]) -> Option<(Stamp, usize)> {
        let Some((stamp, rest)) = written(text) else {
            return epoch(text).map(|(stamp, rest)| (stamp, text.len() - rest.len()));
        };
        let length = text.len() - rest.len();
        if let Some(window) = text.first_chunk::<WINDOW>().filter(|_| length < WINDOW) {
            let at = text.len() - date(text)?.1.len() + ":hh:mm:".len();
            let fraction_end = text.len() - after_fraction(&text[at + 2..]).len();
            (self.least, self.range, self.seconds_at) = (*window, [u8::MAX; WINDOW], at);
            // The byte after it too, which shows that it ends there.
            self.range[..=length].fill(0);
            for digit in [at, at + 1].into_iter().chain(at + 3..fraction_end) {
                (self.least[digit], self.range[digit]) = (b'0', if digit == at { 5 } else { 9 });
            }
            let second = two(text[at], text[at + 1])?;
            self.known = Some((Stamp { seconds: stamp.seconds - second, ..stamp }, length));
        }
        Some((stamp, length))
    }
}

/// A timestamp in a `strftime` format at the start of `text`.
pub fn formatted<'a>(format: &str, text: &'a [u8]) -> Option<(Stamp, &'a [u8])> {
    let (format, zone) = match format.split_once("%Z") {
        Some((before, after)) => {
            let rest = &text[BrokenDownTime::parse_prefix(before, text).ok()?.1..];
            let is_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b"+-".contains(byte);
            let zone = str::from_utf8(&rest[..rest.iter().take_while(is_name).count()]).ok()?;
            (Cow::Owned([before, zone, after].concat()), zone)
        }
        None => (Cow::Borrowed(format), ""),
    };
    let (parts, length) = BrokenDownTime::parse_prefix(&*format, text).ok()?;
    let wall = || Offset::UTC.to_timestamp(parts.to_datetime().ok()?).ok();
    // Other names, such as CST, stand for several zones.
    let local = !matches!(zone, "UTC" | "GMT" | "Z");
    let (time, local) =
        parts.to_timestamp().ok().map(|t| (t, false)).or_else(|| Some((wall()?, local)))?;
    let plausible = (-70 * 365 * DAY..8000 * 365 * DAY).contains(&time.as_second());
    plausible.then_some((Stamp { seconds: time.as_second(), local }, &text[length..]))
}

/// The length of `[25/Dec/2026:08:36:12 +0000] `.
pub const TIME_LENGTH: usize = 29;

#[test]
fn every_shape_gives_the_same_instant() {
    for text in [
        "25/Dec/2026:08:36:12 +0000",
        "25/Dec/2026:14:21:12.584 +0545",
        "2026-12-25T05:06:12-03:30",
        "2026-12-25 08:36:12,997Z",
        "1798187772.815",
        "1798187772815000000",
        "Fri, 25 Dec 2026 08:36:12 GMT",
        "Fri Dec 25 09:36:12 +0100 2026",
    ] {
        assert_eq!(
            whole(text.as_bytes()),
            Some(Stamp { seconds: 1_798_187_772, local: false }),
            "{text}"
        );
    }
    for text in ["31/Feb/2026:08:36:12 +0000", "2026-12-25T24:00:00Z", "12/11/2026 08:36:12", "200"]
    {
        assert_eq!(whole(text.as_bytes()), None, "{text}");
    }
}
