//! `slugwatch watch`: the loop that reads, judges, delivers and stores.

mod files;
mod mirror;
mod outbox;
mod pipe;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant, SystemTime};

use crate::error::{About, Result, fail};
use crate::model::{Seconds, Window};
use crate::read::source::Input;
use crate::run::Need;
use crate::run::{Follower, Scanned, Settings, losses, no_requests};
use crate::store::scan::Outcome;
use crate::store::state::{self, Access, Notes, OpenError, State};
use crate::watch::Watcher;
use crate::words::count;
use signal_hook::consts::{SIGINT, SIGTERM};

use super::args::WatchArgs;
use super::{Failure, Status, console};
use crate::model::now;
use files::Files;
use mirror::Mirrors;
use outbox::Outbox;
use pipe::Pipe;

const POLL: Duration = Duration::from_secs(1);
/// In a huge folder, the wait is this many times as long as the last look took, up to the limit.
const IDLE_FACTOR: u32 = 200;
const MAX_POLL: Duration = Duration::from_secs(10);
/// Each store adds a block to the state, so the pause doubles from the one to the other.
const STORE_PAUSES: std::ops::RangeInclusive<Duration> =
    Duration::from_secs(1)..=Duration::from_secs(600);
/// More would take so long to store that an alert might wait.
const MAX_UNSTORED: u64 = 1_000_000;
/// Rotation makes files look damaged for a moment. One that stays so for this many looks is told of.
const LOOKS_AT_A_FAULT: u32 = 10;
/// A warning that keeps applying is repeated this often.
const WARNING_PAUSE: Duration = Duration::from_secs(24 * 3600);

struct Watch<'a> {
    args: &'a WatchArgs,
    settings: &'a Settings,
    pipe: Option<Pipe>,
    files: Files,
    /// Only with a state.
    mirrors: Option<Mirrors>,
    stand_ins: Files,
    follower: Follower,
    watcher: Watcher,
    outbox: Outbox,
    requests: u64,
    last_request: SystemTime,
    unstored: u64,
    /// When the state was last written, and the pause until the next time.
    stored: (Instant, Duration),
    faults: HashMap<String, u32>,
    warned: HashMap<String, Instant>,
}

/// The second signal ends the process at once. Only a pipe's last lines can be lost that way.
fn stop_flag() -> Result<Arc<AtomicBool>> {
    let flag = Arc::<AtomicBool>::default();
    for signal in [SIGTERM, SIGINT] {
        signal_hook::flag::register_conditional_default(signal, flag.clone())
            .and_then(|_| signal_hook::flag::register(signal, flag.clone()))
            .about("cannot handle signals")?;
    }
    Ok(flag)
}

/// Patterns are expanded each time, since a new day may bring a new file.
fn paths(args: &WatchArgs, settings: &Settings) -> Result<(Vec<PathBuf>, bool)> {
    let mut paths = args.logs.paths(&settings.config, false)?;
    let has_pipe = paths.extract_if(.., |path| path.as_os_str() == "-").count() > 0;
    Ok((paths, has_pipe))
}

fn greeting(files: usize, has_pipe: bool, known: u64) -> String {
    let logs = match (files, has_pipe) {
        (0, true) => "standard input".to_owned(),
        (_, true) => format!("{} and standard input", count(files, "file")),
        (_, false) => count(files, "file"),
    };
    match known {
        0 => format!("watching {logs}"),
        _ => format!("watching {logs}, with a history of {}", count(known, "request")),
    }
}

pub fn run(args: WatchArgs) -> Result<Status, Failure> {
    let (settings, stop) = (args.logs.settings(Need::Requests)?, stop_flag()?);
    if settings.filter.window != Window::default() {
        return Err(fail("watch reads what is new, so it takes no --since or --until").into());
    }
    if settings.config.logs.is_empty()
        && args.logs.input.paths.is_empty()
        && !settings.config.site.is_empty()
    {
        return Err(
            fail("the config has sites; pass --site NAME, and run one watch for each").into()
        );
    }
    let _lock = settings.config.state.as_deref().map(state::lock_for_watch).transpose()?;
    let mut watch = Watch::start(&args, &settings)?;
    loop {
        let begun = Instant::now();
        let mut inputs = watch.inputs()?;
        let changed = watch.files.changed(&inputs);
        let pause = (begun.elapsed() * IDLE_FACTOR).clamp(POLL, MAX_POLL);
        let new = watch.read(changed)?;
        inputs.extend(watch.read_departed(&inputs)?);
        if watch.pipe.as_ref().is_some_and(|pipe| pipe.has_ended) {
            return watch.finish(inputs, new);
        }
        let is_stopping = stop.load(Ordering::Relaxed);
        let has_alerted = watch.alert()?;
        match watch.store(inputs, has_alerted, is_stopping) {
            // The disk that is too full for the state may be what breaks the site.
            Err(failure) if !is_stopping => {
                watch.warn("store", &format!("{failure}; alerts go on"))
            }
            stored => stored?,
        }
        watch.pipe.as_mut().filter(|pipe| pipe.is_full()).map_or(Ok(()), Pipe::turn)?;
        if is_stopping {
            if !watch.outbox.is_empty() && settings.config.state.is_none() {
                console::complain(
                    "warning",
                    "some alerts were not delivered; --state would keep them",
                );
            }
            return Ok(Status::Done);
        }
        match &mut watch.pipe {
            Some(pipe) => pipe.fill(pause)?,
            None => std::thread::sleep(pause.saturating_sub(begun.elapsed())),
        }
    }
}

