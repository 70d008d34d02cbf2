//! An HTTP client that can reach one address, and no other.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use crate::check::ask::{TlsFault, Unreached};
use crate::error::{About, Result, fail};
use crate::read::source::read_text;
use ureq::config::Config;
use ureq::http::Uri;
use ureq::tls::{Certificate, PemItem, RootCerts, TlsConfig, parse_pem};
use ureq::unversioned::resolver::{DefaultResolver, ResolvedSocketAddrs, Resolver};
use ureq::unversioned::transport::{DefaultConnector, NextTimeout};

const AGENT: &str = concat!("slugwatch/", env!("CARGO_PKG_VERSION"));

pub struct Connection {
    /// Its host and port are all that is ever connected to.
    pub address: Uri,
    /// If there are none, the public ones that are built in.
    pub trusted: Vec<Certificate<'static>>,
    /// For a whole request, with its body.
    pub timeout: Duration,
    pub at_once: usize,
}

#[derive(Debug)]
struct Pinned(Uri);

impl Resolver for Pinned {
    fn resolve(
        &self,
        _: &Uri,
        config: &Config,
        timeout: NextTimeout,
    ) -> Result<ResolvedSocketAddrs, ureq::Error> {
        DefaultResolver::default().resolve(&self.0, config, timeout)
    }
}

impl Connection {
    pub fn agent(self) -> Result<ureq::Agent> {
        #[allow(deprecated, reason = "ring lacks only post-quantum keys, and builds far faster")]
        let provider = rustls::crypto::ring::default_provider();
        let tls =
            TlsConfig::builder().unversioned_rustls_crypto_provider(Arc::new(provider)).root_certs(
                if self.trusted.is_empty() { RootCerts::WebPki } else { self.trusted.into() },
            );
        let config = Config::builder()
            .tls_config(tls.build())
            .proxy(None)
            .max_redirects(0)
            .http_status_as_error(false)
            .user_agent(AGENT)
            .timeout_global(Some(self.timeout))
            .max_idle_connections(self.at_once)
            .max_idle_connections_per_host(self.at_once);
        Ok(ureq::Agent::with_parts(config.build(), DefaultConnector::new(), Pinned(self.address)))
    }
}

pub fn system_certificates() -> Vec<Certificate<'static>> {
    let found = rustls_native_certs::load_native_certs().certs;
    found.iter().map(|der| Certificate::from_der(der).to_owned()).collect()
}

pub fn certificates_in(path: &Path) -> Result<Vec<Certificate<'static>>> {
    let mut certificates = Vec::new();
    for item in parse_pem(read_text(path)?.as_bytes()) {
        if let PemItem::Certificate(certificate) = item.about(path.display())? {
            certificates.push(certificate);
        }
    }
    match certificates.is_empty() {
        true => Err(fail(format!("{}: it has no certificate in PEM format", path.display()))),
        false => Ok(certificates),
    }
}

/// The text never has the URL, which may be a secret.
pub fn cause(error: ureq::Error) -> Unreached {
    use ureq::Error;
    match error {
        Error::Timeout(_) => Unreached::Timeout,
        Error::Rustls(error) => of_tls(&error),
        Error::Io(ref error)
            if let Some(tls) = error.get_ref().and_then(|it| it.downcast_ref()) =>
        {
            of_tls(tls)
        }
        Error::Io(error) => Unreached::Connection(error.kind().to_string()),
        Error::HostNotFound => Unreached::Connection("no such host".into()),
        Error::Http(_) | Error::BadUri(_) => Unreached::LeftOut("no valid URL"),
        _ => Unreached::Connection("the answer is not valid HTTP".into()),
    }
}

fn of_tls(error: &rustls::Error) -> Unreached {
    use rustls::{CertificateError, Error};
    let fault = match error {
        Error::InvalidCertificate(CertificateError::Other(other))
            if matches!(other.0.downcast_ref(), Some(webpki::Error::CaUsedAsEndEntity)) =>
        {
            TlsFault::CertificateOfCa
        }
        Error::InvalidCertificate(_) => TlsFault::Certificate,
        _ => TlsFault::Protocol,
    };
    Unreached::Tls(fault, error.to_string())
}
