//! The conclusion, and the lines about what needs no row.

use std::collections::{BTreeMap, BTreeSet};

use super::{Digest, Source};
use crate::judge::advice::What;
use crate::judge::proof::history::State;
use crate::judge::proof::sites::CrawlerHits;
use crate::judge::symptoms::{Probes, SpikeCause, Symptoms, Verdict};
use crate::lists::crawlers::Purpose;
use crate::model::{Skip, name_of};
use crate::report::{Contents, Style, wording};
use crate::url::mask;
use crate::url::normalize::parts::split_query;
use crate::url::normalize::{Difference, Differences, Rules, param_name};
use crate::words::{count, number, some_of, span};

fn nonzero(amount: usize, text: impl FnOnce(usize) -> String) -> Option<String> {
    (amount > 0).then(|| text(amount))
}

/// Into a shell, where a stranger's path with anything odd in it will not do.
pub fn is_safe_to_paste(path: &str) -> bool {
    path.len() < 60
        && path.bytes().all(|b| b.is_ascii_alphanumeric() || b"/-_.%".contains(&b))
        && mask::secrets(path) == path
}

pub fn conclude(digest: &mut Digest, report: &Contents, style: &Style) {
    let fixes = &report.advice.fixes;
    digest.scope = format!(
        "{}, {}.",
        span(digest.period.1 - digest.period.0 + 1),
        count(report.findings.input.requests, "request")
    );
    digest.conclusion = wording::fixes::conclusion(fixes);
    if style.is_news {
        digest.conclusion.insert_str(0, "New: ");
        digest.subject = Some(wording::fixes::subject(fixes, style.site));
        return;
    }

    if let Some(checks) = &report.findings.checks {
        digest.conclusion += &format!(
            " The site answered for {} that the logs show a fault of. Pages that work in the logs were \
             not asked for: to test a new site before its launch, use `map` and `verify` with --against.",
            count(checks.answered(), "URL")
        );
    }
    let about_pages = fixes
        .iter()
        .filter(|fix| fix.is_about_dead_pages() || matches!(fix.what, What::Duplicate(_)));
    let candidates = about_pages.flat_map(|fix| &fix.items).map(|item| &item.url);
    let ids = report.advice.taken_up();
    let has_rules = report.advice.rules.iter().any(|rule| ids.contains(rule.finding()));
    digest.next.extend(
        candidates
            .take(100)
            .find(|path| is_safe_to_paste(path))
            .map(|path| format!("slugwatch explain {path} {}", style.inputs)),
    );
    digest
        .next
        .extend(has_rules.then(|| format!("slugwatch redirects --server nginx {}", style.inputs)));
}

/// What the site itself has shown to need nothing more.
fn fixed(findings: &Symptoms, source: &Source) -> String {
    const NAMED: usize = 3;
    let fixed = findings.checks.iter().flat_map(|checks| checks.fixed());
    let fixed = Vec::from_iter(fixed.map(|(url, _, check)| format!("{url} ({})", check.detail)));
    let Some(checks) = findings.checks.as_ref().filter(|_| !fixed.is_empty()) else {
        return String::new();
    };
    let named = some_of(&fixed, if source.all || source.is_page { source.top } else { NAMED });
    let urls = count(fixed.len(), "URL");
    format!("the site showed {urls} to be fine on {} UTC: {named}", checks.time.short())
}

pub fn lines(report: &Contents, source: &Source, rules: &Rules) -> Vec<(&'static str, String)> {
    let findings = source.findings;
    let label = |short, plain| if source.is_page { plain } else { short };
    let lines = [
        (label("Fixed", "Already fixed"), fixed(findings, source)),
        (label("Forms", "Other spellings"), forms(findings)),
        ("Tracking", tracking(findings, rules)),
        ("Crawlers", crawlers(findings, source)),
        (label("Fine", "Already fine"), fine(findings)),
        (label("Small", "Too small to act on"), small(report, source)),
        (label("Probes", "Scanners' guesses"), probes(findings, source.all)),
        ("Not judged", findings.limits.join("; ")),
        ("Input", input(report, source.all)),
    ];
    lines.into_iter().filter(|(_, text)| !text.is_empty()).collect()
}

