//! Finds duplicate URLs and broken slugs in web server access logs.
//!
//! The library has three parts:
//!
//! - [`Normalizer`] maps every form of a URL to one canonical form, as a [`Policy`] says.
//! - [`slugify`] makes a slug from a title, and [`lint`] audits a URL.
//! - `analyze` reads logs and makes a report. It needs the feature `analyzer`, which is on by
//!   default; a web application that wants only the first two can turn default features off.
//!   The feature `serde` alone lets a [`Policy`] be read from a config file.
//!
//! ```
//! use slugwatch::{Normalizer, SlugOptions, slugify};
//!
//! let normalizer = Normalizer::default();
//! assert_eq!(normalizer.normalize("/Books/Dune/?utm_source=x").as_str(), "/books/dune");
//! assert_eq!(slugify("Şeker Portakalı", &SlugOptions::default())?, "seker-portakali");
//! # Ok::<(), slugwatch::Error>(())
//! ```
//!
//! It never prints, exits, reads the clock or opens a network connection.

// Without the command line, some items have no user.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod error;
#[cfg(test)]
mod seeded;
mod simd;
mod url;

pub use error::{Error, ErrorKind};
pub use url::normalize::{
    Canonical, Case, Difference, Normalizer, PathRule, Policy, TrailingSlash, Www,
};
pub use url::slug::{Check, Language, Lint, LintOptions, SlugOptions, lint, slugify};

#[cfg(feature = "analyzer")]
mod check;
#[cfg(feature = "analyzer")]
mod crawl;
#[cfg(feature = "analyzer")]
mod judge;
#[cfg(feature = "analyzer")]
mod lists;
#[cfg(feature = "analyzer")]
mod memory;
#[cfg(feature = "analyzer")]
mod model;
#[cfg(feature = "analyzer")]
mod read;
#[cfg(feature = "analyzer")]
mod redirects;
#[cfg(feature = "analyzer")]
mod replace;
#[cfg(feature = "analyzer")]
mod report;
#[cfg(feature = "analyzer")]
mod run;
#[cfg(feature = "analyzer")]
mod safe;
#[cfg(feature = "analyzer")]
mod sql;
#[cfg(feature = "analyzer")]
mod store;
#[cfg(feature = "analyzer")]
mod watch;
#[cfg(feature = "analyzer")]
mod words;

#[cfg(feature = "analyzer")]
pub use report::Report;
#[cfg(feature = "analyzer")]
pub use run::{AnalyzeOptions, analyze};

#[cfg(feature = "cli")]
mod cli;
/// The whole program, for `main.rs`. It is no part of the library's interface.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::main;

#[cfg(any(fuzzing, test))]
#[doc(hidden)]
pub mod fuzzing;
#[cfg(test)]
#[path = "../tests/suite/support/mod.rs"]
#[expect(dead_code, reason = "the tests in tests/suite use the rest")]
mod support;
