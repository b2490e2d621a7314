//! Checks each instruction and exit against its row of the opcode table.

use super::{Check, Flaw, Verified, ensure, lookup};
use crate::{
    BlockId, Exit, Function, Instr, Kind, MAX_OBJECT_LEAVES, Module, Op, Operand, Reg, Role, Slot,
    Type, TypeId,
};

pub(super) fn check(module: &Verified, function: &Function) -> Result<(), Flaw> {
    let mut checker = Checker { module, function, wanted: Vec::new(), written: Vec::new() };
    for (index, code) in function.blocks.iter().enumerate() {
        let block = BlockId::new(index);
        for (position, instr) in code.instrs.iter().enumerate() {
            checker.instr(instr).map_err(|problem| Flaw {
                block,
                instr: position,
                message: format!("`{}`: {problem}", instr.op.info().mnemonic),
            })?;
        }
        checker.exit(&code.exit).map_err(|message| Flaw {
            block,
            instr: code.instrs.len(),
            message,
        })?;
    }
    Ok(())
}

/// The kind of an operand, or `None` for null.
#[inline]
pub(super) fn operand_kind(
    module: &Module,
    registers: &[Kind],
    operand: Operand,
) -> Check<Option<Kind>> {
    match operand {
        Operand::Reg(reg) => lookup(registers, reg, "register").map(|&kind| Some(kind)),
        Operand::String(id) => lookup(&module.strings, id, "string").map(|_| Some(Kind::STRING)),
        constant => Ok(constant.constant_kind()),
    }
}

/// A run of kinds, given directly or as the leaves of some types.
#[derive(Clone, Copy)]
enum Run<'a> {
    Kinds(&'a [Kind]),
    Types(&'a [TypeId]),
}

/// What the immediates of an operation make of the slots of its row.
struct Subject<'a> {
    ty: TypeId,
    /// The kind of a `Leaf`.
    leaf: Kind,
    /// The kinds of `Leaves` or `Params`.
    leaves: Run<'a>,
    results: Run<'a>,
}

struct Checker<'a> {
    module: &'a Verified,
    function: &'a Function,
    /// The kinds that the instruction's row asks for; `None` is any reference.
    wanted: Vec<Option<Kind>>,
    written: Vec<Reg>,
}

impl<'a> Checker<'a> {
    fn instr(&mut self, instr: &Instr) -> Check {
        let (row, sites) = (instr.op.info(), &self.function.sites);
        ensure!(
            sites.is_empty() || instr.site.index() < sites.len(),
            "there is no site {}",
            instr.site.0
        );
        let subject = self.subject(instr)?;

        self.expand(instr, &subject, row.results.iter().copied())?;
        ensure!(self.wanted.len() == instr.results.len(), "it has {} results", self.wanted.len());
        for (&reg, &result) in instr.results.iter().zip(&self.wanted) {
            let kind = *lookup(&self.function.registers, reg, "register")?;
            let name = |kind| self.module.kind_name(kind);
            ensure!(
                self.module.fits(result, kind),
                "r{} holds {}, not {}",
                reg.0,
                name(Some(kind)),
                name(result)
            );
        }
        if instr.results.len() > 1 {
            self.written.clear();
            self.written.extend(&instr.results);
            self.written.sort_unstable();
            ensure!(self.written.is_sorted_by(|a, b| a < b), "it writes a register twice");
        }

        self.expand(instr, &subject, row.args.iter().map(|&(_, slot)| slot))?;
        self.operands(&instr.args)
    }

    fn exit(&mut self, exit: &Exit) -> Check {
        for &target in exit.targets() {
            lookup(&self.function.blocks, target, "block")?;
            ensure!(target.0 != 0, "nothing may jump to the first block");
        }
        self.wanted.clear();
        match exit {
            Exit::Switch(_, targets) if targets.is_empty() => {
                return Err("a switch has no targets".to_owned());
            }
            Exit::Branch(..) | Exit::Switch(..) => self.wanted.push(Some(Kind::Int)),
            Exit::Return(_) => self.want(Run::Kinds(&self.function.results))?,
            Exit::Jump(_) | Exit::Unreachable => {}
        }
        self.operands(exit.args())
    }

