//! `slugwatch parse`.

use std::io::{self, Write};

use crate::error::{Result, fail};
use crate::model::{Request, Skip};
use crate::report::json::{Parsed, write_line};
use crate::run::Need;
use crate::run::{Settings, losses, no_requests};
use crate::store::scan::{Consumer, Scan, Task, Work};
use crate::store::tally::Origin;
use crate::url::normalize::parts::host_name;

use super::args::{LogArgs, ParseArgs, PolicyArgs};
use super::{Failure, Status, console};

struct Printer<'a> {
    settings: &'a Settings,
    lines: Vec<u8>,
    failure: Option<io::Error>,
}

impl Consumer<'_> for Printer<'_> {
    fn request(&mut self, request: &Request, _: u64, _: &[u8]) -> Result<(), Skip> {
        let Settings { filter, rules, .. } = self.settings;
        if !filter.window.overlaps(request.time, request.time) {
            return Err(Skip::OutsideWindow);
        } else if !filter.sites.is_empty()
            && !filter.admits(&Origin { host: host_name(request.host), ..Origin::default() }, rules)
        {
            return Err(Skip::OtherHost);
        }
        write_line(&Parsed::of(request), &mut self.lines).expect("writing to memory cannot fail");
        Ok(())
    }

    fn pause(&mut self, _: &[u8]) -> Result<()> {
        self.failure = io::stdout().write_all(&self.lines).err();
        self.lines.clear();
        self.failure.as_ref().map_or(Ok(()), |error| Err(fail(error)))
    }
}

pub fn run(args: ParseArgs) -> Result<Status, Failure> {
    let args = LogArgs {
        input: args.input,
        policy: PolicyArgs { config: args.config, ..PolicyArgs::default() },
        ..LogArgs::default()
    };
    let settings = args.settings(Need::Totals)?;
    let inputs = settings.discover(&args.input.paths(false)?);
    let tasks: Vec<Task> =
        inputs.iter().map(|input| Task { input, resume: None, first: None }).collect();
    let work = Work::new(
        Scan {
            format: &settings.format,
            chunk_size: settings.chunk_size,
            remember: false,
            progress: &|_| {},
        },
        &tasks,
    );
    let mut printer = Printer { settings: &settings, lines: Vec::new(), failure: None };
    work.join(&mut printer)
        .map_err(|error| printer.failure.map_or(error.into(), Failure::Stdout))?;

    let files = work.finish();
    if files.iter().all(|file| file.requests == 0) {
        return Err(no_requests(&files, &settings).into());
    }
    let errors: Vec<String> = files.iter().filter_map(|file| file.problem()).collect();
    errors.iter().for_each(|error| console::complain("error", error));
    losses(&files)
        .iter()
        .filter(|_| !args.input.quiet)
        .for_each(|warning| console::complain("warning", warning));
    Ok(Status::of(!errors.is_empty(), false))
}
