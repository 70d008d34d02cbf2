//! Sitemaps: XML, index files, feeds and plain lists.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use quick_xml::events::{BytesStart, Event};

use crate::error::{About, Result, fail};
use crate::read::source::{read_text, stable_hash};
use crate::url::normalize::Address;
use crate::url::normalize::parts::{split_absolute, split_query};

/// Gives `each` every URL in these sitemaps, once.
pub fn read_sitemaps(paths: &[PathBuf], mut each: impl FnMut(&str)) -> Result<()> {
    let mut seen = HashSet::new();
    for path in paths {
        urls_of(path, read_text(path)?, paths, &mut |url| {
            if seen.insert(stable_hash(&[url.as_bytes()])) {
                each(url);
            }
        })?;
    }
    match seen.is_empty() && !paths.is_empty() {
        true => Err(fail(format!("{}: the sitemap lists no page", paths[0].display()))),
        false => Ok(()),
    }
}

/// The files that an index lists are looked for beside it, unless they are among those `given`.
pub fn urls_of(
    path: &Path,
    text: String,
    given: &[PathBuf],
    each: &mut dyn FnMut(&str),
) -> Result<()> {
    let (mut pending, mut text) = (vec![path.to_owned()], Some(text));
    let mut files = HashSet::new();
    while let Some(path) = pending.pop() {
        if !files.insert(path.canonicalize().unwrap_or(path.clone())) {
            continue;
        }
        let text = text.take().map_or_else(|| read_text(&path), Ok)?;
        for url in parse_sitemap(&text, each).about(path.display())?.iter().rev() {
            let is_given = |name: &Path| given.iter().any(|it| it.file_name() == name.file_name());
            match local_copy(&path, url) {
                Ok(copy) => pending.push(copy),
                Err(name) if is_given(&name) => {}
                Err(name) => {
                    return Err(fail(format!(
                        "{}: it lists {url:?}, and {name:?} is not beside it\n  \
                         hint: slugwatch opens no connection; download the file to that folder",
                        path.display()
                    )));
                }
            }
        }
    }
    Ok(())
}

/// The file that holds `url`, or else the name that it should have.
fn local_copy(index: &Path, url: &str) -> Result<PathBuf, PathBuf> {
    let target = Address::parse(url.as_bytes()).target;
    let (path, query) = split_query(&target);
    let path = percent_encoding::percent_decode_str(path).decode_utf8_lossy();
    let mut segments: Vec<&str> =
        path.split(['/', '\\']).filter(|s| !matches!(*s, "" | "." | "..")).collect();
    segments.extend((segments.is_empty() && query.is_some()).then_some("index.html"));
    // As wget, wget on Windows, and browsers save a name with a query.
    let endings = match query.map(|query| query.replace(['/', '\\'], "%2F")) {
        Some(query) => Vec::from(["?", "@", "_", "%3F"].map(|mark| format!("{mark}{query}"))),
        None => vec![String::new(), ".gz".to_owned()],
    };
    let folder = index.parent().unwrap_or(Path::new(""));
    let tails = (0..segments.len()).map(|skip| segments[skip..].join("/"));
    let names = tails.flat_map(|tail| {
        let unpacked = tail.strip_suffix(".gz").map(String::from);
        Vec::from_iter(endings.iter().map(|ending| format!("{tail}{ending}")).chain(unpacked))
    });
    let name = || format!("{}{}", segments.last().unwrap_or(&""), endings[0]).into();
    names.map(|name| folder.join(name)).find(|path| path.is_file()).ok_or_else(name)
}

