//! A `slugwatch watch` that is running.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::Value;

use crate::support::Folder;

/// Only a test that fails waits so long.
const PATIENCE: Duration = Duration::from_secs(180);

pub struct Running {
    child: Child,
    out: Receiver<String>,
    err: Receiver<String>,
}

fn lines(stream: impl std::io::Read + Send + 'static) -> Receiver<String> {
    let (sender, lines) = channel();
    std::thread::spawn(move || {
        BufReader::new(stream).lines().try_for_each(|it| sender.send(it.unwrap()))
    });
    lines
}

impl Running {
    pub fn spawn(folder: &Folder, args: &str) -> Running {
        let args = Vec::from_iter(["watch", "--format", "json"].into_iter().chain(args.split(' ')));
        let mut child = folder.command(&args).spawn().unwrap();
        let (out, err) = (lines(child.stdout.take().unwrap()), lines(child.stderr.take().unwrap()));
        Running { child, out, err }
    }

    /// Returns once it has read the history.
    pub fn start(folder: &Folder, args: &str) -> Running {
        let running = Running::spawn(folder, args);
        running.complains("watching");
        running
    }

    #[track_caller]
    pub fn complains(&self, part: &str) -> String {
        let mut lines = std::iter::from_fn(|| self.err.recv_timeout(PATIENCE).ok());
        lines.find(|line| line.contains(part)).expect(part)
    }

    #[track_caller]
    pub fn alert(&self) -> Value {
        let line = self.out.recv_timeout(PATIENCE);
        serde_json::from_str(
            &line.unwrap_or_else(|_| panic!("{:?}", Vec::from_iter(self.err.try_iter()))),
        )
        .unwrap()
    }

    /// Sends SIGTERM. Returns the alerts that have not been taken.
    #[track_caller]
    pub fn stop(mut self) -> Vec<String> {
        Command::new("sh").args(["-c", &format!("kill {}", self.child.id())]).status().unwrap();
        assert_eq!(
            self.child.wait().unwrap().code(),
            Some(0),
            "{:?}",
            Vec::from_iter(self.err.iter())
        );
        self.out.iter().collect()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
