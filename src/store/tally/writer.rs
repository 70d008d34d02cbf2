//! One thread's way into a tally: it names forms and links, and adds rows.

use std::sync::atomic::Ordering;
use std::sync::{MutexGuard, PoisonError};

use super::forms::{Head, PageId, Subject};
use super::hosts::{HostId, Hosts, Origin, OriginId};
use super::row::{Answers, FormId, Marks, Row, Stream};
use super::spill::{Lists, Piece, Records, RecordsWriter, Span};
use super::texts::{TextId, TextsWriter};
use super::totals::Totals;
use super::visits::Staged;
use super::{PARTITIONS, Tally};
use crate::error::{Result, fail};
use crate::memory::Use;
use crate::simd::prefetch;
use crate::url::normalize::parts::split_absolute;
use crate::url::normalize::{KeyRoom, escapes};

/// A writer has a piece open for each partition and stream. Smaller ones take more system calls.
const PIECE_SIZES: std::ops::RangeInclusive<usize> = 1 << 10..=28 << 10;
const OPEN_PIECES: usize = 2 * PARTITIONS * Stream::ALL.len();

/// Rows are stored this many at a time, in loops that keep many cache misses under way.
const STAGED: usize = 1024;
const LOOK_AHEAD: usize = 12;

pub struct Writer<'a> {
    pub(super) tally: &'a Tally,
    piece_size: usize,
    /// For each partition: most forms, and those that were first met while the site was down.
    forms: Vec<[RecordsWriter<Head>; 2]>,
    /// For each partition, the page that has had more forms than all others together, and its lead.
    leaders: [(PageId, usize); PARTITIONS],
    /// `None` while a form is added that has no limit, and does not count towards one.
    max_forms: Option<usize>,
    /// Where the requests count that there is no room for.
    others: Option<(OriginId, FormId)>,
    staged: Vec<Staged>,
    rows: Lists<Row>,
    answers: Vec<Vec<Answers>>,
    texts: TextsWriter,
    totals: Totals,
    /// The last ones that were asked for, which spares the lock.
    origin: Option<(OriginId, Origin)>,
    host: Option<(HostId, Vec<u8>)>,
    room: KeyRoom,
}

/// What a writer has written.
pub struct Share {
    forms: Vec<Vec<Records<Head>>>,
    rows: Vec<Vec<Piece<Row>>>,
    answers: Vec<Vec<Answers>>,
    texts: Vec<(usize, Piece<u8>)>,
    totals: Totals,
}

