//! A simulated site whose visitors behave like browsers: they load a page's files, follow its
//! links, and follow redirects.

use super::site::Random;
use super::{BROWSER, DAY, GOOGLEBOT, HOUR, Hit, address};

const ORIGIN: &str = "https://example.test";
const SECTIONS: [&str; 4] = ["blog", "guides", "news", "help"];

#[derive(Debug, Clone, Copy)]
pub struct Scenario {
    pub seed: u64,
    pub days: i64,
    pub visits_a_day: i64,
    pub pages: usize,
    /// On `move_day`, so many pages get a new name, have a word changed, or are removed.
    pub reworded: usize,
    pub edited: usize,
    pub removed: usize,
    pub move_day: i64,
    /// From this day on, renamed pages redirect.
    pub redirect_day: i64,
    /// Each page has a picture of its own.
    pub pictures: bool,
    /// All pages have about one size. Otherwise each has its own, which is steady.
    pub template: bool,
    /// Half of the new pages go live three days early, and each loses some of its visitors.
    pub untidy: bool,
    /// Every other day a product comes, and one goes with a 410. Orders make single-use links.
    pub shop: bool,
}

impl Default for Scenario {
    fn default() -> Scenario {
        Scenario {
            seed: 1,
            days: 14,
            visits_a_day: 500,
            pages: 120,
            reworded: 0,
            edited: 0,
            removed: 0,
            move_day: 7,
            redirect_day: i64::MAX / DAY,
            pictures: false,
            template: false,
            untidy: false,
            shop: false,
        }
    }
}

#[derive(Debug, Clone)]
pub struct Page {
    pub path: String,
    pub new_path: Option<String>,
    /// When `path` is live.
    life: std::ops::Range<i64>,
    new_from: i64,
    size: u64,
    /// The percentage of its visitors that it keeps under a new name.
    keeps: u64,
}

impl Page {
    pub fn goes(&self) -> bool {
        self.life.end != i64::MAX
    }
}

pub struct Site {
    pub pages: Vec<Page>,
    scenario: Scenario,
    random: Random,
    hits: Vec<Hit>,
}

fn word(random: &mut Random) -> String {
    let letter = |random: &mut Random, of: &str| {
        of.as_bytes()[random.below(of.len() as u64) as usize] as char
    };
    (0..3).flat_map(|_| [letter(random, "bcdfghklmnprstvz"), letter(random, "aeiou")]).collect()
}

impl Site {
    pub fn new(scenario: Scenario) -> Site {
        let mut random = Random(scenario.seed);
        let words = Vec::from_iter((0..300).map(|_| word(&mut random)));
        let slug =
            |random: &mut Random| [(); 3].map(|()| &*words[random.below(300) as usize]).join("-");
        let Scenario { reworded, edited, removed, .. } = scenario;
        let moved = scenario.move_day * DAY + 10 * HOUR;
        let products = if scenario.shop { scenario.days as usize / 2 + 30 } else { 0 };
        let page = |at: usize| {
            let (section, own) = (SECTIONS[at % 4], slug(&mut random));
            let new_slug = match at {
                _ if at < reworded => Some(slug(&mut random)),
                _ if at < reworded + edited => Some(format!("{}-{}", word(&mut random), &own[7..])),
                _ => None,
            };
            let (section, life) = match at.checked_sub(scenario.pages) {
                Some(nth) => ("products", (nth as i64 - 30) * 2 * DAY..(nth as i64 + 1) * 2 * DAY),
                None if at < reworded + edited + removed => (section, 0..moved),
                None => (section, 0..i64::MAX),
            };
            Page {
                path: format!("/{section}/{own}"),
                new_path: new_slug.map(|slug| format!("/{section}/{slug}")),
                life,
                new_from: moved - if scenario.untidy && random.one_in(2) { 3 * DAY } else { 0 },
                size: if scenario.template {
                    9000 + random.below(20)
                } else {
                    5000 + random.below(40_000)
                },
                keeps: if scenario.untidy { 20 + random.below(80) } else { 100 },
            }
        };
        let pages = (0..scenario.pages + products).map(page).collect();
        Site { pages, scenario, random, hits: Vec::new() }
    }

