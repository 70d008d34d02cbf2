//! Which pages are live, for the commands that need no more than that.

use hashbrown::HashSet;

use crate::error::Result;
use crate::judge::proof::Scope;
use crate::judge::proof::history::History;
use crate::model::Answer;
use crate::store::tally::{Answers, Form, Links, Name};
use crate::url::normalize::parts::path_of;
use crate::url::normalize::{Address, Differences, escapes};

fn is_live(form: &Form) -> bool {
    let history = History::of(form.cells.iter());
    history.is_live()
}

/// The busiest live form of each page, without tags, and with its host if the log has one.
pub fn live_pages(scope: &Scope) -> Result<Vec<String>> {
    let options = scope.options;
    let is_page =
        |name: &Name| !name.head.id.is_file() && !options.known.is_conventional(name.key());
    let shares =
        scope.gather((Answers::LIVE, is_page), Links::None, |urls: &mut Vec<String>, page| {
            let form = crate::judge::proof::page::busiest(page, Answer::Live);
            if is_live(form) && !options.ignores(page) {
                let scheme = if form.https == Some(false) { "http" } else { "https" };
                let origin = if form.host.is_empty() {
                    String::new()
                } else {
                    format!("{scheme}://{}", form.host)
                };
                urls.push(origin + &options.rules.run(form.url, Differences::TAGS).0);
            }
        })?;
    let mut urls = shares.concat();
    urls.sort_unstable();
    urls.dedup();
    Ok(urls)
}

/// Those of `targets` whose very path was seen live, on any site.
pub fn are_live<'t>(
    targets: &[&'t str],
    scope: &Scope,
) -> Result<std::collections::HashSet<&'t str>> {
    let Scope { sites, options, .. } = scope;
    let spelled: Vec<String> =
        targets.iter().map(|target| Address::parse(target.as_bytes()).target).collect();
    let keys: Vec<_> = spelled.iter().map(|target| options.rules.key(target).0).collect();
    let mut busiest: Vec<_> = sites.all.iter().collect();
    busiest.sort_by(|a, b| b.total_exposure().total_cmp(&a.total_exposure()));
    let wanted = busiest
        .iter()
        .take(8)
        .flat_map(|site| keys.iter().map(|key| (&*site.name, &**key)))
        .collect();
    let live = scope.select(&wanted, Links::None, |page| {
        page.forms
            .iter()
            .filter(|form| is_live(form))
            .map(|form| escapes::encode(path_of(form.url)))
            .collect::<Vec<_>>()
    })?;
    let live: HashSet<String> = live.into_iter().flatten().collect();
    Ok(targets
        .iter()
        .zip(&spelled)
        .filter(|(_, target)| live.contains(path_of(target)))
        .map(|(target, _)| *target)
        .collect())
}
