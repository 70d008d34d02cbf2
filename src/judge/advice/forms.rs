//! Groups the wrong forms of pages by the one rule that would mend them.

use std::collections::{BTreeMap, BTreeSet};

use super::fix::{Cost, Fix, Item, What};
use crate::judge::proof::audience::Audience;
use crate::judge::proof::enough::{MIN_WITNESSES, SEVERAL};
use crate::judge::proof::links::OtherSites;
use crate::judge::symptoms::{Findings, Form, Variant, Verdict};
use crate::model::name_of;
use crate::normalize::{Difference, Differences};
use crate::rules::Hold;

/// Forms that are served, and have fewer hits than this together, do no harm worth a row.
const MIN_HITS: u64 = 10;
/// Parameters make forms without end, so with them it takes this many search-crawler hits, and
/// this share of all.
const MIN_CRAWLED_QUERIES: u64 = 20;
const MIN_SHARE_OF_QUERIES: f64 = 0.05;

const ORIGIN: Differences = Differences::of(&[Difference::Host, Difference::Scheme]);
const OF_QUERY: Differences = Differences::of(&[Difference::ParamOrder, Difference::DefaultParam]);

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Group {
    /// The scheme and host to keep.
    Origin(String),
    Difference(Difference),
    Tagged,
}

type Member<'a> = (&'a Variant, &'a Form);

pub fn fixes(findings: &Findings) -> Vec<Fix> {
    let mut groups: BTreeMap<_, Vec<Member>> = BTreeMap::new();
    for variant in &findings.variants {
        for form in variant.forms.iter().filter(|form| form.urgent) {
            for group in groups_of(variant, form) {
                groups.entry((&variant.site, group)).or_default().push((variant, form));
            }
        }
    }
    let crawled = |site: &Option<String>| findings.size_of(site).search_hits;
    groups.retain(|(site, group), members| is_worth_a_row(group, members, crawled(site)));
    let mut fixes = Vec::from_iter(groups.iter().map(|((site, group), members)| {
        let (what, subject) = match group {
            Group::Origin(to) => {
                let from = BTreeSet::from_iter(members.iter().map(|(_, form)| origin(form)));
                (What::Host { from: from.into_iter().collect(), to: to.clone() }, String::new())
            }
            Group::Difference(difference) => (What::Duplicate(*difference), difference.to_string()),
            Group::Tagged => (What::Tagged, String::new()),
        };
        let has_target = matches!(group, Group::Difference(_));
        Fix::new(site, what, &subject, members.iter().map(|it| item(*it, has_target)).collect())
    }));
    // Of a site's host fixes, which have one id, the busiest stays: advice never points both ways.
    fixes.sort_by(|a, b| (&a.id, b.hits).cmp(&(&b.id, a.hits)));
    fixes.dedup_by(|next, kept| next.id == kept.id);
    fixes
}

/// One fix for each kind of twin that a search engine has met.
pub fn of_twins(findings: &Findings) -> Vec<Fix> {
    let mut groups: BTreeMap<_, Vec<Item>> = BTreeMap::new();
    for twin in findings.twins.iter().filter(|it| it.is_current && it.audience.is_known_to_search())
    {
        groups.entry((&twin.site, twin.kind)).or_default().push(Item {
            finding: twin.id.clone(),
            url: twin.url.clone(),
            hits: twin.audience.hits,
            target: Some(twin.keep.clone()),
            cost: Cost { audience: twin.audience.clone(), ..Cost::default() },
            ..Item::default()
        });
    }
    let fixes = groups
        .into_iter()
        .map(|((site, kind), items)| Fix::new(site, What::Twins(kind), &name_of(kind), items));
    fixes
        .filter(|fix| fix.hits >= MIN_HITS && fix.cost.audience.witnesses.count() >= SEVERAL)
        .collect()
}

fn origin(form: &Form) -> String {
    let scheme = form.scheme.map(|scheme| format!("{scheme}://")).unwrap_or_default();
    scheme + form.host.as_deref().unwrap_or_default()
}

fn groups_of(variant: &Variant, form: &Form) -> impl Iterator<Item = Group> {
    let is_other_origin = form.verdict == Verdict::Duplicate && form.differs.overlaps(ORIGIN);
    let rest = form.differs.minus(ORIGIN).minus(Differences::TAGS);
    // A rule for the path comes first. What then differs in the query is another matter.
    let difference = rest.minus(OF_QUERY).iter().chain(rest.iter()).next();
    // Crawlers fetch whatever answers, so they do not show that it is a page.
    let is_used = variant.forms[0].audience.visitors.count() > 0 || !variant.decided;
    let is_same_page = is_used && !form.has_other_size && !form.is_listed_apart;
    let groups = [
        is_other_origin.then(|| Group::Origin(origin(&variant.forms[0]))),
        difference.filter(|_| is_same_page).map(Group::Difference),
        (form.verdict == Verdict::Tagged).then_some(Group::Tagged),
    ];
    groups.into_iter().flatten()
}

/// `search_hits` are those of the whole site.
fn is_worth_a_row(group: &Group, members: &[Member], search_hits: u64) -> bool {
    let current = members.iter().map(|(_, form)| *form).filter(|form| form.is_current);
    let sum = |test: fn(&Form) -> bool| {
        Audience::of_all(current.clone().filter(|form| test(form)).map(|form| &form.audience))
    };
    let noticed = sum(|form| form.verdict != Verdict::Dead && form.is_noticed);
    let failing = sum(|form| form.verdict == Verdict::Dead && form.is_noticed);
    match group {
        Group::Difference(difference) if !OF_QUERY.has(*difference) => {
            noticed.witnesses.count() >= SEVERAL && noticed.hits >= MIN_HITS
                || failing.visitors.count() >= SEVERAL
        }
        Group::Origin(_) => noticed.witnesses.count() >= SEVERAL && noticed.hits >= MIN_HITS,
        _ => {
            noticed.witnesses.count() >= MIN_WITNESSES
                && noticed.crawled >= MIN_CRAWLED_QUERIES
                && noticed.crawled as f64 >= MIN_SHARE_OF_QUERIES * search_hits as f64
        }
    }
}

fn item((variant, form): Member, has_target: bool) -> Item {
    Item {
        finding: variant.id.clone(),
        url: form.url.clone(),
        hits: form.hits,
        target: (has_target && variant.decided).then(|| variant.preferred.clone()),
        detail: match form.verdict {
            _ if !has_target => None,
            _ if !variant.decided => Some(format!("or {}; {}", variant.preferred, variant.reason)),
            Verdict::Dead => Some("answers 404".to_owned()),
            Verdict::Temporary => Some("redirects only temporarily".to_owned()),
            _ => None,
        },
        rule_hold: form.takes_posts.then_some(Hold::TakesPosts),
        cost: Cost::of(&form.audience, &form.own_links, &OtherSites::default()),
        ..Item::default()
    }
}
