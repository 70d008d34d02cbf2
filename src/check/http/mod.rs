//! The only code that opens a connection.

mod client;
mod pace;
mod server;

pub use client::{Connection, cause, certificates_in, system_certificates};
pub use pace::Limits;
pub use server::{Remote, retry_after};
