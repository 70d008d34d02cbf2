//! Compiles an nginx `log_format` or an Apache `LogFormat`, pasted as it stands in the config.

use nom::branch::alt;
use nom::bytes::complete::{is_not, tag, tag_no_case, take_while, take_while1};
use nom::character::complete::{anychar, char, multispace0, multispace1, satisfy};
use nom::combinator::{all_consuming, map, opt, recognize, value};
use nom::multi::{many0, many0_count, many1};
use nom::sequence::{delimited, preceded, terminated};
use nom::{IResult, Parser};

use super::escapes::Escapes;
use super::fields::Dialect;
use super::pattern::Pattern;
use crate::error::{Result, fail};
use crate::read::roles::{self, Role};

/// Twice what either server accepts as one argument.
pub const MAX_FORMAT: usize = 16 << 10;

#[derive(Debug, Clone, PartialEq)]
enum Piece {
    Literal(String),
    /// A role, and the rank of this variable among those that have it.
    Field(Role, u8),
    /// Part of a timestamp, as `strftime` would write it.
    Strftime(String),
    /// Apache's `%t`, which brings its own brackets.
    BracketedTime,
    Protocol,
}

pub fn compile(text: &str) -> Result<Pattern> {
    if text.len() > MAX_FORMAT {
        return Err(fail(format!(
            "--log-format: longer than the limit of {} KiB",
            MAX_FORMAT >> 10
        )));
    }
    let (format, escapes) = unwrap_directive(text.trim());
    let fields_in =
        |pieces: &[Piece]| pieces.iter().filter(|p| !matches!(p, Piece::Literal(_))).count();
    let [nginx, apache] = [nginx_piece, apache_piece]
        .map(|piece| many0(piece).parse(&format).map(|(_, pieces)| pieces).unwrap_or_default());
    let pieces = if fields_in(&nginx) >= fields_in(&apache) { nginx } else { apache };
    if fields_in(&pieces) == 0 {
        return Err(fail(format!(
            "--log-format: {text:?} is no preset and has no $variable or %directive\n  \
             hint: put the format in single quotes, so that the shell leaves it alone; the presets are {}",
            PRESET_NAMES.join(", ")
        )));
    }
    let mut pattern = assemble(&pieces)?;
    pattern.escapes = escapes;
    let has = |roles: &[Role]| pattern.steps.iter().any(|step| roles.contains(&step.role));
    let lacks: Vec<&str> = [
        (&[Role::Time][..], "time ($time_local, $time_iso8601 or %t)"),
        (
            &[Role::Request, Role::Target, Role::Path, Role::PathAndQuery],
            "target ($request, $request_uri, %r or %U)",
        ),
        (&[Role::Status], "status ($status or %>s)"),
    ]
    .into_iter()
    .filter_map(|(roles, name)| (!has(roles)).then_some(name))
    .collect();
    let joins_query = ["$is_args$args", "$is_args$query_string"].iter().any(|s| format.contains(s));
    // With `escape=`, nginx leaves a missing value empty.
    let writes_dashes = !text.contains("escape=json") && escapes != Escapes::None;
    if joins_query && writes_dashes && !has(&[Role::Request, Role::Target]) {
        pattern.dialect = Dialect::Dashed;
    }
    match lacks.is_empty() {
        true => Ok(pattern),
        false => Err(fail(format!("--log-format: the format has no {}", lacks.join(" and no ")))),
    }
}

/// The format inside a whole directive or its quotes, and how its values are escaped.
fn unwrap_directive(text: &str) -> (String, Escapes) {
    let word = || terminated(is_not(" \t\r\n'\";"), multispace0);
    let escape = || preceded(tag("escape="), word());
    let strings = || many1(terminated(alt((quoted('\''), quoted('"'))), gap));
    let ending = || opt((char(';'), gap));
    let nginx = (tag("log_format"), multispace1, word(), opt(escape()), gap, strings(), ending());
    let apache = (tag_no_case("LogFormat"), multispace1, quoted('"'), gap, opt(word()));
    let inline = (
        tag_no_case("CustomLog"),
        multispace1,
        alt((quoted('"'), map(word(), String::from))),
        gap,
        quoted('"'),
    );
    let fragment = (opt(escape()), strings(), ending());
    let parsed: IResult<&str, (String, Option<&str>)> = all_consuming(alt((
        map(nginx, |(_, _, _, escape, _, strings, _)| (strings.concat(), escape)),
        map(apache, |(_, _, format, _, _)| (format, None)),
        map(inline, |(.., format)| (format, None)),
        map(fragment, |(escape, strings, _)| (strings.concat(), escape)),
    )))
    .parse(text);
    // `"$a" "$b"` is a bare format whose fields are all quoted, not a list of strings.
    let is_bare = text.starts_with('"')
        && text.ends_with('"')
        && text.contains("\" \"")
        && !text.contains('\\');
    match parsed {
        Ok((_, (format, Some("none")))) => (format, Escapes::None),
        Ok((_, (format, _))) if !is_bare => (format, Escapes::All),
        _ => (unescape_config(text), Escapes::All),
    }
}

