//! Builds modules whose functions each pass their arguments on to one import.

use proptest::test_runner::{Config, RngSeed};
use symbel_bytecode::{
    Block, Exit, Field, FuncId, Function, Import, ImportId, Instr, Layouts, Module, Native, Object,
    Op, Operand, Provider, Record, Role, SiteId, Type, TypeId, verify,
};
use symbel_vm::{HostFn, Linked, Program, Scope, Stress, Vm};

pub const INT: TypeId = TypeId::INT;
pub const BOOL: TypeId = TypeId::BOOL;
pub const STRING: TypeId = TypeId::STRING;
pub const STRESSES: [Stress; 3] = [Stress::Off, Stress::Full, Stress::Incremental];

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

pub fn record(name: &str, fields: &[(&str, TypeId)]) -> Record {
    let fields = fields.iter().map(|&(name, ty)| Field { name: name.into(), ty });
    Record { name: name.into(), fields: fields.collect() }
}

#[derive(Default)]
pub struct Builder {
    pub module: Module,
}

impl Builder {
    pub fn ty(&mut self, ty: Type) -> TypeId {
        let types = &mut self.module.types;
        TypeId::new(types.iter().position(|known| *known == ty).unwrap_or_else(|| {
            types.push(ty);
            types.len() - 1
        }))
    }

    /// The id that the next new type gets.
    pub fn next_type(&self) -> TypeId {
        TypeId::new(self.module.types.len())
    }

    /// `class Node { Node? next; }`, and `Node?`.
    pub fn node(&mut self) -> (TypeId, TypeId) {
        let record = record("Node", &[("next", TypeId(self.next_type().0 + 1))]);
        let node = self.ty(Type::Object(Object { role: Role::Class, record, implements: vec![] }));
        (node, self.ty(Type::Optional(node)))
    }

    pub fn native(&mut self, native: Native, params: &[TypeId], results: &[TypeId]) -> FuncId {
        self.import(Provider::Library(native), params, results)
    }

    pub fn import(&mut self, provider: Provider, params: &[TypeId], results: &[TypeId]) -> FuncId {
        let mut layouts = Layouts::default();
        layouts.extend(&self.module.types).unwrap();
        let mut function = Function { name: "forward".to_owned(), ..Function::default() };
        let args: Vec<Operand> =
            layouts.leaves(params).map(|kind| function.add_register(kind).into()).collect();
        let outputs: Vec<_> =
            layouts.leaves(results).map(|kind| function.add_register(kind)).collect();
        let import = ImportId::new(self.module.imports.len());
        function.params = args.len() as u32;
        function.results = layouts.leaves(results).collect();
        function.blocks.push(Block {
            instrs: vec![Instr::new(Op::CallImport { import }, &outputs, &args, SiteId(0))],
            exit: Exit::Return(outputs.iter().map(|&reg| reg.into()).collect()),
        });
        self.module.imports.push(Import {
            provider,
            params: params.to_vec(),
            results: results.to_vec(),
        });
        self.module.functions.push(function);
        FuncId::new(self.module.functions.len() - 1)
    }

    pub fn link<S>(self, function: Option<HostFn<S>>) -> Linked<S> {
        let program = Program::new(verify(self.module).unwrap(), None).unwrap();
        Linked::new(program, |_, _| function.clone()).unwrap()
    }

    pub fn vm(self, stress: Stress) -> Vm {
        let mut vm = Vm::new(&self.link(None));
        vm.set_stress(stress);
        vm
    }
}

/// Calls a function, and gives its slots.
pub fn call<S>(scope: &mut Scope<'_, S>, function: FuncId, args: &[u64]) -> [u64; 8] {
    let mut slots = [0; 8];
    slots[..args.len()].copy_from_slice(args);
    scope.call(function, &mut slots).unwrap();
    slots
}

/// Calls a function that gives a string.
pub fn call_for_string<S>(scope: &mut Scope<'_, S>, function: FuncId, args: &[u64]) -> String {
    let string = call(scope, function, args)[0];
    scope.string(string).unwrap().to_owned()
}

/// The elements of an array of strings.
pub fn strings<S>(scope: &mut Scope<'_, S>, array: u64) -> Vec<String> {
    let len = scope.array_len(array).unwrap();
    let read = |index| {
        let (mut scope, mut item) = (scope.nested(), [0]);
        scope.array_get(array, index, &mut item).unwrap();
        scope.string(item[0]).unwrap().to_owned()
    };
    (0..len).map(read).collect()
}
