//! `--against`: from its flags to the one server that may be asked.

use std::time::Duration;

use super::args::AgainstArgs;
use crate::check::ask::{LiveSite, Origin, check_list};
use crate::error::{Result, fail};
use crate::judge::symptoms::Purpose;
use crate::redirects::rules::Rule;
use crate::run::Settings;
use crate::run::config::{Config, Span};
use crate::safe::printable;
use crate::url::normalize::Address;
use crate::url::normalize::parts::host_name;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::percent_decode_str;
use std::collections::BTreeSet;
use ureq::http::{HeaderMap, HeaderName, HeaderValue, header};
use url::{Position, Url};

use super::console::variable;
use super::{Failure, Status, console};
use crate::check::http::{Connection, Limits, Remote, certificates_in, system_certificates};
use crate::run::Session;

const RATE: f64 = 10.0;
const CONCURRENCY: u32 = 4;
const MAX_CONCURRENCY: u32 = 64;
const MAX_REQUESTS: u64 = 100_000;
const MAX_TIME: Span = Span(2 * 3600);
const TIMEOUT: Span = Span(10);

/// The server, ready to be asked.
pub struct Against {
    remote: Remote,
    origin: Origin,
}

/// How one server is reached.
struct Access {
    address: Url,
    headers: HeaderMap,
    trusted: Vec<ureq::tls::Certificate<'static>>,
}

/// What was learnt, and what was not.
pub struct Asked<T> {
    pub value: T,
    pub warnings: Vec<String>,
    pub is_incomplete: bool,
}

fn duration(span: Span) -> Duration {
    Duration::from_secs(span.0.max(1) as u64)
}

/// No error quotes the text, which may hold a password.
pub fn web_address(text: &str, flag: &str) -> Result<Url> {
    let text = text.trim();
    let whole = if text.contains("://") { text.to_owned() } else { format!("https://{text}") };
    let url = Url::parse(&whole).map_err(|error| fail(format!("{flag}: {error}")))?;
    match url.scheme() {
        "http" | "https" => Ok(url),
        _ => Err(fail(format!("{flag}: the URL must start with https:// or http://"))),
    }
}

fn site_address(text: &str, flag: &str) -> Result<Url> {
    Some(web_address(text, flag)?).filter(|url| &url[Position::BeforePath..] == "/").ok_or_else(
        || fail(format!("{flag} takes only a scheme, a host and a port; leave out the path")),
    )
}

impl AgainstArgs {
    /// `None` without the flag. Nothing is connected to yet.
    pub fn prepare(&self, config: &Config, quiet: bool) -> Result<Option<Against>> {
        let Some(text) = &self.against else { return Ok(None) };
        let given = site_address(text, "--against")?;
        let ca = self.ca.as_deref().or(config.against.ca.as_deref());
        let access = Access {
            address: self.address(&given, config)?,
            headers: self.headers(&given, config)?,
            trusted: ca.map_or_else(|| Ok(system_certificates()), certificates_in)?,
        };
        self.remote(&given, access, config, quiet).map(Some)
    }

    /// The same for `--old-site`, which gets the same manners, and none of the other's secrets.
    pub fn prepare_old_site(&self, text: &str, config: &Config, quiet: bool) -> Result<Against> {
        let given = site_address(text, "--old-site")?;
        let access = Access {
            address: given.clone(),
            headers: HeaderMap::new(),
            trusted: system_certificates(),
        };
        self.remote(&given, access, config, quiet)
    }

    fn remote(
        &self,
        given: &Url,
        Access { address, headers, trusted }: Access,
        config: &Config,
        quiet: bool,
    ) -> Result<Against> {
        let own = &config.against;
        let origin =
            format!("{}://{}", given.scheme(), &given[Position::BeforeHost..Position::AfterPort]);
        let url = web_address(&origin, "--against")?;
        let named = headers.get(header::HOST).map(|host| host_name(host.as_bytes()));

        let rate = self.rate.or(own.rate).unwrap_or(RATE);
        let at_once = self.concurrency.or(own.concurrency).map_or(CONCURRENCY, u32::from);
        if !(0.01..=1e6).contains(&rate) {
            return Err(fail("--rate: expected at least 0.01 requests a second"));
        } else if at_once > MAX_CONCURRENCY {
            return Err(fail(format!("--concurrency: the limit is {MAX_CONCURRENCY}")));
        }
        let limits = Limits {
            gap: Duration::from_secs_f64(1.0 / rate),
            requests: self.max_requests.or(own.max_requests).map_or(MAX_REQUESTS, u64::from),
            time: duration(self.max_time.or(own.max_time).unwrap_or(MAX_TIME)),
        };
        let connection = Connection {
            address: address.as_str().parse().map_err(|_| fail("--against: it is no valid URL"))?,
            trusted,
            timeout: duration(self.timeout.or(own.timeout).unwrap_or(TIMEOUT)),
            at_once: at_once as usize,
        };
        let bar = console::asking_bar(quiet);
        let remote =
            Remote::new(connection.agent()?, origin, headers, (at_once as usize, limits), bar);
        let port = address.port_or_known_default().unwrap_or_default();
        Ok(Against {
            remote: if self.dry_run { remote.dry() } else { remote },
            origin: Origin { url, port, hosts: Vec::from_iter(named) },
        })
    }