/// White space, comments and continued lines.
fn gap(text: &str) -> IResult<&str, usize> {
    let comment = recognize((char('#'), take_while(|c| c != '\n')));
    many0_count(alt((multispace1, comment, tag("\\\n")))).parse(text)
}

fn quoted(quote: char) -> impl Fn(&str) -> IResult<&str, String> {
    move |text| {
        let inside = many0_count(alt((preceded(char('\\'), anychar), satisfy(|c| c != quote))));
        map(delimited(char(quote), recognize(inside), char(quote)), unescape_config).parse(text)
    }
}

fn unescape_config(text: &str) -> String {
    let pairs =
        [("\\\r\n", ""), ("\\\n", ""), ("\\\"", "\""), ("\\'", "'"), ("\\t", "\t"), ("\\\\", "\\")];
    pairs.into_iter().fold(text.to_owned(), |text, (from, to)| text.replace(from, to))
}

fn literal(text: &str) -> IResult<&str, Piece> {
    map(anychar, |c| Piece::Literal(c.into())).parse(text)
}

fn nginx_piece(text: &str) -> IResult<&str, Piece> {
    let name = || take_while1(|c: char| c.is_ascii_alphanumeric() || c == '_');
    let variable = preceded(char('$'), alt((delimited(char('{'), name(), char('}')), name())));
    let piece = |name: &str| match name {
        "uri" | "document_uri" => Piece::Field(Role::Path, 0),
        "is_args" => Piece::Field(Role::Query, u8::MAX),
        "server_protocol" => Piece::Protocol,
        _ => {
            let (role, rank) = roles::by_name(name.as_bytes());
            Piece::Field(role, rank)
        }
    };
    alt((map(variable, piece), literal)).parse(text)
}

fn apache_piece(text: &str) -> IResult<&str, Piece> {
    let modifiers = || take_while(|c: char| c.is_ascii_digit() || "!,<>".contains(c));
    let argument = opt(delimited(char('{'), take_while(|c| c != '}'), char('}')));
    let letter =
        alt((tag("^ti"), tag("^to"), tag("^FB"), recognize(satisfy(|c| c.is_ascii_alphabetic()))));
    let directive = preceded(char('%'), (modifiers(), argument, modifiers(), letter));
    let piece = |(modifiers, argument, _, letter): (&str, Option<&str>, &str, &str)| {
        let argument = argument.unwrap_or_default();
        let field = |role| Piece::Field(role, 0);
        let header = |prefix: &str| {
            let (role, rank) = roles::by_name(format!("{prefix}{argument}").as_bytes());
            Piece::Field(role, rank)
        };
        match letter {
            "t" => match argument.trim_start_matches("begin:").trim_start_matches("end:") {
                "" | "begin" | "end" => Piece::BracketedTime,
                "sec" => Piece::Strftime("%s".into()),
                "msec" | "usec" => field(Role::Time),
                "msec_frac" | "usec_frac" => Piece::Strftime("%f".into()),
                format => Piece::Strftime(spelled_out(format)),
            },
            "i" => header("http_"),
            "o" => header("sent_http_"),
            "e" | "x" if argument == "REQUEST_SCHEME" => field(Role::Scheme),
            "a" | "h" => field(Role::Client),
            "r" => field(Role::Request),
            "m" => field(Role::Method),
            "U" => field(Role::Path),
            "q" => field(Role::Query),
            "H" => Piece::Protocol,
            // `%>s` is the final status, which the client saw.
            "s" => Piece::Field(Role::Status, u8::from(!modifiers.contains('>'))),
            "b" | "B" => field(Role::Bytes),
            "O" => Piece::Field(Role::Bytes, 1),
            "V" => Piece::Field(Role::Host, u8::MAX - 1),
            "v" => Piece::Field(Role::Host, u8::MAX),
            "p" if argument != "remote" => field(Role::Port),
            _ => field(Role::Unused),
        }
    };
    alt((value(Piece::Literal("%".into()), tag("%%")), map(directive, piece), literal)).parse(text)
}

