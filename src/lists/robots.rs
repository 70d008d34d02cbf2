//! robots.txt, as RFC 9309 and Google's own parser read it.

use std::path::Path;

use hashbrown::HashMap;

use crate::error::{Result, fail};
use crate::read::source::read_bytes;
use crate::url::normalize::escapes;

/// Crawlers may ignore what lies beyond this.
const MAX_SIZE: usize = 500 << 10;

/// The spellings that Google takes for `Disallow`.
const DISALLOW: [&str; 6] =
    ["disallow", "dissallow", "dissalow", "disalow", "diasllow", "disallaw"];
const USER_AGENT: [&str; 3] = ["user-agent", "useragent", "user agent"];
const EVERYONE: &str = "*";

#[derive(Debug, Clone, Default)]
pub struct Robots {
    groups: Vec<Vec<Rule>>,
    /// The groups of each agent, by its name in lower case.
    agents: HashMap<String, Vec<usize>>,
}

#[derive(Debug, Clone)]
struct Rule {
    pattern: String,
    allows: bool,
}

impl Robots {
    pub fn read(path: &Path) -> Result<Robots> {
        // Crawlers pass over bytes that are not UTF-8, which old comments often have.
        let (bytes, name) = (read_bytes(path)?, path.display());
        let text = String::from_utf8_lossy(&bytes);
        if text.len() > MAX_SIZE {
            return Err(fail(format!(
                "{name}: larger than the {} KiB that crawlers read",
                MAX_SIZE >> 10
            )));
        } else if text.trim_start().starts_with('<') {
            return Err(fail(format!("{name}: this is HTML or XML, not a robots.txt")));
        }
        Ok(Robots::parse(&text))
    }

    pub fn parse(text: &str) -> Robots {
        let (mut robots, mut in_rules) = (Robots::default(), true);
        for (name, value) in
            text.trim_start_matches('\u{feff}').split(['\n', '\r']).filter_map(field)
        {
            let is = |spellings: &[&str]| spellings.iter().any(|it| name.starts_with(it));
            if is(&USER_AGENT) {
                robots.groups.extend(std::mem::take(&mut in_rules).then(Vec::new));
                let own = robots.agents.entry(token(value)).or_default();
                own.push(robots.groups.len() - 1);
                own.dedup();
            } else if is(&["allow"]) || is(&DISALLOW) {
                in_rules = true;
                let rule = Rule { pattern: comparable(value), allows: is(&["allow"]) };
                robots.groups.last_mut().filter(|_| !value.is_empty()).into_iter().for_each(
                    |group| group.extend(rule.for_folder().into_iter().chain([rule.clone()])),
                );
            }
        }
        robots
    }

    /// For search: by Googlebot's rules.
    pub fn allows(&self, target: &str) -> bool {
        self.allows_for("Googlebot", target)
    }

    /// By the crawler's own groups, or else everyone's. The longest matching rule wins, and Allow
    /// wins a tie.
    pub fn allows_for(&self, crawler: &str, target: &str) -> bool {
        let groups = self.agents.get(&token(crawler)).or(self.agents.get(EVERYONE));
        let rules = groups.into_iter().flatten().flat_map(|&at| &self.groups[at]);
        let target = comparable(target);
        let matching = rules.filter(|rule| rule_matches(&rule.pattern, &target));
        target == "/robots.txt"
            || matching
                .max_by_key(|rule| (rule.pattern.len(), rule.allows))
                .is_none_or(|it| it.allows)
    }
}

impl Rule {
    /// To allow an index file is to allow its folder's page.
    fn for_folder(&self) -> Option<Rule> {
        let (folder, file) = self.pattern.rsplit_once('/')?;
        (self.allows && file.starts_with("index.htm"))
            .then(|| Rule { pattern: format!("{folder}/$"), allows: true })
    }
}

/// A line's name in lower case, and its value. Two words need no colon.
/// The URLs of its `Sitemap` lines.
pub fn sitemaps_in(robots: &str) -> impl Iterator<Item = &str> {
    let fields = robots.trim_start_matches('\u{feff}').split(['\n', '\r']).filter_map(field);
    fields.filter(|(name, url)| name == "sitemap" && !url.is_empty()).map(|(_, url)| url)
}

