//! Shares out readers, each of which only one worker may use at a time.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

/// One gzip file is read as fast as its reader is kept busy, and waking a thread takes a tenth of
/// a chunk's time. So a worker asks this often before it sleeps.
const SPINS: u32 = 200;

pub enum Turn<R> {
    /// Open the task with this index.
    Open(usize),
    Continue(R),
}

pub struct Queue<R> {
    state: Mutex<State<R>>,
    changed: Condvar,
}

struct State<R> {
    unopened: std::ops::Range<usize>,
    idle: Vec<R>,
    /// Turns taken and not given back.
    busy: usize,
    abandoned: bool,
}

impl<R> Queue<R> {
    pub fn new(tasks: usize) -> Queue<R> {
        let state = State { unopened: 0..tasks, idle: Vec::new(), busy: 0, abandoned: false };
        Queue { state: Mutex::new(state), changed: Condvar::new() }
    }

    fn lock(&self) -> MutexGuard<'_, State<R>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits for a turn, or returns `None` when all is read. A worker keeps to its own reader,
    /// which is in its cache, and shares one only when no file is left to open.
    pub fn take(&self, is_own: impl Fn(&R) -> bool) -> Option<Turn<R>> {
        let (mut state, mut patience) = (self.lock(), 0..SPINS);
        while !state.abandoned {
            let turn = match state.idle.iter().position(&is_own) {
                Some(at) => Some(Turn::Continue(state.idle.swap_remove(at))),
                None => state
                    .unopened
                    .next()
                    .map(Turn::Open)
                    .or_else(|| state.idle.pop().map(Turn::Continue)),
            };
            if turn.is_some() || state.busy == 0 {
                state.busy += usize::from(turn.is_some());
                return turn;
            }
            state = match patience.next() {
                Some(_) => {
                    drop(state);
                    std::thread::yield_now();
                    self.lock()
                }
                None => self.changed.wait(state).unwrap_or_else(PoisonError::into_inner),
            };
        }
        None
    }

    /// Ends a turn. `None` is a reader that has nothing more.
    pub fn give_back(&self, reader: Option<R>) {
        let mut state = self.lock();
        state.busy -= 1;
        let is_done = reader.is_none();
        state.idle.extend(reader);
        drop(state);
        if is_done { self.changed.notify_all() } else { self.changed.notify_one() }
    }

    pub fn abandon(&self) {
        self.lock().abandoned = true;
        self.changed.notify_all();
    }
}
