//! The arguments as typed.

use std::num::{NonZeroU32, NonZeroU64};
use std::path::PathBuf;

use crate::crawl::By;
use crate::judge::advice::Kind;
use crate::memory::Memory;
use crate::read::source::SplitBy;
use crate::redirects::servers::Server;
use crate::report::{Format, Rows};
use crate::run::config::Span;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, Args, Parser, Subcommand, ValueEnum, ValueHint};

/// What `--help` prints. It fits a terminal of 24 lines.
pub const SHORT_HELP: &str = "\
Finds duplicate URLs and broken slugs in nginx, Apache and IIS access logs.

Usage: slugwatch [OPTIONS] [PATH]...    Logs, folders, archives, or a pipe

  slugwatch /var/log/nginx                  What should I fix?
  slugwatch /var/log/nginx -o report.html   The same, as a page to work in
  slugwatch explain /some/page LOGS         Why does it say that?
  slugwatch redirects --server nginx LOGS   Write the redirects
  slugwatch --state s.db --new-only LOGS    From cron: only what is new

Options:
  -o, --output <FILE>   Write .html, .md, .json, .csv or .txt; repeatable
      --all             Every row, and what is fine too
      --since <WHEN>    Only requests from this date or span ago (7d) on
      --host <HOST>     Only this site
      --sitemap <FILE>  Hold the logs against this sitemap too
      --against <URL>   Confirm the findings by asking this server
      --help-all        Every option and command, and the exit statuses

More commands, each with its own --help:
  crawl, sql            What crawlers fetch; any question about the requests
  map, verify           Plan a relaunch, and check it
  watch                 Alert when pages break
";

const EXAMPLES: &str = "\
Examples:
  A pipe:       zcat -f access.log* | slugwatch
  A directory:  slugwatch /var/log/nginx -o report.html
  As it comes:  slugwatch watch --state state.db /var/log/nginx
  From cron:    slugwatch --state state.db --new-only /var/log/nginx

Exit status:
  0 done; 1 findings under --fail-on, or a failed verify or lint; 2 an error,
  or no request found; 3 an input was damaged, the logs are stale, or verify
  could not reach the site; 75 another run holds the state";

/// Finds duplicate URLs and broken slugs in nginx, Apache and IIS access logs.
#[derive(Parser)]
#[command(name = "slugwatch", version, after_help = EXAMPLES, args_conflicts_with_subcommands = true, disable_help_subcommand = true, max_term_width = 100)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// Print every option and command
    #[arg(long)]
    pub help_all: bool,
    #[command(flatten)]
    pub report: ReportArgs,
}

#[derive(Subcommand)]
pub enum Command {
    /// Print each request as one JSON object, in input order
    Parse(ParseArgs),
    /// Show what crawlers fetch, and what they never reach
    Crawl(CrawlArgs),
    /// Show all the evidence about one page
    Explain(ExplainArgs),
    /// Answer any question about the requests, in SQL
    Sql(SqlArgs),
    /// Pair the old URLs of a migration with the new ones
    Map(MapArgs),
    /// Write redirect rules for a server
    Redirects(RedirectsArgs),
    /// Check a table of old and new URLs against the logs, or the site
    Verify(VerifyArgs),
    /// Follow logs as they grow, and alert when pages break
    Watch(WatchArgs),
    /// Write the report of each site in a config, and an overview
    // A command hides a folder of its name, and many log folders are named `sites`.
    #[command(name = "each-site")]
    Sites(SitesArgs),
    /// Combine the state files of several servers or shards
    Merge(MergeArgs),
    /// Print the canonical form of each URL
    Canon(CanonArgs),
    /// Print the slug for each title
    Slugify(SlugifyArgs),
    /// Audit the style of URLs
    Lint(LintArgs),
    /// Write a commented config, and print how to run it from cron, systemd or Task Scheduler
    Init(InitArgs),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page
    Man,
}

