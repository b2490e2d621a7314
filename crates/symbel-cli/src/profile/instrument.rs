//! Makes a module keep a [`Mark`] of where it is in one global, and its callers' marks in a column.
//!
//! A function files its caller's mark on entry and puts it back on return. In between, it stores a
//! mark only where the place changes, so a loop within one source function runs as it did.

use symbel::bytecode::analysis::Cfg;
use symbel::bytecode::{
    Exit, Function, Global, GlobalId, Instr, Kind, Module, Name, Native, Op, Operand, Provider,
    Reg, Set, SiteId, Symbol, Type, TypeId,
};

use super::place::Places;

/// How many callers are kept. Deeper calls overwrite the outermost.
pub const MAX_DEPTH: usize = 1 << 12;

const PLACE_SHIFT: u32 = 13;
const MAX_PLACES: usize = 1 << 22;
const HASH_MASK: u64 = !(((MAX_PLACES as u64) << PLACE_SHIFT) - 1);
const HASH_FACTOR: u64 = 0x9e37_79b9_7f4a_7c15;

/// From the top bit down: a hash of the caller's mark, a place, and the row that holds the caller's mark.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Mark(pub u64);

impl Mark {
    /// No script is running, or only the code that this module adds.
    pub const IDLE: Mark = Mark(0);

    /// From 1.
    pub fn row(self) -> usize {
        self.0 as usize % (1 << PLACE_SHIFT)
    }

    pub fn place(self) -> usize {
        (self.0 >> PLACE_SHIFT) as usize % MAX_PLACES
    }

    /// What all marks of a call have in common.
    pub fn call(self) -> u64 {
        self.0 & HASH_MASK | self.row() as u64
    }

    /// The [`call`](Self::call) of a function that is entered from here. Each prologue computes the same.
    pub fn callee(self) -> u64 {
        self.0.wrapping_mul(HASH_FACTOR) & HASH_MASK | (self.0 % MAX_DEPTH as u64 + 1)
    }
}

/// How to read an instrumented module.
pub struct Instruments {
    pub here: GlobalId,
    pub callers: GlobalId,
    pub places: Places,
}

/// Fails if a mark has no room for all the places.
pub fn instrument(module: &mut Module) -> Option<Instruments> {
    let symbols = vec![Symbol { name: Name::default() }; MAX_DEPTH];
    module.types.push(Type::Set(Set { name: "$Depth".into(), symbols }));
    let depths = TypeId::new(module.types.len() - 1);
    let [here, callers] = [("$here", None), ("$callers", Some(depths))].map(|(name, set)| {
        let (name, ty) = (name.into(), TypeId::INT);
        module.globals.push(Global { name, ty, set, mutable: true, internal: true });
        GlobalId::new(module.globals.len() - 1)
    });
    let mut instruments = Instruments { here, callers, places: Places::default() };
    let mut functions = std::mem::take(&mut module.functions);
    functions.iter_mut().for_each(|function| instruments.add_marks(module, function));
    module.functions = functions;
    (instruments.places.places.len() <= MAX_PLACES).then_some(instruments)
}

/// What the global holds at some point of a function.
#[derive(Clone, Copy, PartialEq)]
enum Known {
    Unreached,
    Place(usize),
    Nothing,
}

