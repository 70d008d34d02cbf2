//! Periods with more 404s than a site usually has, and their cause.
//!
//! Volume alone fires for every scanner and misses a rename. So pages that had been live are
//! followed by when they broke, and volume is used only for what is left.

mod pages;
mod spike;
mod unexplained;
mod volume;

use std::cmp::Reverse;

pub use pages::BrokenUrl;
pub use spike::{MIN_HISTORY, Spike, SpikeCause};
pub use unexplained::{Probes, Unexplained};
pub use volume::{Traffic, traffic};

use crate::judge::proof::sites::Sites;
use pages::of_pages;
use volume::of_volume;

pub fn find(mut urls: Vec<BrokenUrl>, mut unexplained: Unexplained, sites: &Sites) -> Vec<Spike> {
    urls.sort_unstable_by(|a, b| {
        (a.site, a.broke.first_404, &a.path).cmp(&(b.site, b.broke.first_404, &b.path))
    });
    let mut spikes = Vec::new();
    urls.iter().for_each(|url| unexplained.excuse(url.site, url.hours.iter().copied()));
    urls.retain(|url| url.witnesses.count() > 0);
    for urls in urls.chunk_by(|a, b| a.site == b.site) {
        let site = &sites.all[urls[0].site];
        if site.hours.len() >= MIN_HISTORY {
            spikes.extend(of_pages(urls, site));
        }
    }
    for (index, site) in
        sites.all.iter().enumerate().filter(|(_, site)| site.hours.len() >= MIN_HISTORY)
    {
        spikes.extend(of_volume(site, |time| unexplained.hour(index, time)));
    }
    spikes.sort_by_key(|spike| {
        (spike.cause, Reverse(spike.hits_404), spike.site.clone(), spike.start)
    });
    spikes
}
