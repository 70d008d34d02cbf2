//! One page, as a few of its requests. However many come, it stays small.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::browsers::Browsers;
use crate::judge::proof::builds::{code_stem, may_be_renamed};
use crate::judge::proof::enough::{HANDFUL, MANY};
use crate::lists::crawlers::Crawler;
use crate::model::{Answer, DAY, HOUR, Seconds};
use crate::store::tally::{Client, Marks, Origin, Row};

/// Of each kind of answer, a form keeps the latest request of this many clients.
const KEPT_LIVE: usize = 3;
const KEPT_OTHER: usize = 20;
/// Requests for more forms count for the last of these.
const MAX_FORMS: usize = 8;
/// A browser that is redirected from one URL this often in a row is going round.
const MIN_ROUNDS: u32 = 4;
/// A page whose 404s were told and over so often, with no day between them, comes and goes.
const MAX_RELAPSES: u8 = 3;

/// A style or a script is new for this long after it was first served.
const NEW_FOR: Seconds = HOUR;
/// A success between two 404s this close together is a stray one, as from another virtual host.
const STRAY_WITHIN: Seconds = 30;
/// Files that were first served this close together came with one release.
const SAME_RELEASE: Seconds = 30;
/// Cached pages ask for a renamed file for about this long. If its 404s then go on at this share
/// of its usual rate, it is still needed. That takes a moment to show.
const STALE_FOR: Seconds = 2 * 60;
const NEEDED_SHARE: f64 = 0.25;
const CALM_AFTER_STALE: Seconds = 30;

/// A request, with its texts.
#[derive(Debug, Clone)]
pub struct Request {
    pub row: Row,
    pub referrer: Option<Arc<str>>,
    pub location: Option<Arc<str>>,
}

#[derive(Debug)]
pub struct Form {
    pub origin: Arc<Origin>,
    pub url: Box<str>,
    /// In the order in which they came, each with whether it began a run of its answer.
    pub requests: Vec<(Request, bool)>,
}

/// The failures since a page last worked.
#[derive(Debug, Clone, Copy)]
pub struct Failure {
    pub trouble: Trouble,
    pub status: u16,
    pub first: Seconds,
    pub last: Seconds,
    pub browsers: Browsers,
    /// When the page was first seen to be fine after that.
    pub mended: Option<Seconds>,
}

#[derive(Debug, Default)]
pub struct WatchedPage {
    pub site: Box<str>,
    pub key: Box<str>,
    pub is_file: bool,
    pub forms: Vec<Form>,
    pub last_seen: Seconds,
    first_live: Option<Seconds>,
    pub last_live: Option<Seconds>,
    served: u64,
    successor: Succession,
    /// When it last redirected for good, or answered 410.
    last_retired: Option<Seconds>,
    /// More than one client has got it.
    pub has_worked: bool,
    pub has_many_addresses: bool,
    first_client: Option<Client>,
    /// The latest, even if it is over.
    pub failure: Option<Failure>,
    rounds: Rounds,
    relapses: u8,
}

/// Whether a release has renamed a style or a script.
#[derive(Debug, Default)]
enum Succession {
    #[default]
    None,
    Replaced {
        stale_until: Seconds,
        late_hits: u64,
    },
    /// It seemed so, but pages go on loading the old name.
    StillNeeded,
}

/// The latest redirects that one client got in a row.
#[derive(Debug, Default)]
struct Rounds {
    client: Client,
    time: Seconds,
    count: u32,
    /// The visitors who were sent on since a browser last went round.
    sent_on: u64,
}

