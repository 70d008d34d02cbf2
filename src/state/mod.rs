//! The requests and the read positions in one SQLite file, committed together.

mod block;
mod columns;
mod load;
mod locks;
mod logs;
mod merge;
mod meta;
mod old;
mod prune;
mod record;
mod told;
mod write;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rayon::ThreadPool;
use rusqlite::{Connection, ErrorCode, OpenFlags};

pub use locks::{beside, lock_for_watch};
pub use logs::{Log, Reading};
pub use merge::merge;
pub use record::{Notes, Settings};

use crate::error::{About, Error, Result, fail};
use crate::normalize::Rules;
use crate::tally::{Filter, Tally};
use load::Loader;

/// "SLUG", in the header of every state file.
const APPLICATION_ID: i32 = 0x534C_5547;
/// A new version needs a migration from every older one, and a file in `testdata/state`.
const VERSION: i32 = 3;
/// A writer waits this long for readers to finish loading, and a reader for a writer's commit.
const PATIENCE: Duration = Duration::from_secs(30 * 60);
/// More threads would only wait for the disk.
const MAX_LOADERS: usize = 8;
/// What a migration needs beyond this goes to a temporary file.
const MIGRATION_MEMORY: usize = 64 << 20;

pub struct State {
    db: Connection,
    path: PathBuf,
    name: String,
    /// A reader takes an older format as it is, since it may not be allowed to write.
    version: i32,
    _locks: Vec<File>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// Does not take the lock file, and sees the state as it was when it was opened.
    Read,
    Change,
    /// The same, and creates the file if there is none.
    Create,
}

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error("{0}: another run is using this state")]
    Locked(String),
    #[error(transparent)]
    Other(#[from] Error),
}

impl State {
    /// Nothing is written to a file that turns out to be foreign, newer or damaged.
    pub fn open(path: &Path, access: Access) -> Result<State, OpenError> {
        if access != Access::Create {
            path.metadata().about(path.display())?;
        }
        let lock = (access != Access::Read).then(|| locks::for_run(path)).transpose()?;
        let _locks = Vec::from_iter(lock);
        Ok(State { _locks, ..State::connect(path, path.display().to_string(), access)? })
    }

    /// For `watch`, which writes between other runs. It `waits` for one that is under way, or fails.
    pub fn open_in_turn(path: &Path, waits: bool) -> Result<State, OpenError> {
        let _locks = locks::for_turn(path, waits)?;
        Ok(State { _locks, ..State::connect(path, path.display().to_string(), Access::Create)? })
    }

    fn connect(path: &Path, name: String, access: Access) -> Result<State> {
        // SQLite takes a file of one byte for an empty database.
        if path.metadata().is_ok_and(|file| !file.is_file() || (1..512).contains(&file.len())) {
            return Err(fail(format!("{name}: not a slugwatch state file; it was left as it is")));
        }
        let mut flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        flags.set(OpenFlags::SQLITE_OPEN_CREATE, access == Access::Create);
        // An absolute path cannot be taken for `:memory:` or a `file:` URI.
        let path = std::path::absolute(path).about(&name)?;
        let db = Connection::open_with_flags(&path, flags).about(&name)?;
        let state = State { db, path, name, version: VERSION, _locks: Vec::new() };
        let begin = if access == Access::Read { "BEGIN" } else { "" };
        let setup = format!("PRAGMA cache_size = -32768; PRAGMA trusted_schema = OFF; {begin}");
        state.checked(
            state.db.busy_timeout(PATIENCE).and_then(|()| state.db.execute_batch(&setup)),
        )?;
        let pragma = |name| state.db.pragma_query_value(None, name, |row| row.get::<_, i32>(0));
        let header = pragma("application_id")
            .and_then(|id| Ok((id, pragma("user_version")?, pragma("schema_version")?)));
        let refuse = |why: &str| Err(fail(format!("{}: {why}; it was left as it is", state.name)));
        let header = state.checked(header)?;
        match header {
            (APPLICATION_ID, 1..=VERSION, _) => {}
            (APPLICATION_ID, newer, _) if newer > VERSION => {
                return refuse(&format!(
                    "its format version is {newer}, newer than this slugwatch reads ({VERSION}); \
                     upgrade slugwatch"
                ));
            }
            (0, 0, 0) if access == Access::Create => state.transaction(|db| {
                let header = format!(
                    "PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {VERSION};"
                );
                Ok(db.execute_batch(
                    &(header + include_str!("schema.sql") + include_str!("requests.sql")),
                )?)
            })?,
            (0, 0, 0) => return refuse("the state is empty: no log has been read into it"),
            _ => return refuse("not a slugwatch state file"),
        }
        let version = if header.1 == 0 { VERSION } else { header.1 };
        if version == VERSION || access == Access::Read {
            return Ok(State { version, ..state });
        }
        state.migrate(version).map(|()| state)
    }

