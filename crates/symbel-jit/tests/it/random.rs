//! Random bytecode behaves alike on both engines, in shapes that no source compiles to.
//!
//! They aim at what the translator reasons about: indexes near the ends of arrays that change size,
//! aliased objects, references that live across collections, and jumps into the middle of loops.
//! `SYMBEL_PROGRAMS` sets how many run.

use fastrand::Rng;
use symbel_bytecode::{
    BlockId, Exit, Field, FuncId, Global, GlobalId, Implementation, Import, ImportId, Interface,
    Kind, Method, Module, Native, Object, Op, Operand, Provider, Record, Reg, Role, Type, TypeId,
};
use symbel_jit::Policy;
use symbel_vm::{Fuel, Limits, Stress};

use crate::support::{BURN, Writer, call, is_native, load, module, vm};

const INTS: TypeId = TypeId(10);
/// `class Node : Visitable { int value; Node? next; }`
const NODE: TypeId = TypeId(11);
const NEXT: TypeId = TypeId(12);
const NODES: TypeId = TypeId(13);
const VISITABLE: TypeId = TypeId(14);

/// A hash of all that the program has observed.
const HASH: GlobalId = GlobalId(0);
/// How many loop rounds, jumps and calls it may still make.
const STEPS: GlobalId = GlobalId(1);

const FUNCTIONS: u32 = 3;
const PARAMS: [Kind; 4] = [Kind::Ref(NODE), Kind::Int, Kind::Ref(INTS), Kind::Ref(NODES)];
const RESULTS: [Kind; 2] = [Kind::Int, Kind::Ref(NODE)];

const VALUE: Op = Op::GetField { ty: NODE, leaf: 0 };

struct Generator<'a> {
    rng: &'a mut Rng,
    code: Writer,
    variables: Vec<Reg>,
    /// Blocks that any jump may go to.
    labels: Vec<BlockId>,
    /// Whether it makes such jumps.
    tangled: bool,
}

