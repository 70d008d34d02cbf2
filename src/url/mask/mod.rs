//! Hides secrets: the certain ones before a URL is stored, and the likely ones where it is shown.

mod codes;
mod shown;
mod stored;

pub use shown::{sample, secrets, shortened};
pub use stored::{is_masked, without_secrets};
