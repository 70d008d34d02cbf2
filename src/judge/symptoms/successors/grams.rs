//! Texts as runs of a few letters, which still match where words were changed, split or joined.

use hashbrown::HashMap;
use rayon::prelude::*;

const LENGTHS: [usize; 2] = [3, 4];

/// A text's runs, in order, each with a weight. The weights' squares add up to 1.
#[derive(Debug, Clone, Default)]
pub struct Grams(Vec<(u32, f32)>);

/// A run weighs less the more of the texts have it. They are in the slugifier's spelling.
pub fn of_all(texts: &[&str]) -> Vec<Grams> {
    let mut all: Vec<Grams> = texts.par_iter().map(|text| runs(text)).collect();
    let mut texts_with: HashMap<u32, u32> = HashMap::new();
    all.iter()
        .flat_map(|own| &own.0)
        .for_each(|(run, _)| *texts_with.entry(*run).or_default() += 1);
    let count = texts.iter().filter(|text| !text.is_empty()).count() as f32;
    all.par_iter_mut().for_each(|Grams(own)| {
        own.iter_mut()
            .for_each(|(run, weight)| *weight = ((1.0 + count) / texts_with[run] as f32).ln());
        let length = own.iter().map(|(_, weight)| weight * weight).sum::<f32>().sqrt();
        own.iter_mut().for_each(|(_, weight)| *weight /= length);
    });
    all
}

fn runs(text: &str) -> Grams {
    if text.is_empty() {
        return Grams::default();
    }
    let padded = [b"-", text.as_bytes(), b"-"].concat();
    let runs = LENGTHS.into_iter().flat_map(|length| padded.windows(length));
    let mut runs = Vec::from_iter(
        runs.map(|run| (run.iter().fold(0, |word, &byte| word << 8 | u32::from(byte)), 0.0)),
    );
    runs.sort_unstable_by_key(|(run, _)| *run);
    runs.dedup_by_key(|(run, _)| *run);
    runs.shrink_to_fit();
    Grams(runs)
}

impl Grams {
    /// From 0 for nothing in common to 1 for the same text. `None` if either has no text.
    pub fn similarity(&self, other: &Grams) -> Option<f64> {
        let (mut one, mut two, mut sum) = (&self.0[..], &other.0[..], 0.0);
        one.first().zip(two.first())?;
        while let ([(a, x), ..], [(b, y), ..]) = (one, two) {
            sum += if a == b { x * y } else { 0.0 };
            (one, two) = (&one[usize::from(a <= b)..], &two[usize::from(b <= a)..]);
        }
        Some(sum.into())
    }
}

#[test]
fn a_shared_rare_word_outweighs_a_common_one() {
    let all =
        of_all(&["turf-laying", "turfing", "patio-laying", "brick-laying", "tile-laying", ""]);
    let to = |other: usize| all[0].similarity(&all[other]);
    assert!(to(0) > Some(0.999) && to(1) > to(2) && to(5).is_none());
}
