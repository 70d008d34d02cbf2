//! A short record of every live page, which successors, twins and links are held against.

use std::borrow::Cow;

use bytemuck::{Pod, Zeroable};
use hashbrown::HashSet;
use rayon::prelude::*;

use super::enough::MIN_ERRORS;
use super::history::Span;
use super::page::{busiest, has, is_garbled, untagged};
use super::pages::selector;
use super::scope::Scope;
use super::sizes::steady;
use super::standing::Standing;
use super::standing::is_api_path;
use crate::error::{Result, fail};
use crate::memory::{Memory, Use};
use crate::model::Answer;
use crate::store::tally::{
    self, Answers, Ask, Form, Links, Outline, PARTITIONS, Page, PageId, Piece, Records,
};
use crate::store::tally::{
    FormSummary, MAX_FORMS, RecordsWriter, Sizes, Stream, Subject, Tally, each_partition,
};
use crate::url::normalize::parts::path_of;

const PIECE_SIZE: usize = 64 << 10;

/// What a list of the site's old URLs says of a page.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Listing {
    #[default]
    Unknown,
    Kept,
    New,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct LivePage<'a> {
    pub site: usize,
    pub key: &'a str,
    /// Its busiest live form, without tags.
    pub url: &'a str,
    /// With no hits, if only a list has it.
    pub live: Span,
    pub size: Option<u32>,
    pub title: &'a str,
    pub listing: Listing,
    /// The logs show it live under just one path.
    pub has_one_path: bool,
}

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Head {
    hits: u64,
    times: [u32; 2],
    texts: [tally::Span; 3],
    site: u32,
    size: u32,
    listing: u32,
    has_one_path: u32,
}

#[derive(Default)]
pub struct LiveWriter {
    records: RecordsWriter<Head>,
    ids: Vec<PageId>,
}

impl LiveWriter {
    pub fn add(&mut self, id: PageId, page: &LivePage, tally: &Tally) -> Result<()> {
        let key = self.records.text(page.key);
        let url = self.records.text_like(page.url, (page.key, key));
        let head = Head {
            hits: page.live.hits,
            times: [page.live.first as u32, page.live.last as u32],
            texts: [key, url, self.records.text(page.title)],
            site: page.site as u32,
            size: page.size.unwrap_or(0),
            listing: page.listing as u32,
            has_one_path: page.has_one_path.into(),
        };
        self.ids.push(id);
        self.records.push(head, PIECE_SIZE, &tally.spill)
    }
}

pub struct LivePages<'a> {
    tally: &'a Tally,
    records: Vec<Records<Head>>,
    /// Sorted, for each partition.
    ids: Vec<Vec<PageId>>,
}

/// One thread's part of the pass over all outlines.
#[derive(Default)]
struct Share {
    live: LiveWriter,
    wanted: Vec<(usize, Piece<PageId>)>,
    /// The pages of the sitemap that somebody has asked for.
    asked: Vec<PageId>,
}

impl<'a> LivePages<'a> {
    pub fn new(writers: Vec<LiveWriter>, tally: &'a Tally) -> Result<LivePages<'a>> {
        let mut all = LivePages { tally, records: Vec::new(), ids: vec![Vec::new(); PARTITIONS] };
        for LiveWriter { records, ids } in writers {
            all.records.extend(records.finish(&tally.spill)?);
            ids.into_iter().for_each(|id| all.ids[id.partition()].push(id));
        }
        all.ids.par_iter_mut().for_each(|ids| ids.sort_unstable());
        Ok(all)
    }

    /// Looks at the outline of every page. Also returns, for each partition, those that `wants`.
    pub fn read(
        scope: &Scope<'a>,
        wants: impl Fn(&Outline) -> bool + Sync,
    ) -> Result<(LivePages<'a>, Vec<Piece<PageId>>)> {
        const NO_FILES: &[Stream] = &[Stream::Pages, Stream::Failures, Stream::Others];
        let (tally, sitemap) = (scope.tally, scope.options.sitemap);
        let streams = if scope.options.assets { Stream::GETS } else { NO_FILES };
        let most = scope.options.memory.room(Use::LivePages) / rayon::current_num_threads();
        let min_hits = if sitemap.sites().is_empty() { MIN_ERRORS } else { 1 };
        let shares = each_partition(|own: &mut Share, partition| {
            let (mut wanted, mut unclear) = (Vec::new(), HashSet::new());
            let ask = Ask { streams, ..scope.ask(Links::None) };
            tally.all_outlines(partition, ask, min_hits, |outline| {
                wanted.extend(wants(outline).then_some(outline.id));
                own.asked.extend(sitemap.entries(outline.key).next().map(|_| outline.id));
                if is_plainly_live(outline, scope) {
                    return add_plain(outline, &mut own.live, scope);
                }
                unclear.extend(outline.summary.has(Answer::Live).then_some(outline.id));
                Ok(())
            })?;
            scope
                .pages(partition, Links::None, &unclear, |page| add(page, &mut own.live, scope))?;
            own.wanted.push((partition, tally.spill.put(&wanted)?));
            match own.live.ids.len() > most {
                true => Err(too_many_pages(tally)),
                false => Ok(()),
            }
        })?;
        let (mut writers, mut wanted, mut asked) = (Vec::new(), Vec::new(), HashSet::new());
        for share in shares {
            writers.push(share.live);
            wanted.extend(share.wanted);
            asked.extend(share.asked);
        }
        writers.push(unasked(asked, scope)?);
        wanted.sort_unstable_by_key(|(partition, _)| *partition);
        Ok((LivePages::new(writers, tally)?, wanted.into_iter().map(|it| it.1).collect()))
    }

    pub fn has(&self, id: PageId) -> bool {
        id.is_in(&self.ids[id.partition()])
    }

    /// Visits every page, in parallel and in no fixed order. Returns each share's result.
    pub fn fold<T: Send>(
        &self,
        start: impl Fn() -> T + Sync,
        visit: impl Fn(&mut T, &LivePage) + Sync,
    ) -> Result<Vec<T>> {
        let (shares, shelf) = (rayon::current_num_threads(), &self.tally.spill);
        let share = |share| {
            let mut result = start();
            for records in self.records.iter().skip(share).step_by(shares) {
                let text = records.text(shelf)?;
                for head in shelf.read(&records.heads)?.iter() {
                    visit(&mut result, &head.page(&text));
                }
            }
            Ok(result)
        };
        (0..shares).into_par_iter().map(share).collect()
    }
}

impl Head {
    fn page<'t>(&self, text: &'t str) -> LivePage<'t> {
        let ([key, url, title], [first, last]) = (self.texts.map(|it| it.of(text)), self.times);
        LivePage {
            site: self.site as usize,
            key,
            url,
            live: Span { hits: self.hits, first: first.into(), last: last.into() },
            size: Some(self.size).filter(|&size| size > 0),
            title,
            listing: [Listing::Unknown, Listing::Kept, Listing::New][self.listing as usize],
            has_one_path: self.has_one_path != 0,
        }
    }
}

