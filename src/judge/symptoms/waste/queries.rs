//! Families that multiply in the query: combinations of filters, and single parameters.

use hashbrown::{HashMap, HashSet};

use super::family::{Family, Pool, URLS_A_PART, is_date};
use crate::judge::proof::enough::MIN_ALIKE;
use crate::judge::symptoms::notices::NoticeKind;
use crate::simd;
use crate::url::normalize::parts::{is_document, path_of, split_query};
use crate::url::normalize::{Difference, param_name};

/// Only the busiest parameters are tried.
const MAX_NAMES: usize = 40;
/// A parameter with more values than a filter has may name the page.
const MAX_CHOICES: usize = 50;

pub fn may_belong(url: &str) -> bool {
    simd::find(*b"?;", url.as_bytes()).is_some()
}

fn pairs(url: &str) -> impl Iterator<Item = &str> {
    let mut rest = split_query(url).1;
    let next = move || {
        let query = rest?;
        let end = simd::find(*b"&;", query.as_bytes());
        rest = end.map(|at| &query[at + 1..]);
        Some(&query[..end.unwrap_or(query.len())])
    };
    std::iter::from_fn(next).filter(|pair| !pair.is_empty())
}

fn value<'a>(url: &'a str, name: &str) -> Option<&'a str> {
    pairs(url).find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))
}

/// What most of these URLs have between their parameters. Perl's scripts write `;`.
fn joint(group: &[usize], pool: &Pool) -> char {
    let queries = group.iter().filter_map(|&at| split_query(&pool.members[at].url).1);
    let with =
        |joint| queries.clone().filter(move |it| simd::find([joint], it.as_bytes()).is_some());
    let semicolons = with(b';').count();
    if with(b'&').take(semicolons).count() < semicolons { ';' } else { '&' }
}

/// One script often serves a whole site, and its query says which page.
fn is_script(path: &str) -> bool {
    path == "/" || is_document(path) && !path.contains("search")
}

pub fn take(pool: &mut Pool) {
    let (mut by_name, mut by_path) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
    let mut in_path = HashMap::<_, Vec<_>>::new();
    for (at, url) in pool.urls().filter(|(_, url)| may_belong(url)) {
        for pair in path_of(url).split(';').skip(1) {
            in_path.entry(param_name(pair)).or_default().push(at);
        }
        for name in pairs(url)
            .filter_map(|pair| Some(param_name(pair)).filter(|name| name.len() < pair.len()))
        {
            let group = by_name.entry(name).or_default();
            group.extend((group.last() != Some(&at)).then_some(at));
        }
        if pairs(url).filter(|pair| !pair.ends_with("=*")).nth(1).is_some() {
            by_path.entry(path_of(url)).or_default().push(at);
        }
    }
    let rules = pool.scope.options.rules;
    let is_session = |name| rules.step_for_name(name) == Some(Difference::SessionId);
    // The tally has one URL for all values of a session, each of which is fetched once.
    for (name, group) in pool.busiest(in_path).into_iter().filter(|it| is_session(it.0)) {
        pool.take(&group, [pool.family(NoticeKind::SessionParameters, format!("/*;{name}="))]);
    }
    let mut names = pool.busiest(by_name);
    names.truncate(MAX_NAMES);
    let is_masked = |(name, group): &(&str, Vec<usize>)| {
        group.iter().all(|&at| value(&pool.members[at].url, name) == Some("*"))
    };
    let (masked, names): (Vec<_>, Vec<_>) = names.into_iter().partition(is_masked);
    for (name, group) in masked {
        let kind = is_session(name).then_some(NoticeKind::SessionParameters);
        if let Some(kind) = kind.or(hint(name).filter(|it| *it == NoticeKind::FrameworkFetches)) {
            pool.take(&group, families(name, &group, (kind, false), pool));
        }
    }
    for (path, group) in pool.busiest(by_path) {
        combinations(path, &group, pool);
    }
    for (name, group) in names {
        parameter(name, &group, pool);
    }
}

