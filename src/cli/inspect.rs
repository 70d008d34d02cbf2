//! `slugwatch explain` and `slugwatch verify`.

use slugwatch::internals::error::fail;
use slugwatch::internals::inspect;
use slugwatch::internals::normalize::Address;
use slugwatch::internals::report::{self, Format, Rows, Story, Style, Terminal, json};
use slugwatch::internals::site::{read_mapping, with_scheme};

use super::args::{ExplainArgs, RowArgs, TextOrJson, VerifyArgs, VerifyFormat};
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
    args.url = with_scheme(&args.url);
    let mut analyzer = args.logs.analyzer()?;
    if analyzer.rules.is_static_target(&Address::parse(args.url.as_bytes()).target) {
        args.logs.assets = true;
        analyzer = args.logs.analyzer()?;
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
    let mut analyzer = args.logs.analyzer()?;
    let rows = read_mapping(&args.map, &analyzer.rules)?;
    // A table may move images too.
    analyzer.filter.assets = true;
    let mut run = args.logs.run(analyzer)?;
    let is_damaged = run.complain(args.logs.input.quiet);
    let result = run.analyzer.judge(|options| {
        inspect::verify(&rows, &run.evidence.tally, &run.report.findings, options)
    })?;
    console::to_stdout(|out| match args.format {
        VerifyFormat::Json => json::write_verification(&result, &run.report.findings, out),
        VerifyFormat::Html => {
            let style = Style {
                rows: args.rows.rows(run.analyzer.config.top),
                is_news: false,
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
    Ok(Status::of(is_damaged, result.rows.iter().any(|row| row.failed)))
}
