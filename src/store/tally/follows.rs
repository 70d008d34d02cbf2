//! Where a redirect pointed, by what the client asked for next. Only logs with no `Location` need it.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use hashbrown::{HashMap, HashSet};
use rayon::prelude::*;

use super::client::Client;
use super::hosts::OriginId;
use super::row::{FormId, Marks, Row, Stream};
use super::spill::{Lists, Piece};
use super::texts::{TextId, link_text};
use super::writer::Writer;
use super::{PARTITIONS, Tally, each_partition};
use crate::error::Result;
use crate::lists::crawlers::Crawler;

/// A browser follows a redirect within this many seconds.
const FOLLOW_TIME: u32 = 10;
/// And it has no more than this many under way.
const MAX_OPEN: usize = 32;
/// The filter has this many bits for each redirect, within limits.
const BITS_A_REDIRECT: usize = 64;
const MAX_WORDS: usize = 1 << 21;

/// A request that a browser may have made.
fn is_step(row: &Row) -> bool {
    row.marks.has(Marks::HIT)
        && !row.marks.has(Marks::CLOSED)
        && row.crawler == Crawler::NONE
        && row.client != Client::NONE
}

fn is_open(row: &Row) -> bool {
    row.answer().is_redirect() && row.location() == TextId::NONE
}

/// Says which requests may come soon after a redirect to the same client. It is never wrong about
/// those that do.
struct AfterRedirect(Vec<AtomicU64>);

impl AfterRedirect {
    #[inline(always)]
    fn bit(&self, client: Client, time: u32) -> (&AtomicU64, u64) {
        let hash =
            (u64::from(client.0) << 32 | u64::from(time / 16)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        (&self.0[(hash >> 40) as usize & (self.0.len() - 1)], 1 << (hash >> 34 & 63))
    }

    fn add(&self, redirect: &Row) {
        for time in [redirect.time, redirect.time.saturating_add(FOLLOW_TIME)] {
            let (word, bit) = self.bit(redirect.client, time);
            word.fetch_or(bit, Relaxed);
        }
    }

    #[inline(always)]
    fn has(&self, row: &Row) -> bool {
        let (word, bit) = self.bit(row.client, row.time);
        word.load(Relaxed) & bit != 0
    }
}

impl Tally {
    /// Adds a row with the mark `NEXT` for each redirect that was seen to be followed.
    pub fn follow_redirects(&mut self) -> Result<()> {
        let Some(steps) = self.steps()? else { return Ok(()) };
        let follow = |pieces: Vec<Piece<Row>>| {
            let mut rows = Vec::new();
            for piece in &pieces {
                rows.extend_from_slice(&self.spill.read(piece)?);
            }
            let followed = self.followed(rows)?;
            let forms = followed.iter().flat_map(|row| [row.form, FormId(row.reply)]);
            Ok((HashSet::<FormId>::from_iter(forms), self.spill.put(&followed)?))
        };
        let (forms, followed): (Vec<_>, Vec<_>) =
            steps.into_par_iter().map(follow).collect::<Result<_>>()?;
        let mut writer = Writer::new(self);
        let targets = self.targets(&forms.into_iter().flatten().collect(), &mut writer)?;
        for piece in &followed {
            for row in self.spill.read(piece)?.iter() {
                let [(from, _), (to, texts)] = [row.form, FormId(row.reply)].map(|it| targets[&it]);
                let referrer = texts[usize::from(from != to)];
                writer.push(from, Row { referrer, reply: 0, marks: Marks::NEXT, ..*row }, 0)?;
            }
        }
        let share = writer.finish()?;
        self.add(share);
        Ok(())
    }

    /// The redirects and the requests soon after them, in lists that each have all of a client's.
    fn steps(&self) -> Result<Option<Vec<Vec<Piece<Row>>>>> {
        let answers = self.totals.answers.iter();
        let redirects =
            answers.filter(|((_, status, _), _)| (300..400).contains(status) && *status != 304);
        let words = redirects.map(|(_, hits)| *hits as usize).sum::<usize>() * BITS_A_REDIRECT / 64;
        let after_redirect = AfterRedirect(
            (0..words.next_power_of_two().min(MAX_WORDS)).map(|_| 0.into()).collect(),
        );
        let kinds = each_partition(|kinds: &mut [bool; 2], partition| {
            self.rows(partition, &[Stream::Others], |row| {
                if is_step(row) && is_open(row) {
                    after_redirect.add(row);
                    kinds[usize::from(row.form.is_file())] = true;
                }
            })
        })?;
        let live = [Stream::Pages, Stream::Files].into_iter().enumerate();
        let live = live.filter(|(at, _)| kinds.iter().any(|kinds| kinds[*at])).map(|it| it.1);
        let mut streams = Vec::from_iter(live);
        if streams.is_empty() {
            return Ok(None);
        }
        streams.extend([Stream::Failures, Stream::Others]);
        let shares = each_partition(|lists: &mut Option<Lists<Row>>, partition| {
            let lists = lists.get_or_insert_with(|| Lists::new(PARTITIONS, self.piece_size()));
            self.try_rows(partition, &streams, |row| {
                match after_redirect.has(row) && is_step(row) {
                    true => {
                        lists.push((row.client.0 >> 24) as usize % PARTITIONS, row, &self.spill)
                    }
                    false => Ok(()),
                }
            })
        })?;
        let mut all = Vec::from_iter((0..PARTITIONS).map(|_| Vec::new()));
        for lists in shares.into_iter().flatten() {
            all.iter_mut().zip(lists.finish(&self.spill)?).for_each(|(own, more)| own.extend(more));
        }
        Ok(Some(all))
    }

