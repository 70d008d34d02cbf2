//! The commands that need no logs: `canon`, `slugify` and `lint`.

use std::io::{self, BufRead, BufWriter, IsTerminal, Read, Write};
use std::path::Path;

use crate::check::inspect::live_pages;
use crate::error::{About, Result, fail};
use crate::lists::{read_sitemaps, with_scheme};
use crate::read::source::{MAX_LINE, Stream, read_text};
use crate::report::json;
use crate::run::Need;
use crate::safe::printable;
use crate::words::{count, number};
use crate::{Language, Lint, LintOptions, Normalizer, SlugOptions};
use serde_json::json;

use super::args::{CanonArgs, InputArgs, LintArgs, LogArgs, SlugifyArgs, TextOrJson};
use super::{Failure, Status, console};

const STDIN: &str = "standard input";

fn require_pipe(what: &str) -> Result<()> {
    match io::stdin().is_terminal() {
        true => Err(fail(format!("give {what} as arguments, or one a line on {STDIN}"))),
        false => Ok(()),
    }
}

/// The lines of a list that people write, trimmed, without the blank ones.
fn list(path: &Path) -> Result<Vec<String>> {
    Ok(read_text(path)?
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .map(String::from)
        .collect())
}

pub fn canon(args: CanonArgs) -> Result<Status, Failure> {
    let normalizer = Normalizer::new(args.policy.config()?.normalize)?;
    let mut out = BufWriter::new(io::stdout().lock());
    let mut print = |url: &[u8]| {
        let canonical = normalizer.normalize(url);
        match args.format {
            // A blank line stays, so that the output can be pasted beside the input.
            _ if url.is_empty() => writeln!(out),
            TextOrJson::Text => writeln!(out, "{}", printable(canonical.as_str())),
            TextOrJson::Json => {
                let differs: Vec<_> = canonical.differences().collect();
                json::write_line(
                    &json!({"url": String::from_utf8_lossy(url), "canonical": canonical.as_str(), "differs": differs}),
                    &mut out,
                )
            }
        }
    };
    args.urls.iter().try_for_each(|url| print(url.as_encoded_bytes()))?;
    if args.urls.is_empty() {
        require_pipe("URLs")?;
        // Streamed, and as bytes: this may be a column of a huge log.
        let (mut lines, mut line) =
            (io::BufReader::new(Stream::of_pipe(Box::new(io::stdin())).about(STDIN)?), Vec::new());
        while lines.by_ref().take(MAX_LINE as u64 + 1).read_until(b'\n', &mut line).about(STDIN)?
            > 0
        {
            if line.len() > MAX_LINE {
                return Err(
                    fail(format!("{STDIN}: a line is longer than the limit of 1 MiB")).into()
                );
            }
            line.trim_ascii_end()
                .split(|&byte| byte == b'\r')
                .try_for_each(|url| print(url.trim_ascii()))?;
            line.clear();
        }
    }
    out.flush()?;
    Ok(Status::Done)
}

pub fn slugify(args: SlugifyArgs) -> Result<Status, Failure> {
    let mut options = SlugOptions {
        max_length: args.max_length,
        qualifier: args.qualifier,
        ..SlugOptions::default()
    };
    let code = args.lang.as_deref().and_then(|tag| tag.split(['-', '_']).next());
    if let Some(code) = code.filter(|code| !(2..=3).contains(&code.len())) {
        return Err(fail(format!("--lang: {code:?} is no language code, such as de")).into());
    }
    // Chinese characters are read as Mandarin, and these scripts do not write most vowels.
    const MISREAD: [&str; 10] = ["ja", "jpn", "yue", "ar", "ara", "fa", "fas", "he", "heb", "ur"];
    if let Some(code) = code.filter(|code| MISREAD.contains(&&*code.to_ascii_lowercase())) {
        return Err(fail(format!(
            "--lang: {code:?} would be misread; give the title in Latin letters"
        ))
        .into());
    }
    options.language =
        code.filter(|code| code.eq_ignore_ascii_case("de")).map(|_| Language::German);
    if let Some(reserved) = args.reserved {
        options.reserved = reserved.into_iter().collect();
    }
    for line in args.taken.as_deref().map(list).transpose()?.unwrap_or_default() {
        // A list of paths or URLs will do.
        options
            .taken
            .extend(line.trim_matches(['/', '"']).rsplit('/').next().map(str::to_lowercase));
    }
    let titles = if args.titles.is_empty() {
        require_pipe("titles").and_then(|()| list(Path::new("-")))?
    } else {
        args.titles
    };
    let mut status = Status::Done;
    console::to_stdout(|out| {
        for title in &titles {
            let slug = crate::slugify(title, &options).inspect_err(|error| {
                console::complain("error", &error.to_string());
                status = Status::Failed;
            });
            match (args.format, slug.ok()) {
                (TextOrJson::Json, slug) => {
                    json::write_line(&json!({"title": title, "slug": slug}), &mut *out)?
                }
                (TextOrJson::Text, Some(slug)) => writeln!(out, "{slug}")?,
                // The slugs stay in line with their titles.
                (TextOrJson::Text, None) if titles.len() > 1 => writeln!(out)?,
                (TextOrJson::Text, None) => {}
            }
        }
        Ok(())
    })?;
    Ok(status)
}