fn field(line: &str) -> Option<(String, &str)> {
    let line = line.split('#').next()?.trim();
    let two_words =
        || line.split_once([' ', '\t']).filter(|_| line.split_whitespace().count() == 2);
    let (name, value) = line.split_once(':').or_else(two_words)?;
    Some((name.trim().to_ascii_lowercase(), value.trim()))
}

/// The name at the start of `Googlebot/2.1` or `Googlebot*`, in lower case.
fn token(agent: &str) -> String {
    match agent.split_whitespace().next() {
        Some(EVERYONE) => EVERYONE.to_owned(),
        _ => {
            let letters =
                agent.chars().take_while(|&c| c.is_ascii_alphabetic() || "-_".contains(c));
            letters.collect::<String>().to_ascii_lowercase()
        }
    }
}

fn comparable(text: &str) -> String {
    escapes::encode(&escapes::readable(text))
}

/// Whether a rule's pattern covers a target. `*` is any text, and a final `$` is the end.
pub fn rule_matches(pattern: &str, target: &str) -> bool {
    let whole = pattern.strip_suffix('$');
    let mut literals = whole.unwrap_or(pattern).split('*');
    let Some(rest) = target.strip_prefix(literals.next().unwrap_or_default()) else { return false };
    let last = whole.map(|_| literals.next_back());
    // Taking each literal at its first place leaves the most room for the others.
    let rest = literals.try_fold(rest, |rest, literal| {
        Some(&rest[memchr::memmem::find(rest.as_bytes(), literal.as_bytes())? + literal.len()..])
    });
    rest.is_some_and(|rest| match last {
        None => true,
        Some(None) => rest.is_empty(),
        Some(Some(last)) => rest.ends_with(last),
    })
}

#[test]
fn slips_are_read_as_google_reads_them() {
    for text in [
        "User-agent *\nDisallow /a",
        "useragent: *\nDissallow: /a",
        "User-agent: *\nAllow: /\nUser-agent: Googlebot*\nDisallow: /a",
        "User-agent: *\nDisallow: /\nAllow: /index.html",
    ] {
        assert!(!Robots::parse(text).allows("/a") && Robots::parse(text).allows("/"), "{text}");
    }
    let robots = Robots::parse("User-agent: GPTBot\nUser-agent: CCBot\nDisallow: /");
    assert!(robots.allows("/a") && !robots.allows_for("GPTBot", "/a"));
    assert!(robots.allows_for("GPTBot", "/robots.txt"));
}

#[test]
fn a_wildcard_takes_any_text() {
    for (pattern, target, matches) in [
        ("/*?*&sort=", "/best?cat=1&size=2&sort=top", true),
        ("/*.php$", "/a.b/c.php.php", true),
        ("/*.php$", "/c.php5", false),
        ("/a*a$", "/a", false),
        ("/a$", "/a", true),
        ("/a$b", "/a$bc", true),
        ("/fish*", "/Fish", false),
    ] {
        assert_eq!(rule_matches(pattern, target), matches, "{pattern} {target}");
    }
    assert!(Robots::parse(&format!("User-agent: *\nDisallow: /{}", "é".repeat(9000))).allows("/a"));
}

#[test]
fn the_longest_rule_of_the_right_group_wins() {
    let robots = Robots::parse(
        "User-agent: other\nDisallow: /\n\nUser-agent: x\nUSER-AGENT: *\nDisallow: /a # why\n\
         Allow: /a/b\nDisallow: /*.pdf$\nDisallow: /caf%c3%a9\nDisallow: /tie\nAllow: /tie\nDisallow:",
    );
    for (target, allowed) in [
        ("/a/c", false),
        ("/a/b/c", true),
        ("/x.pdf", false),
        ("/x.pdf?1", true),
        ("/café", false),
        ("/tie", true),
        ("/A", true),
    ] {
        assert_eq!(robots.allows(target), allowed, "{target}");
    }
    assert!(
        Robots::parse("User-agent: *\nDisallow: /\nUser-agent: Googlebot\nDisallow:").allows("/a")
    );
}
