//! The things to do, each with exactly its own rows.

use hashbrown::HashMap;

use super::room::Room;
use super::text::{self, Html, prose};
use crate::judge::advice::{Finding, Fix, Relaunch, What};
use crate::judge::proof::series::series;
use crate::judge::symptoms::{DeadPage, Symptoms, id};
use crate::model::{DAY, Seconds, Time, name_of};
use crate::report::chart::Chart;
use crate::report::wording::fixes as wording;
use crate::url::mask::secrets;
use crate::words::{count, number};

/// However full the page is, each task has this many rows.
const MIN_ROWS: usize = 3;
const MAX_CHARTS: usize = 12;
/// A row names this many of the pages that link to it. The list of own links has all.
const MAX_LINKS: usize = 3;

pub struct Task {
    pub id: String,
    pub place: usize,
    pub is_failure: bool,
    pub is_over: bool,
    pub is_about_dead_pages: bool,
    pub site: Option<String>,
    pub summary: Html,
    pub advice: Html,
    pub facts: Vec<Html>,
    pub chart: Option<Chart>,
    /// All the lines for robots.txt.
    pub robots: String,
    /// What the rows are, and what their hits are.
    pub columns: [String; 2],
    pub rows: Vec<TaskLine>,
    pub omitted: usize,
    /// How many redirect rules are offered for it.
    pub rules: usize,
}

pub struct TaskLine {
    pub id: String,
    pub url: Html,
    pub target: Option<Html>,
    pub confidence: Option<String>,
    pub detail: Html,
    /// All the sites that link to it, if `detail` does not name them all.
    pub other_sites: Option<Html>,
    pub hits: u64,
    pub landings: u64,
    /// When it was first and last met.
    pub times: Option<[Time; 2]>,
    /// It is dead, with no page to go to.
    pub is_undecided: bool,
}

impl Task {
    pub fn has_times(&self) -> bool {
        self.rows.iter().any(|row| row.times.is_some())
    }

    pub fn has_landings(&self) -> bool {
        self.rows.iter().any(|row| row.landings > 0)
    }
}

/// The same from night to night, so that a link to it lasts.
pub fn row_id(fix: &Fix, item: &Finding) -> String {
    format!("u-{}", id("row", &fix.id, &item.url))
}

/// What is wrong with the whole site has no rows.
pub fn items(fix: &Fix) -> &[Finding] {
    if matches!(fix.what, What::SiteDown { .. } | What::Outages { .. }) { &[] } else { &fix.items }
}

pub fn tasks(fixes: &[Fix], findings: &Symptoms) -> Vec<Task> {
    let dead: HashMap<&str, &DeadPage> = findings.dead_pages().map(|it| (&*it.id, it)).collect();
    let mut room = Room::megabytes(2);
    let task = |(place, fix): (usize, &Fix)| {
        let size = |row: &TaskLine| {
            row.url.len()
                + row.target.as_ref().map_or(0, Html::len)
                + row.detail.len()
                + row.other_sites.as_ref().map_or(0, Html::len)
        };
        let rows = room.take(items(fix).iter().map(|item| row(fix, item)), MIN_ROWS, size);
        let pages = fix.items.iter().filter_map(|item| dead.get(&*item.id).copied());
        let is_404 = fix.is_about_dead_pages() || matches!(fix.what, What::MissingFiles { .. });
        let noun = if matches!(fix.what, What::CrawlWaste { .. }) { "pattern" } else { "URL" };
        Task {
            id: fix.id.clone(),
            place,
            is_failure: fix.what.is_failure() && !fix.what.is_over(),
            is_about_dead_pages: fix.is_about_dead_pages(),
            is_over: fix.what.is_over(),
            site: findings.name_to_show(&fix.site).map(String::from),
            summary: prose(&wording::summary(fix)),
            advice: prose(&wording::advice(fix)),
            facts: facts(fix).iter().map(|fact| prose(fact)).collect(),
            chart: (place <= MAX_CHARTS)
                .then(|| handover(&Vec::from_iter(pages), findings.size_of(&fix.site).period))
                .flatten(),
            robots: robots(fix),
            columns: [
                count(items(fix).len(), noun),
                if is_404 { "404s" } else { "Hits" }.to_owned(),
            ],
            omitted: items(fix).len() - rows.len(),
            rows,
            rules: 0,
        }
    };
    (1..).zip(fixes).map(task).collect()
}

