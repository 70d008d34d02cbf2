//! How far the mending has got: by a map, or by the pages that broke.

use super::room::Room;
use super::text::{Html, prose, url};
use crate::check::inspect::Progress;
use crate::check::verify::{self, Checked, Landings, Verification};
use crate::judge::advice::Advice;
use crate::report::Story;
use crate::report::wording::fixes::dead_pages;
use crate::report::wording::verify as wording;
use crate::words::{count, number};

pub struct Standing {
    pub title: &'static str,
    /// The page's headline, if it is about a map.
    pub lead: Option<String>,
    pub figures: Vec<Figure>,
    pub sentences: Vec<Html>,
    /// All that is not fixed, the worst first.
    pub groups: Vec<Group>,
    pub has_hits: bool,
}

pub struct Figure {
    pub value: String,
    pub label: &'static str,
    pub class: &'static str,
}

pub struct Group {
    pub title: String,
    pub class: &'static str,
    pub rows: Vec<StoryLine>,
    pub omitted: usize,
}

pub struct StoryLine {
    pub id: String,
    /// Its line in the map, if it has one.
    pub line: String,
    pub old: Html,
    pub new: Option<Html>,
    pub outcome: String,
    pub detail: Html,
    pub hits: u64,
    pub landings: Option<u64>,
}

/// `None` if it would say no more than the list does.
pub fn standing(story: &Story, advice: &Advice) -> Option<Standing> {
    match story {
        Story::OfLogs(progress) => of_logs(progress, advice),
        Story::OfMap(verification) => Some(of_map(verification)),
    }
}

fn figure(amount: usize, label: &'static str, class: &'static str) -> Figure {
    Figure { value: number(amount as u64), label, class }
}

fn visits(landings: Landings) -> Vec<Figure> {
    let rates = [
        (landings.before, "search visits a day before"),
        (landings.after, "search visits a day now"),
    ];
    let has_visits = rates.iter().any(|(rate, _)| rate.is_some_and(|rate| rate > 0.0));
    let rates = rates.into_iter().filter(|_| has_visits).filter_map(|(rate, label)| {
        Some(Figure { value: format!("{:.1}", rate?), label, class: "" })
    });
    let lost = figure(landings.lost as usize, "search visits ended in a 404", "");
    rates.chain((landings.lost > 0).then_some(lost)).collect()
}

fn of_logs(progress: &Progress, advice: &Advice) -> Option<Standing> {
    let Progress { redirected, recovered, retired, fixed_since, open, landings } = progress;
    let ids = advice.taken_up();
    let listed = open.iter().filter(|id| ids.contains(id.as_str())).count();
    let fixed = redirected + recovered + retired + fixed_since;
    let parts = [
        (*redirected, "redirected"),
        (*recovered, "back"),
        (*retired, "retired with 410"),
        (*fixed_since, "fixed since the logs end"),
        (listed, "on the list below"),
        (open.len() - listed, "not found, but hardly asked for"),
    ];
    let parts = parts
        .iter()
        .filter(|it| it.0 > 0)
        .map(|(amount, what)| format!("{} {what}", number(*amount as u64)));
    let sentence = format!(
        "{} worked and then broke: {}.",
        count(fixed + open.len(), "page"),
        Vec::from_iter(parts).join("; ")
    );
    let had_visits = landings.before.is_some_and(|rate| rate > 0.0);
    let about =
        had_visits.then_some("Search visits are those to these pages, at their old or new URL.");
    let others = dead_pages(&advice.fixes).saturating_sub(listed);
    let totals = (listed != open.len() || others > 0).then(|| {
        format!(
            "The headline counts what is on the list below: {} of these, and {} that the logs never \
             saw working.",
            number(listed as u64),
            count(others, "other")
        )
    });
    let totals = totals.filter(|_| listed + others > 0);
    (fixed > 0 || had_visits && listed > 0).then(|| Standing {
        title: "The pages that broke",
        lead: None,
        figures: [figure(fixed, "mended", ""), figure(open.len(), "still not found", "")]
            .into_iter()
            .chain(visits(*landings))
            .collect(),
        sentences: [&*sentence]
            .into_iter()
            .chain(totals.as_deref())
            .chain(about)
            .map(prose)
            .collect(),
        groups: Vec::new(),
        has_hits: true,
    })
}