fn too_many_pages(tally: &Tally) -> crate::Error {
    let forms: usize = (0..PARTITIONS).map(|partition| tally.form_count(partition)).sum();
    let needed = Memory::needed(Use::LivePages, 2 * forms);
    fail(format!("so many live pages need a --max-memory of {needed}"))
}

/// Whether its outline says all that its record needs.
fn is_plainly_live(outline: &Outline, scope: &Scope) -> bool {
    let Outline { key, forms, summary, .. } = *outline;
    // Otherwise forms are joined or set apart first.
    let stands_as_it_is = |form: &FormSummary| {
        (form.url.len() == key.len() || selector(form.url, scope).is_none())
            && form.origin.https.is_some() == forms[0].origin.https.is_some()
    };
    let changes = Answers::GONE.and(Answers::REDIRECTS).and(Answers::just(Answer::Forbidden));
    summary.has(Answer::Live)
        && !summary.answers.has(changes)
        && forms.len() < MAX_FORMS
        && forms.iter().all(stands_as_it_is)
        && !(summary.is_crawled && is_api_path(key))
}

fn add_plain(outline: &Outline, live: &mut LiveWriter, scope: &Scope) -> Result<()> {
    let Outline { key, forms, summary, .. } = *outline;
    let is_judged = Standing::by_name(key, forms.iter().map(|form| form.url), scope).is_none()
        && !scope.options.known.is_back_end(key)
        && !is_api_path(key);
    let Some(site) = scope.sites.index(outline.site).filter(|_| is_judged) else { return Ok(()) };
    let score = |form: &&FormSummary| {
        (form.summary.live_hits > 0 && !is_garbled(form.url), form.summary.live_hits)
    };
    let form = match forms {
        [only] => only,
        // Of equals, the first.
        _ => forms.iter().rev().max_by_key(score).unwrap_or(&forms[0]),
    };
    let ([first, last], url) = (summary.live_times(), shown_url(form.url, key, scope));
    let page = LivePage {
        live: Span { hits: summary.live_hits, first, last },
        size: steady(form.summary.sizes),
        has_one_path: forms.len() == 1
            || forms
                .iter()
                .all(|it| it.summary.live_hits == 0 || path_of(it.url) == path_of(form.url)),
        ..LivePage { site, key, url: &url, ..LivePage::default() }
    };
    live.add(outline.id, &page, scope.tally)
}

fn add(page: &Page, live: &mut LiveWriter, scope: &Scope) -> Result<()> {
    let Some(site) = scope.sites.index(page.site) else { return Ok(()) };
    let Standing::Page(history, _) = Standing::of(page, &scope.sites.all[site], scope) else {
        return Ok(());
    };
    let Some(span) = history.span(Answer::Live).filter(|_| history.is_live()) else {
        return Ok(());
    };
    let form = busiest(page, Answer::Live);
    let is_same_path = |it: &Form| path_of(it.url) == path_of(form.url) || !has(it, Answer::Live);
    let url = shown_url(form.url, page.key, scope);
    let record = LivePage {
        live: span,
        size: steady(Sizes::of(form.cells.iter())),
        has_one_path: page.forms.iter().all(is_same_path),
        ..LivePage { site, key: page.key, url: &url, ..LivePage::default() }
    };
    live.add(page.id, &record, scope.tally)
}

fn shown_url<'u>(url: &'u str, key: &str, scope: &Scope) -> Cow<'u, str> {
    match url == key {
        true => url.into(),
        false => untagged(if key.contains('?') { url } else { path_of(url) }, scope).into(),
    }
}

/// The pages of the sitemap that nobody has asked for yet. They may be successors too.
fn unasked(mut seen: HashSet<PageId>, scope: &Scope) -> Result<LiveWriter> {
    let (mut live, sites) = (LiveWriter::default(), scope.sites.all.iter().enumerate());
    for (site, own) in sites.filter(|(_, site)| site.has_sitemap(scope.options)) {
        for entry in scope.options.sitemap.all().filter(|entry| own.may_be(entry.site)) {
            let id = scope.tally.page_id(Subject::Form, &own.name, entry.key);
            if seen.insert(id) {
                let page =
                    LivePage { site, key: entry.key, url: entry.target, ..LivePage::default() };
                live.add(id, &page, scope.tally)?;
            }
        }
    }
    Ok(live)
}
