//! Function values.
//!
//! A closure is an immutable object that implements its function type. It holds a copy of each capture
//! that is never assigned, and a reference to the cell of each other.

use foldhash::HashMap;
use symbel_bytecode::{Field, Implementation, Name, Op, Operand, Reg, Role, TypeId};

use super::body::{Body, Variable};
use super::places::Place;
use super::{TypeList, Unit, Value};
use crate::hir::{self, Expr, FunctionKind, LocalId, Program, Signature, TyKind};

pub(super) struct Closures {
    /// For each closure, its position among those of the function around it, from 1.
    ordinals: Vec<u32>,
    objects: HashMap<hir::FuncId, TypeId>,
    cells: HashMap<LocalId, TypeId>,
    /// How many cells there are of each name in each function.
    cell_names: HashMap<(hir::FuncId, hir::SmolStr), u32>,
}

impl Closures {
    pub(super) fn new(program: &Program) -> Closures {
        let mut counts = vec![0; program.functions.len()];
        let ordinal = |function: &hir::Function| {
            let FunctionKind::Closure(owner) = function.kind else { return 0 };
            counts[owner.index()] += 1;
            counts[owner.index()]
        };
        Closures {
            ordinals: program.functions.iter().map(ordinal).collect(),
            objects: HashMap::default(),
            cells: HashMap::default(),
            cell_names: HashMap::default(),
        }
    }
}

impl Unit<'_> {
    /// What saves and listings call a function: `main`, or for its second closure `main.fn#2`.
    pub(super) fn full_name(&self, mut source: hir::FuncId) -> Name {
        let mut suffix = String::new();
        while let FunctionKind::Closure(owner) = self.program[source].kind {
            suffix = format!(".fn#{}{suffix}", self.closures.ordinals[source.index()]);
            source = owner;
        }
        let mut name = self.program[source].name.clone();
        std::iter::once(&mut name.text).chain(&mut name.was).for_each(|text| *text += &suffix);
        name
    }

    /// The name of an object that belongs to a function, such as `task patrol`.
    pub(super) fn object_name(&self, role: &str, source: hir::FuncId) -> Name {
        let mut name = self.full_name(source);
        for text in std::iter::once(&mut name.text).chain(&mut name.was) {
            *text = format!("{role} {text}");
        }
        name
    }

    /// The types of what a function is passed: its closure, if it has one, and its parameters.
    pub(super) fn incoming_types(&mut self, source: hir::FuncId) -> TypeList {
        let mut types = self.param_types(source);
        if let FunctionKind::Closure(_) = self.program[source].kind {
            types.insert(0, self.closure_type(source));
        }
        types
    }

    pub(super) fn cell(&mut self, local: LocalId) -> TypeId {
        if let Some(&cell) = self.closures.cells.get(&local) {
            return cell;
        }
        let hir::Local { name, ty, span, owner, .. } = &self.program[local];
        let count = self.closures.cell_names.entry((*owner, name.clone())).or_default();
        *count += 1;
        let role = format!("var {} in", numbered(name, *count));
        let cell = self.types.add_object(Role::Cell, self.object_name(&role, *owner));
        let fields = vec![Field { name: name.as_str().into(), ty: self.types.id(*ty) }];
        self.types.set_fields(cell, fields, (self.program[*owner].file, *span));
        self.closures.cells.insert(local, cell);
        cell
    }

    /// What a closure holds for a capture.
    fn capture_type(&mut self, local: LocalId) -> TypeId {
        let declared = &self.program[local];
        if declared.assigned { self.cell(local) } else { self.types.id(declared.ty) }
    }

    /// What [`Self::closure_type`] has given for `source`, if it was asked.
    pub(super) fn closure_object(&self, source: hir::FuncId) -> Option<TypeId> {
        self.closures.objects.get(&source).copied()
    }

    /// The type of the object that stands for a closure, or for a named function as a value.
    pub(super) fn closure_type(&mut self, source: hir::FuncId) -> TypeId {
        if let Some(&ty) = self.closures.objects.get(&source) {
            return ty;
        }
        let (program, function) = (self.program, &self.program[source]);
        let ty = self.types.add_object(Role::Closure, self.object_name("fn", source));
        self.closures.objects.insert(source, ty);
        let field = |&local: &LocalId| Field {
            name: program[local].name.as_str().into(),
            ty: self.capture_type(local),
        };
        let fields = function.captures.iter().map(field).collect();
        self.types.set_fields(ty, fields, (function.file, function.span));

        let interface = self.types.intern(TyKind::Function(signature(program, source)));
        let interface = self.types.id(interface);
        let is_named = !matches!(function.kind, FunctionKind::Closure(_));
        let methods = vec![self.dynamic_entry(source, is_named.then_some(ty))];
        self.types.implement(ty, Implementation { interface, methods });
        ty
    }
}

impl Body<'_, '_> {
    pub(super) fn closure(&mut self, source: hir::FuncId, expr: &Expr) -> Value {
        let ty = self.unit.closure_type(source);
        let mut leaves = Value::new();
        for &local in &self.program[source].captures {
            if let Variable::Cell(_, cell) = self.variable(local) {
                leaves.push(cell.into());
            } else {
                let place = self.local(local, expr.span);
                leaves.extend(self.load(&place));
            }
        }
        self.at(expr.span);
        self.produce(Op::New { ty }, &[ty], &leaves)
    }

    /// Reads the captures of the function from its closure.
    pub(super) fn bind_captures(&mut self, closure: Reg) {
        let (function, owner) = (self.function(), self.unit.closure_type(self.source));
        let mut leaf = 0;
        for &local in &function.captures {
            let ty = self.unit.capture_type(local);
            let value = self.load(&Place::field(owner, closure.into(), leaf, ty, function.span));
            leaf += value.len() as u32;
            let variable = match value[0] {
                Operand::Reg(cell) if self.needs_cell(local) => Variable::Cell(ty, cell),
                _ => Variable::Direct(value),
            };
            self.bind(local, variable);
        }
    }
}

/// The type that a function has as a value.
pub(super) fn signature(program: &Program, source: hir::FuncId) -> Signature {
    let function = &program[source];
    let params = function.params.iter().map(|&param| program[param].ty).collect();
    Signature { params, result: function.result, is_task: function.is_task }
}

/// Tells apart the variables of one function that share a name: `i`, `i#2`, `i#3`.
pub(super) fn numbered(name: &str, occurrence: u32) -> String {
    if occurrence == 1 { name.to_owned() } else { format!("{name}#{occurrence}") }
}
