//! The visits that AI assistants send.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use hashbrown::HashMap;

use super::table::placed;
use super::top::Top;
use crate::error::Result;
use crate::judge::proof::Scope;
use crate::lists::crawlers::Crawler;
use crate::model::{Answer, Time};
use crate::store::tally::{
    ASSISTANTS, FormId, Marks, Row, Stream, TextId, assistant, each_partition,
};

const CHATGPT: usize = 0;

#[derive(Debug, Clone, serde::Serialize)]
pub struct Assistant {
    pub name: &'static str,
    /// The pages that it sent visitors to, and those of them that were not found.
    pub visits: Top,
    pub not_found: Top,
}

/// A visit that was redirected counts where it arrived.
fn may_be_sent(row: &Row) -> bool {
    row.crawler == Crawler::NONE
        && (row.marks.has(Marks::TAGGED_BY_CHATGPT) || row.referrer != TextId::NONE)
        && row.marks.has(Marks::LINK)
        && !row.marks.has(Marks::SEARCHED)
        && !row.form.is_file()
}

/// The busiest first.
pub(super) fn visits(scope: &Scope) -> Result<Vec<Assistant>> {
    let tally = scope.tally;
    type Share = (HashMap<TextId, Option<usize>>, BTreeMap<usize, [Top; 2]>);
    let shares = each_partition(|(known, tops): &mut Share, partition| {
        let (mut sent, mut done) = (HashMap::<FormId, Vec<(usize, Row)>>::new(), Ok(()));
        tally.rows(partition, &[Stream::Pages, Stream::Failures], |row| {
            let look_up =
                || assistant(&tally.text(row.referrer).map_err(|it| done = Err(it)).ok()?);
            let assistant =
                may_be_sent(row).then(|| match row.marks.has(Marks::TAGGED_BY_CHATGPT) {
                    // A tag stays in the URL when the page is loaded again from the site itself.
                    true if row.referrer == TextId::NONE => Some(CHATGPT),
                    _ => *known.entry(row.referrer).or_insert_with(look_up),
                });
            if let Some(assistant) = assistant.flatten().filter(|_| !scope.scanners.has(row)) {
                sent.entry(row.form).or_default().push((assistant, *row));
            }
        })?;
        // By assistant, whether it was not found, and page: the hits, and the last of them.
        let mut pages: BTreeMap<(usize, usize, String), (u64, i64)> = BTreeMap::new();
        for name in tally.names(partition, |head| sent.contains_key(&head.id))?.iter() {
            let Some(site) = scope.sites.index(tally.site(name.head.origin)) else { continue };
            let url = crate::judge::proof::page::untagged(name.url(), scope);
            for (assistant, row) in &sent[&name.head.id] {
                for list in 0..=usize::from(row.answer() == Answer::Gone) {
                    let place = (*assistant, list, placed(site, &url, &scope.sites).into());
                    let sum = pages.entry(place).or_default();
                    *sum = (sum.0 + row.hits(), sum.1.max(row.time()));
                }
            }
        }
        for ((assistant, list, url), (hits, last)) in pages {
            tops.entry(assistant).or_default()[list].add(url, hits, Some(Time(last)));
        }
        done
    })?;
    let mut all: BTreeMap<usize, [Top; 2]> = BTreeMap::new();
    for (assistant, own) in shares.into_iter().flat_map(|share| share.1) {
        all.entry(assistant).or_default().iter_mut().zip(own).for_each(|(sum, it)| sum.merge(it));
    }
    let mut all = Vec::from_iter(all.into_iter().map(|(at, mut tops)| {
        tops.iter_mut().for_each(Top::finish);
        let [visits, not_found] = tops;
        Assistant { name: ASSISTANTS[at].0, visits, not_found }
    }));
    all.sort_by_key(|assistant| Reverse(assistant.visits.hits));
    Ok(all)
}
