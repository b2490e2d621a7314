//! The source of a session's program, and the way back from it to what was typed.

use std::collections::HashMap;
use std::io;

use symbel::bytecode::{self, Module, SourceFile, StringId, verify};
use symbel::{Disk, Error, Loader, Program, Sources};
use symbel_compiler::Analysis;
use symbel_compiler::hir::{File, FileId};
use symbel_syntax::{ColumnUnit, LineIndex, Position, Span};

/// The path of a draft. Its imports come from the current folder.
const PATH: &str = "<repl>";

/// What the names in glue start with.
pub const GLUE: &str = "repl_input_";

/// Something that was typed, between glue that makes declarations of it.
#[derive(Clone, Default)]
pub struct Part {
    pub before: String,
    /// An index into the inputs.
    pub input: usize,
    pub span: Span,
    pub after: String,
    /// What it declares for the user.
    pub names: Vec<String>,
    /// The globals that it declares, each with the name that the VM knows it by. A reload goes by
    /// name, so a global that is declared anew needs a new one.
    pub globals: Vec<(String, String)>,
}

/// A whole program.
pub struct Draft<'a> {
    inputs: &'a [File],
    text: String,
    /// Each with the offsets of its glue and of its typed text.
    parts: Vec<(u32, u32, &'a Part)>,
}

impl<'a> Draft<'a> {
    pub fn new(inputs: &'a [File], parts: impl IntoIterator<Item = &'a Part>) -> Draft<'a> {
        let mut text = String::new();
        let parts = parts.into_iter().map(|part| {
            let start = text.len() as u32;
            let typed = &inputs[part.input].text[part.span.range()];
            text.extend([&part.before, typed, &part.after, "\n"]);
            (start, start + part.before.len() as u32, part)
        });
        Draft { inputs, parts: parts.collect(), text }
    }

    /// The types of the locals that are declared at `names` in `part`, as source.
    pub fn local_types(
        &self,
        loader: Loader,
        part: &Part,
        names: &[Span],
    ) -> Result<Vec<String>, Error> {
        let analysis = self.reading(loader).analyse(PATH).map_err(|error| self.relocate(error))?;
        let Analysis { program, type_names, .. } = analysis;
        let locals = program.locals.iter().filter(|local| {
            !local.name.is_empty()
                && program.files[program[local.owner].file.0 as usize].path == PATH
        });
        let types: HashMap<_, _> = locals.map(|it| (self.origin(it.span), it.ty)).collect();
        Ok(names
            .iter()
            .map(|&name| type_names[types[&(part.input, name)].index()].clone())
            .collect())
    }

    pub fn load(&self, loader: Loader) -> Result<Program, Error> {
        let loader = self.reading(loader);
        let mut module = loader.bytecode(PATH).map_err(|error| self.relocate(error))?.into_module();
        self.rename_globals(&mut module);
        self.relocate_sites(&mut module);
        let invalid = |error| Error::Mismatch(format!("invalid bytecode: {error}"));
        loader.link(PATH, verify(module).map_err(invalid)?)
    }

    fn reading(&self, loader: Loader) -> Loader {
        loader.sources(Overlay(self.text.clone()))
    }

    /// Also drops the initialisers of variables, which are there for the checker alone.
    fn rename_globals(&self, module: &mut Module) {
        let renames = self.parts.iter().flat_map(|(_, _, part)| &part.globals);
        let renames: HashMap<_, _> = renames.map(|(name, kept)| (name, kept)).collect();
        let mut is_variable = vec![false; module.globals.len()];
        for (global, is_variable) in module.globals.iter_mut().zip(&mut is_variable) {
            if let Some(kept) = renames.get(&global.name.text)
                && global.name.origin == PATH
                && global.set.is_none()
            {
                // One of the glue has no value until its input has run, so a snapshot must skip it.
                global.internal = global.name.text.starts_with(GLUE);
                global.name.text.clone_from(kept);
                *is_variable = global.mutable;
            }
        }
        module.initialisers.retain(|initialiser| !is_variable[initialiser.global.index()]);
    }

    /// The input that `span` of the text comes from, and where. Glue counts as the nearest end of its part.
    fn origin(&self, span: Span) -> (usize, Span) {
        let (_, typed, part) = self.parts[self.parts.partition_point(|it| it.0 <= span.start) - 1];
        let place = |at: u32| (part.span.start + at.saturating_sub(typed)).min(part.span.end);
        (part.input, Span::new(place(span.start), place(span.end)))
    }

    /// Points compile errors into the inputs, which follow the program's own files.
    fn relocate(&self, mut error: Error) -> Error {
        let Error::Compile(diagnostics) = &mut error else { return error };
        let diagnostics = &mut **diagnostics;
        let items = diagnostics.items.iter_mut();
        for label in
            items.flat_map(|item| [&mut item.primary].into_iter().chain(&mut item.secondary))
        {
            if diagnostics.files[label.file.0 as usize].path == PATH {
                let (input, span) = self.origin(label.span);
                (label.file, label.span) = (FileId((diagnostics.files.len() + input) as u32), span);
            }
        }
        diagnostics.files.extend_from_slice(self.inputs);
        error
    }

    /// Points stack traces into the inputs.
    fn relocate_sites(&self, module: &mut Module) {
        let (lines, mut inputs) = (LineIndex::new(&self.text), HashMap::new());
        let top_level = StringId::new(module.strings.len());
        module.strings.push("top level".to_owned());
        for site in module.functions.iter_mut().flat_map(|function| &mut function.sites) {
            if module.files[site.file.index()].path != PATH {
                continue;
            }
            let [line, column] = [site.line, site.column].map(|number| number.saturating_sub(1));
            let offset = lines.offset(Position { line, column }, ColumnUnit::Char);
            let (input, span) = self.origin(Span::at(offset));
            let (file, lines) = inputs.entry(input).or_insert_with(|| {
                let File { path, text, .. } = &self.inputs[input];
                module.files.push(SourceFile { path: path.clone(), built_in: false });
                (bytecode::FileId::new(module.files.len() - 1), LineIndex::new(text))
            });
            (site.file, (site.line, site.column)) = (*file, lines.line_column(span.start));
            if module.strings[site.function.index()].starts_with(GLUE) {
                site.function = top_level;
            }
        }
    }
}

/// The disk, and a draft's text.
struct Overlay(String);

impl Sources for Overlay {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        if path == PATH { Ok(self.0.clone().into()) } else { Disk.read(path) }
    }

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        Disk.list(folder)
    }
}
