//! Endless URLs that crawlers spend their visits on. A site has one robots.txt, and so one fix.

use super::{Case, Diagnosis};
use crate::judge::finding::Finding;
use crate::judge::fix::What;
use crate::judge::gate::disallow;
use crate::judge::symptoms::Notice;
use crate::judge::worth::{Harm, is_worth};
use crate::lists::crawlers::Purpose;
use crate::redirects::rules::Hold;

/// What only AI crawlers waste costs no place in search, so it takes one in this many of all requests.
const AI_PARTS: u64 = 20;

pub fn find(case: &mut Case) {
    let (all, size) = (case.all, case.size.clone());
    let is_open = |notice: &&Notice| {
        let is_open = |item| Hold::of_trap(notice.kind, item) != Some(Hold::AlreadyDisallowed);
        notice.site == case.site && notice.waste.is_some() && notice.items.iter().any(is_open)
    };
    let notices = Vec::from_iter(all.notices.iter().filter(is_open));
    let is_wasted = |it: &Finding| notices.iter().any(|notice| notice.id == it.id).then_some(());
    case.explain(is_wasted, |(), family| {
        let extents = notices.iter().filter_map(|notice| notice.waste);
        let by_search = is_worth(Harm::Wasted, family, &size);
        let crawlers = if by_search { Purpose::Search } else { Purpose::Ai };
        let what = What::CrawlWaste {
            crawlers,
            kinds: notices.iter().map(|notice| notice.kind).collect(),
            share: extents.filter(|it| it.crawlers == crawlers).map(|it| it.share).sum(),
            disallow: notices.iter().flat_map(|it| disallow(it)).map(String::from).collect(),
        };
        let is_large = by_search || notices.iter().any(|it| is_large_for_ai(it, size.requests));
        Diagnosis::new(what, Harm::Certain, "").filter(|_| is_large)
    });
}

fn is_large_for_ai(notice: &Notice, requests: u64) -> bool {
    notice.waste.is_some_and(|it| it.crawlers == Purpose::Ai)
        && notice.hits() * AI_PARTS >= requests
}

/// Whether it takes as large a part of the crawl, or of all `requests`, as a fix needs.
pub fn is_large_waste(notice: &Notice, requests: u64) -> bool {
    let is_of_search = notice
        .waste
        .is_some_and(|it| it.crawlers == Purpose::Search && it.share * AI_PARTS as f64 >= 100.0);
    is_of_search || is_large_for_ai(notice, requests)
}
