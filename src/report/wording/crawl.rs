//! The sentences about the crawl, for the terminal and the HTML page.

use crate::crawl::{
    By, Change, Coverage, Crawl, Habits, Line, Listed, Named, Overview, Periods, Remark, Top,
    kind_of,
};
use crate::judge::proof::enough::MIN_ALIKE;
use crate::lists::crawlers::Crawler;
use crate::model::Time;
use crate::words::{count, number, some_of, span};

/// Some sentences under a heading.
pub struct Block {
    pub title: String,
    pub notes: Vec<Note>,
}

#[derive(Default)]
pub struct Note {
    pub text: String,
    /// The first of the things that it is about, each with what is known of it.
    pub examples: Vec<(String, String)>,
    /// How many there are, if the examples are not all.
    pub count: usize,
}

fn note(text: String) -> Note {
    Note { text, ..Note::default() }
}

/// `None` if there are no URLs. `text` is given how many there are.
fn about(top: &Top, noun: &str, text: impl FnOnce(String) -> String) -> Option<Note> {
    let facts = |it: &Named| {
        let last = it.last.map(|time| format!("last on {}", time.date()));
        let hits = (it.hits > 0).then(|| count(it.hits, "hit"));
        Vec::from_iter(hits.into_iter().chain(last)).join(", ")
    };
    let examples = top.urls.iter().map(|it| (it.url.clone(), facts(it))).collect();
    (top.count > 0).then(|| Note {
        text: text(count(top.count, noun)),
        examples,
        count: top.count as usize,
    })
}

pub fn percent(part: u64, whole: u64) -> String {
    match 100.0 * part as f64 / whole.max(1) as f64 {
        share if part > 0 && share < 1.0 => "<1%".to_owned(),
        // All of them is another matter than nearly all.
        share if part < whole && share > 99.0 => "99%".to_owned(),
        share => format!("{share:.0}%"),
    }
}

pub fn rate(hits_a_day: f64) -> String {
    if hits_a_day < 100.0 { format!("{hits_a_day:.1}") } else { number(hits_a_day.round() as u64) }
}

pub fn change([before, after]: [f64; 2]) -> String {
    match after / before {
        _ if after == 0.0 && before == 0.0 => String::new(),
        _ if before == 0.0 => "new".to_owned(),
        factor @ 10.0.. => format!("x{factor:.0}"),
        factor => format!("{:+.0}%", ((factor - 1.0) * 100.0).round() + 0.0),
    }
}

pub fn headline(crawl: &Crawl) -> String {
    let input = &crawl.input;
    let time = input.first.zip(input.last).map_or(0, |(first, last)| last.0 - first.0 + 1);
    let hits = match crawl.hits() {
        0 => "none".to_owned(),
        hits => format!("{} ({})", number(hits), percent(hits, input.requests)),
    };
    format!(
        "{}, {}. These crawlers made {hits} of them.",
        span(time),
        count(input.requests, "request")
    )
}

pub fn periods(periods: &Periods) -> String {
    let [before, after] = [0, 1].map(|at| {
        let window = periods.windows[at];
        let days = format!("{:.1}", periods.days[at]);
        let [first, last] = [window.since, window.until - 1].map(|time| Time(time).date());
        format!("{first} to {last} ({} days of logs)", days.trim_end_matches(".0"))
    });
    format!("Hits a day from {before}, against {after}.")
}

/// How far the names can be trusted.
pub fn trust(crawl: &Crawl) -> String {
    let lines = &crawl.tables[0].lines;
    let mut text = match lines.iter().map(|line| line.counts.verified).sum::<u64>() {
        0 => {
            "A crawler is known only by the name that it gives, which anyone can claim.".to_owned()
        }
        all if all == crawl.hits() => "Every hit is verified by its address.".to_owned(),
        some => format!(
            "{} verified by their address; the rest only claim their name.",
            count(some, "hit")
        ),
    };
    let claims =
        crawl.false_claims.iter().map(|(name, hits)| format!("{} as {name}", number(*hits)));
    if !crawl.false_claims.is_empty() {
        text += &format!(" Left out as false: {}.", some_of(&Vec::from_iter(claims), 3));
    }
    text
}

pub fn blocks(overview: &Overview) -> Vec<Block> {
    let blocks = [
        ("What stands out", overview.remarks.iter().map(remark).collect()),
        ("What search crawlers do not reach", coverage(&overview.coverage)),
        ("AI crawlers and assistants", of_ai(overview)),
    ];
    let blocks = blocks.into_iter().map(|(title, notes)| Block { title: title.to_owned(), notes });
    blocks.filter(|block| !block.notes.is_empty()).collect()
}