    fn migrate(&self, version: i32) -> Result<()> {
        self.transaction(|db| {
            if db.query_row("PRAGMA quick_check(1)", [], |row| row.get::<_, String>(0))? != "ok" {
                let why =
                    "the state file is corrupt; restore a backup, or move it away to start anew";
                return Err(fail(format!("{}: {why}; it was left as it is", self.name)).into());
            }
            let mut tally = Tally::new(&Rules::default(), MIGRATION_MEMORY, 1);
            load_old(db, version, &mut tally, None)?;
            db.execute_batch(if version == 1 { include_str!("from_v1.sql") } else { "" })?;
            db.execute_batch(&format!(
                "DROP TABLE forms; DROP TABLE hits; DROP TABLE links; DROP TABLE IF EXISTS sums;
                 ALTER TABLE logs ADD COLUMN digest BLOB NOT NULL DEFAULT x'';
                 DELETE FROM meta WHERE name = 'summed_before'; PRAGMA user_version = {VERSION}; {}",
                include_str!("requests.sql")
            ))?;
            write::write(db, &tally)
        })
    }

    fn checked<T>(&self, result: Result<T, impl Into<Fault>>) -> Result<T> {
        result.map_err(|fault| match fault.into() {
            Fault::Other(error) => error,
            Fault::Contradiction => fail(format!(
                "{}: the state file is corrupt (its rows contradict each other); it was left as it is",
                self.name
            )),
            Fault::Sql(error) => fail(match error.sqlite_error_code() {
                Some(ErrorCode::NotADatabase) => {
                    format!("{}: not a slugwatch state file; it was left as it is", self.name)
                }
                Some(ErrorCode::DatabaseCorrupt) | None => format!(
                    "{}: the state file is corrupt ({error}); it was left as it is",
                    self.name
                ),
                _ => format!("{}: {error}; the state is as it was", self.name),
            }),
        })
    }

    /// All of `work`, or none of it.
    fn transaction<T>(&self, work: impl FnOnce(&Connection) -> Result<T, Fault>) -> Result<T> {
        let transaction = self.checked(self.db.unchecked_transaction())?;
        let result = self.checked(work(&transaction))?;
        self.checked(transaction.commit()).map(|()| result)
    }

    pub fn logs(&self) -> Result<Vec<Log>> {
        self.checked(logs::read(&self.db))
    }

    /// Adds the state's requests to `tally`. With a filter, today's policy applies to them.
    ///
    /// No other run can change the file meanwhile: a reader is in a transaction, and a writer has
    /// the lock.
    pub fn load(
        &self,
        tally: &mut Tally,
        filter: Option<&Filter>,
        pool: &ThreadPool,
    ) -> Result<()> {
        if self.version < VERSION {
            return self.checked(load_old(&self.db, self.version, tally, filter));
        }
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connect = |_| {
            let db = Connection::open_with_flags(&self.path, flags)?;
            db.execute_batch("BEGIN; PRAGMA schema_version").map(|()| db)
        };
        let connections = (0..pool.current_num_threads().min(MAX_LOADERS)).map(connect);
        let connections = self.checked(connections.collect::<Result<_, _>>())?;
        let shares = self.checked(pool.install(|| load::load(connections, tally, filter)))?;
        shares.into_iter().for_each(|share| tally.add(share));
        Ok(())
    }
}

fn load_old(
    db: &Connection,
    version: i32,
    tally: &mut Tally,
    filter: Option<&Filter>,
) -> Result<(), Fault> {
    let mut loader = Loader::new(tally, filter);
    old::load(db, version == 1, &mut loader)?;
    let share = loader.writer.finish()?;
    tally.add(share);
    Ok(())
}

/// An error from SQLite, which still needs the file's name, or one that is ready.
#[derive(Debug, thiserror::Error)]
enum Fault {
    #[error("its rows contradict each other")]
    Contradiction,
    #[error(transparent)]
    Sql(#[from] rusqlite::Error),
    #[error(transparent)]
    Other(#[from] Error),
}
