//! How types flatten to leaves, in registers and in memory alike.
//!
//! Every part of a value is a contiguous run of leaves, and a leaf has one kind whatever an enum's tag
//! says. So the collector needs no tags, and a walker needs only a type and an offset.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Record, Role, Type, TypeId};

/// The most leaves in a value that is stored inline.
pub const MAX_VALUE_LEAVES: usize = 4096;
/// The most leaves in the body of one object.
pub const MAX_OBJECT_LEAVES: usize = 1 << 16;
/// The most leaves of an enum times the fields of all its variants, each of which searches them.
const MAX_UNION_WORK: usize = 1 << 24;

/// What one register or leaf holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Kind {
    /// 64 bits that are no reference: also a `bool`, word, symbol or tag.
    Int,
    /// A double.
    Float,
    /// Two lanes, in one word.
    Vec2,
    /// Three lanes, in two words. The fourth lane holds anything and nothing may depend on it.
    Vec3,
    /// Four lanes, in two words.
    Vec4,
    /// A reference to an object of this type, or of one that implements it.
    Ref(TypeId),
    /// Such a reference, or null.
    Nullable(TypeId),
}

impl Kind {
    /// The kind of a string.
    pub const STRING: Kind = Kind::Ref(TypeId::STRING);

    /// How many 8-byte words it takes in memory and in the slots of a call.
    #[inline]
    pub fn words(self) -> u32 {
        if matches!(self, Kind::Vec3 | Kind::Vec4) { 2 } else { 1 }
    }

    /// The type of a register that is known only by its kind.
    pub fn plain_type(self) -> TypeId {
        match self {
            Kind::Int => TypeId::INT,
            Kind::Float => TypeId::FLOAT,
            Kind::Vec2 => TypeId::VEC2,
            Kind::Vec3 => TypeId::VEC3,
            Kind::Vec4 => TypeId::VEC4,
            Kind::Ref(ty) | Kind::Nullable(ty) => ty,
        }
    }

    /// How many lanes it has, if it is a vector.
    #[inline]
    pub fn lanes(self) -> Option<usize> {
        match self {
            Kind::Vec2 => Some(2),
            Kind::Vec3 => Some(3),
            Kind::Vec4 => Some(4),
            _ => None,
        }
    }

    /// The type that it points to, if it is a reference.
    #[inline]
    pub fn referent(self) -> Option<TypeId> {
        match self {
            Kind::Ref(ty) | Kind::Nullable(ty) => Some(ty),
            _ => None,
        }
    }

    /// The kind that also admits all-zero bits.
    #[inline]
    pub fn or_null(self) -> Kind {
        self.referent().map_or(self, Kind::Nullable)
    }
}

/// The leaves of a value or of an object's body.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Layout {
    /// Never empty for a value.
    pub leaves: Vec<Kind>,
    /// The word at which each leaf starts.
    pub offsets: Vec<u32>,
    /// The size of the whole, in words.
    pub words: u32,
    /// The first leaf of each field, by variant. A struct or an object has one variant, and so does
    /// an optional with a tag, whose one field is its content.
    pub fields: Vec<Vec<u32>>,
}

impl Layout {
    fn of(kind: Kind) -> Layout {
        let mut layout = Layout::default();
        layout.append([kind]);
        layout
    }

    /// Returns the index of the first added leaf.
    fn append(&mut self, kinds: impl IntoIterator<Item = Kind>) -> u32 {
        let first = self.leaves.len() as u32;
        for kind in kinds {
            self.leaves.push(kind);
            self.offsets.push(self.words);
            self.words += kind.words();
        }
        first
    }
}

/// Why a type has no layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LayoutError {
    /// It stores inline a type that is not laid out before it.
    Unordered,
    /// It has more leaves than this limit.
    TooLarge(usize),
}

impl fmt::Display for LayoutError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            LayoutError::Unordered => f.write_str("it holds a type that is not listed before it"),
            LayoutError::TooLarge(limit) => {
                write!(f, "it holds more than {limit} numbers and references")
            }
        }
    }
}

impl std::error::Error for LayoutError {}

/// The layouts of the values of a type table, which grows along with it.
#[derive(Clone, Debug, Default)]
pub struct Layouts {
    values: Vec<Layout>,
}

impl Layouts {
    /// Lays out the entries of `types` that were added since the last call.
    ///
    /// A reference type needs no fields for this, so a writer may fill those in later.
    pub fn extend(&mut self, types: &[Type]) -> Result<(), (TypeId, LayoutError)> {
        while self.values.len() < types.len() {
            let id = TypeId::new(self.values.len());
            let layout = self.lay_out_value(types, id).map_err(|error| (id, error))?;
            self.values.push(layout);
        }
        Ok(())
    }

    /// The layout of a value of `ty`, which [`extend`](Self::extend) has seen.
    #[inline]
    pub fn value(&self, ty: TypeId) -> &Layout {
        &self.values[ty.index()]
    }

