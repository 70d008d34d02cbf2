//! `slugwatch explain`.

use super::args::{DOCUMENTS, ExplainArgs};
use super::{Failure, Status};
use crate::check::inspect;
use crate::error::fail;
use crate::lists::with_scheme;
use crate::report::{self, Format, json};
use crate::run::Need;
use crate::url::mask::without_secrets;
use crate::url::normalize::{Address, Rules};

pub fn run(mut args: ExplainArgs) -> Result<Status, Failure> {
    let url = with_scheme(&args.url);
    // The stored URLs have no secrets either.
    let url = without_secrets(url.as_bytes()).map_or(url, |it| String::from_utf8_lossy(&it).into());
    let rules = Rules::new(args.logs.policy.config()?.normalize)?;
    args.logs.assets |= rules.is_static_target(&Address::parse(url.as_bytes()).target);
    let (outputs, settings) =
        (args.out.outputs(DOCUMENTS, false)?, args.logs.settings(Need::Requests)?);
    args.logs.protect(&args.out.output, &[], &settings)?;
    let session = args.logs.open(settings)?;
    let (is_damaged, findings) =
        (session.complain(args.logs.input.quiet), &session.report.findings);
    let pages = session.settings.judge(|options| {
        inspect::explain(&url, args.requests, &session.tally, findings, options)
    })?;
    if pages.is_empty() {
        let page = rules.normalize(url.as_bytes());
        return Err(
            fail(format!("the logs have no GET or HEAD request for any form of {page}")).into()
        );
    }
    outputs.write(|format, terminal, out| match format {
        Format::Json => json::write_explanations(&pages, findings, out),
        _ => report::explain::document(&pages, &findings.input, args.rows.rows(None))
            .write(format, terminal, out),
    })?;
    Ok(Status::of(is_damaged, false))
}
