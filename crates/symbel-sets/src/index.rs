//! The names, keys and order of a set's symbols, worked out when first asked for.
//!
//! Ids, lookups by id and iteration in link order never come here. Building the index is also when
//! the linker's work is checked against the records.

use crate::gather::{self, Record};
use crate::{Error, Info, Key, Set, Symbol};

/// Everything about a list of symbols that follows from their [`Info`]s.
pub struct Index {
    set: &'static str,
    /// By position.
    pub(crate) infos: Vec<Info>,
    /// Positions, in name order.
    pub(crate) order: Vec<u32>,
    /// The inverse of `order`.
    pub(crate) ranks: Vec<u32>,
    /// Sorted by key, then in name order. One for each name and former name.
    keys: Vec<KeyEntry>,
}

struct KeyEntry {
    key: Key,
    name: &'static str,
    position: u32,
}

impl Index {
    #[inline]
    pub(crate) fn of<S: Set>() -> &'static Self {
        S::index_cell().get_or_init(|| {
            let position = |address| {
                let position = gather::position_around::<S>(address)?;
                let start = std::ptr::from_ref(gather::get::<S>(position)?).addr();
                (start == address).then_some(position)
            };
            let records: Vec<_> = gather::records::<S>().collect();
            match read_records(&records, size_of::<Symbol<S>>(), S::count(), &position) {
                Ok(infos) => Self::new(S::NAME, infos),
                Err(fault) => panic!("set `{}` is linked wrongly: {fault}", S::NAME),
            }
        })
    }

    pub(crate) fn new(set: &'static str, infos: Vec<Info>) -> Self {
        let mut order: Vec<u32> = (0..infos.len() as u32).collect();
        order.sort_by_key(|&position| infos[position as usize].order());
        let mut ranks = vec![0; infos.len()];
        let mut keys = Vec::new();
        for (rank, &position) in (0..).zip(&order) {
            ranks[position as usize] = rank;
            let names = infos[position as usize].names();
            keys.extend(names.map(|name| KeyEntry { key: Key::of(name), name, position }));
        }
        keys.sort_by_key(|entry| entry.key);
        keys.dedup_by_key(|entry| (entry.key, entry.position));
        Self { set, infos, order, ranks, keys }
    }

    pub(crate) fn find_name(&self, name: &str) -> Result<u32, Error> {
        match self.find(Key::of(name))? {
            Some(entry) if entry.name == name => Ok(entry.position),
            _ => Err(Error::UnknownName { set: self.set, name: name.to_owned() }),
        }
    }

    pub(crate) fn find_key(&self, key: Key) -> Result<u32, Error> {
        let entry = self.find(key)?.ok_or(Error::UnknownKey { set: self.set, key })?;
        Ok(entry.position)
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        match self.keys.array_windows().find(|[a, b]| a.key == b.key) {
            Some([a, b]) => Err(self.collision(a, b)),
            None => Ok(()),
        }
    }

    fn find(&self, key: Key) -> Result<Option<&KeyEntry>, Error> {
        match &self.keys[self.keys.partition_point(|entry| entry.key < key)..] {
            [a, b, ..] if b.key == key => Err(self.collision(a, b)),
            rest => Ok(rest.first().filter(|entry| entry.key == key)),
        }
    }

    fn collision(&self, a: &KeyEntry, b: &KeyEntry) -> Error {
        let symbols = [a, b].map(|entry| (entry.name, self.infos[entry.position as usize].place));
        Error::Collision { set: self.set, symbols }
    }
}

/// The infos by position, if the records and the `count` values match one to one.
fn read_records(
    records: &[&Record],
    stride: usize,
    count: usize,
    position: &dyn Fn(usize) -> Option<u32>,
) -> Result<Vec<Info>, String> {
    let mut claims = records.iter().filter(|r| r.is_claim()).map(|r| Info::read(r).place);
    if let (Some(a), Some(b)) = (claims.next(), claims.next()) {
        return Err(format!("the sets at {a} and {b} have the same section name"));
    }
    let symbols = || records.iter().filter(|record| !record.is_claim());
    if let Some(record) = symbols().find(|record| record.stride as usize != stride) {
        let (info, size) = (Info::read(record), record.stride);
        return Err(format!("`{info}` at {} takes {size} bytes, not {stride}", info.place));
    }
    let mut infos = vec![None; count];
    for record in symbols() {
        let info = Info::read(record);
        let position = position(record.address().addr())
            .ok_or_else(|| format!("`{info}` at {} is out of step with the array", info.place))?;
        infos[position as usize] = Some(info);
    }
    let infos: Option<Vec<Info>> = infos.into_iter().collect();
    infos.ok_or_else(|| "its array has padding; turn off incremental linking".to_owned())
}
