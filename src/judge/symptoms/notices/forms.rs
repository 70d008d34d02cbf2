//! The faults that one page, or one form of it, shows by itself.

use super::fault::{Fault, NoticeKind};
use super::redirects::{Redirect, address_of};
use super::{sitemap, unserved};
use crate::judge::proof::Scope;
use crate::judge::proof::demand::Demand;
use crate::judge::proof::destination::{any_destination, destination, varies};
use crate::judge::proof::history::History;
use crate::judge::proof::links::Referrers;
use crate::judge::proof::live::LivePages;
use crate::judge::proof::page::{busiest, has, is_wanted_file, untagged};
use crate::judge::proof::sites::Site;
use crate::judge::proof::standing::Standing;
use crate::judge::symptoms::gather::{Detail, Gather};
use crate::judge::symptoms::room::Shortened;
use crate::model::{Answer, DAY, Seconds, Time};
use crate::store::tally::{Answers, Form, Outline, Page};
use crate::url::normalize::parts::path_of;
use crate::url::normalize::{Address, Differences};

/// A redirect that has been temporary for this long was probably meant to be permanent.
const LONG_TEMPORARY: Seconds = 3 * DAY;
/// An editor's random code has at least this many characters.
const MIN_DRAFT_CODE: usize = 8;

#[derive(Default)]
pub struct Faults {
    pub faults: Shortened<Fault>,
    pub redirects: Shortened<Redirect>,
}

impl Gather for Faults {
    fn wants(outline: &Outline, scope: &Scope) -> bool {
        let all = outline.summary;
        let may_be_wrong = || {
            outline.forms.iter().any(|form| form.url.contains("=*"))
                || is_draft(path_of(outline.key))
                || !scope.options.sitemap.sites().is_empty()
        };
        all.answers.has(Answers::FAILURES.and(Answers::REDIRECTS).and(Answers::OTHER))
            || outline.forms.iter().any(|it| it.summary.is_failing())
            || all.has(Answer::Live) && may_be_wrong()
    }

    fn add(&mut self, &Detail { page, site, standing, live }: &Detail, scope: &Scope) {
        let memory = scope.options.memory;
        match standing {
            Standing::Page(history, _) => {
                for form in &page.forms {
                    let (redirect, faults) = of_form(form, page, site, live, scope);
                    self.redirects.add(redirect, memory);
                    self.faults.add(faults, memory);
                }
                self.faults.add(of_page(page, site, &history, scope), memory);
                self.faults.add(unserved::faults(page, site, live, scope), memory);
            }
            Standing::File if is_wanted_file(page, scope) => {
                self.faults.add(of_file(page, site, live, scope), memory)
            }
            _ => {}
        }
    }

    fn merge(&mut self, other: Faults, scope: &Scope) {
        self.faults.merge(other.faults, scope.options.memory);
        self.redirects.merge(other.redirects, scope.options.memory);
    }
}

fn of_page(page: &Page, index: usize, history: &History, scope: &Scope) -> Vec<Fault> {
    let of_answer = |kind, answer| {
        let cells = page.cells().filter(move |cell| cell.answer() == answer);
        Fault::of(kind, &untagged(busiest(page, answer).url, scope), cells, index, scope)
    };
    let is_left_out = || sitemap::is_left_out(page, &scope.sites.all[index], scope);
    let faults = [
        (history.is_live() && is_draft(path_of(page.key)))
            .then(|| of_answer(NoticeKind::Draft, Answer::Live)),
        (history.is_live() && is_left_out())
            .then(|| of_answer(NoticeKind::SitemapLeftOut, Answer::Live)),
    ];
    faults.into_iter().flatten().collect()
}

/// A static file that the site's own pages ask for in vain.
fn of_file(page: &Page, index: usize, live: &LivePages, scope: &Scope) -> Option<Fault> {
    let (site, history) = (&scope.sites.all[index], History::of(page.cells()));
    let since = history.last_break(page.cells()).map(|broke| Time(broke.first_404));
    let cells = page.cells().filter(|cell| cell.answer() == Answer::Gone);
    let cells = cells.filter(|cell| Some(Time(cell.last)) >= since);
    let referrers =
        Referrers::of(&page.forms, (Answer::Gone, since.map_or(0, |it| it.0)), site, live, scope);
    let url = busiest(page, Answer::Gone).url;
    (history.now == Answer::Gone && !referrers.is_empty()).then(|| Fault {
        referrers,
        since,
        ..Fault::of(NoticeKind::MissingFile, url, cells, index, scope)
    })
}

