//! What the logs show of the URLs in a map, and of those that they redirect to.

use hashbrown::{HashMap, HashSet};

use crate::error::Result;
use crate::judge::proof::Scope;
use crate::judge::proof::demand::{Demand, honest_hits};
use crate::judge::proof::destination::{Destination, destination};
use crate::judge::proof::enough::MAX_HOPS;
use crate::judge::proof::history::History;
use crate::judge::proof::sites::Site;
use crate::model::{Answer, Seconds};
use crate::redirects::rules::GONE;
use crate::store::tally::{Cell, Form, LinkKind, Links, Page};
use crate::url::normalize::{Address, escapes};

/// A bare path is looked for on the busiest sites, not on every name that scanners made up.
const MAX_SITES: usize = 8;

/// One spelling of a URL.
pub struct Seen {
    pub cells: Vec<Cell>,
    /// The first so many of them had tags, such as `?utm_source=`.
    tagged: usize,
    /// Of its permanent redirects, and of its temporary ones.
    destinations: [Option<Destination>; 2],
    /// Where single browsers went next, and when they last did.
    votes: Vec<(String, Seconds)>,
}

/// Whether these requests were not found. A 410 is a decision, and no loss.
pub fn is_loss(cell: &Cell) -> bool {
    cell.answer() == Answer::Gone && cell.status != GONE
}

impl Seen {
    pub fn since(&self, time: Seconds) -> impl Iterator<Item = &Cell> + Clone {
        self.cells.iter().filter(move |cell| cell.last >= time)
    }

    /// `None` if nobody has asked since `time`.
    pub fn history(&self, time: Seconds) -> Option<History> {
        self.since(time).next().map(|_| History::of(self.since(time)))
    }

    pub fn last_status(&self, answer: Answer) -> u16 {
        let alike = self.cells.iter().filter(|cell| cell.answer() == answer);
        alike.max_by_key(|cell| cell.last).map_or(0, |cell| cell.status)
    }

    /// Whether it redirects as it is, and answers 404 to visitors who come with tags.
    pub fn fails_with_tags(&self) -> bool {
        let (tagged, bare) = self.cells.split_at(self.tagged);
        let last_404 = tagged.iter().filter(|cell| is_loss(cell)).map(|cell| cell.last).max();
        // Otherwise the 404s may simply be from before the rule.
        let is_earlier = |cell: &Cell| cell.answer().is_redirect() && Some(cell.first) < last_404;
        bare.iter().any(is_earlier)
            && History::of(bare.iter()).now.is_redirect()
            && History::of(tagged.iter()).now == Answer::Gone
    }

    /// Whether it now answers 404.
    pub fn is_lost(&self) -> bool {
        let gone = self.cells.iter().filter(|cell| cell.answer() == Answer::Gone);
        gone.max_by_key(|cell| cell.last).is_some_and(is_loss)
            && History::of(self.cells.iter()).now == Answer::Gone
    }

    pub fn location(&self, time: Seconds) -> Option<&str> {
        let answer = self.history(time)?.now;
        let to = self.destinations[usize::from(answer == Answer::Temporary)].as_ref()?;
        (answer.is_redirect() && to.last >= time).then_some(&to.url)
    }

    pub fn votes(&self, time: Seconds) -> impl Iterator<Item = &str> {
        self.votes.iter().filter(move |(_, last)| *last >= time).map(|(url, _)| &**url)
    }
}

/// A site, a host and a spelling. An empty host stands for all of the site's.
type Place = (String, String, String);

pub struct Logs<'a> {
    pub scope: &'a Scope<'a>,
    seen: HashMap<Place, Seen>,
}

