//! The 404 spikes and the forms of each slug, for the top of the HTML page.

use std::cmp::Reverse;

use super::chart::Chart;
use super::document::{Document, Figure, Part, Table, masked};
use super::wording::spike_cause;
use crate::judge::proof::series::series;
use crate::judge::symptoms::{Form, Spike, SpikeCause, Symptoms, Variant, Verdict};
use crate::model::{DAY, HOUR, Seconds};
use crate::words::{count, number, some_of, verb};

/// It is a glance, and the to-do list follows.
const MAX_ROWS: usize = 5;
const MAX_FORMS: usize = 8;

pub fn document(findings: &Symptoms, period: (Seconds, Seconds)) -> Document {
    let mut document = Document::default();
    document.add("404s and their spikes", spikes(findings, period));
    document.add("Slugs in several forms", forms(findings, period));
    document
}

fn spikes(findings: &Symptoms, period: (Seconds, Seconds)) -> Vec<Part> {
    let hits = findings.traffic.iter().map(|hour| (hour.start, hour.hits_404)).collect();
    let chart = Chart::new("All 404s", vec![("bad", "not found", hits)], None, HOUR, period);
    let mut all = Vec::from_iter(&findings.spikes);
    all.sort_by_key(|spike| (spike.cause != SpikeCause::SlugChange, Reverse(spike.hits_404)));
    let (probes, spikes): (Vec<_>, Vec<_>) =
        all.into_iter().partition(|it| it.cause == SpikeCause::Probes);
    let row = |spike: &&Spike| {
        let site =
            findings.name_to_show(&spike.site).map(|site| format!("{site}: ")).unwrap_or_default();
        let figures =
            [spike.hits_404, spike.expected].map(|it| Figure::Text(number(it), it as f64));
        let start = Figure::Text(spike.start.date(), spike.start.0 as f64);
        (masked(&(site + &spike_cause(spike))), [start].into_iter().chain(figures).collect())
    };
    let table = Table {
        headings: ["Spike", "From", "404s", "Usual"].map(String::from).into(),
        rows: spikes.iter().take(MAX_ROWS).map(row).collect(),
        omitted: spikes.len().saturating_sub(MAX_ROWS),
    };
    let mut parts = Vec::from_iter(chart.map(Part::Chart));
    let days = Vec::from_iter(probes.iter().map(|spike| spike.start.date()));
    let verdict = match (probes.is_empty(), spikes.is_empty()) {
        (false, _) => format!(
            " Scanners caused {}, which you can ignore: {}.",
            count(days.len(), "spike"),
            some_of(&days, 3)
        ),
        (true, true) => " No spike stands out.".to_owned(),
        (true, false) => String::new(),
    };
    let note = format!("The chart counts requests and not pages, scanners' guesses too.{verdict}");
    parts.extend((!parts.is_empty()).then_some(Part::Footnote(note)));
    parts.extend((!spikes.is_empty()).then_some(Part::Table(table)));
    parts
}

/// It is served beside its page's own URL, or fails, and somebody real has asked for it.
fn is_stray(form: &Form) -> bool {
    form.verdict.gets_rule() && form.demand.hits > 0 && (form.urgent || form.is_noticed)
}

fn forms(findings: &Symptoms, period: (Seconds, Seconds)) -> Vec<Part> {
    let stray_hits =
        |page: &Variant| page.forms.iter().filter(|it| is_stray(it)).map(|it| it.hits).sum::<u64>();
    let mut pages = Vec::from_iter(findings.variants.iter().filter(|page| {
        stray_hits(page) > 0 && !page.key.ends_with(".txt") && !page.key.ends_with(".xml")
    }));
    if pages.is_empty() {
        return Vec::new();
    }
    pages.sort_by_key(|page| Reverse((page.is_urgent(), stray_hits(page))));
    let daily = |verdict| {
        let forms = pages
            .iter()
            .flat_map(|page| &page.forms)
            .filter(|it| is_stray(it) && it.verdict == verdict);
        series(forms.flat_map(|form| &form.daily).copied(), DAY)
    };
    let layers = vec![
        ("warn", "served", daily(Verdict::Duplicate)),
        ("bad", "not found", daily(Verdict::Dead)),
    ];
    let chart = Chart::new("Hits on other forms", layers, None, DAY, period);
    let lead = format!(
        "{} {} also asked for in a form that is not redirected. Those worth fixing are on the list.",
        count(pages.len(), "page"),
        verb(pages.len(), "is", "are")
    );
    let examples = pages.iter().take(MAX_ROWS).map(|page| {
        let site = findings.name_to_show(&page.site).unwrap_or_default();
        let forms = page
            .forms
            .iter()
            .take(MAX_FORMS)
            .map(|form| (masked(&address(form, page)), fate(form)));
        let (all, others) = (count(page.forms.len(), "form"), count(stray_hits(page), "hit"));
        let text = masked(&format!(
            "{site}{} has {all}, with {others} that are not redirected",
            page.preferred
        ));
        Part::Examples(text, forms.collect(), page.forms.len().saturating_sub(MAX_FORMS))
    });
    let more = Part::More(pages.len().saturating_sub(MAX_ROWS));
    [Part::Footnote(lead)]
        .into_iter()
        .chain(chart.map(Part::Chart))
        .chain(examples)
        .chain([more])
        .collect()
}

/// With its scheme and host, where the page's forms differ in those.
fn address(form: &Form, page: &Variant) -> String {
    let has_one_origin =
        page.forms.iter().all(|it| (it.scheme, &it.host) == (form.scheme, &form.host));
    match form.host.as_ref().filter(|_| !has_one_origin) {
        Some(host) => format!(
            "{}{host}{}",
            form.scheme.map(|it| format!("{it}://")).unwrap_or_default(),
            form.url
        ),
        None => form.url.clone(),
    }
}

fn fate(form: &Form) -> String {
    let fate = match form.verdict {
        Verdict::Preferred => "the page's own URL",
        Verdict::Duplicate => "served too",
        Verdict::Dead => "not found",
        Verdict::Temporary => "redirected, but only for now",
        Verdict::Tagged => "with tracking parameters",
        Verdict::Lookalike => "another page",
        Verdict::Redirected => "redirected",
        Verdict::Other => "refused, or an error",
    };
    format!("{}, {fate}", count(form.hits, "hit"))
}
