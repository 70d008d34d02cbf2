//! Each kind of finding says by a page's outline whether it needs the detail. One pass serves all.

use hashbrown::HashSet;

use crate::error::Result;
use crate::judge::proof::Scope;
use crate::judge::proof::live::LivePages;
use crate::judge::proof::standing::Standing;
use crate::store::tally::{Links, Outline, Page, each_partition};

/// A page in detail.
pub struct Detail<'a> {
    pub page: &'a Page<'a>,
    /// The index of its site.
    pub site: usize,
    pub standing: Standing,
    pub live: &'a LivePages<'a>,
}

/// What one kind of finding keeps of the pages. It must not depend on their order.
pub trait Gather: Default + Send {
    fn wants(outline: &Outline, scope: &Scope) -> bool;

    /// It is also shown the pages that only others want.
    fn add(&mut self, detail: &Detail, scope: &Scope);

    fn merge(&mut self, other: Self, scope: &Scope);
}

pub fn gather<'a, T: Gather>(scope: &Scope<'a>) -> Result<(T, LivePages<'a>)> {
    let (live, wanted) = LivePages::read(scope, |outline| T::wants(outline, scope))?;
    let shares = each_partition(|own: &mut T, partition| {
        let wanted =
            HashSet::from_iter(scope.tally.spill.read(&wanted[partition])?.iter().copied());
        scope.pages(partition, Links::Faulty, &wanted, |page| {
            if let Some(site) = scope.sites.index(page.site) {
                let standing = Standing::of(page, &scope.sites.all[site], scope);
                own.add(&Detail { page, site, standing, live: &live }, scope);
            }
            Ok(())
        })
    })?;
    let mut shares = shares.into_iter();
    let mut all = shares.next().unwrap_or_default();
    shares.for_each(|share| all.merge(share, scope));
    Ok((all, live))
}

/// Defines a struct of several kinds, which gathers for each.
macro_rules! kinds {
    (struct $name:ident { $($field:ident: $kind:ty,)* }) => {
        #[derive(Default)]
        struct $name { $($field: $kind,)* }

        impl Gather for $name {
            fn wants(outline: &crate::store::tally::Outline, scope: &Scope) -> bool {
                $(<$kind>::wants(outline, scope))||*
            }

            fn add(&mut self, detail: &super::gather::Detail, scope: &Scope) {
                $(Gather::add(&mut self.$field, detail, scope);)*
            }

            fn merge(&mut self, other: Self, scope: &Scope) {
                $(Gather::merge(&mut self.$field, other.$field, scope);)*
            }
        }
    };
}
pub(super) use kinds;
