//! The bytes of a save, as `docs/save-format.md` describes them.
//!
//! Every later release must read what this one writes. So the schema has types of its own, and a
//! variant or a field here is never changed or moved without a new version.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use symbel_bytecode::continuity::{Fingerprint, Kin, Line};
use symbel_bytecode::file::{DecodeError, Envelope};

use super::SaveError;

/// The header of a save.
pub const ENVELOPE: Envelope = Envelope { magic: b"\x89SYS\r\n\x1a\n", version: 1 };

/// How many bytes of memory a byte of schema may become, and the memory that any schema may take.
const SCHEMA_GROWTH: usize = 2 * size_of::<Saved>();
const SCHEMA_ALLOWANCE: usize = 64 << 20;

/// An index into [`Schema::types`].
pub type SavedId = u32;

/// The names and the types of some fields.
pub type Fields = Vec<(String, SavedId)>;

/// All that it takes to read the values of a save, without its program.
#[derive(Default, Serialize, Deserialize)]
pub struct Schema {
    pub types: Vec<Saved>,
    pub families: Vec<Family>,
    pub globals: Vec<Global>,
    pub words: Vec<String>,
    pub random: u64,
}

/// The name of a declaration.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Label {
    pub text: String,
    pub origin: String,
}

/// The type of a value, of an object, or, for a record or an enum, of either.
#[derive(Serialize, Deserialize)]
pub enum Saved {
    Int,
    Float,
    Bool,
    Word,
    Vector(u8),
    /// The number of an object, which knows its own type.
    Reference,
    Optional(SavedId),
    /// The names of a set's symbols, and the fingerprints of those without one.
    Symbol(Label, Vec<String>, Vec<Fingerprint>),
    Flags(SavedId),
    Record(Label, Fields),
    Enum(Label, Vec<(String, Fields)>),
    String,
    Text,
    Array(SavedId),
    Map(SavedId, SavedId),
    Graph(SavedId),
    Cell(SavedId),
    Closure(Code, Fields),
    Frame(Code, Waits),
    Host(Label),
    /// A snapshot or a part of one. Its content starts with a [`SnapshotTag`].
    Snapshot,
}

/// What an object of the type [`Saved::Snapshot`] is, and what follows the tag.
pub enum SnapshotTag {
    /// The random state, a count, and the number of each part.
    Whole = 0,
    /// An index into [`Schema::globals`], the first row from 0, a count, and the values.
    Rows = 1,
    /// A count, and the numbers of each object and of its copy.
    Pairs = 2,
}

/// One member of one of the [`Schema::families`].
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Code {
    pub family: u32,
    pub member: u32,
}

#[derive(Serialize, Deserialize)]
pub struct Family {
    pub kin: Kin,
    pub name: Label,
    pub members: Vec<Fingerprint>,
}

/// Where a frame can wait, and what it holds there.
#[derive(Serialize, Deserialize)]
pub struct Waits {
    pub lines: Vec<Line>,
    /// The line of each point.
    pub points: Vec<u32>,
    /// A name, which may be empty, a type, and the points at which a value is there.
    pub slots: Vec<(String, SavedId, Range<u32>)>,
}

#[derive(Serialize, Deserialize)]
pub struct Global {
    pub name: Label,
    pub ty: SavedId,
    /// For a field of symbols, their set and the ids of those that have a value here.
    pub rows: Option<(SavedId, Vec<Range<u32>>)>,
}

impl Schema {
    /// Whether every index in it is in range.
    fn is_sound(&self) -> bool {
        let get = |ty: &SavedId| self.types.get(*ty as usize);
        let known = |ty: &SavedId| get(ty).is_some();
        let all_known = |fields: &Fields| fields.iter().all(|(_, ty)| known(ty));
        let symbols = |set: &SavedId| match get(set) {
            Some(Saved::Symbol(_, names, _)) => Some(names.len() as u32),
            _ => None,
        };
        let exists = |code: &Code| {
            let family = self.families.get(code.family as usize);
            family.is_some_and(|family| (code.member as usize) < family.members.len())
        };
        let is_sound = |ty: &Saved| match ty {
            Saved::Optional(content) => {
                get(content).is_some_and(|content| !matches!(content, Saved::Optional(_)))
            }
            Saved::Vector(lanes) => (2..=4).contains(lanes),
            Saved::Flags(set) => symbols(set).is_some(),
            Saved::Array(part) | Saved::Graph(part) | Saved::Cell(part) => known(part),
            Saved::Map(key, value) => known(key) && known(value),
            Saved::Record(_, fields) => all_known(fields),
            Saved::Enum(_, variants) => variants.iter().all(|(_, fields)| all_known(fields)),
            Saved::Closure(code, fields) => exists(code) && all_known(fields),
            Saved::Frame(code, Waits { lines, points, slots }) => {
                exists(code)
                    && lines.iter().zip(0..).skip(1).all(|(line, index)| line.parent < index)
                    && points.iter().all(|&line| (line as usize) < lines.len())
                    && slots.iter().all(|(_, ty, _)| known(ty))
            }
            _ => true,
        };
        let in_set = |(set, runs): &(SavedId, Vec<Range<u32>>)| {
            symbols(set)
                .is_some_and(|count| runs.iter().all(|ids| ids.start > 0 && ids.end <= count + 1))
        };
        self.types.iter().all(is_sound)
            && self.globals.iter().all(|it| known(&it.ty) && it.rows.as_ref().is_none_or(in_set))
    }
}

/// The bytes do not encode what the schema says.
#[derive(Clone, Copy, Debug)]
pub struct Malformed;

impl From<Malformed> for SaveError {
    #[cold]
    fn from(_: Malformed) -> SaveError {
        DecodeError::Malformed.into()
    }
}

