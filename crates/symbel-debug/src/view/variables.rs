//! The variables of a frame, which lie in registers, in a heap frame, or in both.

use std::collections::HashSet;

use symbel_bytecode::debug::Storage;
use symbel_bytecode::{GlobalId, Type, TypeId};

use super::values::Container;
use super::{Frame, Value, View, message};
use crate::Answer;

impl<'a> View<'a, '_> {
    /// The ids and names of the variables that are visible in `frame`, from the latest.
    pub fn visible(&self, frame: Frame) -> impl Iterator<Item = (usize, &'a str)> + use<'a> {
        let (info, mut seen) = (&*self.target.info, HashSet::new());
        let named = info.scope(frame.statement).map(|id| (id, &info.variables[id].name[..]));
        named.filter(move |&(_, name)| seen.insert(name))
    }

    /// The value of a variable, unless the frame has not kept it.
    pub fn variable(&mut self, frame: Frame, id: usize) -> Option<Value> {
        let (variable, words) = (&self.target.info.variables[id], self.read_holders(frame, id)?);
        match variable.storage {
            Storage::Value => {
                Some(Value::within(variable.ty, words, Container::Variable(frame, id)))
            }
            Storage::Cell => Some(Value { ty: variable.ty, ..self.body(words[0]).ok()? }),
            Storage::Element => self.item(words[0], variable.ty, words[1] as usize).ok(),
        }
    }

    /// The heap frame of a call, if it has one.
    fn frame_object(&mut self, frame: Frame) -> Option<Value> {
        let mut words = Vec::from_iter(frame.object);
        if let Some(level) = frame.level {
            self.stop.register(level, self.target.routine_of(frame.statement).frame?, &mut words);
        }
        self.body(*words.first()?).ok()
    }

    /// The level of the frame, if the variable has registers there.
    fn level_of(&self, frame: Frame, id: usize) -> Option<usize> {
        frame.level.filter(|_| self.target.routine_of(frame.statement).variables.contains(&id))
    }

    /// The words of a leaf of a heap frame.
    fn leaf_words(&self, object: TypeId, leaf: u32) -> std::ops::Range<usize> {
        let layout = self.module().body(object);
        let first = layout.offsets[leaf as usize] as usize;
        first..first + layout.leaves[leaf as usize].words() as usize
    }

    pub(super) fn read_holders(&mut self, frame: Frame, id: usize) -> Option<Vec<u64>> {
        let (object, mut words) = (self.frame_object(frame), Vec::new());
        for holder in &self.target.info.variables[id].holders {
            match object.as_ref().zip(holder.mirror) {
                Some((object, leaf)) => {
                    words.extend(&object.words[self.leaf_words(object.ty, leaf)])
                }
                None => self
                    .stop
                    .register(self.level_of(frame, id)?, holder.register, &mut words)
                    .then_some(())?,
            }
        }
        Some(words)
    }

    pub(super) fn write_holders(
        &mut self,
        frame: Frame,
        id: usize,
        mut words: &[u64],
    ) -> Answer<()> {
        let (variable, mut object) = (&self.target.info.variables[id], self.frame_object(frame));
        for (holder, kind) in
            variable.holders.iter().zip(&self.module().layouts().value(variable.ty).leaves)
        {
            let own = words.split_off(..kind.words() as usize).expect("they are those of its type");
            if let Some(level) = self.level_of(frame, id) {
                self.stop.set_register(level, holder.register, own).map_err(message)?;
            }
            if let Some((object, leaf)) = object.as_mut().zip(holder.mirror) {
                let range = self.leaf_words(object.ty, leaf);
                object.words[range].copy_from_slice(own);
            }
        }
        match object {
            Some(Value { words, place: Some((Container::Body(object), _)), .. }) => {
                self.stop.set_body(object, &words).map_err(message)
            }
            _ => Ok(()),
        }
    }

    /// The globals that scripts declare, each with the name of its file.
    pub fn globals(&self) -> impl Iterator<Item = (GlobalId, &'a str, &'a str)> + use<'a> {
        let globals = (0..).map(GlobalId).zip(&self.module().globals);
        let declared = globals.filter(|(_, global)| {
            !global.internal && global.set.is_none() && symbel_syntax::is_name(&global.name.text)
        });
        declared.map(|(id, global)| (id, &global.name.text[..], stem(&global.name.origin)))
    }

    /// The sets that have symbols.
    pub fn sets(&self) -> impl Iterator<Item = (TypeId, &'a symbel_bytecode::Set)> + use<'a> {
        (0..).map(TypeId).zip(&self.module().types).filter_map(|(id, ty)| match ty {
            Type::Set(set) if !set.symbols.is_empty() => Some((id, set)),
            _ => None,
        })
    }

    /// What scripts call the file of a frame, as in `goblin.hp`.
    pub fn file_name(&self, frame: Frame) -> &'a str {
        stem(self.target.path(self.target.routine_of(frame.statement).file))
    }
}

/// The last name in a path or an import.
pub fn stem(path: &str) -> &str {
    path.strip_suffix(".sy").unwrap_or(path).rsplit(['/', '\\', '.']).next().unwrap_or_default()
}
