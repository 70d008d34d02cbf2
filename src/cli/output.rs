//! `--format` and `-o`: where a command's reports go.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::args::OutputArgs;
use super::{Failure, console};
use crate::error::{Result, fail};
use crate::report::{Format, Terminal};

pub struct Outputs<'a> {
    pub files: Vec<(&'a Path, Format)>,
    pub stdout: Option<Format>,
}

impl OutputArgs {
    /// `formats` are those that the command has. Unless it `always_prints`, it prints only if it writes no file.
    pub fn outputs(&self, formats: &[Format], always_prints: bool) -> Result<Outputs<'_>> {
        let (dashes, files): (Vec<_>, Vec<_>) =
            self.output.iter().partition(|path| path.as_os_str() == "-");
        let prints = files.is_empty() || !dashes.is_empty() || always_prints;
        // With one file and nothing printed, --format can only be meant for that file.
        let forced = self.format.filter(|_| !prints && files.len() == 1);
        let format_of = |path: &PathBuf| {
            let own = Format::of_file(path).filter(|format| formats.contains(format));
            forced.or(own).or(self.format).ok_or_else(|| {
                let endings =
                    Vec::from_iter(formats.iter().map(|it| format!(".{}", it.endings()[0])));
                fail(format!(
                    "{}: no format has this extension; use one of {}, or pass --format",
                    path.display(),
                    endings.join(", ")
                ))
            })
        };
        let files = files.into_iter().map(|path| Ok((&**path, format_of(path)?)));
        Ok(Outputs {
            files: files.collect::<Result<_>>()?,
            stdout: prints.then_some(self.format.unwrap_or(Format::Text)),
        })
    }
}

impl Outputs<'_> {
    pub fn has(&self, format: Format) -> bool {
        self.stdout == Some(format) || self.files.iter().any(|(_, own)| *own == format)
    }

    /// Runs `write` for each of them.
    pub fn write(
        &self,
        write: impl Fn(Format, Terminal, &mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Failure> {
        for &(path, format) in &self.files {
            console::to_file(path, |out| write(format, Terminal::default(), out))?;
        }
        let print = |format| console::to_stdout(|out| write(format, console::terminal(), out));
        Ok(self.stdout.map_or(Ok(()), print)?)
    }
}
