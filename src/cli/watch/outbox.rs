//! Alerts until they are delivered, and the file that lets a new start go on where the last ended.

use std::collections::HashMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::error::{About, Result, fail};
use crate::replace::Replacement;
use crate::report::{alert, json};
use crate::watch::{Alert, Incidents};
use serde::{Deserialize, Serialize};

use crate::cli::args::TextOrJson;
use crate::cli::deliver::{Channel, Courier, Message, Undelivered};
use crate::cli::{Failure, console};

/// Version 1 lacks some kinds of alert, and so is read as it is.
const VERSION: u32 = 2;
/// The pause before the next try doubles from the one to the other.
const PAUSES: std::ops::RangeInclusive<Duration> =
    Duration::from_secs(2)..=Duration::from_secs(300);
/// Of a receiver that is gone for good, the oldest are dropped.
const MAX_WAITING: usize = 1000;

#[derive(Default, Serialize, Deserialize)]
struct Saved {
    version: u32,
    incidents: Incidents,
    unprinted: Vec<Alert>,
    waiting: Vec<(Channel, Alert)>,
}

pub struct Outbox {
    /// `None` without a state.
    path: Option<PathBuf>,
    saved: Saved,
    courier: Courier,
    format: TextOrJson,
    inputs: String,
    retries: HashMap<Channel, Retry>,
    is_unsaved: bool,
}

/// When to try a channel again, and after how long a pause.
struct Retry {
    at: Instant,
    pause: Duration,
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
            let read = serde_json::from_slice(&text)
                .ok()
                .filter(|it: &Saved| (1..=VERSION).contains(&it.version));
            saved = read.ok_or_else(|| {
                fail(format!(
                    "{}: it is damaged, or from a newer slugwatch; move it away to forget which alerts were told",
                    path.display()
                ))
            })?;
            saved.version = VERSION;
        }
        Ok(Outbox {
            path,
            saved,
            courier,
            format,
            inputs,
            retries: HashMap::new(),
            is_unsaved: false,
        })
    }

    pub fn incidents(&self) -> Incidents {
        self.saved.incidents.clone()
    }

    pub fn add(&mut self, alerts: Vec<Alert>, incidents: &Incidents) {
        for alert in alerts {
            let channels = self.courier.channels().into_iter();
            self.saved.waiting.extend(channels.map(|channel| (channel, alert.clone())));
            self.saved.unprinted.push(alert);
        }
        self.saved.incidents.clone_from(incidents);
        self.save()
    }

    /// A full disk must not keep an alert from going out.
    fn save(&mut self) {
        let write = |path: &Path| {
            let (new, mut text) = (Replacement::begin_private(path)?, Vec::new());
            json::write_line(&self.saved, &mut text)?;
            new.file().write_all(&text).and_then(|()| new.commit())
        };
        let error = self.path.as_deref().and_then(|path| {
            write(path).about(format_args!("cannot write {}", path.display())).err()
        });
        if let Some(error) = error.as_ref().filter(|_| !self.is_unsaved) {
            console::complain("warning", &format!("{error}; a new start may repeat alerts"));
        }
        self.is_unsaved = error.is_some();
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

    fn print(&mut self) -> Result<(), Failure> {
        while let Some(alert) = self.saved.unprinted.first() {
            let printed = self.message(alert)?.printed;
            match console::to_stdout(|out| out.write_all(&printed)) {
                // Those who wait for the webhook must not depend on whoever reads the output.
                Err(error) if !self.courier.channels().is_empty() => {
                    console::complain("warning", &error.to_string())
                }
                printed => printed?,
            }
            self.saved.unprinted.remove(0);
            self.save();
        }
        Ok(())
    }

    /// Each channel gets its alerts in order, so one that fails holds up only its own.
    pub fn deliver(&mut self) -> Result<(), Failure> {
        self.print()?;
        loop {
            let is_due =
                |channel| self.retries.get(channel).is_none_or(|it| it.at <= Instant::now());
            let Some(at) = self.saved.waiting.iter().position(|it| is_due(&it.0)) else { break };
            let (channel, alert) = &self.saved.waiting[at];
            let last_pause = self.retries.remove(channel).map_or(Duration::ZERO, |it| it.pause);
            match self.courier.send(*channel, &self.message(alert)?) {
                Ok(()) => {
                    self.saved.waiting.remove(at);
                    self.save();
                }
                Err(Undelivered { cause, pause }) => {
                    let pause = pause.max(2 * last_pause).clamp(*PAUSES.start(), *PAUSES.end());
                    let warning = format!("{cause}; trying again in {} seconds", pause.as_secs());
                    console::complain("warning", &warning);
                    self.retries.insert(*channel, Retry { at: Instant::now() + pause, pause });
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
            self.save();
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.saved.waiting.is_empty()
    }
}
