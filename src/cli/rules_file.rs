//! The `-o` of `redirects` and `map`: a file that is added to, and not replaced.

use std::path::PathBuf;

use crate::error::Result;
use crate::read::source::read_text;
use crate::redirects::servers::Output;
use crate::run::Settings;

use super::args::{FileArgs, LogArgs};
use super::{Failure, console};

impl FileArgs {
    /// What the file has now, if that is to stay. `lists` are inputs, which it may not be.
    pub fn kept(
        &self,
        logs: &LogArgs,
        lists: &[&PathBuf],
        settings: &Settings,
    ) -> Result<Option<String>> {
        let Some(path) = &self.output else { return Ok(None) };
        logs.protect(std::slice::from_ref(path), lists, settings)?;
        let text = (path.is_file() && !self.replace).then(|| read_text(path)).transpose()?;
        Ok(text.filter(|text| !text.trim().is_empty()))
    }

    pub fn name(&self) -> String {
        self.output.as_ref().map(|path| path.display().to_string()).unwrap_or_default()
    }

    pub fn write(&self, output: &Output, kept: Option<&str>, quiet: bool) -> Result<(), Failure> {
        match &self.output {
            // Not even its encoding changes if there is nothing to add.
            Some(_) if kept == Some(&output.text) => {}
            Some(path) => console::to_file(path, |out| out.write_all(output.text.as_bytes()))?,
            None => console::to_stdout(|out| out.write_all(output.text.as_bytes()))?,
        }
        output.warnings.iter().filter(|_| !quiet).for_each(|it| console::complain("warning", it));
        Ok(())
    }
}
