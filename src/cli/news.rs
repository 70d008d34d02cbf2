//! `--new-only`: what has not been told, and its way to `--webhook` and `--exec`.

use std::collections::HashSet;
use std::io;

use crate::error::Result;
use crate::judge::advice::News;
use crate::report::{Contents, Format, Style, Terminal};
use crate::safe;
use crate::store::state::State;
use crate::words::count;
use serde_json::json;

use super::console;
use super::deliver::{Courier, Message};

/// Leaves in the report only what has not been told, and of that the `most` important fixes.
pub fn keep(report: &mut Contents, state: &State, most: usize) -> Result<News> {
    let told = state.told()?;
    let mut news = News::of(&report.advice, &report.findings, &told, most);
    if news.waiting > 0 {
        let more = count(news.waiting, "more thing");
        report.advisories.push(format!("the next run will tell of {more} to fix"));
    }
    if !report.files.is_empty() {
        let damaged = report.files.iter().filter(|file| file.error.is_some());
        let old = news.add_damaged(&Vec::from_iter(damaged.filter_map(|file| file.mark)), &told);
        report.files.retain(|file| file.mark.is_none_or(|mark| !old.contains(&mark)));
    }
    let ids: HashSet<&str> = news.fixes.iter().flat_map(|fix| fix.findings()).collect();
    report.findings.retain(|id| ids.contains(id));
    report.advice.rules.retain(|rule| ids.contains(rule.finding()));
    report.advice.fixes.clone_from(&news.fixes);
    (report.story, report.crawl) = (None, None);
    Ok(news)
}

pub fn message(report: &Contents, format: Format, style: &Style) -> io::Result<Message> {
    let written = |format| {
        let (style, mut out) = (Style { terminal: Terminal::default(), ..*style }, Vec::new());
        report.write(format, &style, &mut out).map(|()| out)
    };
    let text = String::from_utf8_lossy(&written(Format::Text)?).into_owned();
    let fields = json!({ "event": "news", "site": style.site, "summary": text.lines().next() });
    Ok(Message { printed: written(format)?, text, fields })
}

/// Whoever relies on a webhook does not see standard error.
pub fn of_errors(errors: &[String], format: Format, site: Option<&str>) -> Option<Message> {
    let place = site.map(|site| format!(" on {site}")).unwrap_or_default();
    let lines = |error: &String| Vec::from_iter(error.lines().map(safe::printable)).join("\n");
    let text = String::from_iter(errors.iter().map(|it| format!("Error{place}: {}\n", lines(it))));
    let summary = text.lines().next()?;
    let fields = json!({ "event": "error", "site": site, "summary": summary, "text": text });
    let printed = if format == Format::Json { format!("{fields}\n") } else { text.clone() };
    Some(Message { printed: printed.into_bytes(), text, fields })
}

/// Returns whether every channel has got it.
pub fn deliver(message: &Message, courier: &Courier) -> bool {
    let channels = courier.channels().into_iter();
    let errors = Vec::from_iter(channels.filter_map(|it| courier.insist(it, message).err()));
    for error in &errors {
        console::complain("error", &format!("{error}; the next run will try again"));
    }
    errors.is_empty()
}
