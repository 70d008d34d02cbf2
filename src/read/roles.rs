//! What a field of a log line can mean, and the names that servers give it.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Time,
    /// `GET /a?b HTTP/1.1`.
    Request,
    Method,
    /// The path and the query, as sent.
    Target,
    /// A path as sent, or decoded: the name does not say.
    LoosePath,
    /// A decoded path.
    Path,
    /// A decoded path with the raw query joined on.
    PathAndQuery,
    Query,
    Status,
    Substatus,
    Bytes,
    Host,
    Site,
    Scheme,
    Port,
    Client,
    /// The client, as a proxy has passed it on in a header.
    Forwarded,
    Referrer,
    Agent,
    Location,
    /// What wrote the entry, where a log has others beside the requests of clients.
    Source,
    /// The date alone.
    Date,
    /// All that comes before the time in the Common Log Format.
    Prefix,
    Unused,
}

pub const ROLES: usize = Role::Unused as usize + 1;

/// nginx variables and JSON keys. Where a log has several for one role, the earliest here wins.
const NAMES: &[(Role, &str)] = &[
    (
        Role::Time,
        "proxy.timestamp time_iso8601 time_local edgestarttimestamp @timestamp timestamp time ts \
         msec startutc startlocal datetime date_time start_time time_iso iso8601 local_time \
         log_time request_date date @t reqtimesec timestamp(ms) timegenerated started_at \
         request_time_epoch requestdatetime",
    ),
    (Role::Request, "request request_line http_request req"),
    (
        Role::Method,
        "proxy.method request_method method requestmethod clientrequestmethod http_method verb \
         http.request.method httprequest.requestmethod request_verb cs_method reqmethod \
         clientrequesthttpmethodname",
    ),
    (
        Role::Target,
        "proxy.path originalrequesturiwithargs request_uri requesturi clientrequesturi requestpath \
         request.uri url.original request_url request.url req.originalurl req.url \
         httprequest.requesturl original_uri original_url full_url http.target url.full \
         x_envoy_origin_path x_envoy_original_path :path",
    ),
    (
        Role::LoosePath,
        "url http.url path request_path uri_path uri clientrequestpath request.path url.path \
         req.path http.path document_uri cs_uri_stem reqpath",
    ),
    (
        Role::Query,
        "args query_string query querystring uri_query url.query request_query cs_uri_query \
         querystr clientrequestquery",
    ),
    (
        Role::Status,
        "proxy.statuscode status downstreamstatus edgeresponsestatus status_code statuscode \
         response_code response_status http_status http_status_code response.status \
         response.status_code res.statuscode http.response.status_code http.status_code \
         http.status httprequest.status httpstatuscode elb_status_code sc_status response code",
    ),
    (
        Role::Bytes,
        "proxy.responsebytesize body_bytes_sent downstreamcontentsize edgeresponsebodybytes \
         body_bytes size bytes bytes_sent edgeresponsebytes response_size length \
         http.response.body.bytes http.response.body.size httprequest.responsesize responsebytes \
         sc_bytes sentbytes response_body_size response_length network.bytes_written",
    ),
    (
        Role::Host,
        "proxy.host originalhost http_host requesthost clientrequesthost request.host request_host \
         x_host_header host_header vhost virtual_host host url.domain domain authority :authority req.headers.host \
         server_name servername reqhost cs_host domain_name server.address clientrequesthttphost",
    ),
    (
        Role::Scheme,
        "proxy.scheme http_x_forwarded_proto scheme requestscheme clientrequestscheme \
         request_scheme url.scheme cs_protocol request_protocol",
    ),
    (Role::Source, "clientrequestsource logger"),
    (Role::Port, "server_port reqport s_port"),
    (
        Role::Client,
        "proxy.clientip request.client_ip clienthost clientip client_ip remote_addr remoteaddr \
         remote_ip remoteip request.remote_ip request.remote_addr client.ip source.ip \
         httprequest.remoteip ip addr client remote c_ip cliip remote_address client.address \
         network.client.ip downstream_remote_address source_ip proxy_protocol_addr \
         realip_remote_addr request_ip",
    ),
    (
        Role::Forwarded,
        "http_cf_connecting_ip http_true_client_ip http_fastly_client_ip http_fly_client_ip \
         http_do_connecting_ip http_incap_client_ip http_x_azure_clientip http_x_client_ip \
         http_cloudfront_viewer_address http_x_real_ip http_x_forwarded_for \
         proxy_add_x_forwarded_for x_forwarded_for xff fwd",
    ),
    (
        Role::Referrer,
        "proxy.referer http_referer http_referrer referer referrer request_referer \
         clientrequestreferer request.headers.referer req.headers.referer http.request.referrer \
         httprequest.referer cs(referer) cs_referer cs_referrer",
    ),
    (
        Role::Agent,
        "proxy.useragent http_user_agent user_agent useragent agent ua request_user_agent \
         clientrequestuseragent request.headers.user_agent req.headers.user_agent \
         user_agent.original httprequest.useragent cs(user_agent) cs_user_agent",
    ),
    (
        Role::Location,
        "sent_http_location upstream_http_location resp_headers.location downstream_location \
         redirect_location location response.headers.location res.headers.location redirect_url",
    ),
];

