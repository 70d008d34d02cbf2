//! `init`, `completions` and `man`.

use std::io::Write;
use std::path::Path;

use crate::error::{About, Result, fail};
use crate::replace::private;
use crate::run::config::{Config, TEMPLATE};
use clap::CommandFactory;

use super::args::{Cli, InitArgs};
use super::console::variable;
use super::shell::Shell;
use super::{Failure, Status, console};

const LOG_FOLDERS: [&str; 3] = ["/var/log/nginx", "/var/log/apache2", "/var/log/httpd"];
/// Of the command that `schtasks /TR` takes.
const MAX_TASK: usize = 261;
const FOR_SITES: &str =
    "# Save this as slugwatch-watch@.service, and enable slugwatch-watch@NAME for each site.\n";
const IIS_FOLDER: &str = r"C:\inetpub\logs\LogFiles";

pub fn init(InitArgs { file, systemd }: &InitArgs) -> Result<Status, Failure> {
    let config = std::path::absolute(file).about(file.display())?;
    if !(*systemd && file.exists()) {
        create(file, TEMPLATE)?;
    }
    // A scheduler has a short PATH, and starts elsewhere.
    let program = std::env::current_exe().unwrap_or("slugwatch".into());
    let paths =
        [program, config.clone(), config.with_extension("db"), config.with_extension("html")];
    let paths = paths.map(|path| path.display().to_string());
    let lines = if *systemd {
        unit(&paths, !Config::read(file, None)?.site.is_empty())
    } else if cfg!(windows) {
        let script = config.with_extension("cmd");
        create(&script, &batch_file(&paths))?;
        for_task_scheduler(&script.display().to_string())?
    } else {
        for_cron(&paths)
    };
    console::to_stdout(|out| writeln!(out, "{lines}"))?;
    Ok(Status::Done)
}

fn create(path: &Path, text: &str) -> Result<()> {
    // A config may get a password or a webhook.
    let file = private().write(true).create_new(true).open(path);
    let written = file.and_then(|mut new| new.write_all(text.as_bytes()));
    written.about(format_args!("cannot create {}", path.display()))
}

fn log_folder() -> &'static str {
    LOG_FOLDERS.into_iter().find(|folder| Path::new(folder).is_dir()).unwrap_or(LOG_FOLDERS[0])
}

/// All but the last line are comments, so it can be piped to `crontab`.
fn for_cron(paths: &[String; 4]) -> String {
    let unit = Vec::from_iter(
        unit(paths, false).lines().map(|line| format!("#   {line}").trim_end().to_owned()),
    );
    // cron ends a command at a bare %.
    let [program, config, state, report] =
        paths.each_ref().map(|path| Shell::Posix.word(path).replace('%', "\\%"));
    format!(
        "# Wrote {config}.\n#\n\
         # For alerts within a minute, save this as /etc/systemd/system/slugwatch-watch.service\n\
         # (`slugwatch init --systemd` prints it bare), and enable it:\n{}\n#\n\
         # For the nightly report, add this with `crontab -e`, as a user who can read the logs:\n\
         17 4 * * * {program} --config {config} --state {state} --new-only --stale-after 36h -o {report} {}",
        unit.join("\n"),
        log_folder()
    )
}

/// It runs as the user who asks for it, and so can share a state with their cron job.
fn unit(paths: &[String; 4], has_sites: bool) -> String {
    let word = |text: &String| {
        let escaped = text.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n");
        format!("\"{}\"", escaped.replace('%', "%%").replace('$', "$$"))
    };
    let [program, config, state, _] = paths.each_ref().map(word);
    let user = variable("USER").map(|user| format!("User={user}\n")).unwrap_or_default();
    let (note, logs) = match has_sites {
        true => (FOR_SITES, "--site %i".to_owned()),
        false => ("", format!("--state {state} {}", log_folder())),
    };
    format!(
        "{note}[Unit]\nDescription=Alert when pages of the site break\n\
         Wants=network-online.target\nAfter=network-online.target\n\n\
         [Service]\nExecStart={program} watch --config {config} {logs}\n\
         {user}Restart=on-failure\nRestartSec=30\nNice=10\n\n\
         [Install]\nWantedBy=multi-user.target"
    )
}

