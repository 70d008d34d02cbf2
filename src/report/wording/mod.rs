//! The sentences that every format shares.

mod advice;
pub mod crawl;
pub mod fixes;
mod notices;
pub mod verify;

pub use notices::{advice, heading, spike_cause, summary};
