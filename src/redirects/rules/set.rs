//! What a request gets from a whole set of rules.

use std::collections::BTreeMap;
use std::ops::Bound;

use hashbrown::HashMap;
use percent_encoding::percent_decode_str;

use super::regex::is_tag;
use super::rule::{GONE, PERMANENT, Rule};
use super::source::{Rank, Source, leaves_site, server_view};
use crate::url::normalize::parts::{path_of, split_query};

/// Far more than any browser follows, and than any real table has in one chain.
const MAX_HOPS: usize = 100;
/// A URL that has grown to this is going round, and no server would take it.
const MAX_URL: usize = 16 << 10;

/// Where a server differs from the rest, in a way that can close a loop.
#[derive(Debug, Clone, Copy, Default)]
pub struct Matching {
    /// It takes `/a` and `/a/` for one path.
    pub ignores_slash: bool,
    /// It never sees how a URL was escaped.
    pub decodes: bool,
    /// It redirects `/a.html` to `/a` by itself.
    pub drops_html: bool,
}

/// One rule's answer to one request.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reply {
    /// The rule's place.
    pub rule: usize,
    pub status: u16,
    /// Empty for 410. A host rule's starts with `//`.
    pub to: String,
}

/// All that a browser is told, from its first request on.
pub struct Route {
    pub replies: Vec<Reply>,
    pub is_endless: bool,
}

pub struct RuleSet<'a> {
    pub rules: &'a [Rule],
    matching: Matching,
    exact: HashMap<(Rank, String), usize>,
    /// By the text that they start with.
    patterns: BTreeMap<&'a str, Vec<usize>>,
}

impl Matching {
    /// The same for two rules that this server cannot tell apart.
    pub fn key(self, source: &Source) -> (Rank, String) {
        match source {
            Source::Host(host) => (Rank::Host, host.to_ascii_lowercase()),
            Source::Exact(url) | Source::Raw(url) => self.key_as_sent(source.rank(), url),
            Source::Path(path) => (Rank::Path, self.without_slash(path).to_owned()),
            Source::Pattern(pattern) => (source.rank(), pattern.shape()),
        }
    }

    fn key_as_sent(self, rank: Rank, url: &str) -> (Rank, String) {
        match self.decodes {
            true => (rank, percent_decode_str(url).decode_utf8_lossy().into_owned()),
            false => (rank, upper_hex(self.without_slash(url))),
        }
    }

    fn without_slash(self, path: &str) -> &str {
        if self.ignores_slash { path.trim_end_matches('/') } else { path }
    }

    fn own_redirect(self, target: &str) -> Option<String> {
        let path = path_of(target);
        let page = path.strip_suffix(".html").filter(|_| self.drops_html)?;
        let folder = page.strip_suffix("index").filter(|folder| folder.ends_with('/'));
        Some(folder.unwrap_or(page).to_owned() + &target[path.len()..])
    }
}

fn upper_hex(url: &str) -> String {
    let mut url = url.to_owned();
    for at in Vec::from_iter(url.match_indices('%').map(|it| it.0)) {
        let digits = url.get_mut(at + 1..at + 3);
        let digits = digits.filter(|it| it.bytes().all(|byte| byte.is_ascii_hexdigit()));
        digits.into_iter().for_each(str::make_ascii_uppercase);
    }
    url
}

