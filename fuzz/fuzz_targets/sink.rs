use slugwatch::internals::format::{Format, LineReader, Sink, Survey, lines};
use slugwatch::internals::model::{Request, Skip};
use slugwatch::internals::{mask, report::json::Parsed};

struct Count(usize);

impl Sink for Count {
    fn request(&mut self, request: &Request) -> Result<(), Skip> {
        Parsed::of(request);
        self.0 += 1;
        Ok(())
    }

    fn skipped(&mut self, _: Skip, _: u64, line: &[u8]) {
        mask::sample(&String::from_utf8_lossy(line));
        self.0 += 1;
    }
}

/// Every line has to be counted or skipped.
pub fn read(log: &[u8], format: &Format) {
    let (mut context, mut count) = (Survey::of(log, format).context, Count(0));
    context.clone().follow_all(log);
    LineReader::new(format).read(log, &mut context, &mut count);
    assert_eq!(count.0, lines(log).count());
}
