//! Many requests that are alike, as two rows: the first and the last.

use hashbrown::HashMap;

use super::row::{Marks, Row};
use crate::lists::crawlers::Crawler;

pub const SUMMED: Marks = Marks(Marks::SUM.0 | Marks::CLOSED.0);

/// What sets a sum apart.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Class {
    /// A form or an origin.
    pub owner: u32,
    /// A day or an hour since 1970.
    pub start: u32,
    pub status: u16,
    pub marks: Marks,
    pub crawler: Crawler,
    /// Whatever else has to be the same, such as the referring host.
    pub detail: u32,
}

impl Class {
    pub fn of(row: &Row, owner: u32, start: u32, detail: u32) -> Class {
        Class { owner, start, status: row.status, marks: row.marks, crawler: row.crawler, detail }
    }
}

#[derive(Clone, Copy)]
pub struct Sum {
    first: Row,
    last: Row,
    hits: u64,
    /// The least and the greatest size.
    replies: [u32; 2],
}

impl Sum {
    #[inline(always)]
    fn merge(&mut self, other: &Sum) {
        let order = |row: &Row| (row.time, row.client, row.reply);
        self.first = std::cmp::min_by_key(self.first, other.first, order);
        self.last = std::cmp::max_by_key(self.last, other.last, order);
        self.hits += other.hits;
        self.replies =
            [self.replies[0].min(other.replies[0]), self.replies[1].max(other.replies[1])];
    }

    /// The first has one hit and one extreme of the sizes. The last has the rest, and is repeated
    /// if they are too many for one row.
    pub fn rows(self) -> impl Iterator<Item = Row> {
        const MOST: u64 = u16::MAX as u64;
        let [least, most] = self.replies;
        let replies =
            if self.first.reply <= self.last.reply { [least, most] } else { [most, least] };
        let weights =
            (1..self.hits).step_by(MOST as usize).map(move |done| (self.hits - done).min(MOST));
        let rest = weights.map(move |weight| Row {
            weight: weight as u16,
            reply: replies[1],
            ..self.last
        });
        [Row { weight: self.hits.min(1) as u16, reply: replies[0], ..self.first }]
            .into_iter()
            .chain(rest)
    }
}

#[derive(Default)]
pub struct Sums(pub HashMap<Class, Sum>);

impl Sums {
    #[inline(always)]
    pub fn add(&mut self, class: Class, row: Row) {
        self.add_sum(
            class,
            Sum { first: row, last: row, hits: row.hits(), replies: [row.reply; 2] },
        );
    }

    pub fn into_rows(self) -> impl Iterator<Item = Row> {
        self.0.into_values().flat_map(Sum::rows)
    }

    pub fn merge(&mut self, other: Sums) {
        other.0.into_iter().for_each(|(class, sum)| self.add_sum(class, sum));
    }

    #[inline(always)]
    fn add_sum(&mut self, class: Class, sum: Sum) {
        self.0.entry(class).and_modify(|own| own.merge(&sum)).or_insert(sum);
    }
}
