//! The logs that are watched, and which of them have changed.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::read::source::{self, Archives};
use crate::read::source::{Input, is_rotated_copy};
use crate::run::Settings;

#[derive(Default)]
pub struct Files {
    /// The size and the time of change that each had when it was last read.
    stamps: HashMap<Option<PathBuf>, (u64, Option<SystemTime>)>,
}

/// A named file comes with its rotated copies, which hold its history and its last lines.
pub fn discover(paths: &[PathBuf], settings: &Settings) -> Vec<Input> {
    let find = |paths: &[_]| source::discover(paths, settings.config.split_by, Archives::Unopened);
    let (mut inputs, mut seen) = (find(paths), HashSet::new());
    let rotated = paths.iter().filter(|path| !path.is_dir()).flat_map(|path| rotated(path));
    let rotated = find(&Vec::from_iter(rotated));
    inputs.extend(rotated.into_iter().map(|input| Input { named: false, ..input }));
    inputs.retain(|input| {
        (input.regular || input.error.is_some()) && seen.insert(input.path.clone())
    });
    inputs
}

fn rotated(path: &Path) -> Vec<PathBuf> {
    let folder = path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let names = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name());
    let live = path.file_name().unwrap_or_default().to_string_lossy();
    let copies = names.filter(|name| is_rotated_copy(&name.to_string_lossy(), &live));
    let copies = copies.map(|name| path.with_file_name(name));
    let mut own = Vec::from_iter(copies.filter(|copy| copy.is_file()));
    own.sort();
    own
}

impl Files {
    /// Those of `inputs` that are not as they were at the last call.
    pub fn changed(&mut self, inputs: &[Input]) -> Vec<Input> {
        let stamp = |input: &Input| {
            let time = input.path.as_ref().and_then(|path| path.metadata().ok()?.modified().ok());
            (input.path.clone(), (input.size, time))
        };
        let before = std::mem::replace(&mut self.stamps, inputs.iter().map(stamp).collect());
        let has_changed = |it: &&Input| before.get(&it.path) != self.stamps.get(&it.path);
        inputs.iter().filter(has_changed).cloned().collect()
    }

    pub fn has(&self, input: &Input) -> bool {
        self.stamps.contains_key(&input.path)
    }

    /// So that it is read again.
    pub fn forget(&mut self, input: &Input) {
        self.stamps.remove(&input.path);
    }

    pub fn last_change(&self) -> Option<SystemTime> {
        self.stamps.values().filter(|(size, _)| *size > 0).filter_map(|(_, time)| *time).max()
    }
}
