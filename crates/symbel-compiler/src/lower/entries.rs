//! What can be called from outside the code: exports, tests, and the methods of sets and interfaces.

use symbel_bytecode::{Export, FileId, FuncId, Implementation, Kind, Op, Test, entry};

use super::Unit;
use super::builder::Builder;
use crate::hir::{self, RecordKind, SetId, Ty, TyKind};

impl Unit<'_> {
    pub(super) fn declare_entries(&mut self) {
        let program = self.program;
        for (name, source) in &program.exports {
            self.export(name, *source);
        }
        for (name, hook) in
            [(entry::TICK, "tick"), (entry::JOB_COUNT, "__job_count"), (entry::MEND, "__mend")]
        {
            program.hook(hook).into_iter().for_each(|source| self.export(name, source));
        }
        for (name, source) in &program.tests {
            let (function, file) = (self.host_entry(*source), FileId(program[*source].file.0));
            self.module.tests.push(Test { name: name.clone(), function, file });
        }
        // A saved job may be in a state that nothing leads to any more.
        program.states.iter().for_each(|state| _ = self.task(state.body));
        for (set, id) in program.sets.iter().zip((0..).map(SetId)) {
            // A host may list the symbols of a set that no code mentions.
            let ty = self.types.intern(TyKind::Set(id));
            self.types.id(ty);
            (0..set.methods.len() as u32).for_each(|method| _ = self.method_table(id, method));
        }
    }

    fn export(&mut self, name: &str, source: hir::FuncId) {
        let is_task = self.program[source].is_task;
        let export = Export {
            name: name.to_owned(),
            function: self.host_entry(source),
            params: self.param_types(source).into_vec(),
            results: if is_task { Vec::new() } else { self.result_types(source).into_vec() },
        };
        self.module.exports.push(export);
    }

    /// The function that the host calls for `source`. For a task, it spawns it and gives nothing.
    fn host_entry(&mut self, source: hir::FuncId) -> FuncId {
        let function = self.function(source);
        if !self.program[source].is_task {
            return function;
        }
        let (params, job) = (self.param_types(source), self.result_types(self.hook("__spawn")));
        let name = format!("{}.spawn", self.full_name(source).text);
        let mut code = Builder::new(name, self.types.all_leaves(&params), Vec::new());
        code.burn();
        let (frame, args) = (self.task(source).frame, code.params(0));
        let routine = code.compute(Op::Call { function }, Kind::Ref(frame), &args);
        code.call(self.call_to_hook("__spawn"), &self.types.all_leaves(&job), &[routine]);
        code.give(&[]);
        self.add_hidden(code)
    }

    /// Lists the methods through which a class implements its interfaces.
    pub(super) fn implement(&mut self, class: Ty) {
        let TyKind::Class(record) = self.program[class] else { return };
        let (record, ty) = (&self.program[record], self.types.id(class));
        for given in &record.implements {
            let interface = self.types.id(given.interface);
            let methods = given.methods.iter().map(|&it| self.dynamic_entry(it, None)).collect();
            self.types.implement(ty, Implementation { interface, methods });
        }
        if record.kind == RecordKind::Frame {
            self.implement_frame(class);
        }
    }
}
