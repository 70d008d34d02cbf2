//! Finds, decompresses and identifies inputs, and cuts them into chunks of whole lines.

mod archive;
mod chunks;
mod dates;
mod exports;
mod marks;
mod naming;
mod plan;
mod records;
mod repeats;
mod stream;
mod unpack;

use std::io;
use std::path::{Path, PathBuf};

use hashbrown::HashMap;
use rayon::prelude::*;

pub use chunks::{Chunker, Cut, MAX_LINE};
pub use marks::{Mark, Position, REACH, Trail, quick_hash, stable_hash};
pub use naming::{
    SplitBy, has_compressed_name, is_called_access_log, is_rotated_copy, log_name, series,
};
pub use plan::{Known, Plan, may_be_one_site, plan};
pub use repeats::Tails;
pub use stream::{Stream, is_binary, read_bytes, read_text};

use crate::error::{About, Result};

/// One log to read.
#[derive(Debug, Clone, Default)]
pub struct Input {
    /// What reports call it.
    pub name: String,
    /// `None` is standard input.
    pub path: Option<PathBuf>,
    /// The user named it; it was not merely found in a directory.
    pub named: bool,
    /// A regular file, which can be opened twice.
    pub regular: bool,
    /// Bytes on disk.
    pub size: u64,
    /// The site of requests that name no host. May be empty.
    pub site: String,
    /// Why the search could not enter or follow it.
    pub error: Option<String>,
    /// A few other files of its series, such as its rotated copies.
    pub neighbours: Vec<Input>,
    /// Where it lies in the archive at `path`.
    pub member: Option<archive::Member>,
}

impl Input {
    pub fn open(&self) -> io::Result<Stream> {
        match (&self.error, &self.path) {
            (Some(error), _) => Err(io::Error::other(error.clone())),
            _ if let Some(member) = &self.member => member.open()?.in_lines(),
            (None, Some(path)) => Stream::of_path(path)?.in_lines(),
            (None, None) => Stream::of_pipe(Box::new(io::stdin()))?.in_lines(),
        }
    }

    /// It came through a pipe, though it may have been copied to a file since.
    pub fn is_piped(&self) -> bool {
        !self.regular || self.name == "-"
    }

    /// Copies a pipe, as it comes, to a temporary file that lasts as long as the result.
    pub fn spool(&mut self) -> Result<tempfile::TempPath> {
        let copy = || {
            let mut file = tempfile::Builder::new().prefix("slugwatch-").tempfile()?;
            let size = match &self.path {
                Some(path) => io::copy(&mut std::fs::File::open(path)?, &mut file)?,
                None => io::copy(&mut io::stdin(), &mut file)?,
            };
            io::Result::Ok((file.into_temp_path(), size))
        };
        let (path, size) =
            copy().about(format_args!("{}: cannot copy to a temporary file", self.name))?;
        (self.path, self.size, self.regular) = (Some(path.to_path_buf()), size, true);
        Ok(path)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Archives {
    AsFolders,
    /// For whoever looks again every few seconds, which listing them is too slow for.
    Unopened,
}

/// Every input under `paths`, in a fixed order. `-` is standard input.
pub fn discover(paths: &[PathBuf], split: Option<SplitBy>, archives: Archives) -> Vec<Input> {
    let file = |path: &Path, named: bool, metadata: io::Result<std::fs::Metadata>| Input {
        name: path.display().to_string(),
        path: Some(path.to_owned()),
        named,
        regular: metadata.as_ref().is_ok_and(|metadata| metadata.is_file()),
        size: metadata.as_ref().map_or(0, |metadata| metadata.len()),
        site: naming::site_of(path, split),
        error: metadata.err().map(|error| error.to_string()),
        ..Input::default()
    };
    let mut inputs: Vec<Input> = Vec::new();
    for path in paths {
        if path == Path::new("-") {
            if inputs.iter().all(|input| input.path.is_some()) {
                inputs.push(Input { name: "-".to_owned(), named: true, ..Input::default() });
            }
        } else if path.is_dir() {
            let start = inputs.len();
            for entry in walkdir::WalkDir::new(path).follow_links(true).min_depth(1) {
                match entry {
                    Ok(entry) if entry.file_type().is_dir() => {}
                    Ok(entry) => inputs.push(file(entry.path(), false, entry.path().metadata())),
                    // What lies behind a symlink loop is found by its own name.
                    Err(error) if error.loop_ancestor().is_some() => {}
                    Err(error) => {
                        let at = error.path().unwrap_or(path).to_owned();
                        let cause = error.into_io_error().unwrap_or(io::ErrorKind::Other.into());
                        let mut input = file(&at, false, Err(cause));
                        if at.is_symlink()
                            && !at.exists()
                            && at
                                .metadata()
                                .is_err_and(|e| e.kind() != io::ErrorKind::PermissionDenied)
                        {
                            input.error = None;
                        }
                        inputs.push(input);
                    }
                }
            }
            inputs[start..].sort_by(|a, b| a.name.cmp(&b.name));
        } else {
            inputs.push(file(path, true, path.metadata()));
        }
    }
    if archives == Archives::AsFolders {
        inputs = inputs.into_par_iter().flat_map_iter(|input| members(input, split)).collect();
    }
    note_neighbours(&mut inputs);
    inputs
}

/// The files in it, if it is an archive, and otherwise itself.
fn members(input: Input, split: Option<SplitBy>) -> Vec<Input> {
    let may_be = |path: &&Path| input.regular && (input.named || naming::has_archive_name(path));
    let Some(mut listing) = input.path.as_deref().filter(may_be).and_then(archive::list) else {
        return vec![input];
    };
    listing.sort_by(|a, b| a.0.cmp(&b.0));
    let member = |(name, member): (String, io::Result<archive::Member>)| {
        let name =
            if name.is_empty() { input.name.clone() } else { format!("{}/{name}", input.name) };
        Input {
            site: naming::site_of(Path::new(&name), split),
            name,
            named: false,
            size: member.as_ref().map_or(0, |member| member.length),
            error: member.as_ref().err().map(io::Error::to_string),
            member: member.ok(),
            ..input.clone()
        }
    };
    listing.into_iter().map(member).collect()
}

fn note_neighbours(inputs: &mut [Input]) {
    /// One of these is enough to show what the series is, and the others may be damaged too.
    const MAX_NEIGHBOURS: usize = 4;
    let mut by_series: HashMap<_, Vec<Input>> = HashMap::new();
    for input in inputs.iter().filter(|input| input.regular && input.size > 0) {
        let known = by_series.entry(series(Path::new(&input.name))).or_default();
        known.extend((known.len() <= MAX_NEIGHBOURS).then(|| input.clone()));
    }
    for Input { name, neighbours, .. } in inputs {
        let all = by_series.get(&series(Path::new(name))).into_iter().flatten();
        *neighbours =
            all.filter(|other| other.name != *name).take(MAX_NEIGHBOURS).cloned().collect();
    }
}
