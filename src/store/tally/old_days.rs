//! Sums up old days. Their successful requests by people, which are most rows, become two rows for
//! each form and kind of visit: the first and the last. All hits stay counted.
//!
//! A URL with a query that was asked for just once, such as a search, stays only in the totals.
//! Failures, redirects and crawlers' requests stay as they are, since findings are made of them.
//!
//! All that is decided for each short period by itself, and a long one only joins their sums. So it
//! comes out the same from requests as from the sums that earlier nights have stored.

use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;

use super::forms::Subject;
use super::hosts::{HostId, OriginId};
use super::periods::SHORT;
use super::read::by_page;
use super::referrers::assistant;
use super::row::{FormId, Marks, Row, Stream};
use super::sum::{Class, SUMMED, Sums};
use super::texts::TextId;
use super::writer::Writer;
use super::{Tally, each_partition};
use crate::error::Result;
use crate::lists::crawlers::Crawler;
use crate::model::{Answer, DAY, HOUR, Window, day};

/// A file that few pages load says which page is which, so up to this many of them are kept.
const MAX_LOADERS: usize = 8;
const MAX_REMEMBERED: usize = 1 << 18;

/// A form, under the one number that all its rows get.
#[derive(Clone, Copy, Default)]
struct FormInfo {
    form: FormId,
    origin: OriginId,
    page: u32,
    has_query: bool,
}

/// One thread's part of the work.
struct Summer<'a> {
    tally: &'a Tally,
    periods: &'a [Window],
    writer: Writer<'a>,
    totals: Sums,
    /// Of referrers: the host, and whether it is an AI assistant.
    referrers: HashMap<TextId, (HostId, bool)>,
}

/// A short period, counted from 1970.
type Short = i64;

/// What one partition comes to.
#[derive(Default)]
struct PartitionSums {
    /// By ordinal.
    forms: Vec<FormInfo>,
    /// The pages that had a 404. Their days stay apart, to show when they broke.
    troubled: HashSet<(u32, Short)>,
    /// Of the pages with a query, whether they had a landing or several requests.
    matters: HashMap<(u32, Short), bool>,
    /// The hits of each short period, before they are joined.
    short: Sums,
    /// By file: the pages that loaded it, until there are too many.
    loaders: HashMap<(FormId, Short), SmallVec<[TextId; 2]>>,
}

impl PartitionSums {
    /// `row` as a part of the sum of a period that starts on `first_day`, and that sum's class.
    #[inline(always)]
    fn in_sum(&self, row: Row, first_day: i64) -> (Class, Row) {
        let page = self.forms[row.form.ordinal()].page;
        // A form that nobody has sent for some weeks is no longer in use, so posts keep their days too.
        let keeps_days = row.marks.has(Marks::POST) || self.troubled.contains(&(page, short(&row)));
        let start = if keeps_days { row.day() } else { first_day };
        let row = Row { line: (row.day() - start) as u8, ..row };
        (Class::of(&row, row.form.0, start as u32, row.size().min(1)), row)
    }

    #[inline(always)]
    fn add_hits(&mut self, row: Row) {
        let (class, row) = self.in_sum(row, short(&row) * SHORT);
        self.short.add(class, row);
    }
}

fn short(row: &Row) -> Short {
    row.day() / SHORT
}

/// Whether it is a person's request for a URL, and was served.
fn is_summable(row: &Row) -> bool {
    row.is_success() && row.crawler == Crawler::NONE && row.marks.has(Marks::HIT)
}

impl Tally {
    /// `periods` are in order. Redirects must have been followed.
    pub fn sum_up(&mut self, periods: &[Window]) -> Result<()> {
        if periods.is_empty() {
            return Ok(());
        }
        let tally = &*self;
        let summers = each_partition(|own: &mut Option<Summer>, partition| {
            let new = || Summer {
                tally,
                periods,
                writer: Writer::new(tally),
                totals: Sums::default(),
                referrers: HashMap::new(),
            };
            own.get_or_insert_with(new).sum_up(partition)
        })?;
        let (mut shares, mut totals) = (Vec::new(), Sums::default());
        for summer in summers.into_iter().flatten() {
            totals.merge(summer.totals);
            shares.push(summer.writer.finish()?);
        }
        let (mut writer, mut forms) = (Writer::new(tally), HashMap::new());
        for (Class { owner: origin, marks, detail, .. }, sum) in totals.0 {
            let form = match forms.get(&origin) {
                Some(&form) => form,
                None => *forms.entry(origin).or_insert(writer.form(origin, Subject::Other, b"")?),
            };
            let host = if marks.has(Marks::NAMES_HOST) { detail } else { 0 };
            sum.rows().try_for_each(|row| writer.push(origin, Row { form, ..row }, host))?;
        }
        shares.push(writer.finish()?);
        self.totals = Default::default();
        for partition in &mut self.partitions {
            (partition.rows, partition.answers) = Default::default();
        }
        shares.into_iter().for_each(|share| self.add(share));
        Ok(())
    }
}