/// Where a form redirects to, and what is wrong with it or with the site's links to it.
fn of_form(
    form: &Form,
    page: &Page,
    index: usize,
    live: &LivePages,
    scope: &Scope,
) -> (Option<Redirect>, Vec<Fault>) {
    if form.links.is_empty() && !has(form, Answer::Temporary) {
        return (None, Vec::new());
    }
    let site = &scope.sites.all[index];
    let history = History::of(form.cells.iter());
    let current = |kind| {
        let cells = form.cells.iter().filter(|cell| cell.answer() == history.now);
        Fault::of(kind, form.url, cells, index, scope)
    };
    let location = history
        .answer()
        .is_redirect()
        .then(|| any_destination(&[form], history.now, site, scope))
        .flatten();
    let goes_to = location.as_ref().filter(|to| !to.is_lone).map(|to| format!("-> {}", to.url));
    let was_page = history.span(Answer::Live).is_some();
    let varies = history.now == Answer::Temporary && varies(form, site, scope);
    let redirect = location.map(|location| Redirect {
        from: address_of(form),
        location,
        was_page,
        varies,
        fault: current(NoticeKind::RedirectChain),
    });
    let is_temporary = history.now == Answer::Temporary
        && !varies
        && page.forms.len() == 1
        && stays_temporary(form, &history, site, scope);
    let is_tagged = || scope.options.rules.key(form.url).1.overlaps(Differences::TAGS);
    let kind = match history.now {
        Answer::Moved if !history.doubtful => Some(NoticeKind::LinkToRedirect),
        Answer::Gone if !scope.options.known.is_no_page(page.key) => Some(NoticeKind::LinkTo404),
        Answer::Live if form.url.contains("=*") && is_tagged() => Some(NoticeKind::LinkTagged),
        _ => None,
    };
    let link = kind.and_then(|kind| {
        let referrers =
            Referrers::of(std::slice::from_ref(form), (history.now, 0), site, live, scope);
        (!referrers.is_empty()).then(|| Fault { referrers, detail: goes_to, ..current(kind) })
    });
    let temporary = is_temporary.then(|| current(NoticeKind::TemporaryRedirect));
    (redirect, temporary.into_iter().chain(link).collect())
}

/// `draft-` and the random code that some editors give an unpublished page.
fn is_draft(path: &str) -> bool {
    let slug = &path[path.trim_end_matches('/').rfind('/').map_or(0, |at| at + 1)..];
    slug.trim_end_matches('/').strip_prefix("draft-").is_some_and(|code| {
        let is_hex = code.bytes().all(|byte| byte.is_ascii_hexdigit());
        let is_mixed = code.bytes().all(|byte| byte.is_ascii_alphanumeric())
            && code.bytes().any(|byte| byte.is_ascii_digit());
        code.len() >= MIN_DRAFT_CODE
            && (is_hex || is_mixed || code.bytes().all(|byte| byte == b'x'))
    })
}

/// Logins and language choices are rightly temporary, so it takes a former page or a crawler's
/// patience.
fn stays_temporary(form: &Form, history: &History, site: &Site, scope: &Scope) -> bool {
    let is_login = |url: &str| scope.options.known.is_login(&Address::parse(url.as_bytes()).target);
    let Some(span) = history.span(Answer::Temporary) else { return false };
    let live = history.span(Answer::Live);
    let since = live.map_or(span.first, |live| live.last.max(span.first));
    span.last - since >= LONG_TEMPORARY
        && site.now() - span.last < 2 * LONG_TEMPORARY
        && form.url != "/"
        && (live.is_some() || Demand::of(form.cells.iter(), site, scope).is_recrawled())
        && !is_login(form.url)
        && destination(&[form], Answer::Temporary, site, scope).is_none_or(|to| !is_login(&to.url))
}
