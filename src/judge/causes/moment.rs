//! Pages that broke at one moment, as in a relaunch.

use hashbrown::{HashMap, HashSet};

use super::{Case, Diagnosis};
use crate::judge::finding::Finding;
use crate::judge::fix::{Relaunch, What};
use crate::judge::proof::enough::MIN_ALIKE;
use crate::judge::symptoms::SpikeCause;
use crate::judge::worth::Harm;
use crate::model::DAY;

pub fn find(case: &mut Case) {
    let (all, site, gaps) = (case.all, case.site.clone(), case.size.gaps.clone());
    let now = case.size.period.1;
    let spikes =
        all.spikes.iter().filter(|it| it.cause == SpikeCause::SlugChange && it.site == site);
    let spikes = Vec::from_iter(spikes.filter(|spike| spike.paths.len() >= MIN_ALIKE));
    // On its first day, pages are still being found dead one after another.
    let young = Vec::from_iter((0..spikes.len()).filter(|&at| now - spikes[at].start.0 < DAY));
    let first = young.iter().copied().min_by_key(|&at| spikes[at].start);
    let event = |at| first.filter(|_| young.contains(&at)).unwrap_or(at);
    let by_path: HashMap<&String, usize> = (spikes.iter().enumerate())
        .flat_map(|(at, spike)| spike.paths.iter().map(move |path| (path, event(at))))
        .collect();
    let broken = || all.broken.iter().filter(|it| it.page.site == site);
    let mut by_id: HashMap<&String, usize> =
        broken().filter_map(|it| Some((&it.page.id, *by_path.get(&it.page.path)?))).collect();
    // A section that moved stays in one row, with its pages that the logs never saw live.
    for section in all.moves.iter().filter(|it| it.site == site) {
        if let Some(&at) = section.pages.iter().find_map(|id| by_id.get(id)) {
            by_id.extend(section.pages.iter().map(|id| (id, at)));
        }
    }
    let describe = |&at: &usize, family: &[&Finding]| {
        let open: HashSet<&String> = family.iter().map(|finding| &finding.id).collect();
        let mended = broken()
            .filter(|it| by_id.get(&it.page.id) == Some(&at) && !open.contains(&it.page.id));
        let moves = all.moves.iter().filter(|it| it.pages.iter().any(|id| open.contains(id)));
        let last_ok =
            broken().filter(|it| open.contains(&it.page.id)).map(|it| it.last_ok).max()?;
        let first_404 = family.iter().filter_map(|finding| finding.since).min()?;
        let relaunch = Relaunch {
            spike: spikes[at].id.clone(),
            patterns: moves.cloned().collect(),
            mended: mended.count(),
            spike_hits: spikes[at].hits_404,
            gap: gaps.iter().copied().find(|&(from, to)| last_ok <= from && to <= first_404),
        };
        let is_event = family.len() + relaunch.mended >= MIN_ALIKE;
        // On its first day few have met it yet, and that is the day to mend it.
        let harm = if young.contains(&at) { Harm::Certain } else { Harm::Lost };
        Diagnosis::new(What::Relaunch(relaunch), harm, &spikes[at].id).filter(|_| is_event)
    };
    case.explain(|finding| finding.loss().and(by_id.get(&finding.id).copied()), describe);
}
