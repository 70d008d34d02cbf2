//! Asks for a URL and follows its redirects, on the one server. Nothing is asked twice.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use hashbrown::HashMap;
use url::{Position, Url};

use super::content::Content;
use super::manners::{Author, is_action, may_ask};
use super::server::{Response, Server, Unreached};
use crate::judge::proof::Options;
use crate::judge::proof::enough::MAX_HOPS;
use crate::model::{Answer, Time};
use crate::url::mask::secrets;
use crate::url::normalize::parts::path_of;
use crate::url::normalize::{Address, escapes};
use crate::words::{count, some_of};

/// Where the site is, and what else it is called.
#[derive(Debug, Clone)]
pub struct Origin {
    /// With no path and no credentials.
    pub url: Url,
    /// The port that is really connected to, which the server may name in a redirect.
    pub port: u16,
    pub hosts: Vec<String>,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    location: Option<Url>,
    pub content: Content,
}

type Asked = Result<Arc<Reply>, Unreached>;
/// A target, and the `Host` header if it is not the origin's.
type Question = (String, Option<String>);

pub struct LiveSite<'a> {
    pub server: &'a dyn Server,
    pub options: &'a Options<'a>,
    pub origin: Origin,
    replies: Mutex<HashMap<Question, Arc<OnceLock<Asked>>>>,
    unreached: Mutex<BTreeMap<Unreached, BTreeSet<String>>>,
}

#[derive(Debug, Clone)]
pub struct Hop {
    pub target: String,
    pub reply: Arc<Reply>,
}

/// A URL, and those on the site that it led to.
#[derive(Debug, Clone)]
pub struct Visit {
    /// Never empty.
    pub hops: Vec<Hop>,
    /// The other site that the last hop leads to, which was not asked.
    pub leaves_to: Option<Url>,
    pub loops: bool,
}

impl Visit {
    pub fn status(&self) -> u16 {
        self.hops[0].reply.status
    }

    pub fn end(&self) -> &Hop {
        &self.hops[self.hops.len() - 1]
    }

    /// Every URL after the first.
    pub fn urls(&self) -> Vec<String> {
        let hops = self.hops[1..].iter().map(|hop| hop.target.clone());
        hops.chain(self.leaves_to.as_ref().map(Url::to_string)).collect()
    }

    pub fn route(&self) -> String {
        Vec::from_iter(self.urls().iter().map(|url| format!("-> {url}"))).join(" ")
    }
}

impl Hop {
    pub fn answer(&self) -> Answer {
        Answer::of(self.reply.status)
    }
}

pub fn target_of(url: &Url) -> String {
    escapes::encode(&Address::parse(url[Position::BeforePath..].as_bytes()).target)
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
}

