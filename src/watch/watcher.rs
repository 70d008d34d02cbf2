//! Takes requests in the order of their times, and decides when to look at them.

use std::collections::BTreeMap;
use std::ops::Range;

use hashbrown::{HashMap, HashSet};

use super::arrivals::{Arrival, Texts};
use super::browsers::Browsers;
use super::incident::{Alert, CALM, FRESH, Incident, Incidents, Recovery};
use super::lockout::{self, Run, TROUBLES, Turn};
use super::page::{Change, Trouble, WatchedPage};
use super::pulse::Pulse;
use super::recent::{Id, MEMORY_SPAN, Recent};
use super::witnessed::{self, is_enough};
use crate::error::Result;
use crate::judge::proof::enough::{MANY, MIN_ALIKE};
use crate::judge::proof::sites::Sites;
use crate::judge::proof::{Options, Scope};
use crate::judge::symptoms;
use crate::lists::crawlers::Crawler;
use crate::model::{Answer, DAY, HOUR, Seconds};
use crate::store::tally::{Answers, Client, PARTITIONS, Tally};

/// Failures are looked at this often.
const STEP: Seconds = 5;
/// An alert waits until no new page has failed for `CALM`, but no longer than this.
const MAX_WAIT: Seconds = 40;
/// A proxy answers 502 to 504 while the site restarts, which takes less than this.
const RESTART: Seconds = 30;
/// So many requests are put in order at once. A longer backlog is learnt from, and not judged.
const MAX_BACKLOG: u64 = 4_000_000;
/// A log's clock may gain this much on the machine's at once, as when summer time begins.
const MAX_LEAP: Seconds = HOUR + HOUR / 4;

/// The pages of one site that have begun to fail in one way, and have had no alert.
#[derive(Default)]
struct Suspects {
    pages: HashSet<Id>,
    /// There are failures that have not been judged.
    is_new: bool,
    /// When they were first enough for an alert, and when the last page joined.
    ripe_since: Option<Seconds>,
    grew_at: Seconds,
}

#[derive(Default)]
pub struct Watcher {
    pub incidents: Incidents,
    recent: Recent,
    pulse: Pulse,
    suspects: BTreeMap<(String, Trouble), Suspects>,
    runs: HashMap<String, BTreeMap<(Trouble, Crawler), Run>>,
    /// When each site last served a page.
    last_success: HashMap<String, Seconds>,
    /// When there is something to look at.
    due: Option<Seconds>,
    /// How far the logs' clock was ahead of the machine's at the last read.
    lead: Option<Seconds>,
    alerts: Vec<Alert>,
}

impl Watcher {
    pub fn new(incidents: Incidents) -> Watcher {
        Watcher { due: incidents.judged_until, incidents, ..Watcher::default() }
    }

    /// Takes the history. Only what an earlier start has not judged, or else its end, may alert.
    pub fn learn(&mut self, tally: &Tally, now: Seconds, options: &Options) -> Result<()> {
        let Some(last) = last_time(tally, options) else { return Ok(()) };
        let (from, suspect_from) = match self.incidents.judged_until {
            // What an earlier start had seen too little of may be enough with what comes.
            Some(time) => (time.min(last) + 1, time.min(last) - FRESH),
            None => (last - FRESH, last - FRESH),
        };
        self.read_times(from..last + 1, suspect_from, tally, options)?;
        self.lead = Some(last - now);
        Ok(())
    }

    /// Takes new requests. Returns whether it has left some out, for being dated in the future.
    pub fn read(&mut self, tally: &Tally, now: Seconds, options: &Options) -> Result<bool> {
        let limit = self.lead.map_or(Seconds::MAX, |lead| now + lead.max(0) + MAX_LEAP);
        let Some(newest) = last_time(tally, options) else { return Ok(false) };
        let ends = tally.totals.hours.values().map(|hour| hour.last.min(newest));
        if let Some(last) = ends.filter(|&time| time <= limit).max() {
            self.read_times(0..last + 1, 0, tally, options)?;
            self.lead = Some(last - now);
        }
        Ok(newest > limit)
    }

