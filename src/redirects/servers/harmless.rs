//! What must not change. On real servers, each request gets what the model says, and any other
//! exactly what it got with no rules.

use super::write::{rules_of, write};
use super::{Plan, Server as Syntax};
use crate::redirects::rules::{Matching, Rule, RuleSet, Source};
use crate::redirects::table::parse_mapping;
use crate::support::Folder;
use crate::support::servers::{Kind, Response, Server};
use crate::url::normalize::Rules;
use percent_encoding::percent_decode_str;
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

const RULE_SETS: usize = 8;
const RUNS_A_SET: usize = 4;
const REQUESTS: usize = 2500;
const MAX_HOPS: usize = 20;
const HOSTS: [&str; 2] = ["www.example.test", "example.test"];
const METHODS: [&str; 10] =
    ["GET", "GET", "GET", "GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"];
const FOLDERS: [&str; 9] =
    ["", "/docs", "/docs/v1", "/guide", "/shop", "/api", "/static", "/private", "/2024/05"];
const NAMES: [&str; 12] = [
    "a",
    "a/",
    "Setup",
    "caf%C3%A9",
    "a%20b",
    "x.html",
    "index.html",
    "404.html",
    "app.php",
    "settings.php",
    ".htpasswd",
    "login",
];
const FILES: [&str; 5] = ["x.html", "index.html", "settings.php", ".htpasswd", "café"];

const NGINX_SITE: &str = r#"error_page 404 /404.html;
    location ~ /\. { deny all; }
    location ~ \.php$ { return 200 "run $request_method $uri"; }
    location /private/ { deny all; }
    location ^~ /static/ { }
    location ~ /login$ { return 302 /sign-in; }
    location /api/ { if ($request_method = DELETE) { return 401; } return 200 "api $request_method"; }
    location /shop/ { try_files $uri /app.php; }"#;
/// These serve in a virtual host, and in `.htaccess`.
const APACHE_SITE: &str = r#"
ErrorDocument 404 /404.html
RewriteEngine on
RewriteRule (^|/)\.ht - [F]
RewriteRule ^/?private/ - [F]
RewriteRule (^|/)login$ /sign-in [R=302,L]
RewriteCond %{REQUEST_METHOD} DELETE
RewriteRule ^/?api/ - [R=401,L]
RewriteRule ^/?api/ /api.txt [L]
RewriteRule \.php$ /run.txt [L]
RewriteRule ^/?shop/[^.]*$ /app.php [L]
"#;
const CADDY_SITE: &str = r#"@script path *.php
    respond @script "run {method}"
    @hidden path */.htpasswd /private/*
    respond @hidden 403
    @login path */login
    handle @login {
        redir * /sign-in 302
    }
    respond /api/* "api {method}"
    @shop path /shop/a*
    rewrite @shop /app.php"#;

struct Random(TestRng);

impl Random {
    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.0.next_u32() as usize % choices.len()]
    }

    fn path(&mut self) -> String {
        format!("{}/{}", self.pick(&FOLDERS), self.pick(&NAMES))
    }

    fn row(&mut self) -> String {
        let [from, to] = [(); 2].map(|()| self.pick(&FOLDERS));
        let row = self.pick(&[
            "OLD,NEW",
            "OLD,NEW",
            "OLD,NEW",
            "OLD,NEW,302",
            "OLD,410",
            "OLD?id=7,NEW",
            "OLD,NEW?from=old",
            "FROM/*,TO/*",
            "FROM/*,TO/*",
            "FROM/*.html,TO/*/",
            "FROM/:name,TO/:name,302",
            "FROM/v1/*,410",
            "/YYYY/MM/*,TO/*",
        ]);
        let row = row.replace("FROM", from).replace("TO", to);
        row.replace("OLD", &self.path()).replace("NEW", &self.path()) + "\n"
    }

    fn request(&mut self) -> Request {
        let path = self.path();
        let path = match self.pick(&["", "", "", "", "//", "/./", "/x/../", "%", "case", "hex"]) {
            "" => path,
            "%" => format!("/%{:02X}{}", path.as_bytes()[1], &path[2..]).replace("/%25", "/%"),
            "case" => path.to_uppercase(),
            "hex" => path.replace("%C3%A9", "%c3%a9"),
            odd if self.0.next_u32().is_multiple_of(2) => path.replacen('/', odd, 1),
            odd => {
                path.rsplit_once('/').map(|(folder, name)| [folder, odd, name].concat()).unwrap()
            }
        };
        let query =
            self.pick(&["", "", "", "?id=7", "?id=77", "?id=7&utm_source=x", "?q={env.HOME}$1"]);
        let host = self.pick(&[HOSTS[0], HOSTS[0], HOSTS[0], HOSTS[1]]);
        Request { method: self.pick(&METHODS), host, target: path + query }
    }
}

#[derive(Debug)]
struct Request {
    method: &'static str,
    host: &'static str,
    target: String,
}

struct Site {
    kind: Kind,
    folder: Folder,
    random: Random,
    /// Each with its answer when there are no rules.
    requests: Vec<(Request, Response)>,
}

impl Site {
    fn new(kind: Kind) -> Site {
        let folder = Folder::new();
        let files =
            FOLDERS.iter().flat_map(|folder| FILES.map(|file| format!("www{folder}/{file}")));
        let handlers =
            ["404.html", "app.php", "api.txt", "run.txt"].map(|file| format!("www/{file}"));
        files
            .chain(handlers)
            .for_each(|file| _ = folder.write(&file, format!("the source of {file}")));
        let random = Random(TestRng::from_seed(RngAlgorithm::ChaCha, &[19; 32]));
        let mut site = Site { kind, folder, random, requests: Vec::new() };
        site.clear();
        let server = site.start();
        for request in Vec::from_iter((0..REQUESTS).map(|_| site.random.request())) {
            let response = server.ask(request.method, request.host, &request.target);
            site.requests.push((request, response));
        }
        site
    }

