//! Checks everything in a module but the blocks of its functions.

use foldhash::{HashMap, HashSet};

use super::{Check, Verified, ensure, lookup, typing};
use crate::{
    FuncId, Function, InitialValue, Kind, Layout, Layouts, Module, Provider, Type, TypeId, entry,
};

/// The most leaves in all layouts together, and likewise in all globals, imports or signatures.
const MAX_TOTAL_LEAVES: usize = 1 << 24;

pub(super) fn check_types(module: Module) -> Check<Verified> {
    let types = &module.types;
    ensure!(
        types.starts_with(&Type::PRIMITIVES),
        "the table of types does not start with the primitives"
    );
    for (index, ty) in types.iter().enumerate().skip(Type::PRIMITIVES.len()) {
        check_type(&module, ty).map_err(|problem| format!("in type {index}: {problem}"))?;
    }

    let mut total = 0;
    let mut count = |leaves: usize| {
        total += leaves;
        ensure!(
            total <= MAX_TOTAL_LEAVES,
            "the types hold more than {MAX_TOTAL_LEAVES} values together"
        );
        Ok(())
    };
    let no_layout = |id, error| format!("type `{}` has no layout: {error}", module.type_name(id));
    let mut layouts = Layouts::default();
    for index in 0..types.len() {
        layouts.extend(&types[..=index]).map_err(|(id, error)| no_layout(id, error))?;
        count(weight(&types[index], layouts.value(TypeId::new(index))))?;
    }
    let mut bodies = Vec::with_capacity(types.len());
    let mut implements = HashSet::default();
    for (index, ty) in types.iter().enumerate() {
        let id = TypeId::new(index);
        let body = layouts.body(ty).map_err(|error| no_layout(id, error))?;
        count(body.as_ref().map_or(0, |body| weight(ty, body)))?;
        bodies.push(body);
        let Type::Object(object) = ty else { continue };
        for given in &object.implements {
            ensure!(
                implements.insert((id, given.interface)),
                "type {index} implements an interface twice"
            );
        }
    }
    Ok(Verified { module, layouts, bodies, implements })
}

/// What laying out a type costs. Each field of an enum searches all of its leaves.
fn weight(ty: &Type, layout: &Layout) -> usize {
    let searches = if let Type::Enum(_) = ty { ty.parts().count() } else { 0 };
    layout.leaves.len() * searches.max(1)
}

fn check_type(module: &Module, ty: &Type) -> Check {
    ensure!(!Type::PRIMITIVES.contains(ty), "a primitive is listed twice");
    check_ids(module, ty.parts())?;
    match ty {
        Type::Optional(content) => {
            ensure!(
                !matches!(module.types[content.index()], Type::Optional(_)),
                "an optional holds an optional"
            );
        }
        Type::Flags { set, wide } => {
            let wanted = (check_set(module, *set)? > 64).then_some(&Type::Array(TypeId::INT));
            ensure!(
                wide.map(|bits| &module.types[bits.index()]) == wanted,
                "the flags do not suit their set's size"
            );
        }
        Type::Enum(declared) => ensure!(!declared.variants.is_empty(), "an enum has no variants"),
        Type::Interface(interface) => {
            for method in &interface.methods {
                check_ids(module, method.params.iter().chain(&method.results).copied())?;
            }
        }
        _ => {}
    }
    Ok(())
}

fn check_ids(module: &Module, types: impl IntoIterator<Item = TypeId>) -> Check {
    types.into_iter().try_for_each(|ty| lookup(&module.types, ty, "type").map(drop))
}

/// Returns the count of its symbols.
fn check_set(module: &Module, set: TypeId) -> Check<usize> {
    ensure!(
        matches!(lookup(&module.types, set, "type")?, Type::Set(_)),
        "type {} is no set",
        set.0
    );
    Ok(module.symbol_count(set))
}

