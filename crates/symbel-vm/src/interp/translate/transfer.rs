//! The trees of the instructions that move many words: calls, returns, new objects, whole elements.

use symbel_bytecode::{ImportId, Instr, Kind, Op, Operand, Reg, TypeId};

use super::describe::Describer;
use super::registers::Home;
use super::tree::{NodeId, Role, Word, class_of};
use crate::abi::{self, CLASS_SIZES, HEADER_BYTES};
use crate::interp::shape::Tag;

impl Describer<'_> {
    pub fn new_object(&mut self, ty: TypeId, instr: &Instr) {
        let layout = self.program.module().body(ty);
        let class = abi::size_class(abi::object_bytes(layout.words));
        let size = class.map_or(0, |class| CLASS_SIZES[class].into());
        let object = self.stopping(
            Tag::Fresh,
            &[],
            &[class.unwrap_or(0) as u32, size, ty.0].map(Word::Bits),
        );
        let offsets = layout.offsets.iter().map(|word| HEADER_BYTES as u32 + 8 * word);
        let node = self.pack(Tag::New, object, instr.args.iter().copied().zip(offsets), Word::Bits);
        self.forest[node].words.push(Word::Slot(instr.results[0], 0));
        self.forest[node].role = Role::Sets(instr.results[0]);
    }

    pub fn push(&mut self, ty: TypeId, instr: &Instr) {
        let layout = self.program.module().element(ty);
        let array = self.leaf(instr.args[0]);
        let element = self.stopping(Tag::Pushed, &[array], &[Word::Bits(8 * layout.words)]);
        let offsets = layout.offsets.iter().map(|word| 8 * word);
        self.pack(Tag::Pack, element, instr.args[1..].iter().copied().zip(offsets), Word::Bits);
    }

    pub fn pop(&mut self, ty: TypeId, instr: &Instr) {
        let layout = self.program.module().element(ty);
        let array = self.operand(instr.args[0]);
        let element = self.stopping(Tag::Popped, &[array], &[Word::Bits(8 * layout.words)]);
        if let [only] = instr.results[..] {
            return self.set(only, element);
        }
        let offsets = layout.offsets.iter().map(|word| 8 * word);
        self.unpack(element, instr.results.iter().copied().zip(offsets), Word::Bits);
    }

    /// Describes as one the first few of `instrs`, if they read or write leaves of one element, and
    /// gives their number.
    pub fn element_run(&mut self, instrs: &[Instr]) -> Option<usize> {
        let first = &instrs[0];
        let (Op::GetItem { ty, .. } | Op::SetItem { ty, .. }) = first.op else { return None };
        let (layout, reads) = (self.program.module().element(ty), !first.results.is_empty());
        let offset = |instr: &Instr| {
            let (Op::GetItem { leaf, .. } | Op::SetItem { leaf, .. }) = instr.op else {
                return None;
            };
            let joins = instr.args[..2] == first.args[..2]
                && instr.results.len() == first.results.len()
                && instr.results.iter().all(|&reg| !first.args.contains(&reg.into()));
            let kind = *layout.leaves.get(leaf as usize)?;
            // A vector must move in one piece to be read back quickly, and a reference needs a barrier.
            let plain = kind.words() == 1 && (reads || kind.referent().is_none());
            (joins && plain).then(|| 8 * layout.offsets[leaf as usize])
        };
        let mut offsets: Vec<u32> = Vec::new();
        for next in instrs.iter().map_while(offset) {
            // Each leaf comes once, since the order of the writes is not kept.
            if offsets.last().is_some_and(|&last| next <= last) {
                break;
            }
            offsets.push(next);
        }
        let count = Some(offsets.len()).filter(|&count| count > 1)?;
        let (element, instrs) = (self.element(ty, 0, &first.args), &instrs[..count]);
        if reads {
            self.unpack(
                element,
                instrs.iter().map(|instr| instr.results[0]).zip(offsets),
                Word::Bits,
            );
        } else {
            self.pack(
                Tag::Pack,
                element,
                instrs.iter().map(|instr| instr.args[2]).zip(offsets),
                Word::Bits,
            );
        }
        Some(count)
    }

    pub fn call(&mut self, instr: &Instr) {
        let (module, callees) = (self.program.module(), self.program.interp.callees(self.mode));
        self.pass(&instr.args, &instr.results, false);
        let all = Word::address(callees.as_ptr());
        let target = match instr.op {
            Op::CallMethod { ty, method } => {
                let base = self.program.method_base(ty, method);
                let functions =
                    Word::address(self.program.methods().as_ptr().wrapping_offset(base));
                let receiver = self.leaf(instr.args[0]);
                self.forest.add(Tag::Method, &[receiver], [functions, all].as_flattened())
            }
            Op::CallTable { table } => {
                let table = &module.tables[table.index()];
                let set = [table.functions.len() as u32, table.set.0].map(Word::Bits);
                let id = self.leaf(instr.args[0]);
                let words = [set, Word::address(table.functions.as_ptr()), all];
                self.stopping(Tag::Table, &[id], words.as_flattened())
            }
            Op::Call { function } => {
                self.forest.add(Tag::Direct, &[], &Word::address(&callees[function.index()]))
            }
            op => unreachable!("{op:?} calls no function"),
        };
        let results: Vec<Word> = instr.results.iter().flat_map(|&reg| self.words_of(reg)).collect();
        let mut words = vec![Word::Outgoing(0), Word::Bits(4 * results.len() as u32)];
        words.extend(results.iter().rev());
        let call = self.stopping_statement(Tag::Call, &[target], &words);
        if let [only] = instr.results[..] {
            self.forest[call].role = Role::Sets(only);
        }
    }

    pub fn call_import(&mut self, import: ImportId, instr: &Instr) {
        self.pass(&instr.args, &instr.results, true);
        let [low, high] = Word::address(self.program.binding(import));
        self.stopping_statement(Tag::Import, &[], &[low, high, Word::Outgoing(0)]);
        match instr.results[..] {
            [] => {}
            [only] => {
                let result = self.registers.add(self.registers.class(only), Home::Outgoing(0));
                let result = self.forest.slot(result);
                self.set(only, result);
            }
            _ => {
                let (frame, function) = (self.forest.marker(Tag::Frame), self.function);
                let results = in_a_row(instr.results.iter().copied(), |reg| {
                    function.registers[reg.index()].words()
                });
                self.unpack(frame, results.map(|(reg, word)| (reg, 8 * word)), outgoing);
            }
        }
    }

    pub fn give_back(&mut self, values: &[Operand]) {
        if let [only] = *values {
            let children =
                [self.forest.marker(class_of(self.function.results[0])), self.operand(only)];
            self.statement(Tag::Return, &children, &[]);
        } else {
            let words = self.pass(values, &[], false);
            let count = self.forest.count(words as usize, true);
            self.statement(Tag::ReturnAll, &[count], &[Word::Outgoing(0)]);
        }
    }

    /// Puts `args` in a row past the frame's own slots, and gives the number of their words.
    ///
    /// A temporary that is computed for this alone lives there from the start, unless the frame has
    /// to `keep_references` while the callee writes its `results` over them.
    fn pass(&mut self, args: &[Operand], results: &[Reg], keep_references: bool) -> u32 {
        let function = self.function;
        let size = |arg: Operand| function.kind_of(arg).map_or(1, Kind::words);
        let mut copied = Vec::new();
        for (arg, word) in in_a_row(args.iter().copied(), size) {
            match arg {
                Operand::Reg(reg) if self.can_start_outgoing(reg, keep_references) => {
                    self.registers.all[reg.index()].home = Home::Outgoing(word);
                }
                // In one piece, since a load waits long for two stores.
                Operand::Reg(_) if size(arg) == 2 => {
                    let (place, value) =
                        (self.registers.add(Tag::Quad, Home::Outgoing(word)), self.leaf(arg));
                    self.set(place, value);
                }
                _ => copied.push((arg, 8 * word)),
            }
        }
        if !copied.is_empty() {
            let frame = self.forest.marker(Tag::Frame);
            self.pack(Tag::Pack, frame, copied.into_iter(), outgoing);
        }
        self.last_call = Some(self.at.index);
        let arg_words = args.iter().map(|&arg| size(arg)).sum();
        let result_words = results.iter().map(|&reg| size(reg.into())).sum();
        let room = &mut self.registers.outgoing_words;
        *room = (*room).max(arg_words).max(result_words);
        arg_words
    }

    fn can_start_outgoing(&self, reg: Reg, keep_references: bool) -> bool {
        let kind = self.function.registers[reg.index()];
        let Some(setter) = self.setter(reg) else { return false };
        let instr = &self.function.blocks[self.at.block.index()].instrs[setter as usize];
        // A call may write its result there if that is one word, which it has read by then.
        let undisturbed = self.last_call.is_none_or(|call| {
            call < setter || call == setter && instr.results.len() == 1 && kind.words() == 1
        });
        undisturbed
            && self.registers.all[reg.index()].is_temporary()
            && !(keep_references && kind.referent().is_some())
    }

    /// Writes `values` at their offsets from `place`, which `offset` turns into operands.
    fn pack(
        &mut self,
        tag: Tag,
        place: NodeId,
        values: impl Iterator<Item = (Operand, u32)>,
        offset: fn(u32) -> Word,
    ) -> NodeId {
        let (mut words, mut constants) = (Vec::new(), Vec::new());
        for (value, start) in values {
            if let Operand::Reg(reg) = value {
                let slots = self.words_of(reg).zip([start, start + 8]);
                words.extend(slots.flat_map(|(slot, at)| [slot, offset(at)]));
            } else {
                constants.extend(Word::wide(self.bits(value)));
                constants.push(offset(start));
            }
        }
        let counts = [words.len() / 2, constants.len() / 3];
        let [slots, bits] =
            counts.map(|count| self.forest.count(count, counts[0] <= 4 && counts[1] <= 2));
        words.extend(constants);
        self.statement(tag, &[place, slots, bits], &words)
    }

    /// Reads registers from their offsets from `place`, which `offset` turns into operands.
    fn unpack(
        &mut self,
        place: NodeId,
        results: impl Iterator<Item = (Reg, u32)>,
        offset: fn(u32) -> Word,
    ) {
        let mut words = Vec::new();
        for (reg, start) in results {
            let slots = self.words_of(reg).zip([start, start + 8]);
            words.extend(slots.flat_map(|(slot, at)| [offset(at), slot]));
        }
        let count = self.forest.count(words.len() / 2, true);
        let node = self.statement(Tag::Unpack, &[place, count], &words);
        if let [_, first @ Word::Slot(reg, _), ref later @ ..] = words[..]
            && self.registers.class(reg) == Tag::Int
            && !later.contains(&first)
        {
            self.forest[node].role = Role::Sets(reg);
        }
    }

    fn words_of(&self, reg: Reg) -> impl Iterator<Item = Word> + use<> {
        let reg = self.registers.holder(reg);
        (0..self.function.registers[reg.index()].words() as u8)
            .map(move |word| Word::Slot(reg, word))
    }
}

fn outgoing(offset: u32) -> Word {
    Word::Outgoing(offset / 8)
}

/// Each of `values` with the word at which it starts.
fn in_a_row<T: Copy>(
    values: impl Iterator<Item = T>,
    size: impl Fn(T) -> u32,
) -> impl Iterator<Item = (T, u32)> {
    values.scan(0, move |next, value| Some((value, std::mem::replace(next, *next + size(value)))))
}
