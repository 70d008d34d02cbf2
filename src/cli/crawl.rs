//! `slugwatch crawl`.

use crate::crawl::{Choice, Cut, Question};
use crate::error::{About, Result};
use crate::report::{self, json};
use crate::run::Depth;
use crate::run::config::{Span, moment};

use super::args::{CrawlArgs, CrawlFormat};
use super::{Failure, Status, console};

/// A span is counted back from the end of the logs, and not from now.
fn cut(text: &str) -> Result<Cut> {
    match text.parse() {
        Ok(Span(span)) => Ok(Cut::Last(span)),
        Err(_) => moment(text, 0).map(Cut::At).about("--compare"),
    }
}

pub fn run(args: CrawlArgs) -> Result<Status, Failure> {
    let question = Question {
        crawlers: Choice::of(&args.crawler)?,
        by: args.by,
        compare: args.compare.as_deref().map(cut).transpose()?,
    };
    let mut analyzer = args.logs.analyzer()?.without_sums();
    analyzer.depth = Depth::Totals;
    let mut run = args.logs.run(analyzer)?;
    run.report.warnings.extend(run.analyzer.unused_sitemap(&run.evidence)?);
    let is_damaged = run.complain(args.logs.input.quiet);
    let crawl = run.analyzer.crawl(question, &run.evidence)?;
    console::to_stdout(|out| match args.format {
        CrawlFormat::Csv => report::crawl::csv(&crawl, out),
        CrawlFormat::Json => json::write_crawl(&crawl, out),
        CrawlFormat::Text => {
            let rows = args.rows.rows(run.analyzer.config.top);
            out.write_all(report::crawl::text(&crawl, console::terminal(), rows).as_bytes())
        }
    })?;
    // The process is about to end, and freeing a large table piece by piece takes time.
    std::mem::forget((run.evidence, crawl));
    Ok(Status::of(is_damaged, false))
}
