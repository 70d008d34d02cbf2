//! Pairs old and new pages jointly: a new page has one predecessor, so a page that fits another
//! better is less likely to be this one's.

/// Enough for the messages to converge on graphs as sparse as these.
const ROUNDS: usize = 25;

/// One possible pair. A dead page has no successor at all with weight 1.
#[derive(Debug, Clone, Copy)]
pub struct Edge {
    pub old: usize,
    pub new: usize,
    pub weight: f64,
}

/// The probability of each edge over all one-to-one pairings, by belief propagation.
/// `edges` are in order of `old`, and `new` is below `new_pages`.
pub fn probabilities(edges: &[Edge], new_pages: usize) -> Vec<f64> {
    // How free each edge's new page is of the other dead pages that claim it.
    let mut free = vec![1.0; edges.len()];
    let mut claims = vec![0.0; edges.len()];
    let weigh = |free: &[f64], out: &mut [f64], include_own: bool| {
        let mut at = 0;
        for own in edges.chunk_by(|a, b| a.old == b.old) {
            let weights = || own.iter().zip(&free[at..]).map(|(edge, free)| edge.weight * free);
            let total: f64 = weights().sum();
            for (index, weight) in weights().enumerate() {
                out[at + index] = match include_own {
                    true => weight / (1.0 + total),
                    false => own[index].weight / (1.0 + (total - weight).max(0.0)),
                };
            }
            at += own.len();
        }
    };
    for _ in 0..ROUNDS {
        weigh(&free, &mut claims, false);
        let mut totals = vec![0.0; new_pages];
        edges.iter().zip(&claims).for_each(|(edge, claim)| totals[edge.new] += claim);
        for ((edge, claim), free) in edges.iter().zip(&claims).zip(&mut free) {
            *free = 1.0 / (1.0 + (totals[edge.new] - claim).max(0.0));
        }
    }
    weigh(&free, &mut claims, true);
    claims
}

#[test]
fn a_page_that_is_spoken_for_leaves_the_other() {
    let edges = [(0, 0, 1e6), (1, 0, 100.0), (1, 1, 20.0)].map(|(old, new, weight)| Edge {
        old,
        new,
        weight,
    });
    let chances = probabilities(&edges, 2);
    assert!(chances[0] > 0.99 && chances[1] < 0.01 && chances[2] > 0.9, "{chances:?}");
}
