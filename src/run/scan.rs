//! Reads logs into a tally.

use super::settings::{Need, Settings};
use crate::error::Result;
use crate::read::source::{self, Input, Plan};
use crate::store::scan::PassedOver;
use crate::store::scan::{Outcome, Scan, Task, Work};
use crate::store::state::{Log, Notes};
use crate::store::tally::{Counter, Filter, Tally};

/// Is told of the bytes that have been taken from the disk.
pub type Progress<'a> = &'a (dyn Fn(u64) + Sync);

/// What a scan has gathered.
pub struct Scanned {
    pub tally: Tally,
    pub files: Vec<Outcome>,
    /// About the inputs as a whole, or the state.
    pub notes: Notes,
}

impl Settings {
    /// With no state.
    pub(super) fn read(&self, inputs: &[Input], progress: Progress) -> Result<Scanned> {
        let plans = self.pool.install(|| source::plan(inputs, &[]));
        let mut scanned = self.scan(inputs, &plans, None, &self.filter, progress)?;
        self.follow_redirects(&mut scanned.tally)?;
        let periods = self.summing.periods(&scanned.tally.totals.by_day());
        self.pool.install(|| scanned.tally.sum_up(&periods))?;
        Ok(scanned)
    }

    pub(super) fn follow_redirects(&self, tally: &mut Tally) -> Result<()> {
        match self.need {
            Need::Totals => Ok(()),
            _ => self.pool.install(|| tally.follow_redirects()),
        }
    }

    /// With `logs`, it reads on from where they end, and says how far it has got.
    pub(super) fn scan(
        &self,
        inputs: &[Input],
        plans: &[Plan],
        logs: Option<&[Log]>,
        filter: &Filter,
        progress: Progress,
    ) -> Result<Scanned> {
        let mut order: Vec<usize> =
            (0..inputs.len()).filter(|&at| plans[at].skip.is_none()).collect();
        // The largest first, so that no core is left with a long file at the end.
        order.sort_by_key(|&at| {
            let Input { regular, size, member, .. } = &inputs[at];
            let place = member.as_ref().filter(|it| it.is_in_a_stream()).map(|it| it.start);
            (*regular, place, std::cmp::Reverse(*size))
        });
        let resume = |plan: &Plan| plan.known.zip(logs).map(|(at, logs)| &logs[at].known.position);
        let tasks: Vec<Task> = order
            .iter()
            .map(|&at| Task {
                input: &inputs[at],
                resume: resume(&plans[at]),
                first: plans[at].first,
            })
            .collect();
        progress(
            inputs
                .iter()
                .zip(plans)
                .filter(|(_, plan)| plan.skip.is_some())
                .map(|(input, _)| input.size)
                .sum(),
        );

        let mut tally = self.tally();
        let work = Work::new(
            Scan {
                format: &self.format,
                chunk_size: self.chunk_size,
                remember: logs.is_some(),
                progress,
            },
            &tasks,
        );
        let results = self.pool.broadcast(|_| {
            let mut counter = Counter::new(&tally, filter, &self.ranges);
            work.join(&mut counter).and_then(|()| counter.finish())
        });
        results.into_iter().try_for_each(|share| share.map(|share| tally.add(share)))?;

        let passed_over = |(input, plan): (&Input, &Plan)| Outcome {
            path: input.name.clone(),
            note: plan.skip.clone().map(PassedOver::Because),
            error: plan.error.clone(),
            is_copy: plan.error.is_none(),
            ..Outcome::default()
        };
        let mut files: Vec<Outcome> = inputs.iter().zip(plans).map(passed_over).collect();
        for (at, outcome) in order.into_iter().zip(work.finish()) {
            files[at] =
                Outcome { anonymous: outcome.anonymous && inputs[at].site.is_empty(), ..outcome };
        }
        for (file, plan) in files.iter_mut().zip(plans) {
            file.mark = plan.first.map(|mark| mark.hash).or(plan.seal);
        }
        Ok(Scanned { tally, files, notes: Notes::default() })
    }
}
