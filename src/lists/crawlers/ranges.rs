//! The addresses that crawlers' operators publish.

use std::net::IpAddr;
use std::path::{Path, PathBuf};

use ipnet::IpNet;

use super::Crawler;
use crate::error::{About, Result, fail};
use crate::read::source::read_text;

/// A list does not say whose it is, so its file's name has to. The first row with a word of the
/// name applies, and has the starts of its crawlers' names. Google's fetchers come first, since
/// anyone can rent the addresses that they use.
const OPERATORS: [(&str, &str); 14] = [
    ("user-triggered", "Feedfetcher Google-Read Google-Agent Google-NotebookLM Gemini"),
    ("google common-crawlers special-crawlers", "Google AdsBot Mediapartners Storebot APIs-Google"),
    ("bing microsoft", "bingbot Bing adidxbot Microsoft"),
    ("openai gpt oai-", "GPTBot OAI- ChatGPT"),
    ("anthropic claude", "Claude"),
    ("perplexity", "Perplexity"),
    ("apple", "Applebot"),
    ("duck", "Duck"),
    ("mistral", "Mistral"),
    ("amazon amzn", "Amazon Amzn"),
    ("ccbot commoncrawl", "CCBot"),
    ("azure", "Azure"),
    ("facebook meta-", "Meta- facebook"),
    // OpenAI publishes one under this name, which others use as a part of theirs.
    ("searchbot", "OAI-"),
];

#[derive(Debug, Clone, Default)]
pub struct Ranges(Vec<List>);

#[derive(Debug, Clone)]
struct List {
    path: PathBuf,
    /// `None` if its name does not say. It then vouches for any.
    crawlers: Option<Vec<Crawler>>,
    /// Sorted and disjoint.
    networks: Vec<IpNet>,
}

impl Ranges {
    pub fn read(paths: &[PathBuf]) -> Result<Ranges> {
        let list = |path: &PathBuf| {
            Ok(List { path: path.clone(), crawlers: crawlers_of(path), networks: networks(path)? })
        };
        paths.iter().map(list).collect::<Result<_>>().map(Ranges)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The files whose names do not say whose addresses they list.
    pub fn unnamed(&self) -> impl Iterator<Item = &Path> {
        self.0.iter().filter(|list| list.crawlers.is_none()).map(|list| &*list.path)
    }

    /// Whether a list is known to have all its addresses. An operator may publish several, so the
    /// file has to be named for this very crawler.
    pub fn is_for(&self, crawler: Crawler) -> bool {
        let letters = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        self.0.iter().any(|list| {
            let name = letters(&list.path.file_name().unwrap_or_default().to_string_lossy());
            let name = name.replace("commoncrawlers", "googlebot");
            list.crawlers.as_ref().is_some_and(|own| own.contains(&crawler))
                && name.contains(&letters(crawler.name()))
        })
    }

    pub fn verify(&self, crawler: Crawler, address: IpAddr) -> bool {
        self.0.iter().any(|List { crawlers, networks, .. }| {
            let after = networks.partition_point(|network| network.network() <= address);
            crawlers.as_ref().map_or(crawler != Crawler::ROBOT, |own| own.contains(&crawler))
                && networks[..after].last().is_some_and(|network| network.contains(&address))
        })
    }
}

fn crawlers_of(path: &Path) -> Option<Vec<Crawler>> {
    let name = path.file_name()?.to_string_lossy().to_lowercase();
    let is_named = |words: &str| words.split(' ').any(|word| name.contains(word));
    let (_, starts) = OPERATORS.into_iter().find(|(words, _)| is_named(words))?;
    let is_its =
        |crawler: &Crawler| starts.split(' ').any(|start| crawler.name().starts_with(start));
    Some(Crawler::all().filter(is_its).collect())
}

fn networks(path: &Path) -> Result<Vec<IpNet>> {
    #[derive(serde::Deserialize)]
    struct File {
        prefixes: Vec<Prefix>,
    }
    #[derive(serde::Deserialize)]
    struct Prefix {
        #[serde(rename = "ipv4Prefix", alias = "ipv6Prefix", alias = "ip_prefix")]
        network: String,
    }
    let (name, text) = (path.display(), read_text(path)?);
    let about = format_args!("{name}: not a list of crawler addresses, as Google and Bing publish");
    let entries: Vec<String> = match text.trim_start().as_bytes().first() {
        Some(b'{') => {
            let file: File = serde_json::from_str(&text).about(about)?;
            file.prefixes.into_iter().map(|prefix| prefix.network).collect()
        }
        Some(b'[') => serde_json::from_str(&text).about(about)?,
        _ => {
            let lines = text.lines().filter_map(|line| line.split('#').next());
            lines.flat_map(str::split_whitespace).map(String::from).collect()
        }
    };
    if entries.is_empty() {
        return Err(fail(format!("{name}: it lists no addresses")));
    }
    let parse = |entry: &String| {
        let bare = || entry.trim().parse::<IpAddr>().map(IpNet::from);
        let network = entry.trim().parse().or_else(|_| bare());
        network.map_err(|_| fail(format!("{name}: {entry:.60?} is no address or network")))
    };
    Ok(IpNet::aggregate(&entries.iter().map(parse).collect::<Result<_>>()?))
}

#[test]
fn a_list_vouches_only_for_its_operator() {
    for (file, own, other) in [
        ("claude-searchbot.json", "Claude-SearchBot", "OAI-SearchBot"),
        ("amzn-searchbot.json", "Amzn-SearchBot", "OAI-SearchBot"),
        ("searchbot.json", "OAI-SearchBot", "Claude-SearchBot"),
    ] {
        let crawlers = crawlers_of(Path::new(file)).unwrap();
        assert!(crawlers.contains(&Crawler::named(own)), "{file}");
        assert!(!crawlers.contains(&Crawler::named(other)), "{file}");
    }
}
