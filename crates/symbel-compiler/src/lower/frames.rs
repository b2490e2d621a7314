//! The heap frame of a call that can be suspended or unwound.
//!
//! Such a function is lowered like any other, with its variables in registers. Then each register that
//! must outlive a suspension gets a field: every write of it is followed by a store, and it is loaded
//! again where the code resumes, if it is read before the next suspension. So the frame is always up
//! to date, even for a job that cancels itself from deep in a call.
//!
//! A frame holds each variable that is in scope at a suspension, under its name, and each pending
//! operand, as `$value`. A field's leaves are saved together, so that it holds a whole value of its type.

use foldhash::HashMap;
use symbel_bytecode::analysis::{Cfg, Liveness};
use symbel_bytecode::continuity::Routine;
use symbel_bytecode::{BlockId, Field, Function, Instr, Kind, Op, Operand, Reg, TypeId};

use super::Value;
use super::body::{Body, Variable};
use super::builder::Builder;
use super::closures::numbered;
use super::types::Types;
use super::waits::Waits;
use crate::hir::{ExprId, ExprKind, LocalId, SmolStr};

/// The leaf that says where the call goes on.
pub(super) const POINT: u32 = 0;
/// The first leaf of a task's result.
pub(super) const RESULT: u32 = 1;

/// Many variables that are live across many suspensions would take a quadratic count of loads. Past
/// this share of the code, each is loaded where it is read instead.
const RELOADS_PER_INSTRUCTION: usize = 2;

pub(super) struct Frame {
    pub(super) ty: TypeId,
    /// Refers to the frame.
    pub(super) this: Reg,
    fields: Vec<Field>,
    /// The first leaf of each field.
    starts: Vec<u32>,
    kinds: Vec<Kind>,
    /// How many fields there are of each name.
    names: HashMap<SmolStr, u32>,
    /// The runs of registers that hold one value each, in order.
    values: Vec<Run>,
    /// The first register of each variable in scope, and how many of them a suspension has seen.
    scope: Vec<Reg>,
    scope_seen: usize,
    /// Registers that need a field, whether or not they are read after a suspension.
    wanted: Vec<Reg>,
    /// The leaf that mirrors each register.
    mirrors: HashMap<Reg, u32>,
    /// Where the call goes on for each value of [`POINT`].
    pub(super) points: Vec<BlockId>,
    pub(super) waits: Waits,
    /// The blocks at whose start the registers are loaded.
    reloads: Vec<BlockId>,
    /// The leaf for each type of frame that a call of a task from here can have.
    pub(super) callees: Vec<Callee>,
    pub(super) callee_positions: HashMap<TypeId, usize>,
    /// The leaf for each type of frame of which it keeps a [spare](super::spares).
    pub(super) spares: HashMap<TypeId, u32>,
    /// In a state, the point at which its body runs again.
    pub(super) again: Option<Operand>,
    /// In a task of the host, the register of its ticket.
    pub(super) ticket: Option<Reg>,
    /// The leaf that holds the number of the latest pending cleanup.
    pub(super) armed: Option<u32>,
    /// While the code that unwinds is lowered: where the variables of the function itself were.
    pub(super) outer_variables: Option<HashMap<LocalId, Variable>>,
    /// As `mirrors`, for the registers of that code.
    twins: HashMap<Reg, u32>,
}

struct Run {
    first: Reg,
    ty: TypeId,
    name: Option<SmolStr>,
}

/// A field for the frame of a task that is being called. It is null at other times.
#[derive(Clone, Copy)]
pub(super) struct Callee {
    pub(super) ty: TypeId,
    pub(super) leaf: u32,
    /// The calls that resume and unwind it.
    pub(super) resume: Op,
    pub(super) unwind: Op,
}