fn combinations(path: &str, group: &[usize], pool: &mut Pool) {
    if !pool.is_waste(group) {
        return;
    }
    let urls = Vec::from_iter(pool.crawled(group).map(|member| &*member.url));
    let parts = HashSet::<&str>::from_iter(urls.iter().copied().flat_map(pairs));
    let mut choices = HashMap::<&str, usize>::new();
    parts.iter().for_each(|pair| *choices.entry(param_name(pair)).or_default() += 1);
    let are_many = |is_combined: &dyn Fn(&&str) -> bool| {
        parts.len() * URLS_A_PART <= urls.iter().copied().filter(is_combined).count()
    };
    // The pages of one filter's list are no combinations.
    let are_many_unpaged = || {
        let names = choices.keys().copied().filter(|_| choices.len() <= MAX_NAMES);
        let pagers = Vec::from_iter(names.filter(|name| is_pager(name, group, pool)));
        are_many(&|url| {
            let is_paged = pairs(url).any(|pair| pagers.contains(&param_name(pair)));
            pairs(url).nth(1 + usize::from(is_paged)).is_some()
        })
    };
    // Finding the pagers is slow, and three parameters are a combination with or without one.
    if are_many(&|url| pairs(url).nth(2).is_some()) || are_many_unpaged() {
        let family =
            pool.family(NoticeKind::FilterCombinations, format!("{path}?*{}", joint(group, pool)));
        let may_name_pages = is_script(path) || choices.values().any(|&it| it > MAX_CHOICES);
        let may_be_content = may_name_pages && !pool.is_shunned(group);
        let is_no_filter =
            |pair: &str| !choices.contains_key(param_name(pair)) && !pair.ends_with("=*");
        let covered = group.iter().map(|&at| &*pool.members[at].url);
        let other = covered.filter(|url| pairs(url).any(is_no_filter)).min().map(String::from);
        pool.take(group, [Family { may_be_content, other, ..family }]);
    }
}

/// Whether its values count the pages of a list, or the items that are skipped. Crawlers need those.
fn is_pager(name: &str, group: &[usize], pool: &Pool) -> bool {
    let values = group.iter().filter_map(|&at| value(&pool.members[at].url, name));
    let numbers: Option<Vec<u64>> = values.map(|value| value.parse().ok()).collect();
    numbers.is_some_and(|numbers| {
        let step = numbers.iter().copied().filter(|&it| it > 0).min().unwrap_or(1);
        let is_constant = numbers.iter().all(|&it| it == numbers[0]);
        !is_constant && (step <= 2 || numbers.iter().all(|number| number % step == 0))
    })
}

/// What a parameter's name says that it is for. That makes nothing waste, but it names the kind.
fn hint(name: &str) -> Option<NoticeKind> {
    let name = name.to_ascii_lowercase();
    match &*name {
        "_rsc" => Some(NoticeKind::FrameworkFetches),
        "q" | "s" | "query" => Some(NoticeKind::InternalSearch),
        _ if name.starts_with("search") || name.starts_with("keyword") => {
            Some(NoticeKind::InternalSearch)
        }
        "order" | "ordering" | "orderby" | "order_by" => Some(NoticeKind::SortParameters),
        _ => name.starts_with("sort").then_some(NoticeKind::SortParameters),
    }
}

fn parameter(name: &str, group: &[usize], pool: &mut Pool) {
    if !pool.is_waste(group) {
        return;
    }
    let urls = pool.crawled(group).map(|member| &*member.url);
    let values = || urls.clone().filter_map(|url| value(url, name));
    let paths = HashSet::<&str>::from_iter(urls.clone().map(path_of));
    let is_calendar = values().all(|it| is_date(it) && it.contains('-'))
        && values().any(|value| pool.is_in_future(value));
    // A login that is told where to return to, and links to itself.
    let is_nested = urls.clone().any(|url| url.matches(name).nth(2).is_some());
    let is_added = paths.len() >= MIN_ALIKE || urls.clone().all(|url| pairs(url).nth(1).is_some());
    let verdict = match hint(name) {
        Some(kind @ NoticeKind::InternalSearch) => {
            (kind, name != "s" && paths.iter().any(|path| is_script(path)))
        }
        Some(kind) => (kind, false),
        None if is_calendar => (NoticeKind::Calendar, false),
        None if is_pager(name, group, pool) || !pool.is_shunned(group) => return,
        None => (NoticeKind::EndlessParameters, !is_added && !is_nested),
    };
    drop(urls);
    pool.take(group, families(name, group, verdict, pool));
}

/// `?sort=` and `&sort=` apart, since `*sort=` would also block `resort=`.
fn families(
    name: &str,
    group: &[usize],
    (kind, may_be_content): (NoticeKind, bool),
    pool: &Pool,
) -> Vec<Family> {
    let mut paths = Vec::from_iter(pool.crawled(group).map(|member| path_of(&member.url)));
    paths.sort_unstable();
    paths.dedup();
    // A search or a calendar belongs to its page. Elsewhere its parameter may mean anything.
    let is_local = paths.len() < MIN_ALIKE || kind == NoticeKind::InternalSearch;
    let starts = if is_local { &paths[..paths.len().min(MIN_ALIKE)] } else { &["/*"] };
    let leads = ["?".to_owned(), format!("?*{}", joint(group, pool))];
    let patterns =
        starts.iter().flat_map(|at| leads.iter().map(move |it| format!("{at}{it}{name}=")));
    patterns.map(|pattern| Family { may_be_content, ..pool.family(kind, pattern) }).collect()
}
