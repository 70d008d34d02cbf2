//! A file of rules, as statements. Writing over it keeps every line, and puts each new rule where
//! the server will try it in its turn.

use hashbrown::HashSet;

use super::iis::{BEFORE_MAP, IN_MAP};
use super::syntax::Syntax;
use crate::error::{Error, fail};
use crate::redirects::rules::{Hold, Origin, Rank, Rule, RuleSet};
use crate::safe::ascii;
use crate::url::normalize::Rules;

/// In the header of every file of rules that has one.
pub const MARK: &str = "made by slugwatch";
const MAX_COMMENT: usize = 600;

pub struct File<'a> {
    syntax: &'a Syntax,
    parts: Vec<Vec<Entry>>,
}

/// Some whole lines.
struct Entry {
    text: String,
    kind: Kind,
}

enum Kind {
    Blank,
    Comment,
    /// What we cannot read.
    Foreign,
    /// It may have no rule, as a preamble has not.
    Statement(Vec<Rule>),
}

/// What is added for one rule.
pub struct Block {
    pub rule: Rule,
    pub comment: String,
    pub lines: Vec<String>,
}

pub fn append(old: &str, new: &str) -> String {
    let is_open = !old.is_empty() && !old.ends_with('\n') && !new.is_empty();
    [old, if is_open { "\n" } else { "" }, new].concat()
}

impl Syntax {
    /// Nothing in it can end the comment, or continue it onto the next line as a backslash would.
    pub fn note(&self, text: &str) -> String {
        let text = ascii(&text[..text.floor_char_boundary(MAX_COMMENT)]).replace('\\', "%5C");
        let is_xml = self.comment.is_some_and(|[_, end]| !end.is_empty());
        self.commented(&if is_xml { text.replace("--", "-%2D") } else { text })
    }

    fn commented(&self, line: &str) -> String {
        let with_marks =
            |[start, end]: [&str; 2]| format!("{start} {line}{end}").trim_end().to_owned() + "\n";
        self.comment.map(with_marks).unwrap_or_default()
    }

    /// A line without its comment marks, and whether it had none.
    fn bare<'t>(&self, line: &'t str) -> (&'t str, bool) {
        let inner = |[start, end]: [&str; 2]| {
            Some(
                line.trim()
                    .strip_prefix(start)?
                    .trim_start_matches(start)
                    .trim_end_matches(end.trim()),
            )
        };
        self.comment.and_then(inner).map_or((line.trim(), true), |inner| (inner.trim(), false))
    }

    fn entries(&self, text: &str, urls: &Rules) -> Vec<Entry> {
        let lines = Vec::from_iter(text.split_inclusive('\n'));
        let mut entries = Vec::<Entry>::new();
        for run in lines.chunk_by(|a, b| self.bare(a).1 == self.bare(b).1) {
            let (bare, is_active) =
                (Vec::from_iter(run.iter().map(|it| self.bare(it).0)), self.bare(run[0]).1);
            let mut at = 0;
            while at < run.len() {
                let (length, kind) = match (self.read)(&bare[at..], urls) {
                    Some((length, rules)) if is_active || !rules.is_empty() => (
                        length,
                        Kind::Statement(rules.into_iter().map(|it| kept(it, is_active)).collect()),
                    ),
                    _ if !is_active => (1, Kind::Comment),
                    _ if bare[at].is_empty() => (1, Kind::Blank),
                    _ => (1, Kind::Foreign),
                };
                let entry = Entry { text: run[at..at + length].concat(), kind };
                match entries.last_mut().filter(|last| last.is_continued_by(&entry)) {
                    Some(last) => last.text += &entry.text,
                    None => entries.push(entry),
                }
                at += length;
            }
        }
        entries
    }
}

/// One that is commented out may be somebody's decision, and so counts as there.
fn kept(rule: Rule, is_active: bool) -> Rule {
    let hold = if is_active { rule.hold } else { Some(Hold::TurnedOff) };
    Rule { origin: Origin::File, hold, ..rule }
}

impl Entry {
    fn rules(&self) -> &[Rule] {
        if let Kind::Statement(rules) = &self.kind { rules } else { &[] }
    }

    /// Some rules take two statements.
    fn is_continued_by(&self, next: &Entry) -> bool {
        matches!((self.rules(), next.rules()), ([a], [b]) if (&a.source, a.hold) == (&b.source, b.hold))
    }
}

