//! Dates as a console or a spreadsheet writes them for its user, such as `5/24/2026, 10:14:47 PM`.

use std::io;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
    Unknown,
}

/// The day and the month in their written order, the year, and the time of day.
fn numbers(text: &[u8]) -> Option<[u32; 6]> {
    let text =
        str::from_utf8(text).ok().filter(|it| it.starts_with(|c: char| c.is_ascii_digit()))?;
    let has_year_first = text.get(..3)?.bytes().all(|byte| byte.is_ascii_digit());
    let letters = text.trim_end_matches(['A', 'P', 'M', 'a', 'p', 'm']);
    if has_year_first || letters.contains(char::is_alphabetic) || text.contains('+') {
        return None;
    }
    let mut all = text.split(|c: char| !c.is_ascii_digit()).filter_map(|it| it.parse().ok());
    let [one, other, year, hour, minute] = [(); 5].map(|()| all.next());
    let hour = match text[letters.len()..].to_ascii_uppercase().as_str() {
        "AM" => hour? % 12,
        "PM" => hour? % 12 + 12,
        _ => hour?,
    };
    let year = year.map(|year| if year < 100 { year + 2000 } else { year });
    Some([one?, other?, year?, hour, minute?, all.next().unwrap_or(0)])
}

impl DateOrder {
    /// A day after the 12th shows the order. Without one, the way of writing may.
    /// `None` if there is no such date.
    pub fn of(dates: impl Iterator<Item = Vec<u8>>) -> Option<DateOrder> {
        let mut by_custom = None;
        for date in dates {
            match numbers(&date) {
                Some([(13..), ..]) => return Some(DateOrder::DayFirst),
                Some([_, (13..), ..]) => return Some(DateOrder::MonthFirst),
                Some(_) if date[..3].contains(&b'.') => by_custom = Some(DateOrder::DayFirst),
                Some(_) if date.ends_with(b"M") => by_custom = Some(DateOrder::MonthFirst),
                Some(_) => by_custom = by_custom.or(Some(DateOrder::Unknown)),
                None => {}
            }
        }
        by_custom
    }

    /// `None` if it is no such date.
    pub fn in_iso_form(self, text: &[u8]) -> io::Result<Option<String>> {
        if text.windows(2).any(|pair| pair == b"E+") {
            return Err(io::Error::other(
                "a spreadsheet has rounded its times; use the export as it came",
            ));
        }
        let Some([one, other, year, hour, minute, second]) = numbers(text) else { return Ok(None) };
        let (month, day) = match self {
            DateOrder::MonthFirst => (one, other),
            DateOrder::DayFirst => (other, one),
            DateOrder::Unknown if one == other => (one, other),
            DateOrder::Unknown => {
                return Err(io::Error::other(format!(
                    "the date {one}/{other}/{year} may start with its day or its month; export \
                     the times in ISO 8601, or with a day after the 12th"
                )));
            }
        };
        Ok(Some(format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}")))
    }
}

#[test]
fn the_order_of_day_and_month_is_told_or_refused() {
    let first = |dates: &[&str]| {
        let order = DateOrder::of(dates.iter().map(|it| it.as_bytes().to_vec()))?;
        order.in_iso_form(dates[0].as_bytes()).ok().flatten()
    };
    for dates in [
        &["5/6/2026, 12:04:07.699 AM"][..],
        &["06.05.2026, 00:04:07,699"],
        &["06/05/2026 00:04:07", "13/05/2026 00:00"],
        &["5/6/26 0:04:07", "5/13/26 0:00"],
    ] {
        assert_eq!(first(dates).as_deref(), Some("2026-05-06T00:04:07"), "{dates:?}");
    }
    assert_eq!(first(&["06/05/2026 00:04:07"]), None);
    assert_eq!(numbers(b"25/Dec/2026:08:36:12 +0000"), None);
}
