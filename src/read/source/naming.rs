//! What a log's name says about its site.

use std::path::{Path, PathBuf};

const COMPRESSED: [&str; 4] = ["gz", "zst", "bz2", "xz"];

/// How to tell sites apart in logs that name no host.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Deserialize, serde::Serialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum SplitBy {
    /// Each log name, less its rotation suffix, is a site
    File,
    /// Each folder is a site
    Folder,
}

/// The file name without what rotation and compression add: counters, dates and extensions.
pub fn log_name(path: &Path) -> String {
    const ADDED: [&str; 4] = ["log", "txt", "old", "x"];
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    if let Some((stem, _)) = name.split_once(".log")
        && let Some((head, number)) = stem.rsplit_once(['-', '_'])
        && !head.ends_with(|c: char| c.is_ascii_digit())
        && matches!(number.parse::<u16>(), Ok(80 | 443 | 3000..))
    {
        // A port: rotation puts its counter after a dot, and years are lower.
        return stem.to_owned();
    }
    let mut rest = &*name;
    while let Some((head, last)) = rest.rsplit_once(['.', '-', '_']) {
        let is_stamp = last.bytes().all(|byte| byte.is_ascii_digit() || byte == b'T');
        if !is_stamp && !ADDED.contains(&last) && !COMPRESSED.contains(&last) {
            break;
        }
        rest = head;
    }
    // IIS joins the date on, as in u_ex260901; the 2 of site2 is part of the name.
    let stem = rest.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_dated = rest.len() - stem.len() >= 4 || stem.is_empty() || stem.ends_with("extend");
    if is_dated { stem } else { rest }.to_owned()
}

/// What a log has in common with its rotated copies.
pub fn series(path: &Path) -> (Option<PathBuf>, String) {
    (path.parent().map(Path::to_owned), log_name(path))
}

pub fn has_compressed_name(path: &Path) -> bool {
    path.extension().is_some_and(|ending| COMPRESSED.iter().any(|known| ending == *known))
}

pub fn has_archive_name(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let mut endings = name.split('.').skip(1);
    endings.any(|it| ["zip", "tar", "tgz", "tbz", "tbz2", "txz", "tzst"].contains(&it))
}

/// Whether it is named as in `shop.access.log.1`.
pub fn is_called_access_log(path: &Path) -> bool {
    let has_log = path.file_name().is_some_and(|name| name.to_string_lossy().contains("log"));
    has_log && log_name(path).rsplit(['.', '-', '_']).next() == Some("access")
}

/// Whether rotation may have made the file name `copy` of the name `live`.
pub fn is_rotated_copy(copy: &str, live: &str) -> bool {
    /// A shorter number after a hyphen tells logs apart, as in `shop-2.log`.
    const DATE_DIGITS: usize = 8;
    if copy.starts_with(live) {
        return log_name(Path::new(copy)) == log_name(Path::new(live));
    }
    // Caddy, and logrotate's `extension`, put their stamp before the ending.
    let Some((stem, ending)) = live.rsplit_once('.') else { return false };
    let stamp = copy.strip_prefix(stem).and_then(|rest| rest.rsplit_once(&format!(".{ending}")));
    stamp.is_some_and(|(stamp, _)| {
        let is_counter = stamp.strip_prefix('.').is_some_and(|count| count.parse::<u8>().is_ok());
        let is_date = matches!(stamp.as_bytes(), [b'.' | b'-' | b'_', b'0'..=b'9', ..])
            && stamp.bytes().filter(u8::is_ascii_digit).count() >= DATE_DIGITS;
        is_counter || is_date
    })
}

pub fn site_of(path: &Path, split: Option<SplitBy>) -> String {
    let folder = || {
        let path = std::path::absolute(path).ok()?;
        Some(path.parent()?.file_name()?.to_string_lossy().into_owned())
    };
    let is_iis_site = |name: &String| {
        name.to_ascii_uppercase().strip_prefix("W3SVC").is_some_and(|id| id.parse::<u64>().is_ok())
    };
    match (folder(), split) {
        (Some(name), _) if is_iis_site(&name) => name.to_ascii_uppercase(),
        (folder, Some(SplitBy::Folder)) => folder.unwrap_or_default(),
        (_, Some(SplitBy::File)) => log_name(path),
        (_, None) => String::new(),
    }
}

#[test]
fn rotation_does_not_change_a_name() {
    for (file, name) in [
        ("access.log.12.gz", "access"),
        ("access.log-20260901.zst", "access"),
        ("access_log.2026-09-01", "access"),
        ("shop.example.com-access.log", "shop.example.com-access"),
        ("access_8081.log.2.gz", "access_8081"),
        ("access.80.log", "access"),
        ("access-2026.log", "access"),
        ("site2.log.1", "site2"),
        ("u_ex260901_x.log", "u_ex"),
        ("2026-09-01.log", ""),
    ] {
        assert_eq!(log_name(Path::new(file)), name);
    }
}

#[test]
fn rotated_copies_are_known_by_their_names() {
    for (copy, live) in [
        ("access.log.2.gz", "access.log"),
        ("access.1.log", "access.log"),
        ("access-20260901.log.gz", "access.log"),
        ("access-2026-09-01T10-00-00.000.log.gz", "access.log"),
        ("access-2026-09-01T10-00-00.000-size.log.gz", "access.log"),
        ("0.log.20260901-100000.gz", "0.log"),
    ] {
        assert!(is_rotated_copy(copy, live), "{copy}");
    }
    for (other, live) in [("shop-2.log", "shop.log"), ("1.log", "0.log"), ("a.log.bak", "a.log")] {
        assert!(!is_rotated_copy(other, live), "{other}");
    }
}
