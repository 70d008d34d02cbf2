//! What traffic says about two pages: the new one is born as the old one dies, and takes over
//! its visitors. Time is measured in the site's requests, so that nights and gaps do not count.

use std::f64::consts::TAU;

use super::old::Old;
use crate::judge::proof::history::Span;
use crate::judge::proof::sites::Site;
use crate::model::{DAY, Seconds};

/// A deploy can publish the new page a little before it removes the old.
pub const OVERLAP: Seconds = 10 * 60;
/// Done by hand, the new page can come this long before the old one goes, or this long after.
pub const EARLY: Seconds = 7 * DAY;
pub const LOOSE: Seconds = 2 * DAY;
/// The share of renames that are done by hand.
const LOOSE_SHARE: f64 = 0.4;
/// The share of renames after which the two URLs together get what the old one got. Elsewhere
/// the new page's traffic is only of the same order.
const CONSERVED_SHARE: f64 = 0.25;
/// There it is this many powers of e lower, give or take the second.
const LOSS: [f64; 2] = [0.8, 1.2];
/// Unrelated pages differ in traffic over about this many powers of e.
const SPREAD: f64 = 4.0;

/// Hits for each request to the site since the page was first seen.
fn rate(live: Span, site: &Site) -> f64 {
    live.hits as f64
        / (site.total_exposure() - site.exposure(live.first) + site.total_exposure() / 200.0)
}

/// How many hits the page would have had before its first, had it been there.
fn missed(live: Span, site: &Site) -> f64 {
    (live.hits - 1) as f64
        * -(1.0 - site.exposure(live.first) / site.total_exposure()).max(1e-9).ln()
}

/// Whether the page appeared too late for chance, on a site with this many pages.
pub fn is_newborn(live: Span, pages: u64, site: &Site) -> bool {
    live.hits > 1 && missed(live, site) > (pages as f64 / 5.0).ln().max(1.0)
}

/// Whether a page too quiet to be sure of may have gone live in the week before `death`.
pub fn may_be_early(live: Span, death: Seconds, site: &Site) -> bool {
    const MIN_MISSED: f64 = 0.7;
    live.first > death - EARLY && missed(live, site) > MIN_MISSED
}

/// The chance that a page which has been silent since `live.last` is still there. A copy that
/// was only tried out is not.
pub fn presence(live: Span, site: &Site) -> f64 {
    const LEAST: f64 = 0.02;
    let (first, last) = (site.exposure(live.first), site.exposure(live.last));
    let share_of_life = (last - first + 1.0) / (site.total_exposure() - first + 1.0);
    // Visits come in bursts, so hits say less than as many independent ones would.
    share_of_life.powf(((live.hits - 1) as f64).sqrt()).clamp(LEAST, 1.0)
}

/// How densely pages other than successors are first seen around this one's first hit.
/// `births` holds the exposure at which each newborn page was first seen, in order.
pub fn crowding(live: Span, births: &[f64], pages: u64, site: &Site) -> f64 {
    let (at, rate) = (site.exposure(live.first), rate(live, site));
    let reach = 2.0 / rate;
    let near = births.partition_point(|&birth| birth <= at + reach)
        - births.partition_point(|&birth| birth < at - reach);
    let newborn = near.saturating_sub(1) as f64 / (4.0 * reach)
        + (births.len() + 1) as f64 / site.total_exposure() / 2.0;
    // Any of the quiet pages that were there all along could have had its first hit now.
    newborn + pages as f64 / SPREAD * rate * (-missed(live, site)).exp()
}

/// The time in which the old page died, in exposure.
pub struct Death {
    from: f64,
    to: f64,
    loose: (f64, f64),
    /// The hits that it would have had since, and how many that estimate rests on.
    expected: f64,
    basis: f64,
    hits_since: f64,
}

impl Death {
    pub fn of(dead: &Old, site: &Site) -> Option<Death> {
        let live = dead.live?;
        let (from, to) = (site.exposure(live.last - OVERLAP), site.exposure(dead.died));
        let middle = (site.exposure(live.last) + to) / 2.0;
        Some(Death {
            from,
            to: to.max(from + 1.0),
            loose: (site.exposure(live.last - EARLY), site.exposure(dead.died + LOOSE) + 1.0),
            expected: live.hits as f64 * (site.total_exposure() - middle).max(1.0)
                / middle.max(1.0),
            basis: live.hits as f64,
            hits_since: dead.hits_since as f64,
        })
    }

    /// The exposure within which a successor would most likely be first seen.
    pub fn window(&self, site: &Site) -> (f64, f64) {
        // Long enough for five hits at a fifth of the old page's rate.
        (self.loose.0, self.to + 25.0 * (site.total_exposure() - self.to) / self.expected)
    }

    /// The probability density that a successor with this traffic is first seen when it was.
    pub fn birth_density(&self, new: Span, site: &Site) -> f64 {
        // A new page starts below its later rate.
        let (at, rate) = (site.exposure(new.first), rate(new, site) / 2.0);
        let unseen = |since: f64| (-rate * (at - since).max(0.0)).exp();
        let prompt = (unseen(self.to) - unseen(self.from)) / (self.to - self.from);
        let loose = (unseen(self.loose.1) - unseen(self.loose.0)) / (self.loose.1 - self.loose.0);
        (1.0 - LOOSE_SHARE) * prompt + LOOSE_SHARE * loose
    }

    /// How much likelier the new page's hits are for a successor than for any other page.
    pub fn traffic_odds(&self, new: Span) -> f64 {
        let normal = |x: f64, deviation: f64| {
            (-0.5 * (x / deviation).powi(2)).exp() / (deviation * TAU.sqrt())
        };
        let (hits, both) = (new.hits as f64, new.hits as f64 + self.hits_since);
        let deviation = (1.0 / self.basis + 1.0 / both).sqrt();
        let conserved = hits / both * normal((both / self.expected).ln(), deviation);
        let similar = normal((hits / self.expected).ln() + LOSS[0], LOSS[1]);
        SPREAD * (CONSERVED_SHARE * conserved + (1.0 - CONSERVED_SHARE) * similar)
    }
}
