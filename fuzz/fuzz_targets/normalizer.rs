//! The normalizer, and all else that takes a URL from a stranger.
#![no_main]

libfuzzer_sys::fuzz_target!(|url: &[u8]| slugwatch::fuzzing::url(url));
