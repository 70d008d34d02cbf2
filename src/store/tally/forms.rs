//! What rows refer to: a URL as it was requested, who served it, and its page.

use std::borrow::Cow;
use std::hash::BuildHasher;

use bytemuck::{Pod, Zeroable};

use super::hosts::OriginId;
use super::row::FormId;
use super::spill::Span;
use super::{PARTITIONS, Tally};
use crate::error::Result;
use crate::simd;
use crate::url::mask::without_secrets;
use crate::url::normalize::{KeyRoom, Masking, Rules};

/// What was asked for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Subject {
    /// One form of a page, by GET or HEAD.
    #[default]
    Form,
    /// A path that accepted a POST, PUT, PATCH or DELETE.
    Post,
    /// Anything else, which counts only in the totals. The URL is empty.
    Other,
}

/// A hash of a page's site and key. It holds for one run.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct PageId(u64);

impl PageId {
    pub fn partition(self) -> usize {
        (self.0 >> 32) as usize % PARTITIONS
    }

    /// Hashes are spread evenly, so its value says about where it is. That spares the cache misses
    /// of a binary search.
    pub fn is_in(self, sorted: &[PageId]) -> bool {
        let (before, after) =
            sorted.split_at(((u128::from(self.0) * sorted.len() as u128) >> 64) as usize);
        before.iter().rev().find(|id| **id <= self) == Some(&self)
            || after.iter().find(|id| **id >= self) == Some(&self)
    }
}

/// A form's numbers.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Head {
    pub page: PageId,
    pub id: FormId,
    pub origin: OriginId,
    pub(super) url: Span,
    /// Empty if it was not thought worth keeping.
    pub(super) key: Span,
    pub(super) subject: u64,
}

impl Head {
    pub fn subject(&self) -> Subject {
        [Subject::Form, Subject::Post, Subject::Other][self.subject as usize]
    }
}

/// A form with its texts.
#[derive(Debug, Clone, Copy)]
pub struct Name<'a> {
    pub head: &'a Head,
    text: &'a str,
}

impl<'a> Name<'a> {
    /// As requested, with `*` for the values of dropped parameters.
    pub fn url(&self) -> &'a str {
        self.head.url.of(self.text)
    }

    pub fn key(&self) -> &'a str {
        self.head.key.of(self.text)
    }
}

/// Some forms of one partition.
pub struct Names<'a>(Vec<(Vec<Head>, Cow<'a, str>)>);

impl Names<'_> {
    pub fn iter(&self) -> impl Iterator<Item = Name<'_>> {
        self.0.iter().flat_map(|(heads, text)| heads.iter().map(move |head| Name { head, text }))
    }
}

impl Tally {
    pub fn page_id(&self, subject: Subject, site: &str, key: &str) -> PageId {
        PageId(self.hasher.hash_one((subject as u8, site, key)))
    }

    /// Visits the numbers of a partition's forms.
    pub fn heads(&self, partition: usize, mut visit: impl FnMut(&Head)) -> Result<()> {
        let mut room = Vec::new();
        for records in &self.partitions[partition].forms {
            let all = 0..records.heads.length();
            self.spill.read_part(&records.heads, all, &mut room)?.iter().for_each(&mut visit);
        }
        Ok(())
    }

    pub fn names(&self, partition: usize, is_wanted: impl Fn(&Head) -> bool) -> Result<Names<'_>> {
        let (mut names, mut room, mut key_room) = (Vec::new(), Vec::new(), KeyRoom::default());
        for records in &self.partitions[partition].forms {
            let all = self.spill.read_part(&records.heads, 0..records.heads.length(), &mut room)?;
            let mut heads = Vec::from_iter(all.iter().filter(|head| is_wanted(head)).copied());
            if heads.is_empty() {
                continue;
            }
            let mut text = records.text(&self.spill)?;
            for head in heads.iter_mut().filter(|head| head.key == Span::default()) {
                let key = self.rules.key_in(head.url.of(&text), &mut key_room).to_owned();
                head.key = Span::of_added(text.to_mut(), &key);
            }
            names.push((heads, text));
        }
        Ok(Names(names))
    }
}

#[inline(always)]
pub fn path_in(target: &[u8]) -> &[u8] {
    &target[..simd::find(*b"?;#", target).unwrap_or(target.len())]
}

/// The URL that a requested target counts for: with no fragment, `*` for the values of dropped
/// parameters and for secrets, and for a static file no query unless `assets` are judged.
pub fn spelling<'a>(
    target: &'a [u8],
    assets: bool,
    rules: &Rules,
    room: &'a mut Vec<u8>,
) -> Cow<'a, [u8]> {
    let url = without_dropped(target, assets, rules, room);
    without_secrets(url).map_or(url.into(), Cow::from)
}

fn without_dropped<'a>(
    target: &'a [u8],
    assets: bool,
    rules: &Rules,
    room: &'a mut Vec<u8>,
) -> &'a [u8] {
    let path = path_in(target);
    if path.len() == target.len() || !assets && rules.is_static(path) {
        return path;
    }
    let target = &target[..simd::find([b'#'], target).unwrap_or(target.len())];
    if rules.may_mask(target, path.len()) {
        rules.mask(target, Masking::SpareContent, room);
        room
    } else {
        target
    }
}

#[test]
fn a_page_is_found_however_unevenly_the_ids_lie() {
    let ids = [0, 1, 2, 1 << 62, 1 << 63, u64::MAX - 1, u64::MAX].map(PageId);
    for choice in 0..1 << ids.len() {
        let some =
            Vec::from_iter((0..ids.len()).filter(|at| choice >> at & 1 == 1).map(|at| ids[at]));
        assert_eq!(ids.map(|id| id.is_in(&some)), ids.map(|id| some.contains(&id)));
    }
}
