//! Explains findings by their causes. One cause is one fix, however many URLs it has.
//!
//! The causes are tried in order. A family that is not worth a fix hands its findings on.

mod contacts;
mod copies;
mod crawl_waste;
mod dead_pages;
mod failing;
mod links;
mod missing_files;
mod moment;
mod outage;
mod spam;

use std::collections::BTreeMap;

pub use crawl_waste::is_large_waste;

use super::finding::Finding;
use super::fix::{Fix, What, Wording};
use super::symptoms::{SiteSize, Symptoms};
use super::worth::{Harm, is_worth};

/// To add a cause, write its file and give it a place here.
const CAUSES: &[Cause] = &[
    outage::find,
    failing::find,
    moment::find,
    spam::find,
    contacts::find,
    links::find,
    dead_pages::by_shape,
    dead_pages::one_by_one,
    dead_pages::the_rest,
    missing_files::find,
    copies::find,
    crawl_waste::find,
];

/// Takes from a site's findings those that it explains.
type Cause = fn(&mut Case);

/// One site's findings, while they are being explained.
pub struct Case<'a> {
    /// The report's lists, for what a finding does not say.
    all: &'a Symptoms,
    site: Option<String>,
    size: SiteSize,
    unexplained: Vec<Finding>,
    fixes: Vec<Fix>,
}

/// What a family of findings would be told as.
struct Diagnosis {
    what: What,
    harm: Harm,
    /// It sets the fix apart from the site's others of its kind, on any night.
    subject: String,
}

impl Diagnosis {
    fn new(what: What, harm: Harm, subject: &str) -> Option<Diagnosis> {
        Some(Diagnosis { what, harm, subject: subject.to_owned() })
    }

    fn worded(wording: &'static Wording, harm: Harm, subject: &str) -> Option<Diagnosis> {
        Diagnosis::new(What::Worded(wording, subject.to_owned()), harm, subject)
    }
}

impl Case<'_> {
    /// Makes a fix of each family that is worth one. `shared` gives what a finding has in common
    /// with its family, and `describe` may decline a family.
    fn explain<K: Ord>(
        &mut self,
        shared: impl Fn(&Finding) -> Option<K>,
        describe: impl Fn(&K, &[&Finding]) -> Option<Diagnosis>,
    ) {
        let mut families: BTreeMap<K, Vec<usize>> = BTreeMap::new();
        for (at, finding) in self.unexplained.iter().enumerate() {
            shared(finding).into_iter().for_each(|key| families.entry(key).or_default().push(at));
        }
        let (mut rows, mut row_of) = (Vec::new(), vec![None; self.unexplained.len()]);
        for (key, places) in families {
            let family = Vec::from_iter(places.iter().map(|&at| &self.unexplained[at]));
            let row = describe(&key, &family).filter(|row| is_worth(row.harm, &family, &self.size));
            if let Some(row) = row {
                places.iter().for_each(|&at| row_of[at] = Some(rows.len()));
                rows.push((row, Vec::new()));
            }
        }
        let mut row_of = row_of.into_iter();
        let mut taken = Vec::new();
        let is_taken = |_: &mut Finding| row_of.next().flatten().map(|at| taken.push(at)).is_some();
        let explained = Vec::from_iter(self.unexplained.extract_if(.., is_taken));
        taken.into_iter().zip(explained).for_each(|(at, finding)| rows[at].1.push(finding));
        let fix =
            |(row, family): (Diagnosis, _)| Fix::new(row.what, &row.subject, family, self.all);
        self.fixes.extend(rows.into_iter().map(fix));
    }
}

/// The fixes of all sites, in no order.
pub fn explain(all: &Symptoms, open: Vec<Finding>) -> Vec<Fix> {
    let mut by_site: BTreeMap<Option<String>, Vec<Finding>> = BTreeMap::new();
    open.into_iter().for_each(|it| by_site.entry(it.site.clone()).or_default().push(it));
    let mut fixes = Vec::new();
    for (site, unexplained) in by_site {
        let mut case = Case { all, size: all.size_of(&site), site, unexplained, fixes: Vec::new() };
        CAUSES.iter().for_each(|cause| cause(&mut case));
        fixes.append(&mut case.fixes);
    }
    copies::drop_those_of_other_domains(&mut fixes);
    fixes
}