#[derive(Args, Default)]
pub struct ReportArgs {
    #[command(flatten)]
    pub out: OutputArgs,
    #[command(flatten)]
    pub rows: RowArgs,
    /// Print only what has just broken, and other news once a week; needs --state
    #[arg(long)]
    pub new_only: bool,
    /// Exit 1 when findings of these kinds are reported
    #[arg(long, value_name = "KINDS", value_delimiter = ',')]
    pub fail_on: Vec<Kind>,
    /// Exit 3 when the newest request is older than this, such as 36h
    #[arg(long, value_name = "SPAN")]
    pub stale_after: Option<Span>,
    #[command(flatten)]
    pub logs: LogArgs,
    #[command(flatten)]
    pub against: AgainstArgs,
    #[command(flatten)]
    pub delivery: DeliveryArgs,
    /// It is one of those of `each-site`, whose overview its page links to.
    #[arg(skip)]
    pub has_overview: bool,
}

#[derive(Args, Default)]
pub struct OutputArgs {
    /// The report's format [default: text]
    #[arg(long, value_name = "FORMAT")]
    pub format: Option<Format>,
    /// Write a report there, in the format of its extension; repeatable
    #[arg(short, long, value_name = "FILE")]
    pub output: Vec<PathBuf>,
}

/// The formats of the commands that have no table, and of those that have one.
pub const DOCUMENTS: &[Format] = &[Format::Text, Format::Json, Format::Markdown, Format::Html];
pub const TABLES: &[Format] =
    &[Format::Text, Format::Json, Format::Csv, Format::Markdown, Format::Html];

/// Lets `--format` take only these.
fn only(formats: &'static [Format]) -> impl FnOnce(Arg) -> Arg {
    let names = PossibleValuesParser::new(formats.iter().filter_map(Format::to_possible_value));
    |format| format.value_parser(names.try_map(|name| Format::from_str(&name, false)))
}

#[derive(Args, Default)]
pub struct RowArgs {
    /// Rows in each section
    #[arg(long, value_name = "N", overrides_with = "all")]
    pub top: Option<usize>,
    /// Every row, and what is fine too
    #[arg(long, overrides_with = "top")]
    pub all: bool,
}

impl RowArgs {
    /// `top` is the config's.
    pub fn rows(&self, top: Option<usize>) -> Rows {
        if self.all { Rows::All } else { self.top.or(top).map_or(Rows::Default, Rows::Top) }
    }
}

/// Which logs, and how to read their lines.
#[derive(Args, Default)]
#[command(about = None, long_about = None)]
pub struct InputArgs {
    /// Log files, directories (searched recursively), patterns such as u_ex*.log, or - for standard input
    #[arg(value_name = "PATH", value_hint = ValueHint::AnyPath)]
    pub paths: Vec<PathBuf>,
    /// The server's own log_format or LogFormat string, or a preset's name
    #[arg(long, value_name = "STRING", allow_hyphen_values = true, help_heading = "Input")]
    pub log_format: Option<String>,
    /// The zone of times that have no offset, such as Europe/Berlin or +02:00
    #[arg(long, value_name = "ZONE", allow_hyphen_values = true, help_heading = "Input")]
    pub timezone: Option<String>,
    /// Only requests from this date, timestamp or span ago (7d) on
    #[arg(long, value_name = "WHEN", help_heading = "Input")]
    pub since: Option<String>,
    /// Only requests before this date, timestamp or span ago
    #[arg(long, value_name = "WHEN", help_heading = "Input")]
    pub until: Option<String>,
    /// Only this site; repeatable
    #[arg(long, value_name = "HOST", value_delimiter = ',', help_heading = "Input")]
    pub host: Vec<String>,
    /// Threads to use [default: one for each core]
    #[arg(long, value_name = "N", help_heading = "Input")]
    pub threads: Option<usize>,
    /// No progress bar, and no warnings on standard error
    #[arg(short, long, help_heading = "Input")]
    pub quiet: bool,
}

