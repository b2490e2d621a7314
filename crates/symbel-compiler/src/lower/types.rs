//! The module's table of types, to which a type of the tree is added when it is first named.
//!
//! A reference needs no fields to be laid out, so it gets its id at once and its parts afterwards.
//! That breaks every cycle, and lists what a value stores inline before the value.

use foldhash::HashMap;
use symbel_bytecode::{
    self as bytecode, Field, Implementation, Kind, Layout, LayoutError, Layouts, MAX_VALUE_LEAVES,
    Method, Name, Object, Record, Role, Type, TypeId,
};
use symbel_syntax::{Diagnostic, FileId, Span};

use super::{TypeList, deeper};
use crate::hir::{self, Program, RecordKind, Signature, Ty, TyKind};

/// The most symbols whose flags fit one leaf.
const NARROW_FLAGS: usize = 64;

/// Where a type is declared.
pub(super) type Origin = (FileId, Span);

pub(super) struct Types<'p> {
    program: &'p Program,
    table: Vec<Type>,
    layouts: Layouts,
    /// The first leaf of each field of the classes and boxed enums, by variant.
    bodies: HashMap<TypeId, Layout>,
    /// The types that the tree lacks. They are numbered after its own.
    added: Vec<TyKind>,
    interned: HashMap<TyKind, Ty>,
    ids: Vec<Option<TypeId>>,
    /// References whose parts are still to be lowered.
    hollow: Vec<Ty>,
    /// Classes whose interfaces are still to be implemented.
    new_classes: Vec<Ty>,
    /// By result: the interface through which a task that was called dynamically hands it over.
    outcomes: HashMap<Ty, TypeId>,
    routine: Option<Ty>,
    /// Where to report a type that has no declaration of its own to point at.
    blame: Origin,
    errors: Vec<Diagnostic>,
}

