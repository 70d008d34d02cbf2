//! Runs the commands in the manual, on the files in `testdata/demo`.
//!
//! In a `console` block, the lines after a command must be in its output, in order; `...` stands
//! for lines that are left out. `/var/log/nginx` stands for the demo's logs.

use crate::support::{Folder, repo};

#[test]
#[cfg(unix)]
fn the_manuals_commands_do_what_it_says() {
    let pages = repo("docs")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|ending| ending == "md"));
    let binaries =
        std::path::Path::new(env!("CARGO_BIN_EXE_slugwatch")).parent().unwrap().display();
    let mut commands = 0;
    for page in pages.chain([repo("README.md")]) {
        let (folder, text) = (Folder::new(), std::fs::read_to_string(&page).unwrap());
        folder.shell(&format!(
            "cp -r '{0}/demo' logs && cp '{0}'/site/* . && ln -s '{0}' testdata",
            repo("testdata").display()
        ));
        let blocks =
            text.split("```console").skip(1).map(|block| block.split("\n```").next().unwrap());
        for example in blocks.flat_map(|block| block.split("\n$ ").skip(1)) {
            let (command, expected) = example.split_once('\n').unwrap_or((example, ""));
            let output = folder.shell(&format!(
                "unset COLUMNS; PATH='{binaries}':$PATH; {}",
                command.replace("/var/log/nginx", "logs")
            ));
            let mut lines = output.lines();
            for line in expected.lines().filter(|line| *line != "...") {
                assert!(
                    lines.any(|printed| printed == line),
                    "{}: `{command}` does not print {line:?}:\n{output}",
                    page.display()
                );
            }
            commands += 1;
        }
    }
    assert!(commands > 20, "{commands}");
}

#[test]
fn the_packaged_man_page_and_completions_are_current() {
    for (ending, command) in [
        ("1", "man"),
        ("bash", "completions bash"),
        ("fish", "completions fish"),
        ("zsh", "completions zsh"),
    ] {
        let path = format!("docs/generated/slugwatch.{ending}");
        let is_current = std::fs::read_to_string(repo(&path)).unwrap()
            == Folder::new().run(command).expect(0).out;
        assert!(is_current, "run `cargo run -- {command} > {path}`");
    }
}

#[test]
fn the_help_fits_one_screen_and_names_only_what_there_is() {
    let [short, long] = ["--help", "--help-all"].map(|flag| Folder::new().run(flag).expect(0).out);
    assert!(short.lines().count() <= 24 && short.lines().all(|line| line.len() < 80), "{short}");
    let long = long + &Folder::new().run("redirects --help").expect(0).out;
    for flag in short.split_whitespace().filter(|word| word.starts_with("--")) {
        assert!(long.contains(flag.trim_end_matches(':')), "{flag}");
    }
    assert!(long.contains("--max-memory") && long.contains("each-site"));
}
