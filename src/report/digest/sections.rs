//! The sections in order, and those of the notices.

use super::dead::{broken, missing, spikes};
use super::shared::{MAX_MEMBERS, linked_from, sentence};
use super::variants::{twins, variants};
use super::{Entry, FindingList, FindingRow, Source};
use crate::judge::advice::{Fix, disallow};
use crate::judge::symptoms::{Item, Notice, Topic};
use crate::redirects::rules::Hold;
use crate::report::wording;

/// The fixes, and on request all the findings behind them.
pub fn all(source: &Source, fixes: &[Fix]) -> Vec<FindingList> {
    let mut sections =
        Vec::from_iter((!source.is_page).then(|| super::fixes::section(source, fixes)));
    if source.all {
        sections.extend([
            broken(source),
            spikes(source),
            variants(source),
            twins(source),
            missing(source),
        ]);
        let topics = [Topic::Redirects, Topic::Pages, Topic::Sitemap, Topic::Links, Topic::Waste];
        sections.extend(topics.map(|topic| notices(source, topic)));
    }
    sections.retain(|section| !section.entries.is_empty() || section.omitted > 0);
    sections
}

fn notices(source: &Source, topic: Topic) -> FindingList {
    let (key, title) = match topic {
        Topic::Redirects => ("redirects", "Faulty redirects"),
        Topic::Pages => ("pages", "Pages to check"),
        Topic::Sitemap => ("sitemap", "Sitemap"),
        Topic::Links => ("links", "The site's own links"),
        Topic::Waste => ("waste", "Crawl waste"),
    };
    let notices =
        source.findings.notices.iter().filter(|notice| notice.kind.topic() == topic).collect();
    source.section(key, title, ["hits", ""], notices, |notice: &Notice| {
        let head = FindingRow {
            subject: source.about(&notice.site, wording::summary(notice)),
            is_prose: true,
            hits: notice.hits(),
            detail: wording::advice(notice.kind).to_owned(),
            ..FindingRow::default()
        };
        let item = |item: &Item| FindingRow {
            action: "-",
            subject: item.url.clone(),
            hits: item.hits,
            detail: sentence(
                (item.detail.clone().into_iter())
                    .chain(Hold::of_trap(notice.kind, item).map(|hold| hold.in_words().to_owned()))
                    .chain(linked_from(&item.own_links.pages)),
            ),
            ..FindingRow::default()
        };
        let items = notice.items.iter().take(source.parts(MAX_MEMBERS)).map(item);
        let rows: Vec<FindingRow> = [head].into_iter().chain(items).collect();
        let robots = disallow(notice).map(|pattern| format!("Disallow: {pattern}")).collect();
        let more_members = notice.items.len() + 1 - rows.len();
        Entry { id: notice.id.clone(), rows, more_members, robots, ..Entry::default() }
    })
}