impl Frame {
    pub(super) fn new(ty: TypeId, this: Reg, result: Option<TypeId>, types: &Types) -> Frame {
        let mut frame = Frame {
            ty,
            this,
            fields: Vec::new(),
            starts: Vec::new(),
            kinds: Vec::new(),
            names: HashMap::default(),
            values: Vec::new(),
            scope: Vec::new(),
            scope_seen: 0,
            wanted: Vec::new(),
            mirrors: HashMap::default(),
            points: Vec::new(),
            waits: Waits::default(),
            reloads: Vec::new(),
            callees: Vec::new(),
            callee_positions: HashMap::default(),
            spares: HashMap::default(),
            again: None,
            ticket: None,
            armed: None,
            outer_variables: None,
            twins: HashMap::default(),
        };
        frame.add_field("$point", TypeId::INT, types);
        result.into_iter().for_each(|ty| _ = frame.add_field("$result", ty, types));
        frame
    }

    /// Gives the first leaf of the new field.
    pub(super) fn add_field(&mut self, name: &str, ty: TypeId, types: &Types) -> u32 {
        let count = self.names.entry(name.into()).or_default();
        *count += 1;
        self.fields.push(Field { name: numbered(name, *count).as_str().into(), ty });
        let first = self.kinds.len() as u32;
        self.starts.push(first);
        self.kinds.extend(types.leaves(ty));
        first
    }

    pub(super) fn get(&self, leaf: u32) -> Op {
        Op::GetField { ty: self.ty, leaf }
    }

    pub(super) fn set(&self, code: &mut Builder, leaf: u32, value: Operand) {
        code.emit(Op::SetField { ty: self.ty, leaf }, &[], &[self.this.into(), value]);
    }

    /// Notes that the registers from `first` on hold a value of type `ty`.
    pub(super) fn note_value(&mut self, first: Reg, ty: TypeId) {
        if self.outer_variables.is_none() {
            self.values.push(Run { first, ty, name: None });
        }
    }

    pub(super) fn note_variable(&mut self, name: &SmolStr, variable: &Variable) {
        let first = first_register(variable);
        if let Ok(index) = self.values.binary_search_by_key(&first, |run| run.first)
            && self.outer_variables.is_none()
            && !name.is_empty()
        {
            self.values[index].name = Some(name.clone());
            self.scope.push(first);
            self.waits.open(name, first);
        }
    }

    /// Notes a variable that the code which unwinds declares, and tells whether the function's own has
    /// a field. That is so if a cleanup within this one uses it.
    pub(super) fn note_twin(&mut self, local: LocalId, variable: &Variable) -> bool {
        let Some(outer) = self.outer_variables.as_ref().and_then(|all| all.get(&local)) else {
            return false;
        };
        let pairs = holders(variable).into_iter().zip(holders(outer));
        let twins: Option<Vec<_>> =
            pairs.map(|(own, outer)| Some((own.reg()?, self.mirror_of(outer.reg()?)?))).collect();
        twins.map(|twins| self.twins.extend(twins)).is_some()
    }

    /// Follows each write of such a variable with a store.
    pub(super) fn mirror_twins(&mut self, code: &mut Builder) {
        if self.twins.is_empty() {
            return;
        }
        let mirrors = std::mem::replace(&mut self.mirrors, std::mem::take(&mut self.twins));
        for block in (0..code.function.blocks.len()).map(BlockId::new) {
            self.mirror_block(code, block, false);
        }
        self.mirrors = mirrors;
    }

    /// Gives an argument a field even if nothing reads it, since an edit may.
    pub(super) fn note_argument(&mut self, name: SmolStr, first: Reg) {
        self.wanted.push(first);
        self.waits.add_argument(name, first);
    }

    pub(super) fn scope_depth(&self) -> usize {
        self.scope.len()
    }

    pub(super) fn leave_scope(&mut self, depth: usize) {
        self.scope.truncate(depth);
        self.waits.close(depth);
        self.scope_seen = self.scope_seen.min(depth);
    }

    /// Numbers a place at which the call can go on. Numbers follow the order of the source.
    pub(super) fn add_point(&mut self, block: BlockId, offset: u32, armed: usize) -> Operand {
        self.waits.add_point(offset, armed);
        self.wanted.extend(&self.scope[self.scope_seen..]);
        self.scope_seen = self.scope.len();
        self.points.push(block);
        Operand::Int(self.points.len() as i64 - 1)
    }

