//! One request as numbers.

use std::ops::BitOr;

use bytemuck::{Pod, Zeroable};

use super::PARTITIONS;
use super::client::Client;
use super::texts::TextId;
use crate::lists::crawlers::Crawler;
use crate::model::{Answer, DAY, Seconds};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Row {
    pub form: FormId,
    /// Seconds since 1970.
    pub time: u32,
    pub client: Client,
    pub referrer: TextId,
    /// The size of a full response, the `Location` of a redirect, or 0.
    pub reply: u32,
    pub status: u16,
    /// How many requests it stands for.
    pub weight: u16,
    pub marks: Marks,
    pub crawler: Crawler,
    /// The low bits of its line's number, which order one client's requests within a second. For
    /// a `SUM`: how many days before its own the time that it sums up begins.
    pub line: u8,
}

impl Row {
    /// A clock that is before 1970 or after 2105 is wrong anyway.
    #[inline(always)]
    pub fn clock(time: Seconds) -> u32 {
        time.clamp(0, u32::MAX.into()) as u32
    }

    #[inline(always)]
    pub fn time(&self) -> Seconds {
        self.time.into()
    }

    /// Counted from 1970.
    #[inline(always)]
    pub fn day(&self) -> i64 {
        (self.time / DAY as u32).into()
    }

    #[inline(always)]
    pub fn hits(&self) -> u64 {
        self.weight.into()
    }

    /// Its hits if it has this mark.
    #[inline(always)]
    pub fn hits_with(&self, mark: Marks) -> u64 {
        if self.marks.has(mark) { self.hits() } else { 0 }
    }

    /// Whether it counts when requests are counted by URL. The sums for a site's totals repeat others.
    #[inline(always)]
    pub fn is_request(&self) -> bool {
        self.marks.has(Marks::HIT) || self.marks.has(Marks::TOTAL) && !self.marks.has(Marks::SUM)
    }

    #[inline(always)]
    pub fn answer(&self) -> Answer {
        Answer::of(self.status)
    }

    /// Whether it was answered with a 2xx, or with a 304.
    #[inline(always)]
    pub fn is_success(&self) -> bool {
        self.answer() == Answer::Live || (200..300).contains(&self.status)
    }

    /// Whether it is a visit from a search engine.
    #[inline(always)]
    pub fn is_landing(&self) -> bool {
        self.marks.has(Marks::SEARCHED) & (self.crawler == Crawler::NONE)
    }

    #[inline(always)]
    pub fn size(&self) -> u32 {
        if self.status == 200 { self.reply } else { 0 }
    }

    #[inline(always)]
    pub fn location(&self) -> TextId {
        TextId(if self.answer().is_redirect() { self.reply } else { 0 })
    }

    #[inline(always)]
    pub fn stream(&self) -> Stream {
        match self.answer() {
            _ if self.marks.has(Marks::POST) => Stream::Posts,
            Answer::Live if self.form.is_file() || self.marks.has(Marks::LOADED) => Stream::Files,
            Answer::Live => Stream::Pages,
            Answer::Gone | Answer::Forbidden => Stream::Failures,
            Answer::Other if self.status == 500 => Stream::Failures,
            _ => Stream::Others,
        }
    }
}

/// What a row counts for, and what is known of it. State files hold these bits.
///
/// A request for a page counts for all three of `TOTAL`, `HIT` and `LINK`. A `SUM` counts for one.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Marks(pub u16);

impl Marks {
    pub const NONE: Marks = Marks(0);
    /// It counts in its site's totals.
    pub const TOTAL: Marks = Marks(1);
    /// It counts for its form.
    pub const HIT: Marks = Marks(1 << 1);
    /// Its referrer and its `Location` count as links.
    pub const LINK: Marks = Marks(1 << 2);
    /// It is a POST, PUT, PATCH or DELETE that the site accepted.
    pub const POST: Marks = Marks(1 << 3);
    /// Its referrer may be a page of the site itself.
    pub const LINKED: Marks = Marks(1 << 4);
    /// Its referrer is a search engine.
    pub const SEARCHED: Marks = Marks(1 << 5);
    /// Its log has no host, and its referrer suggests one.
    pub const NAMES_HOST: Marks = Marks(1 << 6);
    /// A browser loaded it as a file of the page that is its referrer.
    pub const LOADED: Marks = Marks(1 << 7);
    /// It stands for several requests, of which it has one time and one client.
    pub const SUM: Marks = Marks(1 << 8);
    /// In the place of its referrer is what the client asked for after this redirect.
    pub const NEXT: Marks = Marks(1 << 9);
    /// Its URL ends in ChatGPT's tag, whose value the form does not keep.
    pub const TAGGED_BY_CHATGPT: Marks = Marks(1 << 10);
    /// Its day is closed: the other requests of its client are no longer there to be looked at.
    pub const CLOSED: Marks = Marks(1 << 11);
    /// For a row that is `CLOSED`: its client loaded a page's files that day.
    pub const PROVEN: Marks = Marks(1 << 12);

