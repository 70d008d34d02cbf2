//! The default command: the report.

use std::path::Path;

use crate::error::{Result, fail};
use crate::judge::symptoms::Purpose;
use crate::model::{HOUR, Seconds, Window};
use crate::report::overview::Line;
use crate::report::{Contents, Format, Style, Terminal};
use crate::run::Depth;
use crate::words::span;

use super::args::ReportArgs;
use super::logs::Run;
use super::{Failure, Status, console, news};
use crate::model::now;

/// Where the reports go.
struct Outputs<'a> {
    files: Vec<(&'a Path, Format)>,
    stdout: Option<Format>,
}

impl<'a> Outputs<'a> {
    fn new(args: &'a ReportArgs) -> Result<Outputs<'a>> {
        let (dashes, files): (Vec<_>, Vec<_>) =
            args.output.iter().partition(|path| path.as_os_str() == "-");
        let prints = files.is_empty() || !dashes.is_empty() || args.new_only;
        // With one file and nothing printed, --format can only be meant for that file.
        let forced = args.format.filter(|_| !prints && files.len() == 1);
        let with_format = |path: &'a std::path::PathBuf| {
            let format = forced.or(Format::of_file(path)).or(args.format).ok_or_else(|| {
                fail(format!(
                    "{}: no format has this extension; use .txt, .json, .csv, .md, .html or \
                     .prom, or pass --format",
                    path.display()
                ))
            });
            Ok((&**path, format?))
        };
        Ok(Outputs {
            files: files.into_iter().map(with_format).collect::<Result<_>>()?,
            stdout: prints.then_some(args.format.unwrap_or(Format::Text)),
        })
    }
}

/// A report that has been written.
pub struct Made {
    pub status: Status,
    /// For an overview of several sites. `None` after a dry run.
    pub line: Option<Line>,
    _run: Run,
}

pub fn run(args: ReportArgs) -> Result<Status, Failure> {
    // The process is about to end, and freeing a large tally piece by piece takes time.
    Ok(std::mem::ManuallyDrop::new(make(&args)?).status)
}

