//! Asks about what is on the to-do list, and about the rules that would be written.

use hashbrown::{HashMap, HashSet};

use super::content::words;
use super::end::End;
use super::manners::Author::Stranger;
use super::server::Unreached;
use super::site::{LiveSite, Visit, target_of};
use crate::judge::advice::{Advice, What};
use crate::judge::symptoms::{
    Check, Checks, Confidence, DeadPage, Form, NoticeKind, Purpose, Said, Successor, Symptoms,
    Twin, TwinKind, Variant, is_stop_word, split_ending,
};
use crate::model::Answer;
use crate::redirects::rules::{GONE, Hold};
use crate::url::normalize::escapes::readable;
use crate::url::normalize::parts::path_of;
use crate::url::normalize::{Address, Difference, Differences};

/// A second host or a tracking parameter is handled by one template or one rule, so this many
/// pages speak for all.
const SAMPLE: usize = 20;
const OF_ORIGIN: Differences = Differences::of(&[Difference::Host, Difference::Scheme]);

#[derive(Clone, Copy)]
enum Subject<'a> {
    Dead(&'a DeadPage),
    Form(&'a Variant, &'a Form),
    Twin(&'a Twin),
    Fault(NoticeKind),
}

struct Question<'a> {
    finding: &'a str,
    url: &'a str,
    subject: Subject<'a>,
}

type Reply = Result<(Said, String), Unreached>;

/// `name` is the site of the logs that `site` serves.
pub fn check_list(
    findings: &Symptoms,
    advice: &Advice,
    name: &Option<String>,
    purpose: Purpose,
    site: &LiveSite,
) -> Checks {
    let subjects = subjects(findings);
    let fixes = Vec::from_iter(advice.fixes.iter().filter(|fix| fix.site == *name));
    let is_sampled = |what: &What| matches!(what, What::Host { .. } | What::Tagged);
    let listed = fixes.iter().flat_map(|fix| {
        let most = if is_sampled(&fix.what) { SAMPLE } else { usize::MAX };
        fix.items.iter().take(most).map(|item| (&*item.id, Some(&*item.url)))
    });
    let rules =
        advice.rules.iter().filter(|it| it.site == *name && it.is_exact() && it.is_offered());
    let ruled =
        rules.flat_map(|rule| [(rule.finding(), Some(&*rule.from)), (rule.finding(), None)]);
    let mut seen = HashSet::new();
    let questions = listed.chain(ruled).flat_map(|(finding, url)| {
        let own = subjects.get(finding).into_iter().flatten();
        // A dead page's rule may be for another of its spellings.
        own.filter(move |it| {
            url.map_or(matches!(it.subject, Subject::Dead(_)), |url| url == it.url)
        })
    });
    let questions = Vec::from_iter(questions.filter(|it| seen.insert(std::ptr::from_ref(*it))));

    let mut checks = Checks::new(site.time(), purpose);
    let replies = site.each(&questions, |question| {
        let reply = match question.subject {
            Subject::Dead(page) => of_dead(page, site),
            Subject::Form(variant, form) => of_form(variant, form, site),
            Subject::Twin(twin) => of_twin(twin, site),
            Subject::Fault(kind) => of_fault(kind, question.url, site),
        };
        let (said, detail) = reply.unwrap_or_else(|cause| (Said::Nothing, cause.as_detail()));
        Check { time: site.time(), said, detail }
    });
    for (question, check) in questions.iter().zip(replies) {
        checks.add(question.finding, question.url, check);
    }
    for fix in fixes.iter().filter(|fix| is_sampled(&fix.what) && fix.items.len() > SAMPLE) {
        checks.generalize(fix.items.iter().map(|item| (&*item.id, &*item.url)), SAMPLE);
    }
    checks
}

/// By the id of their finding.
fn subjects(findings: &Symptoms) -> HashMap<&str, Vec<Question<'_>>> {
    let dead = findings.dead_pages().map(|page| (&page.id, &page.path, Subject::Dead(page)));
    let forms = findings.variants.iter().flat_map(|page| {
        let wrong = page.forms[1..].iter().filter(|it| it.urgent || it.verdict.gets_rule());
        wrong.map(move |form| (&page.id, &form.url, Subject::Form(page, form)))
    });
    let twins = findings.twins.iter().map(|twin| (&twin.id, &twin.url, Subject::Twin(twin)));
    let notices = findings.notices.iter().filter(|notice| is_mended_by(notice.kind).is_some());
    let faults = notices.flat_map(|notice| {
        notice.items.iter().map(|item| (&item.id, &item.url, Subject::Fault(notice.kind)))
    });
    let mut subjects: HashMap<_, Vec<_>> = HashMap::new();
    for (finding, url, subject) in dead.chain(forms).chain(twins).chain(faults) {
        subjects.entry(&**finding).or_default().push(Question { finding, url, subject });
    }
    subjects
}

