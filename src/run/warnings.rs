//! What the user should know about how their logs were read.

use std::collections::BTreeSet;
use std::path::Path;

use super::settings::Settings;
use crate::error::{Error, fail};
use crate::judge::symptoms::Symptoms;
use crate::model::{Skip, Window, name_of};
use crate::read::source::log_name;
use crate::store::scan::{Outcome, PassedOver};
use crate::url::mask::sample;
use crate::words::{count, number, some_of};

/// Real logs have the odd torn line. More than one line in this many is worth a look.
const LOSS_RATIO: u64 = 100;
/// Files named in one message.
const MAX_FILES: usize = 5;

fn samples(file: &Outcome, most: usize) -> String {
    let lines = file.samples.iter().take(most);
    lines
        .map(|line| {
            format!(
                "\n  {} line {} ({}): {}",
                file.path,
                line.line,
                name_of(line.why),
                sample(&line.text)
            )
        })
        .collect()
}

fn hint(file: &Outcome) -> &'static str {
    let has = |why| file.skipped.contains_key(&why);
    if file.note == Some(PassedOver::ErrorLog) {
        "this looks like an error log; pass the access log"
    } else if has(Skip::Binary) && file.path == "-" {
        "some of it is binary; to pipe plain and compressed logs together, use `zcat -f`"
    } else if has(Skip::TooLong) && !has(Skip::Malformed) {
        "a line may be 1 MiB long"
    } else {
        "for a custom access format, pass --log-format; `slugwatch parse` shows how lines are read"
    }
}

/// Files of which a large share was skipped, or which were named and are no access logs.
pub fn losses(files: &[Outcome]) -> Vec<String> {
    let is_lossy = |file: &&Outcome| {
        file.error.is_none()
            && file.note.is_none()
            && file.lost() * LOSS_RATIO > file.requests + file.lost()
    };
    let lossy: Vec<&Outcome> = files.iter().filter(is_lossy).collect();
    let describe = |file: &&Outcome| {
        let (lost, all) = (file.lost(), file.requests + file.lost());
        format!(
            "{}: skipped {} of {} ({}%){}\n  hint: {}",
            file.path,
            number(lost),
            count(all, "line"),
            lost * 100 / all,
            samples(file, 3),
            hint(file)
        )
    };
    let more = lossy.len().checked_sub(MAX_FILES).filter(|&more| more > 0);
    let more = more.map(|more| {
        format!(
            "lines were skipped in {} too; the JSON report lists them",
            count(more, "more file")
        )
    });
    lossy.iter().take(MAX_FILES).map(describe).chain(more).collect()
}

