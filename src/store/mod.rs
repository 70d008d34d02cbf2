//! Where requests are kept. The `scan` fills a `tally` of rows, and a `state` keeps those between runs.

pub mod scan;
pub mod state;
pub mod tally;
