//! From a tally to what should be done, in five steps. Each module imports only those before it.
//!
//! 1. `proof`: who is a visitor or a search crawler, and what each page has answered to them.
//! 2. `symptoms`: the pages that are not served as they should be. Each becomes a `Finding`.
//! 3. `causes`: the findings that share a cause become a `Fix`...
//! 4. `worth`: ...if they pass the one test of worth.
//! 5. `advice`: the fixes in order, and the rules for them, each of which passes the `gate`.

pub mod advice;
mod causes;
mod finding;
mod findings;
mod fix;
mod gate;
pub mod proof;
pub mod symptoms;
mod worth;
