//! Globals, their initialisers, and the checks on reads that may come too early.

use foldhash::HashMap;
use symbel_bytecode::{Exit, FuncId, Function, Global, GlobalId, InitialValue, Initialiser, Instr};
use symbel_bytecode::{Native, Op, Operand, TypeId};

use super::builder::{Builder, zero_constant};
use super::{Unit, reach};
use crate::hir::{self, Const};

impl Unit<'_> {
    /// Adds the globals, under the ids that they have in the tree.
    pub(super) fn declare_globals(&mut self) {
        let program = self.program;
        for global in &program.globals {
            let hir::Global { name, mutable, internal, .. } = global.clone();
            let (ty, set) = (self.types.id(global.ty), global.set.map(|set| self.types.id(set)));
            self.module.globals.push(Global { name, ty, set, mutable, internal });
        }

        // The scheduler comes first, as any initialiser may spawn a job.
        let mut initialisers: Vec<_> = program.initialisers.iter().collect();
        initialisers.sort_by_key(|initialiser| !program[initialiser.global].internal);
        let mut computed = HashMap::default();
        for initialiser in initialisers {
            let global = GlobalId(initialiser.global.0);
            let value = match &initialiser.value {
                hir::InitialValue::Const(constant) => {
                    self.constant_value(constant, self.module.globals[global.index()].ty)
                }
                hir::InitialValue::Computed(source) => {
                    computed.entry(*source).or_insert_with(|| self.computed_value(*source)).clone()
                }
            };
            self.module.initialisers.push(Initialiser {
                global,
                symbol: initialiser.symbol,
                value,
            });
        }
    }

    pub(super) fn constant_value(&mut self, constant: &Const, ty: TypeId) -> InitialValue {
        let given = self.scalar(constant);
        let kinds = self.types.leaves(ty);
        if let Some(leaf) = given {
            let tag = (kinds.len() > 1).then_some(Operand::Int(1));
            return InitialValue::Constant(tag.into_iter().chain([leaf]).collect());
        }
        if let Some(zeros) = kinds.iter().map(|&kind| zero_constant(kind)).collect() {
            return InitialValue::Constant(zeros);
        }
        let mut code = Builder::new("none".to_owned(), Vec::new(), kinds.to_vec());
        let zeros: Vec<_> = kinds.iter().map(|&kind| code.zero(kind)).collect();
        code.give(&zeros);
        InitialValue::Computed(self.add_hidden(code))
    }

    /// A function that gives only constants, as for most structs and enums, is replaced by them.
    pub(super) fn computed_value(&mut self, source: hir::FuncId) -> InitialValue {
        if let Some(function) = self.functions[source.index()] {
            return InitialValue::Computed(function);
        }
        let function = self.lower_plain(source);
        if let [only] = &function.blocks[..]
            && let ([_burn], Exit::Return(values)) = (&only.instrs[..], &only.exit)
        {
            return InitialValue::Constant(values.clone());
        }
        let function = self.add_function(function);
        self.functions[source.index()] = Some(function);
        InitialValue::Computed(function)
    }

    /// Guards each read of a global in code that an initialiser before the global's own can reach.
    pub(super) fn check_early_reads(&mut self) {
        let initialisers = &self.module.initialisers;
        let roots = initialisers.iter().enumerate().filter_map(|(turn, initialiser)| {
            let InitialValue::Computed(function) = initialiser.value else { return None };
            Some((turn, function))
        });
        let reached = reach::first_reached(&self.module, self.types.table(), roots);
        if reached.is_empty() {
            return;
        }
        // For each global, the turn of each entry, and under the symbol 0 that of a column's last.
        let mut turns: Vec<Vec<Option<usize>>> = vec![Vec::new(); self.module.globals.len()];
        for (turn, initialiser) in initialisers.iter().enumerate() {
            let (own, symbol) =
                (&mut turns[initialiser.global.index()], initialiser.symbol as usize);
            own.resize(own.len().max(symbol + 1), None);
            (own[symbol], own[0]) = (Some(turn), Some(turn));
        }
        for (id, earliest) in reached {
            self.check_reads_in(id, |global, symbol| {
                let symbol = if let Operand::Int(id) = symbol { id } else { 0 };
                let turn =
                    usize::try_from(symbol).ok().and_then(|at| turns[global.index()].get(at));
                turn.is_some_and(|&turn| turn >= Some(earliest))
            });
        }
    }

    fn check_reads_in(&mut self, id: FuncId, may_be_early: impl Fn(GlobalId, Operand) -> bool) {
        let early_read = |instr: &Instr| {
            let (global, symbol) = match instr.op {
                Op::GetGlobal { global, .. } => (global, Operand::Int(0)),
                Op::GetColumn { global, .. } => (global, instr.args[0]),
                _ => return None,
            };
            may_be_early(global, symbol).then_some([Operand::Int(global.0.into()), symbol])
        };
        if self.module.functions[id.index()].instrs().all(|instr| early_read(instr).is_none()) {
            return;
        }
        let check = self.native(Native::CheckReady, &[TypeId::INT; 2], &[]);
        let function: &mut Function = &mut self.module.functions[id.index()];
        for block in &mut function.blocks {
            let mut checked = None;
            for instr in std::mem::take(&mut block.instrs) {
                // The leaves of one value are read at one site, and need one check.
                if let Some(args) = early_read(&instr)
                    && checked.replace((args, instr.site)) != Some((args, instr.site))
                {
                    block.instrs.push(Instr::new(check, &[], &args, instr.site));
                }
                block.instrs.push(instr);
            }
        }
    }
}
