//! What the site itself does with the old URLs of a map.

use serde::Serialize;
use url::Url;

use super::judge::{FAILS_WITH_TAGS, Outcome};
use crate::check::ask::{Author, Site, Target, Unreached, Visit};
use crate::model::Answer;
use crate::redirects::rules::GONE;
use crate::url::normalize::Address;
use crate::url::normalize::parts::path_of;

/// Added to an old URL, to see whether its redirect keeps a query.
const TAG: &str = "utm_source=slugwatch";

/// What is wrong with a redirect that works.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Remark {
    Noindex,
    OtherCanonical,
    LosesQuery,
}

/// An old URL, and what the map says of it.
#[derive(Clone, Copy)]
pub struct Plan<'a> {
    pub old: &'a Address,
    pub new: &'a Address,
    pub status: u16,
    pub author: Author,
}

#[derive(Debug, Clone)]
pub struct Found {
    pub outcome: Outcome,
    pub detail: String,
    pub remarks: Vec<Remark>,
}

fn found(outcome: Outcome, detail: impl Into<String>) -> Result<Found, Unreached> {
    Ok(Found { outcome, detail: detail.into(), remarks: Vec::new() })
}

impl Plan<'_> {
    pub fn try_on(&self, site: &Site) -> Result<Found, Unreached> {
        let (Plan { old, new, author, .. }, rules) = (*self, site.options.rules);
        let is_moved = match (&*old.host, &*new.host) {
            (_, "") => false,
            ("", new) => !site.has_host(new),
            (old, new) => rules.site(old) != rules.site(new),
        };
        let visit = match is_moved {
            true => site.visit_moved(&old.host, &old.target, author)?,
            false => site.visit(&old.target, author)?,
        };
        let status = visit.status();
        match Answer::of(status) {
            _ if self.status == GONE && status == GONE => found(Outcome::Ok, ""),
            Answer::Live => found(Outcome::NotRedirected, "the old URL still answers 200"),
            Answer::Gone if self.status == GONE => {
                found(Outcome::Unconfirmed, "it is gone, but does not answer 410")
            }
            Answer::Gone => found(Outcome::NotFound, format!("the old URL answers {status}")),
            Answer::Forbidden | Answer::Other => {
                found(Outcome::NotRedirected, format!("the old URL answers {status}"))
            }
            _ if visit.loops => {
                found(Outcome::Loop, "the server's redirects lead round in a circle")
            }
            _ if visit.route().is_empty() => {
                found(Outcome::NotRedirected, format!("it answers {status}, with no Location"))
            }
            _ if self.status == GONE => found(
                Outcome::WrongTarget,
                format!("it should answer 410, and goes {}", visit.route()),
            ),
            _ => self.of_redirect(&visit, is_moved, site),
        }
    }

    fn of_redirect(&self, visit: &Visit, is_moved: bool, site: &Site) -> Result<Found, Unreached> {
        let to = site.spelling(&self.new.target);
        let is_target = |url: &str| site.are_one(url, &to) || path_of(url) == to;
        let is_on_site = self.new.host.is_empty() || site.has_host(&self.new.host);
        let away = visit.leaves_to.as_ref().map(|url| Address::parse(url.as_str().as_bytes()));
        let away = away.filter(|away| is_target(&away.target));
        let arrives = match is_on_site {
            true => visit.hops[1..].iter().any(|hop| is_target(&hop.target)),
            false => away.as_ref().is_some_and(|away| away.host == self.new.host),
        };
        let route = format!("it goes {}", visit.route());
        if !arrives {
            let hint = away.filter(|away| is_on_site && !site.has_host(&away.host));
            let hint = hint.map(|_| "; if that host is this site, name it with --host");
            return found(Outcome::WrongTarget, route + hint.unwrap_or_default());
        }
        let redirects = visit.hops.iter().filter(|hop| hop.answer().is_redirect()).count();
        let is_temporary = visit.hops[0].answer() == Answer::Temporary;
        let rules = site.options.rules;
        match site.end_of(visit)? {
            Target::Dead(status) => {
                found(Outcome::TargetDead, format!("the new URL answers {status}"))
            }
            Target::Soft404 => found(
                Outcome::TargetDead,
                "the new URL is a soft 404: it answers 200, with an error page or as a made-up URL does",
            ),
            _ if self
                .with_tag(is_moved, site)
                .is_some_and(|it| Answer::of(it.0) == Answer::Gone) =>
            {
                found(Outcome::NotFound, FAILS_WITH_TAGS)
            }
            _ if redirects > 1 && site.ends_at_login(visit) => {
                found(Outcome::Unconfirmed, "it redirects as planned, to a page behind a login")
            }
            _ if redirects > 1 && site.ends_astray(visit) && !is_target(&visit.end().target) => {
                found(Outcome::TargetDead, format!("the new URL is sent to the home page: {route}"))
            }
            _ if redirects > 1 => found(Outcome::Chained, route),
            _ if is_temporary && Answer::of(self.status) != Answer::Temporary => {
                found(Outcome::Temporary, "the redirect is temporary; answer 301 or 308")
            }
            Target::OtherSite | Target::Loop => {
                found(Outcome::Unconfirmed, "it redirects as planned, to a host that is not asked")
            }
            _ if to == "/" && rules.key(&self.old.target).0 != rules.key(&to).0 => {
                found(Outcome::ToHome, "search engines take a redirect to the home page for a 404")
            }
            Target::Unclear => found(
                Outcome::Unconfirmed,
                "it redirects as planned, but a made-up URL looks too much like the new one to tell",
            ),
            Target::Page => Ok(self.with_remarks(visit, is_moved, site)),
        }
    }

    fn with_remarks(&self, visit: &Visit, is_moved: bool, site: &Site) -> Found {
        let canonical = site.other_canonical(visit.end());
        let remarks = [
            site.is_noindex(visit.end())
                .then(|| (Remark::Noindex, "the new page is noindex".into())),
            canonical.map(|url| {
                (Remark::OtherCanonical, format!("the new page names {url} as its canonical"))
            }),
            self.loss_of_query(is_moved, site)
                .map(|detail| (Remark::LosesQuery, detail.to_owned())),
        ];
        let (remarks, details): (Vec<_>, Vec<String>) = remarks.into_iter().flatten().unzip();
        Found { outcome: Outcome::Ok, detail: details.join("; "), remarks }
    }

    /// The status and the `Location` that the old URL has with a tag. A row with a query of its own
    /// says what becomes of queries.
    fn with_tag(&self, is_moved: bool, site: &Site) -> Option<(u16, Option<Url>)> {
        if self.old.target.contains('?') || self.new.target.contains('?') {
            return None;
        }
        let host = Some(&*self.old.host).filter(|host| is_moved && !host.is_empty());
        site.first_hop(host, &format!("{}?{TAG}", self.old.target)).ok()
    }

    fn loss_of_query(&self, is_moved: bool, site: &Site) -> Option<&'static str> {
        match self.with_tag(is_moved, site)?.1 {
            Some(url) if url.query().is_some_and(|query| query.contains(TAG)) => None,
            Some(_) => Some("the redirect loses the query, and with it a campaign's tags"),
            None => Some("with a query, such as a campaign's tags, it does not redirect"),
        }
    }
}
