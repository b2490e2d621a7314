//! The roots of a program: all that its files declare, its states and tests, what it exports, and the
//! prelude functions that lowering calls.

use foldhash::HashMap;
use symbel_syntax::{FileId, Span, ast};

use super::declare::{Def, FunctionDecl, Member, Owner, PRELUDE, TypeKind};
use super::{Checker, EnvId};
use crate::hir::{FuncId, FunctionKind, RecordKind, State, Ty, TyKind};
use crate::library;
use crate::load::Role;

impl<'a> Checker<'a> {
    /// Starts on every declaration outside the prelude. Only generics wait for a use.
    pub fn check_declarations(&mut self) {
        for index in 0..self.declarations.states.len() {
            self.add_state(index);
        }
        for decl in 0..self.declarations.types.len() {
            let file = self.declarations.types[decl].place.0;
            if !self.is_prelude(file) {
                self.body.env = EnvId::of(file);
                self.check_type_heading(decl);
            }
        }
        while self.finish_next_type() {}
        for decl in 0..self.declarations.globals.len() {
            if !self.is_prelude(self.declarations.globals[decl].file) {
                self.global(decl);
            }
        }
        for symbol in 0..self.declarations.symbols.len() {
            self.check_symbol(symbol);
        }
        for index in 0..self.declarations.states.len() {
            let (file, tree) = self.declarations.states[index];
            let State { body, frame, .. } = self.program.states[index];
            self.within(EnvId::of(file), |this| this.block_body(body, frame, &tree.body));
        }
        if self.options.tests {
            for (file, tree) in self.declarations.tests.clone() {
                let name = self.saved_name(format!("test {:?}", tree.name.text), file, &[]);
                let body = self.add_code(name, FunctionKind::Test, (file, tree.name.span));
                self.within(EnvId::of(file), |this| this.block_body(body, None, &tree.body));
                self.program.tests.push((tree.name.text.to_string(), body));
            }
        }
    }

    /// Of a generic type, this checks only that the names in its fields exist.
    fn check_type_heading(&mut self, decl: usize) {
        let ty = self.pattern_of(decl);
        if self.is_open(ty) {
            self.field_types(ty);
            self.interfaces(ty);
            for position in 0..self.declarations.types[decl].variants.len() {
                self.variant_heading(decl, position as u32);
            }
        }
    }

    fn add_state(&mut self, index: usize) {
        let (file, tree) = self.declarations.states[index];
        self.body.env = EnvId::of(file);
        let frame = tree.frame.as_ref().map(|path| {
            let ty = self.resolve_named(path, &[]);
            if ty == Ty::UNKNOWN || self.decl_if(ty, TypeKind::Frame).is_some() {
                return ty;
            }
            let error = error!(path.span(), "`{}` is not a frame", self.show(ty));
            self.report(
                error.with_help(format!("declare it as `frame {} {{ ... }}`", path.name.text)),
            );
            Ty::UNKNOWN
        });
        let log = frame.and_then(|frame| self.frame_log(frame));
        let was = self.program.sets[0].symbols[index].name.was.clone();
        let mut name = self.saved_name(tree.name.text.to_string(), file, &[]);
        name.was = was;
        let body = self.add_code(name, FunctionKind::State, (file, tree.name.span));
        self.program[body].is_task = true;
        self.program.states.push(State { body, frame, log });
    }

    /// The method `string log()` of a frame. One of another form is an ordinary method.
    fn frame_log(&mut self, frame: Ty) -> Option<FuncId> {
        let decl = self.decl_of(frame)?;
        let &Member::Method(position) = decl.members.get("log")? else { return None };
        let method = decl.methods[position];
        let heading = self.heading(method, frame);
        let is_log = heading.params.is_empty() && heading.result == Ty::STRING && !heading.is_task;
        self.check_function(method, frame).filter(|_| is_log)
    }

