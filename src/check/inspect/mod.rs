//! Questions about single URLs, answered from the evidence and the findings.

mod explain;
mod inventory;
mod plan;
mod progress;
mod requests;

pub use explain::{Count, CrawlerVisits, Day, Explanation, FormEvidence, explain};
pub use inventory::{are_live, live_pages};
pub use plan::{check_table, sent_to_no_page};
pub use progress::{Progress, progress};
pub use requests::Request;
