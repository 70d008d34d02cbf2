//! Files such as `/.env` that the server really gives to whoever asks.

use hashbrown::HashMap;

use super::fault::{Fault, NoticeKind};
use crate::judge::proof::Scope;
use crate::judge::proof::history::History;
use crate::judge::proof::page::busiest;
use crate::judge::proof::sizes::overlap;
use crate::judge::symptoms::gather::{Detail, Gather};
use crate::model::Answer;
use crate::store::tally::{Outline, Sizes};

/// How the paths of files with passwords, keys or source code end.
const ENDINGS: [&str; 8] = [
    "/.env",
    "/.git/config",
    "/.git/index",
    "/.git/head",
    "/.aws/credentials",
    "/.htpasswd",
    "/.ssh/id_rsa",
    "/wp-config.php.bak",
];

/// What one site answers for such paths.
#[derive(Default)]
struct Answers {
    served: Vec<(Fault, Sizes)>,
    unserved: usize,
    home: Sizes,
}

#[derive(Default)]
pub struct Secrets(HashMap<usize, Answers>);

fn is_secret(key: &str) -> bool {
    !key.contains('?') && ENDINGS.iter().any(|ending| key.ends_with(ending))
}

impl Gather for Secrets {
    fn wants(outline: &Outline, _: &Scope) -> bool {
        outline.key == "/" || is_secret(outline.key)
    }

    fn add(&mut self, &Detail { page, site, .. }: &Detail, scope: &Scope) {
        if page.key != "/" && !is_secret(page.key) {
            return;
        }
        let served = page.cells().filter(|cell| cell.status == 200);
        let (own, sizes) = (self.0.entry(site).or_default(), Sizes::of(served.clone()));
        let last = served.clone().map(|cell| cell.last).max();
        if page.key == "/" {
            own.home = sizes;
        } else if sizes.count == 0 {
            own.unserved += 1;
        } else if History::of(page.cells()).is_live() && last >= Some(scope.sites.all[site].lately)
        {
            let url = busiest(page, Answer::Live).url;
            own.served.push((Fault::of(NoticeKind::SecretServed, url, served, site, scope), sizes));
        }
    }

    fn merge(&mut self, other: Secrets, _: &Scope) {
        for (site, mut more) in other.0 {
            let own = self.0.entry(site).or_default();
            own.served.append(&mut more.served);
            own.unserved += more.unserved;
            own.home = if more.home.count > 0 { more.home } else { own.home };
        }
    }
}

impl Secrets {
    /// A site that answers any path with its home page, or with one error page, gives nothing away.
    pub fn served(self) -> impl Iterator<Item = Fault> {
        self.0.into_values().flat_map(|Answers { served, unserved, home }| {
            let is_alone =
                |own: &Sizes| served.iter().filter(|it| overlap(it.1, *own)).count() == 1;
            let is_real = |sizes: &Sizes| unserved > 0 && is_alone(sizes) && !overlap(*sizes, home);
            Vec::from_iter(served.iter().filter(|it| is_real(&it.1)).map(|it| it.0.clone()))
        })
    }
}
