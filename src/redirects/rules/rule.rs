//! One redirect.

use super::hold::Hold;
use super::pattern::Pattern;
use super::source::Source;
use crate::model::Time;
use crate::url::normalize::parts::path_of;
use crate::url::normalize::{Rules, escapes};

pub const PERMANENT: u16 = 301;
pub const GONE: u16 = 410;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rule {
    pub site: Option<String>,
    pub origin: Origin,
    /// A target as requested, a pattern or a host.
    pub from: String,
    /// The same, percent-encoded. A target may have a fragment. Empty if there is none.
    pub to: String,
    pub status: u16,
    pub source: Source,
    /// Why it is there. For a rule that is skipped, why that is.
    pub reason: String,
    /// `None` if it is active.
    pub hold: Option<Hold>,
    /// The URL that it is held back for.
    pub obstacle: Option<String>,
    /// A wider rule would answer its URL otherwise, so a server has to try this one first.
    pub is_exception: bool,
    /// The pattern that makes it needless.
    pub covered_by: Option<String>,
    /// When the site itself answered for it.
    pub checked: Option<Time>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Origin {
    /// The ids of the findings that call for it.
    Findings(Vec<String>),
    /// A row, with its URLs as they were written.
    Table { line: u64, old: String, new: String },
    /// The file that is written over. Such a rule stays as it is.
    File,
}

impl Rule {
    /// Active, and permanent.
    pub fn new(from: &str, to: &str, source: Source) -> Rule {
        Rule {
            site: None,
            origin: Origin::Findings(Vec::new()),
            from: from.to_owned(),
            to: escapes::encode(to),
            status: PERMANENT,
            source,
            reason: String::new(),
            hold: None,
            obstacle: None,
            is_exception: false,
            covered_by: None,
            checked: None,
        }
    }

    /// For one URL, whatever characters it has.
    pub fn exact(from: &str, to: &str, rules: &Rules) -> Rule {
        Rule::new(from, to, Source::of(from, &escapes::encode(to), rules))
    }

    pub fn of_pattern(from: &str, to: &str) -> Result<Rule, &'static str> {
        let pattern = Pattern::new(from, &escapes::encode(to))?;
        Ok(Rule::new(from, to, Source::Pattern(pattern)))
    }

    pub fn for_finding(self, site: &Option<String>, id: &str, reason: String) -> Rule {
        Rule { site: site.clone(), origin: Origin::Findings(vec![id.to_owned()]), reason, ..self }
    }

    /// The first reason to hold it back is the one that is given.
    pub fn hold_back(&mut self, hold: Hold, obstacle: Option<&str>) {
        if self.is_active() {
            (self.hold, self.obstacle) = (Some(hold), obstacle.map(String::from));
        }
    }

    /// It gets no rule, but a note that says `why`.
    pub fn skip(&mut self, why: &str) {
        (self.hold, self.reason) = (Some(Hold::Skipped), why.to_owned());
    }

    pub fn is_active(&self) -> bool {
        self.hold.is_none()
    }

    /// Whether it is active, or written as a comment that its reader may turn on.
    pub fn is_offered(&self) -> bool {
        self.hold.is_none_or(Hold::may_be_lifted)
    }

    pub fn is_kept(&self) -> bool {
        self.origin == Origin::File
    }

    pub fn is_exact(&self) -> bool {
        !matches!(self.source, Source::Pattern(_) | Source::Host(_))
    }

    pub fn is_host(&self) -> bool {
        matches!(self.source, Source::Host(_))
    }

    pub fn pattern(&self) -> Option<&Pattern> {
        if let Source::Pattern(pattern) = &self.source { Some(pattern) } else { None }
    }

    pub fn findings(&self) -> &[String] {
        if let Origin::Findings(ids) = &self.origin { ids } else { &[] }
    }

    /// The first of its findings.
    pub fn finding(&self) -> &str {
        self.findings().first().map_or("", |id| id)
    }

    /// Its line in a table, and its two URLs as they stand there.
    pub fn row(&self) -> (u64, &str, &str) {
        match &self.origin {
            Origin::Table { line, old, new } => (*line, old, new),
            _ => (0, &self.from, &self.to),
        }
    }

    /// The target's path, its query with the `?`, and its fragment with the `#`.
    pub fn target_parts(&self) -> (&str, &str, &str) {
        let (rest, fragment) = self.to.split_at(self.to.find('#').unwrap_or(self.to.len()));
        let (path, query) = rest.split_at(path_of(rest).len());
        (path, query, fragment)
    }

    /// Why it is held back, in words.
    pub fn objection(&self) -> Option<String> {
        let obstacle = self.obstacle.as_ref().map(|url| format!(", {url}")).unwrap_or_default();
        self.hold.map(|hold| hold.in_words().to_owned() + &obstacle)
    }

    /// Why it is there, and why it is held back.
    pub fn explained(&self) -> String {
        match (self.hold, self.objection()) {
            (Some(Hold::Unsure | Hold::Skipped | Hold::NoTarget), _) | (_, None)
                if !self.reason.is_empty() =>
            {
                self.reason.clone()
            }
            (_, None) => String::new(),
            (_, Some(objection)) if self.reason.is_empty() => objection,
            (_, Some(objection)) => format!("{}; but {objection}", self.reason),
        }
    }
}