    fn operands(&self, operands: &[Operand]) -> Check {
        ensure!(
            self.wanted.len() == operands.len(),
            "it takes {} operands, not {}",
            self.wanted.len(),
            operands.len()
        );
        for (index, (&operand, &wanted)) in operands.iter().zip(&self.wanted).enumerate() {
            let given = operand_kind(self.module, &self.function.registers, operand)?;
            let is_reference = || given.is_none_or(|kind| kind.referent().is_some());
            ensure!(
                wanted.map_or_else(is_reference, |wanted| self.module.fits(given, wanted)),
                "operand {} is {}, but must be {}",
                index + 1,
                self.module.kind_name(given),
                wanted.map_or_else(|| "a reference".to_owned(), |_| self.module.kind_name(wanted))
            );
        }
        Ok(())
    }

    fn expand(
        &mut self,
        instr: &Instr,
        subject: &Subject<'a>,
        slots: impl Iterator<Item = Slot>,
    ) -> Check {
        self.wanted.clear();
        for slot in slots {
            let kind = match slot {
                Slot::Int => Kind::Int,
                Slot::Float => Kind::Float,
                Slot::String => Kind::STRING,
                Slot::Vector => self.vector(instr)?.0,
                Slot::Same => self.first_result(instr)?,
                Slot::SameOrNull => self.first_result(instr)?.or_null(),
                Slot::Subject => Kind::Ref(subject.ty),
                Slot::SubjectOrNull => Kind::Nullable(subject.ty),
                Slot::Leaf => subject.leaf,
                Slot::AnyRef => {
                    self.wanted.push(None);
                    continue;
                }
                Slot::Lanes => {
                    self.want(Run::Kinds(&[Kind::Float; 4][..self.vector(instr)?.1]))?;
                    continue;
                }
                Slot::Leaves | Slot::Params | Slot::Results => {
                    self.want(if slot == Slot::Results {
                        subject.results
                    } else {
                        subject.leaves
                    })?;
                    continue;
                }
            };
            self.wanted.push(Some(kind));
        }
        Ok(())
    }

    fn want(&mut self, run: Run<'_>) -> Check {
        match run {
            Run::Kinds(kinds) => self.wanted.extend(kinds.iter().copied().map(Some)),
            Run::Types(types) => self
                .wanted
                .extend(self.module.layouts.leaves(types).take(MAX_OBJECT_LEAVES + 1).map(Some)),
        }
        ensure!(
            self.wanted.len() <= MAX_OBJECT_LEAVES,
            "it passes more than {MAX_OBJECT_LEAVES} values"
        );
        Ok(())
    }

    fn first_result(&self, instr: &Instr) -> Check<Kind> {
        let reg = *instr.results.first().ok_or("it has no result")?;
        lookup(&self.function.registers, reg, "register").copied()
    }

    /// The kind of the instruction's first vector, and its count of lanes.
    fn vector(&self, instr: &Instr) -> Check<(Kind, usize)> {
        let registers =
            instr.args.iter().filter_map(|arg| arg.reg()).chain(instr.results.iter().copied());
        let mut kinds = registers.filter_map(|reg| self.function.registers.get(reg.index()));
        Ok(kinds.find_map(|&kind| Some((kind, kind.lanes()?))).ok_or("it needs a vector")?)
    }