impl<'a> File<'a> {
    /// `None` if it lacks a part that the server's files have.
    pub fn read(text: &str, syntax: &'a Syntax, urls: &Rules) -> Option<File<'a>> {
        let parts = (syntax.split)(text)?.into_iter().map(|part| syntax.entries(part, urls));
        Some(File { syntax, parts: parts.collect() })
    }

    /// Each statement with its place, in the order in which the server tries them.
    fn in_turn(&self) -> Vec<((usize, usize), &Entry)> {
        let parts = self.parts.iter().enumerate();
        let all = parts
            .flat_map(|(part, own)| own.iter().enumerate().map(move |(at, it)| ((part, at), it)));
        let mut all = Vec::from_iter(all.filter(|(_, entry)| !entry.rules().is_empty()));
        all.sort_by_key(|((part, _), entry)| {
            (self.runs_last(entry), *part != BEFORE_MAP, *part != IN_MAP)
        });
        all
    }

    fn runs_last(&self, entry: &Entry) -> bool {
        (self.syntax.runs_last)(self.syntax.bare(&entry.text).0)
    }

    pub fn rules(&self) -> Vec<Rule> {
        self.in_turn().into_iter().flat_map(|(_, entry)| entry.rules()).cloned().collect()
    }

    /// How many statements redirect in a way that we cannot read.
    pub fn unread_redirects(&self) -> usize {
        let is_unread = |entry: &&Entry| match &entry.kind {
            Kind::Foreign => true,
            Kind::Statement(rules) => rules.is_empty() && !entry.text.contains("slugwatch"),
            _ => false,
        };
        let redirects =
            |entry: &&Entry| self.syntax.keywords.iter().any(|it| entry.text.contains(it));
        self.parts.iter().flatten().filter(is_unread).filter(redirects).count()
    }

    /// Takes out the exact rules that a wider one is tried before, to be added again in their
    /// turn. One that runs last wherever it stands stays, and is written once more in another way.
    pub fn take_shadowed(&mut self) -> Vec<Block> {
        let statements = self.in_turn();
        let owners = statements.iter().flat_map(|it| it.1.rules().iter().map(move |_| it));
        let (owners, rules) = (Vec::from_iter(owners), self.rules());
        let set = RuleSet::new(&rules, self.syntax.matching);
        let is_shadowed = |&(at, rule): &(usize, &Rule)| {
            let replies = if rule.is_exact() { set.replies(&rule.from) } else { Vec::new() };
            let first = replies.iter().min_by_key(|reply| reply.rule);
            let is_own = |own: &&crate::redirects::rules::Reply| own.rule == at;
            let own = replies.first().filter(is_own);
            own.zip(first)
                .is_some_and(|(own, first)| (own.status, &own.to) != (first.status, &first.to))
        };
        let (mut blocks, mut taken) = (Vec::new(), HashSet::new());
        for (at, rule) in rules.iter().enumerate().filter(is_shadowed) {
            let (place, entry) = owners[at];
            let rule = Rule { is_exception: true, ..rule.clone() };
            if self.runs_last(entry) {
                let comment =
                    "as another line says, which the server would try only after a pattern";
                let lines = (self.syntax.print)(&rule).unwrap_or_default();
                blocks.push(Block { rule, comment: comment.to_owned(), lines });
            } else if taken.insert(*place) {
                let lines = entry.text.lines().map(|line| line.trim().to_owned()).collect();
                blocks.push(Block { rule, comment: String::new(), lines });
            }
        }
        for (part, entries) in self.parts.iter_mut().enumerate() {
            let mut places = (0..).map(|at| (part, at));
            entries.retain(|_| places.next().is_none_or(|place| !taken.contains(&place)));
        }
        blocks
    }

    /// The file with these rules, which are in the order of their ranks.
    pub fn with(&self, blocks: &[Block]) -> String {
        let mut text = String::new();
        for (part, entries) in self.parts.iter().enumerate() {
            let is_here = |it: &&Block| {
                it.lines.first().is_some_and(|line| (self.syntax.part_of)(&it.rule, line) == part)
            };
            let blocks = Vec::from_iter(blocks.iter().filter(is_here));
            let mut start = 0;
            for alike in blocks.chunk_by(|a, b| a.rule.source.rank() == b.rule.source.rank()) {
                let end = self.place_for(alike[0].rule.source.rank(), entries).max(start);
                text.extend(entries[start..end].iter().map(|entry| &*entry.text));
                text = append(&text, &self.laid_out(alike));
                start = end;
            }
            text.extend(entries[start..].iter().map(|entry| &*entry.text));
        }
        text
    }

    /// Before the first wider rule, or else after our last line: a catch-all may follow that.
    fn place_for(&self, rank: Rank, entries: &[Entry]) -> usize {
        let in_turn =
            |entry: &Entry| matches!(entry.kind, Kind::Statement(_)) && !self.runs_last(entry);
        let is_wider =
            |it: &Entry| in_turn(it) && it.rules().iter().any(|it| it.source.rank() > rank);
        let foreign = entries.iter().position(|entry| matches!(entry.kind, Kind::Foreign));
        let before = match (entries.iter().position(is_wider), entries.iter().rposition(in_turn)) {
            (Some(wider), _) => wider,
            (None, Some(last)) => return last + 1,
            (None, None) if let Some(foreign) = foreign => foreign,
            (None, None) => return entries.len(),
        };
        // A comment stays with the line that it is about.
        let above =
            entries[..before].iter().rposition(|entry| !matches!(entry.kind, Kind::Comment));
        above.filter(|&at| matches!(entries[at].kind, Kind::Blank)).unwrap_or(before)
    }

    fn laid_out(&self, blocks: &[&Block]) -> String {
        let indent = if self.parts.len() > 1 { "    " } else { "" };
        let mut lines = Vec::new();
        for alike in blocks.chunk_by(|a, b| a.comment == b.comment) {
            // An XML file has little room, so only what needs a look is explained there.
            let is_roomy = indent.is_empty() && self.syntax.comment.is_some();
            let needs_comment =
                !alike[0].comment.is_empty() && (is_roomy || !alike[0].rule.is_active());
            lines.extend(is_roomy.then(|| "\n".to_owned()));
            lines.extend(needs_comment.then(|| self.syntax.note(&alike[0].comment)));
            for Block { rule, lines: own, .. } in alike {
                let line = |line: &String| match rule.is_active() {
                    true => format!("{line}\n"),
                    false => self.syntax.commented(line),
                };
                lines.extend(own.iter().map(line));
            }
        }
        lines.iter().map(|line| format!("{indent}{line}")).collect()
    }
}

pub fn for_another_server() -> Error {
    fail("its rules are for another server, so it was left as it is; --replace writes over it")
}
