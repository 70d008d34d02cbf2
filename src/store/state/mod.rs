//! The requests and the read positions in one SQLite file, committed together.

mod block;
mod checksum;
mod columns;
mod damage;
mod load;
mod locks;
mod logs;
mod merge;
mod meta;
mod old;
mod prune;
mod record;
mod rewrite;
mod sums;
mod told;
mod write;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rayon::ThreadPool;
use rusqlite::{Connection, ErrorCode, OpenFlags};

pub use locks::{OUTBOX, beside, lock_for_watch, side_files};
pub use logs::{Log, Reading};
pub use merge::merge;
pub use record::{Notes, Recording};
pub use rewrite::OnDamage;

use crate::error::{About, Error, Result, fail};
use crate::memory::Memory;
use crate::model::Window;
use crate::replace::private;
use crate::store::tally::{Filter, Tally};
use damage::Damage;
use load::Loader;

/// "SLUG", in the header of every state file.
const APPLICATION_ID: i32 = 0x534C_5547;
/// A new version needs a migration from every older one, and a file in `testdata/state`.
const VERSION: i32 = 4;
/// The first format that has a row for each request.
const ROWS_SINCE: i32 = 3;
/// A writer waits this long for readers to finish loading, and a reader for a writer's commit.
const PATIENCE: Duration = Duration::from_secs(30 * 60);
/// More threads would only wait for the disk.
const MAX_LOADERS: usize = 8;
/// `watch` waits no longer for a reader, since alerts would wait too.
const BRIEF_PATIENCE: Duration = Duration::from_millis(200);

pub struct State {
    db: Connection,
    path: PathBuf,
    name: String,
    /// A reader takes an older format as it is, since it may not be allowed to write.
    version: i32,
    locks: Vec<File>,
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
    /// Nothing is written to a file that turns out to be foreign, newer or damaged. A writer
    /// converts an older format, within `memory`.
    pub fn open(path: &Path, access: Access, memory: Memory) -> Result<State, OpenError> {
        if access != Access::Create {
            path.metadata().about(path.display())?;
        }
        if access == Access::Read {
            return Ok(State::connect(path, path.display().to_string(), access)?);
        }
        let locks = vec![locks::for_run(path)?];
        let state = State { locks, ..State::for_writing(path, access, memory)? };
        state.check(memory)?;
        Ok(state)
    }

