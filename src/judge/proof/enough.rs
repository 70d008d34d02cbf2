//! How many it takes to show something. All judgements count in these steps.

use crate::model::{HOUR, Seconds};

/// One client shows nothing: anyone can write a line in a log.
pub const MIN_WITNESSES: u64 = 2;
/// What a scanner could fake, such as a visit from the home page or from Google, takes more.
pub const SEVERAL: u64 = 3;
/// So many clients may all be one stranger, so they decide nothing against others.
pub const HANDFUL: u64 = 5;
/// So many visitors show that a URL is in use, even if nothing says where they come from.
pub const MANY: u64 = 10;
/// It takes this many pages to show a pattern, a section or an event.
pub const MIN_ALIKE: usize = 3;
/// Fewer 5xx answers are a passing hiccup.
pub const MIN_ERRORS: u64 = 10;
/// A deploy takes this long, during which pages go one by one.
pub const DEPLOY: Seconds = HOUR / 4;
/// Googlebot gives up after so many redirects, and browsers after twice as many.
pub const MAX_HOPS: usize = 10;
