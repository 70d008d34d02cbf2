//! All the addresses that serve one site are one fix.

use super::fix::{Fix, Item, What};
use crate::judge::symptoms::{Findings, Notice, NoticeKind};

pub fn join(fixes: &mut Vec<Fix>, findings: &Findings) {
    for notice in findings.notices.iter().filter(|it| it.kind == NoticeKind::OtherAddress) {
        join_site(fixes, notice);
    }
}

fn join_site(fixes: &mut Vec<Fix>, notice: &Notice) {
    let others = Vec::from_iter(notice.items.iter().filter(|item| item.is_current));
    let Some(mut to) = others.first().and_then(|item| item.detail.clone()) else { return };
    let (mut from, mut items) = (Vec::new(), Vec::new());
    let is_host = |fix: &mut Fix| fix.site == notice.site && matches!(fix.what, What::Host { .. });
    let mut findings = Vec::new();
    for fix in fixes.extract_if(.., is_host) {
        if let What::Host { from: own, to: kept } = fix.what {
            (from, to, items, findings) = (own, kept, fix.items, fix.findings);
        }
    }
    from.extend(others.iter().map(|item| item.url.clone()));
    items.extend(others.iter().map(|it| Item {
        url: "/".into(),
        detail: None,
        ..super::notices::item(it)
    }));
    findings.extend(others.iter().map(|item| item.id.clone()));

    // Once another domain redirects, only what fails there alone is left to mend.
    let is_other = |fix: &Fix| others.iter().any(|item| fix.site.as_ref() == Some(&item.url));
    let of_site = fixes.iter().filter(|fix| fix.site == notice.site);
    let urls = hashbrown::HashSet::<String>::from_iter(
        of_site.flat_map(|fix| &fix.items).map(|it| it.url.clone()),
    );
    fixes
        .retain(|fix| !is_other(fix) || fix.what.is_failure() && !urls.contains(&fix.items[0].url));
    fixes.push(Fix { findings, ..Fix::new(&notice.site, What::Host { from, to }, "", items) });
}
