//! All that a judgement may consult beside its own page.

use hashbrown::{HashMap, HashSet};

use super::options::Options;
use super::posts::Posts;
use super::scanners::{Conduct, Guess, Scanners};
use super::sites::Sites;
use crate::error::Result;
use crate::model::Answer;
use crate::tally::{Answers, Ask, Links, Page, Stream, Subject, Tally, each_partition};

/// A site says "not found" with 500 if this many probes get that, and this many times as many as
/// get a 404.
const MIN_PROBES_WITH_500: u64 = 5;
const RATIO_OF_500: u64 = 4;

pub struct Scope<'a> {
    pub options: &'a Options<'a>,
    pub tally: &'a Tally,
    pub sites: Sites,
    pub posts: Posts,
    pub scanners: Scanners,
    /// The sites that answer 500 for what they do not have.
    pub says_500: Vec<usize>,
}

#[derive(Default)]
struct Gathered {
    posts: Posts,
    conduct: Conduct,
    /// By site: the probes that got a 404, and those that got a 500.
    probes: HashMap<usize, [u64; 2]>,
}

impl Gathered {
    fn add_failures(&mut self, page: &Page, guess: Guess, sites: &Sites, options: &Options) {
        self.conduct.add_failures(page, guess, sites, options);
        let is_probe = guess == Guess::Probe;
        let is_missing = page.cells().any(|cell| cell.answer() != Answer::Forbidden);
        if let Some(site) = sites.index(page.site).filter(|_| is_probe && is_missing) {
            let is_500 = page.cells().all(|cell| cell.status == 500);
            self.probes.entry(site).or_default()[usize::from(is_500)] += 1;
        }
    }
}

impl<'a> Scope<'a> {
    pub fn read(tally: &'a Tally, options: &'a Options) -> Result<Scope<'a>> {
        let sites = Sites::read(tally, options);
        let shares = each_partition(|own: &mut Gathered, partition| {
            let ask = Ask { streams: &[Stream::Posts], ..Ask::default() };
            let posted = match tally.has_rows(partition, Stream::Posts) {
                true => tally.pages_with(partition, Subject::Post, Answers::ANY)?,
                false => HashSet::new(),
            };
            tally.pages(partition, ask, &posted, |page| {
                own.posts.add(page);
                Ok(())
            })?;
            let mut failed = tally.pages_with(partition, Subject::Form, Answers::FAILURES)?;
            if options.is_watching {
                // Whoever asks for a page that has just broken is not guessing.
                let live = tally.pages_with(partition, Subject::Form, Answers::LIVE)?;
                failed.retain(|page| !live.contains(page));
            }
            // Only a known guess needs its links, and few have any.
            for links in [Links::None, Links::Faulty] {
                let (ask, mut linked) =
                    (Ask { streams: &[Stream::Failures], links, ..ask }, HashSet::new());
                tally.pages(partition, ask, &failed, |page| {
                    let guess = Guess::of(page.key, options);
                    let is_linked = guess != Guess::Unknown && page.cells().any(|it| it.linked > 0);
                    match is_linked && links == Links::None {
                        true => _ = linked.insert(page.id),
                        false => own.add_failures(page, guess, &sites, options),
                    }
                    Ok(())
                })?;
                failed = linked;
            }
            Ok(())
        })?;
        let mut all = Gathered::default();
        for share in shares {
            all.posts.merge(share.posts);
            all.conduct.merge(share.conduct);
            for (site, [gone, failed]) in share.probes {
                let sums = all.probes.entry(site).or_default();
                *sums = [sums[0] + gone, sums[1] + failed];
            }
        }
        all.probes
            .retain(|_, [gone, failed]| *failed >= MIN_PROBES_WITH_500.max(RATIO_OF_500 * *gone));
        let mut says_500 = Vec::from_iter(all.probes.into_keys());
        says_500.sort_unstable();
        let scanners = all.conduct.scanners();
        Ok(Scope { options, tally, sites, posts: all.posts, scanners, says_500 })
    }

    /// For all GET and HEAD requests but those with a wrong clock.
    pub fn ask(&self, links: Links) -> Ask {
        Ask { window: self.sites.window, links, ..Ask::default() }
    }
}
