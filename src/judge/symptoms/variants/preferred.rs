//! Chooses the form that a page should keep. It is always one that was seen live.

use crate::judge::proof::Scope;
use crate::judge::proof::enough::{HANDFUL, MIN_WITNESSES};
use crate::judge::proof::form::Facts;
use crate::judge::proof::page::is_garbled;
use crate::judge::proof::sites::Site;
use crate::model::Answer;
use crate::url::normalize::parts::{is_document, path_of};
use crate::url::normalize::{Address, Case, Difference, Differences, TrailingSlash, Www};

/// Fewer pages show no convention.
const MIN_CONVENTION: u64 = 5;
/// Links to a form with this many times fewer hits than another may be one page's slip.
const SLIP_RATIO: u64 = 20;
/// A custom is the way of four pages in five.
const CUSTOM_RATIO: u64 = 4;
/// A clear lead is this many clients to one, and more than a handful besides.
const LEAD_RATIO: u64 = 3;

/// How a site writes the pages that it serves under one form.
#[derive(Debug, Clone, Copy, Default)]
pub struct Convention {
    /// Pages without a final slash, and with one.
    slash: [u64; 2],
    /// Pages in lower case, and others.
    capitals: [u64; 2],
}

impl Convention {
    pub fn add(&mut self, path: &str, faults: Differences) {
        if path != "/" && !is_document(path) {
            self.slash[usize::from(path.ends_with('/'))] += 1;
        }
        self.capitals[usize::from(faults.has(Difference::Case))] += 1;
    }

    /// How many pages it rests on, which is nearly all that are live.
    pub fn pages(&self) -> u64 {
        self.capitals.iter().sum()
    }

    pub fn merge(&mut self, other: &Convention) {
        for at in 0..2 {
            self.slash[at] += other.slash[at];
            self.capitals[at] += other.capitals[at];
        }
    }
}

fn custom([without, with]: [u64; 2]) -> Option<bool> {
    (without.max(with) >= MIN_CONVENTION.max(CUSTOM_RATIO * without.min(with)))
        .then_some(with > without)
}

fn is_clear_lead(lead: u64, rest: u64) -> bool {
    lead > LEAD_RATIO * rest + HANDFUL
}

pub struct Choice {
    pub form: usize,
    pub reason: String,
    pub decided: bool,
}

/// The forms still in the running, and why the last ones dropped out.
struct Contest<'a> {
    forms: &'a [Facts],
    left: Vec<usize>,
    reason: &'static str,
}

impl Contest<'_> {
    fn keep(&mut self, reason: &'static str, test: impl Fn(&Facts) -> bool) {
        let kept: Vec<usize> =
            self.left.iter().copied().filter(|&at| test(&self.forms[at])).collect();
        if !kept.is_empty() && kept.len() < self.left.len() {
            (self.left, self.reason) = (kept, reason);
        }
    }

    fn keep_clear_leaders(&mut self, reason: &'static str, score: impl Fn(&Facts) -> u64) {
        let best = self.left.iter().map(|&at| score(&self.forms[at])).max().unwrap_or(0);
        self.keep(reason, |form| !is_clear_lead(best, score(form)));
    }
}

