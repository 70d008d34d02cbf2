//! The sentences about a fix: what is wrong, and what that costs.

use std::collections::BTreeSet;

pub use super::advice::{advice, is_undecided};
use super::notices;
use crate::judge::advice::{Cost, Finding, Fix, Relaunch, What};
use crate::judge::symptoms::{Confidence, Move, NoticeKind, Said, Topic, TwinKind};
use crate::url::normalize::Difference;
use crate::words::verb;
use crate::words::{count, number, some_of, span};

pub fn summary(fix: &Fix) -> String {
    let (amount, first) = (fix.items.len(), &fix.items[0]);
    let (pages, urls) = (count(amount, "page"), count(amount, "URL"));
    match &fix.what {
        What::SiteDown { status, has_lasted } => {
            format!(
                "The site is down: nothing has been served for {}, and most requests get a {status}",
                span(*has_lasted)
            )
        }
        What::Outages { outages, .. } => {
            let times = outages.iter().map(|it| {
                format!("{} from {} to {} UTC", it.status, it.start.short(), it.end.short())
            });
            format!("The site answered {}", some_of(&Vec::from_iter(times), 3))
        }
        What::Relaunch(relaunch) => of_relaunch(fix, relaunch),
        What::MovedSection(Move { from, to, .. }) => {
            format!("{pages} moved from {from} to {to}, with no redirect")
        }
        What::DeadPage { queries: 0 } => match (&first.target, fix.since) {
            (Some(target), Some(_)) if first.confidence == Some(Confidence::High) => {
                format!("{} moved to {target}, with no redirect", first.url)
            }
            (_, Some(_)) => format!("{} broke", first.url),
            (_, None) => format!("{} is asked for, and not found", first.url),
        },
        What::DeadPage { queries } => {
            format!("{} is not found, under {} different queries", first.url, number(*queries))
        }
        What::DeadSection { folder, is_routine: true } => {
            format!(
                "Pages under {folder} keep going, and {pages} {} still asked for",
                verb(amount, "is", "are")
            )
        }
        What::DeadSection { folder, .. } if folder == "/" => format!("{pages} are not found"),
        What::DeadSection { folder, .. } => format!("{pages} under {folder} are not found"),
        What::OldUrls if 2 * fix.cost.demand.crawled < fix.cost.demand.hits => {
            format!("{} {} still asked for", count(amount, "dead URL"), verb(amount, "is", "are"))
        }
        What::OldUrls => format!("Search crawlers keep asking for {}", count(amount, "dead URL")),
        What::Worded(wording, subject) => (wording.summary)(fix, subject),
        What::MissingFiles { .. } if amount == 1 => {
            format!("Pages load {}, which is not found", first.url)
        }
        What::MissingFiles { folder: None } => {
            format!("Pages load {} by a relative path, and they are missing", count(amount, "file"))
        }
        What::MissingFiles { folder: Some(folder) } if folder == "/" => {
            format!("Pages load {} that are not found", count(amount, "file"))
        }
        What::MissingFiles { folder: Some(folder) } => {
            format!("Pages load {} under {folder} that are not found", count(amount, "file"))
        }
        What::Host { from, to } => format!(
            "{} {} the same pages as {to}",
            some_of(from, 2),
            verb(from.len(), "serves", "serve")
        ),
        What::Duplicate(difference) => {
            let pages = pages_of(fix);
            format!(
                "{} {} also asked for {}",
                count(pages, "page"),
                verb(pages, "is", "are"),
                describe(*difference)
            )
        }
        What::Tagged => format!("Search crawlers fetch {urls} with tracking or session parameters"),
        What::Twins(kind) => {
            let how = match kind {
                TwinKind::Ending => "also served with another ending",
                TwinKind::Prefix => "also served with or without a prefix",
                TwinKind::Slug => "served under two slugs with one id",
                TwinKind::Id => "also served by an id in place of the slug",
                TwinKind::Folder => "also served in another folder",
                TwinKind::Stub => "now a stub that sends visitors on",
            };
            format!("{pages} {} {how}", verb(amount, "is", "are"))
        }
        What::Notice(NoticeKind::CrawlerRefused) => {
            let names = BTreeSet::from_iter(fix.items.iter().filter_map(|it| it.detail.as_deref()));
            let names = Vec::from_iter(names);
            let are = verb(names.len(), "is", "are");
            format!("{} {are} refused {pages} that others get", some_of(&names, 2))
        }
        What::Notice(kind) => capitalized(&notices::heading(*kind, amount)),
        What::CrawlWaste { kinds, crawlers, share, .. } => {
            let causes = Vec::from_iter(kinds.iter().map(|kind| notices::heading(*kind, 0)));
            let crawlers = notices::crawlers(*crawlers);
            format!("{share:.0}% of {crawlers}' hits go to {}", some_of(&causes, 3))
        }
    }
}

