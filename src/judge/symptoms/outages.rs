//! Times in which a whole site failed.

use std::collections::BTreeMap;
use std::ops::Range;

use hashbrown::{HashMap, HashSet};

use super::id::id;
use crate::error::Result;
use crate::judge::proof::Scope;
use crate::judge::proof::demand::{Arrivals, Demand};
use crate::judge::proof::enough::{MIN_ERRORS, SEVERAL};
use crate::judge::proof::sites::{Hour, Site};
use crate::model::{Answer, DAY, HOUR, Seconds, Time};
use crate::store::tally::{Links, Marks, Row, Stream, each_partition};

/// A site is down once it has failed this many requests, for this long, with no success.
const MIN_FAILURES: u64 = 20;
const MIN_DOWN: Seconds = HOUR;
/// An hour is part of an outage from this share of 5xx answers, if one of its hours has that.
const EDGE_SHARE: f64 = 0.1;
const PEAK_SHARE: f64 = 0.5;
/// An outage that ended longer ago is history.
const RECENT: Seconds = 7 * DAY;

#[derive(Debug, Clone)]
pub struct Outage {
    pub id: String,
    pub site: Option<String>,
    /// Nothing has succeeded since it began.
    pub is_ongoing: bool,
    pub is_recent: bool,
    pub start: Time,
    pub end: Time,
    /// The commonest.
    pub status: u16,
    pub hits: u64,
    pub demand: Demand,
}

/// The times in which a site may have had an outage.
struct Suspects {
    /// Hours with many 5xx answers, in order.
    errors: Vec<Range<Seconds>>,
    /// From this time on, nothing has succeeded.
    down: Option<Seconds>,
}

/// A site, and one of its times of errors or else the time in which it is down.
type Place = (usize, Option<usize>);

/// The requests that failed in one such time.
#[derive(Default)]
struct Failures {
    statuses: BTreeMap<u16, u64>,
    times: Option<(Seconds, Seconds)>,
    arrivals: Arrivals,
    redirects: u64,
}

pub fn find(scope: &Scope) -> Result<Vec<Outage>> {
    let suspects = Vec::from_iter(scope.sites.all.iter().map(suspects));
    let mut failures = failures(&suspects, scope)?;
    let homes = scope.sites.all.iter().zip(&suspects).filter(|(_, own)| own.down.is_some());
    let homes: HashSet<_> = homes.map(|(site, _)| (&*site.name, "/")).collect();
    let homes_failed = scope.select(&homes, Links::None, |page| {
        let last = page.cells().filter(|cell| is_failure(cell.status)).map(|cell| cell.last).max();
        (page.site.to_owned(), last)
    })?;
    let homes_failed = HashMap::<_, _>::from_iter(homes_failed);
    let mut outages = Vec::new();
    for (index, site) in scope.sites.all.iter().enumerate() {
        let home_failed = homes_failed.get(&site.name).copied().flatten();
        let down =
            failures.remove(&(index, None)).and_then(|it| down(it, home_failed, site, scope));
        let until = down.as_ref().map_or(Seconds::MAX, |down| down.start.0 - HOUR);
        let errors = (0..suspects[index].errors.len())
            .filter_map(|at| failures.remove(&(index, Some(at)))?.describe(false, site));
        outages
            .extend(errors.filter(|it| it.demand.browsers.count() >= SEVERAL && it.end.0 < until));
        outages.extend(down);
    }
    outages.sort_by_key(|it| (!it.is_ongoing, std::cmp::Reverse(it.start), it.site.clone()));
    Ok(outages)
}

fn is_failure(status: u16) -> bool {
    matches!(Answer::of(status), Answer::Gone | Answer::Forbidden) || status >= 500
}

fn suspects(site: &Site) -> Suspects {
    let share = |hour: &Hour| hour.errors as f64 / hour.others.max(1) as f64;
    let runs = site.hours.chunk_by(|a, b| share(a).min(share(b)) >= EDGE_SHARE);
    let is_peak = |hour: &Hour| hour.errors >= MIN_ERRORS && share(hour) >= PEAK_SHARE;
    let runs = runs.filter(|run| run.iter().any(is_peak));
    let since = site.last_success.map_or(0, |time| time + 1);
    Suspects {
        errors: runs.map(|run| run[0].start..run[run.len() - 1].start + HOUR).collect(),
        down: (site.now() - since >= MIN_DOWN).then_some(since),
    }
}

