//! Rules for the URL Rewrite module of IIS.

use hashbrown::HashSet;
use html_escape::decode_html_entities;

use super::syntax::{Lines, Statement, Syntax, between, without, without_ending};
use crate::read::source::stable_hash;
use crate::redirects::rules::regex::{self, Against};
use crate::redirects::rules::{GONE, PERMANENT, Rule, Source};
use crate::url::normalize::Rules;

pub const SYNTAX: Syntax = Syntax {
    header: "\
Permanent redirects, made by slugwatch. They need the URL Rewrite module.
Merge this element into <system.webServer> in the site's web.config, with these rules first.
Try it on a staging site, and test an old URL with curl -I.",
    preamble: "\
<rewrite>
  <rewriteMaps>
    <rewriteMap name=\"slugwatch\" ignoreCase=\"false\">
    </rewriteMap>
  </rewriteMaps>
  <rules>
    <rule name=\"slugwatch map\" stopProcessing=\"true\"><match url=\".*\" ignoreCase=\"false\" />\
<conditions><add input=\"{REQUEST_METHOD}\" pattern=\"^(GET|HEAD)$\" />\
<add input=\"{slugwatch:{PATH_INFO}}\" pattern=\"(.+)\" ignoreCase=\"false\" />\
</conditions><action type=\"Redirect\" url=\"{C:1}\" redirectType=\"Permanent\" \
appendQueryString=\"true\" /></rule>
  </rules>
</rewrite>
",
    comment: Some(["<!--", " -->"]),
    print,
    read,
    keywords: &["type=\"Redirect\""],
    split,
    part_of: |rule, line| match rule.pattern() {
        _ if line.starts_with("<add") => IN_MAP,
        None => BEFORE_MAP,
        Some(_) => AFTER_MAP,
    },
    fit,
    warnings,
    ..Syntax::PLAIN
};

/// The parts of a file: the map's entries, and the rules before and after the one that uses it.
pub const IN_MAP: usize = 0;
pub const BEFORE_MAP: usize = 1;
const AFTER_MAP: usize = 2;
const MAP: &str = "<rewriteMap name=\"slugwatch\"";
const MAP_RULE: &str = "<rule name=\"slugwatch map\"";
/// IIS refuses a larger web.config, unless MaxWebConfigFileSizeInKB is raised in the registry.
const MAX_SIZE: usize = 250 << 10;
const KINDS: [(u16, &str); 4] =
    [(PERMANENT, "Permanent"), (302, "Found"), (303, "SeeOther"), (307, "Temporary")];

/// With no `--` either, so that the same text can stand in a comment.
fn xml(text: &str) -> String {
    let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    text.replace('"', "&quot;").replace("--", "-&#45;")
}

fn xml_rule(input: &str, pattern: &str, action: &str) -> String {
    let name = stable_hash(&[pattern.as_bytes()]) >> 16;
    // A condition's groups are those of the last one.
    format!(
        "<rule name=\"slugwatch {name:012x}\" stopProcessing=\"true\"><match url=\".*\" ignoreCase=\"false\" /><conditions>\
         <add input=\"{{REQUEST_METHOD}}\" pattern=\"^(GET|HEAD)$\" />\
         <add input=\"{input}\" pattern=\"{}\" ignoreCase=\"false\" /></conditions><action {action} /></rule>",
        xml(pattern)
    )
}

fn action(to: &str, status: u16, keeps_query: bool) -> String {
    if status == GONE {
        return format!(
            "type=\"CustomResponse\" statusCode=\"{GONE}\" statusReason=\"Gone\" statusDescription=\"Gone\""
        );
    }
    let kind = KINDS.iter().find(|it| it.0 == status).unwrap_or(&KINDS[0]).1;
    format!(
        "type=\"Redirect\" url=\"{}\" redirectType=\"{kind}\" appendQueryString=\"{keeps_query}\"",
        xml(to)
    )
}