/// All that an analysis takes.
#[derive(Args, Default)]
#[command(about = None, long_about = None)]
pub struct LogArgs {
    #[command(flatten)]
    pub input: InputArgs,
    /// Tell sites apart by this, in logs that have no host
    #[arg(long, value_name = "WHAT", help_heading = "Input")]
    pub split_by: Option<SplitBy>,
    /// Remember between runs in this SQLite file, and read only what is new
    #[arg(long, value_name = "FILE", help_heading = "Input")]
    pub state: Option<PathBuf>,
    /// Days that the state keeps, back from its newest request; it remembers this [default: 400]
    #[arg(long, value_name = "N", help_heading = "Input")]
    pub keep_days: Option<NonZeroU32>,
    /// Beyond this, use a temporary file, and judge only the busiest findings [default: 2GiB]
    #[arg(long, value_name = "SIZE", help_heading = "Input")]
    pub max_memory: Option<Memory>,
    /// Do not judge these paths, such as '/api/*'; repeatable
    #[arg(long, value_name = "GLOB", help_heading = "The site")]
    pub ignore: Vec<String>,
    /// Judge styles, scripts, images, fonts and media too
    #[arg(long, help_heading = "The site")]
    pub assets: bool,
    /// A local sitemap or sitemap index; repeatable
    #[arg(long, value_name = "FILE", help_heading = "The site")]
    pub sitemap: Vec<PathBuf>,
    /// A local robots.txt
    #[arg(long, value_name = "FILE", help_heading = "The site")]
    pub robots: Option<PathBuf>,
    /// A list of a crawler's addresses, as Google and Bing publish; repeatable
    #[arg(long, value_name = "FILE", help_heading = "The site")]
    pub crawler_ranges: Vec<PathBuf>,
    #[command(flatten)]
    pub policy: PolicyArgs,
}

#[derive(Args, Default)]
#[command(about = None, long_about = None)]
pub struct PolicyArgs {
    /// A TOML file with settings; `slugwatch init` writes one
    #[arg(long, value_name = "FILE", help_heading = "What is one page")]
    pub config: Option<PathBuf>,
    /// Take the logs and the settings of this site in the config
    #[arg(long, value_name = "NAME", requires = "config", help_heading = "What is one page")]
    pub site: Option<String>,
    /// Paths whose letter case matters, such as '/s/*'; repeatable
    #[arg(long, value_name = "GLOB", help_heading = "What is one page")]
    pub case_sensitive: Vec<String>,
    /// The form to prefer; with keep, both are pages of their own
    #[arg(long, value_name = "POLICY", help_heading = "What is one page")]
    pub trailing_slash: Option<Slash>,
    /// Drop this query parameter too, such as sort; repeatable
    #[arg(long, value_name = "NAME", value_delimiter = ',', help_heading = "What is one page")]
    pub drop_param: Vec<String>,
    /// Never drop this query parameter, such as ref; repeatable
    #[arg(long, value_name = "NAME", value_delimiter = ',', help_heading = "What is one page")]
    pub keep_param: Vec<String>,
}

#[derive(Args, Default)]
#[command(about = None, long_about = None, next_help_heading = "Asking the site")]
pub struct AgainstArgs {
    /// Ask this one server too, such as https://staging.example.com
    #[arg(long, value_name = "URL")]
    pub against: Option<String>,
    /// List what would be asked first, and ask nothing
    #[arg(long, requires = "against")]
    pub dry_run: bool,
    /// For basic authentication; or set SLUGWATCH_USER
    #[arg(long, value_name = "NAME:PASSWORD", requires = "against", allow_hyphen_values = true)]
    pub user: Option<String>,
    /// Send this too, such as 'Cookie: a=b'; repeatable; or set SLUGWATCH_HEADER, one a line
    #[arg(long, value_name = "HEADER", requires = "against")]
    pub header: Vec<String>,
    /// Trust the certificates in this PEM file, for the site or a webhook
    #[arg(long, value_name = "FILE")]
    pub ca: Option<PathBuf>,
    /// Connect there, and still send the URL's host name
    #[arg(long, value_name = "HOST[:PORT]", requires = "against")]
    pub connect_to: Option<String>,
    /// Requests a second, at most [default: 10]
    #[arg(long, value_name = "N", requires = "against")]
    pub rate: Option<f64>,
    /// Requests at once, at most [default: 4]
    #[arg(long, value_name = "N", requires = "against")]
    pub concurrency: Option<NonZeroU32>,
    /// Requests in all, at most [default: 100000]
    #[arg(long, value_name = "N", requires = "against")]
    pub max_requests: Option<NonZeroU64>,
    /// Stop asking after this long [default: 2h]
    #[arg(long, value_name = "SPAN", requires = "against")]
    pub max_time: Option<Span>,
    /// Give up on a request after this long [default: 10s]
    #[arg(long, value_name = "SPAN", requires = "against")]
    pub timeout: Option<Span>,
}

