//! `slugwatch verify`.

use super::against::hosts_of;
use super::args::{DOCUMENTS, VerifyArgs};
use super::{Failure, Status, console};
use crate::check::verify::verify;
use crate::lists::read_lists;
use crate::redirects::table::read_mapping;
use crate::report::{self, Format, Story, Style, json};
use crate::run::Need;

pub fn run(args: VerifyArgs) -> Result<Status, Failure> {
    let (outputs, settings) =
        (args.out.outputs(DOCUMENTS, false)?, args.logs.settings(Need::Table)?);
    args.logs.protect(
        &args.out.output,
        &Vec::from_iter(args.old.iter().chain([&args.map])),
        &settings,
    )?;
    let rows = read_mapping(&args.map, &settings.rules)?;
    let (old, quiet) = (read_lists(&args.old)?, args.logs.input.quiet);
    let against = args.against.prepare(&settings.config, quiet)?;
    let mut session = match against {
        Some(_) => args.logs.open_if_any(settings)?,
        None => args.logs.open(settings)?,
    };
    let mut is_incomplete = session.complain(quiet);
    let (table, tally, findings) = ((&*rows, &*old), &session.tally, &session.report.findings);
    let result = match &against {
        None => session.settings.judge(|options| verify(table, tally, findings, options, None))?,
        Some(against) => {
            let hosts = hosts_of(&rows).into_iter().chain(findings.main_site().map(|it| it.1));
            let asked = against.ask(&session.settings, hosts, |site| {
                verify(table, tally, findings, site.options, Some(site))
            })?;
            if args.against.dry_run {
                return against.print_questions();
            }
            // A gate must not pass in silence on rows that nobody has seen.
            let told = asked.warnings.iter().filter(|_| asked.is_incomplete || !quiet);
            told.for_each(|warning| console::complain("warning", warning));
            session.report.warnings.extend(asked.warnings);
            is_incomplete |= asked.is_incomplete;
            asked.value
        }
    };
    session.report.story = outputs.has(Format::Html).then(|| Story::OfMap(result.clone()));
    let style = Style::new(args.rows.rows(session.settings.config.top), &session.settings.rules);
    outputs.write(|format, terminal, out| match format {
        Format::Json => json::write_verification(&result, &session.report.findings, out),
        // The page is the whole report, led by how the migration stands.
        Format::Html => session.report.write(format, &style, out),
        _ => report::verify::document(&result, args.rows.rows(None)).write(format, terminal, out),
    })?;
    Ok(Status::of(is_incomplete, result.fails()))
}
