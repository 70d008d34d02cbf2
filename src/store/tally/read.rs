//! Reads a partition back: its rows, and the detail of the pages that are asked for.

use std::borrow::Cow;
use std::sync::atomic::Ordering;

use hashbrown::HashSet;

use super::Tally;
use super::forms::{Head, Name, Names, PageId, Subject};
use super::page::{Form, Link, LinkKind, Page, Requests, cells, join_links};
use super::row::{Answers, FormId, Marks, Row, Stream};
use super::spill::Piece;
use super::sum::{Class, SUMMED, Sums};
use super::texts::TextId;
use crate::error::Result;
use crate::memory::Use;
use crate::model::{Answer, HOUR, Window};
use crate::url::normalize::parts::{pairs, split_query};

/// Of a page with more forms, only the shortest are judged.
pub const MAX_FORMS: usize = 10_000;
/// A form with fewer rows keeps them all, however short memory is.
const MIN_THINNED: usize = 1000;
const UNWANTED: u32 = u32::MAX;

/// Which requests are to be read, and what is made of them.
#[derive(Debug, Clone, Copy)]
pub struct Ask {
    pub streams: &'static [Stream],
    pub window: Window,
    pub links: Links,
}

impl Default for Ask {
    fn default() -> Ask {
        Ask { streams: Stream::GETS, window: Window::default(), links: Links::None }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Links {
    None,
    /// Those that a finding could show, which the links to a plain live form never are.
    Faulty,
    All,
}

impl Name<'_> {
    pub(super) fn is_same_form(&self, other: &Name) -> bool {
        self.head.origin == other.head.origin && self.url() == other.url()
    }
}

/// The names of each page, in order of URL and origin.
pub(super) fn by_page<'n, 'a>(
    names: &'n mut [Name<'a>],
    tally: &'n Tally,
) -> impl Iterator<Item = &'n [Name<'a>]> {
    let page = |name: &Name<'a>| (tally.site(name.head.origin), name.key());
    names.sort_unstable_by_key(|name| name.head.page);
    for alike in names.chunk_by_mut(|a, b| a.head.page == b.head.page).filter(|it| it.len() > 1) {
        // Two pages all but never share an id, so that is not worth comparing again and again.
        let is_one_page = alike.iter().all(|name| page(name) == page(&alike[0]));
        alike.sort_unstable_by_key(|it| {
            ((!is_one_page).then(|| page(it)), it.url(), tally.origin(it.head.origin))
        });
    }
    names.chunk_by(move |a, b| a.head.page == b.head.page && page(a) == page(b))
}

