//! Detection, and through it every line parser.
#![no_main]

libfuzzer_sys::fuzz_target!(|log: &[u8]| slugwatch::fuzzing::lines(log, None));
