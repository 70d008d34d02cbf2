//! URLs that share one fault of the server, its redirects, the site's links or its sitemap.

use super::{Case, Diagnosis};
use crate::judge::finding::{Finding, Trouble};
use crate::judge::fix::What;
use crate::judge::proof::enough::{HANDFUL, MIN_ALIKE, MIN_ERRORS};
use crate::judge::symptoms::{NoticeKind, Topic};
use crate::judge::worth::Harm;

pub fn find(case: &mut Case) {
    let kind = |finding: &Finding| match finding.trouble {
        Trouble::Notice(kind) if finding.is_current && is_fault(kind, finding) => Some(kind),
        _ => None,
    };
    case.explain(kind, |&kind, family| Diagnosis::new(What::Notice(kind), harm(kind, family)?, ""));
}

fn is_fault(kind: NoticeKind, finding: &Finding) -> bool {
    let demand = &finding.cost.demand;
    match kind {
        // What search engines have never known may be private on purpose.
        NoticeKind::Forbidden => {
            finding.has_worked() && demand.is_known_to_search() || demand.landings > 0
        }
        NoticeKind::TemporaryRedirect => demand.is_known_to_search(),
        // One error after a success may be a hiccup.
        NoticeKind::ServerError => {
            demand.hits >= MIN_ERRORS
                || demand.days > 1
                || demand.crawled > 0 && !finding.has_worked()
        }
        _ => true,
    }
}

/// `None` for the kinds that other causes explain.
fn harm(kind: NoticeKind, family: &[&Finding]) -> Option<Harm> {
    use NoticeKind::*;
    match kind {
        // A browser goes round a loop twenty times, which no one line can fake.
        RedirectLoop | SecretServed => Some(Harm::Certain),
        ServerError | Forbidden | RedirectTo404 => Some(Harm::Lost),
        // Firewalls refuse false crawlers, which ask for few real pages.
        CrawlerRefused => (family.len() >= MIN_ALIKE).then_some(Harm::Wasted),
        // A few pages may well have gone home on purpose.
        RedirectToHome => (family.len() as u64 >= HANDFUL).then_some(Harm::Lost),
        Draft => Some(Harm::Copied),
        RedirectChain | TemporaryRedirect | LinkToRedirect | LinkTagged => Some(Harm::Slowed),
        _ => (kind.topic() == Topic::Sitemap).then_some(Harm::Certain),
    }
}
