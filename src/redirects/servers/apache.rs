//! Rules for Apache's mod_rewrite. `Redirect` matches by prefix, and `RedirectMatch` encodes twice.

use super::syntax::{Lines, Statement, Syntax, without, without_ending, words};
use crate::redirects::rules::regex::{self, Against};
use crate::redirects::rules::{GONE, PERMANENT, Rule, Source};
use crate::url::normalize::Rules;
use crate::url::normalize::parts::path_of;

pub const VIRTUAL_HOST: Syntax = Syntax {
    header: "\
Permanent redirects, made by slugwatch. They need mod_rewrite.
Save this as /etc/apache2/redirects.conf, and put this inside the site's <VirtualHost>, before
its other rules:
    Include /etc/apache2/redirects.conf
Test it with `apachectl configtest`, reload, and check an old URL with `curl -I`.",
    preamble: PREAMBLE,
    print,
    read,
    keywords: &["R=30", "[R]", "[R,", ",R]", ",R,", "Redirect"],
    // mod_alias comes after mod_rewrite.
    runs_last: |line| line.starts_with("Redirect"),
    ..Syntax::PLAIN
};

pub const HTACCESS: Syntax = Syntax {
    header: "\
Permanent redirects, made by slugwatch. They need mod_rewrite and AllowOverride FileInfo.
Put this at the top of the .htaccess file in the document root, before any catch-all rule.
It takes effect at once: test the home page and an old URL with `curl -I`.",
    // The file is parsed for every request, which takes 50 ms with 5,000 rules.
    many: Some((500, "in .htaccess slow every request; prefer --server apache")),
    ..VIRTUAL_HOST
};

const PREAMBLE: &str = "RewriteEngine on\n";
/// Rules run again after an internal rewrite, as for an error page.
const NOT_INTERNAL: &str = "RewriteCond %{ENV:REDIRECT_STATUS} ^$";
/// A redirect would lose what a form has posted.
const IS_READ: &str = "RewriteCond %{REQUEST_METHOD} ^(GET|HEAD)$";
/// Apache reads no longer line from an .htaccess file.
const MAX_LINE: usize = 8000;
const TEMPORARY: u16 = 302;

fn print(rule: &Rule) -> Lines {
    let (path, query, fragment) = rule.target_parts();
    // Even with NE, `%2` and `$1` are back-references.
    let literal = |text: &str| text.replace('%', "\\%").replace('$', "\\$");
    let keeps = match (&rule.source, query, fragment) {
        (Source::Exact(_), "", _) => ",QSD",
        (Source::Exact(_), ..) | (_, "", "") => "",
        (_, _, "") => ",QSA",
        _ => return Err("Apache would put a query after the target's fragment"),
    };
    let act = |to: String, keeps: &str| match rule.status {
        GONE => "- [G,L]".to_owned(),
        status => format!("{to} [R={status},L,NE{keeps}]"),
    };
    let action = act(literal(&rule.to), keeps);
    let on_request = |pattern: String, action: &str| {
        vec![
            format!("RewriteCond %{{THE_REQUEST}} ^(GET|HEAD)\\x20{pattern}"),
            format!("RewriteRule ^ {action}"),
        ]
    };
    let lines = match &rule.source {
        _ if path_of(&rule.from).contains("%2F") => {
            return Err("Apache answers 404 to %2F before any rule runs");
        }
        Source::Path(from) => vec![
            NOT_INTERNAL.to_owned(),
            IS_READ.to_owned(),
            format!("RewriteRule ^/?{}\\z {action}", regex::literal(&from.as_bytes()[1..])),
        ],
        Source::Raw(from) => on_request(regex::as_sent(from) + "[?\\x20]", &action),
        Source::Exact(from) => {
            let [tagged, plain] = regex::with_query(from);
            let joint = if query.is_empty() { '?' } else { '&' };
            let to = format!("{}{}{joint}%2{}", literal(path), literal(query), literal(fragment));
            [on_request(plain + "\\x20", &action), on_request(tagged + "\\x20", &act(to, ""))]
                .concat()
        }
        Source::Pattern(pattern) => {
            let to = pattern.target(literal, |group| format!("%{}", group + 1));
            on_request(pattern.regex(regex::as_sent) + "[?\\x20]", &act(to, ""))
        }
        Source::Host(host) => {
            let host = regex::literal(host.as_bytes());
            let action = act(format!("%{{REQUEST_SCHEME}}://{}%2", literal(path)), "");
            let of_host = format!("RewriteCond %{{HTTP_HOST}} ^{host}(:[0-9]+)?$ [NC]");
            [vec![of_host], on_request(r"(/[^?\x20]*)".to_owned(), &action)].concat()
        }
    };
    if lines.iter().any(|line| line.len() > MAX_LINE) {
        Err("it is too long for Apache")
    } else {
        Ok(lines)
    }
}