    fn subject(&self, instr: &Instr) -> Check<Subject<'a>> {
        let module = self.module;
        let plain = Subject {
            ty: TypeId::INT,
            leaf: Kind::Int,
            leaves: Run::Kinds(&[]),
            results: Run::Kinds(&[]),
        };
        let call = |params: &'a [TypeId], results: &'a [TypeId]| Subject {
            leaves: Run::Types(params),
            results: Run::Types(results),
            ..plain
        };
        Ok(match instr.op {
            Op::Burn { units } => {
                ensure!(units > 0, "it must spend at least one unit");
                plain
            }
            Op::VLane { lane } | Op::VWith { lane } => {
                ensure!((lane as usize) < self.vector(instr)?.1, "there is no lane {lane}");
                plain
            }
            Op::Unwrap => {
                ensure!(
                    matches!(self.first_result(instr)?, Kind::Ref(_)),
                    "its result must be a plain reference"
                );
                plain
            }
            Op::Cast { ty } => {
                ensure!(
                    matches!(lookup(&module.types, ty, "type")?, Type::Object(_)),
                    "its type is no object"
                );
                Subject { ty, ..plain }
            }
            Op::New { ty } => Subject { ty, leaves: Run::Kinds(self.body(ty)?), ..plain },
            Op::GetField { ty, leaf } => {
                Subject { ty, leaf: *lookup(self.body(ty)?, leaf, "leaf")?, ..plain }
            }
            Op::SetField { ty, leaf } => {
                let leaf = *lookup(self.body(ty)?, leaf, "leaf")?;
                let mutable = matches!(&module.types[ty.index()], Type::Object(object) if object.role != Role::Closure);
                ensure!(mutable, "`{}` is immutable", module.type_name(ty));
                Subject { ty, leaf, ..plain }
            }
            Op::GetGlobal { global, leaf }
            | Op::SetGlobal { global, leaf }
            | Op::GetColumn { global, leaf }
            | Op::SetColumn { global, leaf } => {
                let global = lookup(&module.globals, global, "global")?;
                let by_id = matches!(instr.op, Op::GetColumn { .. } | Op::SetColumn { .. });
                let name = &global.name.text;
                ensure!(
                    global.set.is_some() == by_id,
                    "`{name}` is {} column",
                    if by_id { "no" } else { "a" }
                );
                ensure!(
                    global.mutable || !instr.op.info().results.is_empty(),
                    "`{name}` is read-only"
                );
                Subject {
                    leaf: lookup(&module.layouts.value(global.ty).leaves, leaf, "leaf")?.or_null(),
                    ..plain
                }
            }
            Op::NewArray { ty } | Op::Len { ty } | Op::PushItem { ty } | Op::PopItem { ty } => {
                Subject { ty, leaves: Run::Kinds(self.element(ty)?), ..plain }
            }
            Op::GetItem { ty, leaf } | Op::SetItem { ty, leaf } => {
                Subject { ty, leaf: *lookup(self.element(ty)?, leaf, "leaf")?, ..plain }
            }
            Op::Call { function } => {
                let callee = lookup(&module.functions, function, "function")?;
                Subject {
                    leaves: Run::Kinds(callee.param_kinds()),
                    results: Run::Kinds(&callee.results),
                    ..plain
                }
            }
            Op::CallMethod { ty, method } => {
                let Type::Interface(interface) = lookup(&module.types, ty, "type")? else {
                    return Err("its type is no interface".to_owned());
                };
                let method = lookup(&interface.methods, method, "method")?;
                Subject { ty, ..call(&method.params, &method.results) }
            }
            Op::CallTable { table } => {
                lookup(&module.tables, table, "table").map(|t| call(&t.params, &t.results))?
            }
            Op::CallImport { import } => {
                lookup(&module.imports, import, "import").map(|i| call(&i.params, &i.results))?
            }
            _ => plain,
        })
    }

    fn body(&self, ty: TypeId) -> Check<&'a [Kind]> {
        let body = lookup(&self.module.bodies, ty, "type")?.as_ref();
        Ok(&body.ok_or("its type is no object and no boxed enum")?.leaves)
    }

    fn element(&self, ty: TypeId) -> Check<&'a [Kind]> {
        ensure!(
            matches!(lookup(&self.module.types, ty, "type")?, Type::Array(_)),
            "its type is no array"
        );
        Ok(&self.module.element(ty).leaves)
    }
}