impl Rounds {
    /// Returns whether this client is going round.
    fn add(&mut self, row: &Row) -> bool {
        let is_again = self.client == row.client && (row.time() - self.time).abs() <= 1;
        self.sent_on += u64::from(self.client != row.client && row.crawler == Crawler::NONE);
        (self.client, self.time) = (row.client, row.time());
        self.count = if is_again { self.count + 1 } else { 1 };
        if self.count >= MIN_ROUNDS {
            self.sent_on = 0;
        }
        self.count >= MIN_ROUNDS
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Change {
    None,
    Fails,
    Mends,
}

/// Requests of one kind can stand for each other.
fn kind(row: &Row) -> (bool, Answer, bool) {
    (row.marks.has(Marks::NEXT), row.answer(), row.status == 410 || row.status >= 500)
}

impl WatchedPage {
    pub fn new(site: &str, key: &str, is_file: bool) -> WatchedPage {
        WatchedPage { site: site.into(), key: key.into(), is_file, ..WatchedPage::default() }
    }

    pub fn add(&mut self, origin: &Arc<Origin>, url: &str, request: Request) -> Change {
        let (row, was_failing) = (request.row, self.is_failing());
        // Nothing orders a success and an error within one second.
        if row.status >= 500 && self.last_live >= Some(row.time()) {
            return Change::None;
        }
        let trouble = self.trouble(&row);
        self.note(&row, trouble);
        let known = self.forms.iter().position(|it| *it.url == *url && it.origin == *origin);
        if known.is_none() && self.forms.len() < MAX_FORMS {
            self.forms.reserve_exact(1);
            self.forms.push(Form { origin: origin.clone(), url: url.into(), requests: Vec::new() });
        }
        let at = known.unwrap_or(self.forms.len() - 1);
        self.forms[at].add(request, self.last_live);
        match (trouble, was_failing && !self.is_failing()) {
            (Some(_), _) => Change::Fails,
            (None, true) => Change::Mends,
            (None, false) => Change::None,
        }
    }

    fn trouble(&mut self, row: &Row) -> Option<Trouble> {
        match row.status {
            _ if row.marks.has(Marks::NEXT) => None,
            404 if self.is_file => (!self.is_stale(row.time())).then_some(Trouble::MissingFiles),
            _ if self.is_file => None,
            404 => Some(Trouble::NotFound),
            500.. => Some(Trouble::ServerError),
            _ if row.answer().is_redirect() => {
                self.rounds.add(row).then_some(Trouble::RedirectLoop)
            }
            _ => None,
        }
    }

    fn note(&mut self, row: &Row, trouble: Option<Trouble>) {
        let time = row.time();
        self.last_seen = self.last_seen.max(time);
        if row.marks.has(Marks::NEXT) {
            return;
        } else if row.answer() == Answer::Live {
            // A 304 confirms whatever the client has kept, which may be an error page.
            if row.status != 304 {
                let first = *self.first_client.get_or_insert(row.client);
                self.has_many_addresses |= first.address() != row.client.address();
                // Behind a proxy, only their browsers tell clients apart.
                let is_proxied = first != row.client && self.served >= MANY;
                self.has_worked |= self.has_many_addresses
                    || is_proxied
                    || row.client == Client::NONE && self.served > 0;
            }
            (self.first_live, self.successor) = (self.first_live.or(Some(time)), Succession::None);
            self.served += 1;
            (self.last_live, self.rounds.count) = (self.last_live.max(Some(time)), 0);
        } else if row.answer() == Answer::Moved || row.status == 410 {
            self.last_retired = self.last_retired.max(Some(time));
        }
        if let Some(trouble) = trouble {
            if row.status != 404 || self.failure.is_some_and(|it| time - it.last > DAY) {
                self.relapses = 0;
            }
            // Neither a redirect to the same 404 nor a stray success has ended the failure.
            let is_stray = |it: &Failure| row.status == 404 && time - it.last <= STRAY_WITHIN;
            let goes_on = |it: &Failure| {
                it.trouble == trouble && (self.last_live <= Some(it.last) || is_stray(it))
            };
            let browsers = match row.crawler {
                Crawler::NONE => Browsers::of(row.client),
                _ => Browsers::default(),
            };
            let (status, first, last) = (row.status, time, time);
            let new = Failure { trouble, status, first, last, browsers, mended: None };
            self.failure = Some(self.failure.filter(goes_on).map_or(new, |old| Failure {
                first: old.first,
                last: old.last.max(time),
                browsers: old.browsers.and(browsers),
                ..new
            }));
        }
        let fine_at = self.fine_at();
        self.failure.iter_mut().for_each(|it| it.mended = it.mended.or(fine_at));
    }

    /// When it was last seen to be fine, if that is after its failure.
    pub fn fine_at(&self) -> Option<Seconds> {
        let failure = self.failure?;
        let mended = match failure.trouble {
            Trouble::RedirectLoop => (self.rounds.sent_on >= HANDFUL).then_some(self.rounds.time),
            Trouble::NotFound | Trouble::MissingFiles => self.last_retired,
            _ => None,
        };
        self.last_live.max(mended).filter(|&time| time > failure.last)
    }

    /// Its 404s are over. They must not make the next ones look like a habit.
    pub fn start_afresh(&mut self) {
        if self.failure.is_some_and(|it| self.last_live > Some(it.last)) {
            self.relapses = self.relapses.saturating_add(1);
            let is_past = |it: &(Request, bool)| it.0.row.answer() == Answer::Gone;
            self.forms.iter_mut().for_each(|form| form.requests.retain(|it| !is_past(it)));
        }
    }

    /// Whether it is a style or a script that was first served a short while ago.
    pub fn is_new_code(&self, now: Seconds) -> bool {
        self.first_live.is_some_and(|first| now - first < NEW_FOR)
            && self.is_file
            && code_stem(&self.key).is_some()
    }

    /// `app.3fa85f64.js` may give way to a later `app.*.js`, and `DhKqPwzA.js` to any later script.
    pub fn may_give_way_to(&self, new: &WatchedPage) -> bool {
        let is_later =
            self.first_live.is_some_and(|first| new.first_live > Some(first + SAME_RELEASE));
        matches!(self.successor, Succession::None)
            && is_later
            && may_be_renamed(&self.key, &new.key)
    }

    pub fn give_way(&mut self, time: Seconds) {
        self.successor = Succession::Replaced { stale_until: time + STALE_FOR, late_hits: 0 };
        self.last_retired = Some(time + STALE_FOR + CALM_AFTER_STALE);
        self.failure.iter_mut().for_each(|it| it.mended = self.last_retired);
    }

    /// Whether a 404 of this file comes from a page that was cached before a release.
    fn is_stale(&mut self, time: Seconds) -> bool {
        let Succession::Replaced { stale_until, late_hits } = &mut self.successor else {
            return false;
        };
        *late_hits += u64::from(time > *stale_until);
        let lifetime =
            self.last_live.zip(self.first_live).map_or(1, |(last, first)| last - first + 1);
        let usual_hits = self.served as f64 * (time - *stale_until) as f64 / lifetime as f64;
        let is_needed = *late_hits >= MANY && *late_hits as f64 >= NEEDED_SHARE * usual_hits;
        if is_needed {
            (self.successor, self.last_retired) = (Succession::StillNeeded, None);
        }
        !is_needed
    }

    pub fn comes_and_goes(&self) -> bool {
        self.relapses >= MAX_RELAPSES
    }

    pub fn is_failing(&self) -> bool {
        self.failure.is_some_and(|it| it.mended.is_none())
    }

    /// Those who may be people, and have met its failure. Each nameless request counts.
    pub fn clients(&self) -> impl Iterator<Item = (Client, u64)> {
        let met = self.forms.iter().flat_map(|form| self.failed(form));
        met.filter(|row| row.crawler == Crawler::NONE).map(|row| (row.client.address(), row.hits()))
    }

    /// The shortest form that has met its failure.
    pub fn failed_url(&self) -> Option<&str> {
        let forms = self.forms.iter().filter(|form| self.failed(form).next().is_some());
        forms.map(|form| &*form.url).min_by_key(|url| (url.len(), *url))
    }

    fn failed<'a>(&self, form: &'a Form) -> impl Iterator<Item = &'a Row> {
        let (rows, failure) = (form.requests.iter().map(|it| &it.0.row), self.failure);
        rows.filter(move |row| {
            failure.is_some_and(|it| row.time() >= it.first) && row.answer() != Answer::Live
        })
    }

