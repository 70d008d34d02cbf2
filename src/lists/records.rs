//! Tables as people save them: the separator and the quoting are not known.

use crate::url::normalize::parts::split_absolute;

/// People leave the scheme out of `example.com/page`.
pub fn with_scheme(url: &str) -> String {
    let has_host =
        url.split_once('/').is_some_and(|(host, _)| crate::read::format::is_host(host.as_bytes()));
    format!("{}{url}", if has_host { "https://" } else { "" })
}

pub fn is_url(cell: &str) -> bool {
    cell.starts_with('/') || split_absolute(cell.as_bytes()).is_some()
}

/// Its line, and its cells.
pub type Record = (u64, Vec<String>);

pub fn records(text: &str, delimiter: u8) -> Vec<Record> {
    if delimiter == b' ' {
        let words = |line: &str| {
            line.split_whitespace()
                .take_while(|word| !word.starts_with('#'))
                .map(String::from)
                .collect()
        };
        return (1..).zip(text.lines().map(words)).collect();
    }
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    // A quote after a space is not the CSV's own, but was meant to be.
    let clean = |cell: &str| {
        let cell = cell.trim_matches(|c: char| c.is_whitespace() || c == '\u{200b}');
        with_scheme(cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"')).unwrap_or(cell))
    };
    let line = |at: &csv::Position| {
        at.line()
            + text.bytes().skip(at.byte() as usize).take_while(|&byte| byte == b'\n').count() as u64
    };
    (reader.records().flatten())
        .map(|record| (record.position().map_or(0, line), record.iter().map(clean).collect()))
        .collect()
}

/// The separator that gives the most rows which pass `test`. A space stands for any white space.
pub fn delimiter(text: &str, test: impl Fn(&[String]) -> bool) -> u8 {
    let sample = &text[..text.floor_char_boundary(256 << 10)];
    let score =
        |&delimiter: &u8| records(sample, delimiter).iter().filter(|it| test(&it.1)).count();
    // Of equals, the last wins.
    [b' ', b'|', b'\t', b';', b','].into_iter().max_by_key(score).unwrap_or(b',')
}