impl From<DecodeError> for SaveError {
    fn from(error: DecodeError) -> SaveError {
        SaveError::Unreadable(match error {
            DecodeError::Foreign => "this is not a Symbel save".to_owned(),
            DecodeError::Version(version) => format!(
                "the save is in version {version} of the format, and this release reads version {}",
                ENVELOPE.version
            ),
            DecodeError::Truncated { missing } => {
                format!("the save is cut short: {missing} or more of its bytes are missing")
            }
            DecodeError::Damaged => "the save is damaged: it does not match its header".to_owned(),
            DecodeError::Malformed => {
                "the save is malformed: its values do not match its own types".to_owned()
            }
        })
    }
}

/// A save whose schema is sound and whose objects have been found. No value has been looked at.
pub struct Image<'s> {
    pub schema: Schema,
    pub globals: Input<'s>,
    objects: &'s [u8],
    /// Where each object starts.
    starts: Vec<u32>,
}

impl<'s> Image<'s> {
    /// Opens a save, unless it is plainly too large for `memory` bytes.
    pub fn open(bytes: &'s [u8], memory: usize) -> Result<Image<'s>, SaveError> {
        let mut input = Input(ENVELOPE.unseal(bytes)?);
        let too_large = || SaveError::out_of_memory(memory);
        let schema = input.bytes()?;
        if schema.len().saturating_mul(SCHEMA_GROWTH) > memory.max(SCHEMA_ALLOWANCE) {
            return Err(too_large());
        }
        let schema = postcard::from_bytes(schema).ok().filter(Schema::is_sound).ok_or(Malformed)?;
        let (globals, objects) = (Input(input.bytes()?), input.0);
        let mut starts = Vec::new();
        while !input.0.is_empty() {
            starts.push(u32::try_from(objects.len() - input.0.len()).map_err(|_| too_large())?);
            input.index(schema.types.len())?;
            input.bytes()?;
            if starts.len() > memory / 8 {
                return Err(too_large());
            }
        }
        Ok(Image { schema, globals, objects, starts })
    }

    /// About the length of its values.
    pub fn len(&self) -> usize {
        self.globals.0.len() + self.objects.len()
    }

    pub fn object_count(&self) -> usize {
        self.starts.len()
    }

    #[inline]
    pub fn saved(&self, ty: SavedId) -> &Saved {
        &self.schema.types[ty as usize]
    }

    /// The type and the content of an object, whose number is from 1 to their count.
    #[inline]
    pub fn object(&self, number: u32) -> Result<(SavedId, Input<'s>), Malformed> {
        let mut input = Input(&self.objects[self.starts[number as usize - 1] as usize..]);
        Ok((input.number()? as SavedId, Input(input.bytes()?)))
    }
}

/// What is left to read of some values.
#[derive(Clone, Copy)]
pub struct Input<'s>(pub &'s [u8]);

impl<'s> Input<'s> {
    #[inline]
    pub fn array<const N: usize>(&mut self) -> Result<[u8; N], Malformed> {
        let (first, rest) = self.0.split_first_chunk().ok_or(Malformed)?;
        self.0 = rest;
        Ok(*first)
    }

    /// Seven bits a byte, the lowest first.
    #[inline]
    pub fn number(&mut self) -> Result<u64, Malformed> {
        let mut number = 0;
        for shift in (0..64).step_by(7) {
            let [byte] = self.array()?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(number);
            }
        }
        Err(Malformed)
    }

    #[inline]
    pub fn int(&mut self) -> Result<i64, Malformed> {
        self.number().map(|number| (number >> 1) as i64 ^ -((number & 1) as i64))
    }

    /// A number below `bound`.
    #[inline]
    pub fn index(&mut self, bound: usize) -> Result<usize, Malformed> {
        let number = self.number()?;
        if number < bound as u64 { Ok(number as usize) } else { Err(Malformed) }
    }

    #[inline]
    pub fn flag(&mut self) -> Result<bool, Malformed> {
        self.index(2).map(|flag| flag == 1)
    }

    /// How many things follow, each of at least one byte.
    #[inline]
    pub fn count(&mut self) -> Result<usize, Malformed> {
        self.index(self.0.len())
    }

    #[inline]
    pub fn bytes(&mut self) -> Result<&'s [u8], Malformed> {
        let len = self.count()?;
        let bytes;
        (bytes, self.0) = self.0.split_at_checked(len).ok_or(Malformed)?;
        Ok(bytes)
    }

    /// All that is left.
    pub fn text(self) -> Result<&'s str, Malformed> {
        str::from_utf8(self.0).map_err(|_| Malformed)
    }
}

/// What [`Input`] reads.
#[derive(Default)]
pub struct Output(pub Vec<u8>);

impl Output {
    #[inline]
    pub fn number(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.0.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.0.push(number as u8);
    }

    #[inline]
    pub fn int(&mut self, int: i64) {
        self.number(((int << 1) ^ (int >> 63)) as u64);
    }

    #[inline]
    pub fn flag(&mut self, flag: bool) {
        self.0.push(flag.into());
    }

    /// Engines and platforms differ in the bits of a NaN.
    #[inline]
    pub fn float(&mut self, float: f64) {
        let bits = if float.is_nan() { 0x7ff8 << 48 } else { float.to_bits() };
        self.0.extend(bits.to_le_bytes());
    }

    #[inline]
    pub fn lane(&mut self, lane: f32) {
        let bits = if lane.is_nan() { 0x7fc0 << 16 } else { lane.to_bits() };
        self.0.extend(bits.to_le_bytes());
    }

    #[inline]
    pub fn bytes(&mut self, bytes: &[u8]) {
        self.number(bytes.len() as u64);
        self.0.extend_from_slice(bytes);
    }
}