/// What a URL does now, in words.
fn told(visit: &Visit) -> String {
    match (visit.end().reply.status, visit.route()) {
        _ if visit.loops => "its redirects go round in a circle".to_owned(),
        (status, route) if route.is_empty() => format!("it answers {status}"),
        (_, route) if visit.leaves_to.is_some() => format!("it goes {route}"),
        (status, route) => format!("it goes {route}, which answers {status}"),
    }
}

fn of_dead(page: &DeadPage, site: &LiveSite) -> Reply {
    let successor = page.successor.as_ref().filter(|new| !new.is_hunch);
    let old = site.visit(&page.path, Stranger);
    let new = successor.map(|new| site.try_target(&new.path, Stranger));
    let old = old?;
    let is_for_now = old.hops[0].answer() == Answer::Temporary;
    if site.works(&old)? && !is_for_now {
        let is_by_rule =
            successor.is_some_and(|new| site.options.rules.are_one(&old.end().target, &new.path));
        return Ok((if is_by_rule { Said::Installed } else { Said::Fixed }, told(&old)));
    } else if old.status() == GONE && !page.is_retired {
        return Ok((Said::Fixed, told(&old)));
    } else if Answer::of(old.status()) == Answer::Forbidden
        || old.leaves_to.is_some()
        || site.ends_at_login(&old)
    {
        return Ok((Said::Objects(Hold::MatchesWorkingUrl), told(&old)));
    }
    let detail = match old.end().answer() {
        Answer::Live if !is_for_now => format!("{}, as it would for any URL", told(&old)),
        _ => told(&old),
    };
    let said = match successor.zip(new.transpose()?) {
        None => Said::StillSo,
        Some((_, Err(hold))) => Said::Objects(hold),
        Some((_, Ok(new))) if new.hops.len() > 1 => Said::Objects(Hold::TargetRedirects),
        Some((_, Ok(new))) if site.other_canonical(new.end()).is_some() => {
            Said::Objects(Hold::OtherCanonical)
        }
        Some((guess, Ok(_))) if guess.confidence == Confidence::High => Said::Confirms,
        Some((guess, Ok(new))) if has_old_name(&new.end().reply.content.title, page, guess) => {
            Said::Confirms
        }
        // That a page exists does not show that it took the old one's place.
        Some(_) => Said::StillSo,
    };
    Ok((said, detail))
}

/// Whether the title has every word of the old slug. For a weak guess, that has to be news.
fn has_old_name(title: &str, page: &DeadPage, guess: &Successor) -> bool {
    let slug = |url: &str| {
        let name = split_ending(path_of(url)).0.rsplit('/').next().unwrap_or_default();
        HashSet::<_>::from_iter(words(&readable(name)).filter(|word| !is_stop_word(word)))
    };
    let (old, title) = (slug(&page.path), HashSet::from_iter(words(title)));
    let is_news = old.len() > 1 && !old.is_subset(&slug(&guess.path));
    let is_named = !old.is_empty() && old.is_subset(&title) && !page.path.contains('?');
    is_named && (is_news || guess.confidence == Confidence::Medium)
}

fn of_form(variant: &Variant, form: &Form, site: &LiveSite) -> Reply {
    match form.differs.overlaps(OF_ORIGIN) {
        true => of_origin(&variant.forms[0], form, site),
        // Its tags were masked, so it gets a harmless one in their place.
        false if form.differs.minus(Differences::TAGS).is_empty() => {
            let mark = if variant.preferred.contains('?') { '&' } else { '?' };
            let tagged = format!("{}{mark}utm_source=slugwatch", variant.preferred);
            of_pair(&tagged, &variant.preferred, site)
        }
        false => of_pair(&site.options.rules.spelling(&form.url), &variant.preferred, site),
    }
}

