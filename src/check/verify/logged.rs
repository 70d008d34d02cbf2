//! The trace of an old URL, as the logs show it.

use super::launch::Switch;
use super::logs::{Logs, Seen};
use super::trace::{Expected, Judgement, Outcome, Trace};
use crate::check::ask::End;
use crate::judge::proof::enough::MAX_HOPS;
use crate::judge::proof::sites::Site;
use crate::model::{Answer, DAY, Seconds};
use crate::url::normalize::Address;

/// An old URL that the logs have, and what the map says of it.
pub struct Trial<'a> {
    pub old: &'a Address,
    pub new: Address,
    pub status: u16,
    pub site: &'a Site,
    pub seen: &'a Seen,
    /// When the rules went live.
    pub since: Seconds,
    pub logs: &'a Logs<'a>,
}

impl Trial<'_> {
    pub fn verdict(&self) -> Judgement {
        let Some(history) = self.seen.history(self.since) else {
            return (Outcome::NotRequested, "nobody has asked since the rules went live".into());
        };
        // Many logs have no hosts, so a trace of theirs names none.
        let new = Address { host: String::new(), ..self.new.clone() };
        let plan = Expected { old: &self.old.target, new, status: self.status };
        let trace = self.trace(history.now, &plan);
        let has_relapsed = history.hits(Answer::Moved) > 0 && !trace.fails_with_tags;
        match plan.judge(&trace, self.logs.scope.options.rules) {
            (Outcome::NotFound, _) if has_relapsed => {
                (Outcome::NotFound, "the old URL redirected, and is back to 404".into())
            }
            verdict => verdict,
        }
    }

    fn trace(&self, answer: Answer, plan: &Expected) -> Trace {
        let (rules, since) = (self.logs.scope.options.rules, self.since);
        let start = Trace {
            status: self.seen.last_status(answer),
            fails_with_tags: self.seen.fails_with_tags(),
            ..Trace::default()
        };
        if !answer.is_redirect() {
            return start;
        }
        let step = |address: &Address| {
            let location = self.logs.get(self.site, address)?.location(since)?;
            Some(Address::parse(location.as_bytes()))
        };
        let hops = Vec::from_iter(std::iter::successors(step(self.old), step).take(MAX_HOPS));
        let [from, to] = [self.old, &self.new].map(|it| rules.spelling(&it.target));
        let mut route = vec![from.clone()];
        route.extend(hops.iter().map(|hop| rules.spelling(&hop.target)));
        // One browser cannot show where a redirect goes, but it can bear the map out.
        let is_target = |url: &str| plan.is_target(url, rules);
        let is_assumed =
            !route[1..].iter().any(|url| is_target(url)) && !self.seen.votes(since).any(is_target);
        // A hop to the same path changes a host or a scheme that the log may not have.
        route.dedup();
        route.remove(0);
        if route.len() == MAX_HOPS || route.contains(&from) {
            return Trace { route, end: Some(End::Loop), ..start };
        }
        let last = match hops.last().filter(|_| route.len() > 1) {
            Some(hop) => self.logs.get(self.site, hop),
            None => self.target(),
        };
        route.extend(route.is_empty().then(|| to.clone()));
        let last = last.and_then(|seen| Some((seen, seen.history(since)?.answer())));
        let goes_on = last.is_some_and(|(_, answer)| answer.is_redirect()) && from != to;
        let end = last.and_then(|(seen, answer)| match answer {
            Answer::Live => Some(End::Page),
            Answer::Moved | Answer::Temporary => None,
            _ => Some(End::Dead(seen.last_status(answer))),
        });
        let ends_astray = route.last().is_some_and(|url| rules.key(url).0 == "/");
        Trace {
            ends_astray,
            redirects: route.len() + usize::from(goes_on),
            route,
            end,
            is_assumed,
            ..start
        }
    }

    fn target(&self) -> Option<&Seen> {
        match self.new.host.is_empty() || self.new.host == self.old.host {
            true => self.logs.get(self.site, &self.new),
            false => self.logs.find(&self.new).map(|(_, seen)| seen),
        }
    }

    /// Whether it was a page of its own, beside its target, until its rule took it away.
    pub fn was_live_beside(&self) -> bool {
        let rules = self.logs.scope.options.rules;
        let is_same_page = rules.key(&self.old.target).0 == rules.key(&self.new.target).0;
        let live = self.target().and_then(|it| it.history(Seconds::MIN)?.span(Answer::Live));
        let both = Switch::of(self.seen).zip(live);
        both.is_some_and(|(old, new)| old.was_live && new.first < old.before - DAY) && !is_same_page
    }
}