    /// For `watch`, which writes between other runs. It `waits` for one that is under way and for
    /// readers, or else fails as `Locked`. Nobody can read the state until it is dropped.
    pub fn open_in_turn(path: &Path, waits: bool, memory: Memory) -> Result<State, OpenError> {
        let locks = locks::for_turn(path, waits)?;
        let state = State { locks, ..State::for_writing(path, Access::Create, memory)? };
        state.checked(state.db.busy_timeout(if waits { PATIENCE } else { BRIEF_PATIENCE }))?;
        match state.db.execute_batch("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT") {
            Err(error) if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) => {
                Err(OpenError::Locked(state.name))
            }
            result => Ok(state.checked(result).map(|()| state)?),
        }
    }

    fn for_writing(path: &Path, access: Access, memory: Memory) -> Result<State> {
        let connect = || State::connect(path, path.display().to_string(), access);
        let state = connect()?;
        if state.version == VERSION {
            return Ok(state);
        }
        rewrite::migrate(state, memory).and_then(|()| connect())
    }

    /// Fails if any request is damaged, and names the days.
    pub fn check(&self, memory: Memory) -> Result<()> {
        if self.version < VERSION || checksum::all_are_sound(&self.db) {
            return Ok(());
        }
        let mut found = rewrite::Gathered::new(memory, OnDamage::Refuse)?;
        found.add(self).and_then(|()| self.checked(Err(Fault::Contradiction)))
    }

    fn connect(path: &Path, name: String, access: Access) -> Result<State> {
        // SQLite takes a file of one byte for an empty database.
        if path.metadata().is_ok_and(|file| !file.is_file() || (1..512).contains(&file.len())) {
            return Err(fail(format!("{name}: not a slugwatch state file; it was left as it is")));
        }
        if access == Access::Create && !path.exists() {
            // SQLite would let everybody read it. Its journal gets the same permissions.
            private().append(true).create(true).open(path).about(&name)?;
        }
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        // An absolute path cannot be taken for `:memory:` or a `file:` URI.
        let path = std::path::absolute(path).about(&name)?;
        let db = Connection::open_with_flags(&path, flags).about(&name)?;
        let state = State { db, path, name, version: VERSION, locks: Vec::new() };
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
                Ok(db.execute_batch(&(header + include_str!("schema.sql")))?)
            })?,
            (0, 0, 0) => return refuse("the state is empty: no log has been read into it"),
            _ => return refuse("not a slugwatch state file"),
        }
        Ok(State { version: if header.1 == 0 { VERSION } else { header.1 }, ..state })
    }

    fn checked<T>(&self, result: Result<T, impl Into<Fault>>) -> Result<T> {
        let name = &self.name;
        result.map_err(|fault| match fault.into() {
            Fault::Other(error) => error,
            Fault::Contradiction => self.damaged("its rows contradict each other"),
            Fault::Sql(error) => match error.sqlite_error_code() {
                Some(ErrorCode::NotADatabase) => {
                    fail(format!("{name}: not a slugwatch state file; it was left as it is"))
                }
                Some(ErrorCode::DatabaseCorrupt) | None => self.damaged(&error.to_string()),
                _ => fail(format!("{name}: {error}; the state is as it was")),
            },
        })
    }

    fn damaged(&self, how: &str) -> Error {
        let name = &self.name;
        fail(format!(
            "{name}: the state file is corrupt ({how}); it was left as it is\n  hint: restore a \
             backup, or go on with the rest: slugwatch merge --drop-damaged -o {name} {name}"
        ))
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
    /// For the `summed` periods, it adds their sums.
    ///
    /// No other run can change the file meanwhile: a reader is in a transaction, and a writer has
    /// the lock.
    pub fn load(
        &self,
        tally: &mut Tally,
        filter: Option<&Filter>,
        summed: &[Window],
        pool: &ThreadPool,
    ) -> Result<()> {
        self.refuse(&self.load_sound(tally, filter, summed, pool)?)
    }

    fn refuse(&self, damage: &Damage) -> Result<()> {
        damage
            .in_words()
            .map_or(Ok(()), |lost| Err(self.damaged(&format!("{lost} cannot be read"))))
    }

    fn load_sound(
        &self,
        tally: &mut Tally,
        filter: Option<&Filter>,
        summed: &[Window],
        pool: &ThreadPool,
    ) -> Result<Damage> {
        if self.version < ROWS_SINCE {
            self.checked(load_old(&self.db, self.version, tally, filter))?;
            return Ok(Damage::default());
        }
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connect = |_| {
            let db = Connection::open_with_flags(&self.path, flags)?;
            db.execute_batch("BEGIN; PRAGMA schema_version").map(|()| db)
        };
        let connections = (0..pool.current_num_threads().min(MAX_LOADERS)).map(connect);
        let connections = self.checked(connections.collect::<Result<_, _>>())?;
        let version = self.version;
        let loaded = pool.install(|| load::load(connections, version, tally, filter, summed));
        let (shares, damage) = self.checked(loaded)?;
        shares.into_iter().for_each(|share| tally.add(share));
        Ok(damage)
    }
}

fn load_old(
    db: &Connection,
    version: i32,
    tally: &mut Tally,
    filter: Option<&Filter>,
) -> Result<(), Fault> {
    // These formats have no checksums.
    if db.query_row("PRAGMA quick_check(1)", [], |row| row.get::<_, String>(0))? != "ok" {
        return Err(Fault::Contradiction);
    }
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
