//! Turns requests into rows. All of it runs once for every line.
//!
//! A text is looked up a batch of lines after it was read, so that nothing waits for memory.

use hashbrown::HashMap;

use super::agents::Agents;
use super::client::Client;
use super::forms::{Subject, path_in};
use super::hosts::Origin;
use super::hosts::OriginId;
use super::lookup::{Copies, Lookup, Pending};
use super::referrers::MAX_HOST_LENGTH;
use super::row::{Marks, Row};
use super::writer::Share;
use super::{Filter, Tally};
use crate::error::{Error, Result};
use crate::lists::crawlers::{Crawler, Ranges};
use crate::model::{Answer, Request, Skip};
use crate::simd;
use crate::url::normalize::parts::{host_name, mask_ids, split_absolute};
use crate::url::normalize::{Rules, escapes};

/// A few times as many cache misses as a CPU can have under way at once.
const BATCH: usize = 32;
const MAX_SPELLINGS: usize = 1 << 14;

pub struct Counter<'a> {
    filter: &'a Filter,
    ranges: &'a Ranges,
    /// The site of the input being read, for requests that name none.
    label: &'a str,
    origins: Origins,
    /// The origin of the hosts that there is no room for, once there is one.
    others: Option<OriginId>,
    agents: Agents,
    batch: Vec<Pending>,
    copies: Copies,
    room: Vec<u8>,
    lookup: Lookup<'a>,
    failure: Option<Error>,
}

/// Finds a request's origin by its spelling in the log. `None` is one that is filtered out.
#[derive(Default)]
struct Origins {
    by_spelling: HashMap<Vec<u8>, Option<OriginId>>,
    /// The last one: its name, what else sets it apart, and its origin.
    name: Vec<u8>,
    last: Option<([u8; 2], Option<OriginId>)>,
}

