//! The one model of redirect rules, wherever they come from and whichever server gets them.
//!
//! A `RuleSet` says what any request would get. `arrange` uses that to decide order, loops, chains
//! and exceptions, and nothing else decides them.

mod arrange;
mod hold;
mod loops;
mod pattern;
pub mod regex;
mod rule;
mod set;
mod source;
#[cfg(test)]
mod tests;

pub use arrange::arrange;
pub use hold::Hold;
pub use loops::in_loops;
pub use pattern::{Part, Pattern};
pub use rule::{GONE, Origin, PERMANENT, Rule};
pub use set::{Matching, Reply, RuleSet};
pub use source::{Rank, Source, is_handler, leaves_site};