    /// Checks every top-level function, and offers the public ones to the host. The entry file's win;
    /// a name that other files share is exported as `file.name`.
    pub fn export_functions(&mut self) {
        let mut candidates: Vec<(&'a str, FileId, FuncId)> = Vec::new();
        for decl in 0..self.declarations.functions.len() {
            let FunctionDecl { tree, attributes, file, owner: Owner::None, is_extern } =
                self.declarations.functions[decl]
            else {
                continue;
            };
            let role = self.unit(file).role;
            if role == Role::Prelude {
                continue;
            } else if role == Role::Host && is_extern {
                self.heading(decl, Ty::VOID);
                continue;
            }
            let is_special = matches!(tree.name.as_str(), "main" | "reloaded");
            if let Some(function) = self.check_function(decl, Ty::VOID)
                && !is_extern
                && !is_special
                && role == Role::Script
                && attributes.private.is_none()
            {
                candidates.push((tree.name.as_str(), file, function));
            }
        }
        let mut counts: HashMap<&str, u32> = HashMap::default();
        for (name, ..) in &candidates {
            *counts.entry(name).or_default() += 1;
        }
        for (name, file, function) in candidates {
            let is_plain = file == self.project.entry || counts[name] == 1;
            let name = if is_plain {
                name.to_owned()
            } else {
                format!("{}.{name}", self.unit(file).module)
            };
            self.program.exports.push((name, function));
        }

        if !self.export_special("main") && self.options.require_main {
            self.report_no_main();
        }
        self.export_special("reloaded");
    }

    /// Exports a function that the VM calls itself: the entry file's, or else the last in program order.
    fn export_special(&mut self, name: &'static str) -> bool {
        let homes = self.declarations.homes.get(name).into_iter().flatten().rev();
        let mut found = homes.filter_map(|&file| match self.declarations.own[&(file, name)].def {
            Def::Function(decl) => Some(decl),
            _ => None,
        });
        let Some(decl) = found.next() else { return false };
        let FunctionDecl { tree, file, is_extern, .. } = self.declarations.functions[decl];
        let result = self.heading(decl, Ty::VOID).result;
        let (span, fault, help) = if is_extern || !tree.type_params.is_empty() {
            (tree.name.span, "cannot be generic or `extern`", "write `main() { ... }`")
        } else if let Some(param) = tree.params.first() {
            (param.name.span, "cannot have parameters", "`args()` gives the program's arguments")
        } else if let Some(written) =
            tree.result.as_ref().filter(|_| !matches!(result, Ty::VOID | Ty::UNKNOWN))
        {
            (
                written.span,
                "cannot return a value",
                "remove the type; `exit(code)` sets the exit status",
            )
        } else if tree.is_task && name != "main" {
            (tree.name.span, "cannot be a task", "let it `spawn` one")
        } else {
            let function = self.function(decl, Ty::VOID, &[]);
            self.program.exports.extend(function.map(|function| (name.to_owned(), function)));
            return true;
        };
        self.report_in(EnvId::of(file), error!(span, "`{name}` {fault}").with_help(help));
        true
    }

    fn report_no_main(&mut self) {
        let entry = self.project.entry;
        self.body.env = EnvId::of(entry);
        self.report_unknown(|this| {
            let names = this.unit(entry).tree.items.iter().filter_map(|item| match &item.kind {
                ast::ItemKind::Function(function) => Some(&function.name),
                _ => None,
            });
            let error = error!(Span::at(0), "this program has no `main`");
            match crate::diagnostics::nearest("main", names.map(ast::Name::as_str)) {
                Some(near) => error.with_help(format!("rename `{near}` to `main`")),
                None => error.with_help("a program starts at `main() { ... }`"),
            }
        });
    }

    /// Checks the prelude functions that lowering will call for this program.
    pub fn add_hooks(&mut self) {
        let program = &self.program;
        let has_jobs = program.functions.iter().any(|function| function.is_task)
            || program.records.iter().any(|record| record.kind == RecordKind::Job)
            || program.globals.iter().any(|global| global.internal && global.mutable)
            || program
                .types
                .iter()
                .any(|ty| matches!(ty, TyKind::Function(signature) if signature.is_task))
            || program
                .sets
                .iter()
                .flat_map(|set| &set.methods)
                .any(|method| method.signature.is_task)
            || program
                .interfaces
                .iter()
                .flat_map(|interface| &interface.methods)
                .any(|method| method.signature.is_task);
        let is_wide =
            |set: Ty| matches!(program[set], TyKind::Set(set) if program[set].symbols.len() > 64);
        let has_wide_flags =
            program.types.iter().any(|ty| matches!(*ty, TyKind::Flags(set) if is_wide(set)));

        self.body.env = EnvId::of(PRELUDE);
        let needed = [(has_jobs, library::JOB_HOOKS), (has_wide_flags, library::FLAG_HOOKS)];
        for &name in needed.into_iter().filter(|group| group.0).flat_map(|group| group.1) {
            if let Some(Def::Function(decl)) =
                self.declarations.own.get(&(PRELUDE, name)).map(|found| found.def)
            {
                let function = self.function(decl, Ty::VOID, &[]);
                self.program.hooks.extend(function.map(|function| (name, function)));
            }
        }
        self.finish_pending();
    }

    /// The prelude's class `job`.
    pub fn job_type(&mut self) -> Ty {
        match self.declarations.own.get(&(PRELUDE, "job")).map(|found| found.def) {
            Some(Def::Type(decl)) => self.instance(decl, &[]),
            _ => Ty::UNKNOWN,
        }
    }
}
