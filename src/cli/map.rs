//! `slugwatch map`.

use std::collections::BTreeSet;

use crate::check::ask::{add_titles, check_map};
use crate::error::{About, Result, fail};
use crate::lists::read_lists;
use crate::run::Need;
use crate::url::normalize::Address;

use super::args::MapArgs;
use super::{Failure, Status, console};

pub fn run(args: MapArgs) -> Result<Status, Failure> {
    let settings = args.logs.settings(Need::Requests)?;
    let has_logs = args.logs.has_logs(&settings.config);
    if args.old.is_empty() && !has_logs {
        return Err(fail("the old URLs have to come from --old, or from logs").into());
    }
    let lists = Vec::from_iter(args.old.iter().chain(&args.new));
    let kept = args.file.kept(&args.logs, &lists, &settings)?;
    let (old, mut new) = (read_lists(&args.old)?, read_lists(&args.new)?);
    let (quiet, urls) = (args.logs.input.quiet, settings.rules.clone());
    let against = args.against.prepare(&settings.config, quiet)?;
    let session = args.logs.open_if_any(settings)?;
    let is_damaged = session.complain(quiet);
    let (map, warnings) = match &against {
        None => (session.map(&old, &new)?, Vec::new()),
        Some(against) => {
            let hosts = new.iter().map(|page| Address::parse(page.url.as_bytes()).host);
            let asked = against.ask(&session.settings, BTreeSet::from_iter(hosts), |site| {
                add_titles(&mut new, &old, site);
                let mut map = session.map(&old, &new)?;
                check_map(&mut map, site);
                Ok(map)
            })?;
            if args.against.dry_run {
                return against.print_questions();
            }
            (asked.value, asked.warnings)
        }
    };
    let (mut output, summary) =
        crate::report::map::write_map(&map, kept.as_deref(), &urls).about(args.file.name())?;
    output.warnings.extend(warnings);
    args.file.write(&output, kept.as_deref(), quiet)?;
    if !quiet {
        console::complain("note", &summary);
    }
    Ok(Status::of(is_damaged, false))
}