#[derive(serde::Serialize)]
struct Audit {
    url: String,
    /// A sitemap or the logs show that it is published.
    live: bool,
    /// `keep`, `fix`, or `leave`: style alone is no reason to move a live page.
    action: &'static str,
    #[serde(flatten)]
    lint: Lint,
}

pub fn lint(args: LintArgs) -> Result<Status, Failure> {
    let normalizer = Normalizer::new(args.policy.config()?.normalize)?;
    let options = LintOptions { normalizer, advice: args.advice, ..LintOptions::default() };
    let (mut new, mut live, mut is_damaged) = (args.urls, Vec::new(), false);
    read_sitemaps(&args.sitemap, |url| live.push(url.to_owned()))?;
    if !args.logs.is_empty() {
        let logs = LogArgs {
            input: InputArgs { paths: args.logs, ..InputArgs::default() },
            policy: args.policy,
            ..LogArgs::default()
        };
        let session = logs.open(logs.settings(Need::Totals)?)?;
        live.extend(session.with_scope(live_pages)?);
        is_damaged = session.complain(false);
    } else if new.is_empty() && live.is_empty() {
        new = require_pipe("URLs").and_then(|()| list(Path::new("-")))?;
    }
    let audit = |url: String, live| {
        let lint = crate::lint(&with_scheme(&url), &options);
        Audit {
            action: if lint.score == 100 {
                "keep"
            } else if live {
                "leave"
            } else {
                "fix"
            },
            url,
            live,
            lint,
        }
    };
    let audits: Vec<Audit> = new
        .into_iter()
        .map(|url| audit(url, false))
        .chain(live.into_iter().map(|url| audit(url, true)))
        .collect();
    if audits.is_empty() {
        return Err(fail("there is no URL to check").into());
    }
    let failed = audits.iter().filter(|audit| audit.lint.score < 100).count();
    console::to_stdout(|out| match args.format {
        TextOrJson::Json => json::write(&json!({"schema": 1, "urls": audits}), out),
        TextOrJson::Text => {
            let shown = audits.iter().filter(|audit| {
                !audit.live || audit.lint.score < 100 || !audit.lint.advice.is_empty()
            });
            shown.into_iter().try_for_each(|audit| write_audit(audit, out))?;
            writeln!(
                out,
                "{} checked, {} failed",
                count(audits.len(), "URL"),
                number(failed as u64)
            )
        }
    })?;
    Ok(Status::of(is_damaged, failed > 0))
}

fn write_audit(Audit { url, action, lint, .. }: &Audit, out: &mut dyn Write) -> io::Result<()> {
    let show = |text: &str| printable(&crate::url::mask::secrets(text));
    writeln!(out, "{:>3}/100  {}", lint.score, show(url))?;
    let mut line = |label: &str, text: &str| writeln!(out, "  {label:<10} {}", show(text));
    for check in lint.checks.iter().filter(|check| !check.passed) {
        line("fails", &format!("{}: {}", check.name, check.rule))?;
    }
    lint.advice.iter().try_for_each(|advice| line("advice", advice))?;
    if *action == "leave" {
        line("leave", "it is live, and style alone is no reason to move a page")?;
    } else {
        (lint.corrected != *url).then(|| line("corrected", &lint.corrected)).transpose()?;
        line("tag", &lint.canonical_tag)?;
    }
    writeln!(out)
}
