//! `slugwatch redirects`.

use std::path::PathBuf;

use crate::check::ask::{LiveSite, check_rules};
use crate::check::inspect::{are_live, check_table, sent_to_no_page};
use crate::error::{About, Result, fail};
use crate::judge::symptoms::Purpose;
use crate::redirects::servers::{self, Plan};
use crate::redirects::table::read_mapping;
use crate::run::Need;
use crate::words::{count, some_of};

use super::args::RedirectsArgs;
use super::{Failure, Status};
use crate::run::Session;

/// So many dead ends are named in the file, and the rest are counted.
const MAX_NOTED: usize = 100;

pub fn run(args: RedirectsArgs) -> Result<Status, Failure> {
    // A table may take its own rows in again, but not be replaced by what is made of them.
    let table = args.from.iter().filter(|_| args.file.replace);
    let need = if args.from.is_some() { Need::Table } else { Need::Report };
    let (settings, quiet) = (args.logs.settings(need)?, args.logs.input.quiet);
    let kept = args.file.kept(&args.logs, &Vec::from_iter(table), &settings)?;
    let urls = settings.rules.clone();
    let of_table = |table: &PathBuf| {
        Plan::of_table(read_mapping(table, &urls)?, &settings.filter.sites, &urls)
            .about(table.display())
    };
    let table = args.from.as_ref().map(of_table).transpose()?;
    let needs_logs = table.is_none() || args.logs.has_logs(&settings.config);
    let against = args.against.prepare(&settings.config, quiet)?;
    let mut session =
        if needs_logs { args.logs.open(settings)? } else { Session::without_logs(settings) };
    if let Some(against) = against.as_ref().filter(|_| table.is_none()) {
        against.amend(&mut session, Purpose::Rules)?;
        let fixed = session.report.findings.checks.iter().flat_map(|checks| checks.fixed());
        let fixed = Vec::from_iter(fixed.map(|(url, ..)| url));
        let (urls, some) = (count(fixed.len(), "URL"), some_of(&fixed, 3));
        let warning =
            format!("no rule for {urls} that the site already answers in another way: {some}");
        session.report.warnings.extend((!fixed.is_empty()).then_some(warning));
    }
    let is_dry = args.against.dry_run;
    let is_damaged = session.complain(quiet || is_dry);
    let (mut plan, mut warnings) = match table {
        Some(table) => table,
        None => (from_logs(&session)?, Vec::new()),
    };
    plan.rules.retain(|rule| rule.is_exact() || !args.exact);
    if args.from.is_some() {
        warnings.extend(if needs_logs {
            check(&mut plan, &session)?
        } else {
            plan.slips(|_| false, &urls)
        });
    }
    if let Some(against) = against.as_ref().filter(|_| args.from.is_some()) {
        let hosts = super::against::hosts_of(&plan.rules);
        let check = |site: &LiveSite| {
            check_rules(&mut plan.rules, site);
            Ok(())
        };
        warnings.extend(against.ask(&session.settings, hosts, check)?.warnings);
    }
    if let Some(against) = against.filter(|_| is_dry) {
        return against.print_questions();
    }
    warnings.extend(note_dead_ends(&mut plan, &session)?);
    let mut output =
        servers::write(&plan, args.server, kept.as_deref(), &urls).about(args.file.name())?;
    output.warnings.extend(warnings);
    output.warnings.extend(plan.rules.is_empty().then(|| "nothing needs a rule".to_owned()));
    args.file.write(&output, kept.as_deref(), quiet)?;
    Ok(Status::of(is_damaged, false))
}

fn from_logs(session: &Session) -> Result<Plan> {
    let mut plans = crate::judge::advice::plans(
        &session.report.advice,
        &session.report.findings,
        &session.settings.rules,
    );
    if plans.len() > 1 {
        let sites =
            Vec::from_iter(plans.iter().map(|(site, _)| site.as_deref().unwrap_or("(no host)")));
        let sites = some_of(&sites, 8);
        return Err(fail(format!(
            "a file of rules is for one site; pick one with --host: {sites}"
        )));
    }
    Ok(plans.pop().map(|(_, plan)| plan).unwrap_or_default())
}

/// Puts a table's rules through the gate. Returns warnings.
fn check(plan: &mut Plan, session: &Session) -> Result<Vec<String>> {
    session.with_scope(|scope| {
        check_table(&mut plan.rules, scope)?;
        let exact = plan.rules.iter().filter(|rule| rule.is_exact() && !rule.from.contains('?'));
        let live = are_live(&Vec::from_iter(exact.map(|rule| &*rule.from)), scope)?;
        Ok(plan.slips(|url| live.contains(url), scope.options.rules))
    })
}

/// Notes the dead URLs that a pattern would send to no page. Returns a warning of them.
fn note_dead_ends(plan: &mut Plan, session: &Session) -> Result<Option<String>> {
    let (findings, tally) = (&session.report.findings, &session.tally);
    let lost =
        session.settings.judge(|options| sent_to_no_page(&plan.rules, findings, tally, options))?;
    plan.notes.extend(
        lost.iter()
            .take(MAX_NOTED)
            .map(|[from, to]| format!("a pattern sends {from} to {to}, which was not seen live")),
    );
    Ok((!lost.is_empty()).then(|| {
        let some = some_of(&Vec::from_iter(lost.iter().map(|it| &it[0])), 3);
        format!(
            "a pattern would send {} to no page that the logs know: {some}",
            count(lost.len(), "dead URL")
        )
    }))
}
