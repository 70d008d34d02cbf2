//! The facts about a page that is not live.

use super::demand::{Demand, Witnesses};
use super::destination::{Destination, destination};
use super::enough::SEVERAL;
use super::history::{Break, History, Span, State};
use super::links::{OtherSites, Referrers};
use super::live::LivePages;
use super::page::{busiest, untagged};
use super::scope::Scope;
use super::series::{Series, daily, series};
use super::sites::Site;
use super::sizes::steady_size;
use crate::model::{Answer, HOUR, Seconds};
use crate::store::tally::{Cell, Form, Page};
use crate::url::normalize::Address;

const MAX_SPELLINGS: usize = 16;

/// What a page did before.
#[derive(Debug, Clone, Copy)]
pub enum Past {
    Broke(Break),
    /// It went from live to a redirect, as it should.
    Moved,
    NeverLive,
}

#[derive(Debug, Clone)]
pub struct Dead {
    pub site: usize,
    pub key: String,
    /// Its busiest form, without tags.
    pub path: String,
    /// Every path that it was asked for by.
    pub spellings: Vec<String>,
    pub past: Past,
    pub live: Option<Span>,
    pub size: Option<u32>,
    pub daily_ok: Series,
    /// The first answer that was not live.
    pub died: Seconds,
    /// Hits that it still got after that.
    pub hits_since: u64,
    pub hits_404: u64,
    pub last_404: Seconds,
    pub hourly_404: Series,
    /// Who got its 404s.
    pub demand: Demand,
    /// How many clients it had while it was live.
    pub had_clients: u64,
    /// It last answered 410, which somebody chose.
    pub is_retired: bool,
    /// Under how many queries its path was asked for, where those count as one page.
    pub queries: u64,
    pub referrers: Referrers,
    pub other_sites: OtherSites,
    /// The target on this site that it now redirects to.
    pub location: Option<Destination>,
    /// Its URL redirects if it is spelt another way.
    pub has_redirecting_form: bool,
    /// When it last redirected, if it did so until it began to answer 404.
    pub redirected_until: Option<Seconds>,
}

impl Dead {
    pub fn new(
        page: &Page,
        index: usize,
        history: &History,
        past: Past,
        pages: &LivePages,
        scope: &Scope,
    ) -> Dead {
        let site = &scope.sites.all[index];
        let live = history.span(Answer::Live);
        let died = match past {
            Past::Broke(broke) => broke.first_404,
            Past::Moved => history
                .span(Answer::Moved)
                .zip(live)
                .map_or(0, |(moved, live)| moved.first.max(live.last + 1)),
            Past::NeverLive => history.span(Answer::Gone).map_or(0, |gone| gone.first),
        };
        let since =
            || page.cells().filter(move |cell| cell.last >= died && cell.answer() != Answer::Live);
        // A page that goes from 404 to 403 is still the same trouble.
        let is_unserved = |cell: &&Cell| matches!(cell.answer(), Answer::Gone | Answer::Forbidden);
        let gone = || since().filter(is_unserved);
        let served = || page.cells().filter(|cell| cell.answer() == Answer::Live);
        let hits = |cell: &Cell| (cell.first, cell.hits);
        let form = busiest(page, if live.is_some() { Answer::Live } else { Answer::Gone });
        // A probe that is sent on to https has a 301 or two before its 404.
        let lost_redirect = history.span(Answer::Moved).filter(|moved| {
            moved.last < died && moved.hits.min(history.hits(Answer::Gone)) >= SEVERAL
        });
        let had = Witnesses::of(served().flat_map(|cell| cell.requests.iter()), site, scope);
        // A home page that chooses a language does so with a 302.
        let is_sent_on =
            history.now == Answer::Moved || page.key == "/" && history.now.is_redirect();
        Dead {
            site: index,
            key: page.key.to_owned(),
            path: untagged(form.url, scope),
            spellings: spellings(page, scope),
            past,
            live,
            size: steady_size(form.cells.iter()),
            daily_ok: daily(served()),
            died,
            hits_since: since().map(|cell| cell.hits).sum(),
            hits_404: gone().map(|cell| cell.hits).sum(),
            last_404: gone().map(|cell| cell.last).max().unwrap_or(died),
            hourly_404: series(gone().map(hits), HOUR),
            demand: Demand::of(gone(), site, scope),
            had_clients: had.count(),
            is_retired: gone().max_by_key(|cell| cell.last).is_some_and(|cell| cell.status == 410),
            queries: 0,
            other_sites: OtherSites::of(&page.forms, Answer::Gone, site, scope),
            referrers: Referrers::of(&page.forms, (Answer::Gone, died), site, pages, scope),
            location: is_sent_on.then(|| redirect_of(&[form], history.now, site, scope)).flatten(),
            has_redirecting_form: false,
            redirected_until: lost_redirect.map(|moved| moved.last),
        }
    }

    /// `None` unless it broke.
    pub fn state(&self) -> Option<State> {
        match self.past {
            Past::Broke(broke) => Some(broke.state),
            Past::Moved | Past::NeverLive => None,
        }
    }
}

/// The target on this site to which these forms redirect in this way.
pub fn redirect_of(
    forms: &[&Form],
    answer: Answer,
    site: &Site,
    scope: &Scope,
) -> Option<Destination> {
    let to = destination(forms, answer, site, scope)?;
    // A log with no host may not show the site's own, but a moved page seldom leaves it.
    let unknown = (!site.has_host && site.aliases.is_empty())
        .then(|| Address::parse(to.url.as_bytes()).target);
    let target = site.own_target(&to.url, scope.options).or(unknown)?;
    Some(Destination { url: untagged(&target, scope), ..to })
}

fn spellings(page: &Page, scope: &Scope) -> Vec<String> {
    let is_asked = |cell: &Cell| matches!(cell.answer(), Answer::Gone | Answer::Live);
    let forms = page.forms.iter().filter(|form| form.cells.iter().any(is_asked));
    let mut spellings =
        Vec::from_iter(forms.take(MAX_SPELLINGS).map(|form| untagged(form.url, scope)));
    spellings.sort_unstable();
    spellings.dedup();
    spellings
}
