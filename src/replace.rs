//! Replaces a file in one step, so that a reader sees the old one or the new one.

use std::fs::{File, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// Options that create a file for its owner alone.
pub fn private() -> OpenOptions {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

/// Takes all access away from the group and from others.
pub fn make_private(path: &Path) -> io::Result<()> {
    let mut permissions = path.metadata()?.permissions();
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        permissions.set_mode(permissions.mode() & 0o700);
    }
    std::fs::set_permissions(path, permissions)
}

pub struct Replacement {
    temporary: NamedTempFile,
    target: PathBuf,
}

impl Replacement {
    /// The new file has the old one's owner and permissions, or else those of any new file.
    pub fn begin(path: &Path) -> io::Result<Replacement> {
        Replacement::with(path, File::options())
    }

    /// The same, but a file that was not there is for its owner alone.
    pub fn begin_private(path: &Path) -> io::Result<Replacement> {
        Replacement::with(path, private())
    }

    fn with(path: &Path, mut options: OpenOptions) -> io::Result<Replacement> {
        // Through a symlink, not over it.
        let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let folder = target.parent().unwrap_or(Path::new("."));
        folder.metadata()?;
        let create = |path: &Path| options.write(true).create_new(true).open(path);
        let temporary = tempfile::Builder::new().prefix(".slugwatch-").make_in(folder, create)?;
        if let Ok(old) = target.metadata() {
            temporary.as_file().set_permissions(old.permissions())?;
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                // Only root may give a file away, and for anybody else it is right as it is.
                let _ = fchown(temporary.as_file(), Some(old.uid()), Some(old.gid()));
            }
        }
        Ok(Replacement { temporary, target })
    }

    pub fn path(&self) -> &Path {
        self.temporary.path()
    }

    pub fn file(&self) -> &File {
        self.temporary.as_file()
    }

    pub fn commit(self) -> io::Result<()> {
        self.file().sync_all()?;
        self.temporary.persist(self.target).map(drop).map_err(|failure| failure.error)
    }
}
