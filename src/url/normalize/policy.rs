//! What the normalizer may change.

/// The settings of a [`Normalizer`](crate::Normalizer), and the `[normalize]` table of a config.
///
/// Parameter names match in any letter case, and a final `*` matches any ending. In a path glob,
/// `*` also matches `/`.
///
/// ```
/// use slugwatch::{Normalizer, Policy, TrailingSlash};
///
/// let mut policy = Policy::default();
/// policy.trailing_slash = Some(TrailingSlash::Add);
/// policy.drop_params.push("sort".into());
/// let normalizer = Normalizer::new(policy)?;
/// assert_eq!(normalizer.normalize("/Books?sort=year").as_str(), "/books/");
/// # Ok::<(), slugwatch::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields, rename_all = "kebab-case"))]
#[non_exhaustive]
pub struct Policy {
    /// Unset, paths are lowercased for grouping, but no spelling is preferred in a report.
    pub case: Option<Case>,
    /// Globs of paths whose letter case matters, such as `/s/*`.
    pub case_sensitive: Vec<String>,
    /// Unset, the slash is removed for grouping, but neither form is preferred in a report.
    pub trailing_slash: Option<TrailingSlash>,
    /// Unset, `www.` and the bare host are one site, and a URL keeps the host it came with.
    pub www: Option<Www>,
    /// Write `http://` URLs as `https://`.
    pub https: bool,
    /// Parameters that only say where a visitor came from.
    pub tracking_params: Vec<String>,
    /// Parameters that hold a session, in the query or after `;` in the path.
    pub session_params: Vec<String>,
    /// `name=value` pairs that select what the page shows anyway.
    pub default_params: Vec<String>,
    /// Further parameters to drop everywhere, such as `sort`.
    pub drop_params: Vec<String>,
    /// Parameters that are never dropped, whatever the other lists say.
    pub keep_params: Vec<String>,
    /// Parameter rules for single sections. The first whose glob matches applies.
    pub paths: Vec<PathRule>,
    /// Sort parameters by name.
    pub sort_params: bool,
    /// File names that stand for their directory.
    pub index_files: Vec<String>,
    /// Extensions of files that are not pages. Their case is kept.
    pub static_extensions: Vec<String>,
    /// Merge `//` into `/`.
    pub merge_slashes: bool,
    /// Resolve `.` and `..` segments.
    pub resolve_dots: bool,
    /// Decode unreserved characters, and encode what a URL may not hold raw.
    pub fix_encoding: bool,
    /// Compose accents (Unicode NFC).
    pub compose_unicode: bool,
}

/// Which parameters count under one glob.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(deny_unknown_fields, rename_all = "kebab-case"))]
#[non_exhaustive]
pub struct PathRule {
    /// The paths that the rule is for, matched in any letter case.
    pub glob: String,
    /// Parameters to drop.
    #[cfg_attr(feature = "serde", serde(default))]
    pub drop_params: Vec<String>,
    /// If set, every parameter but these is dropped.
    pub only_params: Option<Vec<String>>,
}

/// What to do with upper-case letters in a path.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize), serde(rename_all = "kebab-case"))]
#[non_exhaustive]
pub enum Case {
    /// `/Books` is `/books`.
    Lower,
    /// `/Books` and `/books` are different pages.
    Keep,
}

/// What to do with the slash at the end of a path.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize), serde(rename_all = "kebab-case"))]
#[non_exhaustive]
pub enum TrailingSlash {
    /// `/books/` is `/books`.
    Remove,
    /// `/books` is `/books/`. Files, such as `/a.html`, get none.
    Add,
    /// `/books/` and `/books` are different pages.
    Keep,
}

/// What to do with `www.` in a host.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize), serde(rename_all = "kebab-case"))]
#[non_exhaustive]
pub enum Www {
    /// `www.example.com` is `example.com`.
    Remove,
    /// `example.com` is `www.example.com`.
    Add,
    /// They are different sites.
    Keep,
}

const TRACKING_PARAMS: &str = "utm_* gclid gclsrc gbraid wbraid dclid gad_source gad_campaignid \
    srsltid _ga _gl fbclid igshid igsh mibextid msclkid twclid ttclid yclid ysclid li_fat_id epik \
    sccid rdt_cid irclickid ref ref_src mc_cid mc_eid mkt_tok _hsenc _hsmi __hstc __hssc __hsfp \
    hsctatracking hsa_* mtm_* matomo_* piwik_* pk_campaign pk_kwd pk_keyword pk_source pk_medium \
    _kx _ke vero_id vero_conv oly_anon_id oly_enc_id ck_subscriber_id s_kwcid ef_id dm_i \
    _branch_match_id _openstat";
const SESSION_PARAMS: &str =
    "sid sessionid session_id sessid phpsessid jsessionid aspsessionid* cfid cftoken oscsid zenid";
const INDEX_FILES: &str = "index.html index.htm index.shtml index.php index.asp index.aspx \
    index.jsp default.aspx default.asp default.htm default.html";
const STATIC_EXTENSIONS: &str = "css js mjs map wasm png jpg jpeg gif webp avif svg ico bmp tif \
    tiff heic woff woff2 ttf otf eot mp3 mp4 m4a m4v m4s m3u8 ogg ogv oga opus wav flac webm mov \
    avi flv swf vtt";

impl Default for Policy {
    fn default() -> Self {
        let list = |words: &str| words.split_whitespace().map(String::from).collect();
        Policy {
            case: None,
            case_sensitive: Vec::new(),
            trailing_slash: None,
            www: None,
            https: false,
            tracking_params: list(TRACKING_PARAMS),
            session_params: list(SESSION_PARAMS),
            default_params: list("page=1"),
            drop_params: Vec::new(),
            keep_params: Vec::new(),
            paths: Vec::new(),
            sort_params: true,
            index_files: list(INDEX_FILES),
            static_extensions: list(STATIC_EXTENSIONS),
            merge_slashes: true,
            resolve_dots: true,
            fix_encoding: true,
            compose_unicode: true,
        }
    }
}