#[derive(Args, Default)]
#[command(about = None, long_about = None, next_help_heading = "Where news goes")]
pub struct DeliveryArgs {
    /// Post news there too: Slack, Mattermost, Discord, Google Chat or any JSON; or set SLUGWATCH_WEBHOOK
    #[arg(long, value_name = "URL")]
    pub webhook: Option<String>,
    /// Run this shell command too, with the news on its standard input
    #[arg(long, value_name = "COMMAND")]
    pub exec: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Slash {
    Remove,
    Add,
    Keep,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum TextOrJson {
    #[default]
    Text,
    Json,
}

#[derive(Args)]
pub struct ParseArgs {
    /// A TOML file with settings
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    #[command(flatten)]
    pub input: InputArgs,
}

#[derive(Args)]
#[command(mut_arg("format", only(TABLES)))]
pub struct CrawlArgs {
    /// Only this crawler, or this kind: search, ai, ai-training, ai-search, ai-user or other; repeatable
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub crawler: Vec<String>,
    /// One table in place of the overview
    #[arg(long, value_name = "WHAT")]
    pub by: Option<By>,
    /// Daily rates before and after this date; or of a month (2026-12) or the logs' last span (7d), and the one before
    #[arg(long, value_name = "WHEN")]
    pub compare: Option<String>,
    #[command(flatten)]
    pub out: OutputArgs,
    #[command(flatten)]
    pub rows: RowArgs,
    #[command(flatten)]
    pub logs: LogArgs,
}

#[derive(Args)]
#[command(mut_arg("format", only(DOCUMENTS)))]
pub struct ExplainArgs {
    /// Any form of the page: a path, or a full URL
    pub url: String,
    /// List the requests behind it too, without addresses
    #[arg(long)]
    pub requests: bool,
    #[command(flatten)]
    pub out: OutputArgs,
    #[command(flatten)]
    pub rows: RowArgs,
    #[command(flatten)]
    pub logs: LogArgs,
}

#[derive(Args)]
#[command(mut_arg("format", only(&[Format::Text, Format::Csv, Format::Json])))]
pub struct SqlArgs {
    /// One SELECT from the table `requests`, such as 'SELECT status, sum(hits) FROM requests GROUP BY 1'
    pub query: String,
    #[arg(long, default_value = "text")]
    pub format: Format,
    #[command(flatten)]
    pub logs: LogArgs,
}

#[derive(Args)]
pub struct RedirectsArgs {
    /// Whose syntax to write
    #[arg(long)]
    pub server: Server,
    /// Take the rules from a reviewed CSV with the columns old, new and reason
    #[arg(long, value_name = "FILE")]
    pub from: Option<PathBuf>,
    /// A rule for each URL, and none for a pattern or a host
    #[arg(long, conflicts_with = "from")]
    pub exact: bool,
    #[command(flatten)]
    pub file: FileArgs,
    #[command(flatten)]
    pub logs: LogArgs,
    #[command(flatten)]
    pub against: AgainstArgs,
}

#[derive(Args)]
#[command(about = None, long_about = None)]
pub struct FileArgs {
    /// Write there; what the file already has stays, and what is new is added
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Write the file anew, without what it has
    #[arg(long, requires = "output")]
    pub replace: bool,
}

#[derive(Args)]
pub struct MapArgs {
    /// The old URLs: a sitemap, a list, or a crawler's CSV; repeatable, and optional with logs
    #[arg(long, value_name = "LIST")]
    pub old: Vec<PathBuf>,
    /// The new URLs, in the same ways; repeatable [default: the sitemaps of --against]
    #[arg(long, value_name = "LIST", required_unless_present = "against")]
    pub new: Vec<PathBuf>,
    /// Ask the old site for its pages' titles, such as https://example.com
    #[arg(long, value_name = "URL", requires = "against")]
    pub old_site: Option<String>,
    #[command(flatten)]
    pub file: FileArgs,
    #[command(flatten)]
    pub logs: LogArgs,
    #[command(flatten)]
    pub against: AgainstArgs,
}

#[derive(Args)]
#[command(mut_arg("format", only(DOCUMENTS)))]
pub struct VerifyArgs {
    /// A CSV of old and new URLs, or a _redirects file
    pub map: PathBuf,
    /// The old site's URLs, to try the patterns on: a sitemap, a list, or a crawler's CSV; repeatable
    #[arg(long, value_name = "LIST")]
    pub old: Vec<PathBuf>,
    #[command(flatten)]
    pub out: OutputArgs,
    #[command(flatten)]
    pub rows: RowArgs,
    #[command(flatten)]
    pub logs: LogArgs,
    #[command(flatten)]
    pub against: AgainstArgs,
}

#[derive(Args)]
pub struct WatchArgs {
    /// With json, each alert is one line
    #[arg(long, default_value = "text")]
    pub format: TextOrJson,
    /// Trust the certificates in this PEM file too, for the webhook
    #[arg(long, value_name = "FILE")]
    pub ca: Option<PathBuf>,
    #[command(flatten)]
    pub logs: LogArgs,
    #[command(flatten)]
    pub delivery: DeliveryArgs,
}

#[derive(Args)]
#[command(mut_arg("format", only(DOCUMENTS)))]
pub struct SitesArgs {
    /// A TOML file with a [[site]] table for each
    #[arg(long, value_name = "FILE")]
    pub config: PathBuf,
    /// The folder for NAME.html and index.html
    #[arg(short, long, value_name = "FOLDER")]
    pub output: PathBuf,
    /// Print and deliver each site's news, in place of the overview
    #[arg(long, conflicts_with = "format")]
    pub new_only: bool,
    /// Of the overview that is printed
    #[arg(long, default_value = "text")]
    pub format: Format,
    /// No progress bar, and no warnings on standard error
    #[arg(short, long)]
    pub quiet: bool,
}

#[derive(Args)]
pub struct MergeArgs {
    /// The state to write; it may be one of the inputs
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
    /// State files that have read different logs
    #[arg(value_name = "STATE", required = true)]
    pub states: Vec<PathBuf>,
    /// Leave out what is damaged in them, and say which days that was
    #[arg(long)]
    pub drop_damaged: bool,
    /// Beyond this, use a temporary file [default: 2GiB]
    #[arg(long, value_name = "SIZE")]
    pub max_memory: Option<Memory>,
}

#[derive(Args)]
pub struct CanonArgs {
    /// Paths or full URLs; without any, each line of standard input
    #[arg(value_name = "URL")]
    pub urls: Vec<std::ffi::OsString>,
    /// With json, each line also says what differed
    #[arg(long, default_value = "text")]
    pub format: TextOrJson,
    #[command(flatten)]
    pub policy: PolicyArgs,
}

#[derive(Args)]
pub struct SlugifyArgs {
    /// Without any, each line of standard input
    #[arg(value_name = "TITLE")]
    pub titles: Vec<String>,
    /// Cut at the last hyphen within this length
    #[arg(long, value_name = "N", default_value = "80")]
    pub max_length: usize,
    /// The title's language; de writes ae, oe and ue
    #[arg(long, value_name = "CODE")]
    pub lang: Option<String>,
    /// Slugs that are in use, one a line
    #[arg(long, value_name = "FILE")]
    pub taken: Option<PathBuf>,
    /// Append this on a clash, in place of a counter
    #[arg(long, value_name = "TEXT")]
    pub qualifier: Option<String>,
    /// Slugs that may not be used, in place of new, edit, admin and the like
    #[arg(long, value_name = "WORDS", value_delimiter = ',')]
    pub reserved: Option<Vec<String>>,
    #[arg(long, default_value = "text")]
    pub format: TextOrJson,
}

#[derive(Args)]
pub struct LintArgs {
    /// Paths or full URLs; without any, each line of standard input
    #[arg(value_name = "URL")]
    pub urls: Vec<String>,
    /// Audit the URLs of a local sitemap; repeatable
    #[arg(long, value_name = "FILE")]
    pub sitemap: Vec<PathBuf>,
    /// Audit the live pages in these logs
    #[arg(long, value_name = "PATH", num_args = 1..)]
    pub logs: Vec<PathBuf>,
    /// Add advice on depth, dates, length and stop words
    #[arg(long)]
    pub advice: bool,
    #[arg(long, default_value = "text")]
    pub format: TextOrJson,
    #[command(flatten)]
    pub policy: PolicyArgs,
}

#[derive(Args)]
pub struct InitArgs {
    /// Where to write the config
    #[arg(default_value = "slugwatch.toml")]
    pub file: PathBuf,
    /// Print only the systemd unit that runs watch with this config
    #[arg(long)]
    pub systemd: bool,
}
