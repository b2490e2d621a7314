//! What a debugger needs to know about assembled code: each line is a statement, and each register a
//! variable.

use foldhash::HashMap;
use symbel_bytecode::analysis::{Cfg, Liveness};
use symbel_bytecode::debug::{Callable, DebugInfo, Holder, Routine, Statement, Storage, Variable};
use symbel_bytecode::{BlockId, FileId, FuncId, Function, Module, Reg};
use symbel_syntax::LineIndex;

use crate::Spans;
use crate::scope::Scope;

/// Describes the module of `scope`, whose text is `text`. An exact file gets no statements, since its
/// positions are those of another file.
pub(crate) fn describe(scope: &Scope<'_>, spans: &[Spans]) -> DebugInfo {
    let mut info = DebugInfo { callables: callables(&scope.module), ..DebugInfo::default() };
    let Some((file, lines)) = &scope.positions else { return info };
    for ((id, function), spans) in (0..).map(FuncId).zip(&scope.module.functions).zip(spans) {
        let names = scope.register_numbers.get(&id);
        let describer = Describer { info: &mut info, id, function, names, lines };
        let routine = (!spans.is_empty()).then(|| describer.routine(*file, spans));
        info.routines.push(routine);
    }
    info
}

fn callables(module: &Module) -> Vec<Callable> {
    let exports = module.exports.iter().filter(|export| export.results.len() <= 1);
    let callables = exports.map(|export| Callable {
        name: export.name.clone(),
        origin: String::new(),
        function: export.function,
        params: export.params.clone(),
        result: export.results.first().copied(),
        changes_receiver: false,
    });
    callables.collect()
}

struct Describer<'a> {
    info: &'a mut DebugInfo,
    id: FuncId,
    function: &'a Function,
    /// For a plain function, the number that the text gives each register. A slot of the stack has none.
    names: Option<&'a HashMap<Reg, u32>>,
    lines: &'a LineIndex,
}

impl Describer<'_> {
    fn routine(mut self, file: FileId, spans: &Spans) -> Routine {
        let (statements, variables) = (self.info.statements.len(), self.info.variables.len());
        let cfg = Cfg::of(self.function);
        let liveness = Liveness::new(self.function, &cfg);
        let mut at_ends = Vec::new();
        for (block, code) in (0..).map(BlockId).zip(&self.function.blocks) {
            // Where paths meet, only the registers that are still to be read are sure to agree.
            let mut scope = match *cfg.predecessors(block) {
                [only] if only < block => at_ends[only.index()],
                [] => {
                    (0..self.function.params).fold(None, |scope, reg| self.write(scope, Reg(reg)))
                }
                _ => liveness.live_in(block).fold(None, |scope, reg| self.write(scope, reg)),
            };
            let spans = &spans[block.index()];
            for (index, span) in spans.iter().enumerate() {
                let (line, column) = self.lines.line_column(span.start);
                let is_first = self.info.statements.len() == statements;
                let continues =
                    index > 0 && self.info.statements.last().is_some_and(|it| it.line == line);
                // The text has no line for a fall into the next block.
                let falls = index == code.instrs.len() && self.falls_through(block);
                if cfg.is_reachable(block) && !continues && !falls {
                    let (function, index, is_entry) = (self.id, index as u32, is_first);
                    let statement =
                        Statement { function, block, index, line, column, scope, is_entry };
                    self.info.statements.push(statement);
                }
                let results = code.instrs.get(index).map_or(&[][..], |instr| &instr.results);
                scope = results.iter().fold(scope, |scope, &reg| self.write(scope, reg));
            }
            at_ends.push(scope);
        }
        Routine {
            name: self.function.name.clone(),
            file,
            is_assembly: true,
            statements: statements..self.info.statements.len(),
            variables: variables..self.info.variables.len(),
            ..Routine::default()
        }
    }

    fn falls_through(&self, block: BlockId) -> bool {
        self.function.blocks[block.index()].exit
            == symbel_bytecode::Exit::Jump(BlockId(block.0 + 1))
    }

    /// The scope after `register` is written.
    fn write(&mut self, outer: Option<usize>, register: Reg) -> Option<usize> {
        let number = self.names.map_or(Some(register.0), |names| names.get(&register).copied());
        let Some(name) = number.map(|number| format!("r{number}")) else { return outer };
        let ty = self.function.registers[register.index()].plain_type();
        let holders = vec![Holder { register, mirror: None }];
        self.info.variables.push(Variable { name, ty, outer, storage: Storage::Value, holders });
        Some(self.info.variables.len() - 1)
    }
}
