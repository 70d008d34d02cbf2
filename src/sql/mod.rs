//! Answers a query of SQL about the requests. It can write nothing, and open no file.

mod requests;

use std::sync::{Arc, OnceLock};

use rusqlite::config::DbConfig;
use rusqlite::limits::Limit;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, ErrorCode, Statement};

pub use requests::Requests;

use crate::error::{Error, Result, fail};
use crate::memory::{Memory, Use};

pub struct Database {
    connection: Connection,
    requests: Arc<OnceLock<Requests>>,
}

/// One that is known to be valid.
pub struct Query<'a> {
    statement: Statement<'a>,
    requests: &'a OnceLock<Requests>,
}

fn failure(error: rusqlite::Error) -> Error {
    match error.sqlite_error_code() {
        Some(ErrorCode::OutOfMemory) => fail("the query needs more than --max-memory allows"),
        _ => fail(format!("the query failed: {error}")),
    }
}

impl Database {
    pub fn new(memory: Memory, threads: usize) -> Result<Database> {
        let (connection, requests) =
            (Connection::open_in_memory().map_err(failure)?, Arc::default());
        requests::register(&connection, Arc::clone(&requests)).map_err(failure)?;
        let (most, sorted) = (memory.room(Use::SqlBytes), memory.room(Use::SortedBytes) >> 10);
        let settings = format!(
            "PRAGMA hard_heap_limit = {most}; PRAGMA cache_size = -{sorted}; PRAGMA threads = {}; \
             PRAGMA temp_store = FILE; PRAGMA query_only = ON;",
            threads.min(2)
        );
        connection.execute_batch(&settings).map_err(failure)?;
        // Otherwise a misspelt column in double quotes would be taken for a text.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, false).map_err(failure)?;
        // `ATTACH` and `VACUUM INTO` are the statements that open a file.
        connection.set_limit(Limit::SQLITE_LIMIT_ATTACHED, 0).map_err(failure)?;
        Ok(Database { connection, requests })
    }

    /// It needs no requests yet, so a typo is found before the logs are read.
    pub fn query(&self, text: &str) -> Result<Query<'_>> {
        let refusal = |cause: &str| {
            fail(format!(
                "{cause}\n  hint: the table `requests` has the columns {}",
                requests::NAMES.join(", ")
            ))
        };
        let statement = self.connection.prepare(text).map_err(|error| match error {
            rusqlite::Error::SqlInputError { msg, .. } => refusal(&msg),
            error => refusal(&error.to_string()),
        })?;
        if !statement.readonly() || statement.column_count() == 0 {
            return Err(refusal("the query has to be one SELECT"));
        }
        Ok(Query { statement, requests: &self.requests })
    }
}

impl Query<'_> {
    pub fn columns(&self) -> Vec<String> {
        self.statement.column_names().map(String::from).collect()
    }

    /// Hands each row of the answer to `take`.
    pub fn run<E: From<Error>>(
        mut self,
        requests: Requests,
        mut take: impl FnMut(&[ValueRef]) -> Result<(), E>,
    ) -> Result<(), E> {
        self.requests.get_or_init(|| requests);
        let columns = self.statement.column_count();
        let mut rows = self.statement.query([]).map_err(failure)?;
        while let Some(row) = rows.next().map_err(failure)? {
            let values: Result<Vec<_>, _> = (0..columns).map(|at| row.get_ref(at)).collect();
            take(&values.map_err(failure)?)?;
        }
        Ok(())
    }
}
