//! From a tally to what should be done.

pub mod advice;
pub mod proof;
pub mod symptoms;
