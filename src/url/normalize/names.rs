//! A set of short names, asked once or more for every log line.

/// Names that match in any ASCII case, each with a value. A final `*` matches any ending.
#[derive(Debug, Clone)]
pub struct Names<T = ()> {
    /// Indexed by the low five bits of the first byte, which letter case does not change.
    buckets: [Vec<Name<T>>; 32],
    /// For each bucket, a bit for the same bits of each second byte. Most names stop here.
    seconds: [u32; 32],
}

#[derive(Debug, Clone)]
struct Name<T> {
    text: Box<[u8]>,
    is_prefix: bool,
    value: T,
}

impl Names {
    pub fn new(names: &[String]) -> Names {
        Names::with_values([(names, ())])
    }

    #[inline]
    pub fn contains(&self, name: &[u8]) -> bool {
        self.get(name).is_some()
    }
}

impl<T: Copy> Names<T> {
    /// A name that is in several lists has the value of the first.
    pub fn with_values<'a>(lists: impl IntoIterator<Item = (&'a [String], T)>) -> Names<T> {
        let mut set = Names { buckets: Default::default(), seconds: [0; 32] };
        for (names, value) in lists {
            for name in names {
                let stem = name.strip_suffix('*');
                let text = stem.unwrap_or(name).as_bytes();
                let first = text.first().map(|first| usize::from(first & 31));
                for bucket in first.map_or(0..32, |first| first..first + 1) {
                    set.buckets[bucket].push(Name {
                        text: text.into(),
                        is_prefix: stem.is_some(),
                        value,
                    });
                    set.seconds[bucket] |=
                        text.get(1).map_or(u32::MAX, |second| 1 << (second & 31));
                }
            }
        }
        set
    }

    /// False if `text` cannot start with one of the names.
    #[inline(always)]
    pub fn may_start(&self, text: &[u8]) -> bool {
        let second = text.get(1).map_or(0, |second| second & 31);
        text.first().is_some_and(|first| self.seconds[usize::from(first & 31)] >> second & 1 != 0)
    }

    #[inline]
    pub fn get(&self, name: &[u8]) -> Option<T> {
        self.may_start(name).then_some(())?;
        let found = self.buckets[usize::from(name[0] & 31)].iter().find(|known| {
            let length = known.text.len();
            (name.len() == length || known.is_prefix && name.len() > length)
                && name[..length].eq_ignore_ascii_case(&known.text)
        });
        found.map(|known| known.value)
    }
}

/// File extensions, compared as whole words because this is asked of every request.
#[derive(Debug, Clone)]
pub struct Extensions {
    /// Open addressing, mostly empty. 0 is an empty slot.
    slots: Vec<u64>,
    /// Those that do not fit in a word with their dot.
    long: Vec<String>,
}

/// A byte's high bit is set where `word` has `byte`.
#[inline(always)]
pub(super) fn bytes_equal(word: u64, byte: u8) -> u64 {
    const LOW: u64 = 0x7F7F_7F7F_7F7F_7F7F;
    let other = word ^ u64::from_ne_bytes([byte; 8]);
    !((other & LOW).wrapping_add(LOW) | other | LOW)
}

impl Extensions {
    pub fn new(extensions: &[String]) -> Extensions {
        let dotted =
            extensions.iter().map(|extension| format!(".{}", extension.trim_start_matches('.')));
        let (short, long): (Vec<String>, _) =
            dotted.partition(|text| text.len() <= 8 && !text[1..].contains('.'));
        let mut set = Extensions { slots: vec![0; (16 * short.len()).next_power_of_two()], long };
        for word in short.iter().filter_map(|text| Extensions::word(text.as_bytes())) {
            let at = set.place(word);
            set.slots[at] = word;
        }
        set
    }

    /// The bytes from a dot among the last eight on, in lower case.
    #[inline(always)]
    fn word(path: &[u8]) -> Option<u64> {
        let fold = || path.iter().fold(0, |word, &byte| word << 8 | u64::from(byte));
        let last = path.last_chunk().map_or_else(fold, |last| u64::from_be_bytes(*last));
        let dots = bytes_equal(last, b'.');
        (dots != 0).then(|| (last | 0x2020_2020_2020_2020) & (dots ^ (dots - 1)))
    }

    /// The slot that has `word`, or else the empty one where it would go.
    #[inline(always)]
    fn place(&self, word: u64) -> usize {
        let mask = self.slots.len() - 1;
        let mut at = (word.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 40) as usize & mask;
        while (self.slots[at] != word) & (self.slots[at] != 0) {
            at = (at + 1) & mask;
        }
        at
    }

    #[inline(always)]
    pub fn ends(&self, path: &[u8]) -> bool {
        let is_known = |word| self.slots[self.place(word)] != 0;
        let ends_in = |text: &String| {
            path[path.len().saturating_sub(text.len())..].eq_ignore_ascii_case(text.as_bytes())
        };
        Extensions::word(path).is_some_and(is_known) || self.long.iter().any(ends_in)
    }
}