fn assemble(pieces: &[Piece]) -> Result<Pattern> {
    let mut pattern = Pattern::default();
    let mut ranked: Vec<(Role, u8)> = Vec::new();
    let mut rest = pieces;
    while let [piece, after @ ..] = rest {
        let mut taken = 1;
        let touches =
            pattern.steps.last().filter(|step| step.then.is_empty()).map(|step| step.role);
        let (role, rank) = match piece {
            Piece::Literal(text) => {
                pattern.push_literal(text.as_bytes());
                rest = after;
                continue;
            }
            Piece::Field(role, rank) => (*role, *rank),
            Piece::BracketedTime => {
                pattern.push_literal(b"[");
                (Role::Time, 0)
            }
            Piece::Protocol => {
                // A decoded path can hold spaces, so a space alone does not end it.
                if let [.., step] = &pattern.steps[..]
                    && step.then == b" "
                    && matches!(step.role, Role::Path | Role::PathAndQuery)
                {
                    pattern.push_literal(b"HTTP/");
                }
                (Role::Unused, 0)
            }
            Piece::Strftime(_) => {
                let run =
                    rest.iter().take_while(|p| matches!(p, Piece::Strftime(_) | Piece::Literal(_)));
                taken = run
                    .enumerate()
                    .filter(|(_, p)| matches!(p, Piece::Strftime(_)))
                    .last()
                    .map_or(1, |(at, _)| at + 1);
                if ranked.iter().any(|(role, _)| *role == Role::Time) {
                    (Role::Unused, 0)
                } else {
                    let format: String = rest[..taken].iter().map(strftime).collect();
                    // Seconds since 1970 are read without a format, with any fraction.
                    pattern.time_format =
                        Some(format).filter(|f| !["%s", "%s.%f", "%s%f"].contains(&&**f));
                    (Role::Time, 0)
                }
            }
        };
        rest = &rest[taken..];
        match (touches.filter(|_| *piece != Piece::BracketedTime), role) {
            (Some(Role::Path | Role::PathAndQuery), Role::Query) => {
                ranked.pop();
                pattern.steps.pop();
                ranked.push((Role::PathAndQuery, 0));
                pattern.push_field(Role::PathAndQuery);
            }
            (Some(Role::Unused), Role::Unused)
            | (Some(Role::Query | Role::Target), Role::Query) => {}
            (None, _) | (_, Role::Target | Role::Path) => {
                ranked.push((role, rank));
                pattern.push_field(role);
            }
            (Some(_), _) => {
                return Err(fail(
                    "--log-format: two fields have nothing between them, so they cannot be told apart",
                ));
            }
        }
        if *piece == Piece::BracketedTime {
            pattern.push_literal(b"]");
        }
    }
    // Every time is read, since one with a space in it cannot simply be passed over.
    let mut has_time = false;
    for (step, role) in pattern.steps.iter_mut().zip(roles::best(&ranked)) {
        let is_readable = step.role == Role::Time && !(has_time && pattern.time_format.is_some());
        has_time |= is_readable;
        step.role = if is_readable { Role::Time } else { role };
    }
    pattern.resolved = true;
    Ok(pattern)
}

/// A `strftime` format without the shorthands of the C locale, which jiff does not read.
fn spelled_out(format: &str) -> String {
    const SHORTHANDS: [(&str, &str); 8] = [
        ("%E", "%"),
        ("%O", "%"),
        ("%c", "%a %b %e %T %Y"),
        ("%+", "%a %b %e %T %Z %Y"),
        ("%x", "%D"),
        ("%X", "%T"),
        ("%r", "%I:%M:%S %p"),
        ("%h", "%b"),
    ];
    let spell = |part: &str| {
        SHORTHANDS.iter().fold(part.to_owned(), |text, (short, long)| text.replace(short, long))
    };
    format.split("%%").map(spell).collect::<Vec<_>>().join("%%")
}

fn strftime(piece: &Piece) -> String {
    match piece {
        Piece::Strftime(format) => format.clone(),
        Piece::Literal(text) => text.replace('%', "%%"),
        _ => String::new(),
    }
}

/// What `--log-format` takes in place of a format string.
pub const PRESET_NAMES: [&str; 17] = [
    "common",
    "combined",
    "vhost_combined",
    "w3c",
    "iis",
    "json",
    "alb",
    "elb",
    "s3",
    "haproxy",
    "bunny",
    "ovh-cdn",
    "envoy",
    "istio",
    "nginx-proxy-manager",
    "iis-native",
    "iis-native-dmy",
];
