//! Real nginx, Apache and Caddy, from Debian's packages, on 127.0.0.1.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use super::Folder;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Nginx,
    Apache,
    /// Apache, with its rules in `www/.htaccess`.
    Htaccess,
    Caddy,
}

/// Serves `www/` with the rules in `rules.conf`, and logs to `access.log` and `custom.log`.
pub struct Server {
    child: Child,
    pub port: u16,
}

/// Without the server's port, which differs from one start to the next.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Response {
    pub status: u16,
    pub location: Option<String>,
    pub body: String,
}

impl Response {
    /// The location without its host.
    pub fn target(&self) -> Option<&str> {
        let url = self.location.as_ref()?.trim_start_matches("http://");
        Some(&url[url.find('/')?..])
    }
}

pub const NGINX_FORMAT: &str = r#"log_format custom '$time_iso8601 $host $remote_addr $request_method '
    '"$request_uri" $status "$sent_http_location"';"#;
pub const APACHE_FORMAT: &str =
    r#"LogFormat "%{%Y-%m-%d %T}t.%{msec_frac}t %{%z}t|%V|%a|%m|\"%r\"|%>s|%{Location}o" custom"#;

impl Server {
    pub fn start(kind: Kind, folder: &Folder) -> Server {
        Server::start_with(kind, folder, "")
    }

    /// `own` is the site's own config, which follows the rules.
    pub fn start_with(kind: Kind, folder: &Folder, own: &str) -> Server {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let root = folder.path("").display().to_string();
        folder.append("rules.conf", "");
        let mut command = Command::new(match kind {
            Kind::Nginx => "/usr/sbin/nginx",
            Kind::Caddy => "/usr/bin/caddy",
            Kind::Apache | Kind::Htaccess => "/usr/sbin/apache2",
        });
        if kind == Kind::Caddy {
            folder.write("Caddyfile", format!(
                "{{\nadmin off\nauto_https off\nlog {{\noutput file {root}error.log\n}}\n}}
                 :{port} {{\nbind 127.0.0.1\nroot * {root}www\nfile_server\nimport {root}rules.conf\n{own}\n}}\n"
            ));
            command.args(["run", "--config", &format!("{root}Caddyfile")]).stderr(Stdio::null());
            command.env("XDG_CONFIG_HOME", &root).env("XDG_DATA_HOME", &root);
        } else if kind == Kind::Nginx {
            let temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
                .map(|name| format!("{name}_temp_path {root}tmp;"))
                .concat();
            folder.write("server.conf", format!(
                "daemon off; master_process off; pid {root}pid; events {{}}
                 http {{ {temporary} {NGINX_FORMAT}
                   server {{ listen 127.0.0.1:{port}; root {root}www; index index.html index.php;
                     access_log {root}access.log; access_log {root}custom.log custom; include {root}rules.conf; {own} }} }}"
            ));
            command.args(["-e", "error.log", "-p", &root, "-c", "server.conf"]);
        } else {
            let modules = ["mpm_prefork", "authz_core", "dir", "rewrite"];
            let modules = modules
                .map(|name| {
                    format!("LoadModule {name}_module /usr/lib/apache2/modules/mod_{name}.so\n")
                })
                .concat();
            folder.write("server.conf", format!(
                "{modules}ServerName localhost\nListen 127.0.0.1:{port}\nPidFile {root}pid\nErrorLog {root}error.log
                 User nobody\nGroup nogroup\nDirectoryIndex index.html index.php\n{APACHE_FORMAT}
                 <Directory {root}www>\nAllowOverride FileInfo\nOptions FollowSymLinks\n</Directory>
                 <VirtualHost *:{port}>\nDocumentRoot {root}www\nInclude {root}rules.conf\n{own}\nCustomLog {root}custom.log custom
                 CustomLog {root}access.log \"%h %l %u %t \\\"%r\\\" %>s %b \\\"%{{Referer}}i\\\" \\\"%{{User-Agent}}i\\\"\"\n</VirtualHost>\n"
            ));
            command.args(["-X", "-d", &root, "-f", "server.conf"]);
        }
        folder.shell("mkdir -p www && chmod -R a+rX .");
        let child = command.stdin(Stdio::null()).spawn().expect("the server must be installed");
        let mut server = Server { child, port };
        for _ in 0..600 {
            if TcpStream::connect(("127.0.0.1", port)).is_ok() {
                return server;
            }
            assert!(
                server.child.try_wait().unwrap().is_none(),
                "{kind:?} did not start: {}",
                folder.shell("cat error.log || true")
            );
            std::thread::sleep(Duration::from_millis(50));
        }
        panic!("{kind:?} does not listen");
    }

    fn exchange(&self, request: &[u8]) -> Response {
        let mut stream = TcpStream::connect(("127.0.0.1", self.port)).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(20))).unwrap();
        stream.write_all(request).unwrap();
        let mut response = Vec::new();
        // A server may reset the connection once it has answered a bad request.
        let _ = stream.read_to_end(&mut response);
        let response = String::from_utf8_lossy(&response).replace(&format!(":{}", self.port), "");
        let (head, body) = response.split_once("\r\n\r\n").unwrap_or((&response, ""));
        let location = head.lines().find_map(|line| line.strip_prefix("Location: "));
        Response {
            status: head.get(9..12).and_then(|code| code.parse().ok()).unwrap_or(0),
            location: location.filter(|url| !url.is_empty()).map(String::from),
            body: body.to_owned(),
        }
    }

    /// Returns the status, and the target in `Location`.
    pub fn send(&self, request: &[u8]) -> (u16, Option<String>) {
        let response = self.exchange(request);
        (response.status, response.target().map(String::from))
    }

    pub fn ask(&self, method: &str, host: &str, target: &str) -> Response {
        let headers = format!("Host: {host}\r\nContent-Length: 0\r\nConnection: close");
        self.exchange(format!("{method} {target} HTTP/1.1\r\n{headers}\r\n\r\n").as_bytes())
    }

    pub fn get(&self, target: &str) -> (u16, Option<String>) {
        self.send(
            format!("GET {target} HTTP/1.1\r\nHost: example.test\r\nConnection: close\r\n\r\n")
                .as_bytes(),
        )
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // It logs a request after answering it.
        std::thread::sleep(Duration::from_millis(200));
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
