//! A run with a state: each request is added to it exactly once.

use std::cmp::Reverse;
use std::path::Path;

use hashbrown::HashSet;
use rayon::prelude::*;

use super::scan::{Progress, Scanned};
use super::settings::Settings;
use crate::error::Result;
use crate::model::{Seconds, Window};
use crate::read::source::{self, Input, Plan, Tails, may_be_one_site, series};
use crate::store::scan::{Counted, MANY_TARGETS, Opening, Outcome, counted_part};
use crate::store::state::{Log, Notes, Reading, Recording, State};
use crate::store::tally::Filter;

/// Why nothing of an input may go into the state.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Refusal {
    Repeats,
    Corrupt,
}

impl Refusal {
    fn in_words(self) -> &'static str {
        match self {
            Refusal::Repeats => {
                "it holds lines that the state has read in another log, which would count twice; \
                 pass the original files, or pipe one log a run"
            }
            Refusal::Corrupt => {
                "the compressed data is damaged, so any line may be garbled; nothing of it is \
                 counted until there is a good copy, or the output of zcat"
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Storing {
    Requests,
    /// Only how far each log has been read.
    Positions,
}

/// All is counted, since a later run may ask for something else.
fn everything(window: Window) -> Filter {
    Filter { window, sites: Vec::new(), assets: true }
}

impl Settings {
    /// Adds what is new in `inputs` to the state, and returns all that the state then holds.
    pub(super) fn read_with_state(
        &self,
        inputs: Vec<Input>,
        state: &State,
        now: Seconds,
        progress: Progress,
    ) -> Result<Scanned> {
        let (files, mut notes): (_, Notes) = match inputs.is_empty() {
            true => Default::default(),
            false => self
                .add(inputs, state, Storing::Requests, now, progress)
                .map(|it| (it.files, it.notes))?,
        };
        let filter = Filter { window: self.filter.window.in_whole_days(), ..self.filter.clone() };
        let tally = self.load(state, &filter, &mut notes.warnings)?;
        Ok(Scanned { tally, files, notes })
    }

    /// Returns what was new.
    pub(super) fn add(
        &self,
        mut inputs: Vec<Input>,
        state: &State,
        storing: Storing,
        now: Seconds,
        progress: Progress,
    ) -> Result<Scanned> {
        let recording = &Recording {
            policy: &self.config.normalize,
            split_by: self.config.split_by,
            timezone: self.config.timezone.as_deref(),
            keep_days: self.config.keep_days.map(u32::from),
            now,
        };
        let pipes = inputs.iter_mut().filter(|it| it.named && !it.regular && it.error.is_none());
        let _spools = pipes.map(Input::spool).collect::<Result<Vec<_>>>()?;
        let cutoff = state.begin_run(recording)?;
        let known = Vec::from_iter(state.logs()?.into_iter().map(|log| log.known));
        let mut plans = self.pool.install(|| source::plan(&inputs, &known));
        if storing == Storing::Requests {
            self.restore(&inputs, &plans, state, cutoff)?;
        }

        let logs = state.logs()?;
        let opening = |(input, plan): (&Input, &Plan)| match input.regular
            && (plan.skip.is_none() || plan.is_shorter)
        {
            true => Opening::of(input, &self.format),
            false => Opening::default(),
        };
        let openings: Vec<_> =
            self.pool.install(|| inputs.par_iter().zip(&plans).map(opening).collect());
        let resume_from = self.find_changed(&inputs, &openings, &logs, &mut plans);
        let filter = &match storing {
            Storing::Requests => everything(Window::default()),
            Storing::Positions => self.filter.clone(),
        };
        let mut new = self.scan(&inputs, &plans, Some(&resume_from), filter, progress)?;
        let refusals = self.refuse(&inputs, &new.files, &resume_from, &mut plans);
        if refusals.iter().any(Option::is_some) {
            drop(new);
            new = self.scan(&inputs, &plans, Some(&resume_from), filter, &|_| {})?;
        }
        // With no mark, it is reported every night: it may hold requests that are not counted.
        let repeating =
            new.files.iter_mut().zip(refusals).filter(|it| it.1 == Some(Refusal::Repeats));
        repeating.for_each(|(file, _)| file.mark = None);
        let reading = |at| Reading {
            input: &inputs[at],
            plan: &plans[at],
            outcome: &new.files[at],
            opening: &openings[at],
        };
        let readings = Vec::from_iter((0..inputs.len()).map(reading));
        let notes = match storing {
            Storing::Requests => state.record(&new.tally, &logs, &readings, recording)?,
            Storing::Positions => {
                state.record_positions(&logs, &readings).map(|()| Notes::default())?
            }
        };
        Ok(Scanned { notes, ..new })
    }

    /// Reads again the days of known logs that were deleted, and are now to be kept.
    fn restore(
        &self,
        inputs: &[Input],
        plans: &[Plan],
        state: &State,
        cutoff: Seconds,
    ) -> Result<()> {
        let logs = state.logs()?;
        // Of a log's copies, the one that goes furthest.
        let mut order =
            Vec::from_iter(inputs.iter().zip(plans).filter(|(_, plan)| plan.error.is_none()));
        order.sort_by_key(|(input, plan)| {
            (plan.skip.is_some(), plan.seal.is_none(), Reverse(input.size))
        });
        let mut seen = HashSet::new();
        for (input, plan) in order {
            let Some(log) = plan.known.filter(|&at| seen.insert(at)).map(|at| &logs[at]) else {
                continue;
            };
            let Some(until) = log.counted_from.filter(|&from| from > cutoff.max(log.span.0)) else {
                continue;
            };
            // What the log has gained since is read as new lines.
            let until = until.min(log.span.1 + 1);
            let (inputs, filter) =
                (std::slice::from_ref(input), everything(Window { since: cutoff, until }));
            let old = self.scan(inputs, &[Plan::default()], None, &filter, &|_| {})?;
            if old.files[0].error.is_none() && old.files[0].requests > 0 {
                state.restore(&old.tally, log, cutoff)?;
            }
        }
        Ok(())
    }

    /// Finds the inputs that are known logs with changed bytes. Returns `logs`, with the places
    /// to read on from in those.
    fn find_changed(
        &self,
        inputs: &[Input],
        openings: &[Opening],
        logs: &[Log],
        plans: &mut [Plan],
    ) -> Vec<Log> {
        let present: HashSet<usize> = plans.iter().filter_map(|plan| plan.known).collect();
        let growing = plans.iter().filter(|plan| plan.skip.is_none());
        let mut growing: HashSet<usize> = growing.filter_map(|plan| plan.known).collect();
        let mut starts = logs.to_vec();
        for ((input, opening), plan) in inputs.iter().zip(openings).zip(plans) {
            let has_taken_place = |at: usize| {
                (plan.known == Some(at) || !present.contains(&at))
                    && is_one_series(&logs[at].path, &input.name)
            };
            let may_be = |&at: &usize| {
                // Health checks are the same in every server's log.
                let targets = logs[at].opening.shared_targets(opening);
                targets.is_some_and(|targets| targets >= MANY_TARGETS || has_taken_place(at))
                    && may_be_one_site(&logs[at].known.site, &input.site)
            };
            let mut alike = match plan.known {
                Some(at) => Vec::from_iter(plan.is_shorter.then_some(at)),
                None => Vec::from_iter((0..logs.len()).filter(may_be)),
            };
            alike.sort_by_key(|&at| Reverse((has_taken_place(at), logs[at].span.1)));
            let found = alike.into_iter().find_map(|at| {
                let Log { known, span, digest, .. } = &logs[at];
                let counted =
                    counted_part(input, &self.format, (known.position.lines, span.1, digest));
                let is_other = counted.as_ref().is_ok_and(|it| !it.is_same && !has_taken_place(at));
                (!is_other).then_some((at, &logs[at], counted))
            });
            let Some((at, log, counted)) = found else {
                if plan.is_shorter {
                    // A clone of a server, whose log has since gone its own way.
                    (plan.known, plan.skip) = (None, None);
                }
                continue;
            };
            match counted {
                Ok(Counted { was_cut: false, .. }) if plan.is_shorter => {}
                Ok(Counted { end, .. }) if growing.insert(at) => {
                    (starts[at].known.position, plan.known, plan.skip) = (end, Some(at), None)
                }
                // Its turn comes on a night when the other has nothing new.
                Ok(_) => {
                    (plan.skip, plan.seal) = (Some(format!("a changed copy of {}", log.path)), None)
                }
                Err(error) => {
                    (plan.skip, plan.error) = (Some("not read".into()), Some(error.to_string()))
                }
            }
        }
        starts
    }

    /// Takes out of `plans` what the scan has shown must not be counted. Returns whether any is.
    fn refuse(
        &self,
        inputs: &[Input],
        files: &[Outcome],
        logs: &[Log],
        plans: &mut [Plan],
    ) -> Vec<Option<Refusal>> {
        let refuse = |((input, file), plan): ((&Input, &Outcome), &mut Plan)| {
            let repeats = |(first, last)| {
                // Only a log that ends within its time can be inside it.
                let ending = logs.iter().filter(|log| {
                    (first..=last).contains(&log.span.1)
                        && may_be_one_site(&log.known.site, &input.site)
                });
                let start = plan.known.map_or(0, |at| logs[at].known.position.end.offset);
                Tails::new(ending.map(|log| &log.known.position)).are_in(input, start)
            };
            let why = file
                .is_garbled()
                .then_some(Refusal::Corrupt)
                .or_else(|| file.span.is_some_and(repeats).then_some(Refusal::Repeats));
            why.inspect(|&why| {
                (plan.skip, plan.error, plan.known) =
                    (Some("not read".into()), Some(why.in_words().into()), None)
            })
        };
        self.pool.install(|| inputs.par_iter().zip(files).zip(plans).map(refuse).collect())
    }
}

/// Whether two names are those of one log at different stages of its rotation.
fn is_one_series(one: &str, other: &str) -> bool {
    one != "-" && series(Path::new(one)) == series(Path::new(other))
}