/// How many pages are served, or not found, under another spelling.
fn forms(findings: &Symptoms) -> String {
    let mut pages: BTreeMap<Difference, u64> = BTreeMap::new();
    for variant in &findings.variants {
        let wrong =
            variant.forms.iter().filter(|form| form.verdict.gets_rule() && form.demand.hits > 0);
        let differs = wrong.fold(Differences::default(), |all, form| all.union(form.differs));
        differs.minus(Differences::TAGS).iter().for_each(|it| *pages.entry(it).or_default() += 1);
    }
    let parts = pages
        .iter()
        .map(|(difference, pages)| format!("{difference} on {}", count(*pages, "page")));
    parts.collect::<Vec<_>>().join(", ")
}

/// The findings that no fix takes up.
fn small(report: &Contents, source: &Source) -> String {
    let findings = &report.findings;
    let ids = report.advice.taken_up();
    let open = findings.broken.iter().filter(|broken| broken.state == State::Open);
    let dead = open.map(|broken| &broken.page).chain(findings.missing.iter().map(|it| &it.page));
    let (retired, quiet): (Vec<_>, Vec<_>) =
        dead.filter(|page| !ids.contains(&*page.id)).partition(|page| page.is_retired);
    let varied = findings.variants.iter().filter(|it| it.is_urgent() && !ids.contains(&*it.id));
    let notices = findings.notices.iter().filter(|it| !ids.contains(&*it.id) && !it.kind.is_echo());
    let items = notices.flat_map(|notice| &notice.items).filter(|item| !ids.contains(&*item.id));
    let parts = [
        nonzero(quiet.len(), |n| format!("{} that few ask for", count(n, "dead page"))),
        nonzero(retired.len(), |n| format!("{} retired with 410", count(n, "page"))),
        nonzero(varied.count(), |n| format!("{} with rare other forms", count(n, "page"))),
        nonzero(items.count(), |n| count(n, "minor notice")),
    ];
    let parts = Vec::from_iter(parts.into_iter().flatten());
    let hint = match source {
        Source { all: true, .. } => "",
        Source { is_page: true, .. } => ". The search and the CSV have them.",
        _ => " (--all lists them)",
    };
    nonzero(parts.len(), |_| parts.join("; ") + hint).unwrap_or_default()
}

fn tracking(findings: &Symptoms, rules: &Rules) -> String {
    let (mut pages, mut crawled): (BTreeMap<String, u64>, _) = (BTreeMap::new(), 0);
    for variant in &findings.variants {
        let forms = || variant.forms.iter().filter(|form| form.verdict == Verdict::Tagged);
        let pairs = forms().flat_map(|form| {
            split_query(&form.url)
                .0
                .split(';')
                .skip(1)
                .chain(split_query(&form.url).1.into_iter().flat_map(|q| q.split('&')))
        });
        let names = pairs
            .filter(|pair| pair.contains("=*"))
            .map(|pair| param_name(pair).trim_start_matches("amp;").to_ascii_lowercase());
        // By the entry of the policy that matches, such as `utm_*`.
        let family = |name: String| {
            let mut patterns =
                rules.policy.tracking_params.iter().chain(&rules.policy.session_params);
            patterns
                .find(|pattern| {
                    pattern.strip_suffix('*').is_some_and(|start| name.starts_with(start))
                })
                .cloned()
                .unwrap_or(name)
        };
        names
            .map(family)
            .collect::<BTreeSet<_>>()
            .into_iter()
            .for_each(|name| *pages.entry(name).or_default() += 1);
        crawled += usize::from(forms().any(|form| form.crawled > 0));
    }
    let mut pages: Vec<_> = pages.into_iter().collect();
    pages.sort_by_key(|(_, pages)| std::cmp::Reverse(*pages));
    let names: Vec<String> =
        pages.iter().map(|(name, pages)| format!("{name} on {}", count(*pages, "page"))).collect();
    let crawled = if crawled == 0 { "none".to_owned() } else { count(crawled, "page") };
    nonzero(names.len(), |_| {
        format!("parameters {}; {crawled} crawled with them", some_of(&names, 4))
    })
    .unwrap_or_default()
}