/// The columns and keys in which consoles and log shippers put a whole line, the surest first.
pub const LINE_NAMES: &str = "@message textPayload _raw event.original SyslogMessage LogMessage \
    LogEntry RawData ResultDescription message log line msg";

/// Objects that log shippers and platforms put around a server's own keys.
const ENVELOPES: &str = "@fields fields nginx access jsonpayload properties _source attributes \
    data log message msg event record payload json context extra meta";
/// Added to the rank of a name that matched only loosely, so that an exact one wins.
const LOOSE: u8 = 100;

/// The role of a named field, and its rank among the names for that role: the lowest wins.
pub fn by_name(name: &[u8]) -> (Role, u8) {
    fn letters(name: &[u8]) -> impl Iterator<Item = u8> {
        name.iter().filter(|byte| !b"-_".contains(byte)).map(u8::to_ascii_lowercase)
    }
    if name.is_empty() {
        return (Role::Unused, 0);
    }
    let fold = |byte: &u8| if *byte == b'-' { b'_' } else { byte.to_ascii_lowercase() };
    match find(NAMES, |known| known.len() == name.len() && known.bytes().eq(name.iter().map(fold)))
    {
        // `CsUriStem` is `cs_uri_stem`.
        (Role::Unused, _) => match find(NAMES, |known| letters(known.as_bytes()).eq(letters(name)))
        {
            (Role::Unused, _) => (Role::Unused, 0),
            (role, rank) => (role, rank + LOOSE),
        },
        found => found,
    }
}

/// The same for a JSON key, with the keys of the objects around it, each followed by a dot.
pub fn by_path(path: &[u8]) -> (Role, u8) {
    let whole = String::from_utf8_lossy(path).to_ascii_lowercase();
    let mut path = &whole[..];
    while let Some((outer, inner)) = path.split_once('.')
        && ENVELOPES.split_ascii_whitespace().any(|known| known == outer)
    {
        path = inner;
    }
    let exact = by_name(path.as_bytes());
    let (outer, name) =
        path.strip_prefix("http.").unwrap_or(path).rsplit_once('.').unwrap_or(("", path));
    let (name, roles): (String, &[Role]) = match outer {
        "" if path.starts_with("http.") => (path["http.".len()..].into(), OF_EXCHANGE),
        "request" | "req" | "httprequest" | "http_request" => (name.into(), OF_REQUEST),
        "response" | "res" | "httpresponse" | "http_response" => {
            (name.into(), &[Role::Status, Role::Bytes])
        }
        "headers" | "request.headers" | "req.headers" | "request_headers" | "request.header" => {
            (format!("http_{name}"), &[Role::Host, Role::Referrer, Role::Agent, Role::Forwarded])
        }
        _ => return exact,
    };
    match by_name(name.as_bytes()) {
        (role, rank) if exact.0 == Role::Unused && roles.contains(&role) => {
            (role, rank % LOOSE + 2 * LOOSE)
        }
        _ => exact,
    }
}

const OF_EXCHANGE: &[Role] = &[
    Role::Method,
    Role::Target,
    Role::LoosePath,
    Role::Query,
    Role::Host,
    Role::Scheme,
    Role::Client,
    Role::Forwarded,
    Role::Referrer,
    Role::Agent,
    Role::Time,
    Role::Status,
    Role::Bytes,
];
/// A request has no status, and its size is not the answer's.
const OF_REQUEST: &[Role] = OF_EXCHANGE.split_at(OF_EXCHANGE.len() - 2).0;

pub fn find(table: &[(Role, &str)], matches: impl Fn(&str) -> bool) -> (Role, u8) {
    let found = table
        .iter()
        .find_map(|(role, names)| Some((*role, names.split(' ').position(&matches)? as u8)));
    found.unwrap_or((Role::Unused, 0))
}

/// Keeps the best-ranked field of each role, and makes the others unused.
pub fn best(ranked: &[(Role, u8)]) -> Vec<Role> {
    let mut winners: [Option<(u8, usize)>; ROLES] = [None; ROLES];
    for (at, &(role, rank)) in ranked.iter().enumerate() {
        let winner = &mut winners[role as usize];
        *winner = Some(winner.map_or((rank, at), |best| best.min((rank, at))));
    }
    let keep = |(at, &(role, rank))| {
        if winners[role as usize] == Some((rank, at)) { role } else { Role::Unused }
    };
    ranked.iter().enumerate().map(keep).collect::<Vec<Role>>()
}
