//! Families that multiply in the path: repeated segments, calendars, and filters in any order.

use std::collections::BTreeMap;

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::family::{Family, Pool, URLS_A_PART, is_date};
use crate::judge::symptoms::notices::NoticeKind;
use crate::url::normalize::parts::path_of;

/// Filters are looked for in paths with so many slashes. With fewer, a path has one at most.
const DEPTHS: std::ops::RangeInclusive<usize> = 3..=8;
/// How a path starts where ASP.NET keeps a session without cookies.
const SESSION: &str = "/(S(";

fn depth(path: &str) -> usize {
    path.bytes().filter(|&byte| byte == b'/').count()
}

fn segments(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    path.split('/').filter(|segment| !segment.is_empty())
}

pub fn may_belong(url: &str) -> bool {
    url.starts_with(SESSION)
        || depth(url) >= *DEPTHS.start()
        || segments(url).next_back().is_some_and(is_date)
}

pub fn take(pool: &mut Pool) {
    let with_session = pool.urls().filter(|(_, url)| url.starts_with(SESSION)).map(|(at, _)| at);
    let with_session = Vec::from_iter(with_session);
    if !with_session.is_empty() {
        pool.take(&with_session, [pool.family(NoticeKind::SessionParameters, SESSION.into())]);
    }
    repeated(pool);
    calendars(pool);
    filters(pool);
}

/// These are a fault however rare, since there is no end to them.
fn repeated(pool: &mut Pool) {
    let mut groups: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for (at, url) in pool.urls().filter(|&(at, _)| pool.members[at].hits() > 0) {
        let segments: SmallVec<[&str; 16]> = segments(path_of(url)).collect();
        if let Some(last) = repetition(&segments) {
            groups.entry(format!("/{}", segments[..=last].join("/"))).or_default().push(at);
        }
    }
    // They must not crowd out the other kinds.
    const MOST: usize = 20;
    let mut groups = Vec::from_iter(groups);
    groups.sort_by_key(|(_, group)| std::cmp::Reverse(group.len()));
    for (pattern, group) in groups.into_iter().take(MOST) {
        pool.take(&group, [pool.family(NoticeKind::RepeatedSegments, pattern)]);
    }
}

/// Where one segment comes for the third time in a row, or a run of two or three for the second.
fn repetition(segments: &[&str]) -> Option<usize> {
    (1..=3).find_map(|length| {
        let span = if length == 1 { 3 } else { 2 * length };
        let repeats = |run: &[&str]| {
            run[length..] == run[..span - length] && !run.iter().all(|it| is_date(it))
        };
        segments.windows(span).position(repeats).map(|start| start + span - 1)
    })
}

fn calendars(pool: &mut Pool) {
    let mut groups: HashMap<&str, Vec<usize>> = HashMap::new();
    for (at, url) in pool.urls() {
        if let Some(folder) = before_date(path_of(url)) {
            groups.entry(folder).or_default().push(at);
        }
    }
    for (folder, group) in pool.busiest(groups) {
        let is_endless = pool.crawled(&group).any(|it| pool.is_in_future(&it.url[folder.len()..]));
        if is_endless && pool.is_waste(&group) {
            let pattern = format!("{folder}2");
            let covered = pool.urls().map(|(_, url)| url).filter(|url| url.starts_with(&pattern));
            let other = covered.filter(|url| before_date(path_of(url)) != Some(folder)).min();
            let other = other.map(String::from);
            pool.take(&group, [Family { other, ..pool.family(NoticeKind::Calendar, pattern) }]);
        }
    }
}

/// `/events/` of `/events/2031/05/` and of `/events/2031-05-17`.
fn before_date(path: &str) -> Option<&str> {
    let folder = path.trim_end_matches(|c: char| c.is_ascii_digit() || "-/".contains(c));
    let date = path[folder.len()..].strip_prefix('/')?;
    let mut parts = date.split(['-', '/']).filter(|part| !part.is_empty());
    let is_date = parts.next().is_some_and(crate::url::slug::is_year)
        && parts.next().is_some_and(|month| month.parse::<u8>().is_ok_and(|it| it <= 12));
    is_date.then(|| &path[..=folder.len()])
}

fn filters(pool: &mut Pool) {
    let mut groups: HashMap<&str, Vec<usize>> = HashMap::new();
    for (at, url) in pool.urls().filter(|(_, url)| !url.contains('?')) {
        // By its first folder, and by its first two.
        for (end, _) in url.match_indices('/').skip(1).take(2) {
            groups.entry(&url[..=end]).or_default().push(at);
        }
    }
    for (folder, mut group) in pool.busiest(groups) {
        let own = depth(folder);
        for least in DEPTHS.filter(|&least| own > 2 || least > own + 1) {
            group.retain(|&at| depth(&pool.members[at].url) >= least);
            if !pool.has_real_share(&group) {
                break;
            }
            let parts = pool.is_waste(&group).then(|| Parts::of(folder, &group, pool));
            if let Some(parts) = parts.filter(Parts::are_filters) {
                let pattern = format!("{folder}{}", "*/".repeat(least - own));
                let urls = group.iter().map(|&at| &*pool.members[at].url);
                let other = urls.filter(|url| parts.has_own_name(&url[folder.len()..])).min();
                let family = Family {
                    other: other.map(String::from),
                    may_be_content: !pool.is_shunned(&group),
                    ..pool.family(NoticeKind::FilterCombinations, pattern)
                };
                pool.take(&group, [family]);
                break;
            }
        }
    }
}

/// What some paths are made of.
struct Parts<'a> {
    urls: usize,
    /// How many paths have each part, and as bits in which places.
    uses: HashMap<&'a str, (usize, u64)>,
}

fn parts(path: &str) -> impl Iterator<Item = &str> {
    let parts = path.split(['/', ',', '|', '+']).flat_map(|part| part.split("%2C"));
    parts.filter(|part| !part.is_empty())
}

impl<'a> Parts<'a> {
    fn of(folder: &str, group: &[usize], pool: &Pool<'a>) -> Parts<'a> {
        let mut uses: HashMap<&str, (usize, u64)> = HashMap::new();
        for &at in group {
            for (place, part) in parts(&pool.members[at].url[folder.len()..]).enumerate() {
                let (count, places) = uses.entry(part).or_default();
                (*count, *places) = (*count + 1, *places | 1 << place.min(63));
            }
        }
        Parts { urls: group.len(), uses }
    }

    /// A few words in many combinations. Versions, languages and dates keep to their places.
    fn are_filters(&self) -> bool {
        let floats =
            |(part, own): &(&&str, &(usize, u64))| own.1.count_ones() > 1 && !is_date(part);
        self.uses.len() * URLS_A_PART <= self.urls
            && self.uses.iter().filter(floats).count() * 2 > self.uses.len()
    }

    fn has_own_name(&self, path: &str) -> bool {
        parts(path).any(|part| self.uses[part].0 == 1)
    }
}