fn read(lines: &[&str], _: &Rules) -> Option<Statement> {
    let conditions = lines.iter().take_while(|line| line.starts_with("RewriteCond")).count();
    let last = words(lines.get(conditions)?);
    let rules = match Vec::from_iter(last.iter().map(|it| &**it))[..] {
        ["RewriteRule", regex, to, flags] => {
            vec![of_rewrite(&lines[..conditions], regex, to, flags)?]
        }
        ["Redirect", status, from, to] => of_alias(status, from, to)?,
        ["Redirect", from, to] => of_alias("temp", from, to)?,
        _ => return None,
    };
    Some((conditions + 1, rules))
}

fn of_rewrite(conditions: &[&str], regex: &str, to: &str, flags: &str) -> Option<Rule> {
    let status = flags.trim_matches(['[', ']']).split(',').find_map(|flag| match flag {
        "G" => Some(GONE),
        "R" => Some(TEMPORARY),
        _ => flag.strip_prefix("R=")?.parse().ok(),
    })?;
    // An escaped `%` is hidden while the groups are looked for.
    let to = if status == GONE { "" } else { to }.replace(r"\%", "\0").replace(r"\$", "%24");
    let to = without(&to, &["?%2", "&%2"]);
    let conditions = conditions.iter().filter(|line| ![NOT_INTERNAL, IS_READ].contains(line));
    let conditions = Vec::from_iter(conditions.map(|it| words(it)));
    let first = conditions.first().map(|it| Vec::from_iter(it.iter().map(|word| &**word)));
    let rule = match first.as_deref() {
        None => {
            let path = without_ending(regex.strip_prefix('^')?, &[r"\z", "$"])?;
            let path = format!("/{}", path.trim_start_matches("/?").trim_start_matches('/'));
            let reading = regex::read(&path, Against::Decoded)?;
            reading.rule(&to.replace('\0', "%"), |group| format!("${group}"))?
        }
        Some([_, "%{THE_REQUEST}", regex]) if conditions.len() == 1 => {
            let path = without_ending(regex.split_once(r"HEAD)\x20")?.1, &[r"[?\x20]", r"\x20"])?;
            let to = to.replace("%24", "\u{0}24").replace('%', "\u{1}").replace('\0', "%");
            regex::read(path, Against::Sent)?.rule(&to, |group| format!("\u{1}{}", group + 1))?
        }
        Some([_, "%{HTTP_HOST}", regex, ..]) => {
            let host = without_ending(regex.strip_prefix('^')?, &["(:[0-9]+)?$", "$"])?;
            let host = regex::read(host, Against::Sent)?.from;
            let to = to.split_once("://")?.1.split(['%', '/', '$']).next()?;
            Rule::new(&host, to, Source::Host(host.clone()))
        }
        _ => return None,
    };
    Some(Rule { status, ..rule })
}

/// `Redirect` also takes all below its path, which is left out here.
fn of_alias(status: &str, from: &str, to: &str) -> Option<Vec<Rule>> {
    let status = match status {
        "permanent" => PERMANENT,
        "temp" => TEMPORARY,
        _ => status.parse().ok()?,
    };
    let own = regex::read(&regex::literal(from.as_bytes()), Against::Decoded)?
        .rule(to, |_| "\0".into())?;
    Some(vec![Rule { status, ..own }])
}
