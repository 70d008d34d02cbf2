//! The things to do, as rows.

use super::shared::sentence;
use super::{Entry, FindingList, FindingRow, Source};
use crate::judge::advice::{Finding, Fix, Relaunch, What};
use crate::judge::symptoms::Move;
use crate::model::name_of;
use crate::report::wording::fixes as wording;
use crate::words::count;

/// URLs shown for a fix, unless everything is.
const FEW: usize = 3;

pub fn section(source: &Source, fixes: &[Fix]) -> FindingList {
    let numbered = (1..).zip(fixes).collect();
    source.section("fixes", "What to do", ["hits", "since"], numbered, |(place, fix)| {
        let is_told_whole = matches!(
            fix.what,
            What::SiteDown { .. }
                | What::Outages { .. }
                | What::DeadPage { .. }
                | What::Host { .. }
        ) || matches!(fix.what, What::MissingFiles { .. })
            && fix.items.len() == 1;
        let evidence = fix.items[0].detail.clone().filter(|_| is_told_whole);
        let told =
            (fix.told > 0).then(|| format!("beside {} told of before", count(fix.told, "URL")));
        let answer = wording::answer(&fix.items[0]).filter(|_| is_told_whole);
        let facts = [
            told,
            Some(wording::cost(&fix.cost)),
            wording::real_hits(fix),
            evidence,
            wording::checked(fix),
            answer,
        ];
        let facts = sentence(facts.into_iter().flatten());
        let head = FindingRow {
            subject: source.about(&fix.site, wording::summary(fix)),
            is_prose: true,
            hits: fix.hits,
            extra: fix.since.map(|time| time.short()).unwrap_or_default(),
            task: Some(((!fix.what.is_over()).then_some(place), wording::advice(fix))),
            detail: facts,
            ..FindingRow::default()
        };
        let most = source.parts(FEW);
        let items = if is_told_whole { &[] } else { &fix.items[..] };
        let rows = Vec::from_iter(
            [head].into_iter().chain(patterns(fix)).chain(items.iter().take(most).map(row)),
        );
        let robots = match &fix.what {
            What::CrawlWaste { disallow, .. } => {
                disallow.iter().map(|line| format!("Disallow: {line}")).collect()
            }
            _ => Vec::new(),
        };
        Entry {
            id: fix.id.clone(),
            rows,
            more_members: items.len().saturating_sub(most),
            robots,
            is_about_bytes: fix.what.is_about_bytes(),
            ..Entry::default()
        }
    })
}

fn patterns(fix: &Fix) -> Vec<FindingRow> {
    let What::Relaunch(Relaunch { patterns, .. }) = &fix.what else { return Vec::new() };
    let row = |section: &Move| FindingRow {
        action: "-",
        subject: section.from.clone(),
        target: Some(section.to.clone()),
        tag: count(section.pages.len(), "page"),
        hits: section.hits_404,
        ..FindingRow::default()
    };
    patterns.iter().take(FEW).map(row).collect()
}

fn row(item: &Finding) -> FindingRow {
    FindingRow {
        action: "-",
        subject: item.url.clone(),
        target: item.target.clone(),
        tag: item.confidence.map(|it| format!("{} confidence", name_of(it))).unwrap_or_default(),
        hits: item.hits,
        detail: if item.confidence.is_some() {
            wording::objection(item).unwrap_or_default()
        } else {
            wording::detail(item)
        },
        ..FindingRow::default()
    }
}
