//! From inputs to a report: the stages, put together.

pub mod config;
mod follow;
mod nightly;
mod public;
#[cfg(test)]
mod tests;
mod warnings;

use std::path::PathBuf;

use globset::GlobSet;

pub use follow::Follower;
pub use public::{AnalyzeOptions, analyze};
pub use warnings::{losses, no_requests};

use crate::check::inspect;
use crate::crawl::{self, Choice, Crawl, Question};
use crate::error::{About, ErrorKind, Result, fail};
use crate::judge::advice::map::Map;
use crate::judge::advice::{self, Advice};
use crate::judge::proof::known::Known;
use crate::judge::proof::sites::Sites;
use crate::judge::proof::{Options, Scope, Sitemap};
use crate::judge::symptoms::{self, Checks, Findings};
use crate::lists::crawlers::Ranges;
use crate::lists::{Listed, Robots};
use crate::memory::{Memory, Use};
use crate::model::Window;
use crate::read::format::Format;
use crate::read::source::{self, Input, Plan};
use crate::report::{Contents, Story};
use crate::store::scan::{CHUNK_SIZE, Outcome, Scan, Task, Work};
use crate::store::state::{Log, Notes};
use crate::store::tally::{Counter, Filter, Summing, Tally};
use crate::url::normalize::parts::{host_name, split_absolute};
use crate::url::normalize::{Address, Rules, globs};
use crate::words::some_of;
use config::Config;

const MAX_THREADS: usize = 1024;

/// A config, checked, with the files that it names read.
pub struct Analyzer {
    pub config: Config,
    pub rules: Rules,
    pub format: Format,
    pub filter: Filter,
    pub chunk_size: usize,
    pub depth: Depth,
    pub summing: Summing,
    ignore: GlobSet,
    known: Known,
    ranges: Ranges,
    sitemap: Sitemap,
    robots: Option<Robots>,
    pool: rayon::ThreadPool,
}

/// How much of a report is worked out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    /// No findings.
    Totals,
    Findings,
    /// For the HTML page: also how far the mending has got, and what crawlers do.
    Page,
}

/// What one run has gathered.
pub struct Evidence {
    pub tally: Tally,
    pub files: Vec<Outcome>,
    /// About the inputs as a whole, or the state.
    pub notes: Notes,
}

