//! The pages that were asked for lately, and a tally made of them.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashMap};

use super::arrivals::Arrival;
use super::page::{Change, WatchedPage};
use crate::error::Result;
use crate::judge::proof::Options;
use crate::memory::Use;
use crate::model::{DAY, HOUR, Seconds};
use crate::store::tally::{Row, Subject, Tally, TextId, Visits, Writer};

/// A page that nobody has asked for in this long is forgotten, and so is an incident.
pub const MEMORY_SPAN: Seconds = 28 * DAY;
/// A URL that one client got, or that never worked, is soon forgotten.
const SPAN_OF_ONE_CLIENT: Seconds = 7 * DAY;
const SPAN_OF_A_GUESS: Seconds = 2 * HOUR;

/// A hash of a page's site and key.
pub type Id = u64;

#[derive(Default)]
pub struct Recent {
    /// Seeded, because strangers choose the paths.
    hasher: DefaultHashBuilder,
    pages: HashMap<Id, WatchedPage>,
    /// Those of today, and of the day before.
    visits: Visits,
    pruned_at: Seconds,
}

fn expiry(page: &WatchedPage) -> Seconds {
    let span = match page.last_live {
        _ if page.has_worked => MEMORY_SPAN,
        // Otherwise a file that has always been missing would seem to be news.
        None if page.is_file && page.is_linked() => MEMORY_SPAN,
        Some(_) => SPAN_OF_ONE_CLIENT,
        None => SPAN_OF_A_GUESS,
    };
    page.last_seen + span
}

impl Recent {
    pub fn id(&self, site: &str, key: &str) -> Id {
        self.hasher.hash_one((site, key))
    }

    pub fn get(&self, id: Id) -> Option<&WatchedPage> {
        self.pages.get(&id)
    }

    pub fn find(&self, site: &str, key: &str) -> Option<&WatchedPage> {
        self.get(self.id(site, key))
    }

    pub fn add(
        &mut self,
        Arrival { site, name, origin, request }: Arrival,
    ) -> (Id, &WatchedPage, Change) {
        let (id, is_file) = (self.id(site, name.key()), name.head.id.is_file());
        let new = || WatchedPage::new(site, name.key(), is_file);
        let page = self.pages.entry(id).or_insert_with(new);
        if expiry(page) < request.row.time() {
            *page = new();
        }
        let change = page.add(&origin, name.url(), request);
        (id, page, change)
    }

    pub fn start_afresh(&mut self, site: &str, key: &str) {
        self.pages.entry(self.id(site, key)).and_modify(WatchedPage::start_afresh);
    }

    /// Notes that the file `new` has taken the place of `old`, and returns whether it has.
    pub fn replace(&mut self, old: Id, new: Id, time: Seconds) -> bool {
        let is_heir =
            self.get(old).zip(self.get(new)).is_some_and(|(old, new)| old.may_give_way_to(new));
        is_heir.then(|| self.pages.entry(old).and_modify(|page| page.give_way(time))).is_some()
    }

    pub fn add_visits(&mut self, tally: &Tally) {
        self.visits.merge(tally.totals.visits.clone());
    }

    /// Forgets what is old.
    pub fn prune(&mut self, now: Seconds) {
        if now / HOUR > self.pruned_at / HOUR {
            self.pages.retain(|_, page| expiry(page) >= now);
            self.visits.keep_from(now - DAY);
            self.pruned_at = now;
        }
    }

    /// Past the limit, it forgets what would be forgotten soonest.
    pub fn make_room(&mut self, options: &Options) {
        let most = options.memory.room(Use::WatchedPages);
        if self.pages.len() > most {
            let mut ranks = Vec::from_iter(self.pages.iter().map(|(&id, it)| (expiry(it), id)));
            let last = *ranks.select_nth_unstable(self.pages.len() - most * 3 / 4).1;
            self.pages.retain(|&id, page| (expiry(page), id) >= last);
        }
    }

    /// Of one site, as it stands at `now`.
    pub fn tally(&self, site: &str, now: Seconds, options: &Options) -> Result<Tally> {
        let mut tally = Tally::new(options.rules, options.memory, 1);
        let mut writer = Writer::new(&tally);
        let pages = self.pages.values().filter(|page| *page.site == *site && expiry(page) >= now);
        for form in pages.flat_map(|page| &page.forms) {
            let origin = writer.origin_id(&form.origin);
            let id = writer.form(origin, Subject::Form, form.url.as_bytes())?;
            for (request, _) in &form.requests {
                let mut text = |it: Option<&str>| it.map_or(Ok(TextId::NONE), |it| writer.text(it));
                let mut row =
                    Row { form: id, referrer: text(request.referrer.as_deref())?, ..request.row };
                if row.answer().is_redirect() {
                    row.reply = text(request.location.as_deref())?.0;
                }
                let host = writer.host(request.referrer.as_deref().unwrap_or_default().as_bytes());
                writer.push(origin, row, host)?;
            }
        }
        let share = writer.finish()?;
        tally.add(share);
        tally.totals.visits.merge(self.visits.clone());
        Ok(tally)
    }
}
