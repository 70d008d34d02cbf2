//! What single URLs do, by the logs or by asking the site.

pub mod ask;
#[cfg(feature = "cli")]
pub mod http;
pub mod inspect;
mod spelling;
pub mod verify;
