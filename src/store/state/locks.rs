//! Who may write to a state. The kernel releases each lock when its process ends, however it does.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use super::OpenError;
use crate::error::{About, fail};
use crate::replace::private;

/// Whoever writes holds this.
const WRITER: &str = ".lock";
/// `watch` holds this while it writes, which is short enough to wait for.
const TURN: &str = ".turn.lock";
const WATCHER: &str = ".watch.lock";
/// What `watch` has told, and has yet to deliver.
pub const OUTBOX: &str = ".watch";

/// The files beside the state at `path` that belong to it.
pub fn side_files(path: &Path) -> [PathBuf; 4] {
    [WRITER, TURN, WATCHER, OUTBOX].map(|ending| beside(path, ending))
}

/// A file that belongs to the state at `path`.
pub fn beside(path: &Path, ending: &str) -> PathBuf {
    let mut name = path.canonicalize().unwrap_or_else(|_| path.to_owned()).into_os_string();
    name.push(ending);
    PathBuf::from(name)
}

fn lock(path: &Path, ending: &str, waits: bool) -> Result<File, OpenError> {
    let lock = beside(path, ending);
    // NFS locks only a file that is open for writing. Elsewhere, one that is another user's will do.
    let file = private().append(true).create(true).open(&lock);
    let file = file.or_else(|error| File::open(&lock).map_err(|_| error)).about(lock.display())?;
    match if waits { file.lock().map_err(TryLockError::Error) } else { file.try_lock() } {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(OpenError::Locked(path.display().to_string())),
        Err(TryLockError::Error(error)) => Err(fail(format!("{}: {error}", lock.display())).into()),
    }
}

/// It waits for `watch`, and for no other run.
pub fn for_run(path: &Path) -> Result<File, OpenError> {
    let _turn = beside(path, TURN).exists().then(|| lock(path, TURN, true)).transpose()?;
    lock(path, WRITER, false)
}

/// In the order in which they are to be released.
pub fn for_turn(path: &Path, waits: bool) -> Result<Vec<File>, OpenError> {
    if waits {
        // Not in its turn, or a second run would wait for the first.
        lock(path, WRITER, true)?;
    }
    let turn = lock(path, TURN, true)?;
    Ok(vec![lock(path, WRITER, waits)?, turn])
}

/// A state has one watcher, or each alert would be sent twice.
pub fn lock_for_watch(path: &Path) -> Result<File, OpenError> {
    lock(path, WATCHER, false)
}
