//! Why a redirect or a `Disallow` line is not written as active.

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Hold {
    Unsure,
    MatchesLivePage,
    MatchesWorkingUrl,
    Retired,
    FewClients,
    TargetLittleUsed,
    TargetUnseen,
    TakesPosts,
    LiveWithQuery,
    OtherId,
    OtherSize,
    OnlySizes,
    FewPages,
    CloseCall,
    OnlyOnThisHost,
    LinkedApart,
    SiteDown,
    Loop,

    // What the site itself says.
    TargetDead,
    TargetIsNoPage,
    TargetRedirects,
    OtherCanonical,
    OtherContent,
    AlreadyFixed,

    // What a table or a file of rules says itself, and what a server cannot express.
    NoTarget,
    TurnedOff,
    Unchanged,
    Skipped,

    // For `Disallow` lines.
    AlreadyDisallowed,
    OddCharacters,
    Needed,
    BlocksSitemap,
    BlocksLivePage,
    BlocksLandings,
    MayBeContent,
}

impl Hold {
    /// Whether the rule is written as a comment, which somebody may turn on.
    pub fn may_be_lifted(self) -> bool {
        use Hold::{Loop, NoTarget, Skipped, TurnedOff, Unchanged};
        !matches!(self, Loop | NoTarget | TurnedOff | Unchanged | Skipped)
    }

    /// Whether it only says that the logs have too little, which the site can make up for.
    pub fn is_for_lack_of_evidence(self) -> bool {
        use Hold::{FewClients, LinkedApart, OnlySizes, OtherSize, TargetLittleUsed};
        matches!(self, FewClients | TargetLittleUsed | OtherSize | OnlySizes | LinkedApart)
    }

    /// Whether the path is in use, so that a redirect to any page would break something.
    pub fn forbids_any_target(self) -> bool {
        matches!(self, Hold::TakesPosts | Hold::LiveWithQuery)
    }

    pub fn in_words(self) -> &'static str {
        match self {
            Hold::Unsure => "the new page is not certain",
            Hold::MatchesLivePage => "it also matches a live page",
            Hold::MatchesWorkingUrl => "it also matches a URL that is in use",
            Hold::Retired => "it answers 410, which somebody chose",
            Hold::FewClients => "only one client has asked for it",
            Hold::TargetLittleUsed => "too few visitors have used the target",
            Hold::TargetUnseen => "the target was not seen live in the logs",
            Hold::TakesPosts => "the old path takes POST requests, which a redirect would break",
            Hold::LiveWithQuery => "with a query the old path is still live",
            Hold::OtherId => "the two URLs have different ids",
            Hold::OtherSize => "sizes do not show that it is the same page",
            Hold::OnlySizes => "only their names and sizes say that the two are one page",
            Hold::FewPages => "too few of its pages are certain",
            Hold::CloseCall => "neither host clearly leads, so check that this is the one to keep",
            Hold::OnlyOnThisHost => "a URL is seen to work only on the host that would go",
            Hold::LinkedApart => "the site links to both, so they may be two pages",
            Hold::SiteDown => "the whole site is down",
            Hold::Loop => "it could loop, or leave the site",
            Hold::TargetDead => "the target does not work on the site",
            Hold::TargetIsNoPage => "the site answers a made-up URL as it does the target",
            Hold::TargetRedirects => "the target redirects too",
            Hold::OtherCanonical => "the target names another URL as its canonical",
            Hold::OtherContent => "the two URLs serve different content",
            Hold::AlreadyFixed => "the site already redirects it, or names its canonical",
            Hold::NoTarget => "it has no new URL",
            Hold::TurnedOff => "it is commented out",
            Hold::Unchanged => "it has the same old and new URL, which would loop",
            Hold::Skipped => "no rule can express it",
            Hold::AlreadyDisallowed => "robots.txt already disallows it",
            Hold::OddCharacters => "its URLs have characters that robots.txt reads as syntax",
            Hold::Needed => "crawlers may need these URLs to see the pages",
            Hold::BlocksSitemap => "it would block a page of the sitemap",
            Hold::BlocksLivePage => "it would also block a live page or file",
            Hold::BlocksLandings => "search engines send visitors to these URLs",
            Hold::MayBeContent => "the logs do not rule out that these are pages of their own",
        }
    }
}
