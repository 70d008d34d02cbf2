//! The forms of all pages, rolled up by what differs.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::page::{Variant, Verdict};
use crate::url::normalize::Difference;

/// All forms of a site that have one verdict and one difference.
#[derive(Debug, Clone)]
pub struct Cause {
    pub site: Option<String>,
    pub verdict: Verdict,
    pub difference: Difference,
    pub pages: u64,
    pub hits: u64,
    pub crawled: u64,
}

/// Rolls the forms up by site, verdict and difference.
pub fn causes(variants: &[Variant]) -> Vec<Cause> {
    let mut causes = BTreeMap::new();
    for (at, variant) in variants.iter().enumerate() {
        for (form, difference) in
            variant.forms.iter().flat_map(|form| form.differs.iter().map(move |d| (form, d)))
        {
            let (last_page, cause) =
                causes.entry((form.verdict, &variant.site, difference)).or_insert_with(|| {
                    let (site, verdict) = (variant.site.clone(), form.verdict);
                    (None, Cause { site, verdict, difference, pages: 0, hits: 0, crawled: 0 })
                });
            cause.pages += u64::from(last_page.replace(at) != Some(at));
            cause.hits += form.hits;
            cause.crawled += form.crawled;
        }
    }
    let mut causes: Vec<Cause> = causes.into_values().map(|(_, cause)| cause).collect();
    causes.sort_by_key(|cause| (cause.verdict, Reverse(cause.pages)));
    causes
}
