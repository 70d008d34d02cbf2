//! Two periods side by side, and how many days of each the logs have.

use std::collections::BTreeSet;

use crate::error::{Result, fail};
use crate::judge::proof::sites::Sites;
use crate::model::{DAY, HOUR, Seconds, Time, Window, day};

/// With fewer days in either period, a change is no trend.
const MIN_TREND_DAYS: f64 = 3.0;

#[derive(Debug, Clone, Copy)]
pub enum Cut {
    /// All before this time, and all since.
    At(Seconds),
    /// The last of the logs, and as long before that.
    Last(Seconds),
    /// The starts of the month before, of a calendar month, and of the next.
    Month([Seconds; 3]),
}

#[derive(Debug, Clone, Copy)]
pub struct Periods {
    pub windows: [Window; 2],
    /// Those without logs do not count.
    pub days: [f64; 2],
    pub are_months: bool,
}

impl Periods {
    pub fn of(cut: Cut, sites: &Sites) -> Result<Periods> {
        let [first, last] = [sites.totals.first, sites.totals.last].map(|it| it.unwrap_or(Time(0)));
        let are_months = matches!(cut, Cut::Month(_));
        let (since, cut, until) = match cut {
            Cut::Month([before, start, end]) => (before.max(first.0), start, end.min(last.0 + 1)),
            Cut::At(time) => (first.0, time, last.0 + 1),
            Cut::Last(span) => {
                let unit = if span % DAY == 0 { DAY } else { HOUR };
                let end = last.0 - last.0 % unit + unit;
                ((end - 2 * span).max(first.0), end - span, last.0 + 1)
            }
        };
        let windows = [Window { since, until: cut }, Window { since: cut, until }];
        let hours = logged_hours(sites);
        let days = windows.map(|Window { since, until }| {
            // The logs start and end within an hour, and their first and last count whole.
            let since = if since == first.0 { since - since % HOUR } else { since };
            let until = if until > last.0 { Seconds::MAX } else { until };
            let part = |start: Seconds| (until.min(start + HOUR) - since.max(start)).max(0) as f64;
            hours.iter().map(|&(start, weight)| weight * part(start) / HOUR as f64).sum::<f64>()
        });
        if cut <= first.0 || cut > last.0 || days.contains(&0.0) {
            let (first, last) = (first.date(), last.date());
            let lack = match are_months {
                true => format!("lack {} or the month before", Time(cut).format("%B %Y")),
                false => format!("have nothing on one side of {}", Time(cut).date()),
            };
            return Err(fail(format!(
                "--compare: the logs run from {first} to {last}, and {lack}"
            )));
        }
        Ok(Periods { windows, days, are_months })
    }

    pub(super) fn show_a_trend(&self) -> bool {
        self.days.iter().all(|&days| days >= MIN_TREND_DAYS)
    }

    /// Hits a day.
    pub fn rates(&self, hits: [u64; 2]) -> [f64; 2] {
        [0, 1].map(|at| hits[at] as f64 / self.days[at])
    }
}

/// The hours that the logs cover, each with its usual share of a day's requests. A day beside a gap
/// is covered only from its first request, or up to its last.
fn logged_hours(sites: &Sites) -> Vec<(Seconds, f64)> {
    let all = || sites.all.iter().flat_map(|site| &site.hours);
    let starts = Vec::from_iter(BTreeSet::from_iter(all().map(|hour| hour.start)));
    let runs = starts.chunk_by(|a, b| day(*b) - day(*a) <= 1);
    let hours = runs.flat_map(|run| (run[0]..=run[run.len() - 1]).step_by(HOUR as usize));
    let hours = Vec::from_iter(hours);
    let of_day = |start: Seconds| (start % DAY / HOUR) as usize;
    let (mut requests, mut times) = ([0.0; 24], [0.0f64; 24]);
    all().for_each(|hour| requests[of_day(hour.start)] += (hour.gone + hour.others) as f64);
    hours.iter().for_each(|&start| times[of_day(start)] += 1.0);
    let usual: [f64; 24] = std::array::from_fn(|at| requests[at] / times[at].max(1.0));
    let whole: f64 = usual.iter().sum();
    // Less than a day does not show what is usual.
    let weight = |start| if hours.len() < 24 { 1.0 / 24.0 } else { usual[of_day(start)] / whole };
    hours.iter().map(|&start| (start, weight(start))).collect()
}
