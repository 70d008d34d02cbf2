//! Every request as one row of numbers, and every distinct text once.
//!
//! Rows lie in partitions by their page, so that one partition at a time can be read back as pages.
//! Ids depend on the threads, so nothing may be ordered by one.

mod agents;
mod client;
mod counter;
mod dictionary;
mod follows;
mod forms;
mod hosts;
mod lookup;
mod old_days;
mod outline;
mod page;
mod periods;
mod read;
mod referrers;
mod row;
mod spill;
mod sum;
#[cfg(test)]
mod tests;
mod texts;
mod totals;
mod visits;
mod writer;

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize, Ordering};

use hashbrown::DefaultHashBuilder;
use rayon::prelude::*;

pub use client::{Client, old_hash};
pub use counter::Counter;
pub use forms::{Head, Name, Names, PageId, Subject, spelling};
pub use hosts::Origin;
pub use hosts::{HostId, OriginId};
pub use outline::{FormSummary, Outline};
pub use page::{Cell, Form, Link, LinkKind, Page, Sizes};
pub use periods::{RequestsByDay, Summing};
pub use read::{Ask, Links, MAX_FORMS};
pub use referrers::{ASSISTANTS, assistant, is_search_engine, without_www};
pub use row::{Answers, FormId, Marks, Row, Stream};
pub use spill::{Lists, Piece, Records, RecordsWriter, Span, Spill};
pub use texts::{TextId, link_text};
pub use totals::{Hour, Totals};
pub use visits::Visits;
pub use writer::{Share, Writer};

use crate::error::Result;
use crate::memory::{Memory, Use};
use crate::model::Window;
use crate::url::normalize::Rules;
use hosts::Hosts;
use texts::Texts;

/// With more, the rows that are being written no longer stay in the cache.
pub const PARTITIONS: usize = 64;

/// Which requests are counted.
#[derive(Debug, Clone, Default)]
pub struct Filter {
    pub window: Window,
    /// Sites, in lower case. If there are none, all.
    pub sites: Vec<String>,
    /// Keep the queries of static files.
    pub assets: bool,
}

impl Filter {
    pub fn admits(&self, origin: &Origin, rules: &Rules) -> bool {
        let site = origin.site(rules);
        // A log with no host cannot be told from the wanted site, and may well be it.
        self.sites.is_empty()
            || site.is_empty()
            || self.sites.iter().any(|s| s.eq_ignore_ascii_case(site))
    }
}

#[derive(Default)]
struct Partition {
    forms: Vec<Records<Head>>,
    rows: [Vec<Piece<Row>>; Stream::ALL.len()],
    /// By ordinal, as far as there are any. With them, most passes can leave most forms unread.
    answers: Vec<Answers>,
}

/// Any number of `Writer`s fill it at once. It can be read when their shares have been added.
pub struct Tally {
    rules: Rules,
    memory: Memory,
    /// Each writer's share of it.
    worker_memory: Memory,
    /// Seeded, because strangers choose the paths.
    hasher: DefaultHashBuilder,
    pub spill: Spill,
    texts: Texts,
    partitions: Vec<Partition>,
    /// How many forms each partition has.
    form_counts: Vec<AtomicU32>,
    hosts: Mutex<Hosts>,
    /// A copy of those in `hosts`, which can be read without its lock.
    origins: Vec<Origin>,
    has_thinned: AtomicBool,
    pub totals: Totals,
}

impl Tally {
    pub fn new(rules: &Rules, memory: Memory, workers: usize) -> Tally {
        Tally {
            rules: rules.clone(),
            memory,
            worker_memory: Memory(memory.0 / workers),
            hasher: DefaultHashBuilder::default(),
            spill: Spill::new(memory.room(Use::RowBytes)),
            texts: Texts::new(memory.room(Use::TextBytes)),
            partitions: (0..PARTITIONS).map(|_| Partition::default()).collect(),
            form_counts: (0..PARTITIONS).map(|_| AtomicU32::new(0)).collect(),
            hosts: Mutex::default(),
            origins: Vec::new(),
            has_thinned: false.into(),
            totals: Totals::default(),
        }
    }

    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    pub fn memory(&self) -> Memory {
        self.memory
    }

    pub fn origin(&self, id: OriginId) -> &Origin {
        &self.origins[id as usize]
    }

    pub fn site(&self, id: OriginId) -> &str {
        self.origin(id).site(&self.rules)
    }

    /// What a form has ever answered.
    #[inline(always)]
    pub fn answers(&self, form: FormId) -> Answers {
        self.partitions[form.partition()].answers.get(form.ordinal()).copied().unwrap_or_default()
    }

    pub fn has_rows(&self, partition: usize, stream: Stream) -> bool {
        !self.partitions[partition].rows[stream as usize].is_empty()
    }

    /// The ordinals of a partition's forms are below this.
    pub fn form_count(&self, partition: usize) -> usize {
        self.form_counts[partition].load(Ordering::Relaxed) as usize
    }
}

/// Does `work` for each partition, in parallel and in no fixed order. Returns each thread's result.
pub fn each_partition<T: Default + Send>(
    work: impl Fn(&mut T, usize) -> Result<()> + Sync,
) -> Result<Vec<T>> {
    let next = AtomicUsize::new(0);
    // Not a broadcast, which would wait for a thread that has other work.
    let shares = (0..rayon::current_num_threads()).into_par_iter().with_max_len(1).map(|_| {
        let mut own = T::default();
        while let partition @ ..PARTITIONS = next.fetch_add(1, Ordering::Relaxed) {
            work(&mut own, partition)?;
        }
        Ok(own)
    });
    shares.collect()
}
