//! What a snapshot does with each type of object, and the types of its own lists.

use symbel_bytecode::{GlobalId, Layout, Module, Role, Type, TypeId, Verified};

use crate::program::{Form, Program, Shape, references};

/// What a snapshot does with an object that is not frozen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Recording {
    /// It only refers to it.
    #[default]
    Ignores,
    /// The object never changes, but may lead to others that do.
    Crosses,
    Copies,
}

/// A type of array that only snapshots use. They are numbered after the types of the module.
#[derive(Clone, Copy)]
pub(super) enum List {
    /// An element is a first row and an array of one of the other two types.
    Parts,
    Pairs,
    Rows(GlobalId),
}

impl List {
    pub fn ty(self, program: &Program) -> TypeId {
        let number = match self {
            List::Parts => 0,
            List::Pairs => 1,
            List::Rows(global) => 2 + global.index(),
        };
        TypeId::new(program.module().types.len() + number)
    }

    /// The global whose rows arrays of type `ty` hold.
    pub fn global_of(program: &Program, ty: TypeId) -> Option<GlobalId> {
        ty.index().checked_sub(List::Rows(GlobalId(0)).ty(program).index()).map(GlobalId::new)
    }
}

/// Completes the shapes of a module's types, and adds those of the lists.
pub fn add_shapes(module: &Verified, shapes: &mut Vec<Shape>) {
    let value = |ty| module.layouts().value(ty);
    for (ty, shape) in (0..).map(TypeId::new).zip(shapes.iter_mut()) {
        shape.followed = match shape.form {
            Form::Record => followed(module, module.body(ty), 0).collect(),
            Form::Array => followed(module, module.element(ty), 0).collect(),
            Form::Graph => followed(module, value(shape.key), 1).collect(),
            Form::Map => followed(module, value(shape.key), 1)
                .chain(followed(module, value(shape.item), 1 + shape.key_words as u32))
                .collect(),
            _ => Box::default(),
        };
        shape.recording = match recording(&module.types[ty.index()]) {
            Recording::Crosses if shape.followed.is_empty() => Recording::Ignores,
            recording => recording,
        };
    }
    shapes[TypeId::SNAPSHOT.index()] = two_words(Form::Snapshot, &[1]);
    shapes.extend([two_words(Form::Array, &[1]), two_words(Form::Array, &[0, 1])]);
    shapes.extend(module.globals.iter().map(|global| Shape {
        form: Form::Array,
        words: value(global.ty).words as usize,
        references: references(value(global.ty), 0).collect(),
        followed: followed(module, value(global.ty), 0).collect(),
        item: global.ty,
        ..Shape::default()
    }));
}

fn two_words(form: Form, references: &[u32]) -> Shape {
    Shape { form, words: 2, references: references.into(), ..Shape::default() }
}

fn recording(ty: &Type) -> Recording {
    match ty {
        Type::Text | Type::Array(_) | Type::Map(..) | Type::Graph(_) => Recording::Copies,
        Type::Object(object) => match object.role {
            Role::Class | Role::Cell => Recording::Copies,
            Role::Closure => Recording::Crosses,
            Role::Task | Role::Job => Recording::Ignores,
        },
        Type::Enum(_) | Type::Interface(_) => Recording::Crosses,
        _ => Recording::Ignores,
    }
}

/// The offsets of the references that may lead to something that is copied.
fn followed(module: &Module, layout: &Layout, start: u32) -> impl Iterator<Item = u32> {
    let leaves = layout.leaves.iter().zip(&layout.offsets);
    leaves.filter_map(move |(kind, offset)| {
        let referent = &module.types[kind.referent()?.index()];
        (recording(referent) != Recording::Ignores).then_some(start + offset)
    })
}
