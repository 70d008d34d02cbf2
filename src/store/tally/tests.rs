use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;

use super::*;
use crate::lists::crawlers::Ranges;
use crate::model::{DAY, HOUR, Request};

/// So little that rows, forms and referrers all go to the temporary file.
const LITTLE: usize = 40_000;

/// Hits, first, last, least size and greatest size.
type Sums = (u64, i64, i64, u32, u32);

#[derive(Debug, Default, PartialEq)]
struct Counts {
    /// By key, form, status and period.
    cells: BTreeMap<(String, String, u16, i64), Sums>,
    /// By form, status and referrer: hits and clients.
    links: BTreeMap<(String, u16, String), (u64, BTreeSet<Client>)>,
}

#[derive(Debug, Clone, Default)]
struct Hit {
    time: i64,
    /// As sent, as the tally spells it, and its key.
    target: (&'static str, &'static str, &'static str),
    status: u16,
    size: u32,
    referrer: String,
    client: String,
    worker: usize,
}

fn any_hit() -> impl Strategy<Value = Hit> {
    let targets = prop::sample::select(vec![
        ("/a", "/a", "/a"),
        ("/A/", "/A/", "/a"),
        ("/a?gclid=1#x", "/a?gclid=*", "/a"),
        ("/a?gclid=2", "/a?gclid=*", "/a"),
        ("/%c3%a9", "/%C3%A9", "/%C3%A9"),
        ("/b?id=1&a=2", "/b?id=1&a=2", "/b?a=2&id=1"),
        ("/c.css?v=1", "/c.css", "/c.css"),
    ]);
    let statuses = prop::sample::select(vec![200, 404, 503]);
    (0..3 * DAY, targets, statuses, 1..99u32, 0..300u16, 0..40u8, 0..3usize).prop_map(
        |(time, target, status, size, page, client, worker)| {
            let (referrer, client) = (format!("http://a.test/{page}"), format!("192.0.2.{client}"));
            Hit { time, target, status, size, referrer, client, worker }
        },
    )
}

fn period(status: u16, time: i64) -> i64 {
    time / if status == 404 { HOUR } else { DAY }
}

fn naive(hits: &[Hit]) -> Counts {
    let mut counts = Counts::default();
    for hit in hits {
        let Hit { time, target: (_, form, key), status, .. } = *hit;
        let size = if status == 200 { hit.size } else { 0 };
        let place = (key.into(), form.into(), status, period(status, time));
        let cell = counts.cells.entry(place).or_insert((0, time, time, size, size));
        *cell =
            (cell.0 + 1, cell.1.min(time), cell.2.max(time), cell.3.min(size), cell.4.max(size));
        let link = counts.links.entry((form.into(), status, hit.referrer.clone())).or_default();
        link.0 += 1;
        link.1.insert(Client::of(hit.client.as_bytes()).address());
    }
    counts
}

fn tally(hits: &[Hit], memory: usize) -> Tally {
    let (filter, ranges) = (Filter::default(), Ranges::default());
    let mut tally = Tally::new(&Rules::default(), Memory(memory), 3);
    let mut counters = [(); 3].map(|()| Counter::new(&tally, &filter, &ranges));
    for (line, hit) in (1..).zip(hits) {
        let request = Request {
            time: hit.time,
            target: hit.target.0.as_bytes(),
            referrer: hit.referrer.as_bytes(),
            client: hit.client.as_bytes(),
            status: hit.status,
            bytes: Some(hit.size.into()),
            ..Request::default()
        };
        counters[hit.worker].count(&request, line, b"").unwrap();
    }
    counters.map(|counter| counter.finish().unwrap()).into_iter().for_each(|it| tally.add(it));
    tally
}

fn each_form(tally: &Tally, mut visit: impl FnMut(&str, &Form)) -> Result<()> {
    (0..PARTITIONS).try_for_each(|partition| {
        let all = tally.pages_with(partition, Subject::Form, Answers::ANY)?;
        tally.pages(partition, Ask { links: Links::All, ..Ask::default() }, &all, |page| {
            page.forms.iter().for_each(|form| visit(page.key, form));
            Ok(())
        })
    })
}

fn tallied(hits: &[Hit], memory: usize) -> Result<Counts> {
    let mut counts = Counts::default();
    each_form(&tally(hits, memory), |key, form| {
        for &Cell { status, first, last, hits, sizes, .. } in &form.cells {
            let place = (key.into(), form.url.into(), status, period(status, first));
            assert!(
                counts.cells.insert(place, (hits, first, last, sizes.least, sizes.most)).is_none()
            );
        }
        for link in &form.links {
            let clients = link.requests.iter().map(|row| row.client.address()).collect();
            let place = (form.url.into(), link.status, link.url.to_string());
            assert!(counts.links.insert(place, (link.hits, clients)).is_none());
        }
    })?;
    Ok(counts)
}

fn monitor(time: i64) -> Hit {
    let (referrer, client) = ("http://a.test/".into(), "192.0.2.1".into());
    let size = 1 + time as u32 % 7;
    Hit { time, target: ("/a", "/a", "/a"), status: 200, size, referrer, client, worker: 0 }
}

#[test]
fn the_hits_of_a_crowd_that_does_not_fit_stay_exact() {
    let crowd = |at: i64| Hit { client: format!("client {at}"), ..monitor(at / 40) };
    let hits = Vec::from_iter((0..200_000).map(crowd));
    let (thinned, exact) = (tally(&hits, 4 << 20), naive(&hits));
    let mut sums = (0, 0);
    each_form(&thinned, |_, form| {
        form.cells.iter().for_each(|cell| sums = (sums.0 + cell.hits, sums.1 + cell.requests.len()))
    })
    .unwrap();
    assert!(thinned.has_thinned() && sums.0 == 200_000 && sums.1 < 25_000, "{sums:?}");
    assert_eq!(tallied(&hits, 4 << 20).unwrap().cells, exact.cells);
}

#[test]
fn forms_beyond_the_room_count_only_in_the_totals() {
    let cased =
        |at: i64| (0..16).map(|bit| if at >> bit & 1 == 1 { 'A' } else { 'a' }).collect::<String>();
    let hit = |at| Hit { target: (format!("/{}", cased(at)).leak(), "", ""), ..monitor(at) };
    let tally = tally(&Vec::from_iter((0..30_000).map(hit)), 4 << 20);
    let of = |name| {
        tally
            .totals
            .answers
            .iter()
            .filter(|it| tally.site(it.0.0) == name)
            .map(|it| it.1)
            .sum::<u64>()
    };
    assert_eq!((of(""), of(Origin::OTHERS)), (20_000, 10_000));
}

#[test]
fn a_chain_is_followed_within_one_second_wherever_its_lines_are() {
    let hop = |url, status, worker| Hit { target: (url, url, url), status, worker, ..monitor(99) };
    // The line numbers wrap round at 256, and many lines lie between two hops.
    for before in [0, 230, 255] {
        let others = |lines| vec![Hit { client: "192.0.2.2".into(), ..monitor(99) }; lines];
        let chain = [hop("/z", 301, 2), hop("/y", 302, 0), hop("/x", 200, 1)];
        let hits = chain.into_iter().flat_map(|hop| [vec![hop], others(40)].concat());
        let mut tally = tally(&Vec::from_iter(others(before).into_iter().chain(hits)), 1 << 30);
        tally.follow_redirects().unwrap();
        let mut found = BTreeSet::new();
        let visit = |_: &str, form: &Form| {
            let next = form.links.iter().filter(|link| link.kind == LinkKind::Next);
            found.extend(next.map(|link| format!("{} {}", form.url, link.url)));
        };
        each_form(&tally, visit).unwrap();
        assert_eq!(Vec::from_iter(found), ["/y /x", "/z /y"]);
    }
}

proptest! {
    #![proptest_config(crate::seeded::cases(30))]

    #[test]
    fn it_agrees_with_a_naive_count_in_any_order_and_any_memory(mut hits in prop::collection::vec(any_hit(), 0..700)) {
        prop_assert_eq!(tallied(&hits, 1 << 30).unwrap(), naive(&hits));
        hits.reverse();
        prop_assert_eq!(tallied(&hits, LITTLE).unwrap(), naive(&hits));
    }
}
