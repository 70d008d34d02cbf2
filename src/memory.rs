//! How `--max-memory` is shared out. All that grows with the input asks here how far it may grow.

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;

/// The limit, in bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Deserialize)]
#[serde(try_from = "String")]
pub struct Memory(pub usize);

/// What takes memory. The stages of a run follow one another, so their shares overlap.
#[derive(Debug, Clone, Copy)]
pub enum Use {
    /// Bytes of rows and forms. The rest goes to temporary files.
    RowBytes,
    /// The same for referrers.
    TextBytes,
    /// Bytes of all threads' buffers during the scan.
    BufferBytes,
    /// Bytes of all threads' tables of the texts that they have met.
    DictionaryBytes,
    SitemapBytes,
    /// Bytes of a table that `crawl --by` makes.
    TableBytes,
    /// Bytes of SQLite's own work on a query, and those that it sorts before it takes a temporary file.
    SqlBytes,
    SortedBytes,
    /// Rows of one partition, while its pages are read in detail.
    DetailedRows,
    FormsOfAPage,
    /// Hosts that are told apart.
    Hosts,
    /// Forms of a state that are remembered while it is loaded, and as many referrers.
    StoredUrls,
    LivePages,
    /// Live pages that are held at once as possible successors.
    Successors,
    /// URLs in the lists that `map` is given.
    ListedUrls,
    /// Pages that `watch` remembers.
    WatchedPages,
    DeadPages,
    BrokenForms,
    PagesWithForms,
    Notices,
    /// URLs that may be crawl waste.
    CrawledUrls,
}

impl Default for Memory {
    fn default() -> Memory {
        Memory(2048 * MIB)
    }
}

impl Memory {
    /// How many of these there is room for.
    pub fn room(self, what: Use) -> usize {
        let room = self.0 / what.cost();
        match what {
            // Holding more rows gains nothing over the system's file cache.
            Use::RowBytes => room.min(88 * MIB),
            // A larger sort only misses the cache more often.
            Use::SortedBytes => room.min(8 * MIB),
            Use::Hosts => room.max(256),
            Use::FormsOfAPage | Use::DetailedRows => room.max(20_000),
            _ => room,
        }
    }

    /// The `--max-memory` that has room for so many, as it is typed.
    pub fn needed(what: Use, count: usize) -> String {
        format!("{}MiB", (count * what.cost()).div_ceil(MIB))
    }

    /// What is left beside something of this size. The logs always keep a quarter.
    pub fn less(self, bytes: usize) -> Memory {
        Memory(self.0.saturating_sub(bytes).max(self.0 / 4))
    }
}

impl Use {
    /// One of them is allowed for this many bytes of the limit. That is several times its own
    /// size, which leaves room for the others.
    fn cost(self) -> usize {
        match self {
            Use::TableBytes => 1,
            Use::SitemapBytes | Use::SqlBytes => 2,
            Use::BufferBytes => 4,
            Use::RowBytes => 8,
            Use::TextBytes | Use::DictionaryBytes => 16,
            Use::LivePages => 24,
            Use::SortedBytes => 32,
            Use::DetailedRows => 256,
            Use::StoredUrls | Use::FormsOfAPage => 512,
            Use::Successors | Use::ListedUrls | Use::CrawledUrls => 2 * KIB,
            Use::BrokenForms => 4 * KIB,
            Use::Notices => 6 * KIB,
            Use::PagesWithForms | Use::WatchedPages => 8 * KIB,
            Use::DeadPages => 16 * KIB,
            Use::Hosts => 32 * KIB,
        }
    }
}