    /// The requests of one day, in order.
    pub fn day(&mut self, day: i64) -> Vec<Hit> {
        let count = self.scenario.visits_a_day;
        (0..count).for_each(|nth| self.visit(day * DAY + nth * DAY / count));
        std::mem::take(&mut self.hits)
    }

    pub fn all(&mut self) -> Vec<Hit> {
        (0..self.scenario.days).flat_map(|day| self.day(day)).collect()
    }

    fn visit(&mut self, time: i64) {
        let client = address(self.random.below(30_000) as u32);
        let mut hit = Hit { client, ..Hit::new(time, "/", 200) };
        match self.random.below(40) {
            0 => {
                let probes =
                    ["/.env", "/wp-login.php", "/.git/config", "/backup.zip", "/admin.php"];
                self.hits.extend(probes.map(|it| Hit {
                    target: it.into(),
                    status: 404,
                    ..hit.clone()
                }));
                return;
            }
            1 if self.scenario.shop => {
                let target = format!("/confirm/{:016x}", self.random.below(u64::MAX));
                self.hits.extend([(0, 200), (9, 404)].map(|(later, status)| Hit {
                    time: time + later,
                    target: target.clone(),
                    status,
                    ..hit.clone()
                }));
                return;
            }
            2..6 => (hit.agent, hit.client) = (GOOGLEBOT.into(), "198.19.66.1".into()),
            6..26 => hit.referrer = "https://www.google.com/".into(),
            _ => {}
        }
        let mut is_linked = false;
        while let Some(shown) = self.view(&hit, is_linked).filter(|_| self.random.one_in(3)) {
            (hit.time, hit.referrer, is_linked) = (hit.time + 20, format!("{ORIGIN}{shown}"), true);
        }
    }

    /// Asks for some page, and returns the path that a browser then shows. Own links are current.
    fn view(&mut self, hit: &Hit, is_linked: bool) -> Option<String> {
        let is_known = |page: &&Page| {
            (page.life.start..page.life.end.saturating_add(30 * DAY)).contains(&hit.time)
                || page.new_path.is_some()
        };
        let known = Vec::from_iter(self.pages.iter().enumerate().filter(|it| is_known(&it.1)));
        let (at, page) = known[self.random.below(known.len() as u64) as usize];
        let mut ask = |target: &str, status, size| {
            self.hits.push(Hit { target: target.into(), status, size, ..hit.clone() })
        };
        let is_live = page.life.contains(&hit.time);
        let is_stale = !is_linked && self.random.one_in(if is_live { 2 } else { 3 });
        let path = match page.new_path.as_ref().filter(|_| hit.time >= page.new_from) {
            Some(_) if !is_stale && self.random.below(100) >= page.keeps => return None,
            Some(new) if !is_stale => new,
            _ if is_live => &page.path,
            Some(new) if hit.time >= self.scenario.redirect_day * DAY => {
                ask(&page.path, 301, 0);
                new
            }
            _ if !is_stale => return None,
            _ => {
                ask(&page.path, if at < self.scenario.pages { 404 } else { 410 }, 150);
                return None;
            }
        };
        ask(path, 200, page.size + self.random.below(8));
        let own = self.scenario.pictures.then(|| format!("/img/{at}.jpg"));
        let files = ["/site.css".to_owned(), "/img/logo.png".to_owned()].into_iter().chain(own);
        let referrer = format!("{ORIGIN}{path}");
        let loads = files.map(|target| Hit {
            target,
            size: 700,
            referrer: referrer.clone(),
            ..hit.clone()
        });
        (hit.agent == BROWSER).then(|| self.hits.extend(loads)).map(|()| path.clone())
    }
}
