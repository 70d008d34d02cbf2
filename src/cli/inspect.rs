//! `slugwatch explain` and `slugwatch verify`.

use std::collections::BTreeSet;

use crate::check::inspect;
use crate::check::verify;
use crate::error::fail;
use crate::lists::{read_lists, with_scheme};
use crate::redirects::rules::Rule;
use crate::redirects::table::read_mapping;
use crate::report::{self, Format, Rows, Story, Style, Terminal, json};
use crate::url::mask::without_secrets;
use crate::url::normalize::Address;

use super::args::{ExplainArgs, RowArgs, TextOrJson, VerifyArgs, VerifyFormat};
use super::logs::Run;
use super::{Failure, Status, console};

impl RowArgs {
    /// `top` is the config's.
    pub fn rows(&self, top: Option<usize>) -> Rows {
        if self.all { Rows::All } else { self.top.or(top).map_or(Rows::Default, Rows::Top) }
    }

    fn limit(&self) -> usize {
        if self.all { usize::MAX } else { self.top.unwrap_or(50) }
    }
}

pub fn explain(mut args: ExplainArgs) -> Result<Status, Failure> {
    let url = with_scheme(&args.url);
    // The stored URLs have no secrets either.
    args.url =
        without_secrets(url.as_bytes()).map_or(url, |it| String::from_utf8_lossy(&it).into());
    let mut analyzer = args.logs.analyzer()?.without_sums();
    if analyzer.rules.is_static_target(&Address::parse(args.url.as_bytes()).target) {
        args.logs.assets = true;
        analyzer = args.logs.analyzer()?.without_sums();
    }
    let run = args.logs.run(analyzer)?;
    let is_damaged = run.complain(args.logs.input.quiet);
    let pages = run.analyzer.judge(|options| {
        inspect::explain(
            &args.url,
            args.requests,
            &run.evidence.tally,
            &run.report.findings,
            options,
        )
    })?;
    if pages.is_empty() {
        let page = run.analyzer.rules.normalize(args.url.as_bytes());
        return Err(
            fail(format!("the logs have no GET or HEAD request for any form of {page}")).into()
        );
    }
    console::to_stdout(|out| match args.format {
        TextOrJson::Json => json::write_explanations(&pages, &run.report.findings, out),
        TextOrJson::Text => {
            let texts: Vec<_> = pages
                .iter()
                .take(args.rows.limit())
                .map(|page| {
                    report::inspect::explanation(page, console::terminal(), args.rows.limit())
                })
                .collect();
            out.write_all(texts.join("\n").as_bytes())
        }
    })?;
    Ok(Status::of(is_damaged, false))
}

pub fn verify(args: VerifyArgs) -> Result<Status, Failure> {
    let mut analyzer = args.logs.analyzer()?.without_sums();
    let rows = read_mapping(&args.map, &analyzer.rules)?;
    // A table may move images too.
    analyzer.filter.assets = true;
    let (old, quiet) = (read_lists(&args.old)?, args.logs.input.quiet);
    let against = args.against.prepare(&analyzer.config, quiet)?;
    let mut run = match against.is_some() && !args.logs.has_logs(&analyzer.config) {
        true => Run::without_logs(analyzer),
        false => args.logs.run(analyzer)?,
    };
    let mut is_incomplete = run.complain(quiet);
    let (table, tally, findings) = ((&*rows, &*old), &run.evidence.tally, &run.report.findings);
    let result = match &against {
        None => {
            run.analyzer.judge(|options| verify::verify(table, tally, findings, options, None))?
        }
        Some(against) => {
            let hosts = hosts_of(&rows).into_iter().chain(findings.main_site().map(|it| it.1));
            let asked = against.ask(&run.analyzer, hosts, |site| {
                verify::verify(table, tally, findings, site.options, Some(site))
            })?;
            if args.against.dry_run {
                return against.print_questions();
            }
            // A gate must not pass in silence on rows that nobody has seen.
            let told = asked.warnings.iter().filter(|_| asked.is_incomplete || !quiet);
            told.for_each(|warning| console::complain("warning", warning));
            run.report.warnings.extend(asked.warnings);
            is_incomplete |= asked.is_incomplete;
            asked.value
        }
    };
    console::to_stdout(|out| match args.format {
        VerifyFormat::Json => json::write_verification(&result, &run.report.findings, out),
        VerifyFormat::Html => {
            let style = Style {
                rows: args.rows.rows(run.analyzer.config.top),
                is_news: false,
                site: None,
                terminal: Terminal::default(),
                inputs: "",
                rules: &run.analyzer.rules,
            };
            run.report.story = Some(Story::OfMap(result.clone()));
            run.report.write(Format::Html, &style, out)
        }
        VerifyFormat::Text => out.write_all(
            report::inspect::verification(
                &result,
                console::terminal(),
                args.rows.limit(),
                args.rows.all,
            )
            .as_bytes(),
        ),
    })?;
    Ok(Status::of(is_incomplete, result.fails()))
}

/// The site's own names: those of the old URLs, or else the one that all new URLs have.
pub fn hosts_of(rows: &[Rule]) -> BTreeSet<String> {
    let hosts = |url: fn(&Rule) -> &str| {
        let urls = rows.iter().map(url).filter(|url| url.contains('/'));
        BTreeSet::from_iter(urls.map(|url| Address::parse(url.as_bytes()).host))
    };
    let (old, new) = (hosts(|row| row.row().1), hosts(|row| row.row().2));
    if old.iter().all(String::is_empty) && new.len() == 1 { new } else { old }
}
