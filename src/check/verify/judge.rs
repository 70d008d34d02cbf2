//! What has become of one old URL.

use serde::Serialize;

use super::launch::Switch;
use super::logs::{Logs, Seen};
use crate::judge::proof::enough::MAX_HOPS;
use crate::judge::proof::sites::Site;
use crate::model::{Answer, DAY, Seconds, name_of};
use crate::url::normalize::Address;
use crate::url::normalize::parts::path_of;

/// The failures come first, and then what is worth a look.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Loop,
    NotFound,
    TargetDead,
    WrongTarget,
    Chained,
    Temporary,
    NotRedirected,
    ToHome,
    WasLive,
    NotRequested,
    Unconfirmed,
    Ok,
    Skipped,
}

impl Outcome {
    pub fn in_words(self) -> String {
        name_of(self).replace('-', " ")
    }

    /// Whether its visitors get an error in place of a page.
    pub fn loses_visits(self) -> bool {
        self <= Outcome::TargetDead
    }

    pub fn is_failure(self) -> bool {
        self <= Outcome::NotRedirected
    }
}

pub const FAILS_WITH_TAGS: &str =
    "it redirects as it is, but answers 404 with a query such as ?utm_source=";

pub type Verdict = (Outcome, String);

/// An old URL that the logs have, and what the map says of it.
pub struct Trial<'a> {
    pub old: &'a Address,
    pub new: Address,
    pub status: Option<u16>,
    pub site: &'a Site,
    pub seen: &'a Seen,
    /// When the rules went live.
    pub since: Seconds,
    pub logs: &'a Logs<'a>,
}

impl Trial<'_> {
    pub fn verdict(&self) -> Verdict {
        let Some(history) = self.seen.history(self.since) else {
            return (Outcome::NotRequested, "nobody has asked since the rules went live".into());
        };
        let (outcome, detail) = match self.status {
            Some(410) => self.of_retired(history.now),
            _ if self.seen.fails_with_tags() => (Outcome::NotFound, FAILS_WITH_TAGS),
            _ => match self.of_answer(history.now, history.hits(Answer::Moved) > 0) {
                Some(verdict) => verdict,
                None => return self.of_redirect(),
            },
        };
        (outcome, detail.to_owned())
    }

    fn of_retired(&self, now: Answer) -> (Outcome, &'static str) {
        let last = self.seen.cells.iter().max_by_key(|cell| cell.last);
        match now {
            _ if last.is_some_and(|cell| cell.status == 410) => (Outcome::Ok, ""),
            Answer::Live => (Outcome::NotRedirected, "the old URL still answers 200"),
            _ if now.is_redirect() => (Outcome::WrongTarget, "it should answer 410, and redirects"),
            _ => (Outcome::Unconfirmed, "it is gone, but does not answer 410"),
        }
    }

    /// `None` if it redirects as it should.
    fn of_answer(&self, now: Answer, has_redirected: bool) -> Option<(Outcome, &'static str)> {
        Some(match now {
            Answer::Gone if has_redirected => {
                (Outcome::NotFound, "the old URL redirected, and is back to 404")
            }
            Answer::Gone => (Outcome::NotFound, "the old URL answers 404"),
            Answer::Live => (Outcome::NotRedirected, "the old URL still answers 200"),
            Answer::Forbidden | Answer::Other => {
                (Outcome::NotRedirected, "the old URL answers with an error")
            }
            Answer::Temporary if self.status.map(Answer::of) != Some(now) => {
                (Outcome::Temporary, "the redirect is temporary; answer 301 or 308")
            }
            Answer::Temporary | Answer::Moved => return None,
        })
    }

    fn of_redirect(&self) -> Verdict {
        let Trial { old, new, site, seen, since, logs, .. } = self;
        let step = |address: &Address| {
            logs.get(site, address)?.location(*since).map(|url| Address::parse(url.as_bytes()))
        };
        let hops = std::iter::successors(step(old), step).take(MAX_HOPS);
        let hops = Vec::from_iter(hops.map(|hop| logs.spelling(&hop.target)));
        let (from, to) = (logs.spelling(&old.target), logs.spelling(&new.target));
        let is_target = |url: &str| url == to || path_of(url) == to;
        let route = || format!("it goes -> {}", hops.join(" -> "));
        // A hop to the same path changes a host or a scheme that the log may not have.
        let steps = hops.iter().zip([&from].into_iter().chain(&hops));
        let moves = steps.filter(|(next, previous)| next != previous).count();
        if moves == MAX_HOPS || moves > 1 && hops.contains(&from) {
            return (Outcome::Loop, "the server's redirects lead round in a circle".into());
        } else if moves > 0 && !hops.iter().any(|hop| is_target(hop)) {
            return (Outcome::WrongTarget, route());
        } else if moves > 1 {
            return (Outcome::Chained, route());
        }
        // One browser cannot show where a redirect goes, but it can bear the map out.
        let is_shown = hops.iter().any(|hop| is_target(hop)) || seen.votes(*since).any(is_target);
        let answer = self.target().and_then(|target| target.history(*since));
        let (outcome, detail) = match answer.map(|it| it.answer()) {
            Some(Answer::Gone) => (Outcome::TargetDead, "the new URL answers 404"),
            Some(answer) if answer.is_redirect() && from != to => {
                (Outcome::Chained, "the new URL redirects too")
            }
            Some(Answer::Forbidden | Answer::Other) => {
                (Outcome::TargetDead, "the new URL answers with an error")
            }
            _ if to == "/" && !self.is_same_page() => {
                (Outcome::ToHome, "search engines take a redirect to the home page for a 404")
            }
            Some(Answer::Live) if is_shown => (Outcome::Ok, ""),
            Some(Answer::Live) => {
                (Outcome::Unconfirmed, "it redirects, but nothing shows where to")
            }
            _ => (Outcome::Unconfirmed, "it redirects, but nobody has asked for the new URL"),
        };
        (outcome, detail.to_owned())
    }

    fn target(&self) -> Option<&Seen> {
        match self.new.host.is_empty() || self.new.host == self.old.host {
            true => self.logs.get(self.site, &self.new),
            false => self.logs.find(&self.new).map(|(_, seen)| seen),
        }
    }

    fn is_same_page(&self) -> bool {
        let rules = self.logs.scope.options.rules;
        rules.key(&self.old.target).0 == rules.key(&self.new.target).0
    }

    /// Whether it was a page of its own, beside its target, until its rule took it away.
    pub fn was_live_beside(&self) -> bool {
        let live = self.target().and_then(|it| it.history(Seconds::MIN)?.span(Answer::Live));
        let both = Switch::of(self.seen).zip(live);
        both.is_some_and(|(old, new)| old.was_live && new.first < old.before - DAY)
            && !self.is_same_page()
    }
}
