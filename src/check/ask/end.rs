//! Whether a URL is fit to send visitors to.

use url::Url;

use super::content::Likeness;
use super::manners::Author;
use super::server::Unreached;
use super::site::{Hop, LiveSite, Visit, target_of};
use crate::model::Answer;
use crate::redirects::rules::{GONE, Hold};
use crate::url::normalize::parts::{path_of, split_query};

/// What is at the end of a visit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum End {
    Page,
    /// It answers 200, as an error page or like any URL beside it.
    Soft404,
    /// It may be a page, but a made-up URL looks too much like it to tell.
    Unclear,
    Dead(u16),
    Loop,
    OtherSite,
}

/// What becomes of a visitor of an old URL.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    Served,
    Redirected,
    /// With 410.
    Retired,
    Forbidden,
    /// An error, a loop, or the home page in place of the one that was wanted.
    Lost,
}

impl LiveSite<'_> {
    /// `None` if the site does not say.
    pub fn fate(&self, target: &str, author: Author) -> Option<Fate> {
        let visit = self.visit(target, author).ok()?;
        Some(match self.end_of(&visit).ok()? {
            End::Dead(GONE) => Fate::Retired,
            End::Dead(status) if Answer::of(status) == Answer::Forbidden => Fate::Forbidden,
            End::Dead(_) | End::Soft404 | End::Loop => Fate::Lost,
            End::Page if self.ends_astray(&visit) && !self.ends_at_login(&visit) => Fate::Lost,
            End::Page if self.ignores_id(visit.end()) => Fate::Lost,
            End::Page if visit.hops.len() == 1 => Fate::Served,
            End::Page => Fate::Redirected,
            End::Unclear | End::OtherSite => return None,
        })
    }

    /// Whether a URL such as `/?p=12` gets the very page that its path gets with no query.
    fn ignores_id(&self, hop: &Hop) -> bool {
        let (path, query) = split_query(&hop.target);
        // `?page=1` may rightly be that page.
        let is_id = |pair: &str| {
            pair.split_once('=').is_some_and(|(_, value)| value.parse().is_ok_and(|id: u64| id > 1))
        };
        let content = &hop.reply.content;
        let is_same =
            |bare: Visit| content.likeness(&bare.end().reply.content, &[]) == Likeness::Same;
        query.is_some_and(|query| query.split('&').any(is_id))
            && !content.is_shell()
            && self.follow(path).is_ok_and(is_same)
    }

    pub fn end_of(&self, visit: &Visit) -> Result<End, Unreached> {
        let end = visit.end();
        let content = &end.reply.content;
        Ok(match end.answer() {
            _ if visit.loops => End::Loop,
            _ if visit.leaves_to.is_some() => End::OtherSite,
            Answer::Live if content.says_not_found() => End::Soft404,
            Answer::Live if self.is_home(&end.target) => End::Page,
            Answer::Live => {
                let other = self.made_up_beside(&end.target);
                self.beside(end, &other.inspect_err(|cause| self.missed(&end.target, cause))?)
            }
            _ => End::Dead(end.reply.status),
        })
    }

    fn beside(&self, page: &Hop, made_up: &Visit) -> End {
        let (own, theirs) = (&page.reply.content, &made_up.end().reply.content);
        // Where made-up URLs are redirected to this page, they look like it, and it is a page all the same.
        if made_up.end().answer() != Answer::Live || made_up.end().target == page.target {
            return End::Page;
        }
        let is_site_wide = |home: Visit| home.end().reply.content.title == own.title;
        let has_error_title = !own.title.is_empty()
            && own.title == theirs.title
            && !self.home().is_none_or(is_site_wide);
        match own.likeness(theirs, &[&page.target, &made_up.hops[0].target]) {
            // An error page may show other teasers each time.
            _ if has_error_title => End::Soft404,
            Likeness::Same if !own.is_shell() => End::Soft404,
            Likeness::Same | Likeness::Near => End::Unclear,
            Likeness::Different => End::Page,
        }
    }

    fn is_home(&self, target: &str) -> bool {
        self.options.rules.key(path_of(target)).0 == "/"
    }

    /// Whether a redirect ends at the home page or at a login, where nobody wanted to go.
    pub fn ends_astray(&self, visit: &Visit) -> bool {
        let [first, end] = [&visit.hops[0], visit.end()].map(|hop| &*hop.target);
        let is_front = |url| self.options.rules.key(url).0 == "/";
        is_front(end) && !is_front(first) || self.ends_at_login(visit)
    }

    pub fn ends_at_login(&self, visit: &Visit) -> bool {
        visit.hops.len() > 1
            && visit.end().reply.content.has_password_field
            && self.options.known.is_login(&visit.end().target)
    }

    /// Whether a redirect ends where that of any made-up URL does.
    pub fn ends_like_any(&self, visit: &Visit) -> bool {
        let other = (visit.hops.len() > 1).then(|| self.made_up_beside(&visit.hops[0].target));
        matches!(other, Some(Ok(other)) if other.end().target == visit.end().target)
    }

    pub fn canonical_of(&self, hop: &Hop) -> Option<Url> {
        let content = &hop.reply.content;
        self.resolve(&hop.target, &content.base)?.join(content.canonical()?).ok()
    }

    /// The other path that a page names as its canonical. A staging site names the real host.
    pub fn other_canonical(&self, hop: &Hop) -> Option<String> {
        let canonical = target_of(&self.canonical_of(hop)?);
        (self.options.rules.spelling(&canonical) != self.options.rules.spelling(&hop.target))
            .then_some(canonical)
    }

    /// A staging site rightly keeps all its pages out of the index.
    pub fn is_noindex(&self, hop: &Hop) -> bool {
        hop.reply.content.is_noindex && !self.hides_home()
    }

    pub fn hides_home(&self) -> bool {
        self.home().is_some_and(|home| home.end().reply.content.is_noindex)
    }

    /// Whether whoever asks gets a page of this site that is meant for them.
    pub fn works(&self, visit: &Visit) -> Result<bool, Unreached> {
        Ok(self.end_of(visit)? == End::Page
            && !self.ends_astray(visit)
            && !self.ends_like_any(visit))
    }

    /// The visit to a rule's target, or why the rule must not be active.
    pub fn try_target(&self, to: &str, author: Author) -> Result<Result<Visit, Hold>, Unreached> {
        let visit = self.visit(to, author)?;
        Ok(match self.end_of(&visit)? {
            End::Dead(_) | End::Loop => Err(Hold::TargetDead),
            End::Soft404 | End::Unclear => Err(Hold::TargetIsNoPage),
            _ if self.ends_like_any(&visit) => Err(Hold::TargetIsNoPage),
            End::OtherSite => Err(Hold::TargetRedirects),
            End::Page if self.ends_astray(&visit) => Err(Hold::TargetRedirects),
            End::Page => Ok(visit),
        })
    }
}
