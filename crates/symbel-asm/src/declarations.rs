//! Everything in a file but the bodies of its functions, which then may name it in any order.

use foldhash::{HashMap, HashSet};
use symbel_bytecode::{
    Block, Export, Field, FileId, FuncId, Function, Global, Immediate, Import, Instr, Module,
    Object, Op, Operand, Provider, Record, Role, SourceFile, Type, TypeId, entry,
};
use symbel_syntax::{Diagnostic, LineIndex, Span};

use crate::errors::{Errors, Fallible, declared_twice, fail, nearest};
use crate::names::Names;
use crate::scope::Scope;
use crate::syntax::{Binding, Extern, File, Name, Path, Term, register};
use crate::{data, typed};

/// The function at which a program starts.
pub(crate) const MAIN: &str = "_Main";

/// Makes the module. Each function is empty, but a typed one has its registers and its signature.
pub(crate) fn declare<'a>(
    path: &str,
    source: &'a str,
    file: &mut File<'_>,
    mut errors: Errors,
) -> Scope<'a> {
    let given = file.module.and_then(|span| errors.note(read_module(source, span)));
    let mut module = given.unwrap_or_default();
    module.functions = name_functions(file, &mut errors);
    let positions = (!file.exact).then(|| {
        module.files.push(SourceFile { path: path.to_owned(), built_in: false });
        (FileId::new(module.files.len() - 1), LineIndex::new(source))
    });
    let names = Names::of(&module);
    let (defines, imports) = Default::default();
    let register_numbers = Default::default();
    let mut scope =
        Scope { source, module, names, errors, defines, imports, positions, register_numbers };

    for (name, value) in &file.defines {
        let result = define(&mut scope, name, value.as_ref());
        scope.errors.note(result);
    }
    declare_data(&mut scope, file);
    for (name, span) in &file.details {
        let result = add_details(&mut scope, name, *span);
        scope.errors.note(result);
    }
    for (index, function) in file.functions.iter_mut().enumerate() {
        let result = typed::declare(&mut scope, FuncId::new(index), function, file.exact);
        function.broken |= scope.errors.note(result).is_none();
    }
    scope
}

fn read_module(source: &str, span: Span) -> Fallible<Module> {
    let module: Module = data::read(source, span)?;
    let at = Span::at(span.start);
    if !module.functions.is_empty() {
        fail(at, "`#module` cannot hold functions", "write each with `func`")
    } else if !module.types.starts_with(&Type::PRIMITIVES) {
        fail(
            at,
            "the types do not start with the primitives",
            format!("put {:?} first", Type::PRIMITIVES),
        )
    } else {
        Ok(module)
    }
}

fn name_functions(file: &File<'_>, errors: &mut Errors) -> Vec<Function> {
    let mut seen = HashMap::default();
    let functions = file.functions.iter().enumerate().map(|(index, function)| {
        let Name { text, number, span } = &function.name;
        let mut name = text.to_string();
        match (*number, *seen.entry(text).or_insert(*span)) {
            (Some(number), _) if number as usize != index => errors.push(
                Diagnostic::error(*span, format!("this is function {index}, not {number}"))
                    .with_help("functions are numbered in order, so add new ones at the end"),
            ),
            (None, first) if first != *span && !text.is_empty() => {
                errors.push(declared_twice("function", text, *span, first));
                // Calls then go to the first, and raise no further errors.
                name.clear();
            }
            _ => {}
        }
        Function { name, blocks: vec![Block::default()], ..Function::default() }
    });
    functions.collect()
}

fn define(scope: &mut Scope<'_>, name: &Name<'_>, term: Option<&Term<'_>>) -> Fallible {
    let Name { text, span, .. } = name;
    if let Some(&(_, first)) = scope.defines.get(&**text) {
        return Err(declared_twice("constant", text, *span, first).into());
    } else if register(text).is_some() {
        return fail(*span, format!("`{text}` is a register"), "give the constant another name");
    }
    let Some(term) = term else {
        scope.defines.insert(text.to_string(), (Operand::Int(0), *span));
        return Ok(());
    };
    let value = scope.operand(term)?;
    if value.constant_kind().is_none() {
        return fail(
            term.span,
            "this is no constant",
            "`#define` names an integer, a float or a string",
        );
    }
    scope.defines.insert(text.to_string(), (value, *span));
    Ok(())
}

