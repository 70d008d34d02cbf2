//! The one gate that a redirect or a `Disallow` line passes before it is written as active.
//!
//! It passes only what the log or the site shows to be safe. Each check is a reason to hold back, and the
//! first that applies is given.

use crate::judge::proof::enough::{MIN_ALIKE, MIN_WITNESSES};
use crate::judge::proof::known::is_page_id;
use crate::judge::symptoms::{
    Confidence, DeadPage, Form, Guess, Item, Notice, NoticeKind, Said, Successor, Twin, TwinKind,
    Variant, Verdict,
};
use crate::lists::rule_matches;
use crate::redirects::rules::Hold;

/// The host to keep has this many times the hits of the other.
const HOST_LEAD: u64 = 2;

impl Hold {
    /// `clients` are those of the page, or of the whole section that it moved with.
    pub fn of_page(page: &DeadPage, new: &Successor, clients: u64, said: Said) -> Option<Hold> {
        checked(
            said,
            [
                (new.confidence != Confidence::High, Hold::Unsure),
                (page.is_retired, Hold::Retired),
                (page.takes_posts, Hold::TakesPosts),
                (page.is_live_with_query, Hold::LiveWithQuery),
                (have_other_ids(&page.path, &new.path), Hold::OtherId),
                (clients < MIN_WITNESSES, Hold::FewClients),
                (new.clients < MIN_WITNESSES, Hold::TargetLittleUsed),
            ],
        )
    }

    pub fn of_form(variant: &Variant, form: &Form, said: Said) -> Option<Hold> {
        let kept = &variant.forms[0].demand;
        checked(
            said,
            [
                (form.takes_posts, Hold::TakesPosts),
                (form.has_other_size, Hold::OtherSize),
                (form.is_listed_apart, Hold::LinkedApart),
                (form.demand.witnesses.count() < MIN_WITNESSES, Hold::FewClients),
                // The page may have gone with it, and nobody has asked for it since.
                (
                    form.verdict == Verdict::Dead && kept.last < form.demand.first,
                    Hold::TargetLittleUsed,
                ),
                // Crawlers fetch whatever answers, so they do not show that it is a page.
                (
                    kept.witnesses.count() < MIN_WITNESSES || kept.browsers.count() == 0,
                    Hold::TargetLittleUsed,
                ),
            ],
        )
    }

    /// `active` is how many of its pages' own rules have passed.
    pub fn of_pattern(active: usize) -> Option<Hold> {
        first([(active < MIN_ALIKE, Hold::FewPages)])
    }

    /// The two numbers are the clients of the host to give up, and of the host to keep.
    pub fn of_host([from, to]: [u64; 2], is_redirected_back: bool) -> Option<Hold> {
        first([(is_redirected_back, Hold::Loop), (to < HOST_LEAD * from, Hold::CloseCall)])
    }

    /// For a row of a map, whose new page a list vouches for.
    pub fn of_listed(old: &str, new: &Guess, takes_posts: bool) -> Option<Hold> {
        first([
            (new.confidence != Confidence::High, Hold::Unsure),
            (takes_posts, Hold::TakesPosts),
            (have_other_ids(old, &new.path), Hold::OtherId),
        ])
    }

    pub fn of_twin(twin: &Twin, said: Said) -> Option<Hold> {
        // A default language or a second folder may be there on purpose, with its own canonical tag.
        let is_plain = matches!(twin.kind, TwinKind::Ending | TwinKind::Stub)
            || twin.url.starts_with("/index.php/");
        checked(
            said,
            [
                (twin.takes_posts, Hold::TakesPosts),
                (!is_plain || twin.alike < MIN_ALIKE, Hold::OnlySizes),
                (twin.demand.witnesses.count() < MIN_WITNESSES, Hold::FewClients),
                (twin.keep_clients < MIN_WITNESSES, Hold::TargetLittleUsed),
            ],
        )
    }

    /// For an item of crawl waste, whose `url` is a pattern. `None` too for any other item.
    pub fn of_trap(kind: NoticeKind, item: &Item) -> Option<Hold> {
        let (trap, pattern) = (item.trap.as_ref()?, &*item.url);
        // A stranger wrote the path, and a line of robots.txt has no escapes.
        let is_plain =
            pattern.bytes().all(|byte| byte.is_ascii_graphic() && !b"#$".contains(&byte))
                && !trap.example.replace("=*", "").contains('*')
                && rule_matches(pattern, &trap.example);
        first([
            (trap.is_disallowed, Hold::AlreadyDisallowed),
            (
                matches!(kind, NoticeKind::SessionParameters | NoticeKind::FrameworkFetches),
                Hold::Needed,
            ),
            (!is_plain, Hold::OddCharacters),
            (trap.listed.is_some(), Hold::BlocksSitemap),
            (trap.other.is_some(), Hold::BlocksLivePage),
            (trap.landings > 0, Hold::BlocksLandings),
            (trap.may_be_content, Hold::MayBeContent),
            (item.demand.witnesses.count() < MIN_WITNESSES, Hold::FewClients),
        ])
    }
}

/// The patterns of a notice that pass.
pub fn disallow(notice: &Notice) -> impl Iterator<Item = &str> {
    let passes = |item: &&Item| item.trap.is_some() && Hold::of_trap(notice.kind, item).is_none();
    notice.items.iter().filter(passes).map(|item| &*item.url)
}

fn first(holds: impl IntoIterator<Item = (bool, Hold)>) -> Option<Hold> {
    holds.into_iter().find_map(|(applies, hold)| applies.then_some(hold))
}

/// The logs' reasons, after what the site has said.
fn checked(said: Said, holds: impl IntoIterator<Item = (bool, Hold)>) -> Option<Hold> {
    match said {
        Said::Objects(hold) => Some(hold),
        Said::Fixed | Said::Installed => Some(Hold::AlreadyFixed),
        Said::Confirms => first(holds.into_iter().filter(|(_, it)| !it.is_for_lack_of_evidence())),
        Said::StillSo | Said::Nothing => first(holds),
    }
}

/// `/ad/90360/table` is not `/ad/90977/table`.
fn have_other_ids(old: &str, new: &str) -> bool {
    fn ids(url: &str) -> impl Iterator<Item = &str> + Clone {
        url.split(['/', '-', '_', '.', '?', '&', '=']).filter(|word| is_page_id(word))
    }
    let has_both = ids(old).next().is_some() && ids(new).next().is_some();
    has_both && !ids(old).any(|id| ids(new).any(|other| other == id))
}
