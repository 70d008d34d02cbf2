//! What came of reading one input.

use std::collections::BTreeMap;

use super::Digest;
use crate::model::{Seconds, Skip};
use crate::read::source::Position;

/// Enough to see what is wrong with a file.
const MAX_SAMPLES: usize = 3;
const SAMPLE_LENGTH: usize = 160;
/// A log with fewer different targets may be nothing but health checks.
pub const MANY_TARGETS: usize = 4;

#[derive(Debug, Clone, Default)]
pub struct Outcome {
    pub path: String,
    /// `None` if it was not read as an access log.
    pub format: Option<&'static str>,
    pub requests: u64,
    pub skipped: BTreeMap<Skip, u64>,
    /// Requests that did not fit the `#Fields` in force, and were read by another layout.
    pub refitted: u64,
    pub error: Option<String>,
    /// Why it was passed over.
    pub note: Option<PassedOver>,
    /// The first lines that may have held a request.
    pub samples: Vec<Sample>,
    /// The times of its first and last request.
    pub span: Option<(Seconds, Seconds)>,
    /// Some of its requests name no site.
    pub anonymous: bool,
    pub local_times: bool,
    /// It does not fit `--log-format`, and its layout was detected.
    pub is_misfit: bool,
    /// An earlier run, or another input, has the same lines.
    pub is_copy: bool,
    /// Its compressed data fails a check.
    pub is_corrupt: bool,
    /// Its compressed data ends too soon.
    pub is_cut_short: bool,
    /// The hashes of its first `MANY_TARGETS` different targets.
    pub targets: Vec<u32>,
    /// Stays the same when the file is renamed.
    pub mark: Option<u64>,
    /// Where reading stopped, if that is to be remembered.
    pub position: Option<Position>,
    pub digest: Digest,
    /// The offset from which it was read, if it is a plain file that can be read from there again.
    pub plain_from: Option<u64>,
}

/// Why an input was not read, where that is no error.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum PassedOver {
    ErrorLog,
    NoAccessLog,
    NoRegularFile,
    /// Rotation put another log under its name.
    Changed,
    /// Nothing depends on which reason this is.
    Because(String),
}

impl PassedOver {
    pub fn in_words(&self) -> &str {
        match self {
            PassedOver::ErrorLog => "an error log",
            PassedOver::NoAccessLog => "not an access log",
            PassedOver::NoRegularFile => "not a regular file",
            PassedOver::Changed => "it changed during the run; the next will read it",
            PassedOver::Because(reason) => reason,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sample {
    pub line: u64,
    pub why: Skip,
    pub text: String,
}

impl Outcome {
    pub fn skip(&mut self, why: Skip, line: u64, text: &[u8]) {
        *self.skipped.entry(why).or_default() += 1;
        if why.is_loss() && self.samples.len() < MAX_SAMPLES {
            let mut text = &text[..text.len().min(SAMPLE_LENGTH)];
            if text.len() == SAMPLE_LENGTH {
                // Half of an address or a secret would no longer be recognised and masked.
                text = &text[..memchr::memrchr(b' ', text).unwrap_or(SAMPLE_LENGTH / 4)];
            }
            self.samples.push(Sample {
                line,
                why,
                text: String::from_utf8_lossy(text).into_owned(),
            });
        }
    }

    pub fn add_target(&mut self, hash: u32) {
        if self.targets.len() < MANY_TARGETS && !self.targets.contains(&hash) {
            self.targets.push(hash);
        }
    }

    /// Its error, with its name.
    pub fn problem(&self) -> Option<String> {
        Some(format!("{}: {}", self.path, self.error.as_ref()?))
    }

    /// Whether any of its lines may be wrong. Damage can also make the data seem to end too soon,
    /// and then no checksum shows it, but only the lines that it has spoilt.
    pub fn is_garbled(&self) -> bool {
        let has = |why| self.skipped.contains_key(&why);
        self.is_corrupt || self.is_cut_short && (has(Skip::Malformed) || has(Skip::Binary))
    }

    /// Lines that may have held a request.
    pub fn lost(&self) -> u64 {
        self.skipped.iter().filter(|(why, _)| why.is_loss()).map(|(_, count)| count).sum()
    }

    /// Adds what came of one chunk.
    pub fn absorb(&mut self, part: Outcome) {
        self.format = self.format.or(part.format);
        self.requests += part.requests;
        self.refitted += part.refitted;
        part.skipped
            .into_iter()
            .for_each(|(why, count)| *self.skipped.entry(why).or_default() += count);
        self.error = self.error.take().or(part.error);
        self.note = self.note.take().or(part.note);
        self.samples.extend(part.samples);
        self.samples.sort();
        self.samples.truncate(MAX_SAMPLES);
        self.span =
            self.span.into_iter().chain(part.span).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        self.anonymous |= part.anonymous;
        self.local_times |= part.local_times;
        self.is_misfit |= part.is_misfit;
        self.is_corrupt |= part.is_corrupt;
        self.is_cut_short |= part.is_cut_short;
        part.targets.into_iter().for_each(|hash| self.add_target(hash));
        self.digest.merge(&part.digest);
        self.plain_from = self.plain_from.or(part.plain_from);
        self.position = self.position.take().or(part.position);
    }
}
