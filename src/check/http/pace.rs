//! When the next request may start, and when to stop asking.

use std::time::{Duration, Instant};

use crate::check::ask::Unreached;

/// However a server struggles, it gets a request this often.
const MAX_GAP: Duration = Duration::from_secs(2);
/// Each answer takes this share off a gap that has been widened.
const RECOVERY: f64 = 0.05;

#[derive(Debug, Clone, Copy)]
pub struct Limits {
    /// Between the starts of two requests.
    pub gap: Duration,
    pub requests: u64,
    pub time: Duration,
}

/// How much goes wrong in a row before the server is left alone.
struct Patience {
    failures: u32,
    pauses: Duration,
}

const WITH_A_SILENT_SERVER: Patience = Patience { failures: 3, pauses: Duration::from_secs(10) };
const WITH_A_WORKING_SERVER: Patience = Patience { failures: 8, pauses: Duration::from_secs(60) };

pub struct Pace {
    limits: Limits,
    start: Option<Instant>,
    next: Instant,
    gap: Duration,
    pub requests: u64,
    has_answered: bool,
    /// Since the last answer.
    failures: u32,
    paused: Duration,
    stopped_by: Option<Unreached>,
}

impl Pace {
    pub fn new(limits: Limits, now: Instant) -> Pace {
        Pace {
            limits,
            start: None,
            next: now,
            gap: limits.gap,
            requests: 0,
            has_answered: false,
            failures: 0,
            paused: Duration::ZERO,
            stopped_by: None,
        }
    }

    /// Takes a turn, or says how long to wait before trying again.
    pub fn turn(&mut self, now: Instant) -> Result<Option<Duration>, Unreached> {
        if let Some(cause) = &self.stopped_by {
            Err(cause.clone())
        } else if self.requests >= self.limits.requests {
            Err(Unreached::Limit("--max-requests"))
        } else if self.next.max(now) - *self.start.get_or_insert(now) > self.limits.time {
            Err(Unreached::Limit("--max-time"))
        } else if now < self.next {
            Ok(Some(self.next - now))
        } else {
            (self.next, self.requests) = (now + self.gap, self.requests + 1);
            Ok(None)
        }
    }

    fn patience(&self) -> Patience {
        if self.has_answered { WITH_A_WORKING_SERVER } else { WITH_A_SILENT_SERVER }
    }

    pub fn answered(&mut self) {
        (self.has_answered, self.failures, self.paused) = (true, 0, Duration::ZERO);
        self.gap = self.gap.mul_f64(1.0 - RECOVERY).max(self.limits.gap);
    }

    pub fn slow_down(&mut self) {
        self.gap = (2 * self.gap).min(MAX_GAP).max(self.limits.gap);
    }

    /// Nothing starts for this long. If that is too long to wait, nothing starts again.
    pub fn pause(&mut self, pause: Duration, now: Instant) {
        let more = pause.saturating_sub(self.next.saturating_duration_since(now));
        if pause > self.patience().pauses {
            self.stopped_by.get_or_insert(Unreached::Pause(pause.as_secs()));
        } else {
            (self.next, self.paused) = (self.next.max(now + pause), self.paused + more);
        }
    }

    /// Whether it is worth sending a request again.
    pub fn may_wait(&self) -> bool {
        self.paused <= self.patience().pauses
    }

    pub fn failed(&mut self, cause: &Unreached) {
        let is_final = match cause {
            // A part of a working site may be private.
            Unreached::Login if self.has_answered => return,
            Unreached::Tls(..) | Unreached::Connection(_) => !self.has_answered,
            _ => !self.may_wait(),
        };
        self.failures += 1;
        if is_final || self.failures >= self.patience().failures {
            self.stopped_by.get_or_insert(cause.clone());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECOND: Duration = Duration::from_secs(1);

    fn pace(start: Instant) -> Pace {
        Pace::new(Limits { gap: SECOND / 10, requests: 10_000, time: 7200 * SECOND }, start)
    }

    /// Returns when the request starts.
    fn wait(pace: &mut Pace, mut now: Instant) -> Result<Instant, Unreached> {
        while let Some(wait) = pace.turn(now)? {
            now += wait;
        }
        Ok(now)
    }

    #[test]
    fn ten_thousand_requests_keep_to_the_rate_and_are_the_last() {
        let start = Instant::now();
        let (mut pace, mut now) = (pace(start), start);
        for _ in 0..10_000 {
            now = wait(&mut pace, now).unwrap();
            pace.answered();
        }
        assert_eq!(now - start, 9999 * SECOND / 10);
        assert_eq!(wait(&mut pace, now), Err(Unreached::Limit("--max-requests")));
    }

    #[test]
    fn a_server_gets_its_pause_and_a_slower_pace_or_is_left_alone() {
        let start = Instant::now();
        let mut pace = pace(start);
        pace.answered();
        pace.slow_down();
        pace.pause(30 * SECOND, start);
        assert_eq!(wait(&mut pace, start), Ok(start + 30 * SECOND));
        assert_eq!(wait(&mut pace, start), Ok(start + 30 * SECOND + SECOND / 5));
        pace.pause(Duration::MAX, start);
        assert!(matches!(wait(&mut pace, start), Err(Unreached::Pause(_))));
    }
}