    /// Where to connect to. With no port of its own, it has the URL's.
    fn address(&self, url: &Url, config: &Config) -> Result<Url> {
        let Some(to) = self.connect_to.as_ref().or(config.against.connect_to.as_ref()) else {
            return Ok(url.clone());
        };
        let has_port = to.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok());
        let port = url.port().filter(|_| !has_port).map(|port| format!(":{port}"));
        let address = Url::parse(&format!("{}://{to}{}", url.scheme(), port.unwrap_or_default()));
        address.ok().filter(|it| it.path() == "/").ok_or_else(|| {
            fail("--connect-to: expected a host or an address, such as 192.0.2.7 or [::1]:8443")
        })
    }

    fn headers(&self, url: &Url, config: &Config) -> Result<HeaderMap> {
        let own = &config.against;
        let in_url = Some(&url[Position::BeforeUsername..Position::AfterPassword])
            .filter(|user| !user.is_empty())
            .map(|user| percent_decode_str(user).decode_utf8_lossy().into_owned());
        let user = (self.user.clone().or(in_url).or(variable("SLUGWATCH_USER"))).or(own
            .user
            .lines()
            .next()
            .map(String::from));
        if user.as_ref().is_some_and(|user| !user.contains(':')) {
            return Err(fail("--user: expected NAME:PASSWORD"));
        }
        let login = user.map(|user| format!("Authorization: Basic {}", STANDARD.encode(user)));
        let of_variable = variable("SLUGWATCH_HEADER").unwrap_or_default();
        // A later one takes the place of an earlier one with its name.
        let lines = (["Accept-Encoding: gzip"].into_iter().chain(own.header.lines()))
            .chain(of_variable.lines().filter(|line| !line.trim().is_empty()))
            .chain(login.as_deref())
            .chain(self.header.iter().map(|line| &**line));
        let mut headers = HeaderMap::new();
        for line in lines {
            let parsed = line.split_once(':').and_then(|(name, value)| {
                name.trim().parse::<HeaderName>().ok().zip(value.trim().parse::<HeaderValue>().ok())
            });
            let (name, value) = parsed.ok_or(fail("--header: expected NAME: VALUE, in ASCII"))?;
            // Without quotes, the secret would be taken for a log, and named in an error.
            if value.is_empty() {
                return Err(fail(format!(
                    "--header: {name} has no value; put all of it in quotes"
                )));
            }
            headers.insert(name, value);
        }
        Ok(headers)
    }
}

impl Against {
    /// `hosts` are more names of the site, beside those of `--host`.
    pub fn ask<T: Send>(
        &self,
        settings: &Settings,
        hosts: impl IntoIterator<Item = String>,
        work: impl FnOnce(&LiveSite) -> Result<T> + Send,
    ) -> Result<Asked<T>> {
        let mut origin = self.origin.clone();
        origin.hosts.extend(hosts.into_iter().chain(settings.filter.sites.iter().cloned()));
        let asked = settings.judge(|options| {
            let site = LiveSite::new(&self.remote, origin, options);
            let value = work(&site)?;
            Ok(Asked { value, warnings: site.warnings(), is_incomplete: site.is_incomplete() })
        });
        self.remote.bar.finish_and_clear();
        asked
    }

    /// Asks about the to-do list, and makes it again by the answers.
    pub fn amend(&self, session: &mut Session, purpose: Purpose) -> Result<()> {
        let Session { settings, report, .. } = &*session;
        let hosts = self.origin.hosts.iter().map(|it| &**it).chain(self.origin.url.host_str());
        let site = session.site_at(hosts)?;
        let name = report.findings.size_of(&site).name;
        let check =
            |it: &LiveSite| Ok(check_list(&report.findings, &report.advice, &site, purpose, it));
        let asked = self.ask(settings, [name], check)?;
        session.add_answers(asked.value);
        session.report.warnings.extend(asked.warnings);
        Ok(())
    }

    pub fn host(&self) -> &str {
        self.origin.url.host_str().unwrap_or_default()
    }

    /// Ends a dry run.
    pub fn print_questions(&self) -> Result<Status, Failure> {
        let urls = self.remote.listed();
        console::to_stdout(|out| {
            urls.iter().try_for_each(|it| writeln!(out, "{}", printable(it)))
        })?;
        console::complain(
            "note",
            "nothing was asked. A real run also follows redirects on the site, and asks for a \
             made-up URL beside each target",
        );
        Ok(Status::Done)
    }
}

/// The site's own names: those of the old URLs, or else the one that all new URLs have.
pub fn hosts_of(rows: &[Rule]) -> BTreeSet<String> {
    let hosts = |url: fn(&Rule) -> &str| {
        let urls = rows.iter().map(url).filter(|url| url.contains('/'));
        BTreeSet::from_iter(urls.map(|url| Address::parse(url.as_bytes()).host))
    };
    let (old, new) = (hosts(|row| row.row().1), hosts(|row| row.row().2));
    if old.iter().all(String::is_empty) && new.len() == 1 { new } else { old }
}