impl<'a> Logs<'a> {
    pub fn load(mut pending: Vec<Address>, scope: &'a Scope) -> Result<Logs<'a>> {
        let (mut logs, mut asked) = (Logs { scope, seen: HashMap::new() }, HashSet::new());
        for _ in 0..MAX_HOPS {
            pending.retain(|address| asked.insert(address.clone()));
            if pending.is_empty() {
                break;
            }
            logs.add(&pending)?;
            let onward = logs.seen.values().flat_map(|seen| seen.destinations.iter().flatten());
            pending = onward.map(|to| Address::parse(to.url.as_bytes())).collect();
        }
        Ok(logs)
    }

    fn sites_of(&self, address: &Address) -> Vec<&'a Site> {
        let named = self.scope.options.rules.site(&address.host);
        let mut sites = Vec::from_iter(self.scope.sites.all.iter().filter(|it| it.may_be(named)));
        sites.sort_by(|a, b| b.total_exposure().total_cmp(&a.total_exposure()));
        sites.truncate(MAX_SITES);
        sites
    }

    pub fn get(&self, site: &Site, address: &Address) -> Option<&Seen> {
        let host = if site.has_host { address.host.clone() } else { String::new() };
        self.seen.get(&(
            site.name.clone(),
            host,
            self.scope.options.rules.spelling(&address.target),
        ))
    }

    /// On the busiest site that has it.
    pub fn find(&self, address: &Address) -> Option<(&'a Site, &Seen)> {
        self.sites_of(address).into_iter().find_map(|site| Some((site, self.get(site, address)?)))
    }

    fn add(&mut self, addresses: &[Address]) -> Result<()> {
        let rules = self.scope.options.rules;
        let keys = Vec::from_iter(addresses.iter().map(|address| rules.key(&address.target).0));
        let (mut by_host, mut wanted) = (HashMap::new(), HashSet::new());
        for (address, key) in addresses.iter().zip(&keys) {
            let sites = by_host.entry(&address.host).or_insert_with(|| self.sites_of(address));
            wanted.extend(sites.iter().map(|site| (&*site.name, &**key)));
        }
        let found = self.scope.select(&wanted, Links::Faulty, |page| self.read(page))?;
        self.seen.extend(found.into_iter().flatten());
        Ok(())
    }

    fn read(&self, page: &Page) -> Vec<(Place, Seen)> {
        let Some(site) = self.scope.sites.index(page.site) else { return Vec::new() };
        let mut groups: HashMap<Place, Vec<&Form>> = HashMap::new();
        // Where both schemes are logged, plain http only ever leads to https.
        let has_https = page.forms.iter().any(|form| form.https == Some(true));
        for form in page.forms.iter().filter(|form| !has_https || form.https != Some(false)) {
            for host in HashSet::<&str>::from_iter([form.host, ""]) {
                let place = (
                    page.site.to_owned(),
                    host.to_owned(),
                    self.scope.options.rules.spelling(form.url),
                );
                groups.entry(place).or_default().push(form);
            }
        }
        let site = &self.scope.sites.all[site];
        groups.into_iter().map(|(place, forms)| (place, self.describe(&forms, site))).collect()
    }

    fn describe(&self, forms: &[&Form], site: &Site) -> Seen {
        let votes = forms.iter().flat_map(|form| &form.links).filter(|link| {
            link.kind == LinkKind::Next && honest_hits(&*link.requests, site, self.scope) > 0
        });
        let has_tags =
            |form: &&Form| self.scope.options.rules.spelling(form.url) != escapes::encode(form.url);
        let (tagged, bare): (Vec<&Form>, Vec<&Form>) = forms.iter().copied().partition(has_tags);
        Seen {
            cells: tagged.iter().chain(&bare).flat_map(|form| &form.cells).cloned().collect(),
            tagged: tagged.iter().map(|form| form.cells.len()).sum(),
            destinations: [Answer::Moved, Answer::Temporary]
                .map(|answer| destination(forms, answer, site, self.scope)),
            votes: votes
                .map(|link| (self.scope.options.rules.spelling(&link.url), link.last))
                .collect(),
        }
    }

    pub fn demand<'c>(&self, cells: impl Iterator<Item = &'c Cell>, site: &Site) -> Demand {
        Demand::of(cells, site, self.scope)
    }
}
