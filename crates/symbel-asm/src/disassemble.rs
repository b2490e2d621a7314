//! A module as exact, typed assembly: its code first, with its source beside it, and then its data.

use std::fmt::{self, Write};

use foldhash::HashMap;
use symbel_bytecode::{
    FileId, FuncId, Function, Immediate, Module, Site, SourceFile, Spelling, StringId, Type, TypeId,
};

use crate::declarations::details_of;
use crate::names::Names;
use crate::{data, syntax};

/// The column at which a comment starts, if the code leaves room.
const COMMENT_COLUMN: usize = 52;
/// How many characters of a source line a comment shows.
const COMMENT_CHARS: usize = 100;
const REGISTERS_PER_LINE: usize = 6;
/// How deep a type is spelt from its parts; below that, it goes by number.
const TYPE_DEPTH: u32 = 4;

/// Text that [assembles](crate::assemble) back to `module`, if that passes the verifier.
///
/// `source` is asked at most once for each file. Without its text, comments give just line numbers.
pub fn disassemble(module: &Module, source: impl FnMut(&SourceFile) -> Option<String>) -> String {
    let spelling = Exact { module, names: Names::of(module) };
    let mut writer = Writer { spelling, source, lines: HashMap::default(), text: String::new() };
    writer.module().expect("a string takes any text");
    writer.text
}

struct Writer<'a, S> {
    spelling: Exact<'a>,
    source: S,
    /// The lines of each file that was asked for, as comments show them.
    lines: HashMap<FileId, Vec<String>>,
    text: String,
}

impl<S: FnMut(&SourceFile) -> Option<String>> Writer<'_, S> {
    fn module(&mut self) -> fmt::Result {
        let module = self.spelling.module;
        writeln!(self.text, "#exact")?;
        for (index, function) in module.functions.iter().enumerate() {
            self.function(FuncId::new(index), function)?;
        }
        let declarations = Module { functions: Vec::new(), ..module.clone() };
        writeln!(self.text, "\n#module {}", data::write(&declarations))?;
        for (index, details) in module.functions.iter().map(details_of).enumerate() {
            if details != Function::default() {
                let name = self.spelling.immediate(Immediate::FuncId, index as u32);
                writeln!(self.text, "\n#details {name} {}", data::write(&details))?;
            }
        }
        Ok(())
    }

    fn function(&mut self, id: FuncId, function: &Function) -> fmt::Result {
        writeln!(self.text, "\n{} {{", self.spelling.header(id, function))?;
        let locals = function.registers.iter().enumerate().skip(function.params as usize);
        let locals: Vec<_> = locals
            .map(|(index, &kind)| format!("r{index}: {}", self.spelling.kind(kind)))
            .collect();
        for line in locals.chunks(REGISTERS_PER_LINE) {
            writeln!(self.text, "    var {}", line.join(", "))?;
        }
        for (index, block) in function.blocks.iter().enumerate() {
            writeln!(self.text, "b{index}:")?;
            let mut shown = None;
            for instr in &block.instrs {
                let mut code = format!("    {}", self.spelling.instr(instr));
                let site = function.sites.get(instr.site.index());
                if site.is_some() || instr.site.0 != 0 {
                    write!(code, " @{}", instr.site.0)?;
                }
                match site.filter(|site| {
                    shown.replace((site.file, site.line)) != Some((site.file, site.line))
                }) {
                    Some(site) => {
                        let comment = self.comment(site);
                        writeln!(self.text, "{code:COMMENT_COLUMN$} ; {}", comment.trim_end())?;
                    }
                    None => writeln!(self.text, "{code}")?,
                }
            }
            writeln!(self.text, "    {}", self.spelling.exit(&block.exit))?;
        }
        writeln!(self.text, "}}")
    }

    fn comment(&mut self, site: &Site) -> String {
        let Some(file) = self.spelling.module.files.get(site.file.index()) else {
            return String::new();
        };
        let lines = self.lines.entry(site.file).or_insert_with(|| {
            let text = (self.source)(file).unwrap_or_default();
            text.trim_start_matches('\u{feff}').lines().map(excerpt).collect()
        });
        let line = lines.get((site.line as usize).wrapping_sub(1)).map_or("", String::as_str);
        let name = file.path.rsplit(['/', '\\']).next().unwrap_or_default();
        format!("{}:{}  {line}", excerpt(name), site.line)
    }
}

/// The start of `text`, with nothing in it that could end a comment or drive a terminal.
fn excerpt(text: &str) -> String {
    text.trim().chars().take(COMMENT_CHARS).map(|c| if c.is_control() { ' ' } else { c }).collect()
}

/// Spells each entry by its name, and adds its number where the name would not lead back to it.
struct Exact<'a> {
    module: &'a Module,
    names: Names,
}

impl Exact<'_> {
    fn entry(&self, sort: Immediate, id: u32) -> String {
        let Some(name) = self.module.entry_name(sort, id) else { return id.to_string() };
        let is_unique = self.names.entry(sort, &name) == Some(Some(id));
        let name = if syntax::is_bare_name(&name) { name } else { format!("{name:?}") };
        if is_unique { name } else { format!("{name}#{id}") }
    }

    fn ty(&self, id: TypeId, depth: u32) -> String {
        let part = |part: &TypeId| self.ty(*part, depth - 1);
        match self
            .module
            .types
            .get(id.index())
            .filter(|ty| depth > 0 && self.names.composed(ty) == Some(id))
        {
            Some(Type::Array(item)) => part(item) + "[]",
            Some(Type::Optional(content)) => part(content) + "?",
            Some(Type::Map(key, value)) => format!("map<{}, {}>", part(key), part(value)),
            Some(Type::Graph(key)) => format!("graph<{}>", part(key)),
            _ => self.entry(Immediate::TypeId, id.0),
        }
    }
}

impl Spelling for Exact<'_> {
    fn immediate(&self, sort: Immediate, value: u32) -> String {
        match sort {
            Immediate::TypeId => self.ty(TypeId(value), TYPE_DEPTH),
            _ => self.entry(sort, value),
        }
    }

    fn string(&self, id: StringId) -> String {
        let first = self.module.strings.get(id.index()).and_then(|text| self.names.string(text));
        let literal = self.module.string(id);
        if first == Some(id) { literal } else { format!("{literal}#{}", id.0) }
    }
}