pub fn make(args: &ReportArgs) -> Result<Made, Failure> {
    let (outputs, mut analyzer) = (Outputs::new(args)?, args.logs.analyzer()?);
    let mut formats = outputs.files.iter().map(|(_, format)| format).chain(&outputs.stdout);
    if formats.any(|format| *format == Format::Html) {
        analyzer.depth = Depth::Page;
    }
    if args.new_only && analyzer.config.state.is_none() {
        return Err(fail("--new-only needs --state, to remember what it has printed").into());
    }
    if !args.new_only && (args.delivery.webhook.is_some() || args.delivery.exec.is_some()) {
        return Err(
            fail("--webhook and --exec deliver news, so they need --new-only or watch").into()
        );
    }
    let courier = || args.delivery.courier(&analyzer.config, args.against.ca.as_deref());
    let courier = args.new_only.then(courier).transpose()?;
    let courier = courier.filter(|courier| !courier.channels().is_empty());
    args.output.iter().try_for_each(|path| args.logs.protect(path, &[], &analyzer))?;
    // Gauges describe the whole, and tell nobody of a finding.
    let tells = args.new_only && outputs.stdout != Some(Format::Prometheus);
    let against = args.against.prepare(&analyzer.config, args.logs.input.quiet)?;
    let (site, courier) =
        (args.logs.policy.site.as_deref(), courier.zip(outputs.stdout).filter(|_| tells));
    let tell_errors = |errors: &[String]| {
        let message = |(_, format): &(_, Format)| news::of_errors(errors, *format, site);
        courier.iter().all(|own| message(own).is_none_or(|it| news::deliver(&it, &own.0)))
    };
    let mut run = args.logs.run_with(analyzer, tells).inspect_err(|failure| {
        tell_errors(&[failure.to_string()]);
    })?;
    if let Some(against) = &against {
        against.amend(&mut run, Purpose::List)?;
        if args.against.dry_run {
            return Ok(Made { status: against.print_questions()?, line: None, _run: run });
        }
    }
    let config = &run.analyzer.config;
    let stale = args.stale_after.or(config.stale_after).and_then(|it| staleness(&run.report, it.0));
    run.report.warnings.extend(stale.clone());

    let rows = args.rows.rows(config.top);
    let style = Style {
        rows,
        is_news: false,
        site: None,
        terminal: Terminal::default(),
        inputs: &args.logs.as_typed(),
        rules: &run.analyzer.rules,
    };
    let hosts = run.analyzer.filter.sites.join(",");
    let name = site.or(Some(&*hosts).filter(|hosts| !hosts.is_empty()));
    for (path, format) in &outputs.files {
        // Two sites' gauges would clash without a name, and their files have one each.
        let stem = path.file_stem().and_then(|stem| stem.to_str());
        let site = name.or(stem).filter(|_| *format == Format::Prometheus);
        console::to_file(path, |out| run.report.write(*format, &Style { site, ..style }, out))?;
    }
    let style = Style { terminal: console::terminal(), ..style };
    let kinds = if args.fail_on.is_empty() { &config.fail_on } else { &args.fail_on };

    let errors = Vec::from_iter(run.report.errors().chain(stale.clone()));
    let line = site.map(|_| Line::of(&run.report, errors));
    let most = outputs.stdout.map_or(usize::MAX, |format| format.most_fixes(rows));
    let news = match &run.state {
        Some(state) if tells => Some(news::keep(&mut run.report, state, most)?),
        _ => None,
    };
    let printed = outputs.stdout.filter(|_| news.as_ref().is_none_or(|it| !it.fixes.is_empty()));
    complain(&run, args, printed, stale.as_deref());
    let site = if printed == Some(Format::Prometheus) { name } else { site };
    let style = Style { is_news: news.is_some(), site, ..style };
    if let Some(format) = printed {
        console::to_stdout(|out| run.report.write(format, &style, out))?;
    }
    let mut delivered = tell_errors(&Vec::from_iter(run.report.errors().chain(stale.clone())));
    if let Some(((courier, _), format)) = courier.as_ref().zip(printed) {
        delivered &= news::deliver(&news::message(&run.report, format, &style)?, courier);
    }
    if let Some((state, news)) = run.state.as_ref().zip(news).filter(|_| delivered) {
        // A narrowed run does not see everything, so it cannot tell what has been mended.
        let filter = &run.analyzer.filter;
        let is_whole = filter.sites.is_empty() && filter.window == Window::default();
        state.change_told(if is_whole { &news.mended } else { &[] }, &news.marks)?;
    }

    let fails = kinds.iter().any(|&kind| run.report.advice.count(kind) > 0);
    let status = Status::of(stale.is_some() || run.report.errors().next().is_some(), fails);
    Ok(Made { status: if delivered { status } else { Status::Failed }, line, _run: run })
}

/// The error, if the newest request is older than `limit`.
fn staleness(report: &Contents, limit: Seconds) -> Option<String> {
    let hour = report.findings.traffic.iter().rfind(|hour| hour.start <= now())?.start;
    let last = report.findings.input.last.map_or(hour, |newest| newest.0.min(hour + HOUR - 1));
    let age = now() - last;
    (age > limit).then(|| format!("the logs are stale: the newest request is {} old", span(age)))
}

/// Errors always go to standard error, and warnings when the printed report has no room for them.
fn complain(run: &Run, args: &ReportArgs, printed: Option<Format>, stale: Option<&str>) {
    run.report
        .errors()
        .chain(stale.map(String::from))
        .for_each(|error| console::complain("error", &error));
    if !args.logs.input.quiet && !printed.is_some_and(Format::is_for_people) {
        // They hold every night, so they must not cause a mail every night.
        let advisories = run.report.advisories.iter().filter(|_| !args.new_only);
        let warnings = run.report.warnings.iter().filter(|warning| Some(warning.as_str()) != stale);
        warnings.chain(advisories).for_each(|warning| console::complain("warning", warning));
    }
}