pub(super) fn check_tables(module: &Verified) -> Check {
    let mut words = HashSet::default();
    ensure!(
        module.words.first().is_some_and(String::is_empty),
        "the first word is not the empty one"
    );
    ensure!(module.words.iter().all(|word| words.insert(word)), "a word is listed twice");
    for function in &module.functions {
        check_header(module, function)
            .map_err(|problem| format!("in function `{}`: {problem}", function.name))?;
    }
    check_total_signatures(module)?;
    check_globals(module)?;
    check_initialisers(module)?;
    check_imports(module)?;
    check_dispatch(module)?;
    check_entries(module)
}

fn check_header(module: &Module, function: &Function) -> Check {
    ensure!(
        function.params as usize <= function.registers.len(),
        "it has more parameters than registers"
    );
    ensure!(!function.blocks.is_empty(), "it has no blocks");
    for ty in function.registers.iter().chain(&function.results).filter_map(|kind| kind.referent())
    {
        ensure!(
            lookup(&module.types, ty, "type")?.is_reference(),
            "`{}` is no reference",
            module.type_name(ty)
        );
    }
    for (index, site) in function.sites.iter().enumerate() {
        lookup(&module.strings, site.function, "string")?;
        lookup(&module.files, site.file, "file")?;
        ensure!(
            site.caller.is_none_or(|caller| caller.index() < index),
            "site {index} is listed before its caller"
        );
    }
    Ok(())
}

/// A few bytes can name a function whose signature is long, and each such use compares all of it.
fn check_total_signatures(module: &Module) -> Check {
    let methods = module.types.iter().flat_map(|ty| match ty {
        Type::Object(object) => &object.implements[..],
        _ => &[],
    });
    let computed = module.initialisers.iter().filter_map(|initialiser| match &initialiser.value {
        InitialValue::Computed(function) => Some(function),
        InitialValue::Constant(_) => None,
    });
    let total = methods
        .flat_map(|given| &given.methods)
        .chain(module.tables.iter().flat_map(|table| &table.functions))
        .chain(module.exports.iter().map(|export| &export.function))
        .chain(computed)
        .copied()
        .chain(module.continuity.functions())
        .filter_map(|id| module.functions.get(id.index()))
        .map(|function| function.params as usize + function.results.len())
        .fold(0, usize::saturating_add);
    ensure!(
        total <= MAX_TOTAL_LEAVES,
        "the methods and exports take more than {MAX_TOTAL_LEAVES} values together"
    );
    Ok(())
}

fn check_globals(module: &Verified) -> Check {
    let mut total = 0usize;
    for global in &module.globals {
        check_ids(module, [global.ty])?;
        let rows = global.set.map_or(Ok(1), |set| check_set(module, set))?;
        total = total.saturating_add(
            rows.max(1).saturating_mul(module.layouts.value(global.ty).leaves.len()),
        );
    }
    ensure!(
        total <= MAX_TOTAL_LEAVES,
        "the globals hold more than {MAX_TOTAL_LEAVES} values together"
    );
    Ok(())
}

fn check_initialisers(module: &Verified) -> Check {
    // A bit for each entry, as a large set has hundreds of thousands.
    let mut seen: HashMap<_, u64> = HashMap::default();
    for initialiser in &module.initialisers {
        let global = lookup(&module.globals, initialiser.global, "global")?;
        let name = &global.name.text;
        let ids = global.set.map_or(0..=0, |set| 1..=module.symbol_count(set));
        ensure!(
            ids.contains(&(initialiser.symbol as usize)),
            "`{name}` has no entry {}",
            initialiser.symbol
        );
        let bits = seen.entry((initialiser.global, initialiser.symbol / 64)).or_default();
        let bit = 1 << (initialiser.symbol % 64);
        ensure!(*bits & bit == 0, "`{name}` is initialised twice");
        *bits |= bit;
        check_initial_value(module, &initialiser.value, global.ty, name)?;
    }
    Ok(())
}

