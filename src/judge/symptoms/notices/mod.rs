//! Symptoms that are reported with one line for each cause: links, redirects, and the sitemap's faults.

pub mod addresses;
mod fault;
pub mod forms;
mod notice;
pub mod redirects;
pub mod secrets;
pub mod sitemap;
mod unserved;

pub use fault::{NoticeKind, Topic};
pub use notice::{Extent, Item, Notice, Trap, gather};
