//! From evidence to findings, a folder for each kind. Pages come as a stream, a partition at a
//! time, so the tally need not fit in memory.

mod amend;
mod checks;
mod dead;
mod find;
mod gather;
mod hosts;
mod id;
mod limits;
mod list;
mod notices;
mod outages;
mod patterns;
mod room;
mod spikes;
mod successors;
mod twins;
mod variants;
mod waste;

pub use checks::{Check, Checks, Purpose, Said};
pub use dead::{Broken, DeadPage, Missing, Move, Successor};
pub use find::find;
pub use id::id;
pub use list::{SiteSize, Symptoms};
pub use notices::{Item, Notice, NoticeKind, Topic};
pub use outages::Outage;
pub use patterns::hold_pattern;
pub use spikes::{Probes, Spike, SpikeCause};
pub use successors::{Confidence, Guess, Old, find as find_successors, is_stop_word, split_ending};
pub use twins::{Twin, TwinKind};
pub use variants::{Cause, Form, Variant, Verdict};
pub use waste::find as find_waste;
