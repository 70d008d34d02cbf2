//! Normalizing, and the whole scan. `compare.py` has the comparison with other programs.

use std::hint::black_box;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use slugwatch::Normalizer;

const LINES: u64 = 50_000;
const AGENT: &str =
    "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0";

fn line(at: u64) -> String {
    let (hour, minute, second, page) = (at / 3600, at / 60 % 60, at % 60, at * at % 4999);
    format!(
        "192.0.2.7 - - [01/Sep/2026:{hour:02}:{minute:02}:{second:02} +0000] \"GET /blog/about-{page} HTTP/1.1\" \
         200 4120 \"https://example.com/blog\" \"{AGENT}\"\n"
    )
}

fn normalize(criterion: &mut Criterion) {
    let (normalizer, mut group) = (Normalizer::default(), criterion.benchmark_group("normalize"));
    for (name, url) in [
        ("plain", "/blog/url-design"),
        ("tagged", "/Books/Dune/?utm_source=x&b=2&a=1"),
        ("unicode", "/Gem%C3%BCse/cafe%CC%81"),
    ] {
        group.bench_function(name, |bench| bench.iter(|| normalizer.normalize(black_box(url))));
    }
}

fn scan(criterion: &mut Criterion) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, String::from_iter((0..LINES).map(line))).unwrap();
    let mut group = criterion.benchmark_group("scan");
    group.throughput(Throughput::Elements(LINES));
    group.bench_function("to a report", |bench| {
        bench.iter(|| slugwatch::analyze([&file], &Default::default()).unwrap())
    });
}

criterion_group!(stages, normalize, scan);
criterion_main!(stages);
