//! Crawlers by name, and whether their address bears the name out.

mod ranges;

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};

pub use ranges::Ranges;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Purpose {
    /// Builds a search index.
    Search,
    /// Gathers text for a model, or fetches it for one's user.
    Ai,
    /// Link previews, archives, ad checks and SEO tools.
    Other,
}

/// Why an AI crawler fetches a page.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Errand {
    Training,
    /// For an index that answers draw on.
    Search,
    /// Because somebody has just asked.
    User,
}

/// The other AI crawlers gather text for training.
const FOR_SEARCH: &str = "OAI-SearchBot Claude-SearchBot PerplexityBot YouBot MistralAI-Index \
    Meta-WebIndexer Amzn-SearchBot AzureAI-SearchBot TavilyBot PhindBot Google-CloudVertexBot";
const FOR_A_USER: &str = "ChatGPT-User Claude-User Perplexity-User MistralAI-User Meta-ExternalFetcher \
    DuckAssistBot Gemini-Deep-Research Google-NotebookLM Google-Agent Amzn-User FirecrawlAgent";

/// Names are stored in state files: add to them, but never rename or remove one. A name is also
/// its mark in a user agent, unless marks follow it after colons.
const CRAWLERS: [(Purpose, &str); 3] = [
    (
        Purpose::Search,
        "Googlebot bingbot:bingbot:msnbot \
         YandexBot:yandexbot:yandeximages:yandexmobilebot:yandexvideo:yandexrenderresourcesbot \
         Baiduspider DuckDuckBot Applebot Slurp Sogou:sogou_web:sogou+web:sogou%20web:sogou_news:sogou_pic \
         SeznamBot Yeti:yeti/ PetalBot Qwantbot:qwantbot:qwantify MojeekBot coccocbot 360Spider \
         YisouSpider Exabot Mail.RU_Bot Kagibot Bravebot Daum:daum/:daumoa SeekportBot:seekport \
         Marginalia:marginalia.nu StractBot",
    ),
    (
        Purpose::Ai,
        "GPTBot OAI-SearchBot ChatGPT-User ClaudeBot:claudebot:claude-web:anthropic-ai Claude-User \
         Claude-SearchBot PerplexityBot Perplexity-User CCBot Bytespider Amazonbot \
         Meta-ExternalAgent:meta-externalagent:facebookbot Meta-ExternalFetcher \
         Google-CloudVertexBot:cloudvertexbot Google-Extended DuckAssistBot MistralAI-User \
         cohere-ai:cohere-ai:cohere-training YouBot Diffbot AI2Bot Timpibot ImagesiftBot \
         TikTokSpider DeepSeekBot Gemini-Deep-Research Google-NotebookLM:google-notebooklm:google-gemininotebook \
         Google-Agent MistralAI-Index MistralAI-Training Meta-WebIndexer Amzn-SearchBot Amzn-User \
         AzureAI-SearchBot FirecrawlAgent TavilyBot PhindBot ChatGLM-Spider img2dataset",
    ),
    (
        Purpose::Other,
        "GoogleOther Google-InspectionTool AdsBot-Google Mediapartners-Google Feedfetcher-Google \
         adidxbot BingPreview AhrefsBot:ahrefsbot:ahrefssiteaudit SemrushBot MJ12bot DotBot rogerbot \
         BLEXBot DataForSeoBot Screaming-Frog:screaming archive.org_bot:archive.org:ia_archiver \
         facebookexternalhit Twitterbot LinkedInBot Pinterestbot Slackbot Discordbot TelegramBot \
         UptimeRobot Pingdom Storebot-Google APIs-Google Google-Read-Aloud Google-Safety OAI-AdsBot \
         MicrosoftPreview Meta-ExternalAds:meta-externalads:facebookcatalog",
    ),
];

/// The marks of a robot with no name above, and of the libraries that scripts are written with.
/// Feed readers and podcast apps are not among them: they fetch for a person.
const ROBOT_MARKS: &str = "bot/ bot; bot) robot crawl spider scan +http curl/ wget python go-http \
    java/ libwww httpclient guzzle axios/ node-fetch scrapy zgrab nmap nikto nuclei sqlmap ruby \
    php/ winhttp fasthttp findlinks monitor check";
/// What a state file calls such a robot.
const ROBOT_NAME: &str = "robot";

