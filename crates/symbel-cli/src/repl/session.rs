//! What has been declared so far, and the VM that holds its values.
//!
//! A piece that fails, whether to compile, to reload or to run, declares nothing.

use std::fmt::Write;
use std::slice;

use symbel::bytecode::entry;
use symbel::{Error, FromScript, InterruptHandle, SaveError, Vm};
use symbel_compiler::Diagnostics;
use symbel_compiler::hir::File;
use symbel_syntax::Span;
use symbel_syntax::ast::Name;

use super::draft::{Draft, GLUE, Part};
use super::pieces::{Kind, Piece, split};
use super::terminal::Terminal;
use crate::commands::run::TICK_SECONDS;
use crate::failure::{Failure, Outcome, complain};
use crate::options::RunOptions;

pub struct Session<'a> {
    options: &'a RunOptions,
    vm: Vm,
    pub interrupt: InterruptHandle,
    inputs: Vec<File>,
    declarations: Vec<Part>,
    /// The code that ran last. It is kept only if the VM turns out to hold one of its closures.
    latest: Option<Part>,
    /// The code that is kept for that reason.
    leftovers: Vec<Part>,
    /// How many pieces there have been.
    serial: usize,
}

impl<'a> Session<'a> {
    pub fn new(options: &'a RunOptions) -> Outcome<Session<'a>> {
        let mut vm = options.vm(&Draft::new(&[], []).load(options.loader())?);
        let interrupt = vm.interrupt_handle();
        vm.set_environment(Terminal::new());
        let (inputs, declarations, leftovers) = Default::default();
        Ok(Session {
            options,
            vm,
            interrupt,
            inputs,
            declarations,
            latest: None,
            leftovers,
            serial: 0,
        })
    }

    pub fn terminal(&mut self) -> &mut Terminal {
        self.vm.environment().expect("the session has set it")
    }

    /// Runs the pieces of `input` in order, until one fails.
    pub fn evaluate(&mut self, input: &str) -> Outcome {
        if input.trim().is_empty() {
            return Ok(());
        }
        self.begin();
        let path = format!("<input {}>", self.inputs.len() + 1);
        let file = File { path, text: input.into(), built_in: false };
        self.inputs.push(file.clone());
        let pieces = split(input)
            .map_err(|error| Error::from(Diagnostics { items: vec![*error], files: vec![file] }))?;
        // Declarations in a row may refer to one another.
        let is_declaration = |piece: &Piece| matches!(piece.kind, Kind::Declaration(_));
        for group in pieces.chunk_by(|a, b| is_declaration(a) && is_declaration(b)) {
            self.serial += 1;
            let piece = &group[0];
            match &piece.kind {
                Kind::Declaration(_) => self.declare(group)?,
                Kind::Statement(variables) if !variables.is_empty() => {
                    self.assign(piece, variables)?
                }
                Kind::Statement(_) => self.run(&[self.code("", piece, piece.ending)])?,
                Kind::Expression { is_call } => {
                    let mut readings = vec![self.code("out (", piece, "), \"\\n\";")];
                    readings.extend(is_call.then(|| self.code("", piece, ";")));
                    self.run(&readings)?;
                }
            }
        }
        Ok(())
    }

    /// Ticks until no job is left.
    pub fn finish_jobs(&mut self) -> Outcome {
        self.begin();
        self.tick_while(|vm| Ok(vm.job_count(&mut ())? > 0))
    }

    /// Each input has all of `--fuel`, and a Ctrl-C from before it is forgotten.
    fn begin(&mut self) {
        self.vm.set_limits(self.vm.limits());
        self.interrupt.cancel();
    }

    fn part(&self, before: String, span: Span, after: String) -> Part {
        Part { before, input: self.inputs.len() - 1, span, after, ..Part::default() }
    }

    /// A function with `piece` between `before` and `after`. Its closing brace is still to come.
    fn code(&self, before: &str, piece: &Piece, after: &str) -> Part {
        self.part(format!("{}() {{\n{before}", self.glue("")), piece.span, after.to_owned())
    }

    /// A name that belongs to the current piece.
    fn glue(&self, suffix: &str) -> String {
        format!("{GLUE}{}{suffix}", self.serial)
    }

    /// What the VM calls the global `name` that the current piece declares.
    fn kept_name(&self, name: &str) -> String {
        format!("{name}#{}", self.serial)
    }

    /// The declarations so far, with `new` in place of those of the same names.
    fn with(&self, new: Vec<Part>) -> Vec<Part> {
        let mut all = self.declarations.clone();
        for part in new {
            let replaces = |old: &Part| old.names.iter().any(|name| part.names.contains(name));
            // In the old one's place, so that a symbol keeps its id.
            let place = all.iter().position(replaces).unwrap_or(all.len());
            all.retain(|old| !replaces(old));
            all.insert(place, part);
        }
        all
    }

    fn declare(&mut self, pieces: &[Piece]) -> Outcome {
        let parts = pieces.iter().filter_map(|piece| {
            let Kind::Declaration(names) = &piece.kind else { return None };
            let globals = names.iter().map(|name| (name.clone(), self.kept_name(name))).collect();
            let part = self.part(String::new(), piece.span, piece.ending.to_owned());
            Some(Part { names: names.clone(), globals, ..part })
        });
        let declarations = self.with(parts.collect());
        self.install(&declarations, None)?;
        self.declarations = declarations;
        Ok(())
    }

    /// Runs a declaration of variables as a local one, and copies each to a global. That takes the
    /// variable's name only afterwards, so `var x = string(x);` still sees the old `x`.
    fn assign(&mut self, piece: &Piece, variables: &[Name]) -> Outcome {
        let mut code = self.code("", piece, piece.ending);
        let (probe, spans) = (self.close(&code, true), variables.iter().map(|name| name.span));
        let draft = Draft::new(&self.inputs, self.declarations.iter().chain([&probe]));
        let types = draft.local_types(self.options.loader(), &probe, &spans.collect::<Vec<_>>())?;

        let mut globals = Vec::new();
        for (Name { text: name, span }, ty) in variables.iter().zip(types) {
            // Not every type has a zero value. No such initialiser ever runs.
            let value = |unset| format!(" = {unset}(); private {ty} {unset}() {{ fail(\"\"); }}");
            let [copy, unset_copy, unset] =
                ["", "a", "b"].map(|it| self.glue(&format!("{it}_{name}")));
            code.before.insert_str(0, &format!("{ty} {copy}{}\n", value(unset_copy)));
            let _ = write!(code.after, " {copy} = {name};");
            code.globals.push((copy, self.kept_name(name)));
            globals.push(Part {
                names: vec![name.to_string()],
                globals: vec![(name.to_string(), self.kept_name(name))],
                ..self.part(format!("{ty} "), *span, value(unset))
            });
        }
        let count = self.declarations.len() + globals.len();
        let declarations = self.with(globals);
        if declarations.len() < count {
            // What used an old variable must suit the new one, before anything runs.
            Draft::new(&self.inputs, &declarations).load(self.options.loader())?;
        }
        self.run(slice::from_ref(&code))?;
        self.install(&declarations, None)?;
        self.declarations = declarations;
        Ok(())
    }

    /// Ends the function of `code`. A task gets the means to start, watch and stop it.
    fn close(&self, code: &Part, as_task: bool) -> Part {
        let (mut code, name) = (code.clone(), self.glue(""));
        if !as_task {
            code.after += "\n}";
            return code;
        }
        code.before =
            code.before.replace(&format!("{name}() {{\n"), &format!("task {name}() {{\n"));
        let _ = write!(
            code.after,
            "\n{name}ended = true; }}
            job? {name}job;
            bool {name}ended;
            {name}start() {{ {name}job = spawn {name}(); }}
            bool {name}runs() {{ return !{name}job!.done; }}
            bool {name}succeeded() {{ return {name}ended; }}
            {name}stop() {{ {name}job!.cancel(); }}"
        );
        code
    }

    /// Runs the first of `readings` that compiles; as a task only if it must, since a task cannot `tick`.
    fn run(&mut self, readings: &[Part]) -> Outcome {
        let (declarations, mut outcome) = (self.declarations.clone(), Ok(()));
        for (as_task, code) in
            [false, true].into_iter().flat_map(|it| readings.iter().map(move |code| (it, code)))
        {
            outcome = self.install(&declarations, Some(self.close(code, as_task)));
            match outcome {
                Ok(()) if as_task => return self.run_job(),
                Ok(()) => return self.call(""),
                Err(Failure::Load(Error::Compile(_))) => {}
                Err(_) => break,
            }
        }
        outcome
    }

    fn run_job(&mut self) -> Outcome {
        self.call::<()>("start")?;
        let runs = self.vm.function::<(), bool>(&self.glue("runs"))?;
        if let Err(failure) = self.tick_while(|vm| Ok(runs.call(vm, &mut (), ())?)) {
            self.begin();
            return self.call::<()>("stop").and(Err(failure));
        }
        // The terminal has reported the failure of the job.
        if self.call("succeeded")? { Ok(()) } else { Err(Failure::Status(1)) }
    }

    fn call<R: FromScript>(&mut self, suffix: &str) -> Outcome<R> {
        let function = self.vm.function::<(), R>(&self.glue(suffix))?;
        Ok(function.call(&mut self.vm, &mut (), ())?)
    }

    fn tick_while(&mut self, goes_on: impl Fn(&mut Vm) -> Outcome<bool>) -> Outcome {
        while goes_on(&mut self.vm)? {
            self.vm.tick(&mut (), TICK_SECONDS).pop().map_or(Ok(()), Err)?;
        }
        Ok(())
    }

    /// Reloads the VM with these declarations and this code, or changes nothing.
    fn install(&mut self, declarations: &[Part], code: Option<Part>) -> Outcome {
        // Once there is a scheduler it stays, with its time and its jobs.
        let has_jobs = self.vm.program().bytecode().export(entry::TICK).is_some();
        let scheduler = format!("float {GLUE}time() {{ return time(); }}");
        let scheduler = has_jobs.then(|| self.part(scheduler, Span::at(0), String::new()));

        let (mut leftovers, mut latest) = (self.leftovers.clone(), self.latest.clone());
        let mut outdated = None;
        loop {
            let parts = declarations.iter().chain(&leftovers).chain(&scheduler).chain(&code);
            match Draft::new(&self.inputs, parts).load(self.options.loader()) {
                Ok(program) => match self.vm.switch_program(&mut (), &program) {
                    Ok(carried) => {
                        carried
                            .restarted
                            .iter()
                            .for_each(|it| complain(format_args!("note: {it}")));
                        break;
                    }
                    Err(_) if latest.is_some() => leftovers.extend(latest.take()),
                    Err(error) => return Err(outdated.unwrap_or_else(|| refusal(error))),
                },
                Err(error) => {
                    // A leftover that no longer compiles may also no longer be needed.
                    let count = leftovers.len();
                    leftovers.retain(|part| !self.is_blamed(part, &error));
                    if leftovers.len() == count {
                        return Err(error.into());
                    }
                    outdated = Some(error.into());
                }
            }
        }
        // Its variables have other declarations by then.
        let retire = |mut code: Part| {
            code.globals.iter_mut().for_each(|(name, kept)| kept.clone_from(name));
            code
        };
        (self.leftovers, self.latest) = (leftovers, code.map(retire));
        Ok(())
    }

    fn is_blamed(&self, part: &Part, error: &Error) -> bool {
        let Error::Compile(diagnostics) = error else { return false };
        diagnostics.items.iter().any(|item| {
            diagnostics.files[item.primary.file.0 as usize].path == self.inputs[part.input].path
                && part.span.touches(item.primary.span.start)
        })
    }
}

/// Why the VM cannot take on a draft, with variables by the names that the user gave them.
fn refusal(error: SaveError) -> Failure {
    let SaveError::Incompatible(causes) = error else { return Failure::Usage(error.to_string()) };
    let causes = causes.join("\n  ");
    let names = causes.split('`').map(|name| name.split_once('#').map_or(name, |(plain, _)| plain));
    let causes = names.collect::<Vec<_>>().join("`");
    Failure::Usage(format!("this would lose values, so nothing has changed:\n  {causes}"))
}