fn of_relaunch(fix: &Fix, relaunch: &Relaunch) -> String {
    let Relaunch { mended, spike_hits, gap, .. } = relaunch;
    let (open, pages) = (fix.items.len(), count(fix.items.len() + mended, "page"));
    let when = match gap {
        Some((from, to)) => {
            format!("during a gap in the logs, from {} to {}", from.date(), to.date())
        }
        None => "at once".to_owned(),
    };
    match (mended, gap) {
        (0, None) => format!("{pages} broke at once, and 404s spiked"),
        (0, _) => format!("{pages} broke {when}"),
        _ => format!(
            "{pages} broke {when}, with a spike of {} 404s; {} {} still not found",
            number(*spike_hits),
            number(open as u64),
            verb(open, "is", "are")
        ),
    }
}

fn capitalized(text: &str) -> String {
    match text.starts_with("robots.txt") {
        true => text.to_owned(),
        false => text[..1].to_uppercase() + &text[1..],
    }
}

fn describe(difference: Difference) -> &'static str {
    match difference {
        Difference::Case => "in another letter case",
        Difference::TrailingSlash => "with or without a trailing slash",
        Difference::IndexFile => "by the name of an index file",
        Difference::DoubleSlash => "with a doubled slash",
        Difference::DotSegment => "with a . or .. in the path",
        Difference::ParamOrder => "with parameters in another order",
        Difference::DefaultParam => "with a parameter that changes nothing",
        _ => "with letters encoded in another way",
    }
}

/// Of a fix for duplicates, which has one finding for each.
fn pages_of(fix: &Fix) -> usize {
    fix.findings().len()
}

/// Empty if nothing is known of it.
pub fn cost(cost: &Cost) -> String {
    let Cost { demand, linked, referred, .. } = cost;
    let parts = [
        (demand.landings > 0)
            .then(|| format!("{} from search engines", count(demand.landings, "visit"))),
        (*referred > 0)
            .then(|| format!("{} from {}", count(*referred, "visit"), cost.other_sites.some(2))),
        (*linked > 0).then(|| {
            format!("{} by own links on {}", count(*linked, "hit"), cost.linked_from.some(2))
        }),
        (demand.crawled > 0)
            .then(|| format!("{} by search crawlers", count(demand.crawled, "hit"))),
    ];
    match Vec::from_iter(parts.into_iter().flatten()).join("; ") {
        text if text.is_empty() && demand.browsers.known() > 1 => {
            format!(
                "{}, on {}",
                count(demand.browsers.known(), "visitor"),
                count(demand.days, "day")
            )
        }
        text => text,
    }
}

/// Says so if most of a fix's hits are those of robots and scripts.
pub fn real_hits(fix: &Fix) -> Option<String> {
    let real = fix.cost.demand.browser_hits + fix.cost.demand.crawled;
    let is_of_anybody = match fix.what {
        What::Notice(kind) => kind == NoticeKind::SecretServed || kind.topic() == Topic::Sitemap,
        _ => matches!(fix.what, What::CrawlWaste { .. }),
    };
    (2 * real < fix.hits && !is_of_anybody)
        .then(|| format!("{} of the hits are by visitors and search crawlers", number(real)))
}

/// Why its redirect or its `Disallow` line is held back.
pub fn objection(item: &Finding) -> Option<String> {
    let of_line = item.hold.map(|hold| format!("no Disallow line: {}", hold.in_words()));
    of_line.or(item.rule_hold.map(|hold| format!("no redirect yet: {}", hold.in_words())))
}

/// What else there is to say of one URL.
pub fn detail(item: &Finding) -> String {
    let saved = item.is_line().then(|| format!("this line saves {}", count(item.hits, "hit")));
    let verdict = objection(item).or(saved);
    // The site's word on where a redirect leads takes the place of the logs'.
    let is_answered = item.check.as_ref().is_some_and(|check| check.said != Said::Nothing);
    let logged = item.detail.clone().filter(|detail| !(is_answered && detail.starts_with("->")));
    Vec::from_iter(logged.into_iter().chain(answer(item)).chain(verdict)).join("; ")
}