struct Catalogue {
    crawlers: Vec<(&'static str, Purpose)>,
    marks: AhoCorasick,
    /// The crawler of each mark.
    owners: Vec<Crawler>,
    /// Those marks, and the marks of any robot.
    robots: AhoCorasick,
}

static TABLE: LazyLock<Catalogue> = LazyLock::new(|| {
    let (mut crawlers, mut marks, mut owners) = (Vec::new(), Vec::new(), Vec::new());
    for (purpose, entry) in
        CRAWLERS.iter().flat_map(|(p, list)| list.split(' ').map(move |e| (*p, e)))
    {
        let (name, own_marks) = entry.split_once(':').unwrap_or((entry, entry));
        crawlers.push((name, purpose));
        for mark in own_marks.split(':') {
            // An underscore also stands for a space, which the list cannot hold.
            marks.extend([mark.to_owned(), mark.replace('_', " ")]);
            owners.extend([Crawler(crawlers.len() as u8); 2]);
        }
    }
    let compile = |marks: Vec<String>| {
        (AhoCorasick::builder().ascii_case_insensitive(true))
            .match_kind(MatchKind::LeftmostLongest)
            .kind(Some(aho_corasick::AhoCorasickKind::DFA))
            .build(marks)
            .expect("a few short literals compile")
    };
    let robots = compile(ROBOT_MARKS.split(' ').map(String::from).chain(marks.clone()).collect());
    Catalogue { crawlers, marks: compile(marks), owners, robots }
});

/// Who made a request: a browser for all we know, some robot, or a named crawler that is claimed or verified.
#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    bytemuck::Pod,
    bytemuck::Zeroable,
)]
#[repr(transparent)]
pub struct Crawler(pub u8);

impl Crawler {
    pub const NONE: Crawler = Crawler(0);
    pub const ROBOT: Crawler = Crawler(Crawler::VERIFIED - 1);
    const VERIFIED: u8 = 0x80;

    pub fn of(agent: &[u8]) -> Crawler {
        if !TABLE.robots.is_match(agent) {
            return Crawler::NONE;
        }
        // Feed readers and previews like to say "like Googlebot".
        let is_likeness = |at: usize| {
            agent[..at].get(at.saturating_sub(5)..).is_some_and(|w| w.starts_with(b"like"))
        };
        let found = TABLE.marks.find_iter(agent).find(|found| !is_likeness(found.start()));
        found.map_or(Crawler::ROBOT, |found| TABLE.owners[found.pattern().as_usize()])
    }

    pub fn named(name: &str) -> Crawler {
        if name == ROBOT_NAME {
            return Crawler::ROBOT;
        }
        TABLE
            .crawlers
            .iter()
            .position(|known| known.0 == name)
            .map_or(Crawler::NONE, |at| Crawler(at as u8 + 1))
    }

    fn entry(self) -> Option<(&'static str, Purpose)> {
        usize::from(self.claimed().0).checked_sub(1).and_then(|at| TABLE.crawlers.get(at)).copied()
    }

    /// Empty for `NONE`.
    pub fn name(self) -> &'static str {
        self.entry().map_or(if self == Crawler::ROBOT { ROBOT_NAME } else { "" }, |entry| entry.0)
    }

    pub fn purpose(self) -> Option<Purpose> {
        self.entry().map(|entry| entry.1)
    }

    /// `None` unless it is an AI crawler.
    pub fn errand(self) -> Option<Errand> {
        let is_in = |list: &str| list.split(' ').any(|name| name == self.name());
        (self.purpose()? == Purpose::Ai).then(|| match is_in(FOR_SEARCH) {
            true => Errand::Search,
            false if is_in(FOR_A_USER) => Errand::User,
            false => Errand::Training,
        })
    }

    /// Those that have a name.
    pub fn all() -> impl Iterator<Item = Crawler> {
        (1..=TABLE.crawlers.len() as u8).map(Crawler)
    }

    pub fn is_verified(self) -> bool {
        self.0 & Crawler::VERIFIED != 0
    }

    pub fn verified(self) -> Crawler {
        Crawler(self.0 | Crawler::VERIFIED)
    }

    pub fn claimed(self) -> Crawler {
        Crawler(self.0 & !Crawler::VERIFIED)
    }
}

#[test]
fn agents_are_named() {
    for (agent, name, purpose) in [
        (
            "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)",
            "Googlebot",
            Some(Purpose::Search),
        ),
        ("Mozilla/5.0+(compatible;+BingBot/2.0)", "bingbot", Some(Purpose::Search)),
        ("Sogou web spider/4.0", "Sogou", Some(Purpose::Search)),
        ("Mozilla/5.0 (KHTML, like Gecko; compatible; GPTBot/1.2)", "GPTBot", Some(Purpose::Ai)),
        ("TelegramBot (like TwitterBot)", "TelegramBot", Some(Purpose::Other)),
        ("python-requests/2.32", "robot", None),
        ("Mozilla/5.0 (compatible; NewBot/1.0; +https://a.test)", "robot", None),
        ("Mozilla/5.0 (Linux; Android 10; CUBOT X30) Chrome/140", "", None),
        ("FeedReader/1.0", "", None),
        ("FeedReader/1.0 (like Googlebot)", "robot", None),
        ("FeedReader/1.0 (like facebookexternalhit)", "robot", None),
        ("Mozilla/5.0 (X11; Linux x86_64) Firefox/140.0", "", None),
    ] {
        let crawler = Crawler::of(agent.as_bytes());
        assert_eq!((crawler.name(), crawler.purpose()), (name, purpose));
        assert_eq!(Crawler::named(name), crawler);
    }
    for name in FOR_SEARCH.split(' ').chain(FOR_A_USER.split(' ')) {
        assert_eq!(Crawler::named(name).purpose(), Some(Purpose::Ai), "{name}");
    }
    assert!(TABLE.crawlers.len() < usize::from(Crawler::ROBOT.0));
}