    pub fn is_linked(&self) -> bool {
        let mut requests = self.forms.iter().flat_map(|form| &form.requests);
        requests.any(|(request, _)| request.row.marks.has(Marks::LINKED))
    }
}

impl Form {
    fn add(&mut self, mut request: Request, last_live: Option<Seconds>) {
        let (own, client) = (kind(&request.row), request.row.client.address());
        let is_live = own.1 == Answer::Live;
        if is_live {
            // Only the errors since the last success are judged.
            self.requests.retain(|(it, _)| it.row.status < 500);
        }
        let is_alike = |it: &(Request, bool)| kind(&it.0.row) == own;
        let latest = self.requests.iter().rfind(|it| is_alike(it)).map(|it| it.0.row.time());
        let begins_run = latest.is_none() || !is_live && latest <= last_live;
        if begins_run {
            let alike = self.requests.iter_mut().filter(|it| is_alike(it));
            alike.skip(1).for_each(|(_, begins_run)| *begins_run = false);
        }
        let alike = (0..self.requests.len()).filter(|&at| is_alike(&self.requests[at]));
        let mut spare = alike.clone().filter(|&at| !self.requests[at].1);
        let is_full = spare.clone().count() >= if is_live { KEPT_LIVE } else { KEPT_OTHER };
        let repeated = spare.clone().find(|&at| self.requests[at].0.row.client.address() == client);
        if let Some(at) = repeated.or(spare.next().filter(|_| is_full)) {
            // The one before it takes over its hits, unless they are part of one client's burst.
            let before = alike.take_while(|&other| other < at).last().unwrap_or(at);
            let old = self.requests[at].0.row;
            let is_burst = repeated.is_some() && request.row.time() - old.time() <= 1;
            let heir = if is_burst { &mut request } else { &mut self.requests[before].0 };
            heir.row.weight = heir.row.weight.saturating_add(old.weight);
            self.requests.remove(at);
        }
        self.requests.reserve_exact(1);
        self.requests.push((request, begins_run));
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Trouble {
    NotFound,
    ServerError,
    RedirectLoop,
    MissingFiles,
    /// These three are of a whole site, and of no page: see `lockout.rs`.
    LockedOut,
    SentHome,
    CrawlerRefused,
    Silence,
}