impl<'a> Counter<'a> {
    pub fn new(tally: &'a Tally, filter: &'a Filter, ranges: &'a Ranges) -> Counter<'a> {
        Counter {
            filter,
            ranges,
            label: "",
            origins: Origins::default(),
            others: None,
            agents: Agents::default(),
            batch: Vec::with_capacity(BATCH),
            copies: Copies::default(),
            room: Vec::new(),
            lookup: Lookup::new(tally, filter.assets),
            failure: None,
        }
    }

    /// To be called before each chunk, with the site of its input.
    pub fn begin(&mut self, label: &'a str) {
        let is_full = self.origins.by_spelling.len() > MAX_SPELLINGS;
        if std::mem::replace(&mut self.label, label) != label || is_full {
            self.origins = Origins::default();
        }
    }

    /// To be called after each chunk. Fails if rows could not be stored.
    pub fn end(&mut self, chunk: &[u8]) -> Result<()> {
        self.flush(chunk);
        self.failure.take().map_or(Ok(()), Err)
    }

    pub fn finish(mut self) -> Result<Share> {
        self.end(b"").and_then(|()| self.lookup.writer.finish())
    }

    #[inline(always)]
    pub fn count(&mut self, request: &Request, line: u64, chunk: &[u8]) -> Result<(), Skip> {
        let Request { time, status, referrer, .. } = *request;
        if !self.filter.window.overlaps(time, time) {
            return Err(Skip::OutsideWindow);
        }
        let origin = self.origin(request).ok_or(Skip::OtherHost)?;
        let agent = self.agents.hash(request.agent);
        // Done first, while the agent's slot is on its way.
        let (subject, target) = match self.others == Some(origin) {
            true => (Subject::Other, &b""[..]),
            false => asked(request, self.lookup.rules, &mut self.room),
        };
        let referrer = if subject == Subject::Other { b"" } else { referrer };
        let is_redirect = subject == Subject::Form && Answer::of(status).is_redirect();
        let location = if is_redirect { request.location } else { b"" };
        let keys = self.lookup.approach(origin, subject, [target, referrer]);
        let copies = &mut self.copies;
        let texts = [
            copies.place(target, chunk),
            copies.place(referrer, chunk),
            copies.place(location, chunk),
        ];
        let is_full = status == 200 && matches!(request.method, b"GET" | b"");
        let (crawler, agent) = self.agents.get(agent, request.agent);
        let tag = Marks::TAGGED_BY_CHATGPT.when(request.target.ends_with(b"=chatgpt.com"));
        let row = Row {
            time: Row::clock(time),
            client: Client::of(request.address()).with_agent(agent),
            reply: request.bytes.filter(|_| is_full).unwrap_or(0).try_into().unwrap_or(u32::MAX),
            status,
            weight: 1,
            marks: match subject {
                Subject::Form => Marks::TOTAL | Marks::HIT | Marks::LINK | tag,
                Subject::Post => Marks::TOTAL | Marks::HIT | Marks::POST,
                Subject::Other => Marks::TOTAL,
            },
            crawler: if self.is_verified(crawler, request) { crawler.verified() } else { crawler },
            line: line as u8,
            ..Row::default()
        };
        self.batch.push(Pending { row, origin, subject, keys, texts });
        if self.batch.len() == BATCH {
            self.flush(chunk);
        }
        Ok(())
    }

    #[inline(never)]
    fn flush(&mut self, chunk: &[u8]) {
        let text = |place| self.copies.text(place, chunk);
        let done = self.batch.iter().try_for_each(|pending| self.lookup.push(pending, text));
        self.failure = self.failure.take().or(done.err());
        self.batch.clear();
        self.copies.clear();
        self.lookup.make_room();
    }

    #[inline(always)]
    fn is_verified(&self, crawler: Crawler, request: &Request) -> bool {
        let address = || crate::model::ip_address(request.address());
        crawler != Crawler::NONE
            && !self.ranges.is_empty()
            && address().is_some_and(|ip| self.ranges.verify(crawler, ip))
    }

    #[inline(always)]
    fn origin(&mut self, request: &Request) -> Option<OriginId> {
        let Request { host, site, https, .. } = *request;
        let name = if host.is_empty() { site } else { host };
        let name = &name[..name.len().min(MAX_HOST_LENGTH)];
        let kind = [https.map_or(0, |https| 1 + u8::from(https)), host.is_empty().into()];
        match self.origins.last {
            Some((last, origin)) if last == kind && simd::equal(&self.origins.name, name) => origin,
            _ => self.other_origin(name, kind, request),
        }
    }

    fn other_origin(&mut self, name: &[u8], kind: [u8; 2], request: &Request) -> Option<OriginId> {
        let spelling = &mut self.room;
        name.clone_into(spelling);
        spelling.extend(kind);
        let id = match self.origins.by_spelling.get(spelling) {
            Some(&id) => id,
            None => {
                let (label, host) = match (request.host, name) {
                    (b"", b"") => (self.label.to_owned(), String::new()),
                    (b"", site) => (escapes::to_text(site), String::new()),
                    (_, host) => (String::new(), host_name(host)),
                };
                let (origin, writer) =
                    (Origin { label, host, https: request.https }, &mut self.lookup.writer);
                let id = match self
                    .filter
                    .admits(&origin, self.lookup.rules)
                    .then(|| writer.admit(&origin))
                {
                    // Not remembered, since it may yet get a number of its own.
                    Some(None) => {
                        return Some(
                            *self.others.get_or_insert_with(|| writer.origin_id(&Origin::others())),
                        );
                    }
                    id => id.flatten(),
                };
                *self.origins.by_spelling.entry(spelling.clone()).or_insert(id)
            }
        };
        name.clone_into(&mut self.origins.name);
        self.origins.last = Some((kind, id));
        id
    }
}

#[inline(always)]
fn asked<'r>(request: &Request<'r>, rules: &Rules, room: &'r mut Vec<u8>) -> (Subject, &'r [u8]) {
    let subject = match (request.method, request.status) {
        // With these statuses the path may have been cut short.
        (_, 400 | 408 | 414) => Subject::Other,
        _ if request.filtered => Subject::Other,
        (b"GET" | b"" | b"HEAD", _) => Subject::Form,
        (b"POST" | b"PUT" | b"PATCH" | b"DELETE", 200..300 | 302 | 303) => Subject::Post,
        _ => Subject::Other,
    };
    let target = match request.target {
        target @ [b'/', ..] => Some(target),
        url => split_absolute(url).map(|url| url.target).map(|target| match target {
            [b'/', ..] => target,
            _ => b"/",
        }),
    };
    match (subject, target) {
        (Subject::Other, _) | (_, None) => (Subject::Other, b""),
        (Subject::Post, Some(target)) => {
            // An API takes posts to any number of records, which would fill the tally.
            mask_ids(path_in(target), room);
            (subject, room)
        }
        (_, Some(target)) if request.resolved => (subject, without_index(target, rules, room)),
        (_, Some(target)) => (subject, target),
    }
}

fn without_index<'r>(target: &'r [u8], rules: &Rules, room: &'r mut Vec<u8>) -> &'r [u8] {
    let path = path_in(target);
    let Some(directory) = rules.directory_of_index(path) else { return target };
    directory.clone_into(room);
    room.extend_from_slice(&target[path.len()..]);
    room
}
