//! The JSON report. Fields may be added, but never renamed or removed.

use std::collections::BTreeMap;

use super::dead::{self, Moves};
use super::fixes::{Check, Fix, HeldBack, Outage, Rule, Twin};
use super::object::{SCHEMA, object};
use crate::judge::advice::disallow;
use crate::judge::symptoms::{self, NoticeKind, SpikeCause, Topic, Verdict};
use crate::lists::crawlers::Purpose;
use crate::model::{Skip, Time};
use crate::redirects::rules::Hold;
use crate::report::{Contents, wording};
use crate::url::normalize::{Difference, Differences};

object!(Report<'a> of (report: &'a Contents, found: &'a symptoms::Symptoms, moves: &Moves<'a>) {
    schema: u32 = SCHEMA,
    files: Vec<File<'a>> = report.files.iter().map(File::of).collect(),
    input: Input<'a> = Input::of(&found.input),
    fixes: Vec<Fix<'a>> = report.advice.fixes.iter().map(Fix::of).collect(),
    rules: Vec<Rule<'a>> = report.advice.rules.iter().map(Rule::of).collect(),
    already_fixed: Vec<Check<'a>> = (found.checks.iter().flat_map(|checks| checks.fixed()))
        .map(|(url, finding, check)| Check::of(url, finding, check))
        .collect(),
    variants: Vec<Variant<'a>> = found.variants.iter().map(Variant::of).collect(),
    twins: Vec<Twin<'a>> = found.twins.iter().map(Twin::of).collect(),
    broken: Vec<dead::Broken<'a>> =
        found.broken.iter().map(|page| dead::Broken::of(page, moves)).collect(),
    missing: Vec<dead::Missing<'a>> =
        found.missing.iter().map(|page| dead::Missing::of(page, moves)).collect(),
    spikes: Vec<Spike<'a>> = found.spikes.iter().map(Spike::of).collect(),
    outages: Vec<Outage<'a>> = found.outages.iter().map(Outage::of).collect(),
    moves: Vec<dead::Move<'a>> = found.moves.iter().map(dead::Move::of).collect(),
    causes: Vec<Cause<'a>> = found.causes.iter().map(Cause::of).collect(),
    notices: Vec<Notice<'a>> = found.notices.iter().map(Notice::of).collect(),
    crawlers: Vec<Crawler<'a>> = found.crawlers.iter().map(Crawler::of).collect(),
    probes: Probes<'a> = Probes::of(&found.probes),
    limits: &'a [String] = &found.limits,
});

object!(File<'a> of (file: &'a crate::store::scan::Outcome) {
    path: &'a str = &file.path,
    format: Option<&'a str> = file.format,
    requests: u64 = file.requests,
    skipped: &'a BTreeMap<Skip, u64> = &file.skipped,
    refitted: u64 = file.refitted,
    error: Option<&'a str> = file.error.as_deref(),
    note: Option<&'a str> = file.note.as_ref().map(|why| why.in_words()),
});

object!(Input<'a> of (totals: &'a crate::judge::proof::sites::Totals) {
    requests: u64 = totals.requests,
    statuses: &'a BTreeMap<u16, u64> = &totals.statuses,
    first: Option<Time> = totals.first,
    last: Option<Time> = totals.last,
});

object!(Variant<'a> of (page: &'a symptoms::Variant) {
    id: &'a str = &page.id,
    site: Option<&'a str> = page.site.as_deref(),
    preferred: &'a str = &page.preferred,
    reason: &'a str = &page.reason,
    decided: bool = page.decided,
    forms: Vec<Form<'a>> = page.forms.iter().map(Form::of).collect(),
});

object!(Form<'a> of (form: &'a symptoms::Form) {
    host: Option<&'a str> = form.host.as_deref(),
    scheme: Option<&'a str> = form.scheme,
    url: &'a str = &form.url,
    differs: Differences = form.differs,
    verdict: Verdict = form.verdict,
    urgent: bool = form.urgent,
    hits: u64 = form.hits,
    statuses: &'a BTreeMap<u16, u64> = &form.statuses,
    crawled: u64 = form.crawled,
    crawlers: &'a [&'a str] = &form.crawlers,
    linked_from: &'a [String] = form.own_links.pages.named(),
    clients: u64 = form.demand.witnesses.known(),
});

object!(Spike<'a> of (spike: &'a symptoms::Spike) {
    id: &'a str = &spike.id,
    site: Option<&'a str> = spike.site.as_deref(),
    start: Time = spike.start,
    end: Time = spike.end,
    hits_404: u64 = spike.hits_404,
    expected: u64 = spike.expected,
    cause: SpikeCause = spike.cause,
    paths: &'a [String] = &spike.paths,
});

object!(Cause<'a> of (cause: &'a symptoms::Cause) {
    site: Option<&'a str> = cause.site.as_deref(),
    verdict: Verdict = cause.verdict,
    difference: Difference = cause.difference,
    pages: u64 = cause.pages,
    hits: u64 = cause.hits,
    crawled: u64 = cause.crawled,
});

object!(Notice<'a> of (notice: &'a symptoms::Notice) {
    id: &'a str = &notice.id,
    site: Option<&'a str> = notice.site.as_deref(),
    topic: Topic = notice.kind.topic(),
    kind: NoticeKind = notice.kind,
    summary: String = wording::summary(notice),
    advice: &'a str = wording::advice(notice.kind),
    hits: u64 = notice.hits(),
    share: Option<f64> = notice.waste.map(|waste| waste.share),
    disallow: Vec<&'a str> = disallow(notice).collect(),
    items: Vec<Item<'a>> = notice.items.iter().map(|item| Item::of(item, notice.kind)).collect(),
});

object!(Item<'a> of (item: &'a symptoms::Item, kind: NoticeKind) {
    id: &'a str = &item.id,
    url: &'a str = &item.url,
    hits: u64 = item.hits,
    detail: Option<&'a str> = item.detail.as_deref(),
    linked_from: &'a [String] = item.own_links.pages.named(),
    held_back: Option<HeldBack<'a>> = Hold::of_trap(kind, item).map(HeldBack::of),
});

object!(Crawler<'a> of (crawler: &'a crate::judge::proof::sites::CrawlerHits) {
    name: &'a str = crawler.name,
    purpose: Purpose = crawler.purpose,
    hits: u64 = crawler.hits,
    verified: u64 = crawler.verified,
    hits_404: u64 = crawler.hits_404,
});

object!(Probes<'a> of (probes: &'a symptoms::Probes) {
    paths: u64 = probes.paths,
    hits_404: u64 = probes.hits_404,
    examples: &'a [String] = &probes.examples,
});
