//! How a C value crosses to and from a script, led by the script's type.

use std::sync::Arc;

use smallvec::SmallVec;
use symbel::bytecode::{Module, Set, Type, TypeId};
use symbel::value::{
    ANY_VALUE, Args, Fields, Level, Signature, Types, WriteArgs, read_map, read_variant, write_map,
    write_variant,
};
use symbel::{FromScript, Object, Outcome, RuntimeError, Scope, ToScript};

use super::{Content, Held, Kind, List, Value, Vector, View, kind_name};
use crate::host::{Foreign, Host};

#[inline(always)]
fn host<'a, S: 'static>(scope: &'a mut Scope<'_, S>) -> &'a mut Host {
    Host::of(scope.state())
}

macro_rules! any_type {
    ($($ty:ty),*) => {$(
        impl symbel::Value for $ty {
            fn describe(_: &mut Types) -> String {
                ANY_VALUE.to_owned()
            }
        }
    )*};
}

any_type!(Value, Held);

/// The parts of what this reads go to the host's draft.
impl FromScript for Value {
    #[inline]
    fn read<S: 'static>(scope: &mut Scope<'_, S>, ty: TypeId, slots: &[u64]) -> Outcome<Value> {
        Ok(match ty {
            TypeId::INT => Value::number(Kind::Int, slots[0]),
            TypeId::FLOAT => Value::number(Kind::Float, slots[0]),
            TypeId::BOOL => Value::new(Kind::Bool, Content { boolean: slots[0] != 0 }),
            Signature::NO_RESULT => Value::default(),
            _ => return read_other(scope, ty, slots),
        })
    }
}

fn read_other<S: 'static>(scope: &mut Scope<'_, S>, ty: TypeId, slots: &[u64]) -> Outcome<Value> {
    let vector =
        |kind, [x, y, z, w]: [f32; 4]| Value::new(kind, Content { vector: Vector { x, y, z, w } });
    let module = scope.program().module();
    let (kind, variant, items) = match &module.types[ty.index()] {
        Type::Vec2 => {
            return <[f32; 2]>::read(scope, ty, slots)
                .map(|[x, y]| vector(Kind::Vec2, [x, y, 0.0, 0.0]));
        }
        Type::Vec3 => {
            return <[f32; 3]>::read(scope, ty, slots)
                .map(|[x, y, z]| vector(Kind::Vec3, [x, y, z, 0.0]));
        }
        Type::Vec4 => {
            return <[f32; 4]>::read(scope, ty, slots).map(|lanes| vector(Kind::Vec4, lanes));
        }
        Type::String | Type::Word => return read_characters(scope, ty, slots[0]),
        Type::Optional(_) => return Option::read(scope, ty, slots).map(Option::unwrap_or_default),
        Type::Set(_) => return read_symbol(scope, ty, slots[0]),
        Type::Array(_) => (Kind::Array, 0, Vec::read(scope, ty, slots)?),
        Type::Map(..) => {
            let entries: Vec<(Value, Value)> = read_map(scope, ty, slots[0])?;
            (Kind::Map, 0, entries.into_iter().flat_map(<[Value; 2]>::from).collect())
        }
        Type::Struct(record) => {
            let _level = Level::enter(record.fields.len())?;
            (Kind::Struct, 0, Value::read_all(scope, Fields::of_struct(ty), slots)?.into_vec())
        }
        Type::Enum(_) => read_variant(scope, ty, slots, |scope, tag, fields, slots| {
            let _level = Level::enter(fields.count(scope.program().module()))?;
            Ok((Kind::Enum, tag as u32, Value::read_all(scope, fields, slots)?.into_vec()))
        })?,
        other if other.is_reference() => return Value::of_handle(scope, slots[0]),
        _ => {
            return Err(RuntimeError::new(format!(
                "the host cannot take a `{}`",
                module.type_name(ty)
            )));
        }
    };
    let Host { store, draft, .. } = host(scope);
    Ok(store.arena(draft).list(kind, variant, &items))
}

fn read_characters<S: 'static>(scope: &mut Scope<'_, S>, ty: TypeId, word: u64) -> Outcome<Value> {
    let (state, strings) = scope.split();
    let Host { store, draft, .. } = Host::of(state);
    let (kind, text) = match ty {
        TypeId::WORD => (Kind::Word, strings.letters(word).unwrap_or_default()),
        _ => (Kind::String, strings.string(word)?),
    };
    Level::spend(text.len() / 8).map(|()| store.arena(draft).characters(kind, text))
}

