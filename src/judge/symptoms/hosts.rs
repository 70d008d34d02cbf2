//! The URLs that work on only one of a site's hosts, and that a rule for the whole host would break.

use hashbrown::{HashMap, HashSet};

use super::variants::{Variant, Verdict};
use crate::error::Result;
use crate::judge::proof::Scope;
use crate::judge::proof::demand::Demand;
use crate::judge::proof::enough::MANY;
use crate::judge::proof::fate::UPGRADE;
use crate::judge::proof::history::History;
use crate::model::Answer;
use crate::store::tally::{Answers, Form, Links, Name, Outline, Page, each_partition};
use crate::url::normalize::Difference;

/// By host, the first such URL.
#[derive(Debug, Clone, Default)]
pub struct HostOnly(HashMap<String, String>);

impl HostOnly {
    pub fn find(variants: &[Variant], scope: &Scope) -> Result<HostOnly> {
        let forms = variants.iter().flat_map(|variant| &variant.forms);
        let doubled =
            forms.filter(|it| it.verdict == Verdict::Duplicate && it.differs.has(Difference::Host));
        let hosts = HashSet::<&str>::from_iter(doubled.filter_map(|form| form.host.as_deref()));
        if hosts.is_empty() {
            return Ok(HostOnly::default());
        }
        let may_be = |outline: &Outline| {
            let all = outline.summary;
            all.has(Answer::Live) && (all.hits >= MANY || outline.summary.has(Answer::Gone))
                || all.has(Answer::Other)
        };
        let answers = Answers::LIVE.and(Answers::OTHER).and(Answers::GONE);
        let shares = each_partition(|own: &mut HostOnly, partition| {
            // The forms that would be the first on those hosts, and those that are not found.
            let may_show = |name: &Name| {
                let host = &*scope.tally.origin(name.head.origin).host;
                scope.tally.answers(name.head.id).has(Answers::GONE)
                    || hosts.contains(host) && own.get(host).is_none_or(|first| name.url() < first)
            };
            let mut wanted = HashSet::new();
            scope.tally.outlines(partition, scope.ask(Links::None), (answers, may_show), |it| {
                wanted.extend(may_be(it).then_some(it.id));
                Ok(())
            })?;
            scope.pages(partition, Links::None, &wanted, |page| {
                let forms = page.forms.iter().filter(|form| hosts.contains(form.host));
                for form in forms.filter(|form| is_only_here(form, page, scope)) {
                    own.add(form.host.to_owned(), form.url);
                }
                Ok(())
            })
        })?;
        let mut all = HostOnly::default();
        shares.into_iter().flat_map(|share| share.0).for_each(|(host, url)| all.add(host, &url));
        Ok(all)
    }

    fn add(&mut self, host: String, url: &str) {
        let first = self.0.entry(host).or_insert_with(|| url.to_owned());
        if url < first.as_str() {
            *first = url.to_owned();
        }
    }

    pub fn get(&self, host: &str) -> Option<&str> {
        self.0.get(host).map(|url| &**url)
    }
}

fn is_only_here(form: &Form, page: &Page, scope: &Scope) -> bool {
    // A WebSocket follows no redirect.
    if form.cells.iter().any(|cell| cell.status == UPGRADE) {
        return true;
    }
    let mut elsewhere = page.forms.iter().filter(|other| other.host != form.host).peekable();
    let now = |form: &Form| History::of(form.cells.iter()).now;
    let is_popular = || {
        let is_busy = form.cells.iter().map(|cell| cell.hits).sum::<u64>() >= MANY;
        let site = is_busy.then(|| scope.sites.index(page.site)).flatten();
        let demand = site.map(|at| Demand::of(form.cells.iter(), &scope.sites.all[at], scope));
        demand.is_some_and(|it| it.visitors.count() >= MANY)
    };
    let is_missed = match elsewhere.peek() {
        None => is_popular(),
        Some(_) => {
            let same_url = Vec::from_iter(elsewhere.filter(|it| it.url == form.url).map(now));
            same_url.contains(&Answer::Gone) && !same_url.contains(&Answer::Live)
        }
    };
    is_missed && now(form) == Answer::Live && !scope.options.known.is_no_page(form.url)
}
