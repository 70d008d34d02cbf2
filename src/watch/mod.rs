//! What has just broken. The report's findings are made from a short memory of each page, whenever
//! new failures may be worth an alert. All of it goes by the logs' own clock.

mod arrivals;
mod browsers;
mod incident;
mod lockout;
mod page;
mod pulse;
mod recent;
mod watcher;
mod witnessed;

pub use incident::{Alert, Event, Incidents};
pub use page::Trouble;
pub use recent::MEMORY_SPAN;
pub use watcher::Watcher;
