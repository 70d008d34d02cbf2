//! The default command: the report.

use clap::ValueEnum;

use crate::error::{Result, fail};
use crate::judge::symptoms::Purpose;
use crate::model::{HOUR, Seconds, Window};
use crate::report::overview::Line;
use crate::report::{Contents, Format, Style};
use crate::run::Need;
use crate::store::state::Access;
use crate::words::span;

use super::args::ReportArgs;
use super::{Failure, Status, console, news};
use crate::model::now;
use crate::run::Session;

/// A report that has been written.
pub struct Made {
    pub status: Status,
    /// For an overview of several sites. `None` after a dry run.
    pub line: Option<Line>,
    _session: Session,
}

pub fn run(args: ReportArgs) -> Result<Status, Failure> {
    // The process is about to end, and freeing a large tally piece by piece takes time.
    Ok(std::mem::ManuallyDrop::new(make(&args)?).status)
}

pub fn make(args: &ReportArgs) -> Result<Made, Failure> {
    let outputs = args.out.outputs(Format::value_variants(), args.new_only)?;
    let settings =
        args.logs.settings(if outputs.has(Format::Html) { Need::Page } else { Need::Report })?;
    if args.new_only && settings.config.state.is_none() {
        return Err(fail("--new-only needs --state, to remember what it has printed").into());
    }
    if !args.new_only && (args.delivery.webhook.is_some() || args.delivery.exec.is_some()) {
        return Err(
            fail("--webhook and --exec deliver news, so they need --new-only or watch").into()
        );
    }
    let courier = || args.delivery.courier(&settings.config, args.against.ca.as_deref());
    let courier = args.new_only.then(courier).transpose()?;
    let courier = courier.filter(|courier| !courier.channels().is_empty());
    args.logs.protect(&args.out.output, &[], &settings)?;
    // Gauges describe the whole, and tell nobody of a finding.
    let tells = args.new_only && outputs.stdout != Some(Format::Prometheus);
    let against = args.against.prepare(&settings.config, args.logs.input.quiet)?;
    let (site, courier) =
        (args.logs.policy.site.as_deref(), courier.zip(outputs.stdout).filter(|_| tells));
    let tell_errors = |errors: &[String]| {
        let message = |(_, format): &(_, Format)| news::of_errors(errors, *format, site);
        courier.iter().all(|own| message(own).is_none_or(|it| news::deliver(&it, &own.0)))
    };
    let (mut session, state) = args
        .logs
        .open_for(settings, if tells { Access::Change } else { Access::Read })
        .inspect_err(|failure| {
            tell_errors(&[failure.to_string()]);
        })?;
    if let Some(against) = &against {
        against.amend(&mut session, Purpose::List)?;
        if args.against.dry_run {
            return Ok(Made { status: against.print_questions()?, line: None, _session: session });
        }
    }
    let config = &session.settings.config;
    let stale =
        args.stale_after.or(config.stale_after).and_then(|it| staleness(&session.report, it.0));
    session.report.warnings.extend(stale.clone());

    let rows = args.rows.rows(config.top);
    let inputs = args.logs.as_typed();
    let style = Style {
        inputs: &inputs,
        has_overview: args.has_overview,
        ..Style::new(rows, &session.settings.rules)
    };
    let hosts = session.settings.filter.sites.join(",");
    let name = site.or(Some(&*hosts).filter(|hosts| !hosts.is_empty()));
    for (path, format) in &outputs.files {
        // Two sites' gauges would clash without a name, and their files have one each.
        let stem = path.file_stem().and_then(|stem| stem.to_str());
        let site = if *format == Format::Prometheus { name.or(stem) } else { site };
        console::to_file(path, |out| session.report.write(*format, &Style { site, ..style }, out))?;
    }
    let style = Style { terminal: console::terminal(), ..style };
    let kinds = if args.fail_on.is_empty() { &config.fail_on } else { &args.fail_on };

    let errors = Vec::from_iter(session.report.errors().chain(stale.clone()));
    let line = site.map(|_| Line::of(&session.report, errors));
    let most = outputs.stdout.map_or(usize::MAX, |format| format.most_fixes(rows));
    let news = match &state {
        Some(state) if tells => Some(news::keep(&mut session.report, state, most)?),
        _ => None,
    };
    let printed = outputs.stdout.filter(|_| news.as_ref().is_none_or(|it| !it.fixes.is_empty()));
    complain(&session, args, printed, stale.as_deref());
    let site = if printed == Some(Format::Prometheus) { name } else { site };
    let style = Style { is_news: news.is_some(), site, ..style };
    if let Some(format) = printed {
        console::to_stdout(|out| session.report.write(format, &style, out))?;
    }
    let mut delivered = tell_errors(&Vec::from_iter(session.report.errors().chain(stale.clone())));
    if let Some(((courier, _), format)) = courier.as_ref().zip(printed) {
        delivered &= news::deliver(&news::message(&session.report, format, &style)?, courier);
    }
    if let Some((state, news)) = state.as_ref().zip(news).filter(|_| delivered) {
        // A narrowed run does not see everything, so it cannot tell what has been mended.
        let filter = &session.settings.filter;
        let is_whole = filter.sites.is_empty() && filter.window == Window::default();
        state.change_told(if is_whole { &news.mended } else { &[] }, &news.marks)?;
    }

    let fails = kinds.iter().any(|&kind| session.report.advice.count(kind) > 0);
    let status = Status::of(stale.is_some() || session.report.errors().next().is_some(), fails);
    Ok(Made { status: if delivered { status } else { Status::Failed }, line, _session: session })
}

/// The error, if the newest request is older than `limit`.
fn staleness(report: &Contents, limit: Seconds) -> Option<String> {
    let hour = report.findings.traffic.iter().rfind(|hour| hour.start <= now())?.start;
    let last = report.findings.input.last.map_or(hour, |newest| newest.0.min(hour + HOUR - 1));
    let age = now() - last;
    (age > limit).then(|| format!("the logs are stale: the newest request is {} old", span(age)))
}

/// Errors always go to standard error, and warnings when the printed report has no room for them.
fn complain(session: &Session, args: &ReportArgs, printed: Option<Format>, stale: Option<&str>) {
    session
        .report
        .errors()
        .chain(stale.map(String::from))
        .for_each(|error| console::complain("error", &error));
    if !args.logs.input.quiet && !printed.is_some_and(Format::is_for_people) {
        // They hold every night, so they must not cause a mail every night.
        let advisories = session.report.advisories.iter().filter(|_| !args.new_only);
        let warnings =
            session.report.warnings.iter().filter(|warning| Some(warning.as_str()) != stale);
        warnings.chain(advisories).for_each(|warning| console::complain("warning", warning));
    }
}
