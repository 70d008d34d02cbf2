//! Follows redirects to their end: a page, a 404, or a loop.

use hashbrown::{HashMap, HashSet};

use super::fault::{Fault, NoticeKind};
use crate::error::Result;
use crate::evidence::Scope;
use crate::evidence::destination::Destination;
use crate::evidence::enough::MAX_HOPS;
use crate::evidence::history::History;
use crate::model::Answer;
use crate::normalize::Address;
use crate::normalize::parts::path_of;
use crate::tally::{Form, Links};

/// A redirect whose target is known.
#[derive(Debug, Clone)]
pub struct Redirect {
    site: usize,
    pub from: Address,
    location: Destination,
    was_page: bool,
    /// Its requests, should it turn out to be a fault.
    pub fault: Fault,
}

impl Redirect {
    pub fn new(form: &Form, location: Destination, was_page: bool, fault: Fault) -> Redirect {
        let from =
            Address { host: form.host.to_owned(), https: form.https, target: form.url.to_owned() };
        Redirect { site: fault.site, from, location, was_page, fault }
    }

    /// Whether it was a page of its own, or search engines take it for one.
    fn loses_a_page(&self, scope: &Scope) -> bool {
        let (audience, key) = (&self.fault.audience, scope.options.rules.key(&self.from.target).0);
        (self.was_page || audience.is_known_to_search())
            && path_of(&key) != "/"
            && !scope.options.known.is_guess(&key)
            && !scope.options.known.is_no_page(&key)
    }

    /// Where it leads, with only the parts that the log has for requests. `None` is off the site.
    fn to(&self, scope: &Scope) -> Option<Address> {
        let site = &scope.sites.all[self.site];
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

/// The URLs whose redirects end in a 404 or go round, by site.
#[derive(Default)]
pub struct DeadEnds(HashSet<(usize, String)>);

impl DeadEnds {
    pub fn has(&self, site: usize, url: &str) -> bool {
        !self.0.is_empty() && self.0.contains(&(site, url.to_owned()))
    }

    /// Nobody should link to such a redirect's target, list it, or make the redirect permanent.
    pub fn amend(&self, fault: Fault) -> Option<Fault> {
        let url = Address::parse(fault.url.as_bytes()).target;
        match fault.kind {
            _ if !self.has(fault.site, &url) => Some(fault),
            NoticeKind::LinkToRedirect | NoticeKind::TemporaryRedirect => None,
            NoticeKind::SitemapRedirects => Some(Fault { kind: NoticeKind::SitemapDead, ..fault }),
            _ => Some(fault),
        }
    }
}

/// Follows each redirect to its end.
pub fn follow(redirects: &[Redirect], scope: &Scope) -> Result<(Vec<Fault>, DeadEnds)> {
    let hops: HashMap<(usize, &Address), Address> =
        redirects.iter().filter_map(|r| Some(((r.site, &r.from), r.to(scope)?))).collect();
    let keys: Vec<_> = hops
        .iter()
        .map(|((site, _), to)| {
            (&*scope.sites.all[*site].name, scope.options.rules.key(&to.target).0)
        })
        .collect();
    let wanted = keys.iter().map(|(site, key)| (*site, &**key)).collect();
    let answers = scope.select(&wanted, Links::None, |page| {
        let answer = |form: &Form| {
            let address =
                Address { host: form.host.into(), https: form.https, target: form.url.into() };
            ((scope.sites.index(page.site), address), History::of(form.cells.iter()).now)
        };
        Vec::from_iter(page.forms.iter().map(answer))
    })?;
    let answers: HashMap<_, _> = answers.into_iter().flatten().collect();
    let mut dead_ends = DeadEnds::default();
    let faults = redirects.iter().filter_map(|redirect| {
        let (mut chain, mut loops) = (vec![&redirect.from], false);
        while let Some(next) = hops
            .get(&(redirect.site, chain[chain.len() - 1]))
            .filter(|_| !loops && chain.len() <= MAX_HOPS)
        {
            loops = chain.contains(&next);
            chain.push(next);
        }
        let end = chain[chain.len() - 1];
        let answer = answers.get(&(Some(redirect.site), end.clone())).copied();
        // A query that grows at each hop never comes back, and never ends either.
        let grows = || path_of(&end.target) == path_of(&chain[MAX_HOPS - 1].target);
        let kind = match chain.len() - 1 {
            0 => return None,
            hops if loops || hops == MAX_HOPS && grows() => NoticeKind::RedirectLoop,
            _ if redirect.location.is_lone => return None,
            // Whoever follows redirects arrives somewhere.
            _ if redirect.location.is_inferred && answer.is_some_and(Answer::is_redirect) => {
                return None;
            }
            _ if end.target == "/" && redirect.loses_a_page(scope) => NoticeKind::RedirectToHome,
            _ if answer == Some(Answer::Gone) => NoticeKind::RedirectTo404,
            1 => return None,
            _ => NoticeKind::RedirectChain,
        };
        if matches!(kind, NoticeKind::RedirectLoop | NoticeKind::RedirectTo404) {
            dead_ends.0.insert((redirect.site, redirect.from.target.clone()));
        }
        // A probe that is sent on to https, and is then not found, was never a page.
        let is_same_path = chain.iter().all(|hop| {
            path_of(&hop.target).trim_end_matches('/') == path_of(&end.target).trim_end_matches('/')
        });
        if kind == NoticeKind::RedirectTo404 && is_same_path {
            return None;
        }
        let detail =
            chain[1..].iter().map(|hop| format!("-> {}", hop.target)).collect::<Vec<_>>().join(" ");
        let detail = detail + if redirect.location.is_inferred { " (inferred)" } else { "" };
        Some(Fault { kind, detail: Some(detail), ..redirect.fault.clone() })
    });
    Ok((faults.collect(), dead_ends))
}
