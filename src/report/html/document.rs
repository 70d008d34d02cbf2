//! A document as HTML: a page of its own, or some sections of the report's page.

use std::io;

use askama::Template;

use super::text;
use crate::report::document::{Document, Figure, Part, Section};
use crate::report::terminal::Terminal;

#[derive(Template)]
#[template(path = "document.html", whitespace = "minimize")]
struct DocumentPage<'a> {
    document: &'a Document,
    headline: &'a str,
    sections: Vec<Parts<'a>>,
}

impl DocumentPage<'_> {
    fn menu(&self) -> Vec<(String, &str)> {
        let titled = (1..).zip(&self.sections).filter(|(_, section)| !section.title.is_empty());
        titled.map(|(at, section)| (format!("part-{at}"), section.title)).collect()
    }
}

/// The parts of one section.
#[derive(Template)]
#[template(path = "document_parts.html", whitespace = "minimize")]
pub struct Parts<'a> {
    pub title: &'a str,
    parts: &'a [Part],
    is_about_bytes: bool,
}

impl askama::filters::HtmlSafe for Parts<'_> {}

impl<'a> Parts<'a> {
    pub fn of(section: &'a Section, document: &Document) -> Parts<'a> {
        Parts {
            title: &section.title,
            parts: &section.parts,
            is_about_bytes: document.is_about_bytes,
        }
    }

    fn prose(&self, words: &str) -> text::Html {
        if self.is_about_bytes { text::prose_as_sent(words) } else { text::prose(words) }
    }

    fn bars(&self, values: &[u64]) -> String {
        Terminal { unicode: true, ..Terminal::default() }.sparkline(values)
    }
}

pub fn render(document: &Document) -> io::Result<String> {
    let mut sections = Vec::from_iter(document.sections.iter().map(|it| Parts::of(it, document)));
    let mut headline = "";
    if let Some(Parts { parts, .. }) = sections.first_mut()
        && let [Part::Headline(_, text), rest @ ..] = *parts
    {
        (headline, *parts) = (text, rest);
    }
    sections.retain(|section| !section.parts.is_empty());
    DocumentPage { document, headline, sections }.render().map_err(io::Error::other)
}
