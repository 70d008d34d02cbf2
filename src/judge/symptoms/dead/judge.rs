//! Puts together each dead page's facts, its successor and the links to it.

use std::cmp::Reverse;

use hashbrown::{HashMap, HashSet};

use super::missing;
use super::page::{Broken, DeadPage, Missing, Successor};
use crate::error::Result;
use crate::judge::proof::Scope;
use crate::judge::proof::dead::{Dead, Past};
use crate::judge::proof::demand::Demand;
use crate::judge::proof::enough::MIN_WITNESSES;
use crate::judge::proof::history::{Break, History, State};
use crate::judge::proof::live::LivePages;
use crate::judge::proof::page::{busiest, is_garbled, untagged};
use crate::judge::proof::series::{Series, daily};
use crate::judge::proof::sites::Site;
use crate::judge::proof::sizes::overlap;
use crate::judge::symptoms::id::id;
use crate::judge::symptoms::notices::redirects::DeadEnds;
use crate::judge::symptoms::successors::Guess;
use crate::judge::symptoms::variants::Preferred;
use crate::model::{Answer, Time};
use crate::store::tally::{Links, Page, Sizes};
use crate::url::normalize::parts::{is_document, path_of, split_query};

/// The findings among `dead`, in order of rank. `guesses` has a place for each.
pub fn judge(
    dead: &[Dead],
    guesses: Vec<Option<Guess>>,
    preferred: &Preferred,
    dead_ends: &DeadEnds,
    live: &LivePages,
    scope: &Scope,
) -> Result<(Vec<Broken>, Vec<Missing>)> {
    let with_live_query = with_live_query(dead, &guesses, live)?;
    let successors = successors(dead, guesses, preferred, scope)?;
    let (mut broken, mut missing) = (Vec::new(), Vec::new());
    for (at, (dead, successor)) in dead.iter().zip(successors).enumerate() {
        let site = &scope.sites.all[dead.site];
        let is_posted_to =
            |url: &String| scope.posts.is_in_use(site, url, dead.died, dead.hits_404.max(1));
        let kind = match dead.past {
            Past::Broke(_) => "broken",
            Past::NeverLive => "missing",
            Past::Moved => continue,
        };
        let page = DeadPage {
            id: id(kind, &site.name, &dead.key),
            site: site.label(),
            key: dead.key.clone(),
            path: dead.path.clone(),
            spellings: dead.spellings.clone(),
            hits_404: dead.hits_404,
            first_404: Time(dead.died),
            last_404: Time(dead.last_404),
            demand: dead.demand.clone(),
            is_current: dead.demand.is_current(site),
            other_sites: dead.other_sites.clone(),
            queries: dead.queries,
            is_retired: dead.is_retired,
            has_worked: dead.had_clients >= MIN_WITNESSES
                || dead.redirected_until.is_some()
                || dead.has_redirecting_form,
            is_optional: scope.options.known.is_conventional(&dead.key)
                && !dead.key.ends_with(".xml"),
            is_scrap: scope.options.known.is_scrap(&dead.key),
            is_listed: !site.listed(&dead.key, scope.options).is_empty(),
            own_links: dead.referrers.live.clone(),
            successor,
            takes_posts: dead.spellings.iter().any(is_posted_to),
            is_live_with_query: with_live_query.contains(&at),
            daily_ok: dead.daily_ok.clone(),
            hourly_404: dead.hourly_404.clone(),
        };
        match dead.past {
            Past::Broke(Break { state, last_ok, .. }) => {
                let leads_nowhere =
                    state == State::Redirected && dead_ends.has(dead.site, &dead.path);
                let state = if leads_nowhere { State::Open } else { state };
                broken.push(Broken { state, leads_nowhere, last_ok: Time(last_ok), page })
            }
            _ => missing.extend(missing::judge(dead, page, scope)),
        }
    }
    // `dead` came in order of name, and these sorts are stable.
    broken.sort_by_key(|broken| (broken.state, Reverse(broken.page.hits_404)));
    missing.sort_by_key(|missing| Reverse((missing.evidence.len(), missing.page.hits_404)));
    Ok((broken, missing))
}

