//! Lays text out for a terminal, or for plain mail.

use unicode_normalization::char::is_combining_mark;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::safe;
use crate::url::normalize::escapes;

#[derive(Debug, Clone, Copy)]
pub struct Terminal {
    pub width: usize,
    pub color: bool,
    /// Otherwise nothing but ASCII is written.
    pub unicode: bool,
}

impl Default for Terminal {
    /// What any mail reader can show.
    fn default() -> Self {
        Terminal { width: 80, color: false, unicode: false }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ink {
    Plain,
    Bold = 1,
    Dim = 2,
    Red = 31,
    Green = 32,
    Yellow = 33,
}

/// The marks that Arabic, Persian, Urdu and Hebrew slugs have between their words.
const PUNCTUATION: &str = "،؛؟۔«»׳״־";

/// A URL with its letters decoded. Spaces and anything that could mislead stay encoded.
pub fn legible(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(at) = rest.find('%') {
        let high = |chunk: &&[u8]| matches!(chunk, [b'%', b'8'..=b'9' | b'A'..=b'F', low] if low.is_ascii_hexdigit());
        let length = (3 * rest.as_bytes()[at..].chunks(3).take_while(high).count()).max(1);
        let decoded = escapes::readable(&rest[at..at + length]);
        let is_letter =
            |c: char| c.is_alphanumeric() || is_combining_mark(c) || PUNCTUATION.contains(c);
        out.push_str(&rest[..at]);
        match length {
            1 => out.push('%'),
            _ => out += &safe::encode_where(&decoded, |c| !c.is_ascii() && !is_letter(c)),
        }
        rest = &rest[at + length..];
    }
    out + rest
}

impl Terminal {
    /// Text from a log, made safe for this terminal.
    pub fn clean(self, text: &str) -> String {
        if self.unicode { safe::printable(text) } else { safe::ascii(text) }
    }

    /// The same, with encoded letters shown as letters where that is possible.
    pub fn show(self, text: &str) -> String {
        self.clean(&if self.unicode { legible(text) } else { text.to_owned() })
    }

    pub fn paint(self, ink: Ink, text: &str) -> String {
        match self.color && ink != Ink::Plain && !text.is_empty() {
            true => format!("\x1b[{}m{text}\x1b[0m", ink as u8),
            false => text.to_owned(),
        }
    }

    /// Breaks clean text into lines that fit after `indent` columns: at spaces, and inside a word
    /// only if it is longer than a line.
    pub fn wrap(self, text: &str, indent: usize) -> Vec<String> {
        let room = self.width.saturating_sub(indent).max(16);
        let mut lines = vec![String::new()];
        for word in text.split(' ') {
            let line = lines.last_mut().expect("there is always a line");
            match line.width() {
                0 => {}
                used if used + 1 + word.width() <= room => line.push(' '),
                _ => lines.push(String::new()),
            }
            let mut used = lines.last().map_or(0, |line| line.width());
            for c in word.chars() {
                used += c.width().unwrap_or(0);
                if used > room {
                    lines.push(String::new());
                    used = c.width().unwrap_or(0);
                }
                lines.last_mut().expect("there is always a line").push(c);
            }
        }
        lines
    }

    /// `text` wrapped, with `lead` before its first line and as many spaces before the others.
    pub fn hang(self, lead: &str, lead_ink: Ink, text: &str, ink: Ink) -> String {
        let lines = self.wrap(text, lead.width()).into_iter().enumerate();
        let lead_of =
            |at| if at == 0 { self.paint(lead_ink, lead) } else { " ".repeat(lead.width()) };
        lines.map(|(at, line)| format!("{}{}\n", lead_of(at), self.paint(ink, &line))).collect()
    }

    pub fn sparkline(self, values: &[u64]) -> String {
        let ramp: Vec<char> = if self.unicode { "▁▂▃▄▅▆▇█" } else { "_.:-=+*#" }.chars().collect();
        let most = values.iter().copied().max().unwrap_or(0).max(1);
        values.iter().map(|value| ramp[(value * 7).div_ceil(most) as usize]).collect()
    }
}

#[test]
fn wide_characters_are_counted_twice() {
    let terminal = Terminal { width: 20, color: false, unicode: true };
    let lines = terminal
        .wrap(&terminal.show("see /%E6%97%A5%E6%9C%AC%E8%AA%9E/日本語のページです%20%E2%80%AE"), 2);
    assert_eq!(lines, ["see", "/日本語/日本語のペ", "ージです%20%E2%80%", "AE"]);
}
