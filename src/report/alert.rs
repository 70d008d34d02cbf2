//! An alert of `watch`, in words and in JSON.

use serde_json::{Value, json};

use super::digest::is_safe_to_paste;
use crate::model::Time;
use crate::safe;
use crate::url::mask::shortened;
use crate::watch::{Alert, Event, Trouble};
use crate::words::{count, number, span};

const SHOWN: usize = 5;
const MAX_URL: usize = 200;

fn shown(url: &str) -> String {
    safe::ascii(&shortened(url, MAX_URL))
}

fn moment(time: i64) -> String {
    Time(time).format("%-d %b %H:%M:%S UTC")
}

fn began(alert: &Alert) -> String {
    let (pages, since) = (count(alert.pages, "page"), moment(alert.since));
    let (status, is_one) = (alert.status.unwrap_or_default(), alert.pages == 1);
    let ending = if is_one { "s" } else { "" };
    match alert.trouble {
        Trouble::NotFound | Trouble::ServerError => {
            format!("{pages} that worked answer{ending} {status}, since {since}")
        }
        Trouble::RedirectLoop => format!("{pages} redirect{ending} in a loop, since {since}"),
        Trouble::MissingFiles => {
            format!(
                "{} that pages load answer{ending} 404, since {since}",
                count(alert.pages, "file")
            )
        }
        Trouble::LockedOut => format!("nearly all visitors get a {status}, since {since}"),
        Trouble::SentHome => format!("nearly all pages redirect to the home page, since {since}"),
        Trouble::CrawlerRefused => format!("{} gets a {status}, since {since}", alert.crawler),
        Trouble::Silence => format!("the log has been silent since {since}"),
    }
}

fn over(alert: &Alert) -> String {
    let (lasted, since) = (span(alert.time - alert.since), moment(alert.since));
    let (what, noun) = match alert.trouble {
        Trouble::NotFound => ("the 404s", "page"),
        Trouble::ServerError => ("the server errors", "page"),
        Trouble::RedirectLoop => ("the redirect loop", "page"),
        Trouble::MissingFiles => ("the 404s", "file"),
        Trouble::LockedOut | Trouble::SentHome => {
            return format!("visitors get their pages again, after {lasted}");
        }
        Trouble::CrawlerRefused => {
            return format!("{} is served again, after {lasted}", alert.crawler);
        }
        Trouble::Silence => return format!("the log is written again, after {lasted}"),
    };
    format!("{what} of {}, which began on {since}, ended after {lasted}", count(alert.pages, noun))
}

fn summary(alert: &Alert) -> String {
    let (lead, what) = match alert.event {
        Event::Began => ("Broken", began(alert)),
        Event::Over => ("Over", over(alert)),
    };
    let site =
        if alert.site.is_empty() { String::new() } else { format!(" on {}", shown(&alert.site)) };
    format!("{lead}{site}: {what}")
}

/// `inputs` are the logs as they would be typed again.
fn next(alert: &Alert, inputs: &str) -> Option<String> {
    let names_site = is_safe_to_paste(&alert.site)
        && alert.site.starts_with(|c: char| c.is_ascii_alphanumeric())
        && !inputs.contains("--host ");
    let inputs = if names_site { format!("--host {} {inputs}", alert.site) } else { inputs.into() };
    let plain = alert.urls.iter().map(|(url, _)| url).find(|url| is_safe_to_paste(url));
    let has_successors = alert.urls.iter().any(|(_, new)| new.is_some());
    match (alert.event, alert.trouble, plain) {
        (_, Trouble::Silence, _) => None,
        (Event::Over, ..) => (alert.mended < alert.pages).then(|| format!("slugwatch {inputs}")),
        _ if has_successors => Some(format!("slugwatch redirects --server nginx {inputs}")),
        (.., Some(url)) => Some(format!("slugwatch explain {url} {inputs}")),
        _ => Some(format!("slugwatch {inputs}")),
    }
}

pub fn text(alert: &Alert, inputs: &str) -> String {
    let mut lines = vec![summary(alert)];
    match (alert.event, alert.trouble) {
        (Event::Began, Trouble::Silence) => {
            lines.push("Check that the server is up, and still writes to this log.".into())
        }
        (Event::Over, _) if alert.pages == 0 => {}
        (Event::Over, _) if alert.mended == alert.pages => lines.push("None fails now.".into()),
        (Event::Over, _) => lines.push(format!(
            "Seen to be mended: {}. Nobody has asked for the rest lately.",
            number(alert.mended as u64)
        )),
        (Event::Began, _) => {
            lines.push(match alert.trouble {
                Trouble::CrawlerRefused => {
                    "Exempt it from the rate limit or the firewall, or it will crawl less.".into()
                }
                _ => format!("So far {} met this.", count(alert.visitors, "visitor")),
            });
            lines.extend(alert.urls.iter().take(SHOWN).map(|(url, new)| match new {
                Some(new) => format!("- {} may now be {}", shown(url), shown(new)),
                None => format!("- {}", shown(url)),
            }));
            let more = alert.pages.saturating_sub(SHOWN) as u64;
            lines.extend((more > 0).then(|| format!("and {} more", number(more))));
        }
    }
    lines.extend(next(alert, inputs).map(|command| format!("Next: {}", safe::printable(&command))));
    lines.join("\n  ") + "\n"
}

/// Fields may be added, but never renamed or removed.
pub fn json(alert: &Alert, inputs: &str) -> Value {
    let url = |(url, new): &(String, Option<String>)| json!({ "url": shown(url), "successor": new.as_deref().map(shown) });
    json!({
        "id": alert.id,
        "event": alert.event,
        "kind": alert.trouble,
        "site": (!alert.site.is_empty()).then(|| shown(&alert.site)),
        "crawler": (!alert.crawler.is_empty()).then_some(&alert.crawler),
        "since": Time(alert.since),
        "time": Time(alert.time),
        "status": alert.status,
        "pages": alert.pages,
        "visitors": alert.visitors,
        "mended": alert.mended,
        "urls": Vec::from_iter(alert.urls.iter().map(url)),
        "summary": summary(alert),
        "next": next(alert, inputs),
        "text": text(alert, inputs),
    })
}
