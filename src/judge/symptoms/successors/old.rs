//! A page to find a successor for, whether the logs or a list knew it.

use super::guess::Guess;
use crate::judge::proof::dead::{Dead, Past};
use crate::judge::proof::history::{Span, State};
use crate::model::Seconds;
use crate::url::normalize::Rules;

#[derive(Debug, Clone, Default)]
pub struct Old<'a> {
    pub site: usize,
    pub key: &'a str,
    pub path: &'a str,
    /// Empty unless a list gave it.
    pub title: &'a str,
    /// It was seen live, or is listed. Otherwise it has only been asked for.
    pub was_page: bool,
    /// Search engines send visitors to it, so it was a page once.
    pub has_landings: bool,
    /// While it was live, if the logs saw it die.
    pub live: Option<Span>,
    pub size: Option<u32>,
    pub died: Seconds,
    pub hits_since: u64,
    /// It is live again, and needs no successor.
    pub is_back: bool,
    /// Where the server sends its visitors. Then there is nothing to guess.
    pub redirected_to: Option<Guess>,
}

impl<'a> Old<'a> {
    pub fn of(dead: &'a Dead, rules: &Rules) -> Old<'a> {
        let redirected_to = dead.location.as_ref().and_then(|to| {
            let key = rules.key(&to.url).0.into_owned();
            let how = if to.is_inferred {
                "browsers go on to it after the redirect"
            } else {
                "the server redirects to it"
            };
            // Some sites send all that they lack to the home page.
            (key != "/" && key != dead.key).then(|| Guess::plain(key, to.url.clone(), how, true))
        });
        Old {
            site: dead.site,
            key: &dead.key,
            path: &dead.path,
            title: "",
            was_page: !matches!(dead.past, Past::NeverLive),
            has_landings: dead.demand.landings > 0,
            live: dead.live,
            size: dead.size,
            died: dead.died,
            hits_since: dead.hits_since,
            is_back: dead.state() == Some(State::Recovered),
            redirected_to,
        }
    }
}