fn failures(suspects: &[Suspects], scope: &Scope) -> Result<HashMap<Place, Failures>> {
    let (tally, mut all) = (scope.tally, HashMap::<Place, Failures>::new());
    if suspects.iter().all(|own| own.errors.is_empty() && own.down.is_none()) {
        return Ok(all);
    }
    let shares = each_partition(|own: &mut HashMap<Place, Failures>, partition| {
        let mut sites = vec![Some(0); tally.form_count(partition)];
        if scope.sites.all.len() > 1 {
            tally.heads(partition, |it| {
                sites[it.id.ordinal()] = scope.sites.index(tally.site(it.origin))
            })?;
        }
        tally.rows(partition, &[Stream::Failures, Stream::Others], |row| {
            let time = row.time();
            let counts = row.marks.has(Marks::TOTAL) && scope.sites.window.overlaps(time, time);
            let Some(index) = sites[row.form.ordinal()].filter(|_| counts) else { return };
            let Suspects { errors, down } = &suspects[index];
            let mut add =
                |at| own.entry((index, at)).or_default().add(row, &scope.sites.all[index], scope);
            let at = errors.partition_point(|times| times.end <= time);
            if row.status >= 500 && errors.get(at).is_some_and(|times| times.contains(&time)) {
                add(Some(at));
            }
            if down.is_some_and(|since| since <= time) {
                add(None);
            }
        })
    })?;
    shares.into_iter().flatten().for_each(|(place, own)| all.entry(place).or_default().merge(&own));
    Ok(all)
}

/// `home_failed` is when the home page last did: a log of only 404s has been filtered.
fn down(all: Failures, home_failed: Option<Seconds>, site: &Site, scope: &Scope) -> Option<Outage> {
    let redirects = all.redirects;
    let outage = all.describe(true, site)?;
    // Scanners make up hosts, which a server rightly refuses.
    let is_a_site =
        site.last_success.is_some() || scope.sites.all.len() == 1 || site.search_hits > 0;
    let has_lasted =
        outage.demand.hits >= MIN_FAILURES && outage.end.0 - outage.start.0 >= MIN_DOWN;
    (is_a_site && has_lasted && redirects < outage.hits && home_failed > site.last_success)
        .then_some(outage)
}

impl Failures {
    fn add(&mut self, row: &Row, site: &Site, scope: &Scope) {
        if is_failure(row.status) {
            *self.statuses.entry(row.status).or_default() += row.hits();
            self.add_times((row.time(), row.time()));
            self.arrivals.add(row, site, scope);
        } else if row.answer().is_redirect() {
            self.redirects += row.hits();
        }
    }

    fn add_times(&mut self, (first, last): (Seconds, Seconds)) {
        self.times =
            Some(self.times.map_or((first, last), |own| (own.0.min(first), own.1.max(last))));
    }

    fn merge(&mut self, other: &Failures) {
        other
            .statuses
            .iter()
            .for_each(|(status, n)| *self.statuses.entry(*status).or_default() += n);
        other.times.inspect(|&times| self.add_times(times));
        self.arrivals.merge(&other.arrivals);
        self.redirects += other.redirects;
    }

    fn describe(self, is_ongoing: bool, site: &Site) -> Option<Outage> {
        let ((start, end), statuses, demand) = (self.times?, self.statuses, self.arrivals.finish());
        (demand.witnesses.count() >= SEVERAL).then(|| Outage {
            id: id(
                "outage",
                &site.name,
                &if is_ongoing { String::new() } else { start.to_string() },
            ),
            site: site.label(),
            is_ongoing,
            is_recent: site.now() - end < RECENT,
            start: Time(start),
            end: Time(end),
            status: statuses.iter().max_by_key(|&(_, hits)| hits).map_or(0, |(status, _)| *status),
            hits: statuses.values().sum(),
            demand,
        })
    }
}