    /// Judges the requests of `times`, and learns from those before.
    fn read_times(
        &mut self,
        times: Range<Seconds>,
        suspect_from: Seconds,
        tally: &Tally,
        options: &Options,
    ) -> Result<()> {
        let (from, last) = (times.start.max(start_of_backlog(tally)), times.end - 1);
        let (suspect_from, mut texts) = (suspect_from.max(from - FRESH), Texts::new(tally));
        self.pulse.add(tally, last);
        self.recent.add_visits(tally);
        let has_history = tally.totals.hours.values().any(|hour| hour.first < from);
        for partition in (0..PARTITIONS).filter(|_| has_history) {
            texts.each(partition..partition + 1, 0..from, |arrival| {
                match arrival.request.row.time() >= suspect_from {
                    true => self.add(arrival),
                    false => _ = self.recent.add(arrival),
                }
                Ok(())
            })?;
            self.recent.make_room(options);
        }
        self.due = self.due.map(|due| due.max(from));
        texts.each(0..PARTITIONS, from..last + 1, |arrival| {
            self.advance(arrival.request.row.time() - 1, options)?;
            self.add_to_runs(&arrival);
            self.add(arrival);
            self.recent.make_room(options);
            Ok(())
        })?;
        self.incidents.judged_until = Some(last);
        self.recent.prune(last);
        self.pulse.prune(last);
        self.last_success.retain(|_, time| last - *time < FRESH);
        self.runs.retain(|site, _| self.pulse.last(site).is_some());
        self.incidents.open.retain(|it| last - it.alert.time < MEMORY_SPAN);
        Ok(())
    }

    /// The alerts so far, when the logs have not grown for `idle` seconds.
    pub fn alerts(&mut self, idle: Seconds, options: &Options) -> Result<Vec<Alert>> {
        if let Some(last) = self.incidents.judged_until.filter(|_| self.lead.is_some()) {
            self.advance(last + idle, options)?;
            self.listen(last + idle);
        }
        Ok(std::mem::take(&mut self.alerts))
    }

    /// The same when no more requests will come.
    pub fn last_alerts(&mut self, options: &Options) -> Result<Vec<Alert>> {
        self.alerts(MAX_WAIT + STEP, options)
    }

    fn add_to_runs(&mut self, arrival: &Arrival) {
        let (site, time) = (arrival.site, arrival.request.row.time());
        let crawler = arrival.request.row.crawler.claimed();
        let page = self.recent.find(site, arrival.name.key());
        let has_worked = page.is_some_and(|page| page.has_worked);
        let is_proxied = page.is_some_and(|page| page.has_worked && !page.has_many_addresses);
        for trouble in TROUBLES {
            let Some(met) = lockout::met(trouble, arrival, has_worked) else { continue };
            let is_own = |it: &Incident| {
                (it.alert.trouble, &*it.alert.site, &*it.alert.crawler)
                    == (trouble, site, crawler.name())
            };
            let run = self.runs.entry_ref(site).or_default().entry((trouble, crawler)).or_default();
            let told = self.incidents.open.iter().position(is_own);
            match (run.add(trouble, met, arrival, is_proxied, told.is_some()), told) {
                (Some(Turn::Begins(alert)), _) => self.begin(alert, Vec::new()),
                (Some(Turn::Ends), Some(at)) => {
                    self.alerts.push(self.incidents.open.remove(at).end(time, 0))
                }
                _ => {}
            }
        }
    }

    /// A release renames its styles and scripts, and pages that were cached ask for the old names
    /// for a while. Those are no fault, once the file that takes their place is served.
    fn excuse_replaced(&mut self, new: Id, site: &str, time: Seconds) {
        let suspects = self
            .suspects
            .iter()
            .filter(|((own, trouble), _)| own == site && *trouble == Trouble::MissingFiles);
        let told = self
            .incidents
            .open
            .iter()
            .filter(|it| it.alert.site == site && it.alert.trouble == Trouble::MissingFiles);
        let told = told.flat_map(|it| &it.keys).map(|key| self.recent.id(site, key));
        for old in Vec::from_iter(suspects.flat_map(|(_, it)| it.pages.iter().copied()).chain(told))
        {
            if self.recent.replace(old, new, time) {
                self.look_by(time + STEP);
            }
        }
    }

    fn look_by(&mut self, time: Seconds) {
        self.due = Some(self.due.map_or(time, |due| due.min(time)));
    }

