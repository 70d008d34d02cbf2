//! Broken pages, missing pages and spikes as rows.

use hashbrown::HashMap;

use super::shared::{MAX_MEMBERS, linked_from, sentence};
use super::{Entry, FindingList, FindingRow, Source};
use crate::judge::proof::history::State;
use crate::judge::proof::series::series;
use crate::judge::symptoms::{Broken, DeadPage, Missing, Move, Spike};
use crate::model::{DAY, name_of};
use crate::report::wording::spike_cause;
use crate::words::{count, number, span};

fn dead_entry(source: &Source, page: &DeadPage, evidence: Vec<String>) -> Entry {
    let new = page.successor.as_ref();
    let row = FindingRow {
        subject: source.place(&page.site, &page.path),
        target: new.map(|new| new.path.clone()),
        tag: new.map(|new| format!("{} confidence", name_of(new.confidence))).unwrap_or_default(),
        hits: page.hits_404,
        extra: page.first_404.short(),
        detail: sentence(new.iter().flat_map(|new| new.evidence.clone()).chain(evidence)),
        ..FindingRow::default()
    };
    let daily_404 = Some(series(page.hourly_404.iter().copied(), DAY));
    Entry { id: page.id.clone(), rows: vec![row], daily_404, ..Entry::default() }
}

/// A section that moved, or a page on its own.
enum Dead<'a, T> {
    Section(&'a Move, Vec<&'a DeadPage>),
    Page(&'a T),
}

/// Puts the moves before the pages. The HTML page has them with its fixes.
fn with_moves<'a, T>(
    source: &Source<'a>,
    pages: Vec<&'a T>,
    page: fn(&T) -> &DeadPage,
) -> Vec<Dead<'a, T>> {
    let shown: HashMap<&str, &DeadPage> =
        pages.iter().map(|item| (&*page(item).id, page(item))).collect();
    let members = |section: &Move| {
        Vec::from_iter(section.pages.iter().filter_map(|id| shown.get(&**id).copied()))
    };
    let moves = source.findings.moves.iter().map(|section| (section, members(section)));
    let moves = moves.filter(|(_, pages)| !pages.is_empty() && !source.is_page);
    let mut items = Vec::from_iter(moves.map(|(section, pages)| Dead::Section(section, pages)));
    items.extend(pages.into_iter().map(Dead::Page));
    items
}

fn move_entry(source: &Source, section: &Move, pages: &[&DeadPage], key: &str) -> Entry {
    let since = pages.iter().map(|page| page.first_404).min();
    let row = FindingRow {
        subject: source.place(&section.site, &section.from),
        target: Some(section.to.clone()),
        tag: count(section.pages.len(), "page"),
        hits: section.hits_404,
        extra: since.map(|time| time.short()).unwrap_or_default(),
        detail: format!("a whole section moved, such as {}", pages[0].path),
        ..FindingRow::default()
    };
    let hourly = pages.iter().flat_map(|page| &page.hourly_404).copied();
    Entry {
        id: format!("{key}-{}", section.id),
        rows: vec![row],
        daily_404: Some(series(hourly, DAY)),
        ..Entry::default()
    }
}

pub fn broken(source: &Source) -> FindingList {
    let pages = source.findings.broken.iter().collect();
    source.section(
        "broken",
        "Broke",
        ["404s", "since"],
        with_moves(source, pages, |broken| &broken.page),
        |item| match item {
            Dead::Section(section, pages) => move_entry(source, section, &pages, "broken"),
            Dead::Page(Broken { state, page, .. }) => {
                let fate = match state {
                    State::Open if page.successor.is_none() => "no successor found".to_owned(),
                    State::Open => String::new(),
                    state => format!("now {}", name_of(state)),
                };
                dead_entry(
                    source,
                    page,
                    [fate].into_iter().chain(linked_from(&page.own_links.pages)).collect(),
                )
            }
        },
    )
}

pub fn missing(source: &Source) -> FindingList {
    let pages = source.findings.missing.iter().collect();
    let items = with_moves(source, pages, |missing| &missing.page);
    source.section(
        "missing",
        "Missing: asked for, never seen live",
        ["404s", "since"],
        items,
        |item| match item {
            Dead::Section(section, pages) => move_entry(source, section, &pages, "missing"),
            Dead::Page(Missing { evidence, page, .. }) => {
                dead_entry(source, page, evidence.clone())
            }
        },
    )
}

pub fn spikes(source: &Source) -> FindingList {
    let spikes = source.findings.spikes.iter().collect();
    source.section("spikes", "404 spikes", ["404s", "from"], spikes, |spike: &Spike| {
        let row = FindingRow {
            subject: source.about(&spike.site, spike_cause(spike)),
            is_prose: true,
            hits: spike.hits_404,
            extra: spike.start.short(),
            detail: format!(
                "over {}, against about {} expected",
                span(spike.end.0 - spike.start.0),
                number(spike.expected)
            ),
            ..FindingRow::default()
        };
        let members = Vec::from_iter(spike.paths.iter().take(MAX_MEMBERS).cloned());
        Entry {
            id: spike.id.clone(),
            rows: vec![row],
            more_members: spike.paths.len() - members.len(),
            members,
            ..Entry::default()
        }
    })
}