/// Gives `each` the pages, and returns the sitemaps that an index lists.
pub fn parse_sitemap(text: &str, each: &mut dyn FnMut(&str)) -> Result<Vec<String>> {
    let mut sitemaps = Vec::new();
    if !text.trim_start().starts_with('<') {
        for (index, line) in text.lines().map(str::trim).enumerate() {
            if line.starts_with('/') || split_absolute(line.as_bytes()).is_some() {
                each(line);
            } else if !line.is_empty() && !line.starts_with('#') {
                return Err(fail(format!(
                    "neither XML nor a list of URLs: line {} is no URL",
                    index + 1
                )));
            }
        }
        return Ok(sitemaps);
    }
    let mut reader = quick_xml::Reader::from_str(text);
    let (mut open, mut value) = (Vec::<String>::new(), String::new());
    let at = |offset: u64| {
        format!("line {}", text.bytes().take(offset as usize).filter(|&b| b == b'\n').count() + 1)
    };
    loop {
        match reader
            .read_event()
            .map_err(|error| fail(format!("{}: {error}", at(reader.error_position()))))?
        {
            Event::Start(tag) => {
                open.push(tag.local_name().as_ref().to_owned());
                if !matches!(&*open[0], "urlset" | "sitemapindex" | "rss" | "feed") {
                    return Err(fail(format!(
                        "not a sitemap: it starts with {:?}, not urlset, sitemapindex, rss or feed",
                        open[0]
                    )));
                }
                value.clear();
                atom_link(&tag, &open[..open.len() - 1]).inspect(|url| each(url));
            }
            Event::Empty(tag) => atom_link(&tag, &open).iter().for_each(|url| each(url)),
            Event::Text(text) => value.push_str(&text),
            Event::CData(text) => value.push_str(&text),
            Event::GeneralRef(name) => {
                let reference = format!("&{};", &*name);
                let resolved = quick_xml::escape::unescape(&reference);
                value.push_str(
                    &resolved.map_err(|error| {
                        fail(format!("{}: {error}", at(reader.buffer_position())))
                    })?,
                );
            }
            Event::End(_) => {
                // Deeper down, `loc` is an image or a video.
                let url = Some(value.trim().to_owned()).filter(|url| !url.is_empty());
                match Vec::from_iter(open.iter().map(|name| &**name))[..] {
                    ["urlset", _, "loc"] | ["rss", _, "item", "link"] => {
                        url.iter().for_each(|url| each(url))
                    }
                    ["sitemapindex", _, "loc"] => sitemaps.extend(url),
                    _ => {}
                }
                open.pop();
            }
            Event::Eof if open.is_empty() => return Ok(sitemaps),
            Event::Eof => return Err(fail("the XML is cut short")),
            _ => {}
        }
    }
}

/// The page that an entry of an Atom feed is about. `open` are the elements around `tag`.
fn atom_link(tag: &BytesStart, open: &[String]) -> Option<String> {
    let value =
        |name: &str| tag.try_get_attribute(name).ok().flatten().map(|it| it.value.into_owned());
    let is_page = open == ["feed", "entry"]
        && tag.local_name().as_ref() == "link"
        && value("rel").is_none_or(|rel| rel == "alternate");
    Some(quick_xml::escape::unescape(&value("href").filter(|_| is_page)?).ok()?.into_owned())
}

#[cfg(test)]
fn pages(text: &str) -> Result<Vec<String>> {
    let mut pages = Vec::new();
    parse_sitemap(text, &mut |url| pages.push(url.to_owned())).map(|_| pages)
}

#[test]
fn feeds_are_sitemaps_too() {
    let rss = "<rss><channel><link>/</link><item><link>/a</link></item></channel></rss>";
    let atom =
        "<feed><link href='/'/><entry><link rel='edit' href='/e'/><link href='/a'/></entry></feed>";
    assert_eq!([rss, atom].map(|feed| pages(feed).unwrap()), [["/a"], ["/a"]]);
}

#[test]
fn only_the_locations_of_pages_are_taken() {
    let xml = "<?xml version=\"1.0\"?><urlset><url><loc>\n https://a.test/x?a=1&amp;b=&#50;\n</loc>\
        <image:image><image:loc>https://a.test/i.png</image:loc></image:image></url>\
        <url><loc><![CDATA[https://a.test/y]]></loc></url></urlset>";
    assert_eq!(pages(xml).unwrap(), ["https://a.test/x?a=1&b=2", "https://a.test/y"]);
    assert!(pages(&xml[..xml.len() - 9]).is_err());
    assert!(pages("<html><body></body></html>").is_err());
}