impl Instruments {
    fn add_marks(&mut self, module: &Module, function: &mut Function) {
        let places: Vec<Vec<_>> = (function.blocks.iter())
            .map(|block| {
                // Engines drop most moves, and glue between source functions has no site.
                let counts = |instr: &Instr| {
                    instr.op != Op::Move
                        && (function.sites.is_empty() || instr.site.index() < function.sites.len())
                };
                let place = |instr| counts(instr).then(|| self.places.of(module, function, instr));
                block.instrs.iter().map(place).collect()
            })
            .collect();
        let starts = known_at_starts(module, function, &places);
        let [caller, call] = [(); 2].map(|()| function.add_register(Kind::Int));
        let mut blocks = std::mem::take(&mut function.blocks);
        for (index, (block, mut known)) in blocks.iter_mut().zip(starts).enumerate() {
            let site = block.instrs.first().map_or(SiteId(0), |instr| instr.site);
            let mut code = Code { function, instrs: Vec::new(), site };
            if index == 0 {
                self.prologue(&mut code, caller, call);
            }
            for (instr, &place) in block.instrs.drain(..).zip(&places[index]) {
                if let Some(place) = place.filter(|&place| known != Known::Place(place)) {
                    let mark = code.compute(Op::Add, call, (place as u64) << PLACE_SHIFT);
                    code.store(self.here, mark.into());
                }
                known = known.after(module, &instr, place);
                code.instrs.push(instr);
            }
            if let Exit::Return(_) = block.exit {
                code.store(self.here, caller.into());
            }
            block.instrs = code.instrs;
        }
        function.blocks = blocks;
    }

    fn prologue(&self, code: &mut Code<'_>, caller: Reg, call: Reg) {
        code.push(Op::GetGlobal { global: self.here, leaf: 0 }, &[caller], &[]);
        code.store(self.here, Operand::Int(Mark::IDLE.0 as i64));
        let depth = code.compute(Op::And, caller, MAX_DEPTH as u64 - 1);
        let row = code.compute(Op::Add, depth, 1);
        code.push(
            Op::SetColumn { global: self.callers, leaf: 0 },
            &[],
            &[row.into(), caller.into()],
        );
        let mixed = code.compute(Op::Mul, caller, HASH_FACTOR);
        let hash = code.compute(Op::And, mixed, HASH_MASK);
        code.push(Op::Add, &[call], &[hash.into(), row.into()]);
    }
}

impl Known {
    fn after(self, module: &Module, instr: &Instr, place: Option<usize>) -> Known {
        const PROTECT: Provider = Provider::Library(Native::Protect);
        match instr.op {
            // The functions of a job that fails do not return, so they put nothing back.
            Op::CallImport { import } if module.imports[import.index()].provider == PROTECT => {
                Known::Nothing
            }
            _ => place.map_or(self, Known::Place),
        }
    }

    fn meet(self, other: Known) -> Known {
        match self {
            Known::Unreached => other,
            _ if self == other => self,
            _ => Known::Nothing,
        }
    }
}

fn known_at_starts(
    module: &Module,
    function: &Function,
    places: &[Vec<Option<usize>>],
) -> Vec<Known> {
    let cfg = Cfg::of(function);
    let mut starts = vec![Known::Unreached; function.blocks.len()];
    starts[0] = Known::Nothing;
    let mut pending = vec![cfg.order()[0]];
    while let Some(block) = pending.pop() {
        let instrs = function.blocks[block.index()].instrs.iter().zip(&places[block.index()]);
        let end = instrs.fold(starts[block.index()], |known, (instr, &place)| {
            known.after(module, instr, place)
        });
        for &next in cfg.successors(block) {
            let known = starts[next.index()].meet(end);
            if std::mem::replace(&mut starts[next.index()], known) != known {
                pending.push(next);
            }
        }
    }
    starts
}

/// The new instructions of a block.
struct Code<'a> {
    function: &'a mut Function,
    instrs: Vec<Instr>,
    site: SiteId,
}

impl Code<'_> {
    fn push(&mut self, op: Op, results: &[Reg], args: &[Operand]) {
        self.instrs.push(Instr::new(op, results, args, self.site));
    }

    fn compute(&mut self, op: Op, value: Reg, constant: u64) -> Reg {
        let result = self.function.add_register(Kind::Int);
        self.push(op, &[result], &[value.into(), Operand::Int(constant as i64)]);
        result
    }

    fn store(&mut self, global: GlobalId, value: Operand) {
        self.push(Op::SetGlobal { global, leaf: 0 }, &[], &[value]);
    }
}