/// Asks the same server for the page under the host that would go.
fn of_origin(kept: &Form, form: &Form, site: &LiveSite) -> Reply {
    let is_other_scheme = form.scheme.is_some_and(|it| it != site.origin.url.scheme());
    let host = form.host.as_deref().filter(|host| site.has_host(host));
    let Some(host) = host.filter(|_| !is_other_scheme || form.scheme == kept.scheme) else {
        return Ok((Said::Nothing, "not asked: it is at another address".into()));
    };
    let (hop, location) = site.reply_as(host, &site.options.rules.spelling(&form.url))?;
    let is_kept = |url: &url::Url| {
        url.host_str() == kept.host.as_deref()
            && (form.scheme == kept.scheme || Some(url.scheme()) == kept.scheme)
            && site.options.rules.spelling(&target_of(url))
                == site.options.rules.spelling(&kept.url)
    };
    // A relative link names whichever host was asked.
    let is_absolute = hop.reply.content.canonical().is_some_and(|link| link.contains("//"));
    Ok(match (hop.answer(), site.canonical_of(&hop).filter(|_| is_absolute)) {
        (Answer::Moved, _) if location.as_ref().is_some_and(is_kept) => {
            (Said::Installed, format!("{host} redirects"))
        }
        (Answer::Live, Some(url)) if is_kept(&url) => {
            (Said::Fixed, format!("rel=canonical names {url}"))
        }
        (Answer::Live, Some(url)) => (Said::StillSo, format!("rel=canonical names {url}")),
        (Answer::Live, None) => (Said::StillSo, "no rel=canonical names a host".into()),
        _ => (Said::Nothing, format!("not reached: this server does not serve it as {host}")),
    })
}

fn of_twin(twin: &Twin, site: &LiveSite) -> Reply {
    Ok(match of_pair(&twin.url, &twin.keep, site)? {
        // A stub is not meant to look like its page.
        (Said::Objects(Hold::OtherContent), _) if twin.kind == TwinKind::Stub => {
            (Said::StillSo, "it answers 200".into())
        }
        reply => reply,
    })
}

/// For a URL that may be another of the page `keep`.
fn of_pair(url: &str, keep: &str, site: &LiveSite) -> Reply {
    let (own, kept) = (site.visit(url, Stranger), site.try_target(keep, Stranger));
    let (own, kept) = (own?, kept?);
    let first = &own.hops[0];
    let is_sent_there =
        first.answer() == Answer::Moved && site.options.rules.are_one(&own.end().target, keep);
    if is_sent_there && site.end_of(&own)? == End::Page {
        return Ok((Said::Installed, told(&own)));
    }
    let kept = match kept {
        Err(hold) => return Ok((Said::Objects(hold), told(&own))),
        Ok(kept) if kept.hops.len() > 1 && kept.end().target == first.target => {
            return Ok((Said::Fixed, format!("{keep} redirects to it")));
        }
        Ok(kept) if kept.hops.len() > 1 => {
            return Ok((Said::Objects(Hold::TargetRedirects), told(&own)));
        }
        Ok(kept) => kept,
    };
    let canonical = |hop| site.canonical_of(hop).map(|url| target_of(&url));
    let (named, named_by_kept) = (canonical(first), canonical(kept.end()));
    let has_canonical = named.is_some()
        && named == named_by_kept.or(Some(kept.end().target.clone()))
        // A template that names the home page everywhere decides nothing.
        && (named.as_deref() != Some("/") || keep == "/");
    Ok(match first.answer() {
        Answer::Live if has_canonical => {
            (Said::Fixed, format!("rel=canonical names {}", named.unwrap_or_default()))
        }
        Answer::Live if !first.reply.content.is_like(&kept.end().reply.content, &[]) => {
            (Said::Objects(Hold::OtherContent), "it answers 200".into())
        }
        Answer::Live | Answer::Gone if site.other_canonical(kept.end()).is_some() => {
            (Said::Objects(Hold::OtherCanonical), told(&own))
        }
        Answer::Live => (Said::Confirms, "same content, and no rel=canonical settles it".into()),
        Answer::Gone => (Said::Confirms, told(&own)),
        _ => (Said::StillSo, told(&own)),
    })
}

/// What the visit to a URL that works must also show. `None` if the site cannot tell.
fn is_mended_by(kind: NoticeKind) -> Option<fn(&Visit) -> bool> {
    use NoticeKind::*;
    match kind {
        RedirectLoop | RedirectTo404 | RedirectToHome | Forbidden | ServerError | MissingFile => {
            Some(|_| true)
        }
        RedirectChain => Some(|visit| visit.hops.len() <= 2),
        TemporaryRedirect => Some(|visit| visit.hops[0].answer() != Answer::Temporary),
        SitemapDead | SitemapRedirects | LinkToRedirect => {
            Some(|visit| visit.hops[0].answer() == Answer::Live)
        }
        _ => None,
    }
}

fn of_fault(kind: NoticeKind, url: &str, site: &LiveSite) -> Reply {
    let visit =
        site.visit(&site.options.rules.spelling(&Address::parse(url.as_bytes()).target), Stranger)?;
    let is_mended = is_mended_by(kind).is_some_and(|test| test(&visit)) && site.works(&visit)?;
    Ok((if is_mended { Said::Fixed } else { Said::StillSo }, told(&visit)))
}
