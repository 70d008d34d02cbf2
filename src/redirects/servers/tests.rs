use super::write::rules_of;
use super::{Output, Plan, SERVERS, Server};
use crate::error::Result;
use crate::redirects::rules::{Hold, Matching, Rule, RuleSet, Source};
use crate::redirects::table::parse_mapping;
use crate::url::normalize::Rules;

fn plan(table: &str) -> Result<Plan> {
    let urls = Rules::default();
    let (mut plan, _) = Plan::of_table(parse_mapping(table, &urls)?, &[], &urls)?;
    plan.rules.iter_mut().for_each(|rule| rule.reason = "a\nb --> \\".into());
    Ok(plan)
}

fn write(table: &str, server: Server) -> Output {
    over(None, table, server)
}

fn over(old: Option<&str>, table: &str, server: Server) -> Output {
    super::write(&plan(table).unwrap(), server, old, &Rules::default()).unwrap()
}

fn rule_lines(output: &Output) -> Vec<&str> {
    output.text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).collect()
}

fn read(text: &str, server: Server) -> Vec<Rule> {
    match server {
        Server::Csv => parse_mapping(text, &Rules::default()).unwrap(),
        _ => rules_of(text, server, &Rules::default()),
    }
}

/// Where the first line of the file that matches would send a URL.
fn first_answer(text: &str, server: Server, url: &str) -> Option<String> {
    let rules = read(text, server);
    let replies = RuleSet::new(&rules, Matching::default()).replies(url);
    let is_by_order = server != Server::Csv;
    replies.into_iter().min_by_key(|it| if is_by_order { it.rule } else { 0 }).map(|it| it.to)
}

fn servers() -> impl Iterator<Item = Server> {
    SERVERS.into_iter().map(|it| it.0)
}

#[test]
fn chains_become_one_hop() {
    let table = "https://a.test/a,https://www.a.test/b\n/b,/café\n/caf%C3%A9,/d\n/e,/e\n";
    let output = write(table, Server::Cloudflare);
    assert_eq!(rule_lines(&output), ["/a /d 301", "/b /d 301", "/caf%C3%A9 /d 301"]);
    assert_eq!(output.text.matches("no rule for /e").count(), 1, "{}", output.text);
}

