//! Whether a page is judged at all, and what it has done.

use super::history::{Break, History};
use super::page::served_cells;
use super::scope::Scope;
use super::sites::Site;
use crate::model::Answer;
use crate::store::tally::Page;

#[derive(Debug, Clone, Copy)]
#[expect(clippy::large_enum_variant, reason = "nearly all are pages, and none is kept")]
pub enum Standing {
    /// Its 404s are no news: it is ignored, or a part of the back end that was live.
    Excused,
    /// A static file, where those are not judged as pages.
    File,
    Page(History, Option<Break>),
}

impl Standing {
    pub fn of(page: &Page, site: &Site, scope: &Scope) -> Standing {
        if let Some(standing) =
            Standing::by_name(page.key, page.forms.iter().map(|it| it.url), scope)
        {
            return standing;
        }
        let served = served_cells(page, site, scope);
        let served = served.iter().copied().flatten();
        let history = History::of(served.clone());
        let is_back_end = || scope.options.known.is_back_end(page.key) || is_of_an_api(page, scope);
        match history.span(Answer::Live).is_some() && is_back_end() {
            true => Standing::Excused,
            false => Standing::Page(history, history.last_break(served)),
        }
    }

    /// Of a page whose key and URLs decide it.
    pub fn by_name<'a>(
        key: &str,
        mut urls: impl Iterator<Item = &'a str> + Clone,
        scope: &Scope,
    ) -> Option<Standing> {
        let options = scope.options;
        // A certificate's challenge is meant to go after a minute.
        if options.ignores_urls(key, urls.clone())
            || key.starts_with("/.well-known/acme-challenge/")
        {
            return Some(Standing::Excused);
        }
        (!options.assets && options.rules.is_static_target(urls.next()?)).then_some(Standing::File)
    }
}

/// An API answers programs, which ask for deleted records and retry errors all the time. Its URL is
/// a page only if a search crawler takes it for one.
pub fn is_of_an_api(page: &Page, scope: &Scope) -> bool {
    is_api_path(page.key) && scope.sites.search_hits(page.cells()) == 0
}

/// Its documentation is for people.
pub fn is_api_path(key: &str) -> bool {
    key.strip_prefix("/api/").is_some_and(|rest| !rest.starts_with("doc"))
}
