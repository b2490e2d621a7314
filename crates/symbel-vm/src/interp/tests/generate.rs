//! Random modules that are dense in what the translator fuses, and in reasons not to fuse it.

use fastrand::Rng;
use symbel_bytecode::*;

use super::writer::{self, BURN, Writer};

const NODE: TypeId = TypeId(10);
const MAYBE_NODE: TypeId = TypeId(11);
const RECORD: TypeId = TypeId(12);
const INTS: TypeId = TypeId(13);
const FLOATS: TypeId = TypeId(14);
const RECORDS: TypeId = TypeId(15);
const NODES: TypeId = TypeId(16);

/// The types of the fields of `NODE`, of the globals, and of each function's variables.
const TYPES: [TypeId; 11] = {
    use TypeId as T;
    [T::INT, T::INT, T::FLOAT, T::FLOAT, T::VEC2, T::VEC3, MAYBE_NODE, INTS, FLOATS, RECORDS, NODES]
};
const KINDS: [Kind; 11] = {
    use Kind::*;
    [
        Int,
        Int,
        Float,
        Float,
        Vec2,
        Vec3,
        Nullable(NODE),
        Ref(INTS),
        Ref(FLOATS),
        Ref(RECORDS),
        Ref(NODES),
    ]
};
/// The leaves of each array type.
const ELEMENTS: [(TypeId, &[Kind]); 4] = [
    (INTS, &[Kind::Int]),
    (FLOATS, &[Kind::Float]),
    (RECORDS, &[Kind::Int, Kind::Int, Kind::Float, Kind::Vec3]),
    (NODES, &[Kind::Nullable(NODE)]),
];
const OBJECT: Kind = Kind::Ref(NODE);
/// The results of each function. Each but the first takes `OBJECT`, and then its results' kinds.
const RESULTS: [&[Kind]; 6] = [
    &[],
    &[Kind::Int],
    &[Kind::Float],
    &[Kind::Vec3],
    &[OBJECT],
    &[Kind::Int, Kind::Vec3, Kind::Float],
];

/// The host function that takes an integer, a float and two vectors.
pub const LOG: ImportId = ImportId(0);
/// The host function that does nothing.
pub const IDLE: ImportId = ImportId(1);

/// A module whose first function runs the others, and logs what they compute.
pub fn module(seed: u64) -> Module {
    let record = |name: &str, types: &[TypeId]| {
        let field = |(index, &ty)| Field { name: Name::from(&*format!("f{index}")), ty };
        Record { name: name.into(), fields: types.iter().enumerate().map(field).collect() }
    };
    let mut module = writer::module();
    module.types.extend([
        Type::Object(Object {
            role: Role::Class,
            record: record("Node", &TYPES),
            implements: vec![],
        }),
        Type::Optional(NODE),
        Type::Struct(record("Record", &[TypeId::INT, TypeId::INT, TypeId::FLOAT, TypeId::VEC3])),
    ]);
    module.types.extend([TypeId::INT, TypeId::FLOAT, RECORD, MAYBE_NODE].map(Type::Array));
    for (index, ty) in TYPES.into_iter().enumerate() {
        let name = Name::from(&*format!("g{index}"));
        module.globals.push(Global { name, ty, set: None, mutable: true, internal: false });
    }
    let logged = vec![TypeId::INT, TypeId::FLOAT, TypeId::VEC2, TypeId::VEC3];
    for (name, params) in [("log", logged), ("idle", vec![])] {
        module.imports.push(Import {
            provider: Provider::Host(name.into()),
            params,
            results: vec![],
        });
    }
    let mut rng = Rng::with_seed(seed);
    for index in 0..RESULTS.len() {
        Generator::new(rng.fork(), index).add_function(&mut module);
    }
    module
}

struct Generator {
    rng: Rng,
    index: usize,
    code: Writer,
    /// The registers that every block may read.
    variables: Vec<Reg>,
    /// Those that the current block has set.
    recent: Vec<Reg>,
    depth: u32,
}

