//! The config file. Its keys are the names of the flags, which override it.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use jiff::tz::TimeZone;
use serde::Deserialize;

use crate::error::{About, Error, Result, fail};
use crate::judge::advice::Kind;
use crate::judge::proof::known::KnownPaths;
use crate::memory::Memory;
use crate::model::{DAY, HOUR, Seconds};
use crate::read::source::{SplitBy, read_text};
use crate::url::normalize::Policy;
use crate::words::some_of;

/// What `slugwatch init` writes.
pub const TEMPLATE: &str = include_str!("config.toml");

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Config {
    pub log_format: Option<String>,
    pub timezone: Option<String>,
    pub split_by: Option<SplitBy>,
    pub host: Vec<String>,
    pub ignore: Vec<String>,
    pub ignore_findings: Vec<String>,
    pub assets: bool,
    pub sitemap: Vec<PathBuf>,
    pub robots: Option<PathBuf>,
    pub crawler_ranges: Vec<PathBuf>,
    pub state: Option<PathBuf>,
    pub keep_days: Option<std::num::NonZeroU32>,
    pub stale_after: Option<Span>,
    pub fail_on: Vec<Kind>,
    pub top: Option<usize>,
    pub threads: Option<usize>,
    pub max_memory: Option<Memory>,
    pub normalize: Policy,
    pub known_paths: KnownPaths,
    pub against: Against,
    pub webhook: Secrets,
    pub exec: Option<String>,
    /// Only a site has these.
    #[serde(skip)]
    pub logs: Vec<PathBuf>,
    /// Each is a name, its logs, and any of the keys above.
    pub site: Vec<toml::Table>,
}

/// The table `[against]`. It has no URL, so that nothing is asked without the flag.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Against {
    pub user: Secrets,
    pub header: Secrets,
    pub ca: Option<PathBuf>,
    pub connect_to: Option<String>,
    pub rate: Option<f64>,
    pub concurrency: Option<std::num::NonZeroU32>,
    pub max_requests: Option<std::num::NonZeroU64>,
    pub max_time: Option<Span>,
    pub timeout: Option<Span>,
}

/// Text that no message may quote.
#[derive(Clone, Deserialize)]
#[serde(untagged, expecting = "expected a text in quotes, or a list of them")]
pub enum Secrets {
    One(String),
    Many(Vec<String>),
}

impl Secrets {
    pub fn lines(&self) -> impl Iterator<Item = &str> {
        let all = match self {
            Secrets::One(one) => std::slice::from_ref(one),
            Secrets::Many(many) => many,
        };
        all.iter().map(|line| &**line)
    }
}

impl Default for Secrets {
    fn default() -> Secrets {
        Secrets::Many(Vec::new())
    }
}

impl std::fmt::Debug for Secrets {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("***")
    }
}

/// The parser's own message quotes the line, which may have a password in it.
pub fn parse<T: serde::de::DeserializeOwned>(text: &str) -> Result<T> {
    toml::from_str(text).map_err(|error| {
        let before = text.get(..error.span().map_or(0, |span| span.start)).unwrap_or_default();
        fail(format!("line {}: {}", before.matches('\n').count() + 1, error.message()))
    })
}

impl Config {
    /// Paths in the file are relative to its folder, since cron starts somewhere else.
    pub fn read(path: &Path, site: Option<&str>) -> Result<Config> {
        let text = read_text(path)?;
        if text.lines().any(|line| line.trim() == "[site]") {
            return Err(fail("write [[site]], with two brackets")).about(path.display());
        }
        let mut config: Config = parse(&text).about(path.display())?;
        if let Some(name) = site {
            config = config.of_site(name, parse(&text)?).about(path.display())?;
        }
        let folder = path.parent().unwrap_or(Path::new(""));
        let Config { sitemap, robots, crawler_ranges, state, against, logs, .. } = &mut config;
        sitemap
            .iter_mut()
            .chain(robots)
            .chain(crawler_ranges)
            .chain(state)
            .chain(logs)
            .chain(&mut against.ca)
            .for_each(|path| *path = folder.join(&*path));
        Ok(config)
    }

    pub fn site_names(path: &Path) -> Result<Vec<String>> {
        Config::read(path, None)?.names().about(path.display())
    }

    /// A name becomes the name of files, so it has to be plain, and differ in more than its case.
    fn names(&self) -> Result<Vec<String>> {
        let mut names: Vec<String> = Vec::new();
        for site in &self.site {
            let name = site.get("name").and_then(toml::Value::as_str).unwrap_or_default();
            let is_plain = name.starts_with(|c: char| c.is_ascii_alphanumeric())
                && name.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c));
            let is_taken = names
                .iter()
                .map(|it| &**it)
                .chain(["index"])
                .any(|it| it.eq_ignore_ascii_case(name));
            if !is_plain || is_taken {
                return Err(fail(format!(
                    "site {}: it needs a name of its own, of letters, digits, dots and hyphens, and not \"index\"",
                    names.len() + 1
                )));
            }
            names.push(name.to_owned());
        }
        match (names.is_empty(), &self.state) {
            (true, _) => Err(fail("it has no [[site]]")),
            (_, Some(_)) => {
                Err(fail("each site needs a state of its own; move the key into its [[site]]"))
            }
            _ => Ok(names),
        }
    }

    /// `keys` are those of the whole file. The site's take their place, one by one.
    fn of_site(&self, name: &str, mut keys: toml::Table) -> Result<Config> {
        let names = self.names()?;
        let at = names.iter().position(|own| own == name);
        let at = at.ok_or_else(|| {
            fail(format!("no site is named {name:?}; it has {}", some_of(&names, 10)))
        })?;
        let mut own = self.site[at].clone();
        let logs = own.remove("logs").and_then(|logs| match logs {
            toml::Value::String(one) => Some(vec![one.into()]),
            list => list.try_into::<Vec<PathBuf>>().ok().filter(|it| !it.is_empty()),
        });
        let logs = logs.ok_or_else(|| fail(format!("{name}: it needs logs = [\"PATH\"]")))?;
        own.remove("name");
        keys.insert("state".into(), format!("{name}.db").into());
        for (key, value) in own {
            match (keys.get_mut(&key), value) {
                (Some(toml::Value::Table(shared)), toml::Value::Table(own)) => shared.extend(own),
                (_, value) => _ = keys.insert(key, value),
            }
        }
        let config: Config =
            keys.try_into().map_err(|it| fail(format!("{name}: {}", it.message())))?;
        Ok(Config { logs, ..config })
    }
}

