//! `slugwatch redirects` and `slugwatch map`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::check::ask::{Site, add_titles, check_map, check_rules};
use crate::check::inspect::{are_live, check_table, sent_to_no_page};
use crate::error::{About, Result, fail};
use crate::judge::proof::Scope;
use crate::judge::symptoms::Purpose;
use crate::lists::read_lists;
use crate::read::source::read_text;
use crate::redirects::servers::{self, Output, Plan};
use crate::redirects::table::read_mapping;
use crate::run::Analyzer;
use crate::url::normalize::Address;
use crate::words::{count, some_of};

use super::args::{FileArgs, LogArgs, MapArgs, RedirectsArgs};
use super::logs::Run;
use super::{Failure, Status, console};

impl FileArgs {
    /// What the file has now, if that is to stay. `lists` are inputs, which it may not be.
    fn kept(
        &self,
        logs: &LogArgs,
        lists: &[&PathBuf],
        analyzer: &Analyzer,
    ) -> Result<Option<String>> {
        let Some(path) = &self.output else { return Ok(None) };
        logs.protect(path, lists, analyzer)?;
        let text = (path.is_file() && !self.replace).then(|| read_text(path)).transpose()?;
        Ok(text.filter(|text| !text.trim().is_empty()))
    }

    fn name(&self) -> String {
        self.output.as_ref().map(|path| path.display().to_string()).unwrap_or_default()
    }

    fn write(&self, output: &Output, kept: Option<&str>, quiet: bool) -> Result<(), Failure> {
        match &self.output {
            // Not even its encoding changes if there is nothing to add.
            Some(_) if kept == Some(&output.text) => {}
            Some(path) => console::to_file(path, |out| out.write_all(output.text.as_bytes()))?,
            None => console::to_stdout(|out| out.write_all(output.text.as_bytes()))?,
        }
        output.warnings.iter().filter(|_| !quiet).for_each(|it| console::complain("warning", it));
        Ok(())
    }
}

/// So many dead ends are named in the file, and the rest are counted.
const MAX_NOTED: usize = 100;

pub fn run(args: RedirectsArgs) -> Result<Status, Failure> {
    // A table may take its own rows in again, but not be replaced by what is made of them.
    let table = args.from.iter().filter(|_| args.file.replace);
    let (mut analyzer, quiet) = (args.logs.analyzer()?, args.logs.input.quiet);
    let kept = args.file.kept(&args.logs, &Vec::from_iter(table), &analyzer)?;
    let urls = analyzer.rules.clone();
    let of_table = |table: &PathBuf| {
        Plan::of_table(read_mapping(table, &urls)?, &analyzer.filter.sites, &urls)
            .about(table.display())
    };
    let table = args.from.as_ref().map(of_table).transpose()?;
    // A table may move images too.
    analyzer.filter.assets |= table.is_some();
    let needs_logs = table.is_none() || args.logs.has_logs(&analyzer.config);
    let against = args.against.prepare(&analyzer.config, quiet)?;
    let mut run = if needs_logs { args.logs.run(analyzer)? } else { Run::without_logs(analyzer) };
    if let Some(against) = against.as_ref().filter(|_| table.is_none()) {
        against.amend(&mut run, Purpose::Rules)?;
        let fixed = run.report.findings.checks.iter().flat_map(|checks| checks.fixed());
        let fixed = Vec::from_iter(fixed.map(|(url, ..)| url));
        let (urls, some) = (count(fixed.len(), "URL"), some_of(&fixed, 3));
        let warning =
            format!("no rule for {urls} that the site already answers in another way: {some}");
        run.report.warnings.extend((!fixed.is_empty()).then_some(warning));
    }
    let is_dry = args.against.dry_run;
    let is_damaged = run.complain(quiet || is_dry);
    let (mut plan, mut warnings) = match table {
        Some(table) => table,
        None => (from_logs(&run)?, Vec::new()),
    };
    plan.rules.retain(|rule| rule.is_exact() || !args.exact);
    if args.from.is_some() {
        warnings.extend(if needs_logs {
            check(&mut plan, &run)?
        } else {
            plan.slips(|_| false, &urls)
        });
    }
    if let Some(against) = against.as_ref().filter(|_| args.from.is_some()) {
        let hosts = super::inspect::hosts_of(&plan.rules);
        let check = |site: &Site| {
            check_rules(&mut plan.rules, site);
            Ok(())
        };
        warnings.extend(against.ask(&run.analyzer, hosts, check)?.warnings);
    }
    if let Some(against) = against.filter(|_| is_dry) {
        return against.print_questions();
    }
    warnings.extend(note_dead_ends(&mut plan, &run)?);
    let mut output =
        servers::write(&plan, args.server, kept.as_deref(), &urls).about(args.file.name())?;
    output.warnings.extend(warnings);
    output.warnings.extend(plan.rules.is_empty().then(|| "nothing needs a rule".to_owned()));
    args.file.write(&output, kept.as_deref(), quiet)?;
    Ok(Status::of(is_damaged, false))
}

fn from_logs(run: &Run) -> Result<Plan> {
    let mut plans =
        crate::judge::advice::plans(&run.report.advice, &run.report.findings, &run.analyzer.rules);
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
fn check(plan: &mut Plan, run: &Run) -> Result<Vec<String>> {
    let tally = &run.evidence.tally;
    run.analyzer.judge(|options| {
        let scope = Scope::read(tally, options)?;
        check_table(&mut plan.rules, &scope)?;
        let exact = plan.rules.iter().filter(|rule| rule.is_exact() && !rule.from.contains('?'));
        let live = are_live(&Vec::from_iter(exact.map(|rule| &*rule.from)), &scope)?;
        Ok(plan.slips(|url| live.contains(url), options.rules))
    })
}

/// Notes the dead URLs that a pattern would send to no page. Returns a warning of them.
fn note_dead_ends(plan: &mut Plan, run: &Run) -> Result<Option<String>> {
    let (findings, tally) = (&run.report.findings, &run.evidence.tally);
    let lost =
        run.analyzer.judge(|options| sent_to_no_page(&plan.rules, findings, tally, options))?;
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

pub fn map(args: MapArgs) -> Result<Status, Failure> {
    let analyzer = args.logs.analyzer()?.without_sums();
    let has_logs = args.logs.has_logs(&analyzer.config);
    if args.old.is_empty() && !has_logs {
        return Err(fail("the old URLs have to come from --old, or from logs").into());
    }
    let lists = Vec::from_iter(args.old.iter().chain(&args.new));
    let kept = args.file.kept(&args.logs, &lists, &analyzer)?;
    let (old, mut new) = (read_lists(&args.old)?, read_lists(&args.new)?);
    let (quiet, urls) = (args.logs.input.quiet, analyzer.rules.clone());
    let against = args.against.prepare(&analyzer.config, quiet)?;
    let run = if has_logs { args.logs.run(analyzer)? } else { Run::without_logs(analyzer) };
    let (tally, is_damaged) = (&run.evidence.tally, run.complain(quiet));
    let (map, warnings) = match &against {
        None => (run.analyzer.map(&old, &new, tally)?, Vec::new()),
        Some(against) => {
            let hosts = new.iter().map(|page| Address::parse(page.url.as_bytes()).host);
            let asked = against.ask(&run.analyzer, BTreeSet::from_iter(hosts), |site| {
                add_titles(&mut new, &old, site);
                let mut map = run.analyzer.map(&old, &new, tally)?;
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