impl Generator {
    fn new(rng: Rng, index: usize) -> Generator {
        let params = if index == 0 { vec![] } else { [&[OBJECT], RESULTS[index]].concat() };
        let (code, variables) =
            (Writer::new(&params, RESULTS[index]), (0..params.len()).map(Reg::new).collect());
        Generator { rng, index, code, variables, recent: vec![], depth: 0 }
    }

    fn below(&mut self, bound: usize) -> usize {
        self.rng.usize(..bound)
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    fn compute(&mut self, kind: Kind, op: Op, args: &[Operand]) -> Operand {
        let reg = self.code.value(op, kind, args);
        self.recent.push(reg);
        reg.into()
    }

    fn end_block(&mut self, exit: Exit) {
        let next = self.code.block();
        self.code.end(exit, next);
        self.recent.clear();
    }

    fn add_function(mut self, module: &mut Module) {
        self.code.emit(BURN, &[], &[]);
        self.set_up_variables();
        let rounds = self.compute(Kind::Int, Op::Move, &[Operand::Int(3)]);
        self.end_block(Exit::Jump(BlockId(1)));
        let last = 2 + self.below(7);
        let mut tested = None;
        for block in 1..last {
            // Only where no other block leads here, since the tested register may be a temporary.
            let ways = self
                .code
                .function
                .blocks
                .iter()
                .filter(|from| from.exit.targets().contains(&BlockId::new(block)));
            if let (1, Some(maybe)) = (ways.count(), tested.take()) {
                self.compute(OBJECT, Op::Unwrap, &[maybe]);
            }
            (0..self.below(4)).for_each(|_| self.statement());
            let [a, b, c] =
                [(); 3].map(|()| BlockId::new(block + 1 + self.below((last - block).min(3))));
            let exit = match self.below(6) {
                0 => Exit::Jump(a),
                1 => Exit::Switch(self.operand(Kind::Int), vec![a, b, c]),
                2 => {
                    self.code.emit(BURN, &[], &[]);
                    self.code.emit(Op::Sub, &[rounds.reg().unwrap()], &[rounds, Operand::Int(1)]);
                    let again = self.compute(Kind::Int, Op::Lt, &[Operand::Int(0), rounds]);
                    Exit::Branch(again, [BlockId(1), a])
                }
                3 => {
                    tested = Some(self.operand(Kind::Nullable(NODE)))
                        .filter(|value| value.reg().is_some());
                    let args = [tested.unwrap_or(Operand::Null), Operand::Null];
                    Exit::Branch(
                        self.compute(Kind::Int, Op::Same, &args),
                        [a, BlockId::new(block + 1)],
                    )
                }
                _ => Exit::Branch(self.condition(), [a, b]),
            };
            self.end_block(exit);
        }
        (0..if self.index == 0 { 12 } else { self.below(2) }).for_each(|_| self.log());
        let values = self.operands(RESULTS[self.index]);
        self.code.finish(module, &values);
    }

    fn set_up_variables(&mut self) {
        let mut values = Vec::new();
        for (leaf, kind) in (0..).zip(KINDS) {
            let value = if self.index > 0 {
                self.compute(kind, Op::GetField { ty: NODE, leaf }, &[Reg(0).into()])
            } else {
                let value = self.fresh(kind);
                self.code.emit(Op::SetGlobal { global: GlobalId(leaf), leaf: 0 }, &[], &[value]);
                value
            };
            values.push(value);
        }
        if self.index == 0 {
            let node = self.compute(OBJECT, Op::New { ty: NODE }, &values);
            self.code.emit(Op::SetField { ty: NODE, leaf: 6 }, &[], &[node, node]);
            values.push(node);
        }
        self.variables.extend(values.iter().filter_map(|value| value.reg()));
    }

    /// A register that owes nothing to any variable.
    fn fresh(&mut self, kind: Kind) -> Operand {
        match kind {
            Kind::Vec2 | Kind::Vec3 => {
                let lanes: Vec<_> =
                    (0..kind.lanes().unwrap()).map(|_| self.constant(Kind::Float)).collect();
                self.compute(kind, Op::VNew, &lanes)
            }
            Kind::Ref(ty) => {
                let array = self.compute(kind, Op::NewArray { ty }, &[Operand::Int(2)]);
                for _ in 0..6 {
                    let leaves =
                        ELEMENTS[ty.index() - INTS.index()].1.iter().map(|&leaf| self.fresh(leaf));
                    let args: Vec<_> = [array].into_iter().chain(leaves).collect();
                    self.code.emit(Op::PushItem { ty }, &[], &args);
                }
                array
            }
            _ => {
                let constant = self.constant(kind);
                self.compute(kind, Op::Move, &[constant])
            }
        }
    }

    fn constant(&mut self, kind: Kind) -> Operand {
        match kind {
            Kind::Int => {
                Operand::Int(self.pick(&[1, 1, 2, 3, 4, 7, -1, -5, 1 << 40, 1000, i64::MIN]))
            }
            Kind::Float => Operand::float(self.pick(&[0.0, 0.5, 1.0, -2.25, 3.0, 0.1])),
            _ => Operand::Null,
        }
    }

    fn register(&mut self, kind: Kind, recent: bool) -> Option<Reg> {
        let all = if recent { &self.recent } else { &self.variables }.iter().rev();
        let fitting: Vec<Reg> = all
            .copied()
            .filter(|reg| self.code.function.registers[reg.index()] == kind)
            .take(3)
            .collect();
        (!fitting.is_empty()).then(|| self.pick(&fitting))
    }

    fn variable(&mut self, kind: Kind) -> Reg {
        self.register(kind, false).expect("there is a variable of each kind")
    }

    fn operands(&mut self, kinds: &[Kind]) -> Vec<Operand> {
        kinds.iter().map(|&kind| self.operand(kind)).collect()
    }

    fn operand(&mut self, kind: Kind) -> Operand {
        self.depth += 1;
        let operand = match self.below(10) {
            0..5 if self.depth < 4 => self.expression(kind),
            5 | 6 if matches!(kind, Kind::Int | Kind::Float | Kind::Nullable(_)) => {
                self.constant(kind)
            }
            7 => self.register(kind, true).unwrap_or_else(|| self.variable(kind)).into(),
            _ => self.variable(kind).into(),
        };
        // Something that may change what the operand was computed from.
        if self.depth < 3 && self.below(12) == 0 {
            self.statement();
        }
        self.depth -= 1;
        operand
    }

    /// A number below 4, but for a rare error.
    fn small(&mut self) -> Operand {
        match self.below(120) {
            0 => self.operand(Kind::Int),
            1..40 => Operand::Int(self.below(4) as i64),
            _ => {
                let any = self.operand(Kind::Int);
                self.compute(Kind::Int, Op::And, &[any, Operand::Int(3)])
            }
        }
    }

    /// The operations that read and write some place of `kind`, and their operands.
    fn place(&mut self, kind: Kind) -> Option<(Op, Op, Vec<Operand>)> {
        let leaves = |kinds: &[Kind]| {
            (0..).zip(kinds).filter(|leaf| *leaf.1 == kind).map(|leaf| leaf.0).collect::<Vec<u32>>()
        };
        let (ty, element) = self.pick(&ELEMENTS);
        let (in_element, in_node) = (leaves(element), leaves(&KINDS));
        if !in_element.is_empty() {
            let (leaf, args) =
                (self.pick(&in_element), vec![self.operand(Kind::Ref(ty)), self.small()]);
            return Some((Op::GetItem { ty, leaf }, Op::SetItem { ty, leaf }, args));
        }
        let leaf = (!in_node.is_empty()).then(|| self.pick(&in_node))?;
        Some(if self.below(3) == 0 {
            let global = GlobalId(leaf);
            (Op::GetGlobal { global, leaf: 0 }, Op::SetGlobal { global, leaf: 0 }, vec![])
        } else {
            (
                Op::GetField { ty: NODE, leaf },
                Op::SetField { ty: NODE, leaf },
                vec![self.operand(OBJECT)],
            )
        })
    }

    fn read(&mut self, kind: Kind, op: Op, args: &[Operand]) -> Operand {
        if matches!((op, kind), (Op::GetGlobal { .. }, Kind::Ref(_))) {
            let maybe = self.compute(kind.or_null(), op, args);
            return self.compute(kind, Op::Unwrap, &[maybe]);
        }
        self.compute(kind, op, args)
    }

    fn arithmetic(&mut self, kind: Kind) -> Option<Op> {
        use Op::*;
        Some(match kind {
            Kind::Int => self.pick(&[Add, Add, Add, Sub, Sub, Mul, Mul, And, Or, Xor, Min, Max]),
            Kind::Float => self.pick(&[FAdd, FAdd, FSub, FSub, FMul, FMul, FMul, FDiv, FMin, FMax]),
            Kind::Vec2 | Kind::Vec3 => self.pick(&[VAdd, VAdd, VSub, VMul, VDiv]),
            _ => return None,
        })
    }

    fn condition(&mut self) -> Operand {
        use Op::*;
        let (op, kind) = match self.below(8) {
            0 => return self.operand(Kind::Int),
            1 => (Same, Kind::Nullable(NODE)),
            2 | 3 => (self.pick(&[FEq, FNe, FLt, FLt, FLe]), Kind::Float),
            _ => (self.pick(&[Eq, Ne, Lt, Le]), Kind::Int),
        };
        let mut args = self.operands(&[kind, kind]);
        args.rotate_left(self.below(2));
        self.compute(Kind::Int, op, &args)
    }

    fn expression(&mut self, kind: Kind) -> Operand {
        use Kind::{Float, Int};
        use Op::*;
        let (choice, vector) = (self.below(20), self.pick(&[Kind::Vec2, Kind::Vec3]));
        if let (0..7, Some(op)) = (choice, self.arithmetic(kind)) {
            let args = self.operands(&[kind, kind]);
            return self.compute(kind, op, &args);
        }
        if let (0..13, Some((op, _, args))) =
            (choice, (choice < 13).then(|| self.place(kind)).flatten())
        {
            return self.read(kind, op, &args);
        }
        let (op, args) = match (choice, kind) {
            (13, _) => (Select, [vec![self.condition()], self.operands(&[kind, kind])].concat()),
            (14 | 15, Int) => {
                (self.pick(&[Div, Rem, FloorMod]), vec![self.operand(Int), self.constant(Int)])
            }
            (16, Int) => (self.pick(&[Shl, Shr, Ushr]), vec![self.operand(Int), self.small()]),
            (17, Int) => return self.condition(),
            (18, Int) => (Len { ty: INTS }, self.operands(&[Kind::Ref(INTS)])),
            (_, Int) if self.below(30) == 0 => (Div, self.operands(&[Int, Int])),
            (_, Int) if self.below(20) == 0 => (ToInt, self.operands(&[Float])),
            (_, Int) => (self.pick(&[Abs, CountOnes, Move]), self.operands(&[Int])),
            (14 | 15, Float) => (VLane { lane: self.below(2) as u32 }, self.operands(&[vector])),
            (16, Float) => (VDot, self.operands(&[vector, vector])),
            (17, Float) => (ToFloat, self.operands(&[Int])),
            (_, Float) => {
                (self.pick(&[FNeg, FAbs, Sqrt, Floor, Sin, Move]), self.operands(&[Float]))
            }
            (14 | 15, Kind::Vec2 | Kind::Vec3) => (VSplat, self.operands(&[Float])),
            (16, Kind::Vec2 | Kind::Vec3) => {
                (VNew, self.operands(&[Float; 3][..kind.lanes().unwrap()]))
            }
            (_, Kind::Vec2 | Kind::Vec3) => {
                (VWith { lane: self.below(2) as u32 }, self.operands(&[kind, Float]))
            }
            (14, OBJECT) => (New { ty: NODE }, self.operands(&KINDS)),
            (15, OBJECT) if self.below(8) == 0 => {
                (Unwrap, vec![self.variable(Kind::Nullable(NODE)).into()])
            }
            (_, Kind::Nullable(_)) => (Move, self.operands(&[OBJECT])),
            _ => (Move, self.operands(&[kind])),
        };
        self.compute(kind, op, &args)
    }

    fn log(&mut self) {
        let args = self.operands(&[Kind::Int, Kind::Float, Kind::Vec2, Kind::Vec3]);
        self.code.emit(Op::CallImport { import: LOG }, &[], &args);
    }

    /// A variable, or a new register.
    fn destination(&mut self, kind: Kind, taken: &[Reg]) -> Reg {
        let variable = self.variable(kind);
        if self.below(2) == 0 && !taken.contains(&variable) {
            variable
        } else {
            self.code.function.add_register(kind)
        }
    }

    fn emit_to_any(&mut self, op: Op, kinds: &[Kind], args: &[Operand]) {
        let mut results = Vec::new();
        kinds.iter().for_each(|&kind| results.push(self.destination(kind, &results)));
        self.code.emit(op, &results, args);
        self.recent.extend(results);
    }

    fn statement(&mut self) {
        let kind = if self.below(4) == 0 { self.pick(&KINDS) } else { self.pick(&KINDS[..6]) };
        let (ty, element) = self.pick(&ELEMENTS);
        match self.below(16) {
            0..4 => {
                let variable = self.variable(kind);
                let (op, args) = match self.arithmetic(kind) {
                    Some(op) => (op, vec![variable.into(), self.operand(kind)]),
                    None => (Op::Move, self.operands(&[kind])),
                };
                self.code.emit(op, &[variable], &args);
            }
            4 | 5 => {
                let (kind, value) = (kind, self.operand(kind));
                let variable = self.variable(kind);
                self.code.emit(Op::Move, &[variable], &[value]);
            }
            6..11 => {
                let Some((read, write, mut args)) = self.place(kind) else { return };
                let value = match self.arithmetic(kind).filter(|_| self.below(3) > 0) {
                    Some(op) => {
                        let parts = [self.read(kind, read, &args), self.operand(kind)];
                        self.compute(kind, op, &parts)
                    }
                    None => self.operand(kind),
                };
                args.push(value);
                self.code.emit(write, &[], &args);
            }
            11 => {
                let args = [self.operands(&[Kind::Ref(ty)]), self.operands(element)].concat();
                self.code.emit(Op::PushItem { ty }, &[], &args);
                if self.below(2) == 0 {
                    self.emit_to_any(Op::PopItem { ty }, element, &args[..1]);
                }
            }
            12 => {
                let (ty, element) = ELEMENTS[2];
                let (array, index, values) =
                    (self.operand(Kind::Ref(ty)), self.small(), self.operands(element));
                let reads = self.below(2) == 0;
                for (leaf, (kind, value)) in (0..).zip(element.iter().zip(values)) {
                    if reads {
                        self.emit_to_any(Op::GetItem { ty, leaf }, &[*kind], &[array, index]);
                    } else {
                        self.code.emit(Op::SetItem { ty, leaf }, &[], &[array, index, value]);
                    }
                }
            }
            13 | 14 if self.index + 1 < RESULTS.len() => {
                let callee = self.index + 1 + self.below(RESULTS.len() - self.index - 1);
                let args = self.operands(&[&[OBJECT], RESULTS[callee]].concat());
                self.emit_to_any(
                    Op::Call { function: FuncId::new(callee) },
                    RESULTS[callee],
                    &args,
                );
            }
            _ => self.log(),
        }
    }
}
