//! Layouts that have a name: those of front ends, whose columns shape alone cannot tell apart.

use std::sync::LazyLock;

use super::escapes::Escapes;
use super::fields::Dialect;
use super::pattern::Pattern;
use super::spec;
use crate::read::roles::Role;

pub struct Preset {
    pub name: &'static str,
    pub pattern: Pattern,
    /// A sign of this layout, beyond fitting the pattern.
    pub sign: fn(&[u8]) -> bool,
}

pub static PRESETS: LazyLock<[Preset; 12]> = LazyLock::new(|| {
    const BALANCER: &str = r#"$time_iso8601 $a $remote_addr $b $c $d $e $status $f $g $body_bytes_sent "$request" "$http_user_agent""#;
    const TO_REDIRECT: &str = r#"$h $i $j "$k" "$l" "$m" $n $o "$p" "$sent_http_location""#;
    const S3: &str = r#"$a $host [$time_local] $remote_addr $b $c $d $e "$request" $status $f $body_bytes_sent $g $h $i "$http_referer" "$http_user_agent""#;
    const HAPROXY: &str =
        r#"$remote_addr [$time_local] $a $b $c $status $body_bytes_sent $d"$request""#;
    const BUNNY: &str = "$a|$status|$msec|$body_bytes_sent|$b|$remote_addr|$http_referer|$request_uri|$c|$http_user_agent|$d";
    const OVH_CDN: &str = r#"$remote_addr $host $a [$time_local] "$request_method $request_uri $b $status $body_bytes_sent" $http_referer $http_user_agent "$c""#;
    let envoy = |details: &str| {
        format!(
            r#"[$time_iso8601] "$request" $status $a {details}$b $body_bytes_sent $c $d "$remote_addr" "$http_user_agent" "$e" "$host" "$f""#
        )
    };
    let proxy_manager = |upstream: &str, sent_to: &str| {
        format!(
            r#"[$time_local] {upstream}$status - $request_method $scheme $host "$request_uri" [Client $remote_addr] [Length $body_bytes_sent] [Gzip $a] {sent_to}"$http_user_agent" "$http_referer""#
        )
    };
    let compile = |format: &str, dialect| Pattern {
        dialect,
        ..spec::compile(format).expect("the presets are valid formats")
    };
    let native = |date: &str| {
        let format = "$remote_addr, $a, $time_local, $host, $b, $c, $d, $e, $body_bytes_sent, $status, $f, $request_method, $uri, $args,";
        let mut pattern = compile(format, Dialect::W3c);
        pattern.steps[3].role = Role::Site;
        Pattern {
            time_format: Some(format!("{date}, %H:%M:%S")),
            escapes: Escapes::None,
            resolved: false,
            ..pattern
        }
    };
    [
        Preset {
            name: "alb",
            pattern: compile(&format!("$type {BALANCER} {TO_REDIRECT}"), Dialect::Balancer),
            sign: |line| column(line, 2).starts_with(b"app/"),
        },
        Preset {
            name: "elb",
            pattern: compile(BALANCER, Dialect::Balancer),
            sign: |line| column(line, 0).ends_with(b"Z") && column(line, 2).contains(&b':'),
        },
        Preset {
            name: "s3",
            pattern: compile(S3, Dialect::Plain),
            sign: |line| column(line, 7).split(|&byte| byte == b'.').count() == 3,
        },
        Preset {
            name: "haproxy",
            pattern: compile(HAPROXY, Dialect::Balancer),
            sign: |line| column(line, 4).split(|&byte| byte == b'/').count() == 5,
        },
        Preset {
            name: "bunny",
            pattern: compile(BUNNY, Dialect::Plain),
            sign: |line| line.split(|&byte| byte == b'|').nth(7).is_some_and(super::kinds::is_url),
        },
        Preset {
            name: "ovh-cdn",
            pattern: compile(OVH_CDN, Dialect::Plain),
            // The status and the size are inside the request's quotes.
            sign: |line| !column(line, 7).ends_with(b"\"") && column(line, 9).ends_with(b"\""),
        },
        Preset {
            name: "envoy",
            pattern: compile(&envoy(""), Dialect::Plain),
            sign: |line| column(line, 10).starts_with(b"\"") && ends_like_envoy(line, 12),
        },
        Preset {
            name: "istio",
            pattern: compile(&envoy(r#"$g $h "$i" "#), Dialect::Plain),
            sign: |line| column(line, 8).starts_with(b"\"") && ends_like_envoy(line, 14),
        },
        Preset {
            name: "nginx-proxy-manager",
            pattern: compile(&proxy_manager("$b $c ", "[Sent-to $d] "), Dialect::Plain),
            sign: |line| has(line, "] [Sent-to "),
        },
        // For its redirection and 404 hosts.
        Preset {
            name: "nginx-proxy-manager",
            pattern: compile(&proxy_manager("", ""), Dialect::Plain),
            sign: |line| has(line, "] [Gzip "),
        },
        Preset {
            name: "iis-native",
            pattern: native("%m/%d/%y"),
            sign: |line| line.ends_with(b","),
        },
        Preset {
            name: "iis-native-dmy",
            pattern: native("%d/%m/%y"),
            sign: |line| line.ends_with(b","),
        },
    ]
});

fn has(line: &[u8], text: &str) -> bool {
    memchr::memmem::find(line, text.as_bytes()).is_some()
}

fn ends_like_envoy(line: &[u8], quotes: usize) -> bool {
    column(line, 0).ends_with(b"Z]") && memchr::memchr_iter(b'"', line).count() >= quotes
}

fn column(line: &[u8], index: usize) -> &[u8] {
    line.split(|&byte| byte == b' ').nth(index).unwrap_or_default()
}

/// The same layout with a four-digit year or dots in its date, as other locales write it.
pub fn locales(pattern: &Pattern) -> impl Iterator<Item = Pattern> {
    let variants = [("%y", "/"), ("%Y", "/"), ("%y", "."), ("%Y", ".")];
    let count = if pattern.time_format.is_some() { variants.len() } else { 1 };
    variants.into_iter().take(count).map(|(year, separator)| Pattern {
        time_format: pattern
            .time_format
            .as_ref()
            .map(|f| f.replace("%y", year).replace('/', separator)),
        ..pattern.clone()
    })
}
