//! Where a request came from.

use super::forms::path_in;
use super::row::Marks;
use crate::url::normalize::Rules;
use crate::url::normalize::parts::{host_of, split_absolute};

/// No DNS name is longer.
pub const MAX_HOST_LENGTH: usize = 300;

/// The marks that a referrer gives a request to `host`: one for a page, and one for a static file.
pub fn marks(referrer: &[u8], host: &str, rules: &Rules) -> [Marks; 2] {
    let Some(url) = split_absolute(referrer) else {
        return [Marks::SEARCHED.when(is_search_app(referrer)); 2];
    };
    let site = without_www(host_of(url.authority));
    let is_own = !host.is_empty() && site.eq_ignore_ascii_case(without_www(host.as_bytes()));
    // In a log with no host, any site but the well-known ones may be its own.
    let may_be_own =
        host.is_empty() && !is_platform(url.authority) && site.len() <= MAX_HOST_LENGTH;
    if !is_own && is_search_engine(site) {
        // Google sends its visitors from `www.`, and scanners leave that out.
        return [Marks::SEARCHED.when(url.authority != b"google.com"); 2];
    } else if !is_own && !may_be_own {
        return [Marks::NONE; 2];
    }
    // Browsers send other sites no path, and only a site's own pages load its styles.
    let names_host = Marks::NAMES_HOST.when(may_be_own);
    let is_page = url.target.starts_with(b"/") && !rules.is_static(path_in(url.target));
    [names_host.when(url.target.len() > 1), names_host | Marks::LOADED.when(is_page)]
        .map(|marks| marks | Marks::LINKED)
}

/// Whether this host is a search engine, a social network or the like, and so not the user's.
fn is_platform(host: &[u8]) -> bool {
    let host = host.strip_prefix(b"www.").unwrap_or(host);
    let name = &host[..host.iter().take(12).position(|&byte| byte == b'.').unwrap_or(0)];
    matches!(
        name,
        b"google"
            | b"bing"
            | b"duckduckgo"
            | b"yandex"
            | b"baidu"
            | b"ecosia"
            | b"facebook"
            | b"reddit"
            | b"linkedin"
            | b"chatgpt"
    ) || matches!(
        host,
        b"t.co"
            | b"search.yahoo.com"
            | b"l.facebook.com"
            | b"m.facebook.com"
            | b"news.ycombinator.com"
    )
}

pub fn without_www(host: &[u8]) -> &[u8] {
    let split = host.split_at_checked(4).filter(|(www, _)| www.eq_ignore_ascii_case(b"www."));
    split.map_or(host, |(_, site)| site)
}

/// Engines by the first label of their host, in any country.
const ENGINES: &str = "google bing duckduckgo yandex baidu ecosia qwant startpage kagi seznam naver \
    sogou";
/// Companies whose other hosts are no search, and the labels that mark the one that is.
const PORTALS: &str = "yahoo brave naver daum nate aol nifty rakuten rambler onet wp web t-online \
    sapo uol virgilio tiscali";
const SEARCH_LABELS: &str = "search websearch suche szukaj busca pesquisa ricerca nova";
const OTHER_ENGINES: &str = "ya.ru go.mail.ru so.com m.so.com m.sm.cn quark.sm.cn coccoc.com";

/// `site` has no `www.`. Other hosts of these companies, such as their mail, are no search.
pub fn is_search_engine(site: &[u8]) -> bool {
    let is_in = |list: &str, name: &[u8]| list.split(' ').any(|known| known.as_bytes() == name);
    let labels = Vec::from_iter(site.split(|&byte| byte == b'.'));
    // The ending is one label, or two short ones such as `co.uk`.
    let is_at = |list, at: usize| {
        labels.get(at).is_some_and(|name| is_in(list, name))
            && labels[at + 1..].iter().all(|label| label.len() <= 3)
    };
    let is_portal = |at: usize| is_in(SEARCH_LABELS, labels[at]) && is_at(PORTALS, at + 1);
    is_at(ENGINES, usize::from(is_in("search images m wap lite cn", labels[0])))
        || (0..labels.len()).any(is_portal)
        || is_in(OTHER_ENGINES, site)
}

/// AI assistants, each with the hosts that it refers from.
pub const ASSISTANTS: [(&str, &str); 11] = [
    ("ChatGPT", "chatgpt.com chat.openai.com"),
    ("Claude", "claude.ai"),
    ("Perplexity", "perplexity.ai"),
    ("Gemini", "gemini.google.com bard.google.com"),
    ("Copilot", "copilot.microsoft.com"),
    ("Le Chat", "chat.mistral.ai"),
    ("DeepSeek", "chat.deepseek.com"),
    ("Grok", "grok.com"),
    ("Meta AI", "meta.ai"),
    ("Qwen", "chat.qwen.ai"),
    ("You.com", "you.com"),
];

/// Its place in `ASSISTANTS`, if a referrer is one.
pub fn assistant(referrer: &str) -> Option<usize> {
    let site = without_www(host_of(split_absolute(referrer.as_bytes())?.authority));
    let is_it = |known: &str| known.as_bytes().eq_ignore_ascii_case(site);
    ASSISTANTS.iter().position(|(_, hosts)| hosts.split(' ').any(is_it))
}

fn is_search_app(referrer: &[u8]) -> bool {
    referrer.starts_with(b"android-app://com.google.android.googlequicksearchbox")
}

#[test]
fn mail_and_lookalikes_are_no_search_engines() {
    for site in [
        "google.co.uk",
        "images.google.de",
        "de.search.yahoo.com",
        "cn.bing.com",
        "search.yahoo.co.jp",
        "m.search.naver.com",
        "sogou.com",
        "ya.ru",
    ] {
        assert!(is_search_engine(site.as_bytes()), "{site}");
    }
    for site in [
        "mail.google.com",
        "google.example.org",
        "search.example.com",
        "mail.yahoo.co.jp",
        "blog.naver.com",
    ] {
        assert!(!is_search_engine(site.as_bytes()), "{site}");
    }
}
