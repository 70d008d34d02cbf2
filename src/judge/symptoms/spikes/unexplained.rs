//! The 404s that no broken page accounts for.

use std::cmp::Reverse;

use hashbrown::{HashMap, HashSet};

use crate::judge::proof::Scope;
use crate::judge::proof::demand::Witnesses;
use crate::judge::proof::enough::SEVERAL;
use crate::judge::proof::page::{busiest, gone, is_wanted_file};
use crate::judge::proof::series::series;
use crate::judge::proof::sites::Sites;
use crate::judge::proof::standing::Standing;
use crate::judge::symptoms::dead::Missing;
use crate::judge::symptoms::gather::{Detail, Gather};
use crate::model::{Answer, HOUR, Seconds};
use crate::store::tally::Outline;

/// Paths kept for each hour, and as examples of probes.
const MAX_PATHS: usize = 8;

/// Paths that were never live, with no sign that they matter.
#[derive(Debug, Clone, Default)]
pub struct Probes {
    pub paths: u64,
    pub hits_404: u64,
    /// The busiest few.
    pub examples: Vec<String>,
}

/// The few busiest paths. A path is offered once, with all its hits, so order does not matter.
#[derive(Debug, Clone, Default)]
pub struct Busiest(pub Vec<(Reverse<u64>, String)>);

impl Busiest {
    pub fn offer(&mut self, hits: u64, path: &str) {
        if self
            .0
            .get(MAX_PATHS - 1)
            .is_some_and(|(least, name)| (*least, &**name) < (Reverse(hits), path))
        {
            return;
        }
        let at = self.0.partition_point(|(other, name)| (*other, &**name) < (Reverse(hits), path));
        self.0.insert(at, (Reverse(hits), path.to_owned()));
        self.0.truncate(MAX_PATHS);
    }

    fn merge(&mut self, other: &Busiest) {
        other.0.iter().for_each(|(hits, path)| self.offer(hits.0, path));
    }
}

/// What was not found.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Probes,
    /// Static files that the site's pages ask for.
    Files,
    /// Pages that matter, or that are live at other times.
    Pages,
}

#[derive(Debug, Clone, Default)]
pub struct Slot {
    /// For each class, its 404s and their busiest paths.
    pub classes: [(u64, Busiest); 3],
    /// 404s that the user ignores, or that a broken URL accounts for.
    pub excused: u64,
}

/// By site and hour.
#[derive(Debug, Default)]
pub struct Unexplained {
    hours: HashMap<(usize, Seconds), Slot>,
    probes: Probes,
    busiest: Busiest,
}

impl Gather for Unexplained {
    fn wants(outline: &Outline, _: &Scope) -> bool {
        outline.summary.has(Answer::Gone)
    }

    fn add(&mut self, &Detail { page, site, standing, .. }: &Detail, scope: &Scope) {
        let hits = gone(page.cells());
        let Some(path) = hits.clone().next().map(|_| busiest(page, Answer::Gone).url) else {
            return;
        };
        let class = match standing {
            Standing::Excused => return self.excuse(site, hits),
            Standing::Page(_, Some(_)) => return,
            Standing::Page(history, _) if history.span(Answer::Live).is_none() => {
                return self.add_probe(site, path, hits);
            }
            Standing::Page(..) => Class::Pages,
            Standing::File if is_wanted_file(page, scope) => Class::Files,
            Standing::File => Class::Probes,
        };
        // The 404s of few clients count as probes, whatever they asked for.
        let cells = page.cells().filter(|cell| cell.answer() == Answer::Gone);
        let rows = cells.flat_map(|cell| cell.requests.iter());
        let clients = Witnesses::of(rows, &scope.sites.all[site], scope).count();
        self.count(if clients >= SEVERAL { class } else { Class::Probes }, site, path, hits);
    }

    fn merge(&mut self, other: Unexplained, _: &Scope) {
        for (place, other) in other.hours {
            let slot = self.hours.entry(place).or_default();
            slot.excused += other.excused;
            for (own, other) in slot.classes.iter_mut().zip(&other.classes) {
                own.0 += other.0;
                own.1.merge(&other.1);
            }
        }
        self.probes.paths += other.probes.paths;
        self.probes.hits_404 += other.probes.hits_404;
        self.busiest.merge(&other.busiest);
    }
}

impl Unexplained {
    fn slot(&mut self, site: usize, time: Seconds) -> &mut Slot {
        self.hours.entry((site, time - time.rem_euclid(HOUR))).or_default()
    }

    pub fn hour(&self, site: usize, start: Seconds) -> Option<&Slot> {
        self.hours.get(&(site, start))
    }

    pub fn excuse(&mut self, site: usize, hits: impl Iterator<Item = (Seconds, u64)>) {
        hits.for_each(|(time, hits)| self.slot(site, time).excused += hits);
    }

    /// Returns the sum of `hits`.
    fn count(
        &mut self,
        class: Class,
        site: usize,
        path: &str,
        hits: impl Iterator<Item = (Seconds, u64)>,
    ) -> u64 {
        let hours = series(hits, HOUR);
        for &(time, hits) in &hours {
            let (sum, paths) = &mut self.slot(site, time).classes[class as usize];
            *sum += hits;
            paths.offer(hits, path);
        }
        hours.iter().map(|hour| hour.1).sum()
    }

    /// For a path that was never live.
    fn add_probe(&mut self, site: usize, path: &str, hits: impl Iterator<Item = (Seconds, u64)>) {
        let total = self.count(Class::Probes, site, path, hits);
        self.probes.paths += 1;
        self.probes.hits_404 += total;
        self.busiest.offer(total, path);
    }

    /// Takes out the pages that turned out to matter. What is left are the probes.
    pub fn without(mut self, missing: &[Missing], sites: &Sites) -> (Probes, Unexplained) {
        let mut probes = self.probes.clone();
        for Missing { page, evidence, .. } in missing {
            probes.paths = probes.paths.saturating_sub(page.queries.max(1));
            probes.hits_404 = probes.hits_404.saturating_sub(page.hits_404);
            if !evidence.is_empty() {
                let site =
                    sites.index(page.site.as_deref().unwrap_or_default()).unwrap_or_default();
                self.count(Class::Pages, site, &page.path, page.hourly_404.iter().copied());
            }
        }
        let matters: HashSet<&String> =
            missing.iter().flat_map(|missing| &missing.page.spellings).collect();
        probes.examples = self
            .busiest
            .0
            .iter()
            .map(|(_, path)| path)
            .filter(|path| !matters.contains(path))
            .cloned()
            .collect();
        (probes, self)
    }
}
