//! From the arguments that every analysis takes to its settings and its session.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use crate::TrailingSlash;
use crate::error::{About, Result, fail};
use crate::model::{Seconds, Window, now};
use crate::read::format::Survey;
use crate::read::source::Input;
use crate::run::config::{Config, moment};
use crate::run::{Need, Session, Settings};
use crate::store::state::{Access, State, side_files};
use clap::{CommandFactory, ValueEnum};

use super::args::{Cli, InputArgs, LogArgs, PolicyArgs, SHORT_HELP, Slash};
use super::shell::Shell;
use super::{Failure, console};

impl PolicyArgs {
    /// The config file, with these flags on top.
    pub fn config(&self) -> Result<Config> {
        let config = self.config.as_deref().map(|path| Config::read(path, self.site.as_deref()));
        let mut config = config.transpose()?.unwrap_or_default();
        let policy = &mut config.normalize;
        policy.case_sensitive.extend_from_slice(&self.case_sensitive);
        policy.drop_params.extend_from_slice(&self.drop_param);
        policy.keep_params.extend_from_slice(&self.keep_param);
        policy.trailing_slash = match self.trailing_slash {
            Some(Slash::Remove) => Some(TrailingSlash::Remove),
            Some(Slash::Add) => Some(TrailingSlash::Add),
            Some(Slash::Keep) => Some(TrailingSlash::Keep),
            None => policy.trailing_slash,
        };
        Ok(config)
    }
}

impl InputArgs {
    /// What to read. Empty only if there is a state to report on.
    pub fn paths(&self, has_state: bool) -> Result<Vec<PathBuf>> {
        let is_command =
            |path: &&PathBuf| !path.exists() && Cli::command().find_subcommand(path).is_some();
        if let Some(command) = self.paths.iter().find(is_command) {
            return Err(fail(format!(
                "put the command first: slugwatch {} [OPTIONS]",
                command.display()
            )));
        } else if self.paths.is_empty() && !has_state && std::io::stdin().is_terminal() {
            return Err(fail(format!("no log given\n\n{SHORT_HELP}")));
        }
        Ok(if self.paths.is_empty() && !has_state {
            vec!["-".into()]
        } else {
            expanded(&self.paths)
        })
    }
}

/// The shells of Windows leave `u_ex*.log` to the program. What matches nothing stays, to be
/// reported as missing.
fn expanded(paths: &[PathBuf]) -> Vec<PathBuf> {
    let options = glob::MatchOptions { case_sensitive: !cfg!(windows), ..Default::default() };
    let matches = |path: &PathBuf| {
        let pattern = path.to_str().filter(|text| text.contains(['*', '?']) && !path.exists())?;
        let found = glob::glob_with(pattern, options).ok()?;
        let found = found.map(|it| it.unwrap_or_else(|unreadable| unreadable.path().to_owned()));
        Some(Vec::from_iter(found)).filter(|found| !found.is_empty())
    };
    paths.iter().flat_map(|path| matches(path).unwrap_or(vec![path.clone()])).collect()
}

impl LogArgs {
    pub fn settings(&self, need: Need) -> Result<Settings> {
        let (mut config, input) = (self.policy.config()?, &self.input);
        fn prefer<T: Clone>(flag: &Option<T>, key: &mut Option<T>) {
            *key = flag.clone().or(key.take());
        }
        prefer(&input.log_format, &mut config.log_format);
        prefer(&input.timezone, &mut config.timezone);
        prefer(&input.threads, &mut config.threads);
        prefer(&self.split_by, &mut config.split_by);
        prefer(&self.state, &mut config.state);
        prefer(&self.keep_days, &mut config.keep_days);
        prefer(&self.max_memory, &mut config.max_memory);
        prefer(&self.robots, &mut config.robots);
        if !input.host.is_empty() {
            config.host.clone_from(&input.host);
        }
        config.ignore.extend_from_slice(&self.ignore);
        config.sitemap.extend_from_slice(&self.sitemap);
        config.crawler_ranges.extend_from_slice(&self.crawler_ranges);
        config.assets |= self.assets;
        let bound = |text: &Option<String>, flag, open| {
            text.as_deref().map_or(Ok(open), |text| moment(text, now()).about(flag))
        };
        let window = Window {
            since: bound(&input.since, "--since", Seconds::MIN)?,
            until: bound(&input.until, "--until", Seconds::MAX)?,
        };
        if window.since >= window.until {
            return Err(fail("--since is not before --until; a date means the start of its day"));
        }
        Settings::new(config, window, need)
    }

    /// Those that were named, or else those of the config's site.
    pub fn paths(&self, config: &Config, has_state: bool) -> Result<Vec<PathBuf>> {
        match self.input.paths.is_empty() && !config.logs.is_empty() {
            true => Ok(expanded(&config.logs)),
            false => self.input.paths(has_state),
        }
    }

    pub fn open(&self, settings: Settings) -> Result<Session, Failure> {
        Ok(self.open_for(settings, Access::Read)?.0)
    }

    /// The same for a command that can do without logs.
    pub fn open_if_any(&self, settings: Settings) -> Result<Session, Failure> {
        if self.has_logs(&settings.config) {
            self.open(settings)
        } else {
            Ok(Session::without_logs(settings))
        }
    }

