//! Alerts until they are delivered, and the file that lets a new start go on where the last ended.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use slugwatch::internals::error::{About, Result, fail};
use slugwatch::internals::report::{alert, json};
use slugwatch::internals::watch::{Alert, Incidents};

use crate::cli::args::TextOrJson;
use crate::cli::deliver::{Channel, Courier, Message};
use crate::cli::{Failure, console};

/// A new version needs a migration from every older one.
const VERSION: u32 = 1;
/// The pause before the next try doubles from the one to the other.
const PAUSES: std::ops::RangeInclusive<Duration> =
    Duration::from_secs(2)..=Duration::from_secs(300);
/// Of a receiver that is gone for good, the oldest are dropped.
const MAX_WAITING: usize = 1000;

#[derive(Default, Serialize, Deserialize)]
struct Saved {
    version: u32,
    incidents: Incidents,
    waiting: Vec<(Channel, Alert)>,
}

pub struct Outbox {
    /// `None` without a state.
    path: Option<PathBuf>,
    saved: Saved,
    courier: Courier,
    format: TextOrJson,
    inputs: String,
    /// For each channel that has failed: when to try again, and after how long a pause.
    retries: Vec<(Channel, Instant, Duration)>,
}

impl Outbox {
    pub fn open(
        path: Option<PathBuf>,
        courier: Courier,
        format: TextOrJson,
        inputs: String,
    ) -> Result<Outbox> {
        let mut saved = Saved { version: VERSION, ..Saved::default() };
        if let Some(path) = path.as_ref().filter(|path| path.exists()) {
            let text = std::fs::read(path).about(path.display())?;
            let read =
                serde_json::from_slice(&text).ok().filter(|it: &Saved| it.version == VERSION);
            saved = read.ok_or_else(|| {
                fail(format!(
                    "{}: it is damaged, or from a newer slugwatch; move it away to forget which alerts were told",
                    path.display()
                ))
            })?;
        }
        Ok(Outbox { path, saved, courier, format, inputs, retries: Vec::new() })
    }

    pub fn incidents(&self) -> Incidents {
        self.saved.incidents.clone()
    }

    /// The alerts are safe once this returns.
    pub fn add(&mut self, alerts: Vec<Alert>, incidents: &Incidents) -> Result<()> {
        let (channels, waiting) = (self.courier.channels(), &mut self.saved.waiting);
        for alert in alerts {
            let all = [Channel::Output].into_iter().chain(channels.iter().copied());
            waiting.extend(all.map(|channel| (channel, alert.clone())));
        }
        self.saved.incidents.clone_from(incidents);
        self.save()
    }

    fn save(&self) -> Result<()> {
        let write = |path| console::to_file(path, |out| json::write_line(&self.saved, out));
        self.path.as_deref().map_or(Ok(()), write)
    }

    fn message(&self, own: &Alert) -> std::io::Result<Message> {
        let (text, fields) = (alert::text(own, &self.inputs), alert::json(own, &self.inputs));
        let mut printed = Vec::new();
        match self.format {
            TextOrJson::Text => printed.extend(text.as_bytes()),
            TextOrJson::Json => json::write_line(&fields, &mut printed)?,
        }
        Ok(Message { printed, text, fields })
    }

    /// Each channel gets its alerts in order, so one that fails holds up only its own.
    pub fn deliver(&mut self) -> Result<(), Failure> {
        loop {
            let is_due =
                |channel| self.retries.iter().all(|it| it.0 != channel || it.1 <= Instant::now());
            let Some(at) = self.saved.waiting.iter().position(|it| is_due(it.0)) else { break };
            let (channel, message) =
                (self.saved.waiting[at].0, self.message(&self.saved.waiting[at].1)?);
            if channel == Channel::Output {
                console::to_stdout(|out| out.write_all(&message.printed))?;
            }
            let last_pause =
                self.retries.extract_if(.., |it| it.0 == channel).next().map(|it| it.2);
            match self.courier.send(channel, &message) {
                Ok(()) => {
                    self.saved.waiting.remove(at);
                    self.save()?;
                }
                Err(failure) => {
                    let pause = (2 * last_pause.unwrap_or_default()).max(failure.pause);
                    let pause = pause.clamp(*PAUSES.start(), *PAUSES.end());
                    let warning =
                        format!("{}; trying again in {} seconds", failure.cause, pause.as_secs());
                    console::complain("warning", &warning);
                    self.retries.push((channel, Instant::now() + pause, pause));
                }
            }
        }
        if let excess @ 1.. = self.saved.waiting.len().saturating_sub(MAX_WAITING) {
            self.saved.waiting.drain(..excess);
            console::complain(
                "warning",
                &format!("over {MAX_WAITING} alerts wait, so the oldest are dropped"),
            );
        }
        Ok(())
    }

    /// At the end of the input, nothing may be left.
    pub fn finish(&mut self) -> Result<(), Failure> {
        self.deliver()?;
        while let Some((channel, alert)) = self.saved.waiting.first() {
            self.courier.insist(*channel, &self.message(alert)?)?;
            self.saved.waiting.remove(0);
            self.save()?;
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.saved.waiting.is_empty()
    }
}
