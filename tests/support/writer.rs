//! Writes bytecode by hand, for the tests of both engines.

#![allow(dead_code, reason = "each crate's tests use a part of it")]

use symbel_bytecode::{
    Block, BlockId, Exit, FileId, FuncId, Function, Instr, Kind, Module, Op, Operand, Reg, Site,
    SiteId, SourceFile, StringId,
};

pub const BURN: Op = Op::Burn { units: 1 };

/// A function in the making. Each instruction has a line of its own, so traces tell them apart.
pub struct Writer {
    pub function: Function,
    pub current: BlockId,
}

impl Writer {
    pub fn new(params: &[Kind], results: &[Kind]) -> Writer {
        let function = Function {
            params: params.len() as u32,
            registers: params.to_vec(),
            results: results.to_vec(),
            blocks: vec![Block::default()],
            ..Function::default()
        };
        Writer { function, current: BlockId(0) }
    }

    pub fn block(&mut self) -> BlockId {
        self.function.blocks.push(Block::default());
        BlockId::new(self.function.blocks.len() - 1)
    }

    pub fn emit(&mut self, op: Op, results: &[Reg], args: &[Operand]) {
        let sites = &mut self.function.sites;
        let site = SiteId::new(sites.len());
        sites.push(Site {
            function: StringId(0),
            file: FileId(0),
            line: site.0 + 1,
            column: 1,
            caller: None,
        });
        self.function.blocks[self.current.index()].instrs.push(Instr::new(op, results, args, site));
    }

    /// Emits an instruction whose result is a new register.
    pub fn value(&mut self, op: Op, kind: Kind, args: &[Operand]) -> Reg {
        let result = self.function.add_register(kind);
        self.emit(op, &[result], args);
        result
    }

    pub fn int(&mut self, op: Op, args: &[Operand]) -> Operand {
        self.value(op, Kind::Int, args).into()
    }

    /// Ends the current block, and goes on in `next`.
    pub fn end(&mut self, exit: Exit, next: BlockId) {
        self.function.blocks[self.current.index()].exit = exit;
        self.current = next;
    }

    /// Has `body` write what runs if `condition` is not zero.
    pub fn when(&mut self, condition: Operand, body: impl FnOnce(&mut Writer)) {
        let (then, after) = (self.block(), self.block());
        self.end(Exit::Branch(condition, [then, after]), then);
        body(self);
        self.end(Exit::Jump(after), after);
    }

    /// Returns at once if `condition` is not zero.
    pub fn return_if(&mut self, condition: Operand, results: &[Operand]) {
        let (early, after) = (self.block(), self.block());
        self.end(Exit::Branch(condition, [early, after]), early);
        self.end(Exit::Return(results.to_vec()), after);
    }

    pub fn finish(mut self, module: &mut Module, results: &[Operand]) -> FuncId {
        self.end(Exit::Return(results.to_vec()), self.current);
        module.functions.push(self.function);
        FuncId::new(module.functions.len() - 1)
    }
}

/// A module with the name and the file that a [`Writer`]'s sites use.
pub fn module() -> Module {
    let file = SourceFile { path: "test.sy".to_owned(), built_in: false };
    Module { strings: vec!["test".to_owned()], files: vec![file], ..Module::default() }
}
