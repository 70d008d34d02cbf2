//! Pages that answer at more than one URL, by the one rule that would mend them.

use std::collections::BTreeSet;

use hashbrown::{HashMap, HashSet};

use super::{Case, Diagnosis};
use crate::judge::finding::{Finding, Kind, Trouble};
use crate::judge::findings::OF_QUERY;
use crate::judge::fix::{Fix, What, Wording};
use crate::judge::symptoms::Verdict;
use crate::judge::worth::Harm;
use crate::model::name_of;
use crate::words::{count, verb};

const FAILS_WITH_TAGS: Wording = Wording {
    kind: "fails-with-tags",
    is_failure: true,
    is_one_accident: false,
    summary: |fix, _| {
        let (pages, answer) =
            (count(fix.items.len(), "page"), verb(fix.items.len(), "answers", "answer"));
        format!("{pages} {answer} 404 once a tracking parameter is added")
    },
    advice: |_, _| {
        "Have the server or its rules ignore unknown parameters, or campaigns lose their visitors."
            .into()
    },
};

pub fn find(case: &mut Case) {
    other_origins(case);
    let difference = |it: &Finding| match it.trouble {
        Trouble::Form(difference, _) => Some(difference),
        _ => None,
    };
    case.explain(difference, |&difference, family| {
        let harm = match family.iter().filter(|it| it.is_current).all(|it| it.is(Kind::Dead)) {
            // Parameters make forms without end.
            _ if OF_QUERY.has(difference) => Harm::Wasted,
            true => Harm::Lost,
            false => Harm::Copied,
        };
        Diagnosis::new(What::Duplicate(difference), harm, &difference.to_string())
    });
    let fails = |it: &Finding| match it.trouble {
        Trouble::Tagged(verdict) => Some(verdict == Verdict::Dead),
        _ => None,
    };
    case.explain(fails, |&fails, _| match fails {
        true => Diagnosis::worded(&FAILS_WITH_TAGS, Harm::Lost, ""),
        false => Diagnosis::new(What::Tagged, Harm::Wasted, ""),
    });
    let twin = |it: &Finding| if let Trouble::Twin(kind) = it.trouble { Some(kind) } else { None };
    case.explain(twin, |&kind, _| Diagnosis::new(What::Twins(kind), Harm::Copied, &name_of(kind)));
}

fn origin(finding: &Finding) -> Option<&String> {
    if let Trouble::OtherOrigin(origin) = &finding.trouble { Some(origin) } else { None }
}

/// All the addresses that serve one site are one fix, so that advice never points both ways.
fn other_origins(case: &mut Case) {
    let mut hits: HashMap<&String, u64> = HashMap::new();
    for finding in case.unexplained.iter().filter(|it| origin(it).is_some() && it.is_current) {
        finding.target.iter().for_each(|to| *hits.entry(to).or_default() += finding.hits);
    }
    let Some(to) = hits.into_iter().max_by_key(|&(to, hits)| (hits, to)).map(|it| it.0.clone())
    else {
        return;
    };
    let goes_there = |it: &Finding| origin(it).filter(|&from| *from != to).map(drop);
    let fixes = case.fixes.len();
    case.explain(goes_there, |(), family| {
        let from = BTreeSet::from_iter(family.iter().filter_map(|it| origin(it)).cloned());
        Diagnosis::new(
            What::Host { from: from.into_iter().collect(), to: to.clone() },
            Harm::Copied,
            "",
        )
    });
    // The row says once where they all go.
    case.fixes[fixes..].iter_mut().flat_map(|fix| &mut fix.items).for_each(|it| it.target = None);
}

/// Once another domain redirects, only what fails there alone is left to mend.
pub fn drop_those_of_other_domains(fixes: &mut Vec<Fix>) {
    let mut mains: HashMap<String, Option<String>> = HashMap::new();
    for fix in fixes.iter() {
        if let What::Host { from, .. } = &fix.what {
            let others = from.iter().filter(|&other| Some(other) != fix.site.as_ref());
            mains.extend(others.map(|other| (other.clone(), fix.site.clone())));
        }
    }
    let on_mains = fixes.iter().filter(|fix| mains.values().any(|main| *main == fix.site));
    let told: HashSet<String> =
        on_mains.flat_map(|fix| &fix.items).map(|it| it.url.clone()).collect();
    fixes.retain(|fix| {
        let is_other = fix.site.as_ref().is_some_and(|site| mains.contains_key(site));
        !is_other || fix.what.is_failure() && !told.contains(&fix.items[0].url)
    });
}
