//! The terminal, standard error, and output files.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::Path;

use crate::error::{About, Result};
use crate::replace::Replacement;
use crate::report::Terminal;
use crate::safe;
use indicatif::{ProgressBar, ProgressStyle};

/// Longer lines are hard to read across.
const MAX_WIDTH: usize = 110;
const MIN_WIDTH: usize = 50;

/// One of the environment, unless it is blank.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.trim().is_empty())
}

/// What standard output can show.
pub fn terminal() -> Terminal {
    let locale = ["LC_ALL", "LC_CTYPE", "LANG"]
        .into_iter()
        .find_map(variable)
        .unwrap_or_default()
        .to_ascii_lowercase();
    let own_width =
        terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| usize::from(width.0));
    let width = own_width.or_else(|| variable("COLUMNS")?.parse().ok());
    Terminal {
        width: width.map_or(Terminal::default().width, |width| width.clamp(MIN_WIDTH, MAX_WIDTH)),
        color: anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never,
        // A pipe may end in a mail, whose charset the locale does not set.
        unicode: io::stdout().is_terminal()
            && (cfg!(windows) || locale.contains("utf-8") || locale.contains("utf8")),
    }
}

pub fn to_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(64 << 10, io::stdout().lock());
    write(&mut out).and_then(|()| out.flush())
}

pub fn to_file(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let fill = |file: &File| {
        let mut out = BufWriter::with_capacity(64 << 10, file);
        write(&mut out).and_then(|()| out.flush())
    };
    // A device or a FIFO cannot be replaced, only written to.
    let result = match path.metadata().is_ok_and(|target| !target.is_file()) {
        true => File::create(path).and_then(|file| fill(&file)),
        false => {
            Replacement::begin(path).and_then(|new| fill(new.file()).and_then(|()| new.commit()))
        }
    };
    result.about(format_args!("cannot write {}", path.display()))
}

/// A message may quote a log, so only its own line breaks are let through.
pub fn complain(label: &str, message: &str) {
    let lines: Vec<String> = message.trim_end().split('\n').map(safe::printable).collect();
    // With standard error gone, there is nobody left to tell.
    let _ = SUBJECT.with_borrow(|it| writeln!(io::stderr(), "{label}: {it}{}", lines.join("\n")));
}

thread_local!(static SUBJECT: RefCell<String> = RefCell::default());

/// Each complaint of `work` names the site that it is about.
pub fn about<T>(site: &str, work: impl FnOnce() -> T) -> T {
    SUBJECT.set(format!("{site}: "));
    let result = work();
    SUBJECT.take();
    result
}

/// Its message is the number of requests.
pub fn asking_bar(quiet: bool) -> ProgressBar {
    let style =
        ProgressStyle::with_template("{wide_bar} {pos} of {len} asked, {msg} requests, {eta} left");
    progress_bar(Some(0), quiet).with_style(style.expect("the template is valid"))
}

/// Drawn on a terminal only. `total` is unknown for a pipe.
pub fn progress_bar(total: Option<u64>, quiet: bool) -> ProgressBar {
    if quiet || !io::stderr().is_terminal() {
        return ProgressBar::hidden();
    }
    let (bar, template) = match total {
        Some(total) => (
            ProgressBar::new(total),
            "{wide_bar} {bytes} of {total_bytes}, {bytes_per_sec}, {eta} left",
        ),
        None => (ProgressBar::no_length(), "{bytes} read, {bytes_per_sec}"),
    };
    bar.with_style(ProgressStyle::with_template(template).expect("the templates are valid"))
}