impl<'p> Types<'p> {
    pub(super) fn new(program: &'p Program) -> Types<'p> {
        let mut types = Types {
            program,
            table: Vec::new(),
            layouts: Layouts::default(),
            bodies: HashMap::default(),
            added: Vec::new(),
            interned: program.types.iter().cloned().zip((0..).map(Ty)).collect(),
            ids: vec![None; program.types.len()],
            hollow: Vec::new(),
            new_classes: Vec::new(),
            outcomes: HashMap::default(),
            routine: None,
            blame: Origin::default(),
            errors: Vec::new(),
        };
        for (index, primitive) in Type::PRIMITIVES.into_iter().enumerate() {
            types.ids[index] = Some(types.push(primitive));
        }
        types.routine = types.library_interface("__Routine");
        types
    }

    /// Refuses a program that declares a type with no layout, so that no later step meets one.
    pub(super) fn check_sizes(program: &Program) -> Result<(), Vec<Diagnostic>> {
        let mut types = Types::new(program);
        for (kind, ty) in program.types.iter().zip((0..).map(Ty)) {
            if matches!(kind, TyKind::Struct(_) | TyKind::Class(_) | TyKind::Enum(_)) {
                types.id(ty);
            }
        }
        types.finish().map(drop)
    }

    pub(super) fn finish(self) -> Result<Vec<Type>, Vec<Diagnostic>> {
        if self.errors.is_empty() { Ok(self.table) } else { Err(self.errors) }
    }

    pub(super) fn table(&self) -> &[Type] {
        &self.table
    }

    /// What a declared type is called.
    pub(super) fn name(&self, id: TypeId) -> &str {
        self.table[id.index()].name().map_or("", |name| &name.text)
    }

    /// The id of any type but `void`.
    #[inline]
    pub(super) fn id(&mut self, ty: Ty) -> TypeId {
        self.ids[ty.index()].unwrap_or_else(|| {
            let id = self.start(ty);
            while let Some(reference) = self.hollow.pop() {
                self.fill(reference);
            }
            id
        })
    }

    /// The id of a type, if it has been named.
    pub(super) fn known(&self, ty: Ty) -> Option<TypeId> {
        self.ids[ty.index()]
    }

    /// The ids of those of `types` that are not `void`.
    pub(super) fn list(&mut self, types: impl IntoIterator<Item = Ty>) -> TypeList {
        types.into_iter().filter(|&ty| ty != Ty::VOID).map(|ty| self.id(ty)).collect()
    }

    /// The type of the tree with this form, which the program itself may never mention.
    pub(super) fn intern(&mut self, kind: TyKind) -> Ty {
        *self.interned.entry(kind).or_insert_with_key(|kind| {
            self.added.push(kind.clone());
            self.ids.push(None);
            Ty(self.ids.len() as u32 - 1)
        })
    }

    /// `ty?`, which for an optional is itself.
    pub(super) fn optional(&mut self, ty: Ty) -> TypeId {
        let is_optional = matches!(self.kind(ty), TyKind::Optional(_));
        let optional = if is_optional { ty } else { self.intern(TyKind::Optional(ty)) };
        self.id(optional)
    }

    pub(super) fn array(&mut self, item: Ty) -> TypeId {
        let array = self.intern(TyKind::Array(item));
        self.id(array)
    }

    /// An interface that the library declares, if the program uses it.
    pub(super) fn library_interface(&mut self, name: &str) -> Option<Ty> {
        let declared = |interface: &hir::Interface| {
            interface.name.text == name && interface.name.origin == "$prelude"
        };
        let index = self.program.interfaces.iter().position(declared)?;
        Some(self.intern(TyKind::Interface(hir::InterfaceId(index as u32))))
    }

    /// The host's object that stands for a call of one of its tasks.
    pub(super) fn ticket(&mut self) -> TypeId {
        let ticket = self.intern(TyKind::Host(Box::new("$Ticket".into())));
        self.id(ticket)
    }

    /// The interface of every task's frame.
    pub(super) fn routine(&mut self) -> TypeId {
        self.id(self.routine.expect("a program with tasks has the scheduler"))
    }

    /// The interface whose one method gives the result of a task that has returned.
    pub(super) fn outcome(&mut self, result: Ty) -> TypeId {
        self.id(result);
        self.start_outcome(result)
    }

    /// What a call through a value, an interface or a set gives. A task gives its new frame, as a
    /// routine and, unless it is `void`, again as an outcome.
    pub(super) fn dynamic_results(&mut self, signature: &Signature) -> TypeList {
        self.list([signature.result].into_iter().chain(self.routine.filter(|_| signature.is_task)));
        self.method("", signature).results.into()
    }

    #[inline]
    pub(super) fn leaves(&self, id: TypeId) -> &[Kind] {
        &self.layouts.value(id).leaves
    }

    /// The leaves of several values in a row.
    pub(super) fn all_leaves(&self, ids: &[TypeId]) -> Vec<Kind> {
        self.layouts.leaves(ids).collect()
    }

    /// The layout of the fields of a struct, a class or an enum, wherever it stores them.
    pub(super) fn fields(&self, id: TypeId) -> &Layout {
        if self.is_reference(id) { &self.bodies[&id] } else { self.layouts.value(id) }
    }

    pub(super) fn is_reference(&self, id: TypeId) -> bool {
        self.table[id.index()].is_reference()
    }

    /// Whether an optional has a leaf of its own before its content.
    pub(super) fn has_tag(&self, optional: TypeId) -> bool {
        !self.layouts.value(optional).fields.is_empty()
    }

    /// How many words of bits a `flags` type has, if they do not fit one leaf.
    pub(super) fn wide_flags(&self, flags: Ty) -> Option<usize> {
        let TyKind::Flags(set) = self.kind(flags) else { return None };
        let TyKind::Set(set) = self.kind(*set) else { return None };
        let count = self.program[*set].symbols.len();
        (count > NARROW_FLAGS).then(|| count.div_ceil(NARROW_FLAGS))
    }

    /// Adds an object that stands for no type of the tree. [`Self::set_fields`] completes it.
    pub(super) fn add_object(&mut self, role: Role, name: Name) -> TypeId {
        let record = Record { name, fields: Vec::new() };
        self.push(Type::Object(Object { role, record, implements: Vec::new() }))
    }

    pub(super) fn set_fields(&mut self, object: TypeId, fields: Vec<Field>, origin: Origin) {
        self.object(object).record.fields = fields;
        self.blame = origin;
        self.lay_out_body(object);
    }

    pub(super) fn implement(&mut self, object: TypeId, implementation: Implementation) {
        self.object(object).implements.push(implementation);
    }

    pub(super) fn take_new_class(&mut self) -> Option<Ty> {
        self.new_classes.pop()
    }

    fn object(&mut self, id: TypeId) -> &mut Object {
        let Type::Object(object) = &mut self.table[id.index()] else {
            unreachable!("only objects have fields and interfaces added")
        };
        object
    }

    fn kind(&self, ty: Ty) -> &TyKind {
        let own = &self.program.types;
        own.get(ty.index()).unwrap_or_else(|| &self.added[ty.index() - own.len()])
    }

    /// Gives a type its id. A reference stays hollow.
    fn start(&mut self, ty: Ty) -> TypeId {
        if let Some(id) = self.ids[ty.index()] {
            return id;
        }
        let program = self.program;
        let lowered = deeper(|| match self.kind(ty).clone() {
            TyKind::Primitive(_) | TyKind::Void | TyKind::Unknown => {
                Type::Struct(Record::default())
            }
            TyKind::Optional(content) => Type::Optional(self.start(content)),
            TyKind::Flags(set) => {
                let bits = self.wide_flags(ty).map(|_| self.intern(TyKind::Array(Ty::INT)));
                Type::Flags { set: self.start(set), wide: bits.map(|bits| self.start(bits)) }
            }
            TyKind::Struct(id) => {
                let record = self.record(&program[id].name, &program[id].fields);
                self.blame = program[id].place;
                Type::Struct(record)
            }
            TyKind::Enum(id) if !program[id].boxed => self.enumeration(&program[id]),
            TyKind::Set(id) => {
                let symbol = |symbol: &hir::Symbol| bytecode::Symbol { name: symbol.name.clone() };
                let symbols = program[id].symbols.iter().map(symbol).collect();
                Type::Set(bytecode::Set { name: program[id].name.clone(), symbols })
            }
            TyKind::Host(name) => Type::Host(*name),
            _ => {
                self.hollow.push(ty);
                Type::Host(Name::default())
            }
        });
        let id = self.push(lowered);
        self.ids[ty.index()] = Some(id);
        id
    }

    fn fill(&mut self, ty: Ty) {
        let (program, id) = (self.program, self.start(ty));
        self.table[id.index()] = match self.kind(ty).clone() {
            TyKind::Array(item) => Type::Array(self.start(item)),
            TyKind::Map(key, value) => Type::Map(self.start(key), self.start(value)),
            TyKind::Graph(key) => Type::Graph(self.start(key)),
            TyKind::Enum(declared) => self.enumeration(&program[declared]),
            TyKind::Function(signature) => Type::Interface(bytecode::Interface {
                name: self.spell(ty).as_str().into(),
                methods: vec![self.method("", &signature)],
            }),
            TyKind::Interface(declared) => {
                let hir::Interface { name, methods } = &program[declared];
                let methods = methods.iter().map(|it| self.method(&it.name, &it.signature));
                let methods = methods.collect();
                Type::Interface(bytecode::Interface { name: name.clone(), methods })
            }
            TyKind::Class(declared) => {
                let class = &program[declared];
                let role = if class.kind == RecordKind::Job { Role::Job } else { Role::Class };
                let record = self.record(&class.name, &class.fields);
                self.new_classes.push(ty);
                self.blame = class.place;
                Type::Object(Object { role, record, implements: Vec::new() })
            }
            _ => unreachable!("only references are hollow"),
        };
        self.lay_out_body(id);
    }

    fn record(&mut self, name: &Name, fields: &[hir::Field]) -> Record {
        let field =
            |field: &hir::Field| Field { name: field.name.clone(), ty: self.start(field.ty) };
        Record { name: name.clone(), fields: fields.iter().map(field).collect() }
    }

    fn enumeration(&mut self, declared: &hir::Enum) -> Type {
        let variants = declared.variants.iter().map(|it| self.record(&it.name, &it.fields));
        let variants = variants.collect();
        self.blame = declared.place;
        Type::Enum(bytecode::Enum { name: declared.name.clone(), variants, boxed: declared.boxed })
    }

    fn method(&mut self, name: &str, signature: &Signature) -> Method {
        let params = signature.params.iter().map(|&param| self.start(param)).collect();
        let result = Some(signature.result).filter(|&result| result != Ty::VOID);
        let mut results = Vec::new();
        if signature.is_task {
            // A program with no routines has no task that could be called.
            results.extend(self.routine.map(|routine| self.start(routine)));
            results.extend(result.map(|result| self.start_outcome(result)));
        } else {
            results.extend(result.map(|result| self.start(result)));
        }
        Method { name: name.to_owned(), params, results }
    }

    fn start_outcome(&mut self, result: Ty) -> TypeId {
        if let Some(&id) = self.outcomes.get(&result) {
            return id;
        }
        let results = vec![self.start(result)];
        let id = self.push(Type::Interface(bytecode::Interface {
            name: format!("task -> {}", self.spell(result)).as_str().into(),
            methods: vec![Method { name: "result".to_owned(), params: Vec::new(), results }],
        }));
        self.outcomes.insert(result, id);
        id
    }

    /// Adds a type. One that is too large is reported, and stands as an empty struct.
    fn push(&mut self, ty: Type) -> TypeId {
        let id = TypeId::new(self.table.len());
        let declared = matches!(ty, Type::Struct(_) | Type::Enum(_));
        self.table.push(ty);
        // One leaf is kept free for the tag of an optional.
        let too_large = LayoutError::TooLarge(MAX_VALUE_LEAVES - 1);
        if self.layouts.extend(&self.table).is_err() {
            self.refuse(id, too_large);
            self.table[id.index()] = Type::Struct(Record::default());
            self.layouts.extend(&self.table).expect("an empty struct has a layout");
        } else if declared && self.leaves(id).len() == MAX_VALUE_LEAVES {
            self.refuse(id, too_large);
        }
        id
    }

    fn lay_out_body(&mut self, id: TypeId) {
        match self.layouts.body(&self.table[id.index()]) {
            Ok(body) => self.bodies.extend(body.map(|body| (id, body))),
            Err(error) => self.refuse(id, error),
        }
    }

    fn refuse(&mut self, id: TypeId, error: LayoutError) {
        // An optional is too large only if its content has been reported.
        let Some(name) = self.table[id.index()].name() else { return };
        let (file, span) = self.blame;
        let error = Diagnostic::error(span, format!("`{}` is too large: {error}", name.text));
        let help = "keep some of its parts in an array or a class";
        self.errors.push(error.in_file(file).with_help(help));
    }

    /// The name of a function type. It is cut short where sharing makes a type exponentially long.
    fn spell(&self, ty: Ty) -> String {
        let mut text = String::new();
        self.spell_into(ty, &mut text);
        text
    }

    fn spell_into(&self, ty: Ty, text: &mut String) {
        const LONGEST: usize = 1024;
        if text.len() > LONGEST {
            return;
        }
        let program = self.program;
        let mut around = |open: &str, parts: &[Ty], close: &str| {
            text.push_str(open);
            for (index, &part) in parts.iter().enumerate() {
                text.push_str(if index == 0 { "" } else { ", " });
                deeper(|| self.spell_into(part, text));
            }
            text.push_str(close);
        };
        let is_function = |ty: &Ty| matches!(self.kind(*ty), TyKind::Function(_));
        match self.kind(ty) {
            TyKind::Primitive(id) => {
                around(&format!("{:?}", Type::PRIMITIVES[id.index()]).to_lowercase(), &[], "");
            }
            TyKind::Void | TyKind::Unknown => around("void", &[], ""),
            TyKind::Array(item) if is_function(item) => around("(", &[*item], ")[]"),
            TyKind::Optional(content) if is_function(content) => around("(", &[*content], ")?"),
            TyKind::Array(item) => around("", &[*item], "[]"),
            TyKind::Optional(content) => around("", &[*content], "?"),
            TyKind::Map(key, value) => around("map<", &[*key, *value], ">"),
            TyKind::Graph(key) => around("graph<", &[*key], ">"),
            TyKind::Flags(set) => around("flags<", &[*set], ">"),
            TyKind::Function(signature) => {
                around(if signature.is_task { "task fn(" } else { "fn(" }, &signature.params, ")");
                if signature.result != Ty::VOID {
                    around(" -> ", &[signature.result], "");
                }
            }
            TyKind::Struct(id) | TyKind::Class(id) => around(&program[*id].name.text, &[], ""),
            TyKind::Enum(id) => around(&program[*id].name.text, &[], ""),
            TyKind::Interface(id) => around(&program[*id].name.text, &[], ""),
            TyKind::Set(id) => around(&program[*id].name.text, &[], ""),
            TyKind::Host(name) => around(&name.text, &[], ""),
        }
    }
}