/// What may make the findings mean something else than the user thinks.
pub fn advisories(files: &[Outcome], findings: &Symptoms, settings: &Settings) -> Vec<String> {
    let anonymous = files.iter().filter(|file| file.anonymous && file.path != "-");
    let names: Vec<String> = anonymous
        .map(|file| log_name(Path::new(&file.path)))
        .collect::<BTreeSet<_>>()
        .into_iter()
        .collect();
    let is_local = |file: &&Outcome| file.local_times && settings.format.zone.is_none();
    let refitted: u64 = files.iter().map(|file| file.refitted).sum();
    let misfits =
        Vec::from_iter(files.iter().filter(|file| file.is_misfit).map(|file| &*file.path));
    let unnamed = Vec::from_iter(settings.ranges.unnamed().map(|path| path.display().to_string()));
    let none_verified = findings.crawlers.iter().all(|crawler| crawler.verified == 0);
    let advisories = [
        (findings.unjudged_dead > 0).then(|| {
            format!(
                "{} left out, with no rule and in no total; raise --max-memory",
                count(findings.unjudged_dead, "more dead page")
            )
        }),
        (findings.input.misdated > 0).then(|| {
            format!(
                "{} with a date far from all the others: counted, but not judged",
                count(findings.input.misdated, "request")
            )
        }),
        (!settings.ranges.is_empty() && !findings.crawlers.is_empty() && none_verified).then(|| {
            "no crawler came from an address in its --crawler-ranges: the lists may be old, or the \
             log may have a proxy's addresses"
                .to_owned()
        }),
        (!unnamed.is_empty()).then(|| {
            format!(
                "--crawler-ranges: {} may vouch for any crawler; put the operator in the file's \
                 name, as in google.json",
                some_of(&unnamed, 3)
            )
        }),
        (files.is_empty() && settings.config.state.is_some()).then(|| {
            "no log was read: this is the state alone (to read a pipe, pass -)".to_owned()
        }),
        (settings.config.state.is_some()
            && settings.filter.window != settings.filter.window.in_whole_days())
        .then(|| {
            "a state has whole days (UTC), so --since and --until were widened to those".to_owned()
        }),
        (names.len() > 1).then(|| {
            format!(
                "these logs have no host, and may be different sites: {}; to keep them apart, \
                 pass --split-by file or --split-by folder",
                some_of(&names, 3)
            )
        }),
        (!settings.filter.sites.is_empty() && files.iter().any(|file| file.anonymous))
            .then(|| "some requests have no host, so --host cannot leave them out".to_owned()),
        files.iter().find(is_local).map(|file| {
            format!(
                "{}: its times have no offset, and were taken as UTC; --timezone changes that",
                file.path
            )
        }),
        (!misfits.is_empty()).then(|| {
            format!(
                "--log-format does not fit {}, so the layout was detected",
                some_of(&misfits, 3)
            )
        }),
        (refitted > 0).then(|| {
            format!(
                "{} did not fit the #Fields in force, and were read by another layout",
                count(refitted, "line")
            )
        }),
    ];
    advisories.into_iter().flatten().collect()
}

/// Says what each input held in place of requests.
pub fn no_requests(files: &[Outcome], settings: &Settings) -> Error {
    let total = |why| files.iter().filter_map(|file| file.skipped.get(&why)).sum::<u64>();
    let describe = |file: &Outcome| {
        let reasons: Vec<String> = file
            .skipped
            .iter()
            .map(|(why, lines)| format!("{} {}", number(*lines), name_of(why)))
            .collect();
        let what = match (&file.error, &file.note) {
            (Some(why), _) => why.clone(),
            (_, Some(why)) => why.in_words().to_owned(),
            _ if file.requests > 0 => format!(
                "none of its {} is within --since, --until and --host",
                count(file.requests, "request")
            ),
            _ if reasons.is_empty() => "it is empty".to_owned(),
            _ => format!("every line was skipped ({})", reasons.join(", ")),
        };
        format!("\n  {}: {what}{}", file.path, samples(file, 1))
    };
    let is_narrowed =
        settings.filter.window != Window::default() || !settings.filter.sites.is_empty();
    let unread = files.iter().find(|file| {
        let is_whole = !file.is_corrupt && !file.is_cut_short;
        is_whole && file.lost() > 0
            || matches!(file.note, Some(PassedOver::ErrorLog | PassedOver::NoAccessLog))
    });
    let hint = match unread {
        _ if total(Skip::OutsideWindow) > 0 => {
            "every request is outside --since and --until; a span counts back from now"
        }
        _ if total(Skip::OtherHost) > 0 => "every request is for another site than --host",
        Some(file)
            if settings.config.log_format.is_some() && file.note != Some(PassedOver::ErrorLog) =>
        {
            "no line fits --log-format; without it, the format is detected"
        }
        Some(file) => hint(file),
        // The error has said what to do.
        None if files.iter().any(|file| file.error.is_some()) => "",
        None if files.is_empty() && settings.config.state.is_none() => {
            "the directory has no file in it"
        }
        None if is_narrowed && settings.config.state.is_some() => {
            "the state has nothing within --since, --until and --host"
        }
        None => "pass access logs or their folder, as in `slugwatch /var/log/nginx`",
    };
    let hint = if hint.is_empty() { String::new() } else { format!("\n  hint: {hint}") };
    let more = files.len().saturating_sub(MAX_FILES);
    let more =
        if more > 0 { format!("\n  and {}", count(more, "more file")) } else { String::new() };
    fail(format!(
        "no request found{}{more}{hint}",
        files.iter().take(MAX_FILES).map(describe).collect::<String>()
    ))
}