    /// Notes that no register but [`Self::this`] holds anything on the way into `block`.
    pub(super) fn reload_at(&mut self, block: BlockId) {
        self.reloads.push(block);
    }

    /// The leaf that mirrors `reg`. Its whole value is given a field if it has none.
    pub(super) fn mirror(&mut self, reg: Reg, kind: Option<Kind>, types: &Types) -> u32 {
        if let Some(&leaf) = self.mirrors.get(&reg) {
            return leaf;
        }
        let before = &self.values[..self.values.partition_point(|run| run.first <= reg)];
        let size = |ty| types.leaves(ty).len() as u32;
        let (first, ty, name) = match before.last() {
            Some(run) if reg.0 < run.first.0 + size(run.ty) => {
                (run.first, run.ty, run.name.clone())
            }
            _ => (reg, kind.expect("every variable is a noted value").plain_type(), None),
        };
        let leaf = self.add_field(name.as_deref().unwrap_or("$value"), ty, types);
        self.mirrors.extend((0..size(ty)).map(|index| (Reg(first.0 + index), leaf + index)));
        leaf + (reg.0 - first.0)
    }

    /// The leaf that mirrors `reg`, if one does.
    pub(super) fn mirror_of(&self, reg: Reg) -> Option<u32> {
        self.mirrors.get(&reg).copied()
    }

    /// Gives fields to the registers that need one, and adds the stores and loads. For a task, tells
    /// what they hold at each point.
    pub(super) fn mirror_registers(
        &mut self,
        code: &mut Builder,
        types: &Types,
    ) -> Option<Routine> {
        let liveness = self.liveness_between_reloads(&code.function);
        let this = self.this;
        let live = |block| liveness.live_in(block).filter(move |&reg| reg != this);
        // The entry leads to every block that reloads, so what is live there is live at one of them.
        let mut wanted = std::mem::take(&mut self.wanted);
        wanted.extend(live(BlockId(0)).filter(|_| !self.reloads.is_empty()));
        wanted.sort_unstable();
        for reg in wanted {
            self.mirror(reg, Some(code.kind(reg)), types);
        }
        let routine = (!self.points.is_empty()).then(|| self.describe(&code.function));

        let start = code.offset;
        let budget = code.function.instrs().count() * RELOADS_PER_INSTRUCTION;
        let too_many = self.reloads.iter().flat_map(|&block| live(block)).nth(budget).is_some();
        for block in (0..code.function.blocks.len()).map(BlockId::new) {
            self.mirror_block(code, block, too_many);
        }
        code.offset = start;
        for &block in self.reloads.iter().filter(|_| !too_many) {
            code.insert(block, 0, |code| live(block).for_each(|reg| self.reload(code, reg)));
        }
        routine
    }

    fn describe(&mut self, function: &Function) -> Routine {
        let waits = std::mem::take(&mut self.waits);
        let (points, slots) = waits.finish(function, &self.points, &self.starts, &self.mirrors);
        let armed =
            self.armed.map(|leaf| self.starts.partition_point(|&start| start < leaf) as u32);
        Routine { frame: self.ty, lines: Vec::new(), points, slots, armed }
    }

    /// Follows each write of a mirrored register with a store, and if asked puts a load before each read.
    fn mirror_block(&self, code: &mut Builder, block: BlockId, loads_at_reads: bool) {
        let reload_all = |code: &mut Builder, args: &[Operand]| {
            let read = args.iter().filter_map(|arg| arg.reg()).filter(|_| loads_at_reads);
            read.for_each(|reg| self.reload(code, reg));
        };
        let instrs = std::mem::take(&mut code.function.blocks[block.index()].instrs);
        code.insert(block, 0, |code| {
            for Instr { op, results, args, site } in instrs {
                code.return_to(site);
                reload_all(code, &args);
                code.emit(op, &results, &args);
                for reg in results {
                    self.mirrors
                        .get(&reg)
                        .into_iter()
                        .for_each(|&at| self.set(code, at, reg.into()));
                }
            }
            let args = Value::from_slice(code.function.blocks[block.index()].exit.args());
            reload_all(code, &args);
        });
    }