fn read_symbol<S: 'static>(scope: &mut Scope<'_, S>, ty: TypeId, id: u64) -> Outcome<Value> {
    let program = Arc::clone(scope.program());
    let Type::Set(set) = &program.module().types[ty.index()] else { unreachable!("it is a set") };
    let symbol = usize::try_from(id.wrapping_sub(1)).ok().and_then(|index| set.symbols.get(index));
    let symbol = symbol.ok_or_else(|| RuntimeError::new(format!("no symbol has the id {id}")))?;
    Ok(host(scope).store.symbol(&set.name.text, &symbol.name.text, id as u32))
}

impl Value {
    /// Reads the arguments of a call, or the fields of a struct or a variant.
    #[inline]
    pub(crate) fn read_all<S: 'static>(
        scope: &mut Scope<'_, S>,
        mut fields: Fields<'_>,
        slots: &[u64],
    ) -> Outcome<SmallVec<[Value; 6]>> {
        let mut values = SmallVec::new();
        for _ in 0..fields.count(scope.program().module()) {
            values.push(fields.read(scope, slots)?);
        }
        Ok(values)
    }

    /// The object of one of the scope's handles.
    pub(crate) fn of_handle<S: 'static>(scope: &mut Scope<'_, S>, handle: u64) -> Outcome<Value> {
        let (class, program) = (scope.type_of(handle)?, Arc::clone(scope.program()));
        let declared = &program.module().types[class.index()];
        let foreign = match declared {
            Type::Host(_) => scope.host(handle)?.downcast_ref::<Foreign>(),
            _ => None,
        };
        let pointer = foreign.map_or(std::ptr::null_mut(), Foreign::pointer);
        let object = Object::read(scope, class, &[handle])?;
        let Host { store, draft, .. } = host(scope);
        Ok(match declared.name() {
            Some(name) => store.new_object(draft, object, &name.text, pointer),
            None => store.new_object(draft, object, &program.module().type_name(class), pointer),
        })
    }

    /// The id in `set` of the symbol with these names. A reload may have changed the `id` that it had.
    pub(crate) fn find_symbol(set: &Set, set_name: &str, name: &str, id: u32) -> Outcome<u32> {
        let named = |own: &symbel::bytecode::Name, name: &str| {
            own.text == name || own.was.iter().any(|was| was == name)
        };
        let at_id = set.symbols.get((id as usize).wrapping_sub(1));
        let found = match at_id {
            _ if !named(&set.name, set_name) => None,
            Some(symbol) if named(&symbol.name, name) => Some(id),
            _ if name.is_empty() => None,
            _ => (1..)
                .zip(&set.symbols)
                .find(|(_, symbol)| named(&symbol.name, name))
                .map(|found| found.0),
        };
        found.ok_or_else(|| {
            RuntimeError::new(format!("`{set_name}.{name}` is not a symbol of `{}`", set.name.text))
        })
    }
}

impl ToScript for Value {
    #[inline]
    fn write<S: 'static>(self, scope: &mut Scope<'_, S>, ty: TypeId, slots: &mut [u64]) -> Outcome {
        slots_of(&self, scope, ty, slots)
    }
}

impl ToScript for Held {
    fn write<S: 'static>(self, scope: &mut Scope<'_, S>, ty: TypeId, slots: &mut [u64]) -> Outcome {
        slots_of(&self.0, scope, ty, slots)
    }
}

#[inline(always)]
fn slots_of<S: 'static>(
    value: &Value,
    scope: &mut Scope<'_, S>,
    ty: TypeId,
    slots: &mut [u64],
) -> Outcome {
    let is_plain = match ty {
        TypeId::INT => value.is(Kind::Int),
        TypeId::FLOAT => value.is(Kind::Float),
        _ => false,
    };
    if !is_plain {
        return write_other(value, scope, ty, slots);
    }
    // SAFETY: an integer and a number both fill these bytes.
    slots[0] = unsafe { value.content.integer } as u64;
    Ok(())
}