/// `None` if somebody is using the state, when what is new is left for a later turn.
fn store_at_start(
    path: &Path,
    inputs: &[Input],
    settings: &Settings,
) -> Result<Option<Notes>, Failure> {
    let memory = settings.memory();
    if path.metadata().is_ok_and(|file| file.len() > 0) {
        State::open(path, Access::Read, memory)?.check(memory)?;
    }
    // A state that has yet to be made cannot be done without.
    match State::open_in_turn(path, !path.exists(), memory) {
        Err(OpenError::Locked(_)) => Ok(None),
        state => Ok(Some(settings.store(inputs.to_vec(), &state?, now())?)),
    }
}

impl<'a> Watch<'a> {
    fn start(args: &'a WatchArgs, settings: &'a Settings) -> Result<Watch<'a>, Failure> {
        let ((paths, has_pipe), config) = (paths(args, settings)?, &settings.config);
        for path in &paths {
            if !path.metadata().about(path.display()).map(|it| it.is_dir() || it.is_file())? {
                return Err(fail(format!(
                    "{}: it is no file or folder; pipe it to -",
                    path.display()
                ))
                .into());
            }
        }
        let saved = config.state.as_deref().map(|path| state::beside(path, state::OUTBOX));
        let outbox = Outbox::open(
            saved,
            args.delivery.courier(config, args.ca.as_deref())?,
            args.format,
            args.logs.as_typed(),
        )?;
        let (inputs, mut files) = (files::discover(&paths, settings), Files::default());
        files.changed(&inputs);
        let (mut state, mut notes) = (None, None);
        if let Some(path) = &config.state {
            notes = store_at_start(path, &inputs, settings)?;
            state = Some(State::open(path, Access::Read, settings.memory())?);
        }
        let (follower, stored) = settings.follow_from(state.as_ref())?;
        drop(state);
        let mut watch = Watch {
            args,
            settings,
            pipe: has_pipe.then(Pipe::open).transpose()?,
            last_request: files.last_change().unwrap_or(SystemTime::now()),
            files,
            mirrors: config.state.is_some().then(Mirrors::default),
            stand_ins: Files::default(),
            follower,
            watcher: Watcher::new(outbox.incidents()),
            outbox,
            requests: 0,
            unstored: 0,
            stored: (Instant::now(), *STORE_PAUSES.start()),
            faults: HashMap::new(),
            warned: HashMap::new(),
        };
        notes.into_iter().flat_map(|it| it.warnings).for_each(|it| watch.warn(&it, &it));
        // With a state this finds only damage, and what has come since.
        let new = watch.follow(&inputs)?;
        let (history, rest) =
            if config.state.is_some() { (&stored, Some(&new.tally)) } else { (&new.tally, None) };
        let watcher = &mut watch.watcher;
        settings.judge(|options| {
            watcher.learn(history, now(), options)?;
            rest.map_or(Ok(false), |rest| watcher.read(rest, now(), options))
        })?;
        let known: u64 = history.totals.answers.values().sum();
        let is_no_log = |(input, file): (&Input, &Outcome)| {
            file.error.is_some()
                || file.lost() > 0
                || input.named && file.note.is_some() && input.size > 0
        };
        if known == 0 && !has_pipe && inputs.iter().zip(&new.files).any(is_no_log) {
            return Err(no_requests(&new.files, settings).into());
        } else if !args.logs.input.quiet {
            console::complain("note", &greeting(inputs.len(), has_pipe, known));
        }
        Ok(watch)
    }

    fn inputs(&self) -> Result<Vec<Input>> {
        let files = files::discover(&paths(self.args, self.settings)?.0, self.settings);
        Ok(files.into_iter().chain(self.pipe.as_ref().map(Pipe::input)).collect())
    }

    fn warn(&mut self, subject: &str, warning: &str) {
        self.warned.retain(|_, time| time.elapsed() < WARNING_PAUSE);
        if !self.args.logs.input.quiet && !self.warned.contains_key(subject) {
            self.warned.insert(subject.to_owned(), Instant::now());
            console::complain("warning", warning);
        }
    }

    fn follow(&mut self, inputs: &[Input]) -> Result<Scanned> {
        let new = self.settings.follow(&self.follower, inputs.to_vec(), now())?;
        for (input, file) in inputs.iter().zip(&new.files) {
            let mirrors = self.mirrors.as_mut().filter(|_| !input.is_piped());
            if let Some(Err(error)) = mirrors.map(|mirrors| mirrors.note(input, file)) {
                self.warn_of_mirror(&error);
            }
            let looks = self.faults.remove(&file.path).unwrap_or(0) + 1;
            match file.problem() {
                Some(problem) if looks >= LOOKS_AT_A_FAULT => self.warn(&problem, &problem),
                Some(_) => {
                    self.faults.insert(file.path.clone(), looks);
                    self.files.forget(input);
                }
                None => losses(std::slice::from_ref(file))
                    .iter()
                    .for_each(|it| self.warn(&file.path, it)),
            }
        }
        let requests: u64 = new.files.iter().map(|file| file.requests).sum();
        (self.requests, self.unstored) = (self.requests + requests, self.unstored + requests);
        Ok(new)
    }

    fn read(&mut self, changed: Vec<Input>) -> Result<Option<Scanned>> {
        if changed.is_empty() {
            return Ok(None);
        }
        let new = self.follow(&changed)?;
        if new.files.iter().any(|file| file.requests > 0) {
            let watcher = &mut self.watcher;
            if self.settings.judge(|options| watcher.read(&new.tally, now(), options))? {
                self.warn("future", "some requests are dated in the future, and cause no alert");
            }
            self.last_request = SystemTime::now();
        }
        Ok(Some(new))
    }

    /// Reads on in the logs that rotation has taken out of sight, and returns their stand-ins.
    fn read_departed(&mut self, inputs: &[Input]) -> Result<Vec<Input>> {
        let Some(mirrors) = &mut self.mirrors else { return Ok(Vec::new()) };
        let departed = mirrors.of_departed(inputs);
        let departed = departed.inspect_err(|error| self.warn_of_mirror(error)).unwrap_or_default();
        let changed = self.stand_ins.changed(&departed);
        self.read(changed).map(|_| departed)
    }

    fn warn_of_mirror(&mut self, error: &std::io::Error) {
        let warning = format!("cannot copy new lines to a temporary file: {error}; alerts go on");
        self.warn("mirror", &warning);
    }

    /// Returns whether there was a new one.
    fn alert(&mut self) -> Result<bool, Failure> {
        let idle = self.last_request.elapsed().unwrap_or_default().as_secs() as Seconds;
        let watcher = &mut self.watcher;
        let alerts = self.settings.judge(|options| watcher.alerts(idle, options))?;
        let has_news = !alerts.is_empty();
        if has_news {
            self.outbox.add(alerts, &self.watcher.incidents);
        }
        self.outbox.deliver().map(|()| has_news)
    }

    /// What is not stored now is still in the logs or their mirrors, for the next time. A full
    /// pipe's is not, and at the end there is no next time.
    fn store(
        &mut self,
        inputs: Vec<Input>,
        has_alerted: bool,
        is_last: bool,
    ) -> Result<(), Failure> {
        let cannot_wait = is_last || self.pipe.as_ref().is_some_and(Pipe::is_full);
        let is_due = has_alerted
            || self.unstored >= MAX_UNSTORED
            || self.stored.0.elapsed() >= self.stored.1;
        let path = self.settings.config.state.as_deref();
        let Some(path) = path.filter(|_| (is_due || cannot_wait) && self.unstored > 0) else {
            return Ok(());
        };
        let is_lost_otherwise =
            self.pipe.is_some() || inputs.iter().any(|it| self.stand_ins.has(it));
        let waits = cannot_wait && is_lost_otherwise;
        let state = match State::open_in_turn(path, waits, self.settings.memory()) {
            Err(OpenError::Locked(_)) => return Ok(()),
            state => state?,
        };
        self.unstored = 0;
        self.stored = (Instant::now(), (2 * self.stored.1).min(*STORE_PAUSES.end()));
        let (notes, logs) = (self.settings.store(inputs, &state, now())?, state.logs()?);
        drop(state);
        if let Some(Err(error)) = self.mirrors.as_mut().map(|it| it.forget_stored(&logs)) {
            self.warn_of_mirror(&error);
        }
        notes.warnings.iter().for_each(|it| self.warn(it, it));
        self.outbox.add(Vec::new(), &self.watcher.incidents);
        Ok(())
    }

    fn finish(mut self, inputs: Vec<Input>, last: Option<Scanned>) -> Result<Status, Failure> {
        let files = last.map(|it| it.files).unwrap_or_default();
        if self.requests == 0 && self.settings.config.state.is_none() && files.is_empty() {
            return Err(fail("-: no request came before the input ended").into());
        } else if self.requests == 0 && self.settings.config.state.is_none() {
            return Err(no_requests(&files, self.settings).into());
        }
        let watcher = &mut self.watcher;
        let alerts = self.settings.judge(|options| watcher.last_alerts(options))?;
        self.outbox.add(alerts, &self.watcher.incidents);
        self.outbox.finish().and(self.store(inputs, false, true))?;
        let errors = Vec::from_iter(files.iter().filter_map(|file| file.problem()));
        errors.iter().for_each(|error| console::complain("error", error));
        Ok(Status::of(!errors.is_empty(), false))
    }
}