/// The number at the start of `text`, times the unit that follows it.
fn quantity(text: &str, units: &[(&str, f64)]) -> Option<f64> {
    let (number, unit) =
        text.trim().split_at(text.trim().find(|c: char| !c.is_ascii_digit() && c != '.')?);
    let (_, factor) = units
        .iter()
        .find(|(names, _)| names.split(' ').any(|name| name.eq_ignore_ascii_case(unit.trim())))?;
    Some(number.parse::<f64>().ok()? * factor)
}

/// A length of time, such as `36h`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Span(pub Seconds);

impl FromStr for Span {
    type Err = Error;

    fn from_str(text: &str) -> Result<Span> {
        let (hour, day) = (HOUR as f64, DAY as f64);
        let units = [
            ("s sec second seconds", 1.0),
            ("m min minute minutes", 60.0),
            ("h hour hours", hour),
            ("d day days", day),
            ("w week weeks", 7.0 * day),
        ];
        let seconds = quantity(text, &units).filter(|&seconds| seconds < 1e12);
        seconds
            .map(|seconds| Span(seconds as Seconds))
            .ok_or_else(|| fail("expected a span such as 90m, 36h, 7d or 2w"))
    }
}

/// Such as `512MiB`.
impl FromStr for Memory {
    type Err = Error;

    fn from_str(text: &str) -> Result<Memory> {
        let binary = [("k kib", 10), ("m mib", 20), ("g gib", 30), ("t tib", 40)]
            .map(|(names, bits)| (names, 2f64.powi(bits)));
        let units =
            [&binary[..], &[("b", 1.0), ("kb", 1e3), ("mb", 1e6), ("gb", 1e9), ("tb", 1e12)]]
                .concat();
        let bytes = quantity(text, &units).or(text.parse().ok()).filter(|&bytes| bytes >= 1e6);
        bytes
            .map(|bytes| Memory(bytes as usize))
            .ok_or_else(|| fail("expected a size of 1MB or more, such as 512MiB or 2GiB"))
    }
}

impl TryFrom<String> for Span {
    type Error = Error;

    fn try_from(text: String) -> Result<Span> {
        text.parse()
    }
}

impl TryFrom<String> for Memory {
    type Error = Error;

    fn try_from(text: String) -> Result<Memory> {
        text.parse()
    }
}

pub fn zone(name: &str) -> Result<TimeZone> {
    let parser = jiff::fmt::temporal::DateTimeParser::new();
    parser.parse_time_zone(name).map_err(|_| {
        fail(format!(
            "--timezone: {name:?} is neither a zone such as Europe/Berlin nor an offset such as \
             +02:00"
        ))
    })
}

/// A date, a timestamp, or a span before `now`. With no offset it is UTC, as in the reports.
pub fn moment(text: &str, now: Seconds) -> Result<Seconds> {
    let wall =
        || text.parse::<jiff::civil::DateTime>().and_then(|time| TimeZone::UTC.to_timestamp(time));
    let written = text.parse::<jiff::Timestamp>().or_else(|_| wall()).map(|time| time.as_second());
    (written.ok().or_else(|| Some(now - text.parse::<Span>().ok()?.0))).ok_or_else(|| {
        fail(format!(
            "{text:?} is no date (2026-09-12), timestamp (2026-09-12T14:05:00Z) or span (7d)"
        ))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_example_in_the_template_is_valid() {
        let is_setting = |line: &&str| line.contains(" = ") || line.starts_with('[');
        let enabled: Vec<&str> = TEMPLATE
            .lines()
            .map(|line| {
                line.strip_prefix('#').filter(|rest| !rest.starts_with(' ')).unwrap_or(line)
            })
            .collect();
        let config: Config = toml::from_str(&enabled.join("\n")).unwrap();
        assert!(enabled.into_iter().filter(is_setting).count() > 25);
        assert_eq!(config.max_memory, Some(Memory(2 << 30)));
        assert_eq!(toml::from_str::<Config>(TEMPLATE).unwrap().normalize, Policy::default());
    }

    #[test]
    fn moments() {
        for text in ["2026-12-25", "2026-12-25 00:00", "2026-12-25T02:00:00+02:00", "1.5h"] {
            assert_eq!(moment(text, 1_798_156_800 + 5400), Ok(1_798_156_800), "{text}");
        }
        assert!(moment("12/11/2026", 0).is_err());
    }
}
