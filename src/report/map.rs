//! A migration's map as the table that `--from` and `verify` take.

use hashbrown::HashMap;

use crate::error::Result;
use crate::judge::advice::map::{Map, OldUrl};
use crate::model::name_of;
use crate::redirects::rules::{Hold, Rule};
use crate::redirects::servers::tables::{self, COLUMNS, RuleTable};
use crate::redirects::servers::{Output, beside};
use crate::url::normalize::Rules;
use crate::words::{count, number};

const FIGURES: [&str; 5] = ["confidence", "landings", "other_sites", "hits", "runner_up"];

/// `old` is what the file has now. Also returns the whole in a sentence.
pub fn write_map(map: &Map, old: Option<&str>, urls: &Rules) -> Result<(Output, String)> {
    let columns = old.map(tables::columns_of).transpose()?;
    let kept = columns.as_ref().map(|it| tables::kept_in(it, urls)).transpose()?;
    let rules = map.rows.iter().map(|page| rule_of(page, urls)).collect();
    let (rules, warnings) = beside(kept.unwrap_or_default(), rules, &tables::SYNTAX, urls);
    let new: HashMap<_, _> =
        rules.iter().filter(|it| !it.is_kept()).map(|it| (&it.from, it)).collect();
    let row = |page: &OldUrl| Some([tables::cells(new.get(&page.old)?), figures(page)].concat());
    let table = RuleTable {
        header: [&COLUMNS[..], &FIGURES].concat(),
        rows: map.rows.iter().filter_map(row).collect(),
    };
    Ok((Output { text: table.write(old.zip(columns.as_ref())), warnings }, summary(map)))
}

fn rule_of(page: &OldUrl, urls: &Rules) -> Rule {
    let (to, reason, hold) = match &page.new {
        Some(new) => (&*new.path, new.evidence.join("; "), page.hold),
        None => {
            ("", "no new page looks like it; name one, or write 410".into(), Some(Hold::NoTarget))
        }
    };
    Rule { reason, hold, ..Rule::exact(&page.old, to, urls) }
}

fn figures(page: &OldUrl) -> Vec<String> {
    let new = page.new.as_ref();
    let counts = [page.landings, page.other_sites as u64, page.hits].map(|it| it.to_string());
    let confidence = new.map(|new| name_of(new.confidence)).unwrap_or_default();
    let runner_up = new.and_then(|new| new.runner_up.clone()).unwrap_or_default();
    [&[confidence][..], &counts, &[runner_up]].concat()
}

fn summary(map: &Map) -> String {
    let of =
        |test: fn(&OldUrl) -> bool| number(map.rows.iter().filter(|row| test(row)).count() as u64);
    let landings = |test: fn(&OldUrl) -> bool| {
        map.rows.iter().filter(|row| test(row)).map(|row| row.landings).sum::<u64>()
    };
    let cover = match landings(|_| true) {
        0 => "With logs, it would say how much of the search traffic is covered.".to_owned(),
        all => format!(
            "The sure rows cover {}% of the {} from search engines to these URLs.",
            100 * landings(OldUrl::is_sure) / all,
            count(all, "visit")
        ),
    };
    let handled = match map.handled {
        0 => String::new(),
        urls => format!("The new site already redirects or retires {}. ", number(urls as u64)),
    };
    format!(
        "{} to move: {} sure, {} to check, and {} with no guess. {} unchanged. {handled}{cover}",
        count(map.rows.len(), "URL"),
        of(OldUrl::is_sure),
        of(|row| row.new.is_some() && !row.is_sure()),
        of(|row| row.new.is_none()),
        number(map.kept as u64),
    )
}
