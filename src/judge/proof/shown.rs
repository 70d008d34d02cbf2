//! Under which addresses browsers have shown the pages of a log that has no host.

use std::collections::BTreeMap;

use hashbrown::HashMap;

use super::demand::{Arrivals, Demand};
use super::scope::Scope;
use crate::error::Result;
use crate::model::DAY;
use crate::store::tally::{Marks, Row, Stream, TextId, each_partition};
use crate::url::normalize::Address;

/// Earlier days say little of how the server is set up now.
const RECENT_DAYS: usize = 30;

pub struct Shown {
    /// A scheme and a host.
    pub address: String,
    pub is_https: bool,
    /// Who loaded files for a page at it.
    pub demand: Demand,
}

/// A site's index, whether it is https, and the host.
type Place = (usize, bool, String);

/// By the site's index and one of its aliases. Only for the sites that seem to have several.
pub fn addresses(scope: &Scope) -> Result<BTreeMap<(usize, String), Vec<Shown>>> {
    let (sites, rules) = (&scope.sites.all, scope.options.rules);
    let mut all = BTreeMap::<_, Vec<Shown>>::new();
    let several = || sites.iter().enumerate().filter(|(_, site)| site.has_several_addresses);
    let recent = several().flat_map(|(_, site)| site.served_days.iter().rev().take(RECENT_DAYS));
    let Some(since) = recent.min().map(|day| day * DAY) else { return Ok(all) };
    let place = |text: TextId| -> Result<Option<Place>> {
        let Address { host, https, .. } = Address::parse(scope.tally.text(text)?.as_bytes());
        let site = several().find(|(_, site)| site.is_named(rules.site(&host)));
        Ok(site.zip(https).map(|((at, _), https)| (at, https, host)))
    };
    let is_shown = |row: &Row| {
        row.time() >= since && row.marks.has(Marks::LOADED) && !row.marks.has(Marks::SUM)
    };
    let shares = each_partition(|own: &mut Vec<(Place, Arrivals)>, partition| {
        let (mut known, mut done) = (HashMap::new(), Ok(()));
        scope.tally.rows(partition, &[Stream::Files], |row| {
            let look_up = || {
                let place = place(row.referrer).map_err(|error| done = Err(error)).ok()??;
                own.iter().position(|it| it.0 == place).or_else(|| {
                    own.push((place, Arrivals::default()));
                    Some(own.len() - 1)
                })
            };
            if is_shown(row)
                && let Some(at) = *known.entry(row.referrer).or_insert_with(look_up)
            {
                let ((site, ..), arrivals) = &mut own[at];
                arrivals.add(row, &sites[*site], scope);
            }
        })?;
        done
    })?;
    let mut places = BTreeMap::<Place, Arrivals>::new();
    shares.into_iter().flatten().for_each(|(at, own)| places.entry(at).or_default().merge(&own));
    for ((site, is_https, host), arrivals) in places {
        let address = format!("{}://{host}", if is_https { "https" } else { "http" });
        let shown = Shown { address, is_https, demand: arrivals.finish() };
        all.entry((site, rules.site(&host).to_owned())).or_default().push(shown);
    }
    Ok(all)
}
