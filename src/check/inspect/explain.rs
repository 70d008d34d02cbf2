//! All the evidence about one page.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use super::requests::{self, Request};
use crate::error::Result;
use crate::judge::advice::{Finding, Trouble};
use crate::judge::proof::destination::{destination, varies};
use crate::judge::proof::history::{History, State};
use crate::judge::proof::{Options, Scope};
use crate::judge::symptoms::NoticeKind;
use crate::judge::symptoms::{Broken, Missing, Symptoms, Variant, Verdict};
use crate::model::{Answer, DAY, Time};
use crate::store::tally::{Cell, LinkKind, Links, Page, Sizes, Tally};
use crate::url::normalize::{Address, Differences};
use crate::words::number;

#[derive(Debug, Clone, Default)]
pub struct Explanation {
    pub site: Option<String>,
    pub canonical: String,
    /// The page's state in a sentence.
    pub summary: String,
    pub forms: Vec<FormEvidence>,
    pub days: Vec<Day>,
    pub referrers: Vec<Count>,
    pub locations: Vec<Count>,
    pub crawlers: Vec<CrawlerVisits>,
    /// `None` unless they were asked for.
    pub requests: Option<Vec<Request>>,
    pub broken: Option<Broken>,
    pub missing: Option<Missing>,
    /// Dead pages whose successor this is.
    pub predecessors: Vec<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct FormEvidence {
    pub host: Option<String>,
    pub scheme: Option<&'static str>,
    pub url: String,
    pub differs: Differences,
    /// `None` if the page has no other form, or no live one.
    pub verdict: Option<Verdict>,
    pub why: String,
    pub hits: u64,
    pub statuses: BTreeMap<u16, u64>,
    pub first: Time,
    pub last: Time,
}

#[derive(Debug, Clone, Serialize)]
pub struct Day {
    pub date: String,
    pub statuses: BTreeMap<u16, u64>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Count {
    pub name: String,
    pub hits: u64,
    /// For a location: it was not logged, and browsers went on to it.
    pub inferred: bool,
}

#[derive(Debug, Clone, Serialize)]
pub struct CrawlerVisits {
    #[serde(flatten)]
    pub count: Count,
    pub last: Time,
    pub last_status: u16,
}

/// One explanation for each site that has the page.
pub fn explain(
    url: &str,
    with_requests: bool,
    tally: &Tally,
    findings: &Symptoms,
    options: &Options,
) -> Result<Vec<Explanation>> {
    let address = Address::parse(url.as_bytes());
    let (key, named) = (options.rules.key(&address.target).0, options.rules.site(&address.host));
    let scope = Scope::read(tally, options)?;
    let sites = scope
        .sites
        .all
        .iter()
        .filter(|site| named.is_empty() || !site.has_host || site.name == named);
    let wanted = sites.map(|site| (&*site.name, &*key)).collect();
    let found = scope.select(&wanted, Links::All, |page| {
        let requests = with_requests.then(|| requests::of(page, &scope)).transpose()?;
        Ok(Explanation { requests, ..describe(page, findings, &scope) })
    })?;
    let mut found = found.into_iter().collect::<Result<Vec<_>>>()?;
    found.sort_by_cached_key(|page| {
        (Reverse(page.forms.iter().map(|form| form.hits).sum::<u64>()), page.site.clone())
    });
    Ok(found)
}

fn site_name(name: &str) -> Option<String> {
    (!name.is_empty()).then(|| name.to_owned())
}

fn counts(hits: impl Iterator<Item = (String, u64)>) -> Vec<Count> {
    let mut sums: BTreeMap<String, u64> = BTreeMap::new();
    hits.for_each(|(name, hits)| *sums.entry(name).or_default() += hits);
    let mut counts: Vec<_> =
        sums.into_iter().map(|(name, hits)| Count { name, hits, inferred: false }).collect();
    counts.sort_by_key(|count| Reverse(count.hits));
    counts
}

fn describe(page: &Page, findings: &Symptoms, scope: &Scope) -> Explanation {
    let site = site_name(page.site);
    let is_it = |other: &Option<String>, key: &str| *other == site && key == page.key;
    let variant = findings.variants.iter().find(|variant| is_it(&variant.site, &variant.key));
    let broken =
        findings.broken.iter().find(|broken| is_it(&broken.page.site, &broken.page.key)).cloned();
    let missing = findings
        .missing
        .iter()
        .find(|missing| is_it(&missing.page.site, &missing.page.key))
        .cloned();
    let dead = findings.dead_pages();
    let predecessors =
        dead.filter(|dead| dead.successor.as_ref().is_some_and(|new| is_it(&dead.site, &new.key)));
    let mut days: BTreeMap<i64, BTreeMap<u16, u64>> = BTreeMap::new();
    page.cells().for_each(|cell| {
        *days.entry(cell.first.div_euclid(DAY)).or_default().entry(cell.status).or_default() +=
            cell.hits
    });
    let links = |kind| {
        let links =
            page.forms.iter().flat_map(|form| &form.links).filter(move |link| link.kind == kind);
        counts(links.filter(|link| link.hits > 0).map(|link| (link.url.to_string(), link.hits)))
    };
    let history = History::of(page.cells());
    let summary = match (&broken, &missing, variant) {
        (Some(broken), ..) => format!(
            "It broke between {} and {}, and is {}.",
            broken.last_ok.short(),
            broken.page.first_404.short(),
            match broken.state {
                State::Open => "still not found",
                State::Recovered => "back",
                State::Redirected => "redirected now",
            }
        ),
        (_, Some(missing), _) => {
            format!("It was never seen live, and it matters: {}.", missing.evidence.join("; "))
        }
        _ if let Some(failure) = failure(page, findings, scope) => failure,
        (_, _, Some(variant)) => format!("Keep {}: {}.", variant.preferred, variant.reason),
        _ if history.now == Answer::Gone => {
            "It was never seen live, and nothing shows that it matters.".to_owned()
        }
        _ if history.now >= Answer::Forbidden => format!("It {}.", behaviour(history.now)),
        _ => format!("It {}. There is nothing to do.", behaviour(history.now)),
    };
    Explanation {
        site: site.clone(),
        canonical: page.key.to_owned(),
        summary,
        forms: forms(page, variant),
        days: days
            .into_iter()
            .map(|(day, statuses)| Day { date: Time(day * DAY).format("%F"), statuses })
            .collect(),
        referrers: links(LinkKind::Referrer),
        locations: links(LinkKind::Location).into_iter().chain(inferred(page, scope)).collect(),
        crawlers: crawlers(page),
        requests: None,
        predecessors: predecessors.map(|dead| dead.path.clone()).collect(),
        broken,
        missing,
    }
}

fn crawlers(page: &Page) -> Vec<CrawlerVisits> {
    let name = |cell: &Cell| {
        let purpose = crate::model::name_of(cell.crawler.purpose()?);
        let trust = if cell.crawler.is_verified() { "verified" } else { "claimed" };
        Some(format!("{} ({purpose}, {trust})", cell.crawler.name()))
    };
    let named = Vec::from_iter(page.cells().filter_map(|cell| Some((name(cell)?, cell))));
    let visits = |count: Count| {
        let own = named.iter().filter(|(name, _)| *name == count.name);
        // Within one second, the page comes after the redirect to it.
        let (last, Reverse(last_status)) =
            own.map(|(_, it)| (it.last, Reverse(it.status))).max()?;
        Some(CrawlerVisits { count, last: Time(last), last_status })
    };
    counts(named.iter().map(|(name, cell)| (name.clone(), cell.hits)))
        .into_iter()
        .filter_map(visits)
        .collect()
}

/// The targets that browsers show for the forms with no logged `Location`.
fn inferred(page: &Page, scope: &Scope) -> Vec<Count> {
    let Some(site) = scope.sites.index(page.site).map(|at| &scope.sites.all[at]) else {
        return Vec::new();
    };
    let targets = page.forms.iter().filter_map(|form| {
        let history = History::of(form.cells.iter());
        let answer = [history.now, Answer::Moved, Answer::Temporary]
            .into_iter()
            .find(|it| it.is_redirect() && history.hits(*it) > 0)?;
        if answer == Answer::Temporary && varies(form, site, scope) {
            let next = form.links.iter().filter(|link| link.kind == LinkKind::Next);
            return Some(next.map(|link| (link.url.to_string(), link.hits)).collect());
        }
        let to = destination(&[form], answer, site, scope).filter(|to| to.is_inferred)?;
        Some(vec![(to.url, history.hits(answer))])
    });
    counts(targets.flatten()).into_iter().map(|count| Count { inferred: true, ..count }).collect()
}

/// What the report says of a page that the server fails on, or refuses.
fn failure(page: &Page, findings: &Symptoms, scope: &Scope) -> Option<String> {
    let is_of_page = |finding: &Finding| {
        matches!(finding.trouble, Trouble::Notice(NoticeKind::ServerError | NoticeKind::Forbidden))
            && finding.site == site_name(page.site)
            && scope.options.rules.key(&finding.url).0 == page.key
    };
    let began = findings.open().into_iter().find(is_of_page)?.began()?;
    let last = page.cells().filter(|cell| cell.status >= 400).max_by_key(|cell| cell.last)?;
    let status = last.status;
    Some(format!(
        "It has answered {status} since {}. The server's error log has the cause.",
        began.short()
    ))
}

fn behaviour(answer: Answer) -> &'static str {
    match answer {
        Answer::Live => "is live",
        Answer::Gone => "is not found",
        Answer::Temporary => "redirects temporarily",
        Answer::Moved => "redirects permanently",
        Answer::Forbidden => "is forbidden",
        Answer::Other => "only ever answered with an error or no content",
    }
}

fn forms(page: &Page, variant: Option<&Variant>) -> Vec<FormEvidence> {
    let judged = variant.iter().flat_map(|variant| &variant.forms);
    let judged: hashbrown::HashMap<_, _> = judged
        .map(|form| ((form.host.as_deref().unwrap_or_default(), form.scheme, &*form.url), form))
        .collect();
    let forms = page.forms.iter().map(|form| {
        let scheme = form.https.map(|https| if https { "https" } else { "http" });
        let judged = judged
            .get(&(form.host, scheme, form.url))
            .or_else(|| judged.get(&(form.host, None, form.url)));
        let verdict = judged.map(|form| form.verdict);
        let mut why = match verdict {
            Some(Verdict::Preferred) => {
                variant.map(|variant| variant.reason.clone()).unwrap_or_default()
            }
            Some(Verdict::Duplicate) => "it is live beside the preferred form: redirect it".into(),
            Some(Verdict::Dead) => {
                "it is not found while the preferred form is live: redirect it".into()
            }
            Some(Verdict::Temporary) => "it redirects temporarily: make that permanent".into(),
            Some(Verdict::Tagged) => "it only adds parameters: set rel=canonical, which logs \
                                      cannot see, and do not redirect"
                .into(),
            Some(Verdict::Lookalike) => {
                "its steady size shows that it is another page: leave it".into()
            }
            _ => format!("it {}", behaviour(History::of(form.cells.iter()).now)),
        };
        match Sizes::of(form.cells.iter()) {
            Sizes { count: 0, .. } => {}
            Sizes { least, most, .. } if least == most => {
                why += &format!(" ({} bytes)", number(least.into()))
            }
            Sizes { least, most, .. } => {
                why += &format!(" ({} to {} bytes)", number(least.into()), number(most.into()))
            }
        }
        let mut statuses = BTreeMap::new();
        form.cells.iter().for_each(|cell| *statuses.entry(cell.status).or_default() += cell.hits);
        FormEvidence {
            host: site_name(form.host),
            scheme,
            url: form.url.to_owned(),
            differs: judged.map(|form| form.differs).unwrap_or_default(),
            verdict,
            why,
            hits: statuses.values().sum(),
            statuses,
            first: Time(form.cells.iter().map(|cell| cell.first).min().unwrap_or_default()),
            last: Time(form.cells.iter().map(|cell| cell.last).max().unwrap_or_default()),
        }
    });
    let mut forms: Vec<_> = forms.collect();
    forms.sort_by_key(|form| (form.verdict, Reverse(form.hits)));
    forms
}