    fn reload(&self, code: &mut Builder, reg: Reg) {
        if let Some(&leaf) = self.mirrors.get(&reg) {
            code.read_nullable(self.get(leaf), reg, &[self.this.into()]);
        }
    }

    /// Liveness in a graph whose only edges to the blocks that reload come from the entry.
    fn liveness_between_reloads(&self, function: &Function) -> Liveness {
        let mut reloads = vec![false; function.blocks.len()];
        self.reloads.iter().for_each(|block| reloads[block.index()] = true);
        let cfg = Cfg::new(function.blocks.len(), |block| {
            let targets = function.blocks[block.index()].exit.targets().iter();
            let entries = if block.0 == 0 { &self.reloads[..] } else { &[] };
            targets.filter(|target| !reloads[target.index()]).chain(entries).copied()
        });
        Liveness::new(function, &cfg)
    }

    /// The leaves of a new frame, in which each of the registers `params` has the value beside it.
    pub(super) fn first_leaves(
        &self,
        code: &mut Builder,
        params: impl Iterator<Item = (Reg, Operand)>,
    ) -> Value {
        let mut given = vec![None; self.kinds.len()];
        for (param, value) in params {
            if let Some(&leaf) = self.mirrors.get(&param) {
                given[leaf as usize] = Some(value);
            }
        }
        let leaves = given.into_iter().zip(&self.kinds);
        leaves.map(|(value, &kind)| value.unwrap_or_else(|| code.zero(kind))).collect()
    }

    pub(super) fn into_fields(self) -> Vec<Field> {
        self.fields
    }
}

impl Body<'_, '_> {
    /// Records in the frame, if there is one, which cleanup is the latest that is pending.
    pub(super) fn arm(&mut self, cleanup: usize) {
        let Some(frame) = &mut self.frame else { return };
        let leaf =
            frame.armed.unwrap_or_else(|| frame.add_field("$defer", TypeId::INT, &self.unit.types));
        frame.armed = Some(leaf);
        frame.set(&mut self.code, leaf, Operand::Int(cleanup as i64));
    }

    /// Notes the constant that a variable of a task starts with, for a job that was saved without it.
    pub(super) fn note_initial(&mut self, variable: &[Reg], value: ExprId) {
        if let (Some(frame), &[reg], ExprKind::Const(constant)) =
            (&mut self.frame, variable, &self.program[value].kind)
            && frame.outer_variables.is_none()
            && let Some(initial) = self.unit.scalar(constant)
        {
            frame.waits.add_initial(reg, initial);
        }
    }

    /// Finds a variable of the function that is being unwound, and sees to it that the frame has it.
    pub(super) fn variable_from_frame(&mut self, local: LocalId) -> Variable {
        let frame = self.frame.as_mut().expect("a local is declared before it is used");
        let outer = frame.outer_variables.as_ref().expect("only unwinding reads another's locals");
        let outer = outer[&local].clone();
        frame.waits.always_needed.insert(first_register(&outer));
        let leaf = frame.mirror(first_register(&outer), None, &self.unit.types);
        let Variable::Cell(ty, _) = outer else { return Variable::InFrame(frame.ty, leaf) };
        let cell = self.code.register(Kind::Ref(ty));
        self.code.read_nullable(frame.get(leaf), cell, &[frame.this.into()]);
        Variable::Cell(ty, cell)
    }
}

fn holders(variable: &Variable) -> Value {
    match *variable {
        Variable::Direct(ref value) => value.clone(),
        Variable::Cell(_, cell) => Value::from_slice(&[cell.into()]),
        Variable::InFrame(..) => unreachable!("no variable is declared in a frame"),
    }
}

fn first_register(variable: &Variable) -> Reg {
    holders(variable)[0].reg().expect("a declared variable is in registers")
}
