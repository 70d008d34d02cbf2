//! Follows redirects to their end: a page, a 404, or a loop.

use hashbrown::{HashMap, HashSet};

use super::fault::{Fault, NoticeKind};
use crate::error::Result;
use crate::judge::proof::Scope;
use crate::judge::proof::demand::Arrivals;
use crate::judge::proof::destination::Destination;
use crate::judge::proof::enough::MAX_HOPS;
use crate::judge::proof::history::History;
use crate::judge::symptoms::room::Ranked;
use crate::memory::Use;
use crate::model::{Answer, Seconds};
use crate::store::tally::{Form, Links};
use crate::url::normalize::Address;
use crate::url::normalize::parts::path_of;

/// A redirect whose target is known.
#[derive(Debug, Clone)]
pub struct Redirect {
    pub from: Address,
    pub location: Destination,
    pub was_page: bool,
    /// `location` is only one of its targets.
    pub varies: bool,
    /// Its requests, should it turn out to be a fault.
    pub fault: Fault,
}

pub fn address_of(form: &Form) -> Address {
    Address { host: form.host.to_owned(), https: form.https, target: form.url.to_owned() }
}

impl Redirect {
    /// Whether it was a page of its own, or search engines take it for one.
    fn loses_a_page(&self, scope: &Scope) -> bool {
        let (demand, key) = (&self.fault.demand, scope.options.rules.key(&self.from.target).0);
        (self.was_page || demand.is_known_to_search())
            && path_of(&key) != "/"
            && !scope.options.known.is_guess(&key)
            && !scope.options.known.is_no_page(&key)
    }

    /// Where it leads, with only the parts that the log has for requests. `None` is off the site.
    fn to(&self, scope: &Scope) -> Option<Address> {
        let site = &scope.sites.all[self.fault.site];
        let to = Address::parse(self.location.url.as_bytes());
        let is_unknown = !site.has_host && site.aliases.is_empty() && to.https.is_some();
        site.own_target(&self.location.url, scope.options).or(is_unknown.then(String::new))?;
        let host = if to.host.is_empty() || self.from.host.is_empty() {
            self.from.host.clone()
        } else {
            to.host
        };
        let https = self.from.https.map(|own| to.https.unwrap_or(own));
        let next = Address { host, https, target: to.target };
        // It may differ in a part that the log lacks, as from http to https.
        let is_hidden = next == self.from
            && to.https.is_some()
            && (self.from.https.is_none() || self.from.host.is_empty());
        (!is_hidden).then_some(next)
    }
}

/// The URLs, by site, whose redirects lead to no page.
#[derive(Default)]
pub struct DeadEnds {
    /// They end in a 404, or go round.
    lost: HashSet<(usize, String)>,
    /// They end in a 403, which may be meant.
    refused: HashSet<(usize, String)>,
}

impl DeadEnds {
    pub fn has(&self, site: usize, url: &str) -> bool {
        !self.lost.is_empty() && self.lost.contains(&(site, url.to_owned()))
    }

    /// Nobody should link to such a redirect's target, list it, or make the redirect permanent.
    pub fn amend(&self, fault: Fault) -> Option<Fault> {
        let url = Address::parse(fault.url.as_bytes()).target;
        match fault.kind {
            NoticeKind::LinkToRedirect if self.refused.contains(&(fault.site, url.clone())) => None,
            _ if !self.has(fault.site, &url) => Some(fault),
            NoticeKind::LinkToRedirect | NoticeKind::TemporaryRedirect => None,
            NoticeKind::SitemapRedirects => Some(Fault { kind: NoticeKind::SitemapDead, ..fault }),
            _ => Some(fault),
        }
    }
}

