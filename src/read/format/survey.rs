//! Looks at the start of a log: its layouts, or why it is not an access log.

use std::cmp::Reverse;
use std::io::Read;

use super::fields::Fields;
use super::json::{Keys, line_inside};
use super::layout::{Context, Layout};
use super::{Format, lines, wrappers};
use crate::read::source::Input;

/// How much of a log's start is looked at. Fixed, so that the chunk size changes nothing.
pub const SURVEY_SIZE: usize = 128 << 10;
/// How many lines tell a layout, and how many must fit for the survey to stop.
const SAMPLE: usize = 200;

#[derive(Debug, Clone, Default)]
pub struct Survey {
    /// What the first chunk is read with.
    pub context: Context,
    /// The name of the commonest layout. `None` if no line fits any.
    pub name: Option<&'static str>,
    /// Its times have no offset.
    pub local_times: bool,
    /// Why no line fits, in a sentence.
    pub problem: Option<&'static str>,
    /// Nothing in it is a request, and that is certain.
    pub is_error_log: bool,
}

/// Adds the layout of `line` to `context`, if it has one.
pub fn detect<'a>(
    line: &[u8],
    following: impl Iterator<Item = &'a [u8]>,
    context: &mut Context,
) -> Option<()> {
    // Looking ahead is costly, and most lines that get here are no requests at all.
    let mut layout = Layout::detect(line, &[], true)?;
    if !matches!(layout, Layout::Json) {
        let mut keys = Keys::default();
        let unwrapped = |raw| {
            let line = wrappers::unwrap(raw, &mut Vec::new()).to_vec();
            line_inside(&line, &mut keys).unwrap_or(line)
        };
        let sample = Vec::from_iter(following.map(unwrapped));
        layout = Layout::detect(
            line,
            &sample.iter().map(Vec::as_slice).collect::<Vec<_>>(),
            context.layouts.is_empty(),
        )?;
    }
    layout.read(line, context.day, &mut Keys::default(), &mut Fields::default())?;
    context.add(layout);
    Some(())
}

impl Survey {
    /// It finds nothing in a file that cannot be read.
    pub fn of_input(input: &Input, format: &Format) -> Survey {
        let mut start = Vec::new();
        let _ = input.open().and_then(|it| it.take(SURVEY_SIZE as u64).read_to_end(&mut start));
        Survey::of(&start, format)
    }

    pub fn of(start: &[u8], format: &Format) -> Survey {
        let mut context = format.start.clone();
        let (mut room, mut keys) = (Vec::new(), Keys::default());
        let mut uses: Vec<Use> = Vec::new();
        let (mut errors, mut others, mut fitting) = (0, 0, 0);
        let mut rest = lines(start);
        while let Some(raw) = rest.next().filter(|_| fitting < SAMPLE) {
            let line = wrappers::unwrap(raw, &mut room);
            let inside = line_inside(line, &mut keys);
            let line = inside.as_deref().unwrap_or(line);
            if line.starts_with(b"#") {
                context.follow(line);
            } else if context.is_error_line(line) {
                errors += 1;
            } else if !line.is_empty() {
                let fits = note(line, &context, &mut keys, &mut uses)
                    || context.fixed && note(wrappers::trim(raw), &context, &mut keys, &mut uses)
                    || !context.fixed
                        && detect(
                            line,
                            rest.clone()
                                .chain(lines(start).take(errors + others + fitting))
                                .take(SAMPLE),
                            &mut context,
                        )
                        .is_some()
                        && note(line, &context, &mut keys, &mut uses);
                *if fits { &mut fitting } else { &mut others } += 1;
            }
        }
        uses.sort_by_key(|used| Reverse(used.lines));
        let mut survey = Survey { context: format.start.clone(), ..Survey::default() };
        if !context.fixed {
            // Headers take effect where they stand, when the chunk is read.
            let is_detected =
                |used: &&Use| !matches!(&*used.layout, Layout::W3c(_, line) if !line.is_empty());
            survey.context.layouts =
                uses.iter().filter(is_detected).map(|used| used.layout.clone()).collect();
        }
        match uses.first() {
            Some(used) if matches!(*used.layout, Layout::Ambiguous(_)) => {
                survey.problem = Some(AMBIGUOUS)
            }
            Some(used) => (survey.name, survey.local_times) = (Some(used.name), used.local_times),
            None => survey.is_error_log = errors > others,
        }
        if has_bare_returns(start) {
            (survey.name, survey.problem) = (None, Some(BARE_RETURNS));
        } else if survey.name.is_none() && is_utf16(start) {
            survey.problem = Some(UTF16);
        }
        survey
    }
}

const AMBIGUOUS: &str = "the layout is ambiguous: more than one column could be the status; pass \
                         the server's format with --log-format";
pub const BARE_RETURNS: &str =
    "its lines end in a carriage return (CR) alone; convert it with `tr '\\r' '\\n'`";
const UTF16: &str =
    "it looks like UTF-16 with no byte-order mark; convert it to UTF-8 with `iconv`";

struct Use {
    layout: std::sync::Arc<Layout>,
    name: &'static str,
    local_times: bool,
    lines: usize,
}

/// Counts the line for the layout that reads it, and returns whether one does.
fn note(line: &[u8], context: &Context, keys: &mut Keys, uses: &mut Vec<Use>) -> bool {
    context.layouts.iter().any(|layout| {
        let mut fields = Fields::default();
        let fits = layout.read(line, context.day, keys, &mut fields).is_some();
        match uses.iter_mut().find(|used| std::sync::Arc::ptr_eq(&used.layout, layout)) {
            Some(used) => used.lines += usize::from(fits),
            None if fits => {
                let (name, local_times) = (layout.name(&fields), fields.stamp.local);
                uses.push(Use { layout: layout.clone(), name, local_times, lines: 1 });
            }
            None => {}
        }
        fits
    })
}

fn has_bare_returns(start: &[u8]) -> bool {
    let text = start.trim_ascii_end();
    !text.contains(&b'\n') && text.contains(&b'\r') && !text.contains(&0)
}

fn is_utf16(start: &[u8]) -> bool {
    let is_half_nul = |pair: &[u8]| (pair[0] == 0) != (pair[1] == 0);
    start.len() >= 32 && start[..32].chunks(2).all(is_half_nul)
}