    /// `access` is what the command needs of the state even if there are no logs to add.
    pub fn open_for(
        &self,
        settings: Settings,
        access: Access,
    ) -> Result<(Session, Option<State>), Failure> {
        let paths = self.paths(&settings.config, settings.config.state.is_some())?;
        let access = if paths.is_empty() { access } else { Access::Create };
        let inputs = settings.discover(&paths);
        let empty = paths.first().filter(|_| inputs.is_empty());
        let total =
            inputs.iter().map(|input| (input.regular || !input.named).then_some(input.size)).sum();
        let bar = console::progress_bar(total, self.input.quiet);
        let session = Session::open(settings, inputs, access, now(), &|bytes| bar.inc(bytes));
        bar.finish_and_clear();
        let (mut session, state) = session?;
        session
            .report
            .warnings
            .extend(empty.map(|path| format!("{}: there is no file in it", path.display())));
        Ok((session, state))
    }

    /// Whether logs or a state were named, here or in the config. Otherwise a command that can do
    /// without does not wait for a pipe.
    pub fn has_logs(&self, config: &Config) -> bool {
        !self.input.paths.is_empty() || config.state.is_some() || !config.logs.is_empty()
    }

    /// Refuses to write over anything that the run reads. `lists` are the command's own inputs.
    pub fn protect(
        &self,
        outputs: &[PathBuf],
        lists: &[&PathBuf],
        settings: &Settings,
    ) -> Result<()> {
        outputs.iter().try_for_each(|output| self.protect_from(output, lists, settings))
    }

    fn protect_from(&self, output: &Path, lists: &[&PathBuf], settings: &Settings) -> Result<()> {
        let (Ok(target), true) = (output.canonicalize(), output.is_file()) else { return Ok(()) };
        let config = &settings.config;
        let logs =
            expanded(if self.input.paths.is_empty() { &config.logs } else { &self.input.paths });
        let of_state = Vec::from_iter(config.state.iter().flat_map(|path| side_files(path)));
        let single = [&self.policy.config, &config.state, &config.robots, &config.against.ca];
        let several = [&logs, &of_state, &config.sitemap, &config.crawler_ranges];
        let mut named = single.into_iter().flatten().chain(several.into_iter().flatten());
        let is_it = |path: &PathBuf| path.canonicalize().is_ok_and(|path| path == target);
        // Last night's report may lie among the logs.
        let is_found_log = || {
            let input = Input { path: Some(target.clone()), ..Input::default() };
            let survey = Survey::of_input(&input, &settings.format);
            (survey.name.is_some() || survey.is_error_log || survey.problem.is_some())
                && settings.discover(&logs).iter().flat_map(|input| &input.path).any(is_it)
        };
        if named.any(is_it) || lists.iter().copied().any(is_it) || is_found_log() {
            let name = output.display();
            return Err(fail(format!("{name}: it is an input, and would be overwritten")));
        }
        Ok(())
    }

    /// The arguments that would give the same findings again.
    pub fn as_typed(&self) -> String {
        let (input, policy, shell) = (&self.input, &self.policy, Shell::at_hand());
        let path = |path: &PathBuf| path.display().to_string();
        fn choice(value: Option<impl ValueEnum>) -> Vec<String> {
            Vec::from_iter(
                value.and_then(|value| Some(value.to_possible_value()?.get_name().into())),
            )
        }
        let options: [(&str, Vec<String>); 17] = [
            ("config", policy.config.iter().map(path).collect()),
            ("site", Vec::from_iter(policy.site.clone())),
            ("state", self.state.iter().map(path).collect()),
            ("log-format", Vec::from_iter(input.log_format.clone())),
            ("timezone", Vec::from_iter(input.timezone.clone())),
            ("since", Vec::from_iter(input.since.clone())),
            ("until", Vec::from_iter(input.until.clone())),
            ("host", input.host.clone()),
            ("split-by", choice(self.split_by)),
            ("ignore", self.ignore.clone()),
            ("sitemap", self.sitemap.iter().map(path).collect()),
            ("robots", self.robots.iter().map(path).collect()),
            ("crawler-ranges", self.crawler_ranges.iter().map(path).collect()),
            ("case-sensitive", policy.case_sensitive.clone()),
            ("trailing-slash", choice(policy.trailing_slash)),
            ("drop-param", policy.drop_param.clone()),
            ("keep-param", policy.keep_param.clone()),
        ];
        let flags = options.iter().flat_map(|(name, values)| {
            values.iter().map(move |value| format!("--{name} {}", shell.word(value)))
        });
        let flags = flags.chain(self.assets.then(|| "--assets".to_owned()));
        let paths = match &self.input.paths[..] {
            _ if self.state.is_some() || policy.site.is_some() => None,
            [only] if only.as_os_str() != "-" => Some(shell.word(&path(only))),
            _ => Some("LOGS".to_owned()),
        };
        flags.chain(paths).collect::<Vec<_>>().join(" ")
    }
}

impl Session {
    /// Says on standard error what went wrong with the input. Returns whether any was damaged.
    pub fn complain(&self, quiet: bool) -> bool {
        self.report.errors().for_each(|error| console::complain("error", &error));
        let warnings = self.report.warnings.iter().chain(&self.report.advisories);
        warnings.filter(|_| !quiet).for_each(|warning| console::complain("warning", warning));
        self.report.errors().next().is_some()
    }
}
