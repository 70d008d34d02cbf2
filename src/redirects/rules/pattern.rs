//! Many redirects as one: `/YYYY/MM/*` to `/blog/*`.
//!
//! A segment of the old URL is text, `YYYY`, `MM`, `DD`, or `:name` for any one. One `*` stands for
//! one segment or more, and may have an ending after it. The new URL uses the same names.

/// No server minds any of this in a regular expression. A match never starts with a slash or a
/// backslash, after which a target could leave the site.
pub const ANY_SEGMENT: &str = r"[^/\x5c?\x20]+";
pub const ANY_REST: &str = r"[^/\x5c?\x20][^?\x20]*";
/// Apache and nginx number no more.
const MAX_GROUPS: usize = 8;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Pattern {
    pub from: Vec<Part>,
    pub to: Vec<Part>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Part {
    Text(String),
    /// `YYYY`, `MM` or `DD`: as many digits as letters.
    Date(String),
    Segment(String),
    Rest,
}

fn parts(url: &str) -> Vec<Part> {
    let mut parts = Vec::new();
    let text = |parts: &mut Vec<Part>, more: &str| match parts.last_mut() {
        Some(Part::Text(text)) => text.push_str(more),
        _ => parts.extend((!more.is_empty()).then(|| Part::Text(more.to_owned()))),
    };
    for segment in url.split('/').skip(1) {
        text(&mut parts, "/");
        let rest = segment.strip_prefix('*').or(segment.strip_prefix(":splat"));
        match (segment, rest, segment.strip_prefix(':')) {
            (_, Some(ending), _) => {
                parts.push(Part::Rest);
                text(&mut parts, ending);
            }
            ("YYYY" | "MM" | "DD", ..) => parts.push(Part::Date(segment.into())),
            (.., Some(name)) if is_name(name) => parts.push(Part::Segment(name.into())),
            _ => text(&mut parts, segment),
        }
    }
    parts
}

fn is_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

impl Pattern {
    pub fn is_meant_by(from: &str) -> bool {
        from.ends_with('*')
            || parts(from).iter().any(|part| matches!(part, Part::Rest | Part::Segment(_)))
    }

    /// Both are paths, percent-encoded.
    pub fn new(from: &str, to: &str) -> Result<Pattern, &'static str> {
        let pattern = Pattern { from: parts(from), to: parts(to) };
        let has = |parts: &[Part], c: char| {
            parts.iter().any(|it| matches!(it, Part::Text(text) if text.contains(c)))
        };
        let is_known = |part: &Part| matches!(part, Part::Text(_)) || pattern.from.contains(part);
        let is_twice =
            |(at, part): (usize, &Part)| pattern.names().take(at).any(|other| other == part);
        if has(&pattern.from, '*') || has(&pattern.to, '*') {
            Err("a * has to follow a slash")
        } else if has(&pattern.from, '?') || has(&pattern.to, '?') || has(&pattern.to, '#') {
            Err("a pattern cannot have a query or a fragment")
        } else if !pattern.to.iter().all(is_known) || has(&pattern.to, ':') {
            Err("the new URL has a name that the old one lacks")
        } else if pattern.names().enumerate().any(is_twice) || pattern.names().count() > MAX_GROUPS
        {
            Err("the old URL has one name twice, or more than 8")
        } else {
            Ok(pattern)
        }
    }

    /// The parts of the old URL that are no text, in the order of their groups.
    pub fn names(&self) -> impl Iterator<Item = &Part> {
        self.from.iter().filter(|part| !matches!(part, Part::Text(_)))
    }

    /// What follows the `*` in the old URL, and in the new one.
    pub fn endings(&self) -> [&str; 2] {
        [&self.from, &self.to].map(|parts| match &parts[..] {
            [.., Part::Rest, Part::Text(ending)] => &**ending,
            _ => "",
        })
    }

    /// Whether the old URL matches with and without a final slash, which is then not passed on.
    fn is_slash_free(&self) -> bool {
        let [old, new] = self.endings();
        match self.from.last() {
            Some(Part::Rest) => !new.is_empty(),
            Some(Part::Text(_)) => old == "/" && !new.is_empty() && new != "/",
            _ => true,
        }
    }

    /// A regular expression for the path, with a group for each name. `literal` escapes text.
    pub fn regex(&self, literal: impl Fn(&str) -> String) -> String {
        let is_free = self.is_slash_free();
        let piece = |(at, part): (usize, &Part)| match part {
            Part::Text(text) if is_free && at + 1 == self.from.len() && text == "/" => {
                String::new()
            }
            Part::Text(text) => literal(text),
            Part::Date(name) => format!("({})", "[0-9]".repeat(name.len())),
            Part::Segment(_) => format!("({ANY_SEGMENT})"),
            Part::Rest => format!("({ANY_REST}{})", if is_free { "?" } else { "" }),
        };
        self.from.iter().enumerate().map(piece).collect::<String>()
            + if is_free { "/?" } else { "" }
    }

    /// The new URL. `group` writes what the name with this number, from 1, has matched.
    pub fn target(
        &self,
        literal: impl Fn(&str) -> String,
        group: impl Fn(usize) -> String,
    ) -> String {
        let piece = |part: &Part| match part {
            Part::Text(text) => literal(text),
            name => group(1 + self.names().position(|own| own == name).unwrap_or_default()),
        };
        self.to.iter().map(piece).collect()
    }

    /// Where it sends this path, if it matches.
    pub fn apply(&self, path: &str) -> Option<String> {
        let is_free = self.is_slash_free();
        let mut rest = if is_free { path.strip_suffix('/').unwrap_or(path) } else { path };
        let parts = match self.from.split_last() {
            Some((Part::Text(slash), before)) if is_free && slash == "/" => before,
            _ => &self.from,
        };
        let mut groups = Vec::new();
        for (at, part) in parts.iter().enumerate() {
            let length = match (part, &parts[at + 1..]) {
                (Part::Text(text), _) => {
                    rest = rest.strip_prefix(&**text)?;
                    continue;
                }
                (Part::Date(name), _) => rest
                    .get(..name.len())
                    .filter(|it| it.bytes().all(|b| b.is_ascii_digit()))?
                    .len(),
                (Part::Segment(_), _) => rest.find('/').unwrap_or(rest.len()),
                (Part::Rest, [Part::Text(after), ..]) => rest.rfind(&**after)?,
                (Part::Rest, _) => rest.len(),
            };
            let (group, after) = rest.split_at(length);
            groups.push(
                Some(group).filter(|group| !group.is_empty() && !group.starts_with(['/', '\\']))?,
            );
            rest = after;
        }
        rest.is_empty().then(|| self.target(str::to_owned, |number| groups[number - 1].to_owned()))
    }

    /// The folder that the old URL starts with, and the new one.
    pub fn starts(&self) -> [&str; 2] {
        [&self.from, &self.to].map(|parts| match parts.first() {
            Some(Part::Text(text)) => &text[..=text.rfind('/').unwrap_or_default()],
            _ => "/",
        })
    }

    /// The same for two patterns that match the same paths, whatever they call their parts.
    pub fn shape(&self) -> String {
        self.regex(str::to_owned).trim_end_matches("/?").replace("*?)", "*)")
    }
}

#[test]
fn a_pattern_takes_only_what_it_says() {
    for (from, to, path, expected) in [
        ("/YYYY/MM/*", "/blog/*", "/2023/09/rye/feed/", Some("/blog/rye/feed/")),
        ("/YYYY/MM/*", "/blog/*", "/2023/09/", None),
        ("/YYYY/MM/*", "/blog/*", "/help/09/rye", None),
        ("/a/*.html", "/b/*/", "/a/x/y.html", Some("/b/x/y/")),
        ("/a/*/", "/b/*.html", "/a/x", Some("/b/x.html")),
        ("/*/index.html", "/*/", "/a/b/index.html", Some("/a/b/")),
        ("/news/:year/:slug", "/:slug", "/news/1/rye/", Some("/rye")),
        ("/old/*", "/:splat", "/old//other.example", None),
    ] {
        assert_eq!(
            Pattern::new(from, to).unwrap().apply(path).as_deref(),
            expected,
            "{from} {path}"
        );
    }
    assert!(Pattern::new("/a/*", "/:id").is_err() && Pattern::new("/a*", "/b").is_err());
}
