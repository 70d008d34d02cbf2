//! A page in a few numbers, which is all that most pages ever need.

use hashbrown::HashMap;

use super::Tally;
use super::forms::{Head, Name, PageId};
use super::hosts::Origin;
use super::page::Sizes;
use super::read::{Ask, MAX_FORMS, by_page};
use super::row::{Answers, Marks, Row};
use crate::error::Result;
use crate::lists::crawlers::Crawler;
use crate::model::{Answer, Seconds};

/// What the requests for a form come to.
#[derive(Debug, Clone, Copy)]
pub struct Summary {
    pub answers: Answers,
    /// A robot has asked for it.
    pub is_crawled: bool,
    pub hits: u64,
    pub live_hits: u64,
    /// The times of the first and the last of those.
    live_times: [u32; 2],
    /// The times of its last 5xx, and of its last answer that says something of a page.
    last_error: u32,
    last_answer: u32,
    /// The time and the size of its last full response.
    latest: (u32, u32),
    pub sizes: Sizes,
}

impl Summary {
    const EMPTY: Summary = Summary {
        answers: Answers(0),
        is_crawled: false,
        hits: 0,
        live_hits: 0,
        live_times: [u32::MAX, 0],
        last_error: 0,
        last_answer: 0,
        latest: (0, 0),
        sizes: Sizes { count: 0, least: 0, most: 0 },
    };

    #[inline(always)]
    fn add(&mut self, row: &Row) {
        self.answers = self.answers.and(Answers::of(row.status));
        self.is_crawled |= row.crawler != Crawler::NONE;
        self.hits += row.hits();
        if row.answer() == Answer::Live {
            self.live_hits += row.hits();
            self.live_times = [self.live_times[0].min(row.time), self.live_times[1].max(row.time)];
            if row.size() > 0 {
                self.sizes = self.sizes.merge(Sizes::of_row(row));
                self.latest = self.latest.max((row.time, row.size()));
            }
        } else if row.status >= 500 {
            self.last_error = self.last_error.max(row.time);
        } else if row.answer() != Answer::Other || row.status < 300 {
            self.last_answer = self.last_answer.max(row.time);
        }
    }

    #[inline(always)]
    fn merge(&mut self, other: &Summary) {
        let [first, last] = self.live_times;
        self.answers = self.answers.and(other.answers);
        self.is_crawled |= other.is_crawled;
        self.hits += other.hits;
        self.live_hits += other.live_hits;
        self.live_times = [first.min(other.live_times[0]), last.max(other.live_times[1])];
        self.last_error = self.last_error.max(other.last_error);
        self.last_answer = self.last_answer.max(other.last_answer);
        self.latest = self.latest.max(other.latest);
        self.sizes = self.sizes.merge(other.sizes);
    }

    pub fn has(&self, answer: Answer) -> bool {
        self.answers.has(Answers::just(answer))
    }

    pub fn live_times(&self) -> [Seconds; 2] {
        self.live_times.map(Seconds::from)
    }

    /// Whether it last answered with a 5xx.
    pub fn is_failing(&self) -> bool {
        self.last_error > self.last_answer.max(self.live_times[1])
    }

    /// Of its last full response.
    pub fn last_size(&self) -> Option<u32> {
        Some(self.latest.1).filter(|&size| size > 0)
    }
}

#[derive(Debug, Clone, Copy)]
pub struct FormSummary<'a> {
    pub origin: &'a Origin,
    pub url: &'a str,
    pub summary: Summary,
}

#[derive(Debug, Clone, Copy)]
pub struct Outline<'a> {
    pub id: PageId,
    pub site: &'a str,
    pub key: &'a str,
    /// No more than `MAX_FORMS`.
    pub forms: &'a [FormSummary<'a>],
    /// Of all its forms together.
    pub summary: Summary,
}

impl Tally {
    /// Visits the pages of a partition, each with only those of its forms that have given one of
    /// these answers, and that are wanted.
    pub fn outlines(
        &self,
        partition: usize,
        ask: Ask,
        (answers, is_wanted): (Answers, impl Fn(&Name) -> bool),
        visit: impl FnMut(&Outline) -> Result<()>,
    ) -> Result<()> {
        let names = self.names_with(partition, answers)?;
        let mut names = Vec::from_iter(names.iter().filter(is_wanted));
        if names.is_empty() {
            return Ok(());
        }
        let summaries = self.summaries(partition, ask, Some(&names))?;
        names.retain(|name| summaries[name.head.id.ordinal()].hits > 0);
        self.visit_outlines(names, &summaries, visit)
    }

    /// Visits all its pages, but for those that were only met while the site was down, and that had
    /// fewer than `min_hits`.
    pub fn all_outlines(
        &self,
        partition: usize,
        ask: Ask,
        min_hits: u64,
        visit: impl FnMut(&Outline) -> Result<()>,
    ) -> Result<()> {
        let summaries = self.summaries(partition, ask, None)?;
        let of = |head: &Head| Some(&summaries[head.id.ordinal()]).filter(|it| it.hits > 0);
        let mut weights: HashMap<PageId, u64> = HashMap::new();
        if summaries.iter().any(|it| it.answers == Answers::DOWN) {
            weights.reserve(summaries.len());
            self.heads(partition, |head| {
                let weight =
                    |it: &Summary| if it.answers == Answers::DOWN { it.hits } else { min_hits };
                *weights.entry(head.page).or_default() += of(head).map_or(0, weight);
            })?;
        }
        let matters = |head: &Head| {
            of(head)
                .is_some_and(|it| it.answers != Answers::DOWN || weights[&head.page] >= min_hits)
        };
        self.visit_outlines(self.names(partition, matters)?.iter().collect(), &summaries, visit)
    }

    /// By ordinal.
    fn summaries(
        &self,
        partition: usize,
        ask: Ask,
        names: Option<&[Name]>,
    ) -> Result<Vec<Summary>> {
        let mut summaries = vec![Summary::EMPTY; self.form_count(partition)];
        let mut is_wanted = vec![names.is_none(); summaries.len()];
        names.into_iter().flatten().for_each(|name| is_wanted[name.head.id.ordinal()] = true);
        self.rows_of(partition, ask, names, |row| {
            if is_wanted[row.form.ordinal()] && row.marks.has(Marks::HIT) {
                summaries[row.form.ordinal()].add(row);
            }
        })?;
        Ok(summaries)
    }

    fn visit_outlines(
        &self,
        mut names: Vec<Name>,
        summaries: &[Summary],
        mut visit: impl FnMut(&Outline) -> Result<()>,
    ) -> Result<()> {
        let mut forms = Vec::new();
        for page in by_page(&mut names, self) {
            let mut all = Summary::EMPTY;
            forms.clear();
            for same in page.chunk_by(|a, b| a.is_same_form(b)) {
                let mut summary = Summary::EMPTY;
                same.iter().for_each(|name| summary.merge(&summaries[name.head.id.ordinal()]));
                all.merge(&summary);
                let origin = self.origin(same[0].head.origin);
                if forms.len() < MAX_FORMS {
                    forms.push(FormSummary { origin, url: same[0].url(), summary });
                }
            }
            let (id, site, key) =
                (page[0].head.page, self.site(page[0].head.origin), page[0].key());
            visit(&Outline { id, site, key, forms: &forms, summary: all })?;
        }
        Ok(())
    }
}
