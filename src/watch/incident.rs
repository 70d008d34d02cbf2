//! One cause, from its alert until it is over.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::page::{Trouble, WatchedPage};
use super::recent::Recent;
use crate::judge::proof::enough::{MANY, MIN_ALIKE};
use crate::judge::symptoms::id;
use crate::model::{HOUR, Seconds, name_of};

/// What failed for the first time longer ago is a matter for the report.
pub const FRESH: Seconds = 2 * HOUR;
/// Pages that work again must stay so for this long.
pub const CALM: Seconds = 15;
/// If many have been seen to work again, or only a few, the others may not fail for this long.
const SHORT_CALM: Seconds = 2 * 60;
const LONG_CALM: Seconds = HOUR / 2;
/// An incident keeps track of no more pages.
const MAX_PAGES: usize = 10_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Event {
    Began,
    Over,
}

/// It is stored until it has been delivered, so its fields may only be added to.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Alert {
    /// The same in both alerts of one incident.
    pub id: String,
    pub event: Event,
    pub trouble: Trouble,
    /// Empty if the logs do not name it.
    pub site: String,
    /// Empty unless it is about one.
    #[serde(default)]
    pub crawler: String,
    pub since: Seconds,
    /// When it was noticed, or when it was over.
    pub time: Seconds,
    /// The commonest.
    pub status: Option<u16>,
    pub pages: usize,
    pub visitors: u64,
    /// How many of the pages were seen to be fine again.
    pub mended: usize,
    /// The first few, each with its likely successor.
    pub urls: Vec<(String, Option<String>)>,
}

impl Alert {
    pub fn new(trouble: Trouble, site: &str, since: Seconds, time: Seconds) -> Alert {
        Alert {
            id: id(&name_of(trouble), site, &since.to_string()),
            event: Event::Began,
            trouble,
            site: site.to_owned(),
            crawler: String::new(),
            since,
            time,
            status: None,
            pages: 0,
            visitors: 0,
            mended: 0,
            urls: Vec::new(),
        }
    }
}

/// It is stored too.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Incident {
    pub alert: Alert,
    pub keys: BTreeSet<String>,
}

/// What has been told, and is stored so that a new start repeats nothing.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Incidents {
    pub open: Vec<Incident>,
    cleared: Vec<Cleared>,
    /// The time of the last request that was judged.
    pub judged_until: Option<Seconds>,
}

/// Failures up to this time are over.
#[derive(Debug, Clone, Serialize, Deserialize)]
struct Cleared {
    site: String,
    trouble: Trouble,
    until: Seconds,
}

/// How some pages stand that have failed.
pub struct Recovery {
    pub pages: usize,
    pub last_failure: Seconds,
    pub mended: usize,
    /// Those that were seen to be fine after the last failure of any, and since when one is.
    pub mended_since: usize,
    pub first_mended: Option<Seconds>,
    /// Some page has gone on failing after others were mended.
    has_leftover: bool,
}

impl Recovery {
    pub fn of<'a>(pages: impl Iterator<Item = &'a WatchedPage> + Clone) -> Recovery {
        let failures = pages.clone().filter_map(|page| page.failure);
        let last_failure = failures.clone().map(|it| it.last).max().unwrap_or_default();
        let mended = failures.clone().filter_map(|it| it.mended);
        let since = pages.clone().filter(|page| page.fine_at() > Some(last_failure));
        let first_mended = since.clone().filter_map(|page| page.failure?.mended).min();
        let last_open = failures.filter(|it| it.mended.is_none()).map(|it| it.last).max();
        Recovery {
            pages: pages.count(),
            last_failure,
            mended: mended.clone().count(),
            mended_since: since.count(),
            first_mended: first_mended.map(|time| time.max(last_failure)),
            has_leftover: mended.min().is_some_and(|first| last_open > Some(first)),
        }
    }

    /// When it counts as over, if nothing fails until then. Nobody may ask for most pages again.
    pub fn over_at(&self) -> Option<Seconds> {
        let are_many = self.mended_since >= self.pages.div_ceil(2).min(MANY as usize);
        let first = self.first_mended?;
        if self.mended == self.pages {
            Some(first + CALM)
        } else if are_many && !self.has_leftover {
            Some(first + SHORT_CALM)
        } else {
            (self.mended_since >= MIN_ALIKE).then_some(first + LONG_CALM)
        }
    }
}

impl Incident {
    fn may_have(&self, page: &WatchedPage) -> bool {
        *page.site == self.alert.site
            && page.failure.is_some_and(|it| it.trouble == self.alert.trouble)
    }

    pub fn recovery(&self, recent: &Recent) -> Recovery {
        Recovery::of(self.keys.iter().filter_map(|key| recent.find(&self.alert.site, key)))
    }

    pub fn end(self, time: Seconds, mended: usize) -> Alert {
        Alert { event: Event::Over, time, pages: self.keys.len(), mended, ..self.alert }
    }
}

impl Incidents {
    /// Whether the page's failure belongs to an open one. A page that has not worked since an
    /// alert joins the latest such, since it may have broken with the others.
    pub fn take(&mut self, page: &WatchedPage) -> bool {
        if self.open.iter().any(|it| it.may_have(page) && it.keys.contains(&*page.key)) {
            return true;
        }
        let was_fine = page.last_live.or(page.failure.map(|it| it.first - FRESH));
        let own =
            self.open.iter_mut().rfind(|it| it.may_have(page) && was_fine <= Some(it.alert.time));
        own.map(|it| it.keys.extend((it.keys.len() < MAX_PAGES).then(|| page.key.to_string())))
            .is_some()
    }

    pub fn cleared_until(&self, site: &str, trouble: Trouble) -> Option<Seconds> {
        let own = self.cleared.iter().filter(|it| it.site == site && it.trouble == trouble);
        own.map(|it| it.until).max()
    }

    pub fn clear(&mut self, site: &str, trouble: Trouble, until: Seconds) {
        self.cleared.retain(|it| until - it.until < 2 * FRESH);
        self.cleared.push(Cleared { site: site.to_owned(), trouble, until });
    }
}