impl<'a> RuleSet<'a> {
    /// The active ones of `rules`, which are in the order of their ranks.
    pub fn new(rules: &'a [Rule], matching: Matching) -> RuleSet<'a> {
        RuleSet::of(rules, matching, Rule::is_active)
    }

    pub fn of(rules: &'a [Rule], matching: Matching, is_on: impl Fn(&Rule) -> bool) -> RuleSet<'a> {
        let mut set = RuleSet { rules, matching, exact: HashMap::new(), patterns: BTreeMap::new() };
        for (at, rule) in rules.iter().enumerate().filter(|(_, rule)| is_on(rule)) {
            match rule.pattern() {
                Some(pattern) => set.patterns.entry(pattern.starts()[0]).or_default().push(at),
                None => _ = set.exact.entry(matching.key(&rule.source)).or_insert(at),
            }
        }
        set
    }

    /// `None` if the request is left alone.
    pub fn answer(&self, method: &str, host: &str, target: &str) -> Option<Reply> {
        if !matches!(method, "GET" | "HEAD") {
            return None;
        }
        let of_host = self.exact.get(&(Rank::Host, host.to_ascii_lowercase())).map(|&rule| {
            let Rule { status, to, .. } = &self.rules[rule];
            Reply { rule, status: *status, to: format!("//{to}{target}") }
        });
        of_host.or_else(|| self.get(target))
    }

    /// What a browser gets on the host that stays.
    pub fn get(&self, target: &str) -> Option<Reply> {
        self.replies(target).into_iter().next()
    }

    /// The answer of each rule that matches, in the order in which they are tried.
    pub fn replies(&self, target: &str) -> Vec<Reply> {
        if self.exact.is_empty() && self.patterns.is_empty() {
            return Vec::new();
        }
        let (path, query) = split_query(target);
        let query = query.unwrap_or_default();
        let find = |key| self.exact.get(&key).copied();
        let with_query = readings(query).into_iter().find_map(|(own, tags)| {
            let rule = find(self.matching.key_as_sent(Rank::Exact, &format!("{path}?{own}")))?;
            Some(self.reply(rule, &self.rules[rule].to, &tags))
        });
        let decoded = String::from_utf8(server_view(path)).ok();
        let decoded = decoded.and_then(|path| find(self.matching.key(&Source::Path(path))));
        let for_path = find(self.matching.key_as_sent(Rank::Raw, path)).into_iter().chain(decoded);
        let for_path = for_path.map(|rule| self.reply(rule, &self.rules[rule].to, query));
        let path = if self.patterns.is_empty() { String::new() } else { upper_hex(path) };
        let patterns = self.patterns_before(&path).into_iter().filter_map(|rule| {
            Some(self.reply(rule, &self.rules[rule].pattern()?.apply(&path)?, query))
        });
        with_query.into_iter().chain(for_path).chain(patterns).collect()
    }

    fn reply(&self, rule: usize, to: &str, query: &str) -> Reply {
        let status = self.rules[rule].status;
        let (url, fragment) = to.split_at(to.find('#').unwrap_or(to.len()));
        let to = match (query, url.contains('?')) {
            _ if status == GONE || url.is_empty() => String::new(),
            ("", _) => to.to_owned(),
            (_, true) => format!("{url}&{query}{fragment}"),
            (_, false) => format!("{url}?{query}{fragment}"),
        };
        Reply { rule, status, to }
    }

    /// The patterns that start with some folder of this path, in their order.
    fn patterns_before(&self, path: &str) -> Vec<usize> {
        let folders = path.match_indices('/').map(|(at, _)| &path[..=at]);
        let mut found =
            Vec::from_iter(folders.filter_map(|it| self.patterns.get(it)).flatten().copied());
        found.sort_unstable();
        found
    }

    /// The patterns that may match some path in this folder.
    pub(super) fn patterns_near(&self, folder: &str) -> impl Iterator<Item = usize> {
        let from_here = self.patterns.range::<str, _>((Bound::Included(folder), Bound::Unbounded));
        let inside = from_here.take_while(move |it| it.0.starts_with(folder));
        self.patterns_before(folder).into_iter().chain(inside.flat_map(|it| it.1.iter().copied()))
    }

    pub(super) fn patterns(&self) -> impl Iterator<Item = usize> {
        self.patterns.values().flatten().copied()
    }

    pub(super) fn route(&self, start: &str) -> Route {
        let (mut replies, mut url) = (Vec::new(), start.to_owned());
        while !leaves_site(&url) {
            if replies.len() == MAX_HOPS || url.len() > MAX_URL.max(2 * start.len()) {
                return Route { replies, is_endless: true };
            }
            url.truncate(url.find('#').unwrap_or(url.len()));
            let by_itself = || self.get(&self.matching.own_redirect(&url)?);
            let Some(reply) = self.get(&url).or_else(by_itself) else { break };
            url.clone_from(&reply.to);
            replies.push(reply);
        }
        Route { replies, is_endless: false }
    }

    /// The status and the target with which an exact rule does in one hop what its chain does.
    pub fn end_of(&self, rule: &Rule) -> (u16, String) {
        let (mut status, mut to) = (rule.status, rule.to.clone());
        let route = self.route(&rule.to);
        let is_known = |reply: &&Reply| reply.status == GONE || !leaves_site(&reply.to);
        for reply in route.replies.iter().take_while(is_known).filter(|_| !route.is_endless) {
            // A chain is no more permanent than any of its hops.
            let is_temporary = !matches!(status, PERMANENT | 308);
            if reply.status == GONE && is_temporary {
                break;
            } else if !is_temporary && reply.status != PERMANENT {
                status = reply.status;
            }
            // A browser keeps a fragment until a later hop names another.
            let is_replaced = reply.to.contains('#') || reply.status == GONE;
            let fragment = to.find('#').filter(|_| !is_replaced).map_or("", |at| &to[at..]);
            to = reply.to.clone() + fragment;
        }
        (status, to)
    }
}

/// Each way to read a query as a rule's own, with tags around it. Only those after it are passed on.
fn readings(query: &str) -> Vec<(String, String)> {
    /// More than any link has, and it bounds the work for a stranger's URL.
    const MAX_TAGS: usize = 12;
    let pairs = Vec::from_iter(query.split('&'));
    let lead = pairs.iter().take_while(|pair| is_tag(pair)).take(MAX_TAGS).count();
    let tail = pairs.iter().rev().take_while(|pair| is_tag(pair)).take(MAX_TAGS).count();
    let cuts = (0..=lead).flat_map(|start| (0..=tail).map(move |tags| (start, tags)));
    let cuts = cuts.map(|(start, tags)| (start, pairs.len() - tags));
    let cuts = cuts.filter(|(start, end)| start < end && !query.is_empty());
    cuts.map(|(start, end)| (pairs[start..end].join("&"), pairs[end..].join("&"))).collect()
}
