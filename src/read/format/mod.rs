//! Bytes to requests: detection, layouts, timestamps and escapes.
//!
//! A log's first lines set the layouts that it starts with. A later line that fits none of them
//! is learned from where it stands, which is how logs of different formats can share a pipe.

mod escapes;
mod fields;
mod json;
mod kinds;
mod layout;
mod learn;
mod ncsa;
mod pattern;
mod plan;
mod prefix;
mod presets;
mod reader;
mod shape;
mod spec;
mod split;
mod survey;
#[cfg(test)]
mod tests;
mod time;
mod w3c;
mod wrappers;

use jiff::tz::TimeZone;

pub use kinds::is_host;
pub use layout::Context;
pub use reader::{LineReader, Sink};
pub use split::lines;
pub use survey::{BARE_RETURNS, SURVEY_SIZE, Survey};

use crate::error::Result;
use crate::read::roles;
use layout::Layout;

/// What the user said about the logs' format.
#[derive(Debug, Clone, Default)]
pub struct Format {
    start: Context,
    /// For times with no offset. Unset, they are taken as UTC.
    pub zone: Option<TimeZone>,
}

impl Format {
    /// `text` is a server's format string or the name of a preset.
    pub fn new(text: Option<&str>, zone: Option<TimeZone>) -> Result<Format> {
        let Some(text) = text else { return Ok(Format { start: Context::default(), zone }) };
        let start = match text.trim().to_ascii_lowercase().as_str() {
            "common" | "combined" | "vhost_combined" | "vhost-combined" => {
                let [common, combined] = [
                    r#"$a [$time_local] "$request" $status $body_bytes_sent"#,
                    r#" "$http_referer" "$http_user_agent""#,
                ];
                let mut odd_lines = spec::compile(&format!("{common}{combined}"))?;
                odd_lines.steps[0].role = roles::Role::Prefix;
                Context::fixed(vec![
                    Layout::Ncsa(ncsa::Tail::Ignored),
                    Layout::Pattern("combined", odd_lines),
                ])
            }
            "json" => Context::fixed(vec![Layout::Json]),
            // Its own header says more than any preset could.
            "w3c" | "iis" | "cloudfront" => Context::default(),
            name if spec::PRESET_NAMES.contains(&name) => {
                let presets = presets::PRESETS.iter().filter(|preset| preset.name == name);
                let layouts = presets.flat_map(|preset| {
                    presets::locales(&preset.pattern)
                        .map(|pattern| Layout::Pattern(preset.name, pattern))
                });
                Context::fixed(layouts.collect())
            }
            _ => Context::fixed(vec![Layout::Pattern("custom", spec::compile(text)?)]),
        };
        Ok(Format { start, zone })
    }

    /// The same without the user's format, if there was one.
    pub fn detecting(&self) -> Option<Format> {
        self.start.fixed.then(|| Format { start: Context::default(), zone: self.zone.clone() })
    }
}
