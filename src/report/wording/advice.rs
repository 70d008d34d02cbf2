//! What to do about a fix. No sentence advises a redirect that the gate holds back.

use super::notices;
use crate::judge::advice::{Finding, Fix, What};
use crate::judge::symptoms::{Confidence, Said, TwinKind};
use crate::redirects::rules::{Hold, Rule};
use crate::url::normalize::Difference;
use crate::words::verb;
use crate::words::{count, number};

const DECIDE: &str = "to the closest live page, restore it, or answer 410.";

pub fn advice(fix: &Fix) -> String {
    let wide_rule = fix.wide_rule.as_ref();
    let advice = match &fix.what {
        What::SiteDown { .. } => "Check the server and its document root. If the site has closed, redirect it or answer 410.".into(),
        What::Outages { is_over: false, .. } => "It lasts to the end of the logs. The server's error log has the cause.".into(),
        What::Worded(wording, subject) => return (wording.advice)(fix, subject),
        What::Outages { .. } => "It is over. The server's error log for that time has the cause.".into(),
        What::DeadPage { .. } => for_page(&fix.items[0]),
        What::DeadSection { is_routine: true, .. } => {
            "Have the site answer 410 for what it retires, or redirect to a replacement.".into()
        }
        What::MovedSection { .. } if wide_rule.is_some_and(Rule::is_active) => {
            "Redirect them; one pattern covers all.".into()
        }
        _ if fix.is_about_dead_pages() => match wide_rule.and_then(Rule::objection) {
            Some(objection) => format!("{} A pattern is not safe: {objection}.", for_pages(&fix.items)),
            None => for_pages(&fix.items),
        },
        What::MissingFiles { folder: None } => "Start these paths with a slash in the template.".into(),
        What::MissingFiles { .. } => format!("Restore {0}, or stop loading {0}.", verb(fix.items.len(), "it", "them")),
        What::Host { to, .. } => match wide_rule.and_then(Rule::objection) {
            Some(objection) => format!("Keep one, such as {to}, and send the rest there. First note that {objection}."),
            None if fix.checked().next().is_some() => format!("Keep one. Redirect the rest to {to}."),
            None => format!("Keep one. Redirect the rest to {to}, unless rel=canonical says otherwise."),
        },
        What::Duplicate(Difference::IndexFile) => {
            for_forms(&fix.items, "Redirect index files to their folder, and link to the folder.")
        }
        What::Duplicate(_) => for_forms(&fix.items, "Redirect each to the page's own URL, with a 301."),
        What::Twins(TwinKind::Stub) => for_forms(&fix.items, "Answer 301 instead, which search engines trust more."),
        What::Twins(_) if fix.items.iter().all(is_confirmed) => for_forms(&fix.items, "Redirect each to its twin, or set rel=canonical."),
        What::Tagged if fix.checked().next().is_some() => "Give these pages a rel=canonical without the parameters. Do not redirect: that loses the tags.".into(),
        What::Twins(_) => "Check that each pair is one page. Then redirect, or set rel=canonical.".into(),
        What::Tagged => "Check that these pages have rel=canonical, which logs cannot see. Do not redirect: that loses the tags.".into(),
        What::Notice(kind) => notices::advice(*kind).into(),
        What::CrawlWaste { disallow, .. } if disallow.is_empty() => {
            "No Disallow line is safe by these logs. Link to fewer of these URLs, and set rel=canonical.".into()
        }
        _ => "Add the Disallow lines to robots.txt.".into(),
    };
    let has_own_links = fix.is_about_dead_pages() && fix.cost.linked > 0;
    advice + if has_own_links { " Mend your own links too." } else { "" }
}

fn is_confirmed(item: &Finding) -> bool {
    item.check.as_ref().is_some_and(|check| check.said == Said::Confirms)
}

fn for_page(page: &Finding) -> String {
    match (&page.target, page.confidence, page.rule_hold) {
        (target, _, Some(hold)) if hold.forbids_any_target() => {
            let guess =
                target.as_ref().map(|it| format!("It may now be {it}. ")).unwrap_or_default();
            format!(
                "{guess}Restore the page, or have the site itself send visitors on: {}.",
                hold.in_words()
            )
        }
        (Some(target), _, Some(hold)) => {
            format!("It may now be {target}, but {}. Check that first.", hold.in_words())
        }
        (Some(target), Some(Confidence::High), _) => format!("Redirect it to {target}."),
        (Some(target), ..) => format!("It may now be {target}. Check that, and redirect it."),
        _ => format!("Redirect it {DECIDE}"),
    }
}

/// Whether a dead page is one of those that the advice leaves to decide on.
pub fn is_undecided(page: &Finding) -> bool {
    page.target.is_none() && !page.rule_hold.is_some_and(Hold::forbids_any_target)
}

fn for_pages(pages: &[Finding]) -> String {
    let is_in_use = |page: &&Finding| page.rule_hold.is_some_and(Hold::forbids_any_target);
    let (in_use, free): (Vec<_>, Vec<_>) = pages.iter().partition(is_in_use);
    let is_sure =
        |page: &&&Finding| page.confidence == Some(Confidence::High) && page.rule_hold.is_none();
    let sure = free.iter().filter(is_sure).count();
    let likely = free.iter().filter(|page| page.target.is_some()).count() - sure;
    let rest = pages.iter().filter(|page| is_undecided(page)).count();
    let parts = [
        (sure > 0).then(|| format!("Redirect the {} whose new URL is clear.", count(sure, "page"))),
        (likely > 0).then(|| format!("Check the likely new URL of {}.", count(likely, "page"))),
        (rest > 0 && rest < pages.len()).then(|| {
            format!(
                "Decide on the other {}: redirect, restore, or answer 410.",
                number(rest as u64)
            )
        }),
        (rest == pages.len()).then(|| format!("Redirect each {DECIDE}")),
        (!in_use.is_empty()).then(|| {
            format!("Restore the {} whose path is still in use.", count(in_use.len(), "page"))
        }),
    ];
    Vec::from_iter(parts.into_iter().flatten()).join(" ")
}

/// `advice` is for the forms whose rules pass.
fn for_forms(forms: &[Finding], advice: &str) -> String {
    let holds = Vec::from_iter(forms.iter().filter_map(|form| form.rule_hold));
    match holds[..] {
        [] => advice.to_owned(),
        [first, ..] if holds.len() == forms.len() => format!(
            "Link to the page's own URL, and set rel=canonical. A redirect needs a check first: {}.",
            first.in_words()
        ),
        _ => format!(
            "{advice} Leave out the {} marked \"no redirect yet\".",
            count(holds.len(), "URL")
        ),
    }
}
