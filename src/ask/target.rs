//! Whether a URL is fit to send visitors to.

use url::Url;

use super::manners::Author;
use super::server::Unreached;
use super::site::{Hop, Site, Visit, target_of};
use crate::model::Answer;
use crate::rules::Hold;

/// What is at the end of a visit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Target {
    Page,
    /// It answers 200, as an error page or like any URL beside it.
    Soft404,
    /// Only scripts could tell it from a made-up URL.
    Shell,
    Dead(u16),
    Loop,
    OtherSite,
}

impl Site<'_> {
    pub fn end_of(&self, visit: &Visit) -> Result<Target, Unreached> {
        let end = visit.end();
        let content = &end.reply.content;
        Ok(match end.answer() {
            _ if visit.loops => Target::Loop,
            _ if visit.leaves_to.is_some() => Target::OtherSite,
            Answer::Live if content.says_not_found() => Target::Soft404,
            Answer::Live if end.target == "/" => Target::Page,
            Answer::Live => {
                let other = self.made_up_beside(&end.target);
                let other = other.inspect_err(|cause| self.missed(&end.target, cause))?;
                let (urls, theirs) = ([&*end.target, &other.hops[0].target], other.end());
                // A page that made-up URLs are sent to is there, if it is nobody's successor.
                let is_same = theirs.answer() == Answer::Live
                    && theirs.target != end.target
                    && content.is_like(&theirs.reply.content, &urls);
                match (is_same, content.is_shell()) {
                    (false, _) => Target::Page,
                    (true, false) => Target::Soft404,
                    (true, true) => Target::Shell,
                }
            }
            _ => Target::Dead(end.reply.status),
        })
    }

    /// Whether a redirect ends where that of any made-up URL does.
    pub fn ends_like_any(&self, visit: &Visit) -> bool {
        let other = (visit.hops.len() > 1).then(|| self.made_up_beside(&visit.hops[0].target));
        matches!(other, Some(Ok(other)) if other.end().target == visit.end().target)
    }

    pub fn canonical_of(&self, hop: &Hop) -> Option<Url> {
        self.resolve(&hop.target, hop.reply.content.canonical()?)
    }

    /// The other path that a page names as its canonical. A staging site names the real host.
    pub fn other_canonical(&self, hop: &Hop) -> Option<String> {
        let canonical = target_of(&self.canonical_of(hop)?);
        (self.spelling(&canonical) != self.spelling(&hop.target)).then_some(canonical)
    }

    /// A staging site rightly keeps all its pages out of the index.
    pub fn is_noindex(&self, hop: &Hop) -> bool {
        hop.reply.content.is_noindex && !self.hides_home()
    }

    pub fn hides_home(&self) -> bool {
        self.home().is_some_and(|home| home.end().reply.content.is_noindex)
    }

    /// The visit to a rule's target, or why the rule must not be active.
    pub fn try_target(&self, to: &str, author: Author) -> Result<Result<Visit, Hold>, Unreached> {
        let visit = self.visit(to, author)?;
        Ok(match self.end_of(&visit)? {
            Target::Dead(_) | Target::Loop => Err(Hold::TargetDead),
            Target::Soft404 | Target::Shell => Err(Hold::TargetIsNoPage),
            _ if self.ends_like_any(&visit) => Err(Hold::TargetIsNoPage),
            Target::OtherSite => Err(Hold::TargetRedirects),
            Target::Page => Ok(visit),
        })
    }
}
