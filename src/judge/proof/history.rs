//! What a URL answers now, and when that changed.

use crate::model::{Answer, Seconds};
use crate::store::tally::Cell;

/// A URL that has mixed two answers has changed only if its latest run is this unlikely.
const CHANCE: f64 = 0.001;
/// Firewalls answer single clients with 403.
const MIN_FORBIDDEN: f64 = 3.0;
/// 404s that span more of a day's live hits than this ran beside them.
const MAX_SHARE_OF_DAY: f64 = 0.78;
/// More episodes of 404s than this are a habit.
const MAX_EPISODES: usize = 2;
/// One 404 between live hits is no outage.
const MIN_OUTAGE: u64 = 2;
/// One redirect of a live page may have been a request by plain http.
const MIN_REDIRECTS: f64 = 2.0;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Span {
    pub hits: u64,
    pub first: Seconds,
    pub last: Seconds,
}

#[derive(Debug, Clone, Copy)]
pub struct History {
    spans: [Option<Span>; 6],
    pub now: Answer,
    /// `now` is a redirect on the evidence of one hit, which may have been plain http.
    pub doubtful: bool,
}

/// What has become of a page that broke.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum State {
    Open,
    Recovered,
    Redirected,
}

/// The time in which a page that had been live answered 404.
#[derive(Debug, Clone, Copy)]
pub struct Break {
    pub state: State,
    pub last_ok: Seconds,
    pub first_404: Seconds,
}

impl History {
    pub fn of<'a>(cells: impl Iterator<Item = &'a Cell> + Clone) -> History {
        let mut history = History { spans: [None; 6], now: Answer::Other, doubtful: false };
        for cell in cells.clone() {
            let empty = Span { hits: 0, first: cell.first, last: cell.last };
            let span = history.spans[cell.answer() as usize].get_or_insert(empty);
            *span = Span {
                hits: span.hits + cell.hits,
                first: span.first.min(cell.first),
                last: span.last.max(cell.last),
            };
        }
        for answer in
            [Answer::Live, Answer::Gone, Answer::Temporary, Answer::Moved, Answer::Forbidden]
        {
            if history.span(answer).is_none() {
                continue;
            } else if history.now == Answer::Other {
                history.now = answer;
            } else if let Some(run) = history.takeover(cells.clone(), history.now, answer) {
                history.doubtful =
                    history.now == Answer::Live && answer.is_redirect() && run < MIN_REDIRECTS;
                history.now = answer;
            }
        }
        history
    }

    /// What it answers now. It stays live until it has enough redirects to say that it is not.
    pub fn answer(&self) -> Answer {
        if self.doubtful { Answer::Live } else { self.now }
    }

    pub fn is_live(&self) -> bool {
        self.answer() == Answer::Live
    }

    pub fn span(&self, answer: Answer) -> Option<Span> {
        self.spans[answer as usize]
    }

    pub fn hits(&self, answer: Answer) -> u64 {
        self.span(answer).map_or(0, |span| span.hits)
    }

    /// How many `new` answers came after the last `old` one, if that shows a change.
    fn takeover<'a>(
        &self,
        cells: impl Iterator<Item = &'a Cell> + Clone,
        old: Answer,
        new: Answer,
    ) -> Option<f64> {
        let span = self.span(old)?;
        let after = |time| {
            cells.clone().filter(|c| c.answer() == new).map(|c| hits_after(c, time)).sum::<f64>()
        };
        // Within one second, a fix is likelier than its undoing.
        let run = after(span.last - Seconds::from(old != Answer::Live));
        // A 404 before publication is no habit, but a redirect from http is.
        let earlier =
            if new == Answer::Gone { after(span.first) } else { self.hits(new) as f64 } - run;
        let habit = earlier / (earlier + span.hits as f64);
        let is_enough = match new {
            Answer::Forbidden => old == Answer::Live && run >= MIN_FORBIDDEN,
            _ => run >= 1.0,
        };
        (is_enough && (earlier < 0.5 || habit.powf(run) < CHANCE)).then_some(run)
    }

    /// The latest break, if there was one.
    pub fn last_break<'a>(&self, cells: impl Iterator<Item = &'a Cell> + Clone) -> Option<Break> {
        let (live, _) = self.span(Answer::Live).zip(self.span(Answer::Gone))?;
        if self.now == Answer::Live {
            return outage(cells, live);
        }
        self.takeover(cells.clone(), Answer::Live, Answer::Gone)?;
        let times = cells
            .filter(|cell| cell.answer() == Answer::Gone)
            .flat_map(|cell| [cell.first, cell.last]);
        let state = if self.now.is_redirect() { State::Redirected } else { State::Open };
        Some(Break {
            state,
            last_ok: live.last,
            first_404: times.filter(|&time| time > live.last).min()?,
        })
    }
}

/// The hits between a cell's first and last are taken as evenly spread.
fn hits_after(cell: &Cell, time: Seconds) -> f64 {
    if cell.first > time {
        cell.hits as f64
    } else if cell.last <= time {
        0.0
    } else {
        1.0 + cell.hits.saturating_sub(2) as f64 * (cell.last - time) as f64
            / (cell.last - cell.first) as f64
    }
}

/// The last run of 404s between live hits, unless the page mixes the two.
fn outage<'a>(cells: impl Iterator<Item = &'a Cell> + Clone, live: Span) -> Option<Break> {
    let of = |answer| cells.clone().filter(move |cell| cell.answer() == answer);
    let mut live_times: Vec<Seconds> =
        of(Answer::Live).flat_map(|cell| [cell.first, cell.last]).collect();
    live_times.sort_unstable();
    let lives_before = |time| live_times.partition_point(|&live| live < time);
    let mut gone: Vec<&Cell> = of(Answer::Gone).filter(|cell| cell.last > live.first).collect();
    gone.sort_by_key(|cell| (cell.first, cell.last));
    let episodes: Vec<_> =
        gone.chunk_by(|a, b| lives_before(a.first) == lives_before(b.first)).collect();
    let hits = |cells: &[&Cell]| cells.iter().map(|cell| cell.hits).sum::<u64>();
    let episode = episodes.iter().rfind(|episode| hits(episode) >= MIN_OUTAGE)?;
    let (first, last) = (episode[0].first, episode.iter().map(|cell| cell.last).max()?);
    let window = (last - first) as f64;
    let runs_beside = |cell: &Cell| {
        let day = (cell.last - cell.first) as f64;
        cell.first < first && cell.last > last && window > MAX_SHARE_OF_DAY * day
    };
    if episodes.len() > MAX_EPISODES
        || last >= live.last
        || lives_before(first) != lives_before(last)
        || of(Answer::Live).any(runs_beside)
    {
        return None;
    }
    let last_ok = *live_times[..lives_before(first)].last()?;
    Some(Break { state: State::Recovered, last_ok, first_404: first })
}
