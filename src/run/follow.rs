//! Reads what logs gain, again and again, by the same marks that let a night count each line once.

use super::nightly::Storing;
use super::scan::Scanned;
use super::settings::Settings;
use crate::error::Result;
use crate::model::{Seconds, Window};
use crate::read::source::Input;
use crate::store::state::{Notes, State};
use crate::store::tally::{Filter, Tally};
use crate::watch::MEMORY_SPAN;

/// How far each log has been read. It stores no request, and lasts only as long as the process.
pub struct Follower(State);

impl Settings {
    /// Returns what `state` has of the last weeks, and a follower that starts where that ends.
    pub fn follow_from(&self, state: Option<&State>) -> Result<(Follower, Tally)> {
        let mut tally = self.tally();
        if let Some(state) = state {
            let last = state.last_day()?.unwrap_or_default();
            let window = Window { since: last - MEMORY_SPAN, ..Window::default() };
            state.load(
                &mut tally,
                Some(&Filter { window, ..self.filter.clone() }),
                &[],
                &self.pool,
            )?;
            self.follow_redirects(&mut tally)?;
        }
        let logs = state.map(State::logs).transpose()?.unwrap_or_default();
        Ok((Follower(State::in_memory(&logs)?), tally))
    }

    /// What `inputs` have that `follower` has not read.
    pub fn follow(&self, follower: &Follower, inputs: Vec<Input>, now: Seconds) -> Result<Scanned> {
        let mut new = self.add(inputs, &follower.0, Storing::Positions, now, &|_| {})?;
        self.follow_redirects(&mut new.tally)?;
        Ok(new)
    }

    /// Adds what is new in `inputs` to the state, and judges nothing.
    pub fn store(&self, inputs: Vec<Input>, state: &State, now: Seconds) -> Result<Notes> {
        Ok(self.add(inputs, state, Storing::Requests, now, &|_| {})?.notes)
    }
}
