//! The time that the logs cover, without the lines of a wrong clock.

use crate::model::{DAY, Seconds, Window};

/// At most this many hours with requests, this far from all the others, have a wrong clock.
const MAX_ODD_HOURS: usize = 3;
const MIN_ODD_GAP: Seconds = 30 * DAY;

/// `hours` are the starts of those with a request, in order.
pub fn sound_window(hours: &[Seconds]) -> Window {
    let mut window = Window::default();
    let is_gap = |pair: &&[Seconds]| pair[1] - pair[0] > MIN_ODD_GAP;
    if hours.len() > 2 * MAX_ODD_HOURS {
        if let Some(gap) = hours[hours.len() - MAX_ODD_HOURS - 1..].windows(2).find(is_gap) {
            window.until = gap[0] + MIN_ODD_GAP / 2;
        }
        if let Some(gap) = hours[..=MAX_ODD_HOURS].windows(2).rfind(is_gap) {
            window.since = gap[1] - MIN_ODD_GAP / 2;
        }
    }
    window
}
