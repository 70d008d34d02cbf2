//! Loads a state, with its old days summed up, and keeps its stored sums up to date.

use super::settings::Settings;
use crate::error::Result;
use crate::model::Window;
use crate::store::state::State;
use crate::store::tally::{Filter, Tally};

impl Settings {
    /// Sums that cannot be stored are only a warning.
    pub(super) fn load(
        &self,
        state: &State,
        filter: &Filter,
        warnings: &mut Vec<String>,
    ) -> Result<Tally> {
        let due = self.summing.periods(&state.requests_by_day(filter.window));
        let mut stored = state.summed_periods(&self.rules.policy, filter, &due);
        // One period at a time, which bounds the temporary files.
        for &period in due.iter().filter(|_| state.is_writable()) {
            if stored.contains(&period) {
                continue;
            }
            // With all sites, so that they serve any later run.
            let filter = Filter { window: period, sites: Vec::new(), ..*filter };
            let parts = Vec::from_iter(stored.iter().copied().filter(|&it| period.contains(it)));
            let sums = self.summed_up(state, &filter, &parts, &[period])?;
            if let Err(error) = state.keep_sums(&sums, &filter) {
                warnings.push(format!("old days will be summed up again: {error}"));
                break;
            }
            stored.retain(|it| !parts.contains(it));
            stored.push(period);
        }
        let unstored = Vec::from_iter(due.into_iter().filter(|period| !stored.contains(period)));
        self.summed_up(state, filter, &stored, &unstored)
    }

    /// Loads the sums of the `stored` periods and the other days' requests, and sums up the `new` periods.
    fn summed_up(
        &self,
        state: &State,
        filter: &Filter,
        stored: &[Window],
        new: &[Window],
    ) -> Result<Tally> {
        let mut tally = self.tally();
        state.load(&mut tally, Some(filter), stored, &self.pool)?;
        self.follow_redirects(&mut tally)?;
        self.pool.install(|| tally.sum_up(new))?;
        Ok(tally)
    }
}
