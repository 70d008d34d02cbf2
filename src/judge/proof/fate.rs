//! What each URL under a pattern does today. A pattern may take only what is dead or doubled.

use super::demand::Demand;
use super::destination::destination;
use super::history::History;
use super::scope::Scope;
use super::sites::Site;
use crate::error::Result;
use crate::model::{Answer, Seconds};
use crate::redirects::rules::{Hold, Pattern, Rule};
use crate::store::tally::{Answers, Cell, Form, Links, Name};
use crate::url::normalize::parts::path_of;
use crate::url::normalize::{Address, escapes};

/// An upgrade to a WebSocket.
pub const UPGRADE: u16 = 101;
const NEEDS_LOGIN: u16 = 401;
const RETIRED: u16 = 410;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fate {
    /// It was last seen doing something that a redirect would undo.
    InUse { hold: Hold, last: Seconds },
    /// It was live, and has been gone or redirected since then.
    Left { since: Seconds },
}

/// For each of `patterns`, the URLs that it matches and that `keeps` accepts, in order.
pub fn under(
    patterns: &[&Rule],
    scope: &Scope,
    keeps: impl Fn(usize, &str, Fate) -> bool + Sync,
) -> Result<Vec<Vec<(Fate, String)>>> {
    let all = Vec::from_iter(patterns.iter().filter_map(|rule| rule.pattern()));
    let is_matched = |name: &Name| all.iter().any(|it| it.apply(path_of(name.url())).is_some());
    let shares =
        scope.gather((Answers::UP, is_matched), Links::Faulty, |found: &mut Vec<_>, page| {
            let is_of_site =
                |rule: &Rule| rule.site.as_deref().is_none_or(|site| site == page.site);
            for (at, rule) in patterns.iter().enumerate().filter(|it| is_of_site(it.1)) {
                let Some(pattern) = rule.pattern() else { continue };
                for form in &page.forms {
                    let Some(to) = pattern.apply(path_of(form.url)) else { continue };
                    let site = scope.sites.index(page.site).map(|at| &scope.sites.all[at]);
                    let fate = site.and_then(|site| fate(form, (pattern, &to), site, scope));
                    let fate = fate.filter(|&fate| keeps(at, form.url, fate));
                    found.extend(fate.map(|fate| (at, fate, form.url.to_owned())));
                }
            }
        })?;
    let mut all = vec![Vec::new(); patterns.len()];
    shares.into_iter().flatten().for_each(|(at, fate, url)| all[at].push((fate, url)));
    all.iter_mut().for_each(|own| own.sort_unstable());
    Ok(all)
}

/// `to` is where the pattern would send it.
fn fate(form: &Form, (pattern, to): (&Pattern, &str), site: &Site, scope: &Scope) -> Option<Fate> {
    let history = History::of(form.cells.iter());
    let live = history.span(Answer::Live);
    if history.is_live() {
        return Some(Fate::InUse { hold: Hold::MatchesLivePage, last: live?.last });
    }
    let leads_elsewhere = destination(&[form], history.now, site, scope).map(|it| {
        let path = escapes::encode(path_of(&Address::parse(it.url.as_bytes()).target));
        // A redirect home is no better than a 404, and one that adds a slash comes back to the rule.
        let is_same = path.trim_end_matches('/') == to.trim_end_matches('/');
        !is_same && path != "/" && pattern.apply(&path).is_none()
    });
    let works = |cell: &&Cell| match cell.answer() {
        Answer::Temporary => leads_elsewhere != Some(false),
        Answer::Moved => leads_elsewhere == Some(true),
        Answer::Forbidden => true,
        _ => matches!(cell.status, UPGRADE | 201..=205 | NEEDS_LOGIN),
    };
    let latest = form.cells.iter().filter(|cell| cell.status < 500).max_by_key(|cell| cell.last)?;
    // A firewall turns scanners away with 403 too.
    let is_used = || {
        let demand = Demand::of(form.cells.iter().filter(works), site, scope);
        demand.hits > 0 && !scope.options.known.is_probe(form.url) && !form.url.contains("/.")
    };
    if latest.status == RETIRED {
        Some(Fate::InUse { hold: Hold::Retired, last: Seconds::MAX })
    } else if works(&latest)
        && (latest.answer() == history.now || history.now != Answer::Gone)
        && is_used()
    {
        Some(Fate::InUse { hold: Hold::MatchesWorkingUrl, last: latest.last })
    } else {
        let later = form.cells.iter().filter(|cell| Some(cell.last) > live.map(|it| it.last));
        live.and(later.map(|cell| Fate::Left { since: cell.first }).min())
    }
}
