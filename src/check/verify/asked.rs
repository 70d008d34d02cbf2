//! The trace of an old URL, as the site itself answers.

use serde::Serialize;
use url::Url;

use super::trace::{Expected, Outcome, Trace};
use crate::check::ask::{Author, LiveSite, Unreached, Visit};
use crate::model::Answer;
use crate::url::normalize::Address;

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
pub struct Errand<'a> {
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

impl Errand<'_> {
    pub fn try_on(&self, site: &LiveSite) -> Result<Found, Unreached> {
        let (Errand { old, new, status, author }, rules) = (*self, site.options.rules);
        let is_moved = match (&*old.host, &*new.host) {
            (_, "") => false,
            ("", new) => !site.has_host(new),
            (old, new) => rules.site(old) != rules.site(new),
        };
        let visit = match is_moved {
            true => site.visit_moved(&old.host, &old.target, author)?,
            false => site.visit(&old.target, author)?,
        };
        let host = if site.has_host(&new.host) { String::new() } else { new.host.clone() };
        let plan = Expected { old: &old.target, new: Address { host, ..new.clone() }, status };
        let (outcome, mut detail) = plan.judge(&self.trace(&visit, is_moved, site)?, rules);
        if outcome == Outcome::Ok && visit.hops.len() > 1 {
            return Ok(self.with_remarks(&visit, is_moved, site));
        }
        let away = visit.leaves_to.as_ref().map(|url| Address::parse(url.as_str().as_bytes()));
        let may_be_own =
            |it: Address| !site.has_host(&it.host) && plan.is_target(&it.target, rules);
        if outcome == Outcome::WrongTarget
            && plan.new.host.is_empty()
            && away.is_some_and(may_be_own)
        {
            detail += "; if that host is this site, name it with --host";
        }
        Ok(Found { outcome, detail, remarks: Vec::new() })
    }

    fn trace(&self, visit: &Visit, is_moved: bool, site: &LiveSite) -> Result<Trace, Unreached> {
        let start = Trace { status: visit.status(), route: visit.urls(), ..Trace::default() };
        if start.route.is_empty() {
            return Ok(start);
        }
        let is_gone = |(status, _)| Answer::of(status) == Answer::Gone;
        Ok(Trace {
            redirects: start.route.len(),
            end: Some(site.end_of(visit)?),
            ends_at_login: site.ends_at_login(visit),
            ends_astray: site.ends_astray(visit),
            fails_with_tags: self.with_tag(is_moved, site).is_some_and(is_gone),
            ..start
        })
    }

    fn with_remarks(&self, visit: &Visit, is_moved: bool, site: &LiveSite) -> Found {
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
    fn with_tag(&self, is_moved: bool, site: &LiveSite) -> Option<(u16, Option<Url>)> {
        if self.old.target.contains('?') || self.new.target.contains('?') {
            return None;
        }
        let host = Some(&*self.old.host).filter(|host| is_moved && !host.is_empty());
        site.first_hop(host, &format!("{}?{TAG}", self.old.target)).ok()
    }

    fn loss_of_query(&self, is_moved: bool, site: &LiveSite) -> Option<&'static str> {
        match self.with_tag(is_moved, site)?.1 {
            Some(url) if url.query().is_some_and(|query| query.contains(TAG)) => None,
            Some(_) => Some("the redirect loses the query, and with it a campaign's tags"),
            None => Some("with a query, such as a campaign's tags, it does not redirect"),
        }
    }
}
