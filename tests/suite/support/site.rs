//! A small made-up site with a history: renames, a removal, variants and probes.

use super::{DAY, Folder, GOOGLEBOT, Hit, combined};

/// SplitMix64, so that a seed means the same on every machine and in every year.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, bound: u64) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        (mixed ^ mixed >> 31) % bound
    }

    pub fn one_in(&mut self, times: u64) -> bool {
        self.below(times) == 0
    }
}

const STEADY: [&str; 10] = [
    "/",
    "/blog",
    "/about",
    "/books/dune",
    "/books/emma",
    "/books/solaris",
    "/blog/reading-logs",
    "/blog/caching-basics",
    "/authors/le-guin",
    "/contact",
];

/// Each old page, and where it went.
pub const MOVES: [(&str, Option<&str>); 6] = [
    ("/blog/url-tips", Some("/blog/url-design")),
    ("/blog/redirects_explained.html", Some("/blog/redirects-explained")),
    ("/tutorials/first-steps", Some("/learn/first-steps")),
    ("/tutorials/rewrite-rules", Some("/learn/rewrite-rules")),
    ("/tutorials/log-rotation", Some("/learn/log-rotation")),
    ("/shop/gift-cards", None),
];

/// The requests of `days` days, in order. The pages move half-way through.
pub fn history(seed: u64, days: i64, hits_a_day: i64) -> Vec<Hit> {
    let mut random = Random(seed);
    let deploy = days * DAY / 2 + 14 * 3600;
    let request = |index: i64| {
        let time = index * DAY / hits_a_day + random.below((DAY / hits_a_day).max(1) as u64) as i64;
        let (target, status) = match random.below(40) {
            0..20 => (STEADY[random.below(10) as usize].to_owned(), 200),
            20..32 => match MOVES[random.below(6) as usize] {
                (old, _) if time < deploy => (old.to_owned(), 200),
                (_, Some(new)) if !random.one_in(3) => (new.to_owned(), 200),
                (old, _) => (old.to_owned(), 404),
            },
            32 if random.one_in(2) => ("/Books/Dune".to_owned(), 200),
            32 => ("/books/emma/".to_owned(), 404),
            33 => ("/about/".to_owned(), if time < deploy { 200 } else { 301 }),
            34 => (format!("/books/solaris?utm_source=mail&gclid={}", random.below(1 << 40)), 200),
            35 if random.one_in(2) => ("/old/reading-logs".to_owned(), 404),
            35 => (
                ["/wp-login.php", "/.env", "/xmlrpc.php"][random.below(3) as usize].to_owned(),
                404,
            ),
            _ => ("/static/site.css".to_owned(), 200),
        };
        let mut hit = Hit { size: 2000 + random.below(9000), ..Hit::new(time, &target, status) };
        match random.below(8) {
            _ if target.contains(['.', '?']) && !target.ends_with(".css") => {}
            0 => hit.agent = GOOGLEBOT.to_owned(),
            1 | 2 => hit.referrer = "https://www.google.com/".to_owned(),
            3..6 if target != "/about/" => {
                hit.referrer =
                    format!("https://example.com{}", STEADY[1 + random.below(9) as usize])
            }
            _ => {}
        }
        hit
    };
    (0..days * hits_a_day).map(request).collect()
}

/// A folder with two weeks of it in `log`.
pub fn site() -> Folder {
    let folder = Folder::new();
    folder.write("log", combined(&history(1, 14, 400)));
    folder
}
