//! Mutations of everything but code.

use symbel::bytecode::{
    InitialValue, Module, Native, Object, Operand, Provider, Record, Role, Type, TypeId,
};

use crate::random::Random;

pub fn mutate(module: &mut Module, random: &mut Random) -> Option<()> {
    let (types, functions) = (module.types.len(), module.functions.len());
    match random.below(10) {
        0..=3 => {
            return mutate_type(
                random.pick_mut(&mut module.types[Type::PRIMITIVES.len()..])?,
                types,
                functions,
                random,
            );
        }
        4 => {
            let global = random.pick_mut(&mut module.globals)?;
            match random.below(3) {
                0 => global.mutable ^= true,
                1 => global.internal ^= true,
                _ => global.ty = random.id(types),
            }
        }
        5 => match &mut random.pick_mut(&mut module.initialisers)?.value {
            InitialValue::Computed(function) => *function = random.id(functions),
            InitialValue::Constant(values) => {
                *random.pick_mut(values)? = Operand::Int(random.integer())
            }
        },
        6 if random.one_in(4) => random.rearrange(&mut module.words)?,
        6 => random.rearrange(&mut module.initialisers)?,
        7 => {
            let import = random.pick_mut(&mut module.imports)?;
            let (old, new) = (*random.pick(&import.params)?, random.id(types));
            import
                .params
                .iter_mut()
                .chain(&mut import.results)
                .filter(|ty| **ty == old)
                .for_each(|ty| *ty = new);
        }
        8 => {
            let import = random.pick_mut(&mut module.imports)?;
            let alike = Native::ALL
                .iter()
                .filter(|native| native.info().params.len() == import.params.len());
            import.provider = Provider::Library(*random.among(alike)?);
        }
        _ => {
            let in_tables = module.tables.iter_mut().flat_map(|table| &mut table.functions);
            *random.among(
                in_tables.chain(module.exports.iter_mut().map(|export| &mut export.function)),
            )? = random.id(functions);
        }
    }
    Some(())
}

fn mutate_type(ty: &mut Type, types: usize, functions: usize, random: &mut Random) -> Option<()> {
    let other: TypeId = random.id(types);
    let change = |record: &mut Record, random: &mut Random| match random.one_in(3) {
        true => random.rearrange(&mut record.fields),
        false => random.pick_mut(&mut record.fields).map(|field| field.ty = other),
    };
    match (ty, random.below(3)) {
        (Type::Map(_, part), 0)
        | (Type::Array(part) | Type::Optional(part) | Type::Graph(part) | Type::Map(part, _), _) => {
            *part = other
        }
        (Type::Flags { set, .. }, _) => *set = other,
        (Type::Object(object), 0) => {
            object.role =
                *random.pick(&[Role::Class, Role::Closure, Role::Cell, Role::Task, Role::Job])?
        }
        (Type::Object(object), 1) => {
            *random.among(object.implements.iter_mut().flat_map(|given| &mut given.methods))? =
                random.id(functions)
        }
        (Type::Struct(record) | Type::Object(Object { record, .. }), _) => change(record, random)?,
        (Type::Enum(declared), 0) => random.rearrange(&mut declared.variants)?,
        (Type::Enum(declared), 1) => declared.boxed ^= true,
        (Type::Enum(declared), _) => change(random.pick_mut(&mut declared.variants)?, random)?,
        (Type::Interface(interface), _) => {
            *random.among(interface.methods.iter_mut().flat_map(|method| &mut method.params))? =
                other
        }
        (Type::Set(set), _) => random.rearrange(&mut set.symbols)?,
        _ => return None,
    }
    Some(())
}
