//! Writes a new state from what others hold. That merges them, converts an older format, and
//! leaves damage behind.

use std::path::Path;

use hashbrown::HashMap;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::{Access, Log, ROWS_SINCE, State, locks, logs, meta, prune, told, write};
use crate::error::{About, Result, fail};
use crate::memory::Memory;
use crate::model::DAY;
use crate::replace::{Replacement, make_private};
use crate::store::tally::Tally;
use crate::url::normalize::Rules;

/// The settings that all states have to share, and what it means if they do not.
const SHARED: [(&str, &str); 2] = [
    (meta::MASKING, "they drop different parameters"),
    (meta::READING, "they were read with a different --split-by or --timezone"),
];
/// The oldest formats are read whole beside the tally, which therefore gets no more than this.
const MEMORY_BESIDE_OLD: Memory = Memory(64 << 20);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OnDamage {
    Refuse,
    Drop,
}

/// All that some states hold.
pub struct Gathered {
    tally: Tally,
    pool: ThreadPool,
    on_damage: OnDamage,
    pub logs: Vec<Log>,
    pub told: Vec<(String, u64)>,
    pub keep_days: i64,
    /// Each with its value, and the name of the first state that has it.
    settings: HashMap<&'static str, (String, String)>,
    /// What was dropped.
    pub warnings: Vec<String>,
}

impl Gathered {
    pub fn new(memory: Memory, on_damage: OnDamage) -> Result<Gathered> {
        Ok(Gathered {
            tally: Tally::new(&Rules::default(), memory, 1),
            pool: ThreadPoolBuilder::new().num_threads(1).build().about("cannot start a thread")?,
            on_damage,
            logs: Vec::new(),
            told: Vec::new(),
            keep_days: 0,
            settings: HashMap::new(),
            warnings: Vec::new(),
        })
    }

    pub fn add(&mut self, state: &State) -> Result<()> {
        let name = &state.name;
        for (setting, cause) in SHARED {
            let Some(own) = state.checked(meta::get(&state.db, setting))? else { continue };
            let (first, other) =
                self.settings.entry(setting).or_insert((own.clone(), name.clone()));
            if *first != own {
                return Err(fail(format!("{other} and {name} are incompatible: {cause}")));
            }
        }
        self.keep_days = self.keep_days.max(state.checked(prune::keep_days(&state.db, None))?);
        self.logs.extend(logs_of(state)?);
        self.told.extend(state.told()?);
        let damage = state.load_sound(&mut self.tally, None, &[], &self.pool)?;
        let warning = |lost| format!("{name}: dropped {lost}, which could not be read");
        self.warnings.extend(damage.in_words().map(warning));
        if self.on_damage == OnDamage::Refuse { state.refuse(&damage) } else { Ok(()) }
    }

    /// Replaces the file in one step. With `closes`, its group and others lose their access to it.
    pub fn write(&self, path: &Path, name: &str, closes: bool) -> Result<()> {
        let replacement = Replacement::begin_private(path).about(name)?;
        if closes {
            make_private(replacement.path()).about(name)?;
            // Not all of them are there.
            locks::side_files(path).iter().for_each(|side| _ = make_private(side));
        }
        State::connect(replacement.path(), name.into(), Access::Create)?.transaction(|db| {
            for (setting, (value, _)) in &self.settings {
                meta::set(db, setting, value)?;
            }
            meta::set(db, meta::KEEP_DAYS, &self.keep_days.to_string())?;
            for log in &self.logs {
                logs::put(db, &Log { id: None, ..log.clone() })?;
            }
            self.told.iter().try_for_each(|(id, severity)| told::put(db, id, *severity))?;
            write::requests(db, &self.tally)
        })?;
        replacement.commit().about(name)
    }
}

fn logs_of(state: &State) -> Result<Vec<Log>> {
    let mut logs = state.logs()?;
    // Format 1 did not note which logs had lost their first days.
    if state.version == 1
        && let Some(oldest) = state.checked(prune::oldest(&state.db))?
    {
        let first_day = oldest / DAY * DAY;
        let pruned = logs.iter_mut().filter(|log| log.span.0 < first_day);
        pruned.for_each(|log| log.counted_from = Some(first_day));
    }
    Ok(logs)
}

/// Converts a state to today's format. A new file has none of the secrets that the old one may have.
pub fn migrate(old: State, memory: Memory) -> Result<()> {
    let memory = if old.version < ROWS_SINCE { memory.min(MEMORY_BESIDE_OLD) } else { memory };
    let mut all = Gathered::new(memory, OnDamage::Refuse)?;
    all.add(&old)?;
    // Windows replaces no file that is open.
    let State { db, path, name, .. } = old;
    drop(db);
    all.write(&path, &name, true)
}