/// When each of the busiest search crawlers last came, what it crawls, and what it has never reached.
pub fn search_crawlers(overview: &Overview, lines: &[Line]) -> Vec<Block> {
    let block = |(crawler, unreached): &(Crawler, Top)| {
        let (Line { key, counts }, habits) =
            lines.iter().zip(&overview.habits).find(|(_, it)| it.crawler == *crawler)?;
        let last = counts.times()[1]?.short();
        let share = |(name, hits): &(String, u64)| {
            (
                name.clone(),
                format!("{}, {}", count(*hits, "hit"), percent(*hits, counts.answers[0])),
            )
        };
        let busiest = Vec::from_iter(habits.sections.iter().take(3).map(|(name, _)| name));
        let notes = [
            Some(note(format!(
                "It last came on {last} UTC, and has made {} to {}.",
                count(counts.hits, "hit"),
                count(counts.urls, "URL")
            ))),
            (!busiest.is_empty()).then(|| Note {
                text: format!("The sections that it crawls most: {}", some_of(&busiest, 3)),
                examples: habits.sections.iter().map(share).collect(),
                count: habits.sections.len(),
            }),
            about(unreached, "page", |pages| {
                format!("It has never fetched {pages} that visitors use.")
            }),
            about(&habits.not_found, "URL", |urls| format!("It did not find {urls}.")),
        ];
        Some(Block { title: key.clone(), notes: notes.into_iter().flatten().collect() })
    };
    overview.coverage.unreached_by.iter().filter_map(block).collect()
}

/// The whole of a comparison in a sentence.
pub fn comparison(crawl: &Crawl, periods: &Periods) -> String {
    let hits = [0, 1].map(|at| crawl.tables[0].lines.iter().map(|it| it.counts.periods[at]).sum());
    let ([before, after], rates) =
        (periods.windows.map(|it| Time(it.since).format("%B %Y")), periods.rates(hits));
    let change = Some(change(rates)).filter(|it| !it.is_empty()).map(|it| format!(" ({it})"));
    format!(
        "Crawlers made {} hits a day in {after}, against {} in {before}{}.",
        rate(rates[1]),
        rate(rates[0]),
        change.unwrap_or_default()
    )
}

pub fn large_change(Change { by, key, rates, sections, crawlers }: &Change) -> String {
    let subject = match by {
        By::Crawler => key.clone(),
        By::Answer => format!("Answers with status {key}"),
        _ => format!("Crawls of {key}"),
    };
    let parts = |lead: &str, parts: &[(String, f64)]| {
        let parts = parts.iter().map(|(name, more)| {
            format!("{name} ({}{})", if *more < 0.0 { "-" } else { "+" }, rate(more.abs()))
        });
        Some(Vec::from_iter(parts).join(", "))
            .filter(|it| !it.is_empty())
            .map(|it| format!("{lead} {it}"))
    };
    let places =
        Vec::from_iter([parts("in", sections), parts("by", crawlers)].into_iter().flatten());
    let places = if places.is_empty() {
        "spread over the site".to_owned()
    } else {
        format!("mostly {}", places.join(", and "))
    };
    let verb = if rates[1] > rates[0] { "rose" } else { "fell" };
    format!("{subject} {verb} from {} to {} a day, {places}.", rate(rates[0]), rate(rates[1]))
}

pub fn remark(remark: &Remark) -> Note {
    match remark {
        Remark::Waste(notice) => {
            let site = notice.site.as_ref().map(|site| format!(" on {site}")).unwrap_or_default();
            let patterns = notice.items.iter().map(|it| (it.url.clone(), count(it.hits, "hit")));
            let text = format!("Waste{site}, by {}.", super::summary(notice));
            Note { text, examples: patterns.collect(), count: notice.items.len() }
        }
        Remark::Redirected { crawler, percent } => {
            note(format!("{percent}% of {crawler}'s hits are redirected."))
        }
        Remark::Failed { crawler, percent } => {
            note(format!("{percent}% of {crawler}'s hits fail or are refused."))
        }
        Remark::NotFound { crawler, percent, urls } => {
            let text = |urls| {
                format!("{percent}% of {crawler}'s hits go to {urls} that it does not find.")
            };
            about(urls, "URL", text).unwrap_or_default()
        }
        Remark::Change { crawler, rates } => {
            let [before, after] = rates.map(rate);
            let verb = if rates[1] > rates[0] { "rose" } else { "fell" };
            note(format!("{crawler} {verb} from {before} to {after} hits a day in the last week."))
        }
    }
}

