//! The tests that run the program, as one binary. `cargo test NAME` runs some of them.

mod accuracy;
mod against_list;
mod against_map;
mod archives;
mod cases;
mod commands;
mod crawl;
mod defaults;
mod docs;
mod exact;
mod exports;
mod gate;
mod history;
mod hosts;
mod html;
mod input;
mod launch;
mod layers;
mod library;
mod migration;
mod news;
mod program;
mod recount;
mod released_rules;
mod servers;
mod sites;
mod sql;
mod state;
mod strangers;
#[expect(dead_code, reason = "the library's own tests use the rest")]
mod support;
mod trust;
mod watch;
