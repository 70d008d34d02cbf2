//! All that a judgement may consult beside its own page.

use hashbrown::HashSet;

use super::options::Options;
use super::posts::Posts;
use super::scanners::{Conduct, Guess, Scanners};
use super::sites::Sites;
use crate::error::Result;
use crate::store::tally::{Answers, Ask, Links, Stream, Subject, Tally, each_partition};

pub struct Scope<'a> {
    pub options: &'a Options<'a>,
    pub tally: &'a Tally,
    pub sites: Sites,
    pub posts: Posts,
    pub scanners: Scanners,
}

#[derive(Default)]
struct Gathered {
    posts: Posts,
    conduct: Conduct,
}

impl<'a> Scope<'a> {
    pub fn read(tally: &'a Tally, options: &'a Options) -> Result<Scope<'a>> {
        Scope::read_excusing(tally, options, None)
    }

    /// A request for a page that has ever had one of the `excused` answers is never a scanner's guess.
    pub fn read_excusing(
        tally: &'a Tally,
        options: &'a Options,
        excused: Option<Answers>,
    ) -> Result<Scope<'a>> {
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
            if let Some(answers) = excused {
                let excused = tally.pages_with(partition, Subject::Form, answers)?;
                failed.retain(|page| !excused.contains(page));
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
                        false => own.conduct.add_failures(page, guess, &sites, options),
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
        }
        let scanners = all.conduct.scanners();
        Ok(Scope { options, tally, sites, posts: all.posts, scanners })
    }

    /// For all GET and HEAD requests but those with a wrong clock.
    pub fn ask(&self, links: Links) -> Ask {
        Ask { window: self.sites.window, links, ..Ask::default() }
    }
}
