//! The requests of a tally, in the order of their times, with their texts.

use std::ops::Range;
use std::sync::Arc;

use hashbrown::HashMap;

use super::page::Request;
use crate::error::Result;
use crate::model::{Answer, Seconds};
use crate::store::tally::{
    FormId, Marks, Name, Names, Origin, Row, Stream, Subject, Tally, TextId,
};
use crate::url::normalize::parts::split_absolute;

/// Hands out a tally's texts so that equal ones share their memory.
pub struct Texts<'a> {
    tally: &'a Tally,
    origins: HashMap<u32, Arc<Origin>>,
    links: HashMap<TextId, Arc<str>>,
    hosts: HashMap<TextId, Arc<str>>,
    distinct_hosts: hashbrown::HashSet<Arc<str>>,
}

pub struct Arrival<'a> {
    pub site: &'a str,
    pub name: Name<'a>,
    pub origin: Arc<Origin>,
    pub request: Request,
}

impl<'a> Texts<'a> {
    pub fn new(tally: &'a Tally) -> Texts<'a> {
        let (origins, links, hosts, distinct_hosts) = Default::default();
        Texts { tally, origins, links, hosts, distinct_hosts }
    }

    /// Visits the requests for pages in some partitions and times.
    pub fn each(
        &mut self,
        partitions: Range<usize>,
        times: Range<Seconds>,
        mut visit: impl FnMut(Arrival) -> Result<()>,
    ) -> Result<()> {
        let (tally, mut rows) = (self.tally, Vec::new());
        for partition in partitions.clone() {
            tally.rows(partition, Stream::GETS, |row| {
                if row.marks.has(Marks::HIT | Marks::NEXT) && times.contains(&row.time()) {
                    rows.push(*row)
                }
            })?;
        }
        let names = partitions.map(|it| tally.names(it, |head| head.subject() == Subject::Form));
        let names: Vec<Names> = names.collect::<Result<_>>()?;
        let names = names.iter().flat_map(Names::iter).map(|name| (name.head.id, name));
        let names = HashMap::<FormId, Name>::from_iter(names);
        // Within a second, a success comes first, so that it hides no failure.
        rows.sort_unstable_by_key(|row| {
            (row.time, row.answer() != Answer::Live, row.client, row.line)
        });
        for row in rows {
            let Some(&name) = names.get(&row.form) else { continue };
            let id = name.head.origin;
            let origin = self.origins.entry(id).or_insert_with(|| tally.origin(id).clone().into());
            let origin = origin.clone();
            visit(Arrival { site: tally.site(id), name, origin, request: self.request(row)? })?;
        }
        Ok(())
    }

    fn request(&mut self, row: Row) -> Result<Request> {
        let referrer = match row.answer() {
            Answer::Live if row.marks.has(Marks::NAMES_HOST) => self.host(row.referrer)?,
            Answer::Live => None,
            _ => self.link(row.referrer)?,
        };
        Ok(Request { row, referrer, location: self.link(row.location())? })
    }

    fn link(&mut self, id: TextId) -> Result<Option<Arc<str>>> {
        if id != TextId::NONE && !self.links.contains_key(&id) {
            self.links.insert(id, self.tally.text(id)?.into());
        }
        Ok(self.links.get(&id).cloned())
    }

    /// Of a request that worked, only the referring host matters: it may name the site.
    fn host(&mut self, id: TextId) -> Result<Option<Arc<str>>> {
        if id != TextId::NONE && !self.hosts.contains_key(&id) {
            let url = self.tally.text(id)?;
            let rest = split_absolute(url.as_bytes()).map_or(0, |url| url.target.len());
            let host = self.distinct_hosts.get_or_insert(url[..url.len() - rest].into());
            self.hosts.insert(id, host.clone());
        }
        Ok(self.hosts.get(&id).cloned())
    }
}
