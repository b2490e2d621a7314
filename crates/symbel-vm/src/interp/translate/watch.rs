//! The handlers that a program with debug information has besides its own.

use symbel_bytecode::{BlockId, Operand};

use super::describe::Describer;
use super::tree::Word;
use crate::interp::shape::Tag;

impl Describer<'_> {
    /// Describes the stop that comes before the current instruction, if one does. Gives how many
    /// instructions there are, at most, from here to the next stop.
    pub fn watch(&mut self) -> usize {
        let Some(info) = self.program.debug_info() else { return usize::MAX };
        let Some(routine) = info.routine(self.id) else { return usize::MAX };
        let at = (self.at.block, self.at.index);
        if at == (BlockId(0), 0) {
            self.clear_pinned_references();
        }
        let own = &info.statements[routine.statements.clone()];
        let mut next = own.partition_point(|start| (start.block, start.index) < at);
        if own.get(next).is_some_and(|start| (start.block, start.index) == at) {
            // Nothing may be put off until after a stop, at which anything may be read or changed.
            let since = next.checked_sub(1).map(|last| own[last]).filter(|it| it.block == at.0);
            let pending = &mut self.facts[since.map_or(0, |it| it.index as usize)..at.1 as usize];
            pending.iter_mut().for_each(|facts| facts.value = None);
            let id = Word::Bits((routine.statements.start + next) as u32);
            let node = self.statement(Tag::Watch, &[], &[id]);
            self.forest[node].position = Some(self.at);
            next += 1;
        }
        let next = own.get(next).filter(|start| start.block == at.0);
        next.map_or(usize::MAX, |start| (start.index - at.1) as usize)
    }

    fn clear_pinned_references(&mut self) {
        for &reg in self.program.pinned(self.id) {
            let is_reference = self.function.registers[reg.index()].referent().is_some();
            if is_reference && reg.0 >= self.function.params {
                let null = self.leaf(Operand::Null);
                self.set(reg, null);
            }
        }
    }
}
