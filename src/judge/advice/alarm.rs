//! Which findings call for action.

use super::Advice;
use crate::judge::proof::history::State;
use crate::judge::proof::series::series;
use crate::judge::symptoms::{DeadPage, Findings, NoticeKind, Topic, Verdict};
use crate::model::{DAY, Time};

/// What `--fail-on` can name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Deserialize, serde::Serialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Any,
    #[cfg_attr(feature = "cli", value(alias = "variant"))]
    Variants,
    #[cfg_attr(feature = "cli", value(alias = "duplicates"))]
    Duplicate,
    Dead,
    Temporary,
    Tagged,
    Broken,
    Missing,
    #[cfg_attr(feature = "cli", value(alias = "spike"))]
    Spikes,
    Redirects,
    Pages,
    Sitemap,
    Links,
    Waste,
}

/// A finding that calls for action, and how bad it is.
#[derive(Debug, Clone)]
pub struct Weight<'a> {
    pub id: &'a str,
    /// Grows when the finding gets worse, and not merely older: mostly its hits on its worst day.
    pub severity: u64,
    /// For a dead page: it has a successor that is worth a look.
    pub has_successor: bool,
    /// When it began, if that is known.
    pub began: Option<Time>,
    /// It is on the list only because it belongs with others.
    pub is_quiet: bool,
    kinds: Vec<Kind>,
}

impl Weight<'_> {
    pub fn is(&self, kind: Kind) -> bool {
        kind == Kind::Any
            || self.kinds.contains(&kind)
            || kind == Kind::Variants && self.is(Kind::Duplicate)
    }
}

fn worst_day(counts: impl IntoIterator<Item = (i64, u64)>) -> u64 {
    series(counts, DAY).into_iter().map(|(_, hits)| hits).max().unwrap_or(0)
}

impl Advice {
    /// The findings behind the fixes.
    pub fn actionable<'a>(&self, findings: &'a Findings) -> Vec<Weight<'a>> {
        let ids = self.taken_up();
        findings.weights().into_iter().filter(|weight| ids.contains(weight.id)).collect()
    }
}

impl Findings {
    /// Of all that has not been mended.
    pub(super) fn weights(&self) -> Vec<Weight<'_>> {
        let weight = |id, severity, kind| Weight {
            id,
            severity,
            has_successor: false,
            began: None,
            is_quiet: false,
            kinds: vec![kind],
        };
        let of_dead = |id, page: &DeadPage, kind| Weight {
            has_successor: page.likely_successor().is_some(),
            began: Some(page.first_404),
            is_quiet: !page.is_urgent(),
            ..weight(id, worst_day(page.hourly_404.iter().copied()), kind)
        };
        let mut all = Vec::new();
        for variant in self.variants.iter().filter(|variant| variant.is_urgent()) {
            let forms = || variant.forms.iter().filter(|form| form.urgent);
            let mut kinds = vec![Kind::Variants];
            kinds.extend(forms().map(|form| match form.verdict {
                Verdict::Dead => Kind::Dead,
                Verdict::Temporary => Kind::Temporary,
                Verdict::Tagged => Kind::Tagged,
                _ => Kind::Duplicate,
            }));
            let severity = worst_day(forms().flat_map(|form| form.daily.iter().copied()));
            all.push(Weight { kinds, ..weight(&variant.id, severity, Kind::Any) });
        }
        let open = self.broken.iter().filter(|broken| broken.state == State::Open);
        all.extend(open.map(|it| of_dead(&*it.page.id, &it.page, Kind::Broken)));
        all.extend(self.missing.iter().map(|it| of_dead(&it.page.id, &it.page, Kind::Missing)));
        all.extend(
            self.spikes.iter().map(|it| weight(&it.id, it.paths.len() as u64, Kind::Spikes)),
        );
        all.extend(self.twins.iter().map(|twin| weight(&twin.id, 0, Kind::Duplicate)));
        all.extend(self.outages.iter().map(|outage| Weight {
            began: Some(outage.end),
            ..weight(&outage.id, 0, Kind::Pages)
        }));
        for notice in &self.notices {
            let kind = match notice.kind.topic() {
                _ if notice.kind == NoticeKind::OtherAddress => Kind::Duplicate,
                Topic::Redirects => Kind::Redirects,
                Topic::Pages => Kind::Pages,
                Topic::Sitemap => Kind::Sitemap,
                Topic::Links => Kind::Links,
                Topic::Waste => Kind::Waste,
            };
            match notice.waste {
                Some(waste) => all.push(weight(&notice.id, (waste.share * 10.0) as u64, kind)),
                None => {
                    let items =
                        notice.items.iter().filter(|it| it.is_current || kind == Kind::Sitemap);
                    all.extend(items.map(|item| {
                        let first = (item.audience.hits > 0).then_some(Time(item.audience.first));
                        Weight { began: item.since.or(first), ..weight(&item.id, 0, kind) }
                    }));
                }
            }
        }
        all
    }
}