fn row(fix: &Fix, item: &Finding) -> TaskLine {
    let url = if fix.what.is_about_bytes() { text::url_as_sent } else { text::url };
    let demand = &item.cost.demand;
    let (own, others) = (&item.cost.linked_from, &item.cost.other_sites);
    let detail = [
        wording::detail(item),
        match own.count() {
            // Every link of the other host leads to that host.
            _ if matches!(fix.what, What::Host { .. }) => String::new(),
            0 => String::new(),
            pages => format!(
                "linked from {} of this site: {}",
                count(pages, "page"),
                own.some(MAX_LINKS)
            ),
        },
        if others.is_empty() {
            String::new()
        } else {
            format!("visitors come from {}", others.some(MAX_LINKS))
        },
    ];
    TaskLine {
        id: row_id(fix, item),
        url: url(&item.url),
        target: item.target.as_deref().map(url),
        confidence: item.confidence.map(name_of),
        detail: prose(&Vec::from_iter(detail.into_iter().filter(|it| !it.is_empty())).join("; ")),
        other_sites: (others.count() > MAX_LINKS).then(|| prose(&others.some(usize::MAX))),
        hits: item.hits,
        landings: demand.landings,
        times: demand.times(),
        is_undecided: fix.is_about_dead_pages() && wording::is_undecided(item),
    }
}

fn facts(fix: &Fix) -> Vec<String> {
    let since = fix.since.map(|time| format!("Since {} UTC. ", time.format("%-d %b %Y, %H:%M")));
    let cost = Some(wording::cost(&fix.cost))
        .filter(|it| !it.is_empty())
        .map(|it| format!(" in all; {it}"));
    let mut facts = vec![format!(
        "{}{}{}.",
        since.unwrap_or_default(),
        count(fix.hits, "hit"),
        cost.unwrap_or_default()
    )];
    facts.extend(wording::checked(fix).map(|it| it[..1].to_uppercase() + &it[1..] + "."));
    match &fix.what {
        What::Relaunch(Relaunch { patterns, .. }) => facts.extend(patterns.iter().map(|it| {
            format!(
                "{} of them moved from {} to {}.",
                number(it.pages.len() as u64),
                it.from,
                it.to
            )
        })),
        What::Outages { outages, .. } if outages.len() > 1 => {
            facts.extend(outages.iter().map(|it| {
                format!(
                    "{} to {}: {} got a {}.",
                    it.start.short(),
                    it.end.short(),
                    count(it.hits, "request"),
                    it.status
                )
            }))
        }
        _ => {}
    }
    facts
}

fn robots(fix: &Fix) -> String {
    let What::CrawlWaste { disallow, .. } = &fix.what else { return String::new() };
    let line = |pattern: &String| match secrets(pattern) == *pattern {
        true => format!("Disallow: {}\n", crate::safe::printable(pattern)),
        false => "# One line is left out, since it may hold a secret. The JSON report has it.\n"
            .to_owned(),
    };
    disallow.iter().map(line).collect()
}

/// How the traffic went from the old URLs to the new ones. Only pages that were live have one.
fn handover(pages: &[&DeadPage], period: (Seconds, Seconds)) -> Option<Chart> {
    let sum = |of: fn(&DeadPage) -> &[(Seconds, u64)]| {
        series(pages.iter().flat_map(|page| of(page)).copied(), DAY)
    };
    let live = Some(sum(|page| &page.daily_ok)).filter(|live| !live.is_empty())?;
    // Several pages may have gone to one.
    let new: HashMap<_, _> = pages
        .iter()
        .filter_map(|it| it.likely_successor())
        .map(|it| (&it.key, &it.daily_ok))
        .collect();
    let layers = vec![
        ("old", "served at the old URL", live),
        ("bad", "not found", sum(|page| &page.hourly_404)),
        ("good", "served at the new URL", series(new.into_values().flatten().copied(), DAY)),
    ];
    Chart::new("Hits", layers, Some("bad"), DAY, period)
}
