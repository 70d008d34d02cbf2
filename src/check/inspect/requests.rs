//! The requests for one page, one by one and without addresses.

use hashbrown::HashMap;
use serde::Serialize;

use crate::error::Result;
use crate::judge::proof::Scope;
use crate::judge::proof::demand::is_visitor;
use crate::lists::crawlers::Crawler;
use crate::model::Time;
use crate::store::tally::{Client, Page, Row, TextId};

#[derive(Debug, Clone, Serialize)]
pub struct Request {
    pub time: Time,
    pub host: Option<String>,
    pub url: String,
    pub status: u16,
    pub bytes: Option<u32>,
    /// Clients are numbered as they first come, for this page alone.
    pub client: Option<usize>,
    /// A crawler's name, or `robot`, `scanner`, `script` or `visitor`.
    pub who: &'static str,
    pub verified: bool,
    pub referrer: Option<String>,
    pub location: Option<String>,
    /// More than 1 where an older state, or a lack of memory, has joined requests.
    pub hits: u64,
}

/// In order of time.
pub fn of(page: &Page, scope: &Scope) -> Result<Vec<Request>> {
    let Some(site) = scope.sites.index(page.site).map(|at| &scope.sites.all[at]) else {
        return Ok(Vec::new());
    };
    let text = |id| -> Result<_> {
        Ok(if id == TextId::NONE { None } else { Some(scope.tally.text(id)?.into_owned()) })
    };
    let who = |row: &Row| match row.crawler {
        _ if scope.scanners.has(row) => "scanner",
        Crawler::NONE if is_visitor(row, site, scope) => "visitor",
        Crawler::NONE => "script",
        crawler => crawler.claimed().name(),
    };
    let mut requests = Vec::new();
    for form in &page.forms {
        for row in form.cells.iter().flat_map(|cell| cell.requests.iter()) {
            let request = Request {
                time: Time(row.time()),
                host: Some(form.host.to_owned()).filter(|host| !host.is_empty()),
                url: form.url.to_owned(),
                status: row.status,
                bytes: Some(row.size()).filter(|&size| size > 0),
                client: None,
                who: who(row),
                verified: row.crawler.is_verified(),
                referrer: text(row.referrer)?,
                location: text(row.location())?,
                hits: row.hits(),
            };
            requests.push((row.client.address(), request));
        }
    }
    requests.sort_by(|a, b| {
        let [a, b] = [a, b].map(|(client, it)| (it.time, client, &it.url, it.status, &it.referrer));
        a.cmp(&b)
    });
    let mut numbers = HashMap::new();
    let numbered = requests.into_iter().map(|(client, request)| {
        let next = numbers.len() + 1;
        let client = (client != Client::NONE).then(|| *numbers.entry(client).or_insert(next));
        Request { client, ..request }
    });
    Ok(numbered.collect())
}
