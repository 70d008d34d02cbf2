//! A web server on 127.0.0.1 that answers as a test says, and remembers what it was sent.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::Instant;

#[derive(Debug, Clone)]
pub struct Received {
    pub method: String,
    pub target: String,
    /// The header lines.
    pub head: String,
    pub body: String,
    pub at: Instant,
}

impl Received {
    pub fn path(&self) -> &str {
        self.target.split('?').next().unwrap()
    }

    /// With its `?`.
    pub fn query(&self) -> &str {
        &self.target[self.path().len()..]
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        let mut headers = self.head.lines().filter_map(|line| line.split_once(": "));
        headers.find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, value)| value)
    }
}

pub struct Mock {
    pub port: u16,
    received: Arc<Mutex<Vec<Received>>>,
}

/// `headers` are whole lines.
pub fn reply(status: u16, headers: &str, body: &str) -> String {
    format!("HTTP/1.1 {status} X\r\nContent-Length: {}\r\n{headers}\r\n{body}", body.len())
}

pub fn redirect(status: u16, to: &str) -> String {
    reply(status, &format!("Location: {to}\r\n"), "")
}

/// `head` is more for its head.
pub fn page(title: &str, head: &str) -> String {
    reply(200, "", &format!("<title>{title}</title>{head}<body>All about {title}"))
}

fn read(stream: &mut impl BufRead) -> Option<Received> {
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        stream.read_line(&mut head).ok().filter(|&length| length > 0)?;
    }
    let mut words = head.split(' ').map(String::from);
    let (method, target) = (words.next()?, words.next()?);
    let mut request = Received { method, target, head, body: String::new(), at: Instant::now() };
    let length = request.header("content-length").map_or(0, |it| it.parse().unwrap());
    stream.take(length).read_to_string(&mut request.body).ok()?;
    Some(request)
}

impl Mock {
    pub fn new(answer: impl Fn(&Received) -> String + Send + Sync + 'static) -> Mock {
        Mock::raw(move |request, stream| stream.write_all(answer(request).as_bytes()))
    }

    /// `answer` writes the bytes itself, for as long as it likes.
    pub fn raw(
        answer: impl Fn(&Received, &mut TcpStream) -> std::io::Result<()> + Send + Sync + 'static,
    ) -> Mock {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mock = Mock { port: listener.local_addr().unwrap().port(), received: Arc::default() };
        let (received, answer) = (mock.received.clone(), Arc::new(answer));
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (received, answer) = (received.clone(), answer.clone());
                std::thread::spawn(move || {
                    let mut stream = BufReader::new(stream);
                    while let Some(request) = read(&mut stream) {
                        received.lock().unwrap().push(request.clone());
                        if answer(&request, stream.get_mut()).is_err() {
                            break;
                        }
                    }
                });
            }
        });
        mock
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }

    pub fn received(&self) -> Vec<Received> {
        self.received.lock().unwrap().clone()
    }

    pub fn targets(&self) -> Vec<String> {
        self.received().into_iter().map(|request| request.target).collect()
    }
}
