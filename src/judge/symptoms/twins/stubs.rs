//! Pages that shrank to a stub, as static site builders leave one where a page has moved.

use crate::judge::proof::Scope;
use crate::judge::proof::enough::SEVERAL;
use crate::judge::proof::history::Span;
use crate::judge::proof::page::{busiest, untagged};
use crate::judge::proof::sizes::steady_size;
use crate::judge::proof::standing::Standing;
use crate::judge::symptoms::gather::{Detail, Gather};
use crate::judge::symptoms::successors::Old;
use crate::model::{Answer, Seconds};
use crate::store::tally::{Cell, Outline, Page, Sizes};

/// A stub has a `meta` tag and a link, and the page had this many times as much.
const MAX_STUB: u32 = 1024;
const MIN_SHRINKING: u32 = 8;

#[derive(Debug, Clone)]
pub struct Stub {
    pub site: usize,
    pub key: String,
    pub path: String,
    /// While it was a page.
    live: Span,
    size: Option<u32>,
    since: Seconds,
    hits_since: u64,
}

#[derive(Default)]
pub struct Stubs(Vec<Stub>);

impl Gather for Stubs {
    fn wants(outline: &Outline, _: &Scope) -> bool {
        let mut sizes = outline.forms.iter().filter_map(|form| form.summary.last_size());
        may_have_shrunk(outline.summary.sizes) && sizes.any(|size| size <= MAX_STUB)
    }

    fn add(&mut self, detail: &Detail, scope: &Scope) {
        if matches!(detail.standing, Standing::Page(history, _) if history.is_live()) {
            self.0.extend(Stub::of(detail.page, detail.site, scope));
        }
    }

    fn merge(&mut self, mut other: Stubs, _: &Scope) {
        self.0.append(&mut other.0);
    }
}

impl Stubs {
    pub fn sorted(mut self) -> Vec<Stub> {
        self.0.sort_unstable_by(|a, b| (a.site, &a.key).cmp(&(b.site, &b.key)));
        self.0
    }
}

fn may_have_shrunk(sizes: Sizes) -> bool {
    sizes.least <= MAX_STUB && sizes.most >= MIN_SHRINKING * sizes.least && sizes.count > SEVERAL
}

impl Stub {
    fn of(page: &Page, site: usize, scope: &Scope) -> Option<Stub> {
        may_have_shrunk(Sizes::of(page.cells())).then_some(())?;
        let whole = || page.cells().filter(|cell| cell.sizes.least > MAX_STUB);
        let last = whole().map(|cell| cell.last).max()?;
        let small = || page.cells().filter(|cell| (1..=MAX_STUB).contains(&cell.sizes.most));
        let since = small().map(|cell| cell.first).min().filter(|&since| since > last)?;
        let hits = |cell: &Cell| cell.hits;
        (Sizes::of(small()).count >= SEVERAL).then(|| Stub {
            site,
            key: page.key.to_owned(),
            path: untagged(busiest(page, Answer::Live).url, scope),
            live: Span {
                hits: whole().map(hits).sum(),
                first: whole().map(|it| it.first).min().unwrap_or(last),
                last,
            },
            size: steady_size(whole()),
            since,
            hits_since: small().map(hits).sum(),
        })
    }

    pub fn as_old(&self) -> Old<'_> {
        let Stub { site, ref key, ref path, live, size, since, hits_since } = *self;
        Old {
            site,
            key,
            path,
            was_page: true,
            live: Some(live),
            size,
            died: since,
            hits_since,
            ..Old::default()
        }
    }
}
