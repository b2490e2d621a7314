//! `serde` support. A symbol is written as its name in text formats and as its key in binary ones,
//! and collections are written in name order, so no saved byte depends on an id.

use crate::{BitSet, Error, Id, Key, Set, Symbol, Table};
use serde::de::{self, Deserialize, Deserializer, MapAccess, Visitor};
use serde::ser::{self, Serialize, Serializer};
use std::fmt;
use std::marker::PhantomData;

impl<S: Set> Serialize for Symbol<S> {
    fn serialize<W: Serializer>(&self, serializer: W) -> Result<W::Ok, W::Error> {
        let info = self.info();
        let unnamed = Error::Unnamed { set: S::NAME, place: info.place };
        let key = info.key().ok_or(unnamed).map_err(ser::Error::custom)?;
        // Refuse now what could not be loaded later.
        S::from_key(key).map_err(ser::Error::custom)?;
        if serializer.is_human_readable() {
            serializer.serialize_str(info.name)
        } else {
            key.serialize(serializer)
        }
    }
}

impl<'de, S: Set> Deserialize<'de> for &'static Symbol<S> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let found = if deserializer.is_human_readable() {
            S::from_name(&String::deserialize(deserializer)?)
        } else {
            S::from_key(Key::deserialize(deserializer)?)
        };
        found.map_err(de::Error::custom)
    }
}

impl<S: Set> Serialize for Id<S> {
    fn serialize<W: Serializer>(&self, serializer: W) -> Result<W::Ok, W::Error> {
        self.symbol().serialize(serializer)
    }
}

impl<'de, S: Set> Deserialize<'de> for Id<S> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&Symbol<S>>::deserialize(deserializer).map(Symbol::id)
    }
}

impl<S: Set> Serialize for BitSet<S> {
    fn serialize<W: Serializer>(&self, serializer: W) -> Result<W::Ok, W::Error> {
        serializer.collect_seq(self.iter())
    }
}

impl<'de, S: Set> Deserialize<'de> for BitSet<S> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::<Id<S>>::deserialize(deserializer).map(Self::from_iter)
    }
}

impl<S: Set, T: Serialize> Serialize for Table<S, T> {
    fn serialize<W: Serializer>(&self, serializer: W) -> Result<W::Ok, W::Error> {
        serializer.collect_map(self.iter())
    }
}

/// A symbol that is newer than the data gets `T::default()`.
impl<'de, S: Set, T: Deserialize<'de> + Default> Deserialize<'de> for Table<S, T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(TableVisitor(PhantomData))
    }
}

struct TableVisitor<S, T>(PhantomData<Table<S, T>>);

impl<'de, S: Set, T: Deserialize<'de> + Default> Visitor<'de> for TableVisitor<S, T> {
    type Value = Table<S, T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a map from symbols of `{}`", S::NAME)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let (mut table, mut seen) = (Table::default(), BitSet::new());
        while let Some((symbol, value)) = map.next_entry::<&Symbol<S>, T>()? {
            if !seen.insert(symbol) {
                return Err(de::Error::custom(format_args!(
                    "two values are given for `{symbol:?}`"
                )));
            }
            table[symbol] = value;
        }
        Ok(table)
    }
}