/// Follows each redirect to its end.
pub fn follow<'r>(redirects: &'r [Redirect], scope: &Scope) -> Result<(Vec<Fault>, DeadEnds)> {
    let hop = |it: &'r Redirect| Some(((it.fault.site, &it.from), (it.to(scope)?, it.varies)));
    let hops: HashMap<_, _> = redirects.iter().filter_map(hop).collect();
    let targets = hops.iter().map(|((site, _), (to, _))| (*site, to));
    let histories = read_forms(targets, scope, |_, form| {
        let history = History::of(form.cells.iter());
        Some((history.now, history.span(Answer::Live).map(|live| live.last)))
    })?;
    let (mut dead_ends, mut worked_until) = (DeadEnds::default(), HashMap::new());
    let faults = redirects.iter().filter_map(|redirect| {
        let site = redirect.fault.site;
        let (mut chain, mut loops, mut varies) = (vec![&redirect.from], false, false);
        while let Some((next, is_one_of_many)) =
            hops.get(&(site, chain[chain.len() - 1])).filter(|_| !loops && chain.len() <= MAX_HOPS)
        {
            loops = chain.contains(&next);
            varies |= is_one_of_many;
            chain.push(next);
        }
        let end = chain[chain.len() - 1];
        let (answer, last_live) = histories.get(&(site, end.clone())).copied().unzip();
        // A query that grows at each hop never comes back, and never ends either.
        let grows = || path_of(&end.target) == path_of(&chain[MAX_HOPS - 1].target);
        if answer == Some(Answer::Forbidden) && !varies {
            dead_ends.refused.insert((site, redirect.from.target.clone()));
        }
        let kind = match chain.len() - 1 {
            0 => return None,
            hops if loops || hops == MAX_HOPS && grows() => NoticeKind::RedirectLoop,
            _ if redirect.location.is_lone || varies => return None,
            // Whoever follows redirects arrives somewhere.
            _ if redirect.location.is_inferred && answer.is_some_and(Answer::is_redirect) => {
                return None;
            }
            _ if end.target == "/" && redirect.loses_a_page(scope) => NoticeKind::RedirectToHome,
            _ if answer == Some(Answer::Gone) => NoticeKind::RedirectTo404,
            1 => return None,
            // What comes after a logout is not what others get from the same URL.
            _ if scope.options.known.is_login(&redirect.from.target) => return None,
            _ => NoticeKind::RedirectChain,
        };
        if matches!(kind, NoticeKind::RedirectLoop | NoticeKind::RedirectTo404) {
            dead_ends.lost.insert((site, redirect.from.target.clone()));
        }
        // A probe that is sent on to https, and is then not found, was never a page.
        let is_same_path = chain.iter().all(|hop| {
            path_of(&hop.target).trim_end_matches('/') == path_of(&end.target).trim_end_matches('/')
        });
        if kind == NoticeKind::RedirectTo404 && is_same_path {
            return None;
        } else if let (NoticeKind::RedirectTo404, Some(Some(time))) = (kind, last_live) {
            worked_until.insert((site, redirect.from.clone()), time);
        }
        let detail =
            chain[1..].iter().map(|hop| format!("-> {}", hop.target)).collect::<Vec<_>>().join(" ");
        let detail = detail + if redirect.location.is_inferred { " (inferred)" } else { "" };
        Some((&redirect.from, Fault { kind, detail: Some(detail), ..redirect.fault.clone() }))
    });
    let faults = Vec::from_iter(faults);
    Ok((since_targets_went(faults, &worked_until, scope)?, dead_ends))
}

/// A site's index, and a form.
type Place = (usize, Address);

/// Those who were redirected while the target still worked have met no fault.
fn since_targets_went(
    faults: Vec<(&Address, Fault)>,
    worked_until: &HashMap<Place, Seconds>,
    scope: &Scope,
) -> Result<Vec<Fault>> {
    let sources = worked_until.keys().map(|(site, from)| (*site, from));
    let mut later = read_forms(sources, scope, |place, form| {
        let (until, site) = (*worked_until.get(place)?, &scope.sites.all[place.0]);
        let cells = form.cells.iter().filter(|cell| cell.answer().is_redirect());
        let (mut hits, mut arrivals) = (0, Arrivals::default());
        for row in cells.flat_map(|cell| cell.requests.iter()).filter(|row| row.time() > until) {
            hits += row.hits();
            arrivals.add(row, site, scope);
        }
        Some((hits, arrivals.finish()))
    })?;
    let amend = |(from, fault): (&Address, Fault)| match later.remove(&(fault.site, from.clone())) {
        Some((hits, demand)) => Fault { hits, demand, ..fault },
        None => fault,
    };
    Ok(faults.into_iter().map(amend).collect())
}

/// Reads every form of the pages that have these.
fn read_forms<'a, T: Send>(
    forms: impl Iterator<Item = (usize, &'a Address)>,
    scope: &Scope,
    read: impl Fn(&Place, &Form) -> Option<T> + Sync,
) -> Result<HashMap<Place, T>> {
    let key = |(site, form): (usize, &'a Address)| {
        (&*scope.sites.all[site].name, scope.options.rules.key(&form.target).0)
    };
    let keys = Vec::from_iter(forms.map(key));
    let wanted = keys.iter().map(|(site, key)| (*site, &**key)).collect();
    let found = scope.select(&wanted, Links::None, |page| {
        Vec::from_iter(page.forms.iter().filter_map(|form| {
            let place = (scope.sites.index(page.site)?, address_of(form));
            read(&place, form).map(|found| (place, found))
        }))
    })?;
    Ok(found.into_iter().flatten().collect())
}

impl Ranked for Redirect {
    const USE: Use = Use::Notices;

    fn rank(&self) -> impl Ord {
        (self.fault.rank(), &self.from.host, self.from.https)
    }
}
