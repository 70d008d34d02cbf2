//! What crawlers do on the site: `slugwatch crawl`, and the crawl section of the HTML page.

mod assistants;
mod changes;
mod choice;
mod coverage;
mod habits;
mod periods;
mod remarks;
mod table;
mod top;

pub use assistants::Assistant;
pub use changes::Change;
pub use choice::{Choice, kind_of};
pub use coverage::{Coverage, Listed, LivePage};
pub use habits::Habits;
pub use periods::{Cut, Periods};
pub use remarks::Remark;
pub use table::{Breakdown, By, Line};
pub use top::{Named, Top};

use crate::error::Result;
use crate::judge::proof::crawled::{Reading, each_page};
use crate::judge::proof::demand::is_visitor;
use crate::judge::proof::sites::{Sites, Totals};
use crate::judge::proof::{Options, Scope};
use crate::judge::symptoms::{self, Notice};
use crate::lists::crawlers::{Crawler, Purpose};
use crate::model::{DAY, day};
use crate::store::tally::{Head, Row, Stream, Tally};
use changes::Places;
use coverage::Pages;
use habits::AllHabits;
use table::Sums;

/// Without a question of its own, the trend is that of the last week against the one before.
const TREND: Cut = Cut::Last(7 * DAY);
/// So many search crawlers are described one by one.
const SEARCH_CRAWLERS: usize = 3;

#[derive(Debug, Clone, Default)]
pub struct Question {
    pub crawlers: Choice,
    /// `None` asks for the overview.
    pub by: Option<By>,
    pub compare: Option<Cut>,
}

#[derive(Debug, Clone)]
pub struct Crawl {
    /// Of all requests, by anybody.
    pub input: Totals,
    pub tables: Vec<Breakdown>,
    pub periods: Option<Periods>,
    /// For a comparison with no table of its own: what has changed much, and the line of each day.
    pub changes: Vec<Change>,
    pub days: Vec<Line>,
    /// The hits of each crawler that came from no address of its operator's. They are left out.
    pub false_claims: Vec<(&'static str, u64)>,
    pub overview: Option<Overview>,
}

#[derive(Debug, Clone)]
pub struct Overview {
    /// The days since 1970 that the logs have.
    pub days: Vec<i64>,
    /// In the order of the table by crawler.
    pub habits: Vec<Habits>,
    pub coverage: Coverage,
    pub assistants: Vec<Assistant>,
    pub remarks: Vec<Remark>,
}

impl Crawl {
    pub fn table(&self, by: By) -> &[Line] {
        self.tables.iter().find(|table| table.by == by).map_or(&[], |table| &table.lines)
    }

    pub fn hits(&self) -> u64 {
        self.tables[0].lines.iter().map(|line| line.counts.hits).sum()
    }
}

/// Every request of the chosen crawlers. With a scope, visitors' too.
struct Requests<'a> {
    /// By the crawler's byte.
    is_counted: [bool; 256],
    scope: Option<&'a Scope<'a>>,
}

impl<'a> Requests<'a> {
    fn new(choice: &Choice, sites: &Sites, scope: Option<&'a Scope<'a>>) -> Requests<'a> {
        let is_counted = |byte| choice.has(Crawler(byte)) && !choice.is_false(Crawler(byte), sites);
        Requests { is_counted: std::array::from_fn(|byte| is_counted(byte as u8)), scope }
    }
}

impl Reading for Requests<'_> {
    const STREAMS: &'static [Stream] = &Stream::ALL;

    fn wants_form(&self, _: &Head) -> bool {
        true
    }

    #[inline(always)]
    fn wants_crawler(&self, crawler: Crawler) -> bool {
        self.is_counted[usize::from(crawler.0)]
    }

    #[inline(always)]
    fn is_visit(&self, row: &Row, site: usize) -> bool {
        self.scope.is_some_and(|scope| is_visitor(row, &scope.sites.all[site], scope))
    }
}

