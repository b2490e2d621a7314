//! Writes Cranelift IR: the vocabulary that function bodies and stubs share.
//!
//! The address of the VM's context stays in Cranelift's pinned register while native code runs.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::types::{F32X4, F64, F64X2, I32, I64};
use cranelift_codegen::ir::{
    self, AbiParam, Block, BlockArg, Endianness, ExtFuncData, ExternalName, FuncRef, InsertBuilder,
    Inst, InstBuilder, InstructionData, MemFlagsData, Signature, StackSlot, StackSlotData,
    StackSlotKind, Type, UserExternalName, Value, ValueDef,
};
use cranelift_codegen::isa::CallConv;
use foldhash::HashMap;
use smallvec::SmallVec;
use symbel_bytecode::Kind;

use super::convention::{Symbol, machine_type};

/// A short list of values.
pub type Values = SmallVec<[Value; 8]>;

/// No access traps, and none is called aligned, as a vector lies on any multiple of 8.
const ACCESS: MemFlagsData = MemFlagsData::new().with_notrap();
const SAME_BITS: MemFlagsData = MemFlagsData::new().with_endianness(Endianness::Little);

/// Appends instructions to one function.
pub struct Emitter<'f> {
    cursor: FuncCursor<'f>,
    /// Holds the parameters and the constants. It is left open until [`finish`](Self::finish).
    start: Block,
    first: Block,
    constants: HashMap<i64, Value>,
    imported: HashMap<(Symbol, bool), FuncRef>,
    symbols: Vec<Symbol>,
    host: CallConv,
    /// Whether the blocks that are made from now on rarely run.
    pub cold: bool,
}

impl<'f> Emitter<'f> {
    /// Begins `function`, which is empty. Rust functions are called by the convention `host`.
    pub fn new(function: &'f mut ir::Function, signature: Signature, host: CallConv) -> Self {
        let [start, first] = [(); 2].map(|()| function.dfg.make_block());
        function.layout.append_block(start);
        function.layout.append_block(first);
        for param in &signature.params {
            function.dfg.append_block_param(start, param.value_type);
        }
        function.signature = signature;
        Emitter {
            cursor: FuncCursor::new(function).at_bottom(first),
            start,
            first,
            constants: HashMap::default(),
            imported: HashMap::default(),
            symbols: Vec::new(),
            host,
            cold: false,
        }
    }

    /// Ends the function, and lists the symbols that its relocations number.
    pub fn finish(mut self) -> Vec<Symbol> {
        self.enter(self.start);
        self.jump(self.first, &[]);
        self.repeat_constants();
        self.symbols
    }

    /// Gives each use of a constant its own copy, so that none occupies a register for long.
    fn repeat_constants(&mut self) {
        let mut args = Vec::new();
        self.cursor.goto_bottom(self.start);
        while self.cursor.next_block().is_some() {
            while let Some(inst) = self.cursor.next_inst() {
                args.extend(self.cursor.func.dfg.inst_values(inst));
                for arg in &mut args {
                    if let Some(constant) = self.constant(*arg) {
                        let ty = self.type_of(*arg);
                        *arg = self.ins().iconst(ty, constant);
                    }
                }
                self.cursor.func.dfg.overwrite_inst_values(inst, args.drain(..));
            }
        }
    }

    /// The function's parameters.
    pub fn params(&self) -> Values {
        self.cursor.func.dfg.block_params(self.start).into()
    }

    /// Appends an instruction to the current block.
    pub fn ins(&mut self) -> InsertBuilder<'_, &mut FuncCursor<'f>> {
        InsertBuilder::new(&mut self.cursor)
    }

    /// The instruction that computes `value`, unless it is a parameter.
    pub fn definition(&self, value: Value) -> Option<InstructionData> {
        let dfg = &self.cursor.func.dfg;
        if let ValueDef::Result(inst, _) = dfg.value_def(value) {
            Some(dfg.insts[inst])
        } else {
            None
        }
    }

    /// The type of `value`.
    pub fn type_of(&self, value: Value) -> Type {
        self.cursor.func.dfg.value_type(value)
    }

    /// A new, empty block.
    pub fn block(&mut self) -> Block {
        let block = self.cursor.func.dfg.make_block();
        self.cursor.func.layout.append_block(block);
        if self.cold {
            self.cursor.func.layout.set_cold(block);
        }
        block
    }

    /// A new block that is placed out of the way.
    pub fn cold_block(&mut self) -> Block {
        let block = self.block();
        self.cursor.func.layout.set_cold(block);
        block
    }

    /// Places the current block out of the way, and those that are made from now on.
    pub fn make_cold(&mut self) {
        let current = self.current();
        self.cursor.func.layout.set_cold(current);
        self.cold = true;
    }

    /// Adds a parameter to `block`.
    pub fn param(&mut self, block: Block, ty: Type) -> Value {
        self.cursor.func.dfg.append_block_param(block, ty)
    }

