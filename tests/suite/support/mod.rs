//! Made-up logs, temporary folders and servers. The library's own tests use them too.

pub mod mock;
pub mod servers;
pub mod site;
pub mod visits;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

/// 2026-09-01T00:00:00Z.
pub const START: i64 = 1_788_220_800;
pub const HOUR: i64 = 3600;
pub const DAY: i64 = 24 * HOUR;
pub const BROWSER: &str = "Mozilla/5.0 (X11; Linux x86_64) Firefox/140.0";
pub const GOOGLEBOT: &str =
    "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)";

pub fn repo(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A temporary folder to run in.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Folder {
        Folder(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Folder {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
        self
    }

    pub fn append(&self, name: &str, contents: impl AsRef<[u8]>) {
        let mut file =
            std::fs::File::options().append(true).create(true).open(self.path(name)).unwrap();
        file.write_all(contents.as_ref()).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// Runs another program here, which has to succeed.
    #[track_caller]
    pub fn shell(&self, script: &str) -> String {
        let output =
            Command::new("sh").args(["-ec", script]).current_dir(self.0.path()).output().unwrap();
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        assert!(output.status.success(), "{script}\n{text}");
        text
    }
}

pub fn without_files(mut report: Value) -> Value {
    report.as_object_mut().unwrap().remove("files");
    report
}

/// A report without the counts that a state of format 1 or 2 has only a sample for, and without the
/// limits that say so.
pub fn without_samples(report: Value) -> Value {
    let sampled =
        ["clients", "visitors", "own_link_hits", "linked_from", "linking_pages", "limits"];
    without(report, &sampled)
}

/// Without these fields, at any depth.
pub fn without(mut report: Value, keys: &[&str]) -> Value {
    match &mut report {
        Value::Array(items) => items.iter_mut().for_each(|it| *it = without(it.take(), keys)),
        Value::Object(fields) => {
            fields.retain(|key, _| !keys.contains(&&**key));
            fields.values_mut().for_each(|it| *it = without(it.take(), keys));
        }
        _ => {}
    }
    report
}

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

#[derive(Debug, Clone)]
pub struct Hit {
    /// Seconds after `START`.
    pub time: i64,
    pub target: String,
    pub status: u16,
    pub size: u64,
    pub referrer: String,
    pub agent: String,
    pub client: String,
}

/// One of the 32,512 addresses at the start of the range for benchmarks, none of them a network's.
pub fn address(number: u32) -> String {
    format!("198.18.{}.{}", number / 254 % 128, 1 + number % 254)
}

impl Hit {
    pub fn new(time: i64, target: &str, status: u16) -> Hit {
        Hit {
            time,
            target: target.into(),
            status,
            size: 0,
            referrer: "-".into(),
            agent: BROWSER.into(),
            client: address(time as u32 ^ target.len() as u32),
        }
    }

    pub fn stamp(&self, format: &str) -> String {
        jiff::Timestamp::from_second(START + self.time).unwrap().strftime(format).to_string()
    }

    pub fn combined(&self) -> String {
        let Hit { target, status, size, referrer, agent, client, .. } = self;
        let time = self.stamp("%d/%b/%Y:%T +0000");
        format!(
            "{client} - - [{time}] \"GET {target} HTTP/1.1\" {status} {size} \"{referrer}\" \"{agent}\"\n"
        )
    }

    pub fn iis(&self) -> String {
        let (Hit { status, referrer, client, .. }, agent) = (self, self.agent.replace(' ', "+"));
        let (path, query) = self.target.split_once('?').unwrap_or((&self.target, "-"));
        format!(
            "{} 192.0.2.1 GET {path} {query} 443 - {client} {agent} {referrer} {status} 0 0 12\r\n",
            self.stamp("%F %T")
        )
    }
}

pub const IIS_HEADER: &str = "#Software: Microsoft Internet Information Services 10.0\r\n#Version: 1.0\r\n\
    #Fields: date time s-ip cs-method cs-uri-stem cs-uri-query s-port cs-username c-ip cs(User-Agent) \
    cs(Referer) sc-status sc-substatus sc-win32-status time-taken\r\n";

pub fn combined(hits: &[Hit]) -> String {
    hits.iter().map(Hit::combined).collect()
}
