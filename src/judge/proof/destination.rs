//! Where a form redirects to: by the logged `Location`, or else by where browsers went next.

use std::collections::BTreeMap;

use super::demand::{Witnesses, honest_hits, loads_nothing};
use super::enough::{HANDFUL, MIN_WITNESSES};
use super::names::hash;
use super::page::{has, untagged_url};
use super::scope::Scope;
use super::sites::Site;
use crate::model::{Answer, Seconds};
use crate::store::tally::{Form, Link, LinkKind, Row};
use crate::url::normalize::Address;
use crate::url::normalize::parts::path_of;

/// One client that is sent the same way this often shows a loop, and nothing else.
const MIN_LONE_VOTES: u64 = 10;
/// A browser that goes round takes no longer for them.
const BURST: Seconds = 10;
/// A redirect varies if one request in this many goes elsewhere than the one before it.
const REQUESTS_A_CHANGE: u64 = 5;

#[derive(Debug, Clone)]
pub struct Destination {
    /// A target, or a full URL.
    pub url: String,
    pub is_inferred: bool,
    /// It shows a loop, and nothing else.
    pub is_lone: bool,
    /// When a request was last sent there.
    pub last: Seconds,
}

/// The requests that went on to one URL.
struct Votes {
    first: Seconds,
    last: Seconds,
    hits: u64,
    voters: Witnesses,
}

impl Votes {
    fn merge(&mut self, other: &Votes) {
        (self.first, self.last) = (self.first.min(other.first), self.last.max(other.last));
        self.hits += other.hits;
        self.voters = Witnesses::of_all([&self.voters, &other.voters]);
    }
}

/// The current one for this kind of redirect, of those that several clients show.
pub fn destination(
    forms: &[&Form],
    answer: Answer,
    site: &Site,
    scope: &Scope,
) -> Option<Destination> {
    any_destination(forms, answer, site, scope).filter(|to| !to.is_lone)
}

pub fn any_destination(
    forms: &[&Form],
    answer: Answer,
    site: &Site,
    scope: &Scope,
) -> Option<Destination> {
    let links = |kind| {
        let links = forms.iter().flat_map(|form| &form.links);
        links.filter(move |link| link.kind == kind && Answer::of(link.status) == answer)
    };
    if let Some(link) =
        links(LinkKind::Location).max_by_key(|link| (link.last, link.hits, &link.url))
    {
        return Some(Destination {
            url: link.url.to_string(),
            is_inferred: false,
            is_lone: false,
            last: link.last,
        });
    }
    let mut votes: BTreeMap<String, Votes> = BTreeMap::new();
    for link in links(LinkKind::Next) {
        let hits @ 1.. = honest_hits(&*link.requests, site, scope) else { continue };
        // Redirects mostly pass tags on, so votes with and without them agree.
        let url =
            if forms.len() > 1 { untagged_url(&link.url, scope) } else { link.url.to_string() };
        // What a script asks for next is only the next word of its list.
        let browsers = link.requests.iter().filter(|row| !loads_nothing(row, site, scope));
        let voters = Witnesses::of(browsers, site, scope);
        let first = link.requests.iter().map(Row::time).min().unwrap_or(link.last);
        let new = Votes { first, last: link.last, hits, voters };
        votes.entry(url).and_modify(|own| own.merge(&new)).or_insert(new);
    }
    let (agreed, lone): (Vec<_>, Vec<_>) =
        votes.into_iter().partition(|(_, it)| it.voters.count() >= MIN_WITNESSES);
    let strays: u64 = lone.iter().map(|(_, it)| it.hits).sum();
    // A target has been replaced only if nobody has gone there since another one came up.
    let newest = agreed.iter().map(|(_, it)| it.first).max();
    let current = agreed.iter().filter(|(_, it)| Some(it.last) >= newest);
    let (url, last, is_lone) = match (current.max_by_key(|(_, it)| (it.hits, it.last)), &lone[..]) {
        (Some((url, it)), _) if it.hits > strays => (url, it.last, false),
        (None, [(url, it)]) if it.hits >= MIN_LONE_VOTES => (url, it.last, true),
        _ => return None,
    };
    let to = Destination { url: url.clone(), is_inferred: true, is_lone, last };
    match forms.iter().find(|form| form.url == to.url) {
        // The same again has mostly gone to a host or a scheme that the log does not show.
        Some(form) => goes_round(form).then_some(Destination { is_lone: true, ..to }),
        None => Some(to),
    }
}

/// Whether its temporary redirect has no one target, as when it goes by language or by login.
pub fn varies(form: &Form, site: &Site, scope: &Scope) -> bool {
    let is_hop = |link: &&Link| {
        link.kind != LinkKind::Referrer && Answer::of(link.status) == Answer::Temporary
    };
    let path = |link: &Link| hash(path_of(&Address::parse(link.url.as_bytes()).target));
    let is_browser = |row: &Row| !loads_nothing(row, site, scope) && !scope.scanners.has(row);
    let mut hops = Vec::new();
    for (link, path) in form.links.iter().filter(is_hop).map(|link| (link, path(link))) {
        let is_known = |row: &&Row| link.kind == LinkKind::Location || is_browser(row);
        hops.extend(link.requests.iter().filter(is_known).map(|row| (row.time, path, row.hits())));
    }
    hops.sort_unstable();
    let changes = hops.windows(2).filter(|pair| pair[0].1 != pair[1].1).count() as u64;
    changes >= HANDFUL && changes * REQUESTS_A_CHANGE >= hops.iter().map(|hop| hop.2).sum()
}

/// Whether a page that was live sends several browsers back to itself, until they give up.
fn goes_round(form: &Form) -> bool {
    let own = form.links.iter().filter(|it| it.kind == LinkKind::Next && it.url == form.url);
    let mut rows = Vec::from_iter(own.flat_map(|link| link.requests.iter()));
    rows.sort_by_key(|row| (row.client, row.time));
    let has_burst = |rows: &&[&Row]| {
        let mut starts = (0..rows.len()).map(|at| &rows[at..]);
        starts.any(|rows| {
            let soon = rows.iter().take_while(|row| row.time() - rows[0].time() <= BURST);
            soon.take(MIN_LONE_VOTES as usize).map(|row| row.hits()).sum::<u64>() >= MIN_LONE_VOTES
        })
    };
    let clients = rows.chunk_by(|a, b| a.client == b.client).filter(has_burst);
    has(form, Answer::Live) && clients.count() as u64 >= MIN_WITNESSES
}
