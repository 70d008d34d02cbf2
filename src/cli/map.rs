//! `slugwatch map`.

use std::collections::BTreeSet;

use hashbrown::HashSet;

use super::against::Against;
use super::args::MapArgs;
use super::{Failure, Status, console};
use crate::check::ask::{Author, LiveSite, add_titles, check_map, reconcile};
use crate::error::{About, Result, fail};
use crate::judge::advice::map::Map;
use crate::lists::{Listed, read_lists};
use crate::run::{Need, Session};
use crate::url::normalize::Address;

pub fn run(args: MapArgs) -> Result<Status, Failure> {
    let settings = args.logs.settings(Need::Requests)?;
    let has_logs = args.logs.has_logs(&settings.config);
    if args.old.is_empty() && !has_logs {
        return Err(fail("the old URLs have to come from --old, or from logs").into());
    }
    let lists = Vec::from_iter(args.old.iter().chain(&args.new));
    let kept = args.file.kept(&args.logs, &lists, &settings)?;
    let mut lists = Lists { old: read_lists(&args.old)?, new: read_lists(&args.new)? };
    let quiet = args.logs.input.quiet;
    let against = args.against.prepare(&settings.config, quiet)?;
    let old_site = args
        .old_site
        .as_ref()
        .map(|url| args.against.prepare_old_site(url, &settings.config, quiet));
    let old_site = old_site.transpose()?;
    let session = args.logs.open_if_any(settings)?;
    let is_damaged = session.complain(quiet);
    let (map, warnings) = match &against {
        None => (
            session.map(&lists.old_host().unwrap_or_default(), &lists.old, &lists.new)?,
            Vec::new(),
        ),
        Some(against) => {
            let mapped = lists.map_by_asking(against, old_site.as_ref(), &session);
            if args.against.dry_run {
                return against.print_questions();
            }
            mapped?
        }
    };
    let (mut output, summary) =
        crate::report::map::write_map(&map, kept.as_deref(), &session.settings.rules)
            .about(args.file.name())?;
    output.warnings.extend(warnings);
    args.file.write(&output, kept.as_deref(), quiet)?;
    if !quiet {
        console::complain("note", &summary);
    }
    Ok(Status::of(is_damaged, false))
}

struct Lists {
    old: Vec<Listed>,
    new: Vec<Listed>,
}

impl Lists {
    fn old_host(&self) -> Option<String> {
        Some(Address::parse(self.old.first()?.url.as_bytes()).host).filter(|host| !host.is_empty())
    }

    /// Also returns warnings.
    fn map_by_asking(
        &mut self,
        new_site: &Against,
        old_site: Option<&Against>,
        session: &Session,
    ) -> Result<(Map, Vec<String>)> {
        let hosts = self.new.iter().map(|page| Address::parse(page.url.as_bytes()).host);
        let hosts =
            BTreeSet::from_iter(hosts.chain(session.report.findings.main_site().map(|it| it.1)));
        let host = self.old_host().unwrap_or(old_site.unwrap_or(new_site).host().to_owned());
        let mut warnings = Vec::new();
        let asked = new_site.ask(&session.settings, hosts, |site| {
            let handled = match self.new.is_empty() {
                true => self.complete(&host, site, session)?,
                false => HashSet::new(),
            };
            add_titles(&mut self.new, &self.old, site);
            if let Some(old_site) = old_site {
                let titles = |site: &LiveSite| {
                    add_titles(&mut self.old, &self.new, site);
                    Ok(())
                };
                warnings = old_site.ask(&session.settings, [], titles)?.warnings;
            }
            let mut map = session.map(&host, &self.old, &self.new)?;
            map.handled = map.rows.extract_if(.., |row| handled.contains(&row.old)).count();
            check_map(&mut map, site);
            Ok(map)
        })?;
        Ok((asked.value, [asked.warnings, warnings].concat()))
    }

    /// Takes the new URLs from the site's sitemaps, and more old ones from the logs of `host`.
    /// Returns the old ones that need no rule.
    fn complete(
        &mut self,
        host: &str,
        site: &LiveSite,
        session: &Session,
    ) -> Result<HashSet<String>> {
        self.new = site.listed_pages()?;
        let logged = session.live_paths(host)?;
        let listed = self.old.iter().map(|page| {
            session.settings.rules.spelling(&Address::parse(page.url.as_bytes()).target)
        });
        let logged_urls = logged.iter().map(|url| (url.clone(), Author::Stranger));
        let urls = Vec::from_iter(logged_urls.chain(listed.map(|url| (url, Author::Owner))));
        // What may not be asked for, such as a logout, is no page to move.
        let may_ask = |url: &String| site.may_ask(url, Author::Stranger);
        self.old.extend(
            logged.into_iter().filter(may_ask).map(|url| Listed { url, title: String::new() }),
        );
        Ok(reconcile(&urls, &mut self.new, site))
    }
}
