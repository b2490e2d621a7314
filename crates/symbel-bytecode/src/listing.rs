//! The text of code, for listings and for the disassembler. It also works on a module that does not verify.

use std::fmt;

use crate::{
    Exit, Fault, FloatBits, FuncId, Function, Immediate, Instr, Kind, Module, Operand, Provider,
    StringId,
};

/// Writes code as text, given a way to name what it refers to.
///
/// A [`Module`] spells each name as it is, which reads best but need not be unique.
pub trait Spelling {
    /// An immediate: a number, or an entry of one of the module's tables.
    fn immediate(&self, sort: Immediate, value: u32) -> String;

    /// A string constant.
    fn string(&self, id: StringId) -> String;

    /// What a register holds.
    fn kind(&self, kind: Kind) -> String {
        match kind {
            Kind::Ref(ty) => self.immediate(Immediate::TypeId, ty.0),
            Kind::Nullable(ty) => self.immediate(Immediate::TypeId, ty.0) + "?",
            plain => format!("{plain:?}").to_lowercase(),
        }
    }

    /// The name and signature of `function`, whose id is `id`.
    fn header(&self, id: FuncId, function: &Function) -> String {
        let params = function.registers.iter().take(function.params as usize).enumerate();
        format!(
            "func {}({}) -> ({})",
            self.immediate(Immediate::FuncId, id.0),
            join(params.map(|(index, &kind)| format!("r{index}: {}", self.kind(kind)))),
            join(function.results.iter().map(|&kind| self.kind(kind)))
        )
    }

    /// An instruction, without its site.
    fn instr(&self, instr: &Instr) -> String {
        let row = instr.op.info();
        let mut text = join(instr.results.iter().map(|reg| format!("r{}", reg.0)));
        text += if text.is_empty() { "" } else { " = " };
        text += row.mnemonic;
        if !row.immediates.is_empty() {
            let immediates = row.immediates.iter().zip(instr.op.immediates());
            let names = immediates.map(|(&(_, sort), value)| self.immediate(sort, value));
            text += &format!("<{}>", join(names));
        }
        with_operands(text, instr.args.iter().map(|&arg| self.operand(arg)))
    }

    /// The end of a block.
    fn exit(&self, exit: &Exit) -> String {
        let mnemonic = match exit {
            Exit::Jump(_) => "jump",
            Exit::Branch(..) => "branch",
            Exit::Switch(..) => "switch",
            Exit::Return(_) => "return",
            Exit::Unreachable => "unreachable",
        };
        let args = exit.args().iter().map(|&arg| self.operand(arg));
        let targets = exit.targets().iter().map(|target| format!("b{}", target.0));
        with_operands(mnemonic.to_owned(), args.chain(targets))
    }

    /// A register or a constant. An unusual NaN is followed by its bits.
    fn operand(&self, operand: Operand) -> String {
        match operand {
            Operand::Reg(reg) => format!("r{}", reg.0),
            Operand::Int(value) => value.to_string(),
            Operand::Float(bits) if bits != FloatBits::new(bits.get()) => format!("NaN#{}", bits.0),
            Operand::Float(bits) => format!("{:?}", bits.get()),
            Operand::String(id) => self.string(id),
            Operand::Null => "null".to_owned(),
        }
    }
}

impl Spelling for Module {
    fn immediate(&self, sort: Immediate, value: u32) -> String {
        self.entry_name(sort, value).unwrap_or_else(|| value.to_string())
    }

    fn string(&self, id: StringId) -> String {
        format!("{:?}", self.strings.get(id.index()).map_or("?", String::as_str))
    }
}

impl Module {
    /// The name of what an immediate refers to, unless it is a plain number or out of range.
    pub fn entry_name(&self, sort: Immediate, id: u32) -> Option<String> {
        let index = id as usize;
        Some(match sort {
            Immediate::Index => return None,
            Immediate::Fault => format!("{:?}", Fault::ALL.get(index)?),
            Immediate::TypeId => self.types.get(index).map(|_| self.type_name(id.into()))?,
            Immediate::FuncId => self.functions.get(index)?.name.clone(),
            Immediate::GlobalId => self.globals.get(index)?.name.text.clone(),
            Immediate::TableId => self.tables.get(index)?.name.clone(),
            Immediate::ImportId => match &self.imports.get(index)?.provider {
                Provider::Library(native) => native.info().name.to_owned(),
                Provider::Host(name) => name.clone(),
            },
        })
    }

    /// A kind as listings and errors spell it; `None` is null.
    pub fn kind_name(&self, kind: Option<Kind>) -> String {
        kind.map_or_else(|| "null".to_owned(), |kind| self.kind(kind))
    }

    /// The listing of one function.
    pub fn listing(&self, id: FuncId) -> impl fmt::Display {
        fmt::from_fn(move |f| {
            let function = &self.functions[id.index()];
            writeln!(f, "{}", self.header(id, function))?;
            for (index, block) in function.blocks.iter().enumerate() {
                writeln!(f, "b{index}:")?;
                block
                    .instrs
                    .iter()
                    .try_for_each(|instr| writeln!(f, "    {}", self.instr(instr)))?;
                writeln!(f, "    {}", self.exit(&block.exit))?;
            }
            Ok(())
        })
    }
}

impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (0..self.functions.len())
            .try_for_each(|index| writeln!(f, "{}", self.listing(FuncId::new(index))))
    }
}

fn with_operands(mnemonic: String, operands: impl Iterator<Item = String>) -> String {
    let operands = join(operands);
    if operands.is_empty() { mnemonic } else { format!("{mnemonic} {operands}") }
}

fn join(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}
