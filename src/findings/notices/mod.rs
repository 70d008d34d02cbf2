//! Findings that are reported one line a cause: links, redirects, the sitemap's faults, and crawl
//! waste.

pub mod addresses;
mod fault;
pub mod forms;
mod notice;
pub mod redirects;
pub mod sitemap;
mod traps;
mod waste;

pub use fault::{Fault, NoticeKind, Topic};
pub use notice::{Item, Notice, gather};
pub use traps::is_trap;
pub use waste::{Trap, Waste};
