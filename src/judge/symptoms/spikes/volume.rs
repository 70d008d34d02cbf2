//! Spikes in the number of 404s that no broken page accounts for.

use std::collections::BTreeMap;

use super::spike::{BASELINE_HOURS, MAX_PAUSE, MIN_HITS, Spike, SpikeCause, is_excess, quantile};
use super::unexplained::{Busiest, Class, Slot};
use crate::judge::proof::sites::{Hour, Site, Sites};
use crate::judge::symptoms::id::id;
use crate::model::{Seconds, Time};

/// The first day of a log is its own baseline.
const FIRST_DAY: usize = 24;
/// Quantiles of the hours' 404s: what scanners bring steadily, the most that counts for a
/// baseline, and the site's usual bursts.
const STEADY: f64 = 0.25;
const CEILING: f64 = 0.9;
const BURST: f64 = 0.97;
/// A spike is this many times the usual burst.
const BURST_RATIO: f64 = 2.0;

/// One hour of all sites.
#[derive(Debug, Clone, Copy, Default)]
pub struct Traffic {
    pub start: Seconds,
    pub hits_404: u64,
}

/// The hours that tell what is usual at hour `at`: those before it, or at first those around it.
fn neighbours(at: usize, hours: usize) -> impl Iterator<Item = usize> + Clone {
    (at.saturating_sub(BASELINE_HOURS)..at.max(FIRST_DAY).min(hours))
        .filter(move |&other| other != at)
}

/// The 404s to expect in hour `at`, given its traffic. The worst tenth of hours is left out.
fn baseline(site: &Site, counts: &[f64], at: usize) -> f64 {
    let near = neighbours(at, counts.len());
    let ceiling = quantile(near.clone().map(|other| counts[other]).collect(), CEILING);
    let gone: f64 = near.clone().map(|other| counts[other].min(ceiling)).sum();
    let others: u64 = near.clone().map(|other| site.hours[other].others).sum();
    // Scanners do not sleep when visitors do, so it never falls below their steady rate.
    (gone * site.hours[at].others as f64 / others.max(1) as f64)
        .max(quantile(near.map(|other| counts[other]).collect(), STEADY))
}

pub fn of_volume<'a>(site: &Site, slot: impl Fn(Seconds) -> Option<&'a Slot>) -> Vec<Spike> {
    let left =
        |hour: &Hour| hour.gone.saturating_sub(slot(hour.start).map_or(0, |slot| slot.excused));
    let counts: Vec<f64> = site.hours.iter().map(|hour| left(hour) as f64).collect();
    let loud = (0..counts.len()).filter(|&at| counts[at] >= MIN_HITS as f64).filter_map(|at| {
        let expected = baseline(site, &counts, at);
        // A site that scanners visit daily has bursts as a matter of course.
        let burst =
            quantile(neighbours(at, counts.len()).map(|other| counts[other]).collect(), BURST);
        (is_excess(counts[at] as u64, expected) && counts[at] >= BURST_RATIO * burst)
            .then_some((at, expected))
    });
    let mut spikes: Vec<Spike> = Vec::new();
    for (first, expected) in loud {
        if spikes.last().is_some_and(|spike| site.hours[first].start < spike.end.0) {
            continue;
        }
        // Once begun, it is held to the baseline from before it.
        let mut last = first;
        for at in first + 1..counts.len() {
            if site.hours[at].start - site.hours[last].start > MAX_PAUSE {
                break;
            } else if counts[at] >= MIN_HITS as f64 / 2.0
                && is_excess(
                    counts[at] as u64,
                    expected.max(baseline(site, &counts, at.min(first + FIRST_DAY))),
                )
            {
                last = at;
            }
        }
        let hours = &site.hours[first..=last];
        let slots = || hours.iter().filter_map(|hour| slot(hour.start));
        let (hits_404, expected) =
            (hours.iter().map(left).sum::<u64>(), expected * hours.len() as f64);
        let is_most = |&(class, _): &(Class, _)| {
            slots().map(|slot| slot.classes[class as usize].0).sum::<u64>() * 2 >= hits_404
        };
        let causes =
            [(Class::Files, SpikeCause::MissingFiles), (Class::Pages, SpikeCause::Unknown)];
        let (class, cause) =
            causes.into_iter().find(is_most).unwrap_or((Class::Probes, SpikeCause::Probes));
        let mut paths: BTreeMap<&str, u64> = BTreeMap::new();
        slots()
            .flat_map(|slot| &slot.classes[class as usize].1.0)
            .for_each(|(hits, path)| *paths.entry(path).or_default() += hits.0);
        let mut busiest = Busiest::default();
        paths.into_iter().for_each(|(path, hits)| busiest.offer(hits, path));
        spikes.push(Spike {
            id: id("spike", &site.name, &hours[0].start.to_string()),
            site: site.label(),
            start: Time(hours[0].first),
            end: Time(site.hours[last].last),
            hits_404,
            expected: expected.round() as u64,
            cause,
            paths: busiest.0.into_iter().map(|(_, path)| path).collect(),
        });
    }
    spikes
}

/// The 404s of all sites by hour.
pub fn traffic(sites: &Sites) -> Vec<Traffic> {
    let mut hours = BTreeMap::<Seconds, u64>::new();
    for hour in sites.all.iter().flat_map(|site| &site.hours) {
        *hours.entry(hour.start).or_default() += hour.gone;
    }
    Vec::from_iter(hours.into_iter().map(|(start, hits_404)| Traffic { start, hits_404 }))
}
