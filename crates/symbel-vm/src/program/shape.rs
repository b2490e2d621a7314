//! What the collector and the library need to know of each type of object, worked out once.

use symbel_bytecode::{Kind, Layout, Role, Type, TypeId, Verified};

use crate::object::{KeyForm, Recording, add_shapes};

/// How the objects of a type are laid out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Form {
    /// No object has this type.
    #[default]
    None,
    /// A header and leaves.
    Record,
    String,
    Array,
    Map,
    Text,
    /// It starts as a map does, whose entries have no value.
    Graph,
    /// A header, the random state and a list.
    Snapshot,
    /// A header and an index into the table of the host's objects.
    Host,
}

/// The description of the objects of one type. An *element* is the body of a record, an item of an
/// array, or an entry of a map.
#[derive(Debug, Default)]
pub struct Shape {
    pub form: Form,
    /// The size of an element.
    pub words: usize,
    /// The words of an element that are references.
    pub references: Box<[u32]>,
    /// The type of an array's items or a map's values.
    pub item: TypeId,
    pub item_has_references: bool,
    /// Whether an array's items are equal just if their words are.
    pub only_integers: bool,
    /// The type of a map's keys, their size and their form.
    pub key: TypeId,
    pub key_words: usize,
    pub keys: KeyForm,
    /// Whether it is a boxed enum, and so compared by content.
    pub is_enum: bool,
    /// Whether a constant holds a frozen copy of it.
    pub is_freezable: bool,
    /// What a snapshot does with it, and which of its references that follows.
    pub recording: Recording,
    pub followed: Box<[u32]>,
}

/// The offsets of the references in `layout`, if that starts at the word `start`.
pub fn references(layout: &Layout, start: u32) -> impl Iterator<Item = u32> {
    let leaves = layout.leaves.iter().zip(&layout.offsets);
    leaves.filter_map(move |(kind, offset)| kind.referent().map(|_| start + offset))
}

/// The shape of each type.
pub fn shapes(module: &Verified) -> Box<[Shape]> {
    let ids = (0..module.types.len()).map(TypeId::new);
    let mut shapes: Vec<Shape> = ids.map(|ty| Shape::of(module, ty)).collect();
    add_shapes(module, &mut shapes);
    shapes.into()
}

impl Shape {
    /// The shape of the objects of type `ty`.
    fn of(module: &Verified, ty: TypeId) -> Shape {
        let holding = |form, layout: &Layout| Shape {
            form,
            words: layout.words as usize,
            references: references(layout, 0).collect(),
            ..Shape::default()
        };
        match &module.types[ty.index()] {
            Type::String => Shape { form: Form::String, ..Shape::default() },
            Type::Text => Shape { form: Form::Text, ..Shape::default() },
            Type::Host(_) => Shape { form: Form::Host, ..Shape::default() },
            Type::Object(object) => {
                let shape = holding(Form::Record, module.body(ty));
                Shape {
                    is_freezable: object.role == Role::Closure && !shape.references.is_empty(),
                    ..shape
                }
            }
            Type::Enum(declared) if declared.boxed => Shape {
                is_enum: true,
                is_freezable: true,
                ..holding(Form::Record, module.body(ty))
            },
            &Type::Array(item) => {
                let layout = module.element(ty);
                let only_integers = layout.leaves.iter().all(|&kind| kind == Kind::Int);
                Shape { item, only_integers, is_freezable: true, ..holding(Form::Array, layout) }
            }
            &Type::Map(key, item) => {
                let (keys, values) = (Shape::keyed(module, key), module.layouts().value(item));
                let in_values = references(values, keys.words as u32);
                Shape {
                    form: Form::Map,
                    words: keys.words + values.words as usize,
                    references: keys.references.iter().copied().chain(in_values).collect(),
                    item,
                    item_has_references: references(values, 0).next().is_some(),
                    is_freezable: true,
                    ..keys
                }
            }
            &Type::Graph(key) => Shape { form: Form::Graph, ..Shape::keyed(module, key) },
            _ => Shape::default(),
        }
    }

    /// The shape of entries that hold a stamp and a key.
    fn keyed(module: &Verified, key: TypeId) -> Shape {
        let layout = module.layouts().value(key);
        Shape {
            words: 1 + layout.words as usize,
            references: references(layout, 1).collect(),
            key,
            key_words: layout.words as usize,
            keys: match KeyForm::of(module, layout) {
                // A struct that wraps a string has the same leaf, and is no string.
                KeyForm::String if key != TypeId::STRING => KeyForm::Mixed,
                form => form,
            },
            ..Shape::default()
        }
    }
}