#[test]
fn cycles_conflicts_and_other_sites_are_refused() {
    for (table, message) in [
        ("/x,/a\n/a,/b\n/b,/a", "line 2: /a -> /b is part of a cycle"),
        ("/a,/a?page=2", "cycle"),
        ("/a/*,/b/*\n/b/*,/a/*", "cycle"),
        ("/a,/b\n/a,/c", "lines 1 and 2"),
        ("/a,https://other.test/", "leaves the site"),
        ("/a,//other.test/", "leaves the site"),
        ("/a,/\\other.test/", "leaves the site"),
    ] {
        let error = plan(table).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn hosted_platforms_get_three_words_a_line_or_a_reason() {
    let table = "/a b,/é\n/c/,/c\n/d/a:b,/e\n/f?p=1,/g\n/h/index.html,/h/\n/team.php,/people\n";
    let (netlify, cloudflare) = (write(table, Server::Netlify), write(table, Server::Cloudflare));
    assert_eq!(rule_lines(&netlify), ["/team.php /people 301!", "/a%20b /%C3%A9 301!"]);
    assert_eq!(rule_lines(&cloudflare)[1..], ["/a%20b /%C3%A9 301", "/c/ /c 301"]);
    assert!(
        netlify.warnings[0].contains("3 rules")
            && netlify.warnings[1].contains("/c/, which would loop")
    );
    assert!(cloudflare.warnings[0].contains("3 rules"));
}

#[test]
fn limits_are_stated() {
    let table = String::from_iter(
        (0..5000).map(|at| format!("/a-rather-long-path-to-an-old-page/{at},/new\n")),
    );
    assert_eq!(rule_lines(&write(&table, Server::Cloudflare)).len(), 2000);
    for (server, limit) in
        [(Server::Cloudflare, "2,000"), (Server::Iis, "250 KB"), (Server::Htaccess, "500")]
    {
        assert!(write(&table, server).warnings.concat().contains(limit), "{server:?}");
    }
}

#[test]
fn cloudflare_gets_no_line_that_it_would_drop() {
    let patterns = String::from_iter((0..70).map(|at| format!("/old-{at}/*,/new-{at}/*\n")));
    let old = write("/first/*,/second/*", Server::Cloudflare).text + "/* /index.html 200\n";
    let output = over(Some(&old), &(patterns + "/a,/b\n"), Server::Cloudflare);
    let lines = rule_lines(&output);
    assert_eq!((lines[0], lines.len(), lines[99]), ("/a /b 301", 100, "/* /index.html 200"));
    assert!(output.warnings[0].contains("22 rules") && output.warnings[0].contains("100 lines"));
}

#[test]
fn wordpress_rows_mind_case_and_match_decoded_urls_with_any_query() {
    let output = write(
        "/Dune,/dune\n/%7Eu,/~u\n/café/*,/coffee/*\n/p?b=1&a=2,/p?a=2&b=1",
        Server::Wordpress,
    );
    let lines = rule_lines(&output);
    assert!(
        lines[1].starts_with(r"(?-i)^/p\x3f") && lines[1].ends_with(r"b=1&a=2$,/p?a=2&b=1,1,301")
    );
    assert_eq!(
        lines[3..],
        [
            r"(?-i)^/Dune(\?.*)?$,/dune$1,1,301",
            r"(?-i)^/caf\xc3\xa9/([^/\x5c?][^?]*)(\?.*)?$,/coffee/$1$2,1,301"
        ]
    );
    assert!(output.warnings[0].contains("/%7Eu, which would loop"), "{:?}", output.warnings);
    let old = "source,target,regex,code\n^/Dune(\\?.*)?$,/dune$1,1,301\n/%7Eu,/~u,0,301\n";
    let warnings = over(Some(old), "/a,/b", Server::Wordpress).warnings.concat();
    assert!(warnings.contains("for /%7Eu loop"));
}

#[test]
fn iis_gets_well_formed_xml_that_minds_case() {
    let mut plan = plan("\"/A&<\"\"\",/b?c=1&d\n\"/a&<\"\"\",/e\n/x--y,/z--").unwrap();
    plan.rules[2].hold = Some(Hold::Unsure);
    let text = super::write(&plan, Server::Iis, None, &Rules::default()).unwrap().text;
    let (mut reader, mut seen) = (quick_xml::Reader::from_str(&text), Vec::new());
    reader.config_mut().enable_all_checks(true);
    loop {
        match reader.read_event().unwrap() {
            quick_xml::events::Event::Start(tag) | quick_xml::events::Event::Empty(tag) => {
                let values =
                    tag.attributes().map(|attribute| attribute.unwrap().value.into_owned());
                seen.push(format!(
                    "{} {}",
                    tag.name().as_ref(),
                    values.collect::<Vec<_>>().join(" ")
                ));
            }
            quick_xml::events::Event::Eof => break,
            _ => {}
        }
    }
    for element in [
        "rewriteMap slugwatch false",
        "add /A&amp;&lt;&quot; /b?c=1&amp;d",
        "add {UNENCODED_URL} ^/a\\x26\\x253[Cc]\\x2522(\\?|$) false",
        "add {slugwatch:{PATH_INFO}} (.+) false",
        "action Redirect {C:1} Permanent true",
    ] {
        assert!(seen.iter().any(|line| line == element), "{element} is not in {seen:#?}");
    }
    assert!(text.contains("<!-- <add key=\"/x-&#45;y\" value=\"/z-&#45;\" /> -->"), "{text}");
}

#[test]
fn each_server_reads_back_what_it_wrote() {
    let table = "/a,/b\n/café $1,/d%20e?f=1\n/x/index.html,/x/?s=1\n/q?id=7,/items/7\n/t,/u,302\n/gone,410\n\
                 /x/é/*.html,/y/*/\n/YYYY/MM/:slug,/blog/:slug\n/z/*,/w/*\n/z/$a,/k?l=1\n/z/b,/m\n/v/*,410";
    let mut plan = plan(table).unwrap();
    plan.rules.push(Rule::new("a.test", "www.a.test", Source::Host("a.test".into())));
    let urls = Rules::default();
    for server in servers() {
        let text = super::write(&plan, server, None, &urls).unwrap().text;
        let own = read(&text, server);
        let (before, after) = (
            RuleSet::new(&plan.rules, Matching::default()),
            RuleSet::new(&own, Matching::default()),
        );
        for rule in plan.rules.iter().filter(|rule| (server.syntax().print)(rule).is_ok()) {
            let url = rule.from.replace('*', "n/o").replace("YYYY/MM/:slug", "2020/05/p");
            let (host, url) = if rule.is_host() { (&*url, "/") } else { ("", &*url) };
            let answer = |set: &RuleSet| set.answer("GET", host, url).map(|it| (it.status, it.to));
            assert_eq!(answer(&after), answer(&before), "{} in\n{text}", rule.from);
        }
        let again = super::write(&plan, server, Some(&text), &urls).unwrap();
        assert_eq!(again.text, text);
        assert!(!again.warnings.concat().contains("the file"), "{server:?} {:?}", again.warnings);
    }
}

#[test]
fn writing_over_a_file_keeps_its_rules_and_edits_on_every_server() {
    for server in servers() {
        let edited = write("/a,/b\n/c,/d\n/k,/m", server).text.replace("/m", "/mine");
        let second = "/c,/other\n/e,/f,302\n/x/*,/y/*\n/g,/a";
        let Output { text, warnings } = over(Some(&edited), second, server);
        assert!(edited.lines().all(|line| text.lines().any(|kept| kept == line)), "{text}");
        for (url, to) in [("/c", "/d"), ("/k", "/mine"), ("/x/1", "/y/1"), ("/g", "/b")] {
            assert_eq!(first_answer(&text, server, url).as_deref(), Some(to), "{text}");
        }
        assert!(read(&text, server).iter().any(|rule| rule.status == 302), "{text}");
        assert!(warnings[0].contains("1 rule in another form"), "{warnings:?}");
        assert_eq!(over(Some(&text), second, server).text, text);
    }
}

#[test]
fn a_second_run_makes_no_loop_and_an_exception_always_comes_first() {
    let (pattern, exception) = ("/a/*,/b/*", "/a/x,/c\n/a/y/*,/d/*");
    for server in servers() {
        let back = over(Some(&write(pattern, server).text), "/b/x,/a/x", server);
        assert_eq!(first_answer(&back.text, server, "/b/x"), None, "{}", back.text);
        assert!(back.warnings.concat().contains("/b/x, which would loop"), "{:?}", back.warnings);
        for [first, second] in [[pattern, exception], [exception, pattern]] {
            let text = over(Some(&write(first, server).text), second, server).text;
            let answers = ["/a/x", "/a/z"].map(|url| first_answer(&text, server, url).unwrap());
            assert_eq!(answers, ["/c", "/b/z"], "{text}");
            assert!(
                server == Server::Csv || first_answer(&text, server, "/a/y/1").unwrap() == "/d/1",
                "{text}"
            );
            assert_eq!(over(Some(&text), second, server).text, text);
        }
    }
}

#[test]
fn a_file_of_another_server_is_refused() {
    let is_apache = |server| matches!(server, Server::Apache | Server::Htaccess);
    for (one, other) in servers().flat_map(|one| servers().map(move |other| (one, other))) {
        let old = write("/a,/b", one).text;
        let outcome = super::write(&plan("/c,/d").unwrap(), other, Some(&old), &Rules::default());
        assert_eq!(
            outcome.is_ok(),
            one == other || is_apache(one) && is_apache(other),
            "{one:?} {other:?}"
        );
    }
}

#[test]
fn the_owners_own_lines_count() {
    for (server, own) in [
        (Server::Nginx, "location = /b {\n    return 301 /a;\n}\n"),
        (Server::Nginx, "rewrite ^/b$ /a permanent;\n"),
        (Server::Apache, "Redirect 301 /b /a\n"),
        (Server::Apache, "RewriteRule ^/?b$ /a [R=301,L]\n"),
        (Server::Caddy, "redir /b /a permanent\n"),
        (Server::Netlify, "/b /a\n"),
    ] {
        let output = over(Some(&(write("/x,/y", server).text + own)), "/a,/b", server);
        assert!(
            output.warnings[0].contains("/a, which would loop"),
            "{own}: {:?}",
            output.warnings
        );
    }
    let nginx = |own: &str| {
        over(Some(&(write("/x,/y", Server::Nginx).text + own)), "/a/*,/b/*", Server::Nginx)
    };
    assert!(
        nginx("location = /a/feed { proxy_pass http://feed; }\n").warnings[0].contains("held back")
    );
    assert!(nginx("rewrite ^/(a|b)/ /c permanent;\n").warnings[0].contains("could not be read"));
    let catch_all = "RewriteCond %{REQUEST_FILENAME} !-f\nRewriteRule . /index.php [L]\n";
    let old = write("/x,/y", Server::Htaccess).text + catch_all;
    assert!(over(Some(&old), "/a,/b\n/c/*,/d/*", Server::Htaccess).text.ends_with(catch_all));
}

#[test]
fn a_pattern_spares_a_row_that_keeps_its_url() {
    let output = write("/a/*,/b/*\n/a/stays,/a/stays", Server::Netlify);
    assert!(rule_lines(&output).is_empty() && output.warnings[0].ends_with("live page, /a/stays"));
}