impl Analyzer {
    pub fn new(config: Config, window: Window) -> Result<Analyzer> {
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
        Ok(Analyzer {
            format: Format::new(
                config.log_format.as_deref(),
                config.timezone.as_deref().map(config::zone).transpose()?,
            )?,
            filter: Filter {
                window,
                sites: config.host.iter().map(site).collect(),
                assets: config.assets,
            },
            chunk_size: CHUNK_SIZE,
            depth: Depth::Findings,
            summing: Summing::USUAL,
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

    /// For a command that needs every request as it was.
    pub fn without_sums(self) -> Analyzer {
        Analyzer { summing: Summing::NEVER, ..self }
    }

    /// What the sitemap has left.
    pub fn memory(&self) -> Memory {
        self.config.max_memory.unwrap_or_default().less(self.sitemap.cost())
    }

    fn tally(&self) -> Tally {
        Tally::new(&self.rules, self.memory(), self.pool.current_num_threads())
    }

    pub fn discover(&self, paths: &[PathBuf]) -> Vec<Input> {
        source::discover(paths, self.config.split_by)
    }

    pub fn read(&self, inputs: &[Input], progress: &(dyn Fn(u64) + Sync)) -> Result<Evidence> {
        let plans = self.pool.install(|| source::plan(inputs, &[]));
        let mut evidence = self.scan(inputs, &plans, None, &self.filter, progress)?;
        self.follow_redirects(&mut evidence.tally)?;
        let periods = self.summing.periods(&evidence.tally.totals);
        self.pool.install(|| evidence.tally.sum_up(&periods))?;
        Ok(evidence)
    }

    fn follow_redirects(&self, tally: &mut Tally) -> Result<()> {
        match self.depth {
            Depth::Totals => Ok(()),
            _ => self.pool.install(|| tally.follow_redirects()),
        }
    }

    pub fn crawl(&self, mut question: Question, evidence: &Evidence) -> Result<Crawl> {
        // A state may have nights that were read without these lists.
        if self.config.state.is_none() {
            question.crawlers = question.crawlers.checked_by(&self.ranges);
        }
        self.judge(|options| crawl::answer(&question, &evidence.tally, options))
    }

    /// A warning, if the sitemap is of no site in the logs.
    pub fn unused_sitemap(&self, evidence: &Evidence) -> Result<Option<String>> {
        self.judge(|options| {
            let (listed, sites) = (self.sitemap.sites(), Sites::read(&evidence.tally, options));
            let is_used = listed.is_empty() || sites.all.iter().any(|it| it.has_sitemap(options));
            let hosts = some_of(listed, 3);
            Ok((!is_used)
                .then(|| format!("the sitemap is not used: it is for another host, {hosts}")))
        })
    }

    /// With `logs`, it reads on from where they end, and says how far it has got.
    fn scan(
        &self,
        inputs: &[Input],
        plans: &[Plan],
        logs: Option<&[Log]>,
        filter: &Filter,
        progress: &(dyn Fn(u64) + Sync),
    ) -> Result<Evidence> {
        let mut order: Vec<usize> =
            (0..inputs.len()).filter(|&at| plans[at].skip.is_none()).collect();
        // The largest first, so that no core is left with a long file at the end.
        order.sort_by_key(|&at| (inputs[at].regular, std::cmp::Reverse(inputs[at].size)));
        let resume = |plan: &Plan| plan.known.zip(logs).map(|(at, logs)| &logs[at].known.position);
        let tasks: Vec<Task> = order
            .iter()
            .map(|&at| Task {
                input: &inputs[at],
                resume: resume(&plans[at]),
                first: plans[at].first,
            })
            .collect();
        progress(
            inputs
                .iter()
                .zip(plans)
                .filter(|(_, plan)| plan.skip.is_some())
                .map(|(input, _)| input.size)
                .sum(),
        );

        let mut tally = self.tally();
        let work = Work::new(
            Scan {
                format: &self.format,
                chunk_size: self.chunk_size,
                remember: logs.is_some(),
                progress,
            },
            &tasks,
        );
        let results = self.pool.broadcast(|_| {
            let mut counter = Counter::new(&tally, filter, &self.ranges);
            work.join(&mut counter).and_then(|()| counter.finish())
        });
        results.into_iter().try_for_each(|share| share.map(|share| tally.add(share)))?;

        let passed_over = |(input, plan): (&Input, &Plan)| Outcome {
            path: input.name.clone(),
            note: plan.skip.clone(),
            error: plan.error.clone(),
            is_copy: plan.error.is_none(),
            ..Outcome::default()
        };
        let mut files: Vec<Outcome> = inputs.iter().zip(plans).map(passed_over).collect();
        for (at, outcome) in order.into_iter().zip(work.finish()) {
            files[at] =
                Outcome { anonymous: outcome.anonymous && inputs[at].site.is_empty(), ..outcome };
        }
        for (file, plan) in files.iter_mut().zip(plans) {
            file.mark = plan.first.map(|mark| mark.hash).or(plan.seal);
        }
        Ok(Evidence { tally, files, notes: Notes::default() })
    }

    /// Runs `work` on the analyzer's threads, with its options for findings.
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
            is_watching: false,
        };
        self.pool.install(|| work(&options))
    }

    /// The map of a migration. The tally may be empty.
    pub fn map(&self, old: &[Listed], new: &[Listed], tally: &Tally) -> Result<Map> {
        let listed = old.len() + new.len();
        if self.config.max_memory.is_some() && listed > self.memory().room(Use::ListedUrls) {
            let needed = Memory::needed(Use::ListedUrls, listed);
            return Err(fail(format!("lists of this length need a --max-memory of {needed}")));
        }
        self.judge(|options| {
            let mut scope = Scope::read(tally, options)?;
            let host = old.first().map(|page| Address::parse(page.url.as_bytes()).host);
            let site = scope.sites.likeliest(self.rules.site(&host.unwrap_or_default()));
            advice::map::map(old, new, site, &scope)
        })
    }

    /// For a command that has no logs.
    pub fn nothing(&self) -> (Evidence, Contents) {
        let evidence = Evidence { tally: self.tally(), files: Vec::new(), notes: Notes::default() };
        (evidence, Contents::default())
    }

    /// The site of the logs that a server with these names serves.
    pub fn site_at<'a>(
        &self,
        mut hosts: impl Iterator<Item = &'a str>,
        findings: &Findings,
    ) -> Result<Option<String>> {
        let sites = findings.sites.keys();
        let named = hosts.find_map(|host| {
            sites.clone().find(|site| site.as_deref() == Some(self.rules.site(host)))
        });
        let main = findings.main_site().map(|(site, _)| site);
        named.or(main).cloned().ok_or_else(|| {
            fail("--against is one server, and the logs have several sites; pick one with --host")
        })
    }

    /// Makes the list again, with what the site has said.
    pub fn amend(&self, report: &mut Contents, checks: Checks) {
        if let Some(Story::OfLogs(progress)) = &mut report.story {
            progress.amend(&checks);
        }
        report.findings.amend(checks);
        report.advice = Advice::of(&report.findings, &self.config.ignore_findings, &self.rules);
    }

    /// Fails if there is no request, which must never read as "all clear".
    pub fn report(&self, evidence: &Evidence) -> Result<Contents> {
        let (mut findings, page) = self.judge(|options| {
            if self.depth == Depth::Totals {
                return Ok((Findings::of_totals(&Sites::read(&evidence.tally, options)), None));
            }
            let scope = Scope::read(&evidence.tally, options)?;
            let mut findings = symptoms::find(&scope)?;
            findings.ignore(&self.config.ignore_findings);
            let page = || -> Result<_> {
                let crawl = crawl::overview(&Choice::default(), &findings.notices, &scope)?;
                Ok((Story::OfLogs(inspect::progress(&findings, &scope)?), crawl))
            };
            let page = (self.depth == Depth::Page).then(page).transpose()?;
            Ok((findings, page))
        })?;
        let (story, crawl) = page.unzip();
        if findings.input.requests == 0 {
            return Err(no_requests(&evidence.files, self).of_kind(ErrorKind::NoRequests));
        }
        let advice = Advice::of(&findings, &self.config.ignore_findings, &self.rules);
        let told = advice.taken_up();
        findings.missing.retain(|missing| missing.is_noted(&told));
        findings.missing.iter_mut().for_each(|it| it.is_urgent = told.contains(&*it.page.id));
        drop(told);
        Ok(Contents {
            files: evidence.files.clone(),
            warnings: [evidence.notes.warnings.clone(), losses(&evidence.files)].concat(),
            advisories: [
                evidence.notes.advisories.clone(),
                warnings::advisories(&evidence.files, &findings, self),
            ]
            .concat(),
            advice,
            findings,
            story,
            crawl,
        })
    }
}