pub fn answer(question: &Question, tally: &Tally, options: &Options) -> Result<Crawl> {
    match (question.by, question.compare) {
        (None, None) => {
            let scope = Scope::read(tally, options)?;
            overview(&question.crawlers, &symptoms::find_waste(&scope)?.0, &scope)
        }
        (Some(by), _) => tables(question, &[by], tally, options),
        (None, Some(_)) => {
            tables(question, &[By::Crawler, By::Section, By::Answer, By::Day], tally, options)
        }
    }
}

fn tables(question: &Question, ways: &[By], tally: &Tally, options: &Options) -> Result<Crawl> {
    let sites = Sites::read(tally, options);
    let periods = question.compare.map(|cut| Periods::of(cut, &sites)).transpose()?;
    let frame = table::Frame { ways, periods, sites: &sites, options };
    let reading = Requests::new(&question.crawlers, &sites, None);
    let explained = periods.as_ref().filter(|_| question.by.is_none());
    let shares = each_page((tally, &sites), &reading, |own: &mut (Sums, Places), urls| {
        explained.inspect(|periods| own.1.add(urls, periods, &sites));
        own.0.add(urls, &frame)
    })?;
    let (sums, places): (Vec<_>, Vec<_>) = shares.into_iter().unzip();
    let mut tables = Sums::tables(sums, &frame);
    let days = tables.pop_if(|_| explained.is_some()).map(|it| it.lines).unwrap_or_default();
    if let Some(periods) = &periods {
        tables.iter_mut().for_each(|table| table.order_by_change(periods));
    }
    Ok(Crawl {
        input: sites.totals.clone(),
        tables,
        periods,
        changes: explained.map(|periods| Places::changes(places, periods)).unwrap_or_default(),
        days,
        false_claims: question.crawlers.false_claims(&sites),
        overview: None,
    })
}

/// `notices` has those of crawl waste.
pub fn overview(crawlers: &Choice, notices: &[Notice], scope: &Scope) -> Result<Crawl> {
    let Scope { tally, sites, options, .. } = scope;
    let periods = Periods::of(TREND, sites).ok().filter(Periods::show_a_trend);
    let ways = &[By::Crawler, By::Section, By::Answer];
    let frame = table::Frame { ways, periods, sites, options };
    let reading = Requests::new(crawlers, sites, Some(scope));
    let search = sites.crawlers().into_iter().filter(|it| it.purpose == Purpose::Search);
    let search = search.map(|it| Crawler::named(it.name)).filter(|&it| crawlers.has(it));
    let mut busiest = Vec::from_iter(search);
    // Clients ask about these two, however busy others are.
    busiest.sort_by_key(|it| (it.name() != "Googlebot", it.name() != "bingbot"));
    busiest.truncate(SEARCH_CRAWLERS);
    let shares =
        each_page((tally, sites), &reading, |own: &mut (Sums, AllHabits, Pages), urls| {
            own.1.add(urls, scope);
            own.2.add(urls, &busiest, scope);
            own.0.add(urls, &frame)
        })?;
    let (sums, habits, pages): (Vec<_>, Vec<_>, Vec<_>) = shares.into_iter().collect();
    let mut crawl = Crawl {
        input: sites.totals.clone(),
        tables: Sums::tables(sums, &frame),
        periods,
        changes: Vec::new(),
        days: Vec::new(),
        false_claims: crawlers.false_claims(sites),
        overview: None,
    };
    let mut days =
        Vec::from_iter(sites.all.iter().flat_map(|it| &it.hours).map(|it| day(it.start)));
    days.sort_unstable();
    days.dedup();
    let habits = AllHabits::finish(habits, crawl.table(By::Crawler));
    crawl.overview = Some(Overview {
        days,
        coverage: Pages::coverage(pages, &busiest, scope),
        assistants: assistants::visits(scope)?,
        remarks: remarks::of(&crawl, &habits, notices),
        habits,
    });
    Ok(crawl)
}