impl<'a> Writer<'a> {
    pub fn new(tally: &'a Tally) -> Writer<'a> {
        let piece_size = tally.piece_size();
        Writer {
            tally,
            piece_size,
            forms: (0..PARTITIONS).map(|_| Default::default()).collect(),
            leaders: [Default::default(); PARTITIONS],
            max_forms: Some(tally.worker_memory.room(Use::FormsOfAPage)),
            others: None,
            staged: Vec::with_capacity(STAGED),
            answers: vec![Vec::new(); PARTITIONS],
            rows: Lists::new(PARTITIONS * Stream::ALL.len(), piece_size),
            texts: TextsWriter::default(),
            totals: Totals::default(),
            origin: None,
            host: None,
            room: KeyRoom::default(),
        }
    }

    pub fn origin_id(&mut self, origin: &Origin) -> OriginId {
        self.tally.hosts().origin_id(origin)
    }

    /// The same, unless there is no room for one more.
    pub fn admit(&mut self, origin: &Origin) -> Option<OriginId> {
        if self.origin.as_ref().is_none_or(|(_, last)| last != origin) {
            let id = self.tally.hosts().admit(origin, self.tally.memory.room(Use::Hosts))?;
            self.origin = Some((id, origin.allocated()));
        }
        self.origin.as_ref().map(|(id, _)| *id)
    }

    pub(super) fn origin(&mut self, id: OriginId) -> &Origin {
        self.origin.take_if(|(last, _)| *last != id);
        let find = || (id, self.tally.hosts().origins()[id as usize].allocated());
        &self.origin.get_or_insert_with(find).1
    }

    /// This is where a form is normalized. One that `is_down` will probably never be read.
    /// `None` if its page already has more forms than there is room for.
    pub fn admit_form(
        &mut self,
        origin: OriginId,
        subject: Subject,
        url: &[u8],
        is_down: bool,
    ) -> Result<Option<FormId>> {
        self.origin(origin);
        let (tally, url) = (self.tally, escapes::spelled(url));
        let site = self.origin.as_ref().map_or("", |(_, origin)| origin.site(&tally.rules));
        let key = tally.rules.key_in(&url, &mut self.room);
        let page = tally.page_id(subject, site, key);
        if let Some(max_forms) = self.max_forms {
            let (leader, lead) = &mut self.leaders[page.partition()];
            if *lead == 0 {
                *leader = page;
            } else if *leader == page && *lead >= max_forms {
                return Ok(None);
            }
            *lead = if *leader == page { *lead + 1 } else { *lead - 1 };
        }
        let ordinal = tally.form_counts[page.partition()].fetch_add(1, Ordering::Relaxed);
        let id = FormId::new(page.partition(), ordinal, tally.rules.is_static_target(&url))
            .ok_or_else(|| {
                fail("a page has millions of forms, or the logs billions; read fewer days")
            })?;
        let records = &mut self.forms[page.partition()][usize::from(is_down)];
        let span = records.text(&url);
        let key = if is_down { Span::default() } else { records.text_like(key, (&url, span)) };
        let head = Head { page, id, origin, url: span, key, subject: subject as u64 };
        records.push(head, self.piece_size, &tally.spill).map(|()| Some(id))
    }

    /// The same with no limit.
    pub fn form(&mut self, origin: OriginId, subject: Subject, url: &[u8]) -> Result<FormId> {
        let limit = self.max_forms.take();
        let form = self.admit_form(origin, subject, url, false);
        self.max_forms = limit;
        form.map(Option::unwrap_or_default)
    }

    /// For a request whose host or form there is no room for. It counts only in the totals.
    pub fn push_other(&mut self, row: Row) -> Result<()> {
        let (origin, form) = match self.others {
            Some(others) => others,
            None => {
                let origin = self.origin_id(&Origin::others());
                let form = self.form(origin, Subject::Other, b"")?;
                *self.others.insert((origin, form))
            }
        };
        let marks = row.marks.only(Marks::TOTAL | Marks::SUM | Marks::CLOSED);
        let reply = row.size();
        self.push(origin, Row { form, marks, reply, referrer: TextId::NONE, ..row }, 0)
    }

    pub fn text(&mut self, text: &str) -> Result<TextId> {
        self.texts.add(text, &self.tally.texts)
    }

    pub fn host(&mut self, referrer: &[u8]) -> HostId {
        let host = split_absolute(referrer)
            .map_or(&b""[..], |url| &referrer[..referrer.len() - url.target.len()]);
        match &self.host {
            Some((id, last)) if last == host => *id,
            _ => self.host.insert((self.tally.hosts().referring_id(host), host.to_vec())).0,
        }
    }

    /// `host` is that of its referrer, and matters only to a row that `NAMES_HOST`.
    #[inline(always)]
    pub fn push(&mut self, origin: OriginId, row: Row, host: HostId) -> Result<()> {
        self.staged.push(Staged { row, origin, host });
        if self.staged.len() < STAGED { Ok(()) } else { self.store() }
    }

    #[inline(never)]
    fn store(&mut self) -> Result<()> {
        self.totals.add(&self.staged);
        let list =
            |it: &Staged| it.row.form.partition() * Stream::ALL.len() + it.row.stream() as usize;
        let lists = Vec::from_iter(self.staged.iter().map(list));
        for (at, Staged { row, .. }) in self.staged.iter().enumerate() {
            lists.get(at + LOOK_AHEAD).inspect(|&&list| self.rows.approach(list));
            self.answers[row.form.partition()].get(row.form.ordinal()).inspect(|it| prefetch(*it));
            self.rows.push(lists[at], row, &self.tally.spill)?;
        }
        for Staged { row, .. } in self.staged.drain(..).filter(|it| it.row.marks.has(Marks::HIT)) {
            let landed = Answers(Answers::LANDED.0 * u16::from(row.is_landing()));
            let own = &mut self.answers[row.form.partition()];
            add_answers(own, row.form.ordinal(), Answers::of(row.status).and(landed));
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Share> {
        self.store()?;
        let Writer { tally, forms, rows, answers, texts, totals, .. } = self;
        let finish = |lists: [RecordsWriter<Head>; 2]| {
            let [most, down] = lists.map(|list| list.finish(&tally.spill));
            Ok(most?.into_iter().chain(down?).collect())
        };
        Ok(Share {
            forms: forms.into_iter().map(finish).collect::<Result<_>>()?,
            rows: rows.finish(&tally.spill)?,
            answers,
            texts: texts.finish(&tally.texts)?,
            totals,
        })
    }
}

#[inline(always)]
fn add_answers(all: &mut Vec<Answers>, ordinal: usize, answers: Answers) {
    if all.len() <= ordinal {
        all.resize((ordinal + 1).next_multiple_of(256), Answers::default());
    }
    all[ordinal] = all[ordinal].and(answers);
}

impl Tally {
    fn hosts(&self) -> MutexGuard<'_, Hosts> {
        self.hosts.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn piece_size(&self) -> usize {
        let buffers = self.worker_memory.room(Use::BufferBytes);
        (buffers / OPEN_PIECES).clamp(*PIECE_SIZES.start(), *PIECE_SIZES.end())
    }

    pub fn host(&self, id: HostId) -> Vec<u8> {
        self.hosts().referring(id).to_vec()
    }

    pub fn add(&mut self, share: Share) {
        let mut rows = share.rows.into_iter();
        for ((partition, forms), answers) in
            self.partitions.iter_mut().zip(share.forms).zip(share.answers)
        {
            (0..).zip(answers).for_each(|(at, own)| add_answers(&mut partition.answers, at, own));
            partition.forms.extend(forms);
            partition.rows.iter_mut().zip(&mut rows).for_each(|(own, more)| own.extend(more));
        }
        self.texts.add(share.texts);
        self.totals.merge(share.totals);
        let new = Vec::from_iter(
            self.hosts().origins()[self.origins.len()..].iter().map(Origin::allocated),
        );
        self.origins.extend(new);
    }
}
