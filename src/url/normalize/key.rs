//! Reduces a target to its key, with as little work as that target needs.

use std::borrow::Cow;

use super::parts::split_query;
use super::run::Run;
use super::{Differences, Rules, TrailingSlash, escapes};
use crate::simd;

/// Where keys are built. It remembers the last path, since one script often has all the queries.
#[derive(Debug, Default)]
pub struct KeyRoom {
    path: String,
    key: String,
    /// Of the path in `key`.
    path_length: usize,
}

impl Rules {
    /// The canonical key of a target that is spelled as in an `Address`, and the steps it took.
    pub fn key<'a>(&self, target: &'a str) -> (Cow<'a, str>, Differences) {
        if self.is_plainly_canonical(target) {
            return (target.into(), Differences::default());
        }
        let (key, taken) = self.run(target, self.steps);
        (key.into(), taken)
    }

    /// The same key, with no allocation. `room` holds it unless it is the target itself.
    pub fn key_in<'a>(&self, target: &'a str, room: &'a mut KeyRoom) -> &'a str {
        let (path, query) = split_query(target);
        if query.is_none() || room.path != path || path.is_empty() {
            if self.is_plainly_canonical(target) {
                return target;
            }
            Run::new(self, self.steps).target(path, &mut room.key);
            path.clone_into(&mut room.path);
            room.path_length = room.key.len();
        }
        room.key.truncate(room.path_length);
        query.inspect(|query| Run::new(self, self.steps).query(query, &mut room.key));
        &room.key
    }

    /// One parameter that is neither dropped nor badly encoded changes nothing.
    fn is_plainly_canonical(&self, target: &str) -> bool {
        let (path, query) = split_query(target);
        let is_kept = |pair: &str| {
            self.sections.is_empty()
                && simd::find([b'&'], pair.as_bytes()).is_none()
                && self.step_for_pair(pair, None).is_none()
                && !escapes::has_fault(pair)
        };
        self.policy.trailing_slash != Some(TrailingSlash::Add)
            && self.is_plain(path.as_bytes())
            && query.is_none_or(is_kept)
    }

    /// Applies just `steps`. Returns the result, and the steps that changed something.
    pub fn run(&self, target: &str, steps: Differences) -> (String, Differences) {
        let mut result = String::with_capacity(target.len() + 1);
        let taken = Run::new(self, steps).target(target, &mut result);
        (result, taken)
    }
}