/// The pages that a rule for their path would take live pages with.
fn with_live_query(
    dead: &[Dead],
    guesses: &[Option<Guess>],
    live: &LivePages,
) -> Result<HashSet<usize>> {
    let moved = dead.iter().enumerate().filter(|(at, _)| guesses[*at].is_some());
    let by_path: HashMap<_, _> = moved.map(|(at, dead)| ((dead.site, &*dead.key), at)).collect();
    if by_path.is_empty() {
        return Ok(HashSet::new());
    }
    let found = live.fold(HashSet::new, |found, page| {
        if let (path, Some(_)) = split_query(page.key) {
            let at = by_path.get(&(page.site, path)).copied();
            found.extend(at.filter(|&at| page.live.last >= dead[at].died));
        }
    })?;
    Ok(found.into_iter().flatten().collect())
}

/// Gives each guess the form that its page should keep, and that page's traffic.
fn successors(
    dead: &[Dead],
    guesses: Vec<Option<Guess>>,
    preferred: &Preferred,
    scope: &Scope,
) -> Result<Vec<Option<Successor>>> {
    let name = |dead: &Dead| &*scope.sites.all[dead.site].name;
    let places = dead.iter().zip(&guesses);
    let wanted = places.filter_map(|(dead, new)| Some((name(dead), &*new.as_ref()?.key)));
    let wanted = wanted.flat_map(|(site, key)| [(site, key), (site, "/")]).collect();
    let targets = scope.select(&wanted, Links::None, |page| {
        let site = &scope.sites.all[scope.sites.index(page.site)?];
        Some(((page.site.to_owned(), page.key.to_owned()), Target::of(page, site, scope)))
    })?;
    drop(wanted);
    let (targets, unseen) =
        (HashMap::<_, _>::from_iter(targets.into_iter().flatten()), Target::default());
    let describe = |dead: &Dead, new: Guess| {
        let Guess { key, path, confidence, evidence, is_logged, is_hunch, .. } = new;
        let [target, home] = [&*key, "/"]
            .map(|key| targets.get(&(name(dead).into(), key.into())).unwrap_or(&unseen));
        if dead.live.is_none() && !is_logged && key != "/" && target.echoes(home, &key) {
            return None;
        }
        let form = preferred.get(&(name(dead), &*key)).copied().or(target.url.as_deref());
        let path = form.filter(|_| !is_logged).map_or(path, |url| untagged(url, scope));
        let known = scope.options.known;
        let is_no_target = is_garbled(&path)
            || known.is_probe(&key)
            || known.is_scrap(&dead.key)
            || known.is_login(&key) && !known.is_login(&dead.key);
        if is_no_target && !is_logged {
            return None;
        }
        let is_live = target.url.is_some()
            || !scope.sites.all[dead.site].listed(&key, scope.options).is_empty();
        let (clients, daily_ok) = (target.clients, target.daily.clone());
        Some(Successor { key, path, confidence, evidence, is_hunch, is_live, clients, daily_ok })
    };
    Ok(dead.iter().zip(guesses).map(|(dead, new)| describe(dead, new?)).collect())
}

/// What a page that may be a successor has served.
#[derive(Default)]
struct Target {
    /// Its busiest form, if one is live.
    url: Option<String>,
    clients: u64,
    has_visitors: bool,
    sizes: Sizes,
    daily: Series,
}

impl Target {
    fn of(page: &Page, site: &Site, scope: &Scope) -> Target {
        let live = page.cells().filter(|cell| cell.answer() == Answer::Live);
        let is_live = page.forms.iter().any(|it| History::of(it.cells.iter()).is_live());
        let demand = Demand::of(live.clone(), site, scope);
        Target {
            url: is_live.then(|| busiest(page, Answer::Live).url.to_owned()),
            clients: demand.witnesses.count(),
            has_visitors: demand.browsers.count() > 0,
            sizes: Sizes::of(live.clone()),
            daily: daily(live),
        }
    }

    /// Whether it is only the home page again, as a script gives it for any path below its name.
    fn echoes(&self, home: &Target, key: &str) -> bool {
        let is_below_script = path_of(key).rsplit('/').skip(1).any(is_document);
        overlap(self.sizes, home.sizes) && (!self.has_visitors || is_below_script)
    }
}
