//! Turns one function's bytecode into Cranelift IR.
//!
//! Blocks are visited down the dominator tree, and registers become SSA values on the way. The same
//! walk learns what the bytecode cannot say: the ranges of integers (`facts`), what memory holds (`memory`),
//! and which references the collector can already see (`roots`). A check, a load or a store that
//! these make needless is never written.
//!
//! At the header of a loop the walk has not yet seen the way back, so it guesses (`loops`). If a guess
//! turns out wrong, the function is translated again without it.

mod arrays;
mod calls;
mod division;
mod facts;
mod failure;
mod floats;
mod flow;
mod heap;
mod integers;
mod library;
mod loops;
mod maps;
mod memory;
mod roots;
mod strings;
mod structure;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, Block, InstBuilder, StackSlot, Value};
use cranelift_codegen::isa::CallConv;
use foldhash::{HashMap, HashSet};
use symbel_bytecode::analysis::Effects;
use symbel_bytecode::{BlockId, FuncId, Instr, Kind, Op, Operand, Reg, SiteId, Verified};
use symbel_vm::Program;
use symbel_vm::abi::{Mode, Trap};

use self::facts::{Facts, Range, Test};
use self::failure::Exits;
use self::flow::Edge;
use self::library::{MOST_INLINED, Site};
use self::loops::{Guess, Header};
use self::memory::Memory;
use self::roots::Roots;
use self::structure::Structure;
use crate::backend::convention::{Prototype, Symbol, Unit};
use crate::backend::emitter::{Emitter, Values};
use crate::backend::targets::Targets;

/// How many translations may guess. One more, which does not, always holds.
const GUESSING_ATTEMPTS: usize = 4;

/// What is known of the program around a function.
pub struct Surroundings<'a> {
    /// The program.
    pub program: &'a Program,
    /// Which kind of code is wanted.
    pub mode: Mode,
    /// What each call may do.
    pub effects: &'a Effects,
    /// By type, whether a value may be frozen.
    pub freezable: &'a [bool],
    /// Where indirect calls go.
    pub targets: &'a Targets,
    /// The functions that can be called directly.
    pub batched: &'a HashSet<FuncId>,
}

/// What the backend needs to know of a translated body.
pub struct Translated {
    /// The symbols that its relocations number.
    pub symbols: Vec<Symbol>,
    /// What it takes and returns.
    pub prototype: Prototype,
    /// Whether it calls bytecode functions, and so needs the limit of the stack.
    pub calls_scripts: bool,
    /// Whether it calls nothing, and so leaves the depth in the context alone.
    pub is_leaf: bool,
}

/// Writes the body of `unit` into `function`, unless it is too large to compile in linear time.
pub fn translate(
    function: &mut ir::Function,
    host: CallConv,
    around: &Surroundings,
    unit: Unit,
) -> Option<Translated> {
    let module = around.program.module();
    let structure = Structure::new(around, unit)?;
    let params = structure.params.iter().map(|reg| structure.function.registers[reg.index()]);
    let prototype = Prototype::new(around.mode, params, structure.function.results.iter().copied());
    let mut refuted = HashSet::default();
    for attempt in 0.. {
        function.clear();
        let code = Emitter::new(function, prototype.signature(), host);
        let refuted_before = refuted.len();
        let mut translator = Translator {
            around,
            module,
            unit,
            structure: &structure,
            prototype: &prototype,
            depth: code.params()[0],
            code,
            values: vec![None; structure.function.registers.len() + 1],
            site: SiteId(0),
            facts: Facts::default(),
            low_bits: HashMap::default(),
            waves: HashMap::default(),
            memory: Memory::default(),
            roots: Roots::default(),
            exits: Exits::default(),
            slots: None,
            inlined: 0,
            arrivals: structure.function.blocks.iter().map(|_| Vec::new()).collect(),
            headers: structure.function.blocks.iter().map(|_| None).collect(),
            visited: vec![false; structure.function.blocks.len()],
            guesses: attempt < GUESSING_ATTEMPTS,
            refuted: &mut refuted,
        };
        translator.prologue();
        translator.walk();
        translator.write_exits();
        let symbols = translator.code.finish();
        if refuted.len() == refuted_before {
            let Structure { calls_scripts, is_leaf, .. } = structure;
            return Some(Translated { symbols, prototype, calls_scripts, is_leaf });
        }
    }
    None
}

