//! Every finding as a line of a table: to download, and for search to know what is not shown.

use hashbrown::HashSet;
use serde::Serialize;

use super::room::Room;
use super::tasks::{items, row_id};
use crate::check::verify::{Checked, Standing};
use crate::judge::advice::{Finding, Fix};
use crate::judge::proof::history::State;
use crate::judge::symptoms::DeadPage;
use crate::model::name_of;
use crate::report::wording::{self, fixes};
use crate::report::{Contents, Story};
use crate::safe::cell;
use crate::url::mask::secrets;
use crate::url::normalize::Address;

#[derive(Serialize)]
pub struct Index {
    /// The cells that lines share: item, site, problem and what to do.
    groups: Vec<[String; 4]>,
    lines: Vec<Line>,
    /// Lines that there was no room for.
    pub omitted: usize,
}

/// Its group, the id of its row, and url, new_url, confidence, hits, search_visits, linked_from
/// and detail.
#[derive(Serialize)]
struct Line(usize, String, [String; 7]);

/// A finding that no fix takes up.
struct Small<'a> {
    site: &'a Option<String>,
    problem: String,
    item: Finding,
}

fn safe(text: &str) -> String {
    cell(&secrets(text))
}

fn line(group: usize, id: String, item: &Finding) -> Line {
    let cells = [
        item.url.clone(),
        item.target.clone().unwrap_or_default(),
        item.confidence.map(name_of).unwrap_or_default(),
        item.hits.to_string(),
        item.cost.demand.landings.to_string(),
        item.cost.linked_from.named().join(" "),
        fixes::detail(item),
    ];
    Line(group, id, cells.map(|text| safe(&text)))
}

impl Index {
    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    pub fn of(report: &Contents) -> Index {
        let fixes = &report.advice.fixes;
        let site = |site: &Option<String>| safe(site.as_deref().unwrap_or_default());
        let of_fix = |(place, fix): (usize, &Fix)| {
            [
                place.to_string(),
                site(&fix.site),
                safe(&fixes::summary(fix)),
                safe(&fixes::advice(fix)),
            ]
        };
        let size = |cells: &[String; 4]| cells.iter().map(String::len).sum();
        let mut groups = Room::megabytes(1).take((1..).zip(fixes).map(of_fix), 0, size);
        let listed = fixes.iter().take(groups.len()).enumerate().flat_map(|(at, fix)| {
            let id = move |item| {
                if items(fix).is_empty() { format!("f-{}", fix.id) } else { row_id(fix, item) }
            };
            fix.items.iter().map(move |item| line(at, id(item), item))
        });
        let mut group_of = |group: [String; 4]| {
            groups.iter().rposition(|known| *known == group).unwrap_or_else(|| {
                groups.push(group);
                groups.len() - 1
            })
        };
        let rows = Vec::from_iter(faulty_rows(report).map(|row| {
            let problem = format!("A row of the map: {}", row.outcome.in_words());
            let group = group_of([
                String::new(),
                String::new(),
                problem,
                "Check the row, and its rule on the server.".to_owned(),
            ]);
            let mut item = Finding {
                url: row.old.clone(),
                hits: row.hits,
                target: Some(row.new.clone()),
                detail: Some(row.detail.clone()),
                ..Finding::default()
            };
            item.cost.demand.landings = row.landings;
            line(group, format!("line-{}", row.line), &item)
        }));
        let small = Vec::from_iter(small(report));
        let all = rows.len() + fixes.iter().map(|fix| fix.items.len()).sum::<usize>() + small.len();
        let minor = small.into_iter().map(|Small { site: own, problem, item }| {
            line(
                group_of([String::new(), site(own), problem, "Nothing for now.".to_owned()]),
                String::new(),
                &item,
            )
        });
        let size = |line: &Line| line.2.iter().map(String::len).sum();
        let lines = Room::megabytes(5).take(rows.into_iter().chain(listed).chain(minor), 0, size);
        Index { groups, omitted: all - lines.len(), lines }
    }
}

fn faulty_rows(report: &Contents) -> impl Iterator<Item = &Checked> {
    let rows = if let Some(Story::OfMap(map)) = &report.story { &map.rows[..] } else { &[] };
    rows.iter().filter(|row| row.standing() != Standing::Works)
}

fn small(report: &Contents) -> impl Iterator<Item = Small<'_>> {
    let findings = &report.findings;
    let ids = report.advice.taken_up();
    let broken = findings.broken.iter().map(|it| (&it.page, it.state));
    let missing = findings.missing.iter().map(|it| (&it.page, State::Open));
    let dead = broken.chain(missing).map(|(page, state)| (&page.id, of_dead(page, state)));
    let forms = findings.variants.iter().flat_map(|variant| {
        let wrong =
            variant.forms.iter().filter(|form| form.verdict.gets_rule() && form.demand.hits > 0);
        wrong.map(move |form| {
            let item = Finding {
                url: form.url.clone(),
                hits: form.hits,
                target: Some(variant.preferred.clone()),
                ..Finding::default()
            };
            (
                &variant.id,
                Small {
                    site: &variant.site,
                    problem: "A rare other spelling of a page".to_owned(),
                    item,
                },
            )
        })
    });
    let notices =
        findings.notices.iter().filter(|notice| !notice.kind.is_echo()).flat_map(|notice| {
            notice.items.iter().map(move |own| {
                let item = Finding { url: own.url.clone(), hits: own.hits, ..Finding::default() };
                let problem = format!("Minor: {}", wording::heading(notice.kind, 1));
                (
                    if notice.waste.is_some() { &notice.id } else { &own.id },
                    Small { site: &notice.site, problem, item },
                )
            })
        });
    let in_map: HashSet<_> =
        faulty_rows(report).map(|row| Address::parse(row.old.as_bytes()).target).collect();
    let is_untold = move |(id, own): &(&String, Small)| {
        !ids.contains(id.as_str()) && !in_map.contains(&own.item.url)
    };
    dead.chain(forms).chain(notices).filter(is_untold).map(|it| it.1)
}

fn of_dead(page: &DeadPage, state: State) -> Small<'_> {
    let problem = match state {
        State::Redirected => "It broke, and is redirected now",
        State::Recovered => "It broke, and is back",
        State::Open if page.is_retired => "It was retired with 410",
        State::Open => "It is not found, but few ask for it",
    };
    Small { site: &page.site, problem: problem.to_owned(), item: Finding::of_page(page) }
}