fn class(standing: verify::Standing) -> &'static str {
    match standing {
        verify::Standing::Fails => "fails",
        verify::Standing::NeedsALook => "doubtful",
        verify::Standing::Works => "works",
        _ => "",
    }
}

fn of_row(row: &Checked) -> StoryLine {
    let checked = row.checked.map(|time| format!("checked on {} UTC", time.short()));
    let details = [row.detail.clone()].into_iter().chain(checked).filter(|it| !it.is_empty());
    StoryLine {
        id: format!("line-{}", row.line),
        line: row.line.to_string(),
        old: url(&row.old),
        new: (!row.new.is_empty()).then(|| url(&row.new)),
        outcome: if row.remarks.is_empty() { row.outcome.in_words() } else { "redirects".into() },
        detail: prose(&Vec::from_iter(details).join("; ")),
        hits: row.hits,
        landings: Some(row.landings),
    }
}

fn without_rule(verification: &Verification) -> Vec<StoryLine> {
    let row = |old: &str, detail: &str, hits| StoryLine {
        id: format!("old-{}", crate::judge::symptoms::id("old", "", old)),
        line: String::new(),
        old: url(old),
        new: None,
        outcome: "not found".into(),
        detail: prose(detail),
        hits,
        landings: None,
    };
    let undecided = verification.undecided.iter().map(|it| StoryLine {
        line: it.line.to_string(),
        ..row(&it.old, "its row is commented out", it.hits)
    });
    let forgotten = verification.unlisted().into_iter().map(|it| StoryLine {
        landings: Some(it.page.demand.landings),
        ..row(&it.page.path, "it worked before, and the map does not have it", it.page.hits_404)
    });
    let unmapped = verification.unmapped.iter();
    let unmapped = unmapped.map(|old| row(old, "the old site listed it, and the map does not", 0));
    let lost = verification.live.iter().flat_map(|live| &live.lost).map(|it| StoryLine {
        landings: Some(it.landings),
        ..row(
            &it.url,
            "it is live in the logs, and the site neither serves nor redirects it",
            it.hits,
        )
    });
    undecided.chain(forgotten).chain(lost).chain(unmapped).collect()
}

fn of_map(verification: &Verification) -> Standing {
    let mut room = Room::megabytes(1);
    let mut group = |title: &str, class, all: Vec<StoryLine>| {
        let size = |row: &StoryLine| {
            row.old.len() + row.new.as_ref().map_or(0, Html::len) + row.detail.len()
        };
        let (amount, rows) = (all.len(), room.take(all.into_iter(), 0, size));
        let title = format!("{} {title}", number(amount as u64));
        (amount > 0).then(|| Group { title, class, omitted: amount - rows.len(), rows })
    };
    let open = wording::STANDINGS.into_iter().filter(|it| *it != verify::Standing::Works);
    let mut groups = Vec::from_iter(open.map(|it| {
        group(wording::label(it), class(it), verification.with(it).map(of_row).collect())
    }));
    groups.insert(1, group("not found, with no rule", "fails", without_rule(verification)));

    let rows = wording::STANDINGS.into_iter().filter_map(|it| {
        let amount = verification.with(it).count();
        (amount > 0).then(|| figure(amount, wording::label(it), class(it)))
    });
    let beside = verification.without_rule();
    let beside = (beside > 0).then(|| figure(beside, "not found, with no rule", "fails"));
    Standing {
        title: "The migration",
        lead: Some(wording::sum(verification)),
        figures: rows.chain(beside).collect(),
        sentences: wording::sentences(verification).iter().map(|it| prose(it)).collect(),
        groups: groups.into_iter().flatten().collect(),
        has_hits: verification.has_logs,
    }
}