/// What the site itself said of one URL.
pub fn answer(item: &Finding) -> Option<String> {
    item.check.as_ref().map(|check| match check.said {
        Said::Nothing => check.detail.clone(),
        _ => format!("on the site: {}", check.detail),
    })
}

/// `None` unless the site was asked.
pub fn checked(fix: &Fix) -> Option<String> {
    let (checked, all) = (fix.checked().count(), fix.items.len());
    fix.is_asked.then(|| match fix.checked().max().map(|time| time.short()) {
        None => "not checked on the site".to_owned(),
        Some(time) if checked == all => format!("checked on the site, {time} UTC"),
        Some(time) => format!("{checked} of {} checked on the site, {time} UTC", count(all, "URL")),
    })
}

/// The first line of a mail.
pub fn subject(fixes: &[Fix], site: Option<&str>) -> String {
    let Some(first) = fixes.first() else { return String::new() };
    let lead = if first.what.is_failure() { "Broken" } else { "Housekeeping" };
    let site = site.or(first.site.as_deref()).map(|site| format!(" on {site}")).unwrap_or_default();
    let of = if fixes.len() > 1 { format!(" (1 of {})", fixes.len()) } else { String::new() };
    format!("{lead}{site}{of}: {}", summary(first))
}

fn urls_in<'a>(fixes: impl Iterator<Item = &'a Fix>) -> usize {
    let urls = fixes.flat_map(|fix| fix.items.iter().map(|item| (&fix.site, &item.url)));
    urls.collect::<hashbrown::HashSet<_>>().len()
}

pub fn dead_pages(fixes: &[Fix]) -> usize {
    urls_in(fixes.iter().filter(|fix| fix.is_about_dead_pages()))
}

/// The whole in a sentence.
pub fn conclusion(fixes: &[Fix]) -> String {
    let urls = |test: &dyn Fn(&Fix) -> bool| urls_in(fixes.iter().filter(|fix| test(fix)));
    let has = |test: fn(&What) -> bool| fixes.iter().filter(|fix| test(&fix.what)).count();
    let down = Vec::from_iter(fixes.iter().filter(|fix| matches!(fix.what, What::SiteDown { .. })));
    let dead = dead_pages(fixes);
    let files = urls(&|fix| matches!(fix.what, What::MissingFiles { .. }));
    let duplicates =
        fixes.iter().filter(|fix| matches!(fix.what, What::Duplicate(_) | What::Twins(_)));
    let forms = duplicates.flat_map(Fix::findings).collect::<hashbrown::HashSet<_>>().len();
    let is_secret = |what: &What| matches!(what, What::Notice(NoticeKind::SecretServed));
    let failing = urls(&|fix| {
        matches!(fix.what, What::Notice(_)) && fix.what.is_failure() && !is_secret(&fix.what)
    });
    let parts = [
        (dead > 0)
            .then(|| format!("{} {} not found", count(dead, "page"), verb(dead, "is", "are"))),
        (failing > 0)
            .then(|| format!("{} {}", count(failing, "URL"), verb(failing, "fails", "fail"))),
        (files > 0)
            .then(|| format!("{} {} missing", count(files, "file"), verb(files, "is", "are"))),
        (has(|what| matches!(what, What::Host { .. })) > 0)
            .then(|| "the site answers at more than one address".to_owned()),
        (forms > 0).then(|| {
            format!("{} {} more than one URL", count(forms, "page"), verb(forms, "has", "have"))
        }),
    ];
    let open = has(|what| !what.is_over());
    let (parts, things) = (Vec::from_iter(parts.into_iter().flatten()), count(open, "thing"));
    let over =
        if open < fixes.len() { " The site failed for a time, and works again." } else { "" };
    let secret = if has(is_secret) > 0 { " A file with secrets is public." } else { "" };
    let conclusion = match (&down[..], &parts[..]) {
        _ if open == 0 => "Nothing to fix.".to_owned(),
        ([_], _) if open == 1 => "The site is down.".to_owned(),
        ([_, ..], _) => {
            let names =
                Vec::from_iter(down.iter().map(|fix| fix.site.as_deref().unwrap_or("the site")));
            format!(
                "{things} to fix: {} {} down.",
                some_of(&names, 2),
                verb(names.len(), "is", "are")
            )
        }
        (_, []) if has(is_secret) > 0 => format!("{things} to fix."),
        (_, []) => format!("{things} to fix, and nothing is broken."),
        _ => format!("{things} to fix: {}.", parts.join(", ")),
    };
    conclusion + secret + over
}
