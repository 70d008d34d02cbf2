//! What stands out in the crawl.

use super::table::{By, Line};
use super::{Crawl, Habits, Top};
use crate::judge::advice::is_large_waste;
use crate::judge::symptoms::Notice;
use crate::lists::crawlers::{Crawler, Purpose};

/// A crawler with fewer hits shows no habit, and nor does one with under a tenth of its kind's.
const MIN_HITS: u64 = 50;
const MIN_PARTS: u64 = 10;
/// The percentages from which answers stand out.
const MIN_REDIRECTED: u64 = 30;
const MIN_NOT_FOUND: u64 = 20;
const MIN_FAILED: u64 = 5;
/// Crawling goes up and down by itself. It stands out when it has changed this many times over.
const MIN_FACTOR: f64 = 2.0;

#[derive(Debug, Clone)]
pub enum Remark {
    Waste(Notice),
    /// Each with its percentage of the crawler's hits.
    Redirected {
        crawler: String,
        percent: u64,
    },
    NotFound {
        crawler: String,
        percent: u64,
        urls: Top,
    },
    Failed {
        crawler: String,
        percent: u64,
    },
    /// In hits a day.
    Change {
        crawler: String,
        rates: [f64; 2],
    },
}

pub(super) fn of(crawl: &Crawl, habits: &[Habits], notices: &[Notice]) -> Vec<Remark> {
    let lines = crawl.table(By::Crawler);
    let purpose = |line: &Line| Crawler::named(&line.key).purpose();
    let is_major = |line: &Line| {
        let kind = lines.iter().filter(|other| purpose(other) == purpose(line));
        let all: u64 = kind.map(|other| other.counts.hits).sum();
        purpose(line) != Some(Purpose::Other) && line.counts.hits >= MIN_HITS.max(all / MIN_PARTS)
    };
    let is_chosen = |notice: &&Notice| {
        lines.iter().any(|line| purpose(line) == notice.waste.map(|waste| waste.crawlers))
    };
    let waste = notices.iter().filter(|it| is_large_waste(it, crawl.input.requests));
    let mut remarks = Vec::from_iter(waste.filter(is_chosen).cloned().map(Remark::Waste));
    for (line @ Line { key, counts }, own) in lines.iter().zip(habits).filter(|it| is_major(it.0)) {
        // An owner may well turn AI crawlers away.
        if purpose(line) == Some(Purpose::Search) {
            let from = |least, hits: u64| Some(hits * 100 / counts.hits).filter(|&it| it >= least);
            let (crawler, urls) = (|| key.clone(), own.not_found.clone());
            let found = [
                from(MIN_FAILED, counts.answers[3])
                    .map(|percent| Remark::Failed { crawler: crawler(), percent }),
                from(MIN_NOT_FOUND, urls.hits).map(|percent| Remark::NotFound {
                    crawler: crawler(),
                    percent,
                    urls,
                }),
                from(MIN_REDIRECTED, counts.answers[1])
                    .map(|percent| Remark::Redirected { crawler: crawler(), percent }),
            ];
            remarks.extend(found.into_iter().flatten());
        }
        let Some(rates) = crawl.periods.map(|it| it.rates(counts.periods)) else { continue };
        let has_changed = rates[0].max(rates[1]) >= MIN_FACTOR * rates[0].min(rates[1]);
        if has_changed && counts.periods.iter().any(|&hits| hits >= MIN_HITS) {
            remarks.push(Remark::Change { crawler: key.clone(), rates });
        }
    }
    remarks
}