fn declare_data(scope: &mut Scope<'_>, file: &File<'_>) {
    report_repeats(scope, "class", file.classes.iter().map(|class| &class.0));
    report_repeats(scope, "global", file.globals.iter().map(|global| &global.name));
    report_repeats(scope, "import", file.externs.iter().map(|import| &import.name));

    let class = |name: &Name<'_>, fields| {
        let record = Record { name: (*name.text).into(), fields };
        Type::Object(Object { role: Role::Class, record, implements: Vec::new() })
    };
    // All are named before any has fields, so that they can hold each other.
    let first = scope.module.types.len();
    for (name, _) in &file.classes {
        scope.add_type(class(name, Vec::new()));
    }
    for (index, (name, fields)) in file.classes.iter().enumerate() {
        report_repeats(scope, "field", fields.iter().map(|field| &field.name));
        let field = |Binding { name, ty }: &Binding<'_>| Field {
            name: (*name.text).into(),
            ty: type_or_int(scope, ty),
        };
        let fields = fields.iter().map(field).collect();
        scope.module.types[first + index] = class(name, fields);
    }
    for Binding { name, ty } in &file.globals {
        let ty = type_or_int(scope, ty);
        scope.names.add(
            Immediate::GlobalId,
            name.text.to_string(),
            scope.module.globals.len() as u32,
        );
        let name = (*name.text).into();
        scope.module.globals.push(Global { name, ty, set: None, mutable: true, internal: false });
    }
    for Extern { name, params, results } in &file.externs {
        let [params, results] =
            [params, results].map(|types| types.iter().map(|ty| type_or_int(scope, ty)).collect());
        let id = scope.import(Import {
            provider: Provider::Host(name.text.to_string()),
            params,
            results,
        });
        scope.names.add(Immediate::ImportId, name.text.to_string(), id.0);
    }
}

fn report_repeats<'n>(
    scope: &mut Scope<'_>,
    what: &str,
    names: impl Iterator<Item = &'n Name<'n>>,
) {
    let mut seen = HashMap::default();
    for Name { text, span, .. } in names {
        if let Some(first) = seen.insert(text, *span) {
            scope.errors.push(declared_twice(what, text, *span, first));
        }
    }
}

fn type_or_int(scope: &mut Scope<'_>, path: &Path<'_>) -> TypeId {
    let ty = scope.ty(path);
    scope.errors.note(ty).unwrap_or(TypeId::INT)
}

/// A function less all that `func` spells, which is what `#details` holds.
pub(crate) fn details_of(function: &Function) -> Function {
    let Function { name, params, results, registers, blocks, .. } = Function::default();
    Function { name, params, results, registers, blocks, ..function.clone() }
}

fn add_details(scope: &mut Scope<'_>, name: &Name<'_>, span: Span) -> Fallible {
    let id = scope.entry(Immediate::FuncId, name)?;
    let details: Function = data::read(scope.source, span)?;
    if details != details_of(&details) {
        return fail(
            name.span,
            "`#details` cannot hold code or a signature",
            "write those with `func`",
        );
    } else if scope.positions.is_some() {
        return fail(name.span, "`#details` needs an exact file", "remove it, or add `#exact`");
    }
    let function = &mut scope.module.functions[id as usize];
    let Function { name, blocks, .. } = std::mem::take(function);
    *function = Function { name, blocks, ..details };
    Ok(())
}

/// Offers the host each function that has a body, and `_Main` as the start of the program.
pub(crate) fn export(
    scope: &mut Scope<'_>,
    file: &File<'_>,
    has_body: impl Fn(usize) -> bool,
) -> Fallible {
    if scope.module.export(entry::MAIN).is_none() {
        export_main(scope, file)?;
    }
    let mut taken: HashSet<String> =
        scope.module.exports.iter().map(|export| export.name.clone()).collect();
    for index in (0..file.functions.len()).filter(|&index| has_body(index)) {
        let function = &scope.module.functions[index];
        if function.name == MAIN || !taken.insert(function.name.clone()) {
            continue;
        }
        let name = function.name.clone();
        let [params, results] = [function.param_kinds().to_vec(), function.results.clone()]
            .map(|kinds| kinds.into_iter().map(|kind| scope.type_of(kind)).collect());
        scope.module.exports.push(Export { name, function: FuncId::new(index), params, results });
    }
    Ok(())
}

fn export_main(scope: &mut Scope<'_>, file: &File<'_>) -> Fallible {
    let Some(index) = file.functions.iter().position(|function| function.name.text == MAIN) else {
        let mut names = file.functions.iter().map(|function| &function.name);
        let message = format!("there is no function `{MAIN}` to start at");
        return match names.find(|name| nearest(&name.text, [MAIN]).is_some()) {
            Some(near) => fail(near.span, message, format!("rename this one to `{MAIN}`")),
            None => fail(Span::at(0), message, format!("add `func {MAIN} {{ ... }}`")),
        };
    };
    let (mut function, main) = (FuncId::new(index), &scope.module.functions[index]);
    if main.params > 0 {
        let span = file.functions[index].name.span;
        return fail(
            span,
            format!("`{MAIN}` cannot have parameters"),
            "`args` gives the program's arguments",
        );
    }
    if !main.results.is_empty() {
        // The start of a program returns nothing, so a caller drops what is left pushed.
        let mut start = Function { name: entry::MAIN.to_owned(), ..Function::default() };
        let results: Vec<_> = main.results.iter().map(|&kind| start.add_register(kind)).collect();
        let instr = |op, results| Instr::new(op, results, &[], Default::default());
        let instrs =
            vec![instr(Op::Burn { units: 1 }, &[]), instr(Op::Call { function }, &results)];
        start.blocks.push(Block { instrs, exit: symbel_bytecode::Exit::Return(Vec::new()) });
        function = FuncId::new(scope.module.functions.len());
        scope.module.functions.push(start);
    }
    let name = entry::MAIN.to_owned();
    scope.module.exports.push(Export { name, function, params: Vec::new(), results: Vec::new() });
    Ok(())
}
