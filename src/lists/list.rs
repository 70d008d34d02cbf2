//! Lists of a site's URLs: a sitemap of any kind, plain URLs, or a crawler's export with titles.

use std::path::{Path, PathBuf};

use hashbrown::HashSet;

use super::records::{delimiter, is_url, records, with_scheme};
use super::sitemap::urls_of;
use crate::error::{About, Result, fail};
use crate::read::source::read_text;

pub const MAX_URLS: usize = 1_000_000;
/// What crawlers call their columns, in lower case and with nothing but letters.
const URL: [&str; 7] = ["address", "url", "urls", "pageurl", "page", "loc", "toppages"];
const TITLE: [&str; 4] = ["title", "pagetitle", "metatitle", "titletag"];
const STATUS: [&str; 4] = ["statuscode", "httpstatuscode", "httpstatus", "httpcode"];

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Listed {
    pub url: String,
    pub title: String,
}

/// Each URL once.
pub fn read_lists(paths: &[PathBuf]) -> Result<Vec<Listed>> {
    let (mut all, mut seen) = (Vec::new(), HashSet::new());
    for path in paths {
        let listed = read_list(path, paths)?;
        if listed.is_empty() {
            return Err(fail(format!("{}: it lists no page", path.display())));
        } else if all.len() + listed.len() > MAX_URLS {
            return Err(fail(format!(
                "{}: more than the limit of {MAX_URLS} URLs",
                path.display()
            )));
        }
        all.extend(listed.into_iter().filter(|page| seen.insert(page.url.clone())));
    }
    Ok(all)
}

fn read_list(path: &Path, given: &[PathBuf]) -> Result<Vec<Listed>> {
    let text = read_text(path)?;
    if !text.trim_start().starts_with('<') {
        return parse(&text).about(path.display());
    }
    let mut pages = Vec::new();
    urls_of(path, text, given, &mut |url| pages.push(untitled(url.to_owned()))).map(|()| pages)
}

fn untitled(url: String) -> Listed {
    Listed { url, title: String::new() }
}

fn parse(text: &str) -> Result<Vec<Listed>> {
    let column = |cells: &[String], names: &[&str]| {
        let bare = |cell: &String| cell.to_lowercase().replace(|c: char| !c.is_alphabetic(), "");
        names
            .iter()
            .find_map(|name| cells.iter().position(|cell| !is_url(cell) && bare(cell) == *name))
    };
    // Without a header, a line is one URL, which may have a comma in it.
    let is_header = |cells: &[String]| cells.len() > 1 && !cells.iter().any(|it| is_url(it));
    let delimiter = delimiter(text, |cells| is_header(cells) && column(cells, &URL).is_some());
    let (delimiter, width) = by_first_row(text, delimiter);
    let mut rows = records(text, delimiter).into_iter().peekable();
    let lead = std::iter::from_fn(|| rows.next_if(|(_, cells)| !cells.iter().any(|it| is_url(it))));
    let lead = Vec::from_iter(lead.map(|(_, cells)| cells).filter(|cells| is_header(cells)));
    let named = lead.iter().rev().find_map(|cells| Some((cells, column(cells, &URL)?)));
    // Search Console's headings are in the user's language.
    let first_url = rows.peek().and_then(|(_, cells)| cells.iter().position(|it| is_url(it)));
    let unnamed = lead.last().filter(|cells| Some(cells.len()) == width).zip(first_url);
    let Some((header, url)) = named.or(unnamed) else {
        return plain(text);
    };
    let (title, status) = (column(header, &TITLE), column(header, &STATUS));
    let mut pages = Vec::new();
    for (line, cells) in rows.filter(|(_, cells)| cells.iter().any(|cell| !cell.is_empty())) {
        let cell = |at: Option<usize>| at.and_then(|at| cells.get(at)).map_or("", |cell| cell);
        let url = cell(Some(url));
        if !is_url(url) || url.contains('\n') {
            return Err(fail(format!(
                "line {line}: {:?} is no URL; one starts with / or http",
                clipped(url)
            )));
        } else if cell(title).lines().skip(1).any(is_url) {
            return Err(fail(format!(
                "line {line}: a title runs into the next rows; is a quote left open?"
            )));
        }
        // A crawler also lists the redirects and errors that it met.
        if cell(status).parse::<u16>().ok().is_none_or(|status| status == 200) {
            pages.push(Listed { url: url.to_owned(), title: cell(title).to_owned() });
        }
    }
    Ok(pages)
}

/// The separator that gives the first URL's row as many cells as the line above it, and that number.
fn by_first_row(text: &str, otherwise: u8) -> (u8, Option<usize>) {
    let width = |delimiter: u8| {
        let rows = records(&text[..text.floor_char_boundary(16 << 10)], delimiter);
        let at = rows.iter().position(|(_, cells)| cells.iter().any(|it| is_url(it)))?;
        let (above, own) = (&rows[at.checked_sub(1)?].1, &rows[at].1);
        (own.len() > 1 && own.len() == above.len() && !above[0].starts_with('#'))
            .then_some(own.len())
    };
    let found = [b',', b';', b'\t'].into_iter().find_map(|it| Some((it, Some(width(it)?))));
    found.unwrap_or((otherwise, None))
}

fn plain(text: &str) -> Result<Vec<Listed>> {
    let is_header = |line: &str| {
        let is_words = line.starts_with(|c: char| !c.is_ascii_lowercase()) && !is_url(line);
        !line.contains('/') && (is_words || URL.contains(&line))
    };
    let lines = text
        .lines()
        .map(|line| line.trim_matches(|c: char| c.is_whitespace() || "\"\u{200b}".contains(c)));
    let lines = (1..).zip(lines).filter(|(_, line)| !line.is_empty() && !line.starts_with('#'));
    let page = |(number, line): (u64, &str)| match with_scheme(line) {
        url if url.contains('\t') || url.contains(", ") => Err(fail(format!(
            "line {number} has several columns; name them in a first line, as in Address,Title"
        ))),
        url if is_url(&url) => Ok(untitled(url)),
        _ => Err(fail(format!(
            "line {number}: {:?} is no URL; one starts with / or http",
            clipped(line)
        ))),
    };
    lines.skip_while(|(_, line)| is_header(line)).map(page).collect()
}

fn clipped(text: &str) -> &str {
    &text[..text.floor_char_boundary(80)]
}

#[test]
fn a_list_reads_the_same_however_it_was_saved() {
    for (text, title) in [
        ("/a,b\n\n# why\n /c \n", ""),
        ("URL\n\"/a,b\"\n/c", ""),
        (
            "Internal - All\nAddress,Status Code,Title 1\n\"/a,b\",200,\"A, B\"\n/old,301,\n/c,200,\n",
            "A, B",
        ),
        ("Häufigste Seiten;Klicks;CTR\n/a,b;4;1,5%\n/c;2;3%\n", ""),
        ("上位のページ,クリック数\n\"/a,b\",4\n/c,2\n", ""),
        ("Pages les plus populaires\n/a,b\n/c\n", ""),
        ("Title;URL\nA, B;/a,b\n;/c\n;\n", "A, B"),
    ] {
        let pages = parse(text).unwrap();
        assert_eq!(Vec::from_iter(pages.iter().map(|page| &*page.url)), ["/a,b", "/c"], "{text}");
        assert_eq!(pages[0].title, title);
    }
    assert!(parse("/a\nabout\n").unwrap_err().to_string().starts_with("line 2"));
}