pub(super) fn check_initial_value(
    module: &Verified,
    value: &InitialValue,
    ty: TypeId,
    name: &str,
) -> Check {
    let values = match value {
        InitialValue::Computed(function) => {
            return check_signature(module, *function, None, &[], &[ty]);
        }
        InitialValue::Constant(values) => values,
    };
    let leaves = &module.layouts.value(ty).leaves;
    ensure!(values.len() == leaves.len(), "the initial value of `{name}` has the wrong size");
    for (&value, &leaf) in values.iter().zip(leaves) {
        let kind = typing::operand_kind(module, &[], value)?;
        ensure!(module.fits(kind, leaf), "the initial value of `{name}` has the wrong type");
    }
    Ok(())
}

fn check_imports(module: &Verified) -> Check {
    let mut total = 0usize;
    for import in &module.imports {
        let types = import.params.iter().chain(&import.results).copied();
        check_ids(module, types.clone())?;
        total = types
            .fold(total, |total, ty| total.saturating_add(module.layouts.value(ty).leaves.len()));
        if let Provider::Library(native) = import.provider {
            let row = native.info();
            ensure!(
                row.accepts(module, import),
                "the library's `{}` is imported with the wrong types",
                row.name
            );
        }
    }
    ensure!(
        total <= MAX_TOTAL_LEAVES,
        "the imports take more than {MAX_TOTAL_LEAVES} values together"
    );
    Ok(())
}

fn check_dispatch(module: &Verified) -> Check {
    for (index, ty) in module.types.iter().enumerate() {
        let Type::Object(object) = ty else { continue };
        let name = &object.record.name.text;
        for given in &object.implements {
            let Type::Interface(interface) = lookup(&module.types, given.interface, "type")? else {
                return Err(format!("`{name}` implements a type that is no interface"));
            };
            ensure!(
                given.methods.len() == interface.methods.len(),
                "`{name}` has the wrong count of methods"
            );
            for (&function, method) in given.methods.iter().zip(&interface.methods) {
                let receiver = Kind::Ref(TypeId::new(index));
                check_signature(module, function, Some(receiver), &method.params, &method.results)?;
            }
        }
    }
    for table in &module.tables {
        check_ids(module, table.params.iter().chain(&table.results).copied())?;
        let count = check_set(module, table.set)?;
        ensure!(
            table.functions.len() == count,
            "method `{}` lacks a function for each symbol",
            table.name
        );
        for &function in &table.functions {
            check_signature(module, function, Some(Kind::Int), &table.params, &table.results)?;
        }
    }
    Ok(())
}

fn check_entries(module: &Verified) -> Check {
    for export in &module.exports {
        check_ids(module, export.params.iter().chain(&export.results).copied())?;
        check_signature(module, export.function, None, &export.params, &export.results)?;
        match export.name.as_str() {
            entry::TICK => check_signature(module, export.function, None, &[TypeId::FLOAT], &[])?,
            entry::JOB_COUNT => {
                check_signature(module, export.function, None, &[], &[TypeId::INT])?
            }
            _ => {}
        }
    }
    for test in &module.tests {
        check_signature(module, test.function, None, &[], &[])?;
        ensure!(
            module.files.is_empty() || test.file.index() < module.files.len(),
            "there is no file {}",
            test.file.0
        );
    }
    Ok(())
}

fn check_signature(
    module: &Verified,
    id: FuncId,
    receiver: Option<Kind>,
    params: &[TypeId],
    results: &[TypeId],
) -> Check {
    let function = lookup(&module.functions, id, "function")?;
    let mut given = function.param_kinds().iter().copied();
    ensure!(
        receiver.is_none_or(|receiver| given
            .next()
            .is_some_and(|first| module.fits(Some(receiver), first)))
            && given.eq(module.layouts.leaves(params))
            && function.results.iter().copied().eq(module.layouts.leaves(results)),
        "function `{}` does not have the signature that it is used with",
        function.name
    );
    Ok(())
}
