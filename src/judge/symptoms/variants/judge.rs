//! Gives each form of a page its verdict, and ranks the pages.

use std::cmp::Reverse;

use hashbrown::{HashMap, HashSet};

use super::groups::Group;
use super::page::{Form, Variant, Verdict, is_only_in_query};
use super::preferred::{Convention, choose};
use crate::judge::proof::Scope;
use crate::judge::proof::enough::{MANY, MIN_WITNESSES};
use crate::judge::proof::form::Facts;
use crate::judge::proof::sizes::is_same_size;
use crate::judge::symptoms::id::id;
use crate::model::{Answer, Seconds};
use crate::url::normalize::parts::path_of;
use crate::url::normalize::{Difference, Differences};

pub fn judge(
    group: Group,
    convention: &Convention,
    catch_all: Option<u32>,
    scope: &Scope,
) -> Option<Variant> {
    let Group { site: site_index, key, mut forms } = group;
    let (site, rules) = (&scope.sites.all[site_index], scope.options.rules);
    follow_untagged(&mut forms);
    let choice = choose(&forms, &key, site, convention, scope)?;
    let preferred = forms[choice.form].clone();
    let differences = |form: &Facts| {
        let mut differs = rules.compare(&form.url, &preferred.url);
        differs.set(Difference::Host, form.host != preferred.host);
        differs.set(Difference::Scheme, form.https != preferred.https);
        differs
    };
    // Another page has its own forms: `/tags/C/` belongs with `/tags/C`, not with `/tags/c`.
    let spelling = |form: &Facts| {
        rules.run(&form.url, Differences::ALL.minus(Differences::of(&[Difference::Case]))).0
    };
    let has_own_size = |form: &Facts| {
        form.history.now == Answer::Live
            && !form.is_tagged()
            && form.size.zip(preferred.size).is_some_and(|(a, b)| !is_same_size(a, b))
    };
    let mut other_pages: HashSet<String> =
        forms.iter().filter(|form| has_own_size(form)).map(spelling).collect();
    other_pages.remove(&spelling(&preferred));

    // Where any path answers 200, that alone does not show that anyone uses a form.
    let is_guess = |form: &Facts| {
        catch_all.is_some_and(|size| is_same_size(size, form.sizes.most))
            && form.history.now == Answer::Live
            && form.crawled + form.linked == 0
            && !form.is_tagged()
    };
    let real =
        forms.into_iter().enumerate().filter(|(at, form)| *at == choice.form || !is_guess(form));
    let judged = real.map(|(at, form)| {
        let differs = differences(&form);
        let verdict = match form.history.now {
            _ if at == choice.form => Verdict::Preferred,
            Answer::Moved => Verdict::Redirected,
            _ if has_own_size(&form)
                || !other_pages.is_empty() && other_pages.contains(&spelling(&form)) =>
            {
                Verdict::Lookalike
            }
            Answer::Live
                if differs.minus(Differences::TAGS).is_empty()
                    || form.is_tagged()
                        && preferred.is_tagged()
                        && path_of(&form.url) == path_of(&preferred.url) =>
            {
                Verdict::Tagged
            }
            Answer::Live => Verdict::Duplicate,
            Answer::Gone => Verdict::Dead,
            Answer::Temporary => Verdict::Temporary,
            Answer::Forbidden | Answer::Other => Verdict::Other,
        };
        let hits = form.statuses.values().sum();
        Form {
            takes_posts: verdict.gets_rule()
                && scope.posts.is_in_use(site, &form.url, Seconds::MIN, hits),
            has_other_size: verdict == Verdict::Duplicate
                && may_be_other(differs, &form, &preferred),
            is_listed_apart: verdict == Verdict::Duplicate
                && differs.has(Difference::Case)
                && is_listed_apart(&form, &preferred),
            is_current: form.demand.is_current(site),
            is_noticed: is_noticed(differs, &form),
            urgent: is_urgent(verdict, differs, &form),
            host: Some(form.host).filter(|host| !host.is_empty()),
            scheme: form.https.map(|https| if https { "https" } else { "http" }),
            url: form.url,
            differs,
            verdict,
            hits,
            statuses: form.statuses,
            crawled: form.crawled,
            crawlers: form.crawlers,
            own_links: form.referrers.live,
            demand: form.demand,
            daily: form.daily,
        }
    });
    let mut forms: Vec<Form> = judged.collect();
    if forms.len() < 2 {
        return None;
    }
    // Stable, so ties stay in order of URL.
    forms.sort_by_key(|form| (form.verdict, !form.urgent, Reverse((form.crawled, form.hits))));
    Some(Variant {
        id: id("variant", &site.name, &key),
        site: site.label(),
        preferred: preferred.url,
        reason: choice.reason,
        decided: choice.decided,
        forms,
        key,
    })
}

