//! The server of `--against`, asked politely.

use std::io::{self, Read};
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use crate::check::ask::{Response, Server, Unreached};
use crate::model::Seconds;
use flate2::read::GzDecoder;
use indicatif::ProgressBar;
use ureq::http::{HeaderMap, header};

use super::client::cause;
use super::pace::{Limits, Pace};
use crate::model::now;

/// Of a body, as it is sent and as it is unpacked. Google reads as much of a page.
const MAX_BODY: u64 = 2 << 20;
/// What the sitemap protocol allows.
const MAX_DOWNLOAD: u64 = 50 << 20;
const TRIES: usize = 3;
const PAUSE: Duration = Duration::from_secs(1);

pub struct Remote {
    agent: ureq::Agent,
    /// A scheme and an authority.
    origin: String,
    headers: HeaderMap,
    at_once: usize,
    pace: Mutex<Pace>,
    pub bar: ProgressBar,
    /// In a dry run, the URLs that would have been asked.
    listed: Option<Mutex<Vec<String>>>,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
}

impl Remote {
    pub fn new(
        agent: ureq::Agent,
        origin: String,
        headers: HeaderMap,
        (at_once, limits): (usize, Limits),
        bar: ProgressBar,
    ) -> Remote {
        let pace = Mutex::new(Pace::new(limits, Instant::now()));
        Remote { agent, origin, headers, at_once, pace, bar, listed: None }
    }

    pub fn dry(self) -> Remote {
        Remote { at_once: 1, listed: Some(Mutex::default()), ..self }
    }

    pub fn listed(&self) -> Vec<String> {
        self.listed.as_ref().map(|urls| locked(urls).clone()).unwrap_or_default()
    }

    fn wait_for_turn(&self) -> Result<(), Unreached> {
        loop {
            let Some(wait) = locked(&self.pace).turn(Instant::now())? else { return Ok(()) };
            std::thread::sleep(wait);
        }
    }

    fn ask(&self, target: &str, host: Option<&str>, limit: u64) -> Result<Response, Unreached> {
        let url = format!("{}{target}", self.origin);
        if let Some(listed) = &self.listed {
            locked(listed).push(url + &host.map(|it| format!(" (as {it})")).unwrap_or_default());
            return Err(Unreached::DryRun);
        }
        let mut tries = 0;
        loop {
            self.wait_for_turn()?;
            let (sent, mut pace) =
                (self.send(&url, host, limit).map_err(cause), locked(&self.pace));
            self.bar.set_message(pace.requests.to_string());
            tries += 1;
            let sent = sent.and_then(|response| response.wall().map_or(Ok(response), Err));
            let (cause, may_pass) = match sent {
                Ok(response) if matches!(response.status, 429 | 502..=504) => {
                    let pause = response.headers("retry-after").find_map(retry_after);
                    pace.pause(pause.unwrap_or(PAUSE), Instant::now());
                    (Unreached::Busy(response.status), true)
                }
                Ok(response) => {
                    pace.answered();
                    return Ok(response);
                }
                Err(cause @ Unreached::LeftOut(_)) => return Err(cause),
                // A server may close an idle connection just as it is used again.
                Err(cause) => (cause.clone(), matches!(cause, Unreached::Connection(_))),
            };
            if matches!(cause, Unreached::Busy(_) | Unreached::Timeout) {
                pace.slow_down();
            }
            if !may_pass || tries == TRIES || !pace.may_wait() {
                pace.failed(&cause);
                return Err(cause);
            }
        }
    }

    fn send(&self, url: &str, host: Option<&str>, limit: u64) -> Result<Response, ureq::Error> {
        let mut request = ureq::http::Request::get(url).body(())?;
        *request.headers_mut() = self.headers.clone();
        if let Some(host) = host.and_then(|host| host.parse().ok()) {
            request.headers_mut().insert(header::HOST, host);
        }
        let (head, body) = self.agent.run(request)?.into_parts();
        let text = |value: &header::HeaderValue| String::from_utf8_lossy(value.as_bytes()).into();
        let headers = head.headers.iter().map(|(name, value)| (name.to_string(), text(value)));
        let mut response =
            Response { status: head.status.as_u16(), headers: headers.collect(), body: Vec::new() };
        let sent = body.into_reader().take(limit);
        let body: Box<dyn Read> = match response.headers("content-encoding").next() {
            Some("gzip") => Box::new(GzDecoder::new(sent)),
            _ => Box::new(sent),
        };
        match body.take(limit).read_to_end(&mut response.body) {
            // It was cut at the limit, or nothing depends on it.
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Ok(response),
            Err(error) if head.status.is_success() => Err(error.into()),
            _ => Ok(response),
        }
    }
}

/// A number of seconds, or a date.
pub fn retry_after(value: &str) -> Option<Duration> {
    let until = || jiff::fmt::rfc2822::parse(value).ok().map(|it| it.timestamp().as_second());
    let seconds = value.trim().parse().ok().or_else(|| Some((until()? - now()).max(0) as u64));
    seconds.map(Duration::from_secs)
}

impl Server for Remote {
    fn get(&self, target: &str, host: Option<&str>) -> Result<Response, Unreached> {
        self.ask(target, host, MAX_BODY)
    }

    fn download(&self, target: &str) -> Result<Response, Unreached> {
        self.ask(target, None, MAX_DOWNLOAD)
    }

    fn at_once(&self) -> usize {
        self.at_once
    }

    fn now(&self) -> Seconds {
        now()
    }

    fn progress(&self, planned: usize, done: usize) {
        self.bar.inc_length(planned as u64);
        self.bar.inc(done as u64);
    }
}
