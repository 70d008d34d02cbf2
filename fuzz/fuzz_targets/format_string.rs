//! The first line is a format string, and the rest is read with it.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (format, log) = text.split_once('\n').unwrap_or((text, ""));
    slugwatch::fuzzing::lines(log.as_bytes(), Some(format));
});
