//! Spikes among pages that had been live: those that broke at one instant are one event.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::spike::{BASELINE_HOURS, MAX_PAUSE, MIN_HITS, Spike, SpikeCause, is_excess, median};
use crate::judge::proof::dead::{Dead, Past};
use crate::judge::proof::demand::Witnesses;
use crate::judge::proof::enough::{DEPLOY, MIN_ALIKE, MIN_WITNESSES, SEVERAL};
use crate::judge::proof::history::{Break, State};
use crate::judge::proof::series::{Series, series};
use crate::judge::proof::sites::Site;
use crate::judge::symptoms::id::id;
use crate::judge::symptoms::room::Ranked;
use crate::memory::Use;
use crate::model::{DAY, HOUR, Seconds, Time};
use crate::url::normalize::parts::has_id;

/// A page that nobody asked for in this long says little about when it broke.
const MAX_LAG: Seconds = 2 * DAY;
/// Fewer days do not show what an ordinary day's worst hour is.
const MIN_DAYS: usize = 7;

/// A URL that had been live, and its 404s since.
#[derive(Debug, Clone)]
pub struct BrokenUrl {
    pub site: usize,
    pub path: String,
    pub broke: Break,
    pub hours: Series,
    /// Nobody, if it was no page or was retired on purpose.
    pub witnesses: Witnesses,
}

impl BrokenUrl {
    pub fn of(dead: &Dead) -> Option<BrokenUrl> {
        let Past::Broke(broke) = dead.past else { return None };
        let is_single_use = dead.had_clients < MIN_WITNESSES
            && dead.demand.witnesses.count() < MIN_WITNESSES
            && has_id(dead.key.as_bytes());
        let counts = !dead.is_retired && !is_single_use;
        Some(BrokenUrl {
            site: dead.site,
            path: dead.path.clone(),
            broke,
            hours: dead.hourly_404.clone(),
            witnesses: if counts { dead.demand.witnesses.clone() } else { Witnesses::default() },
        })
    }

    fn hits(&self, from: Seconds, to: Seconds) -> u64 {
        let hours = &self.hours[self.hours.partition_point(|hour| hour.0 + HOUR <= from)..];
        hours.iter().take_while(|hour| hour.0 < to).map(|hour| hour.1).sum()
    }

    /// The earliest that it is taken to have broken.
    fn earliest(&self) -> Seconds {
        self.broke.last_ok.max(self.broke.first_404 - MAX_LAG)
    }
}

/// How pages break on a site as a matter of course, as in a shop whose products sell out.
struct Usual {
    /// Pages that are between their last 200 and their first 404 at any time.
    pages: f64,
    /// The 404s that so many get on their first day.
    hits_a_day: f64,
    /// The 404s of all pages that broke.
    hours: Series,
}

/// Groups the urls by an instant at which all of them could have broken, the largest first.
pub fn of_pages(urls: &[BrokenUrl], site: &Site) -> Vec<Spike> {
    let mut earliest: Vec<Seconds> = urls.iter().map(BrokenUrl::earliest).collect();
    earliest.sort_unstable();
    let first_at = |time| urls.partition_point(|url| url.broke.first_404 < time);
    let in_doubt =
        |time| earliest.partition_point(|&start| start < time).saturating_sub(first_at(time));
    // A nightly job may remove pages in a batch, so each day's peak counts too.
    let daily_peaks =
        site.hours.chunk_by(|a, b| a.start.div_euclid(DAY) == b.start.div_euclid(DAY));
    let daily_peaks: Vec<f64> = daily_peaks
        .map(|day| {
            let today = &urls[first_at(day[0].start)..first_at(day[day.len() - 1].start + HOUR)];
            today.iter().map(|url| in_doubt(url.broke.first_404)).max().unwrap_or(0) as f64
        })
        .collect();
    let hourly = median(site.hours.iter().map(|hour| in_doubt(hour.first) as f64).collect());
    let churn =
        if daily_peaks.len() >= MIN_DAYS { hourly.max(median(daily_peaks)) } else { hourly };
    let first_day =
        |url: &BrokenUrl| url.hits(url.broke.first_404, url.broke.first_404 + DAY) as f64;
    let usual = Usual {
        pages: churn,
        hits_a_day: churn * median(urls.iter().map(first_day).collect()),
        hours: series(urls.iter().flat_map(|url| url.hours.iter().copied()), HOUR),
    };

    let mut order: Vec<usize> = (0..urls.len()).collect();
    order.sort_by_cached_key(|&at| Reverse(in_doubt(urls[at].broke.first_404)));
    // The urls that no event has yet, by when they may have broken.
    let mut free: BTreeMap<usize, &BrokenUrl> = urls.iter().enumerate().collect();
    let mut spikes: Vec<Spike> = Vec::new();
    for at in order {
        let Some(start) = free.get(&at).map(|url| url.broke.first_404) else { continue };
        let near = free.range(first_at(start - DEPLOY)..first_at(start + MAX_LAG + 1));
        let members: Vec<usize> =
            near.filter(|(_, url)| url.earliest() < start + DEPLOY).map(|(at, _)| *at).collect();
        let members: Vec<&BrokenUrl> = members.iter().filter_map(|at| free.remove(at)).collect();
        // A quiet page that nobody has asked for since an outage only looks dead.
        let recovered = || members.iter().filter(|url| url.broke.state == State::Recovered);
        let over = recovered()
            .filter_map(|url| url.hours.last())
            .max()
            .filter(|_| recovered().count() >= MIN_ALIKE);
        let (outage, change): (Vec<&BrokenUrl>, _) = members.iter().partition(|url| {
            url.broke.state == State::Recovered
                || url.hours.last().zip(over).is_some_and(|(a, b)| a.0 <= b.0)
        });
        for (mut members, cause) in [(change, SpikeCause::SlugChange), (outage, SpikeCause::Outage)]
        {
            if !is_spike(&members, &usual, site) {
                continue;
            } else if cause == SpikeCause::SlugChange && members.len() >= MIN_ALIKE {
                // Quiet pages show their first 404 much later, and are no second event.
                let is_late = |_: &usize, url: &mut &BrokenUrl| {
                    url.broke.last_ok < start && url.broke.state != State::Recovered
                };
                members.extend(free.extract_if(first_at(start).., is_late).map(|(_, url)| url));
            }
            spikes.extend(describe(members, cause, &usual, site));
        }
    }
    join_overlapping(spikes)
}

