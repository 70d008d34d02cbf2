//! What a table says should happen, by the same model that `redirects` writes rules from.

use std::collections::BTreeSet;

use crate::error::Result;
use crate::judge::proof::Scope;
use crate::judge::proof::demand::Demand;
use crate::judge::proof::enough::MIN_WITNESSES;
use crate::model::Answer;
use crate::redirects::rules::{Hold, Matching, Rule, RuleSet, in_loops};
use crate::store::tally::{Answers, Links, Name};
use crate::url::normalize::parts::path_of;
use crate::url::normalize::{Address, escapes};

pub struct MapRules {
    /// In the order in which they are tried.
    pub rules: Vec<Rule>,
}

/// A row, with the old URLs that it stands for and where each should go.
pub struct Claim<'a> {
    pub row: &'a Rule,
    pub pairs: Vec<(Address, Address)>,
    /// The status and the target of its whole chain, if other rows send its target on.
    pub end: Option<(u16, Address)>,
    pub loops: bool,
}

fn addresses(row: &Rule) -> (Address, Address) {
    let (_, old, new) = row.row();
    (Address::parse(old.as_bytes()), Address::parse(new.as_bytes()))
}

impl MapRules {
    pub fn new(rows: &[Rule]) -> MapRules {
        let mut rules = rows.to_vec();
        rules.sort_by_key(|rule| rule.source.rank());
        MapRules { rules }
    }

    pub fn set(&self) -> RuleSet<'_> {
        RuleSet::new(&self.rules, Matching::default())
    }

    /// A row that changes the host or the scheme leads out of the table.
    fn looping(&self) -> BTreeSet<usize> {
        let on_one_origin = |row: &Rule| {
            let (old, new) = addresses(row);
            let stays = new.host.is_empty() || (&new.host, new.https) == (&old.host, old.https);
            let hold = row.hold.filter(|hold| *hold != Hold::Unchanged);
            Rule { hold: if stays { hold } else { Some(Hold::Skipped) }, ..row.clone() }
        };
        let rules = Vec::from_iter(self.rules.iter().map(on_one_origin));
        in_loops(&RuleSet::new(&rules, Matching::default()))
    }

    /// In the order of their lines. A pattern stands for the paths that it gets, of those in the logs and in `listed`.
    pub fn claims(&self, scope: &Scope, listed: &BTreeSet<String>) -> Result<Vec<Claim<'_>>> {
        let (set, looping) = (self.set(), self.looping());
        let claim = |(at, row): (usize, _)| {
            let (old, new) = addresses(row);
            let end = Some(set.end_of(row)).filter(|(_, to)| row.is_exact() && *to != row.to);
            let end = end.map(|(status, to)| {
                (status, Address { target: Address::parse(to.as_bytes()).target, ..new.clone() })
            });
            let pairs = Vec::from_iter(row.is_exact().then_some((old, new)));
            Claim { row, pairs, end, loops: looping.contains(&at) }
        };
        let mut claims = Vec::from_iter(self.rules.iter().enumerate().map(claim));
        let mut paths = self.paths_under_patterns(scope)?;
        paths.extend(listed.iter().filter_map(|url| {
            let reply = set.get(path_of(url)).filter(|it| !self.rules[it.rule].is_exact())?;
            Some((reply.rule, path_of(url).to_owned(), reply.to))
        }));
        for (at, from, to) in paths {
            let (old, new) = addresses(&self.rules[at]);
            claims[at].pairs.push((Address { target: from, ..old }, Address { target: to, ..new }));
        }
        claims.sort_by_key(|claim| claim.row.row().0);
        Ok(claims)
    }

    fn paths_under_patterns(&self, scope: &Scope) -> Result<BTreeSet<(usize, String, String)>> {
        if self.rules.iter().all(Rule::is_exact) {
            return Ok(BTreeSet::new());
        }
        let set = self.set();
        let is_matched = |name: &Name| set.get(&escapes::encode(path_of(name.url()))).is_some();
        let shares =
            scope.gather((Answers::ANY, is_matched), Links::None, |found: &mut Vec<_>, page| {
                let Some(site) = scope.sites.index(page.site) else { return };
                for form in &page.forms {
                    let path = escapes::encode(path_of(form.url));
                    let reply = set.get(&path).filter(|it| !self.rules[it.rule].is_exact());
                    let Some(reply) = reply else { continue };
                    // Scanners' guesses fit a pattern too.
                    let clients =
                        Demand::of(form.cells.iter(), &scope.sites.all[site], scope).witnesses;
                    let was_live = form.cells.iter().any(|cell| cell.answer() == Answer::Live);
                    let is_page = was_live || clients.count() >= MIN_WITNESSES;
                    found.extend(is_page.then_some((reply.rule, path, reply.to)));
                }
            })?;
        Ok(shares.into_iter().flatten().collect())
    }
}