/// Task Scheduler mails nothing, so the task writes the report, and tells any webhook of the config.
fn batch_file(paths: &[String; 4]) -> String {
    let [program, config, state, report] = paths.each_ref().map(|path| path.replace('%', "%%"));
    // The first line makes cmd.exe read the second as UTF-8.
    format!(
        "@chcp 65001 > nul\r\n@\"{program}\" --config \"{config}\" --state \"{state}\" --new-only \
         --stale-after 36h -o \"{report}\" {IIS_FOLDER}\r\n"
    )
}

/// `schtasks` turns single quotes into double ones, which makes the line the same for cmd.exe and
/// PowerShell.
fn for_task_scheduler(script: &str) -> Result<String> {
    let command = format!("'{script}'");
    if command.encode_utf16().count() > MAX_TASK {
        return Err(fail(format!(
            "{script}: schtasks takes no more than {MAX_TASK} characters; use a shorter path"
        )));
    }
    Ok(format!(
        "Wrote the config, and {script}. To write the report every night, run this as an administrator:\n\
         schtasks /Create /TN slugwatch /SC DAILY /ST 04:17 /RU SYSTEM /TR \"{command}\""
    ))
}

#[test]
fn the_task_fits_schtasks_in_a_deep_folder() {
    let folder = format!(r"C:\{}\100%", "sites and their logs".repeat(10));
    let paths = ["exe", "toml", "db", "html"].map(|ending| format!(r"{folder}\slugwatch.{ending}"));
    let line = for_task_scheduler(&format!(r"{folder}\slugwatch.cmd")).unwrap();
    assert!(line.split_once("/TR ").unwrap().1.len() <= 262);
    assert_eq!(batch_file(&paths).matches(r"100%%\slugwatch.").count(), 4);
    assert!(for_task_scheduler(&folder.repeat(2)).is_err());
}

pub fn completions(shell: clap_complete::Shell) -> Result<Status, Failure> {
    // Through memory, because the generator panics on a failed write.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "slugwatch", &mut script);
    console::to_stdout(|out| out.write_all(&script))?;
    Ok(Status::Done)
}

/// One page for all commands, each with the options that the report does not have.
pub fn man() -> Result<Status, Failure> {
    let root = Cli::command();
    console::to_stdout(|out| {
        let page = clap_mangen::Man::new(root.clone());
        page.render_title(out)?;
        page.render_name_section(out)?;
        page.render_synopsis_section(out)?;
        page.render_description_section(out)?;
        page.render_options_section(out)?;
        let escape = |text: &str| text.replace('\\', "\\e").replace('-', "\\-");
        writeln!(out, ".SH COMMANDS")?;
        for command in root.get_subcommands() {
            let usage = command.clone().render_usage().to_string().replace("Usage:", "slugwatch");
            writeln!(
                out,
                ".SS \"{}\"\n{}",
                escape(&usage),
                escape(&command.get_about().unwrap_or_default().to_string())
            )?;
            for option in
                command.get_arguments().filter(|option| option.get_help_heading().is_none())
            {
                let name = option
                    .get_long()
                    .map_or(option.get_id().as_str().to_uppercase(), |long| format!("--{long}"));
                let values: Vec<String> = option
                    .get_possible_values()
                    .iter()
                    .map(|value| value.get_name().to_owned())
                    .collect();
                let values = if option.get_action().takes_values() {
                    values.join("|")
                } else {
                    String::new()
                };
                let help = option.get_help().unwrap_or_default().to_string();
                writeln!(out, ".TP\n\\fB{}\\fR {values}\n\\&{}", escape(&name), escape(&help))?;
            }
        }
        writeln!(
            out,
            ".SH USAGE\n.nf\n{}\n.fi",
            escape(&root.get_after_help().unwrap_or_default().to_string())
        )
    })?;
    Ok(Status::Done)
}
