//! Redirect rules in each server's own syntax. A server's module prints a rule, reads it back, and
//! declares what it cannot express; `rules` decides all else.

mod apache;
mod caddy;
mod file;
mod from_table;
#[cfg(test)]
mod harmless;
mod hosted;
mod iis;
mod nginx;
mod pieces;
mod plan;
mod syntax;
pub mod tables;
#[cfg(test)]
mod tests;
mod wordpress;
mod write;

pub use pieces::RulePieces;
pub use plan::Plan;
pub use write::{Output, beside, write};

use syntax::Syntax;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Server {
    Nginx,
    Apache,
    Htaccess,
    Caddy,
    Iis,
    Netlify,
    Cloudflare,
    Wordpress,
    Csv,
}

/// Each with its name for people, and the name of its file.
pub const SERVERS: [(Server, &str, &str); 9] = [
    (Server::Nginx, "nginx", "redirects.conf"),
    (Server::Apache, "Apache", "redirects.conf"),
    (Server::Htaccess, "Apache .htaccess", "htaccess.txt"),
    (Server::Caddy, "Caddy", "redirects.caddy"),
    (Server::Iis, "IIS", "rewrite.xml"),
    (Server::Netlify, "Netlify", "_redirects"),
    (Server::Cloudflare, "Cloudflare Pages", "_redirects"),
    (Server::Wordpress, "WordPress Redirection plugin", "redirection.csv"),
    (Server::Csv, "Table (CSV)", "redirects.csv"),
];

impl Server {
    fn syntax(self) -> &'static Syntax {
        match self {
            Server::Nginx => &nginx::SYNTAX,
            Server::Apache => &apache::VIRTUAL_HOST,
            Server::Htaccess => &apache::HTACCESS,
            Server::Caddy => &caddy::SYNTAX,
            Server::Iis => &iis::SYNTAX,
            Server::Netlify => &hosted::NETLIFY,
            Server::Cloudflare => &hosted::CLOUDFLARE,
            Server::Wordpress => &wordpress::SYNTAX,
            Server::Csv => &tables::SYNTAX,
        }
    }
}