fn coverage(coverage: &Coverage) -> Vec<Note> {
    if !coverage.has_search {
        return Vec::new();
    }
    let unreached = about(&coverage.unreached, "page", |pages| {
        format!("Visitors use {pages} that no search crawler has fetched.")
    });
    let mut notes = match &coverage.listed {
        Some(listed) => of_sitemap(listed).chain(unreached).collect(),
        None => vec![unreached.unwrap_or(note("Every page that visitors use was crawled.".into()))],
    };
    let Coverage { waits, waiting, .. } = coverage;
    let median = waits.get(waits.len() / 2).filter(|_| waits.len() >= MIN_ALIKE).map(|&median| {
        let pages = count(waits.len(), "new page");
        format!(
            "For {pages}, the first crawl came a median of {} after the first visitor.",
            span(median)
        )
    });
    let waiting = (*waiting > 0)
        .then(|| format!("Still waiting for a first crawl: {}.", count(*waiting, "new page")));
    notes.extend(median.into_iter().chain(waiting).map(note));
    notes
}

fn of_sitemap(listed: &Listed) -> impl Iterator<Item = Note> {
    let share = |crawled, all| {
        format!("{} of {} ({})", number(crawled), number(all), percent(crawled, all))
    };
    let sections = || listed.sections.iter();
    let (crawled, all) =
        (sections().map(|it| it.crawled).sum(), sections().map(|it| it.listed).sum());
    let notes = [
        Some(Note {
            text: format!("Crawled of the sitemap's URLs: {}.", share(crawled, all)),
            examples: sections()
                .map(|it| (it.section.clone(), share(it.crawled, it.listed)))
                .collect(),
            count: listed.sections.len(),
        }),
        about(&listed.never_crawled, "URL", |urls| format!("Listed and never crawled: {urls}.")),
        about(&listed.not_crawled_lately, "URL", |urls| {
            format!("Listed and not crawled in the last 30 days: {urls}.")
        }),
        about(&listed.not_listed, "page", |pages| format!("Crawled and not listed: {pages}.")),
    ];
    notes.into_iter().flatten()
}

fn of_ai(overview: &Overview) -> Vec<Note> {
    /// The others are in the table.
    const BUSIEST: usize = 3;
    let crawlers = || overview.habits.iter().filter(|it| it.crawler.errand().is_some());
    let taking = crawlers().filter(|it| !it.sections.is_empty()).take(BUSIEST);
    let mut notes = Vec::from_iter(taking.map(takes));
    notes.extend(crawlers().filter_map(|Habits { crawler, forbidden, .. }| {
        about(forbidden.as_ref()?, "URL", |urls| {
            format!("{} fetched {urls} that your robots.txt now forbids it.", crawler.name())
        })
    }));
    // A user's question that ends in a 404 is a lost answer, so those come first.
    let mut missing = Vec::from_iter(crawlers().filter(|it| it.not_found.count > 0));
    missing.sort_by_key(|it| kind_of(it.crawler) != "ai-user");
    notes.extend(missing.into_iter().take(BUSIEST).filter_map(|it| {
        about(&it.not_found, "URL", |urls| format!("{} did not find {urls}.", it.crawler.name()))
    }));
    for assistant in &overview.assistants {
        let (name, visits, lost) = (assistant.name, &assistant.visits, &assistant.not_found);
        notes.extend(about(visits, "page", |pages| {
            format!("{name} sent {} to {pages}.", count(visits.hits, "visit"))
        }));
        notes.extend(about(lost, "page", |pages| {
            format!("{} of them ended in a 404, on {pages}.", number(lost.hits))
        }));
    }
    notes
}

fn takes(habits: &Habits) -> Note {
    let served = habits.days.values().map(|hits| hits[0]).sum::<u64>();
    let sections =
        habits.sections.iter().map(|(name, hits)| format!("{name} ({})", percent(*hits, served)));
    let why = match kind_of(habits.crawler) {
        "ai-training" => "for training",
        "ai-search" => "for search",
        _ => "for its users",
    };
    let sections = Vec::from_iter(sections.take(3)).join(", ");
    note(format!("{} takes, {why}: {sections}.", habits.crawler.name()))
}
