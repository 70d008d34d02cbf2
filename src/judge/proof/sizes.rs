//! What the sizes of responses say.

use super::enough::SEVERAL;
use crate::store::tally::{Cell, Sizes};

/// A token or a date moves a page by a few bytes, and compression by up to a hundredth.
const SIZE_SLACK: u32 = 24;
const SIZE_PARTS: u32 = 100;
/// A size is a template's once more pages than this have it, and more than one in this many.
const COMMON_SIZE: (u64, u64) = (4, 500);

/// Whether a size that `alike` of a site's `pages` have says which page it is.
pub fn is_telling(alike: u64, pages: u64) -> bool {
    alike <= COMMON_SIZE.0 || alike * COMMON_SIZE.1 <= pages
}

/// The size of full responses, if there were several and they agree.
pub fn steady(sizes: Sizes) -> Option<u32> {
    (sizes.count >= SEVERAL && is_same_size(sizes.least, sizes.most)).then_some(sizes.most)
}

pub fn steady_size<'a>(cells: impl Iterator<Item = &'a Cell>) -> Option<u32> {
    steady(Sizes::of(cells))
}

/// Whether the two may be the sizes of one page.
pub fn overlap(one: Sizes, other: Sizes) -> bool {
    let (low, high) = (one.most.min(other.most), one.least.max(other.least));
    one.count.min(other.count) > 0 && (high <= low || is_same_size(low, high))
}

pub fn is_same_size(one: u32, other: u32) -> bool {
    one.abs_diff(other) <= (one.max(other) / SIZE_PARTS).max(SIZE_SLACK)
}