fn write_other<S: 'static>(
    value: &Value,
    scope: &mut Scope<'_, S>,
    ty: TypeId,
    slots: &mut [u64],
) -> Outcome {
    let view = value.view(&host(scope).store)?;
    let module = scope.program().module();
    match (module.types.get(ty.index()), view) {
        (None, View::None) => Ok(()),
        (Some(Type::Optional(_)), View::None) => None::<Value>.write(scope, ty, slots),
        (Some(Type::Optional(_)), _) => Some(*value).write(scope, ty, slots),
        (Some(Type::Bool), View::Bool(truth)) => truth.write(scope, ty, slots),
        (Some(Type::Int), View::Int(integer)) => integer.write(scope, ty, slots),
        (Some(Type::Float), View::Int(integer)) => (integer as f64).write(scope, ty, slots),
        (Some(Type::Float), View::Float(number)) => number.write(scope, ty, slots),
        (Some(Type::Vec2), View::Vector(Kind::Vec2, [x, y, ..])) => [x, y].write(scope, ty, slots),
        (Some(Type::Vec3), View::Vector(Kind::Vec3, [x, y, z, _])) => {
            [x, y, z].write(scope, ty, slots)
        }
        (Some(Type::Vec4), View::Vector(Kind::Vec4, lanes)) => lanes.write(scope, ty, slots),
        (Some(Type::Set(set)), View::Symbol { set: set_name, name, id }) => {
            Value::find_symbol(set, set_name, name, id)?.write(scope, ty, slots)
        }
        (Some(Type::String), View::Characters(Kind::String, text)) => text.write(scope, ty, slots),
        (Some(Type::Word), View::Characters(Kind::Word, letters)) => {
            scope.word(letters).map(|word| slots[0] = word)
        }
        (Some(Type::Array(_)), View::List(Kind::Array, items)) => {
            let _level = Level::enter(0)?;
            items.write(scope, ty, slots)
        }
        (Some(Type::Map(..)), View::List(Kind::Map, items)) => {
            let (entries, []) = items.as_chunks::<2>() else {
                return Err(RuntimeError::new("the host passed a map whose last key has no value"));
            };
            let _level = Level::enter(0)?;
            let entries = entries.iter().map(|&[key, value]| (key, value));
            write_map(entries, scope, ty).map(|map| slots[0] = map)
        }
        (Some(Type::Struct(_)), View::List(Kind::Struct, items)) => {
            let _level = Level::enter(0)?;
            slots[0] = 0;
            write_all(items, scope, Fields::of_struct(ty), slots, Some(ty))
        }
        (Some(Type::Enum(declared)), View::List(Kind::Enum, items)) => {
            if value.index as usize >= declared.variants.len() {
                let (name, variant) = (&declared.name.text, value.index);
                return Err(RuntimeError::new(format!("`{name}` has no variant {variant}")));
            }
            let _level = Level::enter(0)?;
            write_variant(scope, ty, value.index as usize, slots, |scope, fields, slots| {
                write_all(items, scope, fields, slots, Some(ty))
            })
        }
        (Some(wanted), View::Object { class, .. }) if wanted.is_reference() => {
            host(scope).store.object(value)?.write(scope, ty, slots)?;
            let (given, module) = (scope.type_of(slots[0])?, scope.program().module());
            if given == ty || module.implementation(given, ty).is_some() {
                return Ok(());
            }
            Err(mismatch(&format!("an object of `{class}`"), module, ty))
        }
        _ => Err(mismatch(kind_name(value.kind), module, ty)),
    }
}

#[cold]
fn mismatch(given: &str, module: &Module, ty: TypeId) -> RuntimeError {
    let wanted = if ty == Signature::NO_RESULT { "void".to_owned() } else { module.type_name(ty) };
    RuntimeError::new(format!("the host passed {given} in place of `{wanted}`"))
}

/// Writes the fields of `record`, or else the arguments of a call.
#[inline]
fn write_all<S: 'static>(
    values: &[Value],
    scope: &mut Scope<'_, S>,
    mut fields: Fields<'_>,
    slots: &mut [u64],
    record: Option<TypeId>,
) -> Outcome {
    #[cold]
    fn explain(
        module: &Module,
        record: Option<TypeId>,
        index: Option<usize>,
        problem: &str,
    ) -> RuntimeError {
        RuntimeError::new(match (record.map(|ty| module.type_name(ty)), index) {
            (Some(name), Some(index)) => format!("field {index} of `{name}`: {problem}"),
            (Some(name), None) => format!("the fields of `{name}`: {problem}"),
            (None, Some(index)) => format!("argument {index}: {problem}"),
            (None, None) => format!("the arguments: {problem}"),
        })
    }
    let (given, wanted) = (values.len(), fields.count(scope.program().module()));
    if given != wanted {
        let problem = format!("the host passed {given} in place of {wanted}");
        return Err(explain(scope.program().module(), record, None, &problem));
    }
    for (index, value) in values.iter().enumerate() {
        fields.write(scope, slots, *value).map_err(|error| match error.kind() {
            symbel::ErrorKind::Error => {
                explain(scope.program().module(), record, Some(index), error.message())
            }
            _ => error,
        })?;
    }
    Ok(())
}

/// The arguments of a call from the host.
impl Args for List {
    fn describe(_: &mut Types) -> Vec<String> {
        vec![ANY_VALUE.to_owned()]
    }
}

impl WriteArgs for List {
    #[inline]
    fn write<S: 'static>(
        self,
        scope: &mut Scope<'_, S>,
        fields: Fields<'_>,
        slots: &mut [u64],
    ) -> Outcome {
        // SAFETY: the host keeps its arguments alive for the call.
        write_all(unsafe { self.values()? }, scope, fields, slots, None)
    }
}
