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

// The modules serve the binary too, so without it some of their items have no user.
#![cfg_attr(not(feature = "internals"), allow(dead_code, unused_imports))]

mod error;
mod normalize;
#[cfg(test)]
mod seeded;
mod simd;
mod slug;

#[cfg(feature = "analyzer")]
mod agent;
#[cfg(feature = "analyzer")]
mod analysis;
#[cfg(feature = "analyzer")]
mod ask;
#[cfg(feature = "analyzer")]
mod config;
#[cfg(feature = "analyzer")]
mod crawl;
#[cfg(feature = "analyzer")]
mod format;
#[cfg(feature = "analyzer")]
mod inspect;
#[cfg(feature = "analyzer")]
mod judge;
#[cfg(feature = "analyzer")]
mod mask;
#[cfg(feature = "analyzer")]
mod memory;
#[cfg(feature = "analyzer")]
mod model;
#[cfg(feature = "analyzer")]
mod redirects;
#[cfg(feature = "analyzer")]
mod replace;
#[cfg(feature = "analyzer")]
mod report;
#[cfg(feature = "analyzer")]
mod rules;
#[cfg(feature = "analyzer")]
mod safe;
#[cfg(feature = "analyzer")]
mod scan;
#[cfg(feature = "analyzer")]
mod site;
#[cfg(feature = "analyzer")]
mod source;
#[cfg(feature = "analyzer")]
mod state;
#[cfg(feature = "analyzer")]
mod tally;
#[cfg(feature = "analyzer")]
mod watch;
#[cfg(feature = "analyzer")]
mod words;

#[cfg(feature = "analyzer")]
pub use analysis::{AnalyzeOptions, analyze};
pub use error::{Error, ErrorKind};
pub use normalize::{
    Canonical, Case, Difference, Normalizer, PathRule, Policy, TrailingSlash, Www,
};
#[cfg(feature = "analyzer")]
pub use report::Report;
pub use slug::{Check, Language, Lint, LintOptions, SlugOptions, lint, slugify};

/// For the binary, the benches and the fuzz targets. Anything here may change in any release.
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals {
    macro_rules! expose {
        ($($module:ident)*) => { $(pub mod $module { pub use crate::$module::*; })* };
    }
    expose!(agent analysis ask config crawl error format inspect judge mask memory model normalize redirects replace report rules safe scan site source state tally watch words);
}
