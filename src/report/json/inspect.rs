//! `explain` and `verify` in JSON.

use super::dead::{Broken, Missing, Moves};
use super::object::{SCHEMA, object};
use crate::check::inspect;
use crate::check::inspect::{Count, Day, FormEvidence};
use crate::check::verify::{self, Checked, Landings};
use crate::model::Time;

object!(Explanations<'a> of (pages: &'a [inspect::Explanation], moves: &Moves<'a>) {
    schema: u32 = SCHEMA,
    pages: Vec<Explanation<'a>> = pages.iter().map(|page| Explanation::of(page, moves)).collect(),
});

object!(Explanation<'a> of (page: &'a inspect::Explanation, moves: &Moves<'a>) {
    site: Option<&'a str> = page.site.as_deref(),
    canonical: &'a str = &page.canonical,
    summary: &'a str = &page.summary,
    forms: &'a [FormEvidence] = &page.forms,
    days: &'a [Day] = &page.days,
    referrers: &'a [Count] = &page.referrers,
    locations: &'a [Count] = &page.locations,
    crawlers: &'a [inspect::CrawlerVisits] = &page.crawlers,
    requests: Option<&'a [inspect::Request]> = page.requests.as_deref(),
    broken: Option<Broken<'a>> = page.broken.as_ref().map(|page| Broken::of(page, moves)),
    missing: Option<Missing<'a>> = page.missing.as_ref().map(|page| Missing::of(page, moves)),
    predecessors: &'a [String] = &page.predecessors,
});

object!(Verification<'a> of (result: &'a verify::Verification, moves: &Moves<'a>) {
    schema: u32 = SCHEMA,
    went_live: Option<Time> = result.went_live,
    landings: Landings = result.landings,
    rows: &'a [Checked] = &result.rows,
    undecided: &'a [verify::Undecided] = &result.undecided,
    unmapped: &'a [String] = &result.unmapped,
    live: Option<&'a verify::Coverage> = result.live.as_ref(),
    forgotten: Vec<Broken<'a>> =
        result.forgotten.iter().map(|page| Broken::of(page, moves)).collect(),
});