impl<'a> LiveSite<'a> {
    pub fn new(server: &'a dyn Server, origin: Origin, options: &'a Options) -> LiveSite<'a> {
        LiveSite { server, options, origin, replies: Mutex::default(), unreached: Mutex::default() }
    }

    pub fn time(&self) -> Time {
        Time(self.server.now())
    }

    pub fn has_host(&self, host: &str) -> bool {
        let rules = self.options.rules;
        let hosts = self.origin.hosts.iter().map(|it| &**it).chain(self.origin.url.host_str());
        hosts.into_iter().any(|own| rules.site(own) == rules.site(host))
    }

    /// Another port is another server.
    pub fn has(&self, url: &Url) -> bool {
        let is_own_port = |port| port == self.origin.port || Some(port) == self.origin.url.port();
        matches!(url.scheme(), "http" | "https")
            && url.host_str().is_some_and(|host| self.has_host(host))
            && url.port().is_none_or(is_own_port)
    }

    /// Where a link in the answer to `target` leads.
    pub fn resolve(&self, target: &str, link: &str) -> Option<Url> {
        let origin = &self.origin.url[..Position::BeforePath];
        let mut url = Url::parse(&format!("{origin}{target}")).ok()?.join(link).ok()?;
        // Only a URL with no host refuses these, and it has no credentials.
        let _ = (url.set_username(""), url.set_password(None));
        url.set_fragment(None);
        Some(url)
    }

    /// Runs `work` on each, starting them in order.
    pub fn each<T: Sync, R: Send + Sync>(
        &self,
        items: &[T],
        work: impl Fn(&T) -> R + Sync,
    ) -> Vec<R> {
        let (next, results) = (AtomicUsize::new(0), items.iter().map(|_| OnceLock::new()));
        let results = Vec::from_iter(results);
        self.server.progress(items.len(), 0);
        if !items.is_empty() {
            // One request shows a server that cannot be reached, before many are sent to it.
            self.home();
        }
        let worker = || {
            let places = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            for at in places.take_while(|&at| at < items.len()) {
                results[at].get_or_init(|| work(&items[at]));
                self.server.progress(0, 1);
            }
        };
        std::thread::scope(|scope| {
            for _ in 1..self.server.at_once().min(items.len()) {
                scope.spawn(worker);
            }
            worker();
        });
        results.into_iter().filter_map(OnceLock::into_inner).collect()
    }

    fn get(&self, target: &str, host: Option<&str>) -> Asked {
        let question = (target.to_owned(), host.map(String::from));
        let slot = locked(&self.replies).entry(question).or_default().clone();
        slot.get_or_init(|| Ok(self.reply(target, &self.server.get(target, host)?))).clone()
    }

    fn reply(&self, target: &str, response: &Response) -> Arc<Reply> {
        let answer = Answer::of(response.status);
        let location = response.headers("location").next().filter(|_| answer.is_redirect());
        Arc::new(Reply {
            status: response.status,
            location: location.and_then(|link| self.resolve(target, link)),
            content: if answer == Answer::Live {
                Content::of(response)
            } else {
                Content::default()
            },
        })
    }

    /// For a URL that only serves as a comparison, so nobody misses its answer.
    pub fn follow(&self, target: &str) -> Result<Visit, Unreached> {
        self.follow_from(None, target)
    }

    /// The first request is made under `host`, if there is one.
    fn follow_from(&self, mut host: Option<&str>, target: &str) -> Result<Visit, Unreached> {
        let own_from = usize::from(host.is_some());
        let mut visit = Visit { hops: Vec::new(), leaves_to: None, loops: false };
        let mut target = escapes::encode(target);
        loop {
            let reply = self.get(&target, host.take())?;
            visit.hops.push(Hop { target: target.clone(), reply: reply.clone() });
            let Some(url) = &reply.location else { return Ok(visit) };
            if !self.has(url) {
                return Ok(Visit { leaves_to: Some(url.clone()), ..visit });
            }
            let next = target_of(url);
            let own = &visit.hops[own_from..];
            if next == target && !own.is_empty() && !self.is_asked_as(url) {
                return Err(Unreached::OtherOrigin(url[..Position::BeforePath].to_owned()));
            } else if visit.hops.len() > MAX_HOPS || own.iter().any(|it| it.target == next) {
                visit.hops.push(Hop { target: next, reply });
                return Ok(Visit { loops: true, ..visit });
            } else if is_action(&next, Author::Owner) {
                return Err(Unreached::LeftOut("an action"));
            }
            target = next;
        }
    }

    fn is_asked_as(&self, url: &Url) -> bool {
        (url.scheme(), url.host_str()) == (self.origin.url.scheme(), self.origin.url.host_str())
    }

    pub fn may_ask(&self, target: &str, author: Author) -> bool {
        may_ask(target, author, self.options.known).is_ok()
    }

    pub fn home(&self) -> Option<Visit> {
        self.follow("/").ok()
    }

    pub fn visit(&self, target: &str, author: Author) -> Result<Visit, Unreached> {
        let visit = may_ask(target, author, self.options.known).and_then(|()| self.follow(target));
        let visit = visit.and_then(|visit| self.wall_before(&visit).map_or(Ok(visit), Err));
        visit.inspect_err(|cause| self.missed(target, cause))
    }

    /// For a URL that is meant to lead to another host. It is asked under its own, `host`.
    pub fn visit_moved(
        &self,
        host: &str,
        target: &str,
        author: Author,
    ) -> Result<Visit, Unreached> {
        let rules = self.options.rules;
        let is_asked_as =
            self.origin.url.host_str().is_some_and(|it| rules.site(it) == rules.site(host));
        may_ask(target, author, self.options.known)
            .and_then(|()| {
                self.follow_from((!host.is_empty() && !is_asked_as).then_some(host), target)
            })
            .inspect_err(|cause| self.missed(target, cause))
    }

    /// The one reply that the server gives under another of the site's names, and where it leads.
    pub fn reply_as(&self, host: &str, target: &str) -> Result<(Hop, Option<Url>), Unreached> {
        let target = escapes::encode(target);
        let reply = may_ask(&target, Author::Stranger, self.options.known)
            .and_then(|()| self.get(&target, Some(host)))
            .inspect_err(|cause| self.missed(&target, cause))?;
        Ok((Hop { target, reply: reply.clone() }, reply.location.clone()))
    }

    /// Where a URL redirects to, if it does.
    pub fn first_hop(
        &self,
        host: Option<&str>,
        target: &str,
    ) -> Result<(u16, Option<Url>), Unreached> {
        let reply = self.get(&escapes::encode(target), host)?;
        Ok((reply.status, reply.location.clone()))
    }

    pub fn missed(&self, target: &str, cause: &Unreached) {
        locked(&self.unreached).entry(cause.clone()).or_default().insert(target.to_owned());
    }

    /// A 403, a login page or another host is a wall if the home page is behind it too.
    fn wall_before(&self, visit: &Visit) -> Option<Unreached> {
        let is_forbidden = |visit: &Visit| visit.end().answer() == Answer::Forbidden;
        let is_at_login = |visit: &Visit| match &visit.leaves_to {
            Some(url) => self.options.known.is_login(url.path()),
            None => {
                let is_sent = visit.hops.len() > 1;
                is_sent && self.options.known.is_login(&visit.end().target)
                    || visit.end().reply.content.has_password_field
            }
        };
        if is_forbidden(visit) {
            // A folder with no index page is forbidden too, but then a made-up page is not.
            let others = [self.home(), self.made_up_beside("/").ok()];
            others
                .iter()
                .all(|it| it.as_ref().is_none_or(is_forbidden))
                .then_some(Unreached::Challenge)
        } else if is_at_login(visit) {
            let (end, home) = (visit.end(), self.home().filter(is_at_login)?);
            let urls = [&*visit.hops[0].target];
            // A site may have a login box on every page, but then its pages differ.
            let is_one_page = end.reply.content.is_like(&home.end().reply.content, &urls);
            let other = self.made_up_beside("/").ok();
            (is_one_page && other.is_none_or(|it| is_at_login(&it))).then_some(Unreached::Login)
        } else {
            let origin =
                |visit: &Visit| Some(visit.leaves_to.as_ref()?[..Position::BeforePath].to_owned());
            let own = origin(visit)?;
            (origin(&self.home()?)? == own).then_some(Unreached::OtherOrigin(own))
        }
    }

    /// What the site says to a URL like this one that cannot be a page.
    pub fn made_up_beside(&self, target: &str) -> Result<Visit, Unreached> {
        const NAME: &str = "slugwatch-no-such-page";
        let path = path_of(target);
        let stem = path.strip_suffix('/').filter(|stem| !stem.is_empty()).unwrap_or(path);
        let (folder, name) = stem.rsplit_once('/').unwrap_or_default();
        let ending = name.rfind('.').map_or("", |at| &name[at..]);
        self.follow(&format!("{folder}/{NAME}{ending}{}", &path[stem.len()..]))
    }

    /// Whether some URL that should have been asked was not reached.
    pub fn is_incomplete(&self) -> bool {
        locked(&self.unreached).keys().any(|cause| !matches!(cause, Unreached::LeftOut(_)))
    }

    /// One for each cause.
    pub fn warnings(&self) -> Vec<String> {
        const NAMED: usize = 3;
        let warning = |(cause, urls): (&Unreached, &BTreeSet<String>)| {
            let more = match (cause, cause.hint()) {
                (_, Some(hint)) => format!("\n  hint: {hint}"),
                (Unreached::LeftOut(_) | Unreached::NoSitemap, _) => {
                    format!("\n  {}", secrets(&some_of(&Vec::from_iter(urls), NAMED)))
                }
                _ => String::new(),
            };
            let origin = &self.origin.url[..Position::BeforePath];
            format!("{origin}: {} {}{more}", count(urls.len(), "URL"), cause.as_detail())
        };
        locked(&self.unreached).iter().map(warning).collect()
    }
}