impl Generator<'_> {
    fn variable(&mut self, kind: Kind) -> Reg {
        let fitting: Vec<_> = self
            .variables
            .iter()
            .filter(|reg| self.code.function.registers[reg.index()] == kind)
            .collect();
        *self.rng.choice(fitting).unwrap()
    }

    fn reference(&mut self, ty: TypeId) -> Operand {
        self.variable(Kind::Ref(ty)).into()
    }

    fn int(&mut self) -> Operand {
        match self.rng.u8(..16) {
            0 => Operand::Int(self.rng.choice([i64::MIN, i64::MAX]).unwrap()),
            1..6 => Operand::Int(self.rng.i64(-1..5)),
            _ => self.variable(Kind::Int).into(),
        }
    }

    fn condition(&mut self) -> Operand {
        let args = [self.int(), self.int()];
        self.code.int(self.rng.choice([Op::Lt, Op::Le, Op::Eq, Op::Ne, Op::And]).unwrap(), &args)
    }

    fn observe(&mut self, value: Operand) {
        let before = self.code.int(Op::GetGlobal { global: HASH, leaf: 0 }, &[]);
        let scaled = self.code.int(Op::Mul, &[before, Operand::Int(31)]);
        let after = self.code.int(Op::Add, &[scaled, value]);
        self.code.emit(Op::SetGlobal { global: HASH, leaf: 0 }, &[], &[after]);
    }

    fn step(&mut self) {
        self.code.emit(BURN, &[], &[]);
        let before = self.code.int(Op::GetGlobal { global: STEPS, leaf: 0 }, &[]);
        let left = self.code.int(Op::Sub, &[before, Operand::Int(1)]);
        self.code.emit(Op::SetGlobal { global: STEPS, leaf: 0 }, &[], &[left]);
        let is_over = self.code.int(Op::Lt, &[left, Operand::Int(0)]);
        let results = [self.int(), self.reference(NODE)];
        self.code.return_if(is_over, &results);
    }

    /// An array, and a variable of the kind of its elements.
    fn array(&mut self) -> (TypeId, Operand, Reg) {
        let (ty, kind) = if self.rng.bool() { (INTS, Kind::Int) } else { (NODES, Kind::Ref(NODE)) };
        (ty, self.reference(ty), self.variable(kind))
    }

    fn access(&mut self, (ty, array, item): (TypeId, Operand, Reg), index: Operand) {
        if self.rng.bool() {
            self.code.emit(Op::GetItem { ty, leaf: 0 }, &[item], &[array, index]);
        } else {
            self.code.emit(Op::SetItem { ty, leaf: 0 }, &[], &[array, index, item.into()]);
        }
    }

    fn statements(&mut self, depth: u32) {
        for _ in 0..self.rng.u8(1..6) {
            match self.rng.u8(..if depth == 0 { 14 } else { 20 }) {
                0..4 => self.arithmetic(),
                4..8 => self.use_array(),
                8..12 => self.use_object(),
                12 => self.call(),
                13 => self.jump(),
                14..17 => self.choose(depth - 1),
                _ => self.count(depth - 1),
            }
        }
    }

    fn arithmetic(&mut self) {
        let (result, a, b) = (self.variable(Kind::Int), self.int(), self.int());
        let ops = [
            Op::Add,
            Op::Add,
            Op::Sub,
            Op::Sub,
            Op::Mul,
            Op::And,
            Op::Or,
            Op::Xor,
            Op::Min,
            Op::Max,
        ];
        match self.rng.u8(..6) {
            0 => {
                let op = self
                    .rng
                    .choice([Op::Div, Op::Rem, Op::FloorMod, Op::Shl, Op::Shr, Op::Ushr])
                    .unwrap();
                self.code.emit(op, &[result], &[a, Operand::Int(self.rng.i64(1..6))]);
            }
            1 => {
                let condition = self.condition();
                self.code.emit(Op::Select, &[result], &[condition, a, b]);
            }
            _ => self.code.emit(self.rng.choice(ops).unwrap(), &[result], &[a, b]),
        }
        self.observe(result.into());
    }

    fn use_array(&mut self) {
        let (ty, array, item) = self.array();
        let len = self.code.int(Op::Len { ty }, &[array]);
        let (spare, any) = (self.code.int(Op::Lt, &[Operand::Int(2), len]), self.int());
        match self.rng.u8(..40) {
            0 => self.access((ty, array, item), any),
            1..10 => self.code.emit(Op::PushItem { ty }, &[], &[array, item.into()]),
            10..15 => {
                self.code.when(spare, |code| code.emit(Op::PopItem { ty }, &[item], &[array]))
            }
            15..18 => {
                let import = ImportId::new(usize::from(ty == NODES));
                let copy = self.variable(Kind::Ref(ty));
                self.code.emit(Op::CallImport { import }, &[copy], &[array]);
            }
            18..21 => {
                let fresh = self.code.value(
                    Op::NewArray { ty },
                    Kind::Ref(ty),
                    &[Operand::Int(self.rng.i64(0..40))],
                );
                (0..3).for_each(|_| {
                    self.code.emit(Op::PushItem { ty }, &[], &[fresh.into(), item.into()])
                });
                self.code.emit(Op::Move, &[array.reg().unwrap()], &[fresh.into()]);
            }
            21..24 => {
                let alias = self.variable(Kind::Ref(ty));
                self.code.emit(Op::Move, &[alias], &[array]);
            }
            24..30 => {
                let last = self.code.int(Op::Sub, &[len, Operand::Int(1)]);
                self.access((ty, array, item), last);
            }
            _ => {
                let index = self.code.int(Op::FloorMod, &[any, len]);
                self.access((ty, array, item), index);
            }
        }
    }

    fn use_object(&mut self) {
        let (node, other, value) =
            (self.variable(Kind::Ref(NODE)), self.reference(NODE), self.int());
        let next = if self.rng.u8(..4) == 0 { Operand::Null } else { other };
        match self.rng.u8(..6) {
            0 | 1 => self.code.emit(Op::New { ty: NODE }, &[node], &[value, next]),
            2 => self.code.emit(Op::SetField { ty: NODE, leaf: 0 }, &[], &[node.into(), value]),
            3 => self.code.emit(Op::SetField { ty: NODE, leaf: 1 }, &[], &[node.into(), next]),
            _ => {
                let mut next = self.code.value(
                    Op::GetField { ty: NODE, leaf: 1 },
                    Kind::Nullable(NODE),
                    &[other],
                );
                if self.rng.bool() {
                    next = self.code.value(
                        Op::Cast { ty: NODE },
                        Kind::Nullable(NODE),
                        &[next.into()],
                    );
                }
                let is_null = self.code.int(Op::Same, &[next.into(), Operand::Null]);
                let is_there = self.code.int(Op::Eq, &[is_null, Operand::Int(0)]);
                let tested = if self.rng.u8(..30) == 0 { Operand::Int(1) } else { is_there };
                self.code.when(tested, |code| code.emit(Op::Unwrap, &[node], &[next.into()]));
            }
        }
        let any = self.reference(NODE);
        let value = self.code.int(VALUE, &[any]);
        self.observe(value);
    }

    fn call(&mut self) {
        let args = PARAMS.map(|kind| self.variable(kind).into());
        let results = RESULTS.map(|kind| self.variable(kind));
        if self.rng.bool() {
            self.code.emit(
                Op::Call { function: FuncId(self.rng.u32(..FUNCTIONS)) },
                &results,
                &args,
            );
        } else {
            self.code.emit(Op::CallMethod { ty: VISITABLE, method: 0 }, &results[..1], &args);
        }
    }

    fn jump(&mut self) {
        if self.tangled {
            let (index, next) = (self.int(), self.code.block());
            self.step();
            let mut targets: Vec<_> = (0..self.rng.u8(..7))
                .filter_map(|_| self.rng.choice(&self.labels).copied())
                .collect();
            targets.push(next);
            self.labels.push(next);
            self.code.end(Exit::Switch(index, targets), next);
        }
    }

    fn choose(&mut self, depth: u32) {
        let (condition, [yes, no, after]) = (self.condition(), [(); 3].map(|()| self.code.block()));
        self.code.end(Exit::Branch(condition, [yes, no]), yes);
        for next in [no, after] {
            self.statements(depth);
            self.code.end(Exit::Jump(after), next);
        }
    }

    /// A loop over an array, tested at its top or at its bottom, whose body may change all of that.
    fn count(&mut self, depth: u32) {
        let (array, [test, body, after]) = (self.array(), [(); 3].map(|()| self.code.block()));
        let (counter, end) = (self.variable(Kind::Int), self.variable(Kind::Int));
        self.code.emit(Op::Len { ty: array.0 }, &[end], &[array.1]);
        self.code.emit(Op::Move, &[counter], &[Operand::Int(self.rng.i64(0..2))]);
        let go_round = |this: &mut Self, next| {
            let is_inside = this.code.int(Op::Lt, &[counter.into(), end.into()]);
            this.code.end(Exit::Branch(is_inside, [body, after]), next);
        };
        let tests_at_top = self.rng.bool();
        self.code.end(Exit::Jump(test), test);
        go_round(self, body);
        self.step();
        self.access(array, counter.into());
        self.statements(depth);
        let stride = self.rng.choice([1, 1, 1, 2, -1]).unwrap();
        self.code.emit(Op::Add, &[counter], &[counter.into(), Operand::Int(stride)]);
        if tests_at_top { self.code.end(Exit::Jump(test), after) } else { go_round(self, after) }
    }
}

