//! The inputs and the state of one run, read and judged. Every command that reports starts with one.

use super::scan::{Progress, Scanned};
use super::settings::{Need, Settings};
use super::warnings::{self, losses, no_requests};
use crate::check::inspect;
use crate::crawl::{self, Choice, Crawl, Question};
use crate::error::{ErrorKind, Result, fail};
use crate::judge::advice::map::Map;
use crate::judge::advice::{self, Advice};
use crate::judge::proof::sites::Sites;
use crate::judge::proof::{Scope, census};
use crate::judge::symptoms::{self, Checks, Symptoms};
use crate::lists::Listed;
use crate::memory::{Memory, Use};
use crate::model::Seconds;
use crate::read::source::Input;
use crate::report::{Contents, Story};
use crate::store::state::{Access, OpenError, State};
use crate::store::tally::Tally;
use crate::words::some_of;

pub struct Session {
    pub settings: Settings,
    pub tally: Tally,
    pub report: Contents,
}

impl Session {
    /// Reads `inputs`, into the config's state if it has one, and judges all that there is.
    /// Fails if that is no request, which must never read as "all clear".
    ///
    /// Also returns the state if the run may write to it. A reader lets go, since writers wait for it.
    pub fn open(
        settings: Settings,
        inputs: Vec<Input>,
        access: Access,
        now: Seconds,
        progress: Progress,
    ) -> Result<(Session, Option<State>), OpenError> {
        let open = |path| State::open(path, access, settings.memory());
        let state = settings.config.state.as_deref().map(open).transpose()?;
        let scanned = match &state {
            Some(state) => settings.read_with_state(inputs, state, now, progress)?,
            None => settings.read(&inputs, progress)?,
        };
        let state = state.filter(|_| access != Access::Read);
        let report = judge(&scanned, &settings)?;
        Ok((Session { settings, tally: scanned.tally, report }, state))
    }

    /// For a command that has been given no logs.
    pub fn without_logs(settings: Settings) -> Session {
        Session { tally: settings.tally(), settings, report: Contents::default() }
    }

    /// Runs `work` with all that the logs show.
    pub fn with_scope<T: Send>(&self, work: impl FnOnce(&Scope) -> Result<T> + Send) -> Result<T> {
        self.settings.judge(|options| work(&Scope::read(&self.tally, options)?))
    }

    pub fn crawl(&self, mut question: Question) -> Result<Crawl> {
        // A state may have nights that were read without these lists.
        if self.settings.config.state.is_none() {
            question.crawlers = question.crawlers.checked_by(&self.settings.ranges);
        }
        self.settings.judge(|options| crawl::answer(&question, &self.tally, options))
    }

    /// A warning, if the sitemap is of no site in the logs.
    pub fn unused_sitemap(&self) -> Result<Option<String>> {
        self.settings.judge(|options| {
            let (listed, sites) =
                (self.settings.sitemap.sites(), Sites::read(&self.tally, options));
            let is_used = listed.is_empty() || sites.all.iter().any(|it| it.has_sitemap(options));
            let hosts = some_of(listed, 3);
            Ok((!is_used)
                .then(|| format!("the sitemap is not used: it is for another host, {hosts}")))
        })
    }

    /// The paths that are live in the logs of the site of this name, or else of the busiest.
    pub fn live_paths(&self, host: &str) -> Result<Vec<String>> {
        self.settings.judge(|options| {
            let mut scope = Scope::read(&self.tally, options)?;
            let site = scope.sites.likeliest(self.settings.rules.site(host));
            Ok(census::live(site, &scope)?.into_iter().map(|page| page.path).collect())
        })
    }

    /// The map of a migration of the site of this name, or else of the busiest.
    pub fn map(&self, host: &str, old: &[Listed], new: &[Listed]) -> Result<Map> {
        let listed = old.len() + new.len();
        if self.settings.config.max_memory.is_some()
            && listed > self.settings.memory().room(Use::ListedUrls)
        {
            let needed = Memory::needed(Use::ListedUrls, listed);
            return Err(fail(format!("lists of this length need a --max-memory of {needed}")));
        }
        self.settings.judge(|options| {
            let mut scope = Scope::read(&self.tally, options)?;
            let site = scope.sites.likeliest(self.settings.rules.site(host));
            advice::map::map(old, new, site, &scope)
        })
    }

    /// The site of the logs that a server with these names serves.
    pub fn site_at<'a>(&self, mut hosts: impl Iterator<Item = &'a str>) -> Result<Option<String>> {
        let findings = &self.report.findings;
        let sites = findings.sites.keys();
        let named = hosts.find_map(|host| {
            sites.clone().find(|site| site.as_deref() == Some(self.settings.rules.site(host)))
        });
        let main = findings.main_site().map(|(site, _)| site);
        named.or(main).cloned().ok_or_else(|| {
            fail("--against is one server, and the logs have several sites; pick one with --host")
        })
    }

    /// Makes the list of fixes again, with the site's own answers among the evidence.
    pub fn add_answers(&mut self, checks: Checks) {
        let Session { settings, report, .. } = self;
        if let Some(Story::OfLogs(progress)) = &mut report.story {
            progress.amend(&checks);
        }
        report.findings.amend(checks);
        report.advice =
            Advice::of(&report.findings, &settings.config.ignore_findings, &settings.rules);
    }
}

fn judge(scanned: &Scanned, settings: &Settings) -> Result<Contents> {
    let (mut findings, page) = settings.judge(|options| {
        if settings.need == Need::Totals {
            return Ok((Symptoms::of_totals(&Sites::read(&scanned.tally, options)), None));
        }
        let scope = Scope::read(&scanned.tally, options)?;
        let mut findings = symptoms::find(&scope)?;
        findings.ignore(&settings.config.ignore_findings);
        let page = || -> Result<_> {
            let crawl = crawl::overview(&Choice::default(), &findings.notices, &scope)?;
            Ok((Story::OfLogs(inspect::progress(&findings, &scope)?), crawl))
        };
        let page = (settings.need == Need::Page).then(page).transpose()?;
        Ok((findings, page))
    })?;
    let (story, crawl) = page.unzip();
    if findings.input.requests == 0 {
        return Err(no_requests(&scanned.files, settings).of_kind(ErrorKind::NoRequests));
    }
    let advice = Advice::of(&findings, &settings.config.ignore_findings, &settings.rules);
    let told = advice.taken_up();
    findings.missing.retain(|missing| missing.is_noted(&told));
    findings.missing.iter_mut().for_each(|it| it.is_urgent = told.contains(&*it.page.id));
    drop(told);
    Ok(Contents {
        files: scanned.files.clone(),
        warnings: [scanned.notes.warnings.clone(), losses(&scanned.files)].concat(),
        advisories: [
            scanned.notes.advisories.clone(),
            warnings::advisories(&scanned.files, &findings, settings),
        ]
        .concat(),
        advice,
        findings,
        story,
        crawl,
    })
}
