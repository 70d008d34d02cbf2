//! Each kind of symptom as findings, which is all that the causes know of it.

use super::finding::{Cost, Finding, Loss, Trouble};
use super::proof::links::{OtherSites, OwnLinks};
use super::proof::series::series;
use super::symptoms::{
    DeadPage, Form, Item, Notice, NoticeKind, Outage, Symptoms, Topic, Twin, Variant, Verdict,
};
use crate::model::{DAY, Seconds};
use crate::redirects::rules::Hold;
use crate::url::normalize::{Difference, Differences};

const ORIGIN: Differences = Differences::of(&[Difference::Host, Difference::Scheme]);
pub const OF_QUERY: Differences =
    Differences::of(&[Difference::ParamOrder, Difference::DefaultParam]);

impl Symptoms {
    /// All that has not been mended, however small.
    pub fn open(&self) -> Vec<Finding> {
        let broken = self.broken.iter().filter(|it| it.is_not_found());
        let broken = broken.map(|it| (&it.page, Some(it.page.first_404)));
        let dead = broken.chain(self.missing.iter().map(|it| (&it.page, None)));
        let dead = dead.filter(|(page, _)| page.is_listed || !page.is_meant_to_go());
        let forms = self.variants.iter().flat_map(|variant| {
            let wrong = variant.forms.iter().filter(|form| form.urgent);
            wrong.flat_map(move |form| of_form(variant, form))
        });
        let notices =
            self.notices.iter().filter(|it| !it.kind.is_echo() && !it.kind.is_informational());
        let notices = notices.flat_map(|it| it.items.iter().map(move |item| of_item(it, item)));
        (self.outages.iter().map(of_outage))
            .chain(dead.map(|(page, since)| Finding { since, ..Finding::of_page(page) }))
            .chain(forms)
            .chain(self.twins.iter().filter(|it| it.demand.is_known_to_search()).map(of_twin))
            .chain(notices)
            .collect()
    }
}

fn worst_day(counts: &[(Seconds, u64)]) -> u64 {
    series(counts.iter().copied(), DAY).into_iter().map(|(_, hits)| hits).max().unwrap_or(0)
}

impl Finding {
    pub fn of_page(dead: &DeadPage) -> Finding {
        let DeadPage { has_worked, is_scrap, is_listed, queries, .. } = *dead;
        let (new, loss) =
            (dead.likely_successor(), Loss { has_worked, is_scrap, is_listed, queries });
        Finding {
            hits: dead.hits_404,
            cost: Cost::of(&dead.demand, &dead.own_links, &dead.other_sites),
            is_current: dead.is_current,
            severity: worst_day(&dead.hourly_404),
            target: new.map(|new| new.path.clone()),
            confidence: new.map(|new| new.confidence),
            detail: new.map(|new| new.evidence.join("; ")),
            rule_hold: dead.hold_on_path(),
            ..Finding::new(&dead.id, &dead.site, Trouble::NotFound(loss), &dead.path)
        }
    }
}

fn of_outage(outage: &Outage) -> Finding {
    Finding {
        hits: outage.hits,
        cost: Cost::of(&outage.demand, &OwnLinks::default(), &OtherSites::default()),
        since: Some(outage.start),
        is_current: outage.is_recent,
        ..Finding::new(&outage.id, &outage.site, Trouble::Outage, "/")
    }
}

fn origin(form: &Form) -> String {
    let scheme = form.scheme.map(|scheme| format!("{scheme}://")).unwrap_or_default();
    scheme + form.host.as_deref().unwrap_or_default()
}

/// A form on another host, and in another letter case, has two troubles.
fn of_form(variant: &Variant, form: &Form) -> impl Iterator<Item = Finding> {
    let finding = |trouble| Finding {
        hits: form.hits,
        cost: Cost::of(&form.demand, &form.own_links, &OtherSites::default()),
        is_current: form.is_current && form.is_noticed,
        severity: worst_day(&form.daily),
        rule_hold: form.takes_posts.then_some(Hold::TakesPosts),
        ..Finding::new(&variant.id, &variant.site, trouble, &form.url)
    };
    let elsewhere =
        (form.verdict == Verdict::Duplicate && form.differs.overlaps(ORIGIN)).then(|| {
            let target = Some(origin(&variant.forms[0]));
            Finding { target, ..finding(Trouble::OtherOrigin(origin(form))) }
        });
    let rest = form.differs.minus(ORIGIN).minus(Differences::TAGS);
    // A rule for the path comes first. What then differs in the query is another matter.
    let difference = rest.minus(OF_QUERY).iter().chain(rest.iter()).next();
    // Crawlers fetch whatever answers, so they do not show that it is a page.
    let is_used = variant.forms[0].demand.browsers.count() > 0 || !variant.decided;
    let is_same_page = is_used && !form.has_other_size && !form.is_listed_apart;
    let misspelt = difference.filter(|_| is_same_page).map(|difference| Finding {
        target: variant.decided.then(|| variant.preferred.clone()),
        detail: match form.verdict {
            _ if !variant.decided => Some(format!("or {}; {}", variant.preferred, variant.reason)),
            Verdict::Dead => Some("is not found".to_owned()),
            Verdict::Temporary => Some("redirects only temporarily".to_owned()),
            _ => None,
        },
        ..finding(Trouble::Form(difference, form.verdict))
    });
    let fails_with_tags =
        form.verdict == Verdict::Dead && form.differs.minus(Differences::TAGS).is_empty();
    let tagged = (form.verdict == Verdict::Tagged || fails_with_tags)
        .then(|| Finding { is_current: form.is_current, ..finding(Trouble::Tagged(form.verdict)) });
    [elsewhere, misspelt, tagged].into_iter().flatten()
}

fn of_twin(twin: &Twin) -> Finding {
    Finding {
        hits: twin.demand.hits,
        cost: Cost::of(&twin.demand, &OwnLinks::default(), &OtherSites::default()),
        is_current: twin.is_current,
        target: Some(twin.keep.clone()),
        ..Finding::new(&twin.id, &twin.site, Trouble::Twin(twin.kind), &twin.url)
    }
}

fn of_item(notice: &Notice, item: &Item) -> Finding {
    let (site, kind) = (&notice.site, notice.kind);
    let finding = Finding {
        hits: item.hits,
        cost: Cost::of(&item.demand, &item.own_links, &OtherSites::default()),
        since: item.since,
        // A sitemap tells search engines, and a secret is out, whether or not anybody has come.
        is_current: item.is_current
            || kind.topic() == Topic::Sitemap
            || kind == NoticeKind::SecretServed,
        detail: item.detail.clone(),
        ..Finding::new(&item.id, site, Trouble::Notice(kind), &item.url)
    };
    match notice.waste {
        // It stands or falls as a whole, and is worse for each tenth of a percent.
        Some(waste) => Finding {
            id: notice.id.clone(),
            is_current: true,
            severity: (waste.share * 10.0) as u64,
            hold: Hold::of_trap(kind, item),
            ..finding
        },
        None if kind == NoticeKind::OtherAddress => Finding {
            trouble: Trouble::OtherOrigin(item.url.clone()),
            url: "/".into(),
            target: item.detail.clone(),
            detail: None,
            ..finding
        },
        None => finding,
    }
}
