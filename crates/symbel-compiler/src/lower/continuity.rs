//! What a module needs in order to take over from an earlier version of its program.
//!
//! A save may bring objects that this version never makes, so their code is lowered all the same.

use foldhash::{HashMap, HashSet};
use symbel_bytecode::continuity::{Family, FieldDefault, Kin, Member};
use symbel_bytecode::{InitialValue, Name, Native, Op, Provider, Type, TypeId, entry};

use super::fingerprints::{self, Fingerprinter};
use super::{Unit, closures, reach};
use crate::hir::{self, FunctionKind, Ty, TyKind};

impl<'p> Unit<'p> {
    /// Lowers what only a save can lead to: the initial values of fields, and the tasks, closures,
    /// classes and function values that no code uses.
    pub(super) fn provide_for_saves(&mut self) {
        let program = self.program;
        for (owner, field, value) in &program.field_defaults {
            let (TyKind::Struct(record) | TyKind::Class(record)) = program[*owner] else {
                continue;
            };
            let ty = self.types.id(program[record].fields[*field as usize].ty);
            let value = match value {
                hir::InitialValue::Const(constant) => self.constant_value(constant, ty),
                hir::InitialValue::Computed(source) => self.computed_value(*source),
            };
            let default = FieldDefault { ty: self.types.id(*owner), field: *field, value };
            self.module.continuity.defaults.push(default);
        }
        for (kind, ty) in program.types.iter().zip((0..).map(Ty)) {
            if matches!(*kind, TyKind::Class(class) if !program[class].implements.is_empty()) {
                self.types.id(ty);
            }
        }
        for (source, function) in self.scripts_functions() {
            match function.kind {
                FunctionKind::Closure(_) => _ = self.closure_type(source),
                _ if function.is_task => _ = self.task(source),
                _ => {}
            }
        }
        self.drain();

        // Each implementer makes a dynamic call harder to inline, so only types that outlast a call get more.
        let lasting = self.lasting_types();
        for (source, function) in self.scripts_functions() {
            if function.kind == FunctionKind::Function && function.name.text != entry::MAIN {
                let ty = self.types.intern(TyKind::Function(closures::signature(program, source)));
                if self.types.known(ty).is_some_and(|ty| lasting.contains(&ty)) {
                    self.closure_type(source);
                }
            }
        }
        self.drain();
    }

