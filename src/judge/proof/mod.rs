//! What the tally shows of each site and each page. Nothing here judges.

pub mod addresses;
pub mod builds;
pub mod catch_all;
pub mod census;
pub mod crawled;
pub mod dead;
pub mod demand;
pub mod destination;
pub mod enough;
pub mod fate;
pub mod form;
pub mod history;
pub mod known;
pub mod links;
pub mod live;
pub mod names;
mod options;
pub mod page;
mod pages;
mod period;
pub mod pictures;
pub mod posts;
mod scanners;
mod scope;
pub mod series;
pub mod shown;
pub mod sitemap;
pub mod sites;
pub mod sizes;
pub mod standing;

pub use options::Options;
pub use scanners::Scanners;
pub use scope::Scope;
pub use sitemap::Sitemap;