    fn add(&mut self, arrival: Arrival) {
        let (row, site) = (arrival.request.row, arrival.site);
        let time = row.time();
        if row.answer() == Answer::Live && !row.form.is_file() {
            let last = self.last_success.entry_ref(site).or_default();
            *last = time.max(*last);
        }
        let (id, page, change) = self.recent.add(arrival);
        if row.status == 200 && page.is_new_code(time) {
            self.excuse_replaced(id, site, time);
        }
        let Some(page) = self.recent.get(id) else { return };
        let Some(failure) = page.failure.filter(|_| change != Change::None) else { return };
        // A file may never have worked, if a release has just begun to load it.
        let has_history = self.pulse.first(site).is_some_and(|first| time - first > DAY);
        let is_new_file =
            || page.last_live.is_none() && page.is_file && has_history && page.is_linked();
        if !page.has_worked && !is_new_file() {
            return;
        }
        let is_told = self.incidents.take(page);
        let is_news = time - failure.first < FRESH && !page.comes_and_goes();
        if !is_told && change == Change::Fails && is_news {
            let own = self.suspects.entry((site.to_owned(), failure.trouble)).or_default();
            own.is_new = true;
            if own.pages.insert(id) {
                own.grew_at = time;
            }
        } else if !is_told || change == Change::Fails {
            return;
        }
        self.look_by(time + STEP);
    }

    fn advance(&mut self, now: Seconds, options: &Options) -> Result<()> {
        while let Some(due) = self.due.take_if(|due| *due <= now) {
            let mut next = Vec::from_iter(self.end_incidents(due));
            for (place, mut suspects) in std::mem::take(&mut self.suspects) {
                self.look_at(&place, &mut suspects, due, options)?;
                next.extend(suspects.is_new.then_some(due + STEP));
                self.suspects.extend((!suspects.pages.is_empty()).then_some((place, suspects)));
            }
            self.due = next.into_iter().min();
        }
        Ok(())
    }

    /// Returns when the next may be over.
    fn end_incidents(&mut self, now: Seconds) -> Option<Seconds> {
        let mut next = None;
        for incident in std::mem::take(&mut self.incidents.open) {
            let recovery = incident.recovery(&self.recent);
            match recovery.over_at().zip(recovery.first_mended) {
                Some((time, mended_at)) if time <= now => {
                    let Alert { site, trouble, .. } = &incident.alert;
                    self.incidents.clear(site, *trouble, mended_at);
                    incident.keys.iter().for_each(|key| self.recent.start_afresh(site, key));
                    self.alerts.push(incident.end(mended_at, recovery.mended));
                }
                later => {
                    next = next.into_iter().chain(later.map(|(time, _)| time)).min();
                    self.incidents.open.push(incident);
                }
            }
        }
        next
    }

    fn look_at(
        &mut self,
        (site, trouble): &(String, Trouble),
        suspects: &mut Suspects,
        now: Seconds,
        options: &Options,
    ) -> Result<()> {
        let (recent, cleared) = (&self.recent, self.incidents.cleared_until(site, *trouble));
        suspects.pages.retain(|&id| {
            let failure = recent.get(id).and_then(|page| page.failure);
            failure.is_some_and(|it| {
                it.trouble == *trouble && now - it.first < FRESH && Some(it.last) > cleared
            })
        });
        if !suspects.is_new {
            return Ok(());
        }
        let all = suspects.pages.iter().filter_map(|&id| recent.get(id));
        let mut pages = Vec::from_iter(all.clone().filter(|page| page.is_failing()));
        leave_out_restarts(&mut pages, self.last_success.get(site).copied());
        if is_enough(*trouble, pages.len(), most_visitors(&pages)) {
            let ripe_since = *suspects.ripe_since.get_or_insert(now);
            if now - suspects.grew_at < CALM && now - ripe_since < MAX_WAIT {
                return Ok(());
            }
            let recovery = Recovery::of(all);
            if has_passed(&recovery, &pages) {
                self.incidents.clear(site, *trouble, recovery.last_failure);
            } else {
                let tally = recent.tally(site, now, options)?;
                // Whoever asks for a page that has just broken is not guessing.
                let scope = Scope::read_excusing(&tally, options, Some(Answers::LIVE))?;
                let findings = symptoms::find(&scope)?;
                if let Some((alert, keys)) =
                    witnessed::alert(*trouble, &pages, &findings, now, options)
                {
                    self.begin(alert, keys);
                    suspects.pages.clear();
                }
            }
        }
        (suspects.is_new, suspects.ripe_since) = (false, None);
        Ok(())
    }

