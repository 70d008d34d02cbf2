//! The forms of pages as rows.

use super::shared::{MAX_FORMS, linked_from, sentence};
use super::{Entry, FindingList, FindingRow, Source};
use crate::judge::symptoms::{Form, Twin, Variant, Verdict};
use crate::model::name_of;
use crate::url::normalize::{Difference, Differences};
use crate::words::{count, some_of};

const ORIGIN: Differences = Differences::of(&[Difference::Host, Difference::Scheme]);

fn form_row(source: &Source, variant: &Variant, form: &Form) -> FindingRow {
    let mut statuses: Vec<_> = form.statuses.iter().collect();
    statuses.sort_by_key(|(_, hits)| std::cmp::Reverse(**hits));
    let shows = |difference| variant.forms.iter().any(|form| form.differs.has(difference));
    let scheme =
        form.scheme.filter(|_| shows(Difference::Scheme)).map(|scheme| format!("{scheme}://"));
    let has_origin = variant.forms.iter().take(MAX_FORMS).any(|form| form.differs.overlaps(ORIGIN));
    let crawlers =
        (!form.crawlers.is_empty()).then(|| format!("crawled by {}", some_of(&form.crawlers, 2)));
    FindingRow {
        action: match form.verdict {
            Verdict::Preferred if variant.decided => "keep",
            Verdict::Preferred | Verdict::Duplicate if !variant.decided => "choose",
            Verdict::Preferred | Verdict::Duplicate | Verdict::Dead => "redirect",
            Verdict::Temporary => "make 301",
            Verdict::Tagged => "tagged",
            Verdict::Lookalike | Verdict::Other => "leave",
            Verdict::Redirected => "fine",
        },
        subject: match form.host.as_deref().filter(|_| has_origin) {
            Some(host) => format!("{}{host}{}", scheme.unwrap_or_default(), form.url),
            None => source.place(&variant.site, &form.url),
        },
        tag: form.differs.to_string(),
        hits: form.hits,
        extra: statuses
            .iter()
            .take(3)
            .map(|(status, _)| status.to_string())
            .collect::<Vec<_>>()
            .join(" "),
        detail: match form.verdict {
            Verdict::Preferred => variant.reason.clone(),
            Verdict::Lookalike => "a lookalike: its size shows that it is another page".to_owned(),
            _ => sentence(crawlers.into_iter().chain(linked_from(&form.own_links.pages))),
        },
        ..FindingRow::default()
    }
}

fn variant_entry(source: &Source, variant: &Variant) -> Entry {
    let forms = &variant.forms;
    let mut rows: Vec<FindingRow> = forms
        .iter()
        .take(source.parts(MAX_FORMS))
        .map(|form| form_row(source, variant, form))
        .collect();
    let rest = &forms[rows.len()..];
    rows.extend((!rest.is_empty()).then(|| FindingRow {
        subject: format!("and {}", count(rest.len(), "more form")),
        is_prose: true,
        hits: rest.iter().map(|form| form.hits).sum(),
        ..FindingRow::default()
    }));
    let bytes = Differences::of(&[Difference::Encoding, Difference::UnicodeForm]);
    let is_about_bytes = forms.iter().any(|form| form.differs.overlaps(bytes));
    Entry { id: variant.id.clone(), rows, is_about_bytes, ..Entry::default() }
}

pub fn variants(source: &Source) -> FindingList {
    let pages = source.findings.variants.iter().collect();
    let entry = |variant| variant_entry(source, variant);
    source.section("variants", "Served under more than one URL", ["hits", "status"], pages, entry)
}

pub fn twins(source: &Source) -> FindingList {
    let twins = source.findings.twins.iter().collect();
    source.section("twins", "Twins of the same size", ["hits", ""], twins, |twin: &Twin| {
        let row = FindingRow {
            subject: source.place(&twin.site, &twin.url),
            target: Some(twin.keep.clone()),
            tag: name_of(twin.kind),
            hits: twin.demand.hits,
            ..FindingRow::default()
        };
        Entry { id: twin.id.clone(), rows: vec![row], ..Entry::default() }
    })
}
