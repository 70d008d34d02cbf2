//! The patterns that could stand for many redirects, held against all that is in use.

use std::collections::BTreeMap;

use hashbrown::{HashMap, HashSet};

use super::dead::{DeadPage, Move};
use super::variants::{Variant, Verdict};
use crate::error::Result;
use crate::judge::proof::Scope;
use crate::judge::proof::enough::{DEPLOY, MIN_ALIKE};
use crate::judge::proof::fate::{self, Fate};
use crate::model::Seconds;
use crate::redirects::rules::{Hold, Origin, Rule};
use crate::url::normalize::Difference;
use crate::url::normalize::parts::path_of;
use crate::words::count;

/// Each is held against every live URL, so only those with the most pages are.
const MAX_PATTERNS: usize = 100;

/// A pattern with what is needed to check it.
struct Draft<'a> {
    rule: Rule,
    /// What has not worked since then went with the rest.
    since: Seconds,
    /// The paths that it is meant to take.
    own_paths: HashSet<&'a str>,
}

fn draft<'a>(
    site: &Option<String>,
    [from, to]: [&str; 2],
    pages: Vec<(&String, &'a str)>,
    since: Seconds,
) -> Option<Draft<'a>> {
    let rule = Rule {
        site: site.clone(),
        origin: Origin::Findings(pages.iter().map(|it| it.0.clone()).collect()),
        reason: format!("one rule for {} and any like them", count(pages.len(), "page")),
        ..Rule::of_pattern(from, to).ok()?
    };
    // A stranger's path may have had a `*` or a `:name` in it.
    let pattern = rule.pattern()?;
    pages.iter().all(|(_, path)| pattern.apply(path).is_some()).then_some(())?;
    Some(Draft { rule, since, own_paths: pages.into_iter().map(|it| it.1).collect() })
}

/// `pages` are the dead ones, each with whether it was live.
pub fn find<'a>(
    moves: &[Move],
    pages: impl Iterator<Item = (&'a DeadPage, bool)>,
    variants: &'a [Variant],
    scope: &Scope,
) -> Result<Vec<Rule>> {
    let pages: HashMap<_, _> = pages.map(|page| (&page.0.id, page)).collect();
    let of_moves = moves.iter().filter_map(|section| {
        let own = section.pages.iter().filter_map(|id| pages.get(id));
        let since = own.clone().filter(|it| it.1).map(|it| it.0.first_404.0 + DEPLOY).min();
        let paths = own.clone().map(|(page, _)| (&page.id, &*page.path)).collect();
        let since = since.unwrap_or(Seconds::MIN);
        let mut draft = draft(&section.site, [&section.from, &section.to], paths, since)?;
        for (page, _) in own {
            let hold = page.hold_on_path().or(page.is_retired.then_some(Hold::Retired));
            hold.into_iter().for_each(|hold| draft.rule.hold_back(hold, Some(&page.path)));
        }
        Some(draft)
    });
    let mut drafts = Vec::from_iter(of_moves.chain(of_index_files(variants)));
    drafts.sort_by_key(|draft| std::cmp::Reverse(draft.rule.findings().len()));
    drafts.truncate(MAX_PATTERNS);
    if drafts.is_empty() {
        return Ok(Vec::new());
    }
    let is_obstacle = |at: usize, url: &str, fate| match fate {
        Fate::InUse { hold: Hold::MatchesLivePage, .. }
            if drafts[at].own_paths.contains(path_of(url)) =>
        {
            false
        }
        Fate::InUse { last, .. } => last > drafts[at].since,
        Fate::Left { .. } => false,
    };
    let obstacles =
        fate::under(&Vec::from_iter(drafts.iter().map(|it| &it.rule)), scope, is_obstacle)?;
    let check = |(Draft { mut rule, since, own_paths }, obstacles): (Draft, Vec<_>)| {
        hold_pattern(&mut rule, obstacles, since, |path| own_paths.contains(path), scope);
        rule
    };
    Ok(drafts.into_iter().zip(obstacles).map(check).collect())
}

/// Holds a pattern back for the first URL that stands in its way: one of `in_use`, a page of the
/// sitemap, or a path that has taken a form after `since`.
pub fn hold_pattern(
    rule: &mut Rule,
    in_use: Vec<(Fate, String)>,
    since: Seconds,
    may_take: impl Fn(&str) -> bool,
    scope: &Scope,
) {
    let Some(pattern) = rule.pattern() else { return };
    let takes = |path: &str| pattern.apply(path).is_some() && !may_take(path);
    let sites =
        scope.sites.all.iter().filter(|it| rule.site.as_ref().is_none_or(|own| *own == it.name));
    let listed =
        scope.options.sitemap.all().filter(|it| sites.clone().any(|site| site.may_be(it.site)));
    let listed = listed.map(|entry| path_of(entry.target)).filter(|path| takes(path));
    let posted = sites.clone().filter_map(|site| scope.posts.first_in_use(site, since, takes));
    let in_use = in_use.iter().filter_map(|(fate, url)| match fate {
        Fate::InUse { hold, .. } => Some((*hold, &**url)),
        Fate::Left { .. } => None,
    });
    let obstacles = in_use
        .chain(listed.map(|path| (Hold::MatchesLivePage, path)))
        .chain(posted.map(|path| (Hold::TakesPosts, path)));
    if let Some((hold, url)) = obstacles.min() {
        rule.hold_back(hold, Some(url));
    }
}

/// One for each name of an index file that several folders are also served by.
fn of_index_files(variants: &[Variant]) -> impl Iterator<Item = Draft<'_>> {
    let mut names: BTreeMap<_, BTreeMap<&str, &String>> = BTreeMap::new();
    for variant in variants.iter().filter(|variant| variant.decided) {
        let forms = variant
            .forms
            .iter()
            .filter(|it| it.verdict == Verdict::Duplicate && it.differs.has(Difference::IndexFile));
        for path in forms.filter(|form| !form.has_other_size).map(|form| path_of(form.url.as_str()))
        {
            let folder = path_of(&variant.preferred);
            if let Some(name) =
                path.strip_prefix(folder).filter(|_| folder.len() > 1 && folder.ends_with('/'))
            {
                names.entry((&variant.site, name)).or_default().entry(path).or_insert(&variant.id);
            }
        }
    }
    names.into_iter().filter(|(_, paths)| paths.len() >= MIN_ALIKE).filter_map(
        |((site, name), paths)| {
            let pages = paths.into_iter().map(|(path, id)| (id, path)).collect();
            draft(site, [&format!("/*/{name}"), "/*/"], pages, Seconds::MIN)
        },
    )
}
