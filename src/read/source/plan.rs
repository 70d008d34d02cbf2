//! Decides what to read of each input, so that every line counts exactly once.

use std::cmp::Reverse;
use std::fs::File;
use std::io::{self, Read, Seek};

use hashbrown::{HashMap, HashSet};
use rayon::prelude::*;

use super::marks::{Relation, stable_hash};
use super::{Input, Mark, Position, Trail};

/// A log that an earlier run read.
#[derive(Debug, Clone, Default)]
pub struct Known {
    pub site: String,
    pub position: Position,
    /// The seal of a compressed file that holds nothing more.
    pub seal: Option<u64>,
}

/// What to do with one input.
#[derive(Debug, Clone, Default)]
pub struct Plan {
    /// The index of the known log that this is, or is a copy of.
    pub known: Option<usize>,
    /// Why there is nothing to read. Otherwise read on from the known log's position.
    pub skip: Option<String>,
    /// It ends before the known log did: an old copy, or a log that a crash has cut.
    pub is_shorter: bool,
    /// Damage found while comparing.
    pub error: Option<String>,
    /// Recognises this very compressed file without inflating it.
    pub seal: Option<u64>,
    /// The mark of its first record, by which the scan knows that it has opened the same log.
    pub first: Option<Mark>,
    /// What it is looked up by.
    head: Vec<Mark>,
}

pub fn plan(inputs: &[Input], known: &[Known]) -> Vec<Plan> {
    let index = Index::new(known);
    let mut plans: Vec<Plan> = (inputs.par_iter())
        // An input that cannot be opened is left to the scan, which names the cause.
        .map(|input| input.regular.then(|| index.plan(input).ok()).flatten().unwrap_or_default())
        .collect();
    let mut groups: HashMap<Mark, Vec<usize>> = HashMap::new();
    for (at, plan) in plans.iter().enumerate().filter(|(_, plan)| plan.skip.is_none()) {
        plan.head.first().inspect(|&&first| groups.entry(first).or_default().push(at));
    }
    for group in groups.into_values().filter(|group| group.len() > 1) {
        skip_copies(inputs, &group, &mut plans);
    }
    plans
}

/// A log that was moved to another folder is still the same log. Only IIS's own folders say for
/// certain that two logs are of different sites.
pub fn may_be_one_site(one: &str, other: &str) -> bool {
    one == other || !(one.starts_with("W3SVC") && other.starts_with("W3SVC"))
}

struct Index<'a> {
    known: &'a [Known],
    by_seal: HashMap<u64, usize>,
    by_any_key: HashMap<Mark, Vec<usize>>,
    by_last_key: HashMap<Mark, Vec<usize>>,
}

impl Index<'_> {
    fn new(known: &[Known]) -> Index<'_> {
        let mut index = Index {
            known,
            by_seal: HashMap::new(),
            by_any_key: HashMap::new(),
            by_last_key: HashMap::new(),
        };
        for (at, log) in known.iter().enumerate() {
            index.by_seal.extend(log.seal.map(|seal| (seal, at)));
            let keys = log.position.keys();
            keys.iter().for_each(|&key| index.by_any_key.entry(key).or_default().push(at));
            keys.last().inspect(|&&key| index.by_last_key.entry(key).or_default().push(at));
        }
        index
    }

    fn plan(&self, input: &Input) -> io::Result<Plan> {
        const OLD: &str = "nothing new since the last run";
        let same_site = |at: &usize| may_be_one_site(&self.known[*at].site, &input.site);
        let mut plan = Plan { seal: Some(seal(input)?), ..Plan::default() };
        plan.known = plan.seal.and_then(|seal| self.by_seal.get(&seal).copied()).filter(same_site);
        if plan.known.is_some() {
            return Ok(Plan { skip: Some(OLD.into()), ..plan });
        }
        let stream = input.open()?;
        plan.seal = plan.seal.filter(|_| stream.compressed);
        let (start, _) = trace(stream, Trail::has_whole_head);
        plan.first = start.head.first().copied();
        plan.head = if start.end.offset == 0 { Vec::new() } else { start.keys().to_vec() };
        let shorter = plan.head.iter().filter_map(|key| self.by_last_key.get(key));
        let longer = plan.head.last().and_then(|key| self.by_any_key.get(key));
        let mut candidates: Vec<usize> =
            shorter.chain(longer).flatten().copied().filter(same_site).collect();
        candidates.sort_by_key(|&at| {
            (self.known[at].site != input.site, Reverse(self.known[at].position.end.offset), at)
        });
        candidates.dedup();
        for at in candidates {
            match self.known[at].position.probe(input.open()?) {
                Ok(Relation::Different) => continue,
                Ok(Relation::Extends) => {}
                Ok(Relation::Same) => plan.skip = Some(OLD.into()),
                Ok(Relation::Shorter) => (plan.skip, plan.is_shorter) = (Some(OLD.into()), true),
                Err(error) => (plan.skip, plan.error) = (Some(OLD.into()), Some(error.to_string())),
            }
            plan.known = Some(at);
            break;
        }
        Ok(plan)
    }
}