fn is_spike(members: &[&BrokenUrl], usual: &Usual, site: &Site) -> bool {
    let Some(start) = members.first().map(|url| url.broke.first_404) else { return false };
    let (hits, all_hours) = (|from, to| hits_of(members, from, to), &usual.hours);
    // The 404s that pages which broke earlier get for each request.
    let before = &site.hours[..site.hours.partition_point(|hour| hour.start + HOUR <= start)];
    let since = before
        .get(before.len().saturating_sub(BASELINE_HOURS))
        .map_or(start - HOUR, |hour| hour.start);
    let earlier = &all_hours[all_hours.partition_point(|hour| hour.0 < since)
        ..all_hours.partition_point(|hour| hour.0 + HOUR <= start)];
    let rate = earlier.iter().map(|hour| hour.1).sum::<u64>() as f64
        / (site.exposure(start) - site.exposure(since)).max(1.0);
    let expected = |to| rate * (site.exposure(to) - site.exposure(start));
    let is_loud = [HOUR, DAY].into_iter().any(|span| {
        let count = hits(start, start + span);
        count >= MIN_HITS
            && is_excess(
                count,
                expected(start + span).max(usual.hits_a_day * span as f64 / DAY as f64),
            )
    });
    let is_wide = members.len() >= MIN_ALIKE && is_excess(members.len() as u64, usual.pages);
    let clients = Witnesses::of_all(members.iter().map(|url| &url.witnesses));
    (is_loud || is_wide) && clients.count() >= SEVERAL
}

fn hits_of(members: &[&BrokenUrl], from: Seconds, to: Seconds) -> u64 {
    members.iter().map(|url| url.hits(from, to)).sum()
}

fn describe(
    mut members: Vec<&BrokenUrl>,
    cause: SpikeCause,
    usual: &Usual,
    site: &Site,
) -> Option<Spike> {
    let start = members.first()?.broke.first_404;
    // No slug change takes the home page with it: the site is down, and may not be back yet.
    let cause = if members.iter().any(|url| url.path == "/") { SpikeCause::Outage } else { cause };
    // It lasts while its pages get half the 404s of their first day.
    let own_days = series(
        members.iter().flat_map(|url| &url.hours).map(|&(time, hits)| (time - start + HOUR, hits)),
        DAY,
    );
    let loud_days =
        own_days.iter().take_while(|day| cause == SpikeCause::Outage || day.1 * 2 >= own_days[0].1);
    let until = start - HOUR + loud_days.last().map_or(0, |day| day.0) + DAY;
    let until = until.max(members.last()?.broke.first_404 + 1);
    let last_hour = members
        .iter()
        .flat_map(|url| &url.hours)
        .map(|hour| hour.0)
        .filter(|&hour| hour < until)
        .max()?;
    let (end, hits_404) = ((last_hour + HOUR).min(site.now()), hits_of(&members, start, until));
    members.sort_by_cached_key(|url| (Reverse(url.hits(start, until)), url.path.clone()));
    Some(Spike {
        id: id(
            "spike",
            &site.name,
            &format!("{start} {}", members.iter().find(|url| url.broke.first_404 == start)?.path),
        ),
        site: site.label(),
        start: Time(start),
        end: Time(end),
        hits_404,
        expected: (usual.hits_a_day * (end - start) as f64 / DAY as f64).round() as u64,
        cause,
        paths: members.iter().map(|url| url.path.clone()).collect(),
    })
}

/// A slow deploy breaks its pages over hours, and is still one event.
fn join_overlapping(mut spikes: Vec<Spike>) -> Vec<Spike> {
    spikes.sort_by_key(|spike| (spike.cause, spike.start));
    let mut latest = Seconds::MIN;
    spikes.dedup_by(|next, kept| {
        let is_same =
            next.cause == kept.cause && next.start.0 - latest.max(kept.start.0) <= MAX_PAUSE;
        latest = if is_same { next.start.0 } else { Seconds::MIN };
        if is_same {
            (kept.end, kept.expected) = (kept.end.max(next.end), kept.expected.max(next.expected));
            kept.hits_404 += next.hits_404;
            kept.paths.append(&mut next.paths);
        }
        is_same
    });
    spikes
}

impl Ranked for BrokenUrl {
    const USE: Use = Use::BrokenForms;

    fn rank(&self) -> impl Ord {
        (Reverse(self.hours.len()), self.site, &self.path, self.broke.first_404)
    }
}
