//! Readable listings of code, which also work on a module that does not verify.

use std::fmt;

use crate::{Exit, FuncId, Function, Instr, Kind, Module, Op, Operand, Provider};

impl Module {
    /// A kind as listings and errors spell it; `None` is null.
    pub fn kind_name(&self, kind: Option<Kind>) -> String {
        match kind {
            None => "null".to_owned(),
            Some(Kind::Ref(ty)) => self.type_name(ty),
            Some(Kind::Nullable(ty)) => format!("{}?", self.type_name(ty)),
            Some(plain) => format!("{plain:?}").to_lowercase(),
        }
    }

    /// The listing of one function.
    pub fn listing(&self, function: FuncId) -> impl fmt::Display {
        fmt::from_fn(move |f| self.write_function(f, &self.functions[function.index()]))
    }

    fn write_function(&self, f: &mut fmt::Formatter<'_>, function: &Function) -> fmt::Result {
        let params = function.registers.iter().take(function.params as usize).enumerate();
        let params =
            join(params.map(|(index, &kind)| format!("r{index}: {}", self.kind_name(Some(kind)))));
        let results = join(function.results.iter().map(|&kind| self.kind_name(Some(kind))));
        writeln!(f, "func {}({params}) -> ({results})", function.name)?;
        for (index, block) in function.blocks.iter().enumerate() {
            writeln!(f, "b{index}:")?;
            block
                .instrs
                .iter()
                .try_for_each(|instr| writeln!(f, "    {}", self.instr_text(instr)))?;
            let mnemonic = match block.exit {
                Exit::Jump(_) => "jump",
                Exit::Branch(..) => "branch",
                Exit::Switch(..) => "switch",
                Exit::Return(_) => "return",
                Exit::Unreachable => "unreachable",
            };
            let args = block.exit.args().iter().map(|&arg| self.operand_text(arg));
            let operands = join(
                args.chain(block.exit.targets().iter().map(|target| format!("b{}", target.0))),
            );
            writeln!(f, "    {}", format!("{mnemonic} {operands}").trim_end())?;
        }
        Ok(())
    }

    fn instr_text(&self, instr: &Instr) -> String {
        let mut text = join(instr.results.iter().map(|reg| format!("r{}", reg.0)));
        text += if text.is_empty() { "" } else { " = " };
        text += instr.op.info().mnemonic;
        if !instr.op.info().immediates.is_empty() {
            let numbers = || join(instr.op.immediates().iter().map(u32::to_string));
            text += &format!("<{}>", self.immediate_names(instr.op).unwrap_or_else(numbers));
        }
        format!("{text} {}", join(instr.args.iter().map(|&arg| self.operand_text(arg))))
            .trim_end()
            .to_owned()
    }

    fn immediate_names(&self, op: Op) -> Option<String> {
        Some(match op {
            Op::Require { fault } => format!("{fault:?}"),
            Op::Call { function } => self.functions.get(function.index())?.name.clone(),
            Op::CallTable { table } => self.tables.get(table.index())?.name.clone(),
            Op::CallImport { import } => match &self.imports.get(import.index())?.provider {
                Provider::Library(native) => native.info().name.to_owned(),
                Provider::Host(name) => name.clone(),
            },
            Op::GetGlobal { global, leaf }
            | Op::SetGlobal { global, leaf }
            | Op::GetColumn { global, leaf }
            | Op::SetColumn { global, leaf } => {
                format!("{}, {leaf}", self.globals.get(global.index())?.name.text)
            }
            Op::Burn { .. } | Op::VLane { .. } | Op::VWith { .. } => return None,
            _ => {
                let immediates = op.immediates();
                let (&ty, rest) = immediates.split_first()?;
                join(
                    std::iter::once(self.type_name(ty.into()))
                        .chain(rest.iter().map(u32::to_string)),
                )
            }
        })
    }

    fn operand_text(&self, operand: Operand) -> String {
        match operand {
            Operand::Reg(reg) => format!("r{}", reg.0),
            Operand::Int(value) => value.to_string(),
            Operand::Float(bits) => format!("{:?}", bits.get()),
            Operand::String(id) => {
                format!("{:?}", self.strings.get(id.index()).map_or("?", String::as_str))
            }
            Operand::Null => "null".to_owned(),
        }
    }
}

impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (0..self.functions.len())
            .try_for_each(|index| writeln!(f, "{}", self.listing(FuncId::new(index))))
    }
}

fn join(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}