    /// The redirects that were followed, each with the form that came next as its `reply`.
    fn followed(&self, mut rows: Vec<Row>) -> Result<Vec<Row>> {
        // Each day stands alone, so that it can be summed up before the next is read.
        let trail = |row: &Row| (row.client, row.form.is_file(), row.day());
        let second = |row: &Row| (trail(row), row.time);
        let place = |row: &Row| (second(row), row.line, !row.answer().is_redirect());
        rows.sort_unstable_by_key(place);
        // Of two servers' requests that nothing orders, neither is known to come next.
        let alone = rows.chunk_by(|a, b| place(a) == place(b)).filter(|tied| tied.len() == 1);
        let mut rows = Vec::from_iter(alone.flatten().copied());
        rows.chunk_by_mut(|a, b| second(a) == second(b)).for_each(put_in_order);
        let mut followed = Vec::new();
        for trail in rows.chunk_by(|a, b| trail(a) == trail(b)).filter(|it| it.len() > 1) {
            self.follow(trail, &mut followed)?;
        }
        Ok(followed)
    }

    /// `trail` is one client's requests, in order.
    fn follow(&self, trail: &[Row], followed: &mut Vec<Row>) -> Result<()> {
        // A browser keeps its referrer through a redirect.
        let is_same_visit = |a: &Row, b: &Row| -> Result<bool> {
            Ok(a.referrer == b.referrer || self.text(a.referrer)? == self.text(b.referrer)?)
        };
        let mut open: Vec<&Row> = Vec::new();
        for step in trail {
            open.retain(|redirect| step.time - redirect.time <= FOLLOW_TIME);
            for at in 0..open.len() {
                if is_same_visit(open[at], step)? {
                    followed.push(Row { time: step.time, reply: step.form.0, ..*open.remove(at) });
                    break;
                }
            }
            open.extend((is_open(step) && open.len() < MAX_OPEN).then_some(step));
        }
        Ok(())
    }

    /// Each form's origin, and its URL as a link from that origin and from another.
    fn targets(
        &self,
        forms: &HashSet<FormId>,
        writer: &mut Writer,
    ) -> Result<HashMap<FormId, (OriginId, [TextId; 2])>> {
        let partitions = HashSet::<usize>::from_iter(forms.iter().map(|form| form.partition()));
        let shares = each_partition(|own: &mut Vec<_>, partition| {
            if partitions.contains(&partition) {
                let names = self.names(partition, |head| forms.contains(&head.id))?;
                own.extend(names.iter().map(|name| (*name.head, name.url().to_owned())));
            }
            Ok(())
        })?;
        let (mut targets, mut room) = (HashMap::new(), Vec::new());
        for (head, url) in shares.into_iter().flatten() {
            let url = link_text(url.as_bytes(), &self.rules, &mut room);
            let (origin, near) = (self.origin(head.origin), writer.text(&url)?);
            let scheme = if origin.https == Some(false) { "http" } else { "https" };
            let far = match &*origin.host {
                "" => near,
                host => writer.text(&format!("{scheme}://{host}{url}"))?,
            };
            targets.insert(head.id, (head.origin, [near, far]));
        }
        Ok(targets)
    }
}

/// Orders the requests of one second, which come by their line numbers.
fn put_in_order(rows: &mut [Row]) {
    // Those wrap round, so the first is the one after the widest gap.
    let gap =
        |at: &usize| rows[*at].line.wrapping_sub(rows[(at + rows.len() - 1) % rows.len()].line);
    let first = (0..rows.len()).rev().max_by_key(gap).unwrap_or(0);
    rows.rotate_left(first);
    // A sole answer that is no redirect ends the others, even if another file has it.
    if rows.iter().filter(|row| !row.answer().is_redirect()).count() == 1 {
        rows.sort_by_key(|row| !row.answer().is_redirect());
    }
}
