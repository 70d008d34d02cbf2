//! What the site itself says. The library opens no connection: the command line lends a [`Server`].

mod content;
mod end;
mod list;
mod manners;
mod server;
mod site;
mod sitemaps;
mod table;

pub use end::{End, Fate};
pub use list::check_list;
pub use manners::Author;
pub use server::{Response, Server, TlsFault, Unreached};
pub use site::{LiveSite, Origin, Visit};
pub use table::{add_titles, check_map, check_rules, reconcile};
