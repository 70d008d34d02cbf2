//! Pages that answer 404: those that broke, and those that were never seen live.

mod candidates;
mod judge;
mod missing;
mod moves;
mod page;
mod queries;

pub use candidates::Candidates;
pub use judge::judge;
pub use moves::{Move, moves};
pub use page::{Broken, DeadPage, Missing, Successor};