    /// The functions that have code and are not the library's.
    fn scripts_functions(
        &self,
    ) -> impl Iterator<Item = (hir::FuncId, &'p hir::Function)> + use<'p> {
        let program = self.program;
        (0..).map(hir::FuncId).zip(&program.functions).filter(|(_, function)| {
            !program.files[function.file.0 as usize].built_in
                && matches!(function.body, hir::Body::Code(_))
        })
    }

    /// The types that variables, jobs and the host can hold between two calls.
    fn lasting_types(&self) -> HashSet<TypeId> {
        let (module, types) = (&self.module, self.types.table());
        let mut implementers: HashMap<TypeId, Vec<TypeId>> = HashMap::default();
        for (ty, id) in types.iter().zip((0..).map(TypeId)) {
            let Type::Object(object) = ty else { continue };
            for given in &object.implements {
                implementers.entry(given.interface).or_default().push(id);
            }
        }
        let variables =
            module.globals.iter().filter(|global| global.mutable).map(|global| global.ty);
        let imports = module.imports.iter().filter(|it| matches!(it.provider, Provider::Host(_)));
        let given = imports.flat_map(|import| &import.params);
        let returned = module.exports.iter().flat_map(|export| &export.results);
        let mut pending: Vec<TypeId> = variables.chain(given.chain(returned).copied()).collect();
        let mut lasting = HashSet::default();
        while let Some(ty) = pending.pop() {
            if lasting.insert(ty) {
                pending.extend(types[ty.index()].parts());
                pending.extend(implementers.remove(&ty).into_iter().flatten());
            }
        }
        lasting
    }

    /// Completes the module's [`Continuity`](symbel_bytecode::continuity::Continuity).
    pub(super) fn describe_for_saves(&mut self) {
        let program = self.program;
        let mut prints = Fingerprinter::new(program);
        for (source, mut routine) in std::mem::take(&mut self.routines) {
            routine.lines = prints.lines(source);
            for point in &mut routine.points {
                point.line = fingerprints::line_at(&program[source].lines, point.line);
            }
            self.module.continuity.routines.push(routine);
        }
        self.module.continuity.families = self.families(&mut prints);
        self.module.continuity.kept = self.kept_constants();

        for (set, id) in program.sets.iter().zip((0..).map(hir::SetId)) {
            let unnamed = set.symbols.iter().filter(|symbol| symbol.name.text.is_empty());
            let print = |symbol: &hir::Symbol| {
                let (file, span) = symbol.declaration;
                fingerprints::of_source(&program.files[file.0 as usize].text, span, &[])
            };
            let prints: Vec<_> = unnamed.map(print).collect();
            if !prints.is_empty() {
                let ty = self.types.intern(TyKind::Set(id));
                self.module.continuity.unnamed.push((self.types.id(ty), prints));
            }
        }
    }

    fn families(&self, prints: &mut Fingerprinter) -> Vec<Family> {
        let program = self.program;
        let (mut groups, mut positions) = (Vec::new(), HashMap::default());
        for (function, source) in program.functions.iter().zip((0..).map(hir::FuncId)) {
            let kin = match function.kind {
                FunctionKind::Closure(_) => Kin::Closure,
                FunctionKind::State => Kin::State,
                FunctionKind::Function | FunctionKind::Method => Kin::Function,
                FunctionKind::Test | FunctionKind::Initialiser => continue,
            };
            let position = *positions.entry((kin, &function.name)).or_insert_with(|| {
                groups.push((kin, &function.name, Vec::new()));
                groups.len() - 1
            });
            groups[position].2.push(source);
        }

        let settings = self.symbols_of_initialisers();
        let types =
            |source| (self.closure_object(source), self.tasks.get(&source).map(|it| it.frame));
        groups.retain(|(.., sources)| sources.iter().any(|&source| types(source) != (None, None)));
        let family = |(kin, name, sources): (Kin, &Name, Vec<hir::FuncId>)| {
            let member = |&source: &hir::FuncId| {
                let print = match program[source].kind {
                    FunctionKind::Closure(owner) => prints.closure(
                        source,
                        owner,
                        settings.get(&owner).map_or("", String::as_str),
                    ),
                    _ if sources.len() > 1 => prints.lines(source)[0].print,
                    _ => Default::default(),
                };
                let (value, frame) = types(source);
                Member { print, value, frame }
            };
            Family { kin, name: name.clone(), members: sources.iter().map(member).collect() }
        };
        groups.into_iter().map(family).collect()
    }

    /// For the initialiser of a column's entry, which has the column's name, that of its symbol.
    fn symbols_of_initialisers(&self) -> HashMap<hir::FuncId, String> {
        let program = self.program;
        let named = |initialiser: &hir::Initialiser| {
            let hir::InitialValue::Computed(source) = initialiser.value else { return None };
            let TyKind::Set(set) = program[program[initialiser.global].set?] else { return None };
            Some((source, (&program[set], initialiser.symbol as usize)))
        };
        let all: HashMap<_, _> = program.initialisers.iter().filter_map(named).collect();
        let path = |(set, id): (&hir::Set, usize)| {
            format!("{}.{}", set.name.text, set.symbols[id - 1].name.text)
        };
        all.into_iter().map(|(source, symbol)| (source, path(symbol))).collect()
    }

    /// The read-only values that could come out differently if they were computed again.
    fn kept_constants(&self) -> Vec<(symbel_bytecode::GlobalId, u32)> {
        let (module, types) = (&self.module, self.types.table());
        let computed = module.initialisers.iter().filter_map(|initialiser| {
            let InitialValue::Computed(function) = initialiser.value else { return None };
            let global = &module.globals[initialiser.global.index()];
            // The fields of the host's own symbols are part of the program, though a call fetches them.
            let is_hosts = global.set.is_some_and(|set| {
                matches!(&types[set.index()], Type::Set(set)
                    if set.symbols[initialiser.symbol as usize - 1].name.origin == Name::HOST_ORIGIN)
            });
            (!global.mutable && !is_hosts).then_some((initialiser, function))
        });
        let is_unrepeatable = |op: Op| match op {
            Op::GetGlobal { global, .. } | Op::GetColumn { global, .. } => {
                module.globals[global.index()].mutable
            }
            Op::SetGlobal { .. } | Op::SetColumn { .. } => true,
            Op::CallImport { import } => match module.imports[import.index()].provider {
                Provider::Host(_) => true,
                Provider::Library(native) => USE_THE_WORLD.contains(&native),
            },
            _ => false,
        };
        let roots = computed.clone().map(|(_, function)| (0, function));
        let reached = reach::first_reached(module, types, roots).into_iter().map(|(id, _)| id);
        let leads_there = reach::callers_of(module, types, reached, is_unrepeatable);
        let kept = computed.filter(|(_, function)| leads_there[function.index()]);
        kept.map(|(initialiser, _)| (initialiser.global, initialiser.symbol)).collect()
    }
}

/// The library functions that use the random state or the host.
const USE_THE_WORLD: [Native; 7] = [
    Native::Random,
    Native::RandomInt,
    Native::Seed,
    Native::ArrayShuffle,
    Native::Args,
    Native::ReadFile,
    Native::Clock,
];