fn declarations() -> Module {
    let mut module = module();
    let fields =
        [("value", TypeId::INT), ("next", NEXT)].map(|(name, ty)| Field { name: name.into(), ty });
    let visit = Method {
        name: "visit".to_owned(),
        params: vec![TypeId::INT, INTS, NODES],
        results: vec![TypeId::INT],
    };
    module.types.extend([
        Type::Array(TypeId::INT),
        Type::Object(Object {
            role: Role::Class,
            record: Record { name: "Node".into(), fields: fields.into() },
            implements: vec![Implementation {
                interface: VISITABLE,
                methods: vec![FuncId(FUNCTIONS)],
            }],
        }),
        Type::Optional(NODE),
        Type::Array(NODE),
        Type::Interface(Interface { name: "Visitable".into(), methods: vec![visit] }),
    ]);
    let global = |name: &str| Global {
        name: name.into(),
        ty: TypeId::INT,
        set: None,
        mutable: true,
        internal: false,
    };
    module.globals.extend(["hash", "steps"].map(global));
    let copy = |ty| Import {
        provider: Provider::Library(Native::ArrayCopy),
        params: vec![ty],
        results: vec![ty],
    };
    module.imports.extend([INTS, NODES].map(copy));
    module
}

/// A module, its function that runs from a seed, and its function that gives the hash.
fn generate(rng: &mut Rng) -> (Module, FuncId, FuncId) {
    let mut module = declarations();
    let params = [0, 1, 2, 3].map(|index| Operand::from(Reg(index)));
    for _ in 0..FUNCTIONS {
        let mut code = Writer::new(&PARAMS, &RESULTS);
        let copies = [0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 3, 3];
        let variables =
            copies.map(|param| code.value(Op::Move, PARAMS[param], &[params[param]])).into();
        let mut generator =
            Generator { tangled: rng.u8(..3) == 0, rng, code, variables, labels: Vec::new() };
        generator.step();
        (0..2).for_each(|_| generator.statements(2));
        let results = [generator.int(), generator.reference(NODE)];
        generator.code.finish(&mut module, &results);
    }
    let call_first = |code: &mut Writer, args: &[Operand]| {
        let results = RESULTS.map(|kind| code.function.add_register(kind));
        code.emit(BURN, &[], &[]);
        code.emit(Op::Call { function: FuncId(0) }, &results, args);
        code.int(VALUE, &[results[1].into()])
    };
    let mut visit = Writer::new(&PARAMS, &[Kind::Int]);
    let result = call_first(&mut visit, &params);
    visit.finish(&mut module, &[result]);

    let (mut main, seed) = (Writer::new(&[Kind::Int], &[Kind::Int]), params[0]);
    main.emit(Op::SetGlobal { global: STEPS, leaf: 0 }, &[], &[Operand::Int(60)]);
    let node = main.value(Op::New { ty: NODE }, Kind::Ref(NODE), &[seed, Operand::Null]).into();
    let [ints, nodes] = [(INTS, seed), (NODES, node)].map(|(ty, item)| {
        let array = main.value(Op::NewArray { ty }, Kind::Ref(ty), &[seed]).into();
        (0..4).for_each(|_| main.emit(Op::PushItem { ty }, &[], &[array, item]));
        array
    });
    let result = call_first(&mut main, &[node, seed, ints, nodes]);
    let main = main.finish(&mut module, &[result]);

    let mut hash = Writer::new(&[], &[Kind::Int]);
    let result = hash.int(Op::GetGlobal { global: HASH, leaf: 0 }, &[]);
    let hash = hash.finish(&mut module, &[result]);
    (module, main, hash)
}