fn print(rule: &Rule) -> Lines {
    let own_rule = |pattern: String, to: &str, keeps_query| {
        xml_rule("{UNENCODED_URL}", &pattern, &action(to, rule.status, keeps_query))
    };
    Ok(match &rule.source {
        _ if rule.to.contains('#') => {
            return Err("IIS would put a query after the target's fragment");
        }
        Source::Path(from) if rule.status == PERMANENT && !rule.is_exception => {
            vec![format!("<add key=\"{}\" value=\"{}\" />", xml(from), xml(&rule.to))]
        }
        Source::Path(_) | Source::Raw(_) => {
            vec![own_rule(format!("^{}(\\?|$)", regex::as_sent(&rule.from)), &rule.to, true)]
        }
        Source::Exact(from) => {
            let [tagged, plain] = regex::with_query(from);
            let with_tags =
                format!("{}{}{{C:1}}", rule.to, if rule.to.contains('?') { '&' } else { '?' });
            vec![
                own_rule(format!("^{plain}$"), &rule.to, false),
                own_rule(format!("^{tagged}$"), &with_tags, false),
            ]
        }
        Source::Pattern(pattern) => {
            let to = pattern.target(str::to_owned, |group| format!("{{C:{group}}}"));
            vec![own_rule(format!("^{}(\\?|$)", pattern.regex(regex::as_sent)), &to, true)]
        }
        // URL Rewrite has no variable for the scheme, so there is a rule for each. It encodes the
        // decoded path by itself, and may do so again to `{UNENCODED_URL}`.
        Source::Host(host) => {
            Vec::from([("on", "https"), ("off", "http")].map(|(https, scheme)| {
                let pattern = format!("^{https} {}$", regex::literal(host.as_bytes()));
                let to = format!("{scheme}://{}/{{R:0}}", rule.to);
                xml_rule("{HTTPS} {SERVER_NAME}", &pattern, &action(&to, PERMANENT, true))
            }))
        }
    })
}

/// Keys that differ only in case may count as one, which is a config error.
fn fit(rules: &mut [Rule], _: &str) {
    let mut keys = HashSet::new();
    for rule in rules.iter_mut().filter(|rule| rule.is_offered() || rule.is_kept()) {
        if let Source::Path(from) = &rule.source {
            rule.is_exception |= !keys.insert(from.to_lowercase());
        }
    }
}

fn warnings(_: &[Rule], file: &str) -> Vec<String> {
    let [size, most] = [file.len(), MAX_SIZE].map(|bytes| bytes >> 10);
    Vec::from_iter((file.len() > MAX_SIZE).then(|| {
        format!("the rules take {size} KB, over the limit of {most} KB for web.config; raise MaxWebConfigFileSizeInKB")
    }))
}

fn read(lines: &[&str], _: &Rules) -> Option<Statement> {
    let line = lines[0];
    // Each part's rules follow one of these.
    if [MAP, "<rules", MAP_RULE].iter().any(|start| line.starts_with(start)) {
        return Some((1, Vec::new()));
    }
    let value = |name: &str| {
        let text = line.rsplit_once(&format!(" {name}=\""))?.1.split('"').next()?;
        Some(decode_html_entities(text).into_owned())
    };
    let group = |number: usize| format!("{{C:{number}}}");
    if line.starts_with("<add key=\"/") {
        let reading = regex::read(&regex::literal(value("key")?.as_bytes()), Against::Decoded)?;
        return Some((1, vec![reading.rule(&value("value")?, group)?]));
    }
    line.strip_prefix("<rule name=\"slugwatch ")?;
    let kind = value("redirectType");
    let status = KINDS.iter().find(|it| kind.as_deref() == Some(it.1)).map_or(GONE, |it| it.0);
    let to = if status == GONE { String::new() } else { value("url")? };
    let pattern = value("pattern")?;
    let regex = without_ending(pattern.strip_prefix('^')?, &[r"(\?|$)", "$"])?;
    let rule = match regex.split_once(' ') {
        Some((_, host)) => {
            let host = regex::read(host, Against::Sent)?.from;
            Rule::new(
                &host,
                between(&to, "://", "{")?.trim_end_matches('/'),
                Source::Host(host.clone()),
            )
        }
        None => {
            regex::read(regex, Against::Sent)?.rule(&without(&to, &["?{C:1}", "&{C:1}"]), group)?
        }
    };
    Some((1, vec![Rule { status, ..rule }]))
}

fn split(file: &str) -> Option<Vec<&str>> {
    let (mut parts, mut start, mut from) = (Vec::new(), 0, file.find(MAP)?);
    for mark in ["</rewriteMap>", MAP_RULE, "</rules>"] {
        from += file[from..].find(mark)?;
        let end = file[..from].trim_end_matches([' ', '\t']).len();
        parts.push(&file[start..end]);
        start = end;
    }
    Some([parts, vec![&file[start..]]].concat())
}
