//! Pages that are not found, and did not all break at once: by their shape, singly, and the rest.

use hashbrown::HashSet;

use super::{Case, Diagnosis};
use crate::judge::finding::Finding;
use crate::judge::fix::What;
use crate::judge::proof::enough::{MIN_ALIKE, SEVERAL};
use crate::judge::worth::{Harm, is_worth};
use crate::model::day;
use crate::url::normalize::parts::split_query;

/// A folder whose pages have gone on this many different days loses them as a matter of course.
const MIN_ROUTINE_DAYS: usize = 5;
/// With more unrelated pages than this, a row for each would bury all else.
const MAX_SINGLE_ROWS: usize = 4;

/// A section that moved or went.
pub fn by_shape(case: &mut Case) {
    let (moves, site) = (&case.all.moves, case.site.clone());
    let describe = |shape: &String, family: &[&Finding]| {
        let ids: HashSet<&String> = family.iter().map(|finding| &finding.id).collect();
        let covers_most =
            |pages: &[String]| 2 * pages.iter().filter(|id| ids.contains(id)).count() > ids.len();
        match moves.iter().find(|it| it.site == site && covers_most(&it.pages)) {
            _ if family.len() < MIN_ALIKE => None,
            Some(section) => {
                Diagnosis::new(What::MovedSection(section.clone()), Harm::Lost, &section.id)
            }
            None => Diagnosis::new(section(family), Harm::Lost, shape),
        }
    };
    case.explain(|finding| finding.loss().and_then(|_| shape(&finding.url)), describe);
}

/// The first folder of a URL, or its script if it has a query. Folders such as `/2019/` and
/// `/12-lamps/` are many of one kind.
fn shape(url: &str) -> Option<String> {
    let (path, query) = split_query(url);
    let Some((first, _)) = path[1..].split_once('/').filter(|(_, rest)| !rest.is_empty()) else {
        return query.map(|_| format!("{path}?"));
    };
    Some(match first.starts_with(|c: char| c.is_ascii_digit()) {
        true => format!("/0{}/", first.chars().find(|c| !c.is_ascii_digit()).unwrap_or('0')),
        false => format!("/{first}/"),
    })
}

fn section(family: &[&Finding]) -> What {
    let days: HashSet<i64> = family.iter().filter_map(|it| Some(day(it.since?.0))).collect();
    What::DeadSection { folder: shared_folder(family), is_routine: days.len() >= MIN_ROUTINE_DAYS }
}

/// The longest start that the URLs have in common, and that ends a folder or a path.
pub fn shared_folder(family: &[&Finding]) -> String {
    let url = &family[0].url;
    let mut starts = url.rmatch_indices(['/', '?']).map(|(at, _)| &url[..=at]);
    let shared = starts.find(|start| family.iter().all(|finding| finding.url.starts_with(start)));
    shared.unwrap_or("/").to_owned()
}

/// The pages that visitors miss.
pub fn one_by_one(case: &mut Case) {
    let is_missed = |finding: &&Finding| {
        let has_people = finding.cost.led.count() > 0 || finding.has_worked();
        finding.loss().is_some_and(|loss| has_people || loss.queries > 0 || loss.is_listed)
            && is_worth(Harm::Lost, &[finding], &case.size)
    };
    let missed: HashSet<String> =
        case.unexplained.iter().filter(is_missed).map(|finding| finding.id.clone()).collect();
    let is_alone = missed.len() <= MAX_SINGLE_ROWS;
    let shared = |it: &Finding| missed.contains(&it.id).then(|| is_alone.then(|| it.id.clone()));
    let all = case.all;
    case.explain(shared, |id, family| match id {
        Some(id) => {
            let page = all.dead_pages().find(|page| page.id == *id)?;
            Diagnosis::new(What::DeadPage { queries: page.queries }, Harm::Certain, &page.key)
        }
        None => Diagnosis::new(section(family), Harm::Certain, "/"),
    });
}

/// All the others that search crawlers come back to, or that several visitors ask for.
pub fn the_rest(case: &mut Case) {
    let is_kept = |finding: &Finding| {
        finding.is_current
            && (finding.cost.demand.crawl_days > 1
                || finding.cost.demand.visitors.count() >= SEVERAL)
    };
    let shared = |finding: &Finding| finding.loss().filter(|_| is_kept(finding)).map(drop);
    case.explain(shared, |(), _| Diagnosis::new(What::OldUrls, Harm::Lost, ""));
}
