//! Statements to bytecode, with a register for each web, a site for each line, and fuel.

use foldhash::HashMap;
use smallvec::SmallVec;
use symbel_bytecode::{Block, BlockId, Exit, FuncId, Instr, Kind, Op, Operand, Reg};
use symbel_syntax::Span;

use super::infer::Kinds;
use super::select::{Choice, Selector};
use super::{Access, Action, Body, Held, Known, Place, Statement};
use crate::Spans;

/// Checks each statement whose operands are known. If all are and fit, puts the function in the module.
pub(super) fn function(
    selector: &mut Selector<'_, '_>,
    kinds: &Kinds,
    id: FuncId,
    body: &Body<'_>,
) -> Option<Spans> {
    let reached =
        || body.blocks.iter().enumerate().filter(|(_, block)| !block.statements.is_empty());
    let mut numbers = vec![BlockId(0); body.blocks.len()];
    let mut starts_loop = vec![false; body.blocks.len()];
    for (number, (index, block)) in reached().enumerate() {
        numbers[index] = BlockId::new(number);
        // Every cycle has a jump that goes backwards.
        let backwards = block.targets().iter().filter(|target| target.index() <= index);
        backwards.for_each(|target| starts_loop[target.index()] = true);
    }
    let calls = reached().flat_map(|(_, block)| &block.statements).any(|statement| match statement
        .action
    {
        Action::Operation { row, .. } => row.effect == symbel_bytecode::Effect::Calls,
        ref other => matches!(other, Action::Call { .. }),
    });

    let (registers, webs, blocks, spans) = Default::default();
    let mut emitter = Emitter { selector, kinds, id, registers, webs, blocks, spans };
    let mut is_whole = true;
    for (index, block) in reached() {
        emitter.blocks.push(Block::default());
        emitter.spans.push(Vec::new());
        if starts_loop[index] || (index == 0 && calls) {
            emitter.add(Op::Burn { units: 1 }, &[], &[], block.statements[0].span);
        }
        for statement in &block.statements {
            is_whole &= emitter.statement(statement).is_some();
        }
    }
    let Emitter { registers, mut blocks, spans, .. } = emitter;
    let function = &mut selector.scope.module.functions[id.index()];
    let Some(results) = kinds.results(id).filter(|_| is_whole) else {
        function.sites.clear();
        return None;
    };
    for target in blocks.iter_mut().flat_map(|block| block.exit.targets_mut()) {
        *target = numbers[target.index()];
    }
    function.results = results.iter().map(|known| register_kind(known.held)).collect();
    (function.params, function.registers, function.blocks) =
        (body.params as u32, registers, blocks);
    Some(spans)
}

/// A register that is always null is never read, so any nullable kind will do.
fn register_kind(held: Held) -> Kind {
    held.unwrap_or(Kind::STRING.or_null())
}

struct Emitter<'r, 's, 't> {
    selector: &'r mut Selector<'s, 't>,
    kinds: &'r Kinds,
    id: FuncId,
    registers: Vec<Kind>,
    webs: HashMap<usize, Reg>,
    blocks: Vec<Block>,
    spans: Spans,
}

impl Emitter<'_, '_, '_> {
    fn statement(&mut self, statement: &Statement<'_>) -> Option<()> {
        let known = self.kinds.args(statement)?;
        let mut args = statement
            .args
            .iter()
            .map(|arg| self.operand(arg))
            .collect::<Option<SmallVec<[_; 4]>>>()?;
        let choice = match statement.action {
            // The entry comes first, so the parameters get the first registers.
            Action::Enter => {
                return statement
                    .results
                    .iter()
                    .try_for_each(|param| self.register(param).map(drop));
            }
            Action::Pop if statement.results.is_empty() => return Some(()),
            Action::Exit(ref exit) => return self.exit(statement, exit.clone(), &known, &args),
            Action::Call { function, .. } => self.call(statement, function, &known)?,
            _ => {
                let choice = self.selector.select(statement, &known);
                self.selector.scope.errors.note(choice)?
            }
        };
        args.extend(choice.constants);

        // A web may be wider than what is written to it, which only a move can always bridge.
        let (mut results, mut moves) = (SmallVec::<[Reg; 2]>::new(), Vec::new());
        for (access, &held) in statement.results.iter().zip(&choice.results) {
            let web = self.register(access)?;
            if choice.op == Op::Move || self.registers[web.index()] == register_kind(held) {
                results.push(web);
            } else {
                self.registers.push(register_kind(held));
                let exact = Reg::new(self.registers.len() - 1);
                results.push(exact);
                moves.push((web, held.map_or(Operand::Null, |_| exact.into())));
            }
        }
        self.add(choice.op, &results, &args, statement.span);
        if let Some((op, constant)) = choice.then {
            self.add(op, &results, &[results[0].into(), Operand::Int(constant)], statement.span);
        }
        moves
            .into_iter()
            .for_each(|(web, value)| self.add(Op::Move, &[web], &[value], statement.span));
        Some(())
    }

    fn call(
        &mut self,
        statement: &Statement<'_>,
        function: FuncId,
        known: &[Known],
    ) -> Option<Choice> {
        // The parameters of a plain function were made to fit. Those of a typed one are declared.
        let declared = self.selector.declared.functions[function.index()].param_kinds();
        if declared.len() == known.len() {
            let wanted: Vec<_> = declared.iter().copied().map(Some).collect();
            let fit = self.selector.check_args(statement, known, &wanted);
            self.selector.scope.errors.note(fit)?;
        }
        let results = self.kinds.results(function)?.iter().map(|known| known.held).collect();
        Some(Choice { results, ..Choice::new(Op::Call { function }, [], []) })
    }

    fn exit(
        &mut self,
        statement: &Statement<'_>,
        mut exit: Exit,
        known: &[Known],
        args: &[Operand],
    ) -> Option<()> {
        match &mut exit {
            Exit::Return(values) => *values = args.to_vec(),
            Exit::Branch(value, _) | Exit::Switch(value, _) => {
                let fit = self.selector.check_args(statement, known, &[Some(Kind::Int)]);
                self.selector.scope.errors.note(fit)?;
                *value = args[0];
            }
            Exit::Jump(_) | Exit::Unreachable => {}
        }
        self.blocks.last_mut()?.exit = exit;
        self.spans.last_mut()?.push(statement.span);
        Some(())
    }

    fn operand(&mut self, access: &Access) -> Option<Operand> {
        match (access.place, self.kinds.of(access)?.held) {
            (Place::Constant(value), _) => Some(value),
            (_, None) => Some(Operand::Null),
            _ => self.register(access).map(Operand::Reg),
        }
    }

    fn register(&mut self, access: &Access) -> Option<Reg> {
        let kind = register_kind(self.kinds.of(access)?.held);
        Some(*self.webs.entry(access.web).or_insert_with(|| {
            let register = Reg::new(self.registers.len());
            self.registers.push(kind);
            let numbers = self.selector.scope.register_numbers.entry(self.id).or_default();
            if let Place::Register(number) = access.place {
                numbers.insert(register, number);
            }
            register
        }))
    }

    fn add(&mut self, op: Op, results: &[Reg], args: &[Operand], span: Span) {
        let site = self.selector.scope.site(self.id, span);
        let last = self.blocks.len() - 1;
        self.blocks[last].instrs.push(Instr::new(op, results, args, site));
        self.spans[last].push(span);
    }
}
