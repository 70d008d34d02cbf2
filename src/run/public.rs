//! The library's one entry point to the analyzer.

use std::path::{Path, PathBuf};

use super::session::Session;
use super::settings::{Need, Settings};
use crate::error::fail;
use crate::error::{ErrorKind, Result};
use crate::report::Report;
use crate::run::config::Config;
use crate::store::state::{Access, OpenError};
use crate::url::normalize::Policy;

/// The settings of [`analyze`].
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct AnalyzeOptions {
    /// What counts as one page.
    pub policy: Policy,
    /// The server's own format string. Unset, the format is detected.
    pub log_format: Option<String>,
    /// Globs of paths that are not judged.
    pub ignore: Vec<String>,
    /// Judge static files too.
    pub assets: bool,
    /// Unset, one for each core.
    pub threads: Option<usize>,
}

/// Reads these files and directories, or standard input for `-`, and reports on them.
///
/// Fails if they hold no request. A damaged file is no failure: see [`Report::is_complete`].
///
/// ```
/// let report = slugwatch::analyze(["testdata/demo"], &Default::default())?;
/// let mut json = Vec::new();
/// report.write_json(&mut json)?;
/// assert!(String::from_utf8(json)?.contains("/blog/url-design"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn analyze(
    paths: impl IntoIterator<Item = impl AsRef<Path>>,
    options: &AnalyzeOptions,
) -> Result<Report> {
    let AnalyzeOptions { policy, log_format, ignore, assets, threads } = options.clone();
    let config =
        Config { normalize: policy, log_format, ignore, assets, threads, ..Config::default() };
    let settings = Settings::new(config, Default::default(), Need::Report);
    let settings = settings.map_err(|error| error.of_kind(ErrorKind::InvalidOption))?;
    let paths: Vec<PathBuf> = paths.into_iter().map(|path| path.as_ref().to_owned()).collect();
    let inputs = settings.discover(&paths);
    match Session::open(settings, inputs, Access::Read, 0, &|_| {}) {
        Ok((session, _)) => Ok(Report(session.report)),
        Err(OpenError::Other(error)) => Err(error),
        Err(locked) => Err(fail(locked)),
    }
}