impl Position {
    /// As if the first `length` bytes of `input` had been read.
    pub fn after(length: u64, input: &Input) -> io::Result<Position> {
        let (position, error) = trace(input.open()?.take(length), |_| false);
        error.map_or(Ok(position), Err)
    }
}

/// A hash of a file's size and both its ends, where compressors put their checksum.
fn seal(input: &Input) -> io::Result<u64> {
    const END: u64 = 4096;
    if let Some(member) = &input.member {
        return Ok(member.seal);
    }
    let mut file = File::open(input.path.as_ref().ok_or(io::ErrorKind::NotFound)?)?;
    let size = file.metadata()?.len();
    let mut ends = Vec::with_capacity(2 * END as usize);
    (&file).take(END).read_to_end(&mut ends)?;
    file.seek(io::SeekFrom::Start(size.saturating_sub(END)))?;
    file.take(END).read_to_end(&mut ends)?;
    Ok(stable_hash(&[&size.to_be_bytes(), &ends]))
}

/// The marks of a stream, up to its end or until there are `enough`.
fn trace(mut stream: impl Read, enough: fn(&Trail) -> bool) -> (Position, Option<io::Error>) {
    let (mut trail, mut buffer) = (Trail::default(), vec![0; 4096]);
    let error = loop {
        match stream.read(&mut buffer) {
            Ok(count) if count > 0 && !enough(&trail) => {
                trail.feed(&buffer[..count]);
                buffer.resize((buffer.len() * 2).min(256 << 10), 0);
            }
            result => break result.err(),
        }
    };
    trail.end_line();
    (trail.position(), error)
}

/// Of inputs that start alike, skips each that is the start of a longer one.
fn skip_copies(inputs: &[Input], group: &[usize], plans: &mut [Plan]) {
    let mut traced: Vec<_> = (group.par_iter())
        .filter_map(|&at| Some((at, trace(inputs[at].open().ok()?, |_| false))))
        .collect();
    traced.sort_by_key(|(at, (whole, error))| (Reverse(whole.end.offset), error.is_some(), *at));
    let mut originals: HashMap<Mark, Vec<(usize, &Position)>> = HashMap::new();
    let mut resumed = HashSet::new();
    for (at, (whole, error)) in &traced {
        let holds_it = |&&(other, position): &&(usize, &Position)| {
            let reaches_its_end = || {
                let relation = inputs[other].open().and_then(|stream| whole.probe(stream));
                position.end == whole.end || matches!(relation, Ok(Relation::Extends))
            };
            may_be_one_site(&inputs[*at].site, &inputs[other].site)
                && whole.agrees_with(position)
                && reaches_its_end()
        };
        let last_key = whole.body.last().or(whole.keys().last());
        let original = last_key.and_then(|key| originals.get(key)?.iter().find(holds_it));
        let plan = &mut plans[*at];
        if let Some(&(other, _)) = original {
            plan.skip = Some(format!("the same log as {}", inputs[other].name));
            plan.error = error.as_ref().map(io::Error::to_string);
            plan.seal = None;
            continue;
        }
        // Two logs that started alike and then parted: only one of them was counted.
        plan.known = plan.known.filter(|&known| resumed.insert(known));
        for &key in whole.keys().iter().chain(&whole.body) {
            originals.entry(key).or_default().push((*at, whole));
        }
    }
}
