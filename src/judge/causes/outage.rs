//! The whole site fails, or did for a time.

use super::{Case, Diagnosis};
use crate::judge::finding::{Finding, Trouble};
use crate::judge::fix::What;
use crate::judge::symptoms::Outage;
use crate::judge::worth::Harm;
use crate::model::{HOUR, Seconds};

/// A shorter one is a restart, or a flood of requests being turned away.
const MIN_OUTAGE: Seconds = HOUR / 2;

pub fn find(case: &mut Case) {
    let (all, now) = (case.all, case.size.period.1);
    let outage = |finding: &Finding| {
        let outage = all
            .outages
            .iter()
            .filter(|_| finding.trouble == Trouble::Outage)
            .find(|it| it.id == finding.id)?;
        (finding.is_current && outage.end.0 - outage.start.0 >= MIN_OUTAGE).then_some(outage)
    };
    let describe = |&is_down: &bool, family: &[&Finding]| {
        let outages = Vec::from_iter(family.iter().filter_map(|it| outage(it)).cloned());
        let Outage { status, start, end, .. } = outages[0];
        let what = match is_down {
            true => What::SiteDown { status, has_lasted: end.0 - start.0 },
            false => What::Outages { is_over: now - end.0 >= MIN_OUTAGE / 2, outages },
        };
        Diagnosis::new(what, Harm::Certain, "")
    };
    case.explain(|finding| Some(outage(finding)?.is_ongoing), describe);
    // While nothing works, nothing else can be judged or mended.
    if case.fixes.iter().any(|fix| matches!(fix.what, What::SiteDown { .. })) {
        case.unexplained.clear();
    }
}
