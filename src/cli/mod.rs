//! The command line: arguments to each stage's options, output, and the exit status.

mod against;
mod args;
mod console;
mod crawl;
mod deliver;
mod explain;
mod logs;
mod map;
mod news;
mod output;
mod parse;
mod redirects;
mod report;
mod rules_file;
mod setup;
mod shell;
mod sites;
mod sql;
mod urls;
mod verify;
mod watch;

use std::io;
use std::process::ExitCode;

use crate::Error;
use crate::store::state::{self, OnDamage, OpenError};
use clap::{CommandFactory, FromArgMatches};

use args::{Cli, Command, MergeArgs, SHORT_HELP};

/// Where several apply, the last of them here is used.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Done = 0,
    Findings = 1,
    Damaged = 3,
    Failed = 2,
    Locked = 75,
}

impl Status {
    fn of(is_damaged: bool, has_findings: bool) -> Status {
        match (is_damaged, has_findings) {
            (true, _) => Status::Damaged,
            (false, true) => Status::Findings,
            (false, false) => Status::Done,
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Error(#[from] Error),
    #[error(transparent)]
    State(#[from] OpenError),
    #[error("cannot write to standard output: {0}")]
    Stdout(#[from] io::Error),
}

impl Failure {
    pub fn report(self) -> Status {
        match &self {
            // Whoever reads has seen enough, as `head` does.
            Failure::Stdout(error) if error.kind() == io::ErrorKind::BrokenPipe => {
                return Status::Done;
            }
            _ => console::complain("error", &self.to_string()),
        }
        if matches!(self, Failure::State(OpenError::Locked(_))) {
            Status::Locked
        } else {
            Status::Failed
        }
    }
}

pub fn main() -> ExitCode {
    ExitCode::from(run().unwrap_or_else(Failure::report) as u8)
}

fn run() -> Result<Status, Failure> {
    let matches = Cli::command().override_help(SHORT_HELP).get_matches();
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    match cli.command {
        None if cli.help_all => Ok(Cli::command().print_help().map(|()| Status::Done)?),
        None => report::run(cli.report),
        Some(Command::Parse(args)) => parse::run(args),
        Some(Command::Crawl(args)) => crawl::run(args),
        Some(Command::Explain(args)) => explain::run(args),
        Some(Command::Sql(args)) => sql::run(args),
        Some(Command::Verify(args)) => verify::run(args),
        Some(Command::Map(args)) => map::run(args),
        Some(Command::Redirects(args)) => redirects::run(args),
        Some(Command::Watch(args)) => watch::run(args),
        Some(Command::Sites(args)) => sites::run(args),
        Some(Command::Merge(args)) => merge(&args),
        Some(Command::Canon(args)) => urls::canon(args),
        Some(Command::Slugify(args)) => urls::slugify(args),
        Some(Command::Lint(args)) => urls::lint(args),
        Some(Command::Init(args)) => setup::init(&args),
        Some(Command::Completions { shell }) => setup::completions(shell),
        Some(Command::Man) => setup::man(),
    }
}

fn merge(args: &MergeArgs) -> Result<Status, Failure> {
    let memory = args.max_memory.unwrap_or_default();
    let on_damage = if args.drop_damaged { OnDamage::Drop } else { OnDamage::Refuse };
    let warnings = state::merge(&args.output, &args.states, memory, on_damage)?;
    warnings.iter().for_each(|warning| console::complain("warning", warning));
    Ok(Status::Done)
}
