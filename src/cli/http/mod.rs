//! The only code that opens a connection.

mod client;
mod pace;
mod server;

pub use client::{Connection, cause};
pub use pace::Limits;
pub use server::{Remote, retry_after};
