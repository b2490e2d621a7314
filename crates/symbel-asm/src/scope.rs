//! The module under construction, and what names, types and constants mean in it.

use foldhash::HashMap;
use symbel_bytecode::{
    FileId, FloatBits, FuncId, Immediate, Import, ImportId, Kind, Module, Operand, Reg, Site,
    SiteId, StringId, Type, TypeId,
};
use symbel_syntax::{LineIndex, Span};

use crate::errors::{Errors, Fallible, fail};
use crate::names::Names;
use crate::syntax::{self, Name, Path, Suffix, Term, Value};

pub(crate) struct Scope<'a> {
    pub source: &'a str,
    pub module: Module,
    pub names: Names,
    pub errors: Errors,
    /// With where each is declared.
    pub defines: HashMap<String, (Operand, Span)>,
    pub imports: HashMap<Import, ImportId>,
    /// What new sites refer to. An exact file gets none.
    pub positions: Option<(FileId, LineIndex)>,
    /// For each plain function, the number in the text of each register of its code that has one.
    pub register_numbers: HashMap<FuncId, HashMap<Reg, u32>>,
}

impl Scope<'_> {
    /// The number that an immediate stands for.
    pub fn immediate(&mut self, sort: Immediate, path: &Path<'_>) -> Fallible<u32> {
        if sort == Immediate::TypeId {
            return Ok(self.ty(path)?.0);
        } else if path.span != path.name.span {
            return fail(path.span, "expected a name or a number", "put an unusual name in quotes");
        }
        self.entry(sort, &path.name)
    }

    /// The entry that `name` refers to, which exists.
    pub fn entry(&self, sort: Immediate, name: &Name<'_>) -> Fallible<u32> {
        let (what, help) = match sort {
            Immediate::TypeId => ("type", "declare it with `#class` or in `#module`"),
            Immediate::FuncId => ("function", "declare it with `func`"),
            Immediate::GlobalId => ("global", "declare it with `#global`"),
            Immediate::ImportId => ("import", "declare it with `#extern`"),
            Immediate::TableId => ("table", "declare it in `#module`"),
            Immediate::Fault => ("fault", "the instruction reference lists them"),
            Immediate::Index => ("index", "write a number"),
        };
        let Name { text, number, span } = name;
        match (*number, self.names.entry(sort, text)) {
            (Some(id), _)
                if sort != Immediate::Index && self.module.entry_name(sort, id).is_none() =>
            {
                fail(*span, format!("there is no {what} {id}"), "entries are numbered from 0")
            }
            (Some(id), _) | (None, Some(Some(id))) => Ok(id),
            (None, Some(None)) => fail(
                *span,
                format!("more than one {what} is called `{text}`"),
                format!("add the number of the one that is meant, as in `{text}#12`"),
            ),
            (None, None) => self.errors.unknown(*span, what, text, self.names.all(sort), help),
        }
    }

    pub fn ty(&mut self, path: &Path<'_>) -> Fallible<TypeId> {
        self.type_with(path, &path.suffixes)
    }

    fn type_with(&mut self, path: &Path<'_>, suffixes: &[Suffix]) -> Fallible<TypeId> {
        let arguments = path.arguments.iter().map(|part| crate::with_stack(|| self.ty(part)));
        let base = match (&*path.name.text, &arguments.collect::<Fallible<Vec<_>>>()?[..]) {
            ("map", &[key, value]) => self.compose(Type::Map(key, value)),
            ("graph", &[key]) => self.compose(Type::Graph(key)),
            (_, []) => TypeId(self.entry(Immediate::TypeId, &path.name)?),
            _ => {
                let help =
                    "only `map<K, V>` and `graph<K>` have any; put other such names in quotes";
                return fail(path.span, "this type does not take these arguments", help);
            }
        };
        Ok(suffixes.iter().fold(base, |ty, suffix| match suffix {
            Suffix::Array => self.compose(Type::Array(ty)),
            Suffix::Optional => self.compose(Type::Optional(ty)),
        }))
    }

    /// The id of a type that is made of others.
    pub fn compose(&mut self, ty: Type) -> TypeId {
        match ty {
            Type::Optional(content)
                if matches!(self.module.types[content.index()], Type::Optional(_)) =>
            {
                content
            }
            _ => self.names.composed(&ty).unwrap_or_else(|| self.add_type(ty)),
        }
    }

    pub fn add_type(&mut self, ty: Type) -> TypeId {
        let id = TypeId::new(self.module.types.len());
        self.module.types.push(ty);
        self.names.add_type(&self.module, id);
        id
    }

    /// What a register that is declared with `path` holds.
    pub fn kind(&mut self, path: &Path<'_>) -> Fallible<Kind> {
        let content = path.suffixes.strip_suffix(&[Suffix::Optional]);
        let ty = self.type_with(path, content.unwrap_or(&path.suffixes))?;
        let is_reference = self.module.types[ty.index()].is_reference();
        match (NUMBERS.iter().find(|number| number.1 == ty), content) {
            (Some(&(kind, _)), None) => Ok(kind),
            (None, None) if is_reference => Ok(Kind::Ref(ty)),
            (None, Some(_)) if is_reference => Ok(Kind::Nullable(ty)),
            _ => fail(
                path.span,
                format!("a register cannot hold `{}`", &self.source[path.span.range()]),
                "it holds an `int`, a `float`, a vector or a reference; other values are made of these",
            ),
        }
    }

    /// The plainest type whose one leaf is `kind`.
    pub fn type_of(&mut self, kind: Kind) -> TypeId {
        match kind {
            Kind::Ref(ty) => ty,
            Kind::Nullable(ty) => self.compose(Type::Optional(ty)),
            _ => NUMBERS.iter().find(|number| number.0 == kind).expect("it is no reference").1,
        }
    }

    pub fn string(&mut self, text: &str) -> StringId {
        self.names.string(text).unwrap_or_else(|| {
            let id = StringId::new(self.module.strings.len());
            self.module.strings.push(text.to_owned());
            self.names.add_string(text, id);
            id
        })
    }

    pub fn import(&mut self, import: Import) -> ImportId {
        *self.imports.entry(import).or_insert_with_key(|import| {
            self.module.imports.push(import.clone());
            ImportId::new(self.module.imports.len() - 1)
        })
    }

    /// A constant, or a register under the number that the text gives it.
    pub fn operand(&mut self, term: &Term<'_>) -> Fallible<Operand> {
        Ok(match term.value {
            Value::Int(value) => Operand::Int(value),
            Value::Float(bits) => Operand::Float(FloatBits(bits)),
            Value::String(ref text, Some(id))
                if self.module.strings.get(id as usize).is_some_and(|entry| entry == text) =>
            {
                Operand::String(StringId(id))
            }
            Value::String(ref text, _) => Operand::String(self.string(text)),
            Value::Name(name) => match (syntax::register(name), self.defines.get(name)) {
                (Some(number), _) => Operand::Reg(Reg(number)),
                (None, Some(&(value, _))) => value,
                (None, None) => match name.to_lowercase().as_str() {
                    "end" => Operand::String(self.string("\n")),
                    "null" => Operand::Null,
                    "inf" => Operand::float(f64::INFINITY),
                    "nan" => Operand::float(f64::NAN),
                    _ => {
                        let known = self.defines.keys().map(String::as_str).chain(["end", "null"]);
                        let help = "registers are `r0`, `r1` and so on; `#define` names a constant";
                        return self.errors.unknown(term.span, "name", name, known, help);
                    }
                },
            },
        })
    }

    /// The register that an instruction writes.
    pub fn destination(&mut self, term: &Term<'_>) -> Fallible<Reg> {
        let help = "a result goes to a register such as `r0`, which comes first";
        self.operand(term)?
            .reg()
            .map_or_else(|| fail(term.span, "a constant cannot be written to", help), Ok)
    }

    /// Gives `function` a site at `span` of this file, unless the file is exact.
    pub fn site(&mut self, function: FuncId, span: Span) -> SiteId {
        let Some((file, lines)) = &self.positions else { return SiteId::default() };
        let (file, (line, column)) = (*file, lines.line_column(span.start));
        let name = match self.module.functions[function.index()].sites.last() {
            Some(last) => last.function,
            None => self.string(&self.module.functions[function.index()].name.clone()),
        };
        let site = Site { function: name, file, line, column, caller: None };
        let sites = &mut self.module.functions[function.index()].sites;
        if sites.last() != Some(&site) {
            sites.push(site);
        }
        SiteId::new(sites.len() - 1)
    }
}

/// The kinds that are no references, with their types.
const NUMBERS: [(Kind, TypeId); 5] = [
    (Kind::Int, TypeId::INT),
    (Kind::Float, TypeId::FLOAT),
    (Kind::Vec2, TypeId::VEC2),
    (Kind::Vec3, TypeId::VEC3),
    (Kind::Vec4, TypeId::VEC4),
];
