//! How much of each part fits on a page that still opens at once.

/// The bytes that are left for one part of the page.
pub struct Room(usize);

/// What the markup of a row takes, beside its text.
const MARKUP: usize = 250;
/// The same for a row that only the scripts get.
const PUNCTUATION: usize = 30;

impl Room {
    pub fn megabytes(amount: usize) -> Room {
        Room(amount << 20)
    }

    /// The first rows of data, while there is room.
    pub fn take_data<T>(
        mut self,
        rows: impl Iterator<Item = T>,
        size: impl Fn(&T) -> usize,
    ) -> Vec<T> {
        let fits = |row: &T| {
            self.0 = self.0.saturating_sub(size(row) + PUNCTUATION);
            self.0 > 0
        };
        rows.take_while(fits).collect()
    }

    /// The first rows, while there is room. The first `least` get in whatever is left.
    pub fn take<T>(
        &mut self,
        rows: impl Iterator<Item = T>,
        least: usize,
        size: impl Fn(&T) -> usize,
    ) -> Vec<T> {
        let fitting = rows.enumerate().take_while(|(at, row)| {
            self.0 = self.0.saturating_sub(size(row) + MARKUP);
            self.0 > 0 || *at < least
        });
        fitting.map(|(_, row)| row).collect()
    }
}
