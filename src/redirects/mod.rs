//! Redirect rules: their model, the tables that people keep them in, and each server's syntax.

pub mod rules;
pub mod servers;
pub mod table;
