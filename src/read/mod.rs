//! From files to requests. `source` gives chunks of whole lines, and `format` parses those.

pub mod format;
mod roles;
pub mod source;