    /// Whether it has any of `marks`.
    #[inline(always)]
    pub fn has(self, marks: Marks) -> bool {
        self.0 & marks.0 != 0
    }

    #[inline(always)]
    pub fn without(self, marks: Marks) -> Marks {
        Marks(self.0 & !marks.0)
    }

    #[inline(always)]
    pub fn only(self, marks: Marks) -> Marks {
        Marks(self.0 & marks.0)
    }

    #[inline(always)]
    pub fn when(self, holds: bool) -> Marks {
        Marks(self.0 * u16::from(holds))
    }
}

impl BitOr for Marks {
    type Output = Marks;

    #[inline(always)]
    fn bitor(self, other: Marks) -> Marks {
        Marks(self.0 | other.0)
    }
}

/// A set of the kinds of answer that a form has given.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Answers(pub(super) u16);

impl Answers {
    pub const LIVE: Answers = Answers::just(Answer::Live);
    pub const GONE: Answers = Answers::just(Answer::Gone);
    /// Those below 500 that say nothing of a page.
    pub const OTHER: Answers = Answers::just(Answer::Other);
    /// 500, which some sites say for "not found".
    pub const INTERNAL: Answers = Answers(1 << 6);
    /// Above 500. A site that is down says that to any number of URLs.
    pub const DOWN: Answers = Answers(1 << 7);
    /// Any answer to a visit from a search engine.
    pub const LANDED: Answers = Answers(1 << 8);
    pub const UP: Answers = Answers(!Answers::DOWN.and(Answers::LANDED).0);
    pub const REDIRECTS: Answers =
        Answers::just(Answer::Moved).and(Answers::just(Answer::Temporary));
    pub const ANY: Answers = Answers(!0);
    /// Those of `Stream::Failures`.
    pub const FAILURES: Answers =
        Answers::GONE.and(Answers::just(Answer::Forbidden)).and(Answers::INTERNAL);

    pub const fn just(answer: Answer) -> Answers {
        Answers(1 << answer as u8)
    }

    #[inline(always)]
    pub fn of(status: u16) -> Answers {
        match status {
            500 => Answers::INTERNAL,
            501.. => Answers::DOWN,
            _ => Answers::just(Answer::of(status)),
        }
    }

    #[inline(always)]
    pub const fn and(self, other: Answers) -> Answers {
        Answers(self.0 | other.0)
    }

    /// Whether it has any of `other`.
    #[inline(always)]
    pub fn has(self, other: Answers) -> bool {
        self.0 & other.0 != 0
    }
}

/// A form's partition, whether it is a static file, and its ordinal in that partition.
///
/// Each writer numbers the forms that it meets, so one form may have several.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct FormId(pub u32);

impl FormId {
    const SHIFT: u32 = u32::BITS - PARTITIONS.ilog2();
    const FILE: u32 = 1 << (FormId::SHIFT - 1);

    /// `None` if the partition is full.
    pub fn new(partition: usize, ordinal: u32, is_file: bool) -> Option<FormId> {
        let id =
            (partition as u32) << FormId::SHIFT | (u32::from(is_file) * FormId::FILE) | ordinal;
        (ordinal < FormId::FILE).then_some(FormId(id))
    }

    #[inline(always)]
    pub fn partition(self) -> usize {
        (self.0 >> FormId::SHIFT) as usize
    }

    #[inline(always)]
    pub fn ordinal(self) -> usize {
        (self.0 % FormId::FILE) as usize
    }

    #[inline(always)]
    pub fn is_file(self) -> bool {
        self.0 & FormId::FILE != 0
    }
}

/// The kinds of rows that lie apart, since most passes need only some.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stream {
    /// Live answers.
    Pages,
    /// Live answers for static files.
    Files,
    /// Not found, forbidden, and 500, which some sites say for "not found".
    Failures,
    /// Redirects and all other answers.
    Others,
    Posts,
}

impl Stream {
    pub const ALL: [Stream; 5] =
        [Stream::Pages, Stream::Files, Stream::Failures, Stream::Others, Stream::Posts];
    pub const GETS: &[Stream] = &[Stream::Pages, Stream::Files, Stream::Failures, Stream::Others];
}
