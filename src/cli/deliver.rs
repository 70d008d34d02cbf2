//! `--webhook` and `--exec`: where news goes beside standard output.

use std::fmt;
use std::io::{Seek, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use super::args::DeliveryArgs;
use crate::error::{About, Result, fail};
use crate::report::Chat;
use crate::run::config::Config;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use super::against::web_address;
use super::console::variable;
use crate::check::http::{Connection, cause, certificates_in, retry_after, system_certificates};

/// A receiver may do its work before it answers, and would get the news twice if it were given up on.
const TIMEOUT: Duration = Duration::from_secs(60);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const EXEC_TIMEOUT: Duration = Duration::from_secs(30);
/// A run that ends tries again after each of these.
const RETRY_PAUSES: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(4)];
const MAX_PAUSE: Duration = Duration::from_secs(60);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Channel {
    Webhook,
    Exec,
}

impl fmt::Display for Channel {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(if *self == Channel::Webhook { "--webhook" } else { "--exec" })
    }
}

pub struct Message {
    /// As standard output has it.
    pub printed: Vec<u8>,
    pub text: String,
    /// An object.
    pub fields: Value,
}

pub struct Undelivered {
    pub cause: String,
    /// As long as the receiver has asked for.
    pub pause: Duration,
}

pub struct Courier {
    webhook: Option<(Url, ureq::Agent)>,
    exec: Option<String>,
}

impl DeliveryArgs {
    /// `ca` is that of the command line.
    pub fn courier(&self, config: &Config, ca: Option<&Path>) -> Result<Courier> {
        if config.webhook.lines().nth(1).is_some() {
            return Err(fail("`webhook` in the config is one URL; for more, use `exec`"));
        }
        let of_config = config.webhook.lines().next().map(String::from);
        let url = self.webhook.clone().or(of_config).or(variable("SLUGWATCH_WEBHOOK"));
        let connect = |text: String| {
            let mut url = web_address(&text, "--webhook")?;
            if Chat::at(url.path()) == Chat::Discord {
                // Otherwise it answers before it knows whether the message was saved.
                url.query_pairs_mut().append_pair("wait", "true");
            }
            let address =
                url.as_str().parse().map_err(|_| fail("--webhook: it is no valid URL"))?;
            // The file may be meant for a staging site, so it does not replace the system's.
            let own = ca.or(config.against.ca.as_deref()).map(certificates_in).transpose()?;
            let trusted = [own.unwrap_or_default(), system_certificates()].concat();
            Ok((url, Connection { address, trusted, timeout: TIMEOUT, at_once: 0 }.agent()?))
        };
        let webhook: Result<_> = url.map(connect).transpose();
        Ok(Courier { webhook: webhook?, exec: self.exec.clone().or(config.exec.clone()) })
    }
}

impl Courier {
    pub fn channels(&self) -> Vec<Channel> {
        let channels =
            [(self.webhook.is_some(), Channel::Webhook), (self.exec.is_some(), Channel::Exec)];
        channels.into_iter().filter_map(|(has, channel)| has.then_some(channel)).collect()
    }

    /// One try. No cause has the webhook's URL in it.
    pub fn send(&self, channel: Channel, message: &Message) -> Result<(), Undelivered> {
        match (channel, &self.webhook, &self.exec) {
            (Channel::Webhook, Some((url, agent)), _) => post(url, agent, message),
            (Channel::Exec, _, Some(command)) => run(command, &message.printed)
                .map_err(|error| Undelivered { cause: error.to_string(), pause: Duration::ZERO }),
            _ => Err(Undelivered { cause: format!("{channel} is not set"), pause: Duration::ZERO }),
        }
    }

    /// For a run that is about to end.
    pub fn insist(&self, channel: Channel, message: &Message) -> Result<()> {
        let mut pauses = RETRY_PAUSES.into_iter();
        while let Err(failure) = self.send(channel, message) {
            let pause = pauses.next().map(|own| own.max(failure.pause));
            std::thread::sleep(pause.filter(|it| *it <= MAX_PAUSE).ok_or(fail(failure.cause))?);
        }
        Ok(())
    }
}

fn post(url: &Url, agent: &ureq::Agent, message: &Message) -> Result<(), Undelivered> {
    let body = Chat::at(url.path()).body(&message.text, message.fields.clone()).to_string();
    let request = agent.post(url.as_str()).config().timeout_connect(Some(CONNECT_TIMEOUT)).build();
    let (cause, pause) = match request.content_type("application/json").send(body) {
        Ok(response) if response.status().is_success() => return Ok(()),
        Ok(response) => {
            let pause =
                response.headers().get("retry-after").and_then(|it| retry_after(it.to_str().ok()?));
            (format!("it answered {}", response.status().as_u16()), pause)
        }
        Err(error) => (cause(error).in_words(), None),
    };
    Err(Undelivered { cause: format!("--webhook: {cause}"), pause: pause.unwrap_or_default() })
}

#[cfg(not(windows))]
fn in_shell(command: &str) -> Command {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", command]);
    shell
}

/// cmd.exe does not undo Rust's quoting. With `/S` it takes off only the outer quotes.
#[cfg(windows)]
fn in_shell(command: &str) -> Command {
    let mut shell = Command::new("cmd");
    std::os::windows::process::CommandExt::raw_arg(&mut shell, format!("/S /C \"{command}\""));
    shell
}

fn run(command: &str, input: &[u8]) -> Result<()> {
    // From a file, so that a command which reads nothing cannot block the writing.
    let start = || {
        let mut file = tempfile::tempfile()?;
        file.write_all(input).and_then(|()| file.rewind())?;
        let output = Stdio::from(std::io::stderr());
        in_shell(command).stdin(file).stdout(output).spawn()
    };
    let (mut child, begun) = (start().about("--exec")?, Instant::now());
    while begun.elapsed() < EXEC_TIMEOUT {
        match child.try_wait().about("--exec")? {
            Some(status) if status.success() => return Ok(()),
            Some(status) => return Err(fail(format!("--exec: the command failed ({status})"))),
            None => std::thread::sleep(Duration::from_millis(20)),
        }
    }
    child.kill().and_then(|()| child.wait()).about("--exec")?;
    Err(fail(format!("--exec: the command took over {} seconds", EXEC_TIMEOUT.as_secs())))
}