/// One attempt at one function.
struct Translator<'a> {
    around: &'a Surroundings<'a>,
    module: &'a Verified,
    unit: Unit,
    structure: &'a Structure<'a>,
    prototype: &'a Prototype,
    code: Emitter<'a>,

    /// What each live register holds. The last is the fuel.
    values: Vec<Option<Value>>,
    /// How many calls may still be nested in this one.
    depth: Value,
    /// Where the current instruction comes from.
    site: SiteId,
    facts: Facts,
    /// For a remainder by a power of two, the dividend and the bits of it that decide whether it is zero.
    low_bits: HashMap<Value, (Value, i64)>,
    /// The angles whose sine and cosine this block has computed.
    waves: HashMap<Value, [Value; 2]>,
    memory: Memory,
    roots: Roots,
    exits: Exits,
    /// The buffer for the arguments of imports.
    slots: Option<StackSlot>,
    /// How many calls of the library have been written out.
    inlined: usize,

    /// By block, the edges that wait for it to be visited.
    arrivals: Vec<Vec<Edge>>,
    /// By block, where an edge goes that comes later than that.
    headers: Vec<Option<Header>>,
    visited: Vec<bool>,
    guesses: bool,
    refuted: &'a mut HashSet<(BlockId, Guess)>,
}

impl Translator<'_> {
    fn walk(&mut self) {
        let mut pending = vec![(BlockId(0), self.facts.mark())];
        while let Some((id, scope)) = pending.pop() {
            self.facts.forget_since(scope);
            self.enter_block(id);
            self.site = SiteId(0);
            let block = &self.structure.function.blocks[id.index()];
            let mut held = self.structure.held_references(id).iter();
            self.waves.clear();
            for (index, instr) in block.instrs.iter().enumerate() {
                let collects = self.around.effects.may_collect(instr.op);
                let held = if collects { held.next().map_or(&[][..], Vec::as_slice) } else { &[] };
                self.instruction(instr, &block.instrs[index + 1..], id, held);
            }
            self.exit(id, &block.exit);
            self.visited[id.index()] = true;
            let children = self.structure.dominators.children(id).iter().rev();
            pending.extend(children.map(|&child| (child, self.facts.mark())));
        }
    }

    /// `rest` follows it in its block. `held` are the registers whose references must outlive a
    /// collection in it.
    fn instruction(&mut self, instr: &Instr, rest: &[Instr], block: BlockId, held: &[Reg]) {
        self.site = instr.site;
        let args: Values = instr.args.iter().map(|&arg| self.operand(arg)).collect();
        let held: Values = held.iter().map(|&reg| self.value(reg)).collect();
        let mut results = Values::new();
        match instr.op {
            Op::Move => results.push(args[0]),
            Op::Select => results.push(self.select(args[0], args[1], args[2])),
            Op::Burn { units } => self.burn(units),
            Op::Require { fault } => {
                let (test, fault) = (self.is_true(args[0]), self.int(u32::from(fault).into()));
                self.guard(test, Trap::Require, &[fault]);
            }

            Op::Add | Op::Sub | Op::Mul | Op::And | Op::Or | Op::Xor | Op::Min | Op::Max => {
                results.push(self.arithmetic(instr.op, args[0], args[1]));
            }
            Op::Div | Op::Rem | Op::FloorMod => {
                results.push(self.divide(instr.op, args[0], args[1]))
            }
            Op::Shl | Op::Shr | Op::Ushr => results.push(self.shift(instr.op, args[0], args[1])),
            Op::Abs | Op::CountOnes | Op::TrailingZeros => {
                results.push(self.int_unary(instr.op, args[0]))
            }
            Op::Eq | Op::Same => results.push(self.compare(IntCC::Equal, args[0], args[1])),
            Op::Ne => results.push(self.compare(IntCC::NotEqual, args[0], args[1])),
            Op::Lt => results.push(self.compare(IntCC::SignedLessThan, args[0], args[1])),
            Op::Le => results.push(self.compare(IntCC::SignedLessThanOrEqual, args[0], args[1])),

            Op::FAdd
            | Op::FSub
            | Op::FMul
            | Op::FDiv
            | Op::FRem
            | Op::FFloorMod
            | Op::FMin
            | Op::FMax
            | Op::Pow
            | Op::Atan2
            | Op::VAdd
            | Op::VSub
            | Op::VMul
            | Op::VDiv => {
                results.push(self.float_binary(instr.op, args[0], args[1]));
            }
            Op::FNeg
            | Op::FAbs
            | Op::Sqrt
            | Op::Floor
            | Op::Ceil
            | Op::Round
            | Op::Narrow
            | Op::Exp
            | Op::Log
            | Op::Tan
            | Op::Asin
            | Op::Acos
            | Op::Atan
            | Op::VNeg => {
                results.push(self.float_unary(instr.op, args[0]));
            }
            Op::Sin | Op::Cos => results.push(self.wave(instr, args[0], rest)),
            Op::FEq | Op::FNe | Op::FLt | Op::FLe => {
                results.push(self.float_compare(instr.op, args[0], args[1]))
            }
            Op::ToFloat => results.push(self.code.ins().fcvt_from_sint(ir::types::F64, args[0])),
            Op::ToInt => results.push(self.float_to_int(args[0])),
            Op::VNew | Op::VSplat => results.push(self.vector(&args)),
            Op::VLane { lane } => results.push(self.lane(args[0], lane)),
            Op::VWith { lane } => results.push(self.with_lane(args[0], lane, args[1])),
            Op::VDot => results.push(self.dot(args[0], args[1], self.lanes(instr.args[0]))),
            Op::VEq => {
                results.push(self.vectors_equal(args[0], args[1], self.lanes(instr.args[0])))
            }

            Op::Unwrap => results.push(self.unwrap(args[0])),
            Op::Cast { ty } => results.push(self.cast(ty, args[0])),
            Op::New { ty } => results.push(self.new_object(ty, &args, &held)),
            Op::GetField { ty, leaf } => results.push(self.read(self.field(ty, leaf, args[0]))),
            Op::SetField { ty, leaf } => self.overwrite(self.field(ty, leaf, args[0]), args[1]),
            Op::GetGlobal { global, leaf } | Op::GetColumn { global, leaf } => {
                let place = self.global(global, leaf, &args);
                results.push(self.read(place));
            }
            Op::SetGlobal { global, leaf } | Op::SetColumn { global, leaf } => {
                let place = self.global(global, leaf, &args);
                self.write(place, args[args.len() - 1]);
            }

            Op::NewArray { ty } => results.push(self.new_array(ty, args[0], &held)),
            Op::Len { ty } => results.push(self.array_len(ty, args[0])),
            Op::GetItem { ty, leaf } => results.push(self.get_item(ty, leaf, args[0], args[1])),
            Op::SetItem { ty, leaf } => self.set_item(ty, leaf, args[0], args[1], args[2]),
            Op::PushItem { ty } => self.push_item(ty, args[0], &args[1..], &held),
            Op::PopItem { ty } => results = self.pop_item(ty, args[0]),
            Op::StringLen => results.push(self.string_len(args[0])),
            Op::StringByte => results.push(self.string_byte(args[0], args[1])),

            Op::Call { .. } | Op::CallMethod { .. } | Op::CallTable { .. } => {
                results = self.call_script(instr.op, &args, &held);
            }
            Op::CallImport { import } => {
                let site = Site { import, args: &args, held: &held };
                let inlined = self.inlined(instr, block).filter(|_| self.inlined < MOST_INLINED);
                self.inlined += usize::from(inlined.is_some());
                results = match inlined {
                    Some(inlined) => self.write_out(inlined, site),
                    None => self.call_import(site),
                };
            }
        }
        for (&reg, value) in instr.results.iter().zip(results) {
            self.define(reg, value);
        }
    }

    fn operand(&mut self, operand: Operand) -> Value {
        match operand {
            Operand::Reg(reg) => self.value(reg),
            Operand::Int(constant) => self.int(constant),
            Operand::Float(bits) => self.code.ins().f64const(bits.get()),
            Operand::String(id) => self.int(self.around.program.string(id) as i64),
            Operand::Null => self.int(0),
        }
    }

    fn value(&self, reg: Reg) -> Value {
        self.values[reg.index()].expect("a verified function writes a register before it reads it")
    }

    fn define(&mut self, reg: Reg, value: Value) {
        self.values[reg.index()] = Some(value);
        match self.kind(reg) {
            Kind::Ref(_) => self.facts.narrow(value, Range::at_least(1)),
            Kind::Nullable(_) => self.facts.narrow(value, Range::at_least(0)),
            _ => {}
        }
    }

    fn kind(&self, reg: Reg) -> Kind {
        self.structure.function.registers.get(reg.index()).copied().unwrap_or(Kind::Int)
    }

    fn lanes(&self, vector: Operand) -> usize {
        self.structure
            .function
            .kind_of(vector)
            .and_then(Kind::lanes)
            .expect("the operand is verified")
    }

    /// The extra register that holds the fuel, in metered code.
    fn fuel(&self) -> Option<Reg> {
        self.prototype.metered.then(|| Reg::new(self.structure.function.registers.len()))
    }

    fn int(&mut self, constant: i64) -> Value {
        let value = self.code.int(constant);
        self.facts.narrow(value, Range::exactly(constant));
        value
    }

    /// The test of a value against a constant.
    fn test(&mut self, relation: IntCC, a: Value, constant: i64) -> Test {
        Test { relation, a, b: self.int(constant) }
    }

    /// Writes code that rarely runs, in `block`. Nothing may be learned there.
    fn aside<T>(&mut self, block: Block, write: impl FnOnce(&mut Self) -> T) -> T {
        let (current, was_cold) =
            (self.code.current(), std::mem::replace(&mut self.code.cold, true));
        self.code.enter(block);
        let result = write(self);
        self.code.enter(current);
        self.code.cold = was_cold;
        result
    }
}
