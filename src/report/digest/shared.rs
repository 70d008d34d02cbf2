//! What the sections of the report share.

use super::{Entry, FindingList, Source};

/// Forms shown for one page, and pages for one spike, unless everything is.
pub const MAX_FORMS: usize = 5;

pub const MAX_MEMBERS: usize = 40;

impl Source<'_> {
    pub fn section<T>(
        &self,
        key: &'static str,
        title: &str,
        columns: [&'static str; 2],
        items: Vec<T>,
        entry: impl Fn(T) -> Entry,
    ) -> FindingList {
        let omitted = items.len().saturating_sub(self.top);
        FindingList {
            key,
            title: title.to_owned(),
            columns,
            entries: items.into_iter().take(self.top).map(entry).collect(),
            omitted,
        }
    }

    pub fn place(&self, site: &Option<String>, path: &str) -> String {
        format!("{}{path}", self.findings.name_to_show(site).unwrap_or_default())
    }

    /// A sentence about a site.
    pub fn about(&self, site: &Option<String>, text: String) -> String {
        self.findings.name_to_show(site).map(|site| format!("{site}: {text}")).unwrap_or(text)
    }

    /// How many of a finding's own parts to list.
    pub fn parts(&self, usual: usize) -> usize {
        if self.top == usize::MAX { usize::MAX } else { usual }
    }
}

pub fn linked_from(pages: &crate::judge::proof::names::Names) -> Option<String> {
    (!pages.is_empty()).then(|| format!("linked from {}", pages.some(2)))
}

pub fn sentence(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("; ")
}