fn crawlers(findings: &Symptoms, &Source { all, is_page, .. }: &Source) -> String {
    let is_verifying = findings.crawlers.iter().any(|crawler| crawler.verified > 0);
    let describe = |crawler: &CrawlerHits| match crawler.verified {
        0 => format!("{} {}", crawler.name, number(crawler.hits)),
        verified => {
            format!("{} {} ({} verified)", crawler.name, number(crawler.hits), number(verified))
        }
    };
    let purposes = [(Purpose::Search, "search"), (Purpose::Ai, "AI"), (Purpose::Other, "other")];
    let lists =
        purposes.into_iter().take(if all { 3 } else { 2 }).filter_map(|(purpose, label)| {
            let names: Vec<String> = findings
                .crawlers
                .iter()
                .filter(|crawler| crawler.purpose == purpose)
                .map(describe)
                .collect();
            nonzero(names.len(), |_| {
                format!("{label}: {}", some_of(&names, if all { usize::MAX } else { 2 }))
            })
        });
    let lists: Vec<String> = lists.collect();
    let caveat = match (is_page, is_verifying) {
        (true, _) => ". A crawler is known by the name that it gives.",
        (_, true) => " (the rest claimed)",
        (_, false) => " (claimed)",
    };
    nonzero(lists.len(), |_| lists.join("; ") + caveat).unwrap_or_default()
}

fn fine(findings: &Symptoms) -> String {
    let forms = || findings.variants.iter().flat_map(|variant| &variant.forms);
    let of = |verdict| forms().filter(|form| form.verdict == verdict).count();
    let redirected = findings.causes.iter().filter(|cause| cause.verdict == Verdict::Redirected);
    let redirected: Vec<String> = redirected
        .map(|cause| cause.difference)
        .collect::<BTreeSet<_>>()
        .iter()
        .map(|d| d.to_string())
        .collect();
    let pages = |state| findings.broken.iter().filter(|broken| broken.state == state).count();
    let parts: Vec<String> = [
        nonzero(of(Verdict::Redirected), |n| {
            format!("{} already redirected ({})", count(n, "variant"), some_of(&redirected, 3))
        }),
        nonzero(of(Verdict::Lookalike), |n| {
            format!(
                "{} only like another page's",
                count(n, "URL") + if n == 1 { " looks" } else { " look" }
            )
        }),
        nonzero(pages(State::Redirected), |n| {
            format!("{} now redirected", count(n, "broken page"))
        }),
        nonzero(pages(State::Recovered), |n| format!("{} recovered from 404s", count(n, "page"))),
    ]
    .into_iter()
    .flatten()
    .collect();
    parts.join("; ")
}

fn probes(findings: &Symptoms, all: bool) -> String {
    let Probes { paths, hits_404, examples } = &findings.probes;
    let bursts = findings.spikes.iter().filter(|spike| spike.cause == SpikeCause::Probes).count();
    let bursts = nonzero(bursts, |n| format!(", {}", count(n, "burst"))).unwrap_or_default();
    let examples = if all { format!(", such as {}", examples.join(", ")) } else { String::new() };
    nonzero(*paths as usize, |n| {
        format!(
            "{} ignored ({}{bursts}){examples}",
            count(n, "never-live path"),
            count(*hits_404, "hit")
        )
    })
    .unwrap_or_default()
}

fn input(report: &Contents, all: bool) -> String {
    let mut skipped: BTreeMap<Skip, u64> = BTreeMap::new();
    let reasons =
        report.files.iter().filter(|file| file.note.is_none()).flat_map(|file| &file.skipped);
    reasons
        .filter(|(why, _)| all || !matches!(why, Skip::Blank | Skip::Comment))
        .for_each(|(why, lines)| *skipped.entry(*why).or_default() += lines);
    let reasons: Vec<String> =
        skipped.iter().map(|(why, lines)| format!("{} {}", number(*lines), name_of(why))).collect();
    let (copies, others): (Vec<_>, Vec<_>) =
        report.files.iter().filter(|file| file.note.is_some()).partition(|file| file.is_copy);
    let name = |path: &str| {
        std::path::Path::new(path).file_name().unwrap_or_default().to_string_lossy().into_owned()
    };
    let others: Vec<String> = others
        .iter()
        .filter_map(|file| {
            Some(format!("{} ({})", name(&file.path), file.note.as_ref()?.in_words()))
        })
        .collect();
    let parts = [
        nonzero(reasons.len(), |_| format!("lines skipped: {}", reasons.join(", "))),
        nonzero(others.len(), |_| {
            format!("passed over {}", some_of(&others, if all { usize::MAX } else { 4 }))
        }),
        nonzero(copies.len(), |n| {
            format!("{} held only lines that were already counted", count(n, "file"))
        }),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join("; ")
}
