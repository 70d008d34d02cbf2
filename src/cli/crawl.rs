//! `slugwatch crawl`.

use jiff::ToSpan;

use crate::crawl::{Choice, Cut, Question};
use crate::error::{About, Result};
use crate::report::{self, Format, json};
use crate::run::Need;
use crate::run::config::{Span, moment};

use super::args::{CrawlArgs, TABLES};
use super::{Failure, Status};

/// A span is counted back from the end of the logs, and not from now.
fn cut(text: &str) -> Result<Cut> {
    if let Ok(first) = jiff::civil::Date::strptime("%Y-%m-%d", format!("{text}-01")) {
        let start = |months: i64| {
            moment(&first.saturating_add(months.months()).to_string(), 0).about("--compare")
        };
        return Ok(Cut::Month([start(-1)?, start(0)?, start(1)?]));
    }
    match text.parse() {
        Ok(Span(span)) => Ok(Cut::Last(span)),
        Err(_) => {
            moment(text, 0).map(Cut::At).about("--compare, unless it is a month such as 2026-12")
        }
    }
}

pub fn run(args: CrawlArgs) -> Result<Status, Failure> {
    let question = Question {
        crawlers: Choice::of(&args.crawler)?,
        by: args.by,
        compare: args.compare.as_deref().map(cut).transpose()?,
    };
    let (outputs, settings) = (args.out.outputs(TABLES, false)?, args.logs.settings(Need::Totals)?);
    args.logs.protect(&args.out.output, &[], &settings)?;
    let mut session = args.logs.open(settings)?;
    session.report.warnings.extend(session.unused_sitemap()?);
    let is_damaged = session.complain(args.logs.input.quiet);
    let (crawl, rows) = (session.crawl(question)?, args.rows.rows(session.settings.config.top));
    outputs.write(|format, terminal, out| match format {
        Format::Csv => report::crawl::csv(&crawl, out),
        Format::Json => json::write_crawl(&crawl, out),
        _ => report::crawl::document(&crawl, rows, format).write(format, terminal, out),
    })?;
    // The process is about to end, and freeing a large table piece by piece takes time.
    std::mem::forget((session, crawl));
    Ok(Status::of(is_damaged, false))
}