#[test]
fn engines_agree() {
    for seed in 0..std::env::var("SYMBEL_PROGRAMS").map_or(30, |count| count.parse().unwrap()) {
        let rng = &mut Rng::with_seed(seed);
        let (module, main, hash) = generate(rng);
        let fuel = rng
            .choice([Fuel::Unlimited, Fuel::Unlimited, Fuel::PerCall(25), Fuel::PerCall(1_000)])
            .unwrap();
        let limits = Limits { fuel, depth: rng.choice([7, 1_000]).unwrap(), ..Limits::default() };
        let [expected, eager, switching] = [None, Some(Policy::Eager), Some(Policy::Switching)]
            .map(|policy| {
                let program = load(&module, policy);
                let runs = [Stress::Off, Stress::Full, Stress::Incremental].map(|stress| {
                    let mut vm = vm(&program);
                    vm.set_limits(limits);
                    vm.set_stress(stress);
                    let run = |input| {
                        (
                            call(&mut vm, main, &[input]).map(|slots| slots[0]),
                            vm.fuel_spent(),
                            call(&mut vm, hash, &[]),
                        )
                    };
                    [0, 1, 2, 3, 4].map(run)
                });
                assert!(
                    policy != Some(Policy::Eager)
                        || (0..=hash.0).all(|id| is_native(&program, FuncId(id)))
                );
                runs
            });
        for (got, expected) in [eager, switching]
            .iter()
            .flat_map(|runs| runs.as_flattened().iter().zip(expected.as_flattened()))
        {
            assert_eq!(got, expected, "program {seed}");
        }
    }
}

/// Each round moves the only reference to a node into a new one, which the collector does not scan.
#[test]
fn marking_sees_references_that_are_overwritten() {
    let (mut module, ..) = generate(&mut Rng::with_seed(0));
    let (mut code, rounds) = (Writer::new(&[Kind::Int], &[Kind::Int]), Reg(0));
    let new = |code: &mut Writer, value, next| {
        code.value(Op::New { ty: NODE }, Kind::Ref(NODE), &[value, next]).into()
    };
    let nodes = code.value(Op::NewArray { ty: NODES }, Kind::Ref(NODES), &[Operand::Int(0)]).into();
    for value in 0..64 {
        let node = new(&mut code, Operand::Int(value), Operand::Null);
        let holder = new(&mut code, Operand::Int(0), node);
        code.emit(Op::PushItem { ty: NODES }, &[], &[nodes, holder]);
    }
    let sum = code.value(Op::Move, Kind::Int, &[Operand::Int(0)]);
    let (round, after) = (code.block(), code.block());
    code.end(Exit::Jump(round), round);
    code.emit(BURN, &[], &[]);
    let index = code.int(Op::And, &[rounds.into(), Operand::Int(63)]);
    let holder =
        code.value(Op::GetItem { ty: NODES, leaf: 0 }, Kind::Ref(NODE), &[nodes, index]).into();
    let next = code.value(Op::GetField { ty: NODE, leaf: 1 }, Kind::Nullable(NODE), &[holder]);
    let node = code.value(Op::Unwrap, Kind::Ref(NODE), &[next.into()]).into();
    let value = code.int(VALUE, &[node]);
    code.emit(Op::Add, &[sum], &[sum.into(), value]);
    let fresh = new(&mut code, Operand::Int(0), node);
    code.emit(Op::SetField { ty: NODE, leaf: 1 }, &[], &[holder, Operand::Null]);
    code.emit(Op::SetItem { ty: NODES, leaf: 0 }, &[], &[nodes, index, fresh]);
    code.emit(Op::Sub, &[rounds], &[rounds.into(), Operand::Int(1)]);
    code.end(Exit::Branch(rounds.into(), [round, after]), after);
    let main = code.finish(&mut module, &[sum.into()]);

    let mut vm = vm(&load(&module, Some(Policy::Eager)));
    vm.set_stress(Stress::Incremental);
    assert_eq!(call(&mut vm, main, &[64 * 100]).unwrap()[0], 100 * (0..64).sum::<u64>());
}