    /// The block that instructions go to.
    pub fn current(&self) -> Block {
        self.cursor.current_block().expect("the cursor is always in a block")
    }

    /// Sends instructions to the end of `block`.
    pub fn enter(&mut self, block: Block) {
        self.cursor.goto_bottom(block);
    }

    /// Writes to `block`, then returns to the current one.
    pub fn within<T>(&mut self, block: Block, write: impl FnOnce(&mut Self) -> T) -> T {
        let current = self.current();
        self.enter(block);
        let result = write(self);
        self.enter(current);
        result
    }

    /// Writes code that runs before all else.
    pub fn at_start<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        self.within(self.start, write)
    }

    /// Ends the block with a jump.
    pub fn jump(&mut self, target: Block, args: &[Value]) {
        self.ins().jump(target, &block_args(args));
    }

    /// Ends the block with a choice. Cranelift lays `yes` out first.
    pub fn branch(&mut self, condition: Value, yes: (Block, &[Value]), no: (Block, &[Value])) {
        self.ins().brif(condition, yes.0, &block_args(yes.1), no.0, &block_args(no.1));
    }

    /// Goes on in a new block if `condition` is not zero, and else leaves for `otherwise`.
    pub fn require(&mut self, condition: Value, otherwise: Block) {
        let next = self.block();
        self.branch(condition, (next, &[]), (otherwise, &[]));
        self.enter(next);
    }

    /// As [`require`](Self::require), for a `value` that must be zero.
    pub fn require_zero(&mut self, value: Value, otherwise: Block) {
        let is_zero = self.ins().icmp_imm_s(ir::condcodes::IntCC::Equal, value, 0);
        self.require(is_zero, otherwise);
    }

    /// A 64-bit constant. Until the function is finished, equal constants are one value.
    pub fn int(&mut self, constant: i64) -> Value {
        if let Some(&value) = self.constants.get(&constant) {
            return value;
        }
        let value = self.at_start(|code| code.ins().iconst(I64, constant));
        self.constants.insert(constant, value);
        value
    }

    /// The address of something that outlives the code.
    pub fn address<T>(&mut self, pointer: *const T) -> Value {
        self.int(pointer.expose_provenance() as i64)
    }

    /// What `value` is, if it is an integer constant.
    pub fn constant(&self, value: Value) -> Option<i64> {
        if let InstructionData::UnaryImm { imm, .. } = self.definition(value)? {
            Some(imm.bits())
        } else {
            None
        }
    }

    /// A value whose bits are all zero.
    pub fn zero(&mut self, ty: Type) -> Value {
        match ty {
            F64 => self.ins().f64const(0.0),
            F32X4 => {
                let zeros = self.cursor.func.dfg.constants.insert([0; 16][..].into());
                self.ins().vconst(ty, zeros)
            }
            _ => self.ins().iconst(ty, 0),
        }
    }

    /// The wrapping product of `value` and a constant.
    pub fn times(&mut self, value: Value, factor: i64) -> Value {
        if let Some(constant) = self.constant(value) {
            return self.int(constant.wrapping_mul(factor));
        }
        match factor {
            1 => value,
            _ if factor.count_ones() == 1 => {
                self.ins().ishl_imm_s(value, i64::from(factor.trailing_zeros()))
            }
            _ => self.ins().imul_imm_s(value, factor),
        }
    }

    /// The same bits as another type.
    pub fn bitcast(&mut self, ty: Type, value: Value) -> Value {
        self.ins().bitcast(ty, SAME_BITS, value)
    }

    /// Reads memory.
    pub fn load(&mut self, ty: Type, base: Value, offset: i32) -> Value {
        self.ins().load(ty, ACCESS, base, offset)
    }

    /// Reads an unsigned integer of the type `ty`, and widens it to 64 bits.
    pub fn load_unsigned(&mut self, ty: Type, base: Value, offset: i32) -> Value {
        let narrow = self.load(ty, base, offset);
        self.ins().uextend(I64, narrow)
    }

    /// Writes memory.
    pub fn store(&mut self, value: Value, base: Value, offset: i32) {
        self.ins().store(ACCESS, value, base, offset);
    }

    /// Reads a leaf.
    pub fn load_leaf(&mut self, kind: Kind, base: Value, offset: i32) -> Value {
        if kind != Kind::Vec2 {
            return self.load(machine_type(kind), base, offset);
        }
        let lanes = self.load(F64, base, offset);
        let padded = self.ins().scalar_to_vector(F64X2, lanes);
        self.bitcast(F32X4, padded)
    }

    /// Writes a leaf.
    pub fn store_leaf(&mut self, kind: Kind, mut value: Value, base: Value, offset: i32) {
        if kind == Kind::Vec2 {
            let halves = self.bitcast(F64X2, value);
            value = self.ins().extractlane(halves, 0);
        }
        self.store(value, base, offset);
    }

    /// Reads leaves that lie in a row.
    pub fn load_leaves(&mut self, kinds: &[Kind], base: Value, offset: i32) -> Values {
        offsets(kinds, offset).map(|(kind, offset)| self.load_leaf(kind, base, offset)).collect()
    }

    /// Writes leaves in a row.
    pub fn store_leaves(&mut self, kinds: &[Kind], values: &[Value], base: Value, offset: i32) {
        for ((kind, offset), &value) in offsets(kinds, offset).zip(values) {
            self.store_leaf(kind, value, base, offset);
        }
    }

    /// The address of the VM's context.
    pub fn context(&mut self) -> Value {
        self.ins().get_pinned_reg(I64)
    }

    /// Reads a word of the context.
    pub fn get(&mut self, field: i32) -> Value {
        let context = self.context();
        self.load(I64, context, field)
    }

    /// Writes words of the context.
    pub fn set(&mut self, fields: &[(i32, Value)]) {
        if !fields.is_empty() {
            let context = self.context();
            fields.iter().for_each(|&(field, value)| self.store(value, context, field));
        }
    }

    /// The address of room for `bytes` in the frame. It makes or enlarges `area`.
    pub fn frame_area(&mut self, area: &mut Option<StackSlot>, bytes: u32) -> Value {
        let function = &mut *self.cursor.func;
        let empty = StackSlotData::new(StackSlotKind::ExplicitSlot, 8, 3);
        let slot = *area.get_or_insert_with(|| function.create_sized_stack_slot(empty));
        let size = &mut function.sized_stack_slots[slot].size;
        *size = bytes.max(*size);
        self.ins().stack_addr(I64, slot, 0)
    }

    /// Ends the block with a jump to the entry of `targets` that the 32-bit `index` picks.
    pub fn jump_table(&mut self, index: Value, targets: &[Block], default: Block) {
        let dfg = &mut self.cursor.func.dfg;
        let targets: Vec<_> = targets.iter().map(|&target| dfg.block_call(target, &[])).collect();
        let table = ir::JumpTableData::new(dfg.block_call(default, &[]), &targets);
        let table = self.cursor.func.create_jump_table(table);
        self.ins().br_table(index, table);
    }

    /// Calls a piece of the same batch.
    pub fn call(&mut self, symbol: Symbol, signature: Signature, args: &[Value]) -> Values {
        let callee = self.import(symbol, signature, true);
        let call = self.ins().call(callee, args);
        self.results(call)
    }

    /// Leaves the function for a piece of the same batch that has the same signature.
    pub fn tail_call(&mut self, symbol: Symbol, args: &[Value]) {
        let callee = self.import(symbol, self.cursor.func.signature.clone(), true);
        self.ins().return_call(callee, args);
    }

    /// The address of a piece of the same batch.
    pub fn symbol_address(&mut self, symbol: Symbol) -> Value {
        // A far reference is an absolute word on every target.
        let piece = self.import(symbol, Signature::new(self.host), false);
        self.ins().func_addr(I64, piece)
    }

    /// Calls the code at an address.
    pub fn call_address(&mut self, address: Value, signature: Signature, args: &[Value]) -> Values {
        let signature = self.cursor.func.import_signature(signature);
        let call = self.ins().call_indirect(signature, address, args);
        self.results(call)
    }

    /// Calls an `extern "C"` function. A 64-bit value may stand for a 32-bit parameter.
    pub fn call_host(&mut self, function: Value, args: &[Value], result: Option<Type>) -> Values {
        let mut signature = Signature::new(self.host);
        signature.params.extend(args.iter().map(|&arg| AbiParam::new(self.type_of(arg))));
        signature.returns.extend(result.map(AbiParam::new));
        self.call_address(function, signature, args)
    }

    /// As [`call_host`](Self::call_host), for a function that takes the context first and gives a status.
    pub fn call_vm(&mut self, function: *const (), args: &[Value]) -> Value {
        let function = self.address(function);
        let args: Values = [self.context()].iter().chain(args).copied().collect();
        self.call_host(function, &args, Some(I32))[0]
    }

    fn results(&self, call: Inst) -> Values {
        self.cursor.func.dfg.inst_results(call).into()
    }

    fn import(&mut self, symbol: Symbol, signature: Signature, colocated: bool) -> FuncRef {
        let function = &mut *self.cursor.func;
        *self.imported.entry((symbol, colocated)).or_insert_with_key(|(symbol, _)| {
            let name = UserExternalName::new(0, self.symbols.len() as u32);
            self.symbols.push(symbol.clone());
            let name = ExternalName::user(function.declare_imported_user_function(name));
            let signature = function.import_signature(signature);
            function.import_function(ExtFuncData { name, signature, colocated, patchable: false })
        })
    }
}

fn block_args(values: &[Value]) -> SmallVec<[BlockArg; 8]> {
    values.iter().map(|&value| value.into()).collect()
}

fn offsets(kinds: &[Kind], first: i32) -> impl Iterator<Item = (Kind, i32)> {
    kinds.iter().scan(first, |next, &kind| {
        Some((kind, std::mem::replace(next, *next + 8 * kind.words() as i32)))
    })
}
