//! The lists that users bring: sitemaps, robots.txt, lists of URLs, and crawlers' addresses.

pub mod crawlers;
mod list;
pub mod records;
mod robots;
mod sitemap;

pub use list::{Listed, MAX_URLS, read_lists};
pub use records::with_scheme;
pub use robots::{Robots, rule_matches, sitemaps_in};
pub use sitemap::{parse_sitemap, read_sitemaps};
