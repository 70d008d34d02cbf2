//! A config, checked once, with the files that it names read.

use std::path::PathBuf;

use globset::GlobSet;

use super::config::{self, Config};
use crate::error::{About, Result, fail};
use crate::judge::proof::known::Known;
use crate::judge::proof::{Options, Sitemap};
use crate::lists::Robots;
use crate::lists::crawlers::Ranges;
use crate::memory::Memory;
use crate::model::Window;
use crate::read::format::Format;
use crate::read::source::{self, Archives, Input};
use crate::store::scan::CHUNK_SIZE;
use crate::store::tally::{Filter, Summing, Tally};
use crate::url::normalize::parts::{host_name, split_absolute};
use crate::url::normalize::{Rules, globs};

const MAX_THREADS: usize = 1024;

/// What a command needs of the logs. Work that it does not need is not done.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Need {
    /// The findings, for which old days may be summed up.
    Report,
    /// For the HTML page: also how far the mending has got, and what crawlers do.
    Page,
    /// The findings, and every request as it was.
    Requests,
    /// The same with the queries of static files, since a table of redirects may move those too.
    Table,
    /// Every request, and no findings.
    Totals,
}

pub struct Settings {
    pub config: Config,
    pub rules: Rules,
    pub format: Format,
    pub filter: Filter,
    pub chunk_size: usize,
    pub need: Need,
    pub summing: Summing,
    ignore: GlobSet,
    known: Known,
    pub(super) ranges: Ranges,
    pub(super) sitemap: Sitemap,
    robots: Option<Robots>,
    pub(super) pool: rayon::ThreadPool,
}

impl Settings {
    pub fn new(config: Config, window: Window, need: Need) -> Result<Settings> {
        let rules = Rules::new(config.normalize.clone())?;
        let site = |host: &String| {
            let authority =
                split_absolute(host.as_bytes()).map_or(host.as_bytes(), |url| url.authority);
            rules.site(&host_name(authority)).to_owned()
        };
        let threads = config.threads.unwrap_or(0);
        if threads > MAX_THREADS {
            return Err(fail(format!("--threads: the limit is {MAX_THREADS}")));
        }
        let is_id = |id: &&String| id.bytes().all(|byte| byte.is_ascii_hexdigit());
        if let Some(text) = config.ignore_findings.iter().find(|id| !is_id(id)) {
            return Err(fail(format!(
                "ignore-findings: {text:?} is no id from a JSON or CSV report; paths go in ignore"
            )));
        }
        Ok(Settings {
            format: Format::new(
                config.log_format.as_deref(),
                config.timezone.as_deref().map(config::zone).transpose()?,
            )?,
            filter: Filter {
                window,
                sites: config.host.iter().map(site).collect(),
                assets: config.assets || need == Need::Table,
            },
            chunk_size: CHUNK_SIZE,
            need,
            summing: if matches!(need, Need::Report | Need::Page) {
                Summing::USUAL
            } else {
                Summing::NEVER
            },
            ignore: globs(&config.ignore, false).about("--ignore")?,
            known: Known::new(&config.known_paths)?,
            ranges: Ranges::read(&config.crawler_ranges)?,
            sitemap: Sitemap::read(&config.sitemap, &rules, config.max_memory.unwrap_or_default())?,
            robots: config.robots.as_deref().map(Robots::read).transpose()?,
            pool: rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .about("cannot start threads")?,
            rules,
            config,
        })
    }

    /// What the sitemap has left.
    pub fn memory(&self) -> Memory {
        self.config.max_memory.unwrap_or_default().less(self.sitemap.cost())
    }

    pub(super) fn tally(&self) -> Tally {
        Tally::new(&self.rules, self.memory(), self.threads())
    }

    pub fn threads(&self) -> usize {
        self.pool.current_num_threads()
    }

    pub fn discover(&self, paths: &[PathBuf]) -> Vec<Input> {
        self.pool.install(|| source::discover(paths, self.config.split_by, Archives::AsFolders))
    }

    /// Runs `work` on the run's threads, with the options for findings.
    pub fn judge<T: Send>(&self, work: impl FnOnce(&Options) -> Result<T> + Send) -> Result<T> {
        let options = Options {
            rules: &self.rules,
            ignore: &self.ignore,
            known: &self.known,
            assets: self.config.assets,
            hosts: &self.filter.sites,
            sitemap: &self.sitemap,
            robots: self.robots.as_ref(),
            memory: self.memory(),
        };
        self.pool.install(|| work(&options))
    }
}
