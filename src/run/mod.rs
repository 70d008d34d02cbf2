//! One run of any command: its `Settings`, and the `Session` that reads and judges its inputs.

pub mod config;
mod follow;
mod load;
mod nightly;
mod public;
mod scan;
mod session;
mod settings;
#[cfg(test)]
mod tests;
mod warnings;

pub use follow::Follower;
pub use public::{AnalyzeOptions, analyze};
pub use scan::Scanned;
pub use session::Session;
pub use settings::{Need, Settings};
pub use warnings::{losses, no_requests};
