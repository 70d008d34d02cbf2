//! A plan from a table that someone has reviewed. What the table cannot mean is an error.

use std::collections::BTreeSet;

use hashbrown::HashMap;

use super::plan::Plan;
use crate::error::{Result, fail};
use crate::redirects::rules::{GONE, Hold, Matching, Rule, RuleSet, in_loops, leaves_site};
use crate::url::normalize::{Address, Rules};
use crate::words::{count, some_of};

impl Plan {
    /// `hosts` are sites that the user says are their own. Also returns warnings.
    pub fn of_table(
        rows: Vec<Rule>,
        hosts: &[String],
        urls: &Rules,
    ) -> Result<(Plan, Vec<String>)> {
        let site = |url: &str| urls.site(&Address::parse(url.as_bytes()).host).to_owned();
        let (off, rows): (Vec<_>, Vec<_>) =
            rows.into_iter().partition(|it| it.hold == Some(Hold::TurnedOff));
        let own = own_sites(rows.iter().map(|row| site(row.row().1)), hosts)?;
        let is_own = |url: &str| site(url).is_empty() || own.contains(&site(url));
        let (rows, foreign): (Vec<_>, Vec<_>) =
            rows.into_iter().partition(|row| is_own(row.row().1));
        let (mut plan, mut passed_over) = (Plan::default(), 0);
        for mut row in rows {
            let (line, old, new) = row.row();
            if !row.is_active() {
                let why = row.explained();
                plan.notes.push(format!(
                    "no rule for {old}: line {line} {}",
                    why.trim_start_matches("it ")
                ));
                passed_over += usize::from(row.hold != Some(Hold::NoTarget));
            } else if row.status != GONE
                && (leaves_site(&row.to) || new.starts_with("/\\") || !is_own(new))
            {
                return Err(fail(format!(
                    "line {line}: the target {new:?} leaves the site; if that host is this site, say so with --host"
                )));
            }
            // A page that is to stay has to be spared by the patterns.
            if row.is_active() || row.hold == Some(Hold::Unchanged) {
                row.reason.retain(|_| row.hold.is_none());
                plan.rules.push(row);
            }
        }
        refuse_conflicts(&plan.rules)?;
        plan.rules.sort_by_key(|rule| rule.source.rank());
        refuse_loops(&plan.rules)?;
        plan.notes.extend(slash_note(&plan.rules));
        let of =
            |rows: usize, text: &str| (rows > 0).then(|| format!("{} {text}", count(rows, "row")));
        plan.notes.extend(of(off.len(), "commented out in the table, and so without a rule"));
        plan.notes.extend(of(foreign.len(), "for another host, and so without a rule"));
        Ok((plan, Vec::from_iter(of(passed_over, "got no rule; the notes say why"))))
    }
}

fn own_sites(sites: impl Iterator<Item = String>, hosts: &[String]) -> Result<BTreeSet<String>> {
    let sites = BTreeSet::from_iter(sites.filter(|site| !site.is_empty()));
    if !hosts.is_empty() {
        Ok(hosts.iter().cloned().collect())
    } else if sites.len() > 1 {
        let sites = some_of(&Vec::from_iter(sites), 3);
        Err(fail(format!("the old URLs are on several sites ({sites}); pick one with --host")))
    } else {
        Ok(sites)
    }
}

fn refuse_conflicts(rules: &[Rule]) -> Result<()> {
    let mut firsts = HashMap::new();
    for rule in rules.iter().filter(|rule| rule.is_active()) {
        let first = *firsts.entry(Matching::default().key(&rule.source)).or_insert(rule);
        if first.to != rule.to {
            let ((first, ..), (line, ..)) = (first.row(), rule.row());
            return Err(fail(format!(
                "lines {first} and {line} send {:?} to different targets",
                rule.from
            )));
        }
    }
    Ok(())
}

fn refuse_loops(rules: &[Rule]) -> Result<()> {
    let looping = in_loops(&RuleSet::new(rules, Matching::default()));
    match looping.into_iter().map(|at| &rules[at]).min_by_key(|rule| rule.row().0) {
        Some(rule @ Rule { from, to, .. }) => Err(fail(format!(
            "line {}: {from} -> {to} is part of a cycle, which would loop for ever",
            rule.row().0
        ))),
        None => Ok(()),
    }
}

fn slash_note(rules: &[Rule]) -> Option<String> {
    let risky = rules.iter().filter(|rule| rule.from.strip_suffix('/') == Some(&rule.to));
    let risky = risky.filter(|rule| rule.status != GONE).count();
    (risky > 0).then(|| {
        format!(
            "only a final slash is removed by {}: on a real directory the server adds it back, which loops",
            count(risky, "rule")
        )
    })
}