    fn begin(&mut self, alert: Alert, keys: Vec<String>) {
        self.alerts.push(alert.clone());
        self.incidents.open.push(Incident { alert, keys: keys.into_iter().collect() });
    }

    /// A gap that is over by the time it is read is no news.
    fn listen(&mut self, now: Seconds) {
        let is_silence = |it: &Incident| it.alert.trouble == Trouble::Silence;
        let has_ended = |it: &mut Incident| {
            is_silence(it) && self.pulse.last(&it.alert.site) > Some(it.alert.since)
        };
        self.alerts.extend(self.incidents.open.extract_if(.., has_ended).map(|it| it.end(now, 0)));
        let is_told =
            |site| self.incidents.open.iter().any(|it| is_silence(it) && it.alert.site == site);
        let silent = self.pulse.silent(now).filter(|(site, _)| !is_told(*site));
        let alerts = Vec::from_iter(
            silent.map(|(site, last)| Alert::new(Trouble::Silence, site, last, now)),
        );
        alerts.into_iter().for_each(|alert| self.begin(alert, Vec::new()));
    }
}

/// Of the requests whose clock is sound.
fn last_time(tally: &Tally, options: &Options) -> Option<Seconds> {
    Sites::read(tally, options).totals.last.map(|time| time.0)
}

/// The start of the last hours that have no more than `MAX_BACKLOG` requests, or of the last one.
fn start_of_backlog(tally: &Tally) -> Seconds {
    let mut hours = BTreeMap::<Seconds, u64>::new();
    tally.totals.hours.values().for_each(|it| *hours.entry(it.start()).or_default() += it.hits);
    let mut sum = 0;
    let too_early = hours.iter().rev().enumerate().find(|(at, (_, hits))| {
        sum += **hits;
        *at > 0 && sum > MAX_BACKLOG
    });
    too_early.map_or(0, |(_, (start, _))| start + HOUR)
}

/// The findings will count no more. Behind a proxy, one address is many visitors.
fn most_visitors(pages: &[&WatchedPage]) -> u64 {
    let failures = pages.iter().filter_map(|page| page.failure);
    let browsers = failures.fold(Browsers::default(), |all, it| all.and(it.browsers));
    let mut hits = HashMap::<Client, u64>::new();
    for (client, own) in pages.iter().flat_map(|page| page.clients()) {
        *hits.entry(client).or_default() += own;
    }
    let count = |(client, hits): (Client, u64)| {
        let may_be_proxy = hits >= MANY && browsers.are_of_several_people();
        if client == Client::NONE || may_be_proxy { hits } else { 1 }
    };
    hits.into_iter().map(count).sum()
}

/// A proxy's errors count only if they have lasted: for that page, or with no page served since.
fn leave_out_restarts(pages: &mut Vec<&WatchedPage>, last_success: Option<Seconds>) {
    let of_proxy = |page: &WatchedPage| page.failure.filter(|it| matches!(it.status, 502..=504));
    let unbroken = pages.iter().filter_map(|page| of_proxy(page));
    let unbroken = unbroken.filter(|it| Some(it.last) >= last_success);
    let times =
        Vec::from_iter(unbroken.flat_map(|it| [it.first.max(last_success.unwrap_or(0)), it.last]));
    let is_down = times.iter().max().zip(times.iter().min()).is_some_and(|(a, b)| a - b >= RESTART);
    pages.retain(|page| {
        of_proxy(page).is_none_or(|it| {
            it.last - it.first >= RESTART || is_down && Some(it.last) >= last_success
        })
    });
}

/// Whether the failures have ended by themselves. Of a short burst, one page that works shows it.
fn has_passed(recovery: &Recovery, failing: &[&WatchedPage]) -> bool {
    let first = failing.iter().filter_map(|page| page.failure).map(|it| it.first).min();
    let is_short = first.is_none_or(|first| recovery.last_failure - first < CALM);
    recovery.mended_since >= if is_short { 1 } else { MIN_ALIKE }
}
