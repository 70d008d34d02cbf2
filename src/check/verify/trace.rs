//! The way that an old URL takes, and the one judgement of it. The logs and the site each give a trace.

use serde::Serialize;

use crate::check::ask::End;
use crate::model::{Answer, name_of};
use crate::redirects::rules::GONE;
use crate::url::normalize::parts::path_of;
use crate::url::normalize::{Address, Rules};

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

    /// Whether its visitors get a 404, a loop or a dead target in place of a page.
    pub fn loses_visits(self) -> bool {
        self <= Outcome::TargetDead
    }

    pub fn is_failure(self) -> bool {
        self <= Outcome::NotRedirected
    }
}

pub type Judgement = (Outcome, String);

#[derive(Debug, Default)]
pub struct Trace {
    /// What the old URL answers.
    pub status: u16,
    /// The URLs that it leads to, in order. Only one on another site has a host.
    pub route: Vec<String>,
    /// One more than `route` has, if the last of its URLs redirects to nobody knows where.
    pub redirects: usize,
    /// `None` if nobody has asked for the last URL.
    pub end: Option<End>,
    pub ends_at_login: bool,
    /// It ends at the home page or a login, and did not start there.
    pub ends_astray: bool,
    /// Nothing shows where it redirects to, so `route` is the map's word.
    pub is_assumed: bool,
    /// It answers 404 to visitors who come with a campaign's tags.
    pub fails_with_tags: bool,
}

/// What the map says of an old URL.
pub struct Expected<'a> {
    pub old: &'a str,
    /// It has a host only if it is on another site.
    pub new: Address,
    pub status: u16,
}

impl Expected<'_> {
    pub fn judge(&self, trace: &Trace, rules: &Rules) -> Judgement {
        let status = trace.status;
        let (outcome, detail) = match Answer::of(status) {
            _ if self.status == GONE && status == GONE => (Outcome::Ok, ""),
            _ if trace.fails_with_tags && self.status != GONE && trace.route.is_empty() => {
                FAILS_WITH_TAGS
            }
            Answer::Live => (Outcome::NotRedirected, "the old URL still answers 200"),
            Answer::Gone if self.status == GONE => {
                (Outcome::Unconfirmed, "it is gone, but does not answer 410")
            }
            Answer::Gone => return (Outcome::NotFound, format!("the old URL answers {status}")),
            Answer::Forbidden | Answer::Other => {
                return (Outcome::NotRedirected, format!("the old URL answers {status}"));
            }
            _ if trace.end == Some(End::Loop) => {
                (Outcome::Loop, "the server's redirects lead round in a circle")
            }
            _ if self.status == GONE => {
                (Outcome::WrongTarget, "it should answer 410, and redirects")
            }
            _ if trace.route.is_empty() => {
                return (Outcome::NotRedirected, format!("it answers {status}, with no Location"));
            }
            _ => return self.judge_redirect(trace, rules),
        };
        (outcome, detail.to_owned())
    }

    fn judge_redirect(&self, trace: &Trace, rules: &Rules) -> Judgement {
        let route = format!("it goes -> {}", trace.route.join(" -> "));
        let is_new_url = |url: &String| {
            let Address { host, target, .. } = Address::parse(url.as_bytes());
            host == self.new.host && self.is_target(&target, rules)
        };
        if !trace.route.iter().any(is_new_url) {
            return (Outcome::WrongTarget, route);
        }
        let (is_chain, goes_on) =
            (trace.redirects > 1, !trace.route.last().is_some_and(is_new_url));
        let is_temporary = |status| Answer::of(status) == Answer::Temporary;
        let is_to_home = rules.spelling(&self.new.target) == "/" && rules.key(self.old).0 != "/";
        let (outcome, detail) = match trace.end {
            Some(End::Dead(status)) => {
                return (Outcome::TargetDead, format!("the new URL answers {status}"));
            }
            Some(End::Soft404) => (
                Outcome::TargetDead,
                "the new URL is a soft 404: it answers 200, with an error page or as a made-up URL does",
            ),
            _ if trace.fails_with_tags => FAILS_WITH_TAGS,
            _ if is_chain && trace.ends_at_login => {
                (Outcome::Unconfirmed, "it redirects as planned, to a page behind a login")
            }
            _ if goes_on && trace.ends_astray => {
                return (
                    Outcome::TargetDead,
                    format!("the new URL is sent to the home page: {route}"),
                );
            }
            _ if trace.redirects > trace.route.len() => {
                (Outcome::Chained, "the new URL redirects too")
            }
            _ if is_chain => return (Outcome::Chained, route),
            _ if is_temporary(trace.status) && !is_temporary(self.status) => {
                (Outcome::Temporary, "the redirect is temporary; answer 301 or 308")
            }
            Some(End::OtherSite | End::Loop) => {
                (Outcome::Unconfirmed, "it redirects as planned, to a host that is not asked")
            }
            _ if is_to_home => {
                (Outcome::ToHome, "search engines take a redirect to the home page for a 404")
            }
            None => (Outcome::Unconfirmed, "it redirects, but nobody has asked for the new URL"),
            Some(End::Unclear) => (
                Outcome::Unconfirmed,
                "it redirects as planned, but a made-up URL looks too much like the new one to tell",
            ),
            Some(End::Page) if trace.is_assumed => {
                (Outcome::Unconfirmed, "it redirects, but nothing shows where to")
            }
            Some(End::Page) => (Outcome::Ok, ""),
        };
        (outcome, detail.to_owned())
    }

    /// A redirect may pass a query on.
    pub fn is_target(&self, target: &str, rules: &Rules) -> bool {
        rules.are_one(target, &self.new.target)
            || path_of(target) == rules.spelling(&self.new.target)
    }
}

const FAILS_WITH_TAGS: (Outcome, &str) =
    (Outcome::NotFound, "it redirects as it is, but answers 404 with a query such as ?utm_source=");