pub fn choose(
    forms: &[Facts],
    key: &str,
    site: &Site,
    convention: &Convention,
    scope: &Scope,
) -> Option<Choice> {
    let live = |doubtful| {
        (0..forms.len()).filter(move |&at| {
            forms[at].history.now == Answer::Live || doubtful && forms[at].history.doubtful
        })
    };
    let left: Vec<usize> =
        if live(false).next().is_some() { live(false).collect() } else { live(true).collect() };
    let reason = match forms.iter().any(|form| form.history.now == Answer::Moved) {
        true => "it is the only live form, and the server redirects others",
        false => "it is the only live form",
    };
    let mut contest = Contest { forms, left, reason };
    contest.keep("it is the form with no tracking or session parameters", |form| !form.is_tagged());
    by_policy(&mut contest, scope);
    let listed = site.listed(key, scope.options);
    contest.keep("the sitemap lists it", |form| {
        listed.iter().any(|entry| entry.is(&form.host, form.https, &form.url))
    });
    let targets: hashbrown::HashSet<_> =
        (forms.iter().filter(|form| form.history.now == Answer::Moved))
            .flat_map(|form| form.location.iter().map(|url| Address::parse(url.as_bytes())))
            .map(|to| (if site.has_host { to.host } else { String::new() }, to.target))
            .collect();
    contest.keep("the server redirects other forms to it", |form| {
        !targets.is_empty()
            && [&*form.host, ""]
                .into_iter()
                .any(|host| targets.contains(&(host.to_owned(), form.url.clone())))
    });
    contest.keep("a directory is preferred to its index file", |form| {
        !form.faults.has(Difference::IndexFile)
    });
    contest.keep("https is preferred to http", |form| form.https == Some(true));
    contest.keep("its host serves most of the site", |form| {
        Some(&form.host) == site.main_host.as_ref()
    });
    contest.keep("the others have a doubled slash or a dot segment", |form| !is_garbled(&form.url));
    contest.keep("the others spell out a parameter's default", |form| {
        !form.faults.has(Difference::DefaultParam)
    });
    let slash = custom(convention.slash).map(|slash| slash && !is_document(key));
    let busiest = contest.left.iter().map(|&at| forms[at].live_hits()).max().unwrap_or(0);
    let is_mistyped = |form: &Facts| {
        let has_one_source = form.referrers.count() == 1;
        form.live_hits() * SLIP_RATIO <= busiest
            && (has_one_source || slash == Some(!has_slash(form)))
    };
    contest.keep_clear_leaders("links and search crawlers mostly lead to it", |form| {
        if is_mistyped(form) { form.vouchers.min(form.crawled) } else { form.vouchers }
    });
    contest.keep_clear_leaders("it has a clear majority of the clients", |form| {
        form.demand.witnesses.count()
    });
    const CUSTOM: &str = "it is written like the site's other pages";
    contest.keep(CUSTOM, |form| Some(has_slash(form)) == slash);
    contest.keep(CUSTOM, |form| {
        custom(convention.capitals) == Some(false) && !form.faults.has(Difference::Case)
    });
    let clutter = Differences::of(&[Difference::Encoding, Difference::UnicodeForm]);
    contest.keep("it is the plainest spelling", |form| !form.faults.overlaps(clutter));
    contest.keep("only one client asks for the others", |form| {
        form.demand.witnesses.count() >= MIN_WITNESSES
    });

    let form = contest
        .left
        .iter()
        .copied()
        .max_by_key(|&at| (forms[at].live_hits(), std::cmp::Reverse(at)))?;
    let is_busier =
        |other: &Facts| other.history.doubtful && other.live_hits() > forms[form].live_hits();
    let (reason, decided) = if forms[form].is_tagged() {
        ("only tagged forms were seen live", false)
    } else if is_garbled(&forms[form].url) {
        ("only forms with a doubled slash or a dot segment were seen live", false)
    } else if contest.left.len() > 1 {
        ("too close to call: no form clearly leads, so choose one", false)
    } else if forms.iter().any(is_busier) {
        ("too early to call: a busier form has only just begun to redirect", false)
    } else {
        (contest.reason, true)
    };
    Some(Choice { form, reason: reason.to_owned(), decided })
}

fn has_slash(form: &Facts) -> bool {
    path_of(&form.url).ends_with('/')
}

fn by_policy(contest: &mut Contest, scope: &Scope) {
    const REASON: &str = "it follows the policy that you set";
    let policy = &scope.options.rules.policy;
    if policy.trailing_slash.is_some_and(|slash| slash != TrailingSlash::Keep) {
        contest.keep(REASON, |form| {
            !form.faults.has(Difference::TrailingSlash) && !form.faults.has(Difference::IndexFile)
        });
    }
    if policy.case == Some(Case::Lower) {
        contest.keep(REASON, |form| !form.faults.has(Difference::Case));
    }
    if let Some(www) = policy.www {
        contest.keep(REASON, |form| form.host.starts_with("www.") == (www == Www::Add));
    }
}
