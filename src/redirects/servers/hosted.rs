//! Rules for the `_redirects` files of Netlify and Cloudflare Pages.

use super::syntax::{Lines, Statement, Syntax};
use crate::redirects::rules::{GONE, Matching, Part, Pattern, Rule, Source, is_handler};
use crate::url::normalize::{Rules, escapes};
use crate::words::count;

pub const NETLIFY: Syntax = Syntax {
    header: "\
Permanent redirects, made by slugwatch.
Put this at the top of the file _redirects in the site's publish directory.
Test it on a deploy preview: check an old URL, with a query, with `curl -I`.",
    // Without `!`, a file at the old URL would win.
    print: |rule| Ok(pairs(rule)?.iter().map(|pair| format!("{pair} {}!", rule.status)).collect()),
    read: |lines, urls| read(lines[0], 301, urls),
    matching: Matching { ignores_slash: true, ..Syntax::PLAIN.matching },
    many: Some((10_000, "can fail a Netlify deploy; replace some with patterns")),
    ..Syntax::PLAIN
};

pub const CLOUDFLARE: Syntax = Syntax {
    header: "\
Permanent redirects, made by slugwatch.
Put this at the top of the file _redirects in the build output of the Cloudflare Pages project.
Test it on a preview deployment: check an old URL, with a query, with `curl -I`.",
    print: for_cloudflare,
    read: |lines, urls| read(lines[0], 302, urls),
    matching: Matching { drops_html: true, ..Syntax::PLAIN.matching },
    fit: fit_cloudflare,
    many: Some((MAX_STATIC_LINES, "exceed Cloudflare's limit; move the rest to Bulk Redirects")),
    warnings: cloudflare_warnings,
    ..Syntax::PLAIN
};

/// Cloudflare's limits. It counts each line from the first pattern on as dynamic, and silently
/// drops the rest of the file after the last that it allows.
const MAX_STATIC_LINES: usize = 2000;
const MAX_DYNAMIC_LINES: usize = 100;
const MAX_LINE: usize = 1000;

/// `from to`, as both hosts write it.
fn pairs(rule: &Rule) -> Lines {
    match &rule.source {
        Source::Exact(_) => Err("this host cannot match a query exactly"),
        Source::Raw(path) if !is_handler(path) => {
            Err("this host cannot tell the old URL from another spelling, so it could loop")
        }
        Source::Host(_) => Err("this host does that in the settings of its domains"),
        Source::Pattern(pattern) => of_pattern(pattern),
        _ if rule.from.contains(['*', ':']) || rule.to.contains(':') => {
            Err("* and : are pattern syntax here")
        }
        // The status is what counts, but a rule needs some page to show.
        _ if rule.status == GONE => Ok(vec![format!("{} /404.html", escapes::encode(&rule.from))]),
        _ => Ok(vec![format!("{} {}", escapes::encode(&rule.from), rule.to)]),
    }
}

/// A splat also matches nothing at all, and so the folder's own page. A segment comes first.
fn of_pattern(pattern: &Pattern) -> Lines {
    let has_date = pattern.names().any(|part| matches!(part, Part::Date(_)));
    let has_text_after_star =
        pattern.from.contains(&Part::Rest) && pattern.from.last() != Some(&Part::Rest);
    if pattern.to.is_empty() {
        return Err("this host has no pattern for 410; each page needs its own rule");
    } else if has_date || has_text_after_star || pattern.endings() != ["", ""] {
        return Err("this host cannot match a date or an ending; each page needs its own rule");
    }
    let side = |parts: &[Part], rest: &str| {
        let piece = |part: &Part| match part {
            Part::Text(text) => text.clone(),
            Part::Date(name) | Part::Segment(name) => format!(":{name}"),
            Part::Rest => rest.to_owned(),
        };
        parts.iter().map(piece).collect::<String>()
    };
    let pair =
        |[from, to]: [&str; 2]| format!("{} {}", side(&pattern.from, from), side(&pattern.to, to));
    let mut lines = Vec::from([[":first/*", ":first/:splat"], [":first"; 2]].map(pair));
    lines.dedup();
    Ok(lines)
}

fn for_cloudflare(rule: &Rule) -> Lines {
    let lines = Vec::from_iter(pairs(rule)?.iter().map(|pair| format!("{pair} {}", rule.status)));
    if rule.status == GONE {
        Err("Cloudflare Pages cannot answer 410")
    } else if lines.iter().any(|line| line.len() > MAX_LINE) {
        Err("Cloudflare's limit is 1,000 characters a rule")
    } else {
        Ok(lines)
    }
}

/// How many lines of a file Cloudflare takes for static, and how many for dynamic.
fn lines_in(file: &str) -> [usize; 2] {
    let sources = file.lines().filter_map(|line| line.split_whitespace().next());
    let sources = Vec::from_iter(sources.filter(|source| source.starts_with('/')));
    let plain = sources.iter().take_while(|it| !it.contains('*') && !it.contains("/:")).count();
    [plain, sources.len() - plain]
}

fn fit_cloudflare(rules: &mut [Rule], file: &str) {
    let [mut plain, mut dynamic] = lines_in(file);
    let is_written = |it: &&mut Rule| it.is_active() && !it.is_kept() && it.covered_by.is_none();
    for rule in rules.iter_mut().filter(is_written) {
        let lines = for_cloudflare(rule).map_or(0, |lines| lines.len());
        match rule.is_exact() {
            true if plain + lines > MAX_STATIC_LINES => {
                rule.skip("Cloudflare's limit is 2,000 rules")
            }
            true => plain += lines,
            false if dynamic + lines > MAX_DYNAMIC_LINES => {
                rule.skip("Cloudflare's limit is 100 lines for patterns");
            }
            false => dynamic += lines,
        }
    }
}

fn cloudflare_warnings(rules: &[Rule], file: &str) -> Vec<String> {
    let with_query = rules.iter().filter(|it| it.is_active() && it.to.contains('?')).count();
    let dropped = lines_in(file)[1].saturating_sub(MAX_DYNAMIC_LINES);
    let warnings = [
        (with_query > 0).then(|| {
            format!("Cloudflare drops a visitor's query where the target has one, as in {}", count(with_query, "rule"))
        }),
        (dropped > 0).then(|| {
            format!("Cloudflare reads only 100 lines from the first pattern on, and drops the last {}; --replace writes the file anew", count(dropped, "line"))
        }),
    ];
    warnings.into_iter().flatten().collect()
}

/// `usual` is the status of a line that has none.
fn read(line: &str, usual: u16, urls: &Rules) -> Option<Statement> {
    let words = Vec::from_iter(line.split_whitespace().take_while(|word| !word.starts_with('#')));
    let (from, to, status) = match words[..] {
        [from, to] => (from, to, usual),
        [from, to, status] => (from, to, status.trim_end_matches('!').parse().ok()?),
        _ => return None,
    };
    (from.starts_with('/') && matches!(status, 301..=308 | GONE)).then_some(())?;
    let [from, to] = [from, if status == GONE { "" } else { to }].map(|url| {
        url.replace(":first/*", "*").replace(":first/:splat", "*").replace(":first", "*")
    });
    let rule = match Pattern::is_meant_by(&from) {
        true => {
            let on_site = Rule::of_pattern(&from, &to).ok().filter(|_| to.starts_with('/'));
            on_site.or(Rule::of_pattern(&from, "").ok())?
        }
        false => Rule::exact(&from, &to, urls),
    };
    Some((1, vec![Rule { status, ..rule }]))
}
