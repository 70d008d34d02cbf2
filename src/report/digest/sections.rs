//! The sections in order, what they share, and those of the notices.

use super::dead::{broken, missing, spikes};
use super::variants::{twins, variants};
use super::{Entry, FindingList, FindingRow, Source};
use crate::judge::advice::{Fix, disallow};
use crate::judge::symptoms::{Item, Notice, Topic};
use crate::redirects::rules::Hold;
use crate::report::wording;

/// Forms shown for one page, and pages for one spike, unless everything is.
pub const MAX_FORMS: usize = 5;
pub const MAX_MEMBERS: usize = 40;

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

impl Source<'_> {
    pub fn section<T>(
        &self,
        key: &'static str,
        title: &str,
        columns: [&'static str; 2],
        items: Vec<T>,
        entry: impl Fn(T) -> Entry,
    ) -> FindingList {
        let omitted = items.len().saturating_sub(self.top);
        FindingList {
            key,
            title: title.to_owned(),
            columns,
            entries: items.into_iter().take(self.top).map(entry).collect(),
            omitted,
        }
    }

    pub fn place(&self, site: &Option<String>, path: &str) -> String {
        format!("{}{path}", self.findings.name_to_show(site).unwrap_or_default())
    }

    /// A sentence about a site.
    pub fn about(&self, site: &Option<String>, text: String) -> String {
        self.findings.name_to_show(site).map(|site| format!("{site}: {text}")).unwrap_or(text)
    }

    /// How many of a finding's own parts to list.
    pub fn parts(&self, usual: usize) -> usize {
        if self.top == usize::MAX { usize::MAX } else { usual }
    }
}

pub fn linked_from(pages: &crate::judge::proof::names::Names) -> Option<String> {
    (!pages.is_empty()).then(|| format!("linked from {}", pages.some(2)))
}

pub fn sentence(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("; ")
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
