//! Fixes, rules and outages in JSON.

use super::object::object;
use crate::judge::advice::{self, What};
use crate::judge::proof::demand::Demand;
use crate::judge::symptoms;
use crate::model::Time;
use crate::redirects::rules::{self, Hold, Source};
use crate::report::wording::fixes as wording;

object!(Fix<'a> of (fix: &'a advice::Fix) {
    id: &'a str = &fix.id,
    site: Option<&'a str> = fix.site.as_deref(),
    kind: String = fix.what.kind(),
    summary: String = wording::summary(fix),
    advice: String = wording::advice(fix),
    hits: u64 = fix.hits,
    since: Option<Time> = fix.since,
    first: Option<Time> = fix.cost.demand.times().map(|[first, _]| first),
    last: Option<Time> = fix.cost.demand.times().map(|[_, last]| last),
    visitors: u64 = fix.cost.demand.visitors.count(),
    #[serde(flatten)]
    cost: Cost<'a> = Cost::of(&fix.cost.demand, fix.cost.linked, (fix.cost.referred, fix.cost.other_sites.named())),
    crawled: u64 = fix.cost.demand.crawled,
    linked_from: &'a [String] = fix.cost.linked_from.named(),
    linking_pages: usize = fix.cost.linked_from.count(),
    disallow: &'a [String] = match &fix.what {
        What::CrawlWaste { disallow, .. } => disallow,
        _ => &[],
    },
    urls: Vec<&'a str> = fix.items.iter().map(|item| &*item.url).collect(),
    findings: Vec<&'a str> = fix.findings(),
    checked: Option<Time> = fix.checked().max(),
    checks: Vec<Check<'a>> = (fix.items.iter())
        .filter_map(|item| Some(Check::of(&item.url, &item.id, item.check.as_ref()?)))
        .collect(),
});

object!(Check<'a> of (url: &'a str, finding: &'a str, check: &'a symptoms::Check) {
    url: &'a str = url,
    finding: &'a str = finding,
    checked: Option<Time> = (check.said != symptoms::Said::Nothing).then_some(check.time),
    detail: &'a str = &check.detail,
});

object!(Cost<'a> of (demand: &Demand, linked: u64, others: (u64, &'a [String])) {
    clients: u64 = demand.witnesses.known(),
    landings: u64 = demand.landings,
    own_link_hits: u64 = linked,
    other_site_hits: u64 = others.0,
    other_sites: &'a [String] = others.1,
});

object!(Rule<'a> of (rule: &'a rules::Rule) {
    site: Option<&'a str> = rule.site.as_deref(),
    from: &'a str = &rule.from,
    to: &'a str = &rule.to,
    kind: &'a str = match rule.source {
        Source::Pattern(_) => "pattern",
        Source::Host(_) => "host",
        _ => "exact",
    },
    finding: &'a str = rule.finding(),
    active: bool = rule.hold.is_none(),
    held_back: Option<HeldBack<'a>> = rule.hold.map(HeldBack::of),
    checked: Option<Time> = rule.checked,
});

object!(HeldBack<'a> of (hold: Hold) {
    kind: Hold = hold,
    reason: &'a str = hold.in_words(),
});

object!(Outage<'a> of (outage: &'a symptoms::Outage) {
    id: &'a str = &outage.id,
    site: Option<&'a str> = outage.site.as_deref(),
    start: Time = outage.start,
    end: Time = outage.end,
    ongoing: bool = outage.is_ongoing,
    status: u16 = outage.status,
    hits: u64 = outage.hits,
});

object!(Twin<'a> of (twin: &'a symptoms::Twin) {
    id: &'a str = &twin.id,
    site: Option<&'a str> = twin.site.as_deref(),
    kind: symptoms::TwinKind = twin.kind,
    url: &'a str = &twin.url,
    keep: &'a str = &twin.keep,
    hits: u64 = twin.demand.hits,
    crawled: u64 = twin.demand.crawled,
});