impl Summer<'_> {
    fn period_of(&self, row: &Row) -> Option<Window> {
        let at = self.periods.partition_point(|period| period.until <= row.time());
        self.periods.get(at).filter(|period| period.since <= row.time()).copied()
    }

    fn sum_up(&mut self, partition: usize) -> Result<()> {
        let (tally, mut part) = (self.tally, PartitionSums::default());
        part.forms.resize(tally.form_count(partition), FormInfo::default());
        let names = tally.names(partition, |_| true)?;
        for (page, names) in (0..).zip(by_page(&mut Vec::from_iter(names.iter()), tally)) {
            for same in names.chunk_by(|a, b| a.is_same_form(b)) {
                let known = FormInfo {
                    form: same[0].head.id,
                    origin: same[0].head.origin,
                    page,
                    has_query: same[0].key().contains('?'),
                };
                same.iter().for_each(|name| part.forms[name.head.id.ordinal()] = known);
            }
        }
        tally.rows(partition, &[Stream::Pages, Stream::Failures, Stream::Others], |row| {
            if row.form.is_file() || self.period_of(row).is_none() {
                return;
            }
            let FormInfo { page, has_query, .. } = part.forms[row.form.ordinal()];
            if row.answer() == Answer::Gone {
                part.troubled.insert((page, short(row)));
            }
            if has_query {
                part.matters
                    .entry((page, short(row)))
                    .and_modify(|it| *it = true)
                    .or_insert(row.is_landing());
            }
        })?;
        tally.try_rows(partition, &Stream::ALL, |row| self.add(*row, &mut part))?;
        let mut joined = Sums::default();
        for row in std::mem::take(&mut part.short).into_rows() {
            let start = self.period_of(&row).map_or(row.time(), |period| period.since);
            let (class, row) = part.in_sum(row, day(start));
            joined.add(class, row);
        }
        for row in joined.into_rows() {
            self.writer.push(part.forms[row.form.ordinal()].origin, row, 0)?;
        }
        for (&(form, short), pages) in part.loaders.iter().filter(|it| it.1.len() <= MAX_LOADERS) {
            let (time, marks) = (Row::clock(short * SHORT * DAY), SUMMED | Marks::LOADED);
            for &referrer in pages {
                let row = Row { form, time, referrer, status: 200, marks, ..Row::default() };
                self.writer.push(part.forms[form.ordinal()].origin, row, 0)?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn add(&mut self, mut row: Row, part: &mut PartitionSums) -> Result<()> {
        let FormInfo { form, origin, page, has_query } = part.forms[row.form.ordinal()];
        row.form = form;
        let (is_old, is_closed) = (self.period_of(&row).is_some(), row.marks.has(Marks::CLOSED));
        let needs_referrer =
            row.marks.has(Marks::NAMES_HOST) || is_old && !is_closed && !form.is_file();
        let (host, is_assistant) =
            if needs_referrer { self.referrer(row.referrer)? } else { (0, false) };
        if is_old && row.marks.has(Marks::SUM) && is_summable(&row) {
            part.add_hits(row);
            return Ok(());
        } else if !is_old || is_closed {
            return self.writer.push(origin, row, host);
        }
        let is_proven = row.marks.has(Marks::SEARCHED) || self.tally.totals.visits.has(&row);
        row.marks = row.marks | Marks::CLOSED | Marks::PROVEN.when(is_proven);
        if !is_summable(&row) || is_assistant || row.marks.has(Marks::TAGGED_BY_CHATGPT) {
            return self.writer.push(origin, row, host);
        }
        self.add_to_totals(row, origin, host);
        if has_query && part.matters.get(&(page, short(&row))) == Some(&false) {
            return Ok(());
        }
        if row.marks.has(Marks::LOADED) {
            self.add_loader(row.referrer, part.loaders.entry((form, short(&row))).or_default())?;
        }
        let kept = Marks::HIT | Marks::POST | Marks::LINKED | Marks::SEARCHED | Marks::PROVEN;
        part.add_hits(Row { marks: row.marks.only(kept) | SUMMED, referrer: TextId::NONE, ..row });
        Ok(())
    }

    #[inline(always)]
    fn add_to_totals(&mut self, row: Row, origin: OriginId, host: HostId) {
        let mut add = |marks: Marks, start, detail, referrer| {
            let row = Row { marks: marks | SUMMED, referrer, reply: 0, line: 0, ..row };
            self.totals.add(Class::of(&row, origin, start, detail), row);
        };
        let client = row.client.0.min(1) + u32::from(row.client.is_network());
        add(
            row.marks.only(Marks::TOTAL | Marks::LOADED),
            row.time / HOUR as u32,
            client,
            TextId::NONE,
        );
        if row.marks.has(Marks::NAMES_HOST) {
            add(Marks::NAMES_HOST, row.time / DAY as u32, host, row.referrer);
        }
    }

    fn add_loader(&self, page: TextId, loaders: &mut SmallVec<[TextId; 2]>) -> Result<()> {
        if loaders.len() > MAX_LOADERS || loaders.contains(&page) {
            return Ok(());
        }
        let text = self.tally.text(page)?;
        for &known in loaders.iter() {
            if self.tally.text(known)? == text {
                return Ok(());
            }
        }
        loaders.push(page);
        Ok(())
    }

    #[inline(always)]
    fn referrer(&mut self, id: TextId) -> Result<(HostId, bool)> {
        if let Some(&known) = self.referrers.get(&id) {
            return Ok(known);
        } else if self.referrers.len() > MAX_REMEMBERED {
            self.referrers.clear();
        }
        let text = self.tally.text(id)?;
        let known = (self.writer.host(text.as_bytes()), assistant(&text).is_some());
        Ok(*self.referrers.entry(id).or_insert(known))
    }
}