    /// The leaves of several values in a row, such as the parameters of a call.
    pub fn leaves<'a>(&'a self, types: &'a [TypeId]) -> impl Iterator<Item = Kind> + 'a {
        types.iter().flat_map(|&ty| self.value(ty).leaves.iter().copied())
    }

    /// Computes the layout of what follows the header of an object or a boxed enum.
    pub fn body(&self, ty: &Type) -> Result<Option<Layout>, LayoutError> {
        match ty {
            Type::Object(object) => {
                self.record(&object.record, object.role == Role::Task, MAX_OBJECT_LEAVES).map(Some)
            }
            Type::Enum(declared) if declared.boxed => self.union(&declared.variants).map(Some),
            _ => Ok(None),
        }
    }

    fn part(&self, ty: TypeId) -> Result<&[Kind], LayoutError> {
        self.values.get(ty.index()).map(|layout| &layout.leaves[..]).ok_or(LayoutError::Unordered)
    }

    fn lay_out_value(&self, types: &[Type], id: TypeId) -> Result<Layout, LayoutError> {
        let leaf = match &types[id.index()] {
            Type::Int | Type::Bool | Type::Word | Type::Set(_) | Type::Flags { wide: None, .. } => {
                Kind::Int
            }
            Type::Float => Kind::Float,
            Type::Vec2 => Kind::Vec2,
            Type::Vec3 => Kind::Vec3,
            Type::Vec4 => Kind::Vec4,
            Type::Flags { wide: Some(bits), .. } => Kind::Ref(*bits),
            Type::Optional(content) => return self.optional(types, *content),
            Type::Struct(record) => {
                let mut layout = self.record(record, false, MAX_VALUE_LEAVES)?;
                layout.append(record.fields.is_empty().then_some(Kind::Int));
                return Ok(layout);
            }
            Type::Enum(declared) if !declared.boxed => return self.union(&declared.variants),
            _ => Kind::Ref(id),
        };
        Ok(Layout::of(leaf))
    }

    fn optional(&self, types: &[Type], content: TypeId) -> Result<Layout, LayoutError> {
        let leaves = self.part(content)?;
        let content = &types[content.index()];
        if content.is_reference() || matches!(content, Type::Set(_)) {
            return Ok(Layout::of(leaves[0].or_null()));
        }
        let mut layout = Layout::of(Kind::Int);
        let first = layout.append(leaves.iter().map(|kind| kind.or_null()));
        layout.fields.push(vec![first]);
        within(&layout, MAX_VALUE_LEAVES)?;
        Ok(layout)
    }

    fn record(&self, record: &Record, nullable: bool, limit: usize) -> Result<Layout, LayoutError> {
        let mut layout = Layout::default();
        let mut starts = Vec::with_capacity(record.fields.len());
        for field in &record.fields {
            let leaves = self.part(field.ty)?.iter();
            starts.push(
                layout.append(leaves.map(|&kind| if nullable { kind.or_null() } else { kind })),
            );
            within(&layout, limit)?;
        }
        layout.fields.push(starts);
        Ok(layout)
    }

    /// Gives each field the first run of leaves with its kinds that its own variant has left free.
    fn union(&self, variants: &[Record]) -> Result<Layout, LayoutError> {
        let mut layout = Layout::of(Kind::Int);
        let fields: usize = variants.iter().map(|variant| variant.fields.len()).sum();
        let limit = MAX_VALUE_LEAVES.min(MAX_UNION_WORK / fields.max(1));
        for variant in variants {
            let mut free: Vec<Option<Kind>> = Vec::new();
            if !variant.fields.is_empty() {
                free.extend(layout.leaves.iter().copied().map(Some));
                free[0] = None;
            }
            let mut starts = Vec::with_capacity(variant.fields.len());
            for field in &variant.fields {
                let wanted: Vec<_> =
                    self.part(field.ty)?.iter().map(|kind| Some(kind.or_null())).collect();
                match find_run(&free, &wanted) {
                    Some(start) => {
                        free[start..start + wanted.len()].fill(None);
                        starts.push(start as u32);
                    }
                    None => starts.push(layout.append(wanted.into_iter().flatten())),
                }
                within(&layout, limit)?;
            }
            layout.fields.push(starts);
        }
        Ok(layout)
    }
}

/// Where `wanted` first occurs in `free`. To stay linear, it gives up after many near misses.
fn find_run(free: &[Option<Kind>], wanted: &[Option<Kind>]) -> Option<usize> {
    let mut budget = 8 * free.len();
    for (start, run) in free.windows(wanted.len()).enumerate() {
        let matched = run.iter().zip(wanted).take_while(|(a, b)| a == b).count();
        if matched == wanted.len() {
            return Some(start);
        }
        budget = budget.checked_sub(matched)?;
    }
    None
}

fn within(layout: &Layout, limit: usize) -> Result<(), LayoutError> {
    if layout.leaves.len() <= limit { Ok(()) } else { Err(LayoutError::TooLarge(limit)) }
}
