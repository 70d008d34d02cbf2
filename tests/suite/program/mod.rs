//! Runs the program in a folder.

pub mod running;

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::support::{Folder, without_files};

#[derive(Debug)]
pub struct Ran {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Ran {
    #[track_caller]
    pub fn expect(self, status: i32) -> Ran {
        assert_eq!(self.status, status, "{self:#?}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }

    pub fn json_lines(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

impl Folder {
    /// As cron would start it: no environment and no terminal.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_slugwatch"));
        command.args(args).current_dir(self.path("")).env_clear();
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn pipe(&self, args: &[&str], input: impl AsRef<[u8]>) -> Ran {
        let (mut child, input) = (self.command(args).spawn().unwrap(), input.as_ref());
        let mut stdin = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            // It may rightly exit before it has read everything.
            scope.spawn(move || stdin.write_all(input));
            child.wait_with_output().unwrap()
        });
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran {
            status: output.status.code().unwrap(),
            out: text(output.stdout),
            err: text(output.stderr),
        }
    }

    /// `args` are split at spaces.
    pub fn run(&self, args: &str) -> Ran {
        self.pipe(&args.split(' ').filter(|arg| !arg.is_empty()).collect::<Vec<_>>(), "")
    }

    /// The JSON report without `files`, which describes the run and not the requests.
    #[track_caller]
    pub fn findings(&self, args: &str) -> Value {
        without_files(self.run(&format!("--format json {args}")).expect(0).json())
    }
}
