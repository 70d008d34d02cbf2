//! `slugwatch each-site`: the report of each site in a config, and an overview.

use crate::error::About;
use crate::report::overview::{Line, Overview};
use crate::report::{Format, json};
use crate::run::config::Config;

use super::args::{InputArgs, LogArgs, OutputArgs, PolicyArgs, ReportArgs, SitesArgs};
use super::{Failure, Status, console, report};

pub fn run(args: SitesArgs) -> Result<Status, Failure> {
    let names = Config::site_names(&args.config)?;
    std::fs::create_dir_all(&args.output).about(args.output.display())?;
    let (mut lines, mut statuses) = (Vec::new(), Vec::new());
    for name in names {
        let file = format!("{name}.html");
        let policy = PolicyArgs {
            config: Some(args.config.clone()),
            site: Some(name.clone()),
            ..Default::default()
        };
        let input = InputArgs { quiet: args.quiet, ..InputArgs::default() };
        let own = ReportArgs {
            out: OutputArgs { output: vec![args.output.join(&file)], format: None },
            new_only: args.new_only,
            has_overview: true,
            logs: LogArgs { input, policy, ..LogArgs::default() },
            ..ReportArgs::default()
        };
        let (status, line) = match console::about(&name, || report::make(&own)) {
            Ok(made) => (made.status, made.line.map(|line| (line, Some(file)))),
            Err(failure @ Failure::Stdout(_)) => return Err(failure),
            Err(failure) => {
                console::complain("error", &format!("{name}: {failure}"));
                (Status::Damaged, Some((Line::of_failure(failure.to_string()), None)))
            }
        };
        statuses.push(status);
        lines.extend(line.map(|(mut line, report)| {
            (line.name, line.report) = (name, report);
            line
        }));
    }
    let overview = Overview::new(lines);
    console::to_file(&args.output.join("index.html"), |out| overview.write_html(out))?;
    match args.format {
        _ if args.new_only => {}
        Format::Json => console::to_stdout(|out| json::write(&overview, out))?,
        Format::Html => console::to_stdout(|out| overview.write_html(out))?,
        format => {
            console::to_stdout(|out| overview.document().write(format, console::terminal(), out))?
        }
    }
    let worst = [Status::Failed, Status::Damaged, Status::Findings];
    Ok(worst.into_iter().find(|it| statuses.contains(it)).unwrap_or(Status::Done))
}
