//! When two URLs are the same to a server's rules.

use crate::url::normalize::{Difference, Differences, Rules, escapes};

impl Rules {
    /// A target as a browser would send it, without tags.
    pub(crate) fn spelling(&self, target: &str) -> String {
        escapes::encode(&self.run(target, Differences::TAGS).0)
    }

    /// Whether two targets differ only in tags, or in the order of their parameters.
    pub(crate) fn are_one(&self, one: &str, other: &str) -> bool {
        let order = Differences::of(&[Difference::ParamOrder]);
        let sorted = |target| self.run(&self.spelling(target), order).0;
        sorted(one) == sorted(other)
    }
}
