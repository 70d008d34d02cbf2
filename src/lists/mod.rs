//! The lists that users bring: sitemaps, robots.txt, lists of URLs, and crawlers' addresses.

pub mod crawlers;
mod list;
pub mod records;
mod robots;
mod sitemap;

pub use list::{Listed, read_lists};
pub use records::with_scheme;
pub use robots::{Robots, rule_matches};
pub use sitemap::read_sitemaps;