    /// The server's syntax, and its file of rules.
    fn names(&self) -> (Syntax, &'static str) {
        match self.kind {
            Kind::Nginx => (Syntax::Nginx, "rules.conf"),
            Kind::Apache => (Syntax::Apache, "rules.conf"),
            Kind::Htaccess => (Syntax::Htaccess, "www/.htaccess"),
            Kind::Caddy => (Syntax::Caddy, "rules.conf"),
        }
    }

    fn clear(&self) {
        let (syntax, file) = self.names();
        let empty = write(&Plan::default(), syntax, None, &Rules::default()).unwrap().text;
        self.folder.write(file, empty + if self.kind == Kind::Htaccess { APACHE_SITE } else { "" });
    }

    fn start(&self) -> Server {
        let own = match self.kind {
            Kind::Nginx => NGINX_SITE,
            Kind::Apache => APACHE_SITE,
            Kind::Htaccess => "",
            Kind::Caddy => CADDY_SITE,
        };
        Server::start_with(self.kind, &self.folder, own)
    }

    fn text(&self) -> String {
        self.folder.read(self.names().1)
    }

    /// A table that contradicts itself is refused, and changes nothing.
    fn add(&self, table: &str) -> Option<String> {
        let ((syntax, file), urls) = (self.names(), &Rules::default());
        let plan = parse_mapping(table, urls).and_then(|rules| Plan::of_table(rules, &[], urls));
        let error = plan.as_ref().err().map(ToString::to_string);
        assert!(
            error.is_none_or(|it| it.contains("cycle") || it.contains("different targets")),
            "{table}"
        );
        let output = write(&plan.ok()?.0, syntax, Some(&self.text()), urls).unwrap();
        self.folder.write(file, output.text);
        Some(output.warnings.join("\n"))
    }

    /// No table has a row for a host.
    fn add_host(&self) {
        let (syntax, file) = self.names();
        let rules = vec![Rule::new(HOSTS[1], HOSTS[0], Source::Host(HOSTS[1].to_owned()))];
        let plan = Plan { rules, ..Plan::default() };
        let output = write(&plan, syntax, Some(&self.text()), &Rules::default());
        self.folder.write(file, output.unwrap().text);
    }

    /// Returns each fault, and how many requests a rule has answered.
    fn check(&self) -> (Vec<String>, usize) {
        let rules = rules_of(&self.text(), self.names().0, &Rules::default());
        let (model, server) = (RuleSet::new(&rules, Matching::default()), self.start());
        let (mut faults, mut answered) = (Vec::new(), 0);
        for (request, before) in &self.requests {
            let Request { method, host, target } = request;
            let now = server.ask(method, host, target);
            let reply = model.answer(method, host, target);
            // With `/./`, a pattern and an exact rule can see two paths, and either may answer.
            let others = if target.contains("./") { model.replies(target) } else { Vec::new() };
            let is_right = match &reply {
                Some(reply) => [reply]
                    .into_iter()
                    .chain(&others)
                    .any(|it| self.agrees(&now, it.status, &it.to)),
                None => now == *before,
            };
            answered += usize::from(reply.is_some());
            let next = |it: &Response| Some(server.ask("GET", HOSTS[0], it.target()?));
            let loops = std::iter::successors(Some(now.clone()), next).nth(MAX_HOPS).is_some();
            if !is_right || loops {
                faults.push(format!(
                    "{request:?} got {now:?}, not {reply:?} or {before:?}; loops: {loops}"
                ));
            }
        }
        (faults, answered)
    }

    fn agrees(&self, response: &Response, status: u16, to: &str) -> bool {
        let plain = |url: &str| {
            let url = percent_decode_str(url).decode_utf8_lossy();
            // The manual says that Caddy drops the tags of a URL with a query.
            let tags =
                ["?utm_source=x", "&utm_source=x"].into_iter().filter(|_| self.kind == Kind::Caddy);
            tags.fold(url.into_owned(), |url, tag| url.replace(tag, ""))
        };
        let own = match to.starts_with("//") {
            true => response.location.as_deref().map(|url| url.trim_start_matches("http:")),
            false => response.target(),
        };
        response.status == status && plain(own.unwrap_or_default()) == plain(to)
    }
}

fn random_rules_change_only_what_they_say(kind: Kind) {
    let (mut site, mut answered) = (Site::new(kind), 0);
    for set in 0..RULE_SETS {
        site.clear();
        for run in 0..RUNS_A_SET {
            let table = String::from_iter((0..8).map(|_| site.random.row()));
            site.add(&table);
            if (set % 2, run) == (1, 1) {
                site.add_host();
            }
        }
        let (faults, own) = site.check();
        let some = faults[..faults.len().min(8)].join("\n");
        assert!(faults.is_empty(), "{}\n{} faults:\n{some}", site.text(), faults.len());
        answered += own;
    }
    let share = answered as f64 / (RULE_SETS * REQUESTS) as f64;
    assert!((0.1..0.7).contains(&share), "rules answered {share} of the requests");
}

#[test]
#[ignore = "needs nginx"]
fn on_nginx() {
    random_rules_change_only_what_they_say(Kind::Nginx);
}

#[test]
#[ignore = "needs Apache"]
fn in_a_virtual_host() {
    random_rules_change_only_what_they_say(Kind::Apache);
}

#[test]
#[ignore = "needs Apache"]
fn in_htaccess() {
    random_rules_change_only_what_they_say(Kind::Htaccess);
}

#[test]
#[ignore = "needs Caddy"]
fn on_caddy() {
    random_rules_change_only_what_they_say(Kind::Caddy);
}