impl Tally {
    pub fn text(&self, id: TextId) -> Result<Cow<'_, str>> {
        self.texts.get(id)
    }

    /// Visits rows of a partition, in no fixed order.
    pub fn rows(
        &self,
        partition: usize,
        streams: &[Stream],
        mut visit: impl FnMut(&Row),
    ) -> Result<()> {
        self.try_rows(partition, streams, |row| {
            visit(row);
            Ok(())
        })
    }

    /// The same, until `visit` fails.
    #[inline(always)]
    pub fn try_rows(
        &self,
        partition: usize,
        streams: &[Stream],
        mut visit: impl FnMut(&Row) -> Result<()>,
    ) -> Result<()> {
        let mut room = Vec::new();
        for &stream in streams {
            for piece in &self.partitions[partition].rows[stream as usize] {
                let rows = self.spill.read_part(piece, 0..piece.length(), &mut room)?;
                rows.iter().try_for_each(&mut visit)?;
            }
        }
        Ok(())
    }

    /// Puts the `number`th piece of a partition's rows in `rows`. Returns whether it has that many.
    pub fn piece(&self, partition: usize, number: usize, rows: &mut Vec<Row>) -> Result<bool> {
        let Some(piece) = self.partitions[partition].rows.iter().flatten().nth(number) else {
            return Ok(false);
        };
        self.spill.read_part(piece, 0..piece.length(), &mut Vec::new())?.clone_into(rows);
        Ok(true)
    }

    /// Visits the rows that are asked for. It skips the streams that have no row of `names`.
    pub(super) fn rows_of(
        &self,
        partition: usize,
        ask: Ask,
        names: Option<&[Name]>,
        mut visit: impl FnMut(&Row),
    ) -> Result<()> {
        let has_live = |is_file| {
            let is_it = |id: FormId| id.is_file() == is_file && self.answers(id).has(Answers::LIVE);
            names.is_none_or(|names| names.iter().any(|name| is_it(name.head.id)))
        };
        let streams = ask.streams.iter().copied().filter(|stream| match stream {
            Stream::Pages => has_live(false),
            Stream::Files => has_live(true),
            _ => true,
        });
        self.rows(partition, &Vec::from_iter(streams), |row| {
            if ask.window.overlaps(row.time(), row.time()) {
                visit(row)
            }
        })
    }

    /// The pages of a partition that have a form with this subject and one of these answers.
    pub fn pages_with(
        &self,
        partition: usize,
        subject: Subject,
        answers: Answers,
    ) -> Result<HashSet<PageId>> {
        let mut pages = HashSet::new();
        self.heads(partition, |head| {
            if self.has(head, subject, answers) {
                pages.insert(head.page);
            }
        })?;
        Ok(pages)
    }

    /// The forms of a partition's pages that have given one of these answers.
    pub fn names_with(&self, partition: usize, answers: Answers) -> Result<Names<'_>> {
        self.names(partition, |head| self.has(head, Subject::Form, answers))
    }

    #[inline(always)]
    fn has(&self, head: &Head, subject: Subject, answers: Answers) -> bool {
        self.answers(head.id).has(answers) && head.subject() == subject
    }

    /// Visits the `wanted` pages of a partition, in no fixed order.
    pub fn pages(
        &self,
        partition: usize,
        ask: Ask,
        wanted: &HashSet<PageId>,
        mut visit: impl FnMut(&mut Page) -> Result<()>,
    ) -> Result<()> {
        if wanted.is_empty() {
            return Ok(());
        }
        let names = self.names(partition, |head| wanted.contains(&head.page))?;
        let mut names = Vec::from_iter(names.iter());
        // For each ordinal, the place of its form in `forms`.
        let mut places = vec![UNWANTED; self.form_count(partition)];
        let (mut pages, mut forms) = (Vec::new(), Vec::new());
        for page in by_page(&mut names, self) {
            let start = forms.len();
            forms.extend(page.chunk_by(|a, b| a.is_same_form(b)));
            let cut = cut(&mut forms, start);
            pages.push((start..forms.len(), cut));
        }
        for (place, same) in (0..).zip(&forms) {
            same.iter().for_each(|name| places[name.head.id.ordinal()] = place);
        }
        let all = Vec::from_iter(forms.iter().copied().flatten().copied());
        let mut rows = self.gather(partition, ask, &all, &places, forms.len())?;
        let mut page = Page::default();
        for (part, forms_cut) in pages {
            let first = forms[part.start][0];
            (page.id, page.key, page.forms_cut) = (first.head.page, first.key(), forms_cut);
            page.site = self.site(first.head.origin);
            page.forms.clear();
            for place in part {
                let form = self.form(forms[place][0], std::mem::take(&mut rows[place]), ask)?;
                page.forms.extend(Some(form).filter(|form| !form.cells.is_empty()));
            }
            if !page.forms.is_empty() {
                visit(&mut page)?;
            }
        }
        Ok(())
    }

    /// The rows of each wanted form. If they do not fit, busy forms keep a sample and the sums of the rest.
    fn gather(
        &self,
        partition: usize,
        ask: Ask,
        names: &[Name],
        places: &[u32],
        forms: usize,
    ) -> Result<Vec<Vec<Row>>> {
        let place = |row: &Row| places[row.form.ordinal()] as usize;
        let (room, mut counts) = (self.memory.room(Use::DetailedRows), vec![0; forms]);
        let pieces =
            ask.streams.iter().flat_map(|&it| &self.partitions[partition].rows[it as usize]);
        if pieces.map(Piece::length).sum::<usize>() > room {
            self.rows_of(partition, ask, Some(names), |row| {
                counts.get_mut(place(row)).into_iter().for_each(|it| *it += 1)
            })?;
        }
        let one_in = counts.iter().sum::<usize>().div_ceil(room);
        let (mut rows, mut sums) = (vec![Vec::new(); forms], Sums::default());
        self.rows_of(partition, ask, Some(names), |row| {
            let Some(own) = rows.get_mut(place(row)) else { return };
            let is_in_sample = || (row.client.number() + row.time as usize).is_multiple_of(one_in);
            if one_in <= 1 || counts[place(row)] < MIN_THINNED || is_in_sample() {
                return own.push(*row);
            }
            // Where a redirect led is no less needed than its status.
            let referrer = if row.marks.has(Marks::NEXT) { row.referrer } else { TextId::NONE };
            let marks = row.marks | SUMMED | Marks::PROVEN.when(self.totals.visits.has(row));
            let (row, detail) = (
                Row { referrer, marks, line: 0, ..*row },
                row.size().min(1) | row.location().0 | referrer.0,
            );
            sums.add(Class::of(&row, place(&row) as u32, row.time / HOUR as u32, detail), row);
        })?;
        self.has_thinned.fetch_or(!sums.0.is_empty(), Ordering::Relaxed);
        sums.0.into_iter().for_each(|(class, sum)| rows[class.owner as usize].extend(sum.rows()));
        Ok(rows)
    }

    /// Whether memory was too short for all the rows of some page that has been read.
    pub fn has_thinned(&self) -> bool {
        self.has_thinned.load(Ordering::Relaxed)
    }

    fn form<'a>(&'a self, name: Name<'a>, mut rows: Vec<Row>, ask: Ask) -> Result<Form<'a>> {
        let (origin, url) = (self.origin(name.head.origin), name.url());
        let mut links = Vec::new();
        if ask.links != Links::None {
            let shows_live = ask.links == Links::All || !self.is_plain(url);
            let is_shown = |row: &&Row| match row.answer() {
                Answer::Live => shows_live,
                Answer::Forbidden | Answer::Other => ask.links == Links::All || row.status >= 500,
                _ => true,
            };
            let with = |marks| rows.iter().filter(move |it| it.marks.has(marks)).filter(is_shown);
            self.add_links(LinkKind::Referrer, with(Marks::LINK), |row| row.referrer, &mut links)?;
            self.add_links(LinkKind::Location, with(Marks::LINK), Row::location, &mut links)?;
            self.add_links(LinkKind::Next, with(Marks::NEXT), |row| row.referrer, &mut links)?;
            join_links(&mut links);
        }
        rows.retain(|row| row.marks.has(Marks::HIT));
        Ok(Form { host: &origin.host, https: origin.https, url, cells: cells(rows), links })
    }

    /// Whether it has no tag, and a path that is spelled in the commonest way.
    fn is_plain(&self, url: &str) -> bool {
        let (rules, (path, query)) = (&self.rules, split_query(url));
        let is_tag = |pair: &[u8]| pair.ends_with(b"=*") || rules.may_select_content(pair);
        (rules.is_static(path.as_bytes()) || rules.is_plain(path.as_bytes()))
            && query.is_none_or(|query| !pairs(query.as_bytes()).any(is_tag))
    }

    fn add_links<'a, 'r>(
        &'a self,
        kind: LinkKind,
        rows: impl Iterator<Item = &'r Row>,
        text: impl Fn(&Row) -> TextId,
        links: &mut Vec<Link<'a>>,
    ) -> Result<()> {
        let mut rows = Vec::from_iter(rows.filter(|row| text(row) != TextId::NONE).copied());
        if rows.is_empty() {
            return Ok(());
        }
        let key = |row: &Row| u64::from(row.status) << 32 | u64::from(text(row).0);
        rows.sort_unstable_by_key(key);
        for requests in Requests::runs(rows, |a, b| key(a) == key(b)) {
            links.push(Link::new(kind, self.text(text(&requests[0]))?, requests));
        }
        Ok(())
    }
}

/// Keeps the shortest of the forms from `start` on. Returns how many went.
fn cut(forms: &mut Vec<&[Name]>, start: usize) -> u64 {
    let own = &mut forms[start..];
    if own.len() <= MAX_FORMS {
        return 0;
    }
    // Stable, so forms of one URL stay in order of origin.
    own.sort_by_key(|same| same[0].url().len());
    own[..MAX_FORMS].sort_by_key(|same| same[0].url());
    forms.drain(start + MAX_FORMS..).count() as u64
}
