//! `slugwatch sql`.

use std::io::{self, BufWriter, Write};

use super::args::SqlArgs;
use super::{Failure, Status};
use crate::error::fail;
use crate::judge::proof::Scope;
use crate::report::sql::Answer;
use crate::run::{Need, Session};
use crate::sql::{Database, Requests};

pub fn run(args: SqlArgs) -> Result<Status, Failure> {
    if std::path::Path::new(&args.query).exists() {
        return Err(
            fail("the query comes first, and then the logs: slugwatch sql QUERY LOGS").into()
        );
    }
    let mut settings = args.logs.settings(Need::Totals)?;
    // A state has the queries of static files, so logs have to give them too.
    settings.filter.assets = true;
    let database = Database::new(settings.memory(), settings.threads())?;
    let query = database.query(&args.query)?;
    let session = args.logs.open(settings)?;
    let is_damaged = session.complain(args.logs.input.quiet);
    let Session { settings, tally, .. } = session;
    let scanners = settings.judge(|options| Ok(Scope::read(&tally, options)?.scanners))?;

    let mut out = BufWriter::new(io::stdout().lock());
    let mut answer = Answer::new(query.columns(), args.format, &mut out);
    query.run(Requests { tally, scanners }, |row| answer.add(row).map_err(Failure::Stdout))?;
    answer.finish().and_then(|()| out.flush())?;
    Ok(Status::of(is_damaged, false))
}
