//! The sentences about notices.

use crate::judge::symptoms::{Notice, NoticeKind, Spike, SpikeCause};
use crate::lists::crawlers::Purpose;
use crate::words::count;

pub fn summary(notice: &Notice) -> String {
    let summary = heading(notice.kind, notice.items.len());
    match notice.waste {
        Some(waste) => format!(
            "{summary}: {}% of {}' hits, on {}",
            waste.share,
            crawlers(waste.crawlers),
            count(waste.urls, "URL")
        ),
        None => summary,
    }
}

pub fn crawlers(purpose: Purpose) -> &'static str {
    match purpose {
        Purpose::Search => "search crawlers",
        Purpose::Ai => "AI crawlers",
        Purpose::Other => "other crawlers",
    }
}

pub fn heading(kind: NoticeKind, urls: usize) -> String {
    wording(kind).0.replace('#', &count(urls, "URL"))
}

pub fn advice(kind: NoticeKind) -> &'static str {
    wording(kind).1
}

/// A kind's summary, with `#` for the number of URLs, and what to do.
fn wording(kind: NoticeKind) -> (&'static str, &'static str) {
    use NoticeKind::*;
    match kind {
        RedirectLoop => {
            ("redirect loops from #", "Remove one of the rules: nobody can reach these pages.")
        }
        RedirectTo404 => ("redirects from # end in a 404", "Point them at a live page."),
        RedirectToHome => (
            "redirects from # lead to the home page",
            "Search engines take that for a 404. Point each at a page like it, or answer 410.",
        ),
        RedirectChain => {
            ("redirects from # take more than one hop", "Point each at the last URL of its chain.")
        }
        TemporaryRedirect => {
            ("redirects from # have stayed temporary", "Answer 301 if the move is for good.")
        }
        OtherAddress => {
            ("the same pages are served at #", "Redirect each to the address named with it.")
        }
        Draft => ("drafts are public at #", "Publish them under a real slug, or require a login."),
        Forbidden => ("the server refuses # with a 403", "Check that this was meant."),
        CrawlerRefused => (
            "a search crawler alone is refused #",
            "Let it through your firewall and rate limit, or its search engine will drop these pages.",
        ),
        SecretServed => (
            "anybody can download secrets from #",
            "Deny these paths now, and change every password and key that they hold.",
        ),
        ServerError => ("the server answers # with an error (5xx)", "Look in the error log."),
        SitemapDead => {
            ("404 from # in the sitemap", "Remove them from the sitemap, or restore the pages.")
        }
        SitemapRedirects => {
            ("a redirect from # in the sitemap", "List the URL that each redirects to.")
        }
        SitemapNotPreferred => {
            ("# in the sitemap in another form than the preferred", "List the preferred form.")
        }
        SitemapBlocked => (
            "robots.txt disallows # in the sitemap",
            "Allow them, or take them out of the sitemap.",
        ),
        SitemapLeftOut => ("# live but left out of the sitemap", "Add those that should be found."),
        SitemapNeverCrawled => (
            "# in the sitemap never crawled in these logs",
            "Link to them from pages that are crawled.",
        ),
        LinkTo404 => ("own links to # end in a 404", "Edit the pages that link to them."),
        LinkToRedirect => ("own links to # go through a redirect", "Link to the final URL."),
        LinkTagged => (
            "own links to # carry tracking or session parameters",
            "Remove the parameters: they overwrite where a visitor really came from.",
        ),
        MissingFile => {
            ("pages ask in vain for files at #", "Restore the files, or stop loading them.")
        }
        FrameworkFetches => (
            "a framework's data requests",
            "Link less eagerly (prefetch), and never redirect these: the pages need them.",
        ),
        FilterCombinations => {
            ("filter combinations", "Disallow the combinations, and keep single filters crawlable.")
        }
        SortParameters => ("sort parameters", "Disallow them: the order of a list is no new page."),
        EndlessParameters => (
            "parameters that visitors have no use for",
            "Disallow them, or use a form in place of the links.",
        ),
        SessionParameters => ("session parameters", "Keep sessions in a cookie."),
        InternalSearch => ("internal search", "Disallow search results."),
        Calendar => ("an endless calendar", "Stop linking to empty periods, or disallow them."),
        RepeatedSegments => (
            "repeated path segments that answer 200",
            "Mend the relative link that causes them, and answer 404.",
        ),
    }
}

pub fn spike_cause(spike: &Spike) -> String {
    let pages = count(spike.paths.len(), "page");
    match spike.cause {
        SpikeCause::SlugChange => format!("slug change: {pages} broke"),
        SpikeCause::Outage => format!("outage: {pages} went and came back"),
        SpikeCause::MissingFiles => "files that pages load".to_owned(),
        SpikeCause::Unknown => "no page broke: these URLs were already missing".to_owned(),
        SpikeCause::Probes => "probes".to_owned(),
    }
}