/// A tagged form is seldom asked for twice, so what its path has done since speaks for it.
fn follow_untagged(forms: &mut [Facts]) {
    let place = |form: &Facts| (form.host.clone(), form.https, path_of(&form.url).to_owned());
    let changed = forms.iter().filter(|form| !form.is_tagged() && form.history.now != Answer::Live);
    let changed: HashMap<_, _> = changed.map(|form| (place(form), form.history)).collect();
    for form in forms.iter_mut().filter(|form| form.is_tagged() && !changed.is_empty()) {
        let Some(history) = changed.get(&place(form)) else { continue };
        let since = history.span(history.now).map(|span| span.first);
        let last = form.history.span(form.history.now).map(|span| span.last);
        if since > last && history.now != Answer::Other {
            form.history.now = history.now;
        }
    }
}

/// Whether the two may be different pages, for all that their sizes show.
fn may_be_other(differs: Differences, form: &Facts, preferred: &Facts) -> bool {
    let is_same = form.size.zip(preferred.size).is_some_and(|(a, b)| is_same_size(a, b));
    // Where pages are counted from 0, `page=1` is the second.
    let has_default =
        |facts: &Facts| facts.url.contains('=') && facts.faults.has(Difference::DefaultParam);
    differs.has(Difference::Case) && sizes_lie_apart(form, preferred)
        || differs.has(Difference::DefaultParam)
            && (has_default(form) || has_default(preferred))
            && !is_same
}

/// An index that links to both `A.html` and `a.html` has two pages. Links to a plain form are not
/// kept, so its count of them has to do.
fn is_listed_apart(form: &Facts, preferred: &Facts) -> bool {
    let is_mostly_linked = |facts: &Facts| 2 * facts.linked > facts.live_hits();
    is_mostly_linked(form)
        && is_mostly_linked(preferred)
        && (preferred.referrers.is_empty() || form.referrers.shares_a_page(&preferred.referrers))
}

/// Whether one form has a steady size that the other has never had.
fn sizes_lie_apart(one: &Facts, other: &Facts) -> bool {
    [(one, other), (other, one)].into_iter().any(|(steady, Facts { sizes, .. })| {
        let is_outside = |size: u32| !is_same_size(size, size.clamp(sizes.least, sizes.most));
        sizes.count > 0 && steady.size.is_some_and(is_outside)
    })
}

/// Scanners try `/index.php` and `//` on every site.
const GUESSED: Differences = {
    use Difference::{DotSegment, DoubleSlash, Encoding, IndexFile};
    Differences::of(&[IndexFile, DoubleSlash, DotSegment, Encoding])
};

fn is_noticed(differs: Differences, form: &Facts) -> bool {
    form.demand.is_known_to_search()
        || form.referrers.live.witnesses.count() >= MIN_WITNESSES
        || form.demand.browsers.count() >= MANY && !differs.overlaps(GUESSED)
}

fn is_urgent(verdict: Verdict, differs: Differences, form: &Facts) -> bool {
    let only_query = is_only_in_query(differs, &form.url);
    match verdict {
        _ if form.demand.hits == 0 => false,
        Verdict::Duplicate | Verdict::Dead | Verdict::Temporary if only_query => form.crawled > 0,
        Verdict::Duplicate | Verdict::Temporary => true,
        Verdict::Dead => is_noticed(differs, form) || !differs.overlaps(GUESSED),
        // Visitors are meant to come with tags, and neither crawlers nor own links are.
        Verdict::Tagged => form.crawled > 0 || !form.referrers.live.pages.is_empty(),
        _ => false,
    }
}

/// By verdict, then by the evidence on the wrong forms. Total hits would favour what monitors poll.
pub fn rank(mut variants: Vec<Variant>) -> Vec<Variant> {
    variants.sort_by_cached_key(|variant| {
        let urgent = variant.is_urgent();
        let wrong = || variant.forms[1..].iter().filter(|form| form.urgent == urgent);
        let sum = |of: fn(&Form) -> u64| wrong().map(of).sum::<u64>();
        let evidence = [
            sum(|form| form.crawled),
            sum(|form| form.own_links.pages.count() as u64),
            sum(|form| form.daily.len() as u64),
            sum(|form| form.hits),
        ];
        (
            !urgent,
            wrong().map(|form| form.verdict).min(),
            Reverse(evidence),
            variant.site.clone(),
            variant.key.clone(),
        )
    });
    variants
}
